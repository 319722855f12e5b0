"""Find the formulas among the glyphs of a page."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from doclane.document.box import Box
from doclane.document.latex import ALPHABETS, tidy
from doclane.pages.content import PageContent, Typeset
from doclane.pages.formulas.atoms import AXIS, Atom, Glyph, Kind, Sheet
from doclane.pages.formulas.bars import build_drawn_root, build_on_bar, build_on_brace
from doclane.pages.formulas.drawn import add_drawn_signs, level_bars, loose_drawings
from doclane.pages.formulas.fences import build_fenced, pair_fences
from doclane.pages.formulas.limits import build_limits, takes_limits
from doclane.pages.formulas.pieces import join_pieces, set_accent
from doclane.pages.formulas.rows import RELATION_MARK, THIN_GAP, split_rows, write
from doclane.pages.formulas.signs import PRIMES, atom_of
from doclane.pages.formulas.spans import math_spans

ROW_GAP = 0.95  # ems; a wider gap ends a formula, as between cells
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
    drawings = loose_drawings(content, sheet)
    join_pieces(sheet, drawings.rules)
    _build(sheet, drawings.rules, add_drawn_signs(sheet, drawings))
    spans = [
        span
        for row in split_rows(sheet.atoms(), ROW_GAP)
        for span in math_spans(row.atoms, page_has_math)
    ]
    wholes = [(span, whole) for span in spans if (whole := write(span, marks_relation=True)).places]
    if drawn := {box for _, whole in wholes for box in whole.drawn}:
        content.rules = [rule for rule in content.rules if rule not in drawn]
        content.shapes = [shape for shape in content.shapes if shape not in drawn]
    unread = [box for box in (*drawings.rules, *drawings.shapes) if box not in drawn]
    return [_found(span, whole, unread) for span, whole in wholes]


def _build(sheet: Sheet, rules: list[Box], shapes: list[Atom]) -> None:
    """From the narrowest to the widest, so that what is inside a thing is built before it."""
    atoms = sheet.atoms()
    used = {box for atom in atoms for box in atom.drawn}
    bars = level_bars(sheet, [rule for rule in rules if rule.height == 0 and rule not in used])
    steps: list[tuple[float, Sequence[Atom | None], Callable[[], None]]] = [
        (bar.box.width, (), partial(build_on_bar, sheet, bar, bars[at + 1 :]))
        for at, bar in enumerate(bars)
    ]
    steps += [(s.box.width - 3, (), partial(build_drawn_root, sheet, s)) for s in shapes]
    for atom in atoms:
        if atom.kind is Kind.ACCENT:
            lower_first = -atom.axis / 1e4
            steps.append(
                (atom.box.width / 2 + lower_first, [atom], partial(set_accent, sheet, atom))
            )
        elif atom.text in ("⏞", "⏟"):
            steps.append((atom.box.width + 1, [atom], partial(build_on_brace, sheet, atom)))
        elif takes_limits(atom):
            width = atom.box.width * (2 if atom.text == "lim" else 1)  # "lim sup" goes first
            steps.append((width, [atom], partial(build_limits, sheet, atom)))
    for opening, closing in pair_fences(sheet):
        width = closing.left - opening.right + 0.2 * opening.size if closing else math.inf
        steps.append((width, [opening, closing], partial(build_fenced, sheet, opening, closing)))
    for _, needed, step in sorted(steps, key=itemgetter(0)):
        if all(atom is None or atom in sheet for atom in needed):
            step()


def _has_drawing(formula: Box, size: float, drawn: list[Box]) -> bool:
    """Whether one lies in the formula, or just over it like an arrow. An underline is below."""
    reach = formula._replace(top=formula.top - 0.3 * size).padded(0.2 * size)
    foot = formula.bottom - 0.2 * size
    return any(reach.encloses(box) for box in drawn if reach.top < box.top < foot)


def _found(span: list[Atom], whole: Atom, unread: list[Box]) -> Found:
    box = whole.box
    is_sure = whole.sure and not _has_drawing(box, whole.size, unread)
    marked = tidy(whole.latex)
    at = marked.find(RELATION_MARK)
    relation = (next(a.left for a in span if a.kind is Kind.RELATION), at) if at >= 0 else None
    latex = marked.replace(RELATION_MARK, "") if is_sure else None
    typeset = Typeset(latex, box, relation, () if whole.built else _plain(span))
    return Found(whole.text, typeset, whole.axis + AXIS * whole.size, whole.size, whole.places)


def _plain(span: list[Atom]) -> tuple[tuple[str, int], ...]:
    """Nothing if it needs more than scripts and ordinary letters."""
    pieces = []
    right = span[0].left
    for atom in span:
        if any(part.face in ALPHABETS for part in (atom, *atom.scripts)):
            return ()
        if any(script.scripts for script in atom.scripts):
            return ()
        pieces.append((" " * (atom.left - right > THIN_GAP * atom.size) + atom.text, 0))
        for script in sorted(atom.scripts, key=lambda script: script.axis <= atom.axis):
            pieces.append(
                (script.text, 0 if script.text in PRIMES else 1 if script.axis > atom.axis else -1)
            )
        right = max(part.right for part in (atom, *atom.scripts))
    return tuple(("".join(t for t, _ in same), at) for at, same in groupby(pieces, itemgetter(1)))
