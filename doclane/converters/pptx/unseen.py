"""Take the text that nobody sees out of a slide: white on white, transparent, or tiny."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, A, P, attribute, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.slides.sight import LEAST_BAND, TITLE_SIZE, USUAL_SIZE, overflow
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
from doclane.converters.pptx.layouts import Inherited, Template, placeholder_of
from doclane.document.box import Box

_SOLID, _NO_FILL = A + "solidFill", A + "noFill"
_FILLS = (_SOLID, _NO_FILL, *(A + f"{kind}Fill" for kind in ("grad", "blip", "patt", "grp")))
_EFFECTS = (A + "ln", A + "effectLst", A + "effectDag", A + "highlight")
_SHAPE, _CONNECTOR = P + "sp", P + "cxnSp"
_FULL_SHAPES = ("rect", "roundRect", "ellipse")  # others, such as a ring, leave their text bare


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
        self._sure: dict[Node, bool] = {}  # that all of its text is on that ground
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
        if _has_effect(properties, shape, self._inherited(shape).levels) or self._is_recoloured:
            return False
        if not is_clear and shape not in self._sure:
            self._sure[shape] = self._backs_its_text(shape) if is_own else self._stands_alone(shape)
        return is_clear or self._sure[shape]

    @cached_property
    def _is_recoloured(self) -> bool:
        """By an animation, as when a quiz shows its answers."""
        names = (name.text or "" for name in self._roots[0].iter(P + "attrName"))
        return any("color" in name.lower() for name in names)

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

    def _backs_its_text(self, shape: Node) -> bool:
        outline = attribute(child(shape, P + "spPr", A + "prstGeom"), "prst")
        if outline not in _FULL_SHAPES or _is_thick(shape):
            return False
        return (box := self._box(shape)) is not None and not _overflow(shape, box)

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
        if (box := self._box(outermost)) is None or (own := self._box(shape)) is None:
            return False
        box = box.padded(_overflow(shape, own))
        is_placeholder = placeholder_of(shape) is not None
        for other in self._painting():
            if is_placeholder and placeholder_of(other) is not None:
                return False  # the shape may inherit that fill
            if (under := self._box(other)) is None or under.touches(box, _line_width(other) / 2):
                return False
        return True

    def _painting(self) -> Iterator[Node]:
        for root in self._roots:
            tree = child(root, P + "cSld", P + "spTree")
            for node in () if tree is None else tree:
                shapes = node.iter(_SHAPE, _CONNECTOR, P + "pic", P + "graphicFrame")
                if any(map(_may_bear_text, shapes)):
                    yield node

    def _box(self, shape: Node) -> Box | None:
        if (frame := frame_of(shape)) is None:
            frame = self._inherited(shape).frame
        return None if frame is None else box_of(frame, TO_POINTS)

    def _inherited(self, shape: Node) -> Inherited:
        if (placeholder := placeholder_of(shape)) is None:
            return Inherited()
        return self._layout.inherited(placeholder.get("type"), placeholder.get("idx"))


def _overflow(shape: Node, box: Box) -> float:
    """How far its text may reach beyond its box. Letters are taken to be wide."""
    body = child(shape, P + "txBody", A + "bodyPr")
    usual = USUAL_SIZE if placeholder_of(shape) is None else TITLE_SIZE
    lines = []
    for paragraph in shape.iter(A + "p"):
        sizes = (integer(run.get("sz")) / 100 or usual for run in paragraph.iter(A + "rPr"))
        text = "".join(map(str, paragraph.itertext(A + "t")))
        lines.append((text + "\n" * len(paragraph.findall(A + "br")), max(sizes, default=usual)))
    return overflow(lines, box, attribute(body, "wrap") != "none")


def _line_width(node: Node) -> float:
    lines = (line for line in node.iter(A + "ln") if child(line, _NO_FILL) is None)
    return max((integer(line.get("w")) for line in lines), default=0) / EMU_PER_POINT


def _is_thick(shape: Node) -> bool:
    return _line_width(shape) >= LEAST_BAND


def _may_bear_text(shape: Node) -> bool:
    if shape.tag not in (_SHAPE, _CONNECTOR):
        return True
    return _is_thick(shape) or (shape.tag == _SHAPE and _paints(shape))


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


def _has_effect(properties: Node, shape: Node, inherited: Iterable[Node | None]) -> bool:
    """An outline, a shadow or a link's own colour shows letters whatever their fill."""
    frame = child(shape, P + "spPr")
    effects = [*properties.iterchildren(*_EFFECTS), child(frame, A + "effectLst")]
    for levels in (child(shape, P + "txBody", A + "lstStyle"), *inherited):
        effects += () if levels is None else levels.iter(*_EFFECTS)
    drawn = (e for e in effects if e is not None and len(e) and child(e, _NO_FILL) is None)
    is_solid = child(shape, P + "txBody", A + "bodyPr", A + "sp3d") is not None
    is_link = child(properties, A + "hlinkClick") is not None
    return is_link or is_solid or next(drawn, None) is not None
