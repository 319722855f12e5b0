"""Join the glyphs that are printed to look like one sign, and set accents on their letters."""

import unicodedata
from collections.abc import Sequence
from operator import attrgetter

from doclane.document.box import Box
from doclane.document.latex import ACCENTS
from doclane.pages.formulas.atoms import SMALLER, Atom, Kind, Sheet, combine, drawing, group
from doclane.pages.formulas.rows import one_row
from doclane.pages.formulas.signs import ACCENT_MARKS, NEGATION, TALL, respell, word_latex

# In ems.
PIECE_GAP = 0.12
OVERLAP = 0.08  # of two signs that make an arrow
ACCENT_GAP = 0.4
WIDE_ACCENT = 0.75
DOT_STEP = (0.2, 0.55)
BRACE_TIPS = 4

# A stack is named by the first of these that it has a piece of.
_STACKS = {
    "⎷√": "√",
    "⎛⎝": "(",
    "⎞⎠": ")",
    "⎧⎨⎩": "{",
    "⎫⎬⎭": "}",
    "⌠⌡": "∫",
    "‖∥": "‖",
}
_STACKING = frozenset("|∣‖∥√{}()[]")  # some fonts map a piece to the whole sign
_SQUARE = {"⎡⎣": "[", "⎤⎦": "]", "⎡": "⌈", "⎤": "⌉", "⎣": "⌊", "⎦": "⌋"}
_JOINED = {
    **dict.fromkeys(("−→", "−⟶", "⎯→", "⎯⟶"), "⟶"),
    **dict.fromkeys(("←−", "⟵−", "←⎯", "⟵⎯"), "⟵"),
    "−−": "−",
    "==": "=",
    "⟸=": "⟸",
    "⟸⇒": "⟺",
    "⎯⎯": "⎯",
    "←→": "⟷",
    "⟵→": "⟷",
    "=⇒": "⟹",
    "⇐=": "⟸",
    "⇐⇒": "⟺",
    "↦→": "↦",
    "↦−": "↦",
    "↪→": "↪",
    "←↩": "↩",
    "|=": "⊨",
    "∫∫": "∬",
    "∬∫": "∭",
}
_JOINING = frozenset(pair[0] for pair in _JOINED)
_OF_SYMBOLS = "\u0302\u0303\u0304\u0307"  # a lone letter with one of these is not a word
_WIDE_ACCENTS = {"\u0302": "\\widehat", "\u0303": "\\widetilde", "\u0304": "\\overline"}
_WIDE_ACCENTS["\u20d7"] = "\\overrightarrow"


def join_pieces(sheet: Sheet, rules: Sequence[Box]) -> None:
    atoms = sheet.atoms()
    stacking = [a for a in atoms if a.kind is Kind.PIECE or (a.math and a.text in _STACKING)]
    _join_stacks(sheet, [atom for atom in stacking if atom.text not in "⎯⏞⏟"])
    _join_dots(sheet, [atom for atom in atoms if atom.text == "."])
    for atom in sorted(atoms, key=attrgetter("left")):
        if atom.text in _JOINING and not atom.tall and atom in sheet:
            _join_following(sheet, atom)
        elif atom.text in (NEGATION, "/") and atom in sheet:
            _negate(sheet, atom)
        elif atom.text in ("⏞", "⏟") and atom in sheet:
            _join_brace(sheet, atom, rules)


def _join_stacks(sheet: Sheet, pieces: list[Atom]) -> None:
    stacks: list[list[Atom]] = []
    for piece in sorted(pieces, key=attrgetter("top")):
        stack = next((s for s in reversed(stacks[-40:]) if _continues(s[-1], piece)), None)
        if stack:
            stack.append(piece)
        else:
            stacks.append([piece])
    for stack in stacks:
        if len(stack) > 1:
            whole = respell(combine(stack, stack[0], "", ""), _stack_name(stack))
            whole.axis = (whole.top + whole.bottom) / 2
            whole.tall = whole.kind is not Kind.LARGE and whole.box.height > TALL * whole.size
            sheet.replace(stack, whole)


