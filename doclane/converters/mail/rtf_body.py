"""Take out the HTML that Outlook wraps in RTF (MS-OXRTFEX)."""

import re
from html import escape
from itertools import groupby
from typing import NamedTuple

from doclane.converters.common.encoding import decode

_TOKEN = re.compile(
    rb"(?P<open>\{(?:\\\*\s*)?)|(?P<close>\})|\\(?P<word>[a-z]+)(?P<number>-?\d{1,10})? ?"
    rb"|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<symbol>.)|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_FONT = re.compile(rb"\\f(\d+)[^;{}]{0,80}?\\fcharset(\d+)")
_CHARSETS = {
    128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 177: 1255, 178: 1256,
    186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_CHARACTERS = {
    b"par": "\n", b"line": "\n", b"tab": "\t", b"emdash": "—", b"endash": "–", b"bullet": "•",
    b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”",
    b"{": "{", b"}": "}", b"\\": "\\", b"~": "\xa0", b"_": "-",
}  # fmt: skip
_TABLES = (b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict")
_UTF16 = "utf-16-le"


class _Group(NamedTuple):
    is_tag: bool = False  # its text is markup
    is_skipped: bool = False
    is_rtf_only: bool = False
    font: int = -1
    fallback: int = 1  # characters after each \u, for readers that know no Unicode


def html_in_rtf(rtf: bytes) -> str:
    """Empty if the RTF was not made from HTML."""
    if b"\\fromhtml" not in rtf[:200]:
        return ""
    reader = _Reader(rtf)
    for token in _TOKEN.finditer(rtf):
        reader.take(token)
    html = []
    for (is_tag, charset), pieces in groupby(reader.pieces, lambda piece: piece[:2]):
        text = decode(b"".join(piece[2] for piece in pieces), declared=charset)
        html.append(text if is_tag else escape(text, quote=False))
    return "".join(html)


class _Reader:
    """Collects the bytes that belong to the HTML, each with its kind and its charset."""

    def __init__(self, rtf: bytes) -> None:
        self.pieces: list[tuple[bool, str, bytes]] = []
        stated = re.search(rb"\\ansicpg(\d+)", rtf[:200])
        self._code_page = int(stated[1]) if stated else 1252
        self._fonts = {int(font): _CHARSETS.get(int(kind)) for font, kind in _FONT.findall(rtf)}
        self._groups = [_Group()]
        self._is_optional = False
        self._to_skip = 0

    def take(self, token: re.Match[bytes]) -> None:
        if token["open"]:
            self._groups.append(self._groups[-1])
            self._is_optional, self._to_skip = len(token["open"]) > 1, 0
        elif token["close"]:
            del self._groups[max(len(self._groups) - 1, 1) :]
            self._to_skip = 0
        elif word := token["word"] or token["symbol"]:
            self._control(word, int(token["number"] or 1))
        else:
            data = token["text"] or bytes.fromhex(token["byte"].decode())
            data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
            group = self._groups[-1]
            of_font = None if group.is_tag else self._fonts.get(group.font)
            self._write(f"cp{of_font or self._code_page}", data)

    def _control(self, word: bytes, number: int) -> None:
        group = self._groups[-1]
        if word == b"htmltag":
            group = group._replace(is_tag=True, is_rtf_only=False)
        elif self._is_optional or word in _TABLES:
            group = group._replace(is_skipped=True)
        elif word == b"htmlrtf":
            group = group._replace(is_rtf_only=bool(number))
        elif word == b"f":
            group = group._replace(font=number)
        elif word == b"uc":
            group = group._replace(fallback=number)
        elif word == b"u":
            self._write(_UTF16, (number % 65536).to_bytes(2, "little"))
            self._to_skip = group.fallback
        elif word in _CHARACTERS:
            self._write(_UTF16, _CHARACTERS[word].encode(_UTF16))
        self._groups[-1], self._is_optional = group, False

    def _write(self, charset: str, data: bytes) -> None:
        group = self._groups[-1]
        if data and not (group.is_skipped or group.is_rtf_only):
            self.pieces.append((group.is_tag, charset, data))
