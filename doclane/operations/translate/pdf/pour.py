"""Set a block's words at one size in one room, clear of everything else, or fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from doclane.document.box import Box
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.words import Row, Word, break_rows, total_width

# In ems.
TIGHTEST_LEADING = 1.13
LATIN_LEADING = 1.2
LOOSEST_LATIN_LEADING = 1.6
CJK_LEADING = 1.4
BENT_LEADING = 1.28  # lines draw together where a page curves away
WIDEST_STRETCH = 0.9
SIDE_GAP = 0.5  # kept from a neighbour when growing
CELL_SIDE_GAP = 0.15
END_GAP = 0.3
FARTHEST_GROWTH = 30

BEARING = 1.0  # points
FOOT_MARGIN = 0.06  # of the page's height


class Room(NamedTuple):
    """A rectangle that a translation may be set in."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True, eq=False)
class Copy:
    """What is to be set in a block's place."""

    block: SourceBlock
    words: Sequence[Word]
    size: float  # what the words were measured at
    cjk: bool

    @property
    def leadings(self) -> tuple[float, float]:
        """The one that looks best and the tightest that will do."""
        source = self.block.leading
        if self.cjk:
            liked = max(source or 0, CJK_LEADING)
        else:
            liked = min(source or LATIN_LEADING, LOOSEST_LATIN_LEADING)
        if self.block.cover and self.block.cover.is_bent and self.cjk:
            return liked, BENT_LEADING
        return liked, min(max(source or 2, 1.0), TIGHTEST_LEADING, liked)


class Rooms(NamedTuple):
    """The rectangles to try for one block."""

    own: Room  # what the source's text took
    wide: Room  # with the free space beside it
    deep: Room  # with the free space below it
    whole: Room  # with both


def rooms_of(block: SourceBlock, space: Space, floor: float) -> Rooms:
    """The block must have released its own space. `floor` is where the page's content ends."""
    size, first, last = block.size, block.lines[0], block.lines[-1]
    band = (first.core.top, last.core.bottom)
    # A glyph's blank side may lie over a rule, which the new text must not.
    own = Room(
        space.reach_across(block.left + BEARING, block.left, *band),
        space.reach_along(
            band[0], first.baseline - size, first.left + BEARING, first.right - BEARING
        ),
        space.reach_across(block.right - BEARING, block.right, *band),
        space.reach_along(
            band[1], last.baseline + 0.3 * size, last.left + BEARING, last.right - BEARING
        ),
    )
    top, bottom = own.top, own.bottom
    if block.atoms:  # a tall formula reaches between its neighbours' words
        top, bottom = min(top, first.box.top - 0.1), max(bottom, last.box.bottom + 0.1)
    own = Room(
        max(own.left, 0), max(top, 0), min(own.right, space.width), min(bottom, space.height)
    )
    gap = (CELL_SIDE_GAP if block.in_table else SIDE_GAP) * size
    low, high = max(block.bounds[0], 0), min(block.bounds[1], space.width)
    left = min(space.reach_across(own.left, low - gap, *band) + gap, own.left)
    right = max(space.reach_across(own.right, high + gap, *band) - gap, own.right)
    if block.alignment == "centre":
        spare = min(own.left - left, right - own.right)
        left, right = own.left - spare, own.right + spare
    elif block.alignment == "right":
        right = own.right
    else:
        left = own.left
    wide = own._replace(left=left, right=right)
    return Rooms(own, wide, *(_deepened(block, room, space, floor) for room in (own, wide)))


def _deepened(block: SourceBlock, room: Room, space: Space, floor: float) -> Room:
    size = block.size
    gap = 0.5 if block.in_table else END_GAP * size
    limit = min(max(floor, space.height * (1 - FOOT_MARGIN)), room.bottom + FARTHEST_GROWTH * size)
    # A cell's text may rise to its rule. Other text rises only into its own line spacing.
    ceiling = max(room.top - (6 if block.in_table else 0.3) * size, 0)
    top = space.reach_along(room.top, ceiling, room.left, room.right) + gap
    bottom = space.reach_along(room.bottom, max(limit, room.bottom), room.left, room.right) - gap
    return room._replace(top=min(top, room.top), bottom=max(bottom, room.bottom))


