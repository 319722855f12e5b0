"""Ask page analysis which of a region's lines start a paragraph."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from doclane.operations.translate.pdf.glyphs import LATIN_EXTENT, Glyph
from doclane.operations.translate.pdf.lines import SourceLine
from doclane.operations.translate.pdf.regions import SourceRegion
from doclane.pages.content import Run, Style
from doclane.pages.lines import Line
from doclane.pages.paragraphs import break_chances, widest_leading
from doclane.pages.stacks import stack_lines

# Page analysis made each of these of one paragraph, and it saw the whole page.
_ONE_PARAGRAPH = frozenset({"paragraph", "list_item", "title", "heading", "caption", "footnote"})
SURE = 0.7  # a phrase that is cut in two is translated worse than two that are joined


class Breaks:
    """The paragraph breaks in one region."""

    def __init__(self, region: SourceRegion, lines: Sequence[SourceLine]) -> None:
        self._is_one = region.kind in _ONE_PARAGRAPH or len(lines) < 2
        if self._is_one:
            return
        self._lines = {line: _for_analysis(line, order) for order, line in enumerate(lines)}
        printed = list(self._lines.values())
        stacks = stack_lines(printed, widest_leading(printed))
        pairs = [pair for stack in stacks for pair in pairwise(stack)]
        self._chances = dict(zip(pairs, break_chances(stacks, in_cell=True), strict=True))

    def parts(self, above: SourceLine, line: SourceLine) -> bool:
        if self._is_one:
            return False
        pair = self._lines[above], self._lines[line]
        chance = self._chances.get(pair)
        return (break_chances([pair], in_cell=True)[0] if chance is None else chance) > SURE


def _for_analysis(line: SourceLine, order: int) -> Line:
    ascent, descent = LATIN_EXTENT
    spaced = zip(line.glyphs, [*line.spaces[1:], False], strict=True)
    runs = []
    for (style, size), group in groupby(spaced, lambda entry: _looks(entry[0])):
        glyphs, spaces = zip(*group, strict=True)
        text = "".join(g.text + " " * space for g, space in zip(glyphs, spaces, strict=True))
        baseline = glyphs[0].baseline
        box = glyphs[0].left, baseline - ascent * size, glyphs[-1].right, baseline + descent * size
        runs.append(Run(text, *box, size, style))
    return Line(runs, order)


def _looks(glyph: Glyph) -> tuple[Style, float]:
    font = glyph.font
    style = Style(font.name or "unnamed", glyph.bold, font.italic, font.mono, font.math)
    return style, round(glyph.size, 1) or 1
