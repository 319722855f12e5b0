"""Excel's binary workbooks, through calamine, which gives values but not their number formats."""

from datetime import datetime, timedelta

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.cells import Area, SheetGrid
from doclane.converters.common.grid.workbook import Workbook
from doclane.converters.common.number_formats import number_format
from doclane.document import Document
from doclane.errors import DoclaneError

_UNREAD_PARTS = {"xl/comments1.bin": "comments", "xl/drawings/drawing1.xml": "charts or pictures"}


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    document.source.engine = "calamine"
    with Archive(file.path) as package:
        for kind in (kind for part, kind in _UNREAD_PARTS.items() if part in package):
            message = f"The workbook has {kind}, which were not read. Save it as xlsx to get them."
            document.warn("unreadable_part", message)
    # From a stream, since calamine would go by a path's extension.
    with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        workbook = Workbook(file, document, len(book.sheets_metadata))
        for number, entry in enumerate(book.sheets_metadata, 1):
            if not workbook.wants(number, entry.name, entry.visible != SheetVisibleEnum.Visible):
                continue
            grid = SheetGrid()
            if entry.typ == SheetTypeEnum.WorkSheet:
                sheet = _load(book, number, entry.name)
                workbook.budget.spend(sheet.height * sheet.width)
                _fill(grid, sheet)
            workbook.add(number, entry.name, grid)


def _load(book: CalamineWorkbook, number: int, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_index(number - 1, load_merged_cells=True)
    except CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        detail = f"The cells of '{name}' lie too far apart. Save the workbook as xlsx."
        raise DoclaneError("too_large", detail) from None


def _fill(grid: SheetGrid, sheet: CalamineSheet) -> None:
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python(preserve_errors=True)
    for y in range(len(rows)):
        grid.put_row(top + y, [""] * left + [_shown(value) for value in rows[y]])
    grid.merges += [Area(*first, *last) for first, last in sheet.merged_cell_ranges]


def _shown(value: object) -> str:
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return number_format("General").number(value)
        case CellError():
            return value.value
        case datetime():
            return value.isoformat(" ", "seconds")
        case timedelta():
            return number_format("[h]:mm:ss").number(value / timedelta(days=1))
    return str(value).replace("\r\n", "\n").strip()
