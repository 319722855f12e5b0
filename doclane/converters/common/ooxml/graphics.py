"""The graphics that Word and PowerPoint frame alike.

Most files have none, so their readers are imported on first use.
"""

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import CX, DIAGRAM, C, M
from doclane.converters.common.ooxml.part import Part
from doclane.document.elements import Element, Formula

_CHARTS, _SMARTART = (C + "chart", CX + "chart"), DIAGRAM + "relIds"
_EQUATION = M + "oMath"
GRAPHICS = frozenset({*_CHARTS, _SMARTART})


def read_graphic(part: Part, graphic: Node) -> list[Element]:
    """A chart or a diagram. Any other kind is named in a warning."""
    if graphic.tag in _CHARTS:
        from doclane.converters.common.ooxml.charts import read_chart

        return read_chart(part, graphic)
    if graphic.tag == _SMARTART:
        from doclane.converters.common.ooxml.smartart import read_smartart

        return read_smartart(part, graphic)
    message = f"A graphic of the kind '{local_name(graphic)}' was not read."
    part.conversion.warn("embedded_object", message)
    return []


def read_equations(node: Node) -> list[Element]:
    """A formula for each m:oMath at or under the node."""
    from doclane.converters.common.ooxml.math import to_latex

    outermost = (e for e in node.iter(_EQUATION) if next(e.iterancestors(_EQUATION), None) is None)
    equations = filter(None, map(to_latex, outermost))
    return [Formula(text=latex, metadata={"latex": True}) for latex in equations]
