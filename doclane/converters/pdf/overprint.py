"""Drop the copies of characters that are printed again, a little aside, to make them bold."""

import numpy as np

from doclane.converters.pdf.characters import Characters

SAME_PLACE = 0.07  # ems
LONG_STEP = 1.0  # ems; an accent goes back less
LONGEST_LIGATURE = 3  # letters, which share one place
LONGEST_LINE = 500  # characters; each is compared with all the others


def without_overprint(characters: Characters) -> Characters:
    """PDFium finds the copy of a whole text object, but not one that is cut up differently."""
    places, sizes = characters.boxes[:, :2].copy(), characters.sizes
    is_level = characters.matrices[:, 1] == 0  # the copy's font may state another depth
    is_level &= np.abs(characters.matrices[:, 5] - places[:, 1]) < sizes
    places[is_level, 1] = characters.matrices[is_level, 5]
    steps = np.diff(places, axis=0) / sizes[1:, None]
    goes_back = (steps[:, 0] < SAME_PLACE) & (np.abs(steps[:, 1]) < 0.5)
    goes_back &= (characters.objects[1:] != characters.objects[:-1]) | (steps[:, 0] < -LONG_STEP)
    if not goes_back.any():
        return characters
    is_copy = np.zeros(len(characters), bool)
    for start, end in characters.lines():
        if end - start <= LONGEST_LINE and goes_back[start : end - 1].any():
            line = slice(start, end)
            codes, objects = characters.codes[line], characters.objects[line]
            later, earlier = np.nonzero(np.tril(codes[:, None] == codes, -1))
            distances = np.abs(places[line][later] - places[line][earlier]).max(axis=1)
            is_twin = distances < SAME_PLACE * sizes[line][later]
            is_twin &= (objects[later] != objects[earlier]) | (later - earlier > LONGEST_LIGATURE)
            is_copy[start + later[is_twin]] = True
    return characters.take(~is_copy) if is_copy.any() else characters
