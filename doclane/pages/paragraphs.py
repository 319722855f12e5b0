"""Cut stacks of lines into paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.bidi import reads_backwards
from doclane.pages.lines import DROP_CAP, Line
from doclane.pages.patterns import (
    BULLET,
    CAPTION,
    LEADER,
    LONE_LABEL,
    NUMBERED,
    SOURCE_NOTE,
    WIDE,
    ends_sentence,
)
from doclane.pages.stacks import stack_lines

# In ems.
EXTRA_LEADING = 0.28  # more than the usual distance between lines starts a paragraph
ESTIMATED_EXTRA_LEADING = 0.45
USUAL_PITCH = 1.45  # assumed where no paragraph of that size shows it
INDENT = 0.7
LETTER_WIDTH = 0.55
NARROW_COLUMN = 11

LARGE_TYPE = 15  # points; its lines are broken by hand

_Setting = tuple[int, bool]  # the size, and whether it is Chinese
_FIRST_OF_A_LIST = re.compile(r"[(（]?[1aAiI一][.)）、]|①")
_INLINE_ITEM = re.compile(r"[:;：；]\s?[(（]\d[)）]")
_SUBSECTION = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.? [A-Z]")
_DATE_LINE = re.compile(r"[\d〇○零一二三四五六七八九]{4} ?年.{1,4}月.{1,5}日")


@dataclass(slots=True)
class TextGroup:
    """The lines of a paragraph, and the edges of the column that they stand in."""

    lines: list[Line]
    box: Box
    left: float
    right: float


def build_paragraphs(lines: Sequence[Line]) -> list[TextGroup]:
    stacks = stack_lines(_attach_drop_caps(lines))
    pitches = _usual_pitches(stacks)
    groups = []
    for stack in stacks:
        for part in _split_at_spaces(stack, pitches):
            left, right = _column_edges(part, stack)
            for paragraph in _split(part, left, right):
                box = Box.around(line.box for line in paragraph)
                groups.append(TextGroup(paragraph, box, left, right))
    return groups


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


def _usual_pitches(stacks: Sequence[Sequence[Line]]) -> dict[_Setting, float]:
    """For each setting, the commonest distance between lines in the middle of a sentence."""
    counts: dict[_Setting, Counter[float]] = {}
    for stack in stacks:
        for line, following in pairwise(stack):
            if len(line.text) > 15 and _in_mid_sentence(line, following):
                pitch = round((following.bottom - line.bottom) * 2) / 2
                counts.setdefault(_setting(line), Counter())[pitch] += 1
    return {setting: found.most_common(1)[0][0] for setting, found in counts.items()}


def _setting(line: Line) -> _Setting:
    return round(line.size), not line.text.isascii() and bool(WIDE.search(line.text))


def _in_mid_sentence(line: Line, following: Line) -> bool:
    if following.text[0].islower() or line.text[-1] in ",，、":
        return True
    if following.text[0].isupper() or ends_sentence(line.text):
        return False
    return following.right < line.right + line.size and len(line.text) > 20  # a script with no case


def _split_at_spaces(stack: list[Line], pitches: dict[_Setting, float]) -> list[list[Line]]:
    parts = [[stack[0]]]
    steps = [following.bottom - line.bottom for line, following in pairwise(stack)]
    for index, (line, following) in enumerate(pairwise(stack)):
        size = line.size
        extra = (EXTRA_LEADING if line.style.font else ESTIMATED_EXTRA_LEADING) * size
        usual = pitches.get(_setting(line)) or pitches.get(_setting(following), USUAL_PITCH * size)
        tightest = min(steps[max(index - 1, 0) : index + 2])
        spaced = steps[index] > min(usual, max(tightest, size)) + extra
        runs_on = following.text[0].islower() and not ends_sentence(line.text)
        if line.mono and following.mono:
            spaced = False
        if spaced and not (runs_on and steps[index] < tightest + 2 * extra and len(line.text) > 30):
            parts.append([])
        parts[-1].append(following)
    return parts


def _column_edges(part: Sequence[Line], stack: Sequence[Line]) -> tuple[float, float]:
    lines = part if len(part) > 3 else stack
    return min([line.left for line in lines]), max([line.right for line in lines])


def _split(lines: list[Line], left: float, right: float) -> list[list[Line]]:
    paragraphs = [[lines[0]]]
    for index, line in enumerate(lines[1:], 1):
        # Text that flows round a picture has a nearer edge.
        near = lines[max(index - 3, 0) : index + 2]
        edge = max([other.right for other in near]) if len(lines) > 5 else right
        if edge - left < NARROW_COLUMN * line.size:
            edge = right
        if _starts_paragraph(paragraphs[-1], line, left, edge):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _starts_paragraph(paragraph: list[Line], line: Line, left: float, right: float) -> bool:  # noqa: C901
    before, size, text = paragraph[-1], line.size, line.text
    if before.runs[0].heading_level != line.runs[0].heading_level:
        return True
    if before.mono and line.mono:
        return False
    if BULLET.match(text) and (text[0] not in "-–—" or not is_full(before, right, text)):
        return True
    if LEADER.search(before.text[-24:]) or is_labelled(line):
        return True
    if before.style == line.style and before.bold and LONE_LABEL.fullmatch(before.text):
        return False
    ended = ends_sentence(before.text)
    short = not is_full(before, right, text)
    if reads_backwards(text):
        return before.left - left > 4 * size and ended
    is_item = bool(BULLET.match(paragraph[0].text) or NUMBERED.match(paragraph[0].text))
    outdented = line.left < before.left - INDENT * size
    if NUMBERED.match(text) or BULLET.match(text):
        sibling = is_item and abs(line.left - paragraph[0].left) < size
        nested = is_item and line.left > before.left + size and _FIRST_OF_A_LIST.match(text)
        if not (is_item or short) and any(_INLINE_ITEM.search(each.text) for each in paragraph):
            return line.left > before.left + INDENT * size
        if ended or short or sibling or nested or (outdented and len(paragraph) > 1):
            return True
    if (CAPTION.match(text) or SOURCE_NOTE.match(text)) and (
        short or line.runs[0].style != before.style
    ):
        return True
    if _SUBSECTION.match(text) and (short or (line.bold and before.bold)):
        return True
    if short and before.bold and _SUBSECTION.match(before.text) and before.size < LARGE_TYPE:
        return not text[0].islower()
    if _DATE_LINE.fullmatch(text) or (short and line.mono and not before.style.mono):
        return True
    if text[0].islower() and not ended:
        return False
    lead = line.runs[0]
    if (
        ended
        and lead.text.rstrip()[-1] in ":："
        and lead.style.bold
        and not before.runs[-1].style.bold
    ):
        return True  # a run-in heading
    if _changes_looks(before, line) and (
        short or ended or line.runs[0].style != before.runs[-1].style
    ):
        return True
    if _are_centred(before, line):
        return ended and short
    is_narrow = right - left < NARROW_COLUMN * size and abs(line.left - before.left) < 1
    if is_narrow and not (before.bold or size > LARGE_TYPE) and text[0].isascii():
        return before.text[-1] not in "-&"  # an address, or a list with no bullets
    if short:
        return ended or not (
            before.bold or before.text[-1] in ",-，、&" or before.size > LARGE_TYPE
        )
    if line.left > before.left + INDENT * size:
        hanging = len(paragraph) == 1 and (is_item or not ended)
        return not hanging and ended
    return outdented and len(paragraph) > 1 and ended


def is_labelled(line: Line) -> bool:
    """Whether a label and a tab, or a raised number, start the line."""
    if len(line.runs) < 2:
        return False
    label, text = line.runs[0], line.runs[1]
    word = label.text.strip()
    if word.isdigit() and label.size < 0.86 * line.size and label.bottom < line.bottom - 1:
        return True
    tabbed = text.left - label.right > 0.8 * line.size and len(word) < 8
    return tabbed and bool(LONE_LABEL.fullmatch(word) or word.replace(".", "").isdigit())


def is_full(line: Line, right: float, following: str = "words") -> bool:
    """Whether the first word of what follows would not have fitted on the line."""
    word = 3 if WIDE.match(following) else len(following.split(" ", 1)[0]) + 1
    return right - line.right < (word * LETTER_WIDTH + 1.2) * line.size


def _changes_looks(before: Line, line: Line) -> bool:
    if before.bold != line.bold or before.mono != line.mono:
        return True
    if before.style == line.style or before.style.math or line.style.math:
        return False
    return {run.style for run in before.runs}.isdisjoint(run.style for run in line.runs)


def _are_centred(before: Line, line: Line) -> bool:
    shift = (before.left + before.right - line.left - line.right) / 2
    return abs(shift) < 0.4 * line.size and abs(before.left - line.left) > 0.4 * line.size
