"""The page analysis as boxes to gather glyphs in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import mode

import numpy as np

from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Element, Table
from doclane.document.metadata import Region
from doclane.engines.pdfium.frame import Frame
from doclane.operations.translate.pdf.glyphs import Glyph

MARGIN = 1.0  # points
# In ems.
LETTER_GAP = 0.1
PHRASE_GAP = 0.6
LEADER_GAP = 1.5

STACKED_NUMBERS = 3  # two may be one number that has wrapped

TableRow = tuple[int, int | None]  # the table's `id`, and the row

LEFT_ALONE = {"image": "figure", "drawing": "figure", "formula": "formula", "code": "code"}


@dataclass(frozen=True, slots=True, eq=False)
class SourceRegion:
    """Where an element, or a cell of one, lies on the source page."""

    element: Element
    kind: str  # the element's type, or "cell"
    box: Box
    text: str
    row: int | None = None
    column: int | None = None  # of a cell that spans no other
    label: str = ""  # of a list item that starts in it

    @property
    def is_read_by_ocr(self) -> bool:
        return "confidence" in self.element.metadata or "engine" in self.element.metadata

    @property
    def as_printed(self) -> str:
        """Its text on one line, with the label of a list item."""
        return " ".join(f"{self.label} {self.text}".split())


def regions_by_page(document: Document) -> dict[int, list[SourceRegion]]:
    """In reading order."""
    pages: dict[int, list[SourceRegion]] = {}
    for element in document.elements:
        for page, region in _regions(element):
            pages.setdefault(page, []).append(region)
    return pages


def _regions(element: Element) -> Iterator[tuple[int, SourceRegion]]:
    places = element.metadata.get("regions", [])
    if not places and element.page and element.bbox:
        places = [Region(page=element.page, bbox=element.bbox)]
    starts = [*(place.get("start", 0) for place in places), None]
    for place, (start, end) in zip(places, pairwise(starts), strict=True):
        # Glyphs are told by the whole text, which knows its hyphens; print by its own part.
        is_part = "confidence" in element.metadata and element.type != "table"
        text = element.text[start : end or None] if is_part else element.text
        is_opening = element.type == "list_item" and place is places[0]
        label = str(element.metadata.get("label", "•")) if is_opening else ""
        yield place["page"], SourceRegion(element, element.type, place["bbox"], text, label=label)
    if isinstance(element, Table):
        spans = element.metadata.get("spans", ())
        wide = {(span["row"], span["column"]) for span in spans if span["columns"] > 1}
        for cell in element.metadata.get("cells", ()):
            if "bbox" in cell:
                row, column = cell["row"], cell["column"]
                text = element.metadata["rows"][row][column]
                region = SourceRegion(
                    element,
                    "cell",
                    cell["bbox"],
                    text,
                    row,
                    None if (row, column) in wide else column,
                )
                yield cell.get("page", element.page or 1), region


def gather(
    glyphs: Sequence[Glyph], regions: Sequence[SourceRegion], viewer: Frame
) -> dict[SourceRegion | None, list[Glyph]]:
    """Each glyph goes to the smallest region round its centre, or to None."""
    centres = np.array([glyph.centre for glyph in glyphs]).reshape(-1, 2)
    for at, glyph in enumerate(glyphs):
        if (glyph.turns or 0) != viewer.turns:
            x, y = glyph.centre
            centres[at] = (
                Frame(viewer.crop, glyph.turns or 0).turn_box(Box(x, y, x, y), viewer).centre
            )
    xs, ys = centres.T
    owners = np.full(len(glyphs), -1)
    for margin in (MARGIN, 0):
        for index in sorted(range(len(regions)), key=lambda at: -regions[at].box.area):
            left, top, right, bottom = regions[index].box
            across = (xs >= left - margin) & (xs <= right + margin)
            owners[across & (ys >= top - margin) & (ys <= bottom + margin)] = index
    choices: list[SourceRegion | None] = [*regions, None]
    found = [choices[owner] for owner in owners.tolist()]
    _mend_cut_phrases(glyphs, found)
    gathered: dict[SourceRegion | None, list[Glyph]] = {region: [] for region in choices}
    homes = dict(zip(glyphs, found, strict=True))
    for glyph, region in homes.items():
        if glyph.anchor and homes.get(glyph.anchor, region) is not region:
            if region and region.kind in ("cell", "formula"):
                glyph.anchor = None
            else:
                region = homes[glyph.anchor]
        gathered[region].append(glyph)
    return gathered


def numbered_rows(
    gathered: Mapping[SourceRegion | None, list[Glyph]],
) -> dict[TableRow, list[float]]:
    """The baselines of a stack of numbers in one cell: rows that have no rules between them."""
    found: dict[TableRow, list[float]] = {}
    for region, glyphs in gathered.items():
        if region is None or region.kind != "cell":
            continue
        baselines = {round(glyph.baseline, 1) for glyph in glyphs}
        if len(baselines) >= STACKED_NUMBERS:
            worded = {round(glyph.baseline, 1) for glyph in glyphs if glyph.text.isalpha()}
            if len(baselines - worded) >= max(STACKED_NUMBERS, 2 * len(worded)):
                found.setdefault((id(region.element), region.row), []).extend(baselines)
    return found


def _mend_cut_phrases(glyphs: Sequence[Glyph], owners: list[SourceRegion | None]) -> None:
    """Where boxes overlap or end in mid-phrase, the phrase goes to the one that has most of it."""

    def joins(at: int) -> bool:
        return 0 < at < len(glyphs) and _in_one_phrase(
            glyphs[at - 1 : at + 1], owners[at - 1 : at + 1]
        )

    for cut in range(1, len(glyphs)):
        if owners[cut] is not owners[cut - 1] and joins(cut):
            start = next(at for at in range(cut, -1, -1) if not joins(at))
            end = next(at for at in count(cut) if not joins(at))
            owners[start:end] = [mode(filter(None, owners[start:end]))] * (end - start)


def _in_one_phrase(pair: Sequence[Glyph], owners: Sequence[SourceRegion | None]) -> bool:
    a, b = pair
    if a.turns != b.turns or abs(a.baseline - b.baseline) > a.size / 2 or b.left < a.left:
        return False
    gap = (b.left - a.right) / a.size
    kinds = {owner.kind for owner in owners if owner} if owners[0] is not owners[1] else set()
    if not kinds.isdisjoint(LEFT_ALONE):
        return False
    if "cell" in kinds:
        is_one_word = (a.text + b.text).isascii() and not (a.text.isdigit() and b.text.isalpha())
        return gap < LETTER_GAP and is_one_word and a.right > a.left
    return gap < (LEADER_GAP if b.text == "." else PHRASE_GAP)
