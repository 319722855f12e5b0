"""Pictures: their alternative texts are translated, and what they show stays."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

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


class ShownPicture(NamedTuple):
    """A picture where a part places it."""

    name: str
    relationship: str
    is_content: bool  # it may be a screenshot, a diagram or a scan; others are mostly logos


def shown_pictures(root: Node) -> Iterator[ShownPicture]:
    is_body = local_name(root) not in (*TEMPLATES, "hdr", "ftr")
    for picture in root.iter("{*}pic"):
        size, label = picture.find("{*}spPr/{*}xfrm/{*}ext"), picture.find("*/{*}cNvPr")
        name = (label is not None and label.get("name")) or "Picture"
        is_large = size is None or integer(size.get("cx"), 0) > LOGO_WIDTH
        yield ShownPicture(name, _relationship(picture.find("*/{*}blip")), is_body and is_large)
    for shape in root.iterfind(".//{*}pict/{*}shape[{*}imagedata]"):
        if next(shape.iterancestors("{*}Fallback"), None) is None:
            width = _VML_WIDTH.search(shape.get("style", ""))
            is_large = bool(width and float(width[1]) * _EMU[width[2]] > LOGO_WIDTH)
            id = _relationship(shape.find("{*}imagedata"))
            yield ShownPicture("Picture", id, is_body and is_large)


def _relationship(node: Node | None) -> str:
    named = () if node is None else node.items()
    return next((str(id) for key, id in named if str(key).endswith(("}embed", "}id"))), "")
