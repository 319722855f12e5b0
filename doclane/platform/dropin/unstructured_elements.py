"""Doclane's elements as Unstructured's, here called parts."""

import base64
import hashlib
import uuid
from typing import Any, TypedDict

from doclane.document import Document, Page
from doclane.document.elements import Drawing, Element, Image, ListItem, Table
from doclane.document.markdown import has_title
from doclane.document.outline import heading_level
from doclane.document.tables import table_html
from doclane.platform.dropin.callers import warning_lines
from doclane.platform.dropin.media_types import media_type_of
from doclane.platform.dropin.pages import text_of
from doclane.platform.dropin.pictures import picture_type, require_embeddable
from doclane.platform.dropin.unstructured_parameters import Parameters

# Its readers drop a type that they do not know, and take "Footnote" for a page's footer.
_TYPES = {
    "title": "Title",
    "heading": "Title",
    "list_item": "ListItem",
    "table": "Table",
    "image": "Image",
    "drawing": "Image",
    "caption": "FigureCaption",
    "formula": "Formula",
    "code": "CodeSnippet",
    "page_header": "Header",
    "page_footer": "Footer",
}
_EMPHASIS = {"bold": "b", "italic": "i"}


class Part(TypedDict):
    """An element in Unstructured's JSON format."""

    type: str
    element_id: str
    text: str
    metadata: dict[str, Any]


def new_part(
    type: str, text: str, metadata: dict[str, Any], index: int, parameters: Parameters
) -> Part:
    """The page is in the id, because a client may send one PDF in pieces under one name."""
    seed = repr((type, text, metadata["filename"], metadata.get("page_number"), index))
    id = hashlib.sha256(seed.encode()).hexdigest()[:32]
    id = str(uuid.uuid4()) if parameters.unique_element_ids else id
    return Part(type=type, element_id=id, text=text, metadata=metadata)


def parts_of(document: Document, parameters: Parameters) -> list[Part]:
    require_embeddable(document)
    source = {"filename": document.source.name, "filetype": media_type_of(document.source.format)}
    pages = {page.number: page for page in document.pages}
    top_level = 0 if has_title(document.elements) else 1
    parts: list[Part] = []
    ids: dict[str | None, str] = {}
    last_page = None
    for element in document.elements:
        if not _is_wanted(element, parameters):
            continue
        page = pages.get(element.page, Page(element.page)) if element.page else None
        if page and last_page and page.number > last_page and parameters.include_page_breaks:
            metadata = source | {"page_number": last_page + parameters.starting_page_number - 1}
            parts.append(new_part("PageBreak", "", metadata, len(parts), parameters))
        last_page = max(element.page or 0, last_page or 0)
        metadata = (
            source | _place(element, page, parameters) | _details(element, document, top_level)
        )
        if element.parent in ids:
            metadata["parent_id"] = ids[element.parent]
        type = _TYPES.get(element.type, "NarrativeText")
        parts.append(new_part(type, text_of(element), metadata, len(parts), parameters))
        ids[element.id] = parts[-1]["element_id"]
    return parts


def report_warnings(parts: list[Part], document: Document, parameters: Parameters) -> None:
    """In the body too: a client that joins the pieces of a PDF keeps none of their headers."""
    if parts and document.warnings:
        lines = warning_lines(document.warnings, parameters.starting_page_number - 1)
        parts[0]["metadata"]["doclane_warnings"] = lines


def _is_wanted(element: Element, parameters: Parameters) -> bool:
    if element.metadata.get("role") == "speaker_notes":
        return parameters.include_slide_notes
    is_margin = element.type in ("page_header", "page_footer")
    return is_margin or not element.metadata.get("hidden")


def _place(element: Element, page: Page | None, parameters: Parameters) -> dict[str, Any]:
    if page is None:
        return {}
    place: dict[str, Any] = {"page_number": page.number + parameters.starting_page_number - 1}
    if page.name:
        place["page_name"] = page.name
    if parameters.coordinates and element.bbox and page.width and page.height:
        left, top, right, bottom = element.bbox
        place["coordinates"] = {
            "points": [[left, top], [left, bottom], [right, bottom], [right, top]],
            "system": "PixelSpace",  # its name for an origin at the top left, whatever the unit
            "layout_width": page.width,
            "layout_height": page.height,
        }
    return place


def _details(element: Element, document: Document, top_level: int) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if (level := heading_level(element)) is not None:
        details["category_depth"] = max(level - top_level, 0)
    elif isinstance(element, ListItem):
        details["category_depth"] = element.metadata.get("depth", 0)
    elif isinstance(element, Table):
        details["text_as_html"] = table_html(element)
    elif isinstance(element, Image | Drawing) and (asset := element.metadata.get("asset")):
        details["image_base64"] = base64.b64encode(document.assets[asset]).decode()
        details["image_mime_type"] = picture_type(asset)
    for mark in element.metadata.get("marks", ()):
        text = element.text[mark["start"] : mark["end"]]
        if mark["style"] == "link" and "target" in mark:
            details.setdefault("link_texts", []).append(text)
            details.setdefault("link_urls", []).append(mark["target"])
        elif tag := _EMPHASIS.get(mark["style"]):
            details.setdefault("emphasized_text_contents", []).append(text)
            details.setdefault("emphasized_text_tags", []).append(tag)
    return details
