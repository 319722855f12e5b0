"""Make the patch of paper that covers a block's print."""

import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.operations.translate.pdf.glyphs import Bitmap, Cover
from doclane.operations.translate.pdf.scans.bent import bent_mask
from doclane.operations.translate.pdf.scans.ink import Ink, Mask, grown
from doclane.operations.translate.pdf.scans.level import LevelPicture
from doclane.scan.pixels import crop

# In ems.
RIM = 0.14  # round the lines, for the blur of their ink
GRAIN = 0.8  # of the patch, which follows shadows and tints

CROSSED = 0.15  # of the print's own ink
OTHER_GROUND = 60  # of 255; what differs more from the paper is a panel beside the print
IN_A_FOLD = 100  # the shadow of a book's spine


def cover_of(
    ink: Ink, lines: Sequence[Box], em: float, picture: LevelPicture
) -> tuple[Cover, Mask]:
    """`lines` and `em` are in the ink's pixels. Also gives which of those are covered."""
    scale, bend = picture.scale, picture.bend
    rim = max(round(RIM * em), 2)
    covered = ink.print.copy()
    for left, top, right, bottom in lines:
        covered[int(top) : int(bottom), int(left) : int(right)] = True
    beside_other = grown(ink.other, 1) & ~grown(ink.print, 1)
    covered = grown(covered, rim) & ~ink.other & ~beside_other | ink.wiped
    left, top, width, height = cv2.boundingRect(grown(covered, 2 * rim).view(np.uint8))
    part = np.s_[top : top + height, left : left + width]
    bare = ~grown(ink.print | ink.other | ink.wiped, rim)
    bare &= abs(ink.pixels - ink.paper).max(axis=2) < (IN_A_FOLD if bend else OTHER_GROUND)
    cells = max(round(width / (GRAIN * em)), 1), max(round(height / (GRAIN * em)), 1)
    share = cv2.resize(bare[part].astype(np.float32), cells, interpolation=cv2.INTER_AREA)
    weighted = ink.pixels[part] * bare[part][..., None].astype(np.float32)
    sums = cv2.resize(weighted, cells, interpolation=cv2.INTER_AREA)
    share, sums = cv2.blur(share, (3, 3))[..., None], cv2.blur(sums, (3, 3))
    paper = (sums + 0.002 * ink.paper) / (share + 0.002)
    x, y = ink.corner
    if picture.shade is not None:  # the watermark is put back on the patch
        shade = picture.shade[y + top : y + top + height, x + left : x + left + width]
        if shade.min() < 255:
            paper, cells = cv2.resize(paper, (width, height)) * (shade / 255), (width, height)
    mask, box = (
        covered[part],
        Box(x + left, y + top, x + left + width, y + top + height).scaled(1 / scale),
    )
    if bend:
        mask, box = bent_mask(mask, box, bend)
    cover = Cover(
        box,
        Bitmap(*cells, zlib.compress(paper.round().astype(np.uint8).tobytes())),
        Bitmap(width, len(mask), zlib.compress((mask.view(np.uint8) * 255).tobytes())),
        is_bent=bend is not None,
        hides_mark=bool(ink.wiped.any()),
    )
    cores = [box._replace(top=box.top + rim, bottom=box.bottom - 2 * rim) for box in lines]
    cover.is_crossed = (
        sum(crop(ink.other, core).sum() for core in cores) > CROSSED * ink.print.sum()
    )
    return cover, covered
