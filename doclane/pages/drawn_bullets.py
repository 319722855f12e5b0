"""Give a line its bullet where that is drawn as a shape, or stands off the line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.bidi import reads_backwards
from doclane.pages.content import Run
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


def with_bullets_in_line(runs: list[Run]) -> list[Run]:
    """A bullet from another font may stand off its line, or be a full stop in small type."""
    level = list(runs)
    for index, (run, text) in enumerate(pairwise(runs)):
        if run.text.strip() not in ("•", ".") or run.style.font == text.style.font:
            continue
        before = runs[index - 1] if index else None
        opens_line = not before or before.left > run.left or before.bottom < run.top + 1
        is_near = 0.2 < (text.left - run.right) / text.size < BULLET_GAP
        is_off = 0.1 < (text.bottom - run.bottom) / text.size < 0.6
        if opens_line and is_near and is_off and any(map(str.isalpha, text.text)):
            bullet = replace(run, text="• ", starts=None, size=text.size)
            level[index] = replace(bullet, top=text.top, bottom=text.bottom)
    return level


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
