"""Find room on a page for every block's translation.

Overflow has three tiers: shrink a little; grow into free space; change the layout, by re-flowing
the column, by turning a narrow cell's text, or by pointing to a note.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from doclane.document.box import Box
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.glyphs import Glyph
from doclane.operations.translate.pdf.inline import Atom
from doclane.operations.translate.pdf.pour import Copy, Room, Rooms, pour, pour_upwards, rooms_of
from doclane.operations.translate.pdf.reflow import columns_of, reflow
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.words import Row, Word, condensed, cut_long_words

Tier = Literal["fit", "shrunk", "grown", "reflowed", "turned", "noted", "continued"]

SLIGHT_SCALES = (1.0, 0.95, 0.9)
SMALLER_SCALES = (0.85, 0.8, 0.75, 0.7)
LAST_SCALES = (0.65, 0.6)
LEAST_SCALES = (0.55, 0.5, 0.45, 0.4)  # rather than a note
SMALLEST_POINTS = 4.5
FINE_PRINT_SCALE = 0.75  # is allowed whatever the size
# Text of one size is set at one scale, if this share of it needs that scale or less.
EVEN_SHARE = 0.25
LEAST_EVEN_SCALE = 0.75
SQUEEZES = (0.82, 0.68)  # of the width of letters
KEPT_DOTS = 2
NARROWEST_CUT = 3.5  # ems; a word in shorter pieces cannot be read


@dataclass(slots=True)
class PlacedCopy:
    """A block's translation as it was fitted: its rows and their scale."""

    copy: Copy
    rows: list[Row]  # none if not even a pointer to its note fits; the source then stays
    scale: float
    tier: Tier
    page_height: float = 0  # for rows that are "turned": they are in the next frame clockwise

    @property
    def boxes(self) -> list[Box]:
        boxes = [box for row in self.rows for box in row.boxes]
        if self.tier == "turned":
            height = self.page_height
            return [Box(b.top, height - b.right, b.bottom, height - b.left) for b in boxes]
        if (label := self.copy.block.label) and self.rows:
            left, top, right, bottom = label.box
            boxes.append(Box(left, top + self.label_shift, right, bottom + self.label_shift))
        return boxes

    @property
    def label_shift(self) -> float:
        """A bullet or number follows its first line, unless that has hardly moved."""
        block = self.copy.block
        shift = self.rows[0].baseline - block.lines[0].baseline
        return shift if self.tier == "reflowed" or abs(shift) > 0.3 * block.size else 0

    @property
    def covered_dots(self) -> list[Glyph]:
        """The part of its leader that the new text has taken."""
        leader, gap = _spare_dots(self.copy.block), 0.3 * self.copy.block.size
        return [
            dot
            for dot in leader
            if any(
                b.top < dot.box.bottom and dot.box.top < b.bottom and dot.left < b.right + gap
                for b in self.boxes
            )
        ]


Pointer = Callable[[Copy], list[Word]]  # the words that point to a block's continuation


def fit_page(copies: Sequence[Copy], space: Space, pointer: Pointer) -> list[PlacedCopy]:
    """All in one frame. `space` is left with the new text in place of the old."""
    placed = _Fitter(space.copy(), {}, pointer).fit(copies)
    if caps := _even_scales(placed):
        placed = _Fitter(space.copy(), caps, pointer).fit(copies)
    for result in placed:
        if result.rows:
            for box in result.copy.block.held:
                space.release(box)
            for box in result.boxes:
                space.take(box)
    return placed


def _kind(block: SourceBlock) -> tuple[bool, int]:
    return block.in_table, round(block.size)


def _even_scales(placed: Sequence[PlacedCopy]) -> dict[tuple[bool, int], float]:
    kinds: dict[tuple[bool, int], list[float]] = {}
    for result in (result for result in placed if result.tier != "continued"):
        # Chinese that fits is not made small for the sake of a neighbour: its strokes would clog.
        scale = max(result.scale, SLIGHT_SCALES[-1] if result.copy.cjk else LEAST_EVEN_SCALE)
        kinds.setdefault(_kind(result.copy.block), []).extend([scale] * len(result.copy.words))
    caps = {kind: sorted(scales)[int(EVEN_SHARE * len(scales))] for kind, scales in kinds.items()}
    return {kind: cap for kind, cap in caps.items() if cap < 1}


