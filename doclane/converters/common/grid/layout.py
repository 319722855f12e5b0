"""Turn a sheet's grid into titles, paragraphs and tables, each with its cell range."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from doclane.converters.common.flow.fitting import joined, with_marks
from doclane.converters.common.grid.blocks import (
    ROWS_TO_JUDGE,
    Blocks,
    CellBlock,
    has_data,
    is_figure,
)
from doclane.converters.common.grid.cells import Area, Place, SheetGrid
from doclane.converters.common.limits import CellBudget
from doclane.document.elements import Cell, Element, Heading, Paragraph, Span, Table
from doclane.document.metadata import Mark

MAX_TITLE_LINES = 6
MAX_TITLE_CHARS = 120
MAX_HEADER_ROWS = 4
PROSE_CHARS = 60  # the mean length from which a single column is text, not a list of values
_REMARK = re.compile(r"[^\W\d][^:：\n]{0,19}(：|: )")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


class Layout:
    """Turns one sheet's grid into elements."""

    def __init__(self, grid: SheetGrid, budget: CellBudget) -> None:
        self._grid = grid
        self._budget = budget
        self._blocks = Blocks(grid)
        self._marked: dict[int, list[int]] = {}
        for y, x in sorted({*grid.links, *grid.marks}):
            self._marked.setdefault(y, []).append(x)
        self._pictures: dict[int, dict[int, list[Element]]] = {}  # not yet in a table, by place
        for (y, x), picture in grid.pictures:
            self._pictures.setdefault(y, {}).setdefault(x, []).append(picture)

    def elements(self) -> Iterator[Element]:
        """In reading order. Pictures and comments follow the block that they stand in."""
        blocks = list(self._cell_elements())
        loose = [(at, e) for at, e in self._grid.pictures if at[1] in self._pictures[at[0]]]
        floating = sorted(loose + self._grid.floating, key=lambda item: item[0])[::-1]
        for top, element in blocks:
            while floating and floating[-1][0][0] < top:
                yield floating.pop()[1]
            yield element
        yield from (element for _, element in reversed(floating))

    def _cell_elements(self) -> Iterator[tuple[int, Element]]:
        blocks = self._blocks.find()
        lines: list[
            tuple[CellBlock, int]
        ] = []  # text that may turn out to be the next table's title
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if self._is_text(block, following):
                lines += [(block, y) for y in block.rows]
                continue
            start, end = self._body(block)
            own = [(block, y) for y in block.rows[:start]]
            yield from self._lines(lines + own, self._title_index(lines, own, block))
            body = CellBlock(block.rows[start:end], block.left, block.right)
            yield body.rows[0], self._table(body)
            yield from self._lines([(block, y) for y in block.rows[end:]], None)
            lines = []
        yield from self._lines(lines, None)

    def _is_text(self, block: CellBlock, following: CellBlock | None) -> bool:
        if len(block.rows) == 1:
            return self._is_line(block, block.rows[0], ROWS_TO_JUDGE)
        if block.left != block.right:
            return False
        texts = [self._grid.text(y, block.left) for y in block.rows[:ROWS_TO_JUDGE]]
        if sum(map(len, texts)) > PROSE_CHARS * len(texts):
            return True
        is_above = (
            following and following.left < following.right and following.rows[0] > block.rows[-1]
        )
        if not following or not is_above or all(map(is_figure, texts[1:])):
            return False
        return len(texts) <= 3 or self._is_banner(block, following)

    def _is_banner(self, block: CellBlock, table: CellBlock) -> bool:
        """A few lines, each merged across the width of the table below them."""
        merges = (self._blocks.merges.get(y, {}).get(block.left) for y in block.rows)
        is_merged = all(merge and merge.right >= table.right for merge in merges)
        return is_merged and len(block.rows) <= MAX_TITLE_LINES

    def _is_line(self, block: CellBlock, y: int, width: int) -> bool:
        """One value, or a few remarks such as "单位：元" across a wider table."""
        values = self._blocks.values(block, y)
        remarks = all("：" in value or ": " in value for value in values)
        return len(values) == 1 or (remarks and len(values) < width)

    def _body(self, block: CellBlock) -> tuple[int, int]:
        """Where the table lies among the block's rows, between its titles and its notes."""
        rows = block.rows
        width = max(len(self._blocks.values(block, y)) for y in rows[:ROWS_TO_JUDGE])
        start, end = 0, len(rows)
        if width == 1:
            return start, end
        while start < min(MAX_TITLE_LINES, end - 1) and self._is_title(block, start, width):
            start += 1
        while end > start + 2 and self._is_note(block, rows[start], *rows[end - 2 : end]):
            end -= 1
        return start, end

    def _is_title(self, block: CellBlock, index: int, width: int) -> bool:
        y, below = block.rows[index : index + 2]
        if self._is_spread_remark(block, y, below, width):
            return True
        if not self._is_line(block, y, width):
            return False
        area = self._area(CellBlock([y], block.left, block.right))
        if area.bottom >= below:
            return False
        if area.left == block.left or len(self._blocks.values(block, y)) > 1:
            return True
        # Further right, it may name a group of columns, or the only column beside row labels.
        is_remark = "：" in self._grid.text(y, area.left)
        over_names = not any(map(is_figure, self._blocks.values(block, below)))
        return is_remark or (area.left == area.right and over_names and width > 2)

    def _is_spread_remark(self, block: CellBlock, y: int, below: int, width: int) -> bool:
        """A line such as "编制单位：甲公司   2024年3月", or a title with a date to its right."""
        values, names = self._blocks.values(block, y), self._blocks.values(block, below)
        line = CellBlock([y], block.left, block.right)
        if not 1 < len(values) <= min(3, width - 2) or self._area(line).bottom >= below:
            return False
        if any(map(_REMARK.match, values)):
            return len(names) > len(values) and not has_data(names)
        is_at_ends = self._blocks.columns(line) == [block.left, block.right]
        is_dated = bool(_YEAR.search(values[-1]))
        return is_at_ends and is_dated and len(names) == width and not has_data(names)

    def _is_note(self, block: CellBlock, header: int, above: int, y: int) -> bool:
        """A line below a table: one that stands apart, or remarks such as "制表人：张三"."""
        values = self._blocks.values(block, y)
        is_form = any(map(_REMARK.match, self._blocks.values(block, header)))
        is_sparse = 2 * len(values) <= block.right - block.left + 1
        if is_sparse and not is_form and all(map(_REMARK.match, values)):
            near = CellBlock(block.rows[-ROWS_TO_JUDGE:], block.left, block.right)
            return y >= near.rows[0] and not any(
                area.top < y <= area.bottom for area in self._blocks.merged(near)
            )
        merge = self._blocks.merges.get(y, {}).get(block.left)
        is_wide = merge is not None and merge.right >= block.right
        is_apart = y > above + 1 and bool(self._grid.text(y, block.left))
        return (is_wide or is_apart) and len(values) == 1

    def _title_index(
        self,
        before: list[tuple[CellBlock, int]],
        own: list[tuple[CellBlock, int]],
        block: CellBlock,
    ) -> int | None:
        """The first line of the group that stands right above a table."""
        if own and not (before and before[0][1] == min(self._grid.rows)):
            return len(before)
        if not before or before[-1][1] >= block.rows[0]:
            return len(before) if own else None
        return next(i for i, (part, _) in enumerate(before) if part is before[-1][0])

    def _lines(
        self, lines: list[tuple[CellBlock, int]], title: int | None
    ) -> Iterator[tuple[int, Element]]:
        for index, (block, y) in enumerate(lines):
            line = CellBlock([y], block.left, block.right)
            text, marks = joined((self._paragraph(y, x) for x in self._blocks.columns(line)), " ")
            element: Element = Paragraph(text=text)
            if index == title and _reads_as_title(text):
                element = Heading(text=text, metadata={"level": 2, "role": "table_title"})
            if marks:
                element.metadata["marks"] = marks
            element.metadata["cell_range"] = self._area(line).name()
            yield y, element

    def _area(self, block: CellBlock) -> Area:
        columns, merges = self._blocks.columns(block), self._blocks.merged(block)
        bottom = max([block.rows[-1], *(area.bottom for area in merges)])
        right = max([columns[-1], *(area.right for area in merges)])
        return Area(block.rows[0], columns[0], bottom, right)

    def _table(self, block: CellBlock) -> Table:
        """Rows and columns in which no value starts are only spacing, and are left out."""
        pictures = self._take_pictures(block)
        columns = sorted({*self._blocks.columns(block), *(x for _, x in pictures)})
        self._budget.spend(len(block.rows) * len(columns))
        first, last = columns[0], columns[-1]
        rows = [self._grid.rows[y][first : last + 1] for y in block.rows]
        if len(columns) <= last - first:
            rows = [[row[x - first] for x in columns if x - first < len(row)] for row in rows]
        spans = _spans(self._blocks.merged(block), block.rows, columns)
        cells = self._cells(block.rows, columns, spans, pictures)
        table = Table.of(rows, header_rows=_header_rows(rows, spans), spans=spans, cells=cells)
        table.metadata["cell_range"] = self._area(block).name()
        if block.rows[-1] - block.rows[0] >= len(block.rows):
            table.metadata["sheet_rows"] = [y + 1 for y in block.rows]
        return table

    def _take_pictures(self, block: CellBlock) -> dict[Place, list[Element]]:
        """A column of pictures may have no header, and so lie just beside the values."""
        return {
            (y, x): self._pictures[y].pop(x)
            for y in (block.rows if self._pictures else ())
            for x in list(self._pictures.get(y, ()))
            if block.left - 1 <= x <= block.right + 1
        }

    def _cells(
        self,
        ys: list[int],
        columns: list[int],
        spans: list[Span],
        pictures: dict[Place, list[Element]],
    ) -> list[Cell]:
        cells = {
            (row, bisect_left(columns, x)): Cell(
                row=row, column=bisect_left(columns, x), marks=self._marks(y, x)
            )
            for row, y in enumerate(ys if self._marked else ())
            for x in self._marked.get(y, ())
            if columns[0] <= x <= columns[-1] and self._grid.text(y, x)
        }
        origins = _origins(spans) if pictures else {}
        for (y, x), held in pictures.items():
            at = bisect_left(ys, y), bisect_left(columns, x)
            row, column = at = origins.get(at, at)
            own = self._paragraph(ys[row], columns[column])
            before = cells[at].get("blocks") if at in cells else None
            blocks = before or [own] * bool(own.text)
            cells[at] = Cell(row=row, column=column, blocks=[*blocks, *held])
        return [cells[at] for at in sorted(cells)]

    def _paragraph(self, y: int, x: int) -> Paragraph:
        return Paragraph(text=self._grid.text(y, x), metadata=with_marks(self._marks(y, x)))

    def _marks(self, y: int, x: int) -> list[Mark]:
        marks = [mark.copy() for mark in self._grid.marks.get((y, x), ())]
        if url := self._grid.links.get((y, x)):
            marks.append(Mark(start=0, end=len(self._grid.text(y, x)), style="link", target=url))
        return marks


