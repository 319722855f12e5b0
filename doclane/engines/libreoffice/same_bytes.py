"""Take the clock and the counters out of what LibreOffice writes, so that repeats are equal."""

import re
import shutil
import zipfile
from pathlib import Path

import pikepdf

# Each subset of a CFF font, as most CJK fonts are, gets the next number of a running count.
_UNIQUE_ID = re.compile(rb"/UniqueID \d+ def")
_EEXEC_KEY = 55665
_PRIVATE_HEAD = 2048  # bytes of the encrypted part, which hold the private dictionary's numbers


def settle(path: Path) -> None:
    if path.suffix == ".pdf":
        _settle_pdf(path)
    elif path.suffix in (".docx", ".xlsx", ".pptx"):
        settle_zip(path)


def settle_zip(path: Path) -> None:
    """Gives every member the same date."""
    copy = path.with_name(f"{path.name}.settled")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for member in source.infolist():
            undated = zipfile.ZipInfo(member.filename)
            undated.compress_type, undated.file_size = member.compress_type, member.file_size
            with source.open(member) as reader, target.open(undated, "w") as writer:
                shutil.copyfileobj(reader, writer)
    copy.replace(path)


def _settle_pdf(path: Path) -> None:
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        for holder, key in (
            (pdf.trailer, "/ID"),
            (pdf.trailer, "/DocChecksum"),
            (pdf.docinfo, "/CreationDate"),
            (pdf.Root, "/Metadata"),
        ):
            if key in holder:
                del holder[key]
        for item in pdf.objects:
            if isinstance(item, pikepdf.Dictionary) and "/FontFile" in item:
                _drop_unique_id(item.FontFile)
        pdf.save(path, deterministic_id=True)


def _drop_unique_id(font: pikepdf.Object) -> None:
    """A Type 1 font has the number twice: in its clear part, and in its encrypted one."""
    data, start = font.read_bytes(), int(font.Length1)
    if not _UNIQUE_ID.search(data, 0, start):
        return
    end = start + int(font.Length2)
    private = _eexec(data[start:end], decrypt=True)
    private = _blanked(private[:_PRIVATE_HEAD]) + private[_PRIVATE_HEAD:]
    font.write(_blanked(data[:start]) + _eexec(private, decrypt=False) + data[end:])


def _blanked(code: bytes) -> bytes:
    return _UNIQUE_ID.sub(lambda found: b" " * len(found[0]), code)


def _eexec(data: bytes, decrypt: bool) -> bytes:
    """The cipher of the Type 1 font format."""
    key, result = _EEXEC_KEY, bytearray()
    for byte in data:
        other = byte ^ (key >> 8)
        result.append(other)
        key = (((byte if decrypt else other) + key) * 52845 + 22719) & 0xFFFF
    return bytes(result)
