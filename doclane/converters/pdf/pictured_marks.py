"""Tell what a small picture depicts, as a printed web page's boxes, buttons and ticks are."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from doclane.converters.pdf.sketches import depicted
from doclane.document.box import Box
from doclane.engines.pdfium.rendering import render
from doclane.pages.content import PageContent, Sketch

SIDE = (5.5, 24.0)  # points
SQUARE = (0.7, 1.45)  # times as wide as high
PIXELS = 40  # on a side
MAX_PICTURES = 80
CONTRAST = 60  # grey levels
RIM = 0.16  # of a box's side
SPECKS = 0.01  # of the inside of an empty box
MOST_INK = 0.6


def pictured_marks(page: pdfium.PdfPage, content: PageContent, turns: int) -> Iterator[Sketch]:
    """`turns` are the clockwise quarter turns from the page as it is shown to the content."""
    boxes = [picture.box for picture in content.pictures if _may_be_mark(picture.box)]
    for box in boxes if len(boxes) <= MAX_PICTURES else ():
        if any(run.top < box.centre[1] < run.bottom for run in content.runs):
            area = content.to_page(box) if content.to_page else box
            grey = render(page, PIXELS / box.height, area).convert("L")
            yield from _sketches(np.rot90(np.asarray(grey, np.int16), -turns), box)


def _may_be_mark(box: Box) -> bool:
    return SIDE[0] < box.height < SIDE[1] and SQUARE[0] < box.width / box.height < SQUARE[1]


def _sketches(grey: NDArray[Any], box: Box) -> list[Sketch]:
    ink = grey < grey.max() - CONTRAST
    rows, columns = np.nonzero(ink)
    if not len(rows):
        return []
    crop = np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    if not _has_frame(ink[crop]):
        return _radio_button(grey[crop], int(grey.max()), box) or _sign(ink, box)
    rim = round(RIM * len(ink[crop]))
    inside = grey[crop][rim:-rim, rim:-rim]
    ground = np.median(inside)
    drawn = np.abs(inside - ground) > CONTRAST  # a tick may be white on a coloured box
    if drawn.mean() < SPECKS:
        return [Sketch("box", box)] if ground > grey.max() - CONTRAST else []
    sign = _sign(drawn, box.padded(-RIM * box.height))
    return [Sketch("box", box), *sign] if sign else []


def _radio_button(grey: NDArray[Any], paper: int, box: Box) -> list[Sketch]:
    """It is round and the same on all sides, with a dot in its middle if it is chosen."""
    height, width = grey.shape
    if height < PIXELS / 2 or not 0.9 < width / height < 1.1:
        return []
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    radii, ink = np.hypot(x, y), grey < paper - CONTRAST
    on_rim = ink & (radii > 0.85) & (radii < 1.05)
    sectors = np.unique(np.floor(np.arctan2(y, x)[on_rim] * 7.99 / np.pi))
    if len(sectors) < 16 or ink[radii > 1.15].any():
        return []
    middle, *rings = (grey[(radii >= r) & (radii < r + 0.12)] for r in np.arange(0.1, 0.8, 0.12))
    dot = float(np.median(middle))
    if np.ptp(grey[radii < 0.22]) > CONTRAST:
        return []
    if any(
        np.mean(np.abs(ring - dot) > CONTRAST) > 0.9
        for ring in rings[: -1 if dot > paper - CONTRAST else None]
    ):
        return [Sketch("ring", box), Sketch("ring", box.padded(-box.height / 3), "dark")]
    is_empty = not ink[radii < 0.65].any()
    return [Sketch("ring", box)] if is_empty else []


def _has_frame(ink: NDArray[Any]) -> bool:
    height, width = ink.shape
    rim = round(RIM * height)
    if height < PIXELS / 2 or not 0.85 < width / height < 1.15:
        return False
    sides = ink[:rim], ink[-rim:], ink.T[:rim], ink.T[-rim:]
    return all(side.any(axis=0).mean() > 0.9 for side in sides)


def _sign(ink: NDArray[Any], box: Box) -> list[Sketch]:
    rows, columns = np.nonzero(ink)
    if ink.mean() > MOST_INK or min(np.ptp(rows), np.ptp(columns)) < PIXELS / 5:
        return []
    kind = depicted([[point] for point in zip(columns.tolist(), rows.tolist(), strict=True)])
    return [Sketch(kind, box)] if kind in ("tick", "cross") else []
