"""Join runs into lines. A line stops at any wide gap: a gutter, a tab or the edge of a cell."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.bidi import (
    RIGHT_TO_LEFT,
    mirrored,
    reads_backwards,
    with_brackets_turned,
)
from doclane.pages.content import Run
from doclane.pages.patterns import WIDE, length_in_letters

# In ems.
LINE_GAP = 0.7
STRAY_GAP = 0.45  # no gutter is narrower
SPACE_GAP = 0.17
OFF_LINE = 0.35
OVERPRINT = 0.2  # how far text drawn twice for boldness is shifted
DROP_CAP = 1.9  # times the size of the text beside it
SCRIPT_SIZE = 0.86  # likewise, for raised and lowered text
CODE_SIZE = 0.95

MAX_SCRIPT = 8  # characters
LEAST_SPREAD = 3  # gaps

_COMMENT = re.compile(r"(?:^| )(?:#|%|--)(?: |$)|(?<!:)//|/\*")
_BOXES = frozenset("□■☐☑☒")
_HANGING = frozenset("，。、；：！？）》”")


class Line:
    """Runs from left to right, with the looks of the longest."""

    __slots__ = (
        *("bottom", "box", "left", "order", "right", "runs"),
        *("sideways", "size", "style", "text", "top"),
    )

    def __init__(self, runs: list[Run], order: int) -> None:
        self.runs = runs
        self.order = order  # of its first run in the content
        main = runs[0]
        if len(runs) == 1:
            self.left, self.right = main.left, main.right
            self.text = main.text.strip()
            if reads_backwards(self.text):
                self.text = with_brackets_turned([self.text])[0]
        else:
            main = _main_run(runs)
            self.left = min([run.left for run in runs])
            self.right = max([run.right for run in runs])
            self.text = "".join([text for text, _ in spaced_runs(runs)])
        self.top, self.bottom = main.top, main.bottom  # without raised and lowered text
        self.box: Box = Box(self.left, self.top, self.right, self.bottom)
        self.size = main.size
        self.style = main.style
        self.sideways = main.sideways

    @property
    def bold(self) -> bool:
        """Code in a bold line is often left light."""
        return self.style.bold and all(
            run.style.bold or run.style.mono or _is_minor(run) for run in self.runs
        )

    @property
    def italic(self) -> bool:
        return self.style.italic and all(run.style.italic or _is_minor(run) for run in self.runs)

    @property
    def mono(self) -> bool:
        """Fonts for code have no Chinese for its comments, and TeX's has no braces."""
        if not (self.style.mono or self.runs[0].style.mono):
            return False
        for run in self.runs:
            if not (run.style.mono or (run.style.math and not run.text.strip("\\{} "))):
                return False
            if _COMMENT.search(run.text) and WIDE.search(self.text):
                break
        return True


def _is_minor(run: Run) -> bool:
    return run.style.math or not any(map(str.isalpha, run.text))


def _main_run(runs: list[Run]) -> Run:
    longest = max(runs, key=lambda run: len(run.text))
    if longest.style.mono and (prose := [run for run in runs if _is_prose_round(longest, run)]):
        return max(prose, key=lambda run: len(run.text))
    if len(longest.text) > 8 and _shows_its_size(longest):
        return longest
    # Chinese may change its font every few characters, and so have no long run.
    worded = [run for run in runs if _shows_its_size(run) and WIDE.search(run.text)]
    letters = sum(len(WIDE.findall(run.text)) for run in worded)
    if letters > 5 or (worded and longest.text.startswith("……")):
        return max(worded, key=lambda run: len(run.text))
    if len(longest.text) > 8 and not longest.text.isupper():
        return longest
    return max(runs, key=lambda run: (round(run.size), len(run.text)))  # and not its subscript


def _is_prose_round(code: Run, run: Run) -> bool:
    """Code in a sentence is set smaller than its words. A comment beside code is not larger."""
    is_larger = code.size < CODE_SIZE * run.size < 1.4 * code.size
    return is_larger and not run.style.mono and sum(map(str.isalpha, run.text)) > 1


def _shows_its_size(run: Run) -> bool:
    """Small capitals count as large, and formulas and leading dots may have any size."""
    return not (run.text.isupper() or run.typeset or run.text.startswith("……"))


