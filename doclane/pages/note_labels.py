"""Join a footnote's raised label to its words, where a tab or a wide space parts them."""

import re
from collections.abc import Sequence

from doclane.pages.lines import SCRIPT_SIZE, Line, join_lines
from doclane.pages.patterns import length_in_letters
from doclane.pages.text import RAISED

MAX_GAP = 2.0  # ems
LEAST_LETTERS = 20  # fewer may be a table's cell or a chart's label

_LABEL = re.compile(r"\d{1,3}|[*†‡]{1,3}")


def with_note_labels(lines: Sequence[Line]) -> list[Line]:
    joined = list(lines[:1])
    for line in lines[1:]:
        if _is_label_of(joined[-1], line):
            line = join_lines([joined.pop(), line])
        joined.append(line)
    return joined


def _is_label_of(label: Line, line: Line) -> bool:
    return (
        label.size < SCRIPT_SIZE * line.size
        and RAISED < (line.bottom - label.bottom) / line.size < 3 * RAISED
        and 0 < line.left - label.right < MAX_GAP * line.size
        and bool(_LABEL.fullmatch(label.text))
        and length_in_letters(line.text) >= LEAST_LETTERS
    )
