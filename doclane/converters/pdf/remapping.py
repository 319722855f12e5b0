"""Give suspect glyphs the characters that they show.

Signs and stray letters are named by their shapes alone. Words, numbers and ideographs are also
read by OCR, and a claim that OCR bears out always stands.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph import SURE, UNLIKE, Glyph
from doclane.converters.pdf.glyph_check import Findings
from doclane.converters.pdf.glyph_lies import stands_in_chinese
from doclane.converters.pdf.glyph_setting import in_its_setting
from doclane.converters.pdf.glyph_shapes import likeness_to_ideographs
from doclane.converters.pdf.glyph_twins import in_ligatures
from doclane.converters.pdf.legibility import UNKNOWN
from doclane.engines.glyphs.alphabet import ALPHABET, OTHER, look_alikes
from doclane.engines.pdfium.native import Flags

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

LIKELY = 0.6  # a reading between this and sure is given with a warning
POSSIBLE = 0.02
MIN_LETTERS_OF_TEXT = 8  # different ones; a font with fewer holds symbols
MIN_IDEOGRAPHS = 3  # fewer are icons, unless they stand among others


class Verdict(NamedTuple):
    character: str
    is_sure: bool


def remap(
    characters: Characters, found: Sequence[Findings], load_ocr: Callable[[], "OcrEngine"]
) -> Flags:
    """Changes the characters' codes. Returns which of them stay in doubt."""
    votes = _votes(characters, found, load_ocr)
    doubtful = np.zeros(len(characters), bool)
    for findings in found:
        if is_borne_out := _is_borne_out(findings, votes):
            findings.suspects = [glyph for glyph in findings.suspects if glyph.kind == "unknown"]
            findings.is_scrambled = False
        for glyph in findings.suspects:
            character, is_sure = _verdict(glyph, votes.get(glyph), findings.is_scrambled)
            settled = in_its_setting(character, glyph, findings, characters)
            characters.codes[glyph.rows] = ord(settled)
            doubtful[glyph.rows] = not (is_sure or settled == "/" != character)  # by its slant
        if not is_borne_out:
            characters.codes[findings.blank] = ord(" ")
        if findings.is_scrambled:
            doubtful[findings.unreachable] = True
        elif findings.has_false_claims:
            doubtful[findings.unreachable] |= ~in_ligatures(characters)[findings.unreachable]
    return doubtful


def _votes(
    characters: Characters, found: Sequence[Findings], load_ocr: Callable[[], "OcrEngine"]
) -> dict[Glyph, Counter[str]]:
    asked = [glyph for findings in found for glyph in _for_ocr(findings, characters)]
    if any(glyph.is_square for glyph in asked):  # then the squares of other fonts are no icons
        wide = [f for f in found if any(g.is_square and g.best == OTHER for g in f.glyphs)]
        asked += [g for f in wide for g in f.suspects if g.is_square and not _is_private(g)]
    if not asked:
        return {}
    engine = load_ocr()
    from doclane.converters.pdf.glyph_votes import gather_votes  # loads OpenCV

    others = [glyph for findings in found for glyph in findings.glyphs]
    return gather_votes(engine, characters, asked, others)


def _for_ocr(findings: Findings, characters: Characters) -> list[Glyph]:
    suspects = [glyph for glyph in findings.suspects if not glyph.is_border]
    squares = [glyph for glyph in suspects if glyph.is_square and not _is_private(glyph)]
    letters = [glyph for glyph in suspects if glyph.best.isascii() and glyph.best.isalpha()]
    if len(letters) >= MIN_LETTERS_OF_TEXT or len(squares) >= MIN_IDEOGRAPHS:
        return [glyph for glyph in suspects if not _by_its_code(glyph)]
    rivals = [glyph for glyph in suspects if _has_rival(glyph)]
    return rivals + [glyph for glyph in squares if stands_in_chinese(glyph, characters)]


def _is_private(glyph: Glyph) -> bool:
    """An icon, or a character so rare that OCR does not know it either."""
    return "\ue000" <= glyph.claim <= "\uf8ff"


def _has_rival(glyph: Glyph) -> bool:
    """Whether it shows another digit or letter than it claims, as a mistaken model might say."""
    shown = glyph.best
    kind = "digit" if shown.isdecimal() else "letter"
    return shown.isascii() and shown.isalnum() and glyph.kind == kind


