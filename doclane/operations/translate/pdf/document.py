"""Translate a whole PDF, a run of pages at a time, and write both editions."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import pikepdf
import pypdfium2 as pdfium

from doclane.converters.common.collector import collector_paused
from doclane.converters.pdf.second_reader import SecondReader
from doclane.converters.pdf.text_layer import TextReader
from doclane.document import Document
from doclane.engines.pdfium.source import PdfSource
from doclane.engines.translation.languages import LANGUAGES
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.options import TranslateOptions
from doclane.operations.translate.pdf import bilingual
from doclane.operations.translate.pdf.navigation import insert_pages, translate_bookmarks
from doclane.operations.translate.pdf.pictures import in_points
from doclane.operations.translate.pdf.read_back import read_back
from doclane.operations.translate.pdf.regions import SourceRegion, regions_by_page
from doclane.operations.translate.pdf.setter import Setter
from doclane.operations.translate.pdf.sheet import SheetReader
from doclane.operations.translate.pdf.typefaces import Typefaces
from doclane.operations.translate.report import Report

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

# Pages whose glyphs are in memory together. A run goes on until no paragraph crosses its end.
RUN_PAGES = 16
LONGEST_RUN_PAGES = 40
READABLE_SCALE = 0.7

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it remarks on every imperfect font


def translate_pdf(
    work: Work,
    options: TranslateOptions,
    document: Document,
    translation: Translation,
    report: Report,
    font_path: str | None,
) -> None:
    with (
        PdfSource(work.source, work.name, options.password) as source,
        _open(source) as pdf,
        closing(SecondReader(source)) as second_reader,
    ):
        regions = in_points(regions_by_page(document), document, pdf)
        faces = Typefaces(pdf, font_path, LANGUAGES[options.to].script)
        setter = Setter(pdf, faces, translation, report)
        load_ocr = _load_ocr if options.ocr == "auto" else None
        reader = SheetReader(source, TextReader(source, second_reader, load_ocr))
        pages, numbers = list(pdf.pages), options.page_numbers(source.page_count)
        originals: list[bilingual.Original] = []
        for run in _runs(numbers, regions):
            sheets = []
            for number in run:
                work.progress.report("reading", len(originals), len(numbers))
                page, found = pages[number - 1], regions.get(number, [])
                try:
                    with collector_paused():
                        sheets.append(reader.read(page, number, found))
                except (pikepdf.PdfError, pdfium.PdfiumError):
                    text = " ".join(region.text for region in found if region.kind != "cell")
                    report.add("other", text, Outcome(fault="damaged_page"), page=number)
                else:
                    originals.append(bilingual.remember(page, sheets[-1].frame))
            with collector_paused():
                setter.set_sheets(sheets)
        translate_bookmarks(pdf, translation, report)
        work.progress.report("writing", 0, 2)
        setter.finish()
        insert_pages(pdf, setter.added)
        _retitle(pdf, options.to, report)
        _save(pdf, work.output / "translated.pdf")
        work.progress.report("writing", 1, 2)
        _pair(pdf, originals, options)
        _save(pdf, work.output / "bilingual.pdf")
    read_back(
        work.output / "translated.pdf", setter.written, faces.names, translation.wants, report
    )
    _warn_of_small_type(report)


def _load_ocr() -> "OcrEngine":
    from doclane.engines.ocr.rapid import small_engine

    return small_engine()


def _open(source: PdfSource) -> pikepdf.Pdf:
    detail = f"'{source.name}' is too damaged to be rewritten. Print it to a new PDF, and use that."
    try:
        pdf = source.in_pikepdf()
    except (pikepdf.PdfError, pikepdf.PasswordError):
        raise DoclaneError("corrupt_file", detail) from None
    if len(pdf.pages) != source.page_count:
        pdf.close()
        raise DoclaneError("corrupt_file", detail)
    return pdf


def _runs(numbers: Sequence[int], regions: Mapping[int, list[SourceRegion]]) -> Iterator[list[int]]:
    def paragraphs(number: int) -> set[int]:
        found = regions.get(number, ())
        return {id(region.element) for region in found if region.element.type != "table"}

    run: list[int] = []
    for number in numbers:
        if len(run) >= RUN_PAGES and (
            len(run) >= LONGEST_RUN_PAGES or not paragraphs(run[-1]) & paragraphs(number)
        ):
            yield run
            run = []
        run.append(number)
    yield run


def _retitle(pdf: pikepdf.Pdf, language: str, report: Report) -> None:
    pdf.Root.Lang = language
    if "/Perms" in pdf.Root:  # rights that were granted to the old bytes; readers reject them
        del pdf.Root["/Perms"]
    form = pdf.Root.get("/AcroForm")
    if isinstance(form, pikepdf.Dictionary) and form.get("/SigFlags") == 3:
        report.warn(
            "signature_void", "The source's digital signature does not cover a translation."
        )


def _pair(pdf: pikepdf.Pdf, originals: list[bilingual.Original], options: TranslateOptions) -> None:
    if options.bilingual == "alternate":
        pages = {o.page.obj.objgen: [bilingual.page_before(pdf, o)] for o in originals}
        insert_pages(pdf, pages, before=True)
    else:
        for original in originals:
            bilingual.put_beside(pdf, original)


def _save(pdf: pikepdf.Pdf, path: Path) -> None:
    pdf.save(
        path,
        object_stream_mode=pikepdf.ObjectStreamMode.generate,
        deterministic_id=not pdf.is_encrypted,
        static_id=pdf.is_encrypted,
        fix_metadata_version=False,
    )


def _warn_of_small_type(report: Report) -> None:
    boxes = [box for block in report.blocks for box in block.get("boxes", ())]
    if small := [box for box in boxes if box["scale"] < READABLE_SCALE]:
        message = f"{len(small)} blocks are set under {READABLE_SCALE} of their size."
        report.warn("small_type", f"{message} report.json lists them.", small[0]["page"])
