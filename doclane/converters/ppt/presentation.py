"""Find the live slides, masters and notes among a ppt file's saved versions."""

import zlib
from dataclasses import dataclass, field

from doclane.blame import Damage
from doclane.converters.base import InputFile
from doclane.converters.common.limits import MAX_MEMBER_BYTES
from doclane.converters.common.ole import binary
from doclane.converters.common.ole.binary import NOTHING, OleRecord, number, read_streams, record_at
from doclane.converters.ppt.runs import read_master_bullets
from doclane.converters.ppt.text import (
    BODY_TYPE,
    DERIVED_BODY_TYPES,
    TEXT_HEADER,
    TextBody,
)
from doclane.errors import DoclaneError

SLIDES, MASTERS, NOTES = 0, 1, 2
SLIDE_HEADER, NUMBERINGS, STRING = 0x3EF, 0xFAC, 0xFBA
_DOCUMENT, _DOCUMENT_HEADER, _EDIT, _SLIDE_LIST, _SLIDE_ENTRY = 0x3E8, 0x3E9, 0xFF5, 0xFF0, 0x3F3
_OBJECTS, _LINK, _LINK_ID, _OBJECT_HEADER = 0x409, 0xFD7, 0xFD3, 0xFC3
_DRAWINGS, _SHARED_DRAWING, _INFORMATION, MASTER_STYLE = 0x40B, 0xF000, 0x7D0, 0xFA3
_ENVIRONMENT, _FONTS, _FONT, _FOOTERS, _FOOTER_FLAGS = 0x3F2, 0x7D5, 0xFB7, 0xFD9, 0xFDA
_OF_SLIDES, _FOOTER_TEXT, _HAS_FOOTER, _AS_ICON = 3, 2, 0x20, 4
_TAGS, _BINARY_TAG, _TAG_DATA, _OUTLINE_EXTRAS = 0x1388, 0x138A, 0x138B, 0xFAE
_SINCE_97 = 0xE391C05F  # in the stream "Current User"


@dataclass(slots=True)
class Sheet:
    """A slide, a master or a page of notes."""

    record: OleRecord
    outline: list[TextBody] = field(default_factory=list)  # the text of its placeholders


