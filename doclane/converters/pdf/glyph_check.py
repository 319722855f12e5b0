"""Find the glyphs that do not show the characters that they claim to be, or that claim none.

Where a sample of a font fails, all its glyphs on the page are judged. How many of them disagree
with their claims, and how, tells a font that lies from one whose letters are only ornate.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doclane.converters.pdf.characters import NO_INK, Characters
from doclane.converters.pdf.fonts import UNNAMED
from doclane.converters.pdf.glyph import SURE, Glyph, Kind, is_plain, judge
from doclane.converters.pdf.glyph_sample import embedded_fonts, fonts_to_examine, share_one_claim
from doclane.converters.pdf.glyph_shapes import (
    Font,
    Key,
    OpenFonts,
    Placing,
)
from doclane.converters.pdf.glyph_twins import twins
from doclane.converters.pdf.legibility import UNKNOWN, is_known_by_name
from doclane.converters.pdf.wide_latin import drawn_scale
from doclane.engines.glyphs.alphabet import OTHER
from doclane.engines.pdfium.glyphs import PlacedGlyph
from doclane.engines.pdfium.native import Flags, Floats, Ints

MIN_WRONG_LETTERS = 3  # fewer cast no doubt on the rest
MIN_GLYPHS_TO_MEASURE = 5
MAX_CUT_OUT = 600  # glyphs of one font on a page
SURE_OF_CUT_OUT = 0.98  # a piece of its neighbour may be in the picture
MAX_TWINS = 12  # claims
CAPITAL_HEIGHT = 0.72  # ems

_CURRENCIES = "$£¥€₹₽₩"


@dataclass
class Findings:
    """What is amiss in one font on one page."""

    glyphs: list[Glyph]
    suspects: list[Glyph]  # to be read anew
    is_scrambled: bool  # none of its claims can be trusted
    rows: Ints  # all its characters
    unreachable: Ints  # characters whose glyph cannot be asked for, as another has the same claim
    blank: Ints  # characters that show nothing, and are spaces whatever they claim

    @property
    def has_false_claims(self) -> bool:
        return self.is_scrambled or any(glyph.kind != "unknown" for glyph in self.suspects)


def check_glyphs(characters: Characters, shown: Flags, fonts: OpenFonts) -> list[Findings]:
    """`shown` marks the characters whose glyphs are what a reader sees."""
    found = []
    addresses, font_ids = embedded_fonts(characters, shown)
    for font, rows in fonts_to_examine(characters, addresses, font_ids, fonts):
        found.append(findings := _examine(characters, rows, font))
        if cut := _cut_out_unknown(characters, findings.unreachable, fonts):
            findings.suspects += cut
            findings.unreachable = np.setdiff1d(findings.unreachable, [g.rows for g in cut])
    found += _among_twins(characters, font_ids, found, fonts)
    return [f for f in found if f.suspects or f.is_scrambled or len(f.blank)]


def _examine(characters: Characters, rows: Ints, font: Font) -> Findings:
    keys = list(map(Key, characters.claims[rows].tolist(), characters.unmapped[rows].tolist()))
    boxes = characters.ink_boxes(rows)
    sides = boxes[:, 2:] - boxes[:, :2]
    inked = sides.min(axis=1) > NO_INK
    reachable = _are_reachable(characters, rows, sides, keys, font)
    rows_of = defaultdict(list)
    for key, row, can_be_asked in zip(keys, rows.tolist(), reachable.tolist(), strict=True):
        if can_be_asked:
            rows_of[key].append(row)
    claims = {key: chr(characters.codes[its_rows[0]]) for key, its_rows in rows_of.items()}
    glyphs = judge(font, claims, _placing(characters, rows, font, list(claims)))
    for glyph in glyphs:
        glyph.rows = np.array(rows_of[glyph.key])
    judged = [] if is_known_by_name(characters, rows) else glyphs
    suspects, is_scrambled = _suspects([glyph for glyph in judged if glyph.kind != "unknown"])
    suspects += [glyph for glyph in glyphs if glyph.kind == "unknown"]
    is_scrambled = is_scrambled or share_one_claim(characters, rows)
    unreachable = rows[inked & ~reachable]
    blank = rows[~inked & (is_scrambled | (characters.codes[rows] == UNKNOWN))]
    return Findings(glyphs, suspects, is_scrambled, rows, unreachable, blank)


def _cut_out_unknown(characters: Characters, rows: Ints, fonts: OpenFonts) -> list[Glyph]:
    a, b, _, d = characters.matrices[rows, :4].T
    is_unnamed = np.isin(characters.codes[rows], (UNKNOWN, ord("?")))  # many signs may share "?"
    rows = rows[is_unnamed & (a > 0) & (d > 0) & (b == 0)]
    if not 0 < len(rows) <= MAX_CUT_OUT:
        return []
    return cut_out(characters, list(rows[:, None]), chr(UNKNOWN) * len(rows), fonts)


def cut_out(
    characters: Characters, alike: Sequence[Ints], claims: str, fonts: OpenFonts
) -> list[Glyph]:
    """A glyph from the page for each group of rows, with its claim."""
    rows = np.array([group[0] for group in alike])
    columns = characters.objects[rows], characters.ink_boxes(rows), characters.origins(rows)
    placed = map(PlacedGlyph, *(column.tolist() for column in (*columns, characters.sizes[rows])))
    keys = {Key(place, False): claim for place, claim in enumerate(claims)}
    glyphs = judge(fonts.cut_out(list(placed)), keys, Placing())
    for glyph in glyphs:
        glyph.rows = alike[glyph.key.code]
    return glyphs


def _among_twins(
    characters: Characters, font_ids: Ints, found: Sequence[Findings], fonts: OpenFonts
) -> list[Findings]:
    """Where glyphs share a claim, what the font gives for it says nothing of the others."""
    disputed, font_ids = np.zeros(len(characters), bool), font_ids.copy()
    for findings in found:
        font_ids[findings.rows] *= not findings.is_scrambled
        for glyph in findings.suspects:
            disputed[glyph.rows] = True
        disputed[findings.unreachable] = bool(findings.suspects)
    alike = [
        rows
        for glyphs in twins(characters, font_ids, disputed)[:MAX_TWINS]
        if not is_known_by_name(characters, glyphs[0])
        for rows in glyphs
    ]
    if not alike:
        return []
    claims = "".join(chr(characters.codes[rows[0]]) for rows in alike)
    glyphs = cut_out(characters, alike, claims, fonts)
    rows, none = np.concatenate([*(glyph.rows for glyph in glyphs), alike[0][:0]]), alike[0][:0]
    for findings in found:
        findings.suspects = [g for g in findings.suspects if g.rows[0] not in rows]
    wrong = [glyph for glyph in glyphs if glyph.is_contradicted and is_plain(glyph.best)]
    suspects = [glyph for glyph in wrong if glyph.chance_of(glyph.best) > SURE_OF_CUT_OUT]
    return [Findings(glyphs, suspects, False, rows, none, none)]


def _are_reachable(
    characters: Characters, rows: Ints, sides: Floats, keys: Sequence[Key], font: Font
) -> Flags:
    """Whether the glyph that the font gives for each claim is as large as the one on the page.

    It is not for a ligature, nor where the file gives a text in the place of what is printed.
    """
    stated = np.array([ink.stated if (ink := font.ink(key)) else (0, 0) for key in keys])
    linear = np.abs(characters.matrices[rows, :4]).reshape(-1, 2, 2)
    expected = np.einsum("ni,nij->nj", stated, linear)
    errors = np.abs(sides - expected)
    # PDFium may state two heights for one glyph of a bitmap font.
    is_bitmap = characters.font_name(rows[0]) == UNNAMED and keys[0].unmapped
    error = errors.min(axis=1) if is_bitmap else errors.max(axis=1)
    reachable: Flags = (error < 0.02 * expected.max(axis=1)) & ~characters.are_misread[rows]
    return reachable


def _placing(characters: Characters, rows: Ints, font: Font, keys: Sequence[Key]) -> Placing:
    """Bitmap fonts have any unit that they like, and Founder's draw small and above the line."""
    placing = Placing(characters.is_flipped(rows[0]), 1 / drawn_scale(characters, rows))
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
    if in_words >= MIN_WRONG_LETTERS and len(wrong) >= 0.45 * len(glyphs):
        return list(glyphs), True
    is_symbol_font = 2 * len(wrong) >= len(glyphs)
    swaps = {(glyph.best, glyph.claim) for glyph in wrong}
    suspects = [g for g in wrong if (g.claim, g.best) in swaps or _is_telling(g, is_symbol_font)]
    shaken: set[Kind] = {glyph.kind for glyph in suspects if glyph.kind == "digit"}
    enough: dict[Kind, float] = {
        "digit": 2,
        "letter": max(MIN_WRONG_LETTERS, total["letter"] / 8),
        "ideograph": max(MIN_WRONG_LETTERS, total["ideograph"] / 2),
    }
    shaken |= {kind for kind, least in enough.items() if count[kind] >= least}
    return [g for g in glyphs if g in suspects or (g.kind in shaken and g.is_unlikely)], False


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
