"""An upload's way through Doclane: its file in the shared store, its job and the results."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from uuid import UUID

import httpx

from .settings import Settings
from .store import open_store

log = logging.getLogger(__name__)

Json = dict[str, Any]

WORD_FILES = (".doc", ".docx", ".odt", ".rtf")


def connect(settings: Settings) -> httpx.Client:
    key = settings.doclane_key
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    return httpx.Client(base_url=settings.doclane_url, headers=headers, timeout=10)


class Lane:
    """All that this API asks of Doclane about an upload."""

    def __init__(self, settings: Settings) -> None:
        self._http = connect(settings)
        self.store = open_store(settings.store)
        self._callback_url = f"{settings.public_url.rstrip('/')}/doclane/callback"

    def store_upload(self, revision: UUID, name: str, file: BinaryIO, options: Json) -> Json:
        """Returns the upload's one task, which gives its chunks, vectors, Markdown and geometry."""
        suffix = Path(name).suffix.lower()
        suffix = suffix if suffix[1:].isalnum() and len(suffix) < 12 else ""
        source = f"{_folder(revision)}in/source{suffix}"  # a caller's name is never a path
        self.store.put(source, file)
        paginate = suffix in WORD_FILES and self._may_have_libreoffice()
        return {
            "id": f"{revision}.embed",
            "operation": "embed",
            "source": source,
            "destination": f"{_folder(revision)}out/embed/",
            "options": options | {"with_document": True, "paginate": paginate},
            "callback_url": self._callback_url,
        }

    def submit(self, task: Json) -> bool:
        """A failure needs no handling: Doclane will claim the task, or say why it refuses it."""
        try:
            self._http.post("/v1/jobs", json=task).raise_for_status()
        except httpx.HTTPError as error:
            log.warning("Task %s waits for a claim: %s", task["id"], error)
            return False
        return True

    def outputs(self, job: str) -> dict[str, str]:
        """Each file's key. The list in a callback may be cut short."""
        return dict(self._http.get(f"/v1/jobs/{job}").raise_for_status().json()["outputs"])

    def lines(self, job: str, name: str) -> Iterator[Json]:
        with self._http.stream("GET", f"/v1/jobs/{job}/files/{name}") as response:
            rest = b""
            # Not `iter_lines`, which also breaks at U+2028 and the like inside a string.
            for piece in response.raise_for_status().iter_bytes():
                *whole, rest = (rest + piece).split(b"\n")
                yield from map(_parse, whole)

    def read(self, job: str, name: str) -> Json:
        return _parse(self._http.get(f"/v1/jobs/{job}/files/{name}").raise_for_status().content)

    def erase(self, revision: UUID) -> None:
        """The source goes first, so that a submission still on its way is refused."""
        self.store.remove(f"{_folder(revision)}in/")
        for kind in ("embed", "again", "convert"):  # the last is of drawings from schema 1
            job = f"/v1/jobs/{revision}.{kind}"
            self._http.post(f"{job}/cancel")
            if (response := self._http.delete(f"{job}?erase=true")).status_code != 404:
                response.raise_for_status()
        self.store.remove(_folder(revision))  # the results of a job that Doclane has forgotten

    def _may_have_libreoffice(self) -> bool:
        """If Doclane cannot say, the task finds out, and is followed by `without_pages`."""
        try:
            reply = self._http.get("/v1/capabilities", timeout=2).raise_for_status()
        except httpx.HTTPError:
            return True
        return bool(reply.json()["engines"]["libreoffice"])


def without_pages(task: Json, revision: UUID) -> Json:
    """The task to follow one that failed with `paginate`."""
    return task | {"id": f"{revision}.again", "options": task["options"] | {"paginate": False}}


def _folder(revision: UUID) -> str:
    return f"knowledge-base/{revision}/"


def _parse(text: bytes) -> Json:
    return dict(storable(json.loads(text)))


def storable(value: Any) -> Any:
    """Without the NUL character, which documents can hold and PostgreSQL cannot."""
    if isinstance(value, str):
        return value.replace("\0", " ")
    if isinstance(value, dict):
        return {key: storable(item) for key, item in value.items()}
    return [storable(item) for item in value] if isinstance(value, list) else value
