"""Build fractions, roots and overlines from level rules, and what level braces hold."""

from collections.abc import Sequence

from doclane.document.box import Box
from doclane.pages.formulas.atoms import SMALLER, Atom, Kind, Sheet, group, middle_of
from doclane.pages.formulas.rows import bracketed, one_row

# In ems.
BAR_GAP = 0.75  # between a bar and the nearest of what it divides
OVERLINE_GAP = 0.35
OVERHANG = 0.25  # of what a bar divides, beyond its ends
OFF_CENTRE = 0.3
SPARE_WIDTH = 0.9  # by which a bar may be wider than both of its parts
NEIGHBOUR_GAP = 0.9
CELL_REACH = 6.0  # to the next cell of a row
MAX_HEIGHT = 45.0  # points between a bar and the axis of anything over or under it

_TEXT = (Kind.WORD, Kind.NUMBER)
_JOINING = (Kind.RELATION, Kind.OPERATOR, Kind.FUNCTION)


def build_on_bar(sheet: Sheet, line: Atom, wider: Sequence[Atom]) -> None:
    """The wider bars are still to come, and nothing reaches past them."""
    bar = line.box
    if radical := _radical_of(sheet, bar):
        if parts := sheet.inside(bar.left, bar.top, bar.right, radical.bottom):
            _root(sheet, radical, parts, [line])
        return
    others = [other.top for other in wider if other.left < line.middle < other.right]
    below = _side(sheet, bar, min([bar.top + MAX_HEIGHT, *(y for y in others if y > bar.top + 1)]))
    above = _side(sheet, bar, max([bar.top - MAX_HEIGHT, *(y for y in others if y < bar.top - 1)]))
    is_between = bool(above and below) and not _is_between_rows(sheet, bar, above, below, wider)
    if is_between and _is_fraction(sheet, bar, above, below):
        over, under = one_row(above), one_row(below)
        line.size = max(over.size, under.size)
        text = f"{bracketed(over.text)}/{bracketed(under.text)}"
        latex = f"\\frac{{{over.latex}}}{{{under.latex}}}"
        sheet.replace([*above, *below], group([over, under, line], line, text, latex))
    elif _is_lined(bar, below) and (not above or any(atom.has_variable for atom in below)):
        _line(sheet, below, line, "\u0305", "overline")
    elif _is_lined(bar, above) and all(atom.has_variable for atom in above):
        _line(sheet, above, line, "\u0332", "underline")


def _line(sheet: Sheet, parts: list[Atom], line: Atom, mark: str, command: str) -> None:
    body = one_row(parts)
    text, latex = bracketed(body.text) + mark, f"\\{command}{{{body.latex}}}"
    sheet.replace(parts, group([body, line], body, text, latex))


def _side(sheet: Sheet, bar: Box, limit: float) -> list[Atom]:
    """What the bar has on the side towards `limit`, if that is centred on it and no wider."""
    top, bottom = sorted((bar.top, limit))
    atoms = sheet.near(bar.left + 0.3, top, bar.right - 0.3, bottom)
    # Its neighbours in the line may overlap its ends.
    atoms = [a for a in atoms if abs(a.axis - bar.top) > 0.2 * a.size]
    atoms = _nearest([a for a in atoms if bar.left < a.middle < bar.right or a.kind in _TEXT], bar)
    return atoms if atoms and _fits(atoms, bar) else []


def _nearest(atoms: list[Atom], bar: Box) -> list[Atom]:
    """Of the atoms on one side of a bar, the row that is next to it, with its scripts."""
    atoms.sort(key=lambda atom: _distance(atom, bar))
    if not atoms or _distance(atoms[0], bar) > BAR_GAP * max(atom.size for atom in atoms[:3]):
        return []
    chosen, reach = [], _distance(atoms[0], bar) + 0.1
    for atom in atoms:
        distance = _distance(atom, bar)
        if distance >= reach:
            break
        chosen.append(atom)
        reach = max(reach, distance + atom.bottom - atom.top - 0.1 * atom.size)
    return chosen


