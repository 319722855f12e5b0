"""The colours that ODF's styles give to text, and to what it stands on."""

from collections.abc import Iterable, Iterator

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.odf.names import DRAW, FO, STYLE
from doclane.converters.common.unseen import UNKNOWN, Colour, hex_colour

TEXT_PROPERTIES = STYLE + "text-properties"
_COLOUR, _AUTOMATIC = FO + "color", STYLE + "use-window-font-color"
_EFFECTS = (STYLE + "text-outline", FO + "text-shadow", STYLE + "font-relief")


def text_properties(styles: Iterable[Node]) -> list[Node]:
    return [holder for style in styles for holder in style.iterchildren(TEXT_PROPERTIES)]


def block_properties(styles: Iterable[Node]) -> Iterator[Node]:
    """Those of a paragraph, a cell, a section and the like."""
    return (holder for style in styles for holder in style if holder.tag != TEXT_PROPERTIES)


def ink_of(holders: list[Node]) -> Colour:
    """From text properties, the nearest first. With an effect, letters show in any colour."""
    if any(
        holder.get(name, "none") not in ("none", "false") for holder in holders for name in _EFFECTS
    ):
        return UNKNOWN
    for holder in holders:
        if holder.get(_AUTOMATIC) == "true":
            break
        if written := holder.get(_COLOUR):
            return hex_colour(written[1:])
    return UNKNOWN


def ground_of(holders: Iterable[Node]) -> Colour | None:
    """From properties, the nearest first. None if what is under it shows."""
    for holder in holders:
        has_picture = any(
            local_name(node) == "background-image" and (len(node) or node.attrib) for node in holder
        )
        fill = holder.get(DRAW + "fill", "none")
        if has_picture or fill not in ("none", "solid"):
            return UNKNOWN
        if fill == "solid":
            is_opaque = holder.get(DRAW + "opacity", "100%") == "100%"
            return hex_colour(holder.get(DRAW + "fill-color", "")[1:]) if is_opaque else UNKNOWN
        if written := holder.get(FO + "background-color"):
            return None if written == "transparent" else hex_colour(written[1:])
    return None
