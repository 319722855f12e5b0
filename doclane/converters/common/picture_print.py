"""Read the pictures that are mostly print, such as scans pasted into a Word file or a slide.

Any other picture is only looked at by Pillow, and a small one not even decoded.
"""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from doclane.converters.base import InputFile
from doclane.converters.common.insets import PRINT_ROLE, Inset, has_own_text, with_insets
from doclane.converters.registry import PICTURES
from doclane.document import Document, Notice, Page
from doclane.document.box import Box
from doclane.document.document import DEGRADED_CODES, LAID_OUT_PDF
from doclane.document.elements import Element, Image, Table
from doclane.errors import DoclaneError

if TYPE_CHECKING:
    from PIL.Image import Image as Bitmap

    from doclane.pages.result import PageResult

LEAST_BYTES = 1500
LEAST_WIDTH, LEAST_HEIGHT, LEAST_AREA = 300, 100, 70_000  # pixels
LEAST_PLACED_WIDTH, LEAST_PLACED_HEIGHT, LEAST_PLACED_AREA = 120, 40, 12_000  # points


class Printed(NamedTuple):
    """A picture of print."""

    image: Image
    load: Callable[[], bytes]


def hold_if_print(document: Document, image: Image, data: bytes) -> None:
    """For a picture that is not kept as an asset: its print is read all the same."""
    if _is_print(data):
        document.unkept.append((image, data))


def note_placed_size(
    document: Document, elements: Iterable[Element], width: float, height: float
) -> None:
    """Of a shape, in points, or 0 if it is not known. Those in a small one are never decoded."""
    if width and height and not is_placed_large(max(width, height), min(width, height)):
        document.small_pictures += (element for element in elements if isinstance(element, Image))


def is_placed_large(width: float, height: float) -> bool:
    """In points. Print in a smaller picture is a logo's, or too small to be meant for reading."""
    is_wide = width >= LEAST_PLACED_WIDTH and height >= LEAST_PLACED_HEIGHT
    return is_wide and width * height >= LEAST_PLACED_AREA


def read_print(file: InputFile, document: Document) -> None:
    """A PDF's reader has done this itself, and `ocr_images` reads every picture in its own way."""
    if file.format in ("pdf", "ofd") or file.format in PICTURES or file.options.ocr_images:
        return
    found = list(_pictures_of_print(document, one_a_page=file.options.ocr == "never"))
    document.unkept, document.small_pictures = [], []
    if file.options.ocr == "never":
        for picture in found:
            warn_of_unread_print(document, picture.image.page)
    elif found:
        file.progress.expect_slow()
        results = _read_all(file, document, found)
        document.elements = with_insets(document.elements, _insets(document, found, results))


def warn_of_unread_print(document: Document, page: int | None) -> None:
    message = "A picture is mostly print, which was not read because 'ocr' is never."
    document.warn("no_text", message, page)


def images_in(elements: Iterable[Element]) -> Iterator[Image]:
    for element in elements:
        if element.type == "image":
            yield element
        elif element.type == "table":
            for cell in element.metadata.get("cells", ()):
                yield from images_in(cell.get("blocks", ()))


def is_read(image: Image) -> bool:
    """As print, or with the scanned page that it is a figure of."""
    return "confidence" in image.metadata or image.metadata.get("role") == PRINT_ROLE


def _pictures_of_print(document: Document, one_a_page: bool) -> Iterator[Printed]:
    """`one_a_page` is enough for a warning."""
    unkept = {id(image): data for image, data in document.unkept}
    is_print = cache(lambda asset: asset in document.assets and _is_print(document.assets[asset]))
    small = set(map(id, document.small_pictures))
    done: set[int | None] = set()
    for image in images_in(document.elements):
        if id(image) in small or image.page in done or not _may_need_reading(image):
            continue
        if id(image) in unkept:
            yield Printed(image, partial(unkept.__getitem__, id(image)))
        elif (asset := image.metadata.get("asset")) and is_print(asset):
            yield Printed(image, partial(document.assets.__getitem__, asset))
        else:
            continue
        if one_a_page:
            done.add(image.page)


def _may_need_reading(image: Image) -> bool:
    return not (is_read(image) or image.text or image.metadata.get("hidden"))


def _is_print(data: bytes) -> bool:
    if len(data) < LEAST_BYTES:
        return False
    from PIL import ImageOps

    from doclane.scan.opening import DAMAGE, check_size, flattened, open_image

    with suppress(DoclaneError, *DAMAGE), open_image(io.BytesIO(data), "") as image:
        check_size(image, "")
        width, height = image.size
        if width < LEAST_WIDTH or height < LEAST_HEIGHT or width * height < LEAST_AREA:
            return False
        from doclane.scan.screening import WORKING_PIXELS, is_mostly_print

        scale = (WORKING_PIXELS / (width * height)) ** 0.5
        image.draft("L", (int(width * scale) + 1, int(height * scale) + 1))  # of a JPEG
        opaque = flattened(image.convert("LA")) if _is_see_through(image) else image
        if image.format == "JPEG":
            ImageOps.exif_transpose(opaque, in_place=True)
        return is_mostly_print(opaque)
    return False


