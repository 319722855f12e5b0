"""Fill a vector store that lacks what PostgreSQL has indexed: a new one, or one that lost data."""

import json
import logging

from .database import Connection, Pool, require_model
from .queries import Queries
from .vectors import Entry, Vectors, Version

log = logging.getLogger(__name__)

AT_ONCE = 200

_INDEXED = """SELECT id AS document, indexed_revision AS revision, tenant, collection
              FROM documents WHERE indexed_revision IS NOT NULL"""


def mend(pool: Pool, vectors: Vectors, queries: Queries) -> None:
    """Runs before the API serves. If it is cut short, the next start goes on."""
    with pool.connection() as db:
        versions = [Version(**row) for row in db.execute(_INDEXED)]
    for start in range(0, len(versions), AT_ONCE):
        some = versions[start : start + AT_ONCE]
        with pool.connection() as db:
            if vectors.holds(db, some):
                continue
        for listed in some:
            with pool.connection() as db:  # another instance may have changed it since
                row = db.execute(f"{_INDEXED} AND id = %s FOR UPDATE", [listed.document]).fetchone()
                if row and not vectors.holds(db, [version := Version(**row)]):
                    _fill(db, vectors, queries, version)


def _fill(db: Connection, vectors: Vectors, queries: Queries, version: Version) -> None:
    """Vectors that PostgreSQL has are copied, and the rest are made again from their text."""
    log.warning("The vector store lacks part of document %s. Filling it in.", version.document)
    children = db.execute(
        "SELECT id, block_type, text, embedding::text FROM children WHERE document_id = %s",
        [version.document],
    )
    while some := children.fetchmany(AT_ONCE):
        known = {one["id"]: json.loads(one["embedding"]) for one in some if one["embedding"]}
        if lost := [one for one in some if one["id"] not in known]:
            made = queries.embed_passages([one["text"] for one in lost])
            require_model(db, made[0].model)
            known |= {one["id"]: new.vector for one, new in zip(lost, made, strict=True)}
        entries = [Entry(one["id"], one["block_type"], known[one["id"]]) for one in some]
        vectors.put(db, version, entries)
