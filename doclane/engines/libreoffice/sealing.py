"""Copy a file for LibreOffice without the fields that reach outside it.

LibreOffice fills a date field from the clock and a file name field from its own folder, and reads
the file that an RTF picture field names, whatever its settings. A field of a kind that it does not
know shows its stored result, which is what the author saw and what Doclane reads.

The copy also lacks a setting on which LibreOffice would never finish.
"""

import re
import shutil
import struct
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MAX_PART_BYTES = 256 << 20  # a larger part is copied as it is
SLIDE_PARTS = re.compile(r"ppt/slide\w*/[^/]+\.xml")

_CODES = rb"(?=(?:DATE|TIME|FILENAME|INCLUDEPICTURE|INCLUDETEXT)\b)"
_WORD_FIELD = re.compile(rb'(<w:instrText[^<>]*>\s*|w:instr="\s*)' + _CODES, re.IGNORECASE)
_RTF_FIELD = re.compile(rb"(\\fldinst(?:[\s{}]|\\[a-z]+-?\d*)*+)" + _CODES, re.IGNORECASE)
_RTF_PICTURE = re.compile(rb"INCLUDEPICTURE")
_SLIDE_DATE = re.compile(rb'(<a:fld\b[^<>]*?\stype=")(?=datetime)')
_ODF_FIELD = re.compile(rb"(<text:(?:date|time|file-name))(?=[\s>])(?![^<>]*text:fixed=)")
_FIT_TO_TEXT = re.compile(rb"mso-fit-shape-to-text:t(?:rue)?;?")
_PART_FIELDS = {
    "docx": (re.compile(r"word/[^/]+\.xml"), _WORD_FIELD, rb"\1X"),
    "pptx": (SLIDE_PARTS, _SLIDE_DATE, rb"\1x"),
    "odt": (re.compile(r"(content|styles)\.xml"), _ODF_FIELD, rb'\1 text:fixed="true"'),
}

# [MS-DOC]: the places of the seven PlcFld in FibRgFcLcb97, and the same five kinds in `flt`.
_DOC_FIELD_TABLES = (16, 17, 18, 19, 48, 57, 59)
_DOC_KINDS = (0x1F, 0x20, 0x1D, 0x43, 0x44)
_DOC_FIELD_START, _DOC_UNKNOWN_KIND = 0x13, 0x01


def copy_sealed(source: Path, copy: Path) -> None:
    """The suffix of `copy` names the format."""
    format = copy.suffix[1:]
    if format == "rtf":
        text = _RTF_FIELD.sub(rb"\1X", source.read_bytes())
        copy.write_bytes(_RTF_PICTURE.sub(b"IncludePicture", text))  # only capitals are followed
        return
    if format in _PART_FIELDS:
        names, field, replacement = _PART_FIELDS[format]
        if copy_changed(source, copy, names, lambda xml: field.sub(replacement, _unfitted(xml))):
            return
    shutil.copyfile(source, copy)
    if format == "doc":
        with suppress(Exception):
            _seal_doc(copy)


def _unfitted(xml: bytes) -> bytes:
    """WPS puts page numbers in a box, nominally two inches square, that shrinks to its text.

    If the box is VML alone, LibreOffice lays the pages out for ever. It is given a line's height.
    """
    if not xml.rstrip().endswith((b"</w:ftr>", b"</w:hdr>")) or b"<mc:Fallback" in xml:
        return xml
    unfitted = _FIT_TO_TEXT.sub(b"", xml)
    return xml if unfitted == xml else unfitted.replace(b"height:144pt", b"height:24pt")


def copy_changed(
    source: Path, copy: Path, names: re.Pattern[str], change: Callable[[bytes], bytes]
) -> bool:
    """Of a package, with `change` made to the parts of these names. False if it makes none."""
    # What cannot be opened here is left to LibreOffice, which may still repair it.
    with suppress(Exception), zipfile.ZipFile(source) as package:
        changed = {
            part.filename
            for part in package.infolist()
            if names.fullmatch(part.filename)
            and part.file_size <= MAX_PART_BYTES
            and change(data := package.read(part)) != data
        }
        if not changed:
            return False
        with zipfile.ZipFile(copy, "w") as sealed:
            for part in package.infolist():
                fresh = zipfile.ZipInfo(part.filename)
                fresh.compress_type, fresh.file_size = part.compress_type, part.file_size
                with package.open(part) as reader, sealed.open(fresh, "w") as writer:
                    if part.filename in changed:
                        writer.write(change(reader.read()))
                    else:
                        shutil.copyfileobj(reader, writer)
        return True
    return False


def _seal_doc(path: Path) -> None:
    import olefile

    with olefile.OleFileIO(str(path), write_mode=True) as container:
        head = container.openstream("WordDocument").read(1024)
        name = f"{head[11] >> 1 & 1}Table"
        stored = container.openstream(name).read()
        table = bytearray(stored)
        for place in _DOC_FIELD_TABLES:
            start, size = struct.unpack_from("<II", head, 154 + 8 * place)
            end, count = min(start + size, len(table) - 1), (size - 4) // 6
            for at in range(start + 4 * (count + 1), end, 2):
                if table[at] & 0x1F == _DOC_FIELD_START and table[at + 1] in _DOC_KINDS:
                    table[at + 1] = _DOC_UNKNOWN_KIND
        if table != stored:
            container.write_stream(name, bytes(table))
