"""Text that is not set as a line of characters: vertical Chinese, and bullets that are drawn."""

from collections.abc import Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.pages.bidi import reads_backwards
from doclane.pages.content import Run
from doclane.pages.lines import Line
from doclane.pages.patterns import BULLET, WIDE

# In ems.
VERTICAL_PITCH = (0.5, 1.35)
COLUMN_PITCH = 2.5
BULLET_SIZE = (0.15, 0.6)
BULLET_GAP = 2.0

MIN_VERTICAL = 4  # characters
MAX_BULLET = 9.0  # points
MAX_BULLETS = 200  # more dots than this are a drawing


def join_vertical(runs: Sequence[Run]) -> list[Run]:
    """Characters drawn one under another, in columns from the right, become one run."""
    streaks: list[list[Run]] = []
    for run in runs:
        if streaks and len(run.text) <= 2 and _goes_down(streaks[-1], run):
            streaks[-1].append(run)
        else:
            streaks.append([run])
    joined = []
    for streak in streaks:
        if len(streak) < MIN_VERTICAL:
            joined += streak
            continue
        left, top, right, bottom = Box.around(Box(r.left, r.top, r.right, r.bottom) for r in streak)
        text = "".join(run.text.strip() for run in streak)
        whole = replace(streak[0], text=text, starts=None, sideways=True)
        joined.append(replace(whole, left=left, top=top, right=right, bottom=bottom))
    return joined


def _goes_down(streak: list[Run], run: Run) -> bool:
    last, size = streak[-1], run.size
    if len(last.text) > 2 or not all(WIDE.fullmatch(r.text.strip()) for r in (last, run)):
        return False
    if abs(run.left - last.left) < size / 2:
        return VERTICAL_PITCH[0] * size < run.top - last.top < VERTICAL_PITCH[1] * size
    next_column = 0 < last.left - run.left < COLUMN_PITCH * size and run.top < last.top
    return next_column and len(streak) >= MIN_VERTICAL


def with_drawn_bullets(lines: list[Line], marks: Sequence[Box]) -> list[Line]:
    """Browsers draw a list's bullets as small shapes."""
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
