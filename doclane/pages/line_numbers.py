"""Hide the numbers that count the lines of a manuscript, a bill or a pleading.

The numbers of a list or a table also count up. But those of lines pay no heed to the text:
sentences run on past them, or they count the lines between them, or they go on beside nothing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from doclane.pages.content import PageContent, Run
from doclane.pages.lines import Line, build_lines, group_rows, join_lines
from doclane.pages.patterns import WIDE, length_in_letters

# In ems.
ALIGNED = 0.7  # the edges of one column of numbers, which may be centred
MIN_GAP = 0.5  # between a number and the text
MAX_GAP = 24.0  # ragged lines end well short of a number in the right margin

SMALLER = 0.95  # the numbers of a list are as large as its text
STEPS = (1, 2, 3, 4, 5, 10)
MIN_NUMBERS = 4  # where every line has one; else two
RULER_NUMBERS, RULER_HEIGHT = 20, 0.65  # of the page: evenly spaced, whatever is beside them
FULL_LINE, PROSE_LETTERS = 0.8, 24  # of the longest line's width
RUNNING_SHARE, RULER_RUNNING_SHARE = 0.35, 0.15  # of the lines

_SENTENCE_ENDS_INSIDE = re.compile(r"\w\w[.?!] +[A-Z]|[。？！].")
_CLOSING = ".;:?!。；：？！"


def without_line_numbers(content: PageContent) -> PageContent:
    numbers = [r for r in content.runs if len(r.text) < 7 and r.text.strip().isdecimal()]
    suspects = [
        (series, column)
        for column in _columns(numbers)
        for series in _series(column)
        if _stands_clear(series, content)
    ]
    if not suspects or not (taken := _line_numbers(suspects, content)):
        return content
    runs = [run for run in content.runs if id(run) not in taken]
    return replace(content, runs=runs, hidden={**content.hidden, "line_number": [*taken.values()]})


def _line_numbers(
    suspects: Sequence[tuple[list[Run], list[Run]]], content: PageContent
) -> dict[int, Run]:
    level = [line for line in build_lines(content.runs) if not line.sideways]
    alone = {id(line.runs[0]) for line in level if line.text.isdecimal()}
    counting = {id(run) for series, column in suspects for run in _with_neighbours(series, column)}
    lines = [x for x in level if not (x.text.isdecimal() and id(x.runs[0]) in counting)]
    return {
        id(run): run
        for series, column in suspects
        if sum(id(run) in alone for run in series) > len(series) / 2
        and _counts_lines(series, lines, content.height)
        for run in _with_neighbours(series, column)
    }


def _columns(numbers: list[Run]) -> Iterator[list[Run]]:
    """Numbers of one size that stand one under another, from the top."""
    columns: list[list[Run]] = []
    for run in sorted(numbers, key=lambda run: (round(run.size), run.left + run.right)):
        first = columns[-1][0] if columns else None
        shift = abs(run.left + run.right - first.left - first.right) / 2 if first else 0
        if first and round(first.size) == round(run.size) and shift < ALIGNED * run.size:
            columns[-1].append(run)
        else:
            columns.append([run])
    return (sorted(column, key=lambda run: run.top) for column in columns if len(column) > 1)


def _series(column: list[Run]) -> Iterator[list[Run]]:
    """The stretches that count up in even steps."""
    series = [column[0]]
    for run in [*column[1:], None]:
        step = int(run.text) - int(series[-1].text) if run else 0
        is_even = len(series) == 1 or step == _step(series)
        if run and step in STEPS and is_even and int(run.text) % step == 0:
            series.append(run)
            continue
        if len(series) > 1 and (len(series) >= MIN_NUMBERS or _step(series) >= 5):
            yield series
        series = [run] if run else []


def _step(series: Sequence[Run]) -> int:
    return int(series[1].text) - int(series[0].text)


def _with_neighbours(series: list[Run], column: list[Run]) -> list[Run]:
    """Where every fifth line has a number, the first often has one too."""
    first = series[0]
    opens = int(first.text) == _step(series) > 1
    return [run for run in column if opens and int(run.text) == 1 and run.top < first.top] + series


def _stands_clear(series: Sequence[Run], content: PageContent) -> bool:
    """Whether no text and no rules of a table cross the strip that the numbers stand in."""
    top, bottom = series[0].top, series[-1].bottom
    middle = (series[0].left + series[0].right) / 2
    underline = series[-1].right - series[-1].left + series[-1].size
    ruled = {
        round(r.top)
        for r in content.rules
        if r.left < middle < r.right and top < r.top < bottom and r.width > underline
    }
    if len(ruled) > min(2, len(series) // 3):
        return False
    crossing = sum(
        run.left < middle < run.right
        and top < run.top < bottom
        and not run.text.strip().isdecimal()
        for run in content.runs
    )
    return crossing <= len(series) // 10


def _counts_lines(series: Sequence[Run], lines: Sequence[Line], page_height: float) -> bool:
    return any(
        _counts(series, rows, page_height)
        for side in (1, -1)
        if (rows := _rows_beside(series, lines, side))
    )


def _rows_beside(series: Sequence[Run], lines: Sequence[Line], side: int) -> list[list[Line]]:
    """The rows of the next column of text on the right (1) or on the left (-1)."""
    first, last = series[0], series[-1]
    level = [line for line in lines if first.top < line.bottom and line.top < last.bottom]

    def span(line: Line) -> tuple[float, float]:
        if side > 0:
            return line.left - last.right, line.right - last.right
        return last.left - line.right, last.left - line.left

    beside = [line for line in level if span(line)[0] > MIN_GAP * first.size]
    nearest = [span(line)[1] for line in beside if span(line)[0] < MAX_GAP * line.size]
    # Text on both sides that is level with the numbers makes them a table's column, unless
    # they stand in the gutter of a page.
    behind = [line for line in level if span(line)[1] < 0]
    brief = sum(length_in_letters(line.text) < PROSE_LETTERS for line in behind)
    if not nearest or brief > max(len(behind), len(series)) / 2:
        return []
    return group_rows(line for line in beside if span(line)[0] < max(nearest))


def _counts(series: Sequence[Run], rows: list[list[Line]], page_height: float) -> bool:
    if sum(len(row) > 2 for row in rows) > len(rows) / 2:  # the cells of a table
        return False
    lines = [join_lines(row) for row in rows]
    counted = int(series[-1].text) - int(series[0].text) + 1
    running = _running_share(lines)
    if _is_ruler(series, page_height) and _ignores_ruler(series, lines, running):
        return True
    if _step(series) > 1:  # blank lines may be counted too
        worded = median(length_in_letters(line.text) for line in lines) >= PROSE_LETTERS
        worded = worded or _is_verse(rows)
        return worded and 0.7 * counted <= len(lines) <= counted + len(series) // 2
    has_sentences = any(map(_has_full_stop, lines))
    is_code = sum(line.mono for line in lines) > len(lines) / 2 and running < 2 * RUNNING_SHARE
    each_has_one = len(lines) <= 1.25 * counted
    is_discreet = series[0].size < SMALLER * lines[0].size or series[0].left > lines[0].right
    runs_on = running > RUNNING_SHARE or (is_discreet and _is_verse(rows))
    return each_has_one and has_sentences and runs_on and not is_code


def _has_full_stop(line: Line) -> bool:
    return line.text[-1] in ".。" or bool(_SENTENCE_ENDS_INSIDE.search(line.text))


def _is_verse(rows: Sequence[Sequence[Line]]) -> bool:
    """Its sentences take several lines each, and pause at the ends of some."""
    ends = [row[-1].text[-1] for row in rows]
    pauses, stops = sum(end in ",，—" for end in ends), sum(end in ".?!。？！" for end in ends)
    is_plain = all(len(row) == 1 and not row[0].mono for row in rows)
    return is_plain and pauses >= len(rows) / 8 and len(rows) / 16 <= stops <= len(rows) / 2 + 1


def _ignores_ruler(series: Sequence[Run], lines: Sequence[Line], running: float) -> bool:
    """Whether sentences run on past the numbers, or many of these stand beside nothing."""
    unused = sum(all(abs(x.bottom - n.bottom) > n.size / 2 for x in lines) for n in series)
    has_text = max(len(line.text) for line in lines) > PROSE_LETTERS
    return running > RULER_RUNNING_SHARE or (has_text and unused > len(series) / 5)


def _is_ruler(series: Sequence[Run], page_height: float) -> bool:
    pitches = [lower.top - upper.top for upper, lower in pairwise(series)]
    return (
        len(series) >= RULER_NUMBERS
        and sum(pitches) > RULER_HEIGHT * page_height
        and max(pitches) < 1.15 * min(pitches)
    )


def _running_share(lines: Sequence[Line]) -> float:
    """The share of the lines that are full, and whose sentence goes on in the next."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    running = sum(
        line.right - left > FULL_LINE * (right - left)
        and length_in_letters(line.text) >= PROSE_LETTERS
        and line.text[-1] not in _CLOSING
        and (
            right - line.right < 1.5 * line.size
            if WIDE.match(following.text)
            else following.text[0].islower()
        )
        for line, following in pairwise(lines)
    )
    return running / len(lines)
