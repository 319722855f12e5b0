"""Find the glyphs that do not show the characters that they claim to be, or that claim none.

A sample of each embedded font's glyphs is judged by shape. Only where one disagrees with its claim
are all the font's glyphs on the page looked at. An honest font costs next to nothing after its
first page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

import numpy as np

from doclane.converters.pdf.characters import NO_INK, Characters
from doclane.converters.pdf.glyph_shapes import (
    Font,
    Key,
    OpenFonts,
    Placing,
    likeness_to_ideographs,
)
from doclane.converters.pdf.legibility import UNKNOWN, is_known_by_name
from doclane.converters.pdf.wide_latin import drawn_scale
from doclane.engines.glyphs.alphabet import ALPHABET, OTHER, PRIORS, look_alikes
from doclane.engines.glyphs.shapes import Shape, Singles
from doclane.engines.pdfium.glyphs import PlacedGlyph
from doclane.engines.pdfium.native import Flags, Floats, Ints

SAMPLED_LETTERS = 8  # the commonest of a font on the page; all digits and signs are judged
SAMPLED_IDEOGRAPHS = 3
SURE = 0.9  # of what a glyph shows
RULED_OUT = 0.01  # the chance left to its claim
UNLIKELY = 0.3
UNLIKE = 0.4  # likeness to an ideograph; the same one in another typeface has about 0.75
MIN_WRONG_LETTERS = 3  # fewer may be ornate ones that the model mistakes
MIN_GLYPHS_TO_MEASURE = 5
MAX_CUT_OUT = 200  # glyphs of one font on a page
CAPITAL_HEIGHT = 0.72  # ems

Kind = Literal["digit", "letter", "ideograph", "foreign", "sign", "unknown"]

_IDEOGRAPH = re.compile("[\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3]")
_STROKES_AND_RINGS = "lIij1oO0"  # every script has such shapes
_CURRENCIES = "$£¥€₹₽₩"


@dataclass(eq=False)
class Glyph:
    """One glyph of a font, as a page uses it."""

    font: Font
    key: Key
    placing: Placing
    claim: str  # U+FFFD if there is none
    chances: Singles
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # of the page's characters
    likeness: float = 1  # to its claim, if that is an ideograph

    @property
    def shape(self) -> Shape:
        return self.font.shape(self.key, self.placing)

    @property
    def kind(self) -> Kind:
        return _kind(self.claim)

    @property
    def best(self) -> str:
        return ALPHABET[(self.chances * PRIORS).argmax()]

    @property
    def is_square(self) -> bool:
        """Whether it may be an ideograph."""
        shape = self.shape
        return shape.width > 0.6 and (
            self.best == OTHER or (shape.width > 0.78 and self.best in "-–—")
        )

    def chance_of(self, character: str) -> float:
        """That it shows this character, or one that looks alike."""
        return float(self.chances[list(look_alikes(character) or (0,))].sum())

    @property
    def is_contradicted(self) -> bool:
        best, kind = self.best, self.kind
        if kind == "ideograph":
            return self.likeness < UNLIKE
        if kind == "unknown" or self.chance_of(best) < SURE:
            return False
        if kind == "foreign":
            return _is_plain(best) and best not in _STROKES_AND_RINGS
        return self.chance_of(self.claim) < RULED_OUT


@dataclass
class Findings:
    """What is amiss in one font on one page."""

    glyphs: list[Glyph]
    suspects: list[Glyph]  # to be read anew
    is_scrambled: bool  # none of its claims can be trusted
    rows: Ints  # all its characters
    unreachable: Ints  # characters whose glyph cannot be asked for, as another has the same claim
    blank: Ints  # characters that claim something and show nothing


def check_glyphs(characters: Characters, shown: Flags, fonts: OpenFonts) -> list[Findings]:
    """`shown` marks the characters whose glyphs are what a reader sees."""
    embedded = np.array([paint.font * paint.embedded for paint in characters.paints])
    addresses, font_ids = np.unique(embedded, return_inverse=True)
    font_of = font_ids[characters.style_ids]
    found = []
    for font_id, address in enumerate(addresses.tolist()):
        rows = np.flatnonzero(shown & (font_of == font_id)) if address else ()
        if len(rows) and _needs_a_look(characters, np.asarray(rows), fonts[address]):
            found.append(findings := _examine(characters, np.asarray(rows), fonts[address]))
            if cut := _cut_out_unknown(characters, findings.unreachable, fonts):
                findings.suspects += cut
                findings.unreachable = np.setdiff1d(findings.unreachable, [g.rows for g in cut])
    return [findings for findings in found if findings.suspects or findings.is_scrambled]


@cache
def _kind(claim: str) -> Kind:
    if claim == chr(UNKNOWN) or "\ue000" <= claim <= "\uf8ff":
        return "unknown"
    if _IDEOGRAPH.match(claim):
        return "ideograph"
    if not look_alikes(claim):
        return "foreign"
    return "digit" if claim.isdecimal() else "letter" if claim.isalpha() else "sign"


def _is_plain(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _font_name(characters: Characters, rows: Ints) -> str:
    return characters.styles[int(characters.style_ids[rows[0]])].font


def _is_flipped(characters: Characters, rows: Ints) -> bool:
    a, b, c, d = characters.matrices[rows[0], :4].tolist()
    return bool(a * d < b * c)


def _needs_a_look(characters: Characters, rows: Ints, font: Font) -> bool:
    codes, firsts, counts = np.unique(characters.codes[rows], return_index=True, return_counts=True)
    if ((codes == UNKNOWN) | ((codes >= 0xE000) & (codes <= 0xF8FF))).any():
        return True
    if is_known_by_name(_font_name(characters, rows)):
        return False
    placing = Placing(_is_flipped(characters, rows))
    sample = _sample(characters, rows[firsts], codes, counts)
    columns = characters.claims[sample], characters.unmapped[sample], characters.codes[sample]
    asked = [
        (Key(claim, unmapped), code, placing.flipped)
        for claim, unmapped, code in zip(*(column.tolist() for column in columns), strict=True)
    ]
    if new := [question for question in asked if question not in font.agrees]:
        font.agrees |= dict.fromkeys(new, True)
        for glyph in _judge(font, {key: chr(code) for key, code, _ in new}, placing):
            font.agrees[glyph.key, ord(glyph.claim), placing.flipped] = not glyph.is_contradicted
    return not all(map(font.agrees.__getitem__, asked))


def _sample(characters: Characters, rows: Ints, codes: Ints, counts: Ints) -> Ints:
    """Of one row for each different character, those to judge."""
    is_wide = (codes >= 0x3041) & (codes <= 0xD7A3)
    is_letter = ((codes | 0x20) >= 0x61) & ((codes | 0x20) <= 0x7A)
    is_letter |= (codes >= 0x370) & (codes < 0x2000)
    order = np.argsort(-counts, kind="stable")
    wide = rows[order[is_wide[order]]]
    # Latin letters that claim to be Chinese may hide among real Chinese, but are narrower.
    narrowest = wide[np.argsort(characters.boxes[wide, 2] - characters.boxes[wide, 0])[:1]]
    letters = rows[order[is_letter[order]][:SAMPLED_LETTERS]]
    rest = rows[~is_wide & ~is_letter]
    return np.concatenate([letters, wide[:SAMPLED_IDEOGRAPHS], narrowest, rest])


def _judge(font: Font, claims: dict[Key, str], placing: Placing) -> list[Glyph]:
    """Those of the glyphs that have ink."""
    keys = [key for key in claims if font.ink(key)]
    glyphs = [
        Glyph(font, key, placing, claims[key], chances)
        for key, chances in zip(keys, font.chances(keys, placing), strict=True)
    ]
    wide = [glyph for glyph in glyphs if glyph.kind == "ideograph"]
    found = likeness_to_ideographs([glyph.shape for glyph in wide], [glyph.claim for glyph in wide])
    for glyph, likeness in zip(wide, found.tolist(), strict=True):
        glyph.likeness = likeness
    return glyphs


def _examine(characters: Characters, rows: Ints, font: Font) -> Findings:
    keys = list(map(Key, characters.claims[rows].tolist(), characters.unmapped[rows].tolist()))
    boxes = characters.ink_boxes(rows)
    sides = boxes[:, 2:] - boxes[:, :2]
    inked = sides.min(axis=1) > NO_INK
    reachable = _are_reachable(characters.matrices[rows], sides, keys, font)
    rows_of = defaultdict(list)
    for key, row, can_be_asked in zip(keys, rows.tolist(), reachable.tolist(), strict=True):
        if can_be_asked:
            rows_of[key].append(row)
    claims = {key: chr(characters.codes[its_rows[0]]) for key, its_rows in rows_of.items()}
    glyphs = _judge(font, claims, _placing(characters, rows, font, list(claims)))
    for glyph in glyphs:
        glyph.rows = np.array(rows_of[glyph.key])
    judged = [] if is_known_by_name(_font_name(characters, rows)) else glyphs
    suspects, is_scrambled = _suspects([glyph for glyph in judged if glyph.kind != "unknown"])
    suspects += [glyph for glyph in glyphs if glyph.kind == "unknown"]
    unreachable, blank = rows[inked & ~reachable], rows[~inked]
    return Findings(glyphs, suspects, is_scrambled, rows, unreachable, blank)


def _cut_out_unknown(characters: Characters, rows: Ints, fonts: OpenFonts) -> list[Glyph]:
    a, b, _, d = characters.matrices[rows, :4].T
    rows = rows[(characters.codes[rows] == UNKNOWN) & (a > 0) & (d > 0) & (b == 0)]
    if not 0 < len(rows) <= MAX_CUT_OUT:
        return []
    columns = characters.objects[rows], characters.ink_boxes(rows), characters.origins(rows)
    placed = map(PlacedGlyph, *(column.tolist() for column in (*columns, characters.sizes[rows])))
    claims = {Key(place, False): chr(UNKNOWN) for place in range(len(rows))}
    glyphs = _judge(fonts.cut_out(list(placed)), claims, Placing())
    for glyph in glyphs:
        glyph.rows = rows[[glyph.key.code]]
    return glyphs


def _are_reachable(matrices: Floats, sides: Floats, keys: Sequence[Key], font: Font) -> Flags:
    """Whether the glyph that the font gives for each claim is as large as the one on the page.

    It is not for a ligature, nor where the file gives a text in the place of what is printed.
    """
    stated = np.array([ink.stated if (ink := font.ink(key)) else (0, 0) for key in keys])
    linear = np.abs(matrices[:, :4]).reshape(-1, 2, 2)
    expected = np.einsum("ni,nij->nj", stated, linear)
    errors = np.abs(sides - expected)
    # A code names one glyph. PDFium may state two heights for that of a bitmap font.
    error = np.where([key.unmapped for key in keys], errors.min(axis=1), errors.max(axis=1))
    reachable: Flags = error < 0.02 * expected.max(axis=1)
    return reachable


def _placing(characters: Characters, rows: Ints, font: Font, keys: Sequence[Key]) -> Placing:
    """Bitmap fonts have any unit that they like, and Founder's draw small and above the line."""
    placing = Placing(_is_flipped(characters, rows), 1 / drawn_scale(characters, rows))
    shapes = [font.shape(key, placing) for key in keys]
    if not shapes:
        return placing
    scale, tall = 1.0, float(np.percentile([shape.height for shape in shapes], 90))
    if len(shapes) >= MIN_GLYPHS_TO_MEASURE and not 0.4 < tall < 1.3:
        scale = CAPITAL_HEIGHT / tall
    elif not 0.02 < tall < 4:  # too few to go by, so they are taken to be as large as the rest
        heights = characters.boxes[:, 3] - characters.boxes[:, 1]
        scale = float(characters.sizes[rows[0]] / max(np.percentile(heights, 75) * 0.9, 1))
    bottoms = scale * np.array([shape.bottom for shape in shapes])
    usual = float(np.median(bottoms))
    is_level = len(shapes) >= MIN_GLYPHS_TO_MEASURE and np.mean(abs(bottoms - usual) < 0.03) > 0.55
    lift = -round(usual, 2) if is_level and usual > 0.05 else 0
    is_loose = scale < 0.25 and not (is_level and abs(usual) < 0.3)
    return Placing(placing.flipped, float(f"{placing.scale * scale:.2g}"), lift, is_loose)


