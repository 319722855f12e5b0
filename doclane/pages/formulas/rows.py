"""Sort atoms into rows, hang scripts on their bases, and write a row as LaTeX."""

import math
import re
from bisect import bisect_left, insort
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from doclane.document.latex import as_text
from doclane.pages.formulas.atoms import LEVEL, SMALLER, Atom, Kind, combine
from doclane.pages.formulas.signs import PRIMES
from doclane.pages.patterns import WIDE

# In ems of the row.
SCRIPT_GAP = 0.4  # from what stands before a script
SCRIPT_REACH = 0.45  # of a script's axis, over or under its base
PRESCRIPT_GAP = 0.15
THIN_GAP = 0.12  # that plain text shows as a space
WORD_SPACE = 0.2
F_HOOK = 0.1  # reaches into the space after "if"
GUTTER = 0.6
QUAD = 0.8
MAX_REACH = 40.0  # points between the axes of a row and of its scripts
TINY = 0.68  # of the size of its base
FAR_APART = 300  # characters, in the order of drawing
MAX_DEPTH = 6  # of scripts on scripts
RELATION_MARK = "\0"  # stands in LaTeX where rows are aligned

_DOTS = [(re.compile(r"\.\.\."), r"\\ldots "), (re.compile(r"(?:\\cdot ){3}"), r"\\cdots ")]
_SPLIT_NAME = re.compile(r"\\(mathrm|mathbf|mathcal|mathbb|text)\{([^{}\\]+)\}\\\1\{")
_UPRIGHT_FUNCTION = re.compile(r"\\mathrm\{(sin|cos|tan|log|exp)\}")
_SPACED_ALREADY = (Kind.OPERATOR, Kind.RELATION, Kind.LARGE, Kind.FUNCTION)
_AXIS = attrgetter("axis")


class Row:
    """Atoms on one axis, from the left. Their scripts hang on them."""

    __slots__ = ("atoms", "axis", "last_place", "right", "size")

    def __init__(self, first: Atom) -> None:
        self.atoms = [first]
        self.axis, self.size, self.right = first.axis, first.size, first.right
        self.last_place = first.places[-1] if first.places else -9

    def misfit(self, atom: Atom, max_gap: float) -> float | None:
        """0 if the atom is level with the row, more if it may be a script, or else None."""
        size = max(self.size, atom.size)
        gap, offset = (atom.left - self.right) / size, abs(atom.axis - self.axis) / size
        # A formula may be set larger than the Chinese round it.
        is_alike = min(self.size, atom.size) > (0.75 if WIDE.match(atom.text) else SMALLER) * size
        if offset < (2 * LEVEL if is_alike else LEVEL):
            if not is_alike and gap < PRESCRIPT_GAP and self._has_level_script(atom):
                return LEVEL / 4
            return 0 if gap < max_gap and not self._is_across_gutter(atom, gap) else None
        if is_alike or atom.size > self.size or gap > SCRIPT_GAP:
            return None
        base = self.atoms[-1]
        if max(base.top - atom.axis, atom.axis - base.bottom) > SCRIPT_REACH * size:
            return None
        # Between two lines, it belongs to the one that it was drawn after.
        follows = bool(atom.places) and 0 < atom.places[0] - self.last_place <= 2
        return offset / 4 if follows else offset

    def _is_across_gutter(self, atom: Atom, gap: float) -> bool:
        """Columns may be less than an em apart, but their lines are drawn far apart."""
        is_known = bool(atom.places) and self.last_place >= 0
        return gap > GUTTER and is_known and abs(atom.places[0] - self.last_place) > FAR_APART

    def _has_level_script(self, atom: Atom) -> bool:
        """A script of a script comes back to the row's level, and some type is hardly lowered."""
        base = self.atoms[-1]
        if base.scripts and atom.size < SMALLER * base.scripts[-1].size:
            return True
        return base.kind is Kind.VARIABLE and atom.size < TINY * base.size and not atom.built

    def add(self, atom: Atom, is_script: bool) -> None:
        if is_script or (atom.text in PRIMES and atom.left - self.right < SCRIPT_GAP * self.size):
            self.atoms[-1].scripts.append(atom)
        else:
            self.atoms.append(atom)
            self.size = max(self.size, atom.size)
        self.right = max(self.right, atom.right)
        self.last_place = atom.places[-1] if atom.places else self.last_place

    def is_prescript_of(self, atom: Atom) -> bool:
        return (
            self.size < SMALLER * atom.size
            and abs(atom.left - self.right) < PRESCRIPT_GAP * atom.size
            and self.right - self.atoms[0].left < 2 * atom.size
            and LEVEL * atom.size < abs(self.axis - atom.axis) < 0.5 * atom.size
        )


