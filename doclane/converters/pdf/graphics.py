"""Read a page's paths and images as rules, fills, shapes, sketches and pictures."""

from collections.abc import Sequence
from ctypes import c_void_p
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from doclane.converters.pdf.sketches import depicted
from doclane.converters.pdf.traced_text import trace_text
from doclane.document.box import Box
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import Matrix, concatenate, cut_to, transform_boxes
from doclane.engines.pdfium.native import Floats, Point
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.paths import fill_of, mode_of, outlines_of
from doclane.pages.content import Ink, PageContent, Picture, Sketch

RULE_THICKNESS = 3.2
RECTANGLE_SEGMENTS = 5
SLANT = 0.6  # how far the ends of a level line may differ
WHITE = 250  # least value of each channel
MAX_TRACED_PATHS = 6000  # on one page; the rest are known by their bounds alone
CLIPPED_AREA = 2500.0  # square points; the clips of smaller paths are not worth the time
SKETCH_SIZE = (2.0, 26.0)  # of either side
MAX_SKETCH_SEGMENTS = 100  # a browser draws a ring as 32 curves
MAX_SMALL_PATHS = 600  # a page with more has a chart, or letters drawn as curves
DARK, PALE = 100, 212  # the greatest and the least value of any channel


class SmallPath(NamedTuple):
    """A path that may be a mark or a letter."""

    handle: c_void_p
    matrix: Matrix
    box: Box


def read_graphics(objects: PageObjects, matrix: Matrix, content: PageContent) -> list[SmallPath]:
    """Returns the small paths, unless there are so many that they are a drawing."""
    rows, bounds = objects.graphics
    if not len(rows):
        return []
    if (is_traced := trace_text(objects, rows, bounds)).any():
        rows, bounds = rows[~is_traced], bounds[~is_traced]
    boxes = transform_boxes(bounds, matrix)
    kinds = objects.kinds[rows]
    windows = objects.windows_of_forms(rows)
    is_large = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]) > CLIPPED_AREA
    clipped = is_large | (kinds == raw.FPDF_PAGEOBJ_IMAGE)
    windows[clipped] = objects.windows(rows[clipped])
    windows = cut_to(_in_frame(windows, matrix), np.array([(0, 0, content.width, content.height)]))
    matrices = [concatenate(group.matrix, matrix) for group in objects.groups]
    reader = _GraphicsReader(content)
    for item, kind, group_id, box, window in zip(
        objects.handles(rows),
        kinds.tolist(),
        objects.group_ids[rows].tolist(),
        cut_to(boxes, windows).tolist(),
        windows.tolist(),
        strict=True,
    ):
        if box[0] <= box[2] and box[1] <= box[3]:
            if kind == raw.FPDF_PAGEOBJ_PATH:
                reader.read_path(item, matrices[group_id], Box(*box), window)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                reader.read_image(Box(*box))
    small = reader.small_paths if len(reader.small_paths) <= MAX_SMALL_PATHS else []
    content.sketches += filter(None, (_sketch(path.handle, path.matrix) for path in small))
    return small


class _GraphicsReader:
    """Adds paths and images to a page's content."""

    def __init__(self, content: PageContent) -> None:
        self.content = content
        self.traced = 0
        self.small_paths: list[SmallPath] = []

    def read_image(self, box: Box) -> None:
        if not self._add_rule(box):
            self.content.pictures.append(Picture(box))

    def read_path(self, path: c_void_p, matrix: Matrix, box: Box, window: Sequence[float]) -> None:
        """`box` is the part of it that the window shows."""
        width, height = box.right - box.left, box.bottom - box.top
        shorter, longer = (width, height) if width < height else (height, width)
        if SKETCH_SIZE[0] < shorter and longer < SKETCH_SIZE[1]:
            self.small_paths.append(SmallPath(path, matrix, box))
            if longer <= RULE_THICKNESS and calls.segment_count(path) > RECTANGLE_SEGMENTS:
                self.content.fills.append(box)  # a dot, which may be a bullet
        if self._add_rule(box):
            return
        self.traced += 1
        if self.traced > MAX_TRACED_PATHS:
            self.content.shapes.append(box)
            return
        filled, stroked = mode_of(path)
        shaded = filled and not _is_white(path)
        if not shaded and not stroked:
            return
        outlines = outlines_of(path, matrix, curves=False)
        if outlines is None or any(map(_is_slanted, outlines)):
            self.content.shapes.append(box)
            return
        padded = Box(*window).padded(SLANT)
        for outline in outlines:
            if len(outline) > 1:
                self._add_outline(outline, padded, shaded, stroked)

    def _add_outline(self, points: list[Point], window: Box, shaded: bool, stroked: bool) -> None:
        if box := _within(_around(points), window):
            if self._add_rule(box):
                return
            # A border may be one filled outline that runs round both sides of its lines.
            if stroked or len(points) > 6:
                for ends in pairwise(points):
                    if side := _within(_around(ends), window):
                        self._add_rule(side)
            if shaded and len(points) <= 6:
                self.content.fills.append(box)

    def _add_rule(self, box: Box) -> bool:
        """Whether the box is thin. Dots are dropped, unless they may be part of a dotted rule."""
        left, top, right, bottom = box
        width, height = right - left, bottom - top
        if height <= RULE_THICKNESS and width >= height:
            middle = (top + bottom) / 2
            self.content.rules.append(Box(left, middle, right, middle))
        elif width <= RULE_THICKNESS:
            middle = (left + right) / 2
            self.content.rules.append(Box(middle, top, middle, bottom))
        else:
            return False
        return True


def _sketch(path: c_void_p, matrix: Matrix) -> Sketch | None:
    if not 1 < calls.segment_count(path) <= MAX_SKETCH_SEGMENTS:
        return None
    filled, stroked = mode_of(path)
    outlines = outlines_of(path, matrix) or []
    if not (kind := depicted(outlines)):
        return None
    is_hollow = sum(len(outline) > 3 for outline in outlines) > 1  # a border, filled on both sides
    ink = _ink(path) if filled and not is_hollow else "none"
    is_frame = kind in ("box", "ring")
    if is_frame and ink == "none" and not stroked and not is_hollow:
        return None  # a shaded cell, or the ground of a box
    if is_frame and not is_hollow and not filled and outlines[0][0] != outlines[0][-1]:
        return None  # open on one side
    return Sketch(kind, _around([point for outline in outlines for point in outline]), ink)


def _ink(path: c_void_p) -> Ink:
    *color, opacity = fill_of(path)
    if not opacity or min(color) > PALE:
        return "none"
    return "dark" if max(color) < DARK else "coloured"


def _in_frame(windows: Floats, matrix: Matrix) -> Floats:
    """One that leaves nothing stays so, and is not turned inside out."""
    moved = transform_boxes(windows, matrix)
    moved[(windows[:, 2] <= windows[:, 0]) | (windows[:, 3] <= windows[:, 1])] = -1, -1, -2, -2
    return moved


def _within(box: Box, window: Box) -> Box | None:
    left, top = max(box.left, window.left), max(box.top, window.top)
    right, bottom = min(box.right, window.right), min(box.bottom, window.bottom)
    return Box(left, top, right, bottom) if left <= right and top <= bottom else None


def _around(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_white(path: c_void_p) -> bool:
    color = fill_of(path)
    return bool(min(color[:3]) >= WHITE or not color[3])


def _is_slanted(outline: Sequence[Point]) -> bool:
    return any(
        abs(x - last_x) > SLANT and abs(y - last_y) > SLANT
        for (last_x, last_y), (x, y) in pairwise(outline)
    )
