"""Read one page, and sort what it shows into blocks and what is left alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

import pikepdf
import pypdfium2 as pdfium

from doclane.converters.common.insets import PRINT_ROLE
from doclane.converters.pdf.text_layer import TextReader
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame
from doclane.engines.pdfium.source import PdfSource
from doclane.operations.translate.pdf.alignment import align, cell_rooms
from doclane.operations.translate.pdf.annotations import FOLLOW_WORDS, annotation_boxes
from doclane.operations.translate.pdf.bars import Bars
from doclane.operations.translate.pdf.blocks import SourceBlock, claim_initials, find_blocks
from doclane.operations.translate.pdf.formulas import anchor_formulas
from doclane.operations.translate.pdf.geometry import placed
from doclane.operations.translate.pdf.glyphs import Bar, Glyph, Link
from doclane.operations.translate.pdf.inline import Atom
from doclane.operations.translate.pdf.interpreter import Fonts, read_page
from doclane.operations.translate.pdf.lines import SourceLine, find_lines
from doclane.operations.translate.pdf.mended import mend_glyphs
from doclane.operations.translate.pdf.page import SourcePage
from doclane.operations.translate.pdf.regions import LEFT_ALONE, SourceRegion, gather, numbered_rows
from doclane.operations.translate.pdf.run_ins import with_run_ins_joined
from doclane.operations.translate.pdf.scans.formulas import as_prose, formula_pieces
from doclane.operations.translate.pdf.source_fonts import UNKNOWN
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.survey import Survey, measure_symbols, survey
from doclane.operations.translate.pdf.unseen import hide_blacked_out, without_strays
from doclane.operations.translate.pdf.watermarks import watermarks

MOST_UNKNOWN = 0.5  # of a region's glyphs
LEAST_INK = 0.3  # of the width of hidden text, for there to be a picture of it
MOST_SPARE = 1.5  # points of a figure that new text may cover beyond the old
ICON_WIDTH = 28  # points; 1 cm
FIGURE_GAP = 1.0  # points, for ink that hangs over the side of its letter
PATTERNED = 0.25  # of the lines, which graphics cross

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]{2}")


class SheetReader:
    """Reads the pages of one file."""

    def __init__(self, source: PdfSource, text_reader: TextReader) -> None:
        self._source, self._text_reader = source, text_reader
        self._fonts: Fonts = {}

    def read(self, page: pikepdf.Page, number: int, regions: Sequence[SourceRegion]) -> SourcePage:
        regions = list(map(as_prose, regions))
        with self._source.page(number) as loaded:
            frame = Frame(loaded.get_bbox(), loaded.get_rotation() // 90)
            drawn = read_page(page, frame.crop, self._fonts)
            self._measure(loaded, number, frame, drawn.glyphs, regions)
            seen = survey(loaded, frame)
        sheet = SourcePage(number, frame, drawn.content, seen.graphics, seen.shades)
        sheet.figures = _untouchable(regions)
        sheet.pictures = _unread_pictures(regions)
        sheet.is_scan = _is_scan(regions)
        hide_blacked_out(drawn.glyphs, drawn.bars, seen.text, frame)
        content = without_strays(_without_watermarks(sheet, _without_cut_off(sheet, drawn.glyphs)))
        visible = [glyph for glyph in content if glyph.visible]
        _mark_links(sheet, page, visible)
        _hold_formulas_together(sheet, visible, regions)
        gathered = with_run_ins_joined(gather(content, regions, frame))
        sheet.numbered_rows = numbered_rows(gathered)
        reader = _RegionReader(sheet, page, visible, drawn.bars, seen)
        pictured = {r: glyphs for r, glyphs in gathered.items() if reader.read(r, glyphs) and r}
        formulas = [region.box for region in regions if region.kind == "formula"]
        for region in formula_pieces(list(pictured), formulas):
            del pictured[region]
            sheet.left_alone.append(("formula", region.text, region.box))
            sheet.figures.append(region.box)
        if pictured:
            self._read_print(sheet, pictured, regions)
        _lay_out(sheet, page, visible, regions, reader.bars)
        return sheet

    def _measure(
        self,
        page: pdfium.PdfPage,
        number: int,
        frame: Frame,
        glyphs: Sequence[Glyph],
        regions: Sequence[SourceRegion],
    ) -> None:
        if glyphs and any(r.text and not r.is_read_by_ocr for r in regions):
            measure_symbols(page, frame, glyphs)
            if characters := self._text_reader.read(page, number).characters:
                mend_glyphs(page, frame.crop, glyphs, characters)

    def _read_print(
        self,
        sheet: SourcePage,
        pictured: dict[SourceRegion, list[Glyph]],
        regions: Sequence[SourceRegion],
    ) -> None:
        # These load OpenCV.
        from doclane.operations.translate.pdf.scans.level import page_picture
        from doclane.operations.translate.pdf.scans.printed import add_printed_blocks

        with self._source.page(sheet.number) as loaded:
            picture = page_picture(loaded, sheet.frame)
        analysed = [r.box for r in regions if r.element.metadata.get("role") != PRINT_ROLE]
        add_printed_blocks(sheet, picture, pictured, analysed)


def _is_scan(regions: Sequence[SourceRegion]) -> bool:
    """A scanner may have stamped a line of real text on it."""
    read = sum(len(region.text) for region in regions if region.is_read_by_ocr)
    return 2 * read > sum(len(region.text) for region in regions)


def _untouchable(regions: Sequence[SourceRegion]) -> list[Box]:
    return [
        region.box
        for region in regions
        if LEFT_ALONE.get(region.kind) in ("figure", "formula")
        if region.element.metadata.get("role") != PRINT_ROLE
    ]


def _unread_pictures(regions: Sequence[SourceRegion]) -> list[Box]:
    return [
        region.box
        for region in regions
        if region.kind == "image" and not region.text and region.box.width > ICON_WIDTH
        if region.element.metadata.get("role") != PRINT_ROLE
    ]


def _hold_formulas_together(
    sheet: SourcePage, glyphs: Sequence[Glyph], regions: Sequence[SourceRegion]
) -> None:
    frame = sheet.frame_of(next((glyph.turns or 0 for glyph in glyphs if glyph.formula), 0))
    displayed = [sheet.frame.turn_box(r.box, frame) for r in regions if r.kind == "formula"]
    anchor_formulas(glyphs, displayed)


def _without_cut_off(sheet: SourcePage, glyphs: list[Glyph]) -> list[Glyph]:
    cut_off = (glyph for glyph in glyphs if glyph.is_cut_off)
    for _, run in groupby(cut_off, lambda glyph: (glyph.turns, round(glyph.baseline))):
        for part in _side_by_side(list(run)):
            _leave_glyphs(sheet, "invisible", part)
    return [glyph for glyph in glyphs if not glyph.is_cut_off]


def _side_by_side(glyphs: list[Glyph]) -> list[list[Glyph]]:
    parts = [glyphs[:1]]
    for before, glyph in pairwise(glyphs):
        if abs(glyph.left - before.right) > glyph.size:
            parts.append([])
        parts[-1].append(glyph)
    return parts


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
    links = [link for subtype in FOLLOW_WORDS for link in annotation_boxes(page, subtype)]
    for turns in {glyph.turns or 0 for glyph in glyphs} if links else ():
        matrix = sheet.frame_of(turns).matrix
        centres = [(glyph, *glyph.centre) for glyph in glyphs if glyph.turns == turns]
        for index, box in links:
            (left, top, right, bottom), link = placed(box, matrix), Link(sheet.number, index)
            for glyph, x, y in centres:
                if top <= y <= bottom and left <= x <= right and link not in glyph.links:
                    glyph.links = (*glyph.links, link)
                    sheet.linked.setdefault(link, []).append(glyph)


class _RegionReader:
    """Adds the blocks of each region to a page, or says why it has none."""

    def __init__(
        self,
        sheet: SourcePage,
        page: pikepdf.Page,
        glyphs: Sequence[Glyph],
        bars: Sequence[Bar],
        seen: Survey,
    ) -> None:
        self._sheet, self._page, self._glyphs, self._seen = sheet, page, glyphs, seen
        self.bars = {n: Bars(bars, sheet.frame_of(n)) for n in {g.turns or 0 for g in glyphs}}
        names = Counter(g.font.name for g in glyphs if g.text.isalpha() and not g.math)
        self._body_font = max(names, key=names.__getitem__, default="")

    def read(self, region: SourceRegion | None, glyphs: list[Glyph]) -> bool:
        """True if its text is a picture, which is yet to be read."""
        if region and region.is_read_by_ocr:
            if reason := LEFT_ALONE.get(region.kind):
                self._sheet.left_alone.append((reason, region.text, region.box))
            return _has_own_text(region)
        visible = [glyph for glyph in glyphs if glyph.visible]
        shown = [
            self._read_glyphs(region, [glyph for glyph in visible if glyph.turns == turns], turns)
            for turns in dict.fromkeys(glyph.turns for glyph in visible)
        ]
        if any(shown) or region is None or not _has_own_text(region):
            return False
        if glyphs:
            return self._sheet.space.taken_share(region.box) > LEAST_INK or self._is_inked(region)
        if not (region.element.metadata.get("hidden") or self._is_covered(region)):
            self._sheet.left_alone.append((self._why_unread(region), region.text, region.box))
        return False

    def _is_inked(self, region: SourceRegion) -> bool:
        """By glyphs that cannot be taken out, such as outlined ones."""
        return self._seen.text.taken_share(region.box) > LEAST_INK and not (
            region.element.metadata.get("role") or UNKNOWN in region.text
        )

    def _read_glyphs(
        self, region: SourceRegion | None, glyphs: list[Glyph], turns: int | None
    ) -> bool:
        """Whether they can be seen and read."""
        sheet = self._sheet
        if turns is None:
            _leave_glyphs(sheet, LEFT_ALONE.get(region.kind if region else "", "rotated"), glyphs)
            return True
        graphics, ink = (space.turned(turns - sheet.frame.turns) for space in self._seen[:2])
        lines = find_lines(glyphs, graphics)
        reasons = {line: _why_left(line, region, ink) for line in lines}
        for why, run in groupby(lines, reasons.get):
            if why:
                _leave(sheet, why, list(run), turns)
        lines = [line for line in lines if not reasons[line]]
        if region is None or not lines:
            return "right_to_left" in reasons.values()
        if sum(g.text == UNKNOWN and not g.math for g in glyphs) > MOST_UNKNOWN * len(glyphs):
            return False
        self._add_blocks(region, lines, turns, graphics)
        return True

    def _add_blocks(
        self, region: SourceRegion, lines: list[SourceLine], turns: int, graphics: Space
    ) -> None:
        sheet = self._sheet
        drawn = {line.glyphs[-1]: self.bars[turns].decorations(line) for line in lines}
        rows = sheet.numbered_rows.get((id(region.element), region.row), ())
        for block in find_blocks(region, sheet.number, lines, self._body_font, graphics, rows):
            if block.has_prose:
                block.decorations = [bar for line in block.lines for bar in drawn[line.glyphs[-1]]]
                sheet.blocks.append(block)
            else:
                _leave(sheet, "formula", block.lines, turns)

    def _is_covered(self, region: SourceRegion) -> bool:
        """Its glyphs are there, and went to a region that overlaps it, or are a watermark."""
        sheet = self._sheet
        if any(
            box.holds_centre(region.box) for why, _, box in sheet.left_alone if why == "watermark"
        ):
            return True
        return any(
            region.box.holds_centre(sheet.as_viewed(glyph.box, glyph.turns or 0))
            for glyph in self._glyphs
        )

    def _why_unread(self, region: SourceRegion) -> str:
        matrix, subtypes = self._sheet.frame.matrix, ("/Widget", "/FreeText", "/Text")
        boxes = (box for subtype in subtypes for _, box in annotation_boxes(self._page, subtype))
        is_noted = any(placed(box, matrix).holds_centre(region.box) for box in boxes)
        return "annotation" if is_noted or region.kind == "comment" else "unreadable"


def _has_own_text(region: SourceRegion) -> bool:
    """A table's cells speak for it."""
    has_cells = region.kind == "table" and region.element.metadata.get("cells")
    return bool(region.text.strip()) and region.kind not in LEFT_ALONE and not has_cells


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
        if not g.math
    )
    sheet.left_alone.append((reason, "".join(words).strip(), box))


