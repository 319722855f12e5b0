"""Tell a font that lies from one whose letters are only ornate, by which of its glyphs disagree."""

from collections import Counter
from collections.abc import Sequence

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph import RULED_OUT, SURE, Glyph, Kind, is_plain
from doclane.converters.pdf.glyph_twins import LATIN_CODES
from doclane.engines.glyphs.alphabet import OTHER

MIN_WRONG_LETTERS = 3  # fewer cast no doubt on the rest
IMPOSSIBLE = 1e-9
SURE_OF_CUT_OUT = 0.98  # a piece of its neighbour may be in the picture

_CURRENCIES = "$£¥€₹₽₩"
_LIGATURES = "ﬀﬁﬂﬃﬄ"
_EVERYDAY_SIGNS = "‘’“”′″–—…•€≤≥§¶©®™°±÷(),;:!?。、《》【】" + _LIGATURES
_ACCENTED = frozenset(filter(str.isalpha, map(chr, range(0xC0, LATIN_CODES))))
_AFTER_LATIN = chr(LATIN_CODES)


def suspects_among(glyphs: Sequence[Glyph], characters: Characters) -> tuple[list[Glyph], bool]:
    """Those to read anew, and whether that is all of them."""
    wrong = [glyph for glyph in glyphs if glyph.is_contradicted]
    count = Counter(glyph.kind for glyph in wrong)
    in_words = count["letter"] + count["foreign"] + count["ideograph"]
    if in_words >= MIN_WRONG_LETTERS and len(wrong) >= 0.45 * len(glyphs):
        return list(glyphs), True
    is_symbol_font = 2 * len(wrong) >= len(glyphs)
    swaps = {(glyph.best, glyph.claim) for glyph in wrong}
    suspects = [g for g in wrong if (g.claim, g.best) in swaps or _is_telling(g, is_symbol_font)]
    suspects += [glyph for glyph in glyphs if _is_stray(glyph, characters, SURE)]
    shaken = _often_wrong(count, Counter(glyph.kind for glyph in glyphs))
    shaken |= {glyph.kind for glyph in suspects if glyph.kind == "digit"}
    return [g for g in glyphs if g in suspects or (g.kind in shaken and g.is_unlikely)], False


def _often_wrong(wrong: Counter[Kind], total: Counter[Kind]) -> set[Kind]:
    enough: dict[Kind, float] = {
        "digit": 2,
        "letter": max(MIN_WRONG_LETTERS, total["letter"] / 8),
        "ideograph": max(MIN_WRONG_LETTERS, total["ideograph"] / 2),
    }
    return {kind for kind, least in enough.items() if wrong[kind] >= least}


def is_false_twin(glyph: Glyph, characters: Characters) -> bool:
    """For a glyph that was cut out of its line."""
    if glyph.kind == "unknown":
        return True
    if (glyph.claim, glyph.best) == ("f", "j"):
        return False  # half of an italic fi has a tail and a dot
    if not (glyph.is_contradicted and is_plain(glyph.best)):
        return _is_stray(glyph, characters, SURE_OF_CUT_OUT)
    return glyph.claim.isalnum() and glyph.chance_of(glyph.best) > SURE_OF_CUT_OUT


def shaken_by(suspects: Sequence[Glyph], glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Where a font gives some Chinese as Latin, none of its unlikely claims is trusted."""
    if not any(glyph.is_square and glyph.claim < _AFTER_LATIN for glyph in suspects):
        return []
    if not any(glyph.kind == "ideograph" for glyph in glyphs):
        return []
    return [glyph for glyph in glyphs if glyph.is_unlikely and glyph not in suspects]


def _is_stray(glyph: Glyph, characters: Characters, sure: float) -> bool:
    """Whether it claims to be Latin, and shows everyday punctuation or an ideograph.

    Ghostscript's maps are often wrong in this way: ” is =, 。 is 2, and 国 is ÿ.
    """
    if glyph.claim >= _AFTER_LATIN or not (glyph.is_unlikely or glyph.kind == "foreign"):
        return False
    if glyph.claim in ".·" and glyph.best in "。°":
        return False  # in outlined type
    if glyph.best in _LIGATURES and glyph.claim in "fil":
        return False  # an f reaches over the next letter, and words tell these ligatures better
    if glyph.best in _EVERYDAY_SIGNS or (glyph.best in _ACCENTED and glyph.claim in _ACCENTED):
        left, chance = glyph.chance_of(glyph.claim), glyph.chance_of(glyph.best)
        return (left < RULED_OUT and chance > sure) or (left < IMPOSSIBLE and chance > 0.6)
    return glyph.is_square and stands_in_chinese(glyph, characters)


def stands_in_chinese(glyph: Glyph, characters: Characters) -> bool:
    beside = characters.codes.take([glyph.rows - 1, glyph.rows + 1], mode="clip")
    return bool(((beside >= 0x4E00) & (beside <= 0x9FFF)).any()) and glyph.shape.height > 0.6


def _is_telling(glyph: Glyph, is_in_symbol_font: bool) -> bool:
    """Whether one glyph that disagrees with its claim is enough to doubt the claim."""
    best = glyph.best
    if glyph.is_border:
        return True
    if best == OTHER:
        return False
    if glyph.kind == "ideograph":
        return is_plain(best) and glyph.chance_of(best) > SURE
    if is_plain(best) and "¡" <= glyph.claim <= "¿":
        return True  # what PDFium falls back on for a code that the map lacks
    if glyph.kind == "foreign":
        return False
    if glyph.claim == "?":  # what some producers put for a sign that they cannot name
        return True
    if best in _CURRENCIES or (glyph.kind == "digit" and best.isdecimal()):
        return True
    if is_plain(best) and glyph.kind == "letter" and not is_in_symbol_font:
        return True  # OCR has the last word
    return is_in_symbol_font and not (is_plain(best) and glyph.claim.isalpha())
