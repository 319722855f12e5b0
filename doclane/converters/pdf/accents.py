"""Put the accents and rings that TeX draws by themselves back with their letters."""

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.document.box import Box
from doclane.engines.pdfium.native import Ints

LOOK_BACK = 150  # characters: the rest of a line
RAISED = 0.5  # ems, over a capital
WORD_GAP = 0.15  # ems

_RINGED = {ord("c"): ord("©"), ord("R"): ord("®")}
_IS_ACCENT = np.zeros(0x300, bool)
_IS_ACCENT[list(map(ord, "`´¨ˆ˜ˇ˘˙˚¸¯˝"))] = True


def with_ringed_letters(characters: Characters) -> Characters:
    """Its © is a large circle with a c in it."""
    codes, boxes = characters.codes, characters.boxes
    rings = np.flatnonzero(codes == ord("◯")).tolist()
    if not rings:
        return characters
    ringed = np.zeros(len(codes), bool)
    for ring in rings:
        for row in {max(ring - 1, 0), min(ring + 1, len(codes) - 1)}:
            if codes[row] in _RINGED and Box(*boxes[ring]).holds_centre(Box(*boxes[row])):
                codes[row], boxes[row], ringed[ring] = _RINGED[codes[row]], boxes[ring], True
                characters.spaced[row] = characters.spaced[min(row, ring)]
    return characters.take(~ringed)


def with_accents_in_place(characters: Characters) -> Characters:
    """PDFium sorts the pieces of a line by where they start.

    An accent that is a piece of its own then follows the words that its letter stands among.
    """
    lefts = characters.boxes[:, 0]
    is_accent = _IS_ACCENT.take(characters.codes, mode="clip")
    _drop_spaces_before(characters, np.flatnonzero(is_accent[1:-1] & characters.spaced[1:-1]) + 1)
    late = np.flatnonzero(is_accent[1:] & (lefts[1:] < characters.boxes[:-1, 2])) + 1
    letters = {row: at for row in late.tolist() if (at := _letter_under(characters, row)) >= 0}
    if not letters:
        return characters
    ranks = np.arange(len(characters), dtype=float)
    ranks[list(letters)] = np.array(list(letters.values())) - 0.5
    order = np.argsort(ranks, kind="stable")
    placed = characters.take(order)
    new_rows = np.argsort(order)
    for accent, letter in letters.items():
        placed.spaced[new_rows[accent]] = characters.spaced[letter]
        placed.spaced[new_rows[letter]] = False
        if (
            characters.style_ids[accent] == characters.style_ids[letter]
        ):  # so that they make one run
            placed.matrices[new_rows[accent]] = characters.matrices[letter]
            placed.sizes[new_rows[accent]] = characters.sizes[letter]
    for row in new_rows[[a + 1 for a in letters if a + 1 < len(order) and a + 1 not in letters]]:
        gap = placed.boxes[row, 0] - placed.boxes[row - 1, 2]
        placed.spaced[row] &= gap > WORD_GAP * placed.sizes[row]
    return placed


def _drop_spaces_before(characters: Characters, accents: Ints) -> None:
    """PDFium takes the step from a letter to the accent over the next one for a space."""
    if len(accents):
        before, letter = characters.boxes[accents - 1], characters.boxes[accents + 1]
        gaps = np.maximum(letter[:, :2] - before[:, 2:], before[:, :2] - letter[:, 2:]).max(1)
        characters.spaced[accents[gaps < WORD_GAP * characters.sizes[accents]]] = False


def _letter_under(characters: Characters, accent: int) -> int:
    """The row of an earlier letter, or -1."""
    near = slice(max(accent - LOOK_BACK, 0), accent)
    boxes, matrices = characters.boxes, characters.matrices
    middle, size = boxes[accent, ::2].mean(), matrices[accent, 0]
    is_under = (boxes[near, 0] < middle) & (middle < boxes[near, 2])
    is_under &= np.abs(matrices[near, 5] - matrices[accent, 5]) < RAISED * size
    rows = (near.start + np.flatnonzero(is_under)).tolist()
    letters = (row for row in rows if characters.codes[row] not in range(0x2B0, 0x300))
    return next((row for row in letters if chr(characters.codes[row]).isalpha()), -1)
