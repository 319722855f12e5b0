"""Join the words of justified cells, which a narrow column spreads as far apart as cells."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from doclane.pages.lines import Line, join_lines
from doclane.pages.tables.values import is_value

FLUSH = 0.3  # points
WIDEST_PITCH = 2.0  # ems
MAX_WORDS = 4  # in a line that is spread so far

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
    measures.update(_shared_by_words(written))
    if not measures:
        return written
    joined: list[Line] = []
    for line, following in pairwise([*written, None]):
        assert line
        joined.append(line)
        if following and following.left < line.left and following.top > line.top:
            start = _start_of_words(joined, following)
            is_full = start is not None and _fills(joined[start:], measures)
            if is_full and not _is_cell(line, written):
                joined[start:] = [join_lines(joined[start:])]
    return joined


def _shared_by_words(written: list[Line]) -> Iterator[Measure]:
    """Those of words that go on in small letters, after which the next cell is written."""
    for at in range(2, len(written) - 1):
        last, rest, after = written[at - 1 : at + 2]
        if rest.text[0].islower() and after.left > last.right and rest.left < last.left:
            start = _start_of_words(written[max(at - MAX_WORDS, 0) : at], rest)
            words = [] if start is None else written[max(at - MAX_WORDS, 0) + start : at]
            if words and all(word.text[0].islower() for word in words[1:]):
                yield round(words[0].left, 1), round(last.right, 1)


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


def _is_cell(last: Line, lines: list[Line]) -> bool:
    """The measure may be that of two cells, where a long name all but touches the next."""
    left, middle = last.left, last.box.centre[0]
    aligned = {
        x.text for x in lines if min(abs(x.left - left), abs(x.box.centre[0] - middle)) < 0.1
    }
    return is_value(last.text) or len(aligned) > 2


def _fills(words: list[Line], measures: set[Measure]) -> bool:
    start, end = words[0].left, words[-1].right
    gaps = [after.left - before.right for before, after in pairwise(words)]
    return max(gaps) < 2 * min(gaps) and any(
        abs(left - start) < FLUSH > abs(right - end) for left, right in measures
    )
