"""Keep the texts that are lost in their own cell, but run on over one of another colour."""

from collections.abc import Callable, Iterator

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import Area, Place, SheetGrid, parse_area
from doclane.converters.common.grid.spill import USUAL_WIDTH, Columns
from doclane.converters.common.ooxml.markup import ON, integer
from doclane.converters.common.unseen import UNKNOWN, Colour
from doclane.converters.xlsx.colours import ruled_areas
from doclane.converters.xlsx.stream import Batches
from doclane.converters.xlsx.styles import XlsxStyles


def shown_beside(
    places: list[Place], grid: SheetGrid, frame: Node, batches: Batches, styles: XlsxStyles
) -> set[Place]:
    """Empty cells are not kept, so the rows are read again if any of these texts runs on."""
    columns = _columns(frame, styles)
    wanted: dict[int, list[int]] = {}
    for y, x in places:
        if columns.spilled_over(grid.rows.get(y, ()), x):
            wanted.setdefault(y, []).append(x)
    ruled = ruled_areas(frame)
    shown: set[Place] = set()
    for y, row in _rows(batches) if wanted else ():
        if xs := wanted.pop(y, None):
            ground = _grounds(
                row, columns, styles, [a for a in ruled if a and a.top <= y <= a.bottom]
            )
            shown |= {(y, x) for x in xs if columns.shows_beside(grid.rows[y], x, ground)}
        if not wanted:
            break
    return shown | {(y, x) for y, xs in wanted.items() for x in xs}  # whose rows were not found


def _columns(frame: Node, styles: XlsxStyles) -> Columns:
    stated = frame.find("{*}sheetFormatPr")
    usual = _width("" if stated is None else stated.get("defaultColWidth", ""), USUAL_WIDTH)
    columns = Columns(usual)
    for node in frame.iterfind("{*}cols/{*}col"):
        width = 0 if node.get("hidden") in ON else _width(node.get("width", ""), usual)
        first, last = (integer(node.get(end)) - 1 for end in ("min", "max"))
        columns.add(first, last, width, styles.ground(node.get("style", "0")))
    return columns


def _width(written: str, default: float) -> float:
    try:
        return float(written)
    except ValueError:
        return default


def _rows(batches: Batches) -> Iterator[tuple[int, Node]]:
    number = 0
    for batch in batches:
        try:
            rows = batches.parse(batch)
        except etree.XMLSyntaxError:  # the reader of plain cells is more forgiving
            return
        for row in rows.iterchildren("{*}row"):
            number = integer(row.get("r")) or number + 1
            yield number - 1, row


def _grounds(
    row: Node, columns: Columns, styles: XlsxStyles, ruled: list[Area]
) -> Callable[[int], Colour]:
    own, x = {}, -1
    for cell in row.iterchildren("{*}c"):
        x = area.left if (area := parse_area(cell.get("r", ""))) else x + 1
        own[x] = cell.get("s", "0")
    of_row = row.get("s") if row.get("customFormat") in ON else None

    def ground(x: int) -> Colour:
        if any(area.left <= x <= area.right for area in ruled):
            return UNKNOWN
        return styles.ground(style) if (style := own.get(x, of_row)) else columns.ground(x)

    return ground
