"""Lay a file out as `document.pdf`, and give its elements their places there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from doclane.converters.base import InputFile
from doclane.converters.common.pagination.alignment import Aligner, Text
from doclane.converters.common.pagination.printed import Printed, letters_of, read_printed
from doclane.converters.common.picture_print import images_in
from doclane.document import Document
from doclane.document.box import Box
from doclane.document.document import LAID_OUT_PDF
from doclane.document.elements import (
    Cell,
    Comment,
    Element,
    Footnote,
    Image,
    PageFooter,
    PageHeader,
    Table,
)
from doclane.document.metadata import Mark, Region
from doclane.engines.libreoffice import WORD_FORMATS, find_libreoffice, not_installed, save_as

MARGIN_SHARE = 0.18  # of a page's height, in which a header or footer lies
LEAST_TABLE_SHARE = 0.6  # of a table's letters that must be found for it to have a box

_OUT_OF_FLOW = (PageHeader, PageFooter, Footnote)

CellTexts = dict[tuple[int, int], list[Text]]


def paginate(file: InputFile, document: Document) -> None:
    if file.format not in WORD_FORMATS:
        return
    if find_libreoffice() is None:
        raise not_installed("'paginate'")
    file.progress.report("libreoffice", 0, 1)
    with TemporaryDirectory(prefix="doclane-") as folder:
        pdf = save_as(file.path, file.format, Path(folder, LAID_OUT_PDF))
        printed = read_printed(pdf, file.progress)
        document.assets[LAID_OUT_PDF] = pdf.read_bytes()
    _place(document.elements, printed)
    document.pages = printed.pages
    if file.options.pages:
        _keep_pages(document, set(file.options.page_numbers(len(printed.pages))))


def _place(elements: Sequence[Element], printed: Printed) -> None:
    aligner = Aligner(printed)
    body: list[tuple[Element, CellTexts]] = []
    for element in elements:
        if isinstance(element, PageHeader | PageFooter):
            _place_furniture(element, printed, aligner)
        elif not isinstance(element, Comment | Image):  # their text is not printed as text
            body.append((element, _texts_of(element)))
    aligner.place([text for _, cells in body for texts in cells.values() for text in texts])
    for element, cells in body:
        if isinstance(element, Table):
            _place_table(element, cells, printed)
        else:
            _place_text(element, cells[0, 0][0], printed)
    _place_pictures(elements, printed.pictures)
    for table in elements:
        if isinstance(table, Table) and "regions" not in table.metadata:
            for image in images_in([table]):
                image.page = table.page


def _texts_of(element: Element) -> CellTexts:
    if isinstance(element, Table):
        return {
            (y, x): [Text(letters_of(line)) for line in cell.replace("\t", "\n").split("\n")]
            for y, row in enumerate(element.metadata.get("rows", ()))
            for x, cell in enumerate(row)
            if cell
        }
    is_latex = element.metadata.get("latex")
    text = "" if is_latex else _without_math(element.text, element.metadata.get("marks", ()))
    floats = isinstance(element, Footnote) or element.metadata.get("role") in ("text_box", "unseen")
    label = letters_of(str(element.metadata.get("label", "")))
    return {(0, 0): [Text(letters_of(text), label, floats)]}


def _without_math(text: str, marks: Iterable[Mark]) -> str:
    for mark in marks:
        if mark["style"] == "math":
            start, end = mark["start"], mark["end"]
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def _place_furniture(element: Element, printed: Printed, aligner: Aligner) -> None:
    """Takes its lines out of every page, and gives the element the place of the first."""
    firsts = []
    for line in element.text.replace("\t", "\n").split("\n"):
        by_height = defaultdict(list)
        for span in aligner.occurrences(letters) if (letters := letters_of(line)) else ():
            box, page = printed.boxes[span.start], printed.pages[printed.page_of[span.start] - 1]
            height = page.height or 0
            from_edge = box.top if isinstance(element, PageHeader) else height - box.bottom
            if from_edge < MARGIN_SHARE * height and printed.starts_line[span.stop]:
                by_height[round(from_edge)].append(span)
        if by_height:  # a title with the same words lies further from the edge
            spans = by_height[min(by_height)]
            firsts.append(spans[0])
            for span in spans:
                aligner.take(span)
    _set_regions(element, _by_page(_regions(firsts, printed))[:1])


def _place_text(element: Element, text: Text, printed: Printed) -> None:
    if _has_formula_at_an_end(element):
        return  # a box round its words would leave that out
    parts = _parts(text.spans, printed)
    _set_regions(element, [Region(page=page, bbox=Box.around(boxes)) for page, boxes in parts])
    if len(parts) > 1:
        offsets = [at for at, c in enumerate(element.text) for _ in letters_of(c)]
        left = sum(len(boxes) for _, boxes in parts)  # counted from the end, past any label
        for region, (_, boxes) in zip(element.metadata["regions"], parts, strict=True):
            region["start"] = offsets[-left] if left < len(offsets) else 0
            left -= len(boxes)
        element.metadata["regions"][0]["start"] = 0


def _has_formula_at_an_end(element: Element) -> bool:
    text, marks = element.text, element.metadata.get("marks", ())
    sides = ((text[: m["start"]], text[m["end"] :]) for m in marks if m["style"] == "math")
    return any(not letters_of(before) or not letters_of(after) for before, after in sides)


def _place_table(table: Table, cells: CellTexts, printed: Printed) -> None:
    texts = [text for texts in cells.values() for text in texts]
    found = sum(len(text.letters) for text in texts if text.spans)
    if found < LEAST_TABLE_SHARE * sum(len(text.letters) for text in texts):
        return
    places = {
        place: _by_page(_regions([span for text in texts for span in text.spans], printed))
        for place, texts in cells.items()
    }
    _set_regions(table, _by_page([region for regions in places.values() for region in regions]))
    if "regions" in table.metadata:  # so that a chunk of some rows cites their pages alone
        known = {(cell["row"], cell["column"]): cell for cell in table.metadata.get("cells", ())}
        for (row, column), regions in places.items():
            if regions:
                cell = known.setdefault((row, column), Cell(row=row, column=column))
                cell["page"], cell["bbox"] = regions[0]["page"], regions[0]["bbox"].rounded(2)
        table.metadata["cells"] = [known[place] for place in sorted(known)]


def _place_pictures(elements: Sequence[Element], pictures: Sequence[Region]) -> None:
    """Where the pictures between two placed texts are as many in print as in the document."""
    repeats = Counter(picture["bbox"] for picture in pictures)  # a logo is on every page
    places = sorted(
        (p["page"], p["bbox"].centre[1], p["bbox"]) for p in pictures if repeats[p["bbox"]] < 3
    )
    waiting: list[Element] = []
    start = (0, 0.0)

    def settle(end: tuple[float, float]) -> None:
        between = [place for place in places if start < place[:2] < end] if waiting else []
        if len(between) == len(waiting):
            # Side by side they go from left to right.
            between.sort(key=lambda place: (place[0], round(place[2].bottom / 8), place[2].left))
            for image, (page, _, box) in zip(waiting, between, strict=True):
                _set_regions(image, [Region(page=page, bbox=box)])
        waiting.clear()

    for element in elements:
        if isinstance(element, Image):
            waiting.append(element)
        elif element.page and element.bbox and not isinstance(element, _OUT_OF_FLOW):
            settle((element.page, element.bbox.top))
            last = element.metadata.get("regions", [Region(page=element.page, bbox=element.bbox)])[
                -1
            ]
            start = last["page"], last["bbox"].bottom
    settle((float("inf"), 0))


def _regions(spans: Iterable[range], printed: Printed) -> list[Region]:
    return [Region(page=page, bbox=Box.around(boxes)) for page, boxes in _parts(spans, printed)]


def _parts(spans: Iterable[range], printed: Printed) -> list[tuple[int, list[Box]]]:
    """The letters' boxes, for each page and column."""
    groups: list[tuple[int, list[Box]]] = []
    for index in (index for span in spans for index in span):
        page, box = printed.page_of[index], printed.boxes[index]
        if groups and groups[-1][0] == page and not _starts_column(groups[-1][1][-1], box):
            groups[-1][1].append(box)
        else:
            groups.append((page, [box]))
    return groups


def _starts_column(previous: Box, box: Box) -> bool:
    return box.bottom < previous.top - previous.height and box.left > previous.right


def _by_page(regions: Iterable[Region]) -> list[Region]:
    boxes = defaultdict(list)
    for region in regions:
        boxes[region["page"]].append(region["bbox"])
    return [Region(page=page, bbox=Box.around(boxes[page])) for page in sorted(boxes)]


def _set_regions(element: Element, regions: Sequence[Region]) -> None:
    regions = [Region(page=region["page"], bbox=region["bbox"].rounded(2)) for region in regions]
    if regions:
        element.page, element.bbox = regions[0]["page"], regions[0]["bbox"]
    if len(regions) > 1:
        element.metadata["regions"] = regions


def _keep_pages(document: Document, chosen: set[int]) -> None:
    """An element without a page goes with the one before it."""
    kept, pages = [], [1]
    for element in document.elements:
        if element.page:
            pages = [r["page"] for r in element.metadata.get("regions", ())] or [element.page]
        if not chosen.isdisjoint(pages):
            kept.append(element)
        pages = pages[-1:]
    document.elements = kept
    document.pages = [page for page in document.pages if page.number in chosen]
