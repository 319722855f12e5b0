"""What a file says of its own headings: bookmarks and tags."""

import ctypes
import re
from collections.abc import Iterable
from ctypes import c_void_p
from itertools import repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.annotations import wide_string
from doclane.engines.pdfium.native import unchecked
from doclane.pages.result import Bookmark

MAX_TAG_DEPTH = 12
LONGEST_TAG_BYTES = 16  # of those that matter; a longer one reads as empty
_HEADING_TAG = re.compile(r"H([1-6])")
_NEVER_HOLD_HEADINGS = frozenset({"P", "Table", "TOC", "Span", "Figure", "Link", "Formula"})

_root_count = unchecked("FPDF_StructTree_CountChildren")
_root = unchecked("FPDF_StructTree_GetChildAtIndex", ctypes.c_ssize_t)
_type = unchecked("FPDF_StructElement_GetType")
_child_count = unchecked("FPDF_StructElement_CountChildren")
_child = unchecked("FPDF_StructElement_GetChildAtIndex", ctypes.c_ssize_t)
_child_mark = unchecked("FPDF_StructElement_GetChildMarkedContentID")


def read_bookmarks(pdf: pdfium.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    for entry in pdf.get_toc():
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            title = wide_string(raw.FPDFBookmark_GetTitle, entry)
            bookmarks.append(Bookmark(title, entry.level + 1, index + 1))
    return bookmarks


def heading_tags(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> dict[int, int]:
    """The heading level for each id of marked content that is tagged as a heading."""
    levels: dict[int, int] = {}
    if raw.FPDFCatalog_IsTagged(pdf) and (tree := raw.FPDF_StructTree_GetForPage(page)):
        try:
            handle = ctypes.cast(tree, c_void_p)
            _walk(map(_root, repeat(handle), range(_root_count(handle))), 0, 0, levels)
        finally:
            raw.FPDF_StructTree_Close(tree)
    return levels


def _walk(addresses: Iterable[int], outer: int, depth: int, levels: dict[int, int]) -> None:
    """An element lists its children on every page, and those on other pages have no address."""
    for element in map(c_void_p, filter(None, addresses)):
        name = ctypes.create_string_buffer(LONGEST_TAG_BYTES)
        _type(element, name, ctypes.c_ulong(LONGEST_TAG_BYTES))
        tag = name.raw.decode("utf-16-le", "replace").rstrip("\0")
        level = int(heading[1]) if (heading := _HEADING_TAG.fullmatch(tag)) else outer
        if level or tag not in _NEVER_HOLD_HEADINGS:
            places = range(_child_count(element))
            if level:
                marks = map(_child_mark, repeat(element), places)
                levels.update((mark, level) for mark in marks if mark >= 0)
            if depth < MAX_TAG_DEPTH:
                _walk(map(_child, repeat(element), places), level, depth + 1, levels)
