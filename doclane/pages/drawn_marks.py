"""Write the ticks, crosses and check boxes that a page draws as paths into its text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.content import PageContent, Run, Sketch, Style
from doclane.pages.lines import character_starts, split_run

MIN_BOX, MIN_BUTTON = 5.5, 8.0  # points
FAR = 12.0  # ems
MAX_MARKS = 400  # more are the points of a chart
MAX_OTHER_SHAPES = 100  # on a page with more, some of its letters and signs are curves
MAX_CROSSING = 2  # rules, as at the corner of a cell; more make it part of a drawing
KEY_REACH = 100.0  # points
CLEARANCE = 1.0  # points between a mark and any other drawing

# In ems of the text beside it.
SIZE = (0.42, 2.4)

_EMPTY = re.compile("[□☐❑❏○◯]")
_LONE = {"tick": "✓", "cross": "✗"}
_TYPED = {**dict.fromkeys("✓✔√", "☑"), **dict.fromkeys("xX×✕✖✗✘", "☒")}


class _Drawn(NamedTuple):
    """A sign, and the sketches or the typed character that make it up."""

    sign: str
    box: Box
    typed: Run | None = None


def write_drawn_marks(content: PageContent) -> None:
    """A mark's paths leave the page's rules, fills, shapes and pictures."""
    if not content.runs or not 0 < len(content.sketches) <= MAX_MARKS:
        return
    sketches = _with_strokes_joined(content.sketches)
    level = [run for run in content.runs if not run.sideways]
    marks = [mark for mark in _marks(sketches, level) if _stands_alone(mark, content, sketches)]
    placed = [(mark, run) for mark in marks if (run := _text_beside(mark, level))]
    if len(placed) < len(marks) / 2:  # the points of a chart, a few of them level with its ticks
        return
    for mark, neighbour in placed:
        _write(mark, neighbour, content)


def without_box_at(run: Run, mark: Box) -> list[Run]:
    """The run less the empty box in it that this mark is set on, if there is one."""
    if not run.top < mark.centre[1] < run.bottom or not (found := list(_EMPTY.finditer(run.text))):
        return [run]
    edges = [*character_starts(run), run.right]
    for left, right in (edges[each.start() : each.end() + 1] for each in found):
        if left - 1 < mark.centre[0] < right + 1:
            pieces = split_run(run, [left, right])
            return [piece for piece in pieces if not left < (piece.left + piece.right) / 2 < right]
    return [run]


def _with_strokes_joined(sketches: Sequence[Sketch]) -> list[Sketch]:
    """A cross or a tick may be two paths, of a stroke each."""
    joined: list[Sketch] = []
    for sketch in sketches:
        last = joined[-1] if joined else None
        if last and last.kind == sketch.kind == "stroke" and last.box.touches(sketch.box):
            first, second = sorted((last.box, sketch.box))
            both = Box.around([first, second])
            if first.shared_area(second) > 0.7 * both.area:
                joined[-1] = Sketch("cross", both)
                continue
            if first.height < 0.8 * second.height and abs(first.bottom - second.bottom) < 1.5:
                joined[-1] = Sketch("tick", both)
                continue
        joined.append(sketch)
    return joined


def _marks(sketches: Sequence[Sketch], runs: Sequence[Run]) -> list[_Drawn]:
    frames: list[Sketch] = []
    for sketch in sorted(sketches, key=lambda each: -each.box.area):
        is_frame = sketch.kind in ("box", "ring") and sketch.box.width >= MIN_BOX
        if is_frame and not any(frame.box.holds_centre(sketch.box) for frame in frames):
            frames.append(sketch)
    framed = [(frame, mark) for frame in frames if (mark := _framed(frame, sketches, runs))]
    # The empty box in the key of a chart is as large as the coloured ones beside it.
    keys = [f.box for f in frames if f.ink == "coloured" and all(f is not x for x, _ in framed)]
    marks = [
        mark
        for frame, mark in framed
        if _is_choice(frame, mark, framed) and not _is_like_any(frame.box, keys)
    ]
    return marks + [
        _Drawn(_LONE[sketch.kind], _with_badge(sketch.box, frames))
        for sketch in sketches
        if sketch.kind in _LONE and not any(mark.box.touches(sketch.box) for mark in marks)
    ]


def _with_badge(box: Box, frames: Sequence[Sketch]) -> Box:
    """An icon may be a small sign on a disc."""
    return next((frame.box for frame in frames if frame.box.encloses(box)), box)


def _is_like_any(box: Box, others: Sequence[Box]) -> bool:
    return any(abs(o.width - box.width) < 1 and o.touches(box, KEY_REACH) for o in others)


def _framed(frame: Sketch, sketches: Sequence[Sketch], runs: Sequence[Run]) -> _Drawn | None:
    box = frame.box
    inside = [s for s in sketches if box.holds_centre(s.box)]
    kinds = {sketch.kind for sketch in inside}
    if "tick" in kinds or "cross" in kinds or "stroke" in kinds:
        whole = Box.around(sketch.box for sketch in inside)
        return _Drawn("☑" if "tick" in kinds else "☒", whole)
    x, y = box.centre
    for run in runs:
        if run.top < y < run.bottom and run.left - 1 < x < run.right + 1:
            if sign := _TYPED.get(run.text.strip()):
                return _Drawn(sign, box, run)
            if not _is_blank_at(run, x):
                return None
    if any(sketch.ink == "coloured" and sketch.box.width > 0.8 * box.width for sketch in inside):
        return None  # the key of a chart
    if any(sketch.ink != "none" for sketch in inside):
        return _Drawn("■" if frame.kind == "box" else "◉", box)
    return _Drawn("☐", box)


def _is_blank_at(run: Run, x: float) -> bool:
    if run.starts is None:
        return False
    before = [letter for letter, start in zip(run.text, run.starts, strict=False) if start <= x]
    return before[-1:] in ([" "], ["_"])


def _is_choice(frame: Sketch, mark: _Drawn, framed: Sequence[tuple[Sketch, _Drawn]]) -> bool:
    """Full boxes, and small rings, are bullets unless others of their size are in another state."""
    if mark.sign in "☑☒" or (mark.sign == "☐" and frame.kind == "box"):
        return frame.kind == "box" or frame.ink == "none"
    is_button = mark.sign == "☐" and frame.box.width >= MIN_BUTTON
    return any(
        other.kind == frame.kind
        and abs(other.box.width - frame.box.width) < 1.2
        and ((its.sign == "☐") != (mark.sign == "☐") or (is_button and other is not frame))
        and (frame.kind == "box" or frame.ink == other.ink == "none")
        for other, its in framed
    )


def _stands_alone(mark: _Drawn, content: PageContent, sketches: Sequence[Sketch]) -> bool:
    """Parts of drawings, outlined letters and the boxes of a comb all touch something else."""
    own = mark.box.padded(CLEARANCE + 1)
    for box in (*content.shapes, *(sketch.box for sketch in sketches)):
        if box.touches(mark.box, CLEARANCE) and not own.encloses(box):
            is_badge = box.encloses(mark.box) and box.area < 4 * own.area
            if not is_badge and not _is_panel(box, content):
                return False
    if mark.sign in "✓✗":
        is_outlined = len(content.shapes) - len(sketches) > MAX_OTHER_SHAPES
        is_strut = sum(rule.touches(mark.box) for rule in content.rules) > MAX_CROSSING
        return not (is_outlined or is_strut or _is_in_formula(mark.box, content))
    return mark.sign in "☑☒" or not any(
        rule.touches(mark.box, 0.3) and not own.encloses(rule) for rule in content.rules
    )


def _is_in_formula(box: Box, content: PageContent) -> bool:
    """A radical has a bar at its tip, and a times sign a figure close on its left."""
    if any(abs(r.left - box.right) + abs(r.top - box.top) < 2.5 < r.width for r in content.rules):
        return True
    _, y = box.centre
    return any(
        run.top < y < run.bottom
        and (
            (run.left < box.right - 1 and box.left + 1 < run.right and not _EMPTY.search(run.text))
            or (abs(box.left - run.right) < 0.3 * run.size and run.text[-1].isdigit())
        )
        and not (run.right > box.right and _is_blank_at(run, box.centre[0]))
        for run in content.runs
    )


def _is_panel(box: Box, content: PageContent) -> bool:
    """A rounded frame round a part of a form has words in it, and the curve of a chart has few."""
    words = [r for r in content.runs if box.holds_point(r.left, r.top) and len(r.text) > 2]
    return sum((run.right - run.left) * run.size for run in words) > 0.04 * box.area


def _text_beside(mark: _Drawn, runs: Sequence[Run]) -> Run | None:
    """The nearest text of the mark's row, if that row has words and the mark suits their size."""
    box = mark.box
    row = [
        run
        for run in runs
        if run.top - run.size / 2 < box.centre[1] < run.bottom + run.size / 2
        and run is not mark.typed
    ]
    if not any(any(map(str.isalpha, run.text)) for run in row):
        return None

    def distance(run: Run) -> float:
        off_level = abs(run.top + run.bottom - box.top - box.bottom)
        return max(run.left - box.right, (box.left - run.right) * 2, 0) + 4 * off_level

    nearest = min(row, key=distance)
    return nearest if SIZE[0] < max(box.width, box.height) / nearest.size < SIZE[1] else None