def spaced_runs(runs: Sequence[Run]) -> list[tuple[str, Run]]:
    """Each run's text in reading order, with a space after it where one belongs."""
    texts = [run.text for run in runs]
    for index in range(len(runs) - 1):
        text, run, following = texts[index], runs[index], runs[index + 1]
        gap = following.left - run.right
        if gap > SPACE_GAP * run.size and not text.endswith(" "):
            is_chinese = WIDE.match(text[-1:]) or WIDE.match(following.text)
            is_plain = not is_chinese or (following.text[:1] in _BOXES and text[-1:].isalpha())
            if is_plain or (gap > LINE_GAP * run.size and not _is_spread(runs, index)):
                texts[index] += " "
        elif text[:-1] in _BOXES and text[-1] == " " and _touches_its_label(run, following):
            texts[index] = text[:-1]
    texts[-1] = texts[-1].rstrip()
    if reads_backwards("".join(texts)):
        return _backwards(texts, runs)
    return list(zip(texts, runs, strict=True))


def _touches_its_label(box: Run, label: Run) -> bool:
    """Boxes that are drawn after their line have spaces between them, and none to their labels."""
    is_close = abs(label.left - box.right) < SPACE_GAP / 2 * box.size
    return is_close and not box.added and bool(WIDE.match(label.text))


def _is_spread(runs: Sequence[Run], index: int) -> bool:
    """Whether the gap after a run is one of several alike, between single Chinese characters."""
    gap = runs[index + 1].left - runs[index].right
    alike = [
        abs(after.left - before.right - gap) < SPACE_GAP * before.size
        for before, after in pairwise(runs[max(index - 2, 0) : index + 4])
        if len(before.text) == len(after.text.rstrip()) == 1
    ]
    return sum(alike) >= LEAST_SPREAD


def _backwards(texts: list[str], runs: Sequence[Run]) -> list[tuple[str, Run]]:
    pieces = []
    for index in reversed(range(len(runs))):
        text = texts[index].strip()
        text = text if RIGHT_TO_LEFT.search(text) else mirrored(text)
        spaced = index > 0 and texts[index - 1].endswith(" ")
        pieces.append(text + " " * spaced)
    return list(zip(with_brackets_turned(pieces), reversed(runs), strict=True))


def build_lines(runs: Iterable[Run]) -> list[Line]:
    groups: list[list[Run]] = []
    top = bottom = right = size = 0.0
    for run in _without_overprint(runs):
        if (
            groups
            and not run.sideways
            and groups[-1][-1].left - size / 2 <= run.left <= right + LINE_GAP * max(size, run.size)
            and run.right > groups[-1][-1].left + 0.01
            and min(bottom, run.bottom) - max(top, run.top) > 0.4 * min(size, run.size)
            and not (size > DROP_CAP * run.size and _is_drop_cap(groups[-1], run))
            and not (
                run.size > DROP_CAP * size
                and run.left > right + LINE_GAP * size
                and _is_initial(run)
            )
            and not groups[-1][-1].sideways
            and (run.bottom == bottom or not _is_next_cell(groups[-1][-1], run))
            and not (run.right < right and _is_in_space(run, groups[-1][-1]))
        ):
            groups[-1].append(run)
            right = max(right, run.right)
            if run.size > size:
                top, bottom, size = run.top, run.bottom, run.size
        else:
            groups.append([run])
            top, bottom, right, size = run.top, run.bottom, run.right, run.size
    return _join_strays([Line(group, order) for order, group in enumerate(groups)])


def _is_next_cell(before: Run, run: Run) -> bool:
    """A cell that is centred on its row stands half a line off the wrapped cell beside it."""
    size = run.size
    is_apart = min(run.left - before.right, abs(run.bottom - before.bottom)) > OFF_LINE * size
    is_text = bool(run.style.font) and not (run.style.math or before.style.math or run.added)
    return is_apart and is_text and before.size == size and len(before.text + run.text) > 6


def _is_drop_cap(group: list[Run], following: Run) -> bool:
    return len(following.text) > 8 or (len(group) == 1 and group[0].text.strip().isupper())


def _is_initial(run: Run) -> bool:
    return len(run.text) == 1 and run.text.isupper() and not run.style.math


