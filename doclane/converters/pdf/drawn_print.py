"""Notice letters and digits that are drawn as curves among a page's text, and so are not in it."""

import re

import numpy as np

from doclane.document.box import Box
from doclane.pages.content import PageContent

GLYPH_SIZE = (3.5, 20.0)  # points
MIN_GLYPHS = 8
MIN_FORMS = 5  # of different sizes; bullets and a chart's markers are all alike
MAX_GLYPHS = 1000  # that are looked at

MAX_DRAWN = 8000

# In heights of a line that is all curves.
NARROWEST_LINE, SPACE, CLEARANCE = 14, 1.5, 4

# In ems.
LEAST_HEIGHT, MAX_WIDTH, MAX_GAP = 0.45, 1.2, 1.0

_NOT_HAN = re.compile("[0-9A-Za-z０-９，。；：]")


def has_only_han(content: PageContent) -> bool:
    """Founder's systems keep the Chinese characters as text, and draw all digits and stops."""
    if not _are_print(_glyphs(content)):
        return False
    text = "".join([run.text for run in content.runs])
    return not _NOT_HAN.search(text) and any("\u4e00" <= c <= "\u9fff" for c in text)


def has_drawn_words(content: PageContent) -> bool:
    """Whether such curves stand in its lines, as the formulas of a printed web page do."""
    glyphs = _glyphs(content)
    runs = [run for run in content.runs if len(run.text) > 3 and not run.sideways] if glyphs else []
    if not (runs and _are_print(glyphs)):
        return False
    left, top, right, bottom, size = np.array(
        [(run.left, run.top, run.right, run.bottom, run.size) for run in runs]
    ).T
    x0, y0, x1, y1 = np.array(glyphs).T[:, :, None]
    gaps = np.maximum(x0 - right, left - x1)
    is_level = (y0 > top - 1) & (y1 < bottom + 1) & (y1 - y0 > LEAST_HEIGHT * size)
    is_beside = is_level & (x1 - x0 < MAX_WIDTH * size) & (gaps > -1) & (gaps < MAX_GAP * size)
    return _are_print([glyphs[index] for index in np.flatnonzero(is_beside.any(axis=1))])


def drawn_lines(content: PageContent) -> list[Box]:
    """Long rows of small curves that are no part of a drawing: they may be lines of print."""
    small = [box for box in content.shapes if box.bottom - box.top < GLYPH_SIZE[1] * 2]
    if not 0 < len(small) <= MAX_DRAWN:
        return []
    rows: list[Box] = []
    for box in small:  # as they were drawn, which is along the line
        last = rows[-1] if rows else None
        if last and _goes_on(last, box):
            rows[-1] = Box.around([last, box])
        else:
            rows.append(box)
    long = [row for row in rows if row.width > NARROWEST_LINE * row.height > NARROWEST_LINE * 4]
    if not long:
        return []
    drawings = [box for box in (*content.shapes, *content.rules) if box.height > GLYPH_SIZE[1] * 2]
    return [
        row for row in long if not any(row.touches(box, CLEARANCE * row.height) for box in drawings)
    ]


def _goes_on(row: Box, box: Box) -> bool:
    is_level = box.top < row.bottom + 1 and box.bottom > row.top - 1
    return is_level and row.left < box.left < row.right + SPACE * max(row.height, box.height)


def _glyphs(content: PageContent) -> list[Box]:
    least, most = GLYPH_SIZE
    shapes = content.shapes[:MAX_GLYPHS]
    return [box for box in shapes if least < box.bottom - box.top < most > box.right - box.left]


def _are_print(glyphs: list[Box]) -> bool:
    forms = {(round(box.width * 2), round(box.height * 2)) for box in glyphs}
    return len(glyphs) >= MIN_GLYPHS and len(forms) >= MIN_FORMS
