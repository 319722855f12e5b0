"""Build text as Word's own formats hold it: a flat run of paragraphs, with marks that end cells
and rows."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from doclane.converters.common.flow.blocks import PARAGRAPH, Blocks, Role
from doclane.converters.common.flow.grid import TableBuilder
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.limits import CellBudget, check_nesting
from doclane.document.elements import Element
from doclane.outline.flow import Setting, Settings

SAME_EDGE_TWIPS = 20  # cell edges of different rows that are this close are one column's
# Each of these is a list of its own, whose items stand at its first level.
_NESTED_LIST_STYLE = re.compile(r"list (?:bullet|number) ([2-5])")
_NAMED_ROLES = {
    **dict.fromkeys(("caption", "题注"), Role("caption")),
    **dict.fromkeys(("quote", "intense quote", "quotations", "引用"), Role("quote")),
}


@dataclass(slots=True)
class CellShape:
    """A cell's right edge, and whether it is merged with a neighbour."""

    right: int = 0  # in twips
    merges_up: bool = False
    merges_left: bool = False


@dataclass(slots=True)
class RowShape:
    """A row's left edge and cells, and whether it is a header."""

    left: int = 0
    cells: list[CellShape] = field(default_factory=list)
    is_header: bool = False


@dataclass(slots=True)
class _OpenTable:
    """A table whose end has not been read yet."""

    rows: list[tuple[RowShape, list[list[Element]]]] = field(default_factory=list)
    row: list[list[Element]] = field(default_factory=list)
    cell: list[Element] = field(default_factory=list)


class Story:
    """The body, or one note, header or text box. `depth` counts the tables around a paragraph."""

    def __init__(self, budget: CellBudget) -> None:
        self.text = Blocks()
        self.setting = Setting()  # of the paragraph that is being written
        self.face = Face()
        self.settings = Settings()
        self._faces: dict[int, Face] = {}  # by the id of an element that `settings` keeps
        self._budget = budget
        self._elements: list[Element] = []
        self._tables: list[_OpenTable] = []

    def end_paragraph(self, role: Role = PARAGRAPH, depth: int = 0) -> None:
        if (element := self.text.close(role)) and not depth:
            self.settings.add(element, self.setting)
            self._faces[id(element)] = self.face
        self._reach(depth).extend(self.text.elements)
        self.text.elements.clear()

    def end_cell(self, role: Role, depth: int) -> None:
        self.end_paragraph(role, depth)
        table = self._tables[-1]
        table.row.append(table.cell)
        table.cell = []

    def end_row(self, shape: RowShape, depth: int) -> None:
        self._reach(depth)
        table = self._tables[-1]
        table.rows.append((shape, table.row))
        table.row = []

    def face_of(self, element: Element) -> Face:
        return self._faces.get(id(element), Face())

    def finish(self) -> list[Element]:
        self.end_paragraph()
        return self._elements

    def _reach(self, depth: int) -> list[Element]:
        """Open or close tables down to this depth. Returns where its paragraphs go."""
        check_nesting(depth)
        self._tables += [_OpenTable() for _ in range(depth - len(self._tables))]
        while len(self._tables) > depth:
            table = self._tables.pop()
            outside = self._tables[-1].cell if self._tables else self._elements
            if table.row:
                table.rows.append((RowShape(), table.row))
            outside += [*self._table(table), *table.cell]
        return self._tables[-1].cell if self._tables else self._elements

    def _table(self, table: _OpenTable) -> list[Element]:
        rows = [(shape, cells, _edges(shape, len(cells))) for shape, cells in table.rows]
        columns = distinct_edges([x for _, _, edges in rows for x in edges], SAME_EDGE_TWIPS)
        grid = TableBuilder(self._budget)
        for shape, cells, edges in rows:
            grid.start_row(shape.is_header)
            shapes = [*shape.cells, *(CellShape() for _ in cells[len(shape.cells) :])]
            starts = [i for i, blocks in enumerate(cells) if blocks or not shapes[i].merges_left]
            for first, following in zip(starts, [*starts[1:], len(cells)], strict=False):
                left, right = (bisect_right(columns, edges[i]) for i in (first, following))
                if shapes[first].merges_up:
                    grid.merge_up(left, cells[first], right - left)
                else:
                    grid.place(left, cells[first], 1, right - left)
        return grid.finish_or_unwrap()


def distinct_edges(edges: Sequence[int], tolerance: int) -> list[int]:
    distinct: list[int] = []
    for edge in sorted(set(edges)):
        if not distinct or edge - distinct[-1] > tolerance:
            distinct.append(edge)
    return distinct


def _edges(shape: RowShape, count: int) -> list[int]:
    """One more than there are cells, each clear of the one before whatever the file says."""
    edges = [shape.left]
    for index in range(count):
        stated = shape.cells[index].right if index < len(shape.cells) else 0
        edges.append(max(stated, edges[-1] + SAME_EDGE_TWIPS + 1))
    return edges


def paragraph_role(style_name: str, outline_level: int, item: Role | None) -> Role:
    """`outline_level` counts from 1, with 0 for body text."""
    name = style_name.partition(",")[0].strip().lower()
    if name in ("title", "标题"):
        return Role("title")
    if heading := re.fullmatch(r"(?:heading|标题) ?([1-9])", name):
        outline_level = int(heading[1])
    if outline_level and not name.startswith("toc"):
        return Role("heading", outline_level, item.label if item else "")
    if item and not item.level and (nested := _NESTED_LIST_STYLE.fullmatch(name)):
        return item._replace(level=int(nested[1]) - 1)
    return item or _NAMED_ROLES.get(name, PARAGRAPH)
