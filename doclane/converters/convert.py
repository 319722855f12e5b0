"""The one way from a file to a Document."""

import hashlib
import logging
from collections.abc import Iterator, MutableMapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from doclane import usage
from doclane.blame import Damage, bug_report, is_damage, machine_fault, rightly_blamed
from doclane.converters.base import InputFile
from doclane.converters.common.limits import MAX_FILE_DEPTH
from doclane.converters.common.members import Allowance
from doclane.converters.common.picture_print import read_print
from doclane.converters.detect.identify import detect_format
from doclane.converters.detect.text import FLAT
from doclane.converters.members.reading import read_members, spend_on_package
from doclane.converters.options import ConvertOptions
from doclane.converters.registry import FORMATS, PICTURES, reader_for
from doclane.converters.unwrap.encryption import unlocked
from doclane.document import Document, Source
from doclane.document.outline import link_elements
from doclane.document.rewriting import rewrite_elements
from doclane.document.signs import with_signs
from doclane.errors import DoclaneError
from doclane.progress import InnerProgress, NoProgress, Progress
from doclane.scan.repeated_words import warn_of_repeated_words

log = logging.getLogger(__name__)

_ALWAYS_VALID = ("txt", "md", "html", "csv", "tsv")  # any text is such a file


@dataclass(frozen=True, slots=True)
class Nesting:
    """Where a file lies among others."""

    objects: int = 0  # how many documents it is embedded in
    members: int = 0  # how many archives, mails and the like it is a member of
    allowance: Allowance = field(default_factory=Allowance)  # one for the source and all in it


def convert_file(
    path: Path,
    options: ConvertOptions,
    *,
    name: str | None = None,
    progress: Progress | None = None,
    assets: MutableMapping[str, bytes] | None = None,
    nesting: Nesting | None = None,
) -> Document:
    """`assets` takes the pictures as they are found, so that they need not stay in memory."""
    is_outermost, nesting = nesting is None, nesting or Nesting()
    name = name or path.name
    source = describe_source(path, name)
    document = Document(source, assets={} if assets is None else assets)
    was_read = False
    try:
        source.format = detect_format(path, name)
        if nesting.members and source.format != "zip":
            spend_on_package(path, nesting.allowance)
        with _readable(path, document, options) as readable, ExitStack() as resources:
            if readable != path:
                source.format = detect_format(readable, name)
            progress = progress or NoProgress()
            inner = partial(_convert_inner, options, progress, document.assets, nesting)
            file = InputFile(readable, name, source.format, options, progress, inner, _read)
            file = replace(file, resources=resources, allowance=nesting.allowance)
            _read_with_members(file, document, nesting)
        was_read = True
        if is_outermost:
            _finish(file, document)
    except Exception as error:
        log.debug("The %s reader failed", source.format, exc_info=True)
        fault = _explained(error, path, source, was_read)
        if fault is error:
            raise
        raise fault from error
    document.warnings = list(dict.fromkeys(document.warnings))
    if is_outermost:
        usage.count(usage.Usage(pages=len(document.pages)))
    return document


@contextmanager
def opened(
    path: Path, name: str, options: ConvertOptions, progress: Progress
) -> Iterator[tuple[InputFile, Document]]:
    """The file, recognised and decrypted, for work on the file itself; and an empty Document."""
    document = Document(describe_source(path, name))
    source = document.source
    with ExitStack() as resources:
        try:
            source.format = detect_format(path, name)
            readable = resources.enter_context(_readable(path, document, options))
            if readable != path:
                source.format = detect_format(readable, name)
        except Exception as error:
            raise _explained(error, path, source, was_read=False) from None
        inner = partial(_convert_inner, options, progress, document.assets, Nesting())
        yield InputFile(readable, name, source.format, options, progress, inner, _read), document


def _read_with_members(file: InputFile, document: Document, nesting: Nesting) -> None:
    _read(file, document)
    if not nesting.objects:  # the elements of an embedded file become those of the outer one
        rewrite_elements(document.elements, with_signs)
    if file.options.paginate and not nesting.members:
        from doclane.converters.common.pagination.placing import paginate

        paginate(file, document)  # first, so that what is read in a picture has its page
    warn_of_repeated_words(document)
    read_print(file, document)
    if not file.members:
        return
    options = file.options.model_copy(update={"pages": None, "control_points": None})
    within = replace(nesting, members=nesting.members + 1)

    def convert(path: Path, name: str, progress: Progress) -> Document:
        return convert_file(path, options, name=name, progress=progress, nesting=within)

    read_members(file, document, convert, nesting.members)


