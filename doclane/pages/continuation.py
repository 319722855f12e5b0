"""Join the paragraphs and tables that a column or a page broke."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from doclane.pages.patterns import ends_sentence
from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.pages.stacks import same_size

SAME_EDGE = 6.0
TOP_OF_PAGE = 0.16
LOW_ON_PAGE = 0.6  # a table that ends above this share of the page had room to go on

_FLOATS = frozenset(
    {"figure", "caption", "table", "footnote", "comment", "aside", "header", "footer"}
)
_MARGINAL = frozenset({"footnote", "comment", "aside", "header", "footer"})
_CONTINUED = re.compile(r"(?i)\bcont(?:inued|'d|\.)|续表|[（(]续|续上")


@dataclass(slots=True)
class Whole:
    """An element's blocks, each with its page."""

    parts: list[tuple[PageResult, Block]]
    hidden: bool = False
    cells: list[tuple[int, GridCell]] = field(default_factory=list)  # of a table, with their pages
    row_count: int = 0

    @property
    def first(self) -> Block:
        return self.parts[0][1]


def join_blocks(pages: Sequence[PageResult], hidden: set[int]) -> Iterator[Whole]:
    wholes: list[Whole] = []
    paragraph: Whole | None = None
    table: Whole | None = None
    interrupted = False
    for page in pages:
        for block in page.blocks:
            if (
                block.kind == "text"
                and paragraph
                and _text_goes_on(paragraph, page, block, interrupted)
            ):
                paragraph.parts.append((page, block))
                table, interrupted = None, False
                continue
            if block.grid and table and _extend_table(table, page, block, block.grid):
                continue
            whole = Whole([(page, block)], id(block) in hidden)
            wholes.append(whole)
            if block.grid:
                _add_rows(table := whole, page, block.grid.cells)
            elif not (whole.hidden or block.kind in _MARGINAL or _is_continuation_note(block)):
                table = None
            if block.kind in ("text", "list_item"):
                if paragraph and _is_passed_over(paragraph, page, block, interrupted):
                    interrupted = True
                else:
                    paragraph, interrupted = whole, False
            elif block.kind in _FLOATS:
                interrupted = True
            else:
                paragraph = None
    return iter(wholes)


def _is_passed_over(paragraph: Whole, page: PageResult, block: Block, interrupted: bool) -> bool:
    """A figure's note or a dateline may stand between the halves of a sentence."""
    last_page, last = paragraph.parts[-1]
    if not last.full or last.lines < 2 or ends_sentence(last.text) or block.kind != "text":
        return False
    if block.size < 0.95 * last.size:
        return interrupted or _has_moved(last_page, last, page, block)
    return block.lines == 1 and not block.full and block.box.bottom < TOP_OF_PAGE * page.height


def _has_moved(last_page: PageResult, last: Block, page: PageResult, block: Block) -> bool:
    """Whether the block is on another page, or higher up in another column."""
    beside = (
        block.box.left > last.box.right - last.size or block.box.right < last.box.left + last.size
    )
    return page is not last_page or (beside and block.box.top < last.box.top + last.size)


def _is_continuation_note(block: Block) -> bool:
    return block.lines <= 2 and bool(_CONTINUED.search(block.text))


def _text_goes_on(paragraph: Whole, page: PageResult, block: Block, interrupted: bool) -> bool:
    last_page, last = paragraph.parts[-1]
    if page.page.number - last_page.page.number > 1:
        return False
    if not same_size(last.size, block.size, block.font) or last.bold != block.bold:
        return False
    moved = _has_moved(last_page, last, page, block)
    if ends_sentence(last.text) or not (moved or interrupted):
        return False
    if block.text[0].islower():
        return last.full or last.lines > 1 or len(last.text) > 40
    widths = last.box.width, block.box.width
    fits = widths[1] < 1.25 * widths[0] and (block.lines == 1 or widths[1] > 0.8 * widths[0])
    is_prose = last.lines > 1 or block.lines > 1
    return moved and last.full and not block.indented and fits and is_prose


def _add_rows(table: Whole, page: PageResult, cells: Sequence[GridCell]) -> None:
    offset = table.row_count - min((cell.row for cell in cells), default=0)
    for cell in cells:
        table.cells.append(
            (page.page.number, replace(cell, row=cell.row + offset) if offset else cell)
        )
        table.row_count = max(table.row_count, cell.row + offset + cell.rows)


def _extend_table(table: Whole, page: PageResult, block: Block, grid: Grid) -> bool:
    last_page, last = table.parts[-1]
    head = table.first.grid
    assert head
    if page.page.number != last_page.page.number + 1:
        return False
    cells = _in_columns_of(head, grid)
    if cells is None:
        return False
    repeated = _repeated_rows(head, cells)
    if not repeated:
        has_own_header = block.bold and table.first.bold and len({cell.row for cell in cells}) > 1
        if has_own_header or last.box.bottom < LOW_ON_PAGE * last_page.height:
            return False
    table.parts.append((page, block))
    _add_rows(table, page, [cell for cell in cells if cell.row >= repeated])
    return True


def _in_columns_of(head: Grid, grid: Grid) -> list[GridCell] | None:
    """The grid's cells in the columns of the table's first part, if they fit those."""
    ours, theirs = head.edges, grid.edges
    width = ours[-1] - ours[0]
    shift = ours[0] - theirs[0]  # facing pages have different margins
    if head.ruled and grid.ruled:
        places = [
            min(range(len(ours)), key=lambda i: abs(ours[i] - edge - shift)) for edge in theirs
        ]
        fits = all(
            abs(ours[i] - edge - shift) < SAME_EDGE for i, edge in zip(places, theirs, strict=True)
        )
        if fits and len(set(places)) == len(places) and places[-1] == len(ours) - 1:
            return [
                replace(
                    c,
                    column=places[c.column],
                    columns=places[c.column + c.columns] - places[c.column],
                )
                for c in grid.cells
            ]
    if len(ours) == len(theirs):
        drift = max(abs(a - b - shift) for a, b in zip(ours, theirs, strict=True))
        return grid.cells if drift < 0.15 * width or _repeated_rows(head, grid.cells) else None
    if grid.ruled or len(theirs) > len(ours) or abs(shift) > 0.5 * width:
        return None
    # Columns that are blank on this page leave no trace, so each goes where its text stands.
    lefts: dict[int, float] = {}
    for cell in grid.cells:
        if cell.columns == 1:
            lefts.setdefault(cell.column, (cell.box.left + cell.box.right) / 2)
    moved = {column: bisect_left(ours[1:-1], middle) for column, middle in lefts.items()}
    if len(set(moved.values())) < len(theirs) - 1:
        return None
    return [replace(cell, column=moved[cell.column]) for cell in grid.cells]


def _repeated_rows(head: Grid, cells: Sequence[GridCell]) -> int:
    def wording(cells: Sequence[GridCell], row: int) -> str:
        return "".join("".join(cell.text.split()) for cell in cells if cell.row == row)

    count = 0
    while (
        count < head.header_rows + 2 and wording(cells, count) == wording(head.cells, count) != ""
    ):
        count += 1
    return count
