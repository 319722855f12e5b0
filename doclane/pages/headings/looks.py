"""Find the type of a document's running text, which its headings are measured against."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from doclane.pages.result import Block, PageResult

TABLE_WEIGHT = 0.15  # of a letter in a table, when the body's looks are counted
TITLE_HEIGHT = 0.04  # of a slide; the type of its title is larger

_COUNTED = frozenset({"text", "list_item", "contents", "table"})


class Body(NamedTuple):
    """The looks of the document's running text."""

    size: float
    font: str
    bold: bool
    color: int


def body_looks(pages: Sequence[PageResult]) -> Body:
    sizes: dict[float, int] = defaultdict(int)
    looks: dict[tuple[float, str, bool, int], int] = defaultdict(int)
    for page in pages:
        texts = [block for block in page.blocks if block.kind in _COUNTED and not block.engine]
        for block in texts:
            # Where slides are mostly pictures, their titles have more letters than their text.
            weight = 1 if block is texts[0] and heads_slide(page, block) else _weight(block)
            size = round(block.size * 2) / 2
            sizes[size] += weight
            looks[size, block.font, block.bold and not block.grid, block.color] += weight
    if not sizes:
        return Body(10, "", False, 0)
    size = max(sizes, key=sizes.__getitem__)
    return Body(*max((look for look in looks if look[0] == size), key=looks.__getitem__))


def heads_slide(page: PageResult, block: Block) -> bool:
    is_at_head = block.box.top < page.height / 5 and block.lines <= 3
    return page.width > page.height and is_at_head and block.size > TITLE_HEIGHT * page.height


def _weight(block: Block) -> int:
    """A table counts for little, but on a slide it must outweigh the title."""
    if block.grid is None:
        return len(block.text)
    return sum(max(2, round(TABLE_WEIGHT * len(cell.text))) for cell in block.grid.cells)
