"""Text that a vision model read without saying where it stands. It follows on an added page."""

from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.markup import Marked, Text
from doclane.operations.translate.pdf.added_pages import SIZE, AddedParagraph
from doclane.operations.translate.pdf.geometry import rounded
from doclane.operations.translate.pdf.glyphs import Paint
from doclane.operations.translate.pdf.inline import Atom, InlineStyle, Piece
from doclane.operations.translate.pdf.page import SourcePage
from doclane.operations.translate.pdf.regions import SourceRegion
from doclane.operations.translate.pdf.typefaces import MissingGlyph, Typefaces
from doclane.operations.translate.pdf.words import Word, words_of
from doclane.operations.translate.report import Report


def translate_unplaced(
    sheet: SourcePage, faces: Typefaces, translation: Translation, report: Report
) -> list[AddedParagraph]:
    """The paragraphs for an added page. A table's row is one paragraph."""
    texts = {region: _marked(region) for region in sheet.unplaced}
    for marked in texts.values():
        report.add_placeholders(marked.placeholders, page=sheet.number)
    wanted = [region for region, marked in texts.items() if translation.wants(marked.text)]
    if not wanted:
        return []
    outcomes = dict(
        zip(wanted, translation.translate([texts[r].text for r in wanted]), strict=True)
    )
    paragraphs: list[AddedParagraph] = []
    before: SourceRegion | None = None
    for region, marked in texts.items():
        outcome = outcomes.get(region, Outcome())
        words = _words(marked.restore(outcome.text or marked.text), faces)
        if region in outcomes:
            outcome = outcome if words else Outcome(fault="missing_glyphs")
            report.add(region.kind, marked.text, outcome, page=sheet.number, on_added_page=True)
        if not words:
            continue
        if before and region.row is not None and _row(before) == _row(region):
            # Empty cells keep their place.
            skipped = (region.column or 0) - (before.column or 0)
            rule = _words([Text("\xa0| " * max(skipped, 1), InlineStyle(Paint()))], faces)
            words = [*paragraphs.pop().words, *rule, *words]
        paragraphs.append(AddedParagraph(words, SIZE))
        before = region
    _name_as_left(wanted, sheet.number, report)
    return paragraphs


def _name_as_left(regions: list[SourceRegion], page: int, report: Report) -> None:
    for box in dict.fromkeys(region.box for region in regions):
        text = " ".join(region.text for region in regions if region.box == box)
        report.find("text_left", text, page=page, bbox=rounded(box))
    message = "Where some of this scan's text stands is not known. It follows on the next page."
    report.warn("scanned_page", message, page)


def _row(region: SourceRegion) -> tuple[int, int | None]:
    return id(region.element), region.row


def _marked(region: SourceRegion) -> Marked[InlineStyle, Atom]:
    bold = region.kind in ("title", "heading")
    return Marked([Text(region.as_printed, InlineStyle(Paint(), bold=bold))])


def _words(pieces: list[Piece], faces: Typefaces) -> list[Word]:
    try:
        return words_of(pieces, faces, SIZE, serif=True)
    except MissingGlyph:
        return []
