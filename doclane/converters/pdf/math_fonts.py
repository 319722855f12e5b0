"""What the glyphs of fonts for mathematics are, where the file does not say or says it wrong.

TeX's fonts, and the many that stand in for them, keep each sign at a fixed code. Their glyphs'
names are in no standard list, so PDFium gives that code, unless the file has numbered them anew.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from doclane.converters.common.symbols import PRIVATE_BASE, SYMBOL_FONTS
from doclane.converters.pdf.glyph_names import sign_named
from doclane.engines.pdfium.native import Flags, Ints
from doclane.pages.content import Face, Style

UNKNOWN = "\ufffd"

NamesOf = Callable[[str], dict[int, str]]
"""The names of a font's glyphs, by their codes."""

_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_NO_CODE = 0xFFFE  # PDFium gives this, or 0, for the glyph at code 0


def _table(rows: dict[int, str]) -> dict[int, str]:
    """Each row gives the signs that follow one another from a code. A space skips one."""
    return {
        first + step: sign
        for first, signs in rows.items()
        for step, sign in enumerate(signs)
        if sign != " "
    }


def _tex_table(rows: dict[int, str]) -> dict[int, str]:
    """Type 1 versions of TeX's fonts repeat the control codes from 0xA1."""
    signs = _table(rows)
    repeats = {code + (0xA1 if code < 10 else 0xA3): s for code, s in signs.items() if code <= 0x20}
    return repeats | signs


_LETTERS = _tex_table(
    {
        0x00: "ΓΔΘΛΞΠΣΥΦΨΩαβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁↪↩▷◁0123456789.,</>⋆∂",
        0x41: f"{_CAPITALS}♭♮♯⌣⌢ℓ{_CAPITALS.lower()}ıȷ℘\u20d7",
    }
)
_SIGNS = _tex_table(
    {
        0x00: "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338↦∀∃¬∅ℜℑ⊤⊥ℵ",
        0x41: f"{_CAPITALS}∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{{}}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠",
    }
)
_LARGE_SIGNS = _tex_table(
    {
        0x00: "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\",
        0x30: "⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐",
        0x62: "ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√⎷⏐⏐‖↑↓⏞⏞⏟⏟⇑⇓",
    }
)
_AMS_A = _tex_table(
    {
        0x00: "⊡⊞⊠□■ ◊   ⇌⇋⊟⊩ ⊨↠",
        0x1C: "⇆⇄  ⇝     ≳  ∴∵ ≜ ≲",
        0x34: "≼≦⩽≶    ≽≧⩾≷⊏⊐⊳⊲⊵⊴★",
        0x58: "✓   ∠∡",
        0x7B: "∁⊺",
    }
)
_AMS_B = _tex_table(
    {
        0x02: "≰≱≮≯",
        0x1C: "≁≇",
        0x28: "⊊⊋⊈⊉∦∤",
        0x3F: f"∅∄{_CAPITALS}ˆˆ˜˜",
        0x6E: "⋉⋊∣∥∖∼≈",
        0x7B: "ϰk ℏ",
        0x7D: "ℏ",
    }
)
# The further signs of txfonts, pxfonts, newtx and kpfonts.
_TX_SIGNS = _table({0x11: "≐", 0x1B: "≅", 0x2C: "≠ ≢≁≉⊄", 0x3C: "∉∌", 0x42: "≔≕", 0x7E: "⟦⟧"})
_TX_LARGE_SIGNS = _table({0x08: "∯∯", 0x12: "⟦⟧⟦⟧⟦⟧⟦⟧", 0x20: "⎯∬∬∭∭"})
_NEWTX_SIGNS = _SIGNS | _table({0x80: "∫∬∭∮", 0x98: "∏∑∄∅∅/`´ˆ˜¯˘˙¨ ˇ", 0xAE: "\u20d7"})
_NEWTX_LARGE_SIGNS = _LARGE_SIGNS | _table(
    {
        0x80: "()[]⌊⌋⌈⌉{}⟨⟩|‖",
        0x9A: "ˆˆˆ˜˜˜",
        0xA9: "⎛⎞⎝⎠⎜⎟" + "∫∬∭∮∯" * 4 + "⨆⨆  ⨀⨀⨁⨁⨂⨂∑∏ ⋃⋂⨄⋀⋁∑∏ ⋃⋂⨄⋀⋁∐∐",
    }
)
_EULER_LARGE_SIGNS = _LARGE_SIGNS | _table({0x08: "{}{}{}{}"})
_PIECES = "⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪", "⎞⎟⎠⎤⎥⎦⎫⎬⎭"
_ADOBE_PIECES = _table({0xF8E5: "‾⏐⎯", 0xF8EB: f"{_PIECES[0]}⎮{_PIECES[1]}"})
_SYMBOL = {code: sign for code, sign in SYMBOL_FONTS["Symbol"].items() if code < PRIVATE_BASE}
_SYMBOL |= _table({0xE6: _PIECES[0], 0xF3: f"⌠⎮⌡{_PIECES[1]}"})
_MT_EXTRA = _table(
    {
        0x24: "ˆ˜˙",
        0x3A: "∼≃◁≪▷≫≜",
        0x49: "∩ …⋯⋮ ⋱∥∵",
        0x55: "∪△□",
        0x61: "↦    ≻·ℏ   ℓ∓ ∘≺ \u20d7  ⎯\u20d7",
        0xA1: "ℝℤℂℚℕ",
    }
)


