"""Write `pages/N.jpg` for the chosen pages, and `pages.json` with the shape of every page."""

from collections.abc import Callable
from contextlib import ExitStack, suppress

import orjson
import pypdfium2 as pdfium
from PIL import Image

from doclane.blame import machine_fault
from doclane.converters.convert import describe_source
from doclane.converters.detect.identify import detect_format
from doclane.converters.options import ConvertOptions
from doclane.converters.registry import PICTURES
from doclane.document import Document, Notice, Page
from doclane.engines.pdfium.rendering import JPEG_QUALITY, render
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import damaged
from doclane.operations.base import Work
from doclane.operations.convert import converted

LONGER_SIDE = 1800  # pixels: about 150 dpi on A4


def write_preview(work: Work, options: ConvertOptions) -> list[Notice]:
    document = Document(describe_source(work.source, work.name))
    format = detect_format(work.source, work.name)
    if format == "pdf":
        _draw_pdf(work, options, document)
    elif format in PICTURES:
        _draw_frames(work, options, document)
    else:
        document.pages = converted(work, options.model_copy(update={"pages": None})).pages
        message = f"Only PDFs and images are drawn. Save '{work.name}' as a PDF to get pictures."
        document.warn("not_drawn", message)
    listing = {"schema": 1, "sha256": document.source.sha256, "pages": document.pages}
    (work.output / "pages.json").write_bytes(orjson.dumps(listing))
    return document.warnings


def _draw_pdf(work: Work, options: ConvertOptions, document: Document) -> None:
    with PdfSource(work.source, work.name, options.password) as source:
        document.pages = [_pdf_page(source, n) for n in range(1, source.page_count + 1)]

        def draw(number: int) -> Image.Image:
            with source.page(number) as page:
                return render(page, LONGER_SIDE / max(*page.get_size(), 1))

        _save_chosen(work, options, document, draw, (pdfium.PdfiumError,))


def _pdf_page(source: PdfSource, number: int) -> Page:
    with suppress(pdfium.PdfiumError):
        width, height = source.pdf.get_page_size(number - 1)  # without parsing its content
        return Page(number, round(width, 2), round(height, 2), "pt")
    return Page(number)


def _draw_frames(work: Work, options: ConvertOptions, document: Document) -> None:
    from doclane.converters.picture.reader import page_frames
    from doclane.scan import opening, pixels  # OpenCV is slow to import

    def draw(number: int) -> Image.Image:
        image.seek(frames[number - 1])
        opening.check_size(image, work.name)
        decoded = pixels.decode(image)
        document.pages[number - 1] = Page(number, decoded.shape[1], decoded.shape[0], "px")
        small = pixels.within(decoded, LONGER_SIDE)
        return Image.fromarray(small if small.ndim == 2 else small[..., ::-1])  # from BGR

    opening.require_decoder(detect_format(work.source, work.name), work.name)
    with ExitStack() as opened:
        try:
            image = opened.enter_context(opening.open_image(work.source, work.name))
            frames = page_frames(work.name, image, document)
            for number, frame in enumerate(frames, 1):
                image.seek(frame)
                document.pages.append(Page(number, *image.size, "px"))
        except opening.DAMAGE:
            raise damaged(work.name) from None
        _save_chosen(work, options, document, draw, opening.DAMAGE)


def _save_chosen(
    work: Work,
    options: ConvertOptions,
    document: Document,
    draw: Callable[[int], Image.Image],
    damage: tuple[type[Exception], ...],
) -> None:
    numbers = options.page_numbers(len(document.pages))
    folder = work.output / "pages"
    folder.mkdir()
    for done, number in enumerate(numbers):
        work.progress.report("pages", done, len(numbers))
        try:
            picture = draw(number)
        except damage as error:
            if machine_fault(error, work.name):
                raise
            document.warn("damaged_page", f"Page {number} is damaged and was not drawn.", number)
        else:
            picture.save(folder / f"{number}.jpg", quality=JPEG_QUALITY)
    if len(document.pages) == 1 and not any(folder.iterdir()):
        raise damaged(work.name)
