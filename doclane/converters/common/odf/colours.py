"""The colours that ODF's styles give to text, and to what it stands on."""

from collections.abc import Callable, Iterable, Iterator

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.odf.names import DRAW, FO, STYLE, TEXT
from doclane.converters.common.unseen import UNKNOWN, Colour, UnseenText, gap_for, hex_colour

TEXT_PROPERTIES = STYLE + "text-properties"
_COLOUR, _AUTOMATIC = FO + "color", STYLE + "use-window-font-color"
_EFFECTS = (STYLE + "text-outline", FO + "text-shadow", STYLE + "font-relief")
_SPAN, _SPACE, _NAME = TEXT + "span", TEXT + "s", TEXT + "style-name"

Names = tuple[str, ...]  # the styles of spans from the innermost out, then that of their paragraph


def text_properties(styles: Iterable[Node]) -> list[Node]:
    return [holder for style in styles for holder in style.iterchildren(TEXT_PROPERTIES)]


def block_properties(styles: Iterable[Node]) -> Iterator[Node]:
    """Those of a paragraph, a cell, a section and the like."""
    return (holder for style in styles for holder in style if holder.tag != TEXT_PROPERTIES)


def has_effect(holders: list[Node]) -> bool:
    return any(
        holder.get(name, "none") not in ("none", "false") for holder in holders for name in _EFFECTS
    )


def ink_of(holders: list[Node]) -> Colour:
    """From text properties, the nearest first. With an effect, letters show in any colour."""
    if has_effect(holders):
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


def take_unseen_of(
    paragraph: Node, hides: Callable[[Names, Node], bool], unseen: UnseenText
) -> None:
    for node, side, names in _texts(paragraph, (paragraph.get(_NAME, ""),)):
        text = " " if side == "space" else getattr(node, side)
        is_due = text and (text.strip() or unseen.goes_on_at(paragraph))
        if is_due and hides(names, paragraph):
            unseen.add(text, paragraph)
            if side != "space":
                setattr(node, side, gap_for(text))


def _texts(holder: Node, names: Names) -> Iterator[tuple[Node, str, Names]]:
    """A link has a colour of its own, so what it holds is passed over."""
    yield holder, "text", names
    for node in holder:
        if node.tag == _SPAN:
            yield from _texts(node, (node.get(_NAME, ""), *names))
        elif node.tag == _SPACE:
            yield node, "space", names
        yield node, "tail", names
