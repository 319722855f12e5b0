"""Read a doc file's stories into elements."""

import re
from dataclasses import dataclass
from functools import cached_property

from doclane.converters.base import InputFile
from doclane.converters.common.flow.blocks import Blocks
from doclane.converters.common.flow.margins import Margins, comment_of
from doclane.converters.common.flow.set_apart import with_headings
from doclane.converters.common.libreoffice import read_with_fallback
from doclane.converters.common.limits import CellBudget, check_nesting
from doclane.converters.common.ole.binary import number
from doclane.converters.common.ole.pasted import read_pasted
from doclane.converters.common.symbols import PRIVATE, SYMBOL_FONTS, from_symbol_font
from doclane.converters.common.unseen import MAX_UNSEEN_SIZE, WHITE, UnseenText, gap_for, is_lost_in
from doclane.converters.common.word import fields
from doclane.converters.common.word.story import Story, paragraph_role
from doclane.converters.doc import formats
from doclane.converters.doc.binary import FibPart, WordFile
from doclane.converters.doc.drawings import Drawings, counted_strings, shape_id
from doclane.converters.doc.formats import CharacterFormat, Formats, ParagraphFormat, value
from doclane.converters.doc.lists import Lists
from doclane.converters.doc.objects import Objects
from doclane.document import Document
from doclane.document.elements import Element
from doclane.outline.flow import Setting

SEPARATOR_STORIES = 6  # the header stories open with the lines above footnotes and endnotes
_PARAGRAPH = re.compile(r"[^\r\x07\x0c]*[\r\x07\x0c]|[^\r\x07\x0c]+")
_PIECE = re.compile(r"[^\x00-\x08\x0c\r\x13-\x15]+|.", re.DOTALL)
_PLAIN = dict.fromkeys(range(32)) | {9: "\t", 0x0B: "\n", 0x0E: "\n", 0x1E: "-"}
_PICTURE, _CELL_END, _SHAPE, _FIELD_START, _FIELD_RESULT, _FIELD_END = "\x01\x07\x08\x13\x14\x15"

Span = tuple[int, int]


@dataclass(slots=True)
class _Field:
    """A field whose end has not been read yet."""

    code: str = ""
    in_result: bool = False
    link: str | None = None
    is_replaced: bool = False  # its object was read, so the preview in its result is not


def read(file: InputFile, document: Document) -> None:
    read_with_fallback(_read_file, file, document)


def _read_file(file: InputFile, document: Document) -> None:
    document.elements.extend(_DocReader(file, document).read())


