"""Give each paragraph of a shape its own part of the shape's box."""

from collections.abc import Sequence

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, A, P, attribute, child, integer
from doclane.converters.common.slides.lines import LINE_HEIGHT, SetParagraph, paragraph_boxes
from doclane.converters.pptx.layouts import Inherited
from doclane.document.box import Box
from doclane.document.elements import Element

USUAL_SIZE = 1800  # hundredths of a point
WHOLE = 100_000  # 100%

_INSETS = {"lIns": 91440, "tIns": 45720, "rIns": 91440, "bIns": 45720}
_ANCHORS = {"ctr": 0.5, "b": 1}


def place_paragraphs(
    shape: Node, frame: Node, box: Box, inherited: Inherited, elements: Sequence[Element]
) -> None:
    """Text that is turned, or set in columns, keeps the whole box."""
    body = child(shape, P + "txBody")
    if body is None:
        return
    own = child(body, A + "bodyPr")
    settings: dict[str, str] = {}
    for node in (*inherited.bodies[::-1], own):
        settings.update(() if node is None else node.items())
    is_turned = integer(frame.get("rot")) or frame.get("flipV") in ("1", "true")
    if is_turned or settings.get("vert", "horz") != "horz" or integer(settings.get("numCol")) > 1:
        return
    left, top, right, bottom = (
        integer(settings.get(name), usual) / EMU_PER_POINT for name, usual in _INSETS.items()
    )
    inner = Box(box.left + left, box.top + top, box.right - right, box.bottom - bottom)
    fit, styles = child(own, A + "normAutofit"), (child(body, A + "lstStyle"), *inherited.levels)
    paragraphs = [set_paragraph(paragraph, styles, fit) for paragraph in body.iterchildren(A + "p")]
    anchor = _ANCHORS.get(settings.get("anchor", ""), 0)
    wraps, fills = settings.get("wrap") != "none", child(own, A + "spAutoFit") is not None
    boxes = paragraph_boxes(paragraphs, inner, anchor, wraps, fills)
    if len(boxes) == len(elements) and min(inner.width, inner.height) > 0:
        for element, part in zip(elements, boxes, strict=True):
            element.bbox = part._replace(left=box.left, right=box.right)


def set_paragraph(paragraph: Node, styles: Sequence[Node | None], fit: Node | None) -> SetParagraph:
    own = child(paragraph, A + "pPr")
    level = f"{A}lvl{integer(attribute(own, 'lvl')) + 1}pPr"
    nearest = [n for n in (own, *(child(style, level) for style in styles)) if n is not None]
    inherited = (attribute(child(node, A + "defRPr"), "sz") for node in nearest)
    usual = integer(next(filter(None, inherited), None), USUAL_SIZE)
    runs = paragraph.iterchildren(A + "r", A + "fld")
    size: float = max(
        (integer(attribute(child(run, A + "rPr"), "sz"), usual) for run in runs), default=usual
    )
    size = max(size / 100 * integer(attribute(fit, "fontScale"), WHOLE) / WHOLE, 1)
    line = size * LINE_HEIGHT
    tightened = 1 - integer(attribute(fit, "lnSpcReduction")) / WHOLE
    indent = integer(next(filter(None, (node.get("marL") for node in nearest)), None))
    parts = paragraph.iter("{*}t", A + "br")
    return SetParagraph(
        "".join("\n" if part.tag == A + "br" else part.text or "" for part in parts),
        size,
        max((_spacing(nearest, "lnSpc", line) or line) * tightened, 1),
        _spacing(nearest, "spcBef", line) + _spacing(nearest, "spcAft", line),
        indent / EMU_PER_POINT,
        integer(attribute(child(paragraph, A + "r", A + "rPr"), "spc")) / 100,
    )


def _spacing(nearest: Sequence[Node], name: str, line: float) -> float:
    for node in nearest:
        if (spacing := child(node, A + name, "*")) is not None:
            value = max(integer(spacing.get("val")), 0)
            return value / 100 if spacing.tag == A + "spcPts" else line * value / WHOLE
    return 0
