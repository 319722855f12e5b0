"""Cut blocks into pieces, and join the pieces into children and the children into parents."""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from doclane.document.signs import STRUCK
from doclane.operations.chunk.blocks import ChunkBlock, Repeat
from doclane.operations.chunk.places import Place
from doclane.operations.chunk.sentences import Joint, Piece, overlap_start, split_at, split_to_fit
from doclane.operations.chunk.sizes import Sizes

_HASHED_CHARS = 80
_STRUCK_WORDS = re.compile(f"{STRUCK}.+?{STRUCK}", re.DOTALL)
_IN_RUNNING_TEXT = {Joint.WINDOW, Joint.CLAUSE, Joint.SENTENCE, Joint.LINE, Joint.PARAGRAPH}
# A heading is set as it is when repeated, so that it takes the same room either way.
_ONE_LINE_APART = (Joint.CAPTION, Joint.HEADING, Joint.LINE)


class Size(NamedTuple):
    """The length limit of a chunk, and its overlap with the one before."""

    limit: int
    overlap: int


class Passage(NamedTuple):
    """The text of one chunk, and the blocks that it comes from."""

    text: str
    blocks: Sequence[ChunkBlock]  # all that the text touches, overlap included
    lead: ChunkBlock  # the block that gives it its type
    headings: tuple[str, ...]  # those above all of its own text
    repeats: Sequence[Repeat]
    places: Sequence[Place]