def split_rows(atoms: Sequence[Atom], max_gap: float = math.inf) -> list[Row]:
    """From the top. A row ends at a gap of `max_gap` ems."""
    rows: list[Row] = []
    for atom in sorted(atoms, key=attrgetter("left")):
        reach = min(4 * atom.size, MAX_REACH)
        first = bisect_left(rows, atom.axis - reach, key=_AXIS)
        last = bisect_left(rows, atom.axis + reach, key=_AXIS)
        edge = atom.left - 2 * max_gap * atom.size
        near = [row for row in rows[first:last] if row.right > edge]
        best, least = None, math.inf
        for row in near:
            if (misfit := row.misfit(atom, max_gap)) is not None and misfit < least:
                best, least = row, misfit
        prescripts = [r for r in near if r.size < atom.size and r is not best]
        prescripts = [row for row in prescripts if row.is_prescript_of(atom)]
        if best is None:
            insort(rows, best := Row(atom), key=_AXIS)
        else:
            best.add(atom, least > 0)
        if prescripts and best.atoms[-1] is atom:
            best.atoms.insert(-1, _empty_base(prescripts, atom))
            rows = [row for row in rows if row not in prescripts]
    return rows


def _empty_base(prescripts: list[Row], atom: Atom) -> Atom:
    left = min(row.atoms[0].left for row in prescripts)
    base = Atom(Kind.SYMBOL, "", "{}", left, atom.top, left, atom.bottom, atom.axis, atom.size, [])
    base.scripts = [script for row in prescripts for script in row.atoms]
    return base


def with_scripts(base: Atom, depth: int = 0) -> Atom:
    """The base and its scripts as one atom."""
    if not base.scripts:
        return base
    primes = _primes(base)
    others = [script for script in base.scripts if script not in primes]
    rows = others if depth > MAX_DEPTH else [write(r.atoms, depth + 1) for r in split_rows(others)]
    lowered = [row for row in rows if row.axis > base.axis]
    raised = [row for row in rows if row.axis <= base.axis]
    count = sum(PRIMES[prime.text] for prime in primes)
    text = base.text + "′" * count + _plain_script("_", lowered) + _plain_script("^", raised)
    whole = combine([base, *primes, *rows], base, text, _scripted(base, count, lowered, raised))
    # Scripts beside limits, or before another script, are likely to have been misplaced.
    is_odd = _has_limits(base) or (depth > 0 and not base.text)
    whole.sure &= len(lowered) < 2 and len(raised) < 2 and not is_odd
    return whole


def _primes(base: Atom) -> list[Atom]:
    """Those of the base itself, and not of one of its scripts."""
    primes = [script for script in base.scripts if script.text in PRIMES and not script.scripts]
    others = [script for script in base.scripts if script not in primes]
    return [] if any(_is_prime_of(p, other, base) for other in others for p in primes) else primes


def _has_limits(base: Atom) -> bool:
    return base.kind in (Kind.LARGE, Kind.FUNCTION) and "_" in base.latex


def _is_prime_of(prime: Atom, script: Atom, base: Atom) -> bool:
    is_raised = script.axis < base.axis
    return script.left < prime.left and (is_raised or prime.size < SMALLER * script.size)


