"""The parts and relationships of an Office Open XML package.

python-docx and python-pptx load every part at once, and refuse Strict files, templates and
packages with one dangling relationship. This reads a part only when it is asked for.
"""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.converters.common.limits import MAX_NESTING
from doclane.errors import DoclaneError

# A part is parsed whole. These keep its tree within the default memory limit of a job.
MAX_XML_BYTES = 128 * 1024**2
MAX_XML_NODES = 9_000_000  # libxml2 takes about 130 bytes for each

_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")

Trim = Callable[[bytes], bytes]
"""Cuts from a part's XML what a reader never looks at. Most of an Office file is about looks, and
cutting that out costs a third of what building its nodes would."""


class Relationship(NamedTuple):
    """A link from one part to another part, or to a URL."""

    kind: str  # the last word of its type, such as "image" or "styles"
    target: str  # a part's name, or a URL if external
    external: bool


class Package(Archive):
    """Gives the parts of an Office Open XML file, and their relationships."""

    def main_part(self) -> str:
        if part := self.related("", "officeDocument"):
            return part
        raise DoclaneError("corrupt_file", "The file has no main part. Save it again.")

    def xml(self, part: str, trim: Trim | None = None) -> Node:
        """The part, with Strict namespaces renamed to the usual ones."""
        if self.size(part) > MAX_XML_BYTES:
            raise _too_much_xml(part)
        data = self.read(part)
        if len(data) > MAX_XML_NODES and data.count(b"<") > MAX_XML_NODES:
            raise _too_much_xml(part)
        if trim and b"<![CDATA[" not in data:
            with suppress(etree.XMLSyntaxError):  # a namespace's declaration may have been cut
                return _parse(part, trim(data))
        return _parse(part, data)

    def relationships(self, part: str) -> dict[str, Relationship]:
        """By id. A target may be missing from the package: check with `in`."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for node in self.xml(listing) if listing in self else ():
            target, external = node.get("Target", ""), node.get("TargetMode") == "External"
            if not external:
                target = target.replace("\\", "/")
                target = posixpath.normpath(target if target[:1] == "/" else f"/{folder}/{target}")
                target = (target if target in self else unquote(target)).lstrip("/")
            kind = node.get("Type", "").rpartition("/")[2]
            found[node.get("Id", "")] = Relationship(kind, target, external)
        return found

    def related(self, part: str, kind: str) -> str | None:
        """The first part of this kind that `part` points to and the package holds."""
        targets = (r.target for r in self.relationships(part).values() if r.kind == kind)
        return next((target for target in targets if target in self), None)


def without(data: bytes, tag: bytes, but: re.Pattern[bytes] | None = None) -> bytes:
    """XML less the elements with this tag, which do not nest. What `but` finds in them stays."""
    *cut, last = data.split(b"</%b>" % tag)
    kept: list[bytes] = []
    for piece in cut:
        before, opening, inside = piece.rpartition(b"<" + tag)
        if inside[:1] not in (b" ", b">") or not opening:
            return data
        kept += [before, *but.findall(inside)] if but else [before]
    return b"".join([*kept, last])


def nested_too_deeply() -> DoclaneError:
    detail = f"The file nests its content more than {MAX_NESTING} deep. Flatten it and save again."
    return DoclaneError("too_large", detail)


def _too_much_xml(part: str) -> DoclaneError:
    return DoclaneError(
        "too_large",
        f"The part '{part}' holds more XML than the limits of {MAX_XML_BYTES >> 20} MB and"
        f" {MAX_XML_NODES:,} nodes. Split the document.",
    )


def _parse(part: str, data: bytes) -> Node:
    # Small parts are spared the counts. An attribute takes two nodes.
    if len(data) > MAX_XML_NODES and data.count(b"<") + 2 * data.count(b"=") > MAX_XML_NODES:
        raise _too_much_xml(part)
    if b"purl.oclc.org/ooxml" in data:
        data = _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
    try:
        return parse_xml(data)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise nested_too_deeply() from None
        raise
