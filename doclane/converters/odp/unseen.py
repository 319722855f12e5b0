"""Take the text that nobody sees out of an odp slide: white on white, or tiny."""

from functools import cache, cached_property

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.odf.colours import (
    Names,
    ground_of,
    has_effect,
    ink_of,
    take_unseen_of,
    text_properties,
)
from doclane.converters.common.odf.names import DRAW, FO, PRESENTATION, STYLE, SVG, TEXT, points
from doclane.converters.common.odf.styles import OdfStyles, styles_of
from doclane.converters.common.slides.sight import (
    TITLE_SIZE,
    Paint,
    ground_under,
    overflow,
)
from doclane.converters.common.unseen import (
    MAX_UNSEEN_SIZE,
    UNKNOWN,
    WHITE,
    Colour,
    UnseenText,
    hex_colour,
    is_lost_in,
)
from doclane.converters.odp.shapes import box_of, is_skewed, shapes_of

_TEXT_BOX, _GEOMETRY = DRAW + "text-box", DRAW + "enhanced-geometry"
_LINES = ("line", "connector", "measure")
_FULL_SHAPES = ("frame", "rect", "rectangle", "roundRect", "round-rectangle", "ellipse", "circle")
_ANIMATIONS = ("set", "animate", "animateColor", "animateMotion", "animateTransform", "dim")
_GLOW = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}glow-radius"

Values = dict[str, str]


class Sight:
    """Judges the text of one file's slides."""

    def __init__(self, shared: Node, styles: OdfStyles) -> None:
        self.styles, self.master_styles = styles, styles_of(shared, shared)
        self.masters = {m.get(STYLE + "name"): m for m in shared.iter(STYLE + "master-page")}
        self.look = cache(self._read_look)

    def take_unseen(self, slide: Node) -> UnseenText:
        unseen, scene = UnseenText(), _Scene(slide, self)
        for shape in shapes_of(slide):
            if local_name(shape) != "annotation":
                text = _ShapeText(shape, scene, self)
                for paragraph in text.paragraphs:
                    take_unseen_of(paragraph, text.hides, unseen)
        return unseen

    def _read_look(self, names: Names) -> tuple[float, Colour]:
        """The size and the colour that the text itself states. On a highlight, it has none."""
        spans = [style for name in names[:-1] for style in self.styles.lineage("text", name)]
        holders = text_properties([*spans, *self.styles.lineage("paragraph", names[-1])])
        size = points(next(filter(None, (h.get(FO + "font-size") for h in holders)), None))
        return size or 0, ink_of(holders) if ground_of(holders) is None else UNKNOWN


class _Scene:
    """What lies on one slide and on its master."""

    def __init__(self, slide: Node, sight: Sight) -> None:
        self._slide, self._sight = slide, sight
        self._master = sight.masters.get(slide.get(DRAW + "master-page-name"))

    @cached_property
    def is_animated(self) -> bool:
        """So that colours and places may change, as when a quiz shows its answers."""
        return next(self._slide.iter(*("{*}" + name for name in _ANIMATIONS)), None) is not None

    @cached_property
    def background(self) -> Colour:
        own = _page_values(self._slide, self._sight.styles)
        if self._master is None or own.get(PRESENTATION + "background-visible") == "false":
            return UNKNOWN
        if DRAW + "fill" in own and (fill := _fill(own)) is not None:
            return fill
        styles, name = self._sight.master_styles, self._master.get(STYLE + "name")
        values = _values(styles.lineage("presentation", f"{name}-background"))
        fill = _fill({DRAW + "fill": "none"} | values | _page_values(self._master, styles))
        if fill in (None, WHITE):
            return WHITE
        return UNKNOWN if fill is None or DRAW + "fill" in own else fill

    @cached_property
    def painted(self) -> list[Paint]:
        pages = ((self._slide, self._sight.styles), (self._master, self._sight.master_styles))
        paints = (
            _paint(shape, _values(_lineage(shape, styles)))
            for page, styles in pages
            if page is not None
            for shape in (*shapes_of(page), *page.iter("{*}scene"))
            if local_name(shape) != "annotation"
        )
        return [paint for paint in paints if paint.may_bear_text]


