"""The documents that a file holds, as its reader hands them over, and the limits on them all."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from doclane.converters.common import limits
from doclane.document.elements import Paragraph
from doclane.errors import DoclaneError

MOST_NAME_CHARACTERS = 500


class Member(NamedTuple):
    """A document inside an archive, a mailbox, a mail or a PDF."""

    name: str  # only ever shown, never a path on disk
    content: Callable[[], Iterable[bytes]]  # in pieces; may raise `DoclaneError`
    extension: str = ""  # where the name has none that tells its kind


@dataclass(slots=True)
class Allowance:
    """What the members of one source have used, at whatever depth they lie."""

    members: int = 0
    size: int = 0
    is_slow: bool = False  # one of them has announced slow work

    def check(self, members: int = 0, size: int = 0) -> None:
        most_members, most_bytes = limits.MAX_INNER_FILES, limits.MAX_UNPACKED_BYTES
        if self.members + members > most_members or self.size + size > most_bytes:
            raise DoclaneError(
                "too_large",
                f"A source may hold {most_members:,} files and unpack to {most_bytes >> 20:,} MB,"
                " with all that is nested in it. Split it.",
            )

    def spend(self, members: int = 0, size: int = 0) -> None:
        self.check(members, size)
        self.members += members
        self.size += size


def shown_name(name: str) -> str:
    """On one line, and without the steps that would lead a careless program out of a folder."""
    name = " ".join(re.sub(r"[\0-\x1f\x7f\ud800-\udfff\u202a-\u202e]", " ", name).split())
    steps = re.sub(r"^[A-Za-z]:[\\/]", "", name).replace("\\", "/").split("/")
    kept = "/".join(step for step in steps if step.strip() not in ("", ".", ".."))
    return kept[-MOST_NAME_CHARACTERS:] or "unnamed"


def listed(name: str, asset: str | None = None) -> Paragraph:
    """The line that names an attachment, with a link to its bytes if they are kept."""
    line = Paragraph(text=f"Attachment: {name}", metadata={"role": "attachment"})
    if asset:
        start, end = len(line.text) - len(name), len(line.text)
        line.metadata["marks"] = [{"start": start, "end": end, "style": "link", "target": asset}]
    return line
