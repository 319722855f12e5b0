"""What the HTML walker needs from the file around a page."""

import base64
import binascii
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import unquote_to_bytes, urljoin

from doclane.converters.common.alt_text import description
from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.limits import CellBudget
from doclane.document import Document
from doclane.document.elements import Image
from doclane.document.escaping import safe_url


@dataclass(slots=True)
class HtmlContext:
    """The document, base URL and embedded files that a page is read with."""

    document: Document
    keep_images: bool
    embedded: Callable[[str], bytes | None] = lambda url: None
    """The bytes that a URL names inside the same file. Nothing else is ever opened."""
    base_url: str = ""
    relative_links: bool = True  # False where they could only point into the file itself
    budget: CellBudget = field(default_factory=CellBudget)
    note_numbers: Iterator[int] = field(default_factory=lambda: count(1))

    def link(self, href: str) -> str | None:
        href = re.sub(r"[\t\r\n]", "", href).strip()
        if href.startswith("#") or not (self.relative_links or ":" in href):
            return None
        url = self.absolute(href)
        return url if safe_url(url) else None

    def absolute(self, url: str) -> str:
        try:
            return urljoin(self.base_url, url) if self.base_url else url
        except ValueError:
            return url

    def picture(self, source: str, alt: str) -> Image | None:
        data = _data_of(source) if source[:5].lower() == "data:" else self.embedded(source)
        if data:
            return keep_picture(self.document, data, self.keep_images, alt)
        alt = description(alt)
        image = Image(metadata={"alt": alt} if alt else {})
        if source and (url := self.link(source)):
            image.metadata["url"] = url
        elif source:
            message = f"The picture '{source[:80]}' is damaged or is not in the file."
            self.document.warn("unreadable_part", message)
        return image if image.metadata else None


def _data_of(url: str) -> bytes | None:
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return base64.b64decode(data + b"==") if header.lower().endswith("base64") else data
    except binascii.Error:
        return None
