"""Make blocks of the regions whose text is a picture."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import median, mode

import pikepdf

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.glyphs import Glyph, Paint
from doclane.operations.translate.pdf.inline import style_of
from doclane.operations.translate.pdf.lie import Lie
from doclane.operations.translate.pdf.lines import SourceLine
from doclane.operations.translate.pdf.page import SourcePage
from doclane.operations.translate.pdf.regions import SourceRegion
from doclane.operations.translate.pdf.scans.bent import flattened, own_boxes
from doclane.operations.translate.pdf.scans.ink import Ink, Watermark, find_ink, has_fraction
from doclane.operations.translate.pdf.scans.level import LevelPicture, levelled
from doclane.operations.translate.pdf.scans.paper import cover_of
from doclane.operations.translate.pdf.scans.print_lines import (
    PrintLine,
    find_print_lines,
    width_in_ems,
)
from doclane.operations.translate.pdf.scans.watermark import find_watermark, is_watermark_like
from doclane.operations.translate.pdf.source_fonts import SourceFont
from doclane.operations.translate.validation import has_words
from doclane.scan.leftovers import print_outside
from doclane.scan.pixels import crop
from doclane.scan.watermarks import lifted, watermark_shade

# A few words that OCR is this unsure of are more likely a signature than print.
SIGNATURE_CONFIDENCE, SIGNATURE_EMS = 0.8, 10
USUAL_LEADING = 1.3
SAME_SIZE = (0.78, 1.12)  # a few characters seldom reach as high and as low as a full line
DENSE_PAGE = 20  # blocks
LONG_EMS = 12
BENT = 2.4  # ems; a taller band of ink is several lines that run into one another
TALL_LINE, LONG_WORD = (1.4, 2.3), 3  # ems
FAR_LARGER = 2.0
NARROW = 2.0  # a box so many times as tall as wide may hold text that runs upwards

Pictured = Mapping[SourceRegion, Sequence[Glyph]]  # each with the glyphs of its text layer


def add_printed_blocks(
    sheet: SourcePage,
    picture: LevelPicture,
    pictured: Pictured,
    analysed: Sequence[Box],
) -> None:
    """`analysed` are the boxes of all that the page is known to hold."""
    sharers = Counter(region.box for region in pictured)
    sheet.unplaced = [region for region in pictured if sharers[region.box] > 1]
    worded = [r for r in pictured if has_words(r.text) and sharers[r.box] == 1]
    picture, boxes = _straightened(sheet, picture, pictured, worded)
    guesses = {region: _guessed_size(box, region.text) for region, box in boxes.items()}
    usual = median(guesses.values()) if worded else 0
    for region in _written_across(boxes, guesses):
        sheet.left_alone.append(("rotated", region.text, region.box))
        del boxes[region], guesses[region]
    wordless = set(sharers) - {region.box for region in worded}
    watermark = _watermark(sheet, picture, boxes, list(wordless), usual)
    blocks = []
    inks: dict[SourceBlock, Ink] = {}
    for region, guess in guesses.items():
        level = picture.turned(_turns_of(region, picture, sheet, guess))
        em = min(guess, 1.3 * usual) if region.kind == "cell" else guess
        spared = [level.box_of(box, sheet.frame).scaled(level.scale) for box in sheet.figures]
        box = picture.frame.turn_box(boxes[region], level.frame).scaled(level.scale)
        mark = watermark if level.frame == picture.frame else None
        ink = find_ink(level.pixels, box, em * level.scale, spared, mark)
        if ink is None or _is_signature(region):
            sheet.left_alone.append(("unreadable", region.text, region.box))
        else:
            blocks.append(_block(sheet, region, level, ink, em, pictured[region]))
            inks[blocks[-1]] = ink
    _even_sizes(blocks)
    _mark_what_stays(blocks, inks, picture.scale)
    if blocks and not _is_digital(sheet):
        sheet.missed = _missed(sheet, picture, analysed, blocks, watermark is not None)
    sheet.blocks += blocks


def _written_across(
    boxes: Mapping[SourceRegion, Box], sizes: Mapping[SourceRegion, float]
) -> list[SourceRegion]:
    """Large words that slant across the print, as a stamp's do. They would hold its place."""

    def crosses(large: SourceRegion, line: SourceRegion) -> bool:
        shared = boxes[large].shared_area(boxes[line])
        return sizes[large] > FAR_LARGER * sizes[line] and shared > boxes[line].height ** 2

    short = [r for r in boxes if r.kind != "cell" and width_in_ems(r.text) < LONG_EMS]
    lines = [r for r, box in boxes.items() if box.width > LONG_EMS * box.height]
    return [region for region in short if any(crosses(region, line) for line in lines)]


