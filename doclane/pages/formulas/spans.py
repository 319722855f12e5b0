"""Pick out the stretches of a row that are mathematics."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.pages.formulas.atoms import Atom, Kind
from doclane.pages.patterns import WIDE

# In ems.
TIGHT = 0.12
THIN_SPACE = 0.21  # less than any space between words
CELL_GAP = 0.36  # more than any
LOOSE = 0.5
OPERATOR_SPACE = 0.9

_SHORT_WORDS = re.compile(
    "(?i)a|i|a[nst]|and|all|any|are|b[ey]|but|can|do|for|ha[sd]|i[fnst]|its|let|no|not|o[fnr]|one"
    "|our|per|see|set|so|the|to|two|up|use|via|vs|was|we|et|al|e[nt]|de|l[ae]|est|der|die|und"
)
_UNITS = re.compile(
    r"[\d.,±×~∼≈<>≤≥−–/()=-]*(?:[μµ](?:[mgslLMAVFHWSCJNT]|mol|eV|Hz|Pa|Sv)|(?<=\d)[kMm]?[Ω\u2126μµ])"
    r"(?:[/·⋅][A-Za-z]{1,3})*\)?"
)
_LABEL = re.compile(r"\(?(?:\d{1,2}|[A-Za-z])[.)]")
_MEASURE = re.compile(r"[\d.,±×~∼≈<>≤≥−–-]*\d(?:%|\.\d+|[cmkn]m|[km]g|ms|[kMG]?Hz|dB|[mk][VWA])")
_ENDINGS = ("s", "th", "st", "nd")
_INFIX = (Kind.OPERATOR, Kind.RELATION)
_SIGNS = (*_INFIX, Kind.SYMBOL, Kind.OPEN, Kind.BAR)


def math_spans(row: Sequence[Atom], page_has_math: bool) -> Iterator[list[Atom]]:
    """`page_has_math` says that fonts for mathematics are in use, and not just for a sign."""
    if all(atom.kind is Kind.WORD and not atom.scripts for atom in row):
        return
    gaps = _gaps(row)
    chain: list[Atom] = []
    depth = 0
    enclosed = _enclosed(row, gaps)
    for at, atom in enumerate([*row, None]):
        is_member = atom is not None and (
            atom.kind is not Kind.WORD or at in enclosed or _is_name(row, at, gaps)
        )
        is_bound = atom and is_member and chain and _is_bound(chain, atom, gaps[at], depth)
        if not is_bound or (not depth and _opens_cell(row, at, gaps)):
            span = _trimmed(chain)
            if span and _is_math(span, page_has_math):
                yield span
            chain, depth = [], 0
        if atom and is_member:
            chain.append(atom)
            depth = max(depth + (atom.kind is Kind.OPEN) - (atom.kind is Kind.CLOSE), 0)


def _gaps(row: Sequence[Atom]) -> list[float]:
    """In ems: before each atom, and after the last."""
    size = max(atom.size for atom in row)
    rights = [max([atom.right, *(script.right for script in atom.scripts)]) for atom in row]
    return [9.0, *((a.left - right) / size for a, right in zip(row[1:], rights, strict=False)), 9.0]


def _opens_cell(row: Sequence[Atom], at: int, gaps: list[float]) -> bool:
    """Whether a number, with its sign or without, stands well apart from the number before it."""
    if gaps[at] < CELL_GAP or row[at - 1].kind is not Kind.NUMBER:
        return False
    is_signed = row[at].kind is Kind.OPERATOR and gaps[at + 1] < TIGHT
    return row[at + is_signed].kind is Kind.NUMBER


def _enclosed(row: Sequence[Atom], gaps: list[float]) -> set[int]:
    """The places between the brackets of a function or of a set, where words are part of it."""
    places: set[int] = set()
    opened = []
    for at, atom in enumerate(row):
        if atom.kind is Kind.OPEN:
            opened.append(at)
        elif atom.kind is Kind.CLOSE and opened:
            start = opened.pop()
            is_applied = gaps[start] < TIGHT and row[start - 1].kind is Kind.VARIABLE
            if is_applied or (row[start].math and row[start].text == "{"):
                places.update(range(start, at))
    return places


def _is_name(row: Sequence[Atom], at: int, gaps: list[float]) -> bool:
    """Whether a word is part of a formula, as in Var(X), dx or SNR = 3."""
    word, text = row[at], row[at].text
    if not (text.isascii() and text.isalpha()):
        return word.math and text.isalpha() and not WIDE.match(text)
    if word.math or word.built or any(s.math and s.has_variable for s in word.scripts):
        return True
    overhang = TIGHT * text.endswith("f")
    is_apart = min(gaps[at], gaps[at + 1] + overhang) > TIGHT
    if text in ("and", "or") or (is_apart and _SHORT_WORDS.fullmatch(text)):
        return False
    if len(text) <= 3 and (word.face == "italic" or word.bold):
        return True
    beside = [
        row[i] for i, gap in ((at - 1, gaps[at]), (at + 1, gaps[at + 1])) if gap < OPERATOR_SPACE
    ]
    return _is_operand(word, beside) or _is_attached(row, at, gaps)


def _is_short(word: Atom) -> bool:
    text = word.text
    return len(text) == 1 or (len(text) <= 3 and (text[0].isupper() or bool(word.scripts)))


def _is_operand(word: Atom, beside: list[Atom]) -> bool:
    looks_like_name = _is_short(word) or word.face == "italic" or not word.text[1:].islower()
    return looks_like_name and any(
        atom.kind is Kind.RELATION or (atom.kind is Kind.OPERATOR and atom.math) for atom in beside
    )


def _is_attached(row: Sequence[Atom], at: int, gaps: list[float]) -> bool:
    word, is_followed = row[at], gaps[at + 1] < TIGHT
    if is_followed and _binds_word(row[at + 1], Kind.OPEN):
        return True
    if gaps[at] > TIGHT:
        return False
    before = row[at - 1]
    if before.text in ("μ", "µ"):
        return True
    if before.kind in (Kind.OPEN, Kind.PUNCTUATION):
        return is_followed and (before.math or _is_short(word))
    is_variable = (_is_short(word) or word.face == "italic") and word.text not in _ENDINGS
    return is_variable and _binds_word(before, Kind.CLOSE)


def _binds_word(atom: Atom, bracket: Kind) -> bool:
    operands = (Kind.VARIABLE, Kind.GROUP, bracket)
    return (
        atom.kind in operands
        or atom.text == "_"
        or (atom.math and atom.kind is not Kind.PUNCTUATION)
    )


def _is_bound(chain: list[Atom], after: Atom, gap: float, depth: int) -> bool:
    """`depth` counts the brackets that are open."""
    before = chain[-1]
    if before.kind is Kind.PUNCTUATION:
        return gap < _room_after_stop(chain, depth)
    if Kind.RELATION in (before.kind, after.kind) or (after.text == ":" and gap > TIGHT):
        return gap < OPERATOR_SPACE
    if after.kind is Kind.PUNCTUATION:
        return gap < LOOSE
    if Kind.OPERATOR in (before.kind, after.kind):
        return gap < OPERATOR_SPACE
    is_leading = before.kind in (Kind.FUNCTION, Kind.LARGE, Kind.OPEN)
    is_built = before.built or after.built or after.kind is Kind.FUNCTION
    is_loose = depth or is_leading or is_built or (before.math and after.math)
    return gap < (LOOSE if is_loose else THIN_SPACE)


def _room_after_stop(chain: list[Atom], depth: int) -> float:
    """The gap after a mark of punctuation beyond which it is the sentence's."""
    stop = chain[-1]
    if stop.text == ".":
        return THIN_SPACE
    is_spaced = len(chain) > 1 and stop.left - chain[-2].right > TIGHT * stop.size
    if depth or (stop.text == ":" and is_spaced):
        return OPERATOR_SPACE
    if not stop.text.isascii():
        return -math.inf
    return LOOSE if stop.math else THIN_SPACE