class Flow:
    """The blocks' text end to end. Pieces, children and parents are stretches of it."""

    def __init__(self, blocks: Sequence[ChunkBlock], sizes: Sizes) -> None:
        self._blocks = blocks
        self._sizes = sizes
        self._starts: list[int] = []
        parts: list[str] = []
        length = 0
        for block in blocks:
            gap = "\n" if block.joint in _ONE_LINE_APART else "\n\n"
            parts += (gap, block.text)
            self._starts.append(length + len(gap))
            length += len(gap) + len(block.text)
        self.text = "".join(parts)
        self._struck = [
            (start + found.start(), start + found.end())
            for start, block in zip(self._starts, blocks, strict=True)
            if STRUCK in block.text and _may_be_struck(block)
            for found in _STRUCK_WORDS.finditer(block.text)
        ]
        # Room that every passage must leave, for the signs of struck words that it cuts.
        self._spare = 2 * len(STRUCK) if self._struck else 0
        self._parent_size = Size(sizes.parent_limit - self._spare, sizes.parent_overlap)

    def block_at(self, offset: int) -> ChunkBlock:
        return self._blocks[bisect_right(self._starts, offset) - 1]

    def locate(self, offset: int) -> tuple[str, int]:
        """The id of the element there, and the offset in its block."""
        index = bisect_right(self._starts, offset) - 1
        return self._blocks[index].elements[0].id, offset - self._starts[index]

    def blocks_in(self, start: int, end: int) -> Sequence[ChunkBlock]:
        return self._blocks[bisect_right(self._starts, start) - 1 : bisect_left(self._starts, end)]

    def own_chars(self, piece: Piece) -> int:
        """Its length without headings, and without the gaps between its blocks."""
        return sum(end - start for b, start, end in self._spans(*piece[:2]) if not b.is_heading)

    def pieces(self, by_sentence: bool) -> Iterator[Piece]:
        for start, block in zip(self._starts, self._blocks, strict=True):
            size = self._child_size(block.limit)
            whole = Piece(start, start + len(block.text), block.joint)
            most = size.limit - block.needed_chars
            is_prose = block.type == "text"
            divides = by_sentence and is_prose and not block.is_heading
            room = max(size.limit - block.repeated_chars, most // 2, 1)
            if not divides and len(block.text) <= (room if is_prose else most):
                yield whole
                continue
            window = max(room - size.overlap, room // 2, 1)
            parts = [whole]
            if divides:
                lines = split_at(self.text, whole, Joint.LINE)
                parts = [s for line in lines for s in split_at(self.text, line, Joint.SENTENCE)]
            for part in parts:
                yield from split_to_fit(self.text, part, room, window)

    def children(self, pieces: Sequence[Piece]) -> list[Piece]:
        return self._join(pieces, self.fits_child, below=Joint.TOPIC)

    def fits_child(self, first: Piece, end: int, joint: Joint) -> bool:
        """Whether the stretch from `first` to `end` would, if it were joined at such a joint."""
        opening = self.block_at(first.start)
        size = self._child_size(min(opening.limit, self.block_at(end - 1).limit))
        if joint <= Joint.HEADING:
            return opening.needed_chars + end - first.start <= size.limit
        return self._fits(first, end, size)

    def parents(self, children: Sequence[Piece]) -> list[Piece]:
        size = self._parent_size
        return self._join(children, lambda a, end, _: self._fits(a, end, size), Joint.SECTION)

    def passage(self, piece: Piece, previous: Piece | None, is_parent: bool = False) -> Passage:
        """A stretch's text, after as much of its headings, header and overlap as there is room for.

        `previous` is the child before it, which is as far back as an overlap goes.
        """
        opening = self.block_at(piece.start)
        size = self._parent_size if is_parent else self._child_size(opening.limit)
        repeats = opening.repeats
        room = size.limit - opening.repeated_chars - (piece.end - piece.start)
        start = piece.start
        if previous and _overlaps(piece, opening):
            reach = min(size.overlap, room)
            earliest = self._running_from(max(start - reach, previous.start), start)
            start = overlap_start(self.text, earliest, start)
        while room < 0 and repeats:
            room, repeats = room + len(repeats[0].text) + 1, repeats[1:]
        own = self.blocks_in(piece.start, piece.end)
        body = [block for block in own if not block.is_heading] or [own[-1]]
        lead = next((block for block in body if block.type != "text"), body[0])
        blocks = self.blocks_in(start, piece.end)
        if blocks[0].is_heading and start < piece.start:  # the overlap shows that heading already
            repeats = tuple(repeat for repeat in repeats if repeat in blocks[0].repeats)
        text = "\n".join([*(repeat.text for repeat in repeats), self._stretch(start, piece.end)])
        places = list(self._places(start, piece.end))
        return Passage(text, blocks, lead, shared_headings(own), repeats, places)

    def _child_size(self, limit: int) -> Size:
        return Size(limit - self._spare, self._sizes.child_overlap(limit))

    def _spans(self, start: int, end: int) -> Iterator[tuple[ChunkBlock, int, int]]:
        """The blocks that a stretch touches, each with the part of its text that is in it."""
        for index in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            block, offset = self._blocks[index], self._starts[index]
            yield block, max(start - offset, 0), min(end - offset, len(block.text))

    def _running_from(self, start: int, end: int) -> int:
        """An overlap goes no further back than the last heading, table or figure."""
        for index in range(bisect_right(self._starts, start), bisect_right(self._starts, end)):
            if self._blocks[index].joint >= Joint.NEXT_HEADING:
                start = self._starts[index]
        return start

    def _places(self, start: int, end: int) -> Iterator[Place]:
        """Of a paragraph that crosses pages or columns, only those that the stretch is on."""
        for block, first, last in self._spans(start, end):
            if len(block.places) == 1 or last - first == len(block.text):
                yield from block.places
                continue
            text = block.elements[0].text
            shift = max(block.text.find(text), 0)  # past a list item's label
            here = []
            for place in block.places:
                begin, stop, _ = (place.text or slice(None)).indices(len(block.text))
                shared = block.text[max(begin + shift, first) : min(stop + shift, last)]
                if any(map(str.isalnum, shared)):
                    here.append(place)
            yield from here or block.places

    def _stretch(self, start: int, end: int) -> str:
        """Struck words that a chunk's edge cuts through stay struck on both sides of it."""
        text = self.text[start:end]
        if self._is_struck_at(start):
            text = STRUCK + text.lstrip("~")
        return text.rstrip("~") + STRUCK if self._is_struck_at(end) else text

    def _is_struck_at(self, offset: int) -> bool:
        index = bisect_left(self._struck, (offset, 0))
        return index > 0 and offset < self._struck[index - 1][1]

    def _fits(self, first: Piece, end: int, size: Size) -> bool:
        block = self.block_at(first.start)
        overlap = size.overlap if _overlaps(first, block) else 0
        return block.repeated_chars + overlap + end - first.start <= size.limit

    def _join(
        self, pieces: Sequence[Piece], fits: Callable[[Piece, int, Joint], bool], below: Joint
    ) -> list[Piece]:
        """Merge neighbours across the weakest breaks first, wherever the result fits.

        Equal joints take turns by a hash of the text after them. Filling chunks from the left
        would instead let one inserted sentence move every cut after it, and so change every id.
        """

        def turn(index: int) -> tuple[int, int]:
            start, end, joint = pieces[index]
            return joint, zlib.crc32(self.text[start : min(end, start + _HASHED_CHARS)].encode())

        # For the two end pieces of each joined stretch, the index of its other end.
        other_end = list(range(len(pieces)))
        joints = [index for index in range(1, len(pieces)) if pieces[index].joint < below]
        for index in sorted(joints, key=turn):
            first, last = other_end[index - 1], other_end[index]
            if fits(pieces[first], pieces[last].end, pieces[index].joint):
                other_end[first], other_end[last] = last, first
        joined = []
        index = 0
        while index < len(pieces):
            joined.append(pieces[index]._replace(end=pieces[other_end[index]].end))
            index = other_end[index] + 1
        return joined


def shared_headings(blocks: Sequence[ChunkBlock]) -> tuple[str, ...]:
    """The headings that all of them stand under. Those that open them are among these."""
    first = 0
    while first + 1 < len(blocks) and blocks[first + 1].joint is Joint.HEADING:
        first += 1
    shared = blocks[first].headings
    for block in blocks[first + 1 :]:
        while block.headings[: len(shared)] != shared:
            shared = shared[:-1]
    return shared


def _may_be_struck(block: ChunkBlock) -> bool:
    marks = (mark for element in block.elements for mark in element.metadata.get("marks", ()))
    return block.type == "table" or any(mark["style"] == "strike" for mark in marks)


def _overlaps(piece: Piece, block: ChunkBlock) -> bool:
    return block.type == "text" and piece.joint in _IN_RUNNING_TEXT
