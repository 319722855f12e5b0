"""Join the words of justified cells, which a narrow column spreads as far apart as cells."""

from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from doclane.pages.lines import Line, join_lines
from doclane.pages.tables.values import is_value

FLUSH = 0.3  # points
WIDEST_PITCH = 2.0  # ems

Measure = tuple[float, float]


def with_justified_cells(lines: Sequence[Line]) -> list[Line]:
    """Words are one line if they fill a measure that some whole line fills, and then wrap."""
    written = sorted(lines, key=attrgetter("order"))
    if not any(a.right < b.left and a.top < b.bottom for a, b in pairwise(written)):
        return written
    measures = {
        (round(line.left, 1), round(line.right, 1))
        for line, following in pairwise(written)
        if _wraps(line, following) and _is_words(line)
    }
    measures |= _shared_by_words(written)
    if not measures:
        return written
    joined: list[Line] = []
    for line, following in pairwise([*written, None]):
        assert line
        joined.append(line)
        if following and following.left < line.left and following.top > line.top:
            start = _start_of_words(joined, following)
            if start is not None and _fills(joined[start:], measures):
                joined[start:] = [join_lines(joined[start:])]
    return joined


def _shared_by_words(written: list[Line]) -> set[Measure]:
    """Those of two words that go on in small letters, after which the next cell is written."""
    return {
        (round(first.left, 1), round(second.right, 1))
        for first, second, rest, after in zip(
            written, written[1:], written[2:], written[3:], strict=False
        )
        if second.text[0].islower()
        and rest.text[0].islower()
        and abs(first.bottom - second.bottom) < 1
        and _wraps(first, rest)
        and after.left > second.right
    }


def _wraps(line: Line, following: Line) -> bool:
    is_next = 0 < following.top - line.top < WIDEST_PITCH * line.size
    return is_next and abs(line.left - following.left) < FLUSH


def _is_words(line: Line) -> bool:
    return " " in line.text and not line.style.mono and not is_value(line.text)


def _start_of_words(lines: list[Line], following: Line) -> int | None:
    """Of the last level lines, the one that starts right over the `following`."""
    for index in range(len(lines) - 2, -1, -1):
        line = lines[index]
        if abs(line.bottom - lines[-1].bottom) > 1 or line.left < following.left - FLUSH:
            break
        if _wraps(line, following):
            return index
    return None


def _fills(words: list[Line], measures: set[Measure]) -> bool:
    start, end = words[0].left, words[-1].right
    gaps = [after.left - before.right for before, after in pairwise(words)]
    return max(gaps) < 2 * min(gaps) and any(
        abs(left - start) < FLUSH > abs(right - end) for left, right in measures
    )