def pour(copy: Copy, room: Room, scale: float, space: Space) -> list[Row] | None:
    block, size = copy.block, copy.block.size * scale
    liked, tightest = (leading * size for leading in copy.leadings)
    most_rows = (room.bottom - room.top) / tightest + 1
    if total_width(copy.words) * scale > 1.1 * most_rows * (room.right - room.left):
        return None
    rows = break_rows(copy.words, scale, lambda index: span_of(block, room, index))
    if rows is None:
        return None
    spare = room.bottom - room.top - rows[0].above - rows[-1].below
    even = min(liked, spare / max(len(rows) - 1, 1) - 0.001) if len(rows) > 1 else liked
    # A paragraph that ends where the source did keeps its distance from the next.
    level = (block.lines[-1].baseline - block.lines[0].baseline) / max(len(rows) - 1, 1)
    if not block.in_table and level >= tightest - 0.01:
        even = min(even, max(level, tightest))
    for pitch in (even, tightest) if even >= tightest else ():
        if _stack(block, rows, room, pitch):
            finish(copy, rows, scale)
            if all(space.are_free(row.boxes) for row in rows):
                return rows
            return _pour_around(copy, room, scale, space)
    return None


def pour_upwards(copy: Copy, room: Room, scale: float, space: Space) -> list[Row] | None:
    """The rows are in the next frame clockwise, and centred on the source where they can be."""
    low, high = space.height - room.bottom, space.height - room.top
    rows = break_rows(copy.words, scale, lambda _: (low, high))
    if rows is None:
        return None
    pitch = TIGHTEST_LEADING * copy.block.size * scale
    set_baselines(rows, rows[0].above, pitch)
    spare = room.right - room.left - rows[-1].box.bottom
    set_baselines(rows, room.left + spare / 2 + rows[0].above, pitch)
    middle = space.height - Box.around(copy.block.boxes).centre[1]
    for row in rows:
        row.left = min(max(middle - row.width / 2, low), high - row.width)
    is_free = space.turned(1).are_free(row.box for row in rows)
    return rows if spare >= 0 and is_free else None


def span_of(block: SourceBlock, room: Room, index: int) -> tuple[float, float]:
    """A first line keeps its indent, and the others their hanging one."""
    if block.alignment in ("centre", "right"):
        return room.left, room.right
    lines = block.lines[:1] if index == 0 else block.lines[1:] or block.lines
    return max(min(line.left for line in lines), room.left), room.right


def set_baselines(rows: Sequence[Row], first: float, pitch: float) -> None:
    rows[0].baseline = first
    for above, row in pairwise(rows):
        row.baseline = above.baseline + max(pitch, above.below + row.above + 0.3)


def _stack(block: SourceBlock, rows: list[Row], room: Room, pitch: float) -> bool:
    set_baselines(rows, 0, pitch)
    depth = rows[-1].baseline
    highest, lowest = room.top + rows[0].above, room.bottom - rows[-1].below - depth
    if highest > lowest + 0.001:
        return False
    first, last = block.lines[0].baseline, block.lines[-1].baseline
    if block.lines[-1].leader and len(rows) < len(block.lines) and not block.label:
        first = last - depth  # the dots lead on from the last line
    elif block.region.kind == "cell" and _is_in_the_middle(block):
        first = (first + last - depth) / 2
    set_baselines(rows, min(max(first, highest), lowest), pitch)
    return True


def _is_in_the_middle(block: SourceBlock) -> bool:
    _, top, _, bottom = block.region.box
    middle = (block.lines[0].baseline + block.lines[-1].baseline) / 2 - 0.3 * block.size
    return abs(middle - (top + bottom) / 2) < block.size / 2 and not block.label


def _pour_around(copy: Copy, room: Room, scale: float, space: Space) -> list[Row] | None:
    """For a room with something in it, such as a picture that the text runs round."""
    block, size = copy.block, copy.block.size * scale
    above = max(word.above for word in copy.words) * scale
    below = max(word.below for word in copy.words) * scale
    first = max(block.lines[0].baseline, room.top + above)
    tightest = copy.leadings[1] * size
    for pitch in (max((block.leading or LATIN_LEADING) * block.size, tightest), tightest):

        def span(index: int, pitch: float = pitch) -> tuple[float, float]:
            left, right = span_of(block, room, index)
            y = first + index * pitch
            low, high = space.widest_gap(Box(left, y - above, right, y + below))
            gap = SIDE_GAP * size
            return low + gap * (low > left + 1), high - gap * (high < right - 1)

        if rows := break_rows(copy.words, scale, span):
            set_baselines(rows, first, pitch)
            finish(copy, rows, scale)
            if rows[-1].box.bottom <= room.bottom and all(
                space.are_free(row.boxes) for row in rows
            ):
                return rows
    return None


def finish(copy: Copy, rows: Sequence[Row], scale: float) -> None:
    """Align each row in its span."""
    alignment = copy.block.alignment
    for row in rows:
        spare = row.right - row.left - row.width
        if alignment in ("centre", "right"):
            row.left += spare / 2 if alignment == "centre" else spare
            row.right = row.left + row.width
        elif alignment == "justified" and row is not rows[-1] and row.joints:
            stretch = spare / row.joints
            widest = WIDEST_STRETCH * copy.block.size * scale / (3 if copy.cjk else 1)
            row.stretch = stretch if stretch <= widest else 0
