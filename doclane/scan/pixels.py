"""Decode images as a viewer shows them, within a limit, and encode parts of them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, resized
from doclane.errors import DoclaneError

MAX_PIXELS = 150_000_000  # an A0 sheet at 300 dpi has 140 million
MAX_COLOUR_PIXELS = 52_000_000  # a larger image is read in grey, to fit a job's memory
JPEG_QUALITY = 90

DAMAGE = (OSError, SyntaxError, ValueError, TypeError, KeyError, EOFError)  # as Pillow says it

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
_GREY_MODES = ("1", "L", "LA", "La")


@contextmanager
def open_image(source: Path | IO[bytes], name: str) -> Iterator[Image.Image]:
    """Only the header is read."""
    with warnings.catch_warnings():
        # Pillow warns of large images, for which there is a limit here, and of odd EXIF data.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        try:
            with Image.open(source, formats=_FORMATS) as image:
                yield image
        except Image.DecompressionBombError:
            raise _too_large(name) from None


def check_size(image: Image.Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> DoclaneError:
    detail = f"'{name}' has over {MAX_PIXELS:,} pixels on one page. Scale it down or cut it up."
    return DoclaneError("too_large", detail)


def decode(image: Image.Image) -> Pixels:
    """The current frame, turned as its EXIF tag says, with white behind what is transparent."""
    is_grey = image.mode in _GREY_MODES or image.width * image.height > MAX_COLOUR_PIXELS
    if is_grey:
        image.draft("L", None)
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # 16 bits or more, which Pillow would clip to 8
        levels = np.nan_to_num(np.asarray(image, np.float32))
        return cv2.convertScaleAbs(levels, alpha=255 / max(float(levels.max()), 1e-6))
    if image.has_transparency_data:
        image = _flattened(image.convert("LA" if is_grey else "RGBA"))
    mode = "L" if is_grey else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return pixels if is_grey else cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


def _flattened(image: Image.Image) -> Image.Image:
    """On white, unless all that is drawn is itself white."""
    sample = np.asarray(image.reduce(max(image.size) // 1000 + 1))
    drawn = sample[sample[..., -1] > 127][:, :-1]
    is_white = drawn.size and drawn.min() > 200
    paper = Image.new(image.mode[:-1], image.size, "black" if is_white else "white")
    paper.paste(image, mask=image)
    return paper


def levels_at(grey: Pixels, *shares: float) -> list[int]:
    """Percentiles, as shares of 1. Counting is much quicker than sorting."""
    counts = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]), dtype=float)
    return [int(level) for level in np.searchsorted(counts, counts[-1] * np.array(shares))]


def crop(image: Pixels, box: Box) -> Pixels:
    left, top, right, bottom = (max(round(edge), 0) for edge in box)
    return image[top:bottom, left:right]


def within(image: Pixels, longest_side: int) -> Pixels:
    scale = longest_side / max(image.shape)
    return image if scale >= 1 else resized(image, image.shape[1] * scale, image.shape[0] * scale)


def as_jpeg(image: Pixels) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
