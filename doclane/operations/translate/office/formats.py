"""Any Office file as docx, pptx or xlsx. LibreOffice converts the other formats."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from doclane.engines import libreoffice

_FAMILIES = {
    "docx": libreoffice.WORD_FORMATS,
    "pptx": libreoffice.SLIDE_FORMATS,
    "xlsx": libreoffice.SHEET_FORMATS,
}
# Office refuses a template or a file with macros under the plain suffix.
_VARIANTS = {
    "docx": (".docm", ".dotx", ".dotm"),
    "pptx": (".pptm", ".potx", ".potm", ".ppsx", ".ppsm"),
    "xlsx": (".xlsm", ".xltx", ".xltm"),
}


class PackageFile(NamedTuple):
    path: Path
    format: str
    suffix: str  # for its translation


@contextmanager
def as_package(source: Path, format: str, name: str) -> Iterator[PackageFile]:
    modern = next(modern for modern, family in _FAMILIES.items() if format in family)
    if format == modern:
        suffix = Path(name).suffix.lower()
        yield PackageFile(source, format, suffix if suffix in _VARIANTS[format] else f".{format}")
        return
    if libreoffice.find_libreoffice() is None:
        raise libreoffice.not_installed(f"Translating {format} files")
    with TemporaryDirectory(prefix="doclane-") as folder:
        saved = libreoffice.save_as(source, format, Path(folder, f"saved.{modern}"))
        yield PackageFile(saved, modern, saved.suffix)
