"""The names in a ZIP file, which Windows writes in its own code page without saying which."""

import struct
import zipfile
import zlib
from collections.abc import Sequence

from doclane.converters.common.encoding import detect_encoding
from doclane.document import Document

_IS_UTF8 = 0x800
_UNICODE_PATH = 0x7075  # an extra field, in which WinRAR and others repeat the name as UTF-8
_CODE_PAGES = ("gb18030", "big5", "cp932", "cp949", "cp866", "cp850")


def member_names(
    entries: Sequence[zipfile.ZipInfo], chosen: str | None, document: Document
) -> list[str]:
    names = [_stated_name(entry) for entry in entries]
    legacy = [name for name in names if isinstance(name, bytes)]
    encoding = chosen or "cp437"
    if legacy and not chosen:
        encoding = _code_page(b"\n".join(legacy))
        message = f"The names were read as {encoding}. If that is wrong, set 'encoding'."
        document.warn("encoding_guessed", message)
    return [n.decode(encoding, "replace") if isinstance(n, bytes) else n for n in names]


def _stated_name(entry: zipfile.ZipInfo) -> str | bytes:
    """Bytes, if nothing says what they mean."""
    if entry.flag_bits & _IS_UTF8:
        return entry.orig_filename
    raw, extra = entry.orig_filename.encode("cp437"), entry.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    try:
        return raw.decode()  # macOS and Linux write UTF-8 without the flag
    except UnicodeDecodeError:
        return raw


def _code_page(names: bytes) -> str:
    """A few short names are too little for statistics, so what reads as everyday Chinese is."""
    try:
        wide = [character for character in names.decode("gb2312") if not character.isascii()]
    except UnicodeDecodeError:
        return detect_encoding(names, among=_CODE_PAGES)
    # Korean reads as Chinese too, but only ever as the first three fifths of its characters.
    may_be_korean = len(wide) > 7 and all(c.encode("gb2312")[0] <= 0xC8 for c in wide)
    return detect_encoding(names, among=("gb18030", "cp949")) if may_be_korean else "gb18030"
