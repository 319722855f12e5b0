"""Translate a run of pages, and put the translation on them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from statistics import mode
from typing import Any

import pikepdf

from doclane.document.box import Box
from doclane.engines.pdfium.frame import PdfRect
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.added_pages import AddedParagraph, set_pages
from doclane.operations.translate.pdf.annotations import move_link
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.drawing import Drawing
from doclane.operations.translate.pdf.erase import rewritten_page
from doclane.operations.translate.pdf.fit import PlacedCopy, fit_page
from doclane.operations.translate.pdf.geometry import inverse, moved, rounded
from doclane.operations.translate.pdf.geometry import placed as placed_by
from doclane.operations.translate.pdf.glyphs import Cover, Glyph, Paint
from doclane.operations.translate.pdf.inline import InlineStyle, style_of
from doclane.operations.translate.pdf.lie import Lie
from doclane.operations.translate.pdf.notes import NoteRow, painted, set_notes, wording
from doclane.operations.translate.pdf.page import SourcePage
from doclane.operations.translate.pdf.passages import marked_text, passages_of, share_out
from doclane.operations.translate.pdf.pour import Copy
from doclane.operations.translate.pdf.read_back import Written
from doclane.operations.translate.pdf.scans.formulas import (
    has_inline_formula,
    has_sentence,
    words_in,
)
from doclane.operations.translate.pdf.typefaces import MissingGlyph, Typefaces
from doclane.operations.translate.pdf.unplaced import translate_unplaced
from doclane.operations.translate.pdf.words import Word, words_of
from doclane.operations.translate.report import Entry, Report

DARK_PAPER = 110  # of 255
FEW_NOTES = 3
QUOTED = 20  # characters of a source that stays, before its note

_SENTENCE = re.compile(r"[\u3400-\u9fff]{4}[，。；！？.]|(?:\b[a-zà-ÿа-я]{2,} ){3}[a-zà-ÿа-я]{4}")


class Setter:
    """Translates pages, and draws each translation in place of its source."""

    def __init__(
        self, pdf: pikepdf.Pdf, faces: Typefaces, translation: Translation, report: Report
    ) -> None:
        self._pdf, self._faces, self._translation, self._report = pdf, faces, translation, report
        self._pages = list(pdf.pages)
        self._drawings: list[tuple[pikepdf.Object, Drawing]] = []
        self.added: dict[Any, list[pikepdf.Object]] = {}  # by the objgen of the page before
        self.written: dict[int, Written] = {}

    def set_sheets(self, sheets: Sequence[SourcePage]) -> None:
        copies, entries = self._translate([block for sheet in sheets for block in sheet.blocks])
        for sheet in sheets:
            before = sum(added["count"] for added in self._report.added_pages)
            self.written[sheet.number] = written = Written(
                sheet.number + before, sheet.lie.steepest
            )
            written.figures = sheet.figures
            self._set_sheet(sheet, [copies[b] for b in sheet.blocks if b in copies], entries)
            for block in (block for block in sheet.blocks if block not in copies):
                written.accounted.append(box := _as_viewed(sheet, block, block.boxes))
                if block in entries:
                    entries[block].setdefault("bbox", rounded(box))
            for reason, text, box in sheet.left_alone:
                written.crossable += [box] * (reason in ("watermark", "invisible"))
                if self._translation.wants(text):
                    written.accounted.append(box)
                    self._report_left(sheet, reason, text, box)
                else:
                    written.wordless.append((reason, box))
            self._report_unread(sheet)

    def _report_unread(self, sheet: SourcePage) -> None:
        for box in sheet.missed:
            text = "Print that was not read"
            self._report.find("text_left", text, page=sheet.number, bbox=rounded(box))
        labels = [box for reason, _, box in sheet.left_alone if reason == "figure"]
        for box in () if sheet.is_scan else sheet.pictures:  # OCR has been through those of a scan
            if not any(map(box.holds_centre, labels)):
                self._report.find("picture_unread", "Picture", page=sheet.number, bbox=rounded(box))

    def _report_left(self, sheet: SourcePage, reason: str, text: str, box: Box) -> None:
        place = {"page": sheet.number, "bbox": rounded(box)}
        entry = self._report.add("other", text, Outcome(fault=reason), **place)
        if _may_be_prose(reason, text, sheet.is_scan):
            self._report.find("text_left", text, block=entry["id"], **place)
        elif reason == "figure":
            self._report.find("picture_unread", text, block=entry["id"], **place)

    def finish(self) -> None:
        self._faces.embed()
        for page, drawing in self._drawings:
            page.Contents.write(page.Contents.read_bytes() + b"\n" + drawing.encode())

    def _translate(
        self, blocks: list[SourceBlock]
    ) -> tuple[dict[SourceBlock, Copy], dict[SourceBlock, Entry]]:
        texts = [(passage, marked_text(passage)) for passage in passages_of(blocks)]
        for passage, marked in texts:
            self._report.add_placeholders(marked.placeholders, page=passage[0].page)
        texts = [pair for pair in texts if self._translation.wants(pair[1].text)]
        outcomes = self._translation.translate([marked.text for _, marked in texts])
        copies: dict[SourceBlock, Copy] = {}
        entries: dict[SourceBlock, Entry] = {}
        for (passage, marked), outcome in zip(texts, outcomes, strict=True):
            first, words = passage[0], []
            try:
                if outcome.text is not None:
                    pieces = marked.restore(outcome.text)
                    words = words_of(pieces, self._faces, first.size, first.serif)
            except MissingGlyph:
                outcome = Outcome(fault="missing_glyphs")
            entry = self._report.add(first.region.kind, marked.text, outcome, page=first.page)
            entries |= dict.fromkeys(passage, entry)
            if words:
                entry["boxes"] = []
                for block, share in zip(passage, share_out(words, passage), strict=True):
                    copies[block] = Copy(block, share, first.size, self._faces.is_cjk)
        return copies, entries

    def _set_sheet(
        self, sheet: SourcePage, copies: list[Copy], entries: dict[SourceBlock, Entry]
    ) -> None:
        placed = [PlacedCopy(copy, [], 1.0, "fit") for copy in copies if not copy.words]
        numbers: dict[object, int] = {}

        def pointer(copy: Copy) -> list[Word]:
            return self._label(copy, f"→{numbers.setdefault(wording(copy), len(numbers) + 1)}")

        for turns in sorted({copy.block.turns for copy in copies}):
            group = [copy for copy in copies if copy.block.turns == turns and copy.words]
            placed += fit_page(group, sheet.space_of(turns), pointer)
        self._add_pages(
            sheet,
            translate_unplaced(sheet, self._faces, self._translation, self._report),
            "scanned",
        )
        note_rows = self._set_overflow(sheet, placed, numbers, entries)
        shown = [result for result in placed if result.rows or not result.copy.words]
        if shown or note_rows:
            self._draw(sheet, shown, note_rows)
        self._account_for(sheet, placed, entries)

    def _account_for(
        self, sheet: SourcePage, placed: list[PlacedCopy], entries: dict[SourceBlock, Entry]
    ) -> None:
        """In the report, and for the reading back."""
        covered = (r.copy.block for r in placed if r.rows and r.copy.block.cover)
        if any(has_inline_formula(block.region.text) for block in covered):
            message = "Formulas in this scan's sentences are set as OCR read them. Check them."
            self._report.warn("doubtful_text", message, sheet.number)
        written = self.written[sheet.number]
        for result in placed:
            block = result.copy.block
            entries[block]["boxes"].append(described := _described(sheet, result))
            written.old.append(Box(*described["source_bbox"]))
            if block.cover:
                self._report_cover(block.cover, entries[block], sheet.number, bool(result.rows))
            if result.rows:
                written.new.append((entries[block]["id"], _as_viewed(sheet, block, result.boxes)))
            elif result.copy.words:
                written.accounted.append(box := _as_viewed(sheet, block, block.boxes))
                place = {"block": entries[block]["id"], "page": sheet.number, "bbox": rounded(box)}
                self._report.find("text_left", entries[block]["source"], **place)

    def _report_cover(self, cover: Cover, entry: Entry, page: int, has_text: bool) -> None:
        place = {"block": entry["id"], "page": page, "bbox": entry["boxes"][-1]["bbox"]}
        if has_text and cover.is_crossed:
            self._report.find("text_overlap", entry["translation"], **place)
        if cover.hides_mark:
            self._report.find("mark_covered", entry["translation"], **place)

    def _set_overflow(
        self,
        sheet: SourcePage,
        placed: list[PlacedCopy],
        numbers: dict[object, int],
        entries: dict[SourceBlock, Entry],
    ) -> list[NoteRow]:
        """Notes go on the page itself if it has room, and else on a page that is added."""
        results = [result for result in placed if result.tier == "continued"]
        if not results:
            return []
        by_number = {numbers.setdefault(wording(r.copy), len(numbers) + 1): r for r in results}
        notes = [self._note(by_number[number], number) for number in sorted(by_number)]
        turns = _main_turns(sheet)
        is_whole_page = len(notes) > max(FEW_NOTES, len(placed) / 2)
        found = None if is_whole_page else set_notes(notes, sheet.space_of(turns), sheet.lie)
        where = "in a note on the page" if found else "on an added page"
        message = f"{len(results)} blocks found no room and continue {where}."
        self._report.warn("text_continued", message, sheet.number)
        if not found:
            self._add_pages(sheet, [painted(note, Paint()) for note in notes], "continued")
            return []
        rows, box = found
        box = sheet.as_viewed(box, turns, sheet.lie)
        for result in results:
            result.tier = "noted"
            entries[result.copy.block]["note_bbox"] = rounded(box)
        self.written[sheet.number].new.append((entries[results[0].copy.block]["id"], box))
        shade = sheet.shades[int(len(sheet.shades) * box.centre[1] / sheet.frame.size[1])]
        paint = Paint(values=(float(shade < DARK_PAPER),))
        for row, size in rows:
            row.words = painted(AddedParagraph(row.words, size), paint).words
        return rows

    def _note(self, result: PlacedCopy, number: int) -> AddedParagraph:
        """Where not even a pointer fits, the source stays, and the note quotes it."""
        copy = result.copy
        label = self._label(copy, f"→{number} ")
        if not result.rows:
            lines = copy.block.lines[:1] if copy.block.cover else copy.block.lines
            source = " ".join(line.text for line in lines)
            with suppress(MissingGlyph):
                label = self._label(copy, f"→{number} {source[:QUOTED]}: ")
        return AddedParagraph([*label, *copy.words], copy.size)

    def _label(self, copy: Copy, text: str) -> list[Word]:
        style = style_of(copy.block.glyphs[0])
        style = InlineStyle(style.paint, style.bold, style.italic)
        return words_of([Text(text, style)], self._faces, copy.size, serif=False)

    def _draw(self, sheet: SourcePage, placed: list[PlacedCopy], notes: list[NoteRow]) -> None:
        for result in placed:
            _erase(result)
        page = self._pages[sheet.number - 1]
        content, resources = rewritten_page(self._pdf, sheet.content)
        page.obj.Contents, page.obj.Resources = self._pdf.make_stream(content), resources
        drawing = Drawing(page.obj.Resources)
        for block in (result.copy.block for result in placed):
            if block.cover:
                drawing.turn_to(sheet.frame_of(block.turns), sheet.lie)
                drawing.cover(self._pdf, block.cover)
        for result in (result for result in placed if result.rows):
            _draw_copy(drawing, sheet, result)
        for row, size in notes:
            drawing.turn_to(sheet.frame_of(_main_turns(sheet)), sheet.lie)
            drawing.row(row, size, row.scale)
        atoms = [placed_by(rect, sheet.frame.matrix) for rect in drawing.atoms]
        self.written[sheet.number].accounted += atoms
        self._drawings.append((page.obj, drawing))
        for link, boxes in drawing.links.items():
            if link in sheet.linked:
                stayed = [_in_user_space(sheet, g) for g in sheet.linked[link] if not g.erased]
                move_link(page, link.position, boxes, stayed)

    def _add_pages(self, sheet: SourcePage, paragraphs: list[AddedParagraph], reason: str) -> None:
        if pages := set_pages(self._pdf, sheet.frame.size, paragraphs):
            self._drawings += pages
            following = self.added.setdefault(self._pages[sheet.number - 1].obj.objgen, [])
            following += [page for page, _ in pages]
            added = {"after_page": sheet.number, "count": len(pages), "reason": reason}
            self._report.added_pages.append(added)


def _may_be_prose(reason: str, text: str, is_scan: bool) -> bool:
    """Labels are expected to stay, but on a scan any print may have been taken for a figure."""
    words = [word for word in words_in(text) if len(word) > 2 or not word.isascii()]  # not "dy"
    if is_scan and reason in ("figure", "formula", "code") and words:
        return True
    is_wordy = reason == "formula" and has_sentence(text)
    return is_wordy or (
        reason in ("figure", "formula", "annotation") and bool(_SENTENCE.search(text))
    )


def _in_user_space(sheet: SourcePage, glyph: Glyph) -> PdfRect:
    return moved(glyph.box, inverse(sheet.frame_of(glyph.turns or 0).matrix))


def _main_turns(sheet: SourcePage) -> int:
    return mode(block.turns for block in sheet.blocks)


def _draw_copy(drawing: Drawing, sheet: SourcePage, result: PlacedCopy) -> None:
    block = result.copy.block
    turns = (block.turns + (result.tier == "turned")) % 4
    drawing.turn_to(sheet.frame_of(turns), sheet.lie_of(block))
    if label := block.label:
        drawing.atom(label, label.box.left, label.baseline + result.label_shift, 1.0)
    for row in result.rows:
        drawing.row(row, result.copy.size, result.scale)


def _erase(result: PlacedCopy) -> None:
    block = result.copy.block
    for glyph in [*block.source_glyphs, *result.covered_dots]:
        for twin in (glyph, *glyph.twins):
            twin.erased = True
    for bar in [*block.decorations, *(bar for atom in block.atoms for bar, _ in atom.bars)]:
        bar.erased = True


def _described(sheet: SourcePage, result: PlacedCopy) -> Entry:
    block = result.copy.block
    source = [*block.boxes, *(dot.box for dot in result.covered_dots)]
    # All that is erased: a closing bracket's blank half, and bars that reach past their words.
    source += [line.glyphs[-1].box for line in block.lines]
    source += [box for atom in block.atoms for _, box in atom.bars]
    source += [placed_by(bar.box, sheet.frame_of(block.turns).matrix) for bar in block.decorations]
    box = _as_viewed(sheet, block, source)
    if block.cover:  # which is bent already
        box = Box.around([box, sheet.as_viewed(block.cover.box, block.turns, Lie(sheet.lie.skew))])
    return {
        "page": sheet.number,
        "source_bbox": rounded(box),
        "bbox": rounded(_as_viewed(sheet, block, result.boxes)) if result.rows else None,
        "tier": result.tier,
        "scale": result.scale,
        **({"covered": True} if block.cover else {}),
    }


def _as_viewed(sheet: SourcePage, block: SourceBlock, boxes: Sequence[Box]) -> Box:
    return sheet.as_viewed(Box.around(boxes), block.turns, sheet.lie_of(block))
