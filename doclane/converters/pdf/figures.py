"""Keep a part of a page as a picture."""

import io

import pypdfium2 as pdfium

from doclane.document import Document
from doclane.document.box import Box
from doclane.engines.pdfium.rendering import JPEG_QUALITY, render

FIGURE_SCALE = 2.0  # pixels for a point: 144 dpi
MAX_DRAWING_COLORS = 4096  # a picture with more is a photograph, and is kept as JPEG


def save_figure(page: pdfium.PdfPage, document: Document, box: Box) -> str | None:
    if min(box.width, box.height) * FIGURE_SCALE < 4:
        return None
    image = render(page, FIGURE_SCALE, box)
    data = io.BytesIO()
    if image.getcolors(MAX_DRAWING_COLORS) is None:
        image.save(data, "JPEG", quality=JPEG_QUALITY)
        return document.add_asset(data.getvalue(), "jpg")
    image.save(data, "PNG", compress_level=2)
    return document.add_asset(data.getvalue(), "png")
