"""Read a file's bookmarks."""

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from doclane.converters.pdf.annotations import wide_string
from doclane.pages.result import Bookmark


def read_bookmarks(pdf: pdfium.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    for entry in pdf.get_toc():
        destination = entry.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            title = wide_string(raw.FPDFBookmark_GetTitle, entry)
            bookmarks.append(Bookmark(title, entry.level + 1, index + 1))
    return bookmarks
