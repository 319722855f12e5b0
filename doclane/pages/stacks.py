"""Find the lines that stand one under another, and those that are prose or contents."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from doclane.pages.lines import DROP_CAP, Line, group_rows, join_lines
from doclane.pages.patterns import (
    LEADER,
    PAGE_NUMBER,
    WIDE,
    length_in_letters,
)

# In ems.
MAX_LEADING_GAP = 1.6  # between the boxes of double-spaced lines
WIDE_SPACE = 3.0  # in badly justified text
STUB = 4.5  # the width of a last line that may end before an indented line starts
ALIGNED = 0.3

SIZE_TOLERANCE = 0.07
ESTIMATED_SIZE_TOLERANCE = 0.25
MIXED_SIZES = 0.15
PROSE_LETTERS = 28  # in a line of the narrowest newspaper column
MIN_CONTENTS_ENTRIES = 3


def same_size(a: float, b: float, font: str) -> bool:
    return abs(a - b) <= (SIZE_TOLERANCE if font else ESTIMATED_SIZE_TOLERANCE) * max(a, b)


def stack_lines(lines: Sequence[Line], reach: float = MAX_LEADING_GAP) -> list[list[Line]]:
    """Chains of lines of one size, in which each is the only one right under the one before."""
    level = sorted((line for line in lines if not line.sideways), key=attrgetter("top"))
    under = _lines_under(level, reach)
    over: dict[Line, list[Line]] = {}
    for line in level:
        for other in under[line]:
            over.setdefault(other, []).append(line)
    stacks = [[line] for line in lines if line.sideways]
    open_stacks: dict[Line, list[Line]] = {}
    for line in level:
        nearest = above = over.get(line, [])
        if len(above) > 1:
            nearest = [other for other in above if other.top > above[-1].top - 0.5 * other.size]
        if len(nearest) == 1 and len(under[nearest[0]]) == 1 and _share_a_size(nearest[0], line):
            stack = open_stacks.pop(nearest[0])
        else:
            stacks.append(stack := [])
        stack.append(line)
        open_stacks[line] = stack
    return stacks


def _share_a_size(above: Line, line: Line) -> bool:
    """Formulas and Latin letters may be larger than the Chinese that they stand among."""
    if same_size(above.size, line.size, line.style.font):
        return True
    last = next((run for run in reversed(above.runs) if not run.typeset), above.runs[-1])
    first = line.runs[0]
    has_formula = WIDE.match(first.text) and any(run.typeset for run in line.runs)
    is_near = bool(has_formula) or abs(above.size - line.size) < MIXED_SIZES * line.size
    return is_near and (last.size, last.style) == (first.size, first.style)


def _lines_under(lines: Sequence[Line], reach: float) -> dict[Line, list[Line]]:
    """For each line, those of the nearest row under it. They are given from the top down."""
    tops = [line.top for line in lines]
    under = {}
    for line in lines:
        first = bisect_right(tops, line.top + 0.5 * line.size)
        last = bisect_right(tops, line.bottom + reach * line.size)
        left, right = line.left, line.right
        near = [
            other
            for other in lines[first:last]
            if (other.left < right and other.right > left)
            or (0 < other.order - line.order <= len(line.runs) and _is_past_stub(line, other))
        ]
        if len(near) > 1:
            near = [other for other in near if other.top < near[0].top + 0.5 * near[0].size]
        under[line] = near
    return under


def _is_past_stub(line: Line, following: Line) -> bool:
    """Whether one is a paragraph's last word, which stands within the indent of the other."""
    stub, indented = (line, following) if line.left < following.left else (following, line)
    return indented.left - stub.left < STUB * line.size < indented.right - indented.left


def prose_lines(lines: Sequence[Line]) -> set[Line]:
    """Lines of running text: long ones whose sentences go on in the next, and their ends."""
    prose: set[Line] = set()
    long_enough = [line for line in lines if length_in_letters(line.text) >= PROSE_LETTERS]
    for stack in stack_lines(lines) if len(long_enough) > 1 else ():
        streak: list[Line] = []
        for line, following in pairwise([*stack, None]):
            assert line
            streak.append(line)
            if following is None or not _runs_on(line, following):
                if len(streak) >= 3 or (len(streak) == 2 and len(streak[0].text) > 60):
                    prose.update(streak)
                streak = []
    return prose


def _runs_on(line: Line, following: Line) -> bool:
    if length_in_letters(line.text) < PROSE_LETTERS:
        return False
    level_ends = abs(line.right - following.right) < line.size
    if WIDE.search(line.text):
        return level_ends or following.text[-1] in "。；：" or line.text[-1] in "，、"
    return following.text[0].islower() or (level_ends and line.text.count(" ") > 3)


