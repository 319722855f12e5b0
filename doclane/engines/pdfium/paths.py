"""The points of paths, and the paint and matrix of single objects."""

import ctypes
from ctypes import byref, c_float, c_int, c_void_p
from itertools import pairwise, repeat
from typing import NamedTuple

import pypdfium2.raw as raw

from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import EVERYWHERE, Matrix, PdfRect, concatenate
from doclane.engines.pdfium.native import Point, read_points, unchecked

MAX_SEGMENTS = 4000

_segment = unchecked("FPDFPath_GetPathSegment", ctypes.c_ssize_t)
_segment_type = unchecked("FPDFPathSegment_GetType")
_segment_point = unchecked("FPDFPathSegment_GetPoint")
_clip_segment_count = unchecked("FPDFClipPath_CountPathSegments")
_draw_mode = unchecked("FPDFPath_GetDrawMode")
_matrix = unchecked("FPDFPageObj_GetMatrix")

_MOVE, _CURVE = raw.FPDF_SEGMENT_MOVETO, raw.FPDF_SEGMENT_BEZIERTO
_Six = c_float * 6

# Buffers, which PDFium's lock guards.
_filled, _stroked, _color = c_int(), c_int(), (ctypes.c_uint * 4)()
_to_mode = byref(_filled), byref(_stroked)
_to_color = [byref(_color, offset) for offset in (0, 4, 8, 12)]


class Mode(NamedTuple):
    """How a path is painted."""

    filled: bool
    stroked: bool


def mode_of(path: c_void_p) -> Mode:
    _filled.value = _stroked.value = 0
    _draw_mode(path, *_to_mode)
    return Mode(bool(_filled.value), bool(_stroked.value))


def fill_of(item: c_void_p) -> list[int]:
    """Red, green, blue and opacity, of 255."""
    color: list[int] = _color[:] if calls.fill_color(item, *_to_color) else [0, 0, 0, 255]
    return color


def own_matrix(item: c_void_p) -> Matrix:
    values = _Six(1, 0, 0, 1, 0, 0)
    _matrix(item, values)
    a, b, c, d, e, f = values[:]
    return a, b, c, d, e, f


def outlines_of(path: c_void_p, matrix: Matrix, curves: bool = True) -> list[list[Point]] | None:
    """Its subpaths, with the control points of curves as corners.

    None if it is too long, or has a curve where none is wanted.
    """
    if (count := calls.segment_count(path)) > MAX_SEGMENTS:
        return None
    segments: list[c_void_p] = []
    starts = []
    for segment in map(c_void_p, map(_segment, repeat(path), range(count))):
        kind = _segment_type(segment)
        if kind == _CURVE and not curves:
            return None
        if kind == _MOVE or not segments:
            starts.append(len(segments))
        segments.append(segment)
    a, b, c, d, e, f = concatenate(own_matrix(path), matrix)
    points = [
        (x * a + y * c + e, x * b + y * d + f) for x, y in read_points(_segment_point, segments)
    ]
    return [points[start:end] for start, end in pairwise([*starts, len(points)])]


def clip_box(clip: c_void_p) -> PdfRect:
    """What all its paths leave. One that is too long is taken to leave everything."""
    left, bottom, right, top = EVERYWHERE
    for path in range(calls.clip_paths(clip)):
        if 0 < (count := _clip_segment_count(clip, path)) <= MAX_SEGMENTS:
            segments = map(calls.clip_segment, repeat(clip), repeat(path), range(count))
            xs, ys = zip(*read_points(_segment_point, list(map(c_void_p, segments))), strict=True)
            left, bottom = max(left, min(xs)), max(bottom, min(ys))
            right, top = min(right, max(xs)), min(top, max(ys))
    return left, bottom, max(right, left), max(top, bottom)
