"""Set an Arabic or Hebrew letter and its vowel marks where the letter is printed.

A browser draws the marks first and the letter last, and gives one text for them all. PDFium puts
that text in the place of the first mark, over or under the line, and in an order of its own.
"""

import ctypes
import unicodedata
from collections import defaultdict
from ctypes import c_ulong, c_void_p

import numpy as np
import pypdfium2.raw as raw

from doclane.converters.pdf.characters import Characters
from doclane.engines.pdfium import calls
from doclane.engines.pdfium.frame import concatenate
from doclane.engines.pdfium.native import unchecked
from doclane.engines.pdfium.objects import PageObjects
from doclane.engines.pdfium.paths import own_matrix

MAX_CHARACTERS = 10  # of one ligature with its marks
MAX_LETTERS = 4

_blob = unchecked("FPDFPageObjMark_GetParamBlobValue")


def with_whole_syllables(characters: Characters, objects: PageObjects) -> Characters:
    backwards = (characters.codes >= 0x590) & (characters.codes < 0x900)
    if not backwards.any():
        return characters
    rows_of = defaultdict(list)
    for row, address in enumerate(characters.objects.tolist()):
        rows_of[address].append(row)
    addresses = np.unique(characters.objects[backwards])
    ranks = np.arange(len(characters), dtype=float)
    for address, first in zip(addresses.tolist(), objects.rows_of(addresses).tolist(), strict=True):
        rows = rows_of[address]
        span, text = stated_text(objects, first) if len(rows) <= MAX_CHARACTERS else (0, "")
        letters = sum(not unicodedata.combining(character) for character in text)
        if sorted(map(ord, text)) != sorted(characters.codes[rows]) or letters > MAX_LETTERS:
            continue
        last = first
        while _is_in_span(objects, last + 1, span) and objects.addresses[last + 1] not in rows_of:
            last += 1
        characters.codes[rows] = list(map(ord, text))
        ranks[rows] = rows[0] + np.arange(len(rows)) / MAX_CHARACTERS
        _place(characters, rows, objects, last)
    return characters.take(np.argsort(ranks, kind="stable"))


def stated_text(objects: PageObjects, row: int) -> tuple[int, str]:
    """The address of the marked content that the object is in, and the text that it stands for."""
    buffer, length = ctypes.create_string_buffer(2 * MAX_CHARACTERS + 2), c_ulong()
    span = _innermost_span(objects, row)
    size = c_ulong(len(buffer))
    if not (span and _blob(c_void_p(span), b"ActualText", buffer, size, ctypes.byref(length))):
        return 0, ""
    return span, buffer.raw[: length.value].decode("utf-16", "replace")


def _innermost_span(objects: PageObjects, row: int) -> int:
    (handle,) = objects.handles(np.array([row]))
    count = calls.mark_count(handle)
    return int(calls.mark(handle, c_ulong(count - 1))) if count > 0 else 0


def _is_in_span(objects: PageObjects, row: int, span: int) -> bool:
    is_text = row < len(objects.kinds) and objects.kinds[row] == raw.FPDF_PAGEOBJ_TEXT
    return bool(is_text) and _innermost_span(objects, row) == span


def _place(characters: Characters, rows: list[int], objects: PageObjects, letter: int) -> None:
    chosen = np.array([letter])
    outer = objects.groups[objects.group_ids[letter]].matrix
    characters.matrices[rows, 4:] = concatenate(own_matrix(objects.handles(chosen)[0]), outer)[4:]
    characters.boxes[rows] = objects.bounds(chosen)
