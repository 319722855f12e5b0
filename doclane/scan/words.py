"""Words at their places in the picture that they were read from, at whatever angle they stand."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.content import Run

Point = tuple[float, float]
Place = Callable[[float, float], Point]

MOST_DRIFT = 0.9  # of a line's height, from one end to the other

_WORD = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]{1,4}\s*|[^\s\u2e80-\u9fff\uff00-\uffef]+\s*")


class Word(NamedTuple):
    """Three corners as its reader sees them, in shares of the picture's width and height."""

    text: str  # with the space that follows it
    bottom_left: Point
    bottom_right: Point
    top_left: Point

    @property
    def centre(self) -> Point:
        (x, y), (other_x, other_y) = self.bottom_right, self.top_left
        return (x + other_x) / 2, (y + other_y) / 2


def in_order_of(runs: Sequence[Box], blocks: Sequence[Box]) -> list[int]:
    """The runs' indexes: block by block, and within each, line by line from the left."""
    block_of = [
        next((n for n, block in enumerate(blocks) if block.holds_centre(run)), len(blocks))
        for run in runs
    ]
    lines: list[list[int]] = []
    for index in sorted(range(len(runs)), key=lambda i: (block_of[i], runs[i].centre[1])):
        first = lines[-1][0] if lines else index
        if (
            lines
            and block_of[first] == block_of[index]
            and runs[index].centre[1] < runs[first].bottom
        ):
            lines[-1].append(index)
        else:
            lines.append([index])
    return [index for line in lines for index in sorted(line, key=lambda i: runs[i].left)]


def _levelled(run: Run, place: Place) -> Place:
    """Some viewers break a slanting line apart, so one that drifts little is laid level."""
    middle = (run.left + run.right) / 2
    drift = place(run.right, run.bottom)[1] - place(run.left, run.bottom)[1]
    height = place(middle, run.bottom)[1] - place(middle, run.top)[1]
    if abs(drift) > MOST_DRIFT * abs(height):
        return place
    return lambda x, y: (place(x, (run.top + run.bottom) / 2)[0], place(middle, y)[1])


def words_of(run: Run, place: Place) -> Iterator[Word]:
    left, top, right, bottom = run.left, run.top, run.right, run.bottom
    if run.sideways:
        yield Word(run.text, place(left, top), place(left, bottom), place(right, top))
        return
    place = _levelled(run, place)
    count = len(run.text)
    even = [left + (right - left) * index / count for index in range(count)]
    edges = [*(run.starts if run.starts and len(run.starts) == count else even), right]
    for found in _WORD.finditer(run.text):
        start, end = edges[found.start()], edges[found.end()]
        end = max(end, start + 1)
        yield Word(found[0], place(start, bottom), place(end, bottom), place(start, top))