def _distance(atom: Atom, bar: Box) -> float:
    return atom.top - bar.bottom if atom.axis > bar.top else bar.top - atom.bottom


def _fits(atoms: list[Atom], bar: Box) -> bool:
    size = max(atom.size for atom in atoms)
    slack = OVERHANG * size
    within = all(bar.left - slack < atom.left and atom.right < bar.right + slack for atom in atoms)
    return within and abs(middle_of(atoms) - bar.centre[0]) < OFF_CENTRE * size


def _width(atoms: list[Atom]) -> float:
    return max(atom.right for atom in atoms) - min(atom.left for atom in atoms)


def _is_between_rows(
    sheet: Sheet, bar: Box, above: list[Atom], below: list[Atom], wider: Sequence[Atom]
) -> bool:
    """An underlined cell and the cell under it each have their own row, and none is between."""
    upper, lower = (max(side, key=lambda atom: atom.size) for side in (above, below))
    reach = CELL_REACH * upper.size
    level = [other.box for other in wider if abs(other.top - bar.top) < 1]
    bars = [bar, *(other for other in level if not other.overlaps_horizontally(bar))]
    beside = [
        atom
        for atom in sheet.near(bar.left - reach, upper.axis - 1, bar.right + reach, lower.axis + 1)
        if atom.size > SMALLER * upper.size
        and not any(b.left < atom.middle < b.right for b in bars)
    ]
    on_axis = [atom for atom in beside if abs(atom.axis - bar.top) < 0.1 * atom.size]
    return not on_axis and all(
        any(abs(atom.axis - part.axis) < 0.05 * part.size for atom in beside)
        for part in (upper, lower)
    )


def _is_fraction(sheet: Sheet, bar: Box, above: list[Atom], below: list[Atom]) -> bool:
    """A rule of a table, or an underline, also has text over it and under it."""
    parts = [*above, *below]
    size = max(atom.size for atom in parts)
    if bar.width > max(_width(above), _width(below)) + SPARE_WIDTH * size:
        return False
    reach = NEIGHBOUR_GAP * size * 1.4  # the parts may be in smaller type
    around = sheet.near(bar.left - reach, bar.top - size, bar.right + reach, bar.top + size)
    beside = [atom for atom in around if not bar.left < atom.middle < bar.right]
    on_axis = [atom for atom in beside if abs(atom.axis - bar.top) < 0.2 * atom.size]
    if any(atom.kind in _JOINING or atom.math for atom in on_axis):
        return True
    if not on_axis and any(_runs_on(atom, parts, size) for atom in beside):
        return False
    if all(atom.kind is Kind.NUMBER for atom in parts) and not on_axis:
        return bar.width < 2 * size
    return _are_terms(above, below)


def _are_terms(above: list[Atom], below: list[Atom]) -> bool:
    parts = [*above, *below]
    if _has_wide_gap(above) or _has_wide_gap(below) or any(map(_is_prose, parts)):
        return False
    if not any(character.isalnum() for atom in parts for character in atom.text):
        return False  # ticks, of which the upper is underlined
    return any(map(_is_symbolic, parts)) or all(atom.kind is Kind.NUMBER for atom in parts)


def _is_prose(atom: Atom) -> bool:
    return (
        atom.kind is Kind.WORD and len(atom.text) > 3 and atom.face == "upright" and not atom.math
    )


def _is_symbolic(atom: Atom) -> bool:
    is_italic = atom.face == "italic" and len(atom.text) < 4
    return atom.math or atom.has_variable or atom.built or is_italic


def _runs_on(neighbour: Atom, parts: list[Atom], size: float) -> bool:
    """Whether the line of one of the parts goes on past the end of the bar."""
    return any(
        part.is_level_with(neighbour.axis)
        and part.size > SMALLER * neighbour.size
        and max(neighbour.left - part.right, part.left - neighbour.right) < 0.4 * size
        for part in parts
    )


