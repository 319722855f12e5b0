"""Read a ppt file's slides, shape by shape."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import groupby

from doclane.converters.base import InputFile
from doclane.converters.common.flow.grid import TableBuilder
from doclane.converters.common.flow.margins import comment_of
from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.libreoffice import read_with_fallback
from doclane.converters.common.limits import CellBudget, check_nesting
from doclane.converters.common.ole import binary
from doclane.converters.common.ole.binary import OleRecord, Properties, number
from doclane.converters.common.ole.pasted import read_pasted
from doclane.converters.common.slides.deck import (
    SlideShape,
    add_slide,
    as_footer,
    hide_repeated_footers,
    warn_of_hidden_slide,
)
from doclane.converters.common.unseen import UnseenText
from doclane.converters.common.word.story import distinct_edges
from doclane.converters.ppt.presentation import (
    NUMBERINGS,
    SLIDE_HEADER,
    STRING,
    Presentation,
    Sheet,
    extension,
)
from doclane.converters.ppt.runs import CharacterRun
from doclane.converters.ppt.shapes import (
    DATA,
    DRAWING,
    UNITS_PER_POINT,
    Placement,
    box_of,
    edges_of,
    in_points,
    inside,
)
from doclane.converters.ppt.text import TITLE_TYPES, TextBody
from doclane.converters.ppt.unseen import Sight
from doclane.document import Document, Page
from doclane.document.elements import Element, PageFooter, Paragraph

SAME_EDGE_UNITS = 4
_TEXT_BOX = 0xF00D
_OUTLINE_TEXT, _PLACEHOLDER, _OBJECT, _COMMENT = 0xF9E, 0xBC3, 0xBC1, 0x2EE0
_IS_TABLE = 0x39F
_SHOW, _IS_HIDDEN = 0x3F9, 4
_SLIDE_NUMBER = 8
_PAGE_FURNITURE = (7, 8, 9, 10)  # placeholders for the date, the number, the footer and the header


def read(file: InputFile, document: Document) -> None:
    read_with_fallback(_read_file, file, document)


def _read_file(file: InputFile, document: Document) -> None:
    deck, budget = Presentation(file), CellBudget()
    slides = list(deck.slides.values())
    width, height = (side / UNITS_PER_POINT for side in deck.size)
    for page in file.options.page_numbers(len(slides)):
        slide = slides[page - 1]
        if not slide.record.kind:
            document.warn("unreadable_part", "This slide is missing from the file.", page)
        if number(slide.record.find(_SHOW).body, 10, 2) & _IS_HIDDEN:
            warn_of_hidden_slide(document, page)
        reader = _SheetReader(deck, slide, page, file, document, budget)
        shapes = reader.shapes(Sight([slide.record, *deck.masters_of(slide.record)]))
        spoken: list[Element] = []
        if notes := deck.notes.get(number(slide.record.find(SLIDE_HEADER).body, 16)):
            for shape in _SheetReader(deck, notes, page, file, document, budget).shapes():
                spoken += [e for e in shape.elements if e.type != "page_footer"]
        footer = deck.footer(slide.record).strip()
        if footer and all(e.text != footer for shape in shapes for e in shape.elements):
            shapes.append(SlideShape([PageFooter(text=footer)], None))
        shapes.append(SlideShape(list(_comments(slide.record)), None))
        add_slide(document, Page(page, width, height, "pt"), shapes, spoken)
        document.elements += reader.unseen.take(document, page)
    hide_repeated_footers(document.elements)


def _comments(slide: OleRecord) -> Iterator[Element]:
    for comment in extension(slide, "___PPT10").children(_COMMENT):
        strings = {string.instance: string.text() for string in comment.children(STRING)}
        yield comment_of([Paragraph(text=strings.get(1, ""))], strings.get(0, ""))


def _is_never_hidden(_: CharacterRun) -> bool:
    return False


class _SheetReader:
    def __init__(
        self,
        deck: Presentation,
        sheet: Sheet,
        page: int,
        file: InputFile,
        document: Document,
        budget: CellBudget,
    ) -> None:
        self._deck, self._sheet, self._page = deck, sheet, page
        self._file, self._document, self._budget = file, document, budget
        self._bullets = deck.master_bullets(sheet.record)
        self._sight: Sight | None = None
        self.unseen = UnseenText()

    def shapes(self, sight: Sight | None = None) -> list[SlideShape]:
        """Without a `sight`, as for notes, all text counts as seen."""
        self._sight = sight
        members = self._sheet.record.find(*DRAWING, binary.GROUP).children()[1:]
        return list(self._members(members, in_points, 0))

    def _members(
        self,
        members: list[OleRecord],
        place: Placement,
        depth: int,
        outermost: OleRecord | None = None,
    ) -> Iterator[SlideShape]:
        check_nesting(depth)
        for member in members:
            if Properties(
                member.find(binary.SHAPE) if member.kind == binary.GROUP else member
            ).is_hidden:
                continue
            if member.kind == binary.SHAPE:
                yield self._shape(member, place, outermost or member)
            elif member.kind == binary.GROUP and (children := member.children()):
                group, *inner = children
                box = box_of(group, place)
                if Properties(group).numbers.get(_IS_TABLE, 0) & 1:
                    yield SlideShape(self._table(inner), box)
                else:
                    yield from self._members(
                        inner, inside(group, box) or place, depth + 1, outermost or group
                    )

    def _shape(
        self, shape: OleRecord, place: Placement, outermost: OleRecord | None = None
    ) -> SlideShape:
        """A table's cell has no `outermost`, and its text counts as seen."""
        data, body = shape.find(DATA), self._text_body(shape)
        elements = self._pasted(number(data.find(_OBJECT).body, 0)) or self._drawn(shape)
        box, bullets = box_of(shape, place), self._bullets.get(body.type, {})
        hides: Callable[[CharacterRun], bool] = _is_never_hidden
        if self._sight and outermost:
            hides = self._sight.judge(shape, outermost, box, body)
        elements += body.read(bullets, self._deck.urls, self._deck.fonts, hides, self.unseen)
        if (placeholder := number(data.find(_PLACEHOLDER).body, 4, 1)) in _PAGE_FURNITURE:
            elements = as_footer(elements, is_number=placeholder == _SLIDE_NUMBER)
        is_title = bool(body.records) and body.type in TITLE_TYPES
        return SlideShape(elements, box, is_title, body.sizes)

    def _pasted(self, id: int) -> list[Element]:
        if (program := self._deck.programs.get(id)) is None:
            return []
        data = self._deck.object_file(id)
        return read_pasted(data, program, self._file, self._document, self._page)

    def _text_body(self, shape: OleRecord) -> TextBody:
        box = shape.find(_TEXT_BOX)
        reference = box.find(_OUTLINE_TEXT)
        if reference.kind and (index := number(reference.body, 0)) < len(self._sheet.outline):
            return self._sheet.outline[index]
        return TextBody(box.children(), extension(shape.find(DATA), "___PPT9").find(NUMBERINGS))

    def _drawn(self, shape: OleRecord) -> list[Element]:
        properties = Properties(shape)
        if art := properties.text(binary.WORD_ART):
            return [Paragraph(text=art)]
        if not (index := properties.numbers.get(binary.PICTURE_NUMBER)):
            return []
        if data := self._deck.picture(index):
            alt = properties.text(binary.DESCRIPTION)
            return [keep_picture(self._document, data, self._file.options.images, alt)]
        message = "A picture is damaged or is not in the file."
        self._document.warn("unreadable_part", message, self._page)
        return []

    def _table(self, members: list[OleRecord]) -> list[Element]:
        """A table is a group of boxes, with lines between them that have no breadth."""
        cells = [
            (edges, self._shape(member, in_points).elements)
            for member in members
            if (edges := edges_of(member))
            and min(edges[2] - edges[0], edges[3] - edges[1]) > SAME_EDGE_UNITS
        ]
        xs = distinct_edges([x for edges, _ in cells for x in edges[::2]], SAME_EDGE_UNITS)
        ys = distinct_edges([y for edges, _ in cells for y in edges[1::2]], SAME_EDGE_UNITS)
        places = [
            (
                bisect_right(ys, t),
                bisect_right(xs, left),
                bisect_right(ys, b),
                bisect_right(xs, r),
                blocks,
            )
            for (left, t, r, b), blocks in cells
        ]
        grid = TableBuilder(self._budget)
        for top, row in groupby(sorted(places, key=lambda p: p[:2]), key=lambda p: p[0]):
            while grid.height < top:
                grid.start_row()
            for _, left, bottom, right, blocks in row:
                grid.place(left, blocks, max(bottom - top, 1), max(right - left, 1))
        return grid.finish()
