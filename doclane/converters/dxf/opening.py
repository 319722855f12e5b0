"""Open a DXF file, whatever its encoding, and save what can be saved of a damaged one."""

import io
import re
from collections.abc import Iterator

from ezdxf import filemanagement, recover
from ezdxf.document import Drawing
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.lldxf.types import BINARY_DATA, TYPE_TABLE
from ezdxf.tools.codepage import toencoding

from doclane.blame import Damage, suppress_damage
from doclane.converters.base import InputFile
from doclane.converters.common.encoding import BYTE_ORDER_MARKS, decode, detect_encoding
from doclane.document import Document

BINARY_MARK = b"AutoCAD Binary DXF"
DEFAULT_ENCODING = "cp1252"
# No other one-byte code page: a drawing has too few words to tell the Ø of "Ø45" from a Czech Ř.
UNDECLARED_ENCODINGS = (DEFAULT_ENCODING, "utf-8", "gb18030", "big5hkscs", "cp932", "cp949")

_CODE_PAGE = re.compile(rb"\$DWGCODEPAGE\s+3\s+(\S+)")
_PADDED = re.compile(rb"\n(?:SECTION|ENTITIES)[ \t]+\r?\n")
_UTF8_VERSION = re.compile(rb"\$ACADVER\s+1\s+AC10(?:2[1-9]|[3-9])")  # AutoCAD 2007 and later
_LONG_CHUNK = re.compile(rb"^ *3\r?\n([^\r\n]{240,})\r?\n *([13])\r?\n", re.MULTILINE)
_GROUP_CODE = re.compile(r" *[0-9]{1,4} *")
_ENTITY_START = re.compile(r"^ *0\r?\n(?=[A-Z3][A-Z_])", re.MULTILINE)


def open_dxf(file: InputFile, document: Document) -> Drawing:
    data = file.path.read_bytes()
    if data.startswith(BINARY_MARK):
        with suppress_damage():
            return filemanagement.readfile(file.path)
        return _recovered(_binary_as_text(data), document)
    data = _as_utf8(data, file.options.encoding, document)
    with suppress_damage():  # the strict reader is the faster one
        return filemanagement.read(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
    return _recovered(data.decode(), document)


def _as_utf8(data: bytes, chosen: str | None, document: Document) -> bytes:
    if data.startswith(BYTE_ORDER_MARKS):  # a text editor saved it, so the header is out of date
        data, chosen = decode(data, document).encode(), "utf-8"
    data = data.lstrip()
    if b"\n" not in data[:1024]:
        data = data.replace(b"\r", b"\n")
    if _PADDED.search(data):  # ezdxf would find no section, and give an empty drawing
        data = b"\n".join(line.rstrip() for line in data.split(b"\n"))
    if data.isascii():
        return data
    joined = 1
    while joined:  # a long text is cut into chunks by bytes, even through a character
        data, joined = _LONG_CHUNK.subn(rb"\2\n\1", data)
    encoding = (
        chosen
        or _declared_encoding(data)
        or detect_encoding(_wording(data), document, UNDECLARED_ENCODINGS)
    )
    return decode(data, document, chosen=encoding).encode()


def _declared_encoding(data: bytes) -> str | None:
    """The default code page declares nothing: exporters leave it there whatever they write."""
    if _UTF8_VERSION.search(data):
        return "utf-8"
    match = _CODE_PAGE.search(data)
    name = match[1].decode("ascii", "replace").upper() if match else ""
    declared = {"GB2312": "gbk", "BIG5": "cp950"}.get(name) or toencoding(name)
    return {DEFAULT_ENCODING: None, "gbk": "gb18030"}.get(declared, declared)


def _wording(data: bytes) -> bytes:
    """The values beyond ASCII. The rest of a drawing is numbers and keywords, in no language."""
    return b"\n".join(line for line in data.splitlines() if not line.isascii())


def _binary_as_text(data: bytes) -> str:
    """The tags up to the damage."""
    tags: list[str] = []
    with suppress_damage():
        for tag in binary_tags_loader(data):
            value = tag.value.hex() if isinstance(tag.value, bytes) else str(tag.value)
            tags.append(f"{tag.code}\n" + value.replace("\n", "^J") + "\n")
    return "".join(tags)


def _recovered(text: str, document: Document) -> Drawing:
    cut_short = "EOF" not in text[-1024:]
    if cut_short and (starts := [match.start() for match in _ENTITY_START.finditer(text)]):
        text = text[: starts[-1]] + "0\nENDSEC\n0\nEOF\n"
    # Escapes read the same under whatever code page the header names.
    text = "".join(_sound_tags(re.sub(r"[^\x00-\x7f]", _escaped, text)))
    drawing = _first_that_loads(text)
    fault = "is cut short" if cut_short else "is damaged"
    document.warn(
        "file_repaired",
        f"The file {fault}, and was read as far as it could be repaired. Entities may be missing:"
        " export it again from the CAD program.",
    )
    return drawing


def _sound_tags(text: str) -> Iterator[str]:
    """Skip the lines that are no tags, and blank the numbers that cannot be read."""
    lines = iter(text.replace("\r", "").split("\n"))
    for line in lines:
        if not _GROUP_CODE.fullmatch(line):
            continue
        code, value = int(line), next(lines, "")
        try:
            if code in BINARY_DATA:
                bytes.fromhex(value)
            elif code in TYPE_TABLE:
                int(float(value))
        except (ValueError, OverflowError):
            value = "00"
        if code or not _GROUP_CODE.fullmatch(value):
            yield f"{code}\n{value}\n"


def _first_that_loads(text: str) -> Drawing:
    """Give up the sections one by one, beginning with those that hold the least."""
    # Without a version, entities would be read as those of R12.
    version = "AC1018" if "\n100\nAcDbEntity\n" in text else "AC1009"
    bare = {"HEADER": f"0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\n{version}\n0\nENDSEC\n"}
    for section in ("", "HEADER", "CLASSES", "OBJECTS", "TABLES", "BLOCKS"):
        if section:
            pattern = rf"^0\nSECTION\n2\n{section}\n.*?^(?=0\n(SECTION|EOF)\n)"
            text = re.sub(
                pattern, bare.get(section, ""), text, count=1, flags=re.MULTILINE | re.DOTALL
            )
        with suppress_damage():
            drawing, _ = recover.read(io.BytesIO(text.encode()))
            if any(len(layout) for layout in drawing.layouts):
                return drawing
    raise Damage("no entity could be recovered")


def _escaped(match: re.Match[str]) -> str:
    units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return "".join(f"\\U+{unit}" for unit in units)