def _has_wide_gap(atoms: list[Atom]) -> bool:
    right = min(atom.right for atom in atoms)
    for atom in sorted(atoms, key=lambda atom: atom.left):
        if atom.left - right > NEIGHBOUR_GAP * atom.size:
            return True
        right = max(right, atom.right)
    return False


def _is_lined(bar: Box, atoms: list[Atom]) -> bool:
    """Whether the bar is the overline or the underline of these symbols."""
    size = max((atom.size for atom in atoms), default=0)
    return (
        any(map(_is_symbolic, atoms))
        and min(_distance(atom, bar) for atom in atoms) < OVERLINE_GAP * size
        and bar.width < _width(atoms) + 0.4 * size
        and not _has_wide_gap(atoms)
    )


def _radical_of(sheet: Sheet, bar: Box) -> Atom | None:
    for atom in sheet.near(bar.left - 3, bar.top, bar.left + 1, bar.top + MAX_HEIGHT):
        meets = abs(atom.top - bar.top) < 0.2 * atom.size
        if atom.kind is Kind.RADICAL and meets and abs(atom.right - bar.left) < 0.3 * atom.size:
            return atom
    return None


def _root(sheet: Sheet, radical: Atom, parts: list[Atom], drawn: list[Atom]) -> None:
    body, radical.sure = one_row(parts), True
    crook = radical.bottom - 0.4 * (radical.bottom - radical.top)
    index = [
        atom
        for atom in sheet.near(radical.left + 0.1 * body.size, radical.top, body.left - 1, crook)
        if atom is not radical and atom not in parts and atom.size < 0.75 * body.size
    ]
    text, latex = "√" + bracketed(body.text), f"\\sqrt{{{body.latex}}}"
    if index:
        degree = one_row(index)
        text, latex = degree.text + text, f"\\sqrt[{{{degree.latex}}}]{{{body.latex}}}"
        if degree.latex.isalnum():
            latex = f"\\sqrt[{degree.latex}]{{{body.latex}}}"
        drawn = [*drawn, degree]
    whole = group([radical, body, *drawn], body, text, latex)
    sheet.replace([part for part in (radical, *parts, *index) if part in sheet], whole)


def build_drawn_root(sheet: Sheet, radical: Atom) -> None:
    """Equation editors draw the sign of a root and its bar as one shape, round what it holds."""
    shape = radical.box
    parts = sheet.inside(*shape)
    size = max((atom.size for atom in parts), default=0)
    parts = [a for a in parts if a.size >= 0.75 * size or a.left > shape.left + 0.5 * size]
    if not parts:
        return
    body = Box.around(atom.box for atom in parts)
    if (
        0.35 * size < body.left - shape.left < 1.1 * size
        and abs(shape.right - body.right) < 0.25 * size
        and 0 < body.top - shape.top < 0.5 * size
        and abs(shape.bottom - body.bottom) < 0.4 * size
    ):
        _root(sheet, radical, parts, [])


def build_on_brace(sheet: Sheet, brace: Atom) -> None:
    box, is_under = brace.box, brace.text == "⏟"
    sides = [
        _nearest([atom for atom in sheet.inside(*side) if atom is not brace], box)
        for side in (
            (box.left, box.top - MAX_HEIGHT, box.right, box.top),
            (box.left, box.bottom, box.right, box.bottom + MAX_HEIGHT),
        )
    ]
    parts, label = sides if is_under else sides[::-1]
    if not parts:
        return
    body = one_row(parts)
    brace.sure = True
    written, text = [body, brace], body.text
    latex = f"\\{'under' if is_under else 'over'}brace{{{body.latex}}}"
    label = label if all(atom.size < 0.9 * brace.size for atom in label) else []
    if label:
        written.append(note := one_row(label))
        text += f" ({note.text})"
        latex += f"{'_' if is_under else '^'}{{{note.latex}}}"
    sheet.replace([*parts, *label, brace], group(written, body, text, f"{{{latex}}}"))
