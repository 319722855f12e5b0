"""The files that a PDF carries: its own attachments, its pages' and a portfolio's documents."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from doclane.converters.base import InputFile
from doclane.converters.common.members import Member, listed, shown_name
from doclane.document import Document
from doclane.document.elements import Paragraph
from doclane.engines.pdfium.native import LOCK
from doclane.engines.pdfium.source import PdfSource
from doclane.errors import damaged

if TYPE_CHECKING:
    import pikepdf

PIECE_BYTES = 1 << 20
_TYPE = b"/EmbeddedFile"
_LITTER = (".joboptions", ".c2pa", "Content Credentials")  # Distiller's settings; provenance


def read_attachments(file: InputFile, source: PdfSource, document: Document) -> list[Paragraph]:
    """Returns the lines of those that are only listed, as they are if `pages` asks for a part."""
    if not _may_have_any(source):
        return []
    import pikepdf  # PDFium would have to parse every page to see its annotations

    try:
        pdf = source.in_pikepdf()
        found = {stream.objgen: (name, stream) for name, stream in _files(pdf)}
    except (pikepdf.PdfError, pikepdf.PasswordError, TypeError, ValueError, RuntimeError):
        document.warn("unreadable_part", "The file's attachments are damaged and were not read.")
        return []
    file.resources.enter_context(pdf)
    files = [(name, stream) for name, stream in found.values() if not name.endswith(_LITTER)]
    if file.options.pages or not file.options.attachments:
        return [listed(name) for name, _ in files]
    file.members.extend(Member(name, partial(_content, name, stream)) for name, stream in files)
    return []


def _may_have_any(source: PdfSource) -> bool:
    with LOCK:
        if source.pdf.count_attachments():
            return True
    # A stream's dictionary is never compressed or encrypted, so its type shows in the bytes.
    with source.path.open("rb") as stream:
        before = b""
        while block := stream.read(PIECE_BYTES):
            if _TYPE in block or _TYPE in before + block[: len(_TYPE)]:
                return True
            before = block[-len(_TYPE) :]
    return False


def _files(pdf: "pikepdf.Pdf") -> Iterator[tuple[str, "pikepdf.Stream"]]:
    from pikepdf import Array, Dictionary, NameTree, Stream

    def entry(holder: Any, key: str) -> Any:
        return holder.get(key) if isinstance(holder, Dictionary) else None

    tree = entry(pdf.Root.get("/Names"), "/EmbeddedFiles")
    specs = list(NameTree(tree).values()) if isinstance(tree, Dictionary) else []
    for page in pdf.pages:
        if isinstance(notes := page.obj.get("/Annots"), Array):
            specs += [entry(note, "/FS") for note in notes.as_list()]
    for spec in specs:
        streams = (entry(entry(spec, "/EF"), key) for key in ("/F", "/UF"))
        if (stream := next((s for s in streams if isinstance(s, Stream)), None)) is not None:
            yield shown_name(str(spec.get("/UF", spec.get("/F", "")))), stream


def _content(name: str, stream: "pikepdf.Stream") -> Iterator[bytes]:
    """Plain Flate, which nearly all have, is unpacked in pieces, so that the limits can stop it."""
    import pikepdf

    flate = pikepdf.Name.FlateDecode
    with suppress(pikepdf.PdfError, zlib.error):
        if stream.get("/Filter") not in (flate, pikepdf.Array([flate])) or "/DecodeParms" in stream:
            yield stream.read_bytes()
            return
        inflater, packed = zlib.decompressobj(), stream.read_raw_bytes()
        while piece := inflater.decompress(packed, 16 * PIECE_BYTES):
            yield piece
            packed = inflater.unconsumed_tail
        if inflater.eof:
            return
    raise damaged(name)
