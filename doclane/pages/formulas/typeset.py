"""Find the formulas among the glyphs of a page."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from doclane.document.box import Box
from doclane.document.latex import tidy
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent, Typeset
from doclane.pages.formulas.atoms import AXIS, Atom, Glyph, Kind, Sheet, drawing
from doclane.pages.formulas.bars import build_drawn_root, build_on_bar, build_on_brace
from doclane.pages.formulas.fences import build_fenced, pair_fences
from doclane.pages.formulas.limits import build_limits, takes_limits
from doclane.pages.formulas.pieces import join_pieces, set_accent
from doclane.pages.formulas.rows import split_rows, write
from doclane.pages.formulas.signs import TALL, atom_of
from doclane.pages.formulas.spans import math_spans

ROW_GAP = 0.95  # ems; a wider gap ends a formula, as between cells
MAX_DRAWN = 600  # rules or shapes; a page with more is a drawing or a ruled table
MAX_SIGN_HEIGHT = 90.0  # points, of a drawn root or bar
MIN_MATH_SIGNS = 3  # different ones, on a page that has mathematics


class Found(NamedTuple):
    """A formula, and the characters that it stands for."""

    text: str
    typeset: Typeset
    baseline: float
    size: float
    places: list[int]


def take_typeset(glyphs: Sequence[Glyph], content: PageContent) -> list[Found]:
    """The rules and shapes that are part of a formula are taken out of `content`."""
    atoms = list(map(atom_of, glyphs))
    page_has_math = len({atom.text for atom in atoms if atom.math}) >= MIN_MATH_SIGNS
    sheet = Sheet(atoms)
    rules, shapes = _loose_drawings(content, sheet)
    join_pieces(sheet, rules)
    _add_drawn_signs(sheet, rules, shapes)
    _build(sheet, rules, shapes)
    spans = [
        span
        for row in split_rows(sheet.atoms(), ROW_GAP)
        for span in math_spans(row.atoms, page_has_math)
    ]
    wholes = [(span, whole) for span in spans if (whole := write(span)).places]
    if drawn := {box for _, whole in wholes for box in whole.drawn}:
        content.rules = [rule for rule in content.rules if rule not in drawn]
        content.shapes = [shape for shape in content.shapes if shape not in drawn]
    unread = [box for box in (*rules, *shapes) if box not in drawn]
    return [_found(span, whole, unread) for span, whole in wholes]


def _loose_drawings(content: PageContent, sheet: Sheet) -> tuple[list[Box], list[Box]]:
    """The rules that are no part of a grid, and the small shapes, that have glyphs near them."""

    def near_glyphs(boxes: list[Box]) -> list[Box]:
        small = dict.fromkeys(box for box in boxes if box.height < MAX_SIGN_HEIGHT)
        near = (
            [box for box in small if sheet.near(*box.padded(12))]
            if len(small) < 5 * MAX_DRAWN
            else []
        )
        return near if len(near) < MAX_DRAWN else []

    rules = near_glyphs(content.rules)
    across = [rule for rule in rules if rule.width > rule.height]
    down = [rule for rule in rules if rule.width < rule.height]
    in_grid = {r for a in across for d in down if a.touches(d, 1) for r in (a, d)}
    return [rule for rule in rules if rule not in in_grid], near_glyphs(content.shapes)


def _add_drawn_signs(sheet: Sheet, rules: list[Box], shapes: list[Box]) -> None:
    """Equation editors draw upright bars as rules, and the sign of a root as slanted lines."""
    for rule in rules:
        beside = sheet.near(rule.left - 3, rule.top, rule.right + 3, rule.bottom)
        sizes = [atom.size for atom in beside if atom.has_variable or atom.math]
        if rule.width == 0 and sizes and rule.height > 0.8 * max(sizes):
            bar = drawing(rule, max(sizes), Kind.BAR, "|")
            bar.left, bar.right = bar.left - 1, bar.right + 1
            bar.tall = rule.height > TALL * bar.size
            sheet.add(bar)
    for box in cluster_boxes(shapes, 0.5):
        meets_bar = any(
            abs(rule.left - box.right) < 1.5 and abs(rule.top - box.top) < 1.5 for rule in rules
        )
        if meets_bar and box.width < box.height:
            radical = drawing(box, min(box.height, 12), Kind.RADICAL)
            radical.drawn = [b for b in (*shapes, *rules) if box.encloses(b, 2.5)]
            sheet.add(radical)


def _build(sheet: Sheet, rules: list[Box], shapes: list[Box]) -> None:
    """From the narrowest to the widest, so that what is inside a thing is built before it."""
    atoms = sheet.atoms()
    used = {box for atom in atoms for box in atom.drawn}
    bars = sorted((r for r in rules if r.height == 0 and r not in used), key=lambda r: r.width)
    steps: list[tuple[float, Sequence[Atom | None], Callable[[], None]]] = [
        (bar.width, (), partial(build_on_bar, sheet, bar, bars[at + 1 :]))
        for at, bar in enumerate(bars)
    ]
    steps += [
        (s.width - 3, (), partial(build_drawn_root, sheet, s)) for s in shapes if s not in used
    ]
    for atom in atoms:
        if atom.kind is Kind.ACCENT:
            steps.append((atom.box.width / 2, [atom], partial(set_accent, sheet, atom)))
        elif atom.text in ("⏞", "⏟"):
            steps.append((atom.box.width + 1, [atom], partial(build_on_brace, sheet, atom)))
        elif takes_limits(atom):
            steps.append((atom.box.width, [atom], partial(build_limits, sheet, atom)))
    for opening, closing in pair_fences(sheet):
        width = closing.left - opening.right + 0.2 * opening.size if closing else math.inf
        steps.append((width, [opening, closing], partial(build_fenced, sheet, opening, closing)))
    for _, needed, step in sorted(steps, key=itemgetter(0)):
        if all(atom is None or atom in sheet for atom in needed):
            step()


def _found(span: list[Atom], whole: Atom, unread: list[Box]) -> Found:
    box = whole.box
    is_sure = whole.sure and not any(box.encloses(other, 1) for other in unread)
    latex = tidy(whole.latex) if is_sure else None
    relation = next((at for at, atom in enumerate(span) if atom.kind is Kind.RELATION), None)
    typeset = Typeset(latex, box)
    if latex and relation is not None:
        before = tidy(write(span[:relation]).latex) if relation else ""
        if latex.startswith(before):
            typeset = Typeset(latex, box, (span[relation].left, len(before)))
    return Found(whole.text, typeset, whole.axis + AXIS * whole.size, whole.size, whole.places)
