"""A slide does not re-flow. Longer text takes the free space round it, or gets smaller type."""

from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, A, P, child, integer
from doclane.converters.pptx.paragraph_boxes import set_paragraph
from doclane.document.box import Box
from doclane.operations.translate.office.slides.measure import Body, Shape, Table
from doclane.operations.translate.office.widths import ems

SCALES = [percent / 100 for percent in range(100, 39, -5)]
LEAST_SCALE = 0.6  # below this, type shrinks only to stay on the slide
LEAST_SIZE = 6  # points
WHOLE_WORDS_SCALE = 0.7  # type shrinks this far so that no word is broken
SLACK = 2  # points
EDGE = 8  # points that grown text keeps from the slide's edges

_FITS = ("normAutofit", "spAutoFit")
_FILLS = ("solidFill", "gradFill", "blipFill", "pattFill")


def sticks_out(box: Box, room: Box) -> bool:
    return not room.encloses(box, SLACK)


def overlap(a: Box, b: Box, slack: float = SLACK) -> bool:
    across = min(a.right, b.right) - max(a.left, b.left)
    return min(across, min(a.bottom, b.bottom) - max(a.top, b.top)) > slack


@dataclass(slots=True)
class _Room:
    """Where the translation of a shape's text may stand."""

    own: Box
    slide: Box
    may_grow: bool
    around: list[Box]  # such as the card that the text stands on
    beside: list[Box]

    def holds(self, box: Box) -> bool:
        if sticks_out(box, self.slide):
            return False
        return not any(overlap(box, other) for other in self.beside) and (
            not sticks_out(box, self.own)
            or (self.may_grow and not any(sticks_out(box, outer) for outer in self.around))
        )


def fit_slide(before: list[Shape], after: list[Shape], page: Box) -> None:
    """Both lists have the same shapes, with the source's text and with the translation."""
    taken = {old: old.text_box() if _is_bare_text(old) else old.box for old in before}
    for old, new in zip(before, after, strict=True):
        if new.text == old.text or not old.text:
            continue
        room = _room(old, [box for shape, box in taken.items() if shape is not old], page)
        scale = _scale(old, new, room)
        if isinstance(new, Table):
            _set_rows(new, scale, room)
        elif ems(new.text) > ems(old.text) and not sticks_out(new.text_box(scale), new.box):
            _shrink_on_overflow(new.bodies[0])
        if _is_bare_text(old):
            taken[old] = new.text_box(scale)
        for body in new.bodies if scale < 1 else ():
            _scale_type(body, scale)


def _is_bare_text(shape: Shape) -> bool:
    """Whether no fill or outline shows where its frame ends."""
    properties = child(shape.node, P + "spPr")
    if isinstance(shape, Table) or not shape.text:
        return bool(shape.text)
    paints = (
        child(n, A + fill) for n in (properties, child(properties, A + "ln")) for fill in _FILLS
    )
    is_styled = (
        child(shape.node, P + "style") is not None and child(properties, A + "noFill") is None
    )
    return not is_styled and all(paint is None for paint in paints)


def _room(old: Shape, others: list[Box], page: Box) -> _Room:
    text = old.text_box()
    inside = Box(page.left + EDGE, page.top + EDGE, page.right - EDGE, page.bottom - EDGE)
    # A placeholder's frame was drawn to keep it clear of what the layout shows.
    is_held = bool(old.inherited.kind) or old.node.find(f".//{A}normAutofit") is not None
    return _Room(
        own=Box.around([old.box, text]),
        slide=Box.around([inside, text]),
        may_grow=_is_bare_text(old) and (isinstance(old, Table) or not is_held),
        around=[box for box in others if not sticks_out(text, box)],
        beside=[box for box in others if not overlap(text, box)],
    )


def _scale(old: Shape, new: Shape, room: _Room) -> float:
    sizes = [p.size for body in new.bodies for p in body.paragraphs if p.text.strip()]
    scales = [s for s in SCALES if s == 1 or s * min(sizes, default=0) >= LEAST_SIZE]
    usual = [scale for scale in scales if scale >= LEAST_SCALE]
    fitting = [scale for scale in usual if room.holds(_least_box(new, scale))]
    if not fitting:
        on_slide = (
            s for s in scales[len(usual) - 1 :] if not sticks_out(_least_box(new, s), room.slide)
        )
        return next(on_slide, scales[-1])
    whole = (s for s in fitting if s >= WHOLE_WORDS_SCALE and not new.breaks_words(s))
    return fitting[0] if old.breaks_words(1) else next(whole, fitting[0])


def _least_box(shape: Shape, scale: float) -> Box:
    """Once a table's type is small, its rows give up their spare height too."""
    if isinstance(shape, Table) and scale < WHOLE_WORDS_SCALE:
        height = sum(shape.row_heights(scale, at_least_stated=False))
        return shape.box._replace(bottom=shape.box.top + height)
    return shape.text_box(scale)


def _set_rows(table: Table, scale: float, room: _Room) -> None:
    """PowerPoint shows a row at its stated height until the table is edited."""
    heights = table.row_heights(scale)
    if not room.holds(table.text_box(scale)):
        heights = table.row_heights(scale, at_least_stated=False)
        spare = max(min(room.own.bottom, room.slide.bottom) - table.box.top - sum(heights), 0)
        heights = [height + spare / len(heights) for height in heights]
    for row, height in zip(table.rows, heights, strict=True):
        row.set("h", str(round(height * EMU_PER_POINT)))
    if (extent := child(table.node, P + "xfrm", A + "ext")) is not None:
        extent.set("cy", str(round(sum(heights) * EMU_PER_POINT)))


def _shrink_on_overflow(body: Body) -> None:
    """In case its font is wider still than was reckoned."""
    settings = child(body.node, A + "bodyPr")
    if settings is not None and not any(child(settings, A + fit) is not None for fit in _FITS):
        etree.strip_elements(settings, A + "noAutofit")
        at = len(settings.findall(A + "prstTxWarp"))
        settings.insert(at, settings.makeelement(A + "normAutofit"))


def _scale_type(body: Body, scale: float) -> None:
    for paragraph in body.node.iterchildren(A + "p"):
        bare = paragraph.makeelement(A + "p")
        if (properties := child(paragraph, A + "pPr")) is not None:
            bare.append(deepcopy(properties))
        inherited = round(set_paragraph(bare, body.styles, None).size * 100)
        for style in _run_styles(paragraph):
            size = int(integer(style.get("sz"), inherited) * scale / 50) * 50  # in half points
            style.set("sz", str(max(size, 100)))
        for spacing in paragraph.iter(A + "spcPts"):
            spacing.set("val", str(round(integer(spacing.get("val")) * scale)))


def _run_styles(paragraph: Node) -> list[Node]:
    for run in paragraph.iterchildren(A + "r", A + "fld", A + "br"):
        if child(run, A + "rPr") is None:
            run.insert(0, run.makeelement(A + "rPr"))
    if child(paragraph, A + "endParaRPr") is None:
        paragraph.append(paragraph.makeelement(A + "endParaRPr"))
    return list(paragraph.iter(A + "rPr", A + "endParaRPr"))
