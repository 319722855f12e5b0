"""The signs that equation editors draw with lines: bars, roots and angle brackets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from doclane.document.box import Box
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent
from doclane.pages.formulas.atoms import Atom, Kind, Sheet, drawing
from doclane.pages.formulas.signs import TALL, respell

MAX_DRAWN = 600  # rules or shapes near glyphs; more are a chart or a ruled table

# In points.
MAX_SIGN_HEIGHT = 90.0
NEAR = 12.0
TOUCH = 1.5
DOUBLE_BAR = 2.6
LONG_RULE = 100.0
RULE_PADDING = 4.0

_OPERANDS = (Kind.VARIABLE, Kind.NUMBER)


@dataclass(slots=True)
class Drawings:
    """What is drawn near a page's glyphs, and may be part of a formula."""

    rules: list[Box]
    shapes: list[Box]


def loose_drawings(content: PageContent, sheet: Sheet) -> Drawings:
    """The small shapes, and the rules that are no part of a grid."""
    rules = _near_glyphs(content.rules, sheet)
    across = [rule for rule in rules if rule.height == 0]
    in_grid = set()
    for rule in rules:
        met = (
            [other for other in across if other.touches(rule, 1)] if rule.height > NEAR / 2 else []
        )
        if len({round(other.top) for other in met}) > 1:
            in_grid.update([rule, *met])
    in_grid.update(_walls(rules, content.rules, sheet))
    return Drawings([r for r in rules if r not in in_grid], _near_glyphs(content.shapes, sheet))


def _walls(rules: list[Box], every: list[Box], sheet: Sheet) -> Iterator[Box]:
    """TeX draws the upright rules of a table a row at a time, and each piece looks like a bar.

    A piece goes on in the next one, or keeps clear of its text and ends at a long level rule.
    """
    upright = [rule for rule in rules if rule.width == 0]
    long = [rule for rule in every if rule.width > LONG_RULE] if upright else []
    in_line: dict[int, list[Box]] = defaultdict(list)
    for rule in every if upright else ():
        if rule.width == 0:
            in_line[round(rule.left * 4)].append(rule)
    for rule in upright:
        x, top, _, bottom = rule
        goes_on = any(
            -2 * TOUCH < max(other.top - bottom, top - other.bottom) < 0.5  # they may overlap
            and other != rule
            for other in in_line[round(x * 4)]
        )
        is_ended = any(other.touches(rule, RULE_PADDING) for other in long)
        if goes_on or (is_ended and not sheet.near(x - TOUCH, top, x + TOUCH, bottom)):
            yield rule


def _near_glyphs(boxes: list[Box], sheet: Sheet) -> list[Box]:
    if len(boxes) > 5 * MAX_DRAWN:
        return []
    small = dict.fromkeys(box for box in boxes if box.height < MAX_SIGN_HEIGHT)
    near = [box for box in small if sheet.near(*box.padded(NEAR))]
    return near if len(near) < MAX_DRAWN else []


def add_drawn_signs(sheet: Sheet, drawings: Drawings) -> list[Atom]:
    """Returns the shapes that are no sign on their own. Each may be a root round its glyphs."""
    _add_bars(sheet, [rule for rule in drawings.rules if rule.width == 0])
    others, narrow = [], []
    for parts in _strokes(drawings.shapes):
        box = Box.around(parts)
        shape = drawing(box, _size_beside(sheet, box) or NEAR)
        shape.drawn = parts
        if bar := next((rule for rule in drawings.rules if _is_bar_of_root(rule, box)), None):
            hooks = [r for r in drawings.rules if box.encloses(r, TOUCH) and r.right < bar.left]
            shape.kind, shape.right, shape.drawn = Kind.RADICAL, bar.left, [*shape.drawn, *hooks]
            sheet.add(shape)
        elif box.height > 0.8 * shape.size > box.width and _size_beside(sheet, box):
            narrow.append(shape)
        else:
            others.append(shape)
    _add_narrow(sheet, narrow)
    return others


def _strokes(shapes: list[Box]) -> list[list[Box]]:
    """The shapes that make one sign. They meet at its left, since a root may hold other signs."""
    ends = [shape._replace(right=min(shape.right, shape.left + NEAR / 2)) for shape in shapes]
    return [
        [shape for shape, end in zip(shapes, ends, strict=True) if box.encloses(end, 0.1)]
        for box in cluster_boxes(ends, 0.5)
    ]


