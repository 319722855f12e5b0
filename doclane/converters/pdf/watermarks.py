"""Hide watermarks: words laid over or under a page that are no part of what it says.

Neither slant nor paleness is enough, since the labels of charts and the titles of covers have both.
"""

import ctypes
import math
from collections import Counter
from collections.abc import Sequence
from ctypes import byref, c_void_p
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from doclane.document.box import Box
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import Matrix, concatenate, transform_boxes
from doclane.engines.pdfium.native import unchecked
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.paths import fill_of, own_matrix
from doclane.pages.content import PageContent, Run, Style
from doclane.pages.patterns import length_in_letters

FAINT = 0.42  # of the contrast of black on white
ON_DARK = 0.03  # opaque text that is paler than this is meant for a dark ground
OPAQUE = 0.85
SLANT = 8  # degrees from level and from upright
LARGE, MIN_LARGE = 2.0, 22.0  # times the size of the page's text, and points
MIN_TILES = 3
MIN_LETTERS = 4
SPREAD = 0.3  # of the page, that tiles or a single dark watermark reach across
MARGIN = 0.12  # of the page's height, where artifacts are headers and footers
PAGE_OF_TEXT = 300  # letters; a cover has fewer
MAX_LOOKS, MAX_TRIED = 12, 40

_font_size = unchecked("FPDFTextObj_GetFontSize")


class _Paint(NamedTuple):
    """What a text object says of itself that its runs do not."""

    opacity: float
    slanted: bool
    is_pagination: bool  # the file marks it as a header, a footer or a watermark


class _Signs(NamedTuple):
    """What speaks for a watermark, in the runs of one look."""

    faint: bool
    large: bool
    tiled: bool
    crosses_text: bool


def hide_watermarks(content: PageContent, objects: PageObjects, matrix: Matrix) -> None:
    looks: dict[tuple[Style, float, bool], list[Run]] = {}
    for run in content.runs:
        looks.setdefault((run.style, run.size, run.sideways), []).append(run)
    suspects = [runs for runs in looks.values() if _is_suspect(runs, content)][:MAX_LOOKS]
    if not suspects:
        return
    finder = _ObjectFinder(objects, matrix)
    found = [
        run
        for runs in suspects
        if (paint := finder.paint_of(runs[0])) and _is_watermark(runs, paint, content)
        for run in runs
    ]
    if found:
        taken = set(map(id, found))
        content.hidden.setdefault("watermark", []).extend(found)
        content.runs = [run for run in content.runs if id(run) not in taken]


def _is_suspect(runs: Sequence[Run], content: PageContent) -> bool:
    first = runs[0]
    is_pale = ON_DARK < _contrast(first.style.color) < FAINT
    if not (first.sideways or first.size >= MIN_LARGE or is_pale or _is_tiled(runs, content)):
        return False
    text = "".join([run.text for run in runs])
    return length_in_letters(text.strip()) >= MIN_LETTERS and any(map(str.isalnum, text))


def _is_watermark(runs: Sequence[Run], paint: _Paint, content: PageContent) -> bool:
    own = set(map(id, runs))
    others = [run for run in content.runs if id(run) not in own and not run.sideways]
    box = Box.around(map(_box, runs))
    contrast = _contrast(runs[0].style.color)
    usual = float(np.median([run.size for run in others])) if others else 0
    signs = _Signs(
        faint=paint.opacity < OPAQUE or ON_DARK < contrast < FAINT,
        large=runs[0].size >= max(LARGE * usual, MIN_LARGE),
        tiled=_is_tiled(runs, content),
        crosses_text=_crossed(runs, others) > 1,
    )
    in_the_body = MARGIN < box.centre[1] / content.height < 1 - MARGIN
    if paint.is_pagination and in_the_body and (paint.slanted or signs.faint):
        return True
    if paint.slanted:
        return _is_slanted_watermark(signs, box, content)
    if not signs.faint:
        return False
    if signs.tiled and not signs.large:
        return signs.crosses_text or (paint.opacity < OPAQUE and len(runs) >= 2 * MIN_TILES)
    is_placed_as_one = signs.crosses_text or _is_centred(box, others, content)
    return signs.large and is_placed_as_one and _has_letters(runs)


def _has_letters(runs: Sequence[Run]) -> bool:
    """A year or a chapter's number may be set large and pale behind the text."""
    return any(letter.isalpha() for run in runs for letter in run.text)


def _is_slanted_watermark(signs: _Signs, box: Box, content: PageContent) -> bool:
    if signs.tiled:
        return signs.faint or signs.crosses_text
    is_wide = box.width > SPREAD * content.width
    if signs.faint:
        return signs.large and (signs.crosses_text or (is_wide and _is_on_paper(box, content)))
    return signs.large and is_wide and signs.crosses_text  # a stamp is smaller


