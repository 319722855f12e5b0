"""Write a PDF: an Office file as LibreOffice lays it out, and a scan with text to search."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pikepdf

from doclane.converters.convert import opened
from doclane.converters.options import ConvertOptions
from doclane.converters.registry import PICTURES
from doclane.document import Document, Notice
from doclane.engines.libreoffice import OFFICE_FORMATS, find_libreoffice, not_installed, save_as
from doclane.operations.base import Work
from doclane.operations.convert import ReadingOptions, converted, converted_with_assets
from doclane.operations.export.searchable import save_pages, write_searchable
from doclane.operations.office_pages import lay_out


def export(work: Work, options: ReadingOptions, target: Path) -> list[Notice]:
    with opened(work.source, work.name, options, work.progress) as (file, document):
        format = file.format
        if format == "pdf" or format in PICTURES:
            write_searchable(file, document, target)
        elif format in OFFICE_FORMATS:
            lay_out(work, file, document, target)
            _keep_chosen_pages(target, options)
        else:
            return _set_as_word_file(work, options, target).warnings
    if options.with_document:
        return document.warnings + converted(work, options).warnings
    return document.warnings


def _set_as_word_file(work: Work, options: ConvertOptions, target: Path) -> Document:
    """For a format without pages of its own."""
    from doclane.operations.export.word import write_word

    document = converted_with_assets(work, options)
    if find_libreoffice() is None:
        raise not_installed(f"Saving {document.source.format} as pdf")
    with TemporaryDirectory(prefix="doclane-") as folder:
        write_word(document, word_file := Path(folder, "set.docx"), work.progress)
        save_as(word_file, "docx", target)
    return document


def _keep_chosen_pages(path: Path, options: ConvertOptions) -> None:
    if options.pages is None:
        return
    with (
        TemporaryDirectory(prefix="doclane-") as folder,
        pikepdf.open(shutil.move(path, Path(folder, "whole.pdf"))) as whole,
    ):
        save_pages(whole, options.page_numbers(len(whole.pages)), path)
