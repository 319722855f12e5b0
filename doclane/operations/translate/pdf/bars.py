"""Tell which paths belong to text: underlines, strikes, shading, and the parts of formulas."""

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
SHADE_HEIGHTS = (0.8, 1.8)
SHADE_OVERHANG = 0.35  # a space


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
        found += self._shades(line)
        self._given.update(found)
        return found

    def _shades(self, line: SourceLine) -> list[Bar]:
        """Filled boxes behind some words. That of a cell or a paragraph is wider than they are."""
        size, found = line.size, []
        around = Box(line.left - size, line.baseline - 0.7 * size, line.right + size, line.baseline)
        for bar in filter(_is_filled_box, self._inside(around)):
            left, _, right, _ = box = self._boxes[bar]
            over = [glyph for glyph in line.glyphs if left < glyph.centre[0] < right]
            if not over or not SHADE_HEIGHTS[0] < box.height / size < SHADE_HEIGHTS[1]:
                continue
            ends = over[0].left - left, right - over[-1].right
            if max(map(abs, ends)) < SHADE_OVERHANG * size and not self._is_stacked(bar):
                found.append(bar)
                for glyph in over:
                    glyph.shade = bar.paint
        return found

    def _is_stacked(self, bar: Bar) -> bool:
        """A paragraph's shading is drawn a line at a time."""
        box = self._boxes[bar]
        near = box._replace(top=box.top - box.height, bottom=box.bottom + box.height)
        return any(
            other is not bar and abs(self._boxes[other].width - box.width) < 1
            for other in filter(_is_filled_box, self._inside(near.padded(1)))
        )

    def give_to(self, atom: Atom, line: SourceLine) -> None:
        """Its bars, and also the roots, brackets and signs that are drawn as paths."""
        formulas = {glyph.formula.ink for glyph in atom.glyphs if glyph.formula}
        left, top, right, bottom = Box.around([atom.box, *formulas])
        slack = OVERHANG * max(glyph.size for glyph in atom.glyphs)
        found = self._inside(Box(left - slack, top - slack, right + slack, bottom + slack / 2))
        found = [
            bar
            for bar in found
            if self._is_level(bar) or any(ink.encloses(self._boxes[bar], slack) for ink in formulas)
        ]
        found += [bar for bar in self._signs_beside(atom, line) if bar not in found]
        self._given.update(found)
        atom.bars, atom.frame = [(bar, self._boxes[bar]) for bar in found], self._matrix

    def _signs_beside(self, atom: Atom, line: SourceLine) -> list[Bar]:
        """Paths that stand in the line as a glyph would, between the words on either side."""
        own = set(atom.glyphs)
        first, last = atom.glyphs[0].left, atom.glyphs[-1].right
        words = [glyph for glyph in line.glyphs if glyph not in own]
        left = max((g.right for g in words if g.left < first), default=first)
        right = min((g.left for g in words if g.right > last), default=last)
        room = Box(left, line.baseline - line.size, right, line.baseline + 0.4 * line.size)
        return [
            bar
            for bar in self._inside(room)
            if bar.path and room.encloses(box := self._boxes[bar])
            if not any(box.left < glyph.centre[0] < box.right for glyph in atom.glyphs)
        ]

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


def _is_filled_box(bar: Bar) -> bool:
    """In a colour that shows on paper."""
    if not bar.path or bar.path.operator not in ("f", "F", "f*"):
        return False
    is_white = set(bar.paint.values) == {0.0 if len(bar.paint.values) == 4 else 1.0}
    steps = "".join(str(step.operator) for step in bar.path.steps).rstrip("h")
    return not is_white and steps in ("re", "mlll", "mllll")
