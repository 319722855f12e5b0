"""Write a Word file with real headings, lists, tables and pictures."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from doclane.converters.options import ConvertOptions
from doclane.document import Document, Notice
from doclane.document.elements import (
    Comment,
    Drawing,
    Element,
    Footnote,
    Image,
    ListItem,
    Table,
)
from doclane.document.inline import Run, styled_runs
from doclane.document.metadata import Mark
from doclane.document.outline import heading_level
from doclane.engines.libreoffice.same_bytes import settle_zip
from doclane.operations.base import Work
from doclane.operations.convert import converted_with_assets
from doclane.operations.export.content import SAVED_AT, picture_of, shown, xml_text
from doclane.operations.export.word_columns import column_widths
from doclane.operations.export.word_lists import Lists
from doclane.progress import Progress

PAGE, MARGIN = (Mm(210), Mm(297)), Mm(25)
UPRIGHT_COLUMNS = 12  # with a wider table, the pages lie on their side
MAX_COLUMNS = 63  # Word's limit
POINTS_PER_PIXEL = 0.75

_STYLES = {"caption": "Caption", "code": "Code", "footnote": "Note", "comment": "Note"}
_Container = WordFile | _Cell


def export(work: Work, options: ConvertOptions, target: Path) -> list[Notice]:
    document = converted_with_assets(work, options)
    write_word(document, target, work.progress)
    return document.warnings


def write_word(document: Document, target: Path, progress: Progress) -> None:
    elements = shown(document)
    tables = (e.metadata.get("rows") for e in elements if isinstance(e, Table))
    is_wide = any(rows and len(rows[0]) > UPRIGHT_COLUMNS for rows in tables)
    file = _blank_file(is_wide)
    writer = _Writer(file, document)
    for done, element in enumerate(elements):
        if done % 100 == 0:
            progress.report("elements", done, len(elements))
        writer.add(file, element, PAGE[is_wide] - 2 * MARGIN)
    file.save(str(target))
    settle_zip(target)


def _blank_file(is_wide: bool) -> WordFile:
    file = docx.Document()
    section = file.sections[0]
    section.page_width, section.page_height = PAGE[::-1] if is_wide else PAGE
    section.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT
    section.left_margin = section.right_margin = MARGIN
    about = file.core_properties
    about.author = about.comments = ""
    about.created = about.modified = SAVED_AT
    for name, font in (("Code", "Courier New"), ("Note", None)):
        style = file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style, style.font.name, style.font.size = file.styles["Normal"], font, Pt(9)
    return file


class _Writer:
    """Adds a document's elements to a Word file, or to a cell of it."""

    def __init__(self, file: WordFile, document: Document) -> None:
        self._document = document
        self._lists = Lists(file)
        self._height = (file.sections[0].page_height or PAGE[1]) - 3 * MARGIN
        self._style_ids = {style.name: style.style_id for style in file.styles}

    def add(self, into: _Container, element: Element, width: int) -> None:
        if isinstance(element, Table):
            self._table(into, element, width)
        elif isinstance(element, Image | Drawing):
            self._picture(into, element, width)
        elif element.text.strip():
            paragraph = into.add_paragraph()
            # By id, since python-docx searches all styles for each name.
            paragraph._p.style = self._style_ids[name] if (name := _style_of(element)) else None
            if isinstance(element, ListItem):
                self._lists.number(paragraph, element)
            for run in _prefix(element):
                _add_run(paragraph, run)
            _add_text(paragraph, element.text, element.metadata.get("marks"))

    def _picture(self, into: _Container, element: Image | Drawing, width: int) -> None:
        alt = xml_text(element.metadata.get("alt", ""))
        if picture := picture_of(element, self._document):
            pages = self._document.pages
            in_points = element.bbox and pages and pages[0].unit == "pt"
            points = element.bbox.width if element.bbox and in_points else 0
            tallest = self._height * picture.width // picture.height
            wanted = Pt(points or picture.width * POINTS_PER_PIXEL)
            try:
                run = into.add_paragraph().add_run()
                shape = run.add_picture(io.BytesIO(picture.data), Emu(min(wanted, width, tallest)))
                shape._inline.docPr.set("descr", alt)
                alt = ""
            except (InvalidImageStreamError, UnexpectedEndOfFileError, ZeroDivisionError):
                self._document.warn("picture_skipped", "A picture is damaged.", element.page)
        for text in (alt, element.metadata.get("description", ""), element.text):
            if text:
                into.add_paragraph(xml_text(text))

    def _table(self, into: _Container, element: Table, width: int) -> None:
        rows = element.metadata.get("rows", [])
        for first in range(0, len(rows[0]) if rows else 0, MAX_COLUMNS):
            self._columns(
                into, element, range(first, min(first + MAX_COLUMNS, len(rows[0]))), width
            )

    def _columns(self, into: _Container, element: Table, columns: range, width: int) -> None:
        rows, header_rows = element.metadata["rows"], element.metadata.get("header_rows", 0)
        details = {(c["row"], c["column"]): c for c in element.metadata.get("cells", ())}
        table = into.add_table(len(rows), len(columns))
        table.style = "Table Grid"
        widths, size = column_widths(element, columns, width)
        for column, share in zip(table.columns, widths, strict=True):
            column.width = share
        # python-docx lists the whole table again for each cell that it is asked for.
        grid = [[_Cell(tc, table) for tc in tr.tc_lst] for tr in table._tbl.tr_lst]
        for y, row in enumerate(grid):
            if y < header_rows:
                repeats: Any = OxmlElement("w:tblHeader")
                row[0]._tc._tr.get_or_add_trPr().append(repeats)
            for x, cell, share in zip(columns, row, widths, strict=True):
                cell.width, detail = share, details.get((y, x))
                if detail and detail.get("blocks"):
                    for block in detail["blocks"]:
                        self.add(cell, block, share)
                    if len(cell._tc.p_lst) > 1:
                        _remove(cell._tc.p_lst[0])
                elif text := rows[y][x]:
                    marks = list(detail.get("marks", ())) if detail else []
                    marks += [Mark(start=0, end=len(text), style="bold")] * (y < header_rows)
                    _add_text(cell.paragraphs[0], text, marks)
                    _set_size(cell.paragraphs[0], size)
        _merge(grid, element, columns)
        if not isinstance(into, _Cell):
            into.add_paragraph()  # or Word would join it to a table that follows


