"""Join the halves of the cells that a page break cut: a whole row, or a name beside many rows."""

from doclane.pages.patterns import WIDE, ends_sentence
from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.pages.tables.block import joined_text
from doclane.pages.tables.values import is_broken_number, is_value, is_wrapped_code
from doclane.pages.text import concatenate
from doclane.pages.whole import Whole

PADDING = 1.3  # ems, on both sides of a cell's text together
LETTER = 0.5  # ems
TALL_ROW = 2.2  # ems; a row is seldom cut after one line
FOOT = 0.8  # of the page's height
RECENT_CELLS = 100

Halves = list[tuple[GridCell, GridCell]]


def join_cut_cells(table: Whole, cells: list[GridCell], block: Block) -> list[GridCell]:
    """Adds to the table's last cells what belongs to them. Returns the other cells."""
    assert block.grid
    last = _last_cells(table, table.parts[-2][1].grid)
    top = min(cell.row for cell in cells)
    first = [cell for cell in cells if cell.row == top]
    halves = [(last[c.column, c.columns], c) for c in first if (c.column, c.columns) in last]
    fits = all((cell.column, cell.columns) in last for cell in first if cell.text)
    if fits and _is_cut_row(halves, list(last.values()), table, block):
        for upper, lower in halves:
            _join(upper, lower, lower.rows - 1)
        return [cell for cell in cells if cell.row > top]
    joined = _join_cut_names(halves, len(first)) if block.grid.ruled else set()
    return [cell for cell in cells if id(cell) not in joined]


def _join_cut_names(halves: Halves, count: int) -> set[int]:
    """Of the `count` cells that open the page. Returns the ids of those that were joined."""
    spanning = [pair for pair in halves if _is_cut_name(*pair)]
    if len(spanning) == count:
        return set()
    for upper, lower in spanning:
        _join(upper, lower, lower.rows)
    return {id(lower) for _, lower in spanning}


def _last_cells(table: Whole, grid: Grid | None) -> dict[tuple[int, int], GridCell]:
    """Those that reach the table's foot, by their column and width."""
    assert grid
    # A name that spans rows may have begun on any page, and is the last in its column.
    last: dict[int, GridCell] = {}
    for _, cell in table.cells[-4 * len(grid.cells) - 200 :]:
        if cell.row + cell.rows == table.row_count:
            last[cell.column] = cell
    return {(cell.column, cell.columns): cell for cell in last.values()}


def _is_cut_row(halves: Halves, last: list[GridCell], table: Whole, block: Block) -> bool:
    written = [(upper, lower) for upper, lower in halves if lower.text]
    if not written or not all(_may_go_on(upper, lower) for upper, lower in written):
        return False
    continued = {id(upper) for upper, _ in written}
    # A new row would have something under these. A name beside several rows tells nothing.
    ended = [c.column for c in last if c.text and c.rows == 1 and id(c) not in continued]
    if not ended:
        return _all_go_on(written, block)
    lacks_name = min(ended) < written[0][1].column and block.grid and block.grid.ruled
    return (
        any(_goes_on(upper, lower) for upper, lower in written)
        or bool(lacks_name and _are_long(written))
        or (_are_sentences(written) and any(_is_never_blank(x, table) for x in ended))
    )


def _all_go_on(halves: Halves, block: Block) -> bool:
    """Between two sentences that cannot be told, and the block gets a doubt."""
    upper, lower = halves[0]
    is_lower = lower.text[0].islower() and not upper.text[0].islower()
    if sum(_goes_on(*pair) for pair in halves) == len(halves) > 1 and (
        is_lower or _are_long(halves)
    ):
        return True
    if _are_sentences(halves) and upper.box.height > TALL_ROW * block.size:
        block.doubt = block.doubt or "a table's first row may be the rest of the one before"
    return False


def _are_sentences(halves: Halves) -> bool:
    return all(ends_sentence(lower.text) for _, lower in halves)


def _is_never_blank(column: int, table: Whole) -> bool:
    recent = [cell for _, cell in table.cells[-RECENT_CELLS:] if cell.text]
    rows = {cell.row for cell in recent if cell.row > recent[0].row}
    return bool(rows) and rows <= {cell.row for cell in recent if cell.column == column}


def join_loose_rest(table: Whole, page: PageResult, block: Block) -> bool:
    """With no grid, the rest of a cut cell opens the next page as text, flush with its column."""
    last_page, part = table.parts[-1]
    assert part.grid
    is_next = page.page.number == last_page.page.number + 1 and block.kind in ("text", "list_item")
    if not is_next or part.grid.ruled or part.box.bottom < FOOT * last_page.height:
        return False
    ends = [*part.grid.edges[1:-1], page.width]
    for cell in _last_cells(table, part.grid).values():
        is_flush = cell.column > 0 and abs(cell.box.left - block.bbox.left) < 1
        if (
            is_flush
            and cell.room is not None
            and block.box.right < ends[min(cell.column, len(ends) - 1)] + block.size
        ):
            cell.text, cell.marks = concatenate(cell.text, cell.marks, block.text, block.marks)
            return True
    return False


def _may_go_on(upper: GridCell, lower: GridCell) -> bool:
    """Text goes to the next page only from a cell that is written to its foot."""
    if upper.room is None and not upper.blocks:
        return False
    are_values = is_value(upper.text) and is_value(lower.text)
    return not are_values or _is_one_number(upper, lower)


def _is_one_number(upper: GridCell, lower: GridCell) -> bool:
    return is_broken_number(upper.text, lower.text) or is_wrapped_code([upper.text, lower.text])


def _goes_on(upper: GridCell, lower: GridCell) -> bool:
    """Whether the upper half stops in mid-sentence, with no room for the next word."""
    if upper.room is None or ends_sentence(upper.text):
        return False
    if _is_one_number(upper, lower):
        return True
    word = 1 if WIDE.match(lower.text) else LETTER * (len(lower.text.split()[0]) + 1)
    return upper.room < PADDING + word


def _are_long(halves: Halves) -> bool:
    """Whether some cell takes several lines, as one that is cut must."""
    return any(len(upper.text) + len(lower.text) > 30 for upper, lower in halves)


def _is_cut_name(upper: GridCell, lower: GridCell) -> bool:
    """A cell that spans rows is blank on the pages after its text."""
    return bool(upper.text) and not lower.text and max(upper.rows, lower.rows) > 1


def _join(upper: GridCell, lower: GridCell, rows: int) -> None:
    upper.rows += rows
    if upper.blocks or lower.blocks:
        upper.blocks = [*_blocks(upper), *_blocks(lower)]
        upper.text, upper.marks = joined_text(upper.blocks)
    elif _is_one_number(upper, lower):
        upper.text += lower.text
    elif lower.text:
        upper.text, upper.marks = concatenate(upper.text, upper.marks, lower.text, lower.marks)
    upper.room = lower.room


def _blocks(cell: GridCell) -> list[Block]:
    if cell.blocks or not cell.text:
        return cell.blocks
    return [Block("text", cell.text, cell.box, cell.box, cell.marks)]