def _lay_out(
    sheet: SourcePage,
    page: pikepdf.Page,
    glyphs: Sequence[Glyph],
    regions: Sequence[SourceRegion],
    bars: dict[int, Bars],
) -> None:
    for block in sheet.blocks:
        _clear_moving_bars(block, sheet.space_of(block.turns), bars.get(block.turns))
    _clear_ground(sheet)
    graphics = sheet.space.copy()
    spaces = [sheet.space_of(turns) for turns in range(4)]
    for glyph in _loose_glyphs(sheet, glyphs):
        spaces[glyph.turns or 0].take(glyph.box)
    _take_figures_and_fields(sheet, page)
    for block in sheet.blocks:
        block.held = block.boxes
        for box in block.held:
            spaces[block.turns].take(box)
    for turns in {block.turns for block in sheet.blocks}:
        blocks = [block for block in sheet.blocks if block.turns == turns]
        rooms = cell_rooms(blocks, regions, sheet.frame)
        align(blocks, graphics.turned(turns - sheet.frame.turns), spaces[turns].extent(), rooms)


def _loose_glyphs(sheet: SourcePage, glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Those that can be seen and are in no block. Drop capitals join theirs here."""
    owned = {twin for block in sheet.blocks for twin in block.source_glyphs}
    claim_initials([b for b in sheet.blocks if not b.cover], [g for g in glyphs if g not in owned])
    owned.update(block.initial for block in sheet.blocks if block.initial)
    hidden = [box for reason, _, box in sheet.left_alone if reason == "invisible"]

    def is_hidden(glyph: Glyph) -> bool:
        return glyph.turns == sheet.frame.turns and any(
            b.holds_point(*glyph.centre) for b in hidden
        )

    return [glyph for glyph in glyphs if glyph not in owned and not is_hidden(glyph)]


def _clear_moving_bars(block: SourceBlock, space: Space, bars: Bars | None) -> None:
    """Bars that move with the text are no obstacle."""
    moving: list[Box] = []
    if bars:
        for line, pieces in zip(block.lines, block.pieces, strict=False):
            for atom in (piece for piece in pieces if isinstance(piece, Atom)):
                bars.give_to(atom, line)
                moving += [box for _, box in atom.bars]
        moving += map(bars.box, block.decorations)
    for left, top, right, bottom in moving:
        space.clear(Box(left - 1, top - 0.75, right + 1, bottom + 0.75))


def _clear_ground(sheet: SourcePage) -> None:
    """Nor is what it was printed on. On ruled paper, a line may miss the rules by chance."""
    lines = {line: block for block in sheet.blocks for line in block.lines}
    crossed = {line for line, block in lines.items() if _is_crossed(line, sheet, block.turns)}
    prose = {line for line, block in lines.items() if not (block.in_table or block.cover)}
    is_patterned = len(crossed & prose) > max(PATTERNED * len(prose), 2)
    for line in crossed | prose if is_patterned else crossed:
        (left, top, right, bottom), reach = line.core, 0.45 * line.size
        sheet.space_of(lines[line].turns).clear(
            Box(left - 1, top - reach, right + 1, bottom + reach)
        )


def _is_crossed(line: SourceLine, sheet: SourcePage, turns: int) -> bool:
    left, top, right, bottom = line.core
    space = sheet.space_of(turns)
    if space.is_free(Box(left + 1, top, right - 1, bottom)):
        return False
    # What stands between its words and under none is a sign of its own.
    spans = ((max(g.left, left + 1), min(g.right, right - 1)) for g in line.glyphs)
    return not space.are_free(Box(start, top, end, bottom) for start, end in spans)


def _take_figures_and_fields(sheet: SourcePage, page: pikepdf.Page) -> None:
    """Their blank parts are not free, but for where there was text on them already."""
    boxes = [sheet.as_measured(box).padded(FIGURE_GAP) for box in sheet.figures]
    boxes += [placed(box, sheet.frame.matrix) for _, box in annotation_boxes(page, "/Widget")]
    if not boxes:
        return
    covered = sheet.space.blank()
    for box in boxes:
        covered.take(box)
    for block in sheet.blocks:
        for line in block.lines:
            left, top, right, bottom = line.box
            spare = min(0.15 * line.size, MOST_SPARE)
            covered.clear(
                sheet.as_viewed(Box(left, top - spare, right, bottom + spare), block.turns)
            )
    sheet.space.take_all(covered)
