"""Lay an Office file out as a PDF, for the operations that show its pages."""

from pathlib import Path
from tempfile import TemporaryDirectory

from doclane.converters.base import InputFile
from doclane.converters.options import ConvertOptions
from doclane.document import Document
from doclane.engines.libreoffice import save_as
from doclane.engines.libreoffice.flattening import copy_flattened
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.convert import converted

_QUICK = {"ocr": "never", "images": False, "attachments": False}


def lay_out(
    work: Work,
    file: InputFile,
    document: Document,
    target: Path,
    settings: str = "",
) -> Document | None:
    """Returns the file as Doclane's own reader has it, unless only LibreOffice can read it.

    That reader goes first, since it refuses a file that is cut short or too large, of which
    LibreOffice would draw what it could and say nothing.
    """
    quick = ConvertOptions.parse(
        _QUICK | file.options.model_dump(include={"password", "hidden_sheets"})
    )
    try:
        read = converted(work, quick)
    except DoclaneError as error:
        if error.code != "unsupported_format":
            raise
        read = None
    document.warnings += [w for w in (read.warnings if read else ()) if w.code == "file_repaired"]
    work.progress.report("libreoffice", 0, 1)
    with TemporaryDirectory(prefix="doclane-") as folder:
        path = file.path
        if file.format == "pptx" and copy_flattened(path, flat := Path(folder, "flat.pptx")):
            path = flat
            message = "To save minutes, see-through gradients are drawn flat, and glows left out."
            document.warn("looks_simplified", message)
        save_as(path, file.format, target, settings)
    return read