def _may_have_fraction(block: SourceBlock, em: float) -> bool:
    """An equation, or a line with symbols that is taller than print."""
    text = block.region.text
    is_tall = TALL_LINE[0] < Box.around(block.boxes).height / em < TALL_LINE[1]
    is_tall &= sum(line.box.width > LONG_WORD * em for line in block.lines) == 1
    is_mixed = any(map(is_cjk, text)) and any(c.isascii() and c.isalnum() for c in text)
    return "=" in text or (is_tall and is_mixed)


def _straightened(
    sheet: SourcePage, picture: LevelPicture, pictured: Pictured, worded: Sequence[SourceRegion]
) -> tuple[LevelPicture, dict[SourceRegion, Box]]:
    """The page level, flat and without a watermark, and the boxes of its text there."""
    turns, skew = _direction(sheet, pictured)
    picture = levelled(picture.turned(turns), 0 if _is_digital(sheet) else skew)
    boxes = {region: picture.level_box(region.box, sheet.frame) for region in worded}
    if _is_digital(sheet):
        return picture, boxes
    if boxes:
        em = median(_guessed_size(box, region.text) for region, box in boxes.items())
        picture = flattened(picture, list(boxes.values()), em)
        if picture.bend:
            every = {region: picture.level_box(region.box, sheet.frame) for region in pictured}
            order = sorted(every, key=lambda r: (width_in_ems(r.text) > LONG_EMS, every[r].top))
            own = own_boxes(picture, {region: every[region] for region in order}, em)
            boxes = {region: own[region] for region in worded}
        else:
            texts = [box.scaled(picture.scale) for box in boxes.values()]
            if (shade := watermark_shade(picture.pixels, texts, em * picture.scale)) is not None:
                picture = replace(picture, pixels=lifted(picture.pixels, shade), shade=shade)
    sheet.space = picture.obstacles().turned(sheet.frame.turns - turns)
    sheet.lie = Lie(picture.skew, picture.bend)
    return picture, boxes


def _watermark(
    sheet: SourcePage,
    picture: LevelPicture,
    texts: Mapping[SourceRegion, Box],
    others: Sequence[Box],
    em: float,
) -> Watermark | None:
    """Page analysis may have taken an end of it for a figure, which is then one no longer."""
    if not texts or _is_digital(sheet):
        return None
    scale = picture.scale
    figures, staying = (
        [picture.box_of(box, sheet.frame).scaled(scale) for box in boxes]
        for boxes in (sheet.figures, others)
    )
    boxes = [box.scaled(scale) for box in texts.values()]
    is_part = [is_watermark_like(picture.pixels, figure, boxes) for figure in figures]
    staying += [figure for figure, part in zip(figures, is_part, strict=True) if not part]
    found = find_watermark(picture.pixels, boxes, staying, em * scale)
    for box, figure, part in zip(list(sheet.figures), figures, is_part, strict=True):
        if found and part and crop(found.zone, figure).mean() > 0.5:
            sheet.figures.remove(box)
            sheet.left_alone = [
                ("not_analysed" if place == box else reason, text, place)
                for reason, text, place in sheet.left_alone
            ]
    return found


def _missed(
    sheet: SourcePage,
    picture: LevelPicture,
    analysed: Sequence[Box],
    blocks: Sequence[SourceBlock],
    is_watermarked: bool,
) -> list[Box]:
    """Print that was not read, or was read and is not among the lines to be covered."""
    scale, frame, size = picture.scale, picture.frame, median(block.size for block in blocks)
    # All of a box under a watermark is covered, whatever lines were found in it.
    lined = {block.region.box for block in blocks if not (block.stays or is_watermarked)}
    known = [*set(analysed) - lined, *(box for _, _, box in sheet.left_alone)]
    boxes = [picture.box_of(box, sheet.frame) for box in known]
    boxes += [sheet.frame_of(b.turns).turn_box(box, frame) for b in blocks for box in b.boxes]
    boxes = [box.padded(size / 4).scaled(scale) for box in boxes]
    printed = [picture.box_of(box, sheet.frame).scaled(scale) for box in lined]
    found = print_outside(picture.pixels, boxes, USUAL_LEADING * size * scale, printed)
    return [sheet.as_viewed(box.scaled(1 / scale), frame.turns, sheet.lie) for box in found]


def _mark_what_stays(
    blocks: Sequence[SourceBlock], inks: Mapping[SourceBlock, Ink], scale: float
) -> None:
    """Lines that run into one another even when flattened cannot be covered one by one."""
    long = [b for b in blocks if not b.in_table and width_in_ems(b.region.text) > LONG_EMS]
    bent = [b for b in long if median(line.box.height for line in b.lines) > BENT * b.size]
    for block in blocks if len(bent) > max(len(long) / 3, 1) else bent:
        block.stays = True
    em = median(block.size for block in blocks) if blocks else 0
    for block, ink in inks.items():
        block.stays |= _may_have_fraction(block, em) and has_fraction(ink, em * scale)


