"""Find the glyphs that do not show the characters that they claim to be, or that claim none.

Where a sample of a font fails, all its glyphs on the page are judged.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doclane.converters.pdf.characters import Characters, have_ink
from doclane.converters.pdf.glyph import Glyph, judge
from doclane.converters.pdf.glyph_lies import is_false_twin, shaken_by, suspects_among
from doclane.converters.pdf.glyph_sample import (
    are_reachable,
    embedded_fonts,
    fonts_to_examine,
    share_one_claim,
)
from doclane.converters.pdf.glyph_shapes import (
    Font,
    Key,
    OpenFonts,
    Placing,
)
from doclane.converters.pdf.glyph_twins import by_glyph, level_alone, twins
from doclane.converters.pdf.legibility import UNKNOWN, is_known_by_name
from doclane.converters.pdf.wide_latin import drawn_scale
from doclane.engines.pdfium.native import Flags, Ints

MIN_GLYPHS_TO_MEASURE = 5
MAX_CUT_OUT = 600  # glyphs of one font on a page
MAX_TWINS = 30  # glyphs, on a page where no font is seen to lie
CAPITAL_HEIGHT = 0.72  # ems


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
    found: dict[int, Findings] = {}
    addresses, font_ids = embedded_fonts(characters, shown)
    for font, rows in fonts_to_examine(characters, addresses, font_ids, fonts):
        found[int(font_ids[rows[0]])] = findings = _examine(characters, rows, font)
        if cut := _cut_out_unknown(characters, findings.unreachable, fonts):
            findings.suspects += cut
            findings.unreachable = np.setdiff1d(findings.unreachable, [g.rows for g in cut])
    _judge_twins(characters, font_ids, found, fonts)
    for findings in found.values():
        if not findings.is_scrambled:
            findings.suspects += shaken_by(findings.suspects, findings.glyphs)
    return [f for f in found.values() if f.suspects or f.is_scrambled or len(f.blank)]


def _examine(characters: Characters, rows: Ints, font: Font) -> Findings:
    keys = list(map(Key, characters.claims[rows].tolist(), characters.unmapped[rows].tolist()))
    boxes = characters.ink_boxes(rows)
    sides = boxes[:, 2:] - boxes[:, :2]
    inked = have_ink(boxes)
    reachable = are_reachable(characters, rows, sides, keys, font)
    rows_of = defaultdict(list)
    for key, row, can_be_asked in zip(keys, rows.tolist(), reachable.tolist(), strict=True):
        if can_be_asked:
            rows_of[key].append(row)
    claims = {key: chr(characters.codes[its_rows[0]]) for key, its_rows in rows_of.items()}
    glyphs = judge(font, claims, _placing(characters, rows, font, list(claims)))
    for glyph in glyphs:
        glyph.rows = np.array(rows_of[glyph.key])
    judged = [] if is_known_by_name(characters, rows) else glyphs
    claiming = [glyph for glyph in judged if glyph.kind != "unknown"]
    suspects, is_scrambled = suspects_among(claiming, characters)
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
    glyphs = cut_out(characters, list(rows[:, None]), fonts)
    for glyph in glyphs:
        glyph.claim = chr(UNKNOWN)
    return glyphs


def cut_out(characters: Characters, alike: Sequence[Ints], fonts: OpenFonts) -> list[Glyph]:
    """A glyph from the page for each group of rows."""
    if not alike:
        return []
    rows = np.array([group[0] for group in alike])
    claims = {Key(at, False): chr(code) for at, code in enumerate(characters.codes[rows].tolist())}
    glyphs = judge(fonts.cut_out(characters.placed_glyphs(rows)), claims, Placing())
    for glyph in glyphs:
        glyph.rows = alike[glyph.key.code]
    return glyphs


def _judge_twins(
    characters: Characters, font_ids: Ints, found: dict[int, Findings], fonts: OpenFonts
) -> None:
    """Where glyphs share a claim, what the font gives for it says nothing of the others."""
    disputed, font_ids = np.zeros(len(characters), bool), font_ids.copy()
    for findings in found.values():
        font_ids[findings.rows] *= not findings.is_scrambled
        disputed[findings.rows] = findings.has_false_claims
        for glyph in findings.suspects:
            disputed[glyph.rows] |= not glyph.key.unmapped
            font_ids[glyph.rows] *= glyph in findings.glyphs  # the others were cut out already
    alike = twins(characters, font_ids, disputed)
    unreachable = [findings.unreachable for findings in found.values()]
    if unreachable and len(rest := np.setdiff1d(np.concatenate(unreachable), _all(alike))):
        is_asked = (font_ids > 0) & level_alone(characters)
        alike += by_glyph(characters, font_ids, rest[is_asked[rest]])
    alike = [rows for rows in alike if not is_known_by_name(characters, rows)]
    by_font = defaultdict(list)
    for glyph in cut_out(characters, alike[: MAX_CUT_OUT if disputed.any() else MAX_TWINS], fonts):
        by_font[int(font_ids[glyph.rows[0]])].append(glyph)
    for font_id, glyphs in by_font.items():
        rows, none = np.flatnonzero(font_ids == font_id), _all([])
        findings = found.setdefault(font_id, Findings([], [], False, rows, none, none))
        _replace_glyphs(findings, glyphs, characters)


def _replace_glyphs(findings: Findings, cut: list[Glyph], characters: Characters) -> None:
    rows = _all([glyph.rows for glyph in cut])
    taken = set(rows.tolist())
    suspected = set(_all([glyph.rows for glyph in findings.suspects]).tolist())
    for glyph in findings.glyphs:
        glyph.rows = np.array([row for row in glyph.rows.tolist() if row not in taken], np.int64)
    findings.glyphs = [glyph for glyph in findings.glyphs if len(glyph.rows)] + cut
    findings.suspects = [glyph for glyph in findings.suspects if len(glyph.rows)]
    findings.suspects += [
        glyph
        for glyph in cut
        if is_false_twin(glyph, characters)
        or (glyph.rows[0] in suspected and glyph.is_contradicted)
    ]
    findings.unreachable = np.setdiff1d(findings.unreachable, rows)


def _all(groups: Sequence[Ints]) -> Ints:
    return np.concatenate([np.empty(0, np.int64), *groups])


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
