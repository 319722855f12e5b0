"""Excel workbooks: xlsx, with its macro, template and Strict forms."""

from functools import partial

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Node
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.cells import SheetGrid
from doclane.converters.common.grid.workbook import Workbook
from doclane.converters.common.ooxml.markup import ON
from doclane.converters.common.ooxml.package import Package
from doclane.converters.common.ooxml.part import Conversion, Part
from doclane.converters.common.ooxml.sheet_drawing import SheetPart, read_drawing
from doclane.converters.common.ooxml.theme import Theme
from doclane.converters.xlsx.cell_pictures import CellPictures
from doclane.converters.xlsx.cells import CellReader
from doclane.converters.xlsx.colours import surely_unseen
from doclane.converters.xlsx.notes import read_notes, relationship_id
from doclane.converters.xlsx.spill import shown_beside
from doclane.converters.xlsx.stream import Batches
from doclane.converters.xlsx.strings import clean, shared_strings
from doclane.converters.xlsx.styles import XlsxStyles
from doclane.document import Document


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with Package(file.path) as package:
        book = Part(Conversion(package, file, document), package.main_part())
        sheets = book.root.findall("{*}sheets/{*}sheet")
        workbook = Workbook(file, document, len(sheets))
        reader = _SheetReader(book, workbook)
        for number, sheet in enumerate(sheets, 1):
            name = clean(sheet.get("name", ""))
            if not workbook.wants(number, name, sheet.get("state", "visible") != "visible"):
                continue
            book.conversion.page = number
            part = book.target(relationship_id(sheet))
            if part and part in package:
                workbook.add(number, name, reader.read(part, number))
            else:
                message = f"The sheet '{name}' is missing from the file."
                document.warn("unreadable_part", message, number)


class _SheetReader:
    """Reads a worksheet with the parts that belong to it."""

    def __init__(self, book: Part, workbook: Workbook) -> None:
        self._book, self._workbook = book, workbook
        self._package = book.conversion.package
        strings = self._package.related(book.name, "sharedStrings")
        self._strings = shared_strings(self._package, strings)
        styles = book.related("styles")
        from_1904 = _is_set(book.root, "workbookPr", "date1904")
        self._styles = XlsxStyles(styles.root if styles else None, from_1904, Theme(book))
        self._cell_pictures = CellPictures(book)

    def read(self, name: str, number: int) -> SheetGrid:
        batches = Batches(self._package, name, "sheetData", "row")
        cells = CellReader(self._strings, self._styles, self._workbook.budget)
        cells.read(batches, partial(self._workbook.report, number))
        grid = cells.grid
        # Libraries that cannot calculate store 0 for every formula, and ask for a calculation.
        if not cells.has_other_results and _is_set(self._book.root, "calcPr", "fullCalcOnLoad"):
            grid.uncalculated += cells.zero_formulas
        sheet = SheetPart(self._book.conversion, name, batches.frame())
        grid.unseen = surely_unseen(grid.unseen, sheet)
        if grid.unseen:
            shown = shown_beside(cells.unseen_texts, grid, sheet.root, batches, self._styles)
            grid.unseen = [place for place in grid.unseen if place not in shown]
        for place, key in cells.pictures:
            self._cell_pictures.put(key, place, grid)
        read_notes(self._book, sheet, grid)
        read_drawing(sheet, grid)
        return grid


def _is_set(root: Node, tag: str, attribute: str) -> bool:
    return any(node.get(attribute) in ON for node in root.iterchildren(f"{{*}}{tag}"))
