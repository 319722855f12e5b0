"""Tell the rules of a grid from other strokes, and mend those that their maker drew in parts."""

from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.rules import MAX_RULES, REACH, Rules

# In points.
FLUSH = 1.1  # a stroke reaches past its ends by its own width
LONGEST_UNDERLINE = 150.0
WIDEST_BREAK = 10.0  # in an upright rule, where space is left between rows
SLASH_SLACK = 5.0

TITLE_ROW = 3.0  # ems
MAX_SLASHES = 12  # shapes on a page
MAX_CORNER_LINES = 6


def grid_rules(rules: Rules, lines: Sequence[Line]) -> Rules:
    return Rules(_without_underlines(rules.across, lines), _bridged(rules, lines))


def _without_underlines(across: list[Box], lines: Sequence[Line]) -> list[Box]:
    """In small type, the line under a figure all but meets the sides of its cell."""
    short = [rule for rule in across if rule.width < LONGEST_UNDERLINE]
    if not short:
        return across
    by_foot: dict[int, list[Line]] = {}
    for line in lines:
        by_foot.setdefault(round(line.bottom / REACH), []).append(line)
    underlines = {
        rule
        for rule in short
        for step in (-1, 0, 1)
        for line in by_foot.get(round(rule.top / REACH) + step, ())
        if line.left - FLUSH < rule.left and rule.right < line.right + FLUSH
    }
    return [rule for rule in across if rule not in underlines]


def _bridged(rules: Rules, lines: Sequence[Line]) -> list[Box]:
    if len(rules.down) > MAX_RULES:
        return rules.down
    down = rules.down[:1]
    for above, rule in pairwise(rules.down):
        is_next = rule.left == above.left and 0 < rule.top - above.bottom < WIDEST_BREAK
        if is_next and _is_blank(Box(rule.left, above.bottom, rule.left, rule.top), rules, lines):
            down[-1] = down[-1]._replace(bottom=rule.bottom)
        else:
            down.append(rule)
    return down


def _is_blank(gap: Box, rules: Rules, lines: Sequence[Line]) -> bool:
    """Inside a table, and neither a row nor a corner, where one box ends and the next begins."""
    if not any(r.top > gap.bottom + REACH and r.left < gap.left < r.right for r in rules.across):
        return False
    near = [rule for rule in rules.across if gap.top - REACH < rule.top < gap.bottom + REACH]
    if any(min(abs(rule.left - gap.left), abs(rule.right - gap.left)) < REACH for rule in near):
        return False
    return not any(
        gap.top < x.box.centre[1] < gap.bottom and x.size < 1.2 * gap.height for x in lines
    )


def goes_on_unruled(lattice: Rules, rules: Rules, size: float) -> bool:
    """Whether it is only the top of a table: an upright rule resumes under the title of some rows.

    That of the next table would start at a level rule.
    """
    foot = lattice.box.bottom
    return any(
        abs(rule.left - own.left) < FLUSH
        and not any(abs(rule.top - level.top) < 2 * REACH for level in rules.within(rule).across)
        for rule in rules.down
        if foot + REACH < rule.top < foot + TITLE_ROW * size
        for own in lattice.down
    )


def without_slashes(shapes: list[Box], rules: Rules, lines: Sequence[Line]) -> list[Box]:
    """The slanted line that parts a table's corner, between two names, draws nothing."""
    if len(shapes) > MAX_SLASHES:
        return shapes
    return [shape for shape in shapes if not _is_slash(shape, rules, lines)]


def _is_slash(shape: Box, rules: Rules, lines: Sequence[Line]) -> bool:
    has_rule = any(
        abs(rule.top - shape.bottom) < SLASH_SLACK
        and abs(rule.left - shape.left) < 2 * SLASH_SLACK
        and rule.width > 1.3 * shape.width
        for rule in rules.across
    )
    level = [x for x in lines if shape.top < x.box.centre[1] < shape.bottom] if has_rule else []
    names = [line for line in level if shape.holds_centre(line.box)]
    return 1 < len(names) <= MAX_CORNER_LINES and any(x.left > shape.right for x in level)
