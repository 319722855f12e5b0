"""HTML pages."""

import re

from doclane.converters.base import InputFile
from doclane.converters.common.encoding import decode
from doclane.converters.common.html.page import HtmlContext, read_page
from doclane.document import Document

_LINKED = re.compile(r"<(i?frame|embed|object|video|audio)[\s>]", re.IGNORECASE)


def read(file: InputFile, document: Document) -> None:
    markup = decode(file.path.read_bytes(), document, chosen=file.options.encoding)
    document.elements.extend(
        read_page(markup, HtmlContext(document, file.options.images), titled=True)
    )
    if _LINKED.search(markup):
        message = "The page shows frames or media from other files. They were not fetched."
        document.warn("linked_content", message)
    elif all(element.type == "title" for element in document.elements):
        message = "The page shows nothing. If scripts fill it, save it from a browser as MHTML."
        document.warn("no_content", message)
