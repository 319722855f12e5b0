"""Turn bytes into text: by the caller's option, the format's declaration, or else chardet."""

import codecs
from collections.abc import Sequence

from doclane.document import Document

BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Files that name the first are written in the second, as browsers assume too.
SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
ALIASES = {"x-gbk": "gbk", "x-sjis": "cp932", "windows-31j": "cp932", "windows-874": "cp874"}


def decode(
    data: bytes,
    document: Document | None = None,
    *,
    chosen: str | None = None,
    declared: str | None = None,
) -> str:
    """`chosen` is the caller's option and `declared` a label such as a MIME part's charset.

    A guess or an undecodable byte is named in the document's warnings.
    """
    encoding = chosen or _codec(declared) or detect_encoding(data, document)
    try:
        text = data.decode(encoding)
    except UnicodeError:
        text = data.decode(encoding, errors="replace")
        if document:
            count = text.count("\ufffd")
            document.warn(
                "undecodable_bytes",
                f"{count} character(s) are not valid {encoding} and became U+FFFD."
                " If the file has another encoding, set 'encoding'.",
            )
    return text.lstrip("\ufeff")


def detect_encoding(
    data: bytes, document: Document | None = None, among: Sequence[str] | None = None
) -> str:
    """chardet also reads byte order marks, and the declarations of HTML and XML."""
    import chardet

    eras = chardet.EncodingEra
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # the default stops at 200 kB
        encoding_era=eras.ALL if among else eras.MODERN_WEB | eras.LEGACY_ISO,
        include_encodings=among,
        prefer_superset=True,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"  # None means binary data
    is_declared = found["mime_type"] in ("text/html", "text/xml")
    if document and not (is_declared or encoding.startswith("utf") or data.isascii()):
        document.warn("encoding_guessed", f"Read as {encoding}. If that is wrong, set 'encoding'.")
    return encoding


def _codec(label: str | None) -> str | None:
    """Python's name for a label. None for an unknown one, and for ASCII, which is a default."""
    label = (label or "").strip().lower()
    try:
        name = codecs.lookup(ALIASES.get(label, label)).name
        b"a".decode(name, "replace")  # refuses codecs that are not for text, such as base64
    except (LookupError, ValueError):
        return None
    return None if name == "ascii" else SUPERSETS.get(name, name)
