"""Cut stacks of lines into paragraphs."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.leaders import ends_with_leader
from doclane.pages.line_pairs import LEAST_AIRY, describe_pairs, ending_of, opening_of
from doclane.pages.lines import DROP_CAP, Line
from doclane.pages.patterns import BULLET, LONE_LABEL, NUMBERED, WIDE, ends_sentence
from doclane.pages.stacks import stack_lines
from doclane.pages.trees import trees

AIRY_LEADING, DOUBLE_LEADING, TRIPLE_LEADING = 2.0, 2.3, 3.6  # ems between the boxes of lines
FULL_LINE = 20  # ems
UNSURE = (0.25, 0.75)
MAX_UNSURE = 6  # breaks on a page, before it is called doubtful
RULE_OVERHANG = 4  # ems; an underline has none
LEAST_HANGING, HANGING_SHARE = 4, 0.55
TYPED_WORDS, TYPED_ROOM = 7, 5  # in a line of prose; ems that it may leave unused
TAB, SHORT_LINE = 1.8, 14  # ems

_IN_SENTENCE = re.compile("[，。；、]|, |^[a-z（‘“]")
_OPEN_CHINESE = re.compile("[，。；].*[\u4e00-\u9fff]$|[\u4e00-\u9fff][，、]$")


@dataclass(slots=True)
class TextGroup:
    """The lines of a paragraph, and the edges of the column that they stand in."""

    lines: list[Line]
    box: Box
    left: float
    right: float
    doubt: str = ""


def build_paragraphs(
    lines: Sequence[Line], is_typewritten: bool = False, rules: Sequence[Box] = ()
) -> list[TextGroup]:
    """`rules` are the level ones, from the top."""
    stacks = [part for stack in text_stacks(lines) for part in _parted_by_rules(stack, rules)]
    remaining = iter(break_chances(stacks))
    unsure = 0
    initials = _initials(lines)
    typed_edge = _typed_edge(lines) if is_typewritten else 0
    groups = []
    for stack in stacks:
        paragraphs = [[stack[0]]]
        column = Box.around(line.box for line in stack)
        own = _with_hanging_starts(stack, list(islice(remaining, len(stack) - 1)))
        for (before, line), likelihood in zip(pairwise(stack), own, strict=True):
            is_item = likelihood > UNSURE[0] and _hangs_from(paragraphs[-1], line, column)
            is_name = line in initials and _is_cut_before(before, line, column)
            is_cut = likelihood > UNSURE[0] and _is_cut_in_sentence(before, line, lines, column)
            chance = 0 if is_item or is_name or is_cut else likelihood
            chance = 1 if typed_edge and _stops_short(before, line, typed_edge) else chance
            unsure += UNSURE[0] < chance < UNSURE[1]
            if _starts_paragraph(before, line, chance, is_typewritten):
                paragraphs.append([])
            paragraphs[-1].append(line)
        for paragraph in paragraphs:
            box = Box.around(line.box for line in paragraph)
            edges = box if len(paragraph) > 3 else column
            groups.append(TextGroup(paragraph, box, edges.left, edges.right))
    if unsure > MAX_UNSURE:
        groups[0].doubt = "its paragraphs may break in other places"
    return groups


def text_stacks(lines: Sequence[Line]) -> list[list[Line]]:
    return stack_lines(_attach_drop_caps(lines), widest_leading(lines))


def widest_leading(lines: Sequence[Line]) -> float:
    """Word gives a tall font two rows of its grid, and spacing of one and a half makes it three."""
    pairs = [(a, b) for a, b in pairwise(sorted(lines, key=attrgetter("top"))) if b.top > a.bottom]
    gaps = sorted([(line.top - above.bottom) / above.size for above, line in pairs])
    is_airy = len(gaps) >= LEAST_AIRY and gaps[len(gaps) // 4] > AIRY_LEADING
    if is_airy and any(
        a.box.width > FULL_LINE * a.size and not ends_sentence(a.text) for a, _ in pairs
    ):
        return TRIPLE_LEADING
    return DOUBLE_LEADING


def _parted_by_rules(stack: list[Line], rules: Sequence[Box]) -> list[list[Line]]:
    """No paragraph goes on past the rule under a running header. On ruled paper it does."""
    if not rules or len(stack) < 2:
        return [stack]
    heights = [rule.top for rule in rules]
    ruled = [
        index
        for index, (above, line) in enumerate(pairwise(stack), 1)
        for rule in rules[bisect_left(heights, above.bottom - 1) : bisect_left(heights, line.top)]
        if rule.left < above.left + 1
        and rule.right > above.right - 1
        and rule.width > max(above.box.width, line.box.width) + RULE_OVERHANG * line.size
    ]
    cuts = sorted({index for index in ruled if index - 1 not in ruled and index + 1 not in ruled})
    return [stack[start:end] for start, end in pairwise([0, *cuts, len(stack)])]


def break_chances(stacks: Sequence[Sequence[Line]], in_cell: bool = False) -> list[float]:
    """For each line but the first of each stack, the chance that it starts a paragraph."""
    if all(len(stack) == 1 for stack in stacks):
        return []
    chances: list[float] = trees("paragraph").chances(describe_pairs(stacks, in_cell)).tolist()
    return chances


def _with_hanging_starts(stack: Sequence[Line], chances: list[float]) -> list[float]:
    """Where most lines that step out to the left open an entry, as in references, all do."""
    if len(stack) < 2 * LEAST_HANGING:
        return chances
    edge = min(line.left for line in stack)
    steps = [
        index
        for index, (before, line) in enumerate(pairwise(stack))
        if line.left - edge < 0.2 * line.size and 0.6 < (before.left - edge) / line.size < 4
    ]
    opening = sum(chances[index] > 0.5 for index in steps)
    named = [index for index in steps if stack[index + 1].text[0].isupper()]
    if opening >= max(LEAST_HANGING, HANGING_SHARE * len(steps)) and len(named) >= opening:
        for index in named:
            chances[index] = 1
    return chances


def _hangs_from(item: Sequence[Line], line: Line, column: Box) -> bool:
    """Whether it goes on from a full line of a numbered item, at the same indent and pitch."""
    if len(item) < 2 or not NUMBERED.match(item[0].text) or NUMBERED.match(line.text):
        return False
    before, size = item[-1], line.size
    return (
        abs(line.left - before.left) < 0.3 * size < line.left - item[0].left - 0.5 * size
        and column.right - before.right < size
        and line.top - before.top < before.top - item[-2].top + 0.1 * size
        and not (BULLET.match(line.text) or before.text[-1] in "。？！?")
    )


def _is_cut_in_sentence(before: Line, line: Line, lines: Sequence[Line], column: Box) -> bool:
    """No paragraph ends in a full line with "of" or "for", unless a list follows."""
    if ending_of(before.text) != ending_of("for"):
        return _is_chinese_cut(before, line, lines)
    is_full = before.box.width > max(FULL_LINE * before.size, 0.8 * column.width)
    is_next = line.top - before.bottom < line.size and abs(line.left - before.left) < line.size
    return is_full and is_next and opening_of(line.text) >= opening_of("www.")


def _is_chinese_cut(before: Line, line: Line, lines: Sequence[Line]) -> bool:
    """Whether a sentence fills its line with no stop, and the next line goes on unindented."""
    size = line.size
    return bool(
        _OPEN_CHINESE.search(before.text)
        and WIDE.match(line.text)
        and not (opening_of(line.text) < opening_of("1") or before.bold != line.bold)
        and line.left < before.left + size / 2
        and before.box.width > 15 * size > 15 * (line.top - before.bottom)
        and sum(abs(other.right - before.right) < size for other in lines) > 3
    )


def _typed_edge(lines: Sequence[Line]) -> float:
    """Where the sentences of a typewritten page end, or 0 if it has too few."""
    ends = sorted(line.right for line in lines if line.text.count(" ") > TYPED_WORDS)
    return ends[len(ends) // 2] if len(ends) > 3 else 0


def _stops_short(before: Line, line: Line, edge: float) -> bool:
    """A typewriter has no other type for a listing or an address. Their lines are short."""
    word = line.text.partition(" ")[0]
    return edge - before.right > (TYPED_ROOM + 0.6 * len(word)) * line.size


def _initials(lines: Sequence[Line]) -> set[Line]:
    """Lines that open like "J. Smith", where no other has the letter before or after it."""
    lettered = [x for x in lines if x.text[1:3] == ". " and "A" <= x.text[0] <= "Z"]
    letters = {ord(line.text[0]) for line in lettered}
    return {
        line
        for line in lettered
        if line.text[0] not in "AIVX"
        and letters.isdisjoint((ord(line.text[0]) - 1, ord(line.text[0]) + 1))
    }


def _is_cut_before(before: Line, line: Line, column: Box) -> bool:
    """Whether the line above is full, and no space parts the two."""
    is_full = column.right - before.right < before.size and before.box.width > 15 * before.size
    return is_full and line.top - before.bottom < 0.3 * line.size and not line.bold


def _starts_paragraph(before: Line, line: Line, chance: float, is_typewritten: bool) -> bool:
    if before.runs[0].heading_level != line.runs[0].heading_level:
        return True  # the file's own tags say so
    is_code = before.mono and line.mono and not is_typewritten
    if ends_with_leader(before):
        return not is_code
    if chance <= 0.5 and _is_tabbed(before, line):
        return not is_code
    goes_on = line.text[:2].isalpha() and line.text[:2].islower() and ends_with_leader(line)
    return chance > 0.5 and not (is_code or goes_on)


def _is_tabbed(before: Line, line: Line) -> bool:
    """Entries with wide gaps between them, such as offices and names, do not wrap as words do."""
    if _has_tab(before) and (_has_tab(line) or before.text.count("：") > 1):
        return True
    is_signature = WIDE.match(line.text) and before.box.width < SHORT_LINE * before.size
    return bool(is_signature) and (_has_tab(before) or _has_tab(line))


def _has_tab(line: Line) -> bool:
    """Other than the one after a bullet, a blank in a sentence or a space that was stretched."""
    if len(line.runs) < 2 or _IN_SENTENCE.search(line.text):
        return False
    runs = line.runs[bool(LONE_LABEL.fullmatch(line.runs[0].text.strip())) :]
    return any(b.left - a.right > TAB * line.size and b.text[0] != "（" for a, b in pairwise(runs))


def _attach_drop_caps(lines: Sequence[Line]) -> list[Line]:
    kept = list(lines)
    for cap in [line for line in lines if len(line.text) == 1 and line.text.isupper()]:
        beside = [
            line
            for line in kept
            if cap.size > DROP_CAP * line.size
            and -cap.size / 4 < line.left - cap.right < 1.5 * line.size
            and cap.top < line.bottom
            and line.top < cap.bottom - 0.2 * cap.size
        ]
        if len(beside) > 1 and cap in kept:
            first = min(beside, key=lambda line: line.top)
            looks = first.runs[0]
            letter = replace(looks, text=cap.text, left=cap.left, right=first.left, starts=None)
            kept = [line for line in kept if line is not cap and line is not first]
            kept.append(Line([letter, *first.runs], first.order))
            for line in beside:
                line.left = cap.left  # it is not indented
    return kept
