"""Name the signs of Symbol and the Wingdings fonts, which producers give as private codes."""

import re
from collections.abc import Callable

from doclane.converters.common.symbols import PRIVATE_BASE, SYMBOL_FONTS
from doclane.converters.pdf.glyph_shapes import Font, Key, Placing
from doclane.engines.glyphs.alphabet import look_alikes

# LibreOffice draws all these fonts with one of its own, and keeps each sign's old code.
_STAND_IN = re.compile("(open|star)symbol")
_STOOD_FOR = {"Symbol": 1.0, "Wingdings": 0.3, "Wingdings 2": 0.2}  # how likely each is
_NAMED = {
    r"wingdings[ -]?2": "Wingdings 2",
    r"wingdings[ -]?3": "Wingdings 3",
    "webdings": "Webdings",
    "dings": "Wingdings",
    "symbol": "Symbol",
}
_WINDOWS_BYTES = {ord("ž"): 0x9E, ord("Ÿ"): 0x9F}
_BOXES = "□❑❒"
_BULLETS = "●❍⬧⧫◆❖⬥·▪✦✧⮘➢"
_UNLISTED = 1e-5
_UNKNOWN_SHAPE = 0.2  # of the chance of "any other sign", for one that the model does not know


def signs_of(font_name: str, codes: set[int], font: Callable[[], Font] | None) -> dict[int, str]:
    """Empty if it is no such font. `font` gives the glyphs, if they are embedded."""
    name = font_name.lower()
    table = next((table for pattern, table in _NAMED.items() if re.search(pattern, name)), None)
    if table is None:
        return {}
    if font and _STAND_IN.search(name):
        return {code: _sign(_likeliest(font(), code), code) for code in codes}
    return {code: _sign(table, code) for code in codes}


def private_code(code: int) -> int:
    """Some producers give a dingbat as the letter that has its byte."""
    byte = code if code < 0x100 else _WINDOWS_BYTES.get(code)
    return PRIVATE_BASE + byte if byte else code


def _sign(table: str, code: int) -> str:
    sign = SYMBOL_FONTS[table].get(code)
    if table == "Symbol":
        return sign or chr(code)
    return "•" if not sign or sign in _BULLETS else "☐" if sign in _BOXES else sign


def _likeliest(font: Font, code: int) -> str:
    key = Key(code, False)
    if code >> 8 != PRIVATE_BASE >> 8 or not font.ink(key):
        return "Symbol"
    (chances,) = font.chances([key], Placing())

    def chance(table: str) -> float:
        """The model knows no number in a ring, and few of the bullets."""
        sign = SYMBOL_FONTS[table].get(code)
        if sign is None:
            return 0 if table == "Symbol" else _UNLISTED * _STOOD_FOR[table]
        shapes = (
            f"•o{sign}" if sign in _BULLETS else "" if sign.isnumeric() and sign > "9" else sign
        )
        places = list({place for shape in shapes for place in look_alikes(shape)})
        seen = chances[places].sum() + (shapes != sign or not places) * _UNKNOWN_SHAPE * chances[0]
        return float(seen) * _STOOD_FOR[table]

    return max(_STOOD_FOR, key=chance)