def _is_see_through(image: "Bitmap") -> bool:
    """Most screenshots have an alpha channel, and nothing in it."""
    if image.mode in ("RGBA", "LA"):
        return image.getchannel("A").getextrema() != (255, 255)
    return image.has_transparency_data


def _read_all(file: InputFile, document: Document, found: Sequence[Printed]) -> list["PageResult"]:
    """Each distinct picture is read once, as a page whose number is its place in `found`."""
    from copy import deepcopy

    from doclane.converters.common.ocr import scan_request
    from doclane.converters.common.paged import read_pages
    from doclane.pages.result import PageResult
    from doclane.scan.inset import read_inset
    from doclane.scan.opening import DAMAGE, open_image
    from doclane.scan.pixels import decode

    def read(number: int, part: Document) -> PageResult:
        try:
            with open_image(io.BytesIO(found[number - 1].load()), "") as image:
                pixels = decode(image)
        except DAMAGE:
            part.warn("image_unreadable", "", number)
            return PageResult(Page(number), 0, 0)
        height, width = pixels.shape[:2]
        page = Page(number, width, height, "px")
        return read_inset(pixels, page, Box(0, 0, width, height), scan_request(file), part)

    first: dict[bytes, int] = {}
    numbers = [
        first.setdefault(hashlib.sha256(picture.load()).digest(), number)
        for number, picture in enumerate(found, 1)
    ]
    scratch = Document(document.source)
    distinct = list(first.values())
    pages = read_pages(file, scratch, distinct, read, PageResult, 1, kind="print")
    by_number = dict(zip(distinct, pages, strict=True))
    _pass_on(scratch.warnings, found, document)
    results = [deepcopy(by_number[number]) for number in numbers]
    for number, result in enumerate(results, 1):
        result.page.number = number
    return results


def _pass_on(warnings: Iterable[Notice], found: Sequence[Printed], document: Document) -> None:
    """They speak of pages, which here are pictures."""
    for warning in warnings:
        image = found[(warning.page or 1) - 1].image
        name = f"'{asset}'" if (asset := image.metadata.get("asset")) else "a picture"
        doubt = f"The print in {name} may not have been read right. Compare it with the picture."
        message = warning.message if warning.code in DEGRADED_CODES else doubt
        document.warn(warning.code, message, image.page)


def _insets(
    document: Document, found: Sequence[Printed], results: Sequence["PageResult"]
) -> Iterator[Inset]:
    from doclane.pages.merge import merge_pages

    places = {id(element): index for index, element in enumerate(document.elements)}
    for numbers in _in_a_row(document, [places.get(id(p.image)) for p in found]):
        merged = Document(document.source)
        merge_pages([results[number - 1] for number in numbers], merged)
        _pass_on(merged.warnings, found, document)
        for number in numbers:
            image = found[number - 1].image
            elements = [element for element in merged.elements if element.page == number]
            if id(image) not in places:  # in a table's cell
                image.text = "\n".join(e.text for e in elements if not e.metadata.get("hidden"))
            elif elements:
                image.metadata["role"] = PRINT_ROLE
                yield places[id(image)] + 1, [_beside(image, each) for each in elements]


def _in_a_row(document: Document, places: Sequence[int | None]) -> list[list[int]]:
    """Pictures with no text between them are the pages of one scan, unless they are on slides."""
    elements, is_flowing = document.elements, LAID_OUT_PDF in document.assets
    rows: list[list[int]] = []
    for number, (last, place) in enumerate(zip([None, *places], places, strict=False), 1):
        if (
            last is None
            or place is None
            or (elements[last].page != elements[place].page and not is_flowing)
            or any(map(has_own_text, elements[last:place]))
        ):
            rows.append([])
        rows[-1].append(number)
    return rows


def _beside(image: Image, element: Element) -> Element:
    """The picture may be cropped or turned where it stands, so its own box is the true one."""
    element.page, element.bbox = image.page, image.bbox
    element.metadata.pop("regions", None)
    if isinstance(element, Table):
        for cell in element.metadata.get("cells", ()):
            cell.pop("page", None)
            cell.pop("bbox", None)
    if sheet := image.metadata.get("sheet"):
        element.metadata["sheet"] = sheet
    if chapter := image.metadata.get("chapter"):
        element.metadata["chapter"] = chapter
    return element
