"""Find a watermark of level words among the lines that were read: they are pale, and repeat."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from doclane.engines.ocr.base import Pixels, in_grey
from doclane.pages.patterns import length_in_letters
from doclane.scan.pixels import crop, levels_at
from doclane.scan.quads import Floats, bounds, cut_out, sizes
from doclane.scan.recognition import RecognizedLine
from doclane.scan.repeated_words import LABEL_ENDS
from doclane.scan.tiles import APART, INK, PALER, SAME_TONE, SPREAD

FEWEST_COPIES, FEWEST_DOUBTED = 4, 3
FEWEST_LETTERS, LEAST_PIECE = 4, 3
MOST_PHRASES = 8  # that are tried; a tile may have a name, a date and a number
SAME_ROW, SAME_MARGIN = 0.25, 0.5  # of a line's height
MOST_IN_ROWS = 0.75  # of its copies; the grey cells of a table all stand level with other print
RULE_TONE, RULE_SHARE = 160, 0.9  # of 255, and of a row of pixels


def level_tiles(image: Pixels, lines: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    """Its copies, and their pieces that the print or the page's edge has cut off."""
    texts = ["".join(line.reading.text.split()).casefold() for line in lines]
    counts = Counter(filter(_is_phrase, texts)).most_common(MOST_PHRASES)
    quads, found = np.array([line.quad for line in lines]), np.zeros(len(lines), bool)
    is_long = np.array([length_in_letters(text) >= LEAST_PIECE for text in texts])

    @cache
    def inks() -> Floats:
        return np.array([levels_at(in_grey(cut_out(image, q)), INK)[0] for q in quads], float)

    # On a full page, few copies stand whole and clear of the print.
    for phrase in (text for text, count in counts if count > 1):
        is_piece = np.array([text in phrase * (len(text) // len(phrase) + 2) for text in texts])
        if not _is_spread(quads[is_piece & is_long], image):
            continue
        tone = np.median(inks()[np.array(texts) == phrase])
        is_piece &= abs(inks() - tone) < SAME_TONE
        copies, printed = quads[is_piece & is_long], quads[inks() < tone - PALER]
        if len(printed) and _is_spread(copies, image) and not _is_in_rows(copies, printed):
            found |= is_piece
    return list(compress(lines, found))


def possible_tiles(image: Pixels, lines: Sequence[RecognizedLine]) -> list[RecognizedLine]:
    """Copies that are too dark or few to be hidden, but keep to no row or margin of the print."""
    texts = np.array(["".join(line.reading.text.split()).casefold() for line in lines])
    quads, found = np.array([line.quad for line in lines]), np.zeros(len(lines), bool)
    for phrase, count in Counter(filter(_is_phrase, texts)).most_common(MOST_PHRASES):
        if count < FEWEST_DOUBTED:
            break
        is_copy, is_piece = texts == phrase, np.array([text in phrase for text in texts])
        copies, printed = quads[is_copy], quads[~is_piece]
        if not len(printed) or _is_in_rows(copies, printed) or _is_at_margins(copies, printed):
            continue
        if phrase.endswith(LABEL_ENDS) or all(_is_under_a_rule(image, copy) for copy in copies):
            continue
        spread = _spread(copies, image)
        if spread.all() or (spread.any() and _tone(image, copies) > _tone(image, printed) + PALER):
            found |= is_copy
    return list(compress(lines, found))


def _tone(image: Pixels, quads: Floats) -> float:
    return float(np.median([levels_at(in_grey(cut_out(image, q)), INK)[0] for q in quads]))


def _is_under_a_rule(image: Pixels, quad: Floats) -> bool:
    """As the word under a line to sign on is."""
    box = bounds(quad)
    above = crop(image, box._replace(top=box.top - box.height, bottom=box.top + box.height / 4))
    return bool(above.size and ((in_grey(above) < RULE_TONE).mean(axis=1) > RULE_SHARE).any())


def _is_at_margins(copies: Floats, printed: Floats) -> bool:
    offsets = abs(copies[:, 0, 0, None] - printed[:, 0, 0])
    return bool(((offsets < SAME_MARGIN * sizes(copies)[1][:, None]).sum(axis=1) > 1).mean() > 0.5)


def _is_phrase(text: str) -> bool:
    return length_in_letters(text) >= FEWEST_LETTERS and any(map(str.isalpha, text))


def _is_spread(copies: Floats, image: Pixels) -> bool:
    return len(copies) >= FEWEST_COPIES and bool(_spread(copies, image).all())


def _spread(copies: Floats, image: Pixels) -> NDArray[np.bool_]:
    """Whether they stand well apart, across the page and down it."""
    centres = copies.mean(axis=1)
    nearest = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1]
    is_wide = np.ptp(centres, axis=0) > SPREAD * np.array(image.shape[1::-1])
    return np.asarray(is_wide & (np.median(nearest) > APART * np.median(sizes(copies)[1])))


def _is_in_rows(copies: Floats, printed: Floats) -> bool:
    offsets = abs(copies[..., 1].mean(axis=1)[:, None] - printed[..., 1].mean(axis=1))
    return bool((offsets.min(axis=1) < SAME_ROW * sizes(copies)[1]).mean() > MOST_IN_ROWS)
