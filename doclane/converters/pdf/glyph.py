"""One glyph of a font: the character that it claims to be, and what its shape says of that."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

import numpy as np

from doclane.converters.pdf.glyph_shapes import Font, Key, Placing, likeness_to_ideographs
from doclane.converters.pdf.legibility import UNKNOWN
from doclane.engines.glyphs.alphabet import ALPHABET, OTHER, PRIORS, look_alikes
from doclane.engines.glyphs.shapes import Shape, Singles
from doclane.engines.pdfium.native import Ints

SURE = 0.9  # of what a glyph shows
RULED_OUT = 0.01  # the chance left to its claim
UNLIKELY = 0.3
LEAST_BORDER = 10  # glyphs in a row
UNLIKE = 0.58  # likeness to an ideograph: 0.9 is usual for the same one, and 0.5 for another

Kind = Literal["digit", "letter", "ideograph", "foreign", "sign", "unknown"]

_IDEOGRAPH = re.compile("[\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3]")
_STROKES_AND_RINGS = "lIij1oO0"  # every script has such shapes


@dataclass(eq=False)
class Glyph:
    """One glyph of a font, as a page uses it."""

    font: Font
    key: Key
    placing: Placing
    claim: str  # U+FFFD if there is none
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # of the page's characters
    likeness: float = 1  # to its claim, if that is an ideograph

    @property
    def shape(self) -> Shape:
        return self.font.shape(self.key, self.placing)

    @cached_property
    def chances(self) -> Singles:
        return self.font.chances([self.key], self.placing)[0]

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

    @property
    def is_border(self) -> bool:
        """Founder's systems make one of a small picture, which claims to be a rare character."""
        is_repeated = int(np.count_nonzero(np.diff(self.rows) == 1)) >= LEAST_BORDER
        return is_repeated and self.kind == "ideograph" and self.is_contradicted

    def chance_of(self, character: str) -> float:
        """That it shows this character, or one that looks alike."""
        return float(self.chances[list(look_alikes(character) or (0,))].sum())

    def own_chance(self, character: str) -> float:
        place = ALPHABET.find(character)
        return float(self.chances[place]) if place > 0 else 0

    @property
    def is_unlikely(self) -> bool:
        if self.kind == "ideograph":
            return self.likeness < (UNLIKE + 1) / 2
        return self.chance_of(self.claim) < UNLIKELY

    @property
    def is_contradicted(self) -> bool:
        kind = self.kind
        if kind == "ideograph":
            # Stretched to a square, a bar is like nothing else, nor like another font's bar.
            is_bar = self.claim == "一" and self.shape.width > max(4 * self.shape.height, 0.6)
            return self.likeness < UNLIKE and not is_bar
        best = self.best
        if kind == "unknown" or best == self.claim or self.chance_of(best) < SURE:
            return False
        if kind == "foreign":
            return is_plain(best) and best not in _STROKES_AND_RINGS
        return self.chance_of(self.claim) < RULED_OUT


def judge(font: Font, claims: dict[Key, str], placing: Placing) -> list[Glyph]:
    """Those of the glyphs that have ink."""
    glyphs = [Glyph(font, key, placing, claim) for key, claim in claims.items() if font.ink(key)]
    wide = [glyph for glyph in glyphs if glyph.kind == "ideograph"]
    # All at once, which is quicker. Those of an ideograph are wanted only if it is in doubt.
    font.chances([glyph.key for glyph in glyphs if glyph.kind != "ideograph"], placing)
    found = likeness_to_ideographs([glyph.shape for glyph in wide], [glyph.claim for glyph in wide])
    for glyph, likeness in zip(wide, found.tolist(), strict=True):
        glyph.likeness = likeness
    return glyphs


@cache
def _kind(claim: str) -> Kind:
    if claim == chr(UNKNOWN) or "\ue000" <= claim <= "\uf8ff":
        return "unknown"
    if _IDEOGRAPH.match(claim):
        return "ideograph"
    if not look_alikes(claim):
        return "foreign"
    return "digit" if claim.isdecimal() else "letter" if claim.isalpha() else "sign"


def is_plain(character: str) -> bool:
    return character.isascii() and character.isalnum()
