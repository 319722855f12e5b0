"""Set what found no room in its place as notes in a blank band of the same page."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from doclane.document.box import Box
from doclane.operations.translate.pdf.added_pages import A4_WIDTH, AddedParagraph
from doclane.operations.translate.pdf.glyphs import Paint
from doclane.operations.translate.pdf.lie import Lie
from doclane.operations.translate.pdf.pour import Copy
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.words import Letter, Row, Word, break_rows, cut_long_words

SIZES = (8.0, 7.0, 6.0, 5.0)  # points, on a page as wide as A4
SIDE_MARGIN, END_MARGIN = 0.07, 0.015  # of the page
# In ems.
LEADING = 1.2
CLEARANCE = 0.5
NOTE_GAP = 1.5  # between two notes on one line


class NoteRow(NamedTuple):
    """A row of a note."""

    row: Row
    size: float  # what its words were measured at


def set_notes(
    notes: Sequence[AddedParagraph], space: Space, lie: Lie
) -> tuple[list[NoteRow], Box] | None:
    """In the lowest band that holds them all, which is then taken. `lie` is the space's."""
    left, right = SIDE_MARGIN * space.width, (1 - SIDE_MARGIN) * space.width
    end = END_MARGIN * space.height + abs(math.tan(math.radians(lie.skew))) * space.width / 2
    end += float(abs(lie.bend.drops).max()) if lie.bend else 0
    page = Box(left, end, right, space.height - end)
    bands = space.free_bands(page)[::-1]
    for size in SIZES:
        points = size * max(min(space.width, space.height) / A4_WIDTH, 1)
        rows = _rows(notes, points, left, right)
        if not rows:
            continue
        height = rows[-1].row.baseline + rows[-1].row.below
        for top, bottom in bands:
            if bottom - top >= height + 2 * CLEARANCE * points:
                for row, _ in rows:
                    row.baseline += top + CLEARANCE * points
                space.take(box := Box.around(row.box for row, _ in rows))
                return rows, box
    return None


def wording(copy: Copy) -> object:
    """Equal texts share a note."""
    return tuple(p.character if isinstance(p, Letter) else p for w in copy.words for p in w.parts)


def painted(note: AddedParagraph, paint: Paint) -> AddedParagraph:
    """Its own colour was meant for another background."""

    def letter(part: Letter) -> Letter:
        return part._replace(style=part.style._replace(paint=paint))

    words = [
        replace(
            word,
            parts=[letter(part) if isinstance(part, Letter) else part for part in word.parts],
            space=word.space and letter(word.space),
        )
        for word in note.words
    ]
    return AddedParagraph(words, note.size)


def _rows(
    notes: Sequence[AddedParagraph], points: float, left: float, right: float
) -> list[NoteRow] | None:
    """From a top of 0. A short note follows the one before on its line."""
    found: list[NoteRow] = []
    for words, measured in notes:
        scale = points / measured
        pieces: Sequence[Word] = cut_long_words(words, (right - left) / scale)
        if not (rows := break_rows(pieces, scale, lambda _: (left, right))):
            return None
        for row in rows:
            last = found[-1].row if found else None
            start = last.box.right + NOTE_GAP * points if last else right
            is_plain = max(row.above, row.below) <= points
            if last and len(rows) == 1 and is_plain and start + row.width <= right:
                row.left, row.baseline = start, last.baseline
            else:
                floor = max((earlier.box.bottom for earlier, _ in found), default=0)
                row.baseline = floor + max(row.above, (LEADING - 0.25) * points)
            found.append(NoteRow(row, measured))
    return found
