"""What each glyph is to a formula, and how LaTeX spells it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from doclane.document.latex import ALPHABETS, FUNCTIONS, SIGNS, as_text
from doclane.pages.content import Face
from doclane.pages.formulas.atoms import AXIS, Atom, Glyph, Kind

CAPITAL_HEIGHT = 0.66  # ems
TALL = 1.04  # ems, of a bracket that was stretched
THIN = 0.12  # ems
ASCENDER = 0.58  # ems; ϕ rises above it, and φ does not

PRIMES = {"′": 1, "'": 1, "’": 1, "″": 2, "‴": 3}
NEGATION = "\u0338"
ACCENT_MARKS = {
    sign: mark
    for mark, signs in {
        "\u0300": "`ˋ",
        "\u0301": "´ˊ",
        "\u0302": "ˆ^",
        "\u0303": "˜",
        "\u0304": "¯ˉ‾\u0305",
        "\u0306": "˘",
        "\u0307": "˙",
        "\u0308": "¨",
        "\u030c": "ˇ",
        "\u20d7": "\u20d1",
        "\u20db": "",
    }.items()
    for sign in mark + signs
}
_KINDS = {
    sign: kind
    for kind, signs in {
        Kind.OPERATOR: "+-−–±∓×÷·⋅∙∘◦•∗*⋆⊕⊖⊗⊘⊙∪∩⊎⊔⊓∧∨∖\\/⋉⋊⋄⊞⊠≀",
        Kind.RELATION: "=<>≤≥⩽⩾≦≧≠≈≡≢∼~≃≅≍∝≪≫≲≳≺≻⪯⪰≼≽≜≐≔∈∉∋⊂⊃⊆⊇⊊⊄⊈⊑⊒⊢⊣⊨⊥∣∤∶"
        "→←↔⇒⇐⇔↦↪⟶⟵⟷⟹⟸⟺⟼⇌⇋⇝↠≰≱≮≯≁",
        Kind.LARGE: "∑∏∐∫∬∭∮∯⋃⋂⋁⋀⨁⨂⨀⨄⨆",
        Kind.OPEN: "([{⟨〈\u2329⌊⌈⟦",
        Kind.CLOSE: ")]}⟩〉\u232a⌋⌉⟧",
        Kind.BAR: "|‖∥",
        Kind.PUNCTUATION: ",.;:，；",
        Kind.RADICAL: "√",
        Kind.PIECE: "⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⌠⎮⌡⎷⏐⎯⏞⏟",
        Kind.ACCENT: "".join(ACCENT_MARKS),
        Kind.SYMBOL: f"!%#&_°\ufffd{NEGATION}{''.join(PRIMES)}…ℏℵℜℑ℘†‡△▽□",
    }.items()
    for sign in signs
}
_SPELT = SIGNS | {"ı": "\\imath ", "ȷ": "\\jmath ", "∥": "\\|", "‖": "\\|", "∶": ":", "≔": ":="}
_SPELT |= {"≢": "\\not\\equiv ", "⊄": "\\not\\subset ", "’": "'", "‴": "'''"}
_SPELT |= {"，": ",", "；": ";", "...": "\\ldots "}
_SPELT |= dict.fromkeys("′'", "\\prime ")
_LOOKALIKES = str.maketrans("ΑΒΕΖΗΙΚΜΝΟΡΤΧο\u2126µ∆ħϒ", "ABEZHIKMNOPTXoΩμΔℏΥ")
_FACES: dict[str, Face] = {
    "DOUBLE-STRUCK": "double-struck",
    "SCRIPT": "script",
    "FRAKTUR": "fraktur",
    "BLACK-LETTER": "fraktur",
    "SANS-SERIF": "sans-serif",
    "MONOSPACE": "monospace",
    "ITALIC": "italic",
    "PLANCK": "italic",
}
# Unicode's compatibility forms would make these the letters that they are variants of.
_VARIANTS = {"EPSILON": "ϵ", "THETA": "ϑ", "KAPPA": "ϰ", "PHI": "ϕ", "RHO": "ϱ", "PI": "ϖ"}
_STYLED_LETTERS = re.compile("[\U0001d400-\U0001d7ffℂℊ-ℎℐℒℕℙℚℛℝℤℨℬℭℯ-ℱℳℴ]")
_UNREAD = re.compile("[\ufffd?]")  # producers also write a question mark for what they cannot map
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_SELECTORS = "".join(map(chr, range(0xFE00, 0xFE10)))
_OPERATOR_NAMES = FUNCTIONS | {"mod", "argmax", "argmin", "limsup", "liminf", "sgn", "diag"}


class _Sign(NamedTuple):
    """What a glyph's text and font decide."""

    kind: Kind
    text: str
    latex: str
    face: Face
    bold: bool
    math: bool
    sure: bool