def _spare_dots(block: SourceBlock) -> list[Glyph]:
    return [dot for dot in block.lines[-1].leader[:-KEPT_DOTS] if dot.text not in "_＿"]


class _Fitter:
    """Fits the translations of one page into its free space."""

    def __init__(self, space: Space, caps: dict[tuple[bool, int], float], pointer: Pointer) -> None:
        self._space, self._caps, self._pointer = space, caps, pointer
        self._floor = space.extent().bottom

    def fit(self, copies: Sequence[Copy]) -> list[PlacedCopy]:
        placed = {c: PlacedCopy(c, [], 1.0, "continued") for c in copies if c.block.stays}
        for column in columns_of([c for c in copies if not c.block.stays], self._space):
            for result in self._fit_column(column):
                placed[result.copy] = result
        return [placed[copy] for copy in copies]

    def _fit_column(self, column: list[Copy]) -> list[PlacedCopy]:
        if len(column) > 1:
            gentle: list[PlacedCopy] = []
            for copy in column:
                if (result := self._place(copy, self._gently)) is None:
                    break
                gentle.append(result)
            else:
                return gentle
            for result in gentle:
                self._swap(result.boxes, result.copy.block.held)
            if reflowed := self._reflow(column):
                return reflowed
        return [self._place(c, self._anyhow) or PlacedCopy(c, [], 1.0, "continued") for c in column]

    def _place(
        self, copy: Copy, how: Callable[[Copy, Rooms], PlacedCopy | None]
    ) -> PlacedCopy | None:
        block = copy.block
        dots = [dot.box for dot in _spare_dots(block)]
        self._swap([*block.held, *dots], [])
        result = how(copy, rooms_of(block, self._space, self._floor))
        self._swap([], [*(result.boxes if result else block.held), *dots])
        return result

    def _swap(self, old: Sequence[Box], new: Sequence[Box]) -> None:
        for box in old:
            self._space.release(box)
        for box in new:
            self._space.take(box)

    def _scales(self, block: SourceBlock, scales: Sequence[float]) -> list[float]:
        cap = self._caps.get(_kind(block), 1.0)
        least = min(SMALLEST_POINTS / block.size, FINE_PRINT_SCALE)
        return [scale for scale in dict.fromkeys(min(s, cap) for s in scales) if scale >= least]

    def _gently(self, copy: Copy, rooms: Rooms) -> PlacedCopy | None:
        scales = self._scales(copy.block, SLIGHT_SCALES)
        # A line of its own, or a cell's text, has always had the width beside it.
        near = (
            [rooms.own, rooms.wide]
            if len(copy.block.lines) == 1 or copy.block.in_table
            else [rooms.own]
        )
        return self._first(copy, rooms, scales, near) or self._first(
            copy, rooms, scales, _grown(rooms)
        )

    def _anyhow(self, copy: Copy, rooms: Rooms) -> PlacedCopy | None:
        scales = self._scales(copy.block, SMALLER_SCALES + LAST_SCALES)
        choices = [rooms.own, *_grown(rooms)]
        if found := self._gently(copy, rooms) or self._first(copy, rooms, scales, choices):
            return found
        least = self._scales(copy.block, LEAST_SCALES)
        return (
            self._turned(copy, rooms)
            or self._condensed(copy, rooms, choices)
            or self._first(copy, rooms, least, choices)
            or self._cut(copy, rooms, choices)
            or self._continue(copy, rooms)
        )

    def _turned(self, copy: Copy, rooms: Rooms) -> PlacedCopy | None:
        """Chinese stands in a cell one character wide. A word has to run upwards there."""
        block, room = copy.block, rooms.whole
        if block.label or block.right - block.left > NARROWEST_CUT * block.size:
            return None
        if block.cover and block.cover.is_bent:  # its bend is known in this frame alone
            return None
        if len(block.lines) < 2 or room.bottom - room.top < room.right - room.left:
            return None
        for scale in self._scales(
            block, SLIGHT_SCALES + SMALLER_SCALES + LAST_SCALES + LEAST_SCALES
        ):
            if rows := pour_upwards(copy, room, scale, self._space):
                return PlacedCopy(copy, rows, scale, "turned", self._space.height)
        return None

    def _condensed(self, copy: Copy, rooms: Rooms, choices: Sequence[Room]) -> PlacedCopy | None:
        scales = self._scales(copy.block, (1.0, *SMALLER_SCALES, *LAST_SCALES))[-3:]
        for squeeze in SQUEEZES[: 1 if copy.cjk else None]:
            narrow = replace(copy, words=condensed(copy.words, squeeze))
            if found := self._first(narrow, rooms, scales, choices):
                return replace(found, copy=copy)
        return None

    def _cut(self, copy: Copy, rooms: Rooms, choices: Sequence[Room]) -> PlacedCopy | None:
        for scale in self._scales(copy.block, (0.8, 0.7, 0.6, 0.5)):
            widest = (rooms.whole.right - rooms.whole.left) / scale
            if widest < NARROWEST_CUT * copy.size:
                continue
            cut = replace(copy, words=cut_long_words(copy.words, widest))
            if found := self._first(cut, rooms, [scale], choices):
                return replace(found, copy=copy)
        return None

    def _first(
        self, copy: Copy, rooms: Rooms, scales: Sequence[float], choices: Sequence[Room]
    ) -> PlacedCopy | None:
        for scale in scales:
            for room in dict.fromkeys(choices):
                if rows := pour(copy, room, scale, self._space):
                    tier: Tier = "fit" if scale == 1 else "shrunk"
                    result = PlacedCopy(copy, rows, scale, tier if room == rooms.own else "grown")
                    if self._label_is_free(result):
                        return result
        return None

    def _label_is_free(self, result: PlacedCopy) -> bool:
        unmoved = result.copy.block.label is None or not result.label_shift
        return unmoved or self._space.is_free(result.boxes[-1])

    def _reflow(self, column: list[Copy]) -> list[PlacedCopy] | None:
        held = [box for copy in column for box in copy.block.held]
        self._swap(held, [])
        largest = max(column, key=lambda copy: len(copy.words)).block
        for scale in self._scales(largest, SLIGHT_SCALES + SMALLER_SCALES + LAST_SCALES):
            if flowed := reflow(column, scale, self._space, self._floor):
                placed = [PlacedCopy(copy, rows, scale, "reflowed") for copy, rows in flowed]
                self._swap([], [box for result in placed for box in result.boxes])
                return placed
        self._swap([], held)
        return None

    def _continue(self, copy: Copy, rooms: Rooms) -> PlacedCopy | None:
        """Set the opening words and a pointer. The note has the whole text."""
        pointer = self._pointer(copy)
        usual = self._scales(copy.block, (1.0, 0.9, 0.75))[-1:]
        for count in _shorter(copy.words):
            scales = usual if count else [*usual, *self._scales(copy.block, LAST_SCALES)]
            opening = replace(copy, words=[*copy.words[:count], *pointer])
            if found := self._first(opening, rooms, scales, [rooms.whole, rooms.own]):
                return PlacedCopy(copy, found.rows, found.scale, "continued")
        return None


def _grown(rooms: Rooms) -> list[Room]:
    return [rooms.wide, rooms.whole, rooms.deep]


def _shorter(words: Sequence[Word]) -> Iterator[int]:
    """Ever fewer words, and none past the first formula, which is to be drawn only once."""
    atoms = (at for at, word in enumerate(words) if any(isinstance(p, Atom) for p in word.parts))
    count = next(atoms, len(words) - 1)
    while count > 0:
        yield count
        count = int(count * 0.9)
    yield 0