def _is_bar_of_root(rule: Box, shape: Box) -> bool:
    starts_in_it = shape.left + 2 * TOUCH < rule.left < shape.right + TOUCH
    is_on_top = rule.height == 0 and abs(rule.top - shape.top) < TOUCH
    return is_on_top and starts_in_it and rule.right > shape.right - TOUCH


def _size_beside(sheet: Sheet, box: Box) -> float:
    """The size of the mathematics that the box stands in, or 0 if it stands in none."""
    if all(
        a.kind is Kind.WORD for a in sheet.near(box.left - 3, box.top, box.right + 3, box.bottom)
    ):
        return 0
    around = sheet.near(box.left - 2 * NEAR, box.top, box.right + 2 * NEAR, box.bottom)
    return max((atom.size for atom in around if atom.has_variable or atom.math), default=0)


def _add_bars(sheet: Sheet, rules: list[Box]) -> None:
    bars: list[Atom] = []
    for rule in sorted(rules, key=lambda rule: (round(rule.top), rule.left)):
        size = _size_beside(sheet, rule.padded(1))
        if not size or rule.height < 0.8 * size:
            continue
        if bars and bars[-1].box.touches(rule, DOUBLE_BAR - 1) and bars[-1].text == "|":
            respell(bars[-1], "‖").right = rule.right + 1
            bars[-1].drawn = [*bars[-1].drawn, rule]
            continue
        bars.append(bar := drawing(rule, size, Kind.BAR, "|"))
        bar.left, bar.right, bar.tall = rule.left - 1, rule.right + 1, rule.height > TALL * size
    for bar in bars:
        sheet.add(bar)


def _add_narrow(sheet: Sheet, shapes: list[Atom]) -> None:
    """A slash, or angle brackets. Any other is a sign that is not known."""
    slashes = [shape for shape in shapes if _divides(sheet, shape)]
    for shape in sorted(shapes, key=attrgetter("left")):
        twins = [other for other in shapes if _is_twin(shape, other)]
        twin = min(twins, key=attrgetter("left"), default=None)
        if twin and not (shape in slashes and twin in slashes):
            respell(shape, "⟨").tall = respell(twin, "⟩").tall = True
        elif not shape.text:
            respell(shape, "/" if shape in slashes else "\ufffd")
    for shape in shapes:
        sheet.add(shape)


def _divides(sheet: Sheet, shape: Atom) -> bool:
    """Whether it has an operand close on each side, in one line."""
    reach, slack = 0.3 * shape.size, 0.2 * shape.size
    beside = sheet.near(
        shape.left - reach, shape.axis - slack, shape.right + reach, shape.axis + slack
    )
    sides = {atom.middle > shape.middle for atom in beside if atom.kind in _OPERANDS}
    return len(sides) == 2


def _is_twin(shape: Atom, other: Atom) -> bool:
    differences = (
        other.top - shape.top,
        other.bottom - shape.bottom,
        other.box.width - shape.box.width,
    )
    is_slim = 3 * shape.box.width < shape.box.height
    return (
        is_slim
        and not (shape.text or other.text)
        and other.left > shape.right
        and max(map(abs, differences)) < 0.5
    )


def level_bars(sheet: Sheet, rules: list[Box]) -> list[Atom]:
    """From the narrowest. The bars of several fractions may be one path, with signs on it."""
    bars = []
    for rule in rules:
        on_it = sheet.inside(rule.left + 2, rule.top - TOUCH, rule.right - 2, rule.top + TOUCH)
        signs = sorted(on_it, key=attrgetter("left"))
        if any(sign.kind not in (Kind.OPERATOR, Kind.RELATION) for sign in signs):
            signs = []
        lefts = [rule.left, *(sign.right + 0.2 * sign.size for sign in signs)]
        rights = [*(sign.left - 0.2 * sign.size for sign in signs), rule.right]
        for left, right in zip(lefts, rights, strict=True):
            if right > left:
                bars.append(drawing(rule, 0))
                bars[-1].left, bars[-1].right = left, right
    return sorted(bars, key=lambda bar: bar.right - bar.left)
