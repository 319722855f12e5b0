"""Join what is one line in spite of a wide gap: after a label, at a blank or in justified text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence, Set
from itertools import pairwise, takewhile
from math import inf, nan
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.line_pairs import ending_of, opening_of
from doclane.pages.lines import DROP_CAP, SCRIPT_SIZE, Line, group_rows, join_lines
from doclane.pages.patterns import CAPTION, LONE_LABEL, SECTION_NUMBER, WIDE, length_in_letters
from doclane.pages.rules import Rules
from doclane.pages.stacks import PROSE_LETTERS
from doclane.pages.trees import by_name, trees

# In ems.
WIDEST_GAP = 4.5  # or, between pieces that were drawn one after the other,
WIDEST_BLANK = 16
NARROWEST_COLUMN = 14
NEIGHBOURHOOD = 3.2
ALIGNED = 0.3
CHINESE_SPACE = 1.5
WIDE_SPACE = 1.1
SIDE_GAP = 2.0
SIDE_PITCH = 1.5  # of the lines of a heading in the margin

MAX_LINE_NUMBER = 3  # characters
FAR_APART = 10  # lines, in the order of drawing

Gap = tuple[Line, Line]


def close_gaps(
    lines: Sequence[Line], prose: Set[Line] = frozenset(), rules: Rules | None = None
) -> list[Line]:
    """Two lines of `prose` each go on in a column of their own."""
    walls, blanks = (rules.down, rules.across) if rules else ((), ())
    rows = group_rows(line for line in lines if not line.sideways)
    drawn = {line.order: line for line in lines}
    gaps = {
        gap: case
        for gap, case in describe_gaps(rows)
        if not (prose >= set(gap) or _is_parted(gap, case, drawn, walls))
    }
    chances = trees("gap").chances(by_name(list(gaps.values()))) if gaps else ()
    joined = {
        after
        for ((_, after), case), chance in zip(gaps.items(), chances, strict=True)
        if chance > 0.5 or _is_wide_space(after, case)
    }
    joined |= {
        after
        for row in rows
        for before, after in pairwise(row)
        if _follows_speck(before, after) or _is_ruled_blank(before, after, blanks, walls)
    }
    return [*(line for line in lines if line.sideways), *_joined(rows, joined)]


def _joined(rows: Sequence[Sequence[Line]], going_on: Set[Line]) -> list[Line]:
    groups: list[list[Line]] = []
    for line in (line for row in rows for line in row):
        if line not in going_on:
            groups.append([])
        groups[-1].append(line)
    return list(map(join_lines, groups))


def _is_parted(
    gap: Gap, case: dict[str, float], drawn: dict[int, Line], walls: Sequence[Box]
) -> bool:
    if _is_walled(*gap, walls) or _is_side_note(*gap) or _opens_side_bar(*gap, drawn):
        return True
    if _is_between_frames(*gap, drawn) or _is_between_cards(*gap, drawn, case["pieces"]):
        return True
    if case["crossing"]:
        return False
    return _is_side_heading(*gap, drawn) or _wraps_in_next_column(*gap, drawn)


def _is_between_cards(before: Line, after: Line, drawn: dict[int, Line], pieces: float) -> bool:
    """Whether two of a kind were each drawn with the lines over or under it, such as its label.

    Just two stacks in one size may be labels and their values.
    """
    if not 1 < after.order - before.order < FAR_APART or after.left - before.right < after.size:
        return False
    if (before.style, before.size) != (after.style, after.size) or before.text[-1] in ":：":
        return False
    between = [drawn[order] for order in range(before.order + 1, after.order) if order in drawn]
    return (pieces > 2 or any(line.size != before.size for line in between)) and all(
        line.top > before.top + line.size / 2
        if line.right < after.left
        else line.left > before.right and line.top < after.top - line.size / 2
        for line in between
    )


def _is_wide_space(after: Line, case: dict[str, float]) -> bool:
    """In a Chinese sentence, or in justified text where a line next to it runs through the gap."""
    if case["in_order"] != 1:
        return False
    is_chinese = case["letters_before"] >= PROSE_LETTERS and bool(WIDE.match(after.text))
    is_justified = case["off_level"] < ALIGNED and case["crossing"] > 0
    return case["gap"] < (CHINESE_SPACE if is_chinese else WIDE_SPACE if is_justified else -inf)


def _is_between_frames(before: Line, after: Line, drawn: dict[int, Line]) -> bool:
    """Whether the two were drawn far apart, in other colours or each as part of a long line."""
    if abs(after.order - before.order) < FAR_APART or after.left - before.right < after.size:
        return False
    is_field = not before.text[-1].isalpha() or after.runs[0].added  # a number, a bullet or a colon
    if before.style.color != after.style.color and not is_field:
        return True
    widths = (
        before.right - _end_of(before, -1, drawn).left,
        _end_of(after, 1, drawn).right - after.left,
    )
    return min(widths) > NARROWEST_COLUMN * after.size


def _end_of(line: Line, step: int, drawn: dict[int, Line]) -> Line:
    """The first or the last piece that was drawn along with it. Joined pieces skip some places."""
    for order in range(line.order + step, line.order + step * FAR_APART, step):
        if other := drawn.get(order):
            if abs(other.bottom - line.bottom) > line.size / 2:
                break
            line = other
    return line


def _is_ruled_blank(before: Line, after: Line, rules: Sequence[Box], walls: Sequence[Box]) -> bool:
    """A sentence goes on past the line that is left for a name or an amount."""
    is_next = 0 < after.order - before.order <= len(before.runs)  # joined pieces skip some places
    if not is_next or not WIDE.search(before.text[-1] + after.text[0]):
        return False
    size = after.size
    first = bisect_left(rules, after.bottom - ALIGNED * size, key=attrgetter("top"))
    return not _is_walled(before, after, walls) and any(
        abs(rule.left - before.right) < size / 2 > abs(rule.right - after.left)
        for rule in takewhile(lambda r: r.top < after.bottom + ALIGNED * size, rules[first:])
    )


def _wraps_in_next_column(before: Line, after: Line, drawn: dict[int, Line]) -> bool:
    """Whether what follows a closing bracket goes on from a long line of its own column."""
    above = drawn.get(after.order - 1)
    if not above or before.text[-1] not in ")）]" or _is_label(before):
        return False
    is_over = 0 < after.top - above.top < SIDE_PITCH * after.size and above.left > before.right
    return is_over and above.box.width > NARROWEST_COLUMN * after.size


def _is_walled(before: Line, after: Line, walls: Sequence[Box]) -> bool:
    """The number of a form's line has a box of its own, and still belongs to the line."""
    y = after.box.centre[1]
    is_parted = any(before.right < w.left < after.left and w.top < y < w.bottom for w in walls)
    return is_parted and min(len(before.text), len(after.text)) > MAX_LINE_NUMBER


