"""A form's rules make one lattice, of which only parts are tables: its boxes, and its columns."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.rules import REACH, Rules
from doclane.pages.tables.cells import lines_in
from doclane.pages.tables.lattices import NARROWEST_CELL

FULL = 0.85  # of the lattice's width
MAX_BOX_LINES = 7
MIN_HEADINGS = 4
MIN_ROWS = 3
TITLE_SIZE = 1.5  # times the usual size of the text round it

_WORD = re.compile(r"[^\W\d_]{3}|[\u4e00-\u9fff]{2}|\d%")


@dataclass(slots=True)
class _Section:
    """What lies between two rules that cross the whole form."""

    box: Box
    rules: Rules
    lines: list[Line]

    def walls_at(self, y: float) -> list[float]:
        """Without its sides."""
        left, right = self.box.left + 2 * NARROWEST_CELL, self.box.right - NARROWEST_CELL
        return [r.left for r in self.rules.down if r.top < y < r.bottom and left < r.left < right]

    @property
    def top_walls(self) -> list[float]:
        return self.walls_at(self.box.top + NARROWEST_CELL)

    def is_boxes(self, above: "_Section | None") -> bool:
        """Rules divide it from top to foot, between labels or as they do the boxes `above`."""
        walls = [x for x in self.top_walls if x in self.walls_at(self.box.bottom - NARROWEST_CELL)]
        if not walls or any(". . ." in line.text for line in self.lines):
            return False
        if len(group_rows(line for line in self.lines if line.left < walls[0])) > MAX_BOX_LINES:
            return False
        goes_on = above and set(above.top_walls) <= set(walls)
        return _count_labelled(walls, self.lines) > 1 or bool(goes_on)


def _count_labelled(walls: list[float], lines: Iterable[Line]) -> int:
    """How many of the spaces between the walls have words in them."""
    return len({bisect_left(walls, x.box.centre[0]) for x in lines if _WORD.search(x.text)})


def _sections(lattice: Rules, lines: Sequence[Line]) -> list[_Section]:
    box = lattice.box
    long = (rule.top for rule in lattice.across if rule.width > FULL * box.width)
    ys = sorted({box.top, *long, box.bottom})
    boxes = [box._replace(top=a, bottom=b) for a, b in pairwise(ys) if b - a > NARROWEST_CELL]
    return [_Section(each, _clipped(lattice, each), lines_in(each, lines)) for each in boxes]


def _clipped(lattice: Rules, box: Box) -> Rules:
    down = [
        rule._replace(top=max(rule.top, box.top), bottom=min(rule.bottom, box.bottom))
        for rule in lattice.down
    ]
    return Rules(
        [rule for rule in lattice.across if box.top - 1 < rule.top < box.bottom + 1],
        [rule for rule in down if rule.bottom - rule.top > REACH],
    )


def is_masthead(lines: Sequence[Line]) -> bool:
    """A title in large type, with small print beside it."""
    sizes = [round(line.size) for line in lines]
    if len(sizes) < 4 or max(sizes) < TITLE_SIZE * median(sizes):
        return False
    large = [line for line in lines if line.size >= TITLE_SIZE * median(sizes) and line.style.font]
    return any(sum(map(str.isalpha, line.text)) > 3 or len(set(sizes)) > 3 for line in large)


def without_masthead(lattice: Rules, lines: Sequence[Line]) -> Rules:
    """A form's title and number stand in boxes too, but are read as text."""
    box = lattice.box
    long = (r.top for r in lattice.across if r.width > FULL * box.width)
    foot = next((y for y in long if y > box.top + NARROWEST_CELL), box.bottom)
    head = box._replace(bottom=foot)
    if not is_masthead(lines_in(head, lines)):
        return lattice
    walls = [
        r
        for r in lattice.down
        if r.top < foot - REACH and box.left + REACH < r.left < box.right - REACH
    ]
    if 2 * sum(wall.bottom > foot + REACH for wall in walls) > len(walls):
        return lattice  # they are a table's columns, and these its headings
    return _clipped(lattice, box._replace(top=foot))


def parts_of_form(lattice: Rules, lines: Sequence[Line]) -> list[Rules]:
    """Each run of boxes, and each set of lines that has headed columns for its entries."""
    parts: list[Rules] = []
    runs: list[list[_Section]] = [[]]
    for section in _sections(lattice, lines):
        boxes = runs[-1]
        if section.is_boxes(boxes[-1] if boxes else None):
            boxes.append(section)
            continue
        head = [boxes.pop()] if boxes and _heads(boxes[-1], section) else []
        if head:
            parts.append(_with_rows_drawn_out(_rules_of([*head, section], lattice), section))
        runs.append([])
    parts += [_with_implied_rules(_rules_of(run, lattice), lines) for run in runs if run]
    return [part for part in parts if len(part.across) >= MIN_ROWS]


def _rules_of(sections: list[_Section], lattice: Rules) -> Rules:
    return _clipped(lattice, Box.around(section.box for section in sections))


def _with_implied_rules(part: Rules, lines: Sequence[Line]) -> Rules:
    """Its rows may stop short of a note on their left, and a column's rule of a heading over it."""
    box, rows = part.box, part.across[1:-1]
    start = min([rule.left for rule in rows], default=0)
    has_margin = len(rows) > 1 and box.left + REACH < start < part.down[0].left - NARROWEST_CELL
    tops = [
        wall._replace(bottom=wall.top)
        for wall in part.down
        if rows
        and box.top + REACH < wall.top < rows[0].top - NARROWEST_CELL
        and any(
            x.left < wall.left < x.right and box.top < x.box.centre[1] < wall.top for x in lines
        )
    ]
    side = [Box(start, box.top, start, box.bottom)] * has_margin
    return Rules(
        sorted(part.across + tops * has_margin, key=lambda rule: rule.top), side + part.down
    )


def _heads(head: _Section, body: _Section) -> bool:
    """Whether its top has several headings, whose columns go down through the rows of `body`."""
    rows = [rule.top for rule in body.rules.across][1:]
    if len(rows) < MIN_ROWS:
        return False
    foot = head.box.bottom if head is not body else rows[0]
    walls = [x for x in head.walls_at(foot - REACH) if x in body.walls_at(rows[1] - REACH)]
    return _count_labelled(walls, (x for x in head.lines if x.top < foot)) >= MIN_HEADINGS


def _with_rows_drawn_out(lattice: Rules, body: _Section) -> Rules:
    """The rules between the blanks also part the names on their left, unless they strike them."""
    left, top, right, bottom = body.box
    inner = [rule for rule in lattice.across if top < rule.top < bottom]
    starts = {round(rule.left) for rule in inner if rule.right > right - REACH}
    short = [rule for rule in inner if round(rule.left) in starts]
    striking = [
        rule
        for rule in short
        if any(
            x.left < rule.left and abs(x.box.centre[1] - rule.top) < x.size / 4 for x in body.lines
        )
    ]
    if 4 * len(striking) > len(short):
        return lattice
    drawn = {rule: rule._replace(left=left) for rule in short if rule not in striking}
    return Rules([drawn.get(rule, rule) for rule in lattice.across], lattice.down)
