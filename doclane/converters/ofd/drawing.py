"""Draw the text, paths and pictures of an OFD page as a PDF page's content."""

import math
from collections.abc import Iterator

import pikepdf
from pikepdf import Dictionary

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.limits import check_nesting
from doclane.converters.ofd.clips import clip_boxes
from doclane.converters.ofd.fonts import Font, GlyphFont
from doclane.converters.ofd.package import Part, Resources, is_set, number, numbers
from doclane.converters.ofd.paths import path_steps, spelled
from doclane.converters.ofd.pictures import picture_stream
from doclane.converters.ofd.text import Stretch, by_character, says_nothing, stretches
from doclane.errors import DoclaneError

USUAL_LINE_WIDTH = 0.353
BOLD_WEIGHT = 600
MOST_OBJECTS = 1_000_000  # on one page; composite objects may repeat one another without end

_COLOUR_OPERATORS = {1: "g", 3: "rg", 4: "k"}
_PAINT = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}


class Stock:
    """The fonts and pictures that the pages of one PDF share."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf = pdf
        self.fonts: dict[tuple[object, ...], Font] = {}
        self._pictures: dict[str | None, pikepdf.Stream | None] = {}

    def font(self, stated: Part | None, text_object: Node, by_glyph: bool) -> Font:
        node = text_object if stated is None else stated.root
        name = node.get("FontName") or node.get("FamilyName") or "SimSun"
        if by_glyph and stated and (file := stated.locate(node.findtext("{*}FontFile"))):
            if (file,) not in self.fonts:
                self.fonts[file,] = GlyphFont(self.pdf, name, stated.package.read(file))
            return self.fonts[file,]
        bold = is_set(node, "Bold") or number(text_object, "Weight", 400) >= BOLD_WEIGHT
        key = name, bold, is_set(node, "Italic") or is_set(text_object, "Italic")
        if key not in self.fonts:
            self.fonts[key] = Font(self.pdf, *key)
        return self.fonts[key]

    def picture(self, media: Part) -> pikepdf.Stream | None:
        file = media.locate(media.root.findtext("{*}MediaFile"))
        if file and file not in self._pictures:
            self._pictures[file] = picture_stream(self.pdf, media.package.read(file))
        return self._pictures.get(file)


class Canvas:
    """The content of one page, in OFD's own coordinates: millimetres, from the top left."""

    def __init__(self, stock: Stock, resources: Resources) -> None:
        self._stock, self.resources = stock, resources
        self.operations: list[str] = []
        self.used = Dictionary(Font={}, XObject={}, ExtGState={})
        self.lacks_something = False
        self._objects = 0

    def draw(self, container: Node, inherited: tuple[Node, ...] = (), depth: int = 0) -> None:
        """`inherited` are the drawing parameters in force, the strongest first."""
        check_nesting(depth)
        for node in container:
            self._objects += 1
            if self._objects > MOST_OBJECTS:
                detail = f"A page draws more than {MOST_OBJECTS:,} objects. Simplify it."
                raise DoclaneError("too_large", detail)
            if not is_set(node, "Visible", True):
                continue
            kind, styles = local_name(node), (node, *self._parameters(node), *inherited)
            self.operations.append(f"q {placement(node)} {self._opacity(styles)}")
            if kind in ("Layer", "PageBlock", "Content"):
                self.draw(node, styles, depth + 1)
            elif kind == "CompositeObject":
                unit = self.resources.get(("CompositeGraphicUnit", node.get("ResourceID", "")))
                self.lacks_something |= unit is None
                if unit:
                    self.draw(unit.root, styles, depth + 1)
            elif kind == "TextObject":
                self._text(node, styles)
            elif kind == "PathObject":
                self._path(node, styles)
            elif kind == "ImageObject":
                self._picture(node)
            self.operations.append("Q")

    def _parameters(self, node: Node) -> list[Node]:
        chain: list[Node] = []
        key = node.get("DrawParam", "")
        while (part := self.resources.get(("DrawParam", key))) and part.root not in chain:
            chain.append(part.root)
            key = part.root.get("Relative", "")
        return chain

    def _use(self, kind: str, used: pikepdf.Object) -> str:
        name = f"/R{used.objgen[0]}"
        self.used[kind][name] = used
        return name

    def _opacity(self, styles: tuple[Node, ...]) -> str:
        own = math.prod(number(style, "Alpha", 255) / 255 for style in styles)
        colours = (_stated(styles, "FillColor"), _stated(styles, "StrokeColor"))
        fill, stroke = (own if c is None else own * number(c, "Alpha", 255) / 255 for c in colours)
        name = f"/A{fill:.2f}_{stroke:.2f}"
        if name not in self.used.ExtGState:
            self.used.ExtGState[name] = Dictionary(ca=round(fill, 2), CA=round(stroke, 2))
        return f"{name} gs"

    def _colour(self, styles: tuple[Node, ...], kind: str) -> str:
        """A shading counts as its first colour, and a pattern as none."""
        if (stated := _stated(styles, kind)) is None or stated.find("{*}Pattern") is not None:
            return ""
        node = next((each for each in stated.iter() if each.get("Value")), stated)
        values, bits = numbers(node.get("Value")), 8.0
        if space := self.resources.get(("ColorSpace", node.get("ColorSpace", ""))):
            bits = min(max(number(space.root, "BitsPerComponent", 8), 1), 16)
            palette, index = space.texts("Palette/CV"), int(number(node, "Index", -1))
            values = values or (numbers(palette[index]) if 0 <= index < len(palette) else [])
        if not (operator := _COLOUR_OPERATORS.get(len(values))):
            return ""
        operator = operator.upper() if kind == "StrokeColor" else operator
        return f"{spelled(*(value / (2**bits - 1) for value in values))} {operator}"

    def _pen(self, styles: tuple[Node, ...]) -> str:
        owner = next((style for style in styles if style.get("LineWidth")), styles[0])
        width = number(owner, "LineWidth", USUAL_LINE_WIDTH)
        return f"{spelled(width)} w {self._colour(styles, 'StrokeColor')}"

    def _path(self, node: Node, styles: tuple[Node, ...]) -> None:
        fill = self._colour(styles, "FillColor") if is_set(node, "Fill") else ""
        paint = _PAINT[bool(fill), is_set(node, "Stroke", True)]
        paint += "*" if fill and node.get("Rule") == "Even-Odd" else ""
        if steps := " ".join(path_steps(node.findtext("{*}AbbreviatedData") or "")):
            self.operations.append(f"{self._pen(styles)} {fill} {steps} {paint}")

    def _picture(self, node: Node) -> None:
        media = self.resources.get(("MultiMedia", node.get("ResourceID", "")))
        if (picture := self._stock.picture(media) if media else None) is None:
            self.lacks_something = True
            return
        if not node.get("CTM") and len(size := numbers(node.get("Boundary"))[2:]) == 2:
            self.operations.append(f"{spelled(size[0], 0, 0, size[1], 0, 0)} cm")
        self.operations.append(f"1 0 0 -1 0 1 cm {self._use('/XObject', picture)} Do")

    def _text(self, node: Node, styles: tuple[Node, ...]) -> None:
        found = list(stretches(node))
        by_glyph = says_nothing([sign for stretch in found for sign in stretch.signs])
        font = self._stock.font(self.resources.get(("Font", node.get("Font", ""))), node, by_glyph)
        mode = (2 if is_set(node, "Fill", True) else 1) if is_set(node, "Stroke") else 0
        looks = f"{self._colour(styles, 'FillColor')} {self._pen(styles)} {mode} Tr"
        self.operations.append(f"{looks} BT {self._use('/Font', font.object)} 1 Tf")
        for stretch in found:
            signs = stretch.signs if by_glyph else by_character(stretch.signs)
            self.operations.append("".join(_set(stretch._replace(signs=signs), font, node)))
        self.operations.append("ET")


