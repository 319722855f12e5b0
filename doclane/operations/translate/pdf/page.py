"""One page, ready to be set: its blocks, its free space and what is left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.geometry import placed, rotation
from doclane.operations.translate.pdf.glyphs import Content, Glyph, Link
from doclane.operations.translate.pdf.lie import LEVEL, Lie
from doclane.operations.translate.pdf.regions import SourceRegion, TableRow
from doclane.operations.translate.pdf.space import Space


@dataclass(slots=True)
class SourcePage:
    """A source page with its blocks and its free space."""

    number: int
    frame: Frame  # a viewer's
    content: Content
    space: Space
    shades: Sequence[int]  # of the paper, from 0 to 255, in equal bands from the top
    blocks: list[SourceBlock] = field(default_factory=list)
    left_alone: list[tuple[str, str, Box]] = field(default_factory=list)  # reason, text, box
    unplaced: list[SourceRegion] = field(default_factory=list)  # print with no box of its own
    figures: list[Box] = field(default_factory=list)  # and displayed formulas
    pictures: list[Box] = field(default_factory=list)  # of which no text is known
    missed: list[Box] = field(default_factory=list)  # print that no text accounts for
    linked: dict[Link, list[Glyph]] = field(default_factory=dict)
    numbered_rows: dict[TableRow, list[float]] = field(default_factory=dict)
    is_scan: bool = False
    lie: Lie = LEVEL  # of a scan's print; its blocks are measured along it

    def frame_of(self, turns: int) -> Frame:
        return Frame(self.frame.crop, turns)

    def as_viewed(self, box: Box, turns: int, lie: Lie = LEVEL) -> Box:
        frame, (skew, bend) = self.frame_of(turns), lie
        box = bend.bent_box(box) if bend else box
        return frame.turn_box(placed(box, rotation(skew, frame.size)) if skew else box, self.frame)

    def as_measured(self, box: Box) -> Box:
        """A viewer's box among the print of a scan, but still in the viewer's frame."""
        skew, bend = self.lie
        box = placed(box, rotation(-skew, self.frame.size)) if skew else box
        if bend:
            frame = self.frame_of(next((b.turns for b in self.blocks if b.cover), self.frame.turns))
            box = frame.turn_box(bend.flat_box(self.frame.turn_box(box, frame)), self.frame)
        return box

    def lie_of(self, block: SourceBlock) -> Lie:
        return self.lie if block.cover else LEVEL

    def space_of(self, turns: int) -> Space:
        return self.space.turned(turns - self.frame.turns)
