"""Find, without drawing anything, the text that may be out of sight. Most pages have none."""

from ctypes import c_void_p

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.annotations import annotations_of, rect_of
from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.native import Flags, Floats, Ints, read_fours
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.paths import mode_of

FAINT = 16  # of 255: a difference of colour, or an opacity
LIGHT = 235
THINNEST_COVER = 3.5  # points
STRIP = 40  # points; on a broader picture, only light text is worth drawing
MAX_COVERS = 1500  # the largest on a page
MAX_COVER_POINTS = 40  # a longer path is a drawing or a grid, and leaves most of its box free

_COVERS = (
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_INK),
    *(
        raw.FPDF_ANNOT_FREETEXT,
        raw.FPDF_ANNOT_STAMP,
        raw.FPDF_ANNOT_HIGHLIGHT,
        raw.FPDF_ANNOT_REDACT,
    ),
)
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
    suspects |= np.array([255 * g.opacity < FAINT for g in objects.groups])[objects.group_ids[rows]]
    suspects |= ~_within(spans, objects.windows(rows))
    suspects |= objects.are_in_layers(rows)
    suspects |= has_layered_forms & (objects.group_ids[rows] > 0)
    suspects |= _are_covered_or_blended(objects, rows, spans, colors)
    by_character: Flags = suspects[np.cumsum(opens) - 1]
    return by_character


def are_under_annotations(characters: Characters, page: pdfium.PdfPage) -> Flags:
    """People black text out, or white it out and type over it, with a viewer's drawing tools."""
    found = np.zeros(len(characters), bool)
    x0, y0, x1, y1 = characters.boxes.T
    for annotation in annotations_of(page):
        if raw.FPDFAnnot_GetSubtype(annotation) in _COVERS:
            left, bottom, right, top = rect_of(annotation)
            found |= (x1 > left) & (x0 < right) & (y1 > bottom) & (y0 < top)
    # Whole objects are left out of the drawing that tells what is seen.
    return np.isin(characters.objects, characters.objects[found]) if found.any() else found


def _within(inner: Floats, outer: Floats) -> Flags:
    sides = (inner[:, :2] >= outer[:, :2]) & (inner[:, 2:] <= outer[:, 2:])
    inside: Flags = sides[:, 0] & sides[:, 1]
    return inside


def _are_covered_or_blended(objects: PageObjects, rows: Ints, spans: Floats, colors: Ints) -> Flags:
    """Whether something is painted over each text, or what is behind it has the same colour."""
    is_like_paper: Flags = colors.min(axis=1) > 255 - FAINT
    covers, boxes = _thick_objects(objects)
    if not len(covers):
        return is_like_paper
    x0, y0, x1, y1 = boxes.T[:, :, None]
    left, bottom, right, top = spans.T
    meet = (bottom <= y1) & (top >= y0) & (left <= x1) & (right >= x0)
    places = np.flatnonzero(meet.any(axis=1))
    is_path = objects.kinds[covers] == raw.FPDF_PAGEOBJ_PATH
    fills = np.zeros((len(covers), 4))
    fills[places] = read_fours(
        calls.fill_color, handles := objects.handles(covers[places]), np.uint32
    )
    is_opaque = np.fromiter(map(_is_plain_fill, handles), bool) & (fills[places, 3] > 255 - FAINT)
    if not len(places := places[is_opaque | ~is_path[places]]):
        return is_like_paper

    # The last to be painted is what lies behind a text, or else over it.
    last = places[-1 - meet[places][::-1].argmax(axis=0)]
    is_met = meet[last, np.arange(len(rows))]
    is_whole = _within(spans, boxes[last])
    is_like_fill = np.abs(colors - fills[last, :3]).max(axis=1) < FAINT
    is_strip = (boxes[last, 2:] - boxes[last, :2]).min(axis=1) < STRIP
    blends = np.where(is_path[last], is_like_fill, is_strip | (colors.min(axis=1) > LIGHT))
    suspects: Flags = is_met & (blends | (covers[last] > rows))
    suspects |= is_like_paper & ~(is_met & is_whole)
    return suspects


def _thick_objects(objects: PageObjects) -> tuple[Ints, Floats]:
    """What is no text and no mere line, in the order of painting, and its box."""
    rows, boxes = objects.graphics
    sides = boxes[:, 2:] - boxes[:, :2]
    thick = np.flatnonzero(sides.min(axis=1) > THINNEST_COVER)
    if len(thick) > MAX_COVERS:
        thick = np.sort(thick[np.argsort(-sides[thick].prod(axis=1), kind="stable")[:MAX_COVERS]])
    return rows[thick], boxes[thick]


def _is_plain_fill(path: c_void_p) -> bool:
    return mode_of(path).filled and calls.segment_count(path) <= MAX_COVER_POINTS
