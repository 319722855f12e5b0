"""Parse MIME as mail programs really write it."""

import codecs
import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32

from doclane.converters.common.encoding import decode


class _RawHeaders(Compat32):
    """The standard policies turn unencoded Chinese in a header into question marks."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return (
            value if value.isascii() else value.encode(errors="surrogateescape").decode("latin-1")
        )


def parse_message(data: bytes) -> Message:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # the parser needs ASCII
        data = decode(data).encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    return BytesParser(policy=_RawHeaders()).parsebytes(data)


def header_text(value: str, charset: str | None) -> str:
    """`charset` is the body's, which is the best guess for bytes that name none."""
    value = re.sub(r"[\r\n]+[ \t]*", " ", value)
    try:
        words = decode_header(value)
    except HeaderParseError:
        words = [(value, None)]
    pieces = []
    for word, declared in words:
        data = word.encode("latin-1", errors="replace") if isinstance(word, str) else word
        pieces.append(decode(data, declared=declared or charset))
    return " ".join("".join(pieces).split())


def file_name(part: Message, charset: str | None) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(name, tuple):  # RFC 2231
        return header_text(name[2], name[0] or charset)
    return header_text(name, charset)


def children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def content(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
