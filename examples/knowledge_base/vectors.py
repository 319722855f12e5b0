"""Where vectors are kept: the interface, and pgvector behind it. `milvus.py` is the other.

PostgreSQL alone says which upload of a document is searched. Vectors are put under their upload's
revision before the transaction that says so commits, and forgotten only after it has been replaced.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol
from uuid import UUID

from .database import Connection


class Version(NamedTuple):
    """One upload of a document."""

    document: UUID
    revision: UUID
    tenant: str
    collection: str


class Entry(NamedTuple):
    """A child's vector."""

    id: str
    block_type: str
    vector: list[float]


class Scope(NamedTuple):
    """The children that a search may find. None means any."""

    tenant: str
    collection: str | None
    document: UUID | None
    block_type: str | None


class Vectors(Protocol):
    """A vector store. Keys are those of `children`, as the caller's transaction sees it."""

    def put(self, db: Connection, version: Version, entries: Sequence[Entry]) -> None:
        """Putting the same entries again changes nothing."""

    def forget(self, revision: UUID) -> None: ...

    def holds(self, db: Connection, versions: Sequence[Version]) -> bool:
        """Whether every child of these has its vector."""

    def nearest(self, db: Connection, scope: Scope, vector: list[float], most: int) -> list[int]:
        """The keys of the children that are most like `vector`."""

    def similarities(
        self, db: Connection, keys: list[int], vector: list[float]
    ) -> dict[int, float]:
        """The cosine of each child with `vector`."""


IN_SCOPE = """
SELECT c.* FROM children c JOIN documents d ON d.id = c.document_id
WHERE d.tenant = %(tenant)s
  AND (%(collection)s::text IS NULL OR d.collection = %(collection)s)
  AND (%(document)s::uuid IS NULL OR d.id = %(document)s)
  AND (%(block_type)s::text IS NULL OR c.block_type = %(block_type)s)
"""


class PgVectors:
    """Keeps each vector in its child's row, so the two commit together."""

    def put(self, db: Connection, version: Version, entries: Sequence[Entry]) -> None:
        db.cursor().executemany(
            """UPDATE children SET embedding = %s
               WHERE document_id = %s AND id = %s AND embedding IS NULL""",
            ([str(entry.vector), version.document, entry.id] for entry in entries),
        )

    def forget(self, revision: UUID) -> None:
        """They went with their rows."""

    def holds(self, db: Connection, versions: Sequence[Version]) -> bool:
        return not db.execute(
            "SELECT 1 FROM children WHERE document_id = ANY(%s) AND embedding IS NULL LIMIT 1",
            [[version.document for version in versions]],
        ).fetchall()

    def nearest(self, db: Connection, scope: Scope, vector: list[float], most: int) -> list[int]:
        # Without this, other tenants' vectors could fill the index's first batch and hide ours.
        db.execute("SET LOCAL hnsw.iterative_scan = strict_order")
        rows = db.execute(
            f"""SELECT key FROM ({IN_SCOPE}) scope
                ORDER BY embedding <=> %(vector)s::halfvec LIMIT %(most)s""",
            scope._asdict() | {"vector": str(vector), "most": most},
        )
        return [row["key"] for row in rows]

    def similarities(
        self, db: Connection, keys: list[int], vector: list[float]
    ) -> dict[int, float]:
        rows = db.execute(
            """SELECT key, 1 - (embedding <=> %s::halfvec) AS cosine FROM children
               WHERE key = ANY(%s) AND embedding IS NOT NULL""",
            [str(vector), keys],
        )
        return {row["key"]: row["cosine"] for row in rows}
