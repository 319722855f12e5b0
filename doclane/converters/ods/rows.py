"""Read the rows of one ods sheet into a grid. Runs of empty cells and rows are only counted."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from doclane.converters.common.archive import Archive, Node
from doclane.converters.common.grid.cells import (
    AFTER_ALL_CELLS,
    MAX_ROW_POINTS,
    Area,
    Place,
    SheetGrid,
    middle_row,
    parse_area,
)
from doclane.converters.common.grid.fonts import PLAIN, CellFont, with_runs
from doclane.converters.common.grid.spill import USUAL_WIDTH, Columns, Stretches
from doclane.converters.common.grid.workbook import Workbook, add_comment
from doclane.converters.common.odf.content import MAX_SPACES, Content
from doclane.converters.common.odf.forms import control_texts
from doclane.converters.common.odf.names import DRAW, HREF, OFFICE, SVG, TABLE, TEXT, points
from doclane.converters.common.odf.styles import OdfStyle, OdfStyles
from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.converters.common.unseen import Colour
from doclane.converters.common.values import whole_number
from doclane.converters.ods.colours import cell_ground
from doclane.document.elements import Element, Paragraph

BOX_POINTS, USUAL_ROW_POINTS, DIGIT_POINTS = 12, 13, 5.6
ROW_COST = 20  # a repeated row takes as much memory as this many cells, on top of its own

_SHAPES, _COLUMN, _STYLE = f"{TABLE}shapes", f"{TABLE}table-column", f"{TABLE}style-name"
_RULES = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}conditional-formats"
BESIDE_ROWS = (f"{OFFICE}forms", _SHAPES, _COLUMN, _RULES)
_DEFAULT_STYLE = f"{TABLE}default-cell-style-name"
_PARAGRAPH, _FORMULA = f"{TEXT}p", f"{TABLE}formula"
_SPAN = f"{_PARAGRAPH}/{TEXT}span"
_REPEATS, _COLUMNS, _ROWS = (
    f"{TABLE}number-{what}" for what in ("columns-repeated", "columns-spanned", "rows-spanned")
)
_VALUES = tuple(f"{OFFICE}{kind}value" for kind in ("string-", "date-", "time-", "boolean-", ""))
_SILENT = frozenset({f"{TEXT}ruby-text", f"{OFFICE}annotation"})
_HYPERLINK = re.compile(r'[\w:]*=\s*HYPERLINK\(\s*"([^"#][^"]*)"\s*[;)]')


class RowReader:
    """Reads the rows of one sheet into its grid."""

    def __init__(
        self, archive: Archive, workbook: Workbook, styles: OdfStyles, unseen_styles: set[str]
    ) -> None:
        self.grid = SheetGrid()
        self.y = 0
        self._workbook, self._styles = workbook, styles
        self._unseen_styles = unseen_styles
        self._controls: dict[str, str] = {}
        self._columns = Columns()
        self._ground = cache(lambda name: cell_ground(styles.lineage("table-cell", name)))
        self._column_ends = [0]
        self._column_styles: list[str] = []
        self._column_widths: list[float] = []
        self._loose: list[tuple[float, float, str]] = []  # controls, by middle and left, in points
        self._depth = 0.0  # how far down the sheet the rows have come, while any of those waits
        self._frames = Content(archive, OdfStyles([]), workbook.document, workbook.file)
        self._comments: list[tuple[int, Node]] = []

    def read_row(self, node: Node) -> None:
        budget, row, x = self._workbook.budget, list[str](), 0
        unseen_before = len(self.grid.unseen)
        for cell in node:
            repeats = _count(cell, _REPEATS) if _REPEATS in cell.attrib else 1
            if text := self._read_cell(cell, x):
                name = cell.get(_STYLE) or node.get(_DEFAULT_STYLE) or self._column_style(x)
                style = self._styles.get("table-cell", name)
                if name in self._unseen_styles:
                    self._note_unseen(cell, x, repeats)
                if not row and "bold" in style.marks_on:
                    self.grid.bold_rows.add(self.y)
                if (font := _font(style)) != PLAIN or cell.find(_SPAN) is not None:
                    budget.spend(repeats - 1)
                    text = self._in_font(cell, range(x, x + repeats), text, font)
                if repeats == 1 and x == len(row):
                    row.append(text)
                else:
                    budget.spend(x + repeats - len(row))
                    row += [""] * (x - len(row)) + [text] * repeats
            x += repeats
        self._keep_spilled(node, row, unseen_before)
        repeats = _count(node, f"{TABLE}number-rows-repeated")
        if row:
            budget.spend((len(row) + ROW_COST) * repeats if repeats > 1 else len(row))
            for y in range(self.y, self.y + repeats):
                self.grid.rows[y] = row.copy()
            if repeats > 1:
                self._repeat_looks(len(row), repeats)
        while self._comments:
            x, note = self._comments.pop(0)
            add_comment(self.grid, self.y, x, _paragraphs(note), note.findtext("{*}creator") or "")
        if self._loose:
            self._place_controls(node, repeats)
        self.y += repeats

    def read_other(self, node: Node) -> None:
        """One of `BESIDE_ROWS`. Shapes that are anchored to the page follow all the cells."""
        if node.tag == _COLUMN:
            self._column_ends.append(self._column_ends[-1] + _count(node, _REPEATS))
            self._column_widths.append(
                self._styles.get("table-column", node.get(_STYLE, "")).extent
            )
            self._column_styles.append(node.get(_DEFAULT_STYLE, ""))
            first, end = self._column_ends[-2:]
            width = self._column_widths[-1] / DIGIT_POINTS or USUAL_WIDTH
            self._columns.add(first, end - 1, width, self._ground(self._column_styles[-1]))
        elif node.tag == _SHAPES:
            for shape in node:
                self._read_shape(shape, AFTER_ALL_CELLS)
        elif node.tag == _RULES:
            self.grid.unseen.clear()  # a style is not all that colours these cells
        else:
            self._controls |= control_texts(node)

    def _place_controls(self, row: Node, repeats: int) -> None:
        """A control that is anchored to the page is in the cell that it lies over."""
        height = self._styles.get("table-row", row.get(_STYLE, "")).extent or USUAL_ROW_POINTS
        top, self._depth = self._depth, self._depth + height * repeats
        for middle, left, text in self._loose:
            if middle < self._depth:
                y = self.y + max(int((middle - top) / height), 0)
                self.grid.boxes.append(((y, self._column_at(left)), text))
        self._loose = [control for control in self._loose if control[0] >= self._depth]

    def _column_at(self, left: float) -> int:
        for (start, end), width in zip(
            pairwise(self._column_ends), self._column_widths, strict=True
        ):
            if width and left < width * (end - start):
                return start + max(int(left / width), 0)
            left -= width * (end - start)
        return self._column_ends[-1]

    def finish(self) -> SheetGrid:
        self.grid.attach(AFTER_ALL_CELLS, [Paragraph(text=text) for _, _, text in self._loose])
        return self.grid

    def _column_style(self, x: int) -> str:
        index = bisect_right(self._column_ends, x) - 1
        return self._column_styles[index] if index < len(self._column_styles) else ""

    def _in_font(self, cell: Node, columns: range, text: str, font: CellFont) -> str:
        if cell.find(_SPAN) is not None:
            text = with_runs(text, list(self._runs(cell, font)))
        for x in columns[1:]:
            self.grid.in_font((self.y, x), text, font)
        return self.grid.in_font((self.y, columns[0]), text, font)

    def _runs(self, cell: Node, font: CellFont) -> Iterator[tuple[str, CellFont]]:
        for paragraph in cell.iterchildren(_PARAGRAPH):
            yield "\n", PLAIN
            yield paragraph.text or "", font
            for child in paragraph:
                style = self._styles.get("text", child.get(f"{TEXT}style-name", ""))
                yield _child_text(child), _font(style, font)
                yield child.tail or "", font

    def _note_unseen(self, cell: Node, x: int, repeats: int) -> None:
        """Spans and links have colours of their own."""
        if next(cell.iter(f"{TEXT}span", f"{TEXT}a"), None) is None:
            self._workbook.budget.spend(repeats - 1)
            self.grid.unseen += ((self.y, x + right) for right in range(repeats))

    def _keep_spilled(self, node: Node, row: list[str], start: int) -> None:
        """Of the unseen values from `start` on, a text may run on over a cell of another colour."""
        if len(self.grid.unseen) == start:
            return
        cells, x = Stretches[Node | None](), 0
        for cell in node:
            cells.add(x, (x := x + _count(cell, _REPEATS)) - 1, cell)

        def ground(x: int) -> Colour:
            cell = cells.get(x, None)
            name = (None if cell is None else cell.get(_STYLE)) or node.get(_DEFAULT_STYLE)
            return self._ground(name) if name else self._columns.ground(x)

        def shows(x: int) -> bool:
            cell = cells.get(x, None)
            is_text = cell is None or cell.get(f"{OFFICE}value-type", "string") == "string"
            return is_text and self._columns.shows_beside(row, x, ground)

        self.grid.unseen[start:] = [(y, x) for y, x in self.grid.unseen[start:] if not shows(x)]

    def _repeat_looks(self, width: int, repeats: int) -> None:
        unseen = [x for y, x in self.grid.unseen[-width:] if y == self.y]
        self.grid.unseen += ((self.y + down, x) for x in unseen for down in range(1, repeats))
        for x in range(width):
            if marks := self.grid.marks.get((self.y, x)):
                self.grid.marks.update({(self.y + down, x): marks for down in range(repeats)})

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
        end = parse_area(shape.get(f"{TABLE}end-cell-address", "").rpartition(".")[2])
        height = points(shape.get(f"{SVG}height")) or 1
        share = (points(shape.get(f"{TABLE}end-y")) or 0) / height
        if control := self._controls.get(shape.get(f"{DRAW}control", "")):
            if place == AFTER_ALL_CELLS:
                left, top = (points(shape.get(f"{SVG}{axis}")) or 0 for axis in "xy")
                self._loose.append((top + height / 2, left + BOX_POINTS / 2, control))
            else:
                y = middle_row(place[0], end.top, share) if end else place[0]
                self.grid.boxes.append(((y, place[1]), control))
            return
        row = place[0] if height <= MAX_ROW_POINTS else None
        elements: list[Element] = []
        for frame in list(shape.iter(f"{DRAW}frame")):
            if frame.find(f"{DRAW}text-box") is None:
                elements += self._frames.read([frame])
                frame.clear()
        if text := _paragraphs(shape):
            elements.append(Paragraph(text=text, metadata={"role": "text_box"}))
        if end and place != AFTER_ALL_CELLS:
            row = self.grid.row_holding(place, end.top, share)
        self.grid.attach(place, elements, None if place == AFTER_ALL_CELLS else row)


@lru_cache(maxsize=1024)
def _font(style: OdfStyle, outer: CellFont = PLAIN) -> CellFont:
    marks = ({*outer.marks} | style.marks_on) - style.marks_off
    name = style.font or outer.symbols
    kept = tuple(sorted(marks & {"strike", "sup", "sub"}))
    return CellFont(kept, name if name in SYMBOL_FONTS else "")


def _count(node: Node, attribute: str) -> int:
    return max(whole_number(node.get(attribute) or "1"), 1)


def _paragraphs(node: Node) -> str:
    return "\n".join(map(_text, node.iter(_PARAGRAPH, f"{TEXT}h"))).strip()


def _text(node: Node) -> str:
    return "".join([node.text or "", *(_child_text(child) + (child.tail or "") for child in node)])


def _child_text(child: Node) -> str:
    if child.tag == f"{TEXT}s":
        return " " * min(_count(child, f"{TEXT}c"), MAX_SPACES)
    if child.tag in (f"{TEXT}tab", f"{TEXT}line-break"):
        return " " if child.tag == f"{TEXT}tab" else "\n"
    return _text(child) if isinstance(child.tag, str) and child.tag not in _SILENT else ""