def _trimmed(chain: list[Atom]) -> list[Atom]:
    """Without the punctuation and the brackets of the sentence round it."""
    while chain:
        first, last = chain[0], chain[-1]
        balance = sum((atom.kind is Kind.OPEN) - (atom.kind is Kind.CLOSE) for atom in chain)
        if _is_of_sentence(last, Kind.CLOSE, balance < 0) and not _ends_in_dots(chain):
            chain = chain[:-1]
        elif _is_of_sentence(first, Kind.OPEN, balance > 0):
            chain = chain[1:]
        elif label := _label_length(chain):
            chain = chain[label:]
        elif _is_aside(chain):
            chain = chain[1:-1]
        else:
            break
    return chain


def _is_of_sentence(atom: Atom, bracket: Kind, is_unmatched: bool) -> bool:
    if atom.kind is Kind.PUNCTUATION or (atom.text in ("•", "’") and not atom.built):
        return True
    if atom.kind in (Kind.OPEN, Kind.CLOSE):
        return not atom.math and not atom.tall and (is_unmatched or atom.kind is not bracket)
    return not atom.math and atom.text in ("-", "–", "/")


def _label_length(chain: list[Atom]) -> int:
    """How many atoms at its start are the label of an item, such as "(A)" or "3."."""
    for count in (2, 3):
        label = chain[:count]
        is_spaced = (
            len(chain) > count and chain[count].left - label[-1].right > THIN_SPACE * label[0].size
        )
        is_plain = not any(atom.has_variable or atom.scripts for atom in label)
        if is_spaced and is_plain and _LABEL.fullmatch("".join(atom.text for atom in label)):
            return count
    return 0