def _is_borne_out(findings: Findings, votes: dict[Glyph, Counter[str]]) -> bool:
    """Whether OCR reads most disputed glyphs as they claim, as it does in ornate type."""
    disputed = [glyph for glyph in findings.suspects if glyph.is_contradicted and glyph in votes]
    agreed = sum(_plain(glyph.claim) in map(_plain, votes[glyph]) for glyph in disputed)
    return 2 * agreed > len(disputed)


def _plain(character: str) -> str:
    return unicodedata.normalize("NFKC", character).lower()


def _verdict(glyph: Glyph, votes: Counter[str] | None, is_scrambled: bool) -> Verdict:
    if glyph.is_border:
        return Verdict("─", True)
    if by_code := _by_its_code(glyph):
        return Verdict(by_code, True)
    has_no_claim = is_scrambled or glyph.kind == "unknown"
    if votes and (verdict := _by_votes(glyph, votes, has_no_claim)):
        return verdict
    best, chance = glyph.best, glyph.chance_of(glyph.best)
    if best != OTHER and chance > (SURE if _is_private(glyph) else LIKELY):
        if glyph.claim in ALPHABET and glyph.own_chance(glyph.claim) > LIKELY / 2:
            return Verdict(glyph.claim, True)
        is_disputed = bool(votes) and best.isascii() and best.isalnum()
        return Verdict(best, chance > SURE and not is_disputed and not "А" <= best <= "я")
    # U+FFFD and private characters say for themselves that they are no text.
    return Verdict(glyph.claim, glyph.kind == "unknown" or glyph.chance_of(glyph.claim) > LIKELY)


def _by_its_code(glyph: Glyph) -> str | None:
    """Many fonts with no map keep to ASCII, which settles what the shape leaves open."""
    character = chr(glyph.key.code)
    is_open = glyph.key.unmapped and glyph.claim == chr(UNKNOWN) and character.isascii()
    return character if is_open and glyph.own_chance(character) > LIKELY / 3 else None


def _by_votes(glyph: Glyph, votes: Counter[str], has_no_claim: bool) -> Verdict | None:
    """None if what OCR read does not fit the shape."""
    if not has_no_claim and _plain(glyph.claim) == _plain(votes.most_common(1)[0][0]):
        return Verdict(glyph.claim, True)
    ideographs = [vote for vote in votes if "\u3005" <= vote <= "\u9fff" and vote not in ALPHABET]
    if ideographs and (verdict := _as_ideograph(glyph, ideographs)):
        return verdict
    for vote, _ in votes.most_common():
        if vote in "。、" and ALPHABET.find(glyph.best) in look_alikes(vote):
            return Verdict(vote, True)
        plain = unicodedata.normalize("NFKC", vote)[:1]
        # Size tells capitals from small letters better than OCR does.
        read = max(plain, plain.swapcase()[:1], key=glyph.own_chance)
        is_twin = plain in "lI1O0" and ALPHABET.find(glyph.best) in look_alikes(plain)
        if is_twin and glyph.own_chance(plain) > POSSIBLE / 10:
            return Verdict(plain, True)
        if glyph.own_chance(read) > POSSIBLE:
            return Verdict(vote if read == plain and not vote.isalnum() else read, True)
    return None


def _as_ideograph(glyph: Glyph, votes: list[str]) -> Verdict | None:
    shape = glyph.shape
    found = likeness_to_ideographs([shape] * len(votes), votes)
    vote, likeness = votes[found.argmax()], float(found.max())
    # 日 and 工 pass for letters, but reach below the baseline or are wider.
    is_no_letter = shape.bottom < -0.03 or shape.width > 0.75 or glyph.best > "\u2000"
    is_kana = vote < "\u3100"
    if not (glyph.is_square or ((is_no_letter or is_kana) and likeness > UNLIKE)):
        return None
    if glyph.kind == "ideograph" and likeness <= glyph.likeness:
        return Verdict(glyph.claim, vote == glyph.claim or glyph.likeness > UNLIKE)
    if shape.height < 0.3:  # one stroke, which has no shape to speak of
        return Verdict(vote, True)
    return Verdict(vote, likeness > UNLIKE) if likeness > 0.75 * UNLIKE else None
