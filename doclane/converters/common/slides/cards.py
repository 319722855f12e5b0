"""Find a slide's cards: shapes that are read as one, in whatever order they were drawn.

A card is what one frame holds, or else a heading and its text that stand beside others like them.
"""

from collections.abc import Iterable, Sequence

from doclane.converters.common.slides.order import reading_order
from doclane.document.box import Box

FEWEST_SHAPES, MOST_SHAPES = 4, 150  # two cards take four; a slide with more is a drawing
SLACK = 8.0  # points by which a box may miss its frame, or the edge that it is aligned with
MAX_GAP = 36.0  # points between the parts of a card with no frame
MAX_HEADING_BYTES = 48
LONGER = 2  # a card's text than its heading


def order_with_cards(
    boxes: Sequence[Box], lengths: Sequence[int], frames: Iterable[Box]
) -> list[int]:
    """`lengths` are those of the shapes' texts in bytes. `frames` are the empty shapes."""
    if not FEWEST_SHAPES <= len(boxes) <= MOST_SHAPES:
        return reading_order(boxes)
    cards = _framed(boxes, frames) or _stacked(boxes, lengths)
    if not cards:
        return reading_order(boxes)
    taken = {shape for card in cards for shape in card}
    units = sorted([*cards, *([shape] for shape in range(len(boxes)) if shape not in taken)])
    outlines = [Box.around([boxes[shape] for shape in unit]) for unit in units]
    order = []
    for unit in (units[index] for index in reading_order(outlines)):
        order += [unit[index] for index in reading_order([boxes[shape] for shape in unit])]
    return order


def _framed(boxes: Sequence[Box], frames: Iterable[Box]) -> list[list[int]]:
    """Smaller frames first. One that holds part of a card, or a whole one, is a backdrop."""
    cards: list[list[int]] = []
    taken: set[int] = set()
    for frame in sorted(frames, key=lambda frame: frame.width * frame.height)[-MOST_SHAPES:]:
        held = [shape for shape, box in enumerate(boxes) if _holds(frame, box)]
        if len(held) > 1 and taken.isdisjoint(held):
            cards.append(held)
            taken.update(held)
    return cards if len(cards) > 1 else []


def _holds(frame: Box, box: Box) -> bool:
    """A heading often sits astride its frame's top edge."""
    is_across = frame.left - SLACK <= box.left and box.right <= frame.right + SLACK
    middle = (box.top + box.bottom) / 2
    return is_across and frame.top - SLACK <= middle <= frame.bottom


def _stacked(boxes: Sequence[Box], lengths: Sequence[int]) -> list[list[int]]:
    stacks = [stack for column in _columns(boxes) for stack in _headed_texts(column, lengths)]
    return [
        sorted(stack)
        for stack in stacks
        if sum(abs(boxes[other[-1]].top - boxes[stack[-1]].top) <= SLACK for other in stacks) > 1
    ]


def _columns(boxes: Sequence[Box]) -> list[list[int]]:
    """Runs of aligned shapes, each close under the one before."""
    columns: list[list[int]] = []
    for shape in sorted(range(len(boxes)), key=lambda shape: boxes[shape].top):
        above = next((c for c in columns if _is_under(boxes[c[-1]], boxes[shape])), None)
        if above is None:
            columns.append([shape])
        else:
            above.append(shape)
    return columns


def _is_under(above: Box, box: Box) -> bool:
    is_near = above.top + above.height / 2 <= box.top <= above.bottom + MAX_GAP
    is_centred = abs(above.left + above.right - box.left - box.right) <= 2 * SLACK
    is_aligned = is_centred or abs(above.left - box.left) <= SLACK
    return is_near and is_aligned and above.width <= 1.5 * box.width


def _headed_texts(column: list[int], lengths: Sequence[int]) -> list[list[int]]:
    """Nothing unless the whole column is such: that of a table goes on after its first value."""
    stacks: list[list[int]] = [[]]
    for shape in column:
        heading = max((lengths[above] for above in stacks[-1]), default=0)
        stacks[-1].append(shape)
        if 0 < heading <= MAX_HEADING_BYTES and lengths[shape] >= LONGER * heading:
            stacks.append([])
    return [] if stacks.pop() else stacks
