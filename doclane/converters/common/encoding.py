"""Turn a text file's bytes into text. The encoding is judged on the whole file."""

import codecs
import re

from doclane.converters.common.legacy_encodings import guess_legacy
from doclane.document import Document

MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16's, with which it starts
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
# Files that declare the first are written in the second, as browsers assume too.
SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
ALIASES = {"x-gbk": "gbk", "x-sjis": "cp932", "windows-31j": "cp932", "windows-874": "cp874"}
# Legacy text forms valid UTF-8 by chance, but far less often than it fails to.
MIN_GOOD_PER_BAD_UTF8 = 4
UTF16_SAMPLE_BYTES = 65_536
_REPLACEMENT = "\ufffd"
_PLAIN = re.compile(r"[\t\n\r -~]")
_JIS_ESCAPE = re.compile(rb"\x1b\$[@B]")


def decode(
    data: bytes,
    document: Document | None = None,
    *,
    chosen: str | None = None,
    declared: str | None = None,
) -> str:
    """`chosen` is the caller's option and `declared` the file's own claim, which may be wrong.

    A guess or an undecodable byte is named in the document's warnings.
    """
    marked = next((encoding for mark, encoding in MARKS if data.startswith(mark)), None)
    encoding = chosen or marked or _unmarked_utf16(data)
    if not encoding:
        claim = _codec(declared)
        for candidate in filter(None, (_seven_bit(data, claim), "utf-8", claim)):
            try:
                return data.decode(candidate)
            except UnicodeError:
                continue
        encoding = "utf-8" if _is_damaged_utf8(data) else guess_legacy(data, claim)
        if document and encoding not in ("utf-8", claim):
            message = f"Read as {encoding}. If that is wrong, set 'encoding'."
            document.warn("encoding_guessed", message)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        text = data.decode(encoding, errors="replace")
        if document:
            document.warn(
                "undecodable_bytes",
                f"{text.count(_REPLACEMENT)} character(s) are not valid {encoding} and became"
                " U+FFFD. If the file has another encoding, set 'encoding'.",
            )
    return text.lstrip("\ufeff")


def decode_xml(data: bytes, document: Document, chosen: str | None) -> str:
    declared = re.match(rb"""\s*<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf-16))([\w-]+)""", data)
    return decode(
        data, document, chosen=chosen, declared=declared[1].decode() if declared else None
    )


def decode_head(head: bytes) -> str:
    """The start of a file, which may end inside a character."""
    return decode(head).rstrip(_REPLACEMENT)


def _codec(label: str | None) -> str | None:
    label = (label or "").strip().lower()
    try:
        name = codecs.lookup(ALIASES.get(label, label)).name
        # A claim that could be read as ASCII is not true of UTF-16, or of a codec like base64.
        return SUPERSETS.get(name, name) if b"<a>".decode(name) == "<a>" else None
    except (LookupError, ValueError):
        return None


def _seven_bit(data: bytes, claim: str | None) -> str | None:
    """Encodings whose bytes would pass for UTF-8."""
    if claim and claim.startswith(("iso2022", "hz", "utf-7")):
        return claim
    return "iso2022_jp_ext" if b"\x1b" in data and _JIS_ESCAPE.search(data) else None


def _unmarked_utf16(data: bytes) -> str | None:
    """Zero bytes that make line ends, or much ASCII, when read in pairs. A stray one does not."""
    sample = data[:UTF16_SAMPLE_BYTES]
    if b"\0" not in sample:
        return None
    readings = {order: sample.decode(order, "replace") for order in ("utf-16-le", "utf-16-be")}
    plain = {order: len(_PLAIN.findall(text)) for order, text in readings.items()}
    encoding = max(plain, key=lambda order: (readings[order].count("\n"), plain[order]))
    line_ends = readings[encoding].count("\n")
    is_padded = sample.endswith(b"\0\0") and b"\0" not in sample.rstrip(b"\0")
    is_text = (3 * line_ends > sample.count(b"\n") and not is_padded) or plain[encoding] > len(
        sample
    ) / 8
    return encoding if is_text else None


def _is_damaged_utf8(data: bytes) -> bool:
    """UTF-8 that is cut short, or holds a few foreign bytes."""
    text = data.decode("utf-8", errors="replace")
    bad = text.count(_REPLACEMENT)
    good = len(text) - len(text.encode("ascii", errors="ignore")) - bad
    return good >= MIN_GOOD_PER_BAD_UTF8 * bad
