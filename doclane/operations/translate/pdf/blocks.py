"""Blocks: lines that wrap into one another, and so are translated and set as one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median
from typing import Literal

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.breaks import Breaks
from doclane.operations.translate.pdf.glyphs import Bar, Cover, Glyph
from doclane.operations.translate.pdf.inline import Atom, Piece, pieces_of
from doclane.operations.translate.pdf.lines import INITIAL_SIZE, SourceLine, usual_size
from doclane.operations.translate.pdf.regions import SourceRegion
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.validation import has_words
from doclane.pages.patterns import ends_sentence

Alignment = Literal["left", "centre", "right", "justified"]

# In ems.
FARTHEST_LINE = 2.6
LABEL_GAP = 0.2
USUAL_INDENT = 2
SAME_SIZE = 0.15  # as a share
SHORT_CELL = 3  # lines, which are one phrase however they are broken

_LABEL = re.compile(
    r"[•·▪■●○◦◆◇►▶➢✓*–—-]|\(?(\d{1,3}[a-z]?|[a-zA-Z]|[ivx]{1,4}|[IVX]{1,4})[.)]|\[\d+\]"
)
_NUMBER = re.compile(r"\d{1,3}[a-z]?(\.\d+)*\.?|[a-z]")


@dataclass(slots=True, eq=False)
class SourceBlock:
    """Its geometry is in the frame where its text is upright."""

    region: SourceRegion
    page: int
    turns: int
    lines: list[SourceLine]
    pieces: list[list[Piece]]  # by line; a scan's text is all one
    label: Atom | None = None  # a bullet or number, which keeps its place beside the first line
    initial: Glyph | None = None  # a drop capital, which is read with the first word
    decorations: list[Bar] = field(default_factory=list)  # underlines, strikes and shading
    cover: Cover | None = None  # if it is print in a picture
    stays: bool = False  # print that bends or has a fraction; its translation goes to a note
    alignment: Alignment = "left"
    bounds: tuple[float, float] = (0, 0)  # the left and right of its column or cell
    held: list[Box] = field(default_factory=list)  # what it takes of the page's space

    @property
    def glyphs(self) -> list[Glyph]:
        return [
            *(glyph for line in self.lines for glyph in line.glyphs),
            *filter(None, [self.initial]),
        ]

    @property
    def source_glyphs(self) -> list[Glyph]:
        """All that leave the page's content when it is translated."""
        label, layer = (
            self.label.glyphs if self.label else (),
            self.cover.layer if self.cover else (),
        )
        return [twin for own in (*self.glyphs, *label, *layer) for twin in (own, *own.twins)]

    @property
    def atoms(self) -> list[Atom]:
        return [piece for pieces in self.pieces for piece in pieces if isinstance(piece, Atom)]

    @property
    def has_prose(self) -> bool:
        return is_prose([piece for pieces in self.pieces for piece in pieces])

    @property
    def in_table(self) -> bool:
        return self.region.kind in ("cell", "table")

    @property
    def size(self) -> float:
        return median(line.size for line in self.lines)

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)

    @property
    def boxes(self) -> list[Box]:
        beside = (part.box for part in (self.label, self.initial) if part)
        return [*(box for line in self.lines for box in line.boxes), *beside]

    @property
    def leading(self) -> float | None:
        """In ems."""
        steps = [b.baseline - a.baseline for a, b in pairwise(self.lines)]
        return median(steps) / self.size if steps else None

    @property
    def serif(self) -> bool:
        votes = Counter(g.font.serif for g in self.glyphs if g.text.isalpha() and not g.math)
        return votes[True] >= votes[False]


def is_prose(pieces: Sequence[Piece]) -> bool:
    return has_words("".join(p.text if isinstance(p, Text) else " " for p in pieces))


def find_blocks(
    region: SourceRegion,
    page: int,
    lines: list[SourceLine],
    body_font: str,
    graphics: Space,
    rows: Sequence[float],
) -> list[SourceBlock]:
    """`rows` are the baselines of numbers beside the region, each in a row of its own."""
    blocks: list[SourceBlock] = []
    breaks = Breaks(region, lines)
    for line in lines:
        pieces = pieces_of(line, body_font)
        above = _block_above(line, blocks)
        new_row = not line.text[0].islower() and any(abs(y - line.baseline) < 1 for y in rows)
        if above and not new_row and _runs_on(above, line, pieces, lines, graphics, breaks):
            above.lines.append(line)
            above.pieces.append(pieces)
        else:
            blocks.append(SourceBlock(region, page, line.glyphs[0].turns or 0, [line], [pieces]))
    for block in blocks:
        _part_label(block, body_font)
    return blocks


def _block_above(line: SourceLine, blocks: list[SourceBlock]) -> SourceBlock | None:
    # A last word or character may be narrower than the indent of the line above it.
    goes_on = is_cjk(line.text) or (line.text[:2].isalpha() and line.text[0].islower())
    indent = goes_on * USUAL_INDENT * line.size
    near = [
        block
        for block in blocks[-24:]
        if 0.5 < (line.baseline - block.lines[-1].baseline) / line.size < FARTHEST_LINE
        and block.left - indent * (len(block.lines) == 1) < line.right
        and line.left < block.right
    ]
    return max(near, key=lambda block: block.lines[-1].baseline, default=None)