class Presentation:
    def __init__(self, file: InputFile) -> None:
        names = ("PowerPoint Document", "Current User", "Pictures")
        self._stream, user, self._pictures = read_streams(file, *names)
        edit = record_at(self._stream, number(user, 16))
        self._offsets = self._read_directory(number(user, 16))
        self._root = self._object(number(edit.body, 16))
        if edit.kind != _EDIT or self._root.kind != _DOCUMENT:
            if number(user, 12) == _SINCE_97 or not any(user):
                raise Damage("its list of slides is missing")
            raise DoclaneError(
                "unsupported_format",
                f"'{file.name}' is from PowerPoint 95 or earlier, or is damaged. Save it as pptx.",
            )
        header = self._root.find(_DOCUMENT_HEADER).body
        self.size = number(header, 0), number(header, 4)
        self.slides, self.notes = self._sheets(SLIDES), self._sheets(NOTES)
        self._masters = self._sheets(MASTERS)
        self._store = self._root.find(_DRAWINGS, _SHARED_DRAWING, binary.STORE).children()
        self.urls: dict[int, str] = {}
        self.programs: dict[int, str] = {}  # of embedded objects
        self._stored: dict[int, int] = {}  # where their data is
        fonts = self._root.find(_ENVIRONMENT, _FONTS).children(_FONT)
        self.fonts = {font.instance: font.text().partition("\0")[0] for font in fonts}
        self._read_objects()
        self._read_outline_numberings()

    def picture(self, index: int) -> bytes | None:
        if not 0 < index <= len(self._store):
            return None
        return binary.stored_picture(self._store[index - 1], self._pictures)

    def object_file(self, id: int) -> bytes:
        """Each is given once. Empty for one that is damaged, or shown only as an icon."""
        record = self._object(self._stored.pop(id, -1))
        if not record.instance:
            return bytes(record.body)
        try:
            return zlib.decompressobj().decompress(record.body[4:], MAX_MEMBER_BYTES)
        except zlib.error:
            return b""

    def footer(self, slide: OleRecord) -> str:
        """Up to 2003, it is a setting of the slide or of the deck, and no shape."""
        settings = slide.children(_FOOTERS) + self._root.children(_FOOTERS)
        chosen = next((s for s in settings if s.instance in (0, _OF_SLIDES)), NOTHING)
        if not number(chosen.find(_FOOTER_FLAGS).body, 2, 2) & _HAS_FOOTER:
            return ""
        return "".join(s.text() for s in chosen.children(STRING) if s.instance == _FOOTER_TEXT)

    def masters_of(self, slide: OleRecord) -> list[OleRecord]:
        found = [slide]
        for _ in range(2):  # a title master has a master of its own
            if master := self._masters.get(number(found[-1].find(SLIDE_HEADER).body, 12)):
                found.append(master.record)
        return found[1:]

    def master_bullets(self, slide: OleRecord) -> dict[int, dict[int, bool]]:
        """By type of text and then by level."""
        slide = [slide, *self.masters_of(slide)][-1]
        styles = {s.instance: read_master_bullets(s) for s in slide.children(MASTER_STYLE)}
        body = styles.get(BODY_TYPE, {})
        for level in range(1, 9):
            body.setdefault(level, body.get(level - 1, False))
        return styles | {type: body | styles.get(type, {}) for type in DERIVED_BODY_TYPES}

    def _object(self, identifier: int) -> OleRecord:
        offset = self._offsets.get(identifier)
        return NOTHING if offset is None else record_at(self._stream, offset)

    def _read_directory(self, offset: int) -> dict[int, int]:
        """Each save adds the objects that it changed, and points back at the save before."""
        offsets: dict[int, int] = {}
        while (edit := record_at(self._stream, offset)).kind == _EDIT:
            entries, position = record_at(self._stream, number(edit.body, 12)).body, 0
            while position < len(entries):
                count, first = divmod(number(entries, position), 1 << 20)
                for index in range(count):
                    offsets.setdefault(first + index, number(entries, position + 4 + 4 * index))
                position += 4 + 4 * count
            if not 0 < number(edit.body, 8) < offset:
                break
            offset = number(edit.body, 8)
        return offsets

    def _sheets(self, which: int) -> dict[int, Sheet]:
        """By id, in the order shown."""
        sheets, sheet, text = {}, Sheet(NOTHING), list[OleRecord]()
        listings = [r for r in self._root.children(_SLIDE_LIST) if r.instance == which]
        for record in listings[0].children() if listings else ():
            if record.kind == _SLIDE_ENTRY:
                sheet = sheets[number(record.body, 12)] = Sheet(
                    self._object(number(record.body, 0))
                )
            elif record.kind == TEXT_HEADER:
                text = [record]
                sheet.outline.append(TextBody(text))
            else:
                text.append(record)
        return sheets

    def _read_objects(self) -> None:
        for entry in self._root.find(_OBJECTS).children():
            strings = {string.instance: string.text() for string in entry.children(STRING)}
            if entry.kind == _LINK and ":" in strings.get(1, ""):
                anchor = f"#{strings[3]}" if strings.get(3) else ""
                self.urls[number(entry.find(_LINK_ID).body, 0)] = strings[1] + anchor
            elif entry.is_container and (header := entry.find(_OBJECT_HEADER)).kind:
                self.programs[number(header.body, 8)] = strings.get(2, "")
                if number(header.body, 0) != _AS_ICON:
                    self._stored[number(header.body, 8)] = number(header.body, 16)

    def _read_outline_numberings(self) -> None:
        entries = (
            extension(self._root.find(_INFORMATION), "___PPT9").find(_OUTLINE_EXTRAS).children()
        )
        for header, numberings in zip(entries[::2], entries[1::2], strict=False):
            slide = self.slides.get(number(header.body, 0))
            if slide and header.instance < len(slide.outline):
                slide.outline[header.instance].numberings = numberings


def extension(owner: OleRecord, version: str) -> OleRecord:
    """What a later PowerPoint added to a record."""
    tags = owner.find(_TAGS).children(_BINARY_TAG)
    return next(
        (tag.find(_TAG_DATA) for tag in tags if tag.find(STRING).text() == version), NOTHING
    )