def _merge(grid: list[list[_Cell]], element: Table, columns: range) -> None:
    for span in element.metadata.get("spans", ()):
        if span["column"] not in columns:
            continue
        left = span["column"] - columns.start
        for down, row in enumerate(grid[span["row"] : span["row"] + span["rows"]]):
            first, *covered = (cell._tc for cell in row[left : left + span["columns"]])
            if first.getparent() is None:  # an earlier span overlaps it
                continue
            if span["rows"] > 1:
                first.vMerge = "continue" if down else "restart"
            for tc in covered:
                if tc.getparent() is not None:
                    first.grid_span += tc.grid_span
                    first.width = Emu((first.width or 0) + (tc.width or 0))
                    _remove(tc)


def _set_size(paragraph: Paragraph, size: Pt | None) -> None:
    for run in paragraph.runs if size else ():
        run.font.size = size


def _remove(node: Any) -> None:
    node.getparent().remove(node)


def _style_of(element: Element) -> str | None:
    if (level := heading_level(element)) is not None:
        return f"Heading {min(level, 9)}" if level > 0 else "Title"
    if isinstance(element, ListItem):
        return "List Number" if element.metadata.get("label") else "List Bullet"
    return _STYLES.get(element.type, "Quote" if element.metadata.get("quote") else None)


def _prefix(element: Element) -> Iterator[Run]:
    if isinstance(element, Footnote) and (label := element.metadata.get("label")):
        yield Run(f"{label} ", frozenset({"sup"}))
    elif isinstance(element, Comment):
        yield Run(f"{element.metadata.get('author', 'Comment')}: ", frozenset({"bold"}))
    elif isinstance(element, ListItem) and "checked" in element.metadata:
        yield Run("☑ " if element.metadata["checked"] else "☐ ", frozenset())


def _add_text(paragraph: Paragraph, text: str, marks: Sequence[Mark] | None) -> None:
    for run in styled_runs(text, marks):
        _add_run(paragraph, Run(run.note, frozenset({"sup"})) if run.note else run)


def _add_run(paragraph: Paragraph, run: Run) -> None:
    added = paragraph.add_run(xml_text(f"${run.text}$" if "math" in run.styles else run.text))
    for style in sorted(run.styles):
        if style == "code":
            added.font.name = "Courier New"
        elif style != "math":
            setattr(added.font, {"sup": "superscript", "sub": "subscript"}.get(style, style), True)
    if run.link:
        link = OxmlElement("w:hyperlink")
        relation = paragraph.part.relate_to(xml_text(run.link), RELATIONSHIP_TYPE.HYPERLINK, True)
        link.set(qn("r:id"), relation)
        added.font.underline, added.font.color.rgb = True, RGBColor(0x05, 0x63, 0xC1)
        added._r.addprevious(link)  # type: ignore[arg-type]
        link.append(added._r)
