"""Where the text of a chunk stands in its source: pages, boxes and ranges of cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NotRequired, TypedDict

from doclane.document.box import Box
from doclane.document.elements import Element, Table

_RANGE = re.compile(r"([A-Z]+)(\d+)(?::([A-Z]+)(\d+))?")


class ChunkRegion(TypedDict):
    """A place that a chunk's text comes from."""

    page: int
    bbox: Box | None
    sheet: NotRequired[str]
    cell_range: NotRequired[str]


class Place(NamedTuple):
    """A page, with a box or a range of cells if the format has them."""

    page: int
    box: Box | None
    sheet: str | None = None
    cell_range: str | None = None
    text: slice | None = None  # the stretch of its element's text that is here, if not all
    table_part: tuple[str, int] | None = None  # of a row: its table, and which box of that


def places_of(element: Element) -> list[Place]:
    metadata = element.metadata
    if regions := metadata.get("regions"):
        starts = [region.get("start") for region in regions]
        ends = [*starts[1:], None]
        return [
            Place(region["page"], _box(region["bbox"]), text=slice(start, end))
            for region, start, end in zip(regions, starts, ends, strict=True)
        ]
    if element.page is None:
        return []
    cells = metadata.get("sheet"), metadata.get("cell_range")
    return [Place(element.page, _box(element.bbox), *cells)]


def row_places(table: Table) -> dict[int, list[Place]]:
    """For the rows whose place the reader has noted."""
    whole = places_of(table)
    if whole and whole[0].cell_range:
        return _places_in_sheet(table, whole[0])
    merged = {(s["row"], s["column"]) for s in table.metadata.get("spans", ()) if s["rows"] > 1}
    parts: dict[int, list[int]] = {}  # by page; a table that runs on in the next column has two
    for part, place in enumerate(whole):
        parts.setdefault(place.page, []).append(part)
    boxes: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for cell in table.metadata.get("cells", ()):
        if (here := parts.get(cell.get("page", 0))) and (cell["row"], cell["column"]) not in merged:
            box = cell.get("bbox")
            for part in [_nearest(box, here, whole)] if box and len(here) > 1 else here:
                boxes[cell["row"], part] += [box] if box else []
    places: dict[int, list[Place]] = {}
    for (row, part), cells in boxes.items():
        box = _box(Box.around(cells)) if cells else whole[part].box
        places.setdefault(row, []).append(Place(whole[part].page, box, table_part=(table.id, part)))
    return places


def regions_of(places: Iterable[Place]) -> list[ChunkRegion]:
    """The rows of one table on one page become one region."""
    groups: dict[object, list[Place]] = defaultdict(list)
    for place in places:
        groups[place.table_part or place[:4]].append(place)
    return [
        _region(_around(group) if group[0].table_part else group[0]) for group in groups.values()
    ]


def _box(bbox: Box | None) -> Box | None:
    return Box(*map(float, bbox)) if bbox else None


def _nearest(cell: Box, parts: Sequence[int], whole: Sequence[Place]) -> int:
    x, y = Box(*cell).centre

    def distance(part: int) -> float:
        left, top, right, bottom = whole[part].box or cell
        return max(left - x, x - right, top - y, y - bottom)

    return min(parts, key=distance)


def _places_in_sheet(table: Table, whole: Place) -> dict[int, list[Place]]:
    if not (area := _RANGE.fullmatch(whole.cell_range or "")):
        return {}
    left, top, right = area[1], int(area[2]), area[3] or area[1]
    count = len(table.metadata.get("rows", ()))
    numbers = table.metadata.get("sheet_rows") or range(top, top + count)
    return {
        row: [whole._replace(cell_range=f"{left}{y}:{right}{y}", table_part=(table.id, 0))]
        for row, y in enumerate(numbers)
    }


def _around(rows: Sequence[Place]) -> Place:
    first, last = rows[0], rows[-1]
    if first.cell_range and last.cell_range:
        corners = first.cell_range.partition(":")[0], last.cell_range.partition(":")[2]
        return first._replace(cell_range=":".join(corners))
    return first._replace(box=first.box and Box.around(row.box for row in rows if row.box))


def _region(place: Place) -> ChunkRegion:
    region = ChunkRegion(page=place.page, bbox=place.box)
    if place.sheet:
        region["sheet"] = place.sheet
    if place.cell_range:
        region["cell_range"] = place.cell_range
    return region
