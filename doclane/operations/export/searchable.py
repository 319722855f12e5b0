"""Lay text that cannot be seen over the scanned pages of a PDF or a picture file."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium

from doclane.converters.base import InputFile
from doclane.converters.common.ocr import scan_request
from doclane.converters.common.paged import read_pages
from doclane.converters.pdf.page import read_page
from doclane.converters.pdf.second_reader import SecondReader
from doclane.converters.pdf.text_layer import TextReader, has_plain_text
from doclane.document import Document
from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import damaged
from doclane.operations.export.picture_pages import add_picture_pages
from doclane.operations.export.text_layer import TextLayer
from doclane.scan.words import Word

PAGES_PER_RANGE = 2
DOUBTFUL_CONFIDENCE = 0.8


@dataclass(slots=True)
class PageWords:
    """What OCR adds to one page."""

    number: int
    words: list[Word]


def write_searchable(file: InputFile, document: Document, target: Path) -> None:
    if file.format == "pdf":
        _from_pdf(file, document, target)
        return
    from doclane.converters.picture.reader import frame_pixels

    with pikepdf.new() as pdf:
        frames = add_picture_pages(pdf, file, document)

        def read(number: int, part: Document) -> PageWords:
            pixels, _ = frame_pixels(file, frames[number], number)
            return _read(file, pixels, number, part)

        if file.options.ocr != "never":
            file.progress.expect_slow()
            layer = TextLayer(pdf)
            found = read_pages(file, document, list(frames), read, PageWords, 1, "words")
            for page, result in zip(pdf.pages, found, strict=True):
                layer.add(page, result.words)
        pdf.save(target, deterministic_id=True)


def _from_pdf(file: InputFile, document: Document, target: Path) -> None:
    with PdfSource(file.path, file.name, file.options.password) as source:
        numbers = file.options.page_numbers(source.page_count)
        if source.is_cut_short:
            document.warn("damaged_file", "The file is cut short, so pages may be missing.")
        scanned = _scanned_pages(file, source, numbers, document)
        if scanned:
            file.progress.expect_slow()
        read = partial(_read_pdf_page, file, source, scanned)
        found = list(
            read_pages(file, document, list(scanned), read, PageWords, PAGES_PER_RANGE, "words")
        )
        try:
            with source.in_pikepdf() as pdf:
                if not any(page.words for page in found) and not (
                    pdf.is_encrypted or file.options.pages
                ):
                    shutil.copyfile(source.readable_path, target)  # a signature stays valid
                    return
                if max(numbers, default=0) > len(pdf.pages):  # PDFium made more of a damaged tree
                    raise damaged(file.name)
                layer = TextLayer(pdf)
                for page in found:
                    layer.add(pdf.pages[page.number - 1], page.words)
                if file.options.pages:
                    save_pages(pdf, numbers, target)
                else:
                    pdf.save(target, deterministic_id=True)
        except pikepdf.PdfError:
            raise damaged(file.name) from None


def save_pages(pdf: pikepdf.Pdf, numbers: list[int], target: Path) -> None:
    """Into a new file, since bookmarks would keep the other pages' content in this one."""
    with pikepdf.new() as part:
        part.pages.extend(pdf.pages[number - 1] for number in numbers)
        part.save(target, deterministic_id=True)


def _scanned_pages(
    file: InputFile, source: PdfSource, numbers: list[int], document: Document
) -> dict[int, list[Box]]:
    """The pages to read, each with the places where it has text already, in shares of its size."""
    scanned: dict[int, list[Box]] = {}
    if file.options.ocr == "never":
        return scanned
    always, second_reader = file.options.ocr == "always", SecondReader(source)
    text_reader = TextReader(source, second_reader, None)
    for done, number in enumerate(numbers):
        file.progress.report("pages", done, len(numbers))
        try:
            with source.page(number) as page:
                if not always and has_plain_text(page):
                    continue
                reading = read_page(source.pdf, page, number, text_reader.read(page, number))
                if always or reading.lacks_text:
                    content, (width, height) = reading.content, page.get_size()
                    runs = [] if reading.is_garbled else content.runs
                    boxes = [Box(r.left, r.top, r.right, r.bottom) for r in runs]
                    boxes = list(map(content.to_page, boxes)) if content.to_page else boxes
                    scanned[number] = [
                        Box(b.left / width, b.top / height, b.right / width, b.bottom / height)
                        for b in boxes
                    ]
        except pdfium.PdfiumError:
            document.warn("damaged_page", f"Page {number} is damaged and was not read.", number)
    second_reader.close()
    return scanned


def _read_pdf_page(
    file: InputFile, source: PdfSource, known: dict[int, list[Box]], number: int, part: Document
) -> PageWords:
    from doclane.converters.pdf.scanned import page_pixels

    with source.page(number) as page:
        words = _read(file, page_pixels(page), number, part).words
    new = [w for w in words if not any(box.holds_point(*w.centre) for box in known[number])]
    return PageWords(number, new)


def _read(file: InputFile, pixels: Pixels, number: int, part: Document) -> PageWords:
    from doclane.scan.page import read_words  # loads OpenCV and the models

    words, confidence = read_words(pixels, scan_request(file), part, number)
    if confidence < DOUBTFUL_CONFIDENCE:
        message = f"The text of page {number} was hard to read, so a search may miss some of it."
        part.warn("low_confidence" if words else "no_text", message, number)
    return PageWords(number, words)