def _follows_speck(before: Line, after: Line) -> bool:
    """A bullet may be set in far smaller type than its item."""
    is_speck = before.text == "•" and DROP_CAP * before.size <= after.size
    return is_speck and 0 < after.left - before.right < WIDEST_GAP * after.size


def _is_side_note(before: Line, after: Line) -> bool:
    """Words in a type of their own that stand far out from running text, as a byline does."""
    is_unlike = before.style.font != after.style.font and before.size < SCRIPT_SIZE * after.size
    is_far = after.left - before.right > SIDE_GAP * after.size and len(after.text) > PROSE_LETTERS
    return is_unlike and is_far and not _is_label(before) and before.text[-1] not in ":："


def _opens_side_bar(before: Line, after: Line, drawn: dict[int, Line]) -> bool:
    """Whether what follows a long line was drawn apart, and goes on in a column of its own."""
    below = drawn.get(after.order + 1)
    if not below or after.order == before.order + 1 or len(before.text) < 2 * PROSE_LETTERS:
        return False
    is_under = 0 < below.top - after.top < SIDE_PITCH * after.size and below.left > before.right
    return is_under and below.style == after.style != before.style and after.text[0].isalpha()


def _is_side_heading(before: Line, after: Line, drawn: dict[int, Line]) -> bool:
    """Whether it is a line of a heading in the margin, which was drawn apart from its text."""
    is_alike = (after.style, after.size) == (before.style, before.size)
    if after.order == before.order + 1 or is_alike or _is_label(before):
        return False
    return before.text[-1] not in ":：" and any(
        other.style == before.style
        and abs(other.left - before.left) < before.size
        and 0 < abs(other.top - before.top) < SIDE_PITCH * before.size
        and other.right < after.left
        for order in (before.order - 1, before.order + 1)
        if (other := drawn.get(order))
    )


