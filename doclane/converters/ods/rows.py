"""Read the rows of one ods sheet into a grid. Runs of empty cells and rows are only counted."""

import re

from doclane.converters.common.archive import Archive, Node
from doclane.converters.common.grid.cells import AFTER_ALL_CELLS, Area, Place, SheetGrid
from doclane.converters.common.grid.workbook import Workbook, add_comment
from doclane.converters.common.odf.content import MAX_SPACES, Content
from doclane.converters.common.odf.names import DRAW, HREF, OFFICE, TABLE, TEXT
from doclane.converters.common.odf.styles import OdfStyles
from doclane.document.elements import Element, Paragraph

ROW_COST = 20  # a repeated row takes as much memory as this many cells, on top of its own

_PARAGRAPH, _FORMULA = f"{TEXT}p", f"{TABLE}formula"
_REPEATS, _COLUMNS, _ROWS = (
    f"{TABLE}number-{what}" for what in ("columns-repeated", "columns-spanned", "rows-spanned")
)
_VALUES = tuple(f"{OFFICE}{kind}value" for kind in ("string-", "date-", "time-", "boolean-", ""))
_SILENT = frozenset({f"{TEXT}ruby-text", f"{OFFICE}annotation"})
_HYPERLINK = re.compile(r'[\w:]*=\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*[;)]')


class RowReader:
    """Reads the rows of one sheet into its grid."""

    def __init__(self, archive: Archive, workbook: Workbook, bold: set[str]) -> None:
        self.grid = SheetGrid()
        self.y = 0
        self._workbook, self._bold = workbook, bold
        self._frames = Content(archive, OdfStyles([]), workbook.document, workbook.options.images)
        self._comments: list[tuple[int, Node]] = []

    def read_row(self, node: Node) -> None:
        budget, row, x = self._workbook.budget, list[str](), 0
        for cell in node:
            repeats = _count(cell, _REPEATS) if _REPEATS in cell.attrib else 1
            if text := self._read_cell(cell, x):
                if not row and cell.get(f"{TABLE}style-name") in self._bold:
                    self.grid.bold_rows.add(self.y)
                if repeats == 1 and x == len(row):
                    row.append(text)
                else:
                    budget.spend(x + repeats - len(row))
                    row += [""] * (x - len(row)) + [text] * repeats
            x += repeats
        repeats = _count(node, f"{TABLE}number-rows-repeated")
        if row:
            budget.spend((len(row) + ROW_COST) * repeats if repeats > 1 else len(row))
            for y in range(self.y, self.y + repeats):
                self.grid.rows[y] = row.copy()
        while self._comments:
            x, note = self._comments.pop(0)
            add_comment(self.grid, self.y, x, _paragraphs(note), note.findtext("{*}creator") or "")
        self.y += repeats

    def read_shapes(self, shapes: Node) -> None:
        """Those that are anchored to the page have no cell, and follow all the cells."""
        for shape in shapes:
            self._read_shape(shape, AFTER_ALL_CELLS)

    def _read_cell(self, cell: Node, x: int) -> str:
        lines = []
        for child in cell:
            if child.tag == _PARAGRAPH:
                lines.append(self._read_paragraph(child, x) if len(child) else child.text or "")
            elif child.tag == f"{OFFICE}annotation":
                self._comments.append((x, child))
            elif str(child.tag).startswith(DRAW):
                self._read_shape(child, (self.y, x))
            else:
                lines.append(_paragraphs(child))
        # Some libraries write the value without its display.
        text = "\n".join(lines) if lines else next(filter(None, map(cell.get, _VALUES)), None)
        names = cell.keys()
        if _FORMULA in names:
            if text is None and cell.get(f"{OFFICE}value-type") != "string":
                self.grid.uncalculated.append((self.y, x))
            if link := _HYPERLINK.match(cell.get(_FORMULA, "")):
                self.grid.links[self.y, x] = link[1]
        if _COLUMNS in names or _ROWS in names:
            bottom, right = self.y + _count(cell, _ROWS) - 1, x + _count(cell, _COLUMNS) - 1
            self.grid.merges.append(Area(self.y, x, bottom, right))
        return text.strip() if text else ""

    def _read_paragraph(self, paragraph: Node, x: int) -> str:
        for link in paragraph.iter(f"{TEXT}a"):
            if not link.get(HREF, "#").startswith("#"):
                self.grid.links.setdefault((self.y, x), link.get(HREF, ""))
        return _text(paragraph)

    def _read_shape(self, shape: Node, place: Place) -> None:
        elements: list[Element] = []
        for frame in list(shape.iter(f"{DRAW}frame")):
            if frame.find(f"{DRAW}text-box") is None:
                elements += self._frames.read([frame])
                frame.clear()
        if text := _paragraphs(shape):
            elements.append(Paragraph(text=text, metadata={"role": "text_box"}))
        self.grid.attach(place, elements)


def _count(node: Node, attribute: str) -> int:
    return max(int(node.get(attribute) or 1), 1)


def _paragraphs(node: Node) -> str:
    return "\n".join(map(_text, node.iter(_PARAGRAPH, f"{TEXT}h"))).strip()


def _text(node: Node) -> str:
    parts = [node.text or ""]
    for child in node:
        if child.tag == f"{TEXT}s":
            parts.append(" " * min(_count(child, f"{TEXT}c"), MAX_SPACES))
        elif child.tag in (f"{TEXT}tab", f"{TEXT}line-break"):
            parts.append(" " if child.tag == f"{TEXT}tab" else "\n")
        elif isinstance(child.tag, str) and child.tag not in _SILENT:
            parts.append(_text(child))
        parts.append(child.tail or "")
    return "".join(parts)
