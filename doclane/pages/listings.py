"""Find listings of code, whose aligned words are no table, and write them with their spacing."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.code_syntax import listings_by_syntax
from doclane.pages.content import PageContent
from doclane.pages.lines import SCRIPT_SIZE, Line, character_starts, group_rows, join_lines
from doclane.pages.patterns import WIDE, length_in_letters
from doclane.pages.rules import REACH, Rules

# In ems.
MAX_GAP = 2.0  # between lines: one blank line
MONOSPACE_WIDTH = 0.6
NUMBER_GAP = 2.0  # between a line's number and the margin of the code
DEEPEST_CODE = 20  # and its deepest indent

MAX_SIDES = 30  # upright rules that are tried as the side of a frame
MIN_CODED = 0.6  # share of the numbered lines that are plainly code
MIN_SENTENCES = 0.25  # share of the lines
_PLAIN_WORDS = re.compile(r"(?:[^\W\d_]+[,.]? ){5}|(?:[^\W\d_]+[,.]? ){2,}[^\W\d_]+[,.-]?$")


def is_typewritten(lines: Sequence[Line]) -> bool:
    """Whether the page's own text is in a font of fixed width, which then marks nothing."""
    if sum(len(line.text) * (1 if line.style.mono else -9) for line in lines) <= 0:
        return False
    sentences = sum(bool(_PLAIN_WORDS.match(line.text)) for line in lines)
    return all(line.style.mono for line in lines) or sentences > MIN_SENTENCES * len(lines)


def without_listing_numbers(lines: list[Line], content: PageContent) -> list[Line]:
    """The numbers beside the lines of a listing go to the page's hidden text."""
    if not any(run.style.mono for run in content.runs) or is_typewritten(lines):
        return lines
    pieces = [_number_and_code(line) for line in lines]
    parted = [piece for each in pieces for piece in each]
    following = {x: row[at + 1 : at + 3] for row in group_rows(parted) for at, x in enumerate(row)}
    streaks = [s for s in _counting(parted) if _numbers_listing(s, following, content)]
    if not (numbers := [number for streak in streaks for number in streak]):
        return lines
    content.hidden.setdefault("line_number", []).extend(x for line in numbers for x in line.runs)
    taken = set(numbers)
    return [
        kept
        for line, (first, *code) in zip(lines, pieces, strict=True)
        for kept in (code if first in taken else [line])
    ]


def _number_and_code(line: Line) -> list[Line]:
    """A small number may stand so near that it is part of the line."""
    first, *rest = line.runs
    is_small = rest and rest[0].style.mono and first.size < SCRIPT_SIZE * rest[0].size
    if is_small and first.text.strip().isdecimal():
        return [Line([first], line.order), Line(rest, line.order)]
    return [line]


def _counting(lines: Sequence[Line]) -> list[list[Line]]:
    """Numbers that count on, one under the other."""
    streaks: list[list[Line]] = []
    for line in lines:
        if not (line.text.isdecimal() and len(line.text) < 5):
            continue
        last = streaks[-1][-1] if streaks else None
        is_under = last and abs(line.right - last.right) < line.size and line.top > last.top
        if last and is_under and int(line.text) == int(last.text) + 1:
            streaks[-1].append(line)
        elif not (last and abs(line.bottom - last.bottom) < line.size / 2):  # the code is a number
            streaks.append([line])
    return streaks


def _numbers_listing(
    streak: Sequence[Line], following: Mapping[Line, Sequence[Line]], content: PageContent
) -> bool:
    """A number beside a blank line is one of them, and so is one beside a comment in other type."""
    rows = [(number, *following[number]) for number in streak if following[number]]
    coded = [code for number, code, *after in rows if _numbers_code(number, code, after, content)]
    if len(coded) <= MIN_CODED * len(rows):
        return False
    is_pale = streak[0].style.color not in (0, coded[0].style.color)
    return streak[0].text == "1" or len(coded) > 2 or is_pale