def _runs_on(
    block: SourceBlock,
    line: SourceLine,
    pieces: list[Piece],
    lines: list[SourceLine],
    graphics: Space,
    breaks: Breaks,
) -> bool:
    """Whether it is in the block's paragraph, and nothing keeps it from being set with it."""
    last = block.lines[-1]
    if last.leader or _is_numbered(line) or _has_rule_between(last, line, graphics):
        return False
    if not line.text[0].islower() and _is_in_a_row(last, lines) and _is_in_a_row(line, lines):
        return False
    if is_prose(pieces) and not (_has_size(line, last.size) or _has_size(last, line.size)):
        return False
    return not (_is_displayed(block, line, pieces, lines) or breaks.parts(last, line))


def _has_rule_between(last: SourceLine, line: SourceLine, graphics: Space) -> bool:
    left, right = max(last.left, line.left), min(last.right, line.right)
    between = Box(left, last.baseline + 0.3 * line.size, right, line.baseline - 0.7 * line.size)
    return graphics.taken_share(between) > 0.9 and graphics.taken_share(line.core) < 0.5


def _is_displayed(
    block: SourceBlock, line: SourceLine, pieces: list[Piece], lines: list[SourceLine]
) -> bool:
    """Whether the line or the block is a formula on a line of its own, which stays where it is."""
    worded = (is_prose(pieces), any(map(is_prose, block.pieces)))
    if all(worded) or not any(worded):
        return not any(worded)
    is_phrase = block.region.kind == "cell" and len(lines) <= SHORT_CELL
    if is_phrase and any(map(str.isalnum, line.text)):
        return False
    last = block.lines[-1]
    flush = abs(line.left - block.left) < line.size and last.right - last.left > 4 * line.size
    return not flush or ends_sentence(last.text) or not _is_full(last, line, lines)


def _is_in_a_row(line: SourceLine, lines: list[SourceLine]) -> bool:
    """Something else stands before it, such as its number in a form."""
    return any(o.right <= line.left and abs(o.baseline - line.baseline) < 1 for o in lines)


def _has_size(line: SourceLine, size: float) -> bool:
    """Its usual size may be another, as where most of it is in small capitals."""
    return any(abs(g.size - size) <= SAME_SIZE * size for g in line.glyphs if g.text.isalpha())


def _is_numbered(line: SourceLine) -> bool:
    """A number that is set off from its text, by a tab or by its weight."""
    count = line.first_word
    label, rest = line.glyphs[:count], line.glyphs[count:]
    if not rest or not _NUMBER.fullmatch("".join(glyph.text for glyph in label)):
        return False
    gaps = [b.left - a.right for a, b in pairwise(rest)]
    tab = max(3 * LABEL_GAP * line.size, 1.3 * max(gaps, default=0))
    gap = rest[0].left - label[-1].right
    lettered = label[0].bold and label[-1].text.isalpha() and gap > 2 * LABEL_GAP * line.size
    return gap > tab or lettered or label[0].bold > rest[0].bold


def _is_full(last: SourceLine, line: SourceLine, lines: list[SourceLine]) -> bool:
    """Whether the next line's first word would not have fitted on the last."""
    beside = [o.left for o in lines if o.baseline == last.baseline and o.left > last.right]
    limit = min(beside, default=float("inf"))
    edge = max(o.right for o in lines if o.left < last.right and o.right <= limit)
    word = 1 if is_cjk(line.text) else line.first_word
    width = line.glyphs[word - 1].right - line.left
    return last.right + width + line.size / 2 > edge


def _part_label(block: SourceBlock, body_font: str) -> None:
    line = block.lines[0]
    count = line.first_word
    label, rest = line.glyphs[:count], line.glyphs[count:]
    if not rest or count > 10:
        return
    text = "".join(glyph.text for glyph in label)
    gap = (rest[0].left - label[-1].right) / line.size
    hangs = len(block.lines) > 1 and abs(block.lines[1].left - rest[0].left) < 1
    symbol = count == 1 and not text.isalnum() and isinstance(block.pieces[0][0], Atom)
    listed = block.region.kind == "list_item"
    if gap < LABEL_GAP or not (
        (_LABEL.fullmatch(text) and (listed or hangs or gap > 3 * LABEL_GAP))
        or ((symbol or _NUMBER.fullmatch(text)) and (hangs or gap > 3 * LABEL_GAP))
        or _is_numbered(line)
        or (block.region.kind == "heading" and "." in text and _NUMBER.fullmatch(text))
    ):
        return
    block.label = Atom(label, line.baseline)
    block.lines[0] = replace(line, glyphs=rest, size=usual_size(rest))
    block.pieces[0] = pieces_of(block.lines[0], body_font)


def claim_initials(blocks: Sequence[SourceBlock], loose: Sequence[Glyph]) -> None:
    capitals = [glyph for glyph in loose if glyph.text.isupper() and not glyph.math]
    for block in (block for block in blocks if len(block.lines) > 1):
        line, first = block.lines[0], block.pieces[0][0]
        for glyph in capitals:
            if (
                isinstance(first, Text)
                and glyph.turns == block.turns
                and glyph.size > INITIAL_SIZE * line.size
                and abs(line.left - glyph.right) < line.size
                and glyph.box.top < line.baseline < glyph.baseline - line.size / 2
            ):
                block.initial = glyph
                block.pieces[0][0] = Text(glyph.text + first.text, first.style)