class _ShapeText:
    """Judges the text of one shape. That of a table is passed over."""

    def __init__(self, shape: Node, scene: _Scene, sight: Sight) -> None:
        self._shape, self._scene, self._sight = shape, scene, sight
        holder = shape.find(_TEXT_BOX) if shape.tag == DRAW + "frame" else shape
        self.paragraphs = [] if holder is None else list(holder.iter(TEXT + "p", TEXT + "h"))
        # Measured now, since taking text out makes it shorter.
        self._texts = [_text_of(paragraph) for paragraph in self.paragraphs]

    def hides(self, names: Names, paragraph: Node) -> bool:
        size, ink = self._sight.look(names)
        if 0 < size <= MAX_UNSEEN_SIZE:
            return not self._is_stretched
        return ink != UNKNOWN and is_lost_in(ink, self._ground)

    @cached_property
    def _styles(self) -> list[Node]:
        return _lineage(self._shape, self._sight.styles)

    @cached_property
    def _is_stretched(self) -> bool:
        """To the size of its shape, or along a path."""
        is_art = self._shape.find(f"{_GEOMETRY}[@{DRAW}text-path='true']") is not None
        return is_art or _values(self._styles).get(DRAW + "fit-to-size") in ("true", "all")

    @cached_property
    def _ground(self) -> Colour:
        values = _values(self._styles)
        paint = _paint(self._shape, values)
        if paint.box is None or self._is_stretched or self._scene.is_animated:
            return UNKNOWN
        if (paint.fill is None and self._has_effect(values)) or self._inherits_effect():
            return UNKNOWN
        usual = points(values.get(FO + "font-size")) or TITLE_SIZE
        sizes = (self._size(paragraph, usual) for paragraph in self.paragraphs)
        wraps = self._shape.tag == DRAW + "frame" or values.get(FO + "wrap-option") == "wrap"
        beyond = overflow(zip(self._texts, sizes, strict=True), paint.box, wraps)
        return ground_under(paint, beyond, self._scene.background, self._scene.painted)

    def _size(self, paragraph: Node, usual: float) -> float:
        own = paragraph.get(TEXT + "style-name", "")
        spans = paragraph.iter(TEXT + "span")
        names: list[Names] = [(span.get(TEXT + "style-name", ""), own) for span in spans]
        return max(self._sight.look(name)[0] or usual for name in names or [(own,)])

    @staticmethod
    def _has_effect(values: Values) -> bool:
        """In a shape without a fill, the letters cast the shadow."""
        return values.get(DRAW + "shadow") == "visible" or bool(points(values.get(_GLOW)))

    def _inherits_effect(self) -> bool:
        """Each level of an outline has a style of its own, which the shape does not name."""
        styles, lineage = list(self._styles), self._sight.styles.lineage
        for name in (style.get(STYLE + "name", "") for style in self._styles):
            if name.endswith("-outline1"):
                styles += (s for n in "23456789" for s in lineage("presentation", name[:-1] + n))
        styles += lineage("paragraph", self._shape.get(DRAW + "text-style-name", ""))
        holders = text_properties(styles)
        return has_effect(holders) or any(ground_of([holder]) is not None for holder in holders)


def _text_of(paragraph: Node) -> str:
    breaks = sum(1 for _ in paragraph.iter(TEXT + "line-break"))
    return "".join(map(str, paragraph.itertext())) + "\n" * breaks


def _lineage(shape: Node, styles: OdfStyles) -> list[Node]:
    if name := shape.get(PRESENTATION + "style-name"):
        return styles.lineage("presentation", name)
    return styles.lineage("graphic", shape.get(DRAW + "style-name", ""))


def _values(lineage: list[Node]) -> Values:
    return {key: value for style in lineage[::-1] for node in style for key, value in node.items()}


def _page_values(page: Node, styles: OdfStyles) -> Values:
    return _values(styles.lineage("drawing-page", page.get(DRAW + "style-name", "")))


def _fill(values: Values) -> Colour | None:
    """Programs differ on a fill that is not stated."""
    if (kind := values.get(DRAW + "fill")) == "none":
        return None
    is_clear = values.get(DRAW + "opacity", "100%") != "100%" or values.get(DRAW + "opacity-name")
    if kind != "solid" or is_clear:
        return UNKNOWN
    return hex_colour(values.get(DRAW + "fill-color", "")[1:])


def _paint(shape: Node, values: Values) -> Paint:
    kind, box = local_name(shape), None if is_skewed(shape) else box_of(shape)
    fill = None if kind in _LINES else _fill(values)
    if kind in ("control", "scene") or (kind == "frame" and shape.find(_TEXT_BOX) is None):
        fill = UNKNOWN  # a picture, a table or the like
    if (geometry := shape.find(_GEOMETRY)) is not None:
        kind = geometry.get(DRAW + "type", "").removeprefix("ooxml-")
    has_line = values.get(DRAW + "stroke") != "none"
    line = points(values.get(SVG + "stroke-width")) if has_line else 0
    return Paint(box, fill, line or 0, kind in _FULL_SHAPES)
