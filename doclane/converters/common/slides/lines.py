"""Estimate where a text box's paragraphs stand. A slide stores only the place of the whole box."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from doclane.document.box import Box

LINE_HEIGHT = 1.2  # ems
NARROW_WIDTH = 0.47  # ems, of an average character that is not East Asian
MOST_STRETCH = 1.6  # a box that is taller still was not sized to this text


class SetParagraph(NamedTuple):
    """A paragraph and its type, in points. An empty one takes room and gets no box."""

    text: str
    size: float
    line_height: float
    space_before: float = 0
    indent: float = 0
    letter_spacing: float = 0


def paragraph_boxes(
    paragraphs: Sequence[SetParagraph],
    box: Box,
    anchor: float = 0,
    wraps: bool = True,
    fills: bool = False,
) -> list[Box]:
    """Strips of `box`, one under another. `anchor` is the share of spare room above the text.

    Text that `fills` its box, which was sized to it, corrects the estimate by the box's height.
    """
    spans, y = [], 0.0
    for index, paragraph in enumerate(paragraphs):
        y += paragraph.space_before if index else 0
        room = max(box.width - paragraph.indent, paragraph.size) if wraps else math.inf
        lines = sum(_lines(part, paragraph, room) for part in paragraph.text.split("\n"))
        height = lines * paragraph.line_height
        if paragraph.text.strip():
            spans.append((y, y + height))
        y += height
    if not spans:
        return []
    # Text that is too tall is shrunk to fit, or was wrapped more often here than on the slide.
    scale = min(box.height / (spans[-1][1] or 1), 1)
    if fills and y and box.height < MOST_STRETCH * y:
        scale = box.height / y
    top = box.top + anchor * max(box.height - y * scale, 0)
    return [Box(box.left, top + a * scale, box.right, top + b * scale).rounded(2) for a, b in spans]


def _lines(text: str, paragraph: SetParagraph, room: float) -> int:
    width = _ems(text) * paragraph.size + len(text) * paragraph.letter_spacing
    return max(math.ceil(width / room), 1)


def _ems(line: str) -> float:
    wide = (len(line.encode("utf-8", "replace")) - len(line)) // 2  # those of three bytes
    return wide + (len(line) - wide) * NARROW_WIDTH
