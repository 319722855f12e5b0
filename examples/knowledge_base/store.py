"""The folder or bucket that this API shares with Doclane. Its files are ordinary ones."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import boto3
from botocore.exceptions import BotoCoreError, ClientError

STORE_FAULTS = (OSError, BotoCoreError, ClientError)
PIECE_BYTES = 2**20


class Folder:
    def __init__(self, root: str) -> None:
        self._root = Path(root).expanduser()

    def put(self, key: str, file: BinaryIO) -> None:
        path = self._root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            os.fsync(copy.fileno())  # the task that names it is committed next

    def read(self, key: str) -> Iterator[bytes] | None:
        path = self._root / key
        return _pieces(path) if path.is_file() else None

    def remove(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root / folder)


class Bucket:
    def __init__(self, url: str) -> None:
        self._name, _, prefix = url.removeprefix("s3://").strip("/").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        self._s3 = boto3.session.Session().client("s3")  # set up by the usual AWS_* settings

    def put(self, key: str, file: BinaryIO) -> None:
        self._s3.upload_fileobj(file, self._name, self._prefix + key)

    def read(self, key: str) -> Iterator[bytes] | None:
        try:
            found = self._s3.get_object(Bucket=self._name, Key=self._prefix + key)
        except self._s3.exceptions.NoSuchKey:
            return None
        return found["Body"].iter_chunks(PIECE_BYTES)

    def remove(self, folder: str) -> None:
        listing = self._s3.get_paginator("list_objects_v2")
        for page in listing.paginate(Bucket=self._name, Prefix=self._prefix + folder):
            for entry in page.get("Contents", []):
                self._s3.delete_object(Bucket=self._name, Key=entry["Key"])


def _pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while piece := file.read(PIECE_BYTES):
            yield piece


def open_store(location: str) -> Folder | Bucket:
    return Bucket(location) if location.startswith("s3://") else Folder(location)
