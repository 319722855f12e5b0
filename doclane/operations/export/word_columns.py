"""Share a page's width among a table's columns, so that no figure is broken across lines."""

import re

from docx.shared import Emu, Pt

from doclane.document.elements import Table

SIZES = (11, 10, 9, 8, 7)  # points: the body's, and those that a crowded table falls back on
DIGIT_WIDTH = 0.64  # ems, in the widest font that may stand in
PADDING = Pt(12)  # of a cell, on both sides together
LONGEST_WORD = 20  # characters; a longer one may be broken
SAMPLED_ROWS = 200

_WORD = re.compile(r"[!-~¢-¥€]+")


def column_widths(table: Table, columns: range, width: int) -> tuple[list[Emu], Pt | None]:
    """With the size of type, if the usual one is too large."""
    spans = table.metadata.get("spans", ())
    merged = {(span["row"], span["column"]) for span in spans if span["columns"] > 1}
    rows = table.metadata["rows"][:SAMPLED_ROWS]
    texts = [[row[x] for y, row in enumerate(rows) if (y, x) not in merged] for x in columns]
    words = [min(_longest_word(column), LONGEST_WORD) for column in texts]
    for size in SIZES:
        least = [PADDING + Pt(size * DIGIT_WIDTH * length) for length in words]
        if sum(least) <= width:
            break
    # The rest goes by the square root of the longest text, so that prose does not take it all.
    weights = [max((len(text.encode()) for text in column), default=0) ** 0.5 for column in texts]
    spare = max(width - sum(least), 0) / (sum(weights) or 1)
    wanted = [floor + spare * weight for floor, weight in zip(least, weights, strict=True)]
    widths = [Emu(int(width * each / sum(wanted))) for each in wanted]
    return widths, None if size == SIZES[0] else Pt(size)


def _longest_word(column: list[str]) -> int:
    least = 2 if any(column) else 0  # a Chinese character is as wide as two digits
    return max([least, *(len(word) for text in column for word in _WORD.findall(text))])
