"""Read a page's characters into arrays."""

import ctypes
from ctypes import c_void_p
from dataclasses import dataclass, fields, replace
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from doclane.converters.pdf.fonts import font_style
from doclane.converters.pdf.math_ink import ink_boxes, inked_spaces, read_inks
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.glyphs import PlacedGlyph
from doclane.engines.pdfium.native import (
    Flags,
    Floats,
    Ints,
    read_doubles,
    read_fours,
    read_structs,
    take_rows,
    unchecked,
)
from doclane.pages.content import Style

_count = unchecked("FPDFText_CountChars")
_text = unchecked("FPDFText_GetText")
_unicode = unchecked("FPDFText_GetUnicode")
_loose_box = unchecked("FPDFText_GetLooseCharBox")
_hyphen = unchecked("FPDFText_IsHyphen")
_object = unchecked("FPDFText_GetTextObject", ctypes.c_ssize_t)
_matrix = unchecked("FPDFText_GetMatrix")
_font_size = unchecked("FPDFText_GetFontSize", ctypes.c_double)
_unmapped = unchecked("FPDFText_HasUnicodeMapError")
_generated = unchecked("FPDFText_IsGenerated")
_is_embedded = unchecked("FPDFFont_GetIsEmbedded")
_render_mode = unchecked("FPDFTextObj_GetTextRenderMode")
_content_id = unchecked("FPDFPageObj_GetMarkedContentID")

_FILL_AND_STROKE = 2  # how word processors embolden a font that has no bold face
_MISREAD = 0xFFFF  # in the place of a code that PDFium has changed
_HASH_SIZE = 8191
_STRIDE = 6
FIRST_CJK = 0x2E80
NO_INK = 0.03  # points
LINE_SHIFT = 0.6  # ems between baselines


class Paint(NamedTuple):
    """How the characters of one style are drawn."""

    font: int  # its address in PDFium
    embedded: bool
    mode: int
    alpha: int


@dataclass(slots=True)
class Characters:
    """One entry for each character that is not white space, in PDF's coordinates."""

    codes: Ints
    boxes: Floats  # left, bottom, right, top
    inks: Floats  # tight boxes; it has no columns unless the page may hold mathematics
    matrices: Floats  # of the text, scaled by its size; the translation is on its baseline
    sizes: Floats  # of the type, as the matrices have it
    spaced: Flags  # a space comes before it
    unmapped: Flags  # its font does not say which character it is
    style_ids: Ints
    heading_levels: Ints  # from the file's tags, or 0
    claims: Ints  # the codes as PDFium gave them
    places: Ints  # in the text page
    objects: Ints  # the address of its text object
    styles: list[Style]
    paints: list[Paint]  # one for each style
    text_page: c_void_p  # what asks it for more must do so while it is open

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def are_misread(self) -> Flags:
        """Unmapped codes that PDFium took for Hebrew or Arabic, and so reversed and rewrote."""
        misread: Flags = self.unmapped & (self.claims == _MISREAD)
        return misread

    def font_name(self, row: int) -> str:
        return self.styles[int(self.style_ids[row])].font

    def is_flipped(self, row: int) -> bool:
        a, b, c, d = self.matrices[row, :4].tolist()
        return bool(a * d < b * c)

    def take(self, chosen: Flags | Ints) -> "Characters":
        rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen.astype(np.int64, copy=False)
        arrays = [take_rows(getattr(self, name), rows) for name in _ARRAYS]
        return Characters(*arrays, self.styles, self.paints, self.text_page)  # type: ignore[call-arg]

    def without(self, dropped: Flags) -> "Characters":
        """What is dropped leaves a space."""
        if not dropped.any():
            return self
        spaced = self.spaced | np.concatenate([[False], dropped[:-1]])
        return replace(self, spaced=spaced).take(~dropped)

    def lines(self) -> list[tuple[int, int]]:
        """Where each stretch of characters on one baseline starts and ends."""
        a, b, _, _, x, y = self.matrices[1:].T
        shifts = (y - self.matrices[:-1, 5]) * a - (x - self.matrices[:-1, 4]) * b
        heights = np.minimum(self.sizes, self.boxes[:, 3] - self.boxes[:, 1] + 1)
        limits = LINE_SHIFT * np.maximum(heights[1:], heights[:-1]) * np.hypot(a, b)
        return list(
            pairwise([0, *(np.flatnonzero(np.abs(shifts) > limits) + 1).tolist(), len(self)])
        )

    def put_in_printed_order(self) -> None:
        misread = self.are_misread
        if not (misread & (self.codes != 0xFFFD)).any():
            return
        along = (self.boxes[:, :2] * self.matrices[:, :2]).sum(axis=1) / self.sizes
        order = np.arange(len(self))
        for start, end in self.lines():
            if misread[start:end].any():
                order[start:end] = start + np.argsort(along[start:end], kind="stable")
        for name in _ARRAYS:
            setattr(self, name, getattr(self, name)[order])

    def ink_boxes(self, rows: Ints) -> Floats:
        return ink_boxes(self.text_page, self.places[rows].tolist())

    def origins(self, rows: Ints) -> Floats:
        return read_doubles(calls.character_origin, self.text_page, self.places[rows].tolist())[
            :, :2
        ]

    def placed_glyphs(self, rows: Ints) -> list[PlacedGlyph]:
        columns = self.objects[rows], self.ink_boxes(rows), self.origins(rows), self.matrices[rows]
        return list(map(PlacedGlyph, *(column.tolist() for column in columns)))

    def follow_guessed_spaces(self, rows: Ints) -> Flags:
        before = (self.places[rows] - 1).tolist()
        return np.array([is_so == 1 for is_so in map(_generated, repeat(self.text_page), before)])


