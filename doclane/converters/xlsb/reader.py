"""Excel's binary workbooks ([MS-XLSB]).

The libraries that read them give values without their number formats, so that 15% would be 0.15.
"""

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.cells import Area, SheetGrid
from doclane.converters.common.grid.printed import add_printed
from doclane.converters.common.grid.workbook import Workbook, add_comment
from doclane.converters.common.ooxml.package import Package
from doclane.converters.common.ooxml.part import Conversion, Part
from doclane.converters.common.ooxml.sheet_drawing import SheetPart, read_drawing
from doclane.converters.common.values import unpacked
from doclane.converters.xlsb.cells import CELLS, Cells
from doclane.converters.xlsb.records import records, string
from doclane.document import Document

ROWS_PER_REPORT = 10_000
_ROW, _SETTINGS, _SHEET, _MERGE, _LINK, _OBJECT = 0, 153, 156, 176, 494, 639
_PRINTED = 479
_RULES = (461, 1046)  # conditional formats, old and new
_AUTHOR, _COMMENT, _COMMENT_TEXT = 632, 635, 637


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with Package(file.path) as package:
        conversion = Conversion(package, file, document)
        book = _part(conversion, package.main_part())
        entries = list(records(package.read(book.name)))
        sheets = [body for kind, body in entries if kind == _SHEET]
        date1904 = any(kind == _SETTINGS and unpacked("B", body)[0] & 1 for kind, body in entries)
        workbook = Workbook(file, document, len(sheets))
        styles, strings = _related(book, "styles"), _related(book, "sharedStrings")
        cells = Cells(styles, strings, date1904, workbook.budget)
        if book.id_of("richValueRel"):
            message = "Pictures that are placed in cells were not read. Save the file as xlsx."
            document.warn("unreadable_part", message)
        for number, body in enumerate(sheets, 1):
            id, offset = string(body, 8)
            name = string(body, offset)[0]
            if not workbook.wants(number, name, hidden=bool(body[0])):
                continue
            conversion.page = number
            if (part := book.target(id)) and part in package:
                grid = _read_sheet(_part(conversion, part), cells, workbook, number)
                workbook.add(number, name, grid)
            else:
                conversion.warn("unreadable_part", f"The sheet '{name}' is missing from the file.")


def _part(conversion: Conversion, name: str) -> Part:
    """A binary part has no XML, but it has relationships."""
    return SheetPart(conversion, name, etree.Element("binary"))


def _related(part: Part, kind: str) -> bytes:
    id = part.id_of(kind)
    return (part.data(id, f"{kind} part") if id else None) or b""


def _read_sheet(sheet: Part, cells: Cells, workbook: Workbook, number: int) -> SheetGrid:
    grid, y, x = SheetGrid(), 0, -1
    has_rules = False
    data = sheet.conversion.package.read(sheet.name)
    for kind, body in records(data):
        if kind in CELLS:
            x = cells.put(grid, y, x, kind, body)
        elif kind == _ROW:
            y, x = int.from_bytes(body[:4], "little"), -1
            if y % ROWS_PER_REPORT == 0:
                workbook.report(number)
        elif kind == _MERGE:
            grid.merges.append(_area(body))
        elif kind == _LINK:
            _read_link(sheet, grid, body)
        elif kind == _PRINTED:
            header, offset = string(body, 2)
            add_printed(grid, header, string(body, offset)[0])
        elif kind in _RULES:
            has_rules = True
        elif kind == _OBJECT:
            message = "A file that is embedded in the sheet was not read."
            sheet.conversion.warn("embedded_object", message)
    if has_rules or any(map(sheet.id_of, ("table", "pivotTable", "image"))):
        grid.unseen.clear()  # a style is not all that colours these cells
    if grid.unseen:
        cells.keep_spilled(grid, data)
    _read_comments(_related(sheet, "comments"), grid)
    read_drawing(sheet, grid)
    return grid


def _read_link(sheet: Part, grid: SheetGrid, body: bytes) -> None:
    id, offset = string(body, 16)
    url, fragment = sheet.url(id), string(body, offset)[0]
    if url and not url.startswith("#"):
        grid.link(_area(body), f"{url}#{fragment}" if fragment else url)


def _read_comments(part: bytes, grid: SheetGrid) -> None:
    authors: dict[int, str] = {}
    author, area = "", Area(0, 0, 0, 0)
    for kind, body in records(part):
        if kind == _AUTHOR:
            authors[len(authors)] = string(body, 0)[0]
        elif kind == _COMMENT:
            author, area = authors.get(int.from_bytes(body[:4], "little"), ""), _area(body[4:])
        elif kind == _COMMENT_TEXT:
            add_comment(grid, area.top, area.left, string(body, 1)[0], author)


def _area(body: bytes) -> Area:
    top, bottom, left, right = unpacked("<4I", body)
    return Area(top, left, bottom, right)
