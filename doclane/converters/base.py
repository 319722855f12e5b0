"""What a converter is given.

A converter is a module with `read(file: InputFile, document: Document) -> None`. It appends pages
and elements in reading order, keeps pictures with `document.add_asset` if `options.images`, and
names with `document.warn` whatever it could not read. It raises `DoclaneError` or `Damage` for a
file that it cannot read at all; `blame.py` takes any other exception for a bug. It never opens a
URL or another local path.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from doclane.converters.common.members import Allowance, Member
from doclane.converters.options import ConvertOptions
from doclane.document import Document
from doclane.progress import Progress


@dataclass(frozen=True, slots=True)
class InputFile:
    """One file to convert, with its format, the options and a way to report progress."""

    path: Path  # its own name means nothing
    name: str  # as the caller knows it
    format: str
    options: ConvertOptions
    progress: Progress
    convert_inner: Callable[[bytes, str], Document]
    """Converts a file that this one holds, given its bytes and name. Its assets join this one's."""
    read_other: "Reader"
    """Reads a file of any format, such as a copy of this one that LibreOffice saved."""
    members: list[Member] = field(default_factory=list)
    """A reader adds the documents that the file holds. They are converted after it, by name."""
    resources: ExitStack = field(default_factory=ExitStack)
    """Stays open until the members are read."""
    allowance: Allowance = field(default_factory=Allowance)


Reader = Callable[[InputFile, Document], None]