_ARRAYS = [f.name for f in fields(Characters) if f.name not in ("styles", "paints", "text_page")]


def read_characters(text_page: c_void_p, heading_tags: dict[int, int]) -> Characters | None:
    """`heading_tags` gives the level for each id of marked content that is a heading."""
    all_codes = _read_codes(text_page)
    blank = _blank(text_page, all_codes)
    blank[inked_spaces(text_page, all_codes)] = False
    if len(unbreaking := np.flatnonzero(all_codes == 0xA0)):  # a wrong map gives any glyph so
        blank[unbreaking] = ~have_ink(ink_boxes(text_page, unbreaking.tolist()))
    characters = _read(text_page, all_codes, blank, heading_tags)
    if not (characters and characters.unmapped.any()):
        return characters
    # In a font with no Unicode map, only the ink tells which glyphs are spaces.
    inked = _inked_spaces(text_page, all_codes)
    if spaces := [
        place for place in inked if all_codes[place] < 0x20 or _unmapped(text_page, place)
    ]:
        blank[spaces] = False
        characters = _read(text_page, all_codes, blank, heading_tags) or characters
    characters = _with_merged_spaces(_with_misread_codes(characters))
    is_embedded = np.array([paint.embedded for paint in characters.paints])[characters.style_ids]
    rows = np.flatnonzero(characters.unmapped & is_embedded)
    is_space = characters.unmapped & ~is_embedded & (characters.codes == 0x20)
    is_space[rows] = ~have_ink(characters.ink_boxes(rows))
    return characters.without(is_space) or None


def _with_misread_codes(characters: Characters) -> Characters:
    """PDFium forgets that such codes are unmapped, and makes two characters of some."""
    if not (backwards := (characters.codes >= 0x590) & (characters.codes < 0x900)).any():
        return characters
    ids = characters.style_ids
    lacks_map = np.bincount(ids, characters.unmapped) > np.bincount(ids, ~backwards) / 2
    misread = lacks_map[ids] & (backwards | ~characters.unmapped)
    characters.unmapped |= misread
    characters.codes[misread] = characters.claims[misread] = _MISREAD
    misread[1:] &= (characters.boxes[1:] == characters.boxes[:-1]).all(axis=1)
    misread[0] = False
    return characters.take(~misread)


def _with_merged_spaces(characters: Characters) -> Characters:
    """PDFium drops a space, or a second glyph, after one that has the code of a space."""
    rows = np.flatnonzero(characters.unmapped[:-1] & (characters.codes[:-1] == 0x20))
    boxes = characters.boxes
    widths, gaps = boxes[rows, 2] - boxes[rows, 0], boxes[rows + 1, 0] - boxes[rows, 2]
    is_double = np.abs(gaps - widths) < 0.1 * widths
    characters.spaced[rows + 1] = ~is_double & (gaps > 0.3 * widths)
    if not len(doubles := rows[is_double]):
        return characters
    characters = characters.take(np.sort(np.concatenate([np.arange(len(boxes)), doubles])))
    seconds = doubles + np.arange(1, len(doubles) + 1)
    characters.boxes[seconds, ::2] += widths[is_double, None]
    characters.spaced[seconds] = False
    return characters


