"""The font of a cell's style, or of a run in a string."""

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.grid.fonts import CellFont, cell_font
from doclane.converters.common.ooxml.markup import OFF


def read_font(font: Node) -> CellFont:
    stated = {local_name(node): node.get("val", "1") for node in font}
    name = stated.get("name") or stated.get("rFont", "")
    return cell_font(name, stated.get("strike", "0") not in OFF, stated.get("vertAlign", ""))