def _continues(above: Atom, piece: Atom) -> bool:
    if above.text in "⎝⎠⎣⎦⎩⎭⌡⎷" or piece.text in "⎛⎞⎡⎤⎧⎫⌠":
        return False
    if above.kind is not Kind.PIECE or piece.kind is not Kind.PIECE:
        # Whole signs of two lines may touch.
        places = [*above.places[:1], *piece.places[:1]]
        is_alike = above.text == piece.text or Kind.PIECE in (above.kind, piece.kind)
        if not is_alike or len(places) < 2 or abs(places[0] - places[1]) > 1:
            return False
    overlap = min(above.right, piece.right) - max(above.left, piece.left)
    narrower = min(above.right - above.left, piece.right - piece.left)
    return overlap > narrower / 2 and piece.top < above.bottom + PIECE_GAP * piece.size


def _stack_name(stack: list[Atom]) -> str:
    found = {piece.text for piece in stack}
    for pieces, name in _STACKS.items():
        if not found.isdisjoint(pieces):
            return name
    if ends := "".join(sorted(found & set("⎡⎣⎤⎦"))):
        return _SQUARE.get(ends, "\ufffd")
    return "|" if found <= set("|∣⏐⎪⎢⎥⎜⎟") else "\ufffd"


def _join_dots(sheet: Sheet, dots: list[Atom]) -> None:
    """TeX prints ⋮ and ⋱ as three full stops."""
    dots.sort(key=lambda dot: dot.places[0])
    for first, second, third in zip(dots, dots[1:], dots[2:], strict=False):
        step = (second.axis - first.axis) / first.size
        is_even = abs((third.axis - second.axis) / first.size - step) < 0.05
        follow = third.places[0] - first.places[0] == 2
        if DOT_STEP[0] < step < DOT_STEP[1] and is_even and follow and first in sheet:
            three = [first, second, third]
            name = "⋮" if abs(third.left - first.left) < 0.1 * first.size else "⋱"
            sheet.replace(three, respell(combine(three, third, "", ""), name))


def _join_following(sheet: Sheet, atom: Atom) -> None:
    while True:
        reach = 0.1 * atom.size
        limit = atom.right - OVERLAP * atom.size
        beside = sheet.near(atom.left, atom.axis - reach, limit, atom.axis + reach)
        following = [a for a in beside if a is not atom and atom.text + a.text in _JOINED]
        if not following:
            return
        pair = [atom, min(following, key=attrgetter("left"))]
        atom = respell(combine(pair, atom, "", ""), _JOINED[pair[0].text + pair[1].text])
        sheet.replace(pair, atom)


def _negate(sheet: Sheet, slash: Atom) -> None:
    reach = 0.3 * slash.size
    for atom in sheet.near(slash.left, slash.axis - reach, slash.right, slash.axis + reach):
        crosses = atom.left < slash.middle < atom.right
        if crosses and atom.text == "0":
            sheet.replace([atom, slash], respell(combine([atom, slash], atom, "", ""), "∅"))
            return
        if crosses and atom is not slash and (atom.kind is Kind.RELATION or atom.text in "∃|∥"):
            text = unicodedata.normalize("NFC", atom.text + NEGATION)
            whole = respell(combine([atom, slash], atom, "", ""), text)
            if not whole.sure or len(text) > 1:
                whole.latex, whole.sure = "\\not " + atom.latex, atom.sure
            whole.kind = atom.kind
            sheet.replace([atom, slash], whole)
            return


def _join_brace(sheet: Sheet, first: Atom, rules: Sequence[Box]) -> None:
    """A level brace is tips with rules or further pieces between them."""
    gap, reach = PIECE_GAP * first.size, 0.4 * first.size
    top, bottom = first.axis - reach, first.axis + reach
    pieces = [a for a in sheet.near(first.left, top, 1e9, bottom) if a.text in "⏞⏟⎯\ufffd"]
    pieces += [drawing(r, first.size) for r in rules if top < r.top == r.bottom < bottom]
    parts, right = [first], first.right
    for piece in sorted(pieces, key=attrgetter("left")):
        tips = sum(part.text in ("⏞", "⏟") for part in parts)
        lacks_tips = tips < BRACE_TIPS and first.box.width < first.size and piece.places
        if (
            piece is not first
            and first.left <= piece.left
            and (piece.left < right + gap or lacks_tips)
        ):
            parts.append(piece)
            right = max(right, piece.right)
    whole = combine(parts, first, first.text, "")
    sheet.replace([part for part in parts if part.places], whole)


