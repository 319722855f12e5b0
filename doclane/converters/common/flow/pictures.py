"""Keep a picture's bytes as an asset, named by what they are."""

from doclane.converters.common.alt_text import description
from doclane.converters.common.picture_print import hold_if_print
from doclane.converters.detect.signatures import signed_format
from doclane.converters.registry import PICTURES
from doclane.document import Document
from doclane.document.elements import Image


def keep_picture(document: Document, data: bytes, wanted: bool, alt: str = "") -> Image:
    alt = description(alt)
    image = Image(metadata={"alt": alt} if alt else {})
    if wanted:
        image.metadata["asset"] = document.add_asset(data, picture_suffix(data))
    else:
        hold_if_print(document, image, data)
    return image


def picture_suffix(data: bytes) -> str:
    kind = signed_format(data[:64])
    if kind in PICTURES:
        return PICTURES[kind].usual_extension
    if data.startswith(b"\x1f\x8b"):
        return "gz"  # a packed metafile
    if data[40:44] == b" EMF":
        return "emf"
    if data.startswith((b"\xd7\xcd\xc6\x9a", b"\x01\0\x09\0")):
        return "wmf"
    return "svg" if b"<svg" in data[:1024] else "bin"
