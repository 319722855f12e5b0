"""Label a PDF by its author's tags and bookmarks."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.bookmarks import read_bookmarks
from doclane.converters.pdf.page import read_page
from doclane.converters.pdf.runs import upright_turns
from doclane.converters.pdf.text_layer import unchecked_text
from doclane.engines.pdfium.frame import Frame
from doclane.pages.lines import build_lines
from training.labels import Label, LabelledDocument, LabelledPage, Piece, Role, Subject

MAX_PAGES = 24  # so that no long document outweighs the others
MIN_HEADINGS = 3
MAX_UNTAGGED = 0.3  # share of the text

_HEADING = re.compile(r"H([1-6]?)")
_ROLES: dict[str, Role] = {
    "Title": "title",
    "LI": "list_item",
    "Caption": "caption",
    "TD": "cell",
    "TH": "cell",
    "TOCI": "contents",
    "Note": "footnote",
    "Formula": "formula",
    "Figure": "figure",
}
_WITHIN_A_PARAGRAPH = frozenset(
    {"Span", "Link", "Reference", "Lbl", "LBody", "NonStruct", "Quote", "Code", "Annot", "Em"}
    | {"Strong", "Sub", "BibEntry", "StyleSpan", "ParagraphSpan"}
)
_MARGIN = Label(0, "margin")


class Tags:
    """The label of each piece of marked content, from the structure tree."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.labels = [_MARGIN]
        self.marks: dict[tuple[int, int], int] = {}  # by page number and id
        self._numbers = {page.obj.objgen: number for number, page in enumerate(pdf.pages, 1)}
        self._tables = 0
        if (root := pdf.Root.get("/StructTreeRoot")) is not None:
            self._role_map: Any = root.get("/RoleMap", {})
            self._walk(root.get("/K"), self._add(Label(0, "text")), 0, False)

    def _add(self, label: Label) -> Label:
        self.labels.append(label._replace(paragraph=len(self.labels)))
        return self.labels[-1]

    def _walk(self, node: Any, label: Label, page: int, is_first: bool) -> None:
        if isinstance(node, int):
            self.marks[page, node] = label.paragraph
        elif isinstance(node, pikepdf.Array):
            for index, child in enumerate(node.as_list()):
                self._walk(child, label, page, is_first and not index)
        elif isinstance(node, pikepdf.Dictionary):
            if "/Pg" in node:
                page = self._numbers.get(node.Pg.objgen, 0)
            if "/S" in node:
                tag = str(self._role_map.get(str(node.S), node.S))[1:]
                tag = "Title" if node.S == "/Title" else tag
                self._walk(node.get("/K"), self._within(tag, label, is_first), page, tag == "LBody")
            elif "/Stm" not in node:
                self._walk(node.get("/MCID"), label, page, False)

    def _within(self, tag: str, outer: Label, opens_item: bool) -> Label:
        if tag in _WITHIN_A_PARAGRAPH or (opens_item and tag == "P"):
            return outer
        if tag == "Table" and not outer.table:
            self._tables += 1
            return self._add(Label(0, "cell", table=self._tables))
        if outer.table and tag != "Caption":
            return self._add(outer)
        if heading := _HEADING.fullmatch(tag):
            label = Label(outer.paragraph, "heading", int(heading[1] or 1))
            if not opens_item:
                return self._add(label)
            self.labels[outer.paragraph] = label  # its number is the item's label
            return label
        inherited = outer.role if outer.role not in ("list_item", "heading") else "text"
        return self._add(Label(0, _ROLES.get(tag, inherited)))


def label_pdf(path: Path, source: str, has_bookmarks: bool) -> LabelledDocument:
    with pikepdf.open(path) as file:
        tags = Tags(file)
    with pdfium.PdfDocument(path) as pdf:
        numbers = range(1, min(len(pdf), MAX_PAGES) + 1)
        pieces = {number: list(_pieces(pdf, number, tags)) for number in numbers}
        roles = _count_roles(tags.labels, pieces)
        marks = [piece[4] for page in pieces.values() for piece in page]
        is_tagged = roles.total() > 10 and marks.count(0) < MAX_UNTAGGED * len(marks)
        if has_bookmarks and roles["heading"] < MIN_HEADINGS:
            _mark_bookmarked(pdf, tags.labels, pieces, is_tagged)
            roles = _count_roles(tags.labels, pieces)
    trusted: list[Subject] = ["paragraphs", "tables"] if is_tagged else []
    trusted += ["headings", "levels"] if roles["heading"] >= MIN_HEADINGS else []
    trusted += ["lists"] if roles["list_item"] else []
    trusted += ["captions"] if roles["caption"] else []
    return LabelledDocument(source, path.stem, path, trusted, tags.labels, pieces)


def _count_roles(labels: list[Label], pieces: dict[int, list[Piece]]) -> Counter[Role]:
    return Counter(labels[index].role for index in {x[4] for page in pieces.values() for x in page})


def _pieces(pdf: pdfium.PdfDocument, number: int, tags: Tags) -> Iterator[Piece]:
    page = pdf[number - 1]
    if not tags.marks or not (characters := unchecked_text(page).characters):
        return
    frame = Frame(page.get_bbox(), upright_turns(characters))
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1):
        left, top, right, bottom = (round(x, 1) for x in frame.box(text.get_bounds()))
        if right > left and bottom > top:
            mark = raw.FPDFPageObj_GetMarkedContentID(text)
            yield left, top, right, bottom, tags.marks.get((number, mark), 0)


def _mark_bookmarked(
    pdf: pdfium.PdfDocument, labels: list[Label], pieces: dict[int, list[Piece]], is_tagged: bool
) -> None:
    """Make a heading of each line that a bookmark names."""
    bookmarks = read_bookmarks(pdf)
    for number in pieces:
        levels = {_letters(mark.title): mark.level for mark in bookmarks if mark.page == number}
        page = pdf[number - 1]
        content = read_page(pdf, page, number, unchecked_text(page)).content
        tagged = LabelledPage(content, pieces[number], labels)
        if not is_tagged:
            pieces[number] = []
        for line in build_lines(content.runs):
            level = levels.pop(_letters(line.text), 0) if _letters(line.text) else 0
            if not is_tagged:
                pieces[number].append((line.left, line.top, line.right, line.bottom, len(labels)))
                labels.append(Label(len(labels), "heading" if level else "text", level))
            elif level and (label := tagged.label(line.box)) and label.paragraph:
                labels[label.paragraph] = label._replace(role="heading", level=level)


def _letters(title: str) -> str:
    """Without its number, which may stand apart on the page or be missing from the bookmark."""
    return "".join(filter(str.isalpha, title)).casefold()
