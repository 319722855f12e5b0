"""Pictures in the line of text, floating shapes, and form fields."""

from bisect import bisect
from collections.abc import Iterator

from doclane.converters.common.flow.pictures import keep_picture
from doclane.converters.common.limits import check_nesting
from doclane.converters.common.ole import binary
from doclane.converters.common.ole.binary import OleRecord, Properties, number, record_at, records
from doclane.converters.common.unseen import WHITE
from doclane.converters.doc.binary import FibPart, WordFile
from doclane.document import Document
from doclane.document.elements import Element, Paragraph

_NAMED_PICTURE = 0x66
PAGE_REACH = 6000  # characters: a shape that is anchored further off is on another page
_LINES = (20, *range(32, 41))  # kinds of shape
_FILL_KIND, _FILL_COLOUR, _FILL_FLAGS = 0x180, 0x181, 0x1BF
_CHECK_BOX, _DROP_DOWN, _NO_CHOICE = 1, 2, 25


class Drawings:
    """Finds a doc file's pictures, shapes and form values by their place in the text."""

    def __init__(self, word: WordFile, document: Document, images: bool) -> None:
        self._word, self._document, self._images = word, document, images
        data = word.part(FibPart.DRAWINGS)
        shared = record_at(data, 0)
        self._store = shared.find(binary.STORE).children()
        self._shapes: dict[int, list[OleRecord]] = {}  # by the id of a shape or of its whole group
        self._has_background = False
        offset = 8 + len(shared.body)
        while (drawing := record_at(data, offset + 1)).kind:  # past a byte that names its story
            for top in drawing.find(binary.GROUP).children():
                if members := list(_members(top, 0)):
                    self._shapes[shape_id(members[0])] = members
            self._has_background |= _paints(drawing.find(binary.SHAPE))
            offset += 9 + len(drawing.body)
        self._anchors = {
            word.starts[story] + position: number(entry, 0)
            for story, part in (
                ("body", FibPart.BODY_SHAPES),
                ("headers", FibPart.HEADER_SHAPES),
            )
            for position, _, entry in word.plex(part, 26)
        }
        self._backdrops = sorted(
            position
            for position, id in self._anchors.items()
            if any(map(_paints, self._shapes.get(id, ())))
        )

    def may_back(self, position: int) -> bool:
        """Whether a shape or the page's own colour may lie behind the text there."""
        places = self._backdrops
        if self._has_background or (places and places[-1] >= self._word.starts["headers"]):
            return True
        if position >= self._word.starts["footnotes"]:  # a note or a header may be on any page
            return bool(places)
        return bisect(places, position - PAGE_REACH) < bisect(places, position + PAGE_REACH)

    def anchored_at(self, position: int) -> list[OleRecord]:
        """Those that show. The first of several is their group."""
        shapes = self._shapes.pop(self._anchors.get(position, -1), [])
        if shapes and Properties(shapes[0]).is_hidden:
            return []
        return [shape for shape in shapes if not Properties(shape).is_hidden]

    def floating(self, shape: OleRecord) -> list[Element]:
        properties = Properties(shape)
        if art := properties.text(binary.WORD_ART):
            return [Paragraph(text=art)]
        index = properties.numbers.get(binary.PICTURE_NUMBER, 0)
        return self._picture(self._store[index - 1 : index], properties) if index else []

    def inline(self, offset: int) -> list[Element]:
        data = memoryview(self._word.data)[offset : offset + number(self._word.data, offset)]
        start = number(data, 4, 2)
        if number(data, 6, 2) == _NAMED_PICTURE:
            start += 1 + number(data, start, 1)
        shape, *entries = list(records(data, start)) or [binary.NOTHING]
        properties = Properties(shape)
        if shape.kind == binary.SHAPE and binary.PICTURE_NUMBER not in properties.numbers:
            return self.floating(shape)  # a rule, or the room that a floating shape takes
        return self._picture(entries, properties)

    def form_value(self, offset: int) -> str:
        """What a check box or a drop-down list shows."""
        data = memoryview(self._word.data)[offset + 68 : offset + number(self._word.data, offset)]
        kind, choice = number(data, 4, 2) & 3, number(data, 4, 2) >> 2 & 0x1F
        offset = 14 + 2 * number(data, 10, 2)  # past its name
        choice = number(data, offset, 2) if choice == _NO_CHOICE else choice
        if kind != _DROP_DOWN:
            return "☐☒"[bool(choice)] if kind == _CHECK_BOX else ""
        offset += 2
        for _ in range(5):  # its format, help texts and macros
            offset += 4 + 2 * number(data, offset, 2)
        return "".join(counted_strings(bytes(data[offset + 6 :]))[choice : choice + 1])

    def _picture(self, entries: list[OleRecord], properties: Properties) -> list[Element]:
        data = binary.stored_picture(entries[0], self._word.main) if entries else None
        if not data:
            self._document.warn("unreadable_part", "A picture is damaged or is not in the file.")
            return []
        alt = properties.text(binary.DESCRIPTION)
        return [keep_picture(self._document, data, self._images, alt)]


def shape_id(shape: OleRecord) -> int:
    return number(shape.find(binary.SHAPE_HEADER).body, 0)


def counted_strings(data: bytes) -> list[str]:
    strings, offset = [], 0
    while offset < len(data):
        start, offset = offset + 2, offset + 2 + 2 * number(data, offset, 2)
        strings.append(data[start:offset].decode("utf-16-le", "replace"))
    return strings


def _paints(shape: OleRecord) -> bool:
    """With anything but white, which is a shape's fill unless it says otherwise."""
    properties = Properties(shape)
    numbers = properties.numbers
    if shape.find(binary.SHAPE_HEADER).instance in _LINES or properties.text(binary.WORD_ART):
        return False
    is_unfilled = numbers.get(_FILL_FLAGS, 0) & 0x100010 == 0x100000
    is_white = not numbers.get(_FILL_KIND) and numbers.get(_FILL_COLOUR, WHITE) == WHITE
    return binary.PICTURE_NUMBER in numbers or not (is_unfilled or is_white)


def _members(record: OleRecord, depth: int) -> Iterator[OleRecord]:
    check_nesting(depth)
    if record.kind == binary.SHAPE:
        yield record
    elif record.kind == binary.GROUP:
        for child in record.children():
            yield from _members(child, depth + 1)
