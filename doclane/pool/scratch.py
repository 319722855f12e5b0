"""One temporary folder for the process, which the next start clears away after a crash."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "doclane-scratch-"
YOUNG_SECONDS = 10  # its owner may not have locked it yet


@contextmanager
def own_temporary_folder() -> Iterator[None]:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # its owner is alive, or is another user
            if time.time() - folder.stat().st_mtime > YOUNG_SECONDS:
                with _locked(folder):
                    shutil.rmtree(folder)
    before = tempfile.tempdir
    with (
        tempfile.TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as own,
        _locked(own),
    ):
        tempfile.tempdir = own
        try:
            yield
        finally:
            tempfile.tempdir = before


@contextmanager
def _locked(folder: Path | str) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