def describe_gaps(
    rows: Sequence[Sequence[Line]], with_gutters: bool = False
) -> Iterator[tuple[Gap, dict[str, float]]]:
    """The gaps that might be closed, each with its features. Lengths are in ems."""
    middles = [(row[0].top + row[0].bottom) / 2 for row in rows]
    lefts = sorted([line.left for row in rows for line in row])
    for row, middle in zip(rows, middles, strict=True):
        places = [index for index, gap in enumerate(pairwise(row)) if _might_close(*gap)]
        if not places:
            continue
        reach = NEIGHBOURHOOD * row[0].size
        near = rows[bisect_left(middles, middle - reach) : bisect_right(middles, middle + reach)]
        neighbours = [line for other in near if other is not row for line in other]
        for index in places:
            before, after = row[index], row[index + 1]
            among = _among(before, after, neighbours)
            is_open = not (with_gutters or among["crossing"])
            if is_open and _is_between_columns(before, after, neighbours):
                continue
            slack = ALIGNED * after.size
            aligned = bisect_right(lefts, after.left + slack) - bisect_left(
                lefts, after.left - slack
            )
            yield (
                (before, after),
                {
                    **_sides(before, after),
                    **_in_row(row, index),
                    **among,
                    "starts_aligned_on_page": aligned,
                },
            )


def _might_close(before: Line, after: Line) -> bool:
    size = min(before.size, after.size)
    widest = WIDEST_BLANK if after.order == before.order + 1 else WIDEST_GAP
    alike = max(before.size, after.size) < DROP_CAP * size
    return alike and -size < after.left - before.right < widest * after.size


def _is_between_columns(before: Line, after: Line, neighbours: Sequence[Line]) -> bool:
    """Long lines end and start at the gap. Its own may be in pieces, as justified lines are."""
    size, slack = after.size, ALIGNED * after.size
    is_space = after.order == before.order + 1 and after.left - before.right < CHINESE_SPACE * size
    own = () if is_space and after.style.font else (before, after)
    long = [x for x in (*own, *neighbours) if x.box.width > NARROWEST_COLUMN * size]
    ends = any(abs(line.right - before.right) < slack for line in long)
    return ends and any(abs(line.left - after.left) < slack for line in long)


def _is_label(line: Line) -> bool:
    text = line.text
    return len(text) < 12 and bool(
        LONE_LABEL.fullmatch(text)
        or SECTION_NUMBER.fullmatch(text)
        or text.isdigit()
        or CAPTION.fullmatch(text)
    )


def _sides(before: Line, after: Line) -> dict[str, float]:
    return {
        "gap": (after.left - before.right) / after.size,
        "in_order": after.order == before.order + 1 if after.style.font else nan,
        "off_level": abs(before.bottom - after.bottom) / after.size,
        "letters_before": length_in_letters(before.text),
        "letters_after": length_in_letters(after.text),
        "is_label": _is_label(before),
        "label_follows": _is_label(after),
        "opening_before": opening_of(before.text),
        "ending_before": ending_of(before.text),
        "opening_after": opening_of(after.text),
        "ending_after": ending_of(after.text),
    }


def _in_row(row: Sequence[Line], index: int) -> dict[str, float]:
    before, after = row[index], row[index + 1]
    following = row[index + 2] if index + 2 < len(row) else None
    return {
        "pieces": len(row),
        "gap_before": (before.left - row[index - 1].right) / after.size if index else 99,
        "gap_after": (following.left - after.right) / after.size if following else 99,
    }


def _among(before: Line, after: Line, neighbours: Sequence[Line]) -> dict[str, float]:
    """How many of the lines just over and under the gap keep it open, and how many cross it."""
    slack, end, start = ALIGNED * after.size, before.right, after.left
    return {
        "neighbours": len(neighbours),
        "starts_aligned": sum([abs(line.left - start) < slack for line in neighbours]),
        "crossing": sum([line.left < end and line.right > start for line in neighbours]),
        "only_before": sum([before.left < line.right < start for line in neighbours]),
        "only_after": sum([end < line.left < after.right for line in neighbours]),
    }