def _is_digital(sheet: SourcePage) -> bool:
    """A scanner's stamp is a line or two."""
    return sum(len(block.lines) for block in sheet.blocks) > 2


def _direction(sheet: SourcePage, pictured: Pictured) -> tuple[int, float | None]:
    """The frame in which the print stands upright, and its skew there if OCR has said."""
    read = [region.element for region in pictured if region.is_read_by_ocr]
    if not read:
        turns = [glyph.turns or 0 for glyphs in pictured.values() for glyph in glyphs]
        return mode(turns or [sheet.frame.turns]), None
    own = [element for element in read if element.page == sheet.number]
    angle = mode(element.metadata.get("angle", 0) for element in own or read)
    quarters = round(angle / 90)
    return (sheet.frame.turns - quarters) % 4, angle - 90 * quarters if own else None


def _guessed_size(box: Box, text: str) -> float:
    by_area = math.sqrt(box.area / USUAL_LEADING / width_in_ems(text))
    return max(min(1.1 * by_area, box.height, box.width), 2)


def _turns_of(region: SourceRegion, picture: LevelPicture, sheet: SourcePage, em: float) -> int:
    """The running head of a sideways page is upright, and a narrow column's head runs upwards."""
    box, turns = picture.box_of(region.box, sheet.frame), picture.frame.turns
    if picture.bend or box.height < NARROW * box.width or box.width > 2.5 * em:
        return turns
    if turns != sheet.frame.turns and region.kind != "cell":
        return sheet.frame.turns
    is_too_wide = width_in_ems(max(region.text.split(), key=len)) * em > 1.5 * box.width
    return (turns + (is_too_wide and not any(map(is_cjk, region.text)))) % 4


def _is_signature(region: SourceRegion) -> bool:
    is_unsure = region.element.metadata.get("confidence", 1) < SIGNATURE_CONFIDENCE
    return is_unsure and region.kind != "cell" and width_in_ems(region.text) < SIGNATURE_EMS


def _block(
    sheet: SourcePage,
    region: SourceRegion,
    picture: LevelPicture,
    ink: Ink,
    em: float,
    layer: Sequence[Glyph],
) -> SourceBlock:
    text, scale, turns = region.as_printed, picture.scale, picture.frame.turns
    found, size = find_print_lines(ink.print, ink.wiped, text, em * scale)
    cover, covered = cover_of(ink, [line.box for line in found], size, picture)
    cover.layer = layer
    x, y = ink.corner
    area = Box(x, y, x + covered.shape[1], y + covered.shape[0]).scaled(1 / scale)
    sheet.space_of(turns).clear_where(area, covered)
    paint, bold = Paint("rg", ink.colour), _is_bold(region)
    lines = [_line(line, ink, scale, size, text, paint, bold, turns) for line in found]
    whole = Text(text, style_of(lines[0].glyphs[0]))
    return SourceBlock(region, sheet.number, turns, lines, [[whole]], cover=cover)


def _is_bold(region: SourceRegion) -> bool:
    marks = region.element.metadata.get("marks", ())
    bold = sum(mark["end"] - mark["start"] for mark in marks if mark["style"] == "bold")
    return region.kind in ("title", "heading") or 2 * bold > len(region.element.text)


def _line(
    line: PrintLine,
    ink: Ink,
    scale: float,
    size: float,
    text: str,
    paint: Paint,
    bold: bool,
    turns: int,
) -> SourceLine:
    """One glyph, which no operator draws, stands for the whole line."""
    x, y = ink.corner
    left, top, right, bottom = line.box
    box = Box(x + left, y + top, x + right, y + bottom).scaled(1 / scale)
    baseline, size = (y + line.baseline) / scale, round(size / scale, 2)
    matrix = (size, 0, 0, -size, box.left, baseline)
    glyph = Glyph(
        *(text, b"", _print_font(), paint, matrix, 0, turns),
        *(box.left, box.right, baseline, size),
        *(bold, False, True),
        ink=box,
    )
    return SourceLine([glyph], baseline, size)


@cache
def _print_font() -> SourceFont:
    name = pikepdf.Name
    return SourceFont(pikepdf.Dictionary(Subtype=name.Type1, BaseFont=name("/Times-Roman")))


def _even_sizes(blocks: Sequence[SourceBlock]) -> None:
    """Sizes that differ by no more than measuring does become that of the most text.

    On a dense page, no paragraph or cell is larger: its lines or other ink have run together.
    """
    sizes: list[float] = []
    for block in sorted(blocks, key=lambda block: -len(block.region.text)):
        near = (size for size in sizes if SAME_SIZE[0] < block.size / size < SAME_SIZE[1])
        size = next(near, block.size)
        is_body = block.region.kind in ("paragraph", "cell") and len(blocks) >= DENSE_PAGE
        sizes.append(size := sizes[0] if is_body and sizes and size > sizes[0] else size)
        for line in block.lines:
            line.size = line.glyphs[0].size = size
