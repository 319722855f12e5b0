"""OpenDocument spreadsheets. The file holds each value as displayed, so no format is applied."""

from collections.abc import Iterator

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node, refuse_entities
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.workbook import Workbook
from doclane.converters.common.odf.names import FO, OFFICE, STYLE, TABLE
from doclane.converters.ods.rows import RowReader
from doclane.document import Document

FONT_WEIGHT = FO + "font-weight"
ROWS_PER_REPORT = 10_000
_TABLE, _ROW, _SHAPES = f"{TABLE}table", f"{TABLE}table-row", f"{TABLE}shapes"


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with Archive(file.path) as archive:
        workbook = Workbook(file, document, None)
        hidden: set[str] = set()
        bold: set[str] = set()
        rows: RowReader | None = None
        number = 0
        for event, node in _walk(archive):
            if node.tag == f"{OFFICE}automatic-styles":
                hidden = _styles_with(node, f"{TABLE}display", "false")
                bold = _styles_with(node, FONT_WEIGHT, "bold")
            elif node.tag == _TABLE and event == "start":
                number += 1
                name = node.get(f"{TABLE}name") or f"Sheet{number}"
                if workbook.wants(number, name, node.get(f"{TABLE}style-name") in hidden):
                    rows = RowReader(archive, workbook, bold)
            elif rows and node.tag == _TABLE:
                workbook.add(number, name, rows.grid)
                rows = None
            elif rows and node.tag == _SHAPES:
                rows.read_shapes(node)
            elif rows:
                rows.read_row(node)
                if rows.y % ROWS_PER_REPORT == 0:
                    workbook.report(number)
        file.options.page_numbers(number)  # refuses a choice of sheets that are not there


def _walk(archive: Archive) -> Iterator[tuple[str, Node]]:
    """The starts of sheets, and the ends of sheets, rows and styles. Rows are then forgotten."""
    tags = (_TABLE, _ROW, _SHAPES, f"{OFFICE}automatic-styles")
    depth = 0
    with archive.open("content.xml") as stream:
        for event, node in etree.iterparse(
            stream, ("start", "end"), tag=tags, resolve_entities=False, remove_comments=True
        ):
            if node.tag == _TABLE:
                refuse_entities(node)
                depth += 1 if event == "start" else -1
                # Tables also stand inside cells, and in the caches of linked data.
                parent = node.getparent()
                if parent is not None and parent.tag == f"{OFFICE}spreadsheet":
                    yield event, node
            elif event == "end" and depth <= 1:
                yield event, node
                node.clear()
                if (before := node.getprevious()) is not None and before.tag == _ROW:
                    node.getparent().remove(before)  # type: ignore[union-attr]


def _styles_with(styles: Node, attribute: str, value: str) -> set[str]:
    return {
        style.get(f"{STYLE}name", "")
        for style in styles
        if any(properties.get(attribute) == value for properties in style)
    }
