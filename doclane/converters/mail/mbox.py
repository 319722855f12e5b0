"""A mailbox: each message is a member, named after its subject."""

import mmap
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from doclane.converters.base import InputFile
from doclane.converters.common.limits import MAX_INNER_FILES
from doclane.converters.common.members import Member, listed, shown_name
from doclane.converters.detect.text import MBOX_SEPARATOR
from doclane.converters.mail.mime import subject_of
from doclane.document import Document

HEADER_BYTES = 65536

# The standard library's reader also splits at a sentence that starts with "From ".
_SEPARATOR = re.compile(MBOX_SEPARATOR.encode())
_LINE_ENDS = b"\r\n\xbf"  # the last is that of a byte order mark


def read(file: InputFile, document: Document) -> None:
    with file.path.open("rb") as stream:
        box = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    file.resources.enter_context(box)
    lines = list(islice(_separators(box), MAX_INNER_FILES + 1))
    file.allowance.check(members=len(lines))
    spans = pairwise([*(lines or [(0, 0)]), (len(box), len(box))])
    for number, ((_, start), (end, _)) in enumerate(spans, 1):
        name = subject_of(box[start : min(end, start + HEADER_BYTES)]) or f"Message {number}"
        if file.options.attachments:
            file.members.append(Member(name, partial(_message, box, start, end), ".eml"))
        else:
            document.elements.append(listed(shown_name(name)))


def _separators(box: mmap.mmap) -> Iterator[tuple[int, int]]:
    at = 0
    while found := _SEPARATOR.search(box, at):
        start, at = found.span()
        if not start or box[start - 1] in _LINE_ENDS:
            yield start, at


def _message(box: mmap.mmap, start: int, end: int) -> Iterator[bytes]:
    yield re.sub(rb"(?<=[\r\n])>(>*From )", rb"\1", box[start:end])
