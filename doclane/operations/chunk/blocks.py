"""A document's elements as blocks of plain text that know what to repeat when they are cut off."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doclane.document.box import Box
from doclane.document.elements import Comment, Drawing, Element, Image, ListItem, Table
from doclane.document.outline import heading_level
from doclane.operations.chunk.sentences import Joint
from doclane.operations.chunk.tables import TableText, row_pages, table_text

BlockType = Literal["text", "table", "image", "drawing", "code"]
Place = tuple[int, Box | None]  # a page, and a box if the format has boxes

# The most of a child that each kind of repeated text may take.
HEADINGS_SHARE = 0.25
CAPTION_SHARE = 0.5
HEADER_SHARE = 0.7


class Repeat(NamedTuple):
    """Text that is repeated in each chunk of a block, such as a table's header."""

    text: str
    caption: Element | None = None
    needed: bool = False  # else it gives way to keep a row, a table or a listing whole


@dataclass(slots=True)
class ChunkBlock:
    """A stretch of plain text to be chunked, with its elements and headings."""

    text: str
    type: BlockType
    joint: Joint
    elements: list[Element]
    places: list[Place]
    headings: tuple[str, ...]  # down to itself, for a heading
    repeats: tuple[Repeat, ...]  # lines to put before a chunk that begins here
    is_heading: bool = False
    table: TableText | None = None
    repeated_chars: int = field(init=False)
    needed_chars: int = field(init=False)

    def __post_init__(self) -> None:
        self.repeated_chars = self.needed_chars = 0
        for repeat in self.repeats:
            self.repeated_chars += len(repeat.text) + 1
            self.needed_chars += len(repeat.text) + 1 if repeat.needed else 0


def blocks_of(elements: Sequence[Element], limit: int, by_section: bool) -> list[ChunkBlock]:
    builder = _Builder(limit, Joint.SECTION if by_section else Joint.NEXT_HEADING)
    shown = [element for element in elements if not element.metadata.get("hidden")]
    for element, caption in _with_captions(shown):
        builder.add(element, caption)
    return builder.finish()


def places_of(element: Element) -> list[Place]:
    if regions := element.metadata.get("regions"):
        return [(region["page"], _box(region["bbox"])) for region in regions]
    return [] if element.page is None else [(element.page, _box(element.bbox))]


def _box(bbox: Box | None) -> Box | None:
    return Box(*map(float, bbox)) if bbox else None


def _with_captions(elements: Sequence[Element]) -> Iterator[tuple[Element, Element | None]]:
    captions = {e.id: e for e in elements if e.type == "caption" and e.text.strip()}
    bound = {
        element.id: captions.pop(element.metadata["caption"])
        for element in elements
        if isinstance(element, Table | Image) and element.metadata.get("caption") in captions
    }
    taken = {id(caption) for caption in bound.values()}
    return ((e, bound.get(e.id)) for e in elements if id(e) not in taken)


