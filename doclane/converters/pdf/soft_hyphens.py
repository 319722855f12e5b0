"""Make plain hyphens of the soft ones that are printed, so that 71-90 does not become 7190.

Many fonts have one glyph for both, and its map may name either.
"""

import numpy as np

from doclane.converters.pdf.characters import Characters, have_ink

SOFT_HYPHEN = 0xAD
LEAST_WIDTH = 0.1  # ems


def mend_soft_hyphens(characters: Characters) -> None:
    """Where all of a page's are at the ends of lines, after letters, they are what they claim."""
    codes = characters.codes
    if not len(rows := np.flatnonzero(codes == SOFT_HYPHEN)):
        return
    is_printed, boxes = have_ink(characters.ink_boxes(rows)), characters.boxes
    # The next character stands on one that takes no room.
    steps = np.abs(boxes.take(rows + 1, 0, mode="clip")[:, :2] - boxes[rows, :2]).max(axis=1)
    is_printed &= (steps > LEAST_WIDTH * characters.sizes[rows]) | (rows == len(codes) - 1)
    ends = {end - 1 for _, end in characters.lines()}
    printed = rows[is_printed].tolist()
    if not all(row in ends and chr(codes[row - 1]).isalpha() for row in printed):
        codes[printed] = ord("-")
