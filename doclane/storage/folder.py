"""A store in a local folder. Any number of processes may share it."""

# Paths are strings here: a job makes dozens of calls, and pathlib doubles their cost.

import errno
import hashlib
import os
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from doclane.errors import DoclaneError
from doclane.storage.base import (
    CHUNK_BYTES,
    PAGE_ENTRIES,
    PROBE_BYTES,
    Blob,
    Entry,
    changed,
    missing,
)

OWN_PREFIX = ".doclane-"  # of locks and unfinished writes, which listings pass over
LOCK_SECONDS = 1  # after which its holder is taken for frozen or dead
LEFT_OVER_SECONDS = 3600
_NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP)
_UNUSABLE_KEY = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP)


class FolderStore:
    """A `Store` in a local folder."""

    def __init__(self, root: Path) -> None:
        self._root = os.path.realpath(root.expanduser()).rstrip("/")
        try:
            os.makedirs(self._root or "/", exist_ok=True)
        except OSError as error:
            detail = (
                f"The store's folder '{root}' cannot be made ({error.strerror}). Choose another."
            )
            raise DoclaneError("invalid_settings", detail) from None

    def url(self, key: str) -> str:
        return self._path(key)

    def stat(self, key: str) -> Entry | None:
        with _faults(key):
            try:
                status = os.stat(self._path(key))
            except OSError as error:
                if error.errno in _NO_SUCH_FILE:
                    return None
                raise
        return _entry(key, status) if stat.S_ISREG(status.st_mode) else None

    def get(self, key: str) -> Blob | None:
        with _faults(key):
            if (file := self._open(key)) is None:
                return None
            with file:
                data = file.read()
        # Not the ETag: an inode can be used again within one tick of the file clock.
        return Blob(data, _version(data))

    def stream(self, key: str, etag: str | None = None) -> Iterator[bytes]:
        with _faults(key):
            if (file := self._open(key)) is None:
                raise missing(key)

        def chunks() -> Iterator[bytes]:
            with _faults(key), file:
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
                # Checked last, to catch a file that is being written in place.
                if etag and _entry(key, os.fstat(file.fileno())).etag != etag:
                    raise changed(key)

        return chunks()

    def put(self, key: str, data: bytes) -> None:
        with self._staged(key, lambda file: file.write(data)) as (staged, path):
            os.replace(staged, path)

    def put_if(self, key: str, data: bytes, version: str | None) -> str | None:
        with (
            self._staged(key, lambda file: file.write(data)) as (staged, path),
            _locked(staged, path) as held,
        ):
            current = self.get(key)
            if (current.version if current else None) != version:
                return None
            try:
                os.replace(held, path)
            except FileNotFoundError:  # we took so long that the lock was broken
                return None
        return _version(data)

    def upload(self, key: str, path: Path) -> None:
        with (
            path.open("rb") as source,
            self._staged(key, lambda file: shutil.copyfileobj(source, file)) as (staged, target),
        ):
            os.replace(staged, target)

    def copy(self, key: str, to: str) -> None:
        target = self._path(to)
        try:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.link(self._path(key), target)  # safe, since no write here is in place
            _sync_folder(os.path.dirname(target))
        except OSError:
            with _faults(key):
                self.upload(to, Path(self._path(key)))

    def put_url(self, key: str, size: int, seconds: int) -> str | None:
        return None

    def delete(self, key: str, tidy: bool = False) -> None:
        path = self._path(key)
        with _faults(key), suppress(FileNotFoundError):
            os.unlink(path)
        if tidy:
            self._remove_empty_parents(path)

    def erase(self, key: str) -> None:
        if not key.endswith("/"):
            return self.delete(key, tidy=True)
        path = self._path(key)
        with _faults(key):
            while os.path.isdir(path):
                with suppress(FileNotFoundError):  # another process is removing it too
                    shutil.rmtree(path)
        self._remove_empty_parents(path)

    def erase_history(self, key: str) -> None:
        """A folder keeps none."""

    def probe(self) -> None:
        with self._staged("probe", lambda file: file.write(bytes(PROBE_BYTES))):
            pass

    def entries(self, folder: str, after: str = "", page: int = PAGE_ENTRIES) -> Iterator[Entry]:
        with _faults(folder):
            try:
                with os.scandir(self._path(folder)) as found:
                    children = {
                        folder + child.name + "/" * child.is_dir(follow_symlinks=False): child
                        for child in found
                        if not _is_own(child)
                    }
            except (FileNotFoundError, NotADirectoryError):
                return
            for key in sorted(children):
                if key.endswith("/") and (key > after or after.startswith(key)):
                    yield from self.entries(key, after)
                elif key > after:
                    with suppress(FileNotFoundError):
                        yield _entry(key, children[key].stat())

    def _path(self, key: str) -> str:
        """With every symlink followed. Nearly all keys have none, which is quicker to show."""
        path = self._root
        for name in filter(None, key.split("/")):
            path = f"{path}/{name}"
            if name in (".", "..") or os.path.islink(path):
                path = os.path.realpath(path)
                if not f"{path}/".startswith(f"{self._root}/"):
                    detail = f"'{key}' leads out of the store. Use a key inside it."
                    raise DoclaneError("forbidden", detail)
        return path

    def _remove_empty_parents(self, path: str) -> None:
        with suppress(OSError):  # stops at the first folder that is not empty
            while len(path := os.path.dirname(path)) > len(self._root):
                os.rmdir(path)

    def _open(self, key: str) -> BinaryIO | None:
        try:
            return open(self._path(key), "rb")
        except OSError as error:
            if error.errno in _NO_SUCH_FILE:
                return None
            raise

    @contextmanager
    def _staged(self, key: str, fill: Callable[[BinaryIO], object]) -> Iterator[tuple[str, str]]:
        """A whole file on disk beside the key's path, for the caller to move into place."""
        path = self._path(key)
        folder = os.path.dirname(path)
        staged = f"{folder}/{OWN_PREFIX}{secrets.token_hex(8)}"
        with _faults(key):
            try:
                with _create(staged) as file:
                    fill(file)
                    if file.tell():  # an empty marker is all in its folder's entry
                        file.flush()
                        os.fsync(file.fileno())
                yield staged, path
                _sync_folder(folder)
            finally:
                with suppress(OSError):
                    os.unlink(staged)


