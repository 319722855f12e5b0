"""Turn a single XML file into the package that the usual readers take."""

import zipfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from doclane.blame import parsing
from doclane.converters.common.archive import Node, parse_xml_text, read_whole
from doclane.converters.common.encoding import decode
from doclane.converters.common.odf.names import DRAW, HREF, OFFICE
from doclane.converters.unwrap.word2003 import Parts, with_current_namespace, word_parts
from doclane.document import Document

PACKAGE = "{http://schemas.microsoft.com/office/2006/xmlPackage}"


@contextmanager
def repacked(path: Path, document: Document, encoding: str | None) -> Iterator[Path]:
    """A zip file that lasts as long as the block."""
    with TemporaryDirectory(prefix="doclane-") as folder:
        copy = Path(folder, "package")
        with parsing(), zipfile.ZipFile(copy, "w") as package:
            for name, part in _parts(decode(read_whole(path), document, chosen=encoding)):
                package.writestr(name, part if isinstance(part, bytes) else _serialized(part))
        yield copy


def _serialized(node: Node) -> bytes:
    return etree.tostring(node, encoding="utf-8", with_tail=False)


def _parts(text: str) -> Parts:
    root = parse_xml_text(with_current_namespace(text))
    if root.tag == PACKAGE + "package":
        return _listed_parts(root)
    return _odf_parts(root) if root.tag == OFFICE + "document" else word_parts(root)


def _listed_parts(root: Node) -> Parts:
    """Word's and PowerPoint's "XML Document" lists the parts of the package as they are."""
    types = etree.Element("Types")
    for part in root.iterchildren(PACKAGE + "part"):
        etree.SubElement(types, "Override", ContentType=part.get(PACKAGE + "contentType", ""))
        markup = part.find(PACKAGE + "xmlData/*")
        data = b64decode(part.findtext(PACKAGE + "binaryData", "")) if markup is None else markup
        yield part.get(PACKAGE + "name", "").lstrip("/"), data
    yield "[Content_Types].xml", types


def _odf_parts(root: Node) -> Parts:
    yield "mimetype", root.get(OFFICE + "mimetype", "").encode()
    # The innermost first, so that an object leaves with its pictures already named.
    inner = list(root.iterdescendants(OFFICE + "binary-data", OFFICE + "document"))
    for number, node in enumerate(reversed(inner)):
        holder = node.getparent()
        if holder is None or not str(holder.tag).startswith(DRAW):
            continue
        holder.set(HREF, f"part{number}")
        if node.tag == OFFICE + "document":
            yield f"part{number}/content.xml", node
        else:
            yield f"part{number}", b64decode(node.text or "")
        holder.remove(node)
    yield "content.xml", root
