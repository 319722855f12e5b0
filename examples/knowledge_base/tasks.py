"""A task's life: submitted or claimed, perhaps many times, and ended exactly once."""

from uuid import UUID

import psycopg
from psycopg.types.json import Jsonb

from .database import Connection, OtherModel, Pool
from .indexing import Unindexable, index
from .lane import Json, Lane, storable, without_pages
from .vectors import Vectors, Version


def submit(pool: Pool, lane: Lane, document_id: UUID) -> None:
    """Only a short cut. It comes after the commit, so a callback always finds its task."""
    with pool.connection() as db:
        query = "SELECT id, body FROM tasks WHERE document_id = %s AND state = 'pending'"
        task = db.execute(query, [document_id]).fetchone()
    if task and lane.submit(task["body"]):
        with pool.connection() as db:
            db.execute(
                "UPDATE tasks SET state = 'running' WHERE id = %(id)s AND state = 'pending'", task
            )


def claim(pool: Pool, request: Json, offer_again_seconds: float) -> list[Json]:
    """Running tasks are offered too: the reply to a claim, or a callback, may have been lost."""
    for rejection in request["rejected"]:
        with pool.connection() as db:
            _end(db, rejection)
    with pool.connection() as db:
        rows = db.execute(
            """WITH due AS MATERIALIZED (
                   SELECT id FROM tasks
                   WHERE state IN ('pending', 'running')
                     AND extract(epoch FROM now() - waiting_since) >= greatest(
                         %(older_than_seconds)s, CASE state WHEN 'running' THEN %(again)s END)
                     AND body->>'operation' = ANY(%(operations)s) AND id <> ALL(%(active)s)
                   ORDER BY waiting_since LIMIT %(limit)s
                   FOR UPDATE SKIP LOCKED)
               UPDATE tasks SET state = 'running', waiting_since = now()
               FROM due WHERE tasks.id = due.id RETURNING body""",
            request | {"again": offer_again_seconds},
        )
        return [row["body"] for row in rows]


def receive(pool: Pool, lane: Lane, vectors: Vectors, job: Json) -> None:
    """One transaction ends the task and fills the index. If it fails, Doclane calls again."""
    with pool.connection() as db:
        if not (version := _end(db, job)):
            return
        if job.get("state") == "succeeded":
            _index(db, lane, vectors, version, job)
        elif job.get("state") == "failed":
            _try_without_pages(db, version, job)
    submit(pool, lane, version.document)


def _try_without_pages(db: Connection, version: Version, job: Json) -> None:
    """A Word file that LibreOffice cannot lay out is still worth finding."""
    query = "DELETE FROM tasks WHERE id = %s AND body->'options'->'paginate' = 'true' RETURNING *"
    if not (task := db.execute(query, [job["id"]]).fetchone()):
        return
    body = without_pages(task["body"], version.revision)
    warning = {"code": "no_pages", "message": f"Citations have no pages: {job['error']['message']}"}
    db.execute(
        "INSERT INTO tasks (id, document_id, body, warnings) VALUES (%s, %s, %s, %s)",
        [body["id"], version.document, Jsonb(body), Jsonb(storable([warning]))],
    )


def _index(db: Connection, lane: Lane, vectors: Vectors, version: Version, job: Json) -> None:
    try:
        with db.transaction():
            index(db, lane, vectors, version, job["id"])
    except (Unindexable, OtherModel, psycopg.DataError) as error:
        failure = {"code": "unindexable", "message": str(error), "retryable": False}
        db.execute(
            "UPDATE tasks SET state = 'failed', error = %s WHERE id = %s",
            [Jsonb(failure), job["id"]],
        )


def _end(db: Connection, job: Json) -> Version | None:
    """Record how a job or a rejected task ended, and return its upload, the document locked.

    None means old news: a repeat, an earlier run, or an upload since replaced or deleted.
    """
    document = db.execute(
        """SELECT id AS document, revision, tenant, collection FROM documents
           WHERE id = (SELECT document_id FROM tasks WHERE id = %s) FOR UPDATE""",
        [job["id"]],
    ).fetchone()
    changed = db.execute(
        """UPDATE tasks SET state = %(state)s, run = %(run)s, error = %(error)s,
                            warnings = %(warnings)s || jsonb_path_query_array(
                                warnings, '$[*] ? (@.code == "no_pages")')
           WHERE id = %(id)s AND run < %(run)s AND state <> 'succeeded'""",
        {
            "id": job["id"],
            "run": job.get("run", 0),  # a rejected task never ran
            "state": "succeeded" if job.get("state") == "succeeded" else "failed",
            "error": Jsonb(storable(job["error"])) if job.get("error") else None,
            "warnings": Jsonb(storable(job.get("warnings", []))),
        },
    )
    return Version(**document) if document and changed.rowcount else None
