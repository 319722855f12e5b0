"""Translate a run of pages, and put the translation on them."""

from collections.abc import Sequence
from typing import Any

import pikepdf

from doclane.document.box import Box
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.markup import Text
from doclane.operations.translate.pdf.added_pages import AddedParagraph, set_pages
from doclane.operations.translate.pdf.annotations import move_link
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.drawing import Drawing
from doclane.operations.translate.pdf.erase import rewritten_page
from doclane.operations.translate.pdf.fit import PlacedCopy, fit_page
from doclane.operations.translate.pdf.inline import style_of
from doclane.operations.translate.pdf.passages import marked_text, passages_of, share_out
from doclane.operations.translate.pdf.pictured import translate_pictured
from doclane.operations.translate.pdf.pour import Copy
from doclane.operations.translate.pdf.sheet import SourcePage
from doclane.operations.translate.pdf.typefaces import MissingGlyph, Typefaces
from doclane.operations.translate.pdf.words import Word, words_of
from doclane.operations.translate.report import Entry, Report


class Setter:
    """Translates pages, and draws each translation in place of its source."""

    def __init__(
        self, pdf: pikepdf.Pdf, faces: Typefaces, translation: Translation, report: Report
    ) -> None:
        self._pdf, self._faces, self._translation, self._report = pdf, faces, translation, report
        self._pages = list(pdf.pages)
        self._drawings: list[tuple[pikepdf.Object, Drawing]] = []
        self.added: dict[Any, list[pikepdf.Object]] = {}  # by the objgen of the page before

    def set_sheets(self, sheets: Sequence[SourcePage]) -> None:
        copies, entries = self._translate([block for sheet in sheets for block in sheet.blocks])
        for sheet in sheets:
            self._set_sheet(sheet, [copies[b] for b in sheet.blocks if b in copies], entries)
            for reason, text, box in sheet.left_alone:
                if self._translation.wants(text):
                    outcome = Outcome(fault=reason)
                    self._report.add("other", text, outcome, page=sheet.number, bbox=_rounded(box))

    def finish(self) -> None:
        self._faces.embed()
        for page, drawing in self._drawings:
            page.Contents.write(page.Contents.read_bytes() + b"\n" + drawing.encode())

    def _translate(
        self, blocks: list[SourceBlock]
    ) -> tuple[dict[SourceBlock, Copy], dict[SourceBlock, Entry]]:
        texts = [(passage, marked_text(passage)) for passage in passages_of(blocks)]
        texts = [pair for pair in texts if self._translation.wants(pair[1].text)]
        outcomes = self._translation.translate([marked.text for _, marked in texts])
        copies, entries = {}, {}
        for (passage, marked), outcome in zip(texts, outcomes, strict=True):
            first, words = passage[0], []
            try:
                if outcome.text is not None:
                    pieces = marked.restore(outcome.text)
                    words = words_of(pieces, self._faces, first.size, first.serif)
            except MissingGlyph:
                outcome = Outcome(fault="missing_glyphs")
            entry = self._report.add(first.region.kind, marked.text, outcome, page=first.page)
            if words:
                entry["boxes"] = []
                for block, share in zip(passage, share_out(words, passage), strict=True):
                    copies[block] = Copy(block, share, first.size, self._faces.is_cjk)
                    entries[block] = entry
        return copies, entries

    def _set_sheet(
        self, sheet: SourcePage, copies: list[Copy], entries: dict[SourceBlock, Entry]
    ) -> None:
        placed = [PlacedCopy(copy, [], 1.0, "fit") for copy in copies if not copy.words]
        notes: list[Copy] = []

        def pointer(copy: Copy) -> list[Word]:
            if copy not in notes:
                notes.append(copy)
            return self._label(copy, f"→{notes.index(copy) + 1}")

        for turns in sorted({copy.block.turns for copy in copies}):
            group = [copy for copy in copies if copy.block.turns == turns and copy.words]
            placed += fit_page(group, sheet.space_of(turns), pointer)
        if shown := [result for result in placed if result.rows or not result.copy.words]:
            self._draw(sheet, shown)
        for result in placed:
            entries[result.copy.block]["boxes"].append(_described(sheet, result))
        continued = [result.copy for result in placed if result.tier == "continued"]
        paragraphs = [
            AddedParagraph([*self._label(copy, f"→{number} "), *copy.words], copy.size)
            for number, copy in enumerate(notes, 1)
            if copy in continued
        ]
        if paragraphs:
            message = f"{len(paragraphs)} blocks found no room and continue on an added page."
            self._report.warn("text_continued", message, sheet.number)
        pictured = translate_pictured(sheet, self._faces, self._translation, self._report)
        self._add_pages(sheet, [*pictured, *paragraphs], "scanned" if pictured else "continued")

    def _label(self, copy: Copy, text: str) -> list[Word]:
        style = style_of(copy.block.glyphs[0])._replace(link=None, underlined=False, struck=False)
        return words_of([Text(text, style)], self._faces, copy.size, serif=False)

    def _draw(self, sheet: SourcePage, placed: list[PlacedCopy]) -> None:
        for result in placed:
            _erase(result)
        page = self._pages[sheet.number - 1]
        content, resources = rewritten_page(self._pdf, sheet.content)
        page.obj.Contents, page.obj.Resources = self._pdf.make_stream(content), resources
        drawing = Drawing(page.obj.Resources)
        for result in placed:
            block = result.copy.block
            drawing.turn_to(sheet.frame_of(block.turns))
            if block.label and result.rows:
                drawing.atom(
                    block.label,
                    block.label.box.left,
                    block.label.baseline + result.label_shift,
                    1.0,
                )
            for row in result.rows:
                drawing.row(row, result.copy.size, result.scale)
        self._drawings.append((page.obj, drawing))
        for link, boxes in drawing.links.items():
            # A link that also covers something that stayed, such as a page number, stays too.
            if link in sheet.linked and all(glyph.erased for glyph in sheet.linked[link]):
                move_link(page, link.position, boxes)

    def _add_pages(self, sheet: SourcePage, paragraphs: list[AddedParagraph], reason: str) -> None:
        if pages := set_pages(self._pdf, sheet.frame.size, paragraphs):
            self._drawings += pages
            self.added[self._pages[sheet.number - 1].obj.objgen] = [page for page, _ in pages]
            added = {"after_page": sheet.number, "count": len(pages), "reason": reason}
            self._report.added_pages.append(added)


def _erase(result: PlacedCopy) -> None:
    block = result.copy.block
    for glyph in [
        *block.glyphs,
        *(block.label.glyphs if block.label else ()),
        *result.covered_dots,
    ]:
        for twin in (glyph, *glyph.twins):
            twin.erased = True
    for bar in [*block.decorations, *(bar for atom in block.atoms for bar, _ in atom.bars)]:
        bar.erased = True


def _described(sheet: SourcePage, result: PlacedCopy) -> Entry:
    block = result.copy.block
    source = Box.around([*block.boxes, *(dot.box for dot in result.covered_dots)])
    target = Box.around(result.boxes) if result.rows else None
    return {
        "page": sheet.number,
        "source_bbox": _rounded(sheet.as_viewed(source, block.turns)),
        "bbox": target and _rounded(sheet.as_viewed(target, block.turns)),
        "tier": result.tier,
        "scale": result.scale,
    }


def _rounded(box: Box) -> list[float]:
    return [round(float(edge), 1) for edge in box]
