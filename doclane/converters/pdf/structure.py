"""What a file says of its own headings: bookmarks and tags."""

import re
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.annotations import wide_string
from doclane.pages.result import Bookmark

MAX_TAG_DEPTH = 12
_HEADING_TAG = re.compile(r"H([1-6])")
_NEVER_HOLD_HEADINGS = frozenset({"P", "Table", "TOC", "Span", "Figure", "Link", "Formula"})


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
            for index in range(raw.FPDF_StructTree_CountChildren(tree)):
                _walk(raw.FPDF_StructTree_GetChildAtIndex(tree, index), 0, 0, levels)
        finally:
            raw.FPDF_StructTree_Close(tree)
    return levels


def _walk(element: Any, level: int, depth: int, levels: dict[int, int]) -> None:
    if not element or depth > MAX_TAG_DEPTH:
        return
    tag = wide_string(raw.FPDF_StructElement_GetType, element)
    if heading := _HEADING_TAG.fullmatch(tag):
        level = int(heading[1])
    elif not level and tag in _NEVER_HOLD_HEADINGS:
        return
    for index in range(raw.FPDF_StructElement_CountChildren(element)):
        if child := raw.FPDF_StructElement_GetChildAtIndex(element, index):
            _walk(child, level, depth + 1, levels)
        elif level:
            mark = raw.FPDF_StructElement_GetChildMarkedContentID(element, index)
            if mark >= 0:
                levels[mark] = level
