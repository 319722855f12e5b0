"""Parse MIME as mail programs really write it."""

import base64
import codecs
import io
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.generator import BytesGenerator
from email.header import decode_header
from email.message import Message
from email.parser import BytesHeaderParser, BytesParser
from email.policy import Compat32
from urllib.parse import quote

from doclane.converters.common.encoding import decode
from doclane.converters.common.limits import MAX_NESTING, check_nesting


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
    try:
        message = BytesParser(policy=_RawHeaders()).parsebytes(data)
    except RecursionError:
        check_nesting(MAX_NESTING + 1)
        raise
    level, depth = [message], 0
    while level := [child for part in level for child in children(part)]:
        check_nesting(depth := depth + 1)
    return message


def new_part(
    kind: str, body: bytes | list[Message], headers: dict[str, str] | None = None, name: str = ""
) -> Message:
    """For a message that was not stored as MIME. A part with a `name` is an attachment."""
    part = Message(_RawHeaders())
    part["Content-Type"] = " ".join(kind.split())
    for header, value in (headers or {}).items():
        if value := " ".join(value.split()):
            encoded = f"=?utf-8?b?{base64.b64encode(value.encode()).decode()}?="
            part[header] = value if value.isascii() else encoded
    if name:
        part["Content-Disposition"] = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    if isinstance(body, bytes):
        part["Content-Transfer-Encoding"] = "base64"
        part.set_payload(base64.encodebytes(body).decode())
    else:
        for child in body:
            part.attach(child)
    return part


def subject_of(head: bytes) -> str:
    """From the first bytes of a message."""
    headers = BytesHeaderParser(policy=_RawHeaders()).parsebytes(head)
    return header_text(headers.get("Subject", ""), headers.get_content_charset())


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
    """Of an attached message, its own source."""
    if inner := children(part):
        source = io.BytesIO()
        BytesGenerator(source, mangle_from_=False, maxheaderlen=0).flatten(inner[0])
        if part.get("Content-Transfer-Encoding", "").strip().lower() == "base64":
            with suppress(ValueError):  # the standard forbids it, so the parser does not undo it
                return base64.b64decode(source.getvalue())
        return source.getvalue()
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""
