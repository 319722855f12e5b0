"""Read a long XML part in batches of whole items, so that it never lies in memory as one tree."""

import codecs
import io
import re
from collections.abc import Iterator

from doclane.blame import Damage
from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.converters.common.limits import MAX_MEMBER_BYTES
from doclane.errors import DoclaneError

BATCH_CHARS = 1 << 18
# What is held while waiting for an item's end: far more than any row, and than a sheet's merges.
MAX_HELD_CHARS = MAX_MEMBER_BYTES // 8
_DECLARATION = re.compile(r"\s*<\?xml[^>]*>")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
_ROOT = re.compile(r"<([\w:.-]+)")


class Batches:
    """The XML of the `item` elements in a `container`. Once read, `frame()` gives the rest."""

    def __init__(self, archive: Archive, part: str, container: str, item: str) -> None:
        self.prefix = ""
        self._archive, self._part = archive, part
        self._container, self._item = container, item
        self._head = self._tail = self._closing = ""

    def __iter__(self) -> Iterator[str]:
        with self._open() as stream:
            held = self._read_head(stream)
            if not self._closing:
                return
            end, item = f"</{self.prefix}{self._container}", f"<{self.prefix}{self._item}"
            while (stop := held.find(end)) < 0:
                cut = max(held.rfind(item + " "), held.rfind(item + ">"), 0)
                if cut:
                    yield held[:cut]
                held = self._extend(held[cut:], stream)
                if not held:
                    raise EOFError(self._part)
            yield held[:stop]
            self._tail = held[stop:]
            while longer := self._extend(self._tail, stream):
                self._tail = longer

    def parse(self, batch: str) -> Node:
        """The container, with only this batch in it."""
        root = parse_xml((self._head + batch + self._closing).encode())
        return next(root.iter(f"{{*}}{self._container}"))

    def frame(self) -> Node:
        """The part without its items."""
        return parse_xml((self._head + self._tail).encode())

    def _open(self) -> io.TextIOWrapper:
        stream = io.BufferedReader(self._archive.open(self._part))  # type: ignore[type-var]
        start = stream.peek(100)[:100]
        declared = _DECLARED_ENCODING.match(start)
        encoding = declared[1].decode() if declared else "utf-8-sig"
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        try:
            return io.TextIOWrapper(stream, encoding)
        except LookupError:
            raise Damage("a part declares an unknown encoding") from None

    def _read_head(self, stream: io.TextIOWrapper) -> str:
        """Keep all up to the container's start tag, and return what was read beyond it."""
        opening = re.compile(rf"<([\w.-]+:)?{self._container}(\s[^>]*)?(?<!/)>")
        held = ""
        while not (found := opening.search(held)) and (longer := self._extend(held, stream)):
            held = longer
        end = found.end() if found else len(held)
        self._head = _DECLARATION.sub("", held[:end], count=1)
        if found and (root := _ROOT.search(self._head)):
            self.prefix = found[1] or ""
            names = dict.fromkeys((self.prefix + self._container, root[1]))
            self._closing = "".join(f"</{name}>" for name in names)
        return held[end:]

    def _extend(self, held: str, stream: io.TextIOWrapper) -> str:
        """Empty at the part's end. Reads grow with what is held, so that time stays linear."""
        if len(held) > MAX_HELD_CHARS:
            detail = (
                f"One piece of '{self._part}' is over {MAX_HELD_CHARS >> 20} MB. Split the file."
            )
            raise DoclaneError("too_large", detail)
        try:
            more = stream.read(max(BATCH_CHARS, len(held)))
        except UnicodeError:
            raise Damage("a part is not in the encoding that it declares") from None
        return held + more if more else ""
