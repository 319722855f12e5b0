"""Add, replace and delete documents. Whoever changes a document locks its row first."""

import logging
from dataclasses import dataclass
from typing import BinaryIO, Literal
from uuid import UUID, uuid4

import httpx
from psycopg.types.json import Jsonb
from pydantic import BaseModel

from .database import Connection, Pool
from .lane import Json, Lane
from .models import Unavailable
from .store import STORE_FAULTS
from .vectors import Vectors

log = logging.getLogger(__name__)


class NoSuchDocument(Exception):
    pass


class Document(BaseModel):
    id: UUID
    collection: str
    name: str
    state: Literal["indexing", "indexed", "failed"]  # of the latest upload
    times_indexed: int
    error: Json | None
    warnings: list[Json]


@dataclass(frozen=True)
class Upload:
    name: str
    file: BinaryIO
    options: Json


def add(pool: Pool, lane: Lane, tenant: str, collection: str, upload: Upload) -> UUID:
    id = uuid4()
    revision, task = _store(pool, lane, upload)
    with pool.connection() as db:
        db.execute(
            "INSERT INTO documents VALUES (%s, %s, %s, %s, %s)",
            [id, tenant, collection, upload.name, revision],
        )
        _adopt(db, id, revision, task)
    return id


def replace(pool: Pool, lane: Lane, tenant: str, id: UUID, upload: Upload) -> None:
    """Searches see the old content until the new is whole."""
    revision, task = _store(pool, lane, upload)
    with pool.connection() as db:
        _discard_upload(db, tenant, id)
        db.execute(
            "UPDATE documents SET revision = %s, name = %s WHERE id = %s",
            [revision, upload.name, id],
        )
        _adopt(db, id, revision, task)


def delete(db: Connection, tenant: str, id: UUID) -> None:
    _discard_upload(db, tenant, id)
    db.execute(
        """WITH gone AS (DELETE FROM documents WHERE id = %s RETURNING indexed_revision AS seen)
           INSERT INTO trash SELECT seen FROM gone WHERE seen IS NOT NULL ON CONFLICT DO NOTHING""",
        [id],
    )


_DOCUMENTS = """
SELECT d.id, collection, name, times_indexed,
       CASE WHEN revision = indexed_revision THEN 'indexed'
            WHEN state = 'failed' THEN 'failed'
            ELSE 'indexing' END AS state, error, warnings
FROM documents d JOIN tasks ON document_id = d.id
WHERE tenant = %s AND {wanted} ORDER BY d.id LIMIT 100
"""


def find(db: Connection, tenant: str, id: UUID) -> Document:
    if not (row := db.execute(_DOCUMENTS.format(wanted="d.id = %s"), [tenant, id]).fetchone()):
        raise NoSuchDocument
    return Document(**row)


def page(db: Connection, tenant: str, collection: str | None, after: UUID | None) -> list[Document]:
    query = _DOCUMENTS.format(wanted="collection = coalesce(%s, collection) AND d.id > %s")
    return [
        Document(**row) for row in db.execute(query, [tenant, collection, after or UUID(int=0)])
    ]


def results(db: Connection, tenant: str, id: UUID) -> str | None:
    """The folder of what Doclane made of the upload that searches see."""
    query = "SELECT results FROM documents WHERE id = %s AND tenant = %s"
    if not (row := db.execute(query, [id, tenant]).fetchone()):
        raise NoSuchDocument
    folder: str | None = row["results"]
    return folder


def empty_trash(pool: Pool, lane: Lane, vectors: Vectors) -> None:
    """What cannot be removed now falls due again in a minute."""
    with pool.connection() as db:
        due = db.execute(
            """UPDATE trash SET due = now() + interval '1 minute' WHERE revision IN (
                   SELECT revision FROM trash WHERE due <= now() LIMIT 100 FOR UPDATE SKIP LOCKED)
               RETURNING revision"""
        ).fetchall()
    for row in due:
        try:
            lane.erase(row["revision"])
            vectors.forget(row["revision"])
        except (httpx.HTTPError, Unavailable, *STORE_FAULTS) as error:
            log.warning("Upload %s is not removed yet: %s", row["revision"], error)
        else:
            with pool.connection() as db:
                db.execute("DELETE FROM trash WHERE revision = %(revision)s", row)


def _store(pool: Pool, lane: Lane, upload: Upload) -> tuple[UUID, Json]:
    """The file is trash until a document adopts it, so that a crash in between leaves nothing."""
    revision = uuid4()
    with pool.connection() as db:
        db.execute("INSERT INTO trash VALUES (%s, now() + interval '1 hour')", [revision])
    return revision, lane.store_upload(revision, upload.name, upload.file, upload.options)


def _adopt(db: Connection, id: UUID, revision: UUID, task: Json) -> None:
    db.execute("DELETE FROM trash WHERE revision = %s", [revision])
    db.execute("INSERT INTO tasks VALUES (%s, %s, %s)", [task["id"], id, Jsonb(task)])


def _discard_upload(db: Connection, tenant: str, id: UUID) -> None:
    """The latest upload becomes trash, unless it is the one that searches see."""
    query = "SELECT * FROM documents WHERE id = %s AND tenant = %s FOR UPDATE"
    if not (row := db.execute(query, [id, tenant]).fetchone()):
        raise NoSuchDocument
    if row["revision"] != row["indexed_revision"]:
        db.execute("INSERT INTO trash VALUES (%(revision)s)", row)
    db.execute("DELETE FROM tasks WHERE document_id = %s", [id])