def _finish(file: InputFile, document: Document) -> None:
    """What is done once, for the source and all that lies in it."""
    _warn_of_idle_options(file.options, document)
    link_elements(document.elements)
    if file.options.ocr_images or file.options.describe_images:
        from doclane.converters.common.picture_text import read_pictures  # loads OpenCV

        read_pictures(file, document)


def _explained(error: Exception, path: Path, source: Source, was_read: bool) -> DoclaneError:
    if isinstance(error, DoclaneError):
        return rightly_blamed(error, path, source.name)
    if fault := machine_fault(error, source.name):
        return fault
    if isinstance(error, ImportError):
        # Readers load lazily, and a broken install is no fault of the file.
        detail = f"The {source.format} reader cannot be loaded ({error}). Install Doclane again."
        return DoclaneError("engine_unavailable", detail)
    if isinstance(error, RecursionError):
        return DoclaneError("too_large", f"'{source.name}' nests its parts too deep. Flatten it.")
    if was_read or source.format in _ALWAYS_VALID or not is_damage(error):
        return bug_report(error, f"Reading '{source.name}'")
    cause = error if isinstance(error, Damage) else type(error).__name__
    detail = (
        f"'{source.name}' could not be read as {source.format} ({cause})."
        " It may be damaged or cut short: open it in its own program and save it again."
    )
    return rightly_blamed(DoclaneError("corrupt_file", detail), path, source.name)


def _convert_inner(
    outer: ConvertOptions,
    progress: Progress,
    assets: MutableMapping[str, bytes],
    nesting: Nesting,
    data: bytes,
    name: str,
) -> Document:
    if nesting.objects >= MAX_FILE_DEPTH:
        raise DoclaneError("too_large", f"It lies more than {MAX_FILE_DEPTH} files deep.")
    options = ConvertOptions.parse(outer.model_dump(include={"images", "ocr"}))
    with TemporaryDirectory() as folder:
        path = Path(folder, "embedded")
        path.write_bytes(data)
        progress, within = InnerProgress(progress), replace(nesting, objects=nesting.objects + 1)
        return convert_file(
            path, options, name=name, progress=progress, assets=assets, nesting=within
        )


def _readable(
    path: Path, document: Document, options: ConvertOptions
) -> AbstractContextManager[Path]:
    source = document.source
    if source.format != FLAT:
        return unlocked(path, source.name, source.format, options.password)
    from doclane.converters.unwrap.single_xml import repacked

    return repacked(path, document, options.encoding)


def _read(file: InputFile, document: Document) -> None:
    if file.format not in FORMATS:
        raise DoclaneError(
            "unsupported_format",
            f"'{file.name}' is {file.format} data, which Doclane cannot read."
            f" Save it as one of: {', '.join(FORMATS)}.",
        )
    reader_for(file.format)(file, document)


def _warn_of_idle_options(options: ConvertOptions, document: Document) -> None:
    if options.pages and document.elements and all(page.part for page in document.pages):
        document.warn("pages_ignored", "This format has no pages, so all of the file was read.")
    if options.paginate and not document.pages:
        document.warn("paginate_ignored", "'paginate' is only for docx, doc, rtf and odt files.")
    if options.control_points and document.source.format not in PICTURES:
        document.warn("control_points_ignored", "'control_points' is only for picture files.")


def describe_source(path: Path, name: str) -> Source:
    try:
        if not path.is_file():
            raise DoclaneError("source_not_found", f"There is no file '{path}'. Check the path.")
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            size = stream.tell()
    except OSError as error:
        is_path_wrong = isinstance(error, PermissionError | FileNotFoundError)
        if not is_path_wrong and (fault := machine_fault(error, name)):
            raise fault from error
        detail = f"'{path}' cannot be opened ({error.strerror}). Check its path and permissions."
        raise DoclaneError("source_not_found", detail) from None
    if not size:
        raise DoclaneError("empty_file", f"'{name}' is empty. Save or upload it again.")
    return Source(name, "unknown", size, digest)
