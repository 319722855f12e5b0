"""Turn the Markdown that a vision model wrote into the blocks of a page."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.elements import Element, ListItem, Table
from doclane.document.outline import heading_level
from doclane.pages.result import Block, BlockKind, Grid, GridCell
from doclane.pages.text import shifted

SAME_TEXT = 0.4  # the share of their pairs of characters that two readings have in common
BODY_SIZE = 10

_KINDS: dict[str, BlockKind] = {
    "title": "heading",
    "heading": "heading",
    "list_item": "list_item",
    "table": "table",
    "caption": "caption",
    "formula": "formula",
    "code": "code",
    "footnote": "footnote",
}


def block_of(element: Element, box: Box, bbox: Box, engine: str) -> Block:
    block = Block(_KINDS.get(element.type, "text"), element.text, box, bbox, engine=engine)
    block.marks, block.size = element.metadata.get("marks", []), BODY_SIZE
    if (level := heading_level(element)) is not None:
        block.level = max(level, 1)
    elif isinstance(element, ListItem):
        block.label = element.metadata.get("label", "•") + " "
        block.text, block.marks = block.label + block.text, shifted(block.marks, len(block.label))
    elif isinstance(element, Table):
        columns = len(element.metadata["rows"][0])
        edges = [box.left + box.width * index / columns for index in range(columns + 1)]
        block.text = ""
        block.grid = Grid(list(_cells(element, bbox)), element.metadata["header_rows"], edges)
    return block


def _cells(table: Table, bbox: Box) -> Iterator[GridCell]:
    """Where in the table a cell lies is not known, so each has the table's box."""
    spans = {(s["row"], s["column"]): (s["rows"], s["columns"]) for s in table.metadata["spans"]}
    for y, row in enumerate(table.metadata["rows"]):
        for x, text in enumerate(row):
            if text or (y, x) in spans:
                yield GridCell(y, x, bbox, text, *spans.get((y, x), (1, 1)))


def text_of(block: Block) -> str:
    return " ".join(cell.text for cell in block.grid.cells) if block.grid else block.text


def counterpart(text: str, blocks: Sequence[Block]) -> Block | None:
    """The block in which OCR read the same words."""
    pairs = _pairs(text)

    def likeness(block: Block) -> float:
        others = _pairs(text_of(block))
        return len(pairs & others) / max(len(pairs | others), 1)

    best = max(blocks, key=likeness, default=None)
    return best if best and likeness(best) > SAME_TEXT else None


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise("".join(text.split())))
