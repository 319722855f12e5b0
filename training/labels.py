"""A document whose text is labelled with its paragraphs and their roles."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import orjson
import pypdfium2 as pdfium

from doclane.converters.pdf.page import read_page
from doclane.converters.pdf.text_layer import unchecked_text
from doclane.pages.content import PageContent
from training.scans import as_scan, recognised

Role = Literal[
    "text",
    "title",
    "heading",
    "list_item",
    "caption",
    "cell",
    "contents",
    "footnote",
    "formula",
    "code",
    "figure",
    "margin",  # a running header or footer, and whatever else an author left untagged
]
Subject = Literal[
    "paragraphs",
    "gaps",
    "headings",
    "levels",
    "lists",
    "captions",
    "tables",
    "table boxes",
    "margins",
]
Form = Literal["digital", "simulated scan", "scan"]
Piece = tuple[float, float, float, float, int]  # the box of some text, and its label's index


class Label(NamedTuple):
    """What is known of one paragraph. Two pieces of text with equal labels are in the same one."""

    paragraph: int
    role: Role
    level: int = 0  # of a heading, from 1
    table: int = 0  # which of the document's tables it is in, from 1


class LabelledPage:
    """A page as page analysis is given it, with no tags, and the truth about its text."""

    def __init__(
        self, content: PageContent, pieces: Sequence[Piece], labels: Sequence[Label]
    ) -> None:
        self.content = content
        self._boxes = np.array([piece[:4] for piece in pieces]).reshape(-1, 4)
        self._labels = [labels[piece[4]] for piece in pieces]

    def shares(self, box: Sequence[float]) -> dict[Label, float]:
        """The labels of the text in a box, each with its share of that text."""
        left, top, right, bottom = self._boxes.T
        widths = np.minimum(right, box[2]) - np.maximum(left, box[0])
        heights = np.minimum(bottom, box[3]) - np.maximum(top, box[1])
        inside = (widths > 0) & (heights > 0.5 * np.minimum(bottom - top, box[3] - box[1]))
        shares: dict[Label, float] = {}
        for index in np.flatnonzero(inside):
            label = self._labels[index]
            shares[label] = shares.get(label, 0) + float(widths[index] / widths[inside].sum())
        return shares

    def label(self, box: Sequence[float]) -> Label | None:
        """That of most of the text in a box."""
        shares = self.shares(box)
        return max(shares, key=shares.__getitem__, default=None)


@dataclass(frozen=True)
class LabelledDocument:
    """A PDF and its labels. A scan has the name of its original, and so stays in its fold."""

    source: str  # a corpus's name, or "generated"
    name: str
    pdf: Path
    trusted: list[Subject]  # what the labels are complete enough to teach
    labels: list[Label]
    pieces: dict[int, list[Piece]]  # by page number
    form: Form = "digital"
    readings: Path | None = None  # the folder that keeps what OCR read on the pages of a scan

    def pages(self) -> Iterator[LabelledPage]:
        """Read anew at each call, so the caller may change them."""
        chance = random.Random(self.name)
        with pdfium.PdfDocument(self.pdf) as pdf:
            for number, pieces in self.pieces.items():
                page = pdf[number - 1]
                content = read_page(pdf, page, number, unchecked_text(page)).content
                if self.readings:
                    content = recognised(page, content, self.readings / f"{number}.json")
                elif self.form == "simulated scan":
                    content = as_scan(content, chance)
                page.close()
                yield LabelledPage(content, pieces, self.labels)

    def save(self, path: Path) -> None:
        labels = [tuple(label) for label in self.labels]
        path.write_bytes(orjson.dumps([self.trusted, labels, list(self.pieces.items())]))

    @classmethod
    def load(cls, path: Path, source: str, pdf: Path) -> "LabelledDocument":
        trusted, labels, pieces = orjson.loads(path.read_bytes())
        return cls(source, pdf.stem, pdf, trusted, [Label(*x) for x in labels], dict(pieces))
