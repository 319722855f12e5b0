"""Find, without drawing anything, the text that may be out of sight. Most pages have none."""

import ctypes
from ctypes import c_void_p

import numpy as np
import pypdfium2.raw as raw

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium.native import Flags, Floats, Ints, read_fours, unchecked
from doclane.engines.pdfium.objects import PageObjects

FAINT = 16  # of 255: a difference of colour, or an opacity
LIGHT = 235
THINNEST_COVER = 3.5  # points
MAX_COVERS = 1500  # the largest on a page
MAX_COVER_POINTS = 40  # a longer path is a drawing or a grid, and leaves most of its box free

_fill_color = unchecked("FPDFPageObj_GetFillColor")
_draw_mode = unchecked("FPDFPath_GetDrawMode")
_path_length = unchecked("FPDFPath_CountSegments")

_WHITE = (255, 255, 255)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


def are_unpainted(characters: Characters) -> Flags:
    by_style = [paint.mode in _UNPAINTED for paint in characters.paints]
    return np.array(by_style)[characters.style_ids]


def find_suspects(characters: Characters, objects: PageObjects, has_layered_forms: bool) -> Flags:
    """For each character, whether something may hide a part of its text object."""
    opens = np.concatenate([[True], characters.objects[1:] != characters.objects[:-1]])
    firsts = np.flatnonzero(opens)
    rows = objects.rows_of(characters.objects[firsts])
    centres = (characters.boxes[:, :2] + characters.boxes[:, 2:]) / 2
    spans = np.hstack([np.minimum.reduceat(centres, firsts), np.maximum.reduceat(centres, firsts)])
    style_ids = characters.style_ids[firsts]
    colors = np.array([tuple(style.color.to_bytes(3)) for style in characters.styles])[style_ids]

    is_faint = [paint.mode in _UNPAINTED or paint.alpha < FAINT for paint in characters.paints]
    suspects = np.array(is_faint)[style_ids]
    suspects |= ~_within(spans, objects.windows(rows))
    suspects |= objects.are_in_layers(rows)
    suspects |= has_layered_forms & (objects.group_ids[rows] > 0)
    suspects |= _are_covered_or_blended(objects, rows, spans, colors)
    by_character: Flags = suspects[np.cumsum(opens) - 1]
    return by_character


def _within(inner: Floats, outer: Floats) -> Flags:
    sides = (inner[:, :2] >= outer[:, :2]) & (inner[:, 2:] <= outer[:, 2:])
    inside: Flags = sides[:, 0] & sides[:, 1]
    return inside


def _are_covered_or_blended(objects: PageObjects, rows: Ints, spans: Floats, colors: Ints) -> Flags:
    """Whether something is painted over each text, or what is behind it has the same colour."""
    behind = np.full((len(rows), 3), _WHITE, np.float64)
    is_uncertain = np.zeros(len(rows), bool)
    suspects = np.zeros(len(rows), bool)
    left, bottom, right, top = spans.T.copy()
    for row, (x0, y0, x1, y1), color in _covers(objects):
        met = np.flatnonzero((bottom <= y1) & (top >= y0) & (left <= x1) & (right >= x0))
        if not len(met):
            continue
        suspects[met[rows[met] < row]] = True
        met = met[rows[met] > row]
        if color is None:
            is_uncertain[met] = True
            continue
        whole = (left[met] >= x0) & (right[met] <= x1) & (bottom[met] >= y0) & (top[met] <= y1)
        behind[met[whole]], is_uncertain[met[whole]] = color, False
        suspects[met[~whole]] |= np.abs(colors[met[~whole]] - color).max(axis=1) < FAINT
    suspects |= np.abs(colors - behind).max(axis=1) < FAINT
    suspects |= is_uncertain & (colors.min(axis=1) > LIGHT)
    return suspects


def _covers(objects: PageObjects) -> list[tuple[int, list[float], Floats | None]]:
    """What fills an area, in the order of painting: its row, its box, and its colour if plain."""
    rows = np.flatnonzero(objects.kinds != raw.FPDF_PAGEOBJ_TEXT)
    if not len(rows):
        return []
    boxes = objects.bounds(rows)
    sides = boxes[:, 2:] - boxes[:, :2]
    thick = np.flatnonzero(sides.min(axis=1) > THINNEST_COVER)
    thick = np.sort(thick[np.argsort(-sides[thick].prod(axis=1), kind="stable")[:MAX_COVERS]])
    rows, boxes = rows[thick], boxes[thick]
    handles = objects.handles(rows)
    colors = read_fours(_fill_color, handles, np.uint32)
    covers: list[tuple[int, list[float], Floats | None]] = []
    for row, box, handle, color in zip(rows.tolist(), boxes.tolist(), handles, colors, strict=True):
        if objects.kinds[row] != raw.FPDF_PAGEOBJ_PATH:
            covers.append((row, box, None))
        elif color[3] > 255 - FAINT and _is_plain_fill(handle):
            covers.append((row, box, color[:3]))
    return covers


def _is_plain_fill(path: c_void_p) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    _draw_mode(path, ctypes.byref(fill), ctypes.byref(stroke))
    return bool(fill.value and _path_length(path) <= MAX_COVER_POINTS)