def _is_centred(box: Box, others: Sequence[Run], content: PageContent) -> bool:
    """Whether it stands in the middle of a page of text that happens to end above it."""
    x, y = box.centre
    return (
        abs(x / content.width - 0.5) < 0.06
        and abs(y / content.height - 0.5) < 0.08
        and sum(length_in_letters(run.text) for run in others if run.top < box.top) > PAGE_OF_TEXT
        and _is_on_paper(box, content)
    )


def _is_on_paper(box: Box, content: PageContent) -> bool:
    grounds = [*content.fills, *(picture.box for picture in content.pictures)]
    return not any(ground.encloses(box) for ground in grounds)


def _is_tiled(runs: Sequence[Run], content: PageContent) -> bool:
    """Whether a few words are repeated down the page. Its edges may cut some copies short."""
    if len(runs) < MIN_TILES or len(texts := Counter(run.text.strip() for run in runs)) > 16:
        return False
    repeated = [text for text, count in texts.items() if count >= MIN_TILES]
    whole = " ".join(repeated)
    if length_in_letters(whole) < MIN_LETTERS or len(repeated) > 4 + len(runs) // 20:
        return False
    copies = sum(count for text, count in texts.items() if text in whole)
    tops = [run.top for run in runs]
    return copies > 0.9 * len(runs) and max(tops) - min(tops) > SPREAD * content.height


def _crossed(runs: Sequence[Run], others: Sequence[Run]) -> int:
    """How many of the other runs are printed over or under these."""
    if not others:
        return 0
    a, b = np.array(list(map(_box, runs[:200])))[:, None], np.array(list(map(_box, others)))
    shared = np.minimum(a[..., 2:], b[:, 2:]) - np.maximum(a[..., :2], b[:, :2])
    least = 0.5 * np.array([run.size for run in others])
    return int((shared.min(axis=2) > least).any(axis=0).sum())


def _box(run: Run) -> Box:
    return Box(run.left, run.top, run.right, run.bottom)


def _contrast(color: int) -> float:
    """With white paper. Yellow and cyan are light, but no one takes them for faint."""
    red, green, blue = color >> 16, color >> 8 & 0xFF, color & 0xFF
    return max(
        1 - (0.3 * red + 0.59 * green + 0.11 * blue) / 255, 0.6 - min(red, green, blue) / 255
    )


class _ObjectFinder:
    """A page's text objects, to be found by their place."""

    def __init__(self, objects: PageObjects, matrix: Matrix) -> None:
        self._objects = objects
        self._rows = objects.of_kind(raw.FPDF_PAGEOBJ_TEXT)
        self._boxes = transform_boxes(objects.bounds(self._rows), matrix)

    def paint_of(self, run: Run) -> _Paint | None:
        """That of the object of the run's size which covers it best."""
        boxes, box = self._boxes, _box(run)
        sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
        shared = sides.clip(0).prod(axis=1)
        fit = shared / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + box.area - shared + 1e-6)
        for index in np.argsort(-fit)[: min(MAX_TRIED, np.count_nonzero(fit))].tolist():
            (item,) = self._objects.handles(self._rows[[index]])
            group = self._objects.groups[self._objects.group_ids[self._rows[index]]]
            a, b, c, d, _, _ = concatenate(own_matrix(item), group.matrix)
            size = ctypes.c_float()
            _font_size(item, byref(size))
            height = abs(size.value * (a * d - b * c)) / max(math.hypot(a, b), 1e-9)
            if math.isclose(height, run.size, rel_tol=0.05):
                owners = [item, *group.forms]
                angle = math.degrees(math.atan2(b, a)) % 90
                opacity = min(fill_of(owner)[3] for owner in owners) / 255
                return _Paint(opacity, SLANT < angle < 90 - SLANT, any(map(_is_pagination, owners)))
        return None


def _is_pagination(item: c_void_p) -> bool:
    """PDFium tells that an artifact has a subtype, but not whether that is /Watermark."""
    name, length = ctypes.create_string_buffer(64), ctypes.c_ulong()
    for index in range(calls.mark_count(item)):
        mark = c_void_p(calls.mark(item, ctypes.c_ulong(index)))
        if not calls.mark_name(mark, name, ctypes.c_ulong(len(name)), byref(length)):
            continue
        tag = name.raw[: length.value].decode("utf-16-le", "replace").rstrip("\0")
        if tag == "Watermark" or (tag == "Artifact" and calls.mark_value_type(mark, b"Subtype")):
            return True
    return False
