"""Find the pages whose content is damaged. PDFium draws what it can of them, and says nothing."""

import mmap
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

DICTIONARY_BYTES = 512  # that of a page's content is short
CHUNK = 1 << 16
MAX_STREAM_BYTES = 32 << 20  # when inflated; the rest of a longer one is taken on trust
RELEASE_BYTES = 16 << 20

_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_HOLDS_NO_TEXT = re.compile(rb"/(?:Image|EmbeddedFile|Metadata|XRef|N)\b")
_PARTS = ("DescendantFonts", "FontDescriptor", "ToUnicode", "FontFile", "FontFile2", "FontFile3")
_FLATE_ALONE = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")


def has_broken_stream(path: Path) -> bool:
    """Whether anything that may be content or a font fails to inflate. It parses nothing."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = released = 0
        while found := _STREAM_START.search(data, end):
            before = data[max(found.start() - DICTIONARY_BYTES, end) : found.start()]
            dictionary = before.rpartition(b"obj")[2]
            end = data.find(b"endstream", found.end())
            if end < 0:
                return True
            matters = _FLATE_ALONE.search(dictionary) and not _HOLDS_NO_TEXT.search(dictionary)
            if matters and not _inflates(data[found.end() : end]):
                return True
            if end - released > RELEASE_BYTES and hasattr(data, "madvise"):
                data.madvise(mmap.MADV_DONTNEED)  # or the whole file counts as memory in use
                released = end
    return False


def content_is_broken(page: Any) -> bool:
    """Whether one of the streams of pdfminer's page is missing or fails to inflate."""
    from pdfminer.pdftypes import PDFStream, resolve1

    listed = page.attrs.get("Contents", [])
    streams = resolve1(listed)
    contents = list(map(resolve1, streams if isinstance(streams, list) else [streams]))
    for stream in chain(contents, _fonts_and_forms(page.resources)):
        if not isinstance(stream, PDFStream):
            return True
        filters = [name.name for name, _ in stream.get_filters()]
        is_plain = stream.rawdata and not stream.decipher and filters == ["FlateDecode"]
        if is_plain and not _inflates(stream.rawdata or b""):
            return True
    return False


def _fonts_and_forms(resources: Any) -> Iterator[Any]:
    """The streams that a page's text depends on, apart from its content."""
    from pdfminer.pdftypes import PDFStream, resolve1

    page = {"Resources": resources}
    waiting: list[Any] = [page]
    seen: set[int] = set()
    while waiting:
        item = resolve1(waiting.pop())
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, PDFStream) and "Width" not in item:  # which only a picture has
            yield item
            item = item.attrs
        if isinstance(item, list):
            waiting += item
        elif isinstance(item, dict):
            waiting += [item[key] for key in _PARTS if key in item]
            used = resolve1(item.get("Resources"))
            for named in map(resolve1, map(used.get, ("Font", "XObject")) if used else ()):
                waiting += named.values() if named else ()


def _inflates(packed: bytes) -> bool:
    inflater = zlib.decompressobj()
    if not packed.strip():
        return True
    try:
        for _ in range(MAX_STREAM_BYTES // CHUNK):
            if not inflater.decompress(packed, CHUNK) or inflater.eof:
                return inflater.eof
            packed = inflater.unconsumed_tail
    except zlib.error:
        return False
    return True
