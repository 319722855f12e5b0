"""A document as the JSON of a DoclingDocument.

An item's boxes start at the bottom left of the page, as docling's do for a PDF, and a table cell's
at the top left. Each box names its origin.
"""

from pathlib import PurePosixPath
from typing import Any

from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Drawing, Element, Image, ListItem, Table
from doclane.document.outline import heading_level
from doclane.errors import DoclaneError
from doclane.operations.chunk.places import places_of
from doclane.platform.dropin.media_types import media_type_of
from doclane.platform.dropin.pages import text_of
from doclane.platform.dropin.pictures import data_url, picture_type

Node = dict[str, Any]

VERSION = "1.5.0"  # docling refuses a later version than its own, so this is an early one
MAX_CELLS = 2_000_000  # each is an object of some 500 bytes
_LABELS = {
    "title": "title",
    "heading": "section_header",
    "list_item": "list_item",
    "caption": "caption",
    "formula": "formula",
    "code": "code",
    "footnote": "footnote",
    "page_header": "page_header",
    "page_footer": "page_footer",
}
# docling refuses the whole document for a media type that its machine does not know.
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/bmp", "image/tiff")


def docling_document(document: Document, embeds_pictures: bool) -> Node:
    tables = (element for element in document.elements if isinstance(element, Table))
    if sum(len(row) for table in tables for row in table.metadata.get("rows", ())) > MAX_CELLS:
        detail = f"The tables have over {MAX_CELLS:,} cells. Leave 'json' out of 'to_formats'."
        raise DoclaneError("too_large", detail)
    tree = _Tree(document, embeds_pictures)
    for element in document.elements:
        tree.add(element)
    pages = {
        str(page.number): {"page_no": page.number, "size": _size(page.width, page.height)}
        for page in document.pages
    }
    return {
        "schema_name": "DoclingDocument",
        "version": VERSION,
        "name": PurePosixPath(document.source.name).stem,
        "origin": {
            "mimetype": _known_type(document.source.format),
            "binary_hash": int(document.source.sha256[-16:], 16),
            "filename": document.source.name,
        },
        "furniture": _root("furniture"),
        "body": tree.body,
        **tree.lists,
        "key_value_items": [],
        "form_items": [],
        "pages": pages,
    }


