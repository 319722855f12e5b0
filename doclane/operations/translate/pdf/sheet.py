"""One page, read and ready to be set: its blocks, its free space and what is left alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pikepdf

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.engines.pdfium.source import PdfSource
from doclane.operations.translate.pdf.alignment import align, cell_rooms
from doclane.operations.translate.pdf.annotations import annotation_boxes
from doclane.operations.translate.pdf.bars import Bars
from doclane.operations.translate.pdf.blocks import SourceBlock, claim_initials, find_blocks
from doclane.operations.translate.pdf.formulas import anchor_formulas
from doclane.operations.translate.pdf.geometry import placed
from doclane.operations.translate.pdf.glyphs import Content, Glyph, Link
from doclane.operations.translate.pdf.interpreter import Fonts, read_page
from doclane.operations.translate.pdf.lines import SourceLine, find_lines
from doclane.operations.translate.pdf.regions import (
    LEFT_ALONE,
    SourceRegion,
    TableRow,
    gather,
    numbered_rows,
)
from doclane.operations.translate.pdf.source_fonts import UNKNOWN
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.survey import Survey, measure_symbols, survey
from doclane.operations.translate.pdf.watermarks import watermarks

MOST_UNKNOWN = 0.5  # of a region's glyphs
LEAST_INK = 0.3  # of the width of hidden text, for there to be a picture of it

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2}")


@dataclass(slots=True)
class SourcePage:
    """A source page with its blocks and its free space."""

    number: int
    frame: Frame  # a viewer's
    content: Content
    space: Space
    blocks: list[SourceBlock] = field(default_factory=list)
    left_alone: list[tuple[str, str, Box]] = field(default_factory=list)  # reason, text, box
    pictured: list[SourceRegion] = field(
        default_factory=list
    )  # text that is no glyphs, as in a scan
    linked: dict[Link, list[Glyph]] = field(default_factory=dict)
    numbered_rows: dict[TableRow, list[float]] = field(default_factory=dict)

    def frame_of(self, turns: int) -> Frame:
        return Frame(self.frame.crop, turns)

    def as_viewed(self, box: Box, turns: int) -> Box:
        return self.frame_of(turns).turn_box(box, self.frame)

    def space_of(self, turns: int) -> Space:
        return self.space.turned(turns - self.frame.turns)


def read_sheet(
    source: PdfSource,
    page: pikepdf.Page,
    number: int,
    regions: Sequence[SourceRegion],
    fonts: Fonts,
) -> SourcePage:
    with source.page(number) as loaded:
        frame = Frame(loaded.get_bbox(), loaded.get_rotation() // 90)
        drawn = read_page(page, frame.crop, fonts)
        measure_symbols(loaded, frame, drawn.glyphs)
        seen = survey(loaded, frame)
    sheet = SourcePage(number, frame, drawn.content, seen.graphics)
    content = _without_watermarks(sheet, drawn.glyphs)
    visible = [glyph for glyph in content if glyph.visible]
    _mark_links(sheet, page, visible)
    anchor_formulas(visible)
    bars = {
        turns: Bars(drawn.bars, sheet.frame_of(turns)) for turns in {g.turns or 0 for g in visible}
    }
    names = Counter(g.font.name for g in visible if g.text.isalpha() and not g.font.math)
    body_font = max(names, key=names.__getitem__, default="")
    gathered = gather(content, regions, frame)
    sheet.numbered_rows = numbered_rows(gathered)
    for region, glyphs in gathered.items():
        shown = _read_region(sheet, region, [g for g in glyphs if g.visible], seen, bars, body_font)
        if shown or region is None or not region.text.strip() or region.kind in LEFT_ALONE:
            continue
        if region.kind == "table" and region.element.metadata.get("cells"):
            continue  # its cells speak for it
        if glyphs or not _is_covered(region, drawn.glyphs, frame):
            _account_for(sheet, page, region, bool(glyphs))
    _lay_out(sheet, page, visible, regions, bars)
    return sheet


def _without_watermarks(sheet: SourcePage, glyphs: list[Glyph]) -> list[Glyph]:
    marks = watermarks([glyph for glyph in glyphs if glyph.visible], sheet.frame)
    for mark in marks:
        _leave_glyphs(sheet, "watermark", mark)
    marked = {glyph for mark in marks for glyph in mark}
    return [glyph for glyph in glyphs if glyph not in marked]


def _leave_glyphs(sheet: SourcePage, reason: str, glyphs: list[Glyph]) -> None:
    text = "".join(" " * glyph.after_space + glyph.text for glyph in glyphs).strip()
    box = Box.around(sheet.as_viewed(glyph.box, glyph.turns or 0) for glyph in glyphs)
    sheet.left_alone.append((reason, text, box))


def _mark_links(sheet: SourcePage, page: pikepdf.Page, glyphs: Sequence[Glyph]) -> None:
    links = annotation_boxes(page, "/Link")
    for turns in {glyph.turns or 0 for glyph in glyphs} if links else ():
        matrix = sheet.frame_of(turns).matrix
        centres = [(glyph, *glyph.centre) for glyph in glyphs if glyph.turns == turns]
        for index, box in links:
            left, top, right, bottom = placed(box, matrix)
            for glyph, x, y in centres:
                if top <= y <= bottom and left <= x <= right:
                    glyph.link = Link(sheet.number, index)
                    sheet.linked.setdefault(glyph.link, []).append(glyph)


def _read_region(
    sheet: SourcePage,
    region: SourceRegion | None,
    glyphs: list[Glyph],
    seen: Survey,
    bars: dict[int, Bars],
    body_font: str,
) -> bool:
    """Whether the region has glyphs that can be seen and read."""
    shown = False
    for turns in dict.fromkeys(glyph.turns for glyph in glyphs):
        group = [glyph for glyph in glyphs if glyph.turns == turns]
        graphics, ink = (space.turned((turns or 0) - sheet.frame.turns) for space in seen)
        if turns is None:
            _leave_glyphs(sheet, LEFT_ALONE.get(region.kind if region else "", "rotated"), group)
            shown = True
            continue
        lines = find_lines(group, graphics)
        reasons = {line: _why_left(line, region, ink) for line in lines}
        for why, run in groupby(lines, reasons.get):
            if why:
                _leave(sheet, why, list(run), turns)
        lines = [line for line in lines if not reasons[line]]
        shown |= "right_to_left" in reasons.values()
        if region is None or not lines:
            continue
        if sum(g.text == UNKNOWN and not g.font.math for g in group) > MOST_UNKNOWN * len(group):
            continue
        shown = True
        drawn = {line.glyphs[-1]: bars[turns].decorations(line) for line in lines}
        rows = sheet.numbered_rows.get((id(region.element), region.row), ())
        for block in find_blocks(region, sheet.number, lines, body_font, graphics, rows):
            block.decorations = [bar for line in block.lines for bar in drawn[line.glyphs[-1]]]
            sheet.blocks.append(block)
    return shown


def _is_covered(region: SourceRegion, glyphs: Sequence[Glyph], frame: Frame) -> bool:
    """Its glyphs are there, and went to a region that overlaps it."""
    return any(g.turns in (frame.turns, None) and region.box.holds_point(*g.centre) for g in glyphs)


def _why_left(line: SourceLine, region: SourceRegion | None, ink: Space) -> str | None:
    if ink.is_free(line.box):  # covered, in a hidden layer or in the colour of the paper
        return "invisible"
    if _RIGHT_TO_LEFT.search(line.text):  # its glyphs are not in the order of its words
        return "right_to_left"
    return LEFT_ALONE.get(region.kind) if region else "not_analysed"


def _leave(sheet: SourcePage, reason: str, lines: list[SourceLine], turns: int) -> None:
    box = sheet.as_viewed(Box.around(line.box for line in lines), turns)
    # The letters of a formula's fonts are no words, and many have no true Unicode.
    words = (
        " " * s + g.text
        for line in lines
        for g, s in zip(line.glyphs, (True, *line.spaces[1:]), strict=True)
        if not g.font.math
    )
    sheet.left_alone.append((reason, "".join(words).strip(), box))


def _account_for(
    sheet: SourcePage, page: pikepdf.Page, region: SourceRegion, has_glyphs: bool
) -> None:
    """For text that the analysis found and no visible glyph shows."""
    inked = sheet.space.taken_share(region.box) > LEAST_INK
    if "confidence" in region.element.metadata or (has_glyphs and inked):
        sheet.pictured.append(region)
    elif not has_glyphs:
        boxes = (annotation_boxes(page, subtype) for subtype in ("/Widget", "/FreeText", "/Text"))
        x, y = (region.box.left + region.box.right) / 2, (region.box.top + region.box.bottom) / 2
        noted = any(placed(b, sheet.frame.matrix).holds_point(x, y) for bs in boxes for _, b in bs)
        reason = "annotation" if noted or region.kind == "comment" else "unreadable"
        sheet.left_alone.append((reason, region.text, region.box))


def _lay_out(
    sheet: SourcePage,
    page: pikepdf.Page,
    glyphs: Sequence[Glyph],
    regions: Sequence[SourceRegion],
    bars: dict[int, Bars],
) -> None:
    for block in sheet.blocks:
        _clear_behind(block, sheet.space_of(block.turns), bars[block.turns])
    graphics = sheet.space.copy()
    spaces = [sheet.space_of(turns) for turns in range(4)]
    owned: set[Glyph] = set()
    for block in sheet.blocks:
        own = [*block.glyphs, *(block.label.glyphs if block.label else ())]
        owned.update(own, (twin for glyph in own for twin in glyph.twins))
    claim_initials(sheet.blocks, [glyph for glyph in glyphs if glyph not in owned])
    owned.update(block.initial for block in sheet.blocks if block.initial)
    hidden = [box for reason, _, box in sheet.left_alone if reason == "invisible"]
    for glyph in (glyph for glyph in glyphs if glyph not in owned):
        if glyph.turns != sheet.frame.turns or not any(
            b.holds_point(*glyph.centre) for b in hidden
        ):
            spaces[glyph.turns or 0].take(glyph.box)
    _take_figures_and_fields(sheet, page, regions)
    for block in sheet.blocks:
        block.held = block.boxes
        for box in block.held:
            spaces[block.turns].take(box)
    for turns in {block.turns for block in sheet.blocks}:
        blocks = [block for block in sheet.blocks if block.turns == turns]
        rooms = cell_rooms(blocks, regions, sheet.frame)
        align(blocks, graphics.turned(turns - sheet.frame.turns), spaces[turns].extent(), rooms)


def _clear_behind(block: SourceBlock, space: Space, bars: Bars) -> None:
    """Bars that move with the text are no obstacle, nor is a picture that it was printed on."""
    for atom in block.atoms:
        atom.bars = bars.within(atom)
    moving = [box for atom in block.atoms for _, box in atom.bars]
    for left, top, right, bottom in [*moving, *map(bars.box, block.decorations)]:
        space.clear(Box(left - 1, top - 0.75, right + 1, bottom + 0.75))
    for line in block.lines:
        left, top, right, bottom = line.core
        if not space.is_free(Box(left + 1, top, right - 1, bottom)):
            size = line.size
            space.clear(Box(left - 1, top - 0.45 * size, right + 1, bottom + 0.45 * size))


def _take_figures_and_fields(
    sheet: SourcePage, page: pikepdf.Page, regions: Sequence[SourceRegion]
) -> None:
    """Their blank parts are not free, but for where there was text on them already."""
    boxes = [region.box for region in regions if LEFT_ALONE.get(region.kind) == "figure"]
    boxes += [placed(box, sheet.frame.matrix) for _, box in annotation_boxes(page, "/Widget")]
    if not boxes:
        return
    covered = sheet.space.blank()
    for box in boxes:
        covered.take(box)
    for block in sheet.blocks:
        for line in block.lines:
            left, top, right, bottom = line.box
            spare = 0.15 * line.size
            covered.clear(
                sheet.as_viewed(Box(left, top - spare, right, bottom + spare), block.turns)
            )
    sheet.space.take_all(covered)
