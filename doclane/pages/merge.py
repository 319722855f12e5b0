"""Turn the results of all pages into elements. All that crosses pages happens here."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import pairwise
from statistics import fmean

from doclane.document import Document
from doclane.document.elements import (
    Caption,
    Code,
    Comment,
    Element,
    Footnote,
    Formula,
    Heading,
    Image,
    ListItem,
    PageFooter,
    PageHeader,
    Paragraph,
    Title,
)
from doclane.document.metadata import Region
from doclane.pages.choices import keep_choices
from doclane.pages.continuation import join_blocks
from doclane.pages.furniture.repeats import find_furniture
from doclane.pages.headings.looks import body_looks
from doclane.pages.headings.marking import mark_headings
from doclane.pages.hyphens import settle_hyphens
from doclane.pages.patterns import WIDE
from doclane.pages.result import Block, Bookmark, PageResult
from doclane.pages.tables.element import table_element
from doclane.pages.tables.margin_rows import free_margin_rows
from doclane.pages.text import concatenate, shifted, without_usual_type
from doclane.pages.whole import Whole

LIST_INDENT = 0.6  # ems further right make an item a level deeper
MAX_LIST_INDENT = 8  # and more than this is another column

_BULLETS = frozenset("•●▪–-")  # which are no part of a heading
_PLAIN: dict[str, type[Element]] = {
    "caption": Caption,
    "formula": Formula,
    "code": Code,
    "footnote": Footnote,
    "comment": Comment,
    "header": PageHeader,
    "footer": PageFooter,
}


def merge_pages(
    results: Iterable[PageResult], document: Document, bookmarks: Sequence[Bookmark] = ()
) -> None:
    """Append the pages and their elements to the document. The results are used up."""
    pages = list(results)
    document.pages += [result.page for result in pages]
    hidden, title = settle_kinds(pages, bookmarks)
    elements: list[Element] = []
    open_items: list[Block] = []
    for whole in join_blocks(pages, hidden):
        block = whole.first
        if block.grid:
            element = table_element(block.grid, whole.cells)
        else:
            element = _element(whole, block is title)
        if isinstance(element, ListItem):
            element.metadata["depth"] = _depth(block, open_items)
        elif block.kind in ("heading", "table") or (
            block.kind == "text" and _ends_list(block, open_items)
        ):
            open_items.clear()
        _locate(element, whole)
        elements.append(element)
    settle_hyphens(elements)
    document.elements += merge(elements, _hidden_text(pages), key=lambda element: element.page or 0)
    for page in pages:
        _warn_of_doubts(page, document)


def settle_kinds(
    pages: Sequence[PageResult], bookmarks: Sequence[Bookmark] = ()
) -> tuple[set[int], Block | None]:
    """By all pages together. Returns the ids of the blocks that are hidden, and the title."""
    free_margin_rows(pages)
    body = body_looks(pages)
    hidden = find_furniture(pages, body.size)
    title = mark_headings(pages, body, bookmarks)
    keep_choices(pages)
    return hidden, title


def _hidden_text(pages: Sequence[PageResult]) -> Iterator[Element]:
    for page in pages:
        for role, blocks in page.hidden.items():
            for block in blocks:
                element = Paragraph(text=block.text, metadata={"role": role})
                _locate(element, Whole([(page, block)], hidden=True))
                yield element


def _warn_of_doubts(page: PageResult, document: Document) -> None:
    if doubts := dict.fromkeys(block.doubt for block in page.blocks if block.doubt):
        number = page.page.number
        message = f"Compare page {number} with the original: {'; '.join(doubts)}."
        document.warn("doubtful_layout", message, number)


def _element(whole: Whole, is_title: bool) -> Element:
    block = whole.first
    text, marks = block.text, block.marks
    for (last_page, last), (page, part) in pairwise(whole.parts):
        if page is last_page and _share_a_row(last, part) and WIDE.match(part.text):
            text += " "
        text, marks = concatenate(text, marks, part.text, part.marks)
    element: Element
    if block.kind == "heading":
        element = Title() if is_title else Heading(metadata={"level": block.level or 1})
        if block.label.strip() in _BULLETS:
            text, marks = text[len(block.label) :], shifted(marks, -len(block.label))
    elif block.kind == "figure":
        element = _image(block)
    elif block.kind == "formula" and (block.latex or block.engine):
        element = Formula(metadata={"latex": True})
    elif block.kind == "list_item":
        element = ListItem()
        text, marks = text[len(block.label) :], shifted(marks, -len(block.label))
        label = block.label.strip()
        if label != "o" and any(map(str.isalnum, label)):
            element.metadata["label"] = label
    else:
        element = _PLAIN.get(block.kind, Paragraph)()
        if block.kind == "contents":
            element.metadata["role"] = "contents"
    element.text = text
    if marks := without_usual_type(marks, text, block.kind == "heading"):
        element.metadata["marks"] = marks
    return element


def _share_a_row(last: Block, part: Block) -> bool:
    """So far apart that they are two blocks. Even Chinese needs a space between those."""
    return last.lines == part.lines == 1 and abs(last.box.top - part.box.top) < last.size / 2


def _image(block: Block) -> Image:
    image = Image()
    if block.asset:
        image.metadata["asset"] = block.asset
    if block.alt:
        image.metadata["alt"] = block.alt
    return image


def _depth(item: Block, open_items: list[Block]) -> int:
    step = LIST_INDENT * item.size
    if open_items and abs(item.box.left - open_items[-1].box.left) > MAX_LIST_INDENT * item.size:
        open_items.clear()
    while open_items and _start(item) < _start(open_items[-1]) + step:
        open_items.pop()
    open_items.append(item)
    return len(open_items) - 1


def _start(item: Block) -> float:
    """Where its label stands. Its later lines may go back to the margin, as in Chinese text."""
    return item.box.left + (max(item.indent, 0) * item.size if item.lines > 1 else 0)


def _ends_list(block: Block, open_items: Sequence[Block]) -> bool:
    return bool(open_items) and block.box.left < open_items[0].box.left + LIST_INDENT * block.size


def _locate(element: Element, whole: Whole) -> None:
    page, block = whole.parts[0]
    element.page, element.bbox = page.page.number, block.bbox
    if len(whole.parts) > 1:
        element.metadata["regions"] = regions = [
            Region(page=p.page.number, bbox=b.bbox) for p, b in whole.parts
        ]
        end = len(element.text)
        for region, (_, part) in zip(regions[::-1], whole.parts[::-1], strict=True):
            if not part.grid:  # what joins two parts may change the last character of the first
                found = element.text.rfind(part.text[:-1], 0, end)
                region["start"] = end = max(found, 0) * (part is not block)
    if page.angle:
        element.metadata["angle"] = page.angle
    if whole.hidden:
        element.metadata["hidden"] = True
    confidences = [part.confidence for _, part in whole.parts if part.confidence is not None]
    if confidences:
        element.metadata["confidence"] = round(fmean(confidences), 3)
        if engine := next((p.engine for p, _ in whole.parts if p.engine), None):
            element.metadata["engine"] = engine
    if block.engine:
        element.metadata["engine"] = block.engine