class _Tree:
    """The body, and the lists of items that it refers to."""

    def __init__(self, document: Document, embeds_pictures: bool) -> None:
        self.body = _root("body")
        self.lists: dict[str, list[Node]] = {
            "groups": [],
            "texts": [],
            "pictures": [],
            "tables": [],
        }
        self._assets = document.assets
        self._embeds_pictures = embeds_pictures
        self._heights = {page.number: page.height or 0 for page in document.pages}
        by_id = {element.id: element for element in document.elements}
        self._captions = {
            id: by_id[id] for e in document.elements if (id := e.metadata.get("caption")) in by_id
        }
        self._open_lists: list[tuple[int, Node, Node]] = []  # a depth, its group, its last item

    def add(self, element: Element) -> None:
        if element.id in self._captions:
            return  # it goes inside its table or picture
        if isinstance(element, ListItem):
            self._add_list_item(element)
            return
        if not element.metadata.get("hidden"):
            self._open_lists.clear()
        if isinstance(element, Table):
            self._add_captioned("tables", element, {"label": "table", "data": _grid(element)})
        elif isinstance(element, Image | Drawing):
            self._add_captioned("pictures", element, {"label": "picture", **self._image(element)})
            if text := text_of(element):  # beside it, since readers skip what is inside a picture
                self._add_text(self.body, element, text)
        else:
            self._add_text(self.body, element, element.text)

    def _add_list_item(self, item: ListItem) -> None:
        depth, opened = item.metadata.get("depth", 0), self._open_lists
        while opened and opened[-1][0] > depth:
            opened.pop()
        if opened and opened[-1][0] == depth:
            group = opened.pop()[1]
        else:
            parent = opened[-1][2] if opened else self.body
            fields = {"name": "list", "label": "list", "content_layer": "body"}
            group = self._append("groups", parent, fields)
        label = item.metadata.get("label", "")
        node = self._add_text(group, item, item.text)
        node |= {"enumerated": bool(label), "marker": label}
        opened.append((depth, group, node))

    def _add_captioned(self, kind: str, element: Element, fields: Node) -> None:
        node = self._append(kind, self.body, self._placed(element, "") | fields)
        if caption := self._captions.get(element.metadata.get("caption", "")):
            self._add_text(node, caption, caption.text)
        node["captions"] = list(node["children"])

    def _add_text(self, parent: Node, element: Element, text: str) -> Node:
        fields: Node = {"label": _LABELS.get(element.type, "text"), "orig": text, "text": text}
        if level := heading_level(element):
            fields["level"] = level
        return self._append("texts", parent, self._placed(element, text) | fields)

    def _append(self, kind: str, parent: Node, fields: Node) -> Node:
        reference = f"#/{kind}/{len(self.lists[kind])}"
        node = {"self_ref": reference, "parent": {"$ref": parent["self_ref"]}, "children": []}
        node |= fields
        self.lists[kind].append(node)
        parent["children"].append({"$ref": reference})
        return node

    def _placed(self, element: Element, text: str) -> Node:
        """docling wants a box with every page, so an empty one stands for none."""
        places = []
        for place in places_of(element):
            height = self._heights.get(place.page, 0)
            box = Box(0, 0, 0, 0)
            if place.box and height:
                box = place.box._replace(
                    top=height - place.box.top, bottom=height - place.box.bottom
                )
            span = (place.text or slice(None)).indices(len(text))[:2]
            places.append(
                {"page_no": place.page, "bbox": _box(box, "BOTTOMLEFT"), "charspan": span}
            )
        layer = "furniture" if element.metadata.get("hidden") else "body"
        return {"content_layer": layer, "prov": places}

    def _image(self, picture: Image | Drawing) -> Node:
        """The size is that of its box: pictures are not opened in this process."""
        path = picture.metadata.get("asset", "")
        if picture_type(path) not in _PICTURE_TYPES:
            return {}
        box = picture.bbox or Box(0, 0, 0, 0)
        uri = data_url(path, self._assets[path]) if self._embeds_pictures else path
        size = _size(box.width, box.height)
        return {"image": {"mimetype": picture_type(path), "dpi": 72, "size": size, "uri": uri}}


def _grid(table: Table) -> Node:
    rows, header_rows = table.metadata.get("rows", []), table.metadata.get("header_rows", 0)
    spans = {(s["row"], s["column"]): s for s in table.metadata.get("spans", ())}
    boxes = {(c["row"], c["column"]): c.get("bbox") for c in table.metadata.get("cells", ())}
    covered: set[tuple[int, int]] = set()
    cells = []
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            if (y, x) in covered:
                continue
            down = across = 1
            if span := spans.get((y, x)):
                down, across = span["rows"], span["columns"]
                covered |= {(y + dy, x + dx) for dy in range(down) for dx in range(across)}
            box = boxes.get((y, x))
            cells.append(
                {
                    "text": text,
                    "bbox": box and _box(box, "TOPLEFT"),
                    "row_span": down,
                    "col_span": across,
                    "start_row_offset_idx": y,
                    "end_row_offset_idx": y + down,
                    "start_col_offset_idx": x,
                    "end_col_offset_idx": x + across,
                    "column_header": y < header_rows,
                }
            )
    return {"table_cells": cells, "num_rows": len(rows), "num_cols": len(rows[0]) if rows else 0}


def _root(layer: str) -> Node:
    return {"self_ref": f"#/{layer}", "children": [], "content_layer": layer, "name": "_root_"}


def _box(box: Box, origin: str) -> Node:
    return dict(zip("ltrb", box.rounded(2), strict=True), coord_origin=origin)


def _size(width: float | None, height: float | None) -> Node:
    return {"width": round(width or 0, 2), "height": round(height or 0, 2)}


def _known_type(format: str) -> str:
    is_known = format in ("pdf", "docx", "pptx", "xlsx", "html", "png", "jpeg", "tiff")
    return media_type_of(format) if is_known else "application/octet-stream"