@contextmanager
def _locked(staged: str, path: str) -> Iterator[str]:
    """Move a staged file into the lock of `path`, and yield where it then is.

    The lock is a folder, and whoever has a file in it holds it. Unlike `flock`, it can be taken
    from a frozen process safely: once its file is removed, it has nothing to move into place.
    """
    folder, name = os.path.split(staged)
    lock = f"{folder}/{OWN_PREFIX}lock-{_version(os.fsencode(os.path.basename(path)))[:16]}"
    offer = f"{staged}-offer"
    os.mkdir(offer)
    try:
        os.rename(staged, f"{offer}/{name}")
        _take_lock(offer, lock)
    except BaseException:
        shutil.rmtree(offer, ignore_errors=True)
        raise
    try:
        yield f"{lock}/{name}"
    finally:
        with suppress(OSError):
            os.unlink(f"{lock}/{name}")
        with suppress(OSError):  # the next writer may have it already
            os.rmdir(lock)


def _take_lock(offer: str, lock: str) -> None:
    first_seen: dict[str, float] = {}
    while True:
        try:
            return os.rename(offer, lock)  # which replaces only an empty folder
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        with suppress(FileNotFoundError):
            for holder in os.listdir(lock):
                now = time.monotonic()
                if now - first_seen.setdefault(holder, now) > LOCK_SECONDS:
                    os.unlink(f"{lock}/{holder}")
        time.sleep(0.001)


def _is_own(child: os.DirEntry[str]) -> bool:
    """Also removes an unfinished write that a crash has left behind."""
    if own := child.name.startswith(OWN_PREFIX):
        with suppress(OSError):
            if time.time() - child.stat().st_mtime > LEFT_OVER_SECONDS:
                shutil.rmtree(child) if child.is_dir() else os.unlink(child)
    return own


def _create(path: str) -> BinaryIO:
    for _ in range(10):  # `delete` may remove an empty folder again before the file is in it
        try:
            return open(path, "wb")
        except FileNotFoundError:
            with suppress(FileNotFoundError, FileExistsError):
                os.makedirs(os.path.dirname(path), exist_ok=True)
    return open(path, "wb")


def _sync_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _entry(key: str, status: os.stat_result) -> Entry:
    etag = f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"
    return Entry(key, status.st_size, status.st_mtime, etag)


@contextmanager
def _faults(key: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fault = f"The store cannot use '{key}' ({error.strerror})."
        if error.errno in _UNUSABLE_KEY:
            raise DoclaneError("invalid_task", f"{fault} Choose another key.") from None
        if isinstance(error, PermissionError) or error.errno == errno.EROFS:
            raise DoclaneError("forbidden", f"{fault} Check its permissions.") from None
        raise DoclaneError("store_unavailable", f"{fault} Repeat with the same id.") from None
