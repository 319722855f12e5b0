"""Find the pages whose content is damaged. PDFium draws what it can of them, and says nothing."""

import base64
import mmap
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isal import isal_zlib

if TYPE_CHECKING:
    import pikepdf

DICTIONARY_BYTES = 512  # that of a page's content is short
CHUNK = 1 << 16
MAX_STREAM_BYTES = 32 << 20  # when inflated; the rest of a longer one is taken on trust
RELEASE_BYTES = 16 << 20

_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_HOLDS_NO_TEXT = re.compile(rb"/(?:Image|EmbeddedFile|Metadata|XRef|N)\b")
_PARTS = ("DescendantFonts", "FontDescriptor", "ToUnicode", "FontFile", "FontFile2", "FontFile3")
_FILTER = re.compile(rb"/(\w+Decode)\b")
_SHOWS_TEXT = re.compile(rb"[)>\]]\s*T[jJ]\s")
_STRING = rb"\((?:[^\\()]|\\.|%s)*+\)"
_OPERAND = re.compile(
    b"|".join(
        [
            _STRING % (_STRING % (_STRING % rb"(?!)")),  # brackets may nest
            rb"\bBI\b.*?\bID\s.*?\sEI\s|\bBX\b.*?\bEX\b",  # a picture; a later version's operators
            rb"<<|>>|<[\s0-9A-Fa-f]*+>|[\[\]]|/[^\s/\[\]()<>%\0]*+|%[^\r\n]*+",
            rb"[-+.\d][-+.\d\s]*+",
        ]
    ),
    re.DOTALL,
)
_OPERATORS = frozenset(  # less their digits, which are taken for operands
    b"b B b* B* BDC BMC BT c cm CS cs d Do DP EMC ET f F f* G g gs h i j J K k l m M MP n q Q re RG"
    b" rg ri s S SC sc SCN scn sh T* Tc Td TD Tf Tj TJ TL Tm Tr Ts Tw Tz v w W W* y ' \""
    b" true false null \0".split(b" ")
)


def has_broken_stream(path: Path) -> bool:
    """Whether anything that may be content or a font is broken. It follows no references."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        end = released = 0
        while found := _STREAM_START.search(data, end):
            before = data[max(found.start() - DICTIONARY_BYTES, end) : found.start()]
            dictionary = before.rpartition(b"obj")[2]
            end = data.find(b"endstream", found.end())
            if end < 0:
                return True
            if not _HOLDS_NO_TEXT.search(dictionary):
                body = data[found.end() : min(end, found.end() + MAX_STREAM_BYTES)]
                if _is_broken(dictionary, body):
                    return True
            if end - released > RELEASE_BYTES and hasattr(data, "madvise"):
                data.madvise(mmap.MADV_DONTNEED)  # or the whole file counts as memory in use
                released = end
    return False


def has_broken_decrypted_stream(pdf: "pikepdf.Pdf") -> bool:
    """The same for an encrypted file, whose bytes say nothing until they are decrypted."""
    import pikepdf

    for item in pdf.objects:
        if not isinstance(item, pikepdf.Stream):
            continue
        dictionary = item.stream_dict.unparse()
        if not _HOLDS_NO_TEXT.search(dictionary):
            try:
                if _is_broken(dictionary, item.read_raw_bytes()):
                    return True
            except pikepdf.PdfError:
                return True
    return False


def _is_broken(dictionary: bytes, body: bytes) -> bool:
    filters = [name.decode() for name in _FILTER.findall(dictionary)]
    return not _unpacks(body, filters) if filters else _is_malformed(body)


def content_is_broken(page: Any) -> bool:
    """Whether one of the streams of pdfminer's page is missing, malformed or fails to unpack."""
    from pdfminer.pdftypes import PDFStream, resolve1

    listed = page.attrs.get("Contents", [])
    streams = resolve1(listed)
    contents = list(map(resolve1, streams if isinstance(streams, list) else [streams]))
    for stream in chain(contents, _fonts_and_forms(page.resources)):
        if not isinstance(stream, PDFStream):
            return True
        filters = [name.name for name, _ in stream.get_filters()]
        if stream.rawdata and not _unpacks(_decrypted(stream), filters):
            return True
    # What is packed has a checksum. One text may run over several streams.
    is_plain = any(not stream.get_filters() for stream in contents)
    return is_plain and _is_malformed(b"\n".join(stream.get_data() for stream in contents))


def _decrypted(stream: Any) -> bytes:
    packed: bytes = stream.rawdata
    if stream.decipher:
        packed = stream.decipher(stream.objid, stream.genno, packed, stream.attrs)
    return packed


def _is_malformed(content: bytes) -> bool:
    """Whether it sets text, and has words that are no operators, or breaks off within a text."""
    if not _SHOWS_TEXT.search(content):
        return False
    words = _OPERAND.sub(b" ", content).split()
    return not _OPERATORS.issuperset(words) or words.count(b"BT") > words.count(b"ET")


def _unpacks(packed: bytes, filters: list[str]) -> bool:
    if filters[:1] == ["ASCII85Decode"]:
        try:
            packed = base64.a85decode(packed.partition(b"~>")[0].removeprefix(b"<~"))
        except ValueError:
            return False
        filters = filters[1:]
    return filters[:1] != ["FlateDecode"] or _inflates(packed)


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
    inflater = isal_zlib.decompressobj()
    if not packed.strip():
        return True
    try:
        for _ in range(MAX_STREAM_BYTES // CHUNK):
            if not inflater.decompress(packed, CHUNK) or inflater.eof:
                return inflater.eof
            packed = inflater.unconsumed_tail
    except isal_zlib.error:  # type: ignore[misc]  # its stub is wrong
        return False
    return True