def atom_of(glyph: Glyph) -> Atom:
    text, (left, top, right, bottom), baseline, size, places, face, bold, math = glyph
    if text in ("←", "→") and 0 < bottom - top < THIN * size:  # the shaft of a long arrow
        text = "⎯"
    elif text == "∣" and bottom - top > TALL * size:
        text = "|"
    sign = _sign(text, face, bold, math)
    kind = sign.kind
    if sign.text in ("φ", "ϕ") and bottom > top:  # fonts' maps often have the two exchanged
        phi = "ϕ" if baseline - top > ASCENDER * size else "φ"
        sign = _sign(phi, sign.face, sign.bold, sign.math)._replace(text=sign.text)
    tall = kind in (Kind.OPEN, Kind.CLOSE, Kind.BAR) and bottom - top > TALL * size
    if tall or kind in _PLACED_BY_INK or (math and bottom - baseline > size / 2):
        axis = (top + bottom) / 2
    else:
        axis = baseline - AXIS * size
        top, bottom = min(top, baseline - CAPITAL_HEIGHT * size), max(bottom, baseline)
    return Atom(
        *(kind, sign.text, sign.latex, left, top, right, bottom, axis, size, list(places)),
        face=sign.face,
        bold=sign.bold,
        math=sign.math,
        has_variable=kind is Kind.VARIABLE,
        tall=tall,
        sure=sign.sure,
    )


_PLACED_BY_INK = (Kind.LARGE, Kind.RADICAL, Kind.PIECE, Kind.ACCENT)


def respell(atom: Atom, text: str) -> Atom:
    """Make it another sign, as when pieces turn out to be a bracket."""
    sign = _sign(text, atom.face, atom.bold, atom.math)
    atom.kind, atom.text, atom.latex, atom.sure = sign.kind, sign.text, sign.latex, sign.sure
    return atom


@lru_cache(4096)
def _sign(text: str, face: Face, bold: bool, math: bool) -> _Sign:
    text = _PRIVATE.sub("\ufffd", text.rstrip(_SELECTORS) or text).replace("𝓁", "ℓ")
    if _STYLED_LETTERS.fullmatch(text):
        text, face, bold = _unstyled(text)
        math = True
    elif not text.isascii():
        text = "".join(map(_narrow, text))
    kind = _kind(text, face, bold)
    if kind is Kind.WORD:
        return _Sign(
            kind, text, word_latex(text, face, bold), face, bold, math, not _UNREAD.search(text)
        )
    if kind is Kind.FUNCTION:
        name = f"\\{text} " if text in FUNCTIONS else f"\\operatorname{{{text}}}"
        return _Sign(kind, text, "\\bmod " if text == "mod" else name, face, bold, math, True)
    face = face if kind is Kind.VARIABLE else "upright"
    plain = text.translate(_LOOKALIKES)
    latex = _SPELT.get(plain, plain)
    if kind is Kind.VARIABLE:
        latex = _in_face(latex, face, bold)
    sure = latex.isascii() and kind not in (Kind.PIECE, Kind.ACCENT, Kind.RADICAL)
    return _Sign(kind, text, latex, face, bold, math, sure)


def _narrow(character: str) -> str:
    is_wide = "！" <= character <= "～" and character not in "，；：？！"
    return (
        unicodedata.normalize("NFKC", character)
        if is_wide or "ﬀ" <= character <= "ﬆ"
        else character
    )


def _unstyled(letter: str) -> tuple[str, Face, bool]:
    name = unicodedata.name(letter, "")
    face: Face = next((face for word, face in _FACES.items() if word in name), "upright")
    plain = unicodedata.normalize("NFKC", letter)
    if name.endswith(" SYMBOL"):
        plain = _VARIANTS.get(name.split()[-2], plain)
    return plain, face, "BOLD" in name


def _kind(text: str, face: Face, bold: bool) -> Kind:
    if text in _KINDS:
        return _KINDS[text]
    if text.isascii() and text.isdigit():
        return Kind.NUMBER
    if not text.strip(". "):
        return Kind.SYMBOL
    if text in _OPERATOR_NAMES:
        return Kind.FUNCTION
    if len(text) > 1:
        return Kind.WORD
    if "Α" <= text <= "ϵ" or text in "∂ℓµ∆\u2126ıȷ":
        return Kind.VARIABLE
    if text.isascii() and text.isalpha():
        return Kind.VARIABLE if bold or face != "upright" else Kind.WORD
    is_sign = unicodedata.category(text) == "Sm" or text.translate(_LOOKALIKES) in SIGNS
    return Kind.SYMBOL if is_sign and text not in "$℃" else Kind.WORD


def _in_face(letters: str, face: Face, bold: bool) -> str:
    if face in ALPHABETS and letters.isalpha():
        return f"\\{ALPHABETS[face]}{{{letters}}}"
    if not bold:
        return letters
    is_roman = face == "upright" and letters.isalpha()
    return f"\\{'mathbf' if is_roman else 'boldsymbol'}{{{letters.strip()}}}"


def word_latex(text: str, face: Face, bold: bool) -> str:
    if not (text.isascii() and text.isalpha()):
        return as_text(text)
    if face == "upright" and not bold:
        return f"\\mathrm{{{text}}}"
    return _in_face(text, face, bold)


def latex_of(text: str, face: Face, bold: bool) -> str | None:
    sign = _sign(text, face, bold, False)
    return sign.latex if sign.sure else None
