"""From the drawing model to pages, elements, geometry and previews."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from doclane.converters.base import InputFile
from doclane.converters.common.cad.geojson import on_map, write_geojson
from doclane.converters.common.cad.model import (
    Cad,
    CadSheet,
    CadTable,
    CadText,
    Extents,
    Ground,
    bounds,
    union,
)
from doclane.converters.common.cad.placing import Placer
from doclane.converters.common.cad.preview import draw_preview, lacks_font
from doclane.converters.common.cad.reading_order import reading_order
from doclane.converters.common.cad.tables import find_tables
from doclane.converters.common.control_points import DECIMALS, GEOMETRY_FILE
from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.document.elements import Cell, Drawing, Element, Heading, Paragraph, Table
from doclane.document.metadata import Metadata

MAX_NAMED = 20  # in one warning
MAX_QUOTED = 40  # characters
_FONT_CODE = re.compile(r"%%[0-9]{3}")


@dataclass(frozen=True, slots=True)
class _Place:
    """A sheet as a page: its extents are the page's edges."""

    number: int
    name: str
    extents: Extents
    ground: Ground | None

    def bbox(self, box: Extents) -> Box:
        left, _, _, top = self.extents
        x0, y0, x1, y1 = box
        return Box(*_rounded((x0 - left, top - y1, x1 - left, top - y0)))

    def locate(self, element: Element, box: Extents) -> Metadata:
        element.page, element.bbox = self.number, self.bbox(box)
        metadata: Metadata = element.metadata
        metadata["layout"], metadata["extents"] = self.name, _rounded(box)
        if self.ground:
            left, bottom, right, top = box
            corners = np.array(
                [(left, top, 0), (right, top, 0), (right, bottom, 0), (left, bottom, 0)]
            )
            metadata["footprint"] = [(x, y) for x, y in on_map(corners, self.ground).tolist()]
        return metadata


def write_drawing(cad: Cad, file: InputFile, document: Document) -> None:
    placer = Placer(cad, document)
    sheets = [placer.place(layout) for layout in cad.layouts if layout.is_model or layout.items]
    numbers = file.options.page_numbers(len(sheets))
    for done, number in enumerate(numbers):
        file.progress.report("layouts", done, len(numbers))
        sheet = sheets[number - 1]
        sheet.texts = _without_overprints(sheet.texts)
        if len(sheets) > 1:
            heading = Heading(text=sheet.layout.name, page=number, metadata={"level": 1})
            document.elements.append(heading)
        _write_sheet(sheet, number, sheets[0], cad.ground, file, document)
    chosen = [sheets[number - 1] for number in numbers]
    # Paper has coordinates of its own, so it is written only in the place of a model.
    if chosen[0].layout.is_model and (chosen[0].shapes or chosen[0].texts):
        document.assets[GEOMETRY_FILE] = write_geojson(chosen[:1], cad.ground)
    else:
        document.assets[GEOMETRY_FILE] = write_geojson(chosen, None)
    _warn(cad, [text for sheet in chosen for text in sheet.texts], file, document)


def _write_sheet(
    sheet: CadSheet,
    number: int,
    model: CadSheet,
    ground: Ground | None,
    file: InputFile,
    document: Document,
) -> None:
    layout, boxes = sheet.layout, bounds(sheet)
    hidden = [text.extents() for text in sheet.texts if text.origin.hidden]
    if not len(boxes) and not hidden:
        document.pages.append(Page(number, name=layout.name))
        return
    extents = union(np.array([union(boxes), *hidden] if len(boxes) else hidden))
    place = _Place(number, layout.name, extents, ground if layout.is_model else None)
    _, _, width, height = place.bbox(extents)
    document.pages.append(Page(number, width, height, layout.units or "unit", layout.name))
    drawing = _drawing(sheet, place)
    if file.options.images and len(boxes):
        path = "preview.png" if "preview.png" not in document.assets else f"preview-{number}.png"
        document.assets[path] = draw_preview(sheet, boxes, model)
        drawing.metadata["asset"] = path
    grids = find_tables(sheet)
    document.elements += [drawing, *_contents(sheet, grids, place)]
    if doubtful := [f"'{' | '.join(g.rows[0])[:MAX_QUOTED]}'" for g in grids if g.is_doubtful]:
        message = (
            "These were taken for tables only because their texts line up, and may be separate"
            f" labels: {_listed(doubtful)}. Compare them with the drawing."
        )
        document.warn("doubtful_layout", message, number)


def _drawing(sheet: CadSheet, place: _Place) -> Drawing:
    origins = [shape.origin for shape in sheet.shapes] + [text.origin for text in sheet.texts]
    entities = Counter(item.origin.entity for item in sheet.layout.items)
    drawing = Drawing()
    place.locate(drawing, place.extents)
    drawing.metadata["alt"] = f"Drawing: {place.name}"
    drawing.metadata["layers"] = sorted({origin.layer for origin in origins if not origin.hidden})
    drawing.metadata["entities"] = dict(sorted(entities.items()))
    if sheet.layout.units:
        drawing.metadata["units"] = sheet.layout.units
    if place.ground and place.ground.epsg:
        drawing.metadata["crs"] = f"EPSG:{place.ground.epsg}"
    return drawing


