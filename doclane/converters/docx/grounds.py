"""What text stands on: shading, the page, and the shapes that may lie behind it."""

from bisect import bisect
from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, A, W, attribute, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.unseen import BLACK, UNKNOWN, WHITE, Colour, hex_colour
from doclane.converters.docx.markup import VAL, VML, WP

SHADING = W + "shd"
PAGE_REACH = 250  # blocks, as many as a page of small print in columns may hold
LEAST_BACKDROP = 4 * EMU_PER_POINT  # high; anything lower is a rule

_LEGACY_SHAPES = [
    VML + name for name in ("shape", "rect", "roundrect", "oval", "polyline", "image", "group")
]
_USUAL_THEME = {"background1": WHITE, "light1": WHITE, "text1": BLACK, "dark1": BLACK}


def stated_colour(written: str | None, theme_name: str | None) -> Colour:
    """A theme's colour wins, and libraries leave black or white beside it, whatever it is."""
    colour = hex_colour(written)
    is_stale = theme_name and colour in (BLACK, WHITE) and _USUAL_THEME.get(theme_name) != colour
    return UNKNOWN if is_stale else colour


def shading(node: Node) -> Colour | None:
    """None for a w:shd that lets what is under it show."""
    pattern, fill = node.get(VAL, "clear"), node.get(W + "fill", "auto")
    if pattern == "nil" or (pattern, fill, node.get(W + "themeFill")) == ("clear", "auto", None):
        return None
    return stated_colour(fill, node.get(W + "themeFill")) if pattern == "clear" else UNKNOWN


def has_shading(node: Node | None) -> bool:
    return node is not None and any(shading(n) not in (None, WHITE) for n in node.iter(SHADING))


def page_colour(document: Node) -> Colour:
    """One that was chosen shows on the screen and not in print, so nothing is sure on it."""
    background = child(document, W + "background")
    if background is None:
        return WHITE
    is_white = hex_colour(background.get(W + "color")) == WHITE and not len(background)
    return WHITE if is_white else UNKNOWN


class Backdrops:
    """Tells whether a floating shape may lie behind a paragraph. Only layout could say for sure."""

    def __init__(self, main: Part) -> None:
        self._main = main

    def may_be_behind(self, paragraph: Node) -> bool:
        block = paragraph
        while (parent := block.getparent()) is not None and parent.tag != W + "body":
            block = parent
        if parent is None:  # a note or a header, which may be on any page
            return self._on_every_page or bool(self._holders)
        places, here = self._holders, self._places.get(block, 0)
        is_near = bisect(places, here - PAGE_REACH) < bisect(places, here + PAGE_REACH)
        return is_near or self._on_every_page

    @cached_property
    def _places(self) -> dict[Node, int]:
        blocks = self._main.root.iterfind(f"{W}body/*")
        return {block: place for place, block in enumerate(blocks)}

    @cached_property
    def _holders(self) -> list[int]:
        return [place for block, place in self._places.items() if _has_backdrop(block)]

    @cached_property
    def _on_every_page(self) -> bool:
        links = self._main.relationships.items()
        parts = (self._main.follow(id, r.kind) for id, r in links if r.kind in ("header", "footer"))
        return any(_has_backdrop(part.root) for part in parts if part)


def _has_backdrop(node: Node) -> bool:
    shapes = node.iter(WP + "anchor", *_LEGACY_SHAPES)
    return any(_paints(s) if s.tag == WP + "anchor" else _legacy_paints(s) for s in shapes)


def _paints(anchor: Node) -> bool:
    if integer(attribute(child(anchor, WP + "extent"), "cy")) < LEAST_BACKDROP:
        return False
    if any(integer(line.get("w")) >= LEAST_BACKDROP for line in anchor.iter(A + "ln")):
        return True
    fills = [child(properties, A + "noFill") for properties in anchor.iter("{*}spPr")]
    has_picture = next(anchor.iter(A + "blip"), None) is not None
    return has_picture or not fills or any(fill is None for fill in fills)


def _legacy_paints(shape: Node) -> bool:
    if "position:absolute" not in shape.get("style", "").replace(" ", ""):
        return False
    if child(shape, VML + "textpath") is not None:  # a watermark
        return False
    if shape.tag in (VML + "image", VML + "group"):
        return True
    if any(name.endswith("id") for data in shape.iter(VML + "imagedata") for name in data.attrib):
        return True
    is_coloured = shape.get("fillcolor") or child(shape, VML + "fill") is not None
    return bool(is_coloured) and shape.get("filled") not in ("f", "false")
