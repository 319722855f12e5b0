"""Pair tall brackets, and read what they hold: one row, a matrix or cases."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from doclane.document.box import Box
from doclane.document.latex import environment
from doclane.pages.formulas.atoms import SMALLER, Atom, Kind, Sheet, group
from doclane.pages.formulas.rows import Row, split_rows, write
from doclane.pages.patterns import EQUATION_NUMBER

# In ems.
SAME_HEIGHT = 0.15
MIN_ROW_STEP = 0.7
COLUMN_GAP = 0.6
SMALL_COLUMN_GAP = 0.22
MAX_CASE_GAP = 8
MAX_WIDTH = 45

_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix"}

Cells = list[list[Atom | None]]
Pair = tuple[Atom, Atom | None]


def pair_fences(sheet: Sheet) -> list[Pair]:
    """A brace that has no partner, on either side, is given first and with None."""
    pairs: list[Pair] = []
    waiting: list[Atom] = []
    for fence in sorted((atom for atom in sheet.atoms() if atom.tall), key=attrgetter("left")):
        fence.size = sheet.size_beside(fence)
        opening = next((other for other in reversed(waiting) if _closes(fence, other)), None)
        if opening:
            waiting.remove(opening)
            pairs.append((opening, fence))
        elif fence.kind is Kind.OPEN or (fence.kind is Kind.BAR and _may_open(sheet, fence)):
            waiting.append(fence)
        elif fence.text == "}":
            pairs.append((fence, None))
    return pairs + [(fence, None) for fence in waiting if fence.text == "{"]


def _closes(fence: Atom, opening: Atom) -> bool:
    slack = SAME_HEIGHT * fence.size
    if abs(fence.top - opening.top) > slack or abs(fence.bottom - opening.bottom) > slack:
        return False
    if fence.left - opening.right > MAX_WIDTH * fence.size:
        return False
    if fence.kind is Kind.BAR:
        return fence.text == opening.text
    return fence.kind is Kind.CLOSE and opening.kind is Kind.OPEN


def _may_open(sheet: Sheet, bar: Atom) -> bool:
    """A bar with a script at its foot says where an expression is evaluated."""
    after = sheet.near(bar.right, bar.top, bar.right + 0.3 * bar.size, bar.bottom + 0.2 * bar.size)
    after = [atom for atom in after if atom is not bar]
    at_foot = bar.bottom - 0.4 * bar.size
    return not after or any(atom.axis < at_foot or atom.size > 0.9 * bar.size for atom in after)


def build_fenced(sheet: Sheet, opening: Atom, closing: Atom | None) -> None:
    fences = [opening, closing] if closing else [opening]
    parts = _between(sheet, opening, closing.middle) if closing else _cases(sheet, opening)
    parts = [atom for atom in parts if atom is not closing]
    if opening.kind is Kind.BAR and any(a.kind is Kind.WORD and len(a.text) > 6 for a in parts):
        return  # the two bars belong to different formulas
    rows = split_rows(parts)
    if len(rows) < (1 if closing else 2):
        for atom in parts:
            atom.scripts = []  # they are sorted into rows again
        return
    cells: Cells = _cells(rows, opening.size) if len(rows) > 1 else [[write(rows[0].atoms)]]
    written = [cell for row in cells for cell in row if cell]
    text = _text(opening, closing, cells)
    whole = group([*fences, *written], opening, text, _latex(opening, closing, cells))
    whole.size = max(cell.size for cell in written)
    # Rows that run into one another are one row with something in it that was not understood.
    whole.sure &= all(b.axis - a.axis > MIN_ROW_STEP * whole.size for a, b in pairwise(rows))
    sheet.replace([*fences, *parts], whole)


def _between(sheet: Sheet, fence: Atom, limit: float) -> list[Atom]:
    left, right = sorted((fence.middle, limit))
    return [a for a in sheet.inside(left, fence.top, right, fence.bottom) if a is not fence]


def _text(opening: Atom, closing: Atom | None, cells: Cells) -> str:
    body = "; ".join(" ".join(cell.text for cell in row if cell) for row in cells)
    if opening.kind is Kind.CLOSE:
        return body + opening.text
    return opening.text + body + (closing.text if closing else "")


def _latex(opening: Atom, closing: Atom | None, cells: Cells) -> str:
    lines = [" & ".join(cell.latex if cell else "" for cell in row) for row in cells]
    lines = ["{}" + line if line[:1] in ("[", "*") and len(lines) > 1 else line for line in lines]
    if opening.kind is Kind.CLOSE:
        return f"\\left.{environment('matrix', lines)}\\right\\}}"
    if closing is None:
        if len(cells[0]) <= 2:
            return environment("cases", lines)
        return f"\\left\\{{{environment('matrix', lines)}\\right."
    fences = (opening.text + closing.text).replace("∥", "‖")
    if fences == "()" and len(cells) == 2 and len(cells[0]) == 1:
        return f"\\binom{{{lines[0]}}}{{{lines[1]}}}"
    if len(cells) > 1 and fences in _MATRICES:
        return environment(_MATRICES[fences], lines)
    body = environment("matrix", lines) if len(cells) > 1 else lines[0]
    return f"\\left{opening.latex}{body}\\right{closing.latex}"


def _columns(atoms: Sequence[Atom], gap: float) -> list[list[Atom]]:
    columns: list[list[Atom]] = []
    right = 0.0
    for atom in sorted(atoms, key=attrgetter("left")):
        if not columns or atom.left - right > gap:
            columns.append([])
        columns[-1].append(atom)
        right = max(right, atom.right)
    return columns


def _cells(rows: list[Row], size: float) -> Cells:
    atoms = [part for row in rows for atom in row.atoms for part in (atom, *atom.scripts)]
    is_small = max(row.size for row in rows) < SMALLER * size
    gap = (SMALL_COLUMN_GAP if is_small else COLUMN_GAP) * size
    edges = [column[0].left - 0.01 for column in _columns(atoms, gap)[1:]]
    cells: Cells = []
    for row in rows:
        columns: list[list[Atom]] = [[] for _ in range(len(edges) + 1)]
        for atom in row.atoms:
            columns[bisect_left(edges, atom.left)].append(atom)
        cells.append([write(column) if column else None for column in columns])
    return cells


def _cases(sheet: Sheet, brace: Atom) -> list[Atom]:
    """What the brace holds, up to the formula's number or the next column of the page."""
    side = 1 if brace.kind is Kind.OPEN else -1
    atoms = _between(sheet, brace, brace.middle + side * MAX_WIDTH * brace.size)
    taken: list[Atom] = []
    places, box = list(brace.places), brace.box
    for column in _columns(atoms, COLUMN_GAP * brace.size)[::side]:
        own = [place for atom in column for place in atom.places] or places
        is_drawn_with = not places or (min(own) <= max(places) + 3 and max(own) >= min(places) - 3)
        around = Box.around(atom.box for atom in column)
        is_number = EQUATION_NUMBER.fullmatch("".join(atom.text for atom in column))
        if taken and (
            is_number or not is_drawn_with or not box.touches(around, MAX_CASE_GAP * brace.size)
        ):
            break
        taken, places, box = taken + column, places + own, around
    return _without_sequel(taken, brace, side)


def _without_sequel(atoms: list[Atom], brace: Atom, side: int) -> list[Atom]:
    """The line that the cases stand in may go on beyond them, if only with a full stop."""
    off_axis = [a for a in atoms if abs(a.axis - brace.axis) > 0.4 * brace.size]
    end = max((max(side * a.left, side * a.right) for a in off_axis), default=side * brace.middle)
    within = [atom for atom in atoms if side * atom.middle < end]
    return atoms if any(atom.is_level_with(brace.axis) for atom in within) else within
