"""OLE objects that were pasted into a document: workbooks, Word documents and equations."""

import io
import re
from contextlib import suppress

import olefile

from doclane.blame import Damage, parsing
from doclane.converters.base import InputFile
from doclane.converters.common.flow.fitting import without_outline
from doclane.converters.common.ooxml.mathtype import object_latex
from doclane.converters.common.word.fields import warn_of_object
from doclane.document import Document
from doclane.document.elements import Element, Formula
from doclane.errors import DoclaneError

# Objects whose page shows their text. Others show a drawing, which their preview has.
_READ_IN_PLACE = re.compile(
    r"Excel\.Sheet|Word\.Document|ET\.|WPS\.|(open|libre).*(calc|writer)", re.I
)
_PACKAGES = ("Package", "package_stream")  # the streams that hold an xlsx, docx or ODF file whole
_DOCUMENTS = ("Workbook", "Book", "WordDocument")


def shows_its_text(program: str) -> bool:
    return bool(_READ_IN_PLACE.match(program))


def read_pasted(
    data: bytes, program: str, file: InputFile, document: Document, page: int | None = None
) -> list[Element]:
    """An object's equation, or its tables and text. Without any, its preview stands for it."""
    if elements := pasted_content(data, program, file, document, page):
        return elements
    warn_of_object(program, document, page)
    return []


def pasted_content(
    data: bytes, program: str, file: InputFile, document: Document, page: int | None
) -> list[Element]:
    """`program` is empty where the file does not name it."""
    if latex := object_latex(data):
        return [Formula(text=latex, metadata={"latex": True})]
    if (program and not shows_its_text(program)) or not (content := _document_in(data)):
        return []
    try:
        inner = file.convert_inner(content, "object")
    except DoclaneError as error:
        if error.retryable:  # the machine's fault, and not the object's
            raise
        return []
    for warning in inner.warnings:
        document.warn(warning.code, f"In a pasted object: {warning.message}", page)
    for element in inner.elements:
        element.page = element.bbox = None
    # Its headings and page furniture are not those of the document around it.
    return without_outline(inner.elements)


def _document_in(data: bytes) -> bytes:
    if not data.startswith(olefile.MAGIC):
        return data if data.startswith(b"PK") else b""
    with suppress(Damage), parsing(), olefile.OleFileIO(io.BytesIO(data)) as container:
        for name in filter(container.exists, _PACKAGES):
            return bytes(container.openstream(name).read())
        return data if any(map(container.exists, _DOCUMENTS)) else b""
    return b""
