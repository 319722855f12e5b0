"""Give Latin that is coded as full-width its ordinary letters, widths and spaces.

Founder's typesetting systems, which set most Chinese journals and standards, put each Latin letter
in the middle of a square, and overlap the squares. Only the ink then tells where a word ends.
"""

import re

import numpy as np

from doclane.converters.pdf.characters import FIRST_CJK, Characters
from doclane.engines.pdfium.native import Flags, Floats, Ints

TO_ASCII = 0xFEE0  # from a full-width form
OVERLAP = 0.12  # of a character's square, by its neighbour's
MIN_PAIRS = 5  # of letters in one style, to know how far apart they usually are
# In ems.
BEARING = 0.04
WORD_GAP = 0.14  # more than lies between the letters of a word
HALF_SCALE = (0.44, 0.52)  # the width of the square, in fonts that state twice their size

_WIDE = "０-９Ａ-Ｚａ-ｚ"
_JOINERS = "－．／＠＿＋＝＆＇＊＜＞＃"
# Words and numbers, with the signs that are part of them.
_WIDE_WORDS = re.compile(
    f"[＄＃]?[{_WIDE}](?:[{_WIDE}％]|[{_JOINERS}]+(?=[{_WIDE}])|：(?=／／)|(?<=[０-９])，(?=[０-９]{{3}}．))*"
)
_IS_WIDE_LATIN = np.zeros(0x10000, bool)
_IS_WIDE_LATIN[[code + TO_ASCII for code in range(0x7F) if chr(code).isalnum()]] = True
_WIDE_LETTERS = re.compile("[Ａ-Ｚａ-ｚ]{2}")
_ADDRESS = re.compile(rb"(?:@|www|://)[a-z0-9-]*(?:[./][a-z0-9_-]+)+")
_CHINESE = re.compile("[\u3001-\u9fff\uac00-\ud7a3]")
# The pieces of tall brackets have the codes of rare ideographs.
_PIECES = str.maketrans("烄烅烆烌烍烎熿燀燄燅", "⎧⎨⎩⎫⎬⎭⎡⎣⎤⎦")


def drawn_scale(characters: Characters, rows: Ints) -> float:
    """The size of one font's glyphs, as a share of the size that is stated for them."""
    wide = rows[characters.claims[rows] >= FIRST_CJK]
    if not len(wide):
        return 1
    sides = (characters.boxes[wide, 2:] - characters.boxes[wide, :2]) / characters.sizes[wide, None]
    is_half = (sides[:, 0] > HALF_SCALE[0]) & (sides[:, 0] < HALF_SCALE[1]) & (sides[:, 1] < 0.62)
    return float(sides[is_half, 0].max()) if is_half.mean() > 0.9 else 1


def narrow_latin(characters: Characters) -> None:
    claims, codes = characters.claims, characters.codes
    if claims.max() < FIRST_CJK:
        return
    _correct_sizes(characters)
    # Letters that claimed to be Chinese are part of the same words as full-width ones.
    was_chinese = np.flatnonzero((claims >= FIRST_CJK) & (codes < 0x7F) & ~characters.unmapped)
    codes[[row for row in was_chinese.tolist() if chr(codes[row]).isalnum()]] += TO_ASCII
    if _IS_WIDE_LATIN.take(codes, mode="clip").any():
        codes[_wide_latin(characters)] -= TO_ASCII
        _name_pieces(characters)
    narrowed = (claims >= FIRST_CJK) & (codes < 0x250) & ~characters.unmapped
    if narrowed.any():
        _shrink_to_ink(characters, narrowed)
        _find_spaces(characters, narrowed)


def _name_pieces(characters: Characters) -> None:
    """One such ideograph alone may be in somebody's name."""
    rows = np.flatnonzero(np.isin(characters.codes, list(_PIECES)))
    if len(set(codes := characters.codes[rows].tolist())) > 1:
        characters.codes[rows] = [_PIECES[code] for code in codes]


