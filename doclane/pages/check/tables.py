"""Whether a table's cells agree with the rules that are drawn in it."""

from bisect import bisect_left, bisect_right

from doclane.pages.result import Grid
from doclane.pages.rules import Rules

INSET = 4.0  # points; a rule nearer than this to a cell's side is that side
OVERHANG = 8.0  # an underline or a strike ends with its words, and a table's rule does not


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
