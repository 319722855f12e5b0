"""Tell the reading order what boxes do not show: insets that text flows round, and dividers."""

from collections.abc import Sequence

from doclane.document.box import Box
from doclane.pages.content import PageContent
from doclane.pages.lines import Line
from doclane.pages.order import Placed
from doclane.pages.rules import Rules

SHORTENED = 0.8  # of its paragraph's width, for a line beside an inset
DIVIDER_WIDTH = 0.5  # of the page's
DIVIDER_REACH = 40.0  # points; also the most that one is high
MAX_DIVIDERS = 16  # more are ruled paper, or a table's


def note_insets(paragraphs: Sequence[tuple[Placed, Sequence[Line]]], items: list[Placed]) -> None:
    """A paragraph that leaves room for an inset is ordered by its lines beside that."""
    for item, lines in paragraphs:
        box = item.block.box
        short = [line.box for line in lines[:-1] if line.box.width < SHORTENED * box.width]
        if not short:
            continue
        insets = [
            other.block.box
            for other in items
            if other is not item and not other.is_backdrop and box.touches(other.block.box, -2)
        ]
        beside = [x.box for x in lines if any(_are_level(x.box, inset) for inset in insets)]
        if beside and not any(Box.around(beside).overlaps_horizontally(i) for i in insets):
            narrow = Box.around(beside)
            item.core = box._replace(left=narrow.left, right=narrow.right)


def _are_level(line: Box, inset: Box) -> bool:
    return inset.top < line.bottom - 2 and line.top + 2 < inset.bottom


def note_dividers(items: Sequence[Placed], content: PageContent, rules: Rules) -> None:
    """Give each block the wide rule or coloured band that it stands right under, or on."""
    least = DIVIDER_WIDTH * content.width
    dividers = [
        box
        for box in (*rules.across, *content.fills, *content.shapes)
        if box.right - box.left > least and box.height < DIVIDER_REACH
    ]
    for divider in dividers if len(dividers) <= MAX_DIVIDERS else ():
        for item in items:
            if -2 < item.block.box.top - divider.top < DIVIDER_REACH:
                item.dividers += (divider,)