class _DocReader:
    """Reads one doc file into elements."""

    def __init__(self, file: InputFile, document: Document) -> None:
        self._word = word = WordFile(file)
        self._file, self._document = file, document
        self._formats, self._lists = Formats(word), Lists(word)
        self._drawings = Drawings(word, document, file.options.images)
        self._margins, self._budget = Margins(), CellBudget()
        self._fields: list[_Field] = []
        self._unseen = UnseenText()
        self._equations: dict[int, list[Element]] = {}  # by object, which a copied field shares
        self._notes = {
            **self._referenced(FibPart.FOOTNOTE_REFERENCES, 2, FibPart.FOOTNOTE_TEXTS, "footnotes"),
            **self._referenced(FibPart.ENDNOTE_REFERENCES, 2, FibPart.ENDNOTE_TEXTS, "endnotes"),
        }
        self._comments = self._referenced(
            FibPart.COMMENT_REFERENCES, 30, FibPart.COMMENT_TEXTS, "comments"
        )
        self._authors = dict(enumerate(counted_strings(word.part(FibPart.COMMENT_AUTHORS))))
        self._boxes = {
            number(entry, 14): (word.starts[story] + start, word.starts[story] + end)
            for story, part in (
                ("boxes", FibPart.BOX_TEXTS),
                ("header_boxes", FibPart.HEADER_BOX_TEXTS),
            )
            for start, end, entry in word.plex(part, 22)[:-1]
            if not number(entry, 8, 2)  # an entry that waits to be used again
        }

    def read(self) -> list[Element]:
        story = self._read_story((0, self._word.body_length))
        body = with_headings(story.finish(), story.settings.of, story.face_of)
        # Each section has six: even and odd headers, even and odd footers, first header and footer.
        for index, span in enumerate(self._spans(FibPart.HEADERS, "headers")[SEPARATOR_STORIES:-1]):
            self._margins.add_running(self._story(span), is_header=index % 6 in (0, 1, 4))
        return [*self._margins.around(body), *self._unseen.take(self._document)]

    def _spans(self, part: FibPart, story: str) -> list[Span]:
        first = self._word.starts[story]
        return [(first + start, first + end) for start, end, _ in self._word.plex(part, 0)]

    def _referenced(
        self, references: FibPart, size: int, texts: FibPart, story: str
    ) -> dict[int, tuple[Span, bytes]]:
        pairs = zip(self._word.plex(references, size), self._spans(texts, story), strict=False)
        return {position: (span, entry) for (position, _, entry), span in pairs}

    def _story(self, span: Span) -> list[Element]:
        return self._read_story(span).finish()

    def _read_story(self, span: Span) -> Story:
        outer_fields, self._fields = self._fields, []
        story = Story(self._budget)
        for paragraph in _PARAGRAPH.finditer(self._word.text, *span):
            self._paragraph(story, *paragraph.span())
        self._fields = outer_fields
        return story

    def _paragraph(self, story: Story, start: int, end: int) -> None:
        word = self._word
        format = self._formats.paragraph(word.paragraphs.at(end - 1))
        if format.row:
            story.end_row(format.row, max(format.depth, 1))
            return
        is_heading = (
            paragraph_role(format.style_name, format.outline_level, None).kind != "paragraph"
        )
        look = None
        for run_start, run_end, properties in word.characters.within(start, end):
            look = self._formats.character(properties, format.style, is_heading)
            if not story.text.has_text:
                story.setting = Setting(look.size, format.centred)
                story.face = look.face
            unseen_in = start if self._is_unseen(look, format, start) else None
            for piece in _PIECE.finditer(word.text, run_start, run_end):
                self._piece(piece[0], piece.start(), look, story.text, unseen_in)
        mark = word.text[end - 1]
        ends_cell = format.ends_cell or mark == _CELL_END
        if look and look.hidden and not ends_cell and self._depth_at(end) == format.depth:
            if not value(look.sprms, formats.DELETED):  # Word skips numbers with hidden items
                self._lists.next_item(format.list_number, format.list_level)
            return  # with its mark deleted or hidden, it runs on into the next
        is_counted = mark != "\x0c" or story.text.has_text  # a page break is not an item
        item = self._lists.next_item(format.list_number, format.list_level) if is_counted else None
        role = paragraph_role(format.style_name, format.outline_level, item)
        if ends_cell:
            story.end_cell(role, max(format.depth, 1))
        else:
            story.end_paragraph(role, format.depth)

    def _depth_at(self, position: int) -> int:
        """How many tables the paragraph that starts here stands in."""
        following = _PARAGRAPH.match(self._word.text, position)
        properties = self._word.paragraphs.at(following.end() - 1) if following else b""
        return self._formats.paragraph(properties).depth

    def _is_unseen(self, look: CharacterFormat, format: ParagraphFormat, position: int) -> bool:
        if 0 < look.size <= MAX_UNSEEN_SIZE:
            return True
        if look.ground is not None:
            return is_lost_in(look.ink, look.ground)
        if format.ground is not None:
            return is_lost_in(look.ink, format.ground) and not self._drawings.may_back(position)
        # Cells and text boxes have fills of their own.
        is_on_page = not format.depth and position < self._word.starts["boxes"]
        return is_on_page and is_lost_in(look.ink, WHITE) and not self._drawings.may_back(position)

    def _piece(
        self, text: str, position: int, look: CharacterFormat, blocks: Blocks, unseen_in: int | None
    ) -> None:
        """`unseen_in` is the start of its paragraph, if nobody sees it."""
        if text in (_FIELD_START, _FIELD_RESULT, _FIELD_END):
            self._field_mark(text, look, blocks)
        elif text == _PICTURE and formats.FORM_DATA in look.sprms and self._fields:
            if "FORM" in self._fields[-1].code and not value(look.sprms, formats.DELETED):
                blocks.write(self._drawings.form_value(value(look.sprms, formats.PICTURE)))
        elif coding := next((f for f in reversed(self._fields) if not f.in_result), None):
            coding.code += "" if value(look.sprms, formats.DELETED) else text.translate(_PLAIN)
        elif comment := self._comments.pop(position, None):  # its mark is often hidden text
            author = self._authors.get(number(comment[1], 20, 2), "")
            blocks.anchor(comment_of(self._story(comment[0]), author))
        elif not look.hidden and not (self._fields and self._fields[-1].is_replaced):
            if unseen_in is not None and (words := text.translate(_PLAIN)).strip():
                self._unseen.add(fields.paired_surrogates(words), unseen_in)
                blocks.write(gap_for(words))
            else:
                self._shown(text, position, look, blocks)

    def _shown(self, text: str, position: int, look: CharacterFormat, blocks: Blocks) -> None:
        if note := self._notes.pop(position, None):
            blocks.refer_to_note(self._margins.add_note(self._story(note[0])))
        elif text == _PICTURE and formats.PICTURE in look.sprms:
            blocks.anchor(*self._drawings.inline(value(look.sprms, formats.PICTURE)))
        elif text == _SHAPE:
            for shape in self._drawings.anchored_at(position):
                blocks.anchor(*self._drawings.floating(shape))
                if box := self._boxes.pop(shape_id(shape), None):
                    blocks.anchor(*self._story(box))
        elif text := text.translate(_PLAIN):
            is_symbol = look.font in SYMBOL_FONTS or PRIVATE.search(text)
            font = look.font if is_symbol else ""
            if symbol := look.sprms.get(formats.SYMBOL):
                font = self._formats.fonts.get(number(symbol, 0, 2), "")
                text = chr(number(symbol, 2, 2)) * len(text)
            if font:
                text = from_symbol_font(text, font, self._document)
            link = next((field.link for field in self._fields if field.link), None)
            blocks.write(fields.paired_surrogates(text), look.marks, link)

    def _field_mark(self, mark: str, look: CharacterFormat, blocks: Blocks) -> None:
        if mark == _FIELD_START:
            self._fields.append(_Field())
            check_nesting(len(self._fields))
        elif mark == _FIELD_RESULT and self._fields:
            field = self._fields[-1]
            field.in_result, field.link = True, fields.link_of(fields.paired_surrogates(field.code))
            if not look.hidden and all(outer.in_result for outer in self._fields):
                field.is_replaced = self._read_object(field.code, look, blocks)
        elif self._fields:
            field = self._fields.pop()
            code = fields.paired_surrogates(field.code)
            if look.hidden or not all(outer.in_result for outer in self._fields):
                return
            if not field.in_result:
                self._read_object(code, look, blocks)
                fields.draw_field(code, blocks, self._document)

    def _read_object(self, code: str, look: CharacterFormat, blocks: Blocks) -> bool:
        if not (found := re.match(r"\s*(EMBED|CONTROL)\s+(\S+)", code)):
            return False
        id = value(look.sprms, formats.PICTURE)
        if found[1] == "CONTROL":
            blocks.write(text := self._objects.control(id))
            return bool(text)
        elements = self._equations.get(id) or read_pasted(
            self._objects.file(id), found[2], self._file, self._document
        )
        if [element.type for element in elements] == ["formula"]:
            self._equations[id] = elements
        blocks.add_object(elements)
        return bool(elements)

    @cached_property
    def _objects(self) -> Objects:
        return Objects(self._file)
