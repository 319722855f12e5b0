"""Tell text from the glyph numbers of a font that has no Unicode map."""

from collections.abc import Callable
from functools import partial

import numpy as np

from doclane.converters.pdf.characters import Characters, have_ink
from doclane.converters.pdf.glyph_shapes import Font, OpenFonts
from doclane.converters.pdf.math_fonts import NamesOf, math_font, mend_math_codes
from doclane.converters.pdf.symbol_codes import private_code, signs_of, signs_of_twins
from doclane.engines.pdfium.native import Flags, Ints

UNKNOWN = 0xFFFD
MAX_UNKNOWN_SHARE = 0.3  # of a page's characters, beyond which its text is of no use
FIRST_NON_LATIN = 0x370
MIN_SAMPLE = 12  # characters needed to judge a font
MIN_LETTER_SHARE = 0.6
VOWEL_SHARE = (0.28, 0.55)  # of the letters, in languages written in the Latin alphabet
MIN_PRIVATE_GLYPHS = 12  # a font of bullets or icons uses fewer different ones

_VOWELS = [ord(letter) for letter in "aeiou"]
# TeX's bitmap fonts have no map, but keep to ASCII apart from ligatures, quotes and dashes.
_TEX_CODES = {
    **dict(zip(range(11, 16), "ﬀﬁﬂﬃﬄ", strict=True)),
    **dict(zip(range(27, 32), "ﬀﬁﬂﬃﬄ", strict=True)),
    16: "“",
    17: "”",
    21: "–",
    22: "—",
}
# macOS numbers a subset's glyphs from "!" on, and another program may take those for Symbol's.
_FIRST_SYMBOLS = frozenset(map(ord, "!#∃%&∋"))


def mend_codes(
    characters: Characters, names_of: NamesOf = lambda font: {}, fonts: OpenFonts | None = None
) -> bool:
    """Put U+FFFD for what cannot be known. Returns whether any text was guessed."""
    codes = characters.codes
    _mend_swapped_bytes(characters)
    mend_math_codes(codes, characters.unmapped, characters.style_ids, characters.styles, names_of)
    for style_id, style in enumerate(characters.styles):
        if "dings" in style.font.lower():
            lettered = (characters.style_ids == style_id) & ~characters.unmapped
            codes[lettered] = list(map(private_code, codes[lettered].tolist()))
    private = (codes >= 0xE000) & (codes <= 0xF8FF)
    guessed = False
    for style_id in set(characters.style_ids[characters.unmapped | private].tolist()):
        in_font = characters.style_ids == style_id
        paint = characters.paints[style_id]
        font = partial(fonts.__getitem__, paint.font) if fonts and paint.embedded else None
        _mend_private(codes, in_font & private, characters.styles[style_id].font, font)
        if fonts and paint.embedded:
            for rows, sign in signs_of_twins(characters, (in_font & private).nonzero()[0], fonts):
                codes[rows] = ord(sign)
        unmapped = in_font & characters.unmapped
        if _reads_as_latin(codes[unmapped]):
            guessed = True
            codes[unmapped] = [ord(_TEX_CODES.get(c, chr(c))) for c in codes[unmapped].tolist()]
        else:
            codes[unmapped] = UNKNOWN
    for style_id, style in enumerate(characters.styles):
        if "rupee" in style.font.lower():  # such fonts are older than the sign's place in Unicode
            codes[(characters.style_ids == style_id) & (codes == ord("`"))] = ord("₹")
    if len(marks := np.flatnonzero(codes >> 1 == 0x200E >> 1)):  # of direction, which have no ink
        codes[marks[have_ink(characters.ink_boxes(marks))]] = UNKNOWN
    codes[(codes < 0x20) | ((codes >= 0x7F) & (codes <= 0xA0)) | (codes >> 1 == 0x7FFF)] = UNKNOWN
    return guessed


def _mend_swapped_bytes(characters: Characters) -> None:
    """Some maps have the two bytes of a ligature's letters the wrong way round: fi is 昀椀.

    Of three letters the last two are then added up: ffi is 昀케.
    """
    codes, boxes = characters.codes, characters.boxes
    is_swapped = (codes & 0xFF == 0) & (codes >= 0x6100)
    letters = codes >> 8
    for row in np.flatnonzero(is_swapped[1:] & is_swapped[:-1]).tolist():
        first, second = letters[row : row + 2].tolist()
        if first <= ord("z") and (boxes[row] == boxes[row + 1]).all():
            if second <= ord("z"):
                codes[row : row + 2] = first, second
            elif first == ord("f") and chr(second - first) in "il":
                codes[row : row + 2] = ord("ﬀ"), second - first


def is_known_by_name(characters: Characters, rows: Ints) -> bool:
    """Whether a font's characters come from a table, which knows better than any shape."""
    font = characters.font_name(rows[0])
    if "symbol" in font.lower() and len(_FIRST_SYMBOLS & set(characters.codes[rows].tolist())) > 1:
        return False
    return "dings" in font.lower() or "rupee" in font.lower() or math_font(font) is not None


def unknown_share(characters: Characters) -> float:
    return float(np.count_nonzero(characters.codes == UNKNOWN)) / max(len(characters), 1)


def _mend_private(codes: Ints, chosen: Flags, name: str, font: Callable[[], Font] | None) -> None:
    found = codes[chosen].tolist()
    if signs := signs_of(name, set(found), font):
        codes[chosen] = [ord(signs[code]) for code in found]
    elif len(set(found)) >= MIN_PRIVATE_GLYPHS:
        codes[chosen] = UNKNOWN


def reads_as_text(codes: Ints) -> bool:
    """Whether these are words, in the Latin alphabet or in a script that chance does not give."""
    letters = sum(chr(code).isalpha() for code in codes[codes >= FIRST_NON_LATIN].tolist())
    return letters > len(codes) / 3 or _reads_as_latin(codes)


def _reads_as_latin(codes: Ints) -> bool:
    if len(codes) < MIN_SAMPLE:
        return False
    lower = codes | 0x20
    letters = lower[(lower >= ord("a")) & (lower <= ord("z"))]
    if len(letters) < MIN_LETTER_SHARE * len(codes):
        return False
    return bool(VOWEL_SHARE[0] <= np.isin(letters, _VOWELS).mean() <= VOWEL_SHARE[1])
