"""Open encrypted Office and OpenDocument files. The PDF reader opens its own."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from doclane.blame import parsing
from doclane.converters.common.archive import Archive
from doclane.errors import DoclaneError

# Excel and PowerPoint encrypt with these when a file is only protected against changes, and then
# open it without asking ([MS-OFFCRYPTO] 2.4.2.1 and 2.4.2.3).
BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")

_ODF = ("odt", "ods", "odp")
_WORD_ENCRYPTED = 0x0100
_EXCEL_FILE_PASS = 0x002F
_POWERPOINT_ENCRYPTED = struct.pack("<I", 0xF3D1C4DF)


@contextmanager
def unlocked(path: Path, name: str, format: str, password: str | None) -> Iterator[Path]:
    """The file itself, or a decrypted copy that lasts as long as the block."""
    if not _is_encrypted(path, format):
        yield path
        return
    from tempfile import TemporaryDirectory

    from doclane.converters.unwrap.encryption_odf import decrypt_odf

    decrypt = decrypt_odf if format in _ODF else _decrypt_office
    passwords = [password] if password else []
    passwords += BUILT_IN_PASSWORDS if format in ("encrypted", "xls", "ppt") else ()
    with TemporaryDirectory(prefix="doclane-") as folder:
        copy = Path(folder, "decrypted")
        if not any(decrypt(path, copy, candidate) for candidate in passwords):
            problem = "does not open with this password" if password else "is encrypted"
            detail = f"'{name}' {problem}. Give its password in the 'password' option."
            raise DoclaneError("password_required", detail)
        yield copy


def unknown_cipher() -> DoclaneError:
    return DoclaneError(
        "unsupported_format",
        "The file is protected by rights management or by a cipher that Doclane cannot open."
        " Open it in its own program and save it without protection.",
    )


def _is_encrypted(path: Path, format: str) -> bool:
    if format in _ODF:
        with Archive(path) as archive:
            manifest = "META-INF/manifest.xml"
            return manifest in archive and b"encryption-data" in archive.read(manifest)
    if format not in ("doc", "xls", "ppt"):
        return format == "encrypted"
    import olefile

    if not olefile.isOleFile(str(path)):  # Excel 2003 XML
        return False
    with parsing(), olefile.OleFileIO(str(path)) as container:

        def head(stream: str) -> bytes:
            return (
                bytes(container.openstream(stream).read(4096)) if container.exists(stream) else b""
            )

        if format == "doc":
            return bool(int.from_bytes(head("WordDocument")[10:12], "little") & _WORD_ENCRYPTED)
        if format == "ppt":
            return head("Current User")[12:16] == _POWERPOINT_ENCRYPTED
        return _has_file_pass(head("Workbook") or head("Book"))


def _has_file_pass(records: bytes) -> bool:
    offset = 0
    while offset + 4 <= len(records):
        kind, size = struct.unpack_from("<HH", records, offset)
        if kind == _EXCEL_FILE_PASS:
            return True
        offset += 4 + size
    return False


def _decrypt_office(path: Path, copy: Path, password: str) -> bool:
    import msoffcrypto
    from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError

    with parsing(), path.open("rb") as source, copy.open("wb") as target:
        try:
            office = msoffcrypto.OfficeFile(source)
            checks = {"verify_password": True} if office.format == "ooxml" else {}
            office.load_key(password=password, **checks)
            office.decrypt(target)
        except InvalidKeyError:
            return False
        except (DecryptionError, FileFormatError):
            raise unknown_cipher() from None
    return True
