"""What the glyphs of a document's fonts look like. Each is drawn and judged once."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from doclane.engines.glyphs.shapes import Shape, Singles, likelihoods, likeness, shape_of
from doclane.engines.pdfium.glyphs import Cutter, Pen, PlacedGlyph
from doclane.engines.pdfium.native import handle_of
from doclane.engines.pdfium.source import PdfSource
from doclane.engines.pdfium.substitutes import cjk_font_path

MAX_OPEN_FONTS = 100
SCRIPT_TO_TEXT = 1.45
MODEL_EM = 32  # pixels


class Key(NamedTuple):
    """How to ask a font for a glyph: by the character that it claims, or else by its code."""

    code: int
    unmapped: bool


class Placing(NamedTuple):
    """What brings a font's glyphs upright, to their true size and onto the baseline."""

    flipped: bool = False
    scale: float = 1
    lift: float = 0  # ems
    is_loose: bool = False  # the scale is a guess, and the origin may be anywhere


class Ink(NamedTuple):
    """A glyph as its font holds it, and the width and height that the font states for it."""

    shape: Shape
    stated: tuple[float, float]


class Font:
    """An embedded font, with what has been learnt of its glyphs. None of it depends on a page."""

    def __init__(self, pen: Pen | Cutter) -> None:
        self.pen = pen
        self.agrees: dict[tuple[object, ...], bool] = {}  # by key, claim, width and flip
        self.vouched: set[int] = set()  # letters that stand in English words
        self.drawn: set[int] = set()  # and those that did not
        self._inks: dict[Key, Ink | None] = {}
        self._chances: dict[tuple[Key, Placing], Singles] = {}

    def ink(self, key: Key) -> Ink | None:
        if key not in self._inks:
            self._inks[key] = None
            if drawing := self.pen.draw(*key):
                left, bottom, right, top = drawing.bounds
                if shape := shape_of(drawing.picture, left, top, drawing.scale):
                    self._inks[key] = Ink(shape, (right - left, top - bottom))
        return self._inks[key]

    def shape(self, key: Key, placing: Placing) -> Shape:
        ink = self.ink(key)
        assert ink
        shape = ink.shape.scaled(placing.scale)
        if placing.flipped:
            shape = shape._replace(pixels=shape.pixels[::-1], bottom=-shape.bottom - shape.height)
        return shape._replace(bottom=shape.bottom + placing.lift)

    def chances(self, keys: Sequence[Key], placing: Placing) -> list[Singles]:
        """For each glyph, which must have ink: how likely each character of the alphabet is."""
        if new := [key for key in keys if (key, placing) not in self._chances]:
            shapes = [self.shape(key, placing) for key in new]
            rows = _likelihoods_anywhere(shapes) if placing.is_loose else likelihoods(shapes)
            self._chances |= {(key, placing): row for key, row in zip(new, rows, strict=True)}
        return [self._chances[key, placing] for key in keys]


class OpenFonts:
    """The fonts met so far, by their address in PDFium."""

    def __init__(self, source: PdfSource) -> None:
        self._source = source
        self._fonts: dict[int, Font] = {}

    def __getitem__(self, address: int) -> Font:
        if address not in self._fonts:
            if not self._fonts:
                self._source.while_open.callback(self._close)
            self._fonts[address] = Font(Pen(handle_of(self._source.pdf), address))
        return self._fonts[address]

    def cut_out(self, glyphs: Sequence[PlacedGlyph]) -> Font:
        """A font for one page alone, in which the glyphs have their places for codes."""
        return Font(Cutter(handle_of(self._source.pdf), glyphs))

    def trim(self) -> None:
        """To be called between pages: some files have new fonts for each."""
        if len(self._fonts) > MAX_OPEN_FONTS:
            self._close()

    def _close(self) -> None:
        while self._fonts:
            self._fonts.popitem()[1].pen.close()


def _likelihoods_anywhere(shapes: Sequence[Shape]) -> Singles:
    """Tries each shape on the baseline, below it and on the axis of formulas, in two sizes."""
    tried = [
        sized._replace(bottom=bottom)
        for shape in shapes
        for sized in (shape, shape.scaled(SCRIPT_TO_TEXT))
        for bottom in (0, -0.21, 0.25 - sized.height / 2)
    ]
    chances = likelihoods(tried).reshape(len(shapes), 6, -1)
    chances[:, :, 0] = chances[:, :, 0].min(axis=1, keepdims=True)  # a wrong place looks foreign
    weighted = (chances * np.array([3, 2, 3, 1, 1, 1], np.float32)[:, None]).sum(axis=1)
    shares: Singles = weighted / weighted.sum(axis=1, keepdims=True)
    return shares


def likeness_to_ideographs(shapes: Sequence[Shape], characters: Sequence[str]) -> Singles:
    """How like each shape is to a Chinese, Japanese or Korean character, from -1 to 1."""
    if not shapes:
        return np.empty(0, np.float32)
    models = [_model_shape(c) or shape for c, shape in zip(characters, shapes, strict=True)]
    return likeness(shapes, models)


@lru_cache(4096)
def _model_shape(character: str) -> Shape | None:
    picture = Image.new("L", (MODEL_EM + 4, MODEL_EM + 4))
    ImageDraw.Draw(picture).text((2, MODEL_EM - 2), character, 255, _model_font(), "ls")
    return shape_of(picture, 0, 1, MODEL_EM)


@cache
def _model_font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(cjk_font_path(), MODEL_EM, layout_engine=ImageFont.Layout.BASIC)
