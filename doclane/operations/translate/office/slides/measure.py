"""Estimate where the text of a slide's shapes and tables stands, at any scale of its type."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import (
    EMU_PER_POINT,
    ON,
    A,
    P,
    attribute,
    child,
    integer,
)
from doclane.converters.common.slides.lines import SetParagraph
from doclane.converters.pptx.geometry import TO_POINTS, Transform, box_of, frame_of, inside_group
from doclane.converters.pptx.layouts import Inherited, Template, placeholder_of
from doclane.converters.pptx.paragraph_boxes import set_paragraph
from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.office.widths import line_widths, widest_word

BOLD_WIDTH = 1.12
_INSETS = (91440, 45720, 91440, 45720)  # left, top, right and bottom
_SHARE_BEFORE = {"ctr": 0.5, "b": 1, "r": 1}  # of the spare room, by anchor or alignment


class Body:
    """The paragraphs of a shape or a cell."""

    def __init__(self, node: Node, levels: Sequence[Node | None] = ()) -> None:
        self.node, self.styles = node, (child(node, A + "lstStyle"), *levels)
        fit = child(node, A + "bodyPr", A + "normAutofit")
        nodes = list(node.iterchildren(A + "p"))
        self.paragraphs = [_with_end_size(set_paragraph(p, self.styles, fit), p) for p in nodes]
        self.text = "\n".join(paragraph.text for paragraph in self.paragraphs).strip()
        is_bold = any(run.get("b") in ON for run in node.iter(A + "rPr"))
        self._weight = BOLD_WIDTH if is_bold and not any(map(is_cjk, self.text)) else 1

    def size(self, room: float, scale: float) -> tuple[float, float]:
        """The width and the height, without the empty paragraphs at its end."""
        width = height = shown = 0.0
        for at, paragraph in enumerate(self.paragraphs):
            em = self._em(paragraph, scale)
            lines = line_widths(paragraph.text, (room - paragraph.indent) / em)
            width = max(width, paragraph.indent + max(lines) * em)
            height += (
                len(lines) * paragraph.line_height + paragraph.space_before * (at > 0)
            ) * scale
            shown = height if paragraph.text.strip() or not at else shown
        return width, shown

    def breaks_words(self, room: float, scale: float) -> bool:
        return any(
            widest_word(p.text) * self._em(p, scale) > room - p.indent for p in self.paragraphs
        )

    def _em(self, paragraph: SetParagraph, scale: float) -> float:
        return max(paragraph.size * scale * self._weight + 2 * paragraph.letter_spacing, 1)

    @property
    def alignment(self) -> str:
        own = child(self.node, A + "p", A + "pPr")
        nodes = (own, *(child(style, A + "lvl1pPr") for style in self.styles))
        return next(filter(None, (attribute(node, "algn") for node in nodes)), "l")


def _with_end_size(paragraph: SetParagraph, node: Node) -> SetParagraph:
    """An empty paragraph has the size of its mark."""
    size = integer(attribute(child(node, A + "endParaRPr"), "sz")) / 100
    if paragraph.text or size <= 0:
        return paragraph
    return paragraph._replace(size=size, line_height=paragraph.line_height * size / paragraph.size)


@dataclass(eq=False)
class Shape:
    """Anything that has a place on a slide."""

    node: Node
    box: Box
    inherited: Inherited
    is_turned: bool

    @cached_property
    def bodies(self) -> list[Body]:
        body = child(self.node, P + "txBody")
        return [] if body is None else [Body(body, self.inherited.levels)]

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (body.text for body in self.bodies)))

    @cached_property
    def settings(self) -> dict[str, str]:
        nodes = (*self.inherited.bodies[::-1], child(self.node, P + "txBody", A + "bodyPr"))
        return {name: text for node in nodes if node is not None for name, text in node.items()}

    def text_box(self, scale: float = 1) -> Box:
        inner, (across, down) = self._inner, self._size(scale)
        before = _SHARE_BEFORE.get(self.bodies[0].alignment, 0)
        above = _SHARE_BEFORE.get(self.settings.get("anchor", ""), 0)
        if self._is_upright:
            left = inner.left + before * (inner.width - across)
            top = inner.top + above * (inner.height - down)
            return Box(left, top, left + across, top + down)
        left, top = (inner.left + inner.right - down) / 2, (inner.top + inner.bottom - across) / 2
        return Box(left, top, left + down, top + across)

    def breaks_words(self, scale: float) -> bool:
        return self.bodies[0].breaks_words(self._line_room, scale)

    def _size(self, scale: float) -> tuple[float, float]:
        across, down = self.bodies[0].size(self._line_room, scale)
        return across * self._columns, down / self._columns

    @property
    def _columns(self) -> int:
        return max(integer(self.settings.get("numCol")), 1)

    @property
    def _is_upright(self) -> bool:
        return (self.settings.get("vert", "horz") == "horz") != self.is_turned

    @property
    def _line_room(self) -> float:
        if self.settings.get("wrap") == "none":
            return math.inf
        return (self._inner.width if self._is_upright else self._inner.height) / self._columns

    @cached_property
    def _inner(self) -> Box:
        left, top, right, bottom = _insets(self.settings, ("lIns", "tIns", "rIns", "bIns"))
        box = self.box
        return Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)


@dataclass(slots=True)
class _Cell:
    body: Body
    rows: range
    room: float  # for a line
    margins: float  # above and below


class Table(Shape):
    """Its rows grow with their text, whatever height its frame states."""

    @cached_property
    def rows(self) -> list[Node]:
        return list(self.node.iter(A + "tr"))

    @cached_property
    def bodies(self) -> list[Body]:
        return [cell.body for cell in self._cells]

    def row_heights(self, scale: float, at_least_stated: bool = True) -> list[float]:
        heights = [integer(row.get("h")) / EMU_PER_POINT * at_least_stated for row in self.rows]
        for cell in sorted(self._cells, key=lambda cell: len(cell.rows)):
            needed = cell.body.size(cell.room, scale)[1] + cell.margins
            heights[cell.rows[-1]] += max(needed - sum(heights[row] for row in cell.rows), 0)
        return heights

    def text_box(self, scale: float = 1) -> Box:
        return self.box._replace(bottom=self.box.top + sum(self.row_heights(scale)))

    def breaks_words(self, scale: float) -> bool:
        return any(cell.body.breaks_words(cell.room, scale) for cell in self._cells)

    @cached_property
    def _cells(self) -> list[_Cell]:
        widths = [integer(n.get("w")) / EMU_PER_POINT for n in self.node.iter(A + "gridCol")]
        cells = []
        for top, row in enumerate(self.rows):
            for at, cell in enumerate(row.iterchildren(A + "tc")):
                body, properties = child(cell, A + "txBody"), child(cell, A + "tcPr")
                if body is None or cell.get("hMerge") in ON or cell.get("vMerge") in ON:
                    continue
                settings = {} if properties is None else dict(properties.items())
                left, above, right, below = _insets(settings, ("marL", "marT", "marR", "marB"))
                across, down = (max(integer(cell.get(n)), 1) for n in ("gridSpan", "rowSpan"))
                rows = range(top, min(top + down, len(self.rows)))
                room = sum(widths[at : at + across]) - left - right
                cells.append(_Cell(Body(body), rows, room, above + below))
        return cells


def _insets(settings: dict[str, str], names: Sequence[str]) -> list[float]:
    pairs = zip(names, _INSETS, strict=True)
    return [integer(settings.get(name), usual) / EMU_PER_POINT for name, usual in pairs]


def shapes_of(slide: Node, layout: Template) -> list[Shape]:
    tree = child(slide, P + "cSld", P + "spTree")
    return [] if tree is None else list(_shapes(tree, layout, TO_POINTS))


def _shapes(group: Node, layout: Template, outer: Transform) -> Iterator[Shape]:
    for node in group:
        frame, inherited = frame_of(node), Inherited()
        if node.tag == P + "grpSp":
            yield from _shapes(node, layout, inside_group(frame, outer))
        elif str(node.tag).endswith(("}AlternateContent", "}Choice")):
            yield from _shapes(node, layout, outer)
        elif node.tag in (P + "sp", P + "pic", P + "graphicFrame"):
            if (placeholder := placeholder_of(node)) is not None:
                inherited = layout.inherited(placeholder.get("type"), placeholder.get("idx"))
            if (frame := inherited.frame if frame is None else frame) is not None:
                is_turned = round(integer(frame.get("rot")) / 5_400_000) % 2 == 1  # by quarters
                kind = Shape if node.find(f".//{A}tbl") is None else Table
                yield kind(node, box_of(frame, outer), inherited, is_turned)
