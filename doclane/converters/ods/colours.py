"""Find the cell styles whose font has the colour of their fill, or is white on none."""

from doclane.converters.common.archive import Node
from doclane.converters.common.odf.colours import (
    block_properties,
    ground_of,
    ink_of,
    text_properties,
)
from doclane.converters.common.odf.names import FO, STYLE
from doclane.converters.common.odf.styles import OdfStyles
from doclane.converters.common.unseen import WHITE, Colour, is_lost_in


def cell_ground(lineage: list[Node]) -> Colour:
    ground = ground_of(block_properties(lineage))
    return WHITE if ground is None else ground


def unseen_styles(styles: OdfStyles, containers: list[Node]) -> set[str]:
    """Their names. A condition, or a number format that names a colour, may show the value."""
    nodes = [node for container in containers for node in container]
    colouring = {
        node.get(STYLE + "name")
        for node in nodes
        if node.tag != STYLE + "style" and node.find(f"*[@{FO}color]") is not None
    }
    colouring |= {
        node.get(STYLE + "name")
        for node in nodes
        if any(rule.get(STYLE + "apply-style-name") in colouring for rule in node)
    }

    def is_unseen(lineage: list[Node]) -> bool:
        if not is_lost_in(ink_of(text_properties(lineage)), cell_ground(lineage)):
            return False
        return not any(
            style.get(STYLE + "data-style-name", "") in colouring
            or style.find(STYLE + "map") is not None
            for style in lineage
        )

    names = (node.get(STYLE + "name", "") for node in nodes)
    return {name for name in names if is_unseen(styles.lineage("table-cell", name))}
