"""Of the characters that look the same, choose the one that suits a glyph's font and neighbours."""

import unicodedata

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph import Glyph
from doclane.converters.pdf.glyph_check import Findings
from doclane.converters.pdf.wide_latin import TO_ASCII


def in_its_setting(read: str, glyph: Glyph, findings: Findings, characters: Characters) -> str:
    is_sign = glyph.kind == "sign" or characters.claims[glyph.rows[0]] == ord("?")
    if read in "lI" and is_sign and not findings.is_scrambled:
        return "/" if glyph.shape.width > 0.15 * glyph.shape.height else "|"
    if read in "1lI0oO" and glyph.kind in ("letter", "digit") and not findings.is_scrambled:
        return _by_neighbours(read, glyph, characters) if read != glyph.claim else read
    if read == "l" and _has_only_figures(findings):
        return "1"
    return _as_sign(read, glyph, findings, characters)


def _as_sign(read: str, glyph: Glyph, findings: Findings, characters: Characters) -> str:
    if read == "′" and all(chr(characters.codes[row - 1]).islower() for row in glyph.rows.tolist()):
        return "’" if glyph.claim.isalnum() else read
    is_dash = read in "–—_" if glyph.placing.is_loose else read in "–—" and glyph.shape.width < 0.9
    if is_dash and not any(other.best in "aeiou" for other in findings.glyphs):
        return "−"
    plain = unicodedata.normalize("NFKC", read)
    if plain in ",;:!?()" and (read != plain or any(g.is_square for g in findings.glyphs)):
        return chr(ord(plain) + TO_ASCII) if _has_a_square(glyph, characters) else plain
    return read


def _has_only_figures(findings: Findings) -> bool:
    """Such as the Latin part of a Chinese font, whose 1 may be just like an l."""
    shown = {glyph.best for glyph in (*findings.glyphs, *findings.suspects)}
    return not shown.isdisjoint("23456789") and shown.isdisjoint("aeinrst")


def _by_neighbours(read: str, glyph: Glyph, characters: Characters) -> str:
    """A stroke or a ring is a digit among digits, and a letter in words."""
    rows = glyph.rows
    later = rows[rows + 1 < len(characters)] + 1
    before = characters.codes[rows[(rows > 0) & ~characters.spaced[rows]] - 1]
    after = characters.codes[later[~characters.spaced[later]]]
    beside = [chr(code) for code in (*before, *after) if chr(code) != glyph.claim]
    letters, digits = sum(map(str.isalpha, beside)), sum(map(str.isdecimal, beside))
    is_digit = digits > letters or (digits == letters and glyph.kind == "digit")
    if read in "0oO":
        return "0" if is_digit else max("oO", key=glyph.own_chance)
    follows_small = 2 * sum(chr(code).islower() for code in before) >= len(rows)
    return "1" if is_digit else "l" if follows_small or read == "1" else read


def _has_a_square(glyph: Glyph, characters: Characters) -> bool:
    """Whether it takes as much room in its line as an ideograph."""
    before, own, after = characters.boxes.take(glyph.rows[0] + np.arange(-1, 2), 0, mode="clip")
    room = max(own[2] - own[0], after[0] - before[2])
    return bool(room > 0.7 * characters.sizes[glyph.rows[0]] / glyph.placing.scale)
