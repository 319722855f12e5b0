"""OpenDocument spreadsheets. The file holds each value as displayed, so no format is applied."""

from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node, parse_xml, refuse_entities
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.grid.workbook import Workbook
from doclane.converters.common.odf.names import OFFICE, STYLE, TABLE
from doclane.converters.common.odf.styles import OdfStyles
from doclane.converters.ods.colours import unseen_styles
from doclane.converters.ods.rows import BESIDE_ROWS, RowReader
from doclane.document import Document

ROWS_PER_REPORT = 10_000
_TABLE, _ROW = f"{TABLE}table", f"{TABLE}table-row"


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    with Archive(file.path) as archive:
        workbook = Workbook(file, document, None)
        hidden: set[str] = set()
        shared = parse_xml(archive.read("styles.xml")) if "styles.xml" in archive else None
        named = None if shared is None else shared.find(f"{OFFICE}styles")
        styles = OdfStyles([named])
        unseen: set[str] = set()
        rows: RowReader | None = None
        number = 0
        for event, node in _walk(archive):
            if node.tag == f"{OFFICE}automatic-styles":
                hidden = _styles_with(node, f"{TABLE}display", "false")
                styles = OdfStyles([named, deepcopy(node)])
                unseen = unseen_styles(styles, [node] if named is None else [named, node])
            elif node.tag == _TABLE and event == "start":
                number += 1
                name = node.get(f"{TABLE}name") or f"Sheet{number}"
                if workbook.wants(number, name, node.get(f"{TABLE}style-name") in hidden):
                    rows = RowReader(archive, workbook, styles, unseen)
            elif rows and node.tag == _TABLE:
                workbook.add(number, name, rows.finish())
                rows = None
            elif rows and node.tag != _ROW:
                rows.read_other(node)
            elif rows:
                rows.read_row(node)
                if rows.y % ROWS_PER_REPORT == 0:
                    workbook.report(number)
        file.options.page_numbers(number)  # refuses a choice of sheets that are not there


def _walk(archive: Archive) -> Iterator[tuple[str, Node]]:
    """The starts of sheets, and the ends of sheets, rows and styles. Rows are then forgotten."""
    tags = (_TABLE, _ROW, *BESIDE_ROWS, f"{OFFICE}automatic-styles")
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
