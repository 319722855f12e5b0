"""What the writers share: the elements to show, their pictures, and text that XML can hold."""

import io
import re
from datetime import datetime
from typing import NamedTuple

from PIL import Image

from doclane.document import Document
from doclane.document.elements import Element

SAVED_AT = datetime(2000, 1, 1)  # the libraries insist on a date, and the clock's would vary

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Picture(NamedTuple):
    data: bytes
    format: str  # png, jpeg or gif
    width: int  # pixels
    height: int


def shown(document: Document) -> list[Element]:
    return [element for element in document.elements if not element.metadata.get("hidden")]


def xml_text(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def picture_of(element: Element, document: Document) -> Picture | None:
    """In a format that every reader shows. One that cannot be had is a warning."""
    asset = str(element.metadata.get("asset", ""))
    if not asset:
        return None
    try:
        data = document.assets[asset]
        with Image.open(
            io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
        ) as image:
            is_plain_jpeg = image.format == "JPEG" and data[6:10] in (b"JFIF", b"Exif")
            if image.format in ("PNG", "GIF") or is_plain_jpeg:
                return Picture(data, str(image.format).lower(), *image.size)
            image.convert("RGBA").save(copy := io.BytesIO(), "PNG")
            return Picture(copy.getvalue(), "png", *image.size)
    except (KeyError, OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        message = f"A picture ({asset.rpartition('.')[2]}) could not be put into the export."
        document.warn("picture_skipped", message, element.page)
        return None
