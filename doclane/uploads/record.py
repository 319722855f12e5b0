"""A resumable upload: what a caller declares, and its record in the state store.

tenants/TENANT/uploads/ID.json          the record
tenants/TENANT/upload-hashes/HASH       the id of an upload whose bytes were verified to have it
tenants/TENANT/upload-uses/...          an age index, for retention
verifying/TENANT/ID                     there while the parts are being joined
"""

import hashlib
from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from doclane.errors import DoclaneError
from doclane.jobs.ages import AgeIndex
from doclane.jobs.files import UPLOADED_FILES, UPLOADS, safe_file_name
from doclane.jobs.stored import Failure, Swapped
from doclane.storage.base import Store
from doclane.storage.swap import swap
from doclane.validation import Input

PART_BYTES = 8 * 1024 * 1024


class Declaration(Input):
    """The body of `POST /v1/uploads`."""

    name: str = Field(min_length=1, max_length=1024)
    size: int = Field(ge=0, strict=True)
    sha256: str | None = Field(default=None, pattern="^[0-9a-fA-F]{64}$")
    md5: str | None = Field(default=None, pattern="^[0-9a-fA-F]{32}$")

    @field_validator("name")
    @classmethod
    def _make_safe(cls, name: str) -> str:
        return safe_file_name(name)

    @model_validator(mode="after")
    def _need_a_hash(self) -> Self:
        if not (self.sha256 or self.md5):
            raise ValueError("give the file's 'sha256' or 'md5', in hexadecimal")
        return self

    def new_upload(self) -> "Upload":
        """Equal declarations get one id, so a client that lost it resumes by declaring again."""
        given = (("sha256", self.sha256), ("md5", self.md5))
        hashes = {kind: value.lower() for kind, value in given if value}
        id = hashlib.sha256(repr((self.name, self.size, hashes)).encode()).hexdigest()[:32]
        return Upload(id=id, name=self.name, size=self.size, hashes=hashes)


class Upload(Swapped):
    """The record of one resumable upload."""

    version: Literal[1] = Field(default=1, alias="schema")
    id: str
    name: str
    size: int
    hashes: dict[str, str]  # as declared, until it is complete; then both, as verified
    part_size: int = PART_BYTES
    state: Literal["open", "verifying", "complete"] = "open"
    etag: str | None = None  # of the verified file
    lease_until: float = 0
    tasks: list[dict[str, Any]] = Field(default_factory=list, repr=False)  # to start once verified
    job_id: str | None = None
    error: Failure | None = None
    used_at: float = 0
    deleted_at: float | None = None  # its files are being removed

    @property
    def is_busy(self) -> bool:
        return self.state == "verifying" or bool(self.tasks)

    @property
    def source(self) -> str:
        return f"{self.file_folder}{self.name}"

    @property
    def file_folder(self) -> str:
        return f"{UPLOADED_FILES}{self.id}/"

    @property
    def parts_folder(self) -> str:
        return parts_folder(self.id)

    @property
    def part_numbers(self) -> range:
        return range(1, -(-self.size // self.part_size) + 1)

    def part_key(self, number: int) -> str:
        return f"{self.parts_folder}{number:05}"

    def size_of(self, number: int) -> int:
        return min(self.part_size, self.size - (number - 1) * self.part_size)


class UploadRecords:
    """Reads and writes one tenant's upload records."""

    def __init__(self, state: Store, tenant: str) -> None:
        self._state = state
        self._folder = f"tenants/{tenant}/"
        self._verifying = f"verifying/{tenant}/"
        self.uses = AgeIndex(state, f"{self._folder}upload-uses/")

    def get(self, id: str) -> Upload | None:
        blob = self._state.get(self._key(id))
        return Upload.model_validate_json(blob.data) if blob else None

    def update(
        self,
        id: str,
        change: Callable[[Upload], object],
        new: Upload | None = None,
        is_deleter: bool = False,
    ) -> Upload:
        """`new` is stored if there is no record. Only its deleter changes a deleted one."""
        changed: list[Upload] = []

        def rewrite(data: bytes | None, write_id: str) -> bytes:
            upload = Upload.model_validate_json(data) if data else new and new.model_copy(deep=True)
            if upload is None:
                raise no_such_upload()
            if upload.deleted_at is not None and not is_deleter:
                raise DoclaneError("conflict", "The upload is being deleted. Try again.", True)
            change(upload)
            changed.append(upload)
            return upload.next_revision(write_id)

        swap(self._state, self._key(id), rewrite)
        return changed[-1]

    def delete(self, upload: Upload, with_old_versions: bool) -> None:
        for key in self._hash_keys(upload):
            if (blob := self._state.get(key)) and blob.data.decode() == upload.id:
                self._state.delete(key)
        self.unmark(upload.id)
        key = self._key(upload.id)
        self._state.erase(key) if with_old_versions else self._state.delete(key)

    def remember_hashes(self, upload: Upload) -> None:
        for key in self._hash_keys(upload):
            self._state.put(key, upload.id.encode())

    def twin_of(self, declared: Upload) -> Upload | None:
        """A complete upload with the declared size and hashes."""
        blob = self._state.get(self._hash_keys(declared)[0])
        twin = self.get(blob.data.decode()) if blob else None
        if twin and twin.state == "complete" and not twin.deleted_at and twin.size == declared.size:
            return twin if declared.hashes.items() <= twin.hashes.items() else None
        return None

    def mark_verifying(self, id: str) -> None:
        self._state.put(self._verifying + id, b"")

    def unmark(self, id: str) -> None:
        self._state.delete(self._verifying + id)

    def marked(self) -> dict[str, float]:
        """Each id, with when it was marked."""
        entries = self._state.entries(self._verifying)
        return {entry.key.removeprefix(self._verifying): entry.modified for entry in entries}

    def _key(self, id: str) -> str:
        return f"{self._folder}uploads/{id}.json"

    def _hash_keys(self, upload: Upload) -> list[str]:
        return [
            f"{self._folder}upload-hashes/{kind}-{value}" for kind, value in upload.hashes.items()
        ]


def parts_folder(id: str) -> str:
    return f"{UPLOADS}parts/{id}/"


def no_such_upload() -> DoclaneError:
    return DoclaneError(
        "not_found", "There is no such upload. It may have expired: start it again."
    )
