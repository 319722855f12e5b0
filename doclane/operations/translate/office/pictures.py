"""Pictures: their alternative texts are translated, and what they show stays."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from doclane.converters.common.alt_text import is_description
from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import integer
from doclane.converters.common.ooxml.package import Package
from doclane.operations.translate.office.drawing import TEMPLATES
from doclane.operations.translate.office.stretches import OfficeParagraph, plain_paragraph

LOGO_WIDTH = 1_800_000  # EMU; 5 cm

_VML_WIDTH = re.compile(r"(?<![\w-])width:(\d+(?:\.\d+)?)(pt|in|cm)")
_EMU = {"pt": 12_700, "in": 914_400, "cm": 360_000}
_FILL = "Background picture"
_BEFORE_BACKGROUNDS = 1000  # a theme's styles for them are numbered from 1001
_SHEET_OR_VML = re.compile(r"xl/(\w+sheets/[^/]+\.xml|drawings/[^/]+\.vml)", re.I)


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
    is_fill: bool = False  # it may be as large as its page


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
    yield from _fills(root)


def sheet_pictures(package: Package, names: list[str]) -> Iterator[tuple[str, ShownPicture]]:
    """Backgrounds, and what a header or a comment shows. Only the relationships are read, since a
    sheet may be huge, and its VML drawing is not always well-formed."""
    for part in filter(_SHEET_OR_VML.fullmatch, names):
        # A sheet also links the stored looks of its controls and objects, which are metafiles.
        for id, link in package.relationships(part).items():
            if link.kind == "image" and not link.target.lower().endswith((".emf", ".wmf")):
                yield part, ShownPicture(_FILL, id, is_content=False, is_fill=True)


def theme_backgrounds(
    package: Package, part: str, root: Node
) -> Iterator[tuple[str, ShownPicture]]:
    """A slide, a layout or a master may take its background from the theme, by number."""
    style = root.find("{*}cSld/{*}bg/{*}bgRef")
    if style is None or (number := integer(style.get("idx"), 0) - _BEFORE_BACKGROUNDS) < 1:
        return
    for kind in ("slideLayout", "slideMaster")[local_name(root) != "sld" :]:
        part = package.related(part, kind) or part
    if theme := package.related(part, "theme"):
        styles = package.xml(theme).findall(".//{*}bgFillStyleLst/*")
        yield from ((theme, fill) for each in styles[number - 1 : number] for fill in _fills(each))


def _fills(root: Node) -> Iterator[ShownPicture]:
    """Of a page, a slide, a shape, a cell or a chart. Most are textures or photos."""
    for node in root.iter("{*}blip", "{urn:schemas-microsoft-com:vml}fill"):
        others = node.iterancestors("{*}pic", "{*}buBlip", "{*}Fallback")
        if next(others, None) is None and (id := _relationship(node)):
            yield ShownPicture(_FILL, id, is_content=False, is_fill=True)


def _relationship(node: Node | None) -> str:
    named = () if node is None else node.items()
    return next((str(id) for key, id in named if str(key).endswith(("}embed", "}id"))), "")
