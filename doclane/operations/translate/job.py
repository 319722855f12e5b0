"""Check that a translation can be made before any work is done, and then make it."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

from doclane.converters.detect.identify import detect_format
from doclane.converters.registry import PICTURES
from doclane.converters.unwrap.encryption import unlocked
from doclane.document import Document, Notice
from doclane.document.elements import Element
from doclane.engines import fonts
from doclane.engines.libreoffice import OFFICE_FORMATS
from doclane.engines.translation import translator
from doclane.engines.translation.languages import LANGUAGES, alphabet_of, alphabets, detect_language
from doclane.errors import DoclaneError, damaged
from doclane.operations.base import Work
from doclane.operations.convert import converted
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.glossary import Glossary
from doclane.operations.translate.glossary_file import read_tables, terms_of
from doclane.operations.translate.options import TranslateOptions
from doclane.operations.translate.report import Report
from doclane.operations.translate.validation import is_foreign
from doclane.settings import EngineSettings

FORMATS = ("pdf", *OFFICE_FORMATS)


def translate_file(work: Work, options: TranslateOptions) -> list[Notice]:
    job = _Job(work, options)
    _require_content(work)
    format = detect_format(work.source, work.name)
    if format == "pdf" or format in PICTURES:
        job.translate_pdf(is_picture=format != "pdf")
    else:
        with unlocked(work.source, work.name, format, options.password) as source:
            job.translate_package(source, _package_format(source, work.name))
    (work.output / "report.json").write_bytes(job.report.finish())
    return job.report.warnings


def _require_content(work: Work) -> None:
    if not work.source.is_file():
        raise DoclaneError("source_not_found", f"There is no file '{work.name}'. Check the path.")
    if not work.source.stat().st_size:
        raise DoclaneError("empty_file", f"'{work.name}' is empty. Save or upload it again.")


def _package_format(source: Path, name: str) -> str:
    format = detect_format(source, name)
    if format not in FORMATS:
        raise DoclaneError(
            "unsupported_format",
            f"'{name}' is {format} data, which cannot be translated in its layout."
            f" Save it as one of: {', '.join(FORMATS)}.",
        )
    return format


class _Job:
    """Translates one PDF or Office file."""

    def __init__(self, work: Work, options: TranslateOptions) -> None:
        self._work, self._options = work, options
        self._settings = EngineSettings.read()
        self._engine = translator(self._settings)
        self._tables = read_tables(work.inputs["glossary"]) if "glossary" in work.inputs else []
        self.report = Report(self._engine.name, options.to)

    def translate_pdf(self, is_picture: bool) -> None:
        from doclane.operations.translate.pdf.document import translate_pdf
        from doclane.operations.translate.pdf.pictures import save_as_pdf

        name, script, _ = LANGUAGES[self._options.to]
        if script not in fonts.SCRIPTS:
            raise DoclaneError(
                "invalid_task",
                f"A PDF cannot be set in {name}, whose letters join or run from the right."
                " Translate the docx or pptx that it was made from.",
            )
        font_path = self._settings.font_path
        fonts.require_font(font_path, script)
        document = _own_pages(self._work, self._options)
        # A glyph without Unicode is drawn again as it was, so nothing of it is lost here.
        self.report.warnings += [w for w in document.warnings if w.code != "unmapped_characters"]
        translation = self._translation(map(_prose, document.elements))
        with TemporaryDirectory(prefix="doclane-") as folder:
            work = self._work
            if is_picture:
                work = replace(work, source=Path(folder, "pictures.pdf"))
                save_as_pdf(self._work, self._options, work.source)
            translate_pdf(work, self._options, document, translation, self.report, font_path)

    def translate_package(self, source: Path, format: str) -> None:
        from doclane.operations.translate.office.formats import as_package
        from doclane.operations.translate.office.package import OfficeFile
        from doclane.operations.translate.office.picture_words import PictureWords
        from doclane.operations.translate.office.translating import Translating

        work = self._work
        if self._options.pages:
            self.report.warn("pages_ignored", "'pages' is for PDFs; the whole file is translated.")
        try:
            with as_package(source, format, work.name) as package:
                if self._options.with_document:
                    self.report.warnings += converted(work, self._options).warnings
                file = OfficeFile(package.path, package.format)
                translation, may_read = (
                    self._translation(file.texts()),
                    self._options.ocr != "never",
                )
                words = PictureWords(translation.wants, work.progress, may_read)
                job = Translating(translation, self.report, words)
                file.translate(work.output / f"translated{package.suffix}", job)
        except (zipfile.BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError):
            raise damaged(work.name) from None

    def _translation(self, texts: Iterable[str]) -> Translation:
        target = self._options.to
        source = self.report.source = self._options.source_language or _language(texts, target)
        terms, warnings = terms_of(self._tables, source, target) if self._tables else ([], [])
        self.report.warnings += warnings
        glossary, concurrency = Glossary(terms, source), self._settings.engine_concurrency
        return Translation(self._engine, source, target, glossary, self._work.progress, concurrency)


def _own_pages(work: Work, options: TranslateOptions) -> Document:
    """Attachments stay as they are, so they are read only if the caller wants the conversion."""
    wanted = options.attachments and options.with_document
    document = converted(work, options.model_copy(update={"attachments": wanted}))
    document.pages = [page for page in document.pages if not page.part]
    document.elements = [e for e in document.elements if e.page and "part" not in e.metadata]
    return document


def _prose(element: Element) -> str:
    """The commands of LaTeX would outnumber a paper's words."""
    text = "" if element.type in ("formula", "code") else element.text
    marks = [mark for mark in element.metadata.get("marks", ()) if mark["style"] == "math"]
    for mark in sorted(marks, key=lambda mark: -mark["start"]):
        text = f"{text[: mark['start']]} {text[mark['end'] :]}"
    return text


def _language(texts: Iterable[str], target: str) -> str:
    """If most of the document is in the target language, the language of the rest."""
    texts = list(texts)
    language = detect_language("\n".join(texts))
    if language != target:
        return language
    rest = "\n".join(text for text in texts if is_foreign(text, target))
    own = [letter for letter in set(rest) if alphabet_of(target) in alphabets(letter)]
    return detect_language(rest.translate(dict.fromkeys(map(ord, own)))) if rest else language
