"""Write `pages/N.jpg` for the chosen pages, and `pages.json` with the shape of every page."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import pypdfium2 as pdfium
from PIL import Image

from doclane.blame import Damage, machine_fault, parsing
from doclane.converters.base import InputFile
from doclane.converters.convert import opened
from doclane.converters.options import ConvertOptions
from doclane.converters.registry import PICTURES
from doclane.document import Document, Notice, Page
from doclane.document.box import Box
from doclane.engines.libreoffice import (
    OFFICE_FORMATS,
    SHEET_FORMATS,
    SLIDE_FORMATS,
    find_libreoffice,
)
from doclane.engines.pdfium.rendering import JPEG_QUALITY, render
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import damaged
from doclane.operations.base import Work
from doclane.operations.convert import converted
from doclane.operations.office_pages import lay_out

LONGER_SIDE = 1800  # pixels: about 150 dpi on A4
SHEET_SIDE = 1500  # points of a sheet that are drawn, across and down
SHEET_SCALE = 3  # pixels for a point, at most


def write_preview(work: Work, options: ConvertOptions) -> list[Notice]:
    with opened(work.source, work.name, options, work.progress) as (file, document):
        if file.format == "pdf":
            _draw_pdf(work, options, document, work.source)
        elif file.format == "ofd":
            _draw_ofd(work, file, document)
        elif file.format in PICTURES:
            _draw_frames(work, options, document)
        elif file.format in OFFICE_FORMATS and find_libreoffice():
            _draw_office(work, file, document)
        else:
            whole = options.model_copy(update={"pages": None, "paginate": False})
            document.pages = converted(work, whole).pages
            cure = "Install LibreOffice" if file.format in OFFICE_FORMATS else "Export it to PDF"
            document.warn("not_drawn", f"'{work.name}' was not drawn. {cure} to get pictures.")
    listing = {"schema": 1, "sha256": document.source.sha256, "pages": document.pages}
    (work.output / "pages.json").write_bytes(orjson.dumps(listing))
    return document.warnings


def _draw_office(work: Work, file: InputFile, document: Document) -> None:
    """Page N is the page, slide or sheet N of `document.json`, so hidden ones are drawn too."""
    settings = ""
    if file.format in SLIDE_FORMATS:
        settings = _switched_on("impress", "ExportHiddenSlides")
    elif file.format in SHEET_FORMATS:
        settings = _switched_on("calc", "SinglePageSheets")
    with TemporaryDirectory(prefix="doclane-") as folder:
        pdf = Path(folder, "pages.pdf")
        read = lay_out(work, file, document, pdf, settings)
        if file.format in SHEET_FORMATS:
            _draw_sheets(work, file.options, document, pdf, read.pages if read else [])
        else:
            _draw_pdf(work, file.options, document, pdf)


def _draw_ofd(work: Work, file: InputFile, document: Document) -> None:
    """Its reader hands over a PDF that shows the same, and keeps the seals out of that."""
    from doclane.converters.ofd.reader import read

    def draw(copy: InputFile, _: Document) -> None:
        _draw_pdf(work, file.options, document, copy.path)

    whole = file.options.model_copy(update={"pages": None, "attachments": False, "images": False})
    read(replace(file, options=whole, read_other=draw), document)
    sealed = {e.page for e in document.elements if e.metadata.get("role") == "seal"}
    for number in file.options.page_numbers(len(document.pages)):
        if number in sealed:
            document.warn("partly_drawn", f"Page {number} is drawn without its seal.", number)


def _switched_on(program: str, setting: str) -> str:
    return f'{program}_pdf_Export:{{"{setting}":{{"type":"boolean","value":"true"}}}}'


def _draw_sheets(
    work: Work, options: ConvertOptions, document: Document, pdf: Path, shown: list[Page]
) -> None:
    """Of a large sheet, only as much as stays legible. A hidden one is listed and not drawn."""
    names = {page.number: page.name for page in shown}
    with PdfSource(pdf, work.name, None) as source:
        for number in range(1, source.page_count + 1):
            page = _pdf_page(source, number)
            width, height = (min(side or 1, SHEET_SIDE) for side in (page.width, page.height))
            document.pages.append(Page(number, width, height, "pt", names.get(number)))

        def draw(number: int) -> Image.Image | None:
            if shown and number not in names:
                return None
            listed = document.pages[number - 1]
            part = Box(0, 0, listed.width or 1, listed.height or 1)
            with source.page(number) as page:
                if max(page.get_size()) > SHEET_SIDE:
                    message = f"Sheet {number} is large, so only its top left part is drawn."
                    document.warn("partly_drawn", message, number)
                return render(page, min(LONGER_SIDE / max(part), SHEET_SCALE), part)

        _save_chosen(work, options, document, draw, (pdfium.PdfiumError,))


def _draw_pdf(work: Work, options: ConvertOptions, document: Document, pdf: Path) -> None:
    with PdfSource(pdf, work.name, options.password) as source:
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

    opening.require_decoder(document.source.format, work.name)
    with ExitStack() as resources:
        try:
            with parsing():
                image = resources.enter_context(opening.open_image(work.source, work.name))
                frames = page_frames(work.name, image, document)
                for number, frame in enumerate(frames, 1):
                    image.seek(frame)
                    document.pages.append(Page(number, *image.size, "px"))
        except Damage:
            raise damaged(work.name) from None
        _save_chosen(work, options, document, parsing()(draw), (Damage,))


def _save_chosen(
    work: Work,
    options: ConvertOptions,
    document: Document,
    draw: Callable[[int], Image.Image | None],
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
            if picture:
                picture.save(folder / f"{number}.jpg", quality=JPEG_QUALITY)
    if len(document.pages) == 1 and not any(folder.iterdir()):
        raise damaged(work.name)
