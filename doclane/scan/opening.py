"""Open images with Pillow alone, within a limit."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import IO

from PIL import Image

from doclane.errors import DoclaneError

MAX_PIXELS = 150_000_000  # an A0 sheet at 300 dpi has 140 million

DAMAGE = (OSError, SyntaxError, ValueError, TypeError, KeyError, EOFError)  # as Pillow says it

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "AVIF", "HEIF")


@contextmanager
def open_image(source: Path | IO[bytes], name: str) -> Iterator[Image.Image]:
    """Only the header is read."""
    formats = _FORMATS if _has_heif() else _FORMATS[:-1]
    with warnings.catch_warnings():
        # Pillow warns of large images, for which there is a limit here, and of odd EXIF data.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        try:
            with Image.open(source, formats=formats) as image:
                yield image
        except Image.DecompressionBombError:
            raise _too_large(name) from None


@cache
def _has_heif() -> bool:
    try:
        import pi_heif
    except ImportError:
        return False
    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return True


def require_decoder(format: str, name: str) -> None:
    if format == "heif" and not _has_heif():
        detail = f"'{name}' is a HEIC photo. Install the 'heic' extra, or save it as JPEG."
        raise DoclaneError("engine_unavailable", detail)


def check_size(image: Image.Image, name: str) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> DoclaneError:
    detail = f"'{name}' has over {MAX_PIXELS:,} pixels on one page. Scale it down or cut it up."
    return DoclaneError("too_large", detail)


def flattened(image: Image.Image) -> Image.Image:
    """`image` is LA or RGBA. On white, unless all that is drawn is itself white."""
    *colours, alpha = image.reduce(max(image.size) // 1000 + 1).split()
    drawn = alpha.point(lambda level: 255 * (level > 127))
    is_white = drawn.getbbox() and not any(any(c.histogram(drawn)[:201]) for c in colours)
    paper = Image.new(image.mode[:-1], image.size, "black" if is_white else "white")
    paper.paste(image, mask=image)
    return paper
