"""ODF's namespaces, and values as its attributes write them."""

import re

from doclane.converters.common.archive import Node

_OASIS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
OFFICE, STYLE, TEXT, TABLE, DRAW, PRESENTATION = (
    _OASIS % name for name in ("office", "style", "text", "table", "drawing", "presentation")
)
FO, SVG, CHART = (_OASIS % name for name in ("xsl-fo-compatible", "svg-compatible", "chart"))
FORM = _OASIS % "form"
FIELD = "{urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0}"
HREF = "{http://www.w3.org/1999/xlink}href"
XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_POINTS_PER_UNIT = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


def count(node: Node, attribute: str, default: int = 1) -> int:
    value = node.get(attribute, "")
    return int(value) if value.isdecimal() else default


def points(length: str | None) -> float | None:
    found = re.fullmatch(r"(-?\d*\.?\d+)(cm|mm|in|pt|pc|px)", length or "")
    return float(found[1]) * _POINTS_PER_UNIT[found[2]] if found else None