def _without_overprint(runs: Iterable[Run]) -> Iterable[Run]:
    seen: dict[tuple[str, int], list[Run]] = {}
    for run in runs:
        if not (text := run.text.strip()):
            continue
        twins = seen.setdefault((text, round(run.top / 50)), [])
        reach = min(OVERPRINT * run.size, (run.right - run.left) / 2)
        for twin in twins[-50:]:
            if abs(twin.left - run.left) < reach and abs(twin.top - run.top) < reach:
                break
        else:
            twins.append(run)
            yield run


def _join_strays(lines: list[Line]) -> list[Line]:
    """Join the pieces of a line that were not drawn one after the other."""
    joined = [line for line in lines if line.sideways]
    rows = group_rows([line for line in lines if not line.sideways])
    _move_scripts(rows)
    for index, row in enumerate(rows):
        if len(row) < 2:
            joined += row
            continue
        group, right = [row[0]], row[0].right
        for line in row[1:]:
            smaller, larger = sorted((line.size, group[0].size))
            gap = line.left - right
            hangs = group[-1].text[-1] in _HANGING  # Word lets a stop reach into the gutter
            is_near = (gap < STRAY_GAP * smaller and not hangs) or (
                gap <= LINE_GAP * larger
                and not _opens_column(line, rows[max(index - 2, 0) : index + 3])
            )
            is_near = is_near and not _is_next_cell(group[-1].runs[-1], line.runs[0])
            if is_near and larger < DROP_CAP * smaller and _interlocks(group, line):
                group.append(line)
                right = max(right, line.right)
            else:
                joined.append(join_lines(group))
                group, right = [line], line.right
        joined.append(join_lines(group))
    return sorted(joined, key=attrgetter("order"))


def _move_scripts(rows: list[list[Line]]) -> None:
    """A raised or lowered piece that was drawn by itself falls in the row next to its line's."""
    for upper, lower in pairwise(rows):
        if not upper or upper[0].bottom <= lower[0].top:
            continue
        for row, other in ((upper, lower), (lower, upper)):
            if scripts := [x for x in row if any(_is_script_of(x, line) for line in other)]:
                row[:] = [line for line in row if line not in scripts]
                other[:] = sorted(other + scripts, key=attrgetter("left"))


def _is_script_of(script: Line, line: Line) -> bool:
    return (
        script.size < SCRIPT_SIZE * line.size < SCRIPT_SIZE * DROP_CAP * script.size
        and len(script.text) <= MAX_SCRIPT
        and min(script.bottom, line.bottom) - max(script.top, line.top) > 0.4 * script.size
        and any(
            abs(script.left - run.right) < SPACE_GAP * line.size
            or _is_in_space(script.runs[0], run)
            for run in line.runs
        )
    )


def _opens_column(line: Line, rows: Sequence[Sequence[Line]]) -> bool:
    """Whether the gap before it is a narrow gutter: lines near it start there too, after others."""
    return any(
        other is not line and abs(other.left - line.left) < 0.1 * line.size
        for row in rows
        for other in row[1:]
    )


def _interlocks(group: list[Line], line: Line) -> bool:
    """Text printed over other text is not part of its line."""
    return not any(
        min(run.right, other.right) - max(run.left, other.left) > 2 * line.size
        for member in group
        if member.right > line.left
        for run in member.runs
        for other in line.runs
    )


def join_lines(lines: Sequence[Line]) -> Line:
    if len(lines) == 1:
        return lines[0]
    runs = sorted((run for line in lines for run in line.runs), key=attrgetter("left"))
    if any(after.right < before.right for before, after in pairwise(runs)):
        runs = sorted(
            (p for run in runs for p in _round_insertions(run, runs)), key=attrgetter("left")
        )
    if any(after.left < before.right - 1 for before, after in pairwise(runs)):
        runs = _unstacked(runs)
    return Line(runs, min(line.order for line in lines))


def _unstacked(runs: list[Run]) -> list[Run]:
    """Of two scripts, one over the other, all of the upper comes first, as in 3.6 +0.9 −0.1."""
    small = SCRIPT_SIZE * max(run.size for run in runs)
    ordered: list[Run] = []
    for are_scripts, group in groupby(runs, key=lambda run: run.size < small):
        stretch = list(group)
        if are_scripts and any(b.left < a.right - 1 for a, b in pairwise(stretch)):
            level = min(run.top + run.size / 2 for run in stretch)
            stretch.sort(key=lambda run: run.top > level)
        ordered += stretch
    return ordered