def _contents(sheet: CadSheet, grids: list[CadTable], place: _Place) -> list[Element]:
    """Notes and tables, then dimension values (which would break them up), then hidden text."""
    in_tables = {id(text) for grid in grids for text in grid.texts}
    notes: list[Element] = [_table(grid, place) for grid in grids]
    dimensions: list[Element] = []
    hidden: list[Element] = []
    for text in sheet.texts:
        if id(text) not in in_tables:
            shown = dimensions if text.origin.role == "dimension" else notes
            (hidden if text.origin.hidden else shown).append(_paragraph(text, place))
    return [
        group[index]
        for group in (notes, dimensions, hidden)
        for index in reading_order([element.metadata["extents"] for element in group])
    ]


def _paragraph(text: CadText, place: _Place) -> Paragraph:
    paragraph, origin = Paragraph(text=text.text), text.origin
    metadata = place.locate(paragraph, text.extents())
    x, y = text.at(0, 0)
    metadata["position"] = round(x, DECIMALS), round(y, DECIMALS)
    metadata["layer"] = origin.layer
    if origin.block:
        metadata["block"] = origin.block
    if origin.role:
        metadata["role"] = origin.role
    if text.tag:
        metadata["tag"] = text.tag
    if origin.hidden:
        metadata["hidden"] = True
    return paragraph


def _table(grid: CadTable, place: _Place) -> Table:
    rows, boxes = grid.rows, grid.cells
    if not grid.spans and _counts_upward(rows):
        rows = rows[::-1]
        boxes = {(len(rows) - 1 - row, column): box for (row, column), box in boxes.items()}
    cells = [Cell(row=y, column=x, bbox=place.bbox(box)) for (y, x), box in sorted(boxes.items())]
    # Such as a title block.
    is_form = not grid.has_header or any(span["row"] > 1 for span in grid.spans)
    table = Table.of(rows, header_rows=0 if is_form else 1, spans=grid.spans, cells=cells)
    metadata, origin = place.locate(table, grid.extents), grid.texts[0].origin
    metadata["layer"] = origin.layer
    if origin.block and all(text.origin.block == origin.block for text in grid.texts):
        metadata["block"] = origin.block
    return table


def _counts_upward(rows: list[list[str]]) -> bool:
    """A parts list has its header at the bottom, and grows upward from item 1."""
    header, *numbers = [row[0] for row in reversed(rows) if row[0]] or [""]
    return not header.isdecimal() and numbers[:2] == ["1", "2"]


def _without_overprints(texts: Sequence[CadText]) -> list[CadText]:
    """A text that was pasted onto itself is seen once."""
    unique: dict[tuple[str, bool, bytes], CadText] = {}
    for text in texts:
        unique.setdefault((text.text, text.origin.hidden, text.frame.tobytes()), text)
    return list(unique.values())


def _rounded(box: Extents) -> Extents:
    left, low, right, high = (round(value, DECIMALS) + 0.0 for value in box)
    return left, low, right, high


def _warn(cad: Cad, texts: Sequence[CadText], file: InputFile, document: Document) -> None:
    if cad.unread:
        counts = _listed(f"{count} {kind}" for kind, count in cad.unread.items())
        cure = "Explode them in the CAD program, or export the drawing with proxy graphics."
        document.warn("unread_entities", f"These entities are left out: {counts}. {cure}")
    if cad.rough:
        counts = _listed(f"{count} {kind}" for kind, count in cad.rough.items())
        message = f"The shapes of these entities are approximate: {counts}. Save the file as DXF."
        document.warn("geometry_approximate", message)
    if cad.external:
        message = f"Other files are never opened: {_listed(cad.external)}. Bind or convert them."
        document.warn("linked_content", message)
    if cad.unclipped:
        message = f"{cad.unclipped} clipped blocks are read whole, with what their boundary hides."
        document.warn("unreadable_part", message)
    if cad.measured:
        message = f"{cad.measured} dimensions were saved without their text, and were measured."
        document.warn("dimension_measured", message)
    if codes := {code for text in texts for code in _FONT_CODE.findall(text.text)}:
        message = (
            f"These symbols depend on the drawing's font, and stay as codes: {_listed(codes)}."
        )
        document.warn("undecodable_bytes", message)
    if count := sum("\ufffd" in text.text for text in texts):
        message = f"{count} texts have bytes that could not be decoded. For a DXF, set 'encoding'."
        document.warn("undecodable_bytes", message)
    if file.options.images and lacks_font(texts):
        message = "The preview lacks its Chinese text. Install a font such as Noto Sans CJK."
        document.warn("font_missing", message)


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = f" and {len(ordered) - MAX_NAMED} more" if len(ordered) > MAX_NAMED else ""
    return ", ".join(ordered[:MAX_NAMED]) + more
