"""A document's elements as blocks of plain text that know what to repeat when they are cut off."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doclane.document.elements import Element, ListItem, Table
from doclane.document.outline import heading_level
from doclane.document.units import UNIT
from doclane.operations.chunk.labels import Label, Subject, subjects_of
from doclane.operations.chunk.places import Place, places_of, row_places
from doclane.operations.chunk.sentences import Joint
from doclane.operations.chunk.sizes import ChildLimits
from doclane.operations.chunk.tables import (
    TableText,
    group_names,
    later_headers,
    named_rows,
    table_text,
)
from doclane.operations.chunk.texts import text_of
from doclane.outline.numbering import number_of

BlockType = Literal["text", "table", "image", "drawing", "code"]

# The most of a child that each kind of repeated text may take.
HEADINGS_SHARE = 0.25
LABELS_SHARE = 0.4
HEADER_SHARE = 0.7  # with the labels


class Repeat(NamedTuple):
    """Text that is repeated in each chunk of a block, such as a table's header."""

    text: str
    source: Element | None = None  # of a label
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
    limit: int  # of a child that holds it
    is_heading: bool = False
    table: TableText | None = None
    rows: tuple[int, int] | None = None  # the first and the last of its table that it holds
    repeated_chars: int = field(init=False)
    needed_chars: int = field(init=False)

    def __post_init__(self) -> None:
        self.repeated_chars = self.needed_chars = 0
        for repeat in self.repeats:
            self.repeated_chars += len(repeat.text) + 1
            self.needed_chars += len(repeat.text) + 1 if repeat.needed else 0


def blocks_of(
    elements: Sequence[Element], limits: ChildLimits, min_chars: int, by_section: bool
) -> list[ChunkBlock]:
    builder = _Builder(limits, min_chars, Joint.SECTION if by_section else Joint.NEXT_HEADING)
    for subject in subjects_of(elements):
        builder.add(subject)
    return builder.finish()


