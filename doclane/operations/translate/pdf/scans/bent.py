"""Flatten a bent page to measure its print, and bend the covers back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.operations.translate.pdf.scans.ink import Mask
from doclane.operations.translate.pdf.scans.level import LevelPicture
from doclane.scan import flattening
from doclane.scan.bend import Bend
from doclane.scan.pixels import crop

Key = TypeVar("Key")

EM = 18  # cells of the working copy
LEAN = 0.8  # ems by which a margin leans out of its block's box
INSIDE = 0.8  # of a line's ink, for it to be in a box


def flattened(picture: LevelPicture, boxes: Sequence[Box], em: float) -> LevelPicture:
    """The picture itself if it is flat. `boxes` hold its text."""
    pixels, scale = picture.pixels, picture.scale
    if bend := flattening.measure_bend(pixels, [box.scaled(scale) for box in boxes], em * scale):
        return replace(
            picture, pixels=flattening.flattened(pixels, bend), bend=bend.scaled(1 / scale)
        )
    return picture


def own_boxes(picture: LevelPicture, boxes: Mapping[Key, Box], em: float) -> dict[Key, Box]:
    """A box round bent lines also holds the ends of other lines. Here each has only its own.

    `boxes` are on the bent page. A line goes to the first box that holds it.
    """
    assert picture.bend
    bend, found, cell = picture.bend, {}, max(em / EM, 1 / picture.scale)
    scale = picture.scale
    boxes = {
        k: b._replace(left=b.left - LEAN * em, right=b.right + LEAN * em) for k, b in boxes.items()
    }
    flat = [bend.flat_box(box).scaled(scale) for box in boxes.values()]
    ink = flattening.strokes_in(picture.pixels, flat, em * scale, cell * scale) > 0.45
    for key, box in boxes.items():
        found[key] = outer = bend.flat_box(box)
        part = crop(ink, outer.scaled(1 / cell))
        if not part.size:
            continue
        top, rows = max(int(outer.top / cell), 0), []
        inside = part & _within(part, box, bend, (max(outer.left, 0), top * cell), cell)
        for start, end in _bands(part.sum(axis=1)):
            if (
                inside[start:end].sum() > INSIDE * part[start:end].sum()
                and (end - start) * cell > em / 3
            ):
                rows += [start, end]
                part[start:end] = False
        if rows:
            found[key] = outer._replace(top=(top + rows[0]) * cell, bottom=(top + rows[-1]) * cell)
    return found


def bent_mask(mask: Mask, box: Box, bend: Bend) -> tuple[Mask, Box]:
    """A mask over a box of the flat page, and that box, as they are on the bent one."""
    bent, step = bend.bent_box(box), box.height / len(mask)
    xs, rows = np.meshgrid(np.arange(mask.shape[1]), np.arange(round(bent.height / step)))
    ys = bend.flat(box.left + (xs + 0.5) * step, bent.top + (rows + 0.5) * step)
    places = xs.astype(np.float32), ((ys - box.top) / step - 0.5).astype(np.float32)
    return cv2.remap(mask.astype(np.uint8), *places, cv2.INTER_NEAREST) > 0, bent


def _within(part: Mask, box: Box, bend: Bend, corner: tuple[float, float], cell: float) -> Mask:
    xs = corner[0] + np.arange(part.shape[1]) * cell
    ys = corner[1] + np.arange(len(part))[:, None] * cell
    found: Mask = (ys >= bend.flat(xs, box.top)) & (ys <= bend.flat(xs, box.bottom))
    return found


def _bands(profile: NDArray[np.int64]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(profile > 0.015 * profile.max(), prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
