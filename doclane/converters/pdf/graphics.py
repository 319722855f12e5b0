"""Read a page's paths and images as rules, fills, shapes, sketches and pictures."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_float, c_int, c_void_p
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from doclane.converters.pdf.sketches import Point, depicted
from doclane.document.box import Box
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import Matrix, concatenate, transform_boxes
from doclane.engines.pdfium.native import Floats, read_fours, unchecked
from doclane.pages.content import Ink, PageContent, Picture, Sketch

RULE_THICKNESS = 3.2
MIN_DOT = 2.0
RECTANGLE_SEGMENTS = 5
SLANT = 0.6  # how far the ends of a level line may differ
WHITE = 250  # least value of each channel
MAX_TRACED_PATHS = 6000  # on one page; the rest are known by their bounds alone
MAX_SEGMENTS = 4000
CLIPPED_AREA = 2500.0  # square points; the clips of smaller paths are not worth the time
MAX_FORM_DEPTH = 16
SKETCH_SIZE = (2.0, 26.0)  # of either side
MAX_SKETCH_SEGMENTS = 100  # a browser draws a ring as 32 curves
MAX_SMALL_PATHS = 600  # a page with more has a chart, or letters drawn as curves
DARK, PALE = 100, 212  # the greatest and the least value of any channel

_segment = unchecked("FPDFPath_GetPathSegment", ctypes.c_ssize_t)
_segment_type = unchecked("FPDFPathSegment_GetType")


class TextObjects(NamedTuple):
    """The text objects of a page or of a form on it, with the forms that they lie in."""

    objects: list[c_void_p]
    matrix: Matrix
    forms: tuple[c_void_p, ...]


def read_graphics(page: c_void_p, matrix: Matrix, content: PageContent) -> list[TextObjects]:
    """Returns the text objects that it passed on its way."""
    reader = _GraphicsReader(content)
    reader.read(list(map(c_void_p, page_objects(page))), matrix, _whole(content), ())
    if len(reader.small_paths) <= MAX_SMALL_PATHS:
        content.sketches += filter(None, (_sketch(*path) for path in reader.small_paths))
    return reader.layers


def page_objects(page: c_void_p) -> list[int]:
    """Their addresses, in the order of drawing."""
    return list(map(calls.page_object, repeat(page), range(calls.page_count(page))))


def bounds_of(objects: Sequence[int]) -> Floats:
    return read_fours(calls.bounds, list(map(c_void_p, objects)))


class _GraphicsReader:
    """Walks a page's objects, and adds its paths and images to the page's content."""

    def __init__(self, content: PageContent) -> None:
        self.content = content
        self.traced = 0
        self.layers: list[TextObjects] = []
        self.small_paths: list[tuple[c_void_p, Matrix]] = []

    def read(
        self, objects: list[c_void_p], matrix: Matrix, window: Box, forms: tuple[c_void_p, ...]
    ) -> None:
        paths, texts = [], []
        for item, kind in zip(objects, map(calls.object_type, objects), strict=True):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                texts.append(item)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                paths.append(item)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                for box in _boxes([item], matrix, _clipped(item, matrix, window)):
                    if box and not self._add_rule(box):
                        self.content.pictures.append(Picture(box))
            elif kind == raw.FPDF_PAGEOBJ_FORM and len(forms) < MAX_FORM_DEPTH:
                numbers = map(ctypes.c_ulong, range(calls.form_count(item)))
                children = list(map(c_void_p, map(calls.form_object, repeat(item), numbers)))
                inner = concatenate(own_matrix(item), matrix)
                self.read(children, inner, _clipped(item, matrix, window), (*forms, item))
        if texts:
            self.layers.append(TextObjects(texts, matrix, forms))
        if paths:
            self._read_paths(paths, matrix, window)

    def _read_paths(self, paths: list[c_void_p], matrix: Matrix, window: Box) -> None:
        fill, stroke = c_int(), c_int()
        for path, box in zip(paths, _boxes(paths, matrix, window), strict=True):
            if box is None:
                continue
            if _is_small(box):
                self.small_paths.append((path, matrix))
            if _is_dot(box) and calls.segment_count(path) > RECTANGLE_SEGMENTS:
                self.content.fills.append(box)  # it may be a bullet
            if self._add_rule(box):
                continue
            self.traced += 1
            if self.traced > MAX_TRACED_PATHS:
                self.content.shapes.append(box)
                continue
            calls.draw_mode(path, byref(fill), byref(stroke))
            shaded = bool(fill.value) and not _is_white(path)
            if not shaded and not stroke.value:
                continue
            shown = _clipped(path, matrix, window) if box.area > CLIPPED_AREA else window
            outlines = _square_outlines(path, matrix)
            if outlines is None:
                self.content.shapes += filter(None, [_within(box, shown)])
                continue
            for outline in outlines:
                self._add_outline(outline, shown.padded(SLANT), shaded, bool(stroke.value))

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


def _is_small(box: Box) -> bool:
    least, most = SKETCH_SIZE
    return least < box.right - box.left < most and least < box.bottom - box.top < most


def _sketch(path: c_void_p, matrix: Matrix) -> Sketch | None:
    count = calls.segment_count(path)
    fill, stroke = c_int(), c_int()
    calls.draw_mode(path, byref(fill), byref(stroke))
    if not 1 < count <= MAX_SKETCH_SEGMENTS:
        return None
    matrix = concatenate(own_matrix(path), matrix)
    outlines: list[list[Point]] = []
    for index in range(count):
        segment = c_void_p(_segment(path, index))
        if not outlines or _segment_type(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(_point(segment, matrix))
    if not (kind := depicted(outlines)):
        return None
    is_hollow = sum(len(outline) > 3 for outline in outlines) > 1  # a border, filled on both sides
    ink = _ink(path) if fill.value and not is_hollow else "none"
    is_frame = kind in ("box", "ring")
    if is_frame and ink == "none" and not stroke.value and not is_hollow:
        return None  # a shaded cell, or the ground of a box
    if is_frame and not is_hollow and not fill.value and outlines[0][0] != outlines[0][-1]:
        return None  # open on one side
    return Sketch(kind, _around([point for outline in outlines for point in outline]), ink)


def _ink(path: c_void_p) -> Ink:
    *color, opacity = _fill(path)
    if not opacity or min(color) > PALE:
        return "none"
    return "dark" if max(color) < DARK else "coloured"


def _is_dot(box: Box) -> bool:
    return MIN_DOT < box.width <= RULE_THICKNESS and MIN_DOT < box.height <= RULE_THICKNESS


def _whole(content: PageContent) -> Box:
    return Box(0, 0, content.width, content.height)


def _boxes(objects: list[c_void_p], matrix: Matrix, window: Box) -> list[Box | None]:
    boxes = transform_boxes(read_fours(calls.bounds, objects), matrix)
    np.maximum(boxes[:, :2], window[:2], out=boxes[:, :2])
    np.minimum(boxes[:, 2:], window[2:], out=boxes[:, 2:])
    return [Box(a, b, c, d) if a <= c and b <= d else None for a, b, c, d in boxes.tolist()]


def _within(box: Box, window: Box) -> Box | None:
    left, top = max(box.left, window.left), max(box.top, window.top)
    right, bottom = min(box.right, window.right), min(box.bottom, window.bottom)
    return Box(left, top, right, bottom) if left <= right and top <= bottom else None


def _around(points: Sequence[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def own_matrix(item: c_void_p) -> Matrix:
    values = (c_float * 6)(1, 0, 0, 1, 0, 0)
    calls.matrix(item, values)
    a, b, c, d, e, f = values
    return a, b, c, d, e, f


def _fill(item: c_void_p) -> list[int]:
    color = (ctypes.c_uint * 4)(0, 0, 0, 255)
    calls.fill_color(item, color, byref(color, 4), byref(color, 8), byref(color, 12))
    return list(color)


def fill_opacity(item: c_void_p) -> float:
    return _fill(item)[3] / 255


def _is_white(path: c_void_p) -> bool:
    color = _fill(path)
    return bool(min(color[:3]) >= WHITE or not color[3])


def _point(segment: c_void_p, matrix: Matrix) -> Point:
    values = (c_float * 2)()
    calls.segment_point(segment, values, byref(values, 4))
    x, y = values
    a, b, c, d, e, f = matrix
    return x * a + y * c + e, x * b + y * d + f


def _square_outlines(path: c_void_p, matrix: Matrix) -> list[list[Point]] | None:
    """The path's subpaths, or None if it has a curve or a slanted line."""
    count = calls.segment_count(path)
    if count > MAX_SEGMENTS:
        return None
    matrix = concatenate(own_matrix(path), matrix)
    outlines: list[list[Point]] = []
    for index in range(count):
        segment = c_void_p(_segment(path, index))
        kind = _segment_type(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return None
        x, y = _point(segment, matrix)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([(x, y)])
            continue
        last_x, last_y = outlines[-1][-1]
        if abs(x - last_x) > SLANT and abs(y - last_y) > SLANT:
            return None
        outlines[-1].append((x, y))
    return [outline for outline in outlines if len(outline) > 1]


def _clipped(item: c_void_p, matrix: Matrix, window: Box) -> Box:
    """The part of the window that the object's clipping paths leave: pictures are cropped so."""
    clip = c_void_p(calls.clip(item))
    for path in range(calls.clip_paths(clip) if clip else 0):
        count = calls.clip_segment_count(clip, path)
        if 0 < count <= MAX_SEGMENTS:
            points = [
                _point(c_void_p(calls.clip_segment(clip, path, i)), matrix) for i in range(count)
            ]
            window = _within(_around(points), window) or Box(0, 0, -1, -1)
    return window
