"""Find the bullets of lists, which text detectors pass over."""

from collections.abc import Sequence

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, in_grey
from doclane.pages.content import Run
from doclane.pages.patterns import BULLET
from doclane.scan.pixels import crop

# In ems.
REACH = 2.8  # to the left of the text
CLEARANCE = 0.2
DOT_SIZES = (0.2, 0.85)
DASH_LENGTHS = (0.35, 1.1)
DASH_THICKNESS = 0.2
OFF_CENTRE = 0.3

LEAST_CONTRAST = 60
SOLID = 0.65  # of its box; a disc fills 0.79


def add_bullets(image: Pixels, runs: Sequence[Run]) -> None:
    boxes = np.array([(run.left, run.top, run.right, run.bottom) for run in runs])
    for run in runs:
        if run.sideways or BULLET.match(run.text) or sum(map(str.isalpha, run.text)) < 2:
            continue
        left = max(run.left - REACH * run.size, 0)
        window = Box(left, run.top, run.left - CLEARANCE * run.size, run.bottom)
        level = boxes[(boxes[:, 1] < run.bottom) & (boxes[:, 3] > run.top)].tolist()
        if any(window.touches(Box(*box), -CLEARANCE * run.size) for box in level):
            continue
        if (place := _bullet_in(crop(image, window), run.size)) is not None:
            run.starts = run.starts and [left + place, left + place + run.size / 2, *run.starts]
            run.text, run.left = f"• {run.text}", left + place


def _bullet_in(window: Pixels, em: float) -> float | None:
    """Its left edge, if one dot, square or dash is all that there is."""
    if not window.size:
        return None
    grey = in_grey(window)
    contrast = np.abs(grey - np.median(grey))
    if contrast.max() < LEAST_CONTRAST:
        return None
    count, _, stats, _ = cv2.connectedComponentsWithStats(
        (contrast > contrast.max() / 2).astype(np.uint8)
    )
    if count != 2:
        return None
    left, top, width, height, area = stats[1].tolist()
    is_dot = all(DOT_SIZES[0] < side / em < DOT_SIZES[1] for side in (width, height))
    is_dash = DASH_LENGTHS[0] < width / em < DASH_LENGTHS[1] and height < DASH_THICKNESS * em
    is_whole = left > 0 and left + width < grey.shape[1]
    is_centred = abs(top + height / 2 - len(grey) / 2) < OFF_CENTRE * em
    is_solid = area > SOLID * width * height
    is_round = is_dot and 0.7 < width / height < 1.4
    return left if (is_round or is_dash) and is_whole and is_centred and is_solid else None
