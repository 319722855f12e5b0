"""Excel 97 to 2003 workbooks, and older ones, through xlrd."""

import io
from functools import cache
from typing import Any

import olefile
import xlrd

from doclane.blame import parsing
from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.cells import Area, SheetGrid
from doclane.converters.common.grid.fonts import (
    BOLD_WEIGHT,
    PLAIN,
    CellFont,
    cell_font,
    runs_from,
    with_runs,
)
from doclane.converters.common.grid.spill import USUAL_WIDTH, Columns
from doclane.converters.common.grid.style import names_a_colour
from doclane.converters.common.grid.workbook import Workbook, add_comment
from doclane.converters.common.number_formats import BUILTIN_FORMATS, NumberFormat, number_format
from doclane.converters.common.ole.binary import number
from doclane.converters.common.unseen import UNKNOWN, WHITE, Colour, is_lost_in
from doclane.converters.detect.identify import HEAD_BYTES
from doclane.converters.xls.drawings import Drawings
from doclane.converters.xls.xml2003 import read_xml_workbook
from doclane.document import Document
from doclane.errors import DoclaneError

_BOF, _EOF, _IGNORED_RECORD = 0x809, 0x0A, b"\xff\0"
_NAME_RECORDS = (0x17, 0x18, 0x23, 0x1AE)  # names, and the sheets and books that they refer to
_SOLID = 1  # a fill's pattern
_BEFORE_XML = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # byte order marks and white space


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with file.path.open("rb") as stream:
        if stream.read(HEAD_BYTES).lstrip(_BEFORE_XML).startswith(b"<"):
            read_xml_workbook(file, document)
            return
    document.source.engine = "xlrd"
    with parsing():
        book = _open(file)
    try:
        workbook = Workbook(file, document, book.nsheets)
        drawings = Drawings(book, document, file.options.images)
        drawings.warn_of_chart_sheets()
        cells = _Cells(book)
        for index, name in enumerate(book.sheet_names()):
            with parsing():
                sheet = book.sheet_by_index(index)
            if workbook.wants(index + 1, name, bool(sheet.visibility)):
                workbook.budget.spend(sum(map(sheet.row_len, range(sheet.nrows))))
                grid = cells.grid(sheet)
                _attach(sheet, grid)
                drawings.read(index, grid)
                workbook.add(index + 1, name, grid)
            if book.on_demand:
                book.unload_sheet(index)
    finally:
        book.release_resources()


def _records(file: InputFile) -> bytes:
    """xlrd's own reader of containers refuses some that Excel opens, and loops on a bad chain."""
    if not olefile.isOleFile(str(file.path)):  # before Excel 5 there was none
        return file.path.read_bytes()
    with parsing(), olefile.OleFileIO(str(file.path)) as container:
        name = "Workbook" if container.exists("Workbook") else "Book"
        return bytes(container.openstream(name).read())  # xlrd notices if records are missing


def _without_names(records: bytes) -> bytes:
    """xlrd works out the formula of each defined name, and fails on some. No cell needs them."""
    if number(records, 0, 2) != _BOF:
        return records
    kept, position = bytearray(records), 0
    while position + 4 <= len(kept) and (kind := number(records, position, 2)) != _EOF:
        if kind in _NAME_RECORDS:
            kept[position : position + 2] = _IGNORED_RECORD
        position += 4 + number(records, position + 2, 2)
    return bytes(kept)


def _open(file: InputFile) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=_without_names(_records(file)),
            logfile=io.StringIO(),  # or its remarks go to standard output
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            encoding_override=file.options.encoding,
        )
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        detail = f"'{file.name}' is encrypted. Set 'password', or save it without one."
        raise DoclaneError("password_required", detail) from None


