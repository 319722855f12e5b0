"""Choose between Doclane's own readers and LibreOffice.

The own readers need no program to start, so LibreOffice is tried only for what they cannot read:
versions before 97, files that they fail on, and equations that are embedded as objects.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from doclane.blame import is_damage, machine_fault
from doclane.converters.base import InputFile, Reader
from doclane.converters.common.word.fields import EQUATION_SKIPPED
from doclane.document import Document
from doclane.errors import DoclaneError

_MODERN = {"doc": "docx", "rtf": "docx", "odt": "docx", "ppt": "pptx", "odp": "pptx"}


def read_with_fallback(read_own: Reader, file: InputFile, document: Document) -> None:
    own = Document(document.source)
    try:
        read_own(file, own)
    except Exception as error:
        other = _try_libreoffice(file, document) if _may_be_readable(error) else None
        if not other or not other.elements:
            raise
        if not isinstance(error, DoclaneError):
            cause = "The file seems damaged" if is_damage(error) else "Doclane's own reader failed"
            document.warn("file_repaired", f"{cause}. LibreOffice read what it could.")
        _take(other, document, "libreoffice")
        return
    has_gaps = any(warning.code == EQUATION_SKIPPED for warning in own.warnings)
    other = _try_libreoffice(file, document) if has_gaps else None
    # Without its Math component, LibreOffice loses the equations too, and does not say so.
    if other and _equations(other) > _equations(own):
        _take(other, document, "libreoffice")
    else:
        _take(own, document, "doclane")


def _may_be_readable(error: Exception) -> bool:
    """LibreOffice would read a file that is cut short as far as it goes, and say nothing."""
    if isinstance(error, DoclaneError):
        return error.code == "unsupported_format"
    return not machine_fault(error, "")


def _try_libreoffice(file: InputFile, document: Document) -> Document | None:
    from doclane.engines.libreoffice import find_libreoffice, save_as

    if find_libreoffice() is None:
        return None
    modern, result = _MODERN[file.format], Document(document.source)
    file.progress.report("libreoffice", 0, 1)
    try:
        with TemporaryDirectory(prefix="doclane-", ignore_cleanup_errors=True) as folder:
            saved = save_as(file.path, file.format, Path(folder, f"saved.{modern}"))
            file.read_other(replace(file, path=saved, format=modern), result)
    except Exception as error:
        if machine_fault(error, file.name):
            raise
        cause = error.detail if isinstance(error, DoclaneError) else "LibreOffice wrote a bad file."
        document.warn("engine_failed", f"{cause} The file was read without it.")
        return None
    return result


def _equations(document: Document) -> int:
    marks = (mark for element in document.elements for mark in element.metadata.get("marks", ()))
    inline = sum(mark["style"] == "math" for mark in marks)
    return inline + sum(element.type == "formula" for element in document.elements)


def _take(result: Document, document: Document, engine: str) -> None:
    document.source.engine = engine
    document.pages += result.pages
    document.elements += result.elements
    document.warnings += result.warnings
    document.assets.update(result.assets)
