"""One page, ready to be set: its blocks, its free space and what is left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.geometry import placed, rotation
from doclane.operations.translate.pdf.glyphs import Content, Glyph, Link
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
    missed: list[Box] = field(default_factory=list)  # print that no text accounts for
    linked: dict[Link, list[Glyph]] = field(default_factory=dict)
    numbered_rows: dict[TableRow, list[float]] = field(default_factory=dict)
    skew: float = 0  # of a scan's print, in degrees clockwise; its blocks are measured along it

    def frame_of(self, turns: int) -> Frame:
        return Frame(self.frame.crop, turns)

    def as_viewed(self, box: Box, turns: int, skew: float = 0) -> Box:
        frame = self.frame_of(turns)
        return frame.turn_box(placed(box, rotation(skew, frame.size)) if skew else box, self.frame)

    def skew_of(self, block: SourceBlock) -> float:
        return self.skew if block.cover else 0

    def space_of(self, turns: int) -> Space:
        return self.space.turned(turns - self.frame.turns)