def _scripted(base: Atom, primes: int, lowered: list[Atom], raised: list[Atom]) -> str:
    latex = base.latex
    if latex[:1] in "^'" or latex == "\\bmod ":
        latex = f"{{{latex}}}"
    if not raised:
        latex += "'" * primes
    if lowered and raised and not primes and _is_staggered(raised[0], lowered[0]):
        return f"{latex}^{{{raised[0].latex}}}{{}}_{{{lowered[0].latex}}}"  # as tensors are
    if lowered:
        latex += f"_{{{lowered[0].latex}}}"
    if raised:
        latex += "^{" + "\\prime " * primes + raised[0].latex + "}"
    return latex


def _is_staggered(raised: Atom, lowered: Atom) -> bool:
    return lowered.left > max(raised.right - 0.1 * raised.size, raised.left + 0.5 * raised.size)


def _plain_script(mark: str, rows: list[Atom]) -> str:
    return "".join(mark + bracketed(row.text) for row in rows)


def bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isdigit() else f"({text})"


def one_row(atoms: Sequence[Atom]) -> Atom:
    """Atoms that ought to make one row, such as a numerator, as one."""
    rows = [write(row.atoms) for row in split_rows(atoms)]
    if len(rows) == 1:
        return rows[0]
    whole = combine(rows, rows[0], " ".join(row.text for row in rows), "")
    whole.sure = False
    return whole


def write(row: Sequence[Atom], depth: int = 0, marks_relation: bool = False) -> Atom:
    """The atoms of a row, with their scripts, as one."""
    atoms = [with_scripts(atom, depth) for atom in row]
    if len(atoms) == 1:
        return atoms[0]
    main = max(atoms, key=attrgetter("size"))
    gaps = [
        0.0,
        *((b.left - a.right) / main.size for a, b in pairwise(atoms)),
        0.0,
    ]
    text = latex = ""
    for at, atom in enumerate(atoms):
        text += " " * (gaps[at] > THIN_GAP) + atom.text
        piece = _spelt(atoms, at, gaps[at], gaps[at + 1]) if atom is row[at] else atom.latex
        if gaps[at] > QUAD:
            latex += "\\quad "
        if marks_relation and atom.kind is Kind.RELATION:
            latex, marks_relation = latex + RELATION_MARK, False
        latex += "{}" + piece if piece[:1] in ("^", "'") and latex[-1:] in "}'" else piece
    for pattern, dots in _DOTS:
        latex = pattern.sub(dots, latex)
    while (joined := _SPLIT_NAME.sub(r"\\\1{\2", latex)) != latex:
        latex = joined
    latex = _UPRIGHT_FUNCTION.sub(r"\\\1 ", latex)
    return combine(atoms, main, text, latex)


def _spelt(atoms: list[Atom], at: int, gap_before: float, gap_after: float) -> str:
    """Some signs are told apart by the room round them."""
    atom = atoms[at]
    if atom.tall:
        return "\\Big" + atom.latex
    if atom.kind is Kind.BAR and min(gap_before, gap_after) > WORD_SPACE:
        is_between = {atoms[at - 1].kind, atoms[at + 1].kind}.isdisjoint(_SPACED_ALREADY)
        if is_between:
            return "\\mid " if atom.text == "|" else "\\parallel "
    if atom.kind is not Kind.WORD or atom.built or len(atom.text) == 1:
        return atom.latex
    return _spelt_word(atoms, at, gap_before, gap_after)


def _spelt_word(atoms: list[Atom], at: int, gap_before: float, gap_after: float) -> str:
    """Words that stand apart are text, which keeps its spaces."""
    atom = atoms[at]
    gap_after += F_HOOK * (atom.text[-1] == "f")
    before = WORD_SPACE < gap_before <= QUAD and atoms[at - 1].kind not in _SPACED_ALREADY
    after = WORD_SPACE < gap_after <= QUAD and atoms[at + 1].kind not in _SPACED_ALREADY
    before = before and not (atoms[at - 1].kind is Kind.WORD and len(atoms[at - 1].text) > 1)
    if not (
        before or after or (at and gap_before > WORD_SPACE and atoms[at - 1].kind is Kind.WORD)
    ):
        return atom.latex
    if atom.face != "upright" and (len(atom.text) < 4 or atom.text.isupper()):  # variables
        return atom.latex
    return as_text(" " * before + atom.text + " " * after)
