"""A document page by page, as plain text and as the XHTML that Tika writes."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from doclane.document import Document
from doclane.document.elements import Code, Drawing, Element, Image, ListItem, Table
from doclane.document.markdown import has_title
from doclane.document.outline import heading_level
from doclane.document.tables import table_html

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_VOID_TAG = re.compile(r"<(br|img [^>]*)>")


def by_page(elements: Iterable[Element]) -> dict[int | None, list[Element]]:
    """The visible elements by page. One without a page stays with the one before it."""
    pages: dict[int | None, list[Element]] = {}
    page = None
    for element in elements:
        page = element.page or page
        if not element.metadata.get("hidden"):
            pages.setdefault(page, []).append(element)
    return pages


def text_of(element: Element) -> str:
    if isinstance(element, ListItem):
        return f"{element.metadata.get('label', '')} {element.text}".lstrip()
    if isinstance(element, Image | Drawing):
        texts = (element.metadata.get("alt"), element.metadata.get("description"), element.text)
        return "\n".join(filter(None, texts))
    return element.text


def plain_text(document: Document) -> str:
    texts = (text_of(e) for e in document.elements if not e.metadata.get("hidden"))
    return "\n".join(f"{text}\n" for text in texts if text.strip())


def xhtml(document: Document) -> str:
    """Clients find a page's number by counting, so an empty page has its `div` too."""
    pages = by_page(document.elements)
    shift = int(has_title(document.elements))
    lines = [
        '<html xmlns="http://www.w3.org/1999/xhtml">',
        "<head><title></title></head>",
        "<body>",
    ]
    lines += _blocks(pages.pop(None, []), shift)
    for number in sorted({*filter(None, pages), *(page.number for page in document.pages)}):
        lines += ['<div class="page">', *_blocks(pages.get(number, []), shift), "</div>"]
    markup = "\n".join([*lines, "</body>", "</html>", ""])
    return _VOID_TAG.sub(r"<\1/>", _NOT_XML.sub(" ", markup))


def _blocks(elements: list[Element], heading_shift: int) -> Iterator[str]:
    for is_list, group in groupby(elements, lambda element: isinstance(element, ListItem)):
        blocks = filter(None, (_block(element, heading_shift) for element in group))
        yield from ["<ul>", *blocks, "</ul>"] if is_list else blocks


def _block(element: Element, heading_shift: int) -> str:
    if isinstance(element, Table):
        # Clients strip the tags, and without white space one cell would run into the next.
        return re.sub(r"(?=</t[dh]>)", "\t", table_html(element))
    text = html.escape(text_of(element), quote=False)
    if (level := heading_level(element)) is not None:
        tag = f"h{min(max(level + heading_shift, 1), 6)}"
    else:
        tag = "li" if isinstance(element, ListItem) else "pre" if isinstance(element, Code) else "p"
    return f"<{tag}>{text}</{tag}>" if text.strip() else ""
