"""Read a form's comb, a row of boxes that take one character each, as the one entry that it is."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.content import Run
from doclane.pages.lines import character_starts
from doclane.pages.rules import MAX_RULES, REACH, Rules

# In points.
MAX_HEIGHT = 30.0
MIN_PITCH, MAX_PITCH = 8.0, 24.0
SAME_PITCH = 1.0

NARROW = 0.4  # ems; the width of a character
MIN_BOXES = 3
SURE_BOXES = 7  # fewer, with none left blank, may be an array in a diagram

_UNUSED_COMMAS = re.compile(r"(?<![\w ]) *(?:, *)+")


def close_combs(
    runs: Sequence[Run], rules: Rules, marks: Sequence[Box]
) -> tuple[Sequence[Run], Rules]:
    """Also gives the rules without the combs' own, which part no cells."""
    for teeth in _rows_of_teeth(rules):
        xs = _with_sides(teeth, rules)
        pitch = max(b - a for a, b in pairwise(xs))
        foot = teeth[0].bottom
        box = Box(xs[0], min(teeth[0].top, foot - pitch), xs[-1], foot)
        inside = [run for run in runs if _is_in(run, box)]
        written = _characters(inside, xs)
        if not inside or written is None or not _is_entry(written, inside):
            continue
        rules = Rules(
            [rule for rule in rules.across if not box.encloses(rule, REACH)],
            [rule for rule in rules.down if rule not in teeth],
        )
        text = "".join(
            character or _drawn(box._replace(left=left, right=right), pitch, marks)
            for character, (left, right) in zip(written, pairwise(xs), strict=True)
        )
        runs = _with_entry(runs, inside, " ".join(_UNUSED_COMMAS.sub("", text).split()), box)
    return runs, rules


def _rows_of_teeth(rules: Rules) -> Iterator[list[Box]]:
    """Short upright rules of one height, most of them the same short step apart."""
    level: dict[tuple[int, int], list[list[Box]]] = defaultdict(list)
    for rule in rules.down[:MAX_RULES]:
        if rule.height < MAX_HEIGHT:
            rows = level[round(rule.top), round(rule.bottom)]
            if not rows or rule.left - rows[-1][-1].left > MAX_PITCH:
                rows.append([])
            rows[-1].append(rule)
    for teeth in (row for rows in level.values() for row in rows if len(row) > MIN_BOXES):
        steps = [b.left - a.left for a, b in pairwise(teeth)]
        even = sum(max(steps) - step < SAME_PITCH for step in steps)
        if max(steps) > MIN_PITCH and even >= max(MIN_BOXES, len(steps) / 2):
            yield from [teeth] * _is_one_row(teeth[1], rules)


def _is_one_row(tooth: Box, rules: Rules) -> bool:
    """It stands on a level rule, and neither crosses another nor goes on in a table's next row."""
    met = [rule.top for rule in rules.across if rule.touches(tooth, REACH)]
    return (
        any(y > tooth.bottom - REACH for y in met)
        and not any(tooth.top + REACH < y < tooth.bottom - REACH for y in met)
        and sum(r.left == tooth.left and r.touches(tooth, 2 * REACH) for r in rules.down) == 1
    )


def _with_sides(teeth: list[Box], rules: Rules) -> list[float]:
    """In a grid, the first box and the last have a cell's side for theirs."""
    xs, y = [tooth.left for tooth in teeth], teeth[0].centre[1]
    reach = max(b - a for a, b in pairwise(xs)) + SAME_PITCH
    walls = [rule.left for rule in rules.down if rule.top < y < rule.bottom]
    return [x for x in walls if xs[0] - reach < x < xs[-1] + reach]


def _is_in(run: Run, box: Box) -> bool:
    is_level = 2 * box.top < run.top + run.bottom < 2 * box.bottom
    return is_level and run.left < box.right - 1 and run.right > box.left + 1


def _characters(runs: list[Run], xs: list[float]) -> list[str] | None:
    """That of each box. None if one has several, or if one stands on a tooth as a chart's do."""
    written = [""] * (len(xs) - 1)
    for run in runs:
        for character, start in zip(run.text, character_starts(run), strict=False):
            if character == " ":
                continue
            at = bisect_left(xs, start + 1) - 1
            fits = 0 <= at < len(written) and start + NARROW * run.size < xs[at + 1]
            if run.sideways or run.typeset or not fits or written[at]:
                return None
            written[at] = character
    return written


def _is_entry(written: list[str], runs: list[Run]) -> bool:
    """And not a scale to mark a number on, or the headings of narrow columns."""
    text = "".join(written)
    is_scale = len(text) == len(written) and text.upper() in "0123456789 ABCDEFGHIJKL"
    return not is_scale and (not all(written) or len(written) >= SURE_BOXES or runs[0].added)


def _drawn(space: Box, pitch: float, marks: Sequence[Box]) -> str:
    """A decimal point or a dash between two groups of boxes may be no text."""
    inner = space._replace(top=space.top + REACH, bottom=space.bottom - REACH)
    for mark in marks:
        if inner.holds_centre(mark) and mark.height < pitch / 3 and mark.width < pitch:
            return "-" if mark.width > pitch / 3 else "."
    return " " * (space.width > pitch / 2)


def _with_entry(runs: Sequence[Run], inside: list[Run], text: str, box: Box) -> Sequence[Run]:
    first = max(inside, key=lambda run: run.text[0].isalnum())
    style = first.style._replace(mono=False)
    entry = replace(first, text=text, left=box.left + 1, right=box.right - 1, style=style)
    entry.starts, entry.added = None, True
    taken = {id(run) for run in inside if run is not first or not any(map(str.isalnum, text))}
    return [entry if run is first else run for run in runs if id(run) not in taken]