class _Builder:
    """Turns elements into blocks, one by one."""

    def __init__(self, limit: int, before_heading: Joint) -> None:
        self._limit = limit
        self._before_heading = before_heading
        self._blocks: list[ChunkBlock] = []
        self._wordless: list[Element] = []  # those that come before any text
        self._levels: list[int] = []
        self._headings: tuple[str, ...] = ()
        self._repeats: tuple[Repeat, ...] = ()

    def add(self, element: Element, caption: Element | None) -> None:
        table = table_text(element, caption) if isinstance(element, Table) else None
        text = table.grid if table else _text_of(element)
        if not text and not caption:
            self._add_wordless(element)
        elif (level := heading_level(element)) is not None:
            self._add_heading(element, text, level)
        else:
            self._add_body(element, text, caption, table)

    def finish(self) -> list[ChunkBlock]:
        if self._wordless and not self._blocks:
            first = self._wordless.pop(0)
            self._append(first, f"[{first.type}]", _type_of(first), Joint.SECTION, ())
        for element in self._wordless:
            self._blocks[0].elements.append(element)
            self._blocks[0].places += places_of(element)
        return self._blocks

    def _add_wordless(self, element: Element) -> None:
        """A picture without text gets no chunk; the neighbouring chunk lists it."""
        if self._blocks:
            self._blocks[-1].elements.append(element)
            self._blocks[-1].places += places_of(element)
        else:
            self._wordless.append(element)

    def _add_heading(self, element: Element, text: str, level: int) -> None:
        depth = sum(open_level < level for open_level in self._levels)
        last = self._blocks[-1] if self._blocks else None
        if last and last.is_heading and depth == len(self._levels):
            joint = Joint.HEADING
        elif last and last.type != "text":
            joint = max(self._before_heading, Joint.BLOCK)
        else:
            joint = self._before_heading
        above = self._headings[:depth]
        self._levels[depth:] = [level]
        self._headings = (*above, " ".join(text.split()))
        self._repeats = self._repeated_headings(self._headings)
        self._append(element, text, "text", joint, self._repeated_headings(above)).is_heading = True

    def _add_body(
        self, element: Element, text: str, caption: Element | None, table: TableText | None
    ) -> None:
        type = _type_of(element)
        joint, repeats = self._joint_before(element, type), self._repeats
        if caption:
            title = caption.text.strip()
            self._append(caption, title, type, joint, repeats).table = table
            joint = Joint.CAPTION
            if len(title) >= self._limit * CAPTION_SHARE:
                title = title[: int(self._limit * CAPTION_SHARE / 2)] + "…"
            repeats = (*repeats, Repeat(title, caption, needed=table is None))
        if not text:
            self._add_wordless(element)
        elif table and len(text) > self._limit:
            self._add_rows(table, joint, repeats)
        else:
            self._append(element, text, type, joint, repeats).table = table

    def _add_rows(self, table: TableText, joint: Joint, repeats: tuple[Repeat, ...]) -> None:
        element, header = table.element, table.header
        places, pages = places_of(element), row_pages(element)
        with_header = repeats
        if header:
            self._append(element, header, "table", joint, repeats, places[:1]).table = table
            joint, with_header = Joint.CAPTION, (*repeats, Repeat(header, needed=True))
        is_short = len(header) < self._limit * HEADER_SHARE
        for number, row in table.rows:
            fits = is_short or len(header) + len(row) < self._limit
            here = [place for place in places if place[0] in pages.get(number, ())] or places[:]
            block = self._append(
                element, row, "table", joint, with_header if fits else repeats, here
            )
            block.table, joint = table, Joint.LINE

    def _joint_before(self, element: Element, type: BlockType) -> Joint:
        if not self._blocks:
            return Joint.SECTION
        last = self._blocks[-1]
        if last.is_heading:
            return Joint.HEADING
        if type != "text" or last.type != "text":
            return Joint.BLOCK
        return Joint.LINE if isinstance(element, ListItem) else Joint.PARAGRAPH

    def _repeated_headings(self, headings: tuple[str, ...]) -> tuple[Repeat, ...]:
        room = self._limit * HEADINGS_SHARE
        kept: list[Repeat] = []
        for heading in reversed(headings):
            if len(heading) < room:
                room -= len(heading) + 1
                kept.insert(0, Repeat(heading))
        return tuple(kept)

    def _append(
        self,
        element: Element,
        text: str,
        type: BlockType,
        joint: Joint,
        repeats: tuple[Repeat, ...],
        places: list[Place] | None = None,
    ) -> ChunkBlock:
        places = places_of(element) if places is None else places
        self._blocks.append(
            ChunkBlock(text, type, joint, [element], places, self._headings, repeats)
        )
        return self._blocks[-1]


def _type_of(element: Element) -> BlockType:
    match element.type:
        case "table" | "image" | "drawing" | "code":
            return element.type
        case _:
            return "text"


def _text_of(element: Element) -> str:
    text = element.text.strip()
    if isinstance(element, Image | Drawing):
        parts = (element.metadata.get("alt", ""), element.metadata.get("description", ""), text)
        return "\n".join(dict.fromkeys(part.strip() for part in parts if part.strip()))
    if not text:
        return ""
    if isinstance(element, ListItem):
        label = element.metadata.get("label", "").strip() or "-"
        if "checked" in element.metadata:
            label += " [x]" if element.metadata["checked"] else " [ ]"
        return f"{label} {text}"
    if isinstance(element, Comment):
        author = element.metadata.get("author")
        return f"Comment ({author}): {text}" if author else f"Comment: {text}"
    return element.text.strip("\r\n").rstrip() if element.type == "code" else text
