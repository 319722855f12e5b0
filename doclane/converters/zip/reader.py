"""A ZIP archive: each file in it is a member."""

import copy
import lzma
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, cast

from doclane.blame import Damage, parsing
from doclane.converters.base import InputFile
from doclane.converters.common.members import Member, listed, shown_name
from doclane.converters.zip.names import member_names
from doclane.document import Document
from doclane.errors import DoclaneError, damaged

PIECE_BYTES = 1 << 20
SMALL_STEP = 128  # packed bytes; zipfile unpacks all of a step of bzip2 or LZMA at once
DEFLATE64_STEP = 1024  # packed bytes, which unpack to 30 MB at most

_LITTER = re.compile(
    r"(^|/)(__MACOSX|\.git|\.svn|\$RECYCLE\.BIN)/"
    r"|(^|/)(\._[^/]*|~\$[^/]*|\.~[^/]*|\.DS_Store|(eh)?thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_DEFLATE64, _AES = 9, 99
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, ValueError)


def read(file: InputFile, document: Document) -> None:
    with parsing():
        archive = file.resources.enter_context(zipfile.ZipFile(file.path))
    entries = archive.infolist()
    names = member_names(entries, file.options.encoding, document)
    files = [pair for pair in zip(names, entries, strict=True) if _is_document(*pair)]
    if not files:
        raise DoclaneError("empty_file", f"'{file.name}' holds no files. Pack it again.")
    if not file.options.attachments:
        document.elements += [listed(shown_name(name)) for name, _ in files]
        return
    file.allowance.check(len(files), sum(entry.file_size for _, entry in files))
    aes_archive = cache(partial(_with_aes, file))
    places = {id(entry): place for place, entry in enumerate(entries)}
    for name, entry in files:
        content = partial(_content, archive, entry)
        if entry.compress_type == _AES:
            content = partial(_aes_content, aes_archive, places[id(entry)])
        file.members.append(Member(name, partial(content, shown_name(name), file.options.password)))


def _with_aes(file: InputFile) -> Any:
    """The archive again, in a copy of zipfile that knows the encryption of WinZip and 7-Zip."""
    import pyzipper

    with parsing():
        return file.resources.enter_context(pyzipper.AESZipFile(file.path))


def _is_document(name: str, entry: zipfile.ZipInfo) -> bool:
    path, mode = name.replace("\\", "/"), entry.external_attr >> 16
    is_folder = path.endswith("/") or (stat.S_ISDIR(mode) and not entry.file_size)
    return not (is_folder or stat.S_ISLNK(mode) or _LITTER.search(path))


def _aes_content(
    opened: Callable[[], Any], place: int, name: str, password: str | None
) -> Iterator[bytes]:
    import pyzipper

    try:
        archive = opened()
        yield from _content(archive, archive.infolist()[place], name, password)
    except (pyzipper.BadZipFile, Damage, KeyError, struct.error):
        raise damaged(name) from None


def _content(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, password: str | None
) -> Iterator[bytes]:
    is_deflate64 = entry.compress_type == _DEFLATE64 and isinstance(archive, zipfile.ZipFile)
    if entry.compress_type not in _METHODS and not is_deflate64:
        detail = f"'{name}' is packed in a rare way, which Doclane cannot undo. Unpack and send it."
        raise DoclaneError("unsupported_format", detail)
    is_locked = bool(entry.flag_bits & 1)
    try:
        if is_deflate64:
            yield from _inflated64(archive, entry, name, password if is_locked else None)
            return
        with _opened(archive, entry, name, password if is_locked else None) as stream:
            step = PIECE_BYTES
            if entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
                step = stream.MIN_READ_SIZE = SMALL_STEP
            yield from iter(partial(stream.read1, step), b"")
    except _DAMAGE:
        # One wrong password in 256 passes the first check, and shows only in the checksum.
        raise _locked(name, password) if is_locked else damaged(name) from None


def _inflated64(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, password: str | None
) -> Iterator[bytes]:
    """Windows packs large folders so. zipfile lacks the method, and hands over the packed bytes."""
    import inflate64

    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    inflater, checksum = inflate64.Inflater(), 0
    with _opened(archive, packed, name, password) as stream:
        stream._expected_crc = None  # type: ignore[attr-defined]  # it is of the unpacked bytes
        for step in iter(partial(stream.read, DEFLATE64_STEP), b""):
            piece = inflater.inflate(step)
            checksum = zlib.crc32(piece, checksum)
            yield piece
    if checksum != entry.CRC:
        raise zipfile.BadZipFile(name)


def _opened(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, password: str | None
) -> zipfile.ZipExtFile:
    for encoding in ("utf-8", "gb18030"):  # a password's bytes are those of the packer's system
        with suppress(RuntimeError):
            stream = archive.open(entry, pwd=(password or "").encode(encoding))
            return cast(zipfile.ZipExtFile, stream)
    raise _locked(name, password)


def _locked(name: str, password: str | None) -> DoclaneError:
    cause = "The password does not open" if password else "A password protects"
    detail = f"{cause} '{name}'. Give the right one in the 'password' option."
    return DoclaneError("password_required", detail)
