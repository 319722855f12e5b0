"""Decode images as a viewer shows them, and encode parts of them."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, resized
from doclane.scan.opening import flattened

MAX_COLOUR_PIXELS = 52_000_000  # a larger image is read in grey, to fit a job's memory
JPEG_QUALITY = 90

_GREY_MODES = ("1", "L", "LA", "La")


def decode(image: Image.Image) -> Pixels:
    """The current frame, turned as its EXIF tag says, with white behind what is transparent."""
    is_grey = image.mode in _GREY_MODES or image.width * image.height > MAX_COLOUR_PIXELS
    if is_grey:
        image.draft("L", None)
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return as_eight_bits(image)
    if image.has_transparency_data:
        image = flattened(image.convert("LA" if is_grey else "RGBA"))
    mode = "L" if is_grey else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return pixels if is_grey else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


def as_eight_bits(image: Image.Image) -> Pixels:
    """For 16 bits or more, which Pillow would clip."""
    levels = np.nan_to_num(np.asarray(image, np.float32))
    return cv2.convertScaleAbs(levels, alpha=255 / max(float(levels.max()), 1e-6))


def levels_at(grey: Pixels, *shares: float) -> list[int]:
    """Percentiles, as shares of 1. Counting is much quicker than sorting."""
    counts = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]), dtype=float)
    return [int(level) for level in np.searchsorted(counts, counts[-1] * np.array(shares))]


def crop(image: Pixels, box: Box) -> Pixels:
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    return image[top:bottom, left:right]


def patches_of(mask: Pixels, least_width: float = 0) -> Iterator[tuple[Box, Pixels]]:
    """Each connected patch's box, and where in that box it is.

    On a mask that is mostly empty, this is many times quicker than OpenCV's statistics.
    """
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    labels = cv2.connectedComponents(mask)[1]
    for index, outline in reversed(list(enumerate(outlines))):  # from the top
        left, top, width, height = cv2.boundingRect(outline)
        is_hole = family[0, index, 3] >= 0
        if width >= least_width and not is_hole:
            box, (x, y) = Box(left, top, left + width, top + height), outline[0, 0]
            yield box, crop(labels, box) == labels[y, x]


def within(image: Pixels, longest_side: int) -> Pixels:
    scale = longest_side / max(image.shape)
    return image if scale >= 1 else resized(image, image.shape[1] * scale, image.shape[0] * scale)


def as_jpeg(image: Pixels) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
