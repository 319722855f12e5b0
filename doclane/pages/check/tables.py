"""Whether a table's cells agree with the rules that are drawn in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.result import Grid
from doclane.pages.rules import Rules

INSET = 4.0  # points; a rule nearer than this to a cell's side is that side
OVERHANG = 8.0  # an underline or a strike ends with its words, and a table's rule does not

_WORD = re.compile(r"[A-Za-z]{3,}|\d[\d,.]+\d")


def cuts_a_word(grid: Grid, box: Box, lines: Iterable[Line]) -> bool:
    """Whether a word or a number that is printed across the edge of a column is in no cell."""
    words = [
        word
        for line in lines
        if box.holds_centre(line.box)
        and bisect_left(grid.edges, line.left + INSET) < bisect_left(grid.edges, line.right - INSET)
        and not any(run.typeset for run in line.runs)
        for word in _WORD.findall(line.text)
    ]
    # A word that ends a line may have been joined to the next, so it need only be part of a cell.
    text = "\n".join([cell.text for cell in grid.cells]) if words else ""
    return any(word not in text for word in words)


def cells_across_rules(grid: Grid, rules: Rules) -> int:
    """How many cells of a table without a grid take in text from both sides of a rule."""
    if grid.ruled:  # its cells were made from the rules
        return 0
    across = sorted(rules.across, key=lambda rule: rule.top)
    down = sorted(rules.down, key=lambda rule: rule.left)
    ys, xs = [rule.top for rule in across], [rule.left for rule in down]
    count = 0
    for cell in grid.cells:
        if not cell.text:
            continue
        left, top, right, bottom = cell.box
        level = across[bisect_right(ys, top + 2 * INSET) : bisect_left(ys, bottom - 2 * INSET)]
        upright = down[bisect_right(xs, left + INSET) : bisect_left(xs, right - INSET)]
        count += any(
            rule.left < left and right < rule.right and rule.width > right - left + 2 * OVERHANG
            for rule in level
        ) or any(rule.top < top and bottom < rule.bottom for rule in upright)
    return count
