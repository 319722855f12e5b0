"""Measure how the lines of a page bend, as in a photo of an open book, and straighten them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import resized
from doclane.operations.translate.pdf.bend import Bend
from doclane.operations.translate.pdf.scans.ink import LEAST_CONTRAST, Mask
from doclane.operations.translate.pdf.scans.level import LevelPicture
from doclane.scan.pixels import crop

Grid = NDArray[np.float32]
Key = TypeVar("Key")

EM = 6  # cells of the working copy
# In ems.
BAND = (0.6, 0.25)  # a blur across and down, which makes a band of each line
WINDOW = (1.0, 5.0)  # over which the slope of the bands is taken

ROUNDS = 4
STEEPEST = 0.7
LEAST_GAIN = 1.1  # in how sharply the ink falls into rows
INSIDE = 0.8  # of a line's ink, for it to be in a box


def flattened(picture: LevelPicture, boxes: Sequence[Box], em: float) -> LevelPicture:
    """The picture itself, unless that makes its lines much straighter. `boxes` hold its text."""
    cell = max(em / EM, 1 / picture.scale)
    ink = _ink(picture, boxes, cell)
    if min(ink.shape) < 2 * EM:
        return picture
    drops, straight = np.zeros_like(ink), ink
    for _ in range(ROUNDS):
        drops += _drops(straight)
        straight = _raised(ink, drops)
    bend = Bend(drops * np.float32(cell), cell)
    before = sum(_sharpness(crop(ink, box.scaled(1 / cell))) for box in boxes)
    after = sum(_sharpness(_flat_part(ink, box, bend)) for box in boxes)
    if after <= LEAST_GAIN * before:
        return picture
    fine = cv2.resize(bend.drops * picture.scale, picture.pixels.shape[1::-1])
    return replace(picture, pixels=_raised(picture.pixels, fine), bend=bend)


def own_boxes(picture: LevelPicture, boxes: Mapping[Key, Box], em: float) -> dict[Key, Box]:
    """A box round bent lines also holds the ends of other lines. Here each has only its own.

    `boxes` are on the bent page. A line goes to the first box that holds it.
    """
    assert picture.bend
    bend, found, cell = picture.bend, {}, max(em / (3 * EM), 1 / picture.scale)
    ink = _ink(picture, [bend.flat_box(box) for box in boxes.values()], cell, 3 * EM) > 0.45
    for key, box in boxes.items():
        found[key] = outer = bend.flat_box(box)
        part = crop(ink, outer.scaled(1 / cell))
        if not part.size:
            continue
        top, rows = max(int(outer.top / cell), 0), []
        inside = part & _within(part, box, bend, (max(outer.left, 0), top * cell), cell)
        for start, end in _bands(part.sum(axis=1)):
            if inside[start:end].sum() > INSIDE * part[start:end].sum() and end - start > EM:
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


def _ink(picture: LevelPicture, boxes: Sequence[Box], cell: float, em: int = EM) -> Grid:
    """From 0 to 1, and none outside the boxes."""
    grey = cv2.cvtColor(np.ascontiguousarray(picture.pixels), cv2.COLOR_RGB2GRAY)
    kernel = np.ones((round(0.5 * em * cell * picture.scale) | 1,) * 2, np.uint8)
    strokes = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, kernel) > LEAST_CONTRAST
    width, height = picture.frame.size
    small = resized(strokes.view(np.uint8) * 255, width / cell, height / cell)
    ink = np.zeros(small.shape, np.float32)
    for box in (box.scaled(1 / cell) for box in boxes):
        crop(ink, box)[...] = crop(small, box) / 255
    return ink


def _drops(ink: Grid) -> Grid:
    """By which the bands of ink would have to rise to be level."""

    def blurred(values: Any, ems: tuple[float, float]) -> Any:
        size = tuple(round(2 * EM * side) | 1 for side in ems)
        return cv2.blur(cv2.blur(values, size), size)

    down, across = np.gradient(blurred(ink, BAND))
    weight = blurred(down * down, WINDOW)
    slope = -blurred(across * down, WINDOW) / (weight + 0.02 * weight.max() + 1e-12)
    drops = np.cumsum(slope.clip(-STEEPEST, STEEPEST), axis=1)
    # Each line of text stays where its middle is, but smoothly so.
    middle = (drops * weight).sum(axis=1) / (weight.sum(axis=1) + 1e-12)
    found: Grid = (drops - middle[:, None]).astype(np.float32)
    return found


def _raised(pixels: Any, drops: Any) -> Any:
    ys, xs = np.indices(drops.shape, np.float32)
    pixels = np.ascontiguousarray(pixels)
    return cv2.remap(pixels, xs, ys + drops, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _flat_part(ink: Grid, box: Box, bend: Bend) -> Grid:
    """The ink of one box alone, with its rows counted on the flat page."""
    cells = box.scaled(1 / bend.cell)
    ys, xs = np.nonzero(part := crop(ink, cells))
    if not len(ys):
        return part
    corner = max(box.left, 0), max(box.top, 0)
    rows = bend.flat(corner[0] + xs * bend.cell, corner[1] + ys * bend.cell) / bend.cell
    profile = np.bincount((rows - rows.min()).round().astype(int), part[ys, xs])
    return profile.astype(np.float32)[:, None]


def _sharpness(ink: Grid) -> float:
    return float((np.convolve([0, *ink.sum(axis=1)], (0.25, 0.5, 0.25)) ** 2).sum())


def _within(part: Mask, box: Box, bend: Bend, corner: tuple[float, float], cell: float) -> Mask:
    xs = corner[0] + np.arange(part.shape[1]) * cell
    ys = corner[1] + np.arange(len(part))[:, None] * cell
    found: Mask = (ys >= bend.flat(xs, box.top)) & (ys <= bend.flat(xs, box.bottom))
    return found


def _bands(profile: NDArray[np.int64]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(profile > 0.015 * profile.max(), prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))
