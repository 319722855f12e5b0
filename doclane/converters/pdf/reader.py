"""Convert a PDF: read each page, analyse it, and merge the results."""

from contextlib import closing
from functools import partial

import pypdfium2 as pdfium

from doclane.converters.base import InputFile
from doclane.converters.common.paged import read_pages
from doclane.converters.options import ConvertOptions
from doclane.converters.pdf.figures import save_figure
from doclane.converters.pdf.page import (
    MAX_STAMP_CHARACTERS,
    PageReading,
    page_characters,
    read_page,
)
from doclane.converters.pdf.second_reader import SecondReader
from doclane.converters.pdf.structure import read_bookmarks
from doclane.document import Document, Page
from doclane.engines.pdfium.native import LOCK
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import DoclaneError
from doclane.pages.merge import merge_pages
from doclane.pages.page import analyse_page, place_on_page
from doclane.pages.result import PageResult

PAGES_PER_RANGE = 25
OCR_PAGES_PER_RANGE = 2
SAMPLED_PAGES = 3


def read(file: InputFile, document: Document) -> None:
    with (
        PdfSource(file.path, file.name, file.options.password) as source,
        closing(SecondReader(source)) as second_reader,
    ):
        numbers = file.options.page_numbers(source.page_count)
        per_range = PAGES_PER_RANGE
        if len(numbers) > OCR_PAGES_PER_RANGE and _will_run_ocr(source, file.options):
            file.progress.expect_slow()
            per_range = OCR_PAGES_PER_RANGE
        if source.is_cut_short:
            message = "The file is cut short. What it still holds was read; the rest is missing."
            document.warn("damaged_file", message)
        if source.has_xfa:
            message = "The file is an XFA form. Its pages were read, but not what only XFA holds."
            document.warn("unread_form", f"{message} Print it to PDF in Adobe Reader to get all.")
        read_one = partial(_read_or_warn, file, source, second_reader)
        results = list(read_pages(file, document, numbers, read_one, PageResult, per_range))
        with LOCK:
            bookmarks = read_bookmarks(source.pdf)
    if not any(result.blocks if source.is_cut_short else result.width for result in results):
        detail = f"No page of '{file.name}' can be read. Export or upload it again."
        raise DoclaneError("corrupt_file", detail)
    merge_pages(results, document, bookmarks)
    if not document.elements and not document.warnings:
        # PDFium takes content that it cannot decode for none at all.
        document.warn("no_content", "The pages are blank, or their content is damaged.")


def _will_run_ocr(source: PdfSource, options: ConvertOptions) -> bool:
    if options.ocr != "auto":
        return options.ocr == "always"
    numbers = options.page_numbers(source.page_count)
    count = min(SAMPLED_PAGES, len(numbers))
    # From the middle of equal parts, since covers are pictures in digital files too.
    sample = [numbers[(2 * part + 1) * len(numbers) // (2 * count)] for part in range(count)]
    return any(_lacks_text(source, number) for number in sample)


def _lacks_text(source: PdfSource, number: int) -> bool:
    try:
        with source.page(number) as page:
            characters = page_characters(source.pdf, page)
            if (
                characters
                and len(characters) > MAX_STAMP_CHARACTERS
                and not characters.unmapped.any()
            ):
                return False
            return read_page(source.pdf, page, number, characters).lacks_text
    except pdfium.PdfiumError:
        return False


def _read_or_warn(
    file: InputFile, source: PdfSource, second_reader: SecondReader, number: int, part: Document
) -> PageResult:
    try:
        with source.page(number) as page:
            reading = read_page(source.pdf, page, number, page_characters(source.pdf, page))
            if second_reader.finds_damage(number, reading.is_blank):
                message = f"The content of page {number} is damaged, so some of it may be missing."
                part.warn("damaged_page", message, number)
            if reading.is_garbled and file.options.ocr != "always":
                second = second_reader.characters(number)
                reading = read_page(source.pdf, page, number, second) if second else reading
            if file.options.ocr == "always" or reading.lacks_text:
                return _read_by_ocr(file, page, reading, part)
            return _analyse(file, page, reading, part)
    except pdfium.PdfiumError:
        part.warn("damaged_page", f"Page {number} is damaged and was left out.", number)
        return PageResult(Page(number), 0, 0)


def _read_by_ocr(
    file: InputFile, page: pdfium.PdfPage, reading: PageReading, part: Document
) -> PageResult:
    """The one place where a page is handed to OCR."""
    if file.options.ocr == "never":
        return _analyse(file, page, reading, part)
    file.progress.expect_slow()
    from doclane.converters.pdf.scanned import read_pdf_page  # loads OpenCV and the models

    result = read_pdf_page(page, reading.content.page, file, part)
    for comment in reading.comments:
        place_on_page(comment, reading.content)
    result.blocks += reading.comments
    return result


def _analyse(
    file: InputFile, page: pdfium.PdfPage, reading: PageReading, part: Document
) -> PageResult:
    content = reading.content
    _warn_of_losses(reading, part)
    if reading.is_garbled:
        content.runs = [run for run in content.runs if "\ufffd" not in run.text]
    if file.options.images:
        content.save_picture = partial(save_figure, page, part)
    return analyse_page(content, reading.comments)


def _warn_of_losses(reading: PageReading, part: Document) -> None:
    number = reading.content.page.number
    if reading.lacks_text:
        cause = "its fonts have no Unicode map" if reading.is_garbled else "it is a picture"
        message = f"Page {number} has no usable text: {cause}. It needs OCR."
        part.warn("no_text", message, number)
    elif reading.unknown_share:
        message = f"Some characters on page {number} have no Unicode map and are given as U+FFFD."
        part.warn("unmapped_characters", message, number)
    elif reading.guessed:
        message = f"A font on page {number} has no Unicode map; its codes were read as ASCII."
        part.warn("unmapped_characters", message, number)
