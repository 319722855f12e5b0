"""Read a printed line along the line, whenever and however its blanks were filled in.

What was filled in is drawn at any time, in any font, and a little off the baseline. On underscores
it goes into its line at once. Elsewhere `entries` finds its label, but the gap between them may be
that between two cells, so `close_blanks` joins them only once the tables are taken.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.pages.bidi import RIGHT_TO_LEFT
from doclane.pages.content import Run
from doclane.pages.lines import Line, character_starts, group_rows, join_lines, split_run

# In ems of the printed text.
ABOVE, BELOW = 0.75, 0.4  # how far off its baseline an entry may be
MAX_BLANK = 18.0

BOXES = frozenset("☐☑☒■◉✓✗")
_BLANK = re.compile(r"[_＿](?: ?[_＿])+|\.(?: ?\.){4,}|…{2,}")


def fill_blanks(runs: Sequence[Run]) -> Sequence[Run]:
    """Put what is written over underscores or dots in their place."""
    hosts = [run for run in runs if _has_blank(run.text) and not (run.sideways or run.typeset)]
    if not hosts:
        return runs
    by_foot = sorted((run for run in runs if not run.sideways), key=lambda run: run.bottom)
    feet = [run.bottom for run in by_foot]
    filled: dict[int, list[Run]] = {}
    for host in hosts:
        first = bisect_left(feet, host.bottom - ABOVE * host.size)
        near = by_foot[first : bisect_right(feet, host.bottom + BELOW * host.size)]
        free = [
            run for run in near if id(run) not in filled and not _BLANK.fullmatch(run.text.strip())
        ]
        if id(host) not in filled:
            _fill(host, [run for run in free if run is not host], filled)
    return [piece for run in runs for piece in filled.get(id(run), [run])]


def _has_blank(text: str) -> bool:
    if "_" not in text and "＿" not in text and "…" not in text and "....." not in text:
        return False
    return not RIGHT_TO_LEFT.search(text)


def _fill(host: Run, near: Sequence[Run], filled: dict[int, list[Run]]) -> None:
    """Notes in `filled` what takes the place of the host, and of the entries that move into it."""
    edges = [*character_starts(host), host.right]
    blanks: list[tuple[float, float, list[Run]]] = []
    for found in _BLANK.finditer(host.text):
        left, right = edges[found.start()], min(edges[found.end()], host.right)
        entries = [run for run in near if id(run) not in filled and _lies_on(run, left, right)]
        if entries:
            blanks.append((left, right, sorted(entries, key=lambda run: run.left)))
            filled.update({id(entry): [] for entry in entries})
    if not blanks:
        return
    pieces = [
        piece
        for piece in split_run(host, [end for left, right, _ in blanks for end in (left, right)])
        if not any(left < (piece.left + piece.right) / 2 < right for left, right, _ in blanks)
    ]
    for left, right, entries in blanks:
        text = " ".join(entry.text.strip() for entry in entries)
        # It fills the blank, but for the room of a space on either side.
        margin = min(0.2 * host.size, (right - left) / 4)
        entry = replace(on_line_of(entries[0], host), text=text, starts=None)
        pieces.append(replace(entry, left=left + margin, right=right - margin))
    filled[id(host)] = sorted(pieces, key=lambda run: run.left)


def _lies_on(run: Run, left: float, right: float) -> bool:
    shared = min(run.right, right) - max(run.left, left)
    return shared > 0.6 * min(run.right - run.left, right - left) and run.left > left - 2 * run.size


def on_line_of(entry: Run, host: Run | Line) -> Run:
    """Its size is no longer that of a superscript, nor of a heading."""
    return replace(entry, top=host.top, bottom=host.bottom, size=host.size, added=True)


def close_blanks(lines: list[Line]) -> list[Line]:
    """Join each entry to the words before and after it."""
    if not any(line.runs[0].added or line.runs[-1].added for line in lines):
        return lines
    groups = [[line] for line in lines if line.sideways]
    for row in group_rows(line for line in lines if not line.sideways):
        groups.append([row[0]])
        for before, line in pairwise(row):
            if not _goes_on(before, line):
                groups.append([])
            groups[-1].append(line)
    return sorted(map(join_lines, groups), key=lambda line: line.order)


def _goes_on(before: Line, line: Line) -> bool:
    if line.order != before.order + 1:
        return False
    if line.runs[0].added:
        return not before.runs[-1].added or line.text[0] in BOXES
    return before.runs[-1].added and line.left - before.right < MAX_BLANK * line.size