class _Builder:
    """Turns elements into blocks, one by one."""

    def __init__(self, limits: ChildLimits, min_chars: int, before_heading: Joint) -> None:
        self._limits = limits
        self._min_chars = min_chars
        self._before_heading = before_heading
        self._limit = 0
        self._blocks: list[ChunkBlock] = []
        self._wordless: list[Element] = []  # those that come before any text
        self._levels: list[int] = []
        self._headings: tuple[str, ...] = ()

    def add(self, subject: Subject) -> None:
        element = subject.element
        self._limit = min(map(self._limits.of, [element, *subject.lead_in]))
        table = table_text(element, subject.labels) if isinstance(element, Table) else None
        text = table.grid if table else text_of(element)
        if not text and not subject.lead_in:
            self._add_wordless(element)
        elif (level := heading_level(element)) is not None:
            self._add_heading(element, text, level)
        else:
            self._add_body(subject, text, table)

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
            self._blocks[-1].places = [*self._blocks[-1].places, *places_of(element)]
        else:
            self._wordless.append(element)

    def _add_heading(self, element: Element, text: str, level: int) -> None:
        depth = sum(open_level < level for open_level in self._levels)
        last = self._blocks[-1] if self._blocks else None
        name = " ".join(text.split())
        if (
            last
            and last.is_heading
            and self._levels[-1] == level
            and _names(self._headings[-1], name)
        ):
            joint, name = Joint.HEADING, f"{self._headings[-1]} {name}"
        elif last and last.is_heading and depth == len(self._levels):
            joint = Joint.HEADING
        elif last and last.type != "text":
            joint = max(self._before_heading, Joint.BLOCK)
        else:
            joint = self._before_heading
        above = self._headings[:depth]
        self._levels[depth:] = [level]
        self._headings = (*above, name)
        self._append(element, text, "text", joint, self._repeated_headings(above)).is_heading = True

    def _add_body(self, subject: Subject, text: str, table: TableText | None) -> None:
        element = subject.element
        type = _type_of(element)
        if type == "image" and not subject.lead_in and len(text) < self._min_chars:
            type = "text"  # a few words of alt text are worth no child of their own
        joint = self._joint_before(element, type)
        labels = self._repeated_labels(subject.labels)
        sources = {label.text for label in subject.labels}
        headings = self._repeated_headings([h for h in self._headings if h not in sources])
        # A label that is not in the lead-in is repeated from the start.
        own = set(map(id, subject.lead_in))
        repeats = (*headings, *(label for label in labels if id(label.source) not in own))
        for line in subject.lead_in:
            self._append(line, text_of(line), type, joint, repeats).table = table
            joint = Joint.CAPTION
        repeats = (*headings, *labels)
        if not text:
            self._add_wordless(element)
        elif table and len(text) + _length(labels) > self._limit:
            self._add_rows(table, joint, repeats)
        else:
            block = self._append(element, text, type, joint, repeats)
            if table:
                block.table, block.rows = table, (table.rows[0][0], table.rows[-1][0])

    def _add_rows(self, table: TableText, joint: Joint, repeats: tuple[Repeat, ...]) -> None:
        element, header, rows = table.element, table.header, table.rows
        whole, places = places_of(element), row_places(element)
        headers: dict[int, str] = {}  # by the first row that each stands over
        if header:
            here = [place for y in range(rows[0][0]) for place in places.get(y, ())] or whole[:1]
            self._append(element, header, "table", joint, repeats, here).table = table
            joint = Joint.CAPTION
            needed = len(header) + _length([repeat for repeat in repeats if repeat.needed])
            longest = max(len(row) for _, row in rows)
            if needed < self._limit * HEADER_SHARE or needed + longest < self._limit:
                most = len(header) + (self._limit - needed) // 2
                later = {y: text for y, text in later_headers(table) if len(text) < most}
                headers = {rows[0][0]: header, **later}
            else:
                rows = named_rows(element, self._limit // 4)
        groups, headed = group_names(element), repeats
        for number, row in rows:
            if number in headers:
                headed = (*repeats, Repeat(headers[number], needed=True))
            above = self._with_group(headed, groups.get(number), row)
            block = self._append(element, row, "table", joint, above, places.get(number, whole))
            block.table, block.rows, joint = table, (number, number), Joint.LINE

    def _with_group(
        self, repeats: tuple[Repeat, ...], name: str | None, row: str
    ) -> tuple[Repeat, ...]:
        if not name or _length([r for r in repeats if r.needed]) + len(name + row) >= self._limit:
            return repeats
        return (*repeats, Repeat(name, needed=True))

    def _joint_before(self, element: Element, type: BlockType) -> Joint:
        if not self._blocks:
            return Joint.SECTION
        last = self._blocks[-1]
        if last.is_heading:
            return Joint.HEADING
        if type != "text" or last.type != "text":
            return Joint.BLOCK
        return Joint.LINE if isinstance(element, ListItem) else Joint.PARAGRAPH

    def _repeated_headings(self, headings: Sequence[str]) -> tuple[Repeat, ...]:
        room = self._limit * HEADINGS_SHARE
        kept: list[Repeat] = []
        for heading in reversed(headings):
            if len(heading) < room:
                room -= len(heading) + 1
                kept.insert(0, Repeat(heading))
        return tuple(kept)

    def _repeated_labels(self, labels: Sequence[Label]) -> list[Repeat]:
        """The unit has the first claim on the room, and then the caption. What is long is cut."""
        room = int(self._limit * LABELS_SHARE)
        kept: dict[int, Repeat] = {}
        for index, (text, element) in sorted(enumerate(labels), key=lambda e: _rank(e[1])):
            if len(text) >= room:
                text = text[: room // 2] + "…"
            if 1 < len(text) < room:
                room -= len(text) + 1
                kept[index] = Repeat(text, element, needed=True)
        return [kept[index] for index in sorted(kept)]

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
            ChunkBlock(text, type, joint, [element], places, self._headings, repeats, self._limit)
        )
        return self._blocks[-1]


def _rank(label: Label) -> int:
    return 0 if UNIT.search(label.text) else 1 if label.element.type == "caption" else 2


def _length(repeats: Sequence[Repeat]) -> int:
    return sum(len(repeat.text) + 1 for repeat in repeats)


def _type_of(element: Element) -> BlockType:
    match element.type:
        case "table" | "image" | "drawing" | "code":
            return element.type
        case _:
            return "text"


def _names(label: str, name: str) -> bool:
    """Whether the two are one heading, as "Chapter 7" and the name under it are."""
    number = number_of(label)
    return bool(number and number.is_division and number.end == len(label) and not number_of(name))
