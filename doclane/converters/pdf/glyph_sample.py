"""A quick look at each embedded font: whether a few of its glyphs show what they claim.

The same few are chosen on every page where they occur, so an honest font costs next to nothing
after its first page.
"""

from collections.abc import Iterator
from itertools import pairwise, repeat

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.glyph import judge
from doclane.converters.pdf.glyph_shapes import Font, Key, OpenFonts, Placing
from doclane.converters.pdf.legibility import UNKNOWN, is_known_by_name
from doclane.engines.pdfium.native import Flags, Ints

SAMPLED = 5  # of a font's letters and punctuation; all its digits and other signs are judged
SAMPLED_IDEOGRAPHS = 2
MAX_SHARE = 0.4  # of a font's text, for one character; only dots and digits have more
MIN_GLYPHS_OF_ONE_CLAIM = 6  # as where all letters claim to be "?"

_ALWAYS, _OTHER_LETTER, _PUNCTUATION, _IDEOGRAPH = 0, 50, 60, 100
_COMMONEST_LETTERS, _COMMONEST_IDEOGRAPHS = "eatoinsr", "的是在有和为不年本中"


def _ranks() -> Ints:
    """For each code, how soon it is chosen."""
    ranks = np.full(0x10000, _ALWAYS)
    for first, last in ((0x41, 0x5A), (0x61, 0x7A), (0xC0, 0x1FFF)):
        ranks[first : last + 1] = _OTHER_LETTER
    ranks[list(map(ord, ".,:;-–—()[]/'\"‘’“”%。，、：；（）《》"))] = _PUNCTUATION
    ranks[0x2460:0x2500] = _PUNCTUATION + 1  # such as ②, which the model does not know
    ranks[0x3041:0xD7A4] = _IDEOGRAPH + len(_COMMONEST_IDEOGRAPHS)
    for first, commonest in ((1, _COMMONEST_LETTERS), (_IDEOGRAPH, _COMMONEST_IDEOGRAPHS)):
        ranks[list(map(ord, commonest))] = np.arange(len(commonest)) + first
    return ranks


_RANKS = _ranks()


def fonts_to_examine(
    characters: Characters, shown: Flags, fonts: OpenFonts
) -> Iterator[tuple[Font, Ints]]:
    """Each font that has glyphs with no claim or a false one, and its characters."""
    by_style = [paint.font * paint.embedded for paint in characters.paints]
    addresses = list(dict.fromkeys([0, *by_style]))
    font_ids = np.array(list(map(addresses.index, by_style)))[characters.style_ids] * shown
    keys = font_ids << 32 | _RANKS.take(characters.codes, mode="clip") << 21 | characters.codes
    keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    edges = np.searchsorted(keys, np.arange(1, len(addresses) + 1) << 32).tolist()
    for font_id, (start, end) in enumerate(pairwise(edges), 1):
        if start == end:
            continue
        font, most = fonts[addresses[font_id]], counts[start:end].max()
        is_lopsided = most > MAX_SHARE * counts[start:end].sum()
        if not _sample_agrees(characters, firsts[start:end], font) or (
            is_lopsided and share_one_claim(characters, np.flatnonzero(font_ids == font_id))
        ):
            yield font, np.flatnonzero(font_ids == font_id)


def share_one_claim(characters: Characters, rows: Ints) -> bool:
    """Whether glyphs of many sizes claim to be the same character, and make up much of a font."""
    if len(rows) < 3 * MIN_GLYPHS_OF_ONE_CLAIM:
        return False
    codes, counts = np.unique(characters.codes[rows], return_counts=True)
    if counts.max() < MAX_SHARE * len(rows) or codes[counts.argmax()] == UNKNOWN:
        return False
    rows = rows[characters.codes[rows] == codes[counts.argmax()]][:100]
    boxes = characters.ink_boxes(rows)
    sides = (boxes[:, 2:] - boxes[:, :2]) / characters.sizes[rows, None]
    return min(len(set(column)) for column in sides.round(2).T) >= MIN_GLYPHS_OF_ONE_CLAIM


def _sample_agrees(characters: Characters, rows: Ints, font: Font) -> bool:
    """`rows` are one for each different character, by rank."""
    codes = characters.codes[rows]
    always, narrow = (
        _RANKS.take(codes, mode="clip").searchsorted((_ALWAYS + 1, _IDEOGRAPH)).tolist()
    )
    if any(code == UNKNOWN or 0xE000 <= code <= 0xF8FF for code in codes[:always].tolist()):
        return False
    if is_known_by_name(characters, rows):
        return True
    sample = rows[: min(always + SAMPLED, narrow)].tolist() + _ideographs(characters, rows[narrow:])
    columns = characters.claims[sample], characters.unmapped[sample], characters.codes[sample]
    is_flipped = characters.is_flipped(rows[0])
    claims, unmapped, given = (column.tolist() for column in columns)
    asked = list(zip(claims, unmapped, given, repeat(is_flipped)))
    if new := [question for question in asked if question not in font.agrees]:
        font.agrees |= dict.fromkeys(new, True)
        texts = {Key(claim, is_unmapped): chr(code) for claim, is_unmapped, code, _ in new}
        for glyph in judge(font, texts, Placing(is_flipped)):
            font.agrees[*glyph.key, ord(glyph.claim), is_flipped] = not glyph.is_contradicted
    return all(map(font.agrees.__getitem__, asked))


def _ideographs(characters: Characters, rows: Ints) -> list[int]:
    """Latin letters that claim to be Chinese may hide among real Chinese, but are narrower."""
    chosen: list[int] = rows[:SAMPLED_IDEOGRAPHS].tolist()
    if len(rows) > SAMPLED_IDEOGRAPHS:
        widths = characters.boxes[rows, 2] - characters.boxes[rows, 0]
        if widths.min() < 0.7 * widths.mean():
            chosen.append(int(rows[widths.argmin()]))
    return chosen