def has_inked_spaces(characters: Characters) -> bool:
    """Whether glyphs that show something were left out, because they claim to be spaces."""
    inked = _inked_spaces(characters.text_page, _read_codes(characters.text_page))
    return bool(len(np.setdiff1d(inked, characters.places)))


def _inked_spaces(text_page: c_void_p, codes: Ints) -> list[int]:
    spaces = np.flatnonzero(_blank(text_page, codes))
    inked: list[int] = spaces[have_ink(ink_boxes(text_page, spaces.tolist()))].tolist()
    return inked


def have_ink(boxes: Floats) -> Flags:
    inked: Flags = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > NO_INK
    return inked


def _read(
    text_page: c_void_p, all_codes: Ints, blank: Flags, heading_tags: dict[int, int]
) -> Characters | None:
    places = np.flatnonzero(~blank)
    if not len(places):
        return None
    indices = places.tolist()
    codes = all_codes[places]

    # Looks are read once for each text object, at its first character.
    owners = _owners(text_page, places)
    opens = np.concatenate([[True], owners[1:] != owners[:-1]])
    owner_of = np.cumsum(opens) - 1
    firsts = places[opens].tolist()
    objects = list(map(c_void_p, owners[opens].tolist()))
    matrices = read_structs(_matrix, text_page, firsts, 6)
    matrices[:, :4] *= np.array(list(map(_font_size, repeat(text_page), firsts)))[:, None]
    styles, paints, style_ids = _read_styles(objects)
    levels = np.zeros(len(objects), np.int64)
    if heading_tags:
        levels[:] = [heading_tags.get(mark, 0) for mark in map(_content_id, objects)]

    style_ids = style_ids[owner_of]
    unmapped = _find_unmapped(text_page, places, codes, style_ids, styles)
    # What PDFium puts for a hyphen at the end of a line, and for code 0.
    is_odd = (codes == 0) | (codes == 2) | (codes == 0xFFFE)
    for row in np.flatnonzero(is_odd & ~unmapped).tolist():
        if _hyphen(text_page, indices[row]) == 1:
            codes[row] = ord("-")
        elif codes[row] != 2:
            codes[row], unmapped[row] = 0, True
    characters = Characters(
        codes=codes,
        boxes=read_structs(_loose_box, text_page, indices, 4).T[[0, 3, 2, 1]].T,
        inks=read_inks(text_page, indices, codes, style_ids, styles),
        matrices=take_rows(matrices, owner_of),
        sizes=_sizes(matrices)[owner_of],
        spaced=_spaced(text_page, all_codes, places),
        unmapped=unmapped,
        style_ids=style_ids,
        heading_levels=levels[owner_of],
        claims=codes,
        places=places,
        objects=owners,
        styles=styles,
        paints=paints,
        text_page=text_page,
    )
    _keep_spaces_at_false_breaks(characters, all_codes)
    characters = _join_surrogates(characters)
    characters.claims = characters.codes.copy()
    return characters


def _owners(text_page: c_void_p, places: Ints) -> Ints:
    """Each character's text object. An object's characters stand together, so most go unasked."""
    known = np.minimum(np.arange(0, len(places) + _STRIDE - 1, _STRIDE), len(places) - 1)
    found = np.fromiter(map(_object, repeat(text_page), places[known].tolist()), np.int64)
    owners = found.repeat(_STRIDE)[: len(places)]
    owners[-1] = found[-1]
    asked = (found[1:] != found[:-1]).repeat(_STRIDE)[: len(places) - 1]
    asked[::_STRIDE] = False
    rows = asked.nonzero()[0]
    owners[rows] = list(map(_object, repeat(text_page), places[rows].tolist()))
    return owners


def _sizes(matrices: Floats) -> Floats:
    a, b, c, d = matrices[:, :4].T
    sizes: Floats = np.maximum(np.abs(a * d - b * c) / np.maximum(np.hypot(a, b), 1e-9), 1e-9)
    return sizes


def _read_codes(text_page: c_void_p) -> Ints:
    count = max(_count(text_page), 0)
    buffer = np.zeros(2 * count + 2, np.uint16)
    written = _text(text_page, 0, count, c_void_p(buffer.ctypes.data)) - 1
    codes = buffer[:count].astype(np.int64)
    if written != count or ((codes >> 11) == 0x1B).any():  # the text is not one unit a character
        codes = np.fromiter(map(_unicode, repeat(text_page), range(count)), np.int64, count)
    codes[(codes < 0) | (codes > 0x10FFFF)] = 0xFFFD
    return codes