def _correct_sizes(characters: Characters) -> None:
    widths = characters.boxes[:, 2] - characters.boxes[:, 0]
    small = (characters.claims >= FIRST_CJK) & (widths < HALF_SCALE[1] * characters.sizes)
    for style_id in set(characters.style_ids[small].tolist()):
        rows = np.flatnonzero(characters.style_ids == style_id)
        scale = drawn_scale(characters, rows)
        characters.matrices[rows, :4] *= scale
        characters.sizes[rows] *= scale


def _wide_latin(characters: Characters) -> Flags:
    """The letters and digits, and the punctuation of lines that are all in Latin."""
    codes = characters.codes
    text = "".join(map(chr, codes.tolist()))
    chosen = np.zeros(len(codes), bool)
    for start, end in characters.lines():
        line = text[start:end]
        if _WIDE_LETTERS.search(line) and not _CHINESE.search(line):
            chosen[start:end] = True
        for word in _WIDE_WORDS.finditer(line):
            chosen[start + word.start() : start + word.end()] = True
    wide: Flags = chosen & (codes > 0xFF00) & (codes <= 0xFF5E)
    return wide


def _gaps(characters: Characters) -> Floats:
    """In ems, before each character."""
    boxes, sizes = characters.boxes, characters.sizes
    gaps = (boxes[1:, 0] - boxes[:-1, 2]) / np.maximum(sizes[1:], sizes[:-1])
    return np.concatenate([[0], gaps])


def _shrink_to_ink(characters: Characters, narrowed: Flags) -> None:
    gaps = _gaps(characters)
    overlaps = (gaps < -OVERLAP) & (gaps > -1) & (np.abs(characters.matrices[:, 1]) < 1e-3)
    overlaps[:-1] |= overlaps[1:].copy()
    for style_id in set(characters.style_ids[narrowed & overlaps].tolist()):
        rows = np.flatnonzero(narrowed & (characters.style_ids == style_id))
        if overlaps[rows].mean() > 0.3:
            bearings = BEARING * characters.sizes[rows, None] * (-1, 1)
            characters.boxes[rows, ::2] = characters.ink_boxes(rows)[:, ::2] + bearings


def _are_in_addresses(codes: Ints) -> Flags:
    found = np.zeros(len(codes), bool)
    for address in _ADDRESS.finditer(np.minimum(codes, 0x7F).astype(np.uint8).tobytes()):
        found[address.start() : address.end()] = True
    return found


def _find_spaces(characters: Characters, narrowed: Flags) -> None:
    gaps = _gaps(characters)
    is_narrow = characters.codes < FIRST_CJK
    pairs = np.flatnonzero((narrowed[1:] | narrowed[:-1]) & is_narrow[1:] & is_narrow[:-1]) + 1
    pairs = pairs[gaps[pairs] > -1]
    if not len(pairs):
        return
    spread, style_ids = np.zeros(len(pairs)), characters.style_ids[pairs]
    for style_id in np.flatnonzero(np.bincount(style_ids) > MIN_PAIRS):
        spread[style_ids == style_id] = max(np.median(gaps[pairs[style_ids == style_id]]), -BEARING)
    before, after = (characters.codes[rows] for rows in (pairs - 1, pairs))
    # Digits have one width, so a 1 has room round it. Stops and commas have a square of their own.
    room = 0.08 * ((before == ord("1")).astype(float) + (after == ord("1")))
    is_in_number = np.isin(before, list(b".,:")) & (after >= ord("0")) & (after <= ord("9"))
    is_in_number &= np.isin(characters.codes[pairs - 2], list(b"0123456789"))
    room += 0.5 * (is_in_number | np.isin(after, list(b".,;:)]%")) | np.isin(before, list(b"([#")))
    room += 0.5 * (np.isin(before, list(b"./@")) & _are_in_addresses(characters.codes)[pairs])
    is_typed = characters.spaced[pairs] & ~characters.follow_guessed_spaces(pairs)
    characters.spaced[pairs] = is_typed | (gaps[pairs] > WORD_GAP + spread + room)
    joined = pairs[~characters.spaced[pairs] & (gaps[pairs] > 0)]
    characters.boxes[joined - 1, 2] = characters.boxes[joined, 0]  # or a later step sees a space
