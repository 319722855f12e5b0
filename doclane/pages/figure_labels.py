"""Gather the ticks, legends and names of axes that stand round a drawing."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.patterns import CAPTION, LONE_LABEL, NUMBER, SOURCE_NOTE, length_in_letters

LABEL_REACH = 1.3  # ems from a drawing to its labels
TICK_REACH = 2.2
AXIS_NAME_REACH = 3.5
LABEL_LETTERS = 32
LABEL_ROUNDS = 4


def with_labels(
    box: Box, inside: list[Line], lines: list[Line], prose: set[Line], body_size: float
) -> tuple[Box, list[Line]]:
    """Take in ticks, legends and the names of axes."""
    own = set(inside)
    barriers = [line for line in lines if line in prose or is_caption(line)]
    barriers += [a for a, b in pairwise(lines) if _numbers_text(a, b) and a not in own]
    candidates = [line for line in lines if _may_be_label(line, body_size) and line not in barriers]
    ticks = _ticks(candidates)
    for _ in range(LABEL_ROUNDS):
        count = len(own)
        for line in candidates:
            ems = AXIS_NAME_REACH if line.sideways else TICK_REACH if line in ticks else LABEL_REACH
            reach = ems * line.size
            is_near = line not in own and box.touches(line.box, reach)
            if is_near and not _is_barred(line, box, barriers):
                box = Box.around([box, line.box])
                own.add(line)
        if len(own) == count:
            break
    own.update(_enclosed_labels(box, set(lines).difference(barriers), body_size))
    return box, [line for line in lines if line in own]


def _enclosed_labels(box: Box, lines: set[Line], body_size: float) -> list[Line]:
    """Between the panels of a figure, labels may be as large as the text."""
    return [x for x in lines if box.encloses(x.box, 1) and _may_be_label(x, 2 * body_size)]


def _numbers_text(label: Line, text: Line) -> bool:
    """Whether it is the number of a note or a heading that stands close to the figure."""
    is_beside = abs(label.bottom - text.bottom) < 1 and 0 < text.left - label.right < 4 * text.size
    return is_beside and len(text.text) > 8 and bool(LONE_LABEL.fullmatch(label.text))


def _is_barred(line: Line, box: Box, barriers: Sequence[Line]) -> bool:
    """Whether the figure would grow over a caption or a paragraph, or the line ends one."""
    grown = Box.around([box, line.box])
    return any(
        (grown.touches(other.box, -1) and not box.touches(other.box, -1))
        or (other.bottom <= line.bottom and other.box.touches(line.box, 0.4 * line.size))
        for other in barriers
    )


def _ticks(lines: Sequence[Line]) -> set[Line]:
    """Numbers that stand in a row or a column with others, as a page's number does not."""
    numbers = [line for line in lines if len(line.text) < 7 and NUMBER.fullmatch(line.text)]
    rights = Counter(round(line.right) for line in numbers)
    bottoms = Counter(round(line.bottom) for line in numbers)
    return {n for n in numbers if max(rights[round(n.right)], bottoms[round(n.bottom)]) > 2}


def _may_be_label(line: Line, body_size: float) -> bool:
    if line.sideways:  # a large one is a banner in the margin
        return line.size < 1.5 * body_size
    if line.size < 0.92 * body_size:
        return length_in_letters(line.text) < 2 * LABEL_LETTERS
    is_brief = len(line.text) < 4 or bool(NUMBER.fullmatch(line.text))
    return is_brief and line.size < 1.2 * body_size


def is_caption(line: Line) -> bool:
    return bool(CAPTION.match(line.text.lstrip("■▲● ")) or SOURCE_NOTE.match(line.text))


def has_ticks_outside(frame: Box, lines: Sequence[Line]) -> bool:
    near = [x for x in lines if frame.touches(x.box, TICK_REACH * x.size) and len(x.text) < 9]
    return sum(x.text[-1].isdigit() and not frame.holds_centre(x.box) for x in near) > 2
