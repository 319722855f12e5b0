"""Let the rows and text boxes of a fixed height grow, where they would cut longer text off."""

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import EMU_PER_POINT, integer
from doclane.converters.common.slides.lines import LINE_HEIGHT
from doclane.operations.translate.office.stretches import sibling_tag
from doclane.operations.translate.office.widths import ems, line_widths
from doclane.operations.translate.office.word.numbering import set_value
from doclane.operations.translate.office.word.paragraphs import value

USUAL_SIZE = 21  # half points
INSETS = (14.4, 7.2)  # across and down, in points


class FixedRooms:
    """Made before the text of a part changes."""

    def __init__(self, root: Node) -> None:
        fixed = (n for n in root.iter("{*}trHeight") if value(n, "hRule") == "exact")
        self._rows = {height: _row_length(height) for height in fixed}
        boxes = (box for box in root.iter("{*}wsp") if box.find("{*}txbx") is not None)
        self._boxes = {box: _text_height(box) for box in boxes}

    def make_room(self) -> None:
        for height, length in self._rows.items():
            if _row_length(height) > length:
                set_value(height, "atLeast", "hRule")
        for box, before in self._boxes.items():
            if _text_height(box) > max(before, _extent(box, "cy") - INSETS[1]):
                _fit_to_text(box)


def _text(node: Node) -> str:
    return "".join(text.text or "" for text in node.iter("{*}t"))


def _row_length(height: Node) -> float:
    return sum(ems(_text(row)) for row in list(height.iterancestors("{*}tr"))[:1])


def _extent(box: Node, name: str) -> float:
    extent = box.find("{*}spPr/{*}xfrm/{*}ext")
    return 0 if extent is None else integer(extent.get(name)) / EMU_PER_POINT


def _text_height(box: Node) -> float:
    height, width = 0.0, _extent(box, "cx") - INSETS[0]
    for paragraph in box.iter("{*}p"):
        sizes = (integer(value(node)) for node in paragraph.iter("{*}sz"))
        size = max(max(sizes, default=USUAL_SIZE) / 2, 1)
        height += len(line_widths(_text(paragraph), width / size)) * size * LINE_HEIGHT
    return height


def _fit_to_text(box: Node) -> None:
    settings = box.find("{*}bodyPr")
    if settings is None or settings.get("vert", "horz") != "horz":
        return
    for fit in settings.findall("{*}noAutofit"):
        fit.tag = sibling_tag(fit, "spAutoFit")