def placement(node: Node) -> str:
    corner, matrix = numbers(node.get("Boundary"))[:2], numbers(node.get("CTM"))
    moved = f"1 0 0 1 {spelled(*corner)} cm " if len(corner) == 2 else ""
    for box in clip_boxes(node):
        moved += f"{spelled(box.left, box.top, box.width, box.height)} re W n "
    return moved + (f"{spelled(*matrix)} cm" if len(matrix) == 6 else "")


def _stated(styles: tuple[Node, ...], tag: str) -> Node | None:
    return next((found for style in styles for found in style.iterchildren(f"{{*}}{tag}")), None)


def _set(stretch: Stretch, font: Font, text_object: Node) -> Iterator[str]:
    """Signs that follow one another on a baseline are one string, as a PDF's writer has them."""
    size = number(text_object, "Size", 0) or 3.5
    wide = size * (number(text_object, "HScale", 1) or 1)
    angle = math.radians(number(text_object, "CharDirection", 0))
    cos, sin = round(math.cos(angle), 4), round(math.sin(angle), 4)
    x, y, is_open = stretch.x, stretch.y, False
    for sign in stretch.signs:
        is_last = sign is stretch.signs[-1]
        if not is_open:
            yield f"{spelled(wide * cos, wide * sin, size * sin, -size * cos, x, y)} Tm ["
        along = None if sign.dx is None else (sign.dx * cos + sign.dy * sin) / wide * 1000
        code, width = font.take(sign, None if is_last else along)
        yield f"<{code:04X}>"
        dx, dy = (width * wide / 1000 * share for share in (cos, sin))
        dx, dy = (dx, dy) if sign.dx is None else (sign.dx, sign.dy)
        x, y = x + dx, y + dy
        is_open = abs(dy * cos - dx * sin) < 0.001 and not is_last
        yield f"{0 if along is None else width - along:.1f}" if is_open else "] TJ\n"
