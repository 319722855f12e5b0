"""Find the type of a document's running text, which its headings are measured against."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doclane.pages.result import Block, PageResult

TABLE_WEIGHT = 0.15  # of a letter in a table, when the body's looks are counted


class Body(NamedTuple):
    """The looks of the document's running text."""

    size: float
    font: str
    bold: bool
    color: int


def body_looks(pages: Sequence[PageResult]) -> Body:
    sizes: Counter[float] = Counter()
    looks: Counter[Body] = Counter()
    for page in pages:
        for block in page.blocks:
            if block.kind in ("text", "list_item", "contents", "table") and not block.engine:
                weight = _weight(block)
                size = round(block.size * 2) / 2
                sizes[size] += weight
                looks[Body(size, block.font, block.bold and not block.grid, block.color)] += weight
    if not sizes:
        return Body(10, "", False, 0)
    size = sizes.most_common(1)[0][0]
    return next(body for body, _ in looks.most_common() if body.size == size)


def _weight(block: Block) -> int:
    """A table counts for little, but on a slide it must outweigh the title."""
    if block.grid is None:
        return len(block.text)
    return sum(max(2, round(TABLE_WEIGHT * len(cell.text))) for cell in block.grid.cells)
