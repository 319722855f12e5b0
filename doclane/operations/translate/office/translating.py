"""Have paragraphs translated, and note in the report what became of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from doclane.operations.translate.batches import Translation
from doclane.operations.translate.office.labels import TypedLabels
from doclane.operations.translate.office.picture_words import PictureWords
from doclane.operations.translate.office.stretches import OfficeParagraph
from doclane.operations.translate.report import Entry, Report

Placed = tuple[OfficeParagraph, Mapping[str, object]]  # with where the report says that it is


@dataclass(frozen=True, slots=True)
class Translating:
    """The engine and the report of one job."""

    translation: Translation
    report: Report
    picture_words: PictureWords

    def translate(self, placed: Iterable[Placed], kind: str = "paragraph") -> list[list[Entry]]:
        """Replaces the paragraphs' stretches, and gives the report's blocks for each paragraph."""
        placed = list(placed)
        every = (stretch for paragraph, _ in placed for stretch in paragraph.stretches)
        labels = TypedLabels(every, self.translation.source, self.translation.target)
        for paragraph, place in placed:
            paragraph.stretches = [new for old in paragraph.stretches for new in labels.split(old)]
            for marked in filter(None, (stretch.marked for stretch in paragraph.stretches)):
                self.report.add_placeholders(marked.placeholders, **place)
        wanted = [
            (at, stretch, stretch.marked.text)
            for at, (paragraph, _) in enumerate(placed)
            for stretch in paragraph.stretches
            if stretch.marked and self.translation.wants(stretch.marked.text)
        ]
        outcomes = self.translation.translate([text for _, _, text in wanted])
        blocks: list[list[Entry]] = [[] for _ in placed]
        for (at, stretch, text), outcome in zip(wanted, outcomes, strict=True):
            blocks[at].append(self.report.add(kind, text, outcome, **placed[at][1]))
            if outcome.text is not None:
                stretch.replace(outcome.text)
        return blocks
