"""Have LibreOffice save a file in another format. One process is kept warm for the next file."""

import shutil
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

SECONDS = 120  # for one file

WORD_FORMATS = ("docx", "doc", "rtf", "odt")
SLIDE_FORMATS = ("pptx", "ppt", "odp")
SHEET_FORMATS = ("xlsx", "xlsb", "xls", "ods")
OFFICE_FORMATS = (*WORD_FORMATS, *SLIDE_FORMATS, *SHEET_FORMATS)

_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")


def find_libreoffice(settings: EngineSettings | None = None) -> Path | None:
    """Looks on disk only; it starts nothing."""
    chosen = (settings or EngineSettings.read()).libreoffice
    if (chosen or "").lower() == "off":
        return None
    names = [chosen] if chosen else _PROGRAMS
    return next((Path(found) for name in names if (found := shutil.which(name))), None)


def not_installed(purpose: str) -> DoclaneError:
    return DoclaneError(
        "engine_unavailable",
        f"{purpose} needs LibreOffice. Install libreoffice-writer, -impress and -calc, or set"
        " DOCLANE_LIBREOFFICE to the program.",
    )


def save_as(source: Path, format: str, target: Path, options: str = "") -> Path:
    """Writes `source`, a file of `format`, as `target`, whose suffix names the new format.

    `options` is a filter and its settings, as they follow the suffix in `--convert-to`.
    """
    from doclane.engines.libreoffice.keeper import KEEPER
    from doclane.engines.libreoffice.same_bytes import settle

    program = find_libreoffice()
    if program is None:
        raise not_installed(f"Saving {format} as {target.suffix[1:]}")
    KEEPER.convert(program, source, format, target, options, SECONDS)
    settle(target)
    return target
