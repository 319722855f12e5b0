"""Write each table as a sheet. Amounts become numbers, and nothing becomes a formula."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from unicodedata import east_asian_width

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from doclane.converters.options import ConvertOptions
from doclane.document import Document, Notice
from doclane.document.elements import Table
from doclane.document.units import UNIT
from doclane.engines.libreoffice.same_bytes import settle_zip
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.chunk.labels import Label, subjects_of
from doclane.operations.convert import converted
from doclane.operations.export.amounts import column_amounts
from doclane.operations.export.content import SAVED_AT, shown, xml_text

# Excel's limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL, MAX_NAME = 1_048_576, 16_384, 32_767, 31
WIDTHS = (8, 60)  # characters
SAMPLED_ROWS = 200

_NOT_IN_NAMES = re.compile(r"[\\/*?:\[\]'\s]+")
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read it as another character
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_BOLD, _SHADED = Font(name="Calibri", size=11, bold=True), PatternFill("solid", fgColor="F2F2F2")


def export(work: Work, options: ConvertOptions, target: Path) -> list[Notice]:
    document = converted(work, options)
    texts = {element.id: element.text for element in document.elements}
    tables = [element for element in shown(document) if isinstance(element, Table)]
    labels = {subject.element.id: subject.labels for subject in subjects_of(document.elements)}
    book = Workbook()
    if tables:
        book.remove(book.active)
    else:
        document.warn("no_tables", "The document has no table, so the workbook is empty.")
    taken = {"history"}  # Excel keeps this name for itself
    for number, table in enumerate(tables, 1):
        work.progress.report("tables", number - 1, len(tables))
        about = table.metadata.get("caption") or table.parent or ""
        wanted = table.metadata.get("sheet") or texts.get(about, "")
        sheet = book.create_sheet(_free_name(wanted, number, taken))
        _fill(sheet, table, document)
        _add_labels(sheet, len(table.metadata.get("rows", ())), labels.get(table.id, ()))
    book.properties.creator = None
    book.properties.created = book.properties.modified = SAVED_AT
    ExcelWriter(book, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED)).save()
    settle_zip(target)
    return document.warnings


def _free_name(wanted: str, number: int, taken: set[str]) -> str:
    stem = _NOT_IN_NAMES.sub(" ", xml_text(wanted)).strip() or f"Table {number}"
    name, repeat = _cut(stem, MAX_NAME), 1
    while name.lower() in taken:
        repeat += 1
        name = _cut(stem, MAX_NAME - len(f" ({repeat})")) + f" ({repeat})"
    taken.add(name.lower())
    return name


def _cut(text: str, units: int) -> str:
    """Excel counts in UTF-16 units."""
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")


def _fill(sheet: Worksheet, table: Table, document: Document) -> None:
    rows, header_rows = table.metadata.get("rows", []), table.metadata.get("header_rows", 0)
    if len(rows) > MAX_ROWS or (rows and len(rows[0]) > MAX_COLUMNS):
        raise DoclaneError("too_large", "A table is larger than a sheet can be. Split it.")
    for x, column in enumerate(zip(*rows, strict=True), 1):
        sheet.column_dimensions[get_column_letter(x)].width = width = _width(column)
        amounts = column_amounts(column, header_rows)
        for y, (text, amount) in enumerate(zip(column, amounts, strict=True), 1):
            if amount:
                sheet.cell(y, x, amount.value).number_format = amount.format
            elif text:
                if len(text) > MAX_CELL:
                    message = f"A cell of '{sheet.title}' was cut to {MAX_CELL:,} characters."
                    document.warn("cell_cut", message, table.page)
                cell = sheet.cell(y, x, _ESCAPE.sub("_x005F_", xml_text(text)))
                cell.data_type, cell.number_format = "s", "@"
                if "\n" in text or 2 * len(text) > width:
                    cell.alignment = _WRAPPED
            if y <= header_rows:
                sheet.cell(y, x).font, sheet.cell(y, x).fill = _BOLD, _SHADED
    for span in table.metadata.get("spans", ()):
        top, left = span["row"] + 1, span["column"] + 1
        sheet.merge_cells(None, top, left, top + span["rows"] - 1, left + span["columns"] - 1)
    if 0 < header_rows < min(len(rows), 5):
        sheet.freeze_panes = f"A{header_rows + 1}"
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0


def _add_labels(sheet: Worksheet, rows: int, labels: Sequence[Label]) -> None:
    """Figures mislead without their unit. It goes below them, so that the header stays first."""
    if any(UNIT.search(label.text) for label in labels) and rows + len(labels) < MAX_ROWS:
        for y, label in enumerate(labels, rows + 2):
            cell = sheet.cell(y, 1, _ESCAPE.sub("_x005F_", xml_text(label.text)))
            cell.data_type, cell.number_format = "s", "@"


def _width(column: Sequence[str]) -> int:
    lines = (line[: WIDTHS[1]] for text in column[:SAMPLED_ROWS] for line in text.split("\n"))
    widest = max(sum(1 + (east_asian_width(c) in "WF") for c in line) for line in lines)
    return min(max(widest + 3, WIDTHS[0]), WIDTHS[1])