def set_accent(sheet: Sheet, accent: Atom) -> None:
    mark = ACCENT_MARKS[accent.text]
    is_wide = accent.box.width > WIDE_ACCENT * accent.size and mark in _WIDE_ACCENTS
    if not (parts := _accented(sheet, accent, is_wide)):
        return
    base, accent.sure = one_row(parts), True
    text = unicodedata.normalize("NFC", base.text + mark)
    latex = f"{_WIDE_ACCENTS[mark]}{{{base.latex}}}" if is_wide else _accent_latex(base, accent)
    whole = combine([base, accent], base, text, latex)
    is_symbol = accent.math or (mark in _OF_SYMBOLS and _is_lone_letter(sheet, base))
    is_of_a_language = len(text) == len(base.text) and not (is_symbol or is_wide)
    if len(parts) > 1 or (base.kind is Kind.WORD and not is_of_a_language):
        whole.kind, whole.has_variable = Kind.VARIABLE, True
    whole.built |= is_symbol
    sheet.replace([*parts, accent], whole)


def _is_lone_letter(sheet: Sheet, base: Atom) -> bool:
    reach = 0.1 * base.size
    beside = sheet.near(base.left - reach, base.axis - reach, base.right + reach, base.axis + reach)
    return len(base.text) == 1 and sum(a.text[-1:].isalpha() for a in beside) == 1


def set_as_vector(sheet: Sheet, arrow: Atom) -> bool:
    """TeX's arrow over several letters is an ordinary one, closer to them than a line can be."""
    size = arrow.size
    parts = sheet.inside(arrow.left, arrow.axis + 0.35 * size, arrow.right, arrow.axis + 1.2 * size)
    letters = [part for part in parts if part.size > SMALLER * size]
    if not letters or any(part.axis > arrow.axis + 0.95 * size for part in letters):
        return False
    is_covered = min(part.left for part in parts) > arrow.left - 0.2 * size
    if not (is_covered and any(part.has_variable or part.face == "italic" for part in letters)):
        return False
    base = one_row(parts)
    whole = group([base, arrow], base, base.text + "\u20d7", f"\\overrightarrow{{{base.latex}}}")
    sheet.replace([*parts, arrow], whole)
    return True


def _accented(sheet: Sheet, accent: Atom, is_wide: bool) -> list[Atom]:
    size = accent.size
    below = [
        atom
        for atom in sheet.near(accent.left, accent.top, accent.right, accent.bottom + size)
        if atom is not accent and atom.top < accent.bottom + ACCENT_GAP * size
    ]
    if not below:
        return []
    nearest = min(below, key=lambda a: (a.size < SMALLER * size, abs(a.middle - accent.middle)))
    covered = [atom for atom in below if accent.left < atom.middle < accent.right]
    return covered if is_wide and nearest in covered else [nearest]


def _accent_latex(base: Atom, accent: Atom) -> str:
    mark = ACCENT_MARKS[accent.text]
    if mark == "\u0304" and base.latex[-1:] == "h" and accent.top > base.top:  # it crosses the stem
        return base.latex.removesuffix("h") + "\\hbar "
    if base.kind is Kind.WORD and len(base.text) > 1:
        return _accent_in_word(base, accent)
    return f"{ACCENTS[mark].strip()}{{{base.latex}}}"


def _accent_in_word(word: Atom, accent: Atom) -> str:
    share = (accent.middle - word.left) / max(word.right - word.left, 0.1)
    at = min(max(int(share * len(word.text)), 0), len(word.text) - 1)
    before, letter, after = (
        part and word_latex(part, word.face, word.bold)
        for part in (word.text[:at], word.text[at], word.text[at + 1 :])
    )
    return f"{before}{ACCENTS[ACCENT_MARKS[accent.text]].strip()}{{{letter}}}{after}"
