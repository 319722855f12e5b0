"""Name the signs of Symbol and the Wingdings fonts, which producers give as private codes."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from doclane.converters.common.symbols import PRIVATE_BASE, SYMBOL_FONTS
from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph_shapes import Font, Key, OpenFonts, Placing
from doclane.engines.glyphs.alphabet import look_alikes
from doclane.engines.glyphs.shapes import Shape
from doclane.engines.pdfium.native import Ints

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
_RINGS = {"●": "●", "❍": "○"}  # bullets too, but side by side they say what was chosen
_SAME_INK = 0.03  # ems
_LARGE_RING = 0.66  # ems
_UNLISTED = 1e-5
_UNKNOWN_SHAPE = 0.2  # of the chance of "any other sign", for one that the model does not know


def signs_of(font_name: str, codes: set[int], font: Callable[[], Font] | None) -> dict[int, str]:
    """Empty if it is no such font. `font` gives the glyphs, if they are embedded."""
    name = font_name.lower()
    table = next((table for pattern, table in _NAMED.items() if re.search(pattern, name)), None)
    if table is None:
        return {}
    if font and _STAND_IN.search(name):
        return {code: _sign(_likeliest(font(), Key(code, False), code), code) for code in codes}
    return {code: _sign(table, code) for code in codes}


def signs_of_twins(
    characters: Characters, rows: Ints, fonts: OpenFonts
) -> Iterator[tuple[Ints, str]]:
    """In LibreOffice's font, Symbol's ≤ and the empty box of Wingdings 2 have one code.

    The font gives only one glyph for it, so the others among `rows` are cut out of the page.
    """
    if not (len(rows) and _STAND_IN.search(characters.font_name(rows[0]).lower())):
        return
    font = fonts[characters.paints[characters.style_ids[rows[0]]].font]
    a, b, _, d = characters.matrices[rows, :4].T
    rows = rows[(a > 0) & (d > 0) & (b == 0)]
    inks, claims = characters.ink_boxes(rows), characters.claims[rows]
    sides = (inks[:, 2:] - inks[:, :2]) / characters.matrices[rows][:, [0, 3]]
    is_left = np.ones(len(rows), bool)
    while is_left.any():
        at = int(is_left.argmax())
        code, row = int(claims[at]), rows[at : at + 1]
        alike = (claims == code) & (np.abs(sides - sides[at]).max(axis=1) < _SAME_INK)
        is_left &= ~alike
        is_left[at] = False
        ink = font.ink(Key(code, False))
        if ink and np.abs(sides[at] - ink.stated).max() > _SAME_INK:
            cut = fonts.cut_out(characters.placed_glyphs(row))
            if cut.ink(key := Key(0, False)):
                yield rows[alike], _sign(_likeliest(cut, key, code), code)


def private_code(code: int) -> int:
    """Some producers give a dingbat as the letter that has its byte."""
    byte = code if code < 0x100 else _WINDOWS_BYTES.get(code)
    return PRIVATE_BASE + byte if byte else code


def _sign(table: str, code: int) -> str:
    sign = SYMBOL_FONTS[table].get(code)
    if table == "Symbol":
        return sign or chr(code)
    if sign in _RINGS:
        return _RINGS[sign]
    return "•" if not sign or sign in _BULLETS else "☐" if sign in _BOXES else sign


def _likeliest(font: Font, key: Key, code: int) -> str:
    if code >> 8 != PRIVATE_BASE >> 8 or not (ink := font.ink(key)):
        return "Symbol"
    may_be_number = SYMBOL_FONTS["Wingdings 2"].get(code, "").isnumeric()
    if may_be_number and _is_large_ring(ink.shape):
        return "Wingdings 2"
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

    return max(("Symbol", "Wingdings") if may_be_number else _STOOD_FOR, key=chance)


def _is_large_ring(shape: Shape) -> bool:
    """The other signs with the codes of numbers in rings are smaller, or are not round."""
    inked = shape.pixels > 127
    places = np.linspace(-1, 1, len(inked))
    reach = np.hypot(*np.meshgrid(places, places))
    is_round = not inked[reach > 1.2].any() and inked[abs(reach - 1) < 0.04].mean() > 0.5
    return is_round and abs(shape.width - shape.height) < _SAME_INK and shape.width > _LARGE_RING