def _blank(text_page: c_void_p, codes: Ints) -> Flags:
    blank: Flags = (codes == 0x20) | (codes == 0xA0) | (codes == 0x3000) | (codes == 0xFEFF)
    blank |= (codes >= 0x2000) & (codes <= 0x200B)
    # In a font with no Unicode map these codes are ordinary glyphs.
    controls = np.flatnonzero((codes == 9) | (codes == 10) | (codes == 13))
    blank[controls] = [not bad for bad in map(_unmapped, repeat(text_page), controls.tolist())]
    return blank


def _spaced(text_page: c_void_p, codes: Ints, places: Ints) -> Flags:
    before = codes[places - 1]
    spaced: Flags = (np.diff(places, prepend=places[0]) > 1) & (before != 10)
    # PDFium guesses a space wherever justified Chinese is a little spread.
    wide = codes[places] >= FIRST_CJK
    doubtful = np.flatnonzero(spaced[1:] & wide[1:] & wide[:-1]) + 1
    guessed = map(_generated, repeat(text_page), (places[doubtful] - 1).tolist())
    spaced[doubtful] = [not guess for guess in guessed]
    return spaced


def _keep_spaces_at_false_breaks(characters: Characters, codes: Ints) -> None:
    """PDFium may see a new line after a space, where a word is set a little back."""
    places = characters.places[1:]
    rows = np.flatnonzero((codes[places - 1] == 10) & (codes.take(places - 3, mode="clip") == 0x20))
    steps = np.abs(characters.boxes[rows + 1] - characters.boxes[rows]).max(axis=1, initial=0)
    is_level = characters.matrices[rows + 1, 5] == characters.matrices[rows, 5]
    characters.spaced[rows[is_level & (steps < 2 * characters.sizes[rows])] + 1] = True


def _read_styles(objects: list[c_void_p]) -> tuple[list[Style], list[Paint], Ints]:
    channels = read_fours(calls.fill_color, objects, np.uint32)
    colors = (channels * (1 << 16, 1 << 8, 1, 1 << 24)).sum(axis=1)
    fonts, modes = map(calls.font, objects), map(_render_mode, objects)
    keys = list(zip(fonts, modes, colors.tolist(), strict=True))
    ids = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    style_ids = np.fromiter(map(ids.__getitem__, keys), np.int64, len(keys))
    styles, paints = [], []
    for font, mode, packed in ids:
        alpha, color = divmod(int(packed), 1 << 24)
        style = font_style(font)
        styles.append(style._replace(bold=style.bold or mode == _FILL_AND_STROKE, color=color))
        paints.append(Paint(font, _is_embedded(c_void_p(font)) == 1, mode, alpha))
    return styles, paints, style_ids


def _find_unmapped(
    text_page: c_void_p, places: Ints, codes: Ints, style_ids: Ints, styles: list[Style]
) -> Flags:
    """Asks about every character only in the fonts where a sample finds one."""
    unmapped = np.zeros(len(codes), bool)
    sampled = np.array([style.math for style in styles])[style_ids] | (codes < 0x20)
    # A map may lack only a few glyphs, so every code is asked about once in each font, or nearly.
    last_rows = np.zeros(_HASH_SIZE, np.int64)
    last_rows[(codes + 521 * style_ids) % _HASH_SIZE] = np.arange(len(codes))
    sampled[last_rows] = True
    sample = np.flatnonzero(sampled)
    unmapped[sample] = list(map(_unmapped, repeat(text_page), places[sample].tolist()))
    if unmapped.any():
        suspects = np.flatnonzero(np.isin(style_ids, style_ids[unmapped]))
        unmapped[suspects] = list(map(_unmapped, repeat(text_page), places[suspects].tolist()))
    return unmapped


def _join_surrogates(characters: Characters) -> Characters:
    codes = characters.codes
    halves = (codes >> 11) == 0x1B
    if not halves.any():
        return characters
    pairs = np.flatnonzero(((codes[:-1] >> 10) == 0x36) & ((codes[1:] >> 10) == 0x37))
    joined = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    codes[halves] = 0xFFFD
    codes[pairs] = joined
    # Word maps each letter of a formula to two of itself.
    first, second = pairs[:-1], pairs[1:]
    same_place = characters.boxes[first, 0] == characters.boxes[second, 0]
    doubles = second[(codes[first] == codes[second]) & (second == first + 2) & same_place]
    return characters.take(np.delete(np.arange(len(codes)), np.concatenate([pairs + 1, doubles])))
