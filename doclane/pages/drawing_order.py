"""Whether the order in which a page was drawn says anything of the order in which it is read."""

from collections.abc import Sequence
from itertools import pairwise

from doclane.pages.lines import Line, group_rows
from doclane.pages.paragraphs import TextGroup

MAX_BACKWARD = 0.25  # of the text; drawn at random it is a third or more, and as read next to none
MIN_BACKWARD_STEPS = 4  # a slide may have fewer, from one text box to another
MAX_SCATTERED = 0.3  # of the lines of paragraphs, that follow a line of another paragraph


def is_drawn_as_read(lines: Sequence[Line]) -> bool:
    """Reading goes down or to the right, and seldom back up without moving to the right."""
    weights, backward = 0, []
    for line, following in pairwise([line for line in lines if not line.sideways]):
        weight = min(len(line.text), len(following.text))  # a chart's labels count for little
        weights += weight
        if following.bottom < line.top + line.size / 2 and following.left < line.right:
            backward.append(weight)
    return len(backward) < MIN_BACKWARD_STEPS or sum(backward) <= MAX_BACKWARD * weights


def renumbered(lines: Sequence[Line]) -> list[Line]:
    """The lines as if they had been drawn row by row, which is how OCR finds them too."""
    rows = group_rows(line for line in lines if not line.sideways)
    in_rows = [*(line for row in rows for line in row), *(x for x in lines if x.sideways)]
    for order, line in enumerate(in_rows):
        line.order = order
    return in_rows


def is_scattered(groups: Sequence[TextGroup]) -> bool:
    """Whether paragraphs were drawn in turns, as when columns are written a row at a time."""
    long = [group for group in groups if len(group.lines) > 2]
    owners = sorted((line.order, i) for i, group in enumerate(long) for line in group.lines)
    changes = sum(a[1] != b[1] for a, b in pairwise(owners))
    return changes - len(long) > MAX_SCATTERED * len(owners)