def _suspects(glyphs: Sequence[Glyph]) -> tuple[list[Glyph], bool]:
    """Those to read anew, and whether that is all of them."""
    wrong = [glyph for glyph in glyphs if glyph.is_contradicted]
    total = Counter(glyph.kind for glyph in glyphs)
    count = Counter(glyph.kind for glyph in wrong)
    in_words = count["letter"] + count["foreign"] + count["ideograph"]
    if in_words >= MIN_WRONG_LETTERS and len(wrong) >= 0.4 * len(glyphs):
        return list(glyphs), True
    is_symbol_font = 2 * len(wrong) >= len(glyphs)
    suspects = [glyph for glyph in wrong if _is_telling(glyph, is_symbol_font)]
    enough: dict[Kind, float] = {"digit": 2, "letter": max(MIN_WRONG_LETTERS, total["letter"] / 8)}
    for kind, least in enough.items():
        if count[kind] >= least:
            of_kind = (glyph for glyph in glyphs if glyph.kind == kind and glyph not in suspects)
            suspects += [glyph for glyph in of_kind if glyph.chance_of(glyph.claim) < UNLIKELY]
    return suspects, False


def _is_telling(glyph: Glyph, is_in_symbol_font: bool) -> bool:
    """Whether one glyph that disagrees with its claim is enough to doubt the claim."""
    best = glyph.best
    if best == OTHER:
        return False
    if glyph.kind == "ideograph":
        return _is_plain(best) and glyph.chance_of(best) > SURE
    if glyph.kind == "foreign":
        return False
    if best in _CURRENCIES or (glyph.kind == "digit" and best.isdecimal()):
        return True
    return is_in_symbol_font and not (_is_plain(best) and glyph.claim.isalpha())
