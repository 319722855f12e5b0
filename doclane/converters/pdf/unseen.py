"""Find the text that nobody sees: clipped, covered, transparent, tiny, or coloured like its ground.

To hide what can be seen would be far worse than to miss a case. So suspect text is drawn, and then
left out, and counts as unseen only where that makes no difference. Unseen text that lies on print,
such as an OCR layer on a scan, stands for that print and stays.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from doclane.converters.pdf.characters import FIRST_CJK, Characters
from doclane.converters.pdf.unseen_signs import (
    STRIP,
    are_under_annotations,
    are_unpainted,
    find_suspects,
)
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, transform_boxes
from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.rendering import render

TINY = 1.05  # points of type, on a page as large as A4 or larger
A4_WIDTH = 595
PIXELS_A_CHARACTER = 14  # in height
SCALES = (1.0, 4.0)  # pixels for a point
COARSE = 0.4
MAX_PIXELS = 4_000_000
NOTICEABLE = 5  # of 255, in any channel
BLACK = 20  # no eye tells darker shades apart
INK_CONTRAST = 45
MAX_PAGE_NUMBER = 3  # characters
MIN_LAYER_ON_PRINT = 0.4  # of a layer's lines; the rest of it is then only set a little off

Pixels = NDArray[np.uint8]


class Sight(NamedTuple):
    """For each character: whether nobody sees it, and whether it stands for print in its place."""

    unseen: Flags
    layered: Flags
    is_scan: bool = False  # most of the page's text is such a layer, on pictures
    is_under_print: bool = False  # some ordinary text is covered by a picture of print


def find_unseen(
    page: pdfium.PdfPage, objects: PageObjects, characters: Characters, has_layered_forms: bool
) -> Sight:
    viewer = Frame(page.get_bbox(), page.get_rotation() // 90)
    suspects = find_suspects(characters, objects, has_layered_forms)
    unseen = _are_tiny(characters, min(viewer.size))
    suspects |= are_under_annotations(characters, page)
    suspects |= _blend_into_pictures(page, viewer, objects, characters, ~suspects)
    if not suspects.any():
        return Sight(unseen, suspects)
    boxes = transform_boxes(characters.boxes, viewer.matrix)
    suspects &= (boxes[:, 2:] > 0).all(axis=1) & (boxes[:, :2] < viewer.size).all(axis=1)
    unpainted = suspects & are_unpainted(characters)
    if len(rows := np.flatnonzero(suspects & ~unpainted)):
        unpainted[rows] = _leave_no_mark(page, viewer, objects, characters, rows)
    unpainted = _in_whole_words(characters, unpainted)
    on_pictures = unpainted & _are_on_pictures(characters, objects)
    transparent = unpainted & _are_transparent(characters)
    layered = _are_on_print(page, viewer, objects, characters, on_pictures | transparent)
    is_scan = bool((layered & on_pictures).mean() > 0.5)
    if is_scan or layered[on_pictures].sum() > MIN_LAYER_ON_PRINT * len(characters):
        layered |= on_pictures
        is_scan = bool(on_pictures.mean() > 0.5)
        return Sight((unseen | unpainted) & ~layered, layered, is_scan)
    # A patch that was pasted over a few words is likely to say something else, and is read.
    layered &= transparent | ~_are_on_pictures(characters, objects, STRIP)
    is_under_print = bool((layered & ~transparent).sum() > MAX_PAGE_NUMBER)
    return Sight((unseen | unpainted) & ~layered, layered, is_under_print=is_under_print)


def _are_transparent(characters: Characters) -> Flags:
    is_clear = np.array([not paint.alpha for paint in characters.paints])
    transparent: Flags = is_clear[characters.style_ids] | are_unpainted(characters)
    return transparent


def _are_tiny(characters: Characters, page_width: float) -> Flags:
    limit = TINY * min(page_width / A4_WIDTH, 1)
    tiny: Flags = characters.sizes < limit
    # A bitmap font may state any size, so what it draws has the last word.
    for style_id in set(characters.style_ids[tiny].tolist()):
        rows = np.flatnonzero(tiny & (characters.style_ids == style_id))
        sides = characters.boxes[rows, 2:] - characters.boxes[rows, :2]
        tiny[rows] = len(rows) > 2 and sides.max() < 2 * limit
    return tiny


class _View:
    """The part of a page round some characters, drawn finely enough to see them."""

    def __init__(
        self, page: pdfium.PdfPage, viewer: Frame, boxes: Floats, scale: float = 0
    ) -> None:
        self._page = page
        boxes = transform_boxes(boxes, viewer.matrix)
        low = np.maximum(boxes[:, :2].min(axis=0) - 2, 0)
        high = np.minimum(boxes[:, 2:].max(axis=0) + 2, viewer.size)
        self._box = Box(*low.tolist(), *high.tolist())
        side = float(np.percentile((boxes[:, 2:] - boxes[:, :2]).max(axis=1), 50))
        scale = scale or min(max(PIXELS_A_CHARACTER / max(side, 1), SCALES[0]), SCALES[1])
        self._scale = min(scale, math.sqrt(MAX_PIXELS / max(self._box.area, 1)))
        corners = (boxes - np.tile(low, 2)) * self._scale + (-0.5, -0.5, 1, 1)
        self.boxes: Ints = np.maximum(corners, 0).astype(np.int64)

    def draw(self) -> Pixels:
        if min(self._box.width, self._box.height) * self._scale < 3:
            return np.zeros((1, 1, 3), np.uint8)
        return np.asarray(render(self._page, self._scale, self._box))


def _blend_into_pictures(
    page: pdfium.PdfPage, viewer: Frame, objects: PageObjects, characters: Characters, asked: Flags
) -> Flags:
    """A coarse look at the pictures behind text, for a part that has the colour of the text."""
    has_pictures = raw.FPDF_PAGEOBJ_IMAGE in objects.kinds
    if not (has_pictures and (asked := asked & _are_on_pictures(characters, objects)).any()):
        return np.zeros(len(asked), bool)
    rows = np.flatnonzero(asked)
    view = _View(page, viewer, characters.boxes[rows], COARSE)
    with objects.without(objects.of_kind(raw.FPDF_PAGEOBJ_TEXT)):
        ground = view.draw()
    x, y = np.minimum(
        (view.boxes[:, :2] + view.boxes[:, 2:]) // 2, np.array(ground.shape[1::-1]) - 1
    ).T
    colors = np.array([tuple(style.color.to_bytes(3)) for style in characters.styles])
    blends = np.abs(ground[y, x] - colors[characters.style_ids[rows]]).max(axis=1) < INK_CONTRAST
    # Whole objects are left out of the drawing that tells what is seen.
    return np.isin(characters.objects, characters.objects[rows[blends]])


def _leave_no_mark(
    page: pdfium.PdfPage, viewer: Frame, objects: PageObjects, characters: Characters, rows: Ints
) -> Flags:
    view = _View(page, viewer, characters.ink_boxes(rows))
    # PDFium gives text that is drawn twice only once, and the copy that it drops may be in sight.
    others = np.setdiff1d(characters.objects, characters.objects[rows])
    shown = view.draw()
    with objects.without(objects.texts_other_than(others)):
        bare = view.draw()
    lighter = np.maximum(shown, bare)
    changed = (lighter - np.minimum(shown, bare) > NOTICEABLE) & (lighter > BLACK)
    return np.array([not changed[y0:y1, x0:x1].any() for x0, y0, x1, y1 in view.boxes.tolist()])


def _in_whole_words(characters: Characters, flags: Flags) -> Flags:
    """A word or a number that is partly in sight stays whole."""
    is_wide = characters.codes >= FIRST_CJK
    opens = characters.spaced | is_wide
    opens[1:] |= is_wide[:-1] | (characters.style_ids[1:] != characters.style_ids[:-1])
    opens[[start for start, _ in characters.lines()]] = True
    whole: Flags = np.logical_and.reduceat(flags, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    return whole


def _are_on_pictures(
    characters: Characters, objects: PageObjects, highest: float = math.inf
) -> Flags:
    x, y = ((characters.boxes[:, :2] + characters.boxes[:, 2:]) / 2).T
    found = np.zeros(len(characters), bool)
    pictures = objects.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    for left, bottom, right, top in objects.bounds(pictures).tolist():
        if top - bottom < highest:
            found |= (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
    return found


def _are_on_print(
    page: pdfium.PdfPage, viewer: Frame, objects: PageObjects, characters: Characters, asked: Flags
) -> Flags:
    found = np.zeros(len(asked), bool)
    if not len(rows := np.flatnonzero(asked)):
        return found
    view = _View(page, viewer, characters.boxes[rows])
    is_clip = np.array([p.mode == raw.FPDF_TEXTRENDERMODE_CLIP for p in characters.paints])
    clips = characters.objects[is_clip[characters.style_ids]]
    with objects.without(objects.texts_other_than(clips)):
        grey = view.draw().min(axis=2)
    starts = np.searchsorted(rows, [start for start, _ in characters.lines()])
    for first, last in pairwise(np.unique([*starts.tolist(), len(rows)]).tolist()):
        x0, y0 = view.boxes[first:last, :2].min(axis=0).tolist()
        x1, y1 = view.boxes[first:last, 2:].max(axis=0).tolist()
        found[rows[first:last]] = _is_print(grey[y0:y1, x0:x1], last - first)
    return found


def _is_print(grey: Pixels, count: int) -> bool:
    """Whether it is mostly plain paper, crossed by as many strokes as so many characters have."""
    if not grey.size:
        return False
    distances = np.abs(grey - np.median(grey))
    ink = distances > INK_CONTRAST
    strokes = max(int((np.diff(ink, axis=axis)).sum(axis=axis).max(initial=0)) for axis in (0, 1))
    return bool(strokes >= 0.8 * count and np.mean(distances < INK_CONTRAST / 2) > 0.35)
