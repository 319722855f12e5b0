"""Tell which thin bars belong to text: underlines, strikes, and the bars of fractions and roots."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.geometry import placed
from doclane.operations.translate.pdf.glyphs import Bar
from doclane.operations.translate.pdf.inline import Atom
from doclane.operations.translate.pdf.lines import SourceLine

# In ems.
UNDERLINE_DEPTH = 0.28
STRIKE_HEIGHT = 0.5
OVERHANG = 0.3


class Bars:
    """Those of one frame. Each is given out once."""

    def __init__(self, bars: Sequence[Bar], frame: Frame) -> None:
        self._matrix = matrix = frame.matrix
        self._boxes = {bar: placed(bar.box, matrix) for bar in bars}
        self._bars = sorted(self._boxes, key=self._height)
        self._given: set[Bar] = set()

    def box(self, bar: Bar) -> Box:
        return self._boxes[bar]

    def decorations(self, line: SourceLine) -> list[Bar]:
        """Underlines and strikes, whose glyphs it marks. Unlike a rule, they end with words."""
        slack = OVERHANG * line.size
        top = line.baseline - STRIKE_HEIGHT * line.size
        depth = line.baseline + UNDERLINE_DEPTH * line.size
        found = []
        for bar in self._inside(Box(line.left - slack / 3, top, line.right + slack, depth)):
            left, _, right, _ = self._boxes[bar]
            over = [glyph for glyph in line.glyphs if left < glyph.centre[0] < right]
            if not (over and self._is_level(bar)) or any(glyph.math for glyph in over):
                continue
            struck = self._height(bar) < line.baseline
            if struck and any(abs(glyph.baseline - line.baseline) > slack / 3 for glyph in over):
                continue  # a fraction's
            if over[0].left - left < slack and right - over[-1].right < 2 * slack:
                found.append(bar)
                for glyph in over:
                    glyph.struck |= struck
                    glyph.underlined |= not struck
        self._given.update(found)
        return found

    def give_to(self, atom: Atom) -> None:
        """Its bars, and in a formula also the roots and brackets that are drawn as paths."""
        formulas = {glyph.formula.ink for glyph in atom.glyphs if glyph.formula}
        left, top, right, bottom = Box.around([atom.box, *formulas])
        slack = OVERHANG * max(glyph.size for glyph in atom.glyphs)
        found = self._inside(Box(left - slack, top - slack, right + slack, bottom + slack / 2))
        found = [
            bar
            for bar in found
            if self._is_level(bar) or any(ink.encloses(self._boxes[bar], slack) for ink in formulas)
        ]
        self._given.update(found)
        atom.bars, atom.frame = [(bar, self._boxes[bar]) for bar in found], self._matrix

    def _is_level(self, bar: Bar) -> bool:
        return bar.path is None and self._boxes[bar].width > self._boxes[bar].height

    def _inside(self, box: Box) -> list[Bar]:
        first = bisect_left(self._bars, box.top, key=self._height)
        return [
            bar
            for bar in self._bars[first : bisect_right(self._bars, box.bottom, key=self._height)]
            if box.left <= self._boxes[bar].left and self._boxes[bar].right <= box.right
            if bar not in self._given
        ]

    def _height(self, bar: Bar) -> float:
        return (self._boxes[bar].top + self._boxes[bar].bottom) / 2
