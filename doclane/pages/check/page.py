"""Check a page's blocks against its printed lines, and read plainly where they disagree."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.check.comparison import Comparison
from doclane.pages.check.plain import plain_reading
from doclane.pages.check.tables import cells_across_rules, cuts_a_word
from doclane.pages.lines import Line, group_rows
from doclane.pages.order import Placed
from doclane.pages.patterns import length_in_letters
from doclane.pages.rules import Rules
from doclane.pages.stacks import PROSE_LETTERS

WRONG_TABLE = 0.3  # of its cells at odds with the page; a table with fewer is kept, in doubt
OVERLAP = 0.3  # of the smaller of two blocks


def checked(items: list[Placed], printed: Sequence[Line], rules: Rules) -> list[Placed]:
    """The items, of which those that fail are replaced by their printed lines, with a doubt."""
    page = Comparison(items, printed)
    failed = dict.fromkeys(_out_of_order(page), "text was written out of its printed order")
    failed |= dict.fromkeys(_spliced(page), "columns ran into one another")
    failed |= dict.fromkeys(_wrong_tables(page, rules), "a table did not fit its lines")
    result = [item for item in items if item not in failed]
    for item, fault in failed.items():
        is_ordered = item.order is not None and not item.block.grid  # a table goes by its rows
        if page.holds_its_lines(item):
            result += plain_reading(page.lines_of(item), is_ordered, fault)
        else:  # it shares a line with another block, so it cannot be read again by itself
            item.block.doubt = fault
            result.append(item)
    if miscounted := page.miscounted():
        wrong, lines = miscounted
        result = [item for item in result if item not in wrong]
        result += plain_reading(lines, False, "some text was missing or doubled")
    _doubt_overlaps(result)
    return result


def _out_of_order(page: Comparison) -> list[Placed]:
    return [item for item in page.torn if not item.block.grid and item.block.kind != "figure"]


def _spliced(page: Comparison) -> Iterator[Placed]:
    """Paragraphs that go on from a line of prose into one beside it that was drawn far later."""
    long = [line for line in page.printed if length_in_letters(line.text) >= PROSE_LETTERS]
    for row in group_rows(long):
        for left, right in pairwise(row):
            if abs(right.order - left.order) > 1 and right.left > left.right:
                joined = page.printed[left] + page.printed[right]
                yield from (
                    item
                    for item, written in page.written.items()
                    if item.block.kind in ("text", "list_item")
                    and item.order is not None
                    and item.block.box.holds_centre(left.box)
                    and item.block.box.holds_centre(right.box)
                    and joined in written
                )


def _wrong_tables(page: Comparison, rules: Rules) -> Iterator[Placed]:
    for item in page.written:
        if grid := item.block.grid:
            # Drawn rules may well part the words of a line that was set across them.
            torn = 0 if grid.ruled else len(page.torn.get(item, ()))
            wrong = torn + cells_across_rules(grid, rules)
            if wrong > max(WRONG_TABLE * len(grid.cells), 1):
                yield item
            elif wrong or cuts_a_word(grid, item.block.box, page.printed):
                item.block.doubt = "some cells of a table may be parted or joined wrongly"


def _doubt_overlaps(items: Sequence[Placed]) -> None:
    """Blocks that lie over one another are pieces of one thing, in no sure order."""
    open_boxes: list[Box] = []
    for item in sorted(items, key=lambda item: item.box.top):
        block, box = item.block, item.box
        if block.kind in ("figure", "aside"):
            continue
        open_boxes = [other for other in open_boxes if other.bottom > box.top]
        if any(
            box.shared_area(other) > OVERLAP * min(box.area, other.area) for other in open_boxes
        ):
            block.doubt = block.doubt or "the order of text that overlaps is uncertain"
        open_boxes.append(box)
