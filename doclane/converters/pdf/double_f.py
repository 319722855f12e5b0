"""Restore the second "f" of an italic pair, where each letter is drawn by itself.

The two overlap so far that PDFium takes them for one letter printed twice, and leaves a space.
"""

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium.objects import PageObjects

LEAST_SHIFT = 0.15  # of the letter's width; what is printed twice for boldness moves less
LIGATURE = 0xFB00


def restore_double_f(objects: PageObjects, characters: Characters) -> None:
    codes, owners = characters.codes, characters.objects
    is_alone = (owners[1:-1] != owners[:-2]) & (owners[1:-1] != owners[2:])
    rows = np.flatnonzero((codes[1:-1] == ord("f")) & characters.spaced[2:] & is_alone) + 1
    if not (
        slanted := [row for row in rows if characters.styles[characters.style_ids[row]].italic]
    ):
        return
    for row, own in zip(slanted, objects.rows_of(owners[slanted]).tolist(), strict=True):
        if own + 1 == len(objects.addresses) or objects.addresses[own + 1] in owners:
            continue
        first, second = objects.bounds(np.array([own, own + 1]))
        shift, width = second[0] - first[0], first[2] - first[0]
        is_same = np.allclose(second - first, (shift, 0, shift, 0), atol=0.02 * width)
        if is_same and LEAST_SHIFT * width < shift < width:
            codes[row] = LIGATURE
            characters.boxes[row, 2] += shift
            gap = characters.boxes[row + 1, 0] - characters.boxes[row, 2]
            characters.spaced[row + 1] = not -width < gap < -0.1 * width
