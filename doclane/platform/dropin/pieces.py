"""Cut an element that crosses columns or pages, for a format that has one box for each item."""

from dataclasses import replace

from doclane.document.elements import Element, ListItem, Paragraph, Table
from doclane.document.metadata import Mark
from doclane.operations.chunk.places import Place, places_of, row_places


def pieces_of(element: Element) -> list[Element]:
    """One that cannot be cut stays whole, at its first place."""
    places = places_of(element)
    if len(places) > 1 and isinstance(element, Table):
        return _table_pieces(element, places) or [element]
    if len(places) > 1 and all(p.text and p.text.start is not None for p in places[1:]):
        return _text_pieces(element, places)
    return [element]


def _text_pieces(element: Element, places: list[Place]) -> list[Element]:
    pieces: list[Element] = []
    for place in places:
        start, end, _ = (place.text or slice(None)).indices(len(element.text))
        start *= bool(pieces)
        if not (text := element.text[start:end].rstrip()):
            continue
        # Only the first piece has the label of a list item.
        kind = Paragraph() if pieces and isinstance(element, ListItem) else element
        piece = replace(kind, text=text, page=place.page, bbox=place.box)
        piece.metadata = kind.metadata.copy()
        piece.metadata["marks"] = _marks_within(element.metadata.get("marks", []), start, len(text))
        pieces.append(piece)
    return pieces


def _marks_within(marks: list[Mark], start: int, length: int) -> list[Mark]:
    return [
        mark | {"start": max(mark["start"] - start, 0), "end": min(mark["end"] - start, length)}
        for mark in marks
        if mark["end"] > start and mark["start"] < start + length
    ]


def _table_pieces(table: Table, places: list[Place]) -> list[Element]:
    """Each has the header. Rows that a merged cell joins stay together."""
    header = list(range(table.metadata.get("header_rows", 0)))
    joined = {
        span["row"] + down
        for span in table.metadata.get("spans", ())
        for down in range(1, span["rows"])
    }
    if len(header) in joined:
        return []
    placed, part = row_places(table), 0
    parts: dict[int, list[int]] = {}
    for row in range(len(header), len(table.metadata.get("rows", ()))):
        if row in placed and row not in joined and (where := placed[row][0].table_part):
            part = max(part, where[1])
        parts.setdefault(part, []).append(row)
    return [_with_rows(table, header + rows, places[part]) for part, rows in parts.items()]


def _with_rows(table: Table, rows: list[int], place: Place) -> Table:
    new, metadata = {row: index for index, row in enumerate(rows)}, table.metadata
    return Table.of(
        [metadata["rows"][row] for row in rows],
        header_rows=metadata.get("header_rows", 0),
        spans=[s | {"row": new[s["row"]]} for s in metadata.get("spans", ()) if s["row"] in new],
        cells=[c | {"row": new[c["row"]]} for c in metadata.get("cells", ()) if c["row"] in new],
        page=place.page,
        bbox=place.box,
    )
