"""Join rules that were drawn in pieces, and find those that cross one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doclane.document.box import Box
from doclane.pages.content import PageContent

SAME_LINE = 1.2  # pieces this close across their direction are one rule
RULE_GAP = 3.5  # and this close along it
MIN_LENGTH = 5
MAX_SHADED_ROW = 0.25  # of the page's height
CELL_PADDING = 8.0
REACH = 3.0  # how far short of another a rule may stop and still meet it
MAX_RULES = 2000  # in each direction; a page with more is a drawing


@dataclass(slots=True)
class Rules:
    """A set of horizontal and vertical rules."""

    across: list[Box]  # from the top
    down: list[Box]  # from the left

    @property
    def box(self) -> Box:
        return Box.around([*self.across, *self.down])

    def within(self, box: Box) -> "Rules":
        left, top, right, bottom = box
        return Rules(
            [
                rule
                for rule in self.across
                if top - REACH <= rule.top <= bottom + REACH
                and rule.left < right
                and rule.right > left
            ],
            [
                rule
                for rule in self.down
                if left - REACH <= rule.left <= right + REACH
                and rule.top < bottom
                and rule.bottom > top
            ],
        )


def mend_rules(rules: Sequence[Box], min_length: float = MIN_LENGTH) -> Rules:
    across = [
        (top, left, right) for left, top, right, bottom in rules if right - left >= bottom - top
    ]
    down = [
        (left, top, bottom) for left, top, right, bottom in rules if right - left < bottom - top
    ]
    return Rules(
        [Box(start, place, end, place) for place, start, end in _join(across, min_length)],
        [Box(place, start, place, end) for place, start, end in _join(down, min_length)],
    )


def with_shading(rules: Rules, content: PageContent) -> Rules:
    """The top and bottom of a shaded row divide a table as rules do."""
    shaded: list[Box] = []
    for box in content.fills[:MAX_RULES]:
        # Word shades a cell, and then each of its lines again.
        is_line = bool(shaded) and shaded[-1].encloses(box, 0.5)
        is_line = (
            is_line and box.left - shaded[-1].left < CELL_PADDING > shaded[-1].right - box.right
        )
        if box.height < MAX_SHADED_ROW * content.height and not is_line:
            shaded.append(box)
    edges = [Box(left, y, right, y) for left, top, right, bottom in shaded for y in (top, bottom)]
    return Rules(mend_rules([*rules.across, *edges]).across, rules.down) if edges else rules


def _join(
    pieces: list[tuple[float, float, float]], min_length: float
) -> list[tuple[float, float, float]]:
    """Each piece is its place across its direction, then its start and end along it."""
    tracks: list[tuple[float, list[tuple[float, float]]]] = []
    for place, start, end in sorted(pieces):
        if not tracks or place - tracks[-1][0] > SAME_LINE:
            tracks.append((place, []))
        tracks[-1][1].append((start, end))
    joined = []
    for place, spans in tracks:
        spans.sort()
        first, last = spans[0]
        for start, end in spans:
            if start - last > RULE_GAP:
                joined.append((place, first, last))
                first = start
            if end > last:
                last = end
        joined.append((place, first, last))
    return [rule for rule in joined if rule[2] - rule[1] >= min_length]


def find_lattices(rules: Rules) -> list[Rules]:
    """The groups of rules that are connected by their crossings."""
    if not (0 < len(rules.across) <= MAX_RULES and 0 < len(rules.down) <= MAX_RULES):
        return []
    across, down = np.array(rules.across)[:, :, None], np.array(rules.down).T
    meets = (
        (down[0] >= across[:, 0] - REACH)
        & (down[0] <= across[:, 2] + REACH)
        & (across[:, 1] >= down[1] - REACH)
        & (across[:, 1] <= down[3] + REACH)
    )
    lattices = []
    waiting = meets.any(axis=1)
    while waiting.any():
        columns = meets[waiting.argmax()]
        while True:
            rows = meets[:, columns].any(axis=1)
            reached = meets[rows].any(axis=0)
            if (reached == columns).all():
                break
            columns = reached
        waiting &= ~rows
        lattices.append(
            Rules(
                [rules.across[index] for index in np.flatnonzero(rows)],
                [rules.down[index] for index in np.flatnonzero(columns)],
            )
        )
    return lattices
