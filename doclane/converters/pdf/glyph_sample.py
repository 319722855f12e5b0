"""A quick look at each embedded font: whether its glyphs show what they claim.

All digits and signs are drawn, and all Latin letters that English words do not vouch for. Of other
scripts a few are. Each is drawn once, so an honest font costs next to nothing after its first page.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial
from itertools import pairwise, repeat

import numpy as np

from doclane.converters.pdf.characters import Characters
from doclane.converters.pdf.fonts import UNNAMED
from doclane.converters.pdf.glyph import judge
from doclane.converters.pdf.glyph_shapes import Font, Key, OpenFonts, Placing
from doclane.converters.pdf.glyph_twins import level_alone
from doclane.converters.pdf.legibility import UNKNOWN, is_known_by_name
from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.pages.hyphens import english_words

SAMPLED = 3  # of a font's letters and punctuation, whatever its words say
LONG_WORD = 7  # letters; one that is changed in such a word hardly ever gives another
SAMPLED_IDEOGRAPHS = 2
MAX_SHARE = 0.4  # of a font's text, for one character; only dots and digits have more
MIN_GLYPHS_OF_ONE_CLAIM = 6  # as where all letters claim to be "?"

_ALWAYS, _OTHER_LETTER, _PUNCTUATION, _IDEOGRAPH = 0, 50, 60, 100
_WORD = re.compile("[A-Za-z]{4,}")
_LATIN = frozenset(code for code in range(0x41, 0x180) if chr(code).isalpha())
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


def embedded_fonts(characters: Characters, shown: Flags) -> tuple[list[int], Ints]:
    """Their addresses after a 0, and each character's place in that list."""
    by_style = [paint.font * paint.embedded for paint in characters.paints]
    addresses = list(dict.fromkeys([0, *by_style]))
    return addresses, np.array(list(map(addresses.index, by_style)))[characters.style_ids] * shown


def fonts_to_examine(
    characters: Characters, addresses: list[int], font_ids: Ints, fonts: OpenFonts
) -> Iterator[tuple[Font, Ints]]:
    """Each font that has glyphs with no claim or a false one, and its characters."""
    keys = font_ids << 32 | _RANKS.take(characters.codes, mode="clip") << 21 | characters.codes
    keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    edges = np.searchsorted(keys, np.arange(1, len(addresses) + 1) << 32).tolist()
    for font_id, (start, end) in enumerate(pairwise(edges), 1):
        if start == end:
            continue
        font, most = fonts[addresses[font_id]], counts[start:end].max()
        is_lopsided = most > MAX_SHARE * counts[start:end].sum()
        words = partial(_words, characters, font_ids, font_id)
        if not _sample_agrees(characters, firsts[start:end], font, words) or (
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


def _sample_agrees(
    characters: Characters, rows: Ints, font: Font, words: Callable[[], set[str]]
) -> bool:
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
    letters = dict(zip(codes[always:narrow].tolist(), rows[always:narrow].tolist(), strict=True))
    unproven = _LATIN.intersection(letters) - font.vouched
    if fresh := unproven - font.drawn:
        font.vouched |= _vouched(fresh, words()) if len(fresh) > SAMPLED else set()
        unproven -= font.vouched
        font.drawn |= unproven
    sample += [letters[code] for code in sorted(unproven)]
    return _all_agree(characters, np.array(sample, np.int64), font, characters.is_flipped(rows[0]))


def _all_agree(characters: Characters, rows: Ints, font: Font, is_flipped: bool) -> bool:
    """The width tells apart most glyphs that share a claim, of which the font gives only one."""
    widths = (characters.boxes[rows, 2] - characters.boxes[rows, 0]) / characters.sizes[rows]
    columns = characters.claims[rows], characters.unmapped[rows], characters.codes[rows]
    claims, unmapped, given = (column.tolist() for column in columns)
    asked = list(zip(claims, unmapped, given, widths.round(2).tolist(), repeat(is_flipped)))
    if new := [at for at, question in enumerate(asked) if question not in font.agrees]:
        keys, rows = [Key(claims[at], unmapped[at]) for at in new], rows[new]
        texts = dict(zip(keys, [chr(given[at]) for at in new], strict=True))
        wrong = {g.key for g in judge(font, texts, Placing(is_flipped)) if g.is_contradicted}
        inks = characters.ink_boxes(rows)
        are_seen = are_reachable(characters, rows, inks[:, 2:] - inks[:, :2], keys, font)
        are_seen |= ~level_alone(characters)[rows]  # which cannot be cut out either
        for at, key, is_seen in zip(new, keys, are_seen.tolist(), strict=True):
            font.agrees[asked[at]] = is_seen and key not in wrong
    return all(map(font.agrees.__getitem__, asked))


def are_reachable(
    characters: Characters, rows: Ints, sides: Floats, keys: Sequence[Key], font: Font
) -> Flags:
    """Whether the glyph that the font gives for each claim is as large as the one on the page.

    It is not for a ligature, nor where the file gives a text in the place of what is printed.
    """
    stated = np.array([ink.stated if (ink := font.ink(key)) else (0, 0) for key in keys])
    linear = np.abs(characters.matrices[rows, :4]).reshape(-1, 2, 2)
    expected = np.einsum("ni,nij->nj", stated, linear)
    errors = np.abs(sides - expected)
    # PDFium may state two heights for one glyph of a bitmap font.
    is_bitmap = characters.font_name(rows[0]) == UNNAMED and keys[0].unmapped
    error = errors.min(axis=1) if is_bitmap else errors.max(axis=1)
    reachable: Flags = (error < 0.02 * expected.max(axis=1)) & ~characters.are_misread[rows]
    return reachable


def _words(characters: Characters, font_ids: Ints, font_id: int) -> set[str]:
    """Those of four letters or more. A new line or another font ends a word, as a space does."""
    codes = np.where(font_ids == font_id, np.minimum(characters.codes, 0x7F), 0x20)
    opens = characters.spaced.copy()
    opens[1:] |= characters.boxes[1:, 0] < characters.boxes[:-1, 0]
    spaced = np.insert(codes, np.flatnonzero(opens), 0x20)
    return set(_WORD.findall(spaced.astype(np.uint8).tobytes().decode()))


def _vouched(codes: Set[int], words: set[str]) -> set[int]:
    """The letters that stand mostly in English words. A wrong one spoils nearly all of its own."""
    english = english_words()
    known = [word for word in words if word.lower() in english]
    everywhere, in_known = "".join(words), "".join(known)
    in_long = "".join([word for word in known if len(word) >= LONG_WORD])
    return {
        code
        for code in codes
        if 2 * (count := in_known.count(chr(code))) > everywhere.count(chr(code))
        and (count > 2 or chr(code) in in_long)
    }


def _ideographs(characters: Characters, rows: Ints) -> list[int]:
    """Latin letters that claim to be Chinese may hide among real Chinese, but are narrower."""
    chosen: list[int] = rows[:SAMPLED_IDEOGRAPHS].tolist()
    if len(rows) > SAMPLED_IDEOGRAPHS:
        widths = characters.boxes[rows, 2] - characters.boxes[rows, 0]
        if widths.min() < 0.7 * widths.mean():
            chosen.append(int(rows[widths.argmin()]))
    return chosen
