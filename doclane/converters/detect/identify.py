"""Tell a file's format from its bytes. The name only settles what the bytes leave open."""

import re
import zipfile
from operator import itemgetter
from pathlib import Path, PurePosixPath

from doclane.blame import Damage, parsing
from doclane.converters.common.archive import Archive
from doclane.converters.detect.signatures import signed_format
from doclane.converters.detect.text import text_format
from doclane.converters.registry import FORMATS
from doclane.errors import damaged

HEAD_BYTES = 65536
OLE_MARK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

# The tables end with kinds that no reader takes, so that the error can say what the file is.
_MAIN_CONTENT_TYPES = {f.name: f.zip_content_type for f in FORMATS.values() if f.zip_content_type}
_MEMBERS = [
    *((f.zip_member, f.name) for f in FORMATS.values() if f.zip_member),
    ("Index/Document.iwa", "Apple iWork"),
    ("[Content_Types].xml", "unknown package"),  # its parts are no documents of their own
    ("mimetype", "unknown package"),
]
_MEDIA_TYPES = [
    *((f.zip_mimetype, f.name) for f in FORMATS.values() if f.zip_mimetype),
    (b"opendocument.graphics", "OpenDocument drawing"),
]
_OLE_STREAMS = [
    ("EncryptedPackage", "encrypted"),
    *((stream, f.name) for f in FORMATS.values() for stream in f.ole_streams),
]


def detect_format(path: Path, name: str) -> str:
    """A key of the registry, "encrypted", `FLAT`, or words for data that no converter reads."""
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith(b"PK\x03\x04"):
        return _zip_format(path, name)
    if head.startswith(OLE_MARK):
        if int.from_bytes(head[30:32], "little") > 16:  # olefile would make room for such sectors
            raise damaged(name)
        return _ole_format(path, name)
    extension = PurePosixPath(name).suffix.lower()[1:]
    return signed_format(head) or text_format(head, extension) or "unknown binary"


def _zip_format(path: Path, name: str) -> str:
    try:
        archive = Archive(path)
    except zipfile.BadZipFile:
        raise damaged(name) from None
    with archive:
        if archive.needs_password():
            return "zip"
        types = _member(archive, "[Content_Types].xml").replace(b"\0", b"").decode("latin-1")
        types = types.lower()
        named = [key for key, mark in _MAIN_CONTENT_TYPES.items() if re.search(mark, types)]
        if len(named) == 1:
            return named[0]
        media_type = _member(archive, "mimetype") or _member(archive, "META-INF/manifest.xml")
        # A manifest also names the types of embedded objects, after the document's own.
        found = [(media_type.find(mark), key) for mark, key in _MEDIA_TYPES]
        if own := min((pair for pair in found if pair[0] >= 0), key=itemgetter(0), default=None):
            return own[1]
        usual = [key for part, key in _MEMBERS if part in archive]
        known = [key for key in usual if key in FORMATS]
        return next(iter(known + named + usual), "zip")


def _member(archive: Archive, name: str) -> bytes:
    return archive.read(name) if name in archive else b""


def _ole_format(path: Path, name: str) -> str:
    import olefile

    try:
        with parsing(), olefile.OleFileIO(str(path)) as container:
            found = [key for stream, key in _OLE_STREAMS if container.exists(stream)]
            if not found and (container.parsing_issues or not container.listdir()):
                raise damaged(name)
    except Damage:
        raise damaged(name) from None
    # Word's stream wins over a workbook's, though the registry lists it later.
    return "doc" if found[:2] == ["xls", "doc"] else next(iter(found), "OLE compound")
