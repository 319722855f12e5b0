"""Draw a page, or a part of one, as a viewer shows it."""

import math
from typing import Any

import pypdfium2 as pdfium
from PIL import Image

from doclane.document.box import Box
from doclane.engines.pdfium.generic_fonts import straighten_generic_fonts
from doclane.engines.pdfium.native import LOCK

MAX_PIXELS = 16_000_000
JPEG_QUALITY = 88


def bitmap_of(page: pdfium.PdfPage, scale: float, **options: Any) -> pdfium.PdfBitmap:
    """Every page is drawn through this. The caller holds PDFium's lock."""
    try:
        return page.render(scale, **options)
    finally:
        straighten_generic_fonts()


def render(page: pdfium.PdfPage, scale: float, box: Box | None = None) -> Image.Image:
    """The scale is lowered if the picture would pass MAX_PIXELS."""
    with LOCK:
        width, height = page.get_size()
        left, top, right, bottom = box or (0, 0, width, height)
        scale = min(scale, math.sqrt(MAX_PIXELS / max((right - left) * (bottom - top), 1)))
        crop = (left, max(height - bottom, 0), max(width - right, 0), top)
        bitmap = bitmap_of(page, scale, crop=crop, rev_byteorder=True)
        try:
            image: Image.Image = bitmap.to_pil().convert("RGB")
        finally:
            bitmap.close()
    return image
