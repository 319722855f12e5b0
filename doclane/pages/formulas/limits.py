"""Take what is centred over and under a large operator, "lim" or an arrow."""

from operator import attrgetter

from doclane.pages.formulas.atoms import SMALLER, Atom, Kind, Sheet, combine, middle_of
from doclane.pages.formulas.pieces import set_as_vector
from doclane.pages.formulas.rows import bracketed, one_row, split_rows, write

# In ems of the operator's line.
LIMIT_GAP = 0.55  # from the operator
LABEL_GAP = 0.12  # from a relation, whose box is as high as a capital
SPREAD = 0.35  # between the atoms of one limit
OFF_CENTRE = 0.2
SLANT = 0.4  # by which the limits of an integral are off its centre
MAX_HALF_WIDTH = 8

_WITH_LIMITS = frozenset(
    {"lim", "max", "min", "sup", "inf", "argmax", "argmin", "limsup", "liminf"}
)
_WITH_LIMITS |= {"minimize", "maximize", "minimise", "maximise", "det", "gcd", "Pr"}
_LABELLED = frozenset("=→←⟶⟵⟹⇒≈≤≥∼≡⇌")
_ARROWS = {"→": "\\xrightarrow", "⟶": "\\xrightarrow", "←": "\\xleftarrow", "⟵": "\\xleftarrow"}


def takes_limits(atom: Atom) -> bool:
    return atom.kind is Kind.LARGE or atom.text in _WITH_LIMITS or atom.text in _LABELLED


def build_limits(sheet: Sheet, operator: Atom) -> None:
    if operator.text in ("→", "⟶") and set_as_vector(sheet, operator):
        return
    if operator.kind is Kind.LARGE:
        operator.size, operator.built = sheet.size_beside(operator), True
    parts = [operator]
    if operator.kind is Kind.WORD and _limit(sheet, operator, 1):
        operator.kind, operator.latex = Kind.FUNCTION, f"\\operatorname{{{operator.text}}}"
    if operator.kind is Kind.FUNCTION and (name := _two_words(sheet, operator)):
        parts, operator = name
    under = _limit(sheet, operator, 1)
    # Over a sum in running text are the scripts of the line before.
    may_have_upper = operator.kind is Kind.RELATION or (operator.kind is Kind.LARGE and under)
    over = _limit(sheet, operator, -1) if may_have_upper else []
    if not under and not over:
        return
    lower, upper = (_stacked(atoms) if atoms else None for atoms in (under, over))
    limits = [limit for limit in (lower, upper) if limit]
    text = operator.text + "".join(
        mark + bracketed(limit.text) for mark, limit in (("_", lower), ("^", upper)) if limit
    )
    whole = combine([operator, *limits], operator, text, _latex(operator, lower, upper))
    whole.built = True
    sheet.replace([*parts, *under, *over], whole)


def _two_words(sheet: Sheet, last: Atom) -> tuple[list[Atom], Atom] | None:
    """ "arg max" or "lim sup", if a limit is centred under the two."""
    reach = 0.3 * last.size
    for first in sheet.near(last.left - reach, last.axis - reach, last.left, last.axis + reach):
        if first is not last and first.text in ("arg", "lim"):
            latex = f"\\operatorname{{{first.text}\\,{last.text}}}"
            name = combine([first, last], last, f"{first.text} {last.text}", latex)
            if _limit(sheet, name, 1, is_cut=False):
                return [first, last], name
    return None


def _latex(operator: Atom, lower: Atom | None, upper: Atom | None) -> str:
    latex = operator.latex.replace("\\operatorname{", "\\operatorname*{")
    if operator.kind is not Kind.RELATION:
        return (
            latex
            + (f"_{{{lower.latex}}}" if lower else "")
            + (f"^{{{upper.latex}}}" if upper else "")
        )
    if operator.text in _ARROWS:
        below = f"[{{{lower.latex}}}]" if lower else ""
        return f"{_ARROWS[operator.text]}{below}{{{upper.latex if upper else ''}}}"
    for command, label in (("overset", upper), ("underset", lower)):
        latex = f"\\{command}{{{label.latex}}}{{{latex}}}" if label else latex
    return latex


def _stacked(atoms: list[Atom]) -> Atom:
    rows = [write(row.atoms) for row in split_rows(atoms)]
    if len(rows) == 1:
        return one_row(rows)
    latex = "\\substack{" + " \\\\ ".join(row.latex for row in rows) + "}"
    return combine(rows, rows[0], ", ".join(row.text for row in rows), latex)


def _limit(sheet: Sheet, operator: Atom, side: int, is_cut: bool = True) -> list[Atom]:
    """`side` is 1 for the lower limit, and -1 for the upper. A limit may have several rows."""
    is_label = operator.kind is Kind.RELATION
    edge = operator.bottom if side > 0 else operator.top
    if is_label:
        edge = operator.axis + side * 0.2 * operator.size
    found: list[Atom] = []
    gap = LIMIT_GAP if not is_label else LABEL_GAP + 0.2
    while row := _centred_row(sheet, operator, edge, side, gap, is_cut):
        if found and not set(row).isdisjoint(found):
            break
        found += row
        edge = max(a.bottom for a in row) if side > 0 else min(a.top for a in row)
        gap = 0.35
    return [] if is_label and not _is_drawn_with(operator, found) else found


def _is_drawn_with(operator: Atom, label: list[Atom]) -> bool:
    """The scripts of the next line may be centred on a relation by chance."""
    places = [place for atom in label for place in atom.places]
    return any(abs(place - own) <= 12 for place in places for own in operator.places)


def _centred_row(
    sheet: Sheet, operator: Atom, edge: float, side: int, gap: float, is_cut: bool
) -> list[Atom]:
    size, middle = operator.size, operator.middle
    top, bottom = sorted((edge, edge + side * 1.3 * size))
    small = [
        atom
        for atom in sheet.near(middle - size / 2, top, middle + size / 2, bottom)
        if atom.size < SMALLER * size
        and -0.15 * size < (atom.top - edge if side > 0 else edge - atom.bottom) < gap * size
    ]
    if not small:
        return []
    seed = max(small, key=lambda atom: (round(atom.size), -side * atom.axis))
    reach, slack = MAX_HALF_WIDTH * size, 0.2 * seed.size
    band = sheet.near(middle - reach, seed.top - slack, middle + reach, seed.bottom + slack)
    row = _chain([atom for atom in band if atom.size < SMALLER * size], seed, SPREAD * size)
    off_centre = size * (SLANT if operator.text in "∫∬∭∮" else OFF_CENTRE)
    if is_cut and abs(middle_of(row) - middle) > off_centre:
        # The limit of the next operator may follow closely.
        half = min(middle - row[0].left, max(atom.right for atom in row) - middle)
        row = [atom for atom in row if abs(atom.middle - middle) < half]
    return row if row and abs(middle_of(row) - middle) < off_centre else []


def _chain(atoms: list[Atom], seed: Atom, gap: float) -> list[Atom]:
    """The atoms that are joined to the seed with no gap between them."""
    chain: list[Atom] = []
    right = 0.0
    for atom in sorted(atoms, key=attrgetter("left")):
        if chain and atom.left - right > gap:
            if seed in chain:
                break
            chain = []
        right = max(right, atom.right) if chain else atom.right
        chain.append(atom)
    return chain
