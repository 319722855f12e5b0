"""The `convert` operation, and the conversion that other operations start from."""

import time
from collections.abc import Iterator, MutableMapping
from pathlib import Path

from pydantic import Field

from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.document import Document, Notice
from doclane.document.document import LAID_OUT_PDF, is_degraded
from doclane.operations.base import Operation, Work

# Repeating a conversion this quick costs less than storing and fetching it.
WORTH_KEEPING_SECONDS = 0.25
MOST_KEPT_BYTES = 32 * 2**20  # a checkpoint passes through the parent, which has no memory limit


class ReadingOptions(ConvertOptions):
    """The options of an operation that starts from a conversion."""

    with_document: bool = Field(False, description="Also write all that convert writes.")


def run(work: Work, options: ConvertOptions) -> list[Notice]:
    return _write_conversion(work, options).warnings


def converted(work: Work, options: ConvertOptions) -> Document:
    """The source as a Document, from an earlier conversion if there is one.

    The source may itself be a `document.json`. Assets are kept only `with_document`, but for the
    PDF that `paginate` makes: pages and boxes mean nothing without it.
    """
    from doclane.document.loading import load_document

    with_document = isinstance(options, ReadingOptions) and options.with_document
    if _is_document_json(work.source):
        document = load_document(work.source.read_bytes())
        if with_document:
            _write(document, work.output)
        return document
    if with_document:
        return _write_conversion(work, options)
    if not options.paginate and (stored := work.progress.load(_checkpoint(work, options))):
        return load_document(stored)
    document = convert_file(work.source, options, name=work.name, progress=work.progress)
    _keep_laid_out_pdf(work, document)
    document.assets.clear()
    if not is_degraded(document.warnings):
        _keep(work, options, document.to_json())
    return document


def converted_with_assets(work: Work, options: ConvertOptions) -> Document:
    """Like `converted`, for an operation that needs the pictures too."""
    is_written = isinstance(options, ReadingOptions) and options.with_document
    if is_written or _is_document_json(work.source):
        return converted(work, options)
    document = convert_file(work.source, options, name=work.name, progress=work.progress)
    _keep_laid_out_pdf(work, document)
    return document


def _keep_laid_out_pdf(work: Work, document: Document) -> None:
    if LAID_OUT_PDF in document.assets:
        (work.output / LAID_OUT_PDF).write_bytes(document.assets[LAID_OUT_PDF])


def _write_conversion(work: Work, options: ConvertOptions) -> Document:
    started = time.monotonic()
    assets = _FolderAssets(work.output)
    document = convert_file(
        work.source, options, name=work.name, progress=work.progress, assets=assets
    )
    stored = _write(document, work.output)
    if time.monotonic() - started > WORTH_KEEPING_SECONDS and not is_degraded(document.warnings):
        _keep(work, options, stored)
    return document


def _write(document: Document, folder: Path) -> bytes:
    (folder / "document.md").write_bytes(document.to_markdown().encode())
    stored = document.to_json()
    (folder / "document.json").write_bytes(stored)
    return stored


def _keep(work: Work, options: ConvertOptions, stored: bytes) -> None:
    if len(stored) <= MOST_KEPT_BYTES:
        work.progress.save(_checkpoint(work, options), stored)


def _checkpoint(work: Work, options: ConvertOptions) -> str:
    return f"document/{options.conversion_key()}/{work.name}"


def _is_document_json(path: Path) -> bool:
    with path.open("rb") as stream:
        if not stream.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return False
    data = path.read_bytes()
    return all(key in data for key in (b'"schema"', b'"elements"', b'"sha256"'))


class _FolderAssets(MutableMapping[str, bytes]):
    """Assets written as they come, so that a long document's pictures are not all in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}

    def __setitem__(self, name: str, data: bytes) -> None:
        self._files[name] = path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def __getitem__(self, name: str) -> bytes:
        return self._files[name].read_bytes()

    def __delitem__(self, name: str) -> None:
        self._files.pop(name).unlink()

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


OPERATION = Operation(
    summary="Convert to Markdown and typed elements.",
    options=ConvertOptions,
    run=run,
    printed="document.md",
)