def close_justified(lines: list[Line]) -> list[Line]:
    """Join the words of a line that was spread to the width of the lines next to it."""
    lines = _close_beside_drop_caps(lines)
    streaks: list[list[Line]] = []
    for line in lines:
        last = streaks[-1][-1] if streaks else None
        if (
            last
            and abs(last.bottom - line.bottom) < ALIGNED * line.size
            and 0 < line.left - last.right < WIDE_SPACE * line.size
        ):
            streaks[-1].append(line)
        else:
            streaks.append([line])
    if len(streaks) == len(lines):
        return lines
    for index in [*range(len(streaks)), *reversed(range(len(streaks)))]:
        words = streaks[index]
        if len(words) > 1 and _is_spread(words):
            near = [other[0] for other in streaks[max(index - 2, 0) : index + 3] if len(other) == 1]
            if any(_is_as_wide(words, other) for other in near):
                streaks[index] = [join_lines(words)]
    return [line for streak in streaks for line in streak]


def _close_beside_drop_caps(lines: list[Line]) -> list[Line]:
    """The lines there are so short that justifying them leaves any gap between their words."""
    closed: list[Line] = []
    cap = None
    for line in lines:
        if len(line.text) == 1 and line.text.isupper() and not (cap and line.size < cap.size):
            cap = line
        elif not (cap and cap.size > DROP_CAP * line.size and cap.top < line.top < cap.bottom):
            cap = None
        elif (
            abs(closed[-1].bottom - line.bottom) < ALIGNED * line.size
            and closed[-1] is not cap
            and 0 < line.left - closed[-1].right < 2 * WIDE_SPACE * line.size
            and len(line.text) < PROSE_LETTERS
        ):
            line = join_lines([closed.pop(), line])
        closed.append(line)
    return closed


def _is_spread(words: Sequence[Line]) -> bool:
    gaps = [after.left - before.right for before, after in pairwise(words)]
    worded = sum(word.text[-1].islower() or word.text[0].islower() for word in words)
    return max(gaps) - min(gaps) < 0.5 * words[0].size and worded > len(words) / 2


def _is_as_wide(words: Sequence[Line], other: Line) -> bool:
    size = other.size
    return (
        abs(other.right - words[-1].right) < ALIGNED * size
        and -4 * size < other.left - words[0].left < 4 * size
        and abs(other.top - words[0].top) < 4 * size
        and other.left < words[0].right + 2 * size
    )


def take_contents(lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """The entries of a table of contents, each joined to its page number, and the other lines."""
    if sum(len(line.text) < 5 for line in lines) < MIN_CONTENTS_ENTRIES:
        return [], list(lines)
    entries, unled = _find_entries(lines)
    ends = [row[-1].right for row in entries]
    for edge, rows in unled.items():
        if _numbers_rise(rows) or sum(abs(end - edge) < 2 for end in ends) >= MIN_CONTENTS_ENTRIES:
            entries += rows
    taken = {line for row in entries for line in row}
    return list(map(join_lines, entries)), [line for line in lines if line not in taken]


def _find_entries(lines: Sequence[Line]) -> tuple[list[list[Line]], dict[int, list[list[Line]]]]:
    """The rows with leaders; and those that only end in a number, by their right edges."""
    led: list[list[Line]] = []
    unled: dict[int, list[list[Line]]] = {}
    for row in group_rows(lines):
        if 2 <= len(row) <= 4 and _is_led(row):
            led.append(row)
        elif 2 <= len(row) <= 3 and PAGE_NUMBER.fullmatch(row[-1].text) and _is_entry(row[:-1]):
            end = row[-1].right
            edge = next((edge for edge in unled if abs(edge - end) < 12), round(end))
            unled.setdefault(edge, []).append(row)
    return led, unled


def _is_led(row: Sequence[Line]) -> bool:
    """Whether it is one entry, with dots that lead to its page number."""
    text = " ".join([line.text for line in row])
    name = text[: -len(row[-1].text)].rstrip(". ") if row[-1].text.isalnum() else ""
    is_one = (
        abs(row[-1].order - row[0].order) < len(row) and ". . ." not in name and "..." not in name
    )
    return is_one and bool(LEADER.search(text[-24:]))


def _is_entry(parts: Sequence[Line]) -> bool:
    return any(map(str.isalpha, parts[-1].text)) and (len(parts) == 1 or len(parts[0].text) < 12)


def _numbers_rise(rows: Sequence[Sequence[Line]]) -> bool:
    numbers = [int(row[-1].text) for row in rows if row[-1].text.isdecimal()]
    if len(numbers) < MIN_CONTENTS_ENTRIES or numbers[-1] == numbers[0]:
        return False
    falls = sum(later < earlier for earlier, later in pairwise(numbers))
    letters = sum(length_in_letters(row[-2].text) for row in rows) / len(rows)
    return falls <= len(numbers) // 10 and letters > 11
