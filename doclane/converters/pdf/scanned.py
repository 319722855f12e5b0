"""A page of a PDF that has no usable text: drawn, and then read as a scan."""

import math

import cv2
import pypdfium2 as pdfium
from pypdfium2 import raw

from doclane.converters.base import InputFile
from doclane.converters.common.ocr import scan_request
from doclane.document import Document, Page
from doclane.engines.ocr.base import Pixels
from doclane.engines.pdfium.rendering import bitmap_of
from doclane.pages.result import PageResult
from doclane.scan.opening import MAX_PIXELS
from doclane.scan.page import Scan, read_scan
from doclane.scan.pixels import MAX_COLOUR_PIXELS

# In pixels for a point.
USUAL_SCALE = 200 / 72
FINEST_SCALE = 300 / 72
ENOUGH_SIDE = 3500  # pixels; a small page may be drawn finer, up to this
LEAST_SIDE = 2000


def read_pdf_page(
    page: pdfium.PdfPage, listed: Page, file: InputFile, part: Document
) -> PageResult:
    """The caller holds PDFium's lock."""
    return read_scan(Scan(page_pixels(page), listed), scan_request(file), part)


def page_pixels(page: pdfium.PdfPage) -> Pixels:
    width, height = (max(side, 1) for side in page.get_size())
    side = max(width, height)
    scale = max(_scan_scale(page, width * height) or USUAL_SCALE, LEAST_SIDE / side)
    scale = min(scale, max(FINEST_SCALE, ENOUGH_SIDE / side))
    scale = min(scale, math.sqrt(MAX_PIXELS / (width * height)))
    bitmap = bitmap_of(page, scale, grayscale=width * height * scale**2 > MAX_COLOUR_PIXELS)
    try:
        pixels: Pixels = bitmap.to_numpy()
        if pixels.ndim == 3 and pixels.shape[2] == 4:
            return cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)
        return (pixels[..., 0] if pixels.shape[2:] == (1,) else pixels).copy()
    finally:
        bitmap.close()


def _scan_scale(page: pdfium.PdfPage, page_area: float) -> float | None:
    """That of the finest picture that fills most of the page: finer would add nothing."""
    scales = []
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = picture.get_bounds()
        if (area := (right - left) * (top - bottom)) > page_area / 2:
            scales.append(math.sqrt(math.prod(picture.get_px_size()) / area))
    return max(scales, default=None)