def _ends_in_dots(chain: list[Atom]) -> bool:
    return [atom.text for atom in chain[-3:]] == [".", ".", "."]


def _is_aside(chain: list[Atom]) -> bool:
    """Whether round brackets of the text hold all of it, as in "(n = 3)"."""
    inner = chain[1:-1]
    return (
        (chain[0].text, chain[-1].text) == ("(", ")")
        and not (chain[0].math or chain[-1].scripts)
        and not any(atom.text in ("(", ")") for atom in inner)
        and (len(inner) == 1 or any(atom.kind is Kind.RELATION for atom in inner))
    )


def _is_math(span: list[Atom], page_has_math: bool) -> bool:
    """Amounts, units, note marks and italic words are text, whatever their font."""
    atoms = [part for atom in span for part in (atom, *atom.scripts)]
    if any(atom.built or atom.tall for atom in atoms):
        return True
    has_math_sign = any(atom.math and atom.kind in _SIGNS for atom in atoms)
    letters = list(filter(_is_letter, atoms))
    if (has_math_sign or letters) and _is_scattered(span):
        return True
    if not letters:
        return (has_math_sign or page_has_math) and _is_sum(span)
    if _is_amount(span):
        return False
    if any(letter.math and letter.face != "upright" for letter in letters):
        return True
    return has_math_sign or _has_structure(span, letters, page_has_math)


def _is_letter(atom: Atom) -> bool:
    return atom.has_variable or (atom.face == "italic" and atom.text[:1].isalpha())


def _is_sum(span: list[Atom]) -> bool:
    """Whether it relates two sides, of which one is more than a number."""
    inner = span[1:-1]
    is_worked = any(atom.scripts or atom.kind in (Kind.OPEN, Kind.FUNCTION) for atom in span)
    is_worked |= sum(atom.text in ("+", "−") for atom in inner) > 1
    has_sides = span[0].kind is not Kind.WORD and any(a.kind is Kind.RELATION for a in inner)
    return has_sides and is_worked


def _is_amount(span: list[Atom]) -> bool:
    is_upright = all(
        atom.face == "upright" for atom in span if atom.text.isascii() and atom.text.isalpha()
    )
    text = "".join(atom.text for atom in span)
    return bool((is_upright and _UNITS.fullmatch(text)) or _MEASURE.fullmatch(text))


def _has_structure(span: list[Atom], letters: list[Atom], page_has_math: bool) -> bool:
    """Letters of a text font need more to show that they are a formula."""
    variables = [letter for letter in letters if letter.has_variable]
    has_scripts = any(variable.scripts for variable in variables)
    has_greek = any(not variable.text.isascii() for variable in variables)
    if any(atom.kind is Kind.RELATION for atom in span):
        return has_scripts or has_greek or page_has_math
    is_applied = any(a in variables and b.text == "(" for a, b in pairwise(span))
    is_italic = any(variable.face == "italic" or variable.math for variable in variables)
    return page_has_math and is_italic and (has_scripts or is_applied)


def _is_scattered(span: list[Atom]) -> bool:
    """MathType draws a formula font by font, which reads as nonsense."""
    places = [atom.places[0] for atom in span if atom.places]
    return places != sorted(places)