def _numbers_code(number: Line, code: Line, after: Sequence[Line], content: PageContent) -> bool:
    """Neither a footnote's mark nor the first cell of a table's row."""
    if not (code.mono or (code.style.mono and code.runs[0].style.mono)) or code.runs[0].link:
        return False
    size, middle = code.size, code.box.centre[1]
    if abs(number.bottom - code.bottom) > 0.2 * size or code.left < number.right:
        return False
    has_third_cell = any(not cell.mono and cell.order == code.order + 1 for cell in after)
    is_ruled_off = any(
        rule.top < middle < rule.bottom
        and number.left - NUMBER_GAP * size < rule.left < number.left
        for rule in content.rules
    ) and any(
        rule.top < middle < rule.bottom and number.right < rule.left < code.left
        for rule in content.rules
    )
    is_near = code.left - number.right < (NUMBER_GAP if number.text == "1" else DEEPEST_CODE) * size
    return is_near and not (has_third_cell or is_ruled_off)


def take_listings(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """Each listing has one line for each of its rows. `lines` are in the content's order."""
    streaks: list[list[Line]] = []
    for before, line in zip([None, *lines], lines, strict=False):
        if line.mono and not line.sideways and not line.runs[0].link:
            if streaks and streaks[-1][-1] is before and _follows(streaks[-1][-1], line):
                streaks[-1].append(line)
            else:
                streaks.append([line])
    by_order = {line.order: line for line in lines}
    listings = []
    taken: set[Line] = set()
    for streak in streaks:
        rows = group_rows(streak)
        _, top, _, bottom = Box.around(line.box for line in streak)
        neighbours = (by_order.get(streak[0].order - 1), by_order.get(streak[-1].order + 1))
        is_cell = any(
            top < (other.top + other.bottom) / 2 < bottom for other in filter(None, neighbours)
        )
        if len(rows) > 1 and not is_cell:
            listings.append(list(map(join_lines, rows)))
            taken.update(streak)
    return listings, [line for line in lines if line not in taken]


def take_code(lines: list[Line]) -> tuple[list[list[Line]], list[Line]]:
    """As `take_listings`, for code in any font. What is all of fixed width is left to that."""
    found = [
        code
        for code in listings_by_syntax(lines)
        if is_typewritten(lines) or not all(line.mono for line in code)
    ]
    taken = {line for code in found for line in code}
    listings = [list(map(join_lines, group_rows(code))) for code in found]
    return listings, [line for line in lines if line not in taken]


def without_frames(rules: Rules, lines: Sequence[Line]) -> Rules:
    """Without the rules round listings: the text between two listings is no table."""
    code = [line.box for line in lines if line.mono] if rules.down else []
    frames = []
    for side in rules.down[:MAX_SIDES] if code else ():
        for top in rules.across:
            if abs(top.top - side.top) < REACH > abs(top.left - side.left):
                box = top._replace(bottom=side.bottom)
                held = sum(map(box.holds_centre, code))
                if held and held == sum(box.holds_centre(line.box) for line in lines):
                    frames.append(box)
                break
    across = [r for r in rules.across if not any(frame.encloses(r, REACH) for frame in frames)]
    return Rules(across, rules.down)


def _follows(before: Line, line: Line) -> bool:
    return before.top - line.size / 2 < line.top < before.bottom + MAX_GAP * line.size


def listing_text(lines: Sequence[Line]) -> str:
    left = min(line.left for line in lines)
    written = []
    pitch = min([b.top - a.top for a, b in pairwise(lines)], default=0)
    cell = lines[0].size * (MONOSPACE_WIDTH if lines[0].runs[0].style.mono else 0.5)
    for before, line in pairwise([lines[0], *lines]):
        if line.top - before.top > 1.6 * pitch:
            written.append("")
        is_even = line.mono and not WIDE.search(line.text)
        written.append(_in_columns(line, left) if is_even else _near_columns(line, left, cell))
    return "\n".join(written)


def _in_columns(line: Line, left: float) -> str:
    starts = character_starts(max(line.runs, key=lambda run: len(run.text)))
    width = (starts[-1] - starts[0]) / (len(starts) - 1) if len(starts) > 3 else 0
    width = max(width or MONOSPACE_WIDTH * line.size, MONOSPACE_WIDTH * line.size / 1.3)
    text = ""
    for run in line.runs:
        text = text.ljust(round((run.left - left) / width)) + run.text
    return text.rstrip()


def _near_columns(line: Line, left: float, cell: float) -> str:
    """Letters of different widths fall out of step, so only a gap is filled with spaces."""
    text, end = "", left
    for run in line.runs:
        if run.left - end > cell / 2:
            missing = round((run.left - left) / cell) - length_in_letters(text)
            text += " " * max(missing, not text.endswith(" "))
        text, end = text + run.text, run.right
    return text.rstrip()
