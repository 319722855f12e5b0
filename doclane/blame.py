"""Whose fault an exception is: the machine's, the file's, or else Doclane's own.

The file is blamed only where that is said: by a `Damage`, by a parser inside `parsing()`, or by an
exception whose class means nothing but malformed data.
"""

import errno
import os
import re
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from doclane.errors import DoclaneError

SPARE_DESCRIPTORS = 4

_BLAMES_THE_FILE = ("corrupt_file", "unsupported_format", "password_required")
# What a seek answers to an offset, or an open to a name, that a damaged file gave.
_FROM_BAD_DATA = (None, errno.EINVAL, errno.EOVERFLOW, errno.ENAMETOOLONG)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# As OpenCV, onnxruntime, libxml2, zlib, Pillow and the threading module say it.
_NO_MEMORY = re.compile(
    r"Insufficient memory|bad_alloc|Failed to allocate|Memory allocation failed"
    r"|^Error -4 while|^out of memory|^can't start new thread"
)
# By name, since their libraries load only when they are needed.
_MALFORMED = {
    "builtins.EOFError",
    "lxml.etree.XMLSyntaxError",
    "zipfile.BadZipFile",
    "zlib.error",
}
_ENDLESS_NUMBER = "Exceeds the limit ("  # as `int` refuses thousands of digits
_PACKAGE = Path(__file__).parent


class Damage(ValueError):
    """A reader has met a value or a structure that the format does not allow.

    Its words are shown to the caller, so they never quote the file.
    """


def machine_fault(error: BaseException, name: str) -> DoclaneError | None:
    """The error to report if the machine caused this one, or one that led to it."""
    for cause in _chain(error):
        if _is_lack_of_memory(cause):
            return DoclaneError("out_of_memory", f"'{name}' does not fit in memory. Split it.")
        # FFmpeg's subclasses use the system's numbers for damage.
        is_systems = type(cause).__module__ == "builtins"
        if isinstance(cause, OSError) and is_systems and cause.errno not in _FROM_BAD_DATA:
            detail = f"The machine failed while '{name}' was worked on ({cause.strerror})."
            return DoclaneError("internal_error", f"{detail} {_cure(cause)}", retryable=True)
    return None


def rightly_blamed(error: DoclaneError, path: Path, name: str) -> DoclaneError:
    """The error itself, unless it blames a file that the machine kept from being read."""
    if error.code not in _BLAMES_THE_FILE:
        return error
    try:
        _try_reading(path)  # native libraries do not say why they could not
    except OSError as failure:
        return machine_fault(failure, name) or error
    return machine_fault(error, name) or error


def is_damage(error: BaseException) -> bool:
    kind = type(error)
    if kind is ValueError and str(error).startswith(_ENDLESS_NUMBER):
        return True
    return isinstance(error, Damage) or f"{kind.__module__}.{kind.__name__}" in _MALFORMED


@contextmanager
def parsing() -> Iterator[None]:
    """Around calls that hand the file to a library, which fails in more ways than can be listed.

    What Doclane's own code raises in the block passes as it is.
    """
    try:
        yield
    except (Damage, DoclaneError, ImportError, RecursionError):
        raise
    except Exception as error:
        *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
        is_librarys = _is_library(Path(innermost.f_code.co_filename))
        if not (is_librarys or is_damage(error)) or machine_fault(error, ""):
            raise
        raise Damage(type(error).__name__) from error


def bug_report(error: BaseException, what: str) -> DoclaneError:
    """It leaves out the exception's own words, which can quote the document."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
    detail = f"{what} failed ({fault}). Please report this, with the file."
    return DoclaneError("internal_error", detail, retryable=isinstance(error, OSError))


class suppress_damage:
    """Like `suppress(Exception)`, for a part of a file. A fault of the machine passes."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        return isinstance(error, Exception) and not machine_fault(error, "")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_lack_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
        return True
    may_quote_the_file = isinstance(error, DoclaneError | ValueError | LookupError)
    return not may_quote_the_file and bool(_NO_MEMORY.search(str(error)))


def _cure(error: OSError) -> str:
    if error.errno in _NO_ROOM:
        return "Make room in TMPDIR and where the results go, and try again."
    if error.errno in (errno.EMFILE, errno.ENFILE):
        return "Raise the limit of open files (ulimit -n), and try again."
    return "Check its disks and TMPDIR, and try again."


def _try_reading(path: Path) -> None:
    with path.open("rb") as stream, ExitStack() as spares:
        for _ in range(SPARE_DESCRIPTORS):
            spares.callback(os.close, os.dup(stream.fileno()))
        stream.read(1)


def _is_library(file: Path) -> bool:
    if file.is_relative_to(_PACKAGE):
        return False
    is_compiled = not file.is_absolute()  # Cython names its sources by relative paths
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return is_compiled or is_installed or file.is_relative_to(sysconfig.get_path("stdlib"))
