"""JPEG, PNG, WebP, BMP, GIF, TIFF, AVIF and HEIC files, by OCR."""

from functools import partial

from PIL import Image

from doclane.blame import Damage, machine_fault, parsing
from doclane.converters.base import InputFile
from doclane.converters.common.control_points import georeference
from doclane.converters.common.ocr import scan_request
from doclane.converters.common.paged import read_pages
from doclane.document import Document, Page
from doclane.engines.ocr.base import Pixels, resized
from doclane.errors import DoclaneError
from doclane.pages.merge import merge_pages
from doclane.pages.result import PageResult
from doclane.scan.opening import DAMAGE, check_size, open_image, require_decoder
from doclane.scan.pixels import decode

PAGES_PER_RANGE = 1
MOST_STRETCH = 4.5  # a fax may have four times as many dots across as down

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101


def read(file: InputFile, document: Document) -> None:
    require_decoder(file.format, file.name)
    with parsing(), open_image(file.path, file.name) as image:
        frames = page_frames(file.name, image, document)
        numbers = file.options.page_numbers(len(frames))
        for number in numbers:
            image.seek(frames[number - 1])
            check_size(image, file.name)
        if file.options.ocr != "never":
            file.progress.expect_slow()
    read_one = partial(_read_frame, file, frames)
    results = list(read_pages(file, document, numbers, read_one, PageResult, PAGES_PER_RANGE))
    if not any(result.width for result in results):
        detail = f"'{file.name}' is damaged or cut short. Save or upload it again."
        raise DoclaneError("corrupt_file", detail)
    merge_pages(results, document)
    if file.options.control_points:
        georeference(document, file.options.control_points)


def page_frames(name: str, image: Image.Image, document: Document) -> list[int]:
    """Only a TIFF has pages. The further frames of a JPEG are previews and depth maps."""
    if image.format != "TIFF":
        if image.format != "MPO" and getattr(image, "is_animated", False):
            document.warn("frames_skipped", "Only the first frame of the animation was read.", 1)
        return [0]
    frames, frame = [], 0
    while True:
        if not image.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            frames.append(frame)
        frame += 1
        try:
            image.seek(frame)
        except EOFError:
            return frames or [0]
        except DAMAGE as error:
            if machine_fault(error, name):
                raise
            message = f"'{name}' is damaged after page {len(frames)}; the rest was left out."
            document.warn("damaged_page", message, len(frames) + 1)
            return frames or [0]


def _read_frame(file: InputFile, frames: list[int], number: int, part: Document) -> PageResult:
    # Slow to import, and a quick lane that hands the file on has no use for it.
    from doclane.scan.page import Scan, keep_as_picture, read_scan

    try:
        scan = Scan(*frame_pixels(file, frames[number - 1], number))
    except Damage:
        part.warn("damaged_page", f"Page {number} is damaged and was left out.", number)
        return PageResult(Page(number), 0, 0)
    if file.options.ocr == "never":
        part.warn("no_text", f"Page {number} is a picture, and 'ocr' is never.", number)
        return keep_as_picture(scan, scan_request(file), part)
    return read_scan(scan, scan_request(file), part)


def frame_pixels(file: InputFile, frame: int, number: int) -> tuple[Pixels, Page]:
    """The file is opened for each page, so that Pillow's copy of it is freed before OCR."""
    with parsing(), open_image(file.path, file.name) as image:
        image.seek(frame)
        across, down = _dots_per_inch(image)
        pixels = decode(image)
    height, width = pixels.shape[:2]
    page = Page(number, width, height, "px")
    if file.format == "tiff" and down > 0 and 1.3 < across / down < MOST_STRETCH:
        pixels = resized(pixels, width, height * across / down)
    return pixels, page


def _dots_per_inch(image: Image.Image) -> tuple[float, float]:
    try:
        across, down = map(float, image.info.get("dpi") or (1, 1))
    except (TypeError, ValueError):  # Pillow hands on whatever a TIFF's tag holds
        return 1, 1
    return across, down
