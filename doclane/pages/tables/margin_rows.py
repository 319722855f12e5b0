"""Take a running header or footer out of a table whose columns it happens to keep to.

One page cannot tell it from a row. Another page can, on which it stands by itself.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.furniture.margins import EDGE, from_edge
from doclane.pages.furniture.wording import Standing, Wording, repeats, wording_of
from doclane.pages.result import Block, Grid, GridCell, PageResult
from doclane.pages.tables.values import is_value

MAX_KNOWN = 40

PAGE_LABEL = re.compile(r"(?i)page \d+(?: of \d+)?|第 ?\d+ ?页.{0,8}")


class _Known(NamedTuple):
    """A line that stands by itself in a page's margin."""

    page: int
    box: Box
    wording: Wording
    is_whole: bool  # one block, and not one for each part


def free_margin_rows(pages: Sequence[PageResult]) -> None:
    tables = [(p, b, b.grid) for p in pages for b in p.blocks if b.grid and _is_aligned(b, b.grid)]
    known = _margin_lines(pages) if tables else []
    for page, block, grid in tables:
        for is_top in (False, False, True, True):  # each may have two lines
            row = _outer_row(grid, is_top)
            box = _in_content(Box.around(cell.box for cell in row), block) if row else None
            if box and from_edge(box, page.height) < EDGE * page.height:
                twin = _twin(row, page.page.number, known)
                if twin or _has_page_label(row, grid):
                    _take_out([_joined(row)] if twin and twin.is_whole else row, page, block, grid)
    _doubt_repeats(tables)


def _doubt_repeats(tables: list[tuple[PageResult, Block, Grid]]) -> None:
    """A footer that no page has by itself looks like a last row that comes again."""
    seen: dict[tuple[str, int], tuple[int, Wording, Block]] = {}
    for page, block, grid in tables:
        wording = wording_of(" ".join([cell.text for cell in _outer_row(grid, False)]))
        if block.box.bottom > (1 - EDGE) * page.height and any(map(str.isalpha, wording.words)):
            key, number = (wording.words, round(block.box.bottom)), page.page.number
            first, said, other = seen.setdefault(key, (number, wording, block))
            if first < number and repeats(said, wording, number - first, Standing.AT_END):
                block.doubt = other.doubt = "a table's last row may be the page's footer"


def _is_aligned(table: Block, grid: Grid) -> bool:
    """A grid says where a table ends, and so does a vision model, whose cells have no type."""
    return not grid.ruled and table.size > 0 and not table.engine


def _margin_lines(pages: Sequence[PageResult]) -> list[_Known]:
    known = {}
    for page in pages:
        for block in (block for block in page.blocks if block.kind in ("header", "footer")):
            y = block.box.centre[1]
            level = [b.text for b in page.blocks if not b.grid and b.box.top < y < b.box.bottom]
            line = _Known(
                page.page.number, block.bbox, wording_of(" ".join(level)), len(level) == 1
            )
            known[line.wording.words, round(y)] = line
        if len(known) > MAX_KNOWN:
            break
    return list(known.values())


def _outer_row(grid: Grid, is_top: bool) -> list[GridCell]:
    last = max([cell.row + cell.rows for cell in grid.cells], default=0) - 1
    y = 0 if is_top else last
    row = [cell for cell in grid.cells if cell.row <= y < cell.row + cell.rows]
    return row if last > 1 and all(cell.rows == 1 for cell in row) else []


def _has_page_label(row: list[GridCell], grid: Grid) -> bool:
    """An index has one in every row."""
    labelled = [cell.row for cell in grid.cells if PAGE_LABEL.fullmatch(cell.text)]
    return row[0].row in labelled and len(labelled) <= 2


def _twin(row: list[GridCell], page: int, known: list[_Known]) -> _Known | None:
    y, own = row[0].box.centre[1], [wording_of(cell.text) for cell in row]
    level = [line for line in known if line.page != page and line.box.top < y < line.box.bottom]
    twins = (x for x in level if all(_is_in(each, x.wording, x.page - page) for each in own))
    return next(twins, None) if any(map(str.isalpha, "".join(x.words for x in own))) else None


def _joined(row: list[GridCell]) -> GridCell:
    text = " ".join([cell.text for cell in row])
    return GridCell(row[0].row, 0, Box.around(cell.box for cell in row), text)


def _is_in(part: Wording, line: Wording, pages_apart: int) -> bool:
    values = {number.value for number in line.numbers}
    return part.words in line.words and all(
        {number.value, number.value + pages_apart} & values for number in part.numbers
    )


def _in_content(box: Box, table: Block) -> Box:
    """Cells have been placed on the page by now, which for a scan is to another scale."""
    scale = table.box.height / (table.bbox.height or 1)
    x, y = table.box.left - scale * table.bbox.left, table.box.top - scale * table.bbox.top
    left, top, right, bottom = box.scaled(scale)
    return Box(left + x, top + y, right + x, bottom + y)


def _take_out(row: list[GridCell], page: PageResult, table: Block, grid: Grid) -> None:
    is_top = row[0].row == 0
    at = 0 if is_top else len(page.blocks)
    page.blocks[at:at] = [
        Block(
            "header" if is_top else "footer",
            *(cell.text, _in_content(cell.box, table), cell.box, cell.marks),
            size=table.size,
            confidence=table.confidence,
        )
        for cell in row
    ]
    grid.cells = cells = [cell for cell in grid.cells if cell.row != row[0].row]
    columns = sorted({cell.column for cell in cells})  # it may have made one of its own
    grid.edges = [grid.edges[0], *(grid.edges[x] for x in columns[1:]), grid.edges[-1]]
    for cell in cells:
        start, end = (bisect_left(columns, x) for x in (cell.column, cell.column + cell.columns))
        cell.row, cell.column, cell.columns = cell.row - is_top, start, end - start
    if is_top and grid.header_rows:
        has_values = any(is_value(cell.text) for cell in cells if cell.row == 0)
        grid.header_rows = max(grid.header_rows - 1, 0 if has_values else 1)
    rest = Box.around(cell.box for cell in cells)
    table.box, table.bbox = _in_content(rest, table), rest
