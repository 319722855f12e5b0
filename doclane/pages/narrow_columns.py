"""Tell narrow columns of running text from the rows of a table, which they line up like."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.patterns import WIDE, ends_sentence, length_in_letters
from doclane.pages.stacks import PROSE_LETTERS, stack_lines

MIN_LINES = 4
MIN_LETTERS = 9  # in most lines
LEADING = 0.75  # ems between the boxes of a paragraph's lines, at most
RUNNING = 0.7  # of the lines, that run on into the next
BESIDE = 12.0  # ems; a table's other cells are no further off

# A stop, or a last word that no entry of a list ends with.
_SENTENCE = re.compile(r"[。，]|[^\W\d]{3}[.?!](?: |$)| (?:the|an?|and|of|that|with)$")


def narrow_prose(lines: Sequence[Line], prose: set[Line]) -> set[Line]:
    """A long cell looks the same, but it has short cells beside it."""
    short = [x for x in lines if MIN_LETTERS <= length_in_letters(x.text) < PROSE_LETTERS]
    if sum(_may_go_on(line) for line in short) < MIN_LINES:
        return set()
    running = [
        stack
        for column in stack_lines(lines, LEADING)
        for stack in _of_one_weight(column)
        if _is_running(stack)
    ]
    boxes = [Box.around(line.box for line in stack) for stack in running]
    found = {line for stack in running for line in stack}
    others = [line for line in lines if line not in found and line not in prose]
    return {
        line
        for stack, box in zip(running, boxes, strict=True)
        if not _has_cell_beside(box, others, boxes)
        for line in stack
    }


def _may_go_on(line: Line) -> bool:
    return line.text[0].islower() or bool(WIDE.match(line.text))


def _of_one_weight(stack: list[Line]) -> Iterator[list[Line]]:
    """A column may open with a bold heading in the size of its text."""
    start = next((index for index, line in enumerate(stack) if not line.bold), 0)
    if len(stack) - start >= MIN_LINES:
        yield stack[start:]


def _is_running(stack: Sequence[Line]) -> bool:
    """Its lines were broken where they were full, in the middle of sentences."""
    right = max(line.right for line in stack)
    running = sum(
        length_in_letters(line.text) >= MIN_LETTERS
        and _is_full(line, following, right)
        and _continues(line, following, right)
        for line, following in pairwise(stack)
    )
    return running >= RUNNING * (len(stack) - 1) and any(_SENTENCE.search(x.text) for x in stack)


def _is_full(line: Line, following: Line, right: float) -> bool:
    """Whether the next line's first word would not have fitted."""
    letter = following.box.width / len(following.text)
    return right - line.right < (len(following.text.split(" ", 1)[0]) + 1) * letter + line.size


def _continues(line: Line, following: Line, right: float) -> bool:
    if WIDE.search(line.text):
        return right - line.right < 1.1 * line.size and line.text[-1] != "。"
    if " " not in line.text:
        return False
    ends_open = line.text.rsplit(" ", 1)[1].islower() and not ends_sentence(line.text)
    return ends_open or following.text[0].islower()


def _has_cell_beside(box: Box, others: Sequence[Line], columns: Sequence[Box]) -> bool:
    """Whether there is text level with it that stands in no column of running text."""
    level = [column for column in columns if column.top < box.bottom and box.top < column.bottom]
    row = Box.around(level)
    return any(
        box.top < line.box.centre[1] < box.bottom
        and row.touches(line.box, BESIDE * line.size)
        and not any(column.overlaps_horizontally(line.box) for column in level)
        for line in others
    )
