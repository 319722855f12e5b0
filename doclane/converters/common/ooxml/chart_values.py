"""The cached points of a chart, shown as its sheet shows them."""

from doclane.converters.common.archive import Node
from doclane.converters.common.number_formats import number_format
from doclane.converters.common.ooxml.markup import C, integer

Points = dict[int, str]  # by index; a gap in the data has none


def read_points(cache: Node, from_1904: bool = False, otherwise: str = "General") -> Points:
    """`cache` is a list of points, of the classic kind or the extended one.

    `otherwise` is the format for numbers whose cache states none.
    """
    is_numeric = cache.tag in (C + "numCache", C + "numLit") or "formatCode" in cache.attrib
    code = cache.findtext(C + "formatCode") or cache.get("formatCode") or "General"
    code = otherwise if code == "General" else code
    points = {}
    for point in cache.iterchildren("{*}pt"):
        if text := "".join(point.itertext()).strip():
            shown = _shown(text, point.get("formatCode", code), from_1904) if is_numeric else text
            points[integer(point.get("idx"))] = shown
    return points


def _shown(text: str, code: str, from_1904: bool) -> str:
    try:
        return number_format(code, from_1904).number(float(text)) or text
    except ValueError:  # such as #N/A
        return text