class MathFont(NamedTuple):
    """What is known of a family of fonts for mathematics."""

    signs: dict[int, str]  # by code
    face: Face | None = None  # of its Latin letters, if its name does not say
    lacks: str = ""  # a pattern of characters that it has not: such a one is really a code
    keeps_codes: bool = True  # False if an unmapped glyph is numbered anew in each file


_NO_LETTERS = "[A-Za-z0-9\0-\x1f]"
_NOT_IN_SYMBOL = "[A-Za-z\xa1-\xab\xad-\xaf\xb2-\xb4\xb8-\xd6\xd8-\xf6\xf8-\xfe]"
_FAMILIES = [
    (re.compile(pattern, re.IGNORECASE), font)
    for pattern, font in {
        r"^(standard)?sym(bol|l)(mt|ps)?\b": MathFont(
            _SYMBOL, lacks=_NOT_IN_SYMBOL, keeps_codes=False
        ),
        r"^(open|star)symbol": MathFont({}),
        r"^mt.?extra": MathFont(_MT_EXTRA, lacks="[!-~¡-¥]", keeps_codes=False),
        r"^n?[tp]xb?exa|-exa-": MathFont(_TX_LARGE_SIGNS),
        r"^[tp]xb?exs": MathFont(_NEWTX_LARGE_SIGNS, lacks=_NO_LETTERS),
        r"^[tp]xb?sys": MathFont(_NEWTX_SIGNS, "script"),
        r"^euex": MathFont(_EULER_LARGE_SIGNS, lacks=_NO_LETTERS),
        r"^(cm|lm|n?[tp]xb?|mt|bl)ex|extension(?!s)|-ex-": MathFont(
            _LARGE_SIGNS, lacks=_NO_LETTERS
        ),
        r"^msam|^n?[tp]xb?sya|-sya-": MathFont(_AMS_A),
        r"^msbm|^n?[tp]xb?sy[bm]|-syb-": MathFont(_AMS_B, "double-struck"),
        r"^n?[tp]xb?syc|-syc-": MathFont(_TX_SIGNS),
        r"blackboard|^bbm|^bbold|^dsrom|designsymbola": MathFont(
            _table({0x41: _CAPITALS}), "double-struck"
        ),
        r"^eufm|^eufb|^n?[tp]xb?mia|math.*fraktur|^kp--m-(regular|medium)$": MathFont(
            {}, "fraktur"
        ),
        r"^rsfs|^eus[mb]|math-?(cal|script)": MathFont({}, "script"),
        r"^(cmb?|lm|n?[tp]xb?|mt)sy|math-?symbols|design.*-symbol-|-m-sy-": MathFont(
            _SIGNS, "script", "[a-z0-9\0-\x1f]"
        ),
        r"^(cm|lm|r?n?[tp]xb?|new[tp]xb?|r?mt)mi|^eur[mb]": MathFont(_LETTERS, "italic"),
        r"math-?(italic|letters|b?mi)|-m-\w*italic": MathFont(_LETTERS, "italic"),
    }.items()
]


@lru_cache(1024)
def math_font(name: str) -> MathFont | None:
    return next((font for pattern, font in _FAMILIES if pattern.search(name)), None)


def mend_math_codes(
    codes: Ints, unmapped: Flags, style_ids: Ints, styles: list[Style], names_of: NamesOf
) -> None:
    """Name the glyphs of fonts for mathematics, which then no longer count as unmapped."""
    for style_id, style in enumerate(styles):
        font = math_font(style.font)
        if not (font or style.math):
            continue
        places = np.flatnonzero(style_ids == style_id)
        glyphs = list(zip(codes[places].tolist(), unmapped[places].tolist(), strict=True))
        if font and font.signs and font.keeps_codes and unmapped[places].any():
            font = _as_numbered(font, names_of(style.font))
        signs = {glyph: ord(_sign(*glyph, font or MathFont({}))) for glyph in set(glyphs)}
        mended = np.array([signs[glyph] for glyph in glyphs], np.int64)
        # What stays unmapped may still be read in other ways.
        known = (mended != ord(UNKNOWN)) | ~unmapped[places]
        codes[places[known]] = mended[known]
        unmapped[places[known]] = False


def _as_numbered(font: MathFont, names: dict[int, str]) -> MathFont:
    """The font with the signs that its glyphs are named for, if those are not at their codes."""
    signs = {code: sign for code, name in names.items() if (sign := sign_named(name))}
    kept = sum(font.signs.get(code) == sign for code, sign in signs.items())
    if 2 * kept >= len(signs):
        return font
    return font._replace(signs={c: s for c, s in font.signs.items() if c not in names} | signs)


def _sign(code: int, is_unmapped: bool, font: MathFont) -> str:
    character = chr(code)
    if code in _ADOBE_PIECES:
        return _ADOBE_PIECES[code]
    if is_unmapped and not font.keeps_codes:
        return UNKNOWN
    if code in (0, _NO_CODE):
        return font.signs.get(0, UNKNOWN)
    if code >> 8 == PRIVATE_BASE >> 8 and font.signs:
        return font.signs.get(code & 0xFF, UNKNOWN)
    if is_unmapped or (font.lacks and re.match(font.lacks, character)):
        return font.signs.get(code, UNKNOWN)
    return UNKNOWN if character == " " else character  # a space is here only if it has ink