def _origins(spans: list[Span]) -> dict[Place, Place]:
    return {
        (span["row"] + down, span["column"] + across): (span["row"], span["column"])
        for span in spans
        for down in range(span["rows"])
        for across in range(span["columns"])
    }


def _reads_as_title(text: str) -> bool:
    is_sentence = text.endswith((".", "。")) and len(text) > MAX_TITLE_CHARS / 3
    is_remark = is_sentence or text.startswith("# ")
    return len(text) <= MAX_TITLE_CHARS and not is_remark and not is_figure(text)


def _spans(merges: list[Area], ys: list[int], columns: list[int]) -> list[Span]:
    spans = []
    taken: set[tuple[int, int]] = set()
    for area in sorted(merges):
        top, left = bisect_left(ys, area.top), bisect_left(columns, area.left)
        bottom, right = bisect_right(ys, area.bottom), bisect_right(columns, area.right)
        places = [(y, x) for y in range(top, bottom) for x in range(left, right)]
        if len(places) > 1 and taken.isdisjoint(places):  # only a damaged file overlaps them
            taken.update(places)
            spans.append(Span(row=top, column=left, rows=bottom - top, columns=right - left))
    return spans


def _header_rows(rows: list[list[str]], spans: list[Span]) -> int:
    """A header goes on below a cell that groups columns, and as far as its cells reach down."""
    count = 1
    for span in spans:
        if span["row"] < count:
            below = span["row"] + span["rows"]
            names = rows[below][span["column"] :][: span["columns"]] if below < len(rows) else []
            is_group = span["columns"] > 1 and all(names) and not any(map(is_figure, names))
            count = max(count, below + (is_group and len(names) > 1))
    return count if count <= MAX_HEADER_ROWS and count < len(rows) else 1
