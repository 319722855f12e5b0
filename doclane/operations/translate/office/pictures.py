"""Pictures: their alternative texts are translated, and what they show is not read."""

import re
from collections.abc import Iterator
from functools import partial

from doclane.converters.common.alt_text import is_description
from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import integer
from doclane.operations.translate.office.drawing import TEMPLATES
from doclane.operations.translate.office.stretches import OfficeParagraph, plain_paragraph

LOGO_WIDTH = 1_800_000  # EMU; 5 cm

_VML_WIDTH = re.compile(r"(?<![\w-])width:(\d+(?:\.\d+)?)(pt|in|cm)")
_EMU = {"pt": 12_700, "in": 914_400, "cm": 360_000}


def alternative_texts(root: Node) -> Iterator[OfficeParagraph]:
    for node in root.iter("{*}docPr", "{*}cNvPr", "{*}shape"):
        for name in ("title", "descr", "alt"):
            if (text := node.get(name)) and is_description(text):
                yield plain_paragraph(text, partial(node.set, name))


def large_pictures(root: Node) -> Iterator[str]:
    """The names of those that may be a screenshot, a diagram or a scan."""
    if local_name(root) in (*TEMPLATES, "hdr", "ftr"):
        return
    for picture in root.iter("{*}pic"):
        size, label = picture.find("{*}spPr/{*}xfrm/{*}ext"), picture.find("*/{*}cNvPr")
        if size is None or integer(size.get("cx"), 0) > LOGO_WIDTH:
            yield (label is not None and label.get("name")) or "Picture"
    for shape in root.iterfind(".//{*}pict/{*}shape[{*}imagedata]"):
        width = _VML_WIDTH.search(shape.get("style", ""))
        is_copy = next(shape.iterancestors("{*}Fallback"), None) is not None
        if width and not is_copy and float(width[1]) * _EMU[width[2]] > LOGO_WIDTH:
            yield "Picture"