def _round_insertions(run: Run, others: Sequence[Run]) -> list[Run]:
    """Cut it at the spaces that it left for what was drawn later, such as a subscript."""
    pieces = split_run(run, [(x.left + x.right) / 2 for x in others if _is_in_space(x, run)])
    return [*(replace(p, text=p.text.rstrip()) for p in pieces[:-1]), *pieces[-1:]] or [run]


def _is_in_space(inserted: Run, run: Run) -> bool:
    if run.starts is None or not run.left < inserted.left < inserted.right < run.right:
        return False
    index = bisect_left(run.starts, (inserted.left + inserted.right) / 2) - 1
    return run.text[index : index + 1] == " "


def group_rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that stand level with one another, from the top; each row from the left."""
    rows: list[list[Line]] = []
    middle = size = 0.0
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        centre = (line.top + line.bottom) / 2
        if rows and centre - middle < 0.45 * min(size, line.size):
            rows[-1].append(line)
        else:
            rows.append([line])
            middle, size = centre, line.size
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def split_line(line: Line, cuts: Sequence[float]) -> list[Line]:
    """Cut a line at these places across the page, such as the rules between cells."""
    if line.sideways or not cuts:
        return [line]
    parts: dict[int, list[Run]] = {}
    for run in line.runs:
        for piece in split_run(run, cuts):
            parts.setdefault(bisect_left(cuts, (piece.left + piece.right) / 2), []).append(piece)
    return [Line(runs, line.order) for runs in parts.values()] or [line]


def split_run(run: Run, cuts: Sequence[float]) -> list[Run]:
    inside = [cut for cut in cuts if run.left < cut < run.right]
    if not inside or run.typeset:
        return [run]
    if RIGHT_TO_LEFT.search(run.text):
        return _split_backwards(run, inside) if reads_backwards(run.text) else [run]
    starts = character_starts(run)
    edges = [*starts, run.right]
    middles = [(edges[i] + edges[i + 1]) / 2 for i in range(len(starts))]
    pieces = []
    first = 0
    ends = [
        _overprint_at(run, cut) or _word_break(run, bisect_left(middles, cut)) for cut in inside
    ]
    for end in [*ends, len(starts)]:
        text = run.text[first:end]
        if text.strip():
            start, stop = end - len(text.lstrip()), first + len(text.rstrip())
            left, right = edges[start], max(edges[stop], edges[start])
            text = run.text[start:end]
            pieces.append(replace(run, text=text, left=left, right=right, starts=starts[start:end]))
        first = max(first, end)
    return pieces


def _split_backwards(run: Run, cuts: Sequence[float]) -> list[Run]:
    """Its characters have no known places, so each cut goes to the space that seems nearest."""
    pieces = []
    for cut in cuts:
        step = (run.right - run.left) / len(run.text)
        spaces = [i for i, character in enumerate(run.text.rstrip()) if character == " "]
        misses = [(abs(run.right - (i + 0.5) * step - cut), i) for i in spaces]
        if misses and min(misses)[0] < 1.5 * run.size:
            index = min(misses)[1]
            pieces.append(replace(run, text=run.text[index + 1 :], right=cut - 0.5))
            run = replace(run, text=run.text[:index], left=cut + 0.5)
    return [*pieces, run]


def _overprint_at(run: Run, cut: float) -> int | None:
    """Where a neighbour that starts at the cut is printed back over the end of a number."""
    for index, (before, start) in enumerate(pairwise(() if run.starts is None else run.starts), 1):
        if start < before - OVERPRINT * run.size and start - 1 < cut < before:
            return index
    return None


def _word_break(run: Run, index: int) -> int:
    """Where positions are only estimated, a space nearby is the likelier place."""
    if run.starts is None:
        for near in (index, index - 1, index + 1, index - 2, index + 2):
            if 0 < near < len(run.text) and run.text[near] == " ":
                return near
    return index


def character_starts(run: Run) -> list[float]:
    if run.starts is not None:
        return list(map(float, run.starts))
    step = (run.right - run.left) / max(length_in_letters(run.text.rstrip()), 1)
    starts, place = [], run.left
    for character in run.text:
        starts.append(place)
        place += step * length_in_letters(character)
    return starts
