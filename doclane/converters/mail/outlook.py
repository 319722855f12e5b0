"""Outlook's msg files (MS-OXMSG), as the MIME messages that they stand for."""

import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import format_datetime
from pathlib import Path
from typing import Any

import olefile

from doclane.blame import Damage, parsing
from doclane.converters.common.encoding import decode
from doclane.converters.common.limits import check_nesting
from doclane.converters.mail.mime import new_part
from doclane.converters.mail.rtf_body import html_in_rtf

SUBJECT, SENT, RECEIVED = 0x0037, 0x0039, 0x0E06
TEXT_BODY, RTF_BODY, HTML_BODY = 0x1000, 0x1009, 0x1013
BODY_CODE_PAGE, CODE_PAGE = 0x3FDE, 0x3FFD
RECIPIENT_KIND = 0x0C15
ATTACHED_DATA, MEDIA_TYPE, CONTENT_ID = 0x3701, 0x370E, 0x3712
# Of each group, the first that is there counts.
SENDER_NAME, SENDER_ADDRESS = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F)
RECIPIENT_NAME, RECIPIENT_ADDRESS = (0x3001,), (0x39FE, 0x3003)
FILE_NAME = (0x3707, 0x3704, 0x3001)
RECIPIENTS = {1: ("To", 0x0E04), 2: ("Cc", 0x0E03), 3: ("Bcc", 0x0E02)}  # with their summaries

# The bytes before the table of fixed-size properties.
_TOP_HEADER, _INNER_HEADER, _ITEM_HEADER = 32, 24, 8
_UNICODE, _ANSI, _BINARY, _OBJECT = 0x1F, 0x1E, 0x102, 0x0D
_CODE_PAGES = {
    20866: "koi8-r", 21866: "koi8-u", 50220: "cp932", 51932: "euc-jp", 51949: "cp949",
    54936: "gb18030", 65001: "utf-8", **{28590 + n: f"iso8859-{n}" for n in range(1, 16)},
}  # fmt: skip


def parse_outlook(path: Path) -> Message:
    with parsing(), olefile.OleFileIO(str(path)) as container:
        return _message(_Properties(container, container.root, [], _TOP_HEADER), 0)


class _Properties:
    """A message, a recipient or an attachment: one storage of the file."""

    def __init__(
        self, container: Any, entry: Any, path: list[str], header: int, charset: str | None = None
    ) -> None:
        self._container, self._path = container, path
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        table = self._stream("__properties_version1.0")[header:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self._numbers: dict[int, int] = dict(rows)
        self.charset = self.code_page(CODE_PAGE) or charset

    def _stream(self, name: str) -> bytes:
        if name not in self._entries:
            return b""
        return bytes(self._container.openstream([*self._path, name]).read())

    def number(self, key: int) -> int:
        return self._numbers.get(key, 0) & 0xFFFFFFFF

    def time(self, key: int) -> datetime | None:
        with suppress(OverflowError, KeyError):
            return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=self._numbers[key] // 10**7)
        return None

    def code_page(self, key: int) -> str | None:
        return _CODE_PAGES.get(number, f"cp{number}") if (number := self.number(key)) else None

    def data(self, key: int, kind: int = _BINARY) -> bytes:
        return self._stream(f"__substg1.0_{key:04x}{kind:04x}")

    def text(self, *keys: int) -> str:
        for key in keys:
            if wide := self.data(key, _UNICODE).decode("utf-16-le", "replace").rstrip("\0"):
                return wide
            if narrow := self.data(key, _ANSI).rstrip(b"\0"):
                return decode(narrow, declared=self.charset)
        return ""

    def children(self, prefix: str, header: int = _ITEM_HEADER) -> list["_Properties"]:
        return [
            _Properties(self._container, entry, [*self._path, name], header, self.charset)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix)
        ]


def _message(item: _Properties, depth: int) -> Message:
    check_nesting(2 * depth)  # each is two levels of MIME
    moment = item.time(SENT) or item.time(RECEIVED)
    headers = {
        "Subject": item.text(SUBJECT),
        "From": _person(item, SENDER_NAME, SENDER_ADDRESS),
        "Date": format_datetime(moment) if moment else "",
    }
    recipients = item.children("__recip_version1.0")
    for kind, (header, summary) in RECIPIENTS.items():
        people = [each for each in recipients if each.number(RECIPIENT_KIND) & 0xF == kind]
        names = (_person(each, RECIPIENT_NAME, RECIPIENT_ADDRESS) for each in people)
        headers[header] = ", ".join(names) or item.text(summary)
    attachments = [_attachment(each, depth) for each in item.children("__attach_version1.0")]
    return new_part("multipart/mixed", [_body(item), *attachments], headers)


def _person(item: _Properties, name_keys: tuple[int, ...], address_keys: tuple[int, ...]) -> str:
    """Exchange's own addresses, which have no @, say nothing to a reader."""
    name = item.text(*name_keys)
    address = next((text for key in address_keys if "@" in (text := item.text(key))), "")
    return (
        f"{name} <{address}>"
        if address and name.strip("'") not in ("", address)
        else address or name
    )


def _body(item: _Properties) -> Message:
    html, text = item.text(HTML_BODY), item.text(TEXT_BODY)
    if data := item.data(HTML_BODY).rstrip(b"\0"):
        html = decode(data, declared=item.code_page(BODY_CODE_PAGE))
    if not html and (rtf := _rtf(item, is_needed=not text)):
        html = html_in_rtf(rtf)
        if not html and not (text and b"\\fromtext" in rtf[:200]):
            return new_part("text/rtf", rtf)
    return new_part(f"text/{'html' if html else 'plain'}; charset=utf-8", (html or text).encode())


def _rtf(item: _Properties, is_needed: bool) -> bytes:
    if not (packed := item.data(RTF_BODY)):
        return b""
    from compressed_rtf import decompress

    try:
        return bytes(decompress(packed))
    except Exception as error:  # the library raises no finer kind
        if is_needed:
            raise Damage("its body cannot be unpacked") from error
        return b""


def _attachment(item: _Properties, depth: int) -> Message:
    headers = {"Content-ID": item.text(CONTENT_ID)}
    name = item.text(*FILE_NAME)
    for inner in item.children(f"__substg1.0_{ATTACHED_DATA:04x}{_OBJECT:04x}", _INNER_HEADER):
        if inner.text(SUBJECT, TEXT_BODY, *SENDER_NAME):  # else it is an OLE object
            return new_part("message/rfc822", [_message(inner, depth + 1)], headers, name)
    kind = item.text(MEDIA_TYPE)
    if not kind.startswith(("image/", "application/")):
        kind = "application/octet-stream"
    return new_part(kind, item.data(ATTACHED_DATA), headers, name or "unnamed")
