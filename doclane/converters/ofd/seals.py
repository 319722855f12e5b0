"""The electronic seals on an OFD file's pages. They are shown, and not verified."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from lxml import etree

from doclane.converters.common.archive import Archive
from doclane.converters.ofd.package import ROOT, Area, Body, Part, area, open_part

_OCTETS, _UTF8, _ASCII, _CONSTRUCTED = 0x04, 0x0C, 0x16, 0x20
_PICTURES = (b"png", b"jpg", b"jpeg", b"gif", b"bmp")


class Seal(NamedTuple):
    name: str = ""
    text: str = ""  # of a seal that is itself a small OFD file
    picture: bytes = b""
    suffix: str = ""


def seals_by_page(body: Body) -> dict[str | None, list[tuple[Area, Seal]]]:
    found: dict[str | None, list[tuple[Area, Seal]]] = {}
    for index in filter(None, map(body.entry.open, body.entry.texts("Signatures"))):
        for signature in filter(
            None, (index.open(n.get("BaseLoc")) for n in index.all("Signature"))
        ):
            seal = _seal(signature)
            for stamp in signature.all("SignedInfo/StampAnnot"):
                if box := area(stamp.get("Boundary")):
                    if clip := area(stamp.get("Clip")):  # a slice, on the edges of several pages
                        box = box[0] + clip[0], box[1] + clip[1], clip[2], clip[3]
                    found.setdefault(stamp.get("PageRef"), []).append((box, seal))
    return found


def _seal(signature: Part) -> Seal:
    """In each version of GM/T 0031 and GB/T 38540, the picture follows the name of its type."""
    for reference in signature.texts("SignedInfo/Seal/BaseLoc") + signature.texts("SignedValue"):
        name = ""
        for (tag, value), (next_tag, data) in pairwise(_values(signature.data(reference) or b"")):
            if tag == _UTF8 and not name:
                name = value.decode(errors="replace")
            elif (tag, next_tag) == (_ASCII, _OCTETS) and value.lower() == b"ofd":
                return Seal(name, _words(data))
            elif (tag, next_tag) == (_ASCII, _OCTETS) and value.lower() in _PICTURES:
                return Seal(name, "", data, value.decode())
    return Seal()


def _values(der: bytes) -> Iterator[tuple[int, bytes]]:
    """The simple values of an ASN.1 structure in order, however they are nested."""
    at = 0
    while at + 2 <= len(der):
        tag, length, at = der[at], der[at + 1], at + 2
        if length & 0x80:
            at, length = at + length - 0x80, int.from_bytes(der[at : at + length - 0x80])
        if not tag & _CONSTRUCTED:
            yield tag, der[at : at + length]
            at += length


def _words(data: bytes) -> str:
    """Those that run round the rim are set a character at a time."""
    with (
        suppress(zipfile.BadZipFile, KeyError, etree.XMLSyntaxError),
        Archive(io.BytesIO(data)) as seal,
    ):
        root = open_part(seal, ROOT)
        for main in filter(None, map(root.open, root.texts("DocBody/DocRoot"))):
            for page in filter(None, (main.open(n.get("BaseLoc")) for n in main.all("Pages/Page"))):
                pieces = groupby(page.texts(".//TextCode"), lambda text: len(text) == 1)
                return " ".join(("" if single else " ").join(texts) for single, texts in pieces)
    return ""
