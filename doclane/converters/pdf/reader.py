"""Convert a PDF: read each page, analyse it, and merge the results."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.paged import read_pages
from doclane.converters.common.picture_print import warn_of_unread_print
from doclane.converters.options import ConvertOptions
from doclane.converters.pdf.attachments import read_attachments
from doclane.converters.pdf.bookmarks import read_bookmarks
from doclane.converters.pdf.drawn_letters import read_ideographs
from doclane.converters.pdf.figures import save_figure
from doclane.converters.pdf.insets import place_insets, read_insets
from doclane.converters.pdf.losses import warn_of_losses, warn_of_unseen
from doclane.converters.pdf.page import PageReading, read_page
from doclane.converters.pdf.second_reader import SecondReader
from doclane.converters.pdf.strips import find_strips, read_strips
from doclane.converters.pdf.text_layer import TextReader, has_plain_text
from doclane.converters.pdf.unread_glyphs import standing_alone
from doclane.document import Document, Page
from doclane.engines.pdfium.native import LOCK
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import DoclaneError
from doclane.pages.content import PageContent
from doclane.pages.merge import merge_pages
from doclane.pages.page import analyse_page, place_on_page
from doclane.pages.result import PageResult

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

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
        if len(numbers) > OCR_PAGES_PER_RANGE and _will_run_ocr(
            source, second_reader, file.options
        ):
            file.progress.expect_slow()
            per_range = OCR_PAGES_PER_RANGE
        if source.is_cut_short:
            message = "The file is cut short. What it still holds was read; the rest is missing."
            document.warn("damaged_file", message)
        if source.has_xfa:
            message = "The file is an XFA form. Its pages were read, but not what only XFA holds."
            document.warn("unread_form", f"{message} Print it to PDF in Adobe Reader to get all.")
        load_ocr = partial(_load_ocr, file) if file.options.ocr == "auto" else None
        text_reader = TextReader(source, second_reader, load_ocr)
        read_one = partial(_read_or_warn, file, source, second_reader, text_reader)
        results = list(read_pages(file, document, numbers, read_one, PageResult, per_range))
        with LOCK:
            bookmarks = read_bookmarks(source.pdf)
        attachment_lines = read_attachments(file, source, document)
    if not any(result.blocks if source.is_cut_short else result.width for result in results):
        detail = f"No page of '{file.name}' can be read. Export or upload it again."
        raise DoclaneError("corrupt_file", detail)
    with collector_paused():
        merge_pages(results, document, bookmarks)
    place_insets([inset for result in results for inset in result.insets], document)
    document.elements += attachment_lines
    if not (document.elements or document.warnings or file.members):
        # PDFium takes content that it cannot decode for none at all.
        document.warn("no_content", "The pages are blank, or their content is damaged.")


def _load_ocr(file: InputFile) -> "OcrEngine":
    file.progress.expect_slow()
    from doclane.engines.ocr.rapid import small_engine

    return small_engine()


def _will_run_ocr(source: PdfSource, second_reader: SecondReader, options: ConvertOptions) -> bool:
    if options.ocr != "auto":
        return options.ocr == "always"
    numbers = options.page_numbers(source.page_count)
    count = min(SAMPLED_PAGES, len(numbers))
    # From the middle of equal parts, since covers are pictures in digital files too.
    sample = [numbers[(2 * part + 1) * len(numbers) // (2 * count)] for part in range(count)]
    text_reader = TextReader(source, second_reader, None)
    return any(_lacks_text(source, text_reader, number) for number in sample)


def _lacks_text(source: PdfSource, text_reader: TextReader, number: int) -> bool:
    try:
        with source.page(number) as page:
            if has_plain_text(page):
                return False
            reading = read_page(source.pdf, page, number, text_reader.read(page, number))
            return reading.lacks_text or reading.text.is_on_scan
    except pdfium.PdfiumError:
        return False


def _read_or_warn(
    file: InputFile,
    source: PdfSource,
    second_reader: SecondReader,
    text_reader: TextReader,
    number: int,
    part: Document,
) -> PageResult:
    try:
        with source.page(number) as page:
            reading = read_page(source.pdf, page, number, text_reader.read(page, number))
            if second_reader.finds_damage(number, reading.is_blank):
                message = f"The content of page {number} is damaged, so some of it may be missing."
                part.warn("damaged_page", message, number)
            if reading.text.is_on_scan:
                _judge_scan_layer(file, page, reading)
            warn_of_unseen(reading, part)
            if file.options.ocr == "always" or reading.lacks_text:
                return _read_by_ocr(file, page, reading, part)
            return _analyse(file, page, reading, part)
    except pdfium.PdfiumError:
        part.warn("damaged_page", f"Page {number} is damaged and was left out.", number)
        return PageResult(Page(number), 0, 0)


def _judge_scan_layer(file: InputFile, page: pdfium.PdfPage, reading: PageReading) -> None:
    quality = "unsure"
    if file.options.ocr == "auto" and not reading.lacks_text:
        engine = _load_ocr(file)
        from doclane.converters.pdf.scan_layer import judge_layer

        quality = judge_layer(engine, page, reading.content, reading.turns)
    reading.text.is_doubtful |= quality == "unsure"
    reading.text.is_beyond_repair |= quality == "bad"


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
    if reading.text.defeats_ocr:
        number = result.page.number
        message = f"Page {number} has a false text layer, and print that OCR may not know."
        part.warn("doubtful_text", message, number)
    result.hidden |= _only_hidden(reading.content).hidden
    return result


def _only_hidden(content: PageContent) -> PageResult:
    size = content.width, content.height
    return analyse_page(
        PageContent(content.page, *size, hidden=content.hidden, to_page=content.to_page)
    )


def _analyse(
    file: InputFile, page: pdfium.PdfPage, reading: PageReading, part: Document
) -> PageResult:
    content = reading.content
    if reading.unnamed.ideographs:
        reading.unnamed.are_lost |= file.options.ocr == "never" or not read_ideographs(
            page, reading.unnamed, content, reading.turns, _load_ocr(file)
        )
    warn_of_losses(reading, part)
    if reading.is_garbled:
        content.runs = [run for run in content.runs if "\ufffd" not in run.text]
    if file.options.images:
        content.save_picture = partial(save_figure, page, part)
    if not reading.lacks_text:
        _read_strips(file, page, reading, part)
    insets = [] if reading.lacks_text else read_insets(file, page, content, part)
    content.pictures += standing_alone(reading.unread, content)
    return replace(analyse_page(content, reading.comments), insets=insets)


def _read_strips(
    file: InputFile, page: pdfium.PdfPage, reading: PageReading, part: Document
) -> None:
    number = reading.content.page.number
    if not (strips := find_strips(page, reading.content, reading.turns)):
        return
    if file.options.ocr == "never":
        warn_of_unread_print(part, number)
    elif not read_strips(strips, reading.content, _load_ocr(file)):
        message = f"Some words or signs on page {number} are pictures, and could not be read."
        part.warn("doubtful_text", message, number)
