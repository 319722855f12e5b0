"""Mend a file that WPS made from a PDF.

It types a space wherever a printed line ended, also within a Chinese word, and makes a section of
each page, so that a table that went on is several.
"""

import re
from itertools import pairwise

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import A, W, integer
from doclane.converters.common.ooxml.package import Package
from doclane.converters.docx.markup import VML, value
from doclane.converters.docx.shared import SharedProperties

_PROPERTIES = "docProps/custom.xml"
_CONVERTER = re.compile(rb'name="CRO"')  # its value names the converter's version
_WIDE = re.compile("[\u2018-\u201d\u3001-\u303f\u3400-\u9fff\uff01-\uff60]{2}")
_PARAGRAPH, _TABLE, _ROW, _TEXT = W + "p", W + "tbl", W + "tr", W + "t"
_SHOWN = (_TEXT, A + "blip", VML + "imagedata")  # and not a header's rule


def is_from_pdf(package: Package) -> bool:
    return _PROPERTIES in package and bool(_CONVERTER.search(package.read(_PROPERTIES)))


def mend(body: Node, shared: SharedProperties) -> None:
    for paragraph in body.iter(_PARAGRAPH):
        _drop_line_ends(
            [t for run in paragraph.iterchildren(W + "r") for t in run if t.tag == _TEXT]
        )
    above, is_new_page = None, False
    for node in list(body):
        if node.tag != _TABLE:
            is_new_page = is_new_page or node.find(f"{W}pPr/{W}sectPr") is not None
            above = above if next(node.iter(*_SHOWN), None) is None else None
            continue
        if above is not None and is_new_page and _width(above, shared) == _width(node, shared):
            above.extend(node.findall(_ROW))
            body.remove(node)
        else:
            above = node
        is_new_page = False


def _drop_line_ends(texts: list[Node]) -> None:
    """Each is a run of one space. A gap that was printed is wider."""
    for (before, space), after in zip(pairwise(texts), texts[2:], strict=False):
        if space.text == " " and _WIDE.match((before.text or "")[-1:] + (after.text or "")[:1]):
            space.text = ""


def _width(table: Node, shared: SharedProperties) -> int:
    cells = table.iterfind(f"{_ROW}[1]/{W}tc")
    return sum(integer(value(shared.of(cell), "gridSpan"), 1) for cell in cells)
