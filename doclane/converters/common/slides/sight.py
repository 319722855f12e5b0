"""What a slide's text stands on. Anything that may be in between leaves it in sight."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from doclane.converters.common.unseen import UNKNOWN, Colour, is_lost_in
from doclane.document.box import Box

MAX_PAINTED = 2000  # shapes on a slide; among more, no text is surely unseen

# In points.
LEAST_BAND = 6  # a line as thick as this can bear text
USUAL_SIZE, TITLE_SIZE = 18, 44
INSETS = (14.4, 7.2)


class Paint(NamedTuple):
    """What one shape puts on its slide."""

    box: Box | None  # around all of it
    fill: Colour | None  # None if what is under it shows
    line: float = 0  # its width
    is_full: bool = False  # it fills the room of its text, as a ring does not

    @property
    def may_bear_text(self) -> bool:
        return self.fill is not None or self.line >= LEAST_BAND


def ground_under(
    shape: Paint, beyond: float, background: Colour, painted: Sequence[Paint]
) -> Colour:
    """Under text that may reach `beyond` its shape. `painted` may include that shape."""
    if shape.box is None or shape.line >= LEAST_BAND or len(painted) > MAX_PAINTED:
        return UNKNOWN
    if shape.fill is not None and shape.is_full and not beyond:
        return shape.fill
    if shape.fill is not None and not is_lost_in(shape.fill, background):
        return UNKNOWN
    reach = shape.box.padded(beyond)
    others = (p for p in painted if p.line >= LEAST_BAND or p.fill != background)
    is_alone = not any(p.box is None or p.box.touches(reach, p.line / 2) for p in others)
    return background if is_alone else UNKNOWN


def overflow(lines: Iterable[tuple[str, float]], box: Box, wraps: bool) -> float:
    """How far texts of these sizes may reach beyond their box. Letters are taken to be wide."""
    room = max(box.width - INSETS[0], 1)
    width = height = 0.0
    for text, size in lines:
        length = size * sum(0.6 if c.isascii() else 1 for c in text if c != "\n")
        count = 1 + text.count("\n")
        if wraps:
            count += max(math.ceil(length / room) - 1, 0)
        else:
            width = max(width, length)
        height += 1.2 * size * count
    return max(width - room, height + INSETS[1] - box.height, 0)