class _Cells:
    """Turns xlrd's sheets into grids of displayed values."""

    def __init__(self, book: Any) -> None:
        self._book = book
        stated = {entry.format_key: entry.format_str for entry in book.format_list}
        self._codes = BUILTIN_FORMATS | stated
        self._style = cache(self._read_style)
        self._fonts = {
            index: cell_font(font.name, bool(font.struck_out), font.escapement)
            for index, font in enumerate(book.font_list)
        }
        self._grounds = dict(enumerate(map(self._ground, book.xf_list)))
        self._unseen = {i for i, style in enumerate(book.xf_list) if self._is_unseen(style)}
        self._has_marks = any(font != PLAIN for font in self._fonts.values())

    def grid(self, sheet: Any) -> SheetGrid:
        grid, columns = SheetGrid(), self._columns(sheet)
        for y in range(sheet.nrows):
            row = [
                self._display(kind, value, sheet.cell_xf_index(y, x)) if value != "" else ""
                for x, (kind, value) in enumerate(
                    zip(sheet.row_types(y), sheet.row_values(y), strict=True)
                )
            ]
            if self._unseen:
                places = ((y, x) for x, text in enumerate(row) if text)
                grid.unseen += (
                    place
                    for place in places
                    if sheet.cell_xf_index(*place) in self._unseen
                    and place not in sheet.rich_text_runlist_map
                    and not self._shows_beside(sheet, columns, row, *place)
                )
            if self._has_marks:
                row = [
                    text and self._in_font(sheet, grid, y, x, text) for x, text in enumerate(row)
                ]
            if grid.put_row(y, row):
                first = next(x for x, text in enumerate(row) if text)
                if self._style(sheet.cell_xf_index(y, first))[1]:
                    grid.bold_rows.add(y)
        return grid

    def _is_unseen(self, style: Any) -> bool:
        """Whether its font has the colour of its fill, or is white on none."""
        fonts, ground = self._book.font_list, self._ground(style)
        if style.font_index >= len(fonts):
            return False
        is_lost = is_lost_in(self._colour(fonts[style.font_index].colour_index), ground)
        return is_lost and not names_a_colour(self._codes.get(style.format_key) or "")

    def _ground(self, style: Any) -> Colour:
        if (pattern := style.background.fill_pattern) == _SOLID:
            return self._colour(style.background.pattern_colour_index)
        return UNKNOWN if pattern else WHITE

    def _columns(self, sheet: Any) -> Columns:
        columns = Columns(
            sheet.standardwidth / 256 if sheet.standardwidth else sheet.defcolwidth or USUAL_WIDTH
        )
        for x, column in sorted(sheet.colinfo_map.items()):
            width = 0 if column.hidden else column.width / 256
            columns.add(x, x, width, self._grounds.get(column.xf_index, UNKNOWN))
        return columns

    def _shows_beside(self, sheet: Any, columns: Columns, row: list[str], y: int, x: int) -> bool:
        def ground(at: int) -> Colour:
            if at < len(row):
                return self._grounds.get(sheet.cell_xf_index(y, at), UNKNOWN)
            if (line := sheet.rowinfo_map.get(y)) and line.has_default_xf_index:
                return self._grounds.get(line.xf_index, UNKNOWN)
            return columns.ground(at)

        return sheet.cell_type(y, x) == xlrd.XL_CELL_TEXT and columns.shows_beside(row, x, ground)

    def _colour(self, index: int) -> Colour:
        rgb = self._book.colour_map.get(index)
        return int.from_bytes(bytes(rgb)) if rgb else UNKNOWN

    def _in_font(self, sheet: Any, grid: SheetGrid, y: int, x: int, text: str) -> str:
        if starts := sheet.rich_text_runlist_map.get((y, x)):
            fonts = [(start, self._fonts.get(index, PLAIN)) for start, index in starts]
            text = with_runs(text, runs_from(sheet.cell_value(y, x), fonts))
        return grid.in_font((y, x), text, self._style(sheet.cell_xf_index(y, x))[2])

    def _display(self, kind: int, value: Any, style: int) -> str:
        if kind == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if value else "FALSE"
        if kind == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(value, "#N/A"))
        shown = self._style(style)[0]
        if kind == xlrd.XL_CELL_TEXT:
            return shown.text(value.replace("\r\n", "\n").strip())
        return shown.number(value)

    def _read_style(self, index: int) -> tuple[NumberFormat, bool, CellFont]:
        """The number format, whether the font is bold, and the font."""
        styles, fonts = self._book.xf_list, self._book.font_list
        if not 0 <= index < len(styles):
            return number_format("General"), False, PLAIN
        style = styles[index]
        bold = style.font_index < len(fonts) and fonts[style.font_index].weight >= BOLD_WEIGHT
        code = self._codes.get(style.format_key) or "General"
        font = self._fonts.get(style.font_index, PLAIN)
        return number_format(code, bool(self._book.datemode)), bold, font


def _attach(sheet: Any, grid: SheetGrid) -> None:
    grid.merges += [Area(y, x, below - 1, after - 1) for y, below, x, after in sheet.merged_cells]
    for link in sheet.hyperlink_list:
        if link.type == "url" and link.url_or_path:
            url = link.url_or_path + (f"#{link.textmark}" if link.textmark else "")
            grid.link(Area(link.frowx, link.fcolx, link.lrowx, link.lcolx), url)
    for (y, x), note in sheet.cell_note_map.items():
        add_comment(grid, y, x, note.text, note.author)
