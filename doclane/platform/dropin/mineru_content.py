"""A document as MinerU's content list and middle file.

MinerU cuts the wanted pages out before it reads them, so `page_idx` counts from the first of those.
Boxes start at the top left: in thousandths of the page in the list, in its unit in the middle file.
"""

from collections.abc import Iterator
from typing import Any

from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.document.elements import Code, Drawing, Element, Formula, Image, Table
from doclane.document.markdown import block_markdown, has_title
from doclane.document.outline import heading_level
from doclane.document.tables import table_html
from doclane.platform.dropin.pages import text_of
from doclane.platform.dropin.pieces import pieces_of

Item = dict[str, Any]

SCALE = 1000


def content_list(document: Document, first_page: int) -> list[Item]:
    """Running headers and footers are left out: some releases of RAGFlow stumble over them."""
    pages = {page.number: page for page in document.pages}
    items = []
    for number, piece, item in _items(document, first_page):
        if not piece.metadata.get("hidden"):
            if box := _scaled(piece.bbox, pages.get(number)):
                item["bbox"] = box
            items.append(item | {"page_idx": number - first_page})
    return items


def middle_pages(document: Document, first_page: int) -> list[Item]:
    """A block has one line, which holds all of its text."""
    pages = {page.number: _middle_page(page, first_page) for page in document.pages}
    for number, piece, item in _items(document, first_page):
        page = pages.setdefault(number, _middle_page(Page(number), first_page))
        blocks = page["discarded_blocks" if piece.metadata.get("hidden") else "para_blocks"]
        blocks.append(_block(piece, item) | {"index": len(blocks)})
    return [pages[number] for number in sorted(pages)]


def _items(document: Document, first_page: int) -> Iterator[tuple[int, Element, Item]]:
    """With the page of each. One without a page is on that of the one before it."""
    shift = int(has_title(document.elements))
    subjects = {e.metadata.get("caption"): e.id for e in document.elements}
    captions = {subjects[e.id]: e.text for e in document.elements if e.id in subjects}
    page = first_page
    for element in document.elements:
        is_margin = element.type in ("page_header", "page_footer")
        if element.id in subjects or (element.metadata.get("hidden") and not is_margin):
            continue
        caption = [captions[element.id]] if element.id in captions else []
        for piece in pieces_of(element):
            page = piece.page or page
            if item := _item(piece, caption, shift):
                yield page, piece, item
            caption = []


def _item(element: Element, caption: list[str], heading_shift: int) -> Item | None:
    text = text_of(element)
    if isinstance(element, Table):
        captions = {"table_caption": caption, "table_footnote": []}
        return {"type": "table", "img_path": "", "table_body": table_html(element), **captions}
    if isinstance(element, Image | Drawing):
        # RAGFlow reads no other text of a picture than these two lists.
        captions = {"image_caption": caption, "image_footnote": [text] if text else []}
        return {"type": "image", "img_path": element.metadata.get("asset", ""), **captions}
    if not text.strip():
        return None
    if isinstance(element, Code):
        return {"type": "code", "sub_type": "code", "code_body": text, "code_caption": []}
    if isinstance(element, Formula) and element.metadata.get("latex"):
        return {"type": "equation", "text": block_markdown(element), "text_format": "latex"}
    if (level := heading_level(element)) is not None:
        return {"type": "text", "text": text, "text_level": max(level + heading_shift, 1)}
    return {"type": "text", "text": text}


def _scaled(box: Box | None, page: Page | None) -> list[int] | None:
    """Kept on the page: RAGFlow cannot read a position with a minus sign."""
    if not (box and page and page.width and page.height):
        return None
    sides = (page.width, page.height) * 2
    return [min(max(round(SCALE * at / of), 0), SCALE) for at, of in zip(box, sides, strict=True)]


def _middle_page(page: Page, first_page: int) -> Item:
    size = {"page_size": [page.width, page.height]} if page.width and page.height else {}
    return {"page_idx": page.number - first_page, **size, "para_blocks": [], "discarded_blocks": []}


def _block(element: Element, item: Item) -> Item:
    place = {"bbox": list(element.bbox)} if element.bbox else {}

    def block(type: str, span: Item) -> Item:
        return {"type": type, **place, "lines": [{**place, "spans": [place | span]}]}

    kind = item["type"]
    if kind == "equation":
        return block("interline_equation", {"type": "interline_equation", "content": element.text})
    if kind not in ("table", "image"):
        type = "title" if "text_level" in item else "text"
        return block(type, {"type": "text", "content": text_of(element)})
    body = {"type": kind, "image_path": item["img_path"].rpartition("/")[2]}
    blocks = [
        block(f"{kind}_body", body | {"html": item["table_body"]} if kind == "table" else body)
    ]
    for role in (f"{kind}_caption", f"{kind}_footnote"):
        blocks += [block(role, {"type": "text", "content": text}) for text in item[role]]
    return {"type": kind, **place, "blocks": blocks}
