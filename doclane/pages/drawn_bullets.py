"""Give a line its bullet where that is drawn as a shape."""

from collections.abc import Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.pages.bidi import reads_backwards
from doclane.pages.lines import Line
from doclane.pages.patterns import BULLET

# In ems.
BULLET_SIZE = (0.15, 0.6)
BULLET_GAP = 2.0

MAX_BULLET = 9.0  # points
MAX_BULLETS = 200  # more dots than this are a drawing


def with_drawn_bullets(lines: list[Line], marks: Sequence[Box]) -> list[Line]:
    """Browsers draw a list's bullets as small shapes, and Word may draw them as pictures."""
    dots = [box for box in marks if max(box.width, box.height) < MAX_BULLET]
    if not 0 < len(dots) <= MAX_BULLETS:
        return lines
    return [_bulleted(line, dots) for line in lines]


def _bulleted(line: Line, dots: Sequence[Box]) -> Line:
    backwards = reads_backwards(line.text)
    for left, top, right, bottom in dots:
        if (
            line.top < top < bottom < line.bottom
            and 0 < (left - line.right if backwards else line.left - right) < BULLET_GAP * line.size
            and BULLET_SIZE[0] * line.size < bottom - top < BULLET_SIZE[1] * line.size
            and abs((right - left) - (bottom - top)) < 1
            and not BULLET.match(line.text)
        ):
            bullet = replace(
                line.runs[0], text="• ", left=left, right=right, starts=None, link=None
            )
            return Line([*line.runs, bullet] if backwards else [bullet, *line.runs], line.order)
    return line