def _write(mark: _Drawn, neighbour: Run, content: PageContent) -> None:
    box, own = mark.box, mark.box.padded(CLEARANCE)
    content.rules = [rule for rule in content.rules if not own.encloses(rule)]
    content.fills = [fill for fill in content.fills if not own.encloses(fill)]
    content.shapes = [shape for shape in content.shapes if not own.encloses(shape)]
    content.pictures = [picture for picture in content.pictures if not own.encloses(picture.box)]
    runs = [p for run in content.runs if run is not mark.typed for p in without_box_at(run, box)]
    is_in_box = sum(len(_EMPTY.findall(run.text)) for run in runs) < sum(
        len(_EMPTY.findall(run.text)) for run in content.runs
    )
    text = _TYPED.get(mark.sign, mark.sign) if is_in_box else mark.sign
    style = Style(neighbour.style.font, color=neighbour.style.color)
    drop = box.centre[1] - (neighbour.top + neighbour.bottom) / 2
    is_far = max(neighbour.left - box.right, box.left - neighbour.right) > FAR * neighbour.size
    drop *= is_far and abs(drop) > neighbour.size / 2  # such text keeps to lines of its own
    place = box.left, neighbour.top + drop, box.right, neighbour.bottom + drop
    content.runs = [*runs, Run(f"{text} ", *place, neighbour.size, style, added=True)]
