"""Vectors in Milvus, which shares no transaction with PostgreSQL.

So it may hold vectors of an upload that was never committed, or is replaced or deleted. Each hit
is checked against PostgreSQL, and such vectors go when their upload leaves the trash.
"""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any
from uuid import UUID

from grpc import RpcError
from pymilvus import DataType, MilvusClient, MilvusException

from .database import Connection
from .lane import Json
from .models import Unavailable
from .settings import Settings
from .vectors import Entry, Scope, Version

SECONDS = 30


class MilvusVectors:
    """One Milvus collection for all tenants, with a row for each child of each upload."""

    def __init__(self, settings: Settings, dimension: int) -> None:
        token = settings.milvus_token.get_secret_value() if settings.milvus_token else ""
        self._client = MilvusClient(settings.milvus_url, token=token, timeout=SECONDS)
        self._name = settings.milvus_collection
        if not self._call("has_collection"):
            self._create(dimension)
        self._call("load_collection")

    def put(self, db: Connection, version: Version, entries: Sequence[Entry]) -> None:
        shared = {field: _label(value) for field, value in version._asdict().items()}
        rows = [
            shared
            | {
                "id": f"{version.revision}/{entry.id}",
                "block_type": _label(entry.block_type),
                "vector": entry.vector,
            }
            for entry in entries
        ]
        self._call("upsert", data=rows)

    def forget(self, revision: UUID) -> None:
        self._call("delete", filter=f'revision == "{revision}"')

    def holds(self, db: Connection, versions: Sequence[Version]) -> bool:
        [wanted] = db.execute(
            "SELECT count(*) FROM children WHERE document_id = ANY(%s)",
            [[version.document for version in versions]],
        )
        revisions = json.dumps([str(version.revision) for version in versions])
        [held] = self._call("query", filter=f"revision in {revisions}", output_fields=["count(*)"])
        return bool(held["count(*)"] >= wanted["count"])

    def nearest(self, db: Connection, scope: Scope, vector: list[float], most: int) -> list[int]:
        wanted = [f'{name} == "{_label(v)}"' for name, v in scope._asdict().items() if v]
        while True:
            hits = self._search(vector, " and ".join(wanted), most, ["document"])
            ids = [hit["id"].split("/") for hit in hits]
            rows = db.execute(
                """SELECT key, hit.revision
                   FROM unnest(%s::uuid[], %s::uuid[], %s::text[]) hit (document, revision, id)
                   LEFT JOIN documents d
                          ON (d.id, d.indexed_revision) = (hit.document, hit.revision)
                   LEFT JOIN children c ON (c.document_id, c.id) = (d.id, hit.id)""",
                [
                    [hit["entity"]["document"] for hit in hits],
                    [revision for revision, _ in ids],
                    [child for _, child in ids],
                ],
            ).fetchall()
            if not (unseen := {str(row["revision"]) for row in rows if row["key"] is None}):
                return [row["key"] for row in rows]
            wanted.append(f"revision not in {json.dumps(sorted(unseen))}")  # they took up places

    def similarities(
        self, db: Connection, keys: list[int], vector: list[float]
    ) -> dict[int, float]:
        rows = db.execute(
            """SELECT key, d.indexed_revision || '/' || c.id AS id
               FROM children c JOIN documents d ON d.id = c.document_id WHERE key = ANY(%s)""",
            [keys],
        )
        if not (key_of := {row["id"]: row["key"] for row in rows}):
            return {}
        hits = self._search(vector, f"id in {json.dumps(list(key_of))}", len(key_of), [])
        return {key_of[hit["id"]]: hit["distance"] for hit in hits}

    def _search(self, vector: list[float], where: str, most: int, fields: list[str]) -> list[Json]:
        [hits] = self._call("search", data=[vector], filter=where, limit=most, output_fields=fields)
        return list(hits)

    def _create(self, dimension: int) -> None:
        schema = self._client.create_schema()
        schema.add_field("id", DataType.VARCHAR, max_length=128, is_primary=True)
        for field in (*Version._fields, "block_type"):
            schema.add_field(field, DataType.VARCHAR, max_length=64)
        schema.add_field("vector", DataType.FLOAT_VECTOR, dim=dimension)
        indexes = self._client.prepare_index_params()
        # Doclane's vectors have length 1, so the inner product is the cosine.
        indexes.add_index("vector", index_type="AUTOINDEX", metric_type="IP")
        # Strong, so that what PostgreSQL has committed is already found here.
        self._call(
            "create_collection", schema=schema, index_params=indexes, consistency_level="Strong"
        )

    def _call(self, method: str, **arguments: Any) -> Any:
        try:
            return getattr(self._client, method)(self._name, timeout=SECONDS, **arguments)
        except (MilvusException, RpcError) as error:
            detail = f"KB_MILVUS_URL failed to {method} ({type(error).__name__}). See its log."
            raise Unavailable(detail) from error


def _label(value: UUID | str) -> str:
    """Names are hashed, so that nothing a user wrote becomes part of a filter's syntax."""
    return str(value) if isinstance(value, UUID) else sha256(value.encode()).hexdigest()
