"""Read a picture of print that stands on a page of other text."""

from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.pages.result import PageResult
from doclane.scan.page import Scan, read_scan
from doclane.scan.request import ScanRequest

MARGIN = 24  # pixels; a table cropped to its frame would lose the frame
USUAL_SIZE = 10
SHEET_SHAPES = (1.25, 1.6)  # times as high as wide

_AT_EDGES = ("header", "footer", "footnote")  # only a whole sheet has these


def read_inset(
    pixels: Pixels, page: Page, area: Box, request: ScanRequest, part: Document
) -> PageResult:
    """`area` is where the picture lies on `page`. The picture itself is its caller's to keep."""
    height, width = pixels.shape[:2]
    paper = np.atleast_1d(np.median(pixels[::8, ::8], axis=(0, 1))).tolist()
    framed = cv2.copyMakeBorder(
        pixels, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT, value=paper
    )
    scan = Scan(framed, page, area.padded(MARGIN * area.width / width))
    own = Document(part.source)
    result = read_scan(scan, replace(request, keep_pictures=False), own)
    part.warnings += [warning for warning in own.warnings if warning.code != "no_text"]
    result.blocks = [block for block in result.blocks if block.text or block.grid]
    is_sheet = SHEET_SHAPES[0] < height / width < SHEET_SHAPES[1]
    usual = median([block.size for block in result.blocks if block.size] or [USUAL_SIZE])
    for block in result.blocks:
        if block.kind == "figure" or (block.kind in _AT_EDGES and not is_sheet):
            block.kind, block.label = "text", ""
            block.size = block.size or usual  # a figure has none
    return result
