"""Take the text that nobody sees out of a slide: white on white, transparent, or tiny."""

from collections.abc import Iterator

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import A, P, attribute, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.unseen import (
    MAX_UNSEEN_SIZE,
    UNKNOWN,
    WHITE,
    Colour,
    gap_for,
    hex_colour,
    is_lost_in,
)
from doclane.converters.pptx.geometry import TO_POINTS, box_of, frame_of
from doclane.converters.pptx.layouts import Template, placeholder_of
from doclane.document.box import Box

_SOLID, _NO_FILL = A + "solidFill", A + "noFill"
_FILLS = (_SOLID, _NO_FILL, *(A + f"{kind}Fill" for kind in ("grad", "blip", "patt", "grp")))
_EFFECTS = (A + "ln", A + "effectLst", A + "effectDag", A + "highlight")
_RUN, _SHAPE = A + "r", P + "sp"


def take_unseen(slide: Part, layout: Template) -> None:
    sight = _Sight(slide.root, layout)
    unseen = slide.conversion.unseen
    for properties in slide.root.iter(A + "rPr"):
        is_tiny = 0 < integer(properties.get("sz")) <= 100 * MAX_UNSEEN_SIZE
        if not is_tiny and not (len(properties) and sight.hides(properties)):
            continue
        run = properties.getparent()
        is_copy = next(properties.iterancestors("{*}Fallback"), None) is not None
        if run is not None and not is_copy and (text := child(run, A + "t")) is not None:
            unseen.add(text.text or "", run.getparent())
            text.text = gap_for(text.text or "")


class _Sight:
    """What the text of one slide stands on. Anything that may be in between leaves it in sight."""

    def __init__(self, slide: Node, layout: Template) -> None:
        self._roots = [slide, *layout.roots()]  # the nearest first
        self._layout = layout
        self._grounds: dict[Node, tuple[Colour, bool]] = {}
        self._bare: dict[Node, bool] = {}
        maps = (child(root, P + "clrMapOvr", A + "overrideClrMapping") for root in self._roots)
        own = next((found for found in maps if found is not None), None)
        names = child(self._roots[-1], P + "clrMap") if own is None else own
        self._names = {} if names is None else dict(names.items())

    def hides(self, properties: Node) -> bool:
        fill = next(properties.iterchildren(_SOLID, _NO_FILL), None)
        if fill is None or (shape := next(properties.iterancestors(_SHAPE), None)) is None:
            return False
        if shape not in self._grounds:
            self._grounds[shape] = self._ground(shape)
        ground, is_own = self._grounds[shape]
        is_clear = _is_clear(fill)
        if not (is_clear or is_lost_in(self._colour(fill), ground)):
            return False
        if _has_effect(properties, shape):
            return False
        if not (is_clear or is_own) and shape not in self._bare:
            self._bare[shape] = self._stands_alone(shape)
        return is_clear or is_own or self._bare[shape]

    def _ground(self, shape: Node) -> tuple[Colour, bool]:
        """Its colour, and whether it is the shape's own."""
        if _paints(shape):
            return self._colour(child(shape, P + "spPr", _SOLID)), True
        for root in self._roots:
            if (stated := child(root, P + "cSld", P + "bg", "*")) is None:
                continue
            if stated.tag != P + "bgRef":
                return self._colour(child(stated, _SOLID)), False
            is_plain = stated.get("idx") == "1001" and self._layout.theme.has_plain_background()
            return self._colour(stated) if is_plain else UNKNOWN, False
        return WHITE, False

    def _colour(self, fill: Node | None) -> Colour:
        stated = None if fill is None else next(iter(fill), None)
        if stated is None or len(stated):  # lightened, darkened or seen through
            return UNKNOWN
        name = stated.get("val", "")
        if stated.tag == A + "schemeClr":
            return self._layout.theme.colour(self._names.get(name, name))
        return WHITE if name == "white" else hex_colour(name)

    def _stands_alone(self, shape: Node) -> bool:
        outermost = [shape, *shape.iterancestors(P + "grpSp")][-1]
        if (box := self._box(outermost)) is None:
            return False
        is_placeholder = placeholder_of(shape) is not None
        for other in self._painting():
            if is_placeholder and placeholder_of(other) is not None:
                return False  # the shape may inherit that fill
            if (under := self._box(other)) is None or under.touches(box):
                return False
        return True

    def _painting(self) -> Iterator[Node]:
        for root in self._roots:
            tree = child(root, P + "cSld", P + "spTree")
            for node in () if tree is None else tree:
                shapes = node.iter(_SHAPE, P + "pic", P + "graphicFrame")
                if any(shape.tag != _SHAPE or _paints(shape) for shape in shapes):
                    yield node

    def _box(self, shape: Node) -> Box | None:
        frame = frame_of(shape)
        if frame is None and (placeholder := placeholder_of(shape)) is not None:
            frame = self._layout.inherited(placeholder.get("type"), placeholder.get("idx")).frame
        return None if frame is None else box_of(frame, TO_POINTS)


def _is_clear(fill: Node) -> bool:
    changes = (change for colour in fill for change in colour)
    return fill.tag == _NO_FILL or any(
        c.tag == A + "alpha" and c.get("val") == "0" for c in changes
    )


def _paints(shape: Node) -> bool:
    properties = child(shape, P + "spPr")
    fill = None if properties is None else next(properties.iterchildren(*_FILLS), None)
    if fill is not None:
        return fill.tag != _NO_FILL
    return attribute(child(shape, P + "style", A + "fillRef"), "idx", "0") != "0"


def _has_effect(properties: Node, shape: Node) -> bool:
    """An outline, a shadow or a link's own colour shows letters whatever their fill."""
    frame = child(shape, P + "spPr")
    effects = [*properties.iterchildren(*_EFFECTS), child(frame, A + "effectLst")]
    drawn = (e for e in effects if e is not None and len(e) and child(e, _NO_FILL) is None)
    is_solid = child(shape, P + "txBody", A + "bodyPr", A + "sp3d") is not None
    is_link = child(properties, A + "hlinkClick") is not None
    return is_link or is_solid or next(drawn, None) is not None
