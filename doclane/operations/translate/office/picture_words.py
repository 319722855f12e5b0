"""Tell a small picture or a background with words to translate from a logo or an ornament."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from doclane.blame import Damage
from doclane.converters.common.ooxml.package import Package
from doclane.errors import DoclaneError
from doclane.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image

    from doclane.engines.ocr.base import Pixels

ICON_SIDE = 48  # pixels
READING_SIDE, PAGE_READING_SIDE = 640, 1280
MOST_READ = 30  # of one file's pictures, and as many of its fills; the rest are named unread
SURE = 0.8
TALL = 1.5  # times its width


class PictureWords:
    """Looks into each picture of a package once. Without OCR, any but an icon may have words."""

    def __init__(self, wants: Callable[[str], bool], progress: Progress, may_read: bool) -> None:
        self._wants, self._progress = wants, progress
        self._reads_left = dict.fromkeys((READING_SIDE, PAGE_READING_SIDE), MOST_READ * may_read)
        self._known: dict[str, bool] = {}

    def may_be_in(self, package: Package, member: str, may_fill_page: bool) -> bool:
        from doclane.scan.opening import DAMAGE

        if member not in self._known:
            self._known[member] = True  # if it is no bitmap, or is damaged or linked
            with suppress(DoclaneError, Damage, *DAMAGE):
                side = PAGE_READING_SIDE if may_fill_page else READING_SIDE
                self._known[member] = self._has_words(package.read(member), member, side)
        return self._known[member]

    def _has_words(self, data: bytes, name: str, side: int) -> bool:
        from doclane.scan.opening import check_size, open_image

        with open_image(io.BytesIO(data), name) as image:
            check_size(image, name)
            if max(image.size) <= ICON_SIDE or not self._reads_left[side]:
                return max(image.size) > ICON_SIDE
            most = MOST_READ * len(self._reads_left)
            self._progress.report("pictures", most - sum(self._reads_left.values()), most)
            self._reads_left[side] -= 1
            return any(map(self._wants, _lines_in(image, side)))


def _lines_in(image: "Image", longest_side: int) -> Iterator[str]:
    # These load OpenCV and the models.
    from doclane.engines.ocr.base import DETECTOR_STRIDE, resized
    from doclane.engines.ocr.rapid import small_engine
    from doclane.scan.pixels import decode, within
    from doclane.scan.quads import as_line, cut_out, from_top_left

    pixels = within(decode(image), longest_side)
    height, width = (-(-side // DETECTOR_STRIDE) * DETECTOR_STRIDE for side in pixels.shape[:2])
    pixels, engine = resized(pixels, width, height), small_engine()
    for quad in from_top_left(engine.detect(pixels)):
        for crop in _levelled(cut_out(pixels, quad)):
            reading = engine.recognise(as_line(crop))
            if reading.confidence > SURE and len(reading.text.strip()) > 1:
                yield reading.text


def _levelled(crop: "Pixels") -> list["Pixels"]:
    """A tall box holds a column of Chinese, or a line that runs up or down."""
    import numpy as np

    if crop.shape[0] < TALL * crop.shape[1]:
        return [crop]
    return [np.ascontiguousarray(np.rot90(crop, turns)) for turns in (1, 3)]
