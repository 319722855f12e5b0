"""Make the index hold exactly one upload's results. None of it shows until the caller commits."""

import logging
from itertools import chain
from uuid import UUID

import psycopg
from psycopg.types.json import Jsonb

from .database import Connection, require_model
from .lane import Json, Lane
from .vectors import Entry, Vectors, Version
from .words import words

log = logging.getLogger(__name__)

CHUNKS_SCHEMA = 1
VECTORS_AT_ONCE = 500


class Unindexable(Exception):
    """Trying again would not help."""


def index(db: Connection, lane: Lane, vectors: Vectors, version: Version, job: str) -> None:
    document, outputs = version.document, lane.outputs(job)
    ids = _put_chunks(db, lane, vectors, version, job)
    db.execute("DELETE FROM children WHERE document_id = %s AND id <> ALL(%s)", [document, ids])
    db.execute("DELETE FROM passages WHERE document_id = %s AND id <> ALL(%s)", [document, ids])
    db.execute("DELETE FROM shapes WHERE document_id = %s", [document])
    if "geometry.geojson" in outputs:
        _put_shapes(db, document, lane.read(job, "geometry.geojson"))
    db.execute(  # not at once: a search that began before this commit still reads its vectors
        """INSERT INTO trash SELECT indexed_revision, clock_timestamp() + interval '5 seconds'
           FROM documents WHERE id = %s AND indexed_revision IS NOT NULL ON CONFLICT DO NOTHING""",
        [document],
    )
    db.execute(
        """UPDATE documents
           SET indexed_revision = %s, results = %s, times_indexed = times_indexed + 1
           WHERE id = %s""",
        [version.revision, outputs["chunks.jsonl"].removesuffix("chunks.jsonl"), document],
    )


def _put_chunks(
    db: Connection, lane: Lane, vectors: Vectors, version: Version, job: str
) -> list[str]:
    """Returns their ids."""
    ids, models, entries = [], set(), []
    with db.pipeline():
        for chunk in chain(lane.lines(job, "tables.jsonl"), lane.lines(job, "chunks.jsonl")):
            if chunk["schema"] != CHUNKS_SCHEMA:
                raise Unindexable(f"This release cannot read chunks of schema {chunk['schema']}.")
            ids.append(chunk["id"])
            if chunk.get("kind") != "child":
                _put_passage(db, version.document, chunk)
                continue
            if chunk["model"] not in models:
                require_model(db, chunk["model"])
                models.add(chunk["model"])
            _put_child(db, version.document, chunk)
            entries.append(Entry(chunk["id"], chunk["block_type"], chunk["vector"]))
            if len(entries) == VECTORS_AT_ONCE:
                vectors.put(db, version, entries)
                entries = []
        if entries:
            vectors.put(db, version, entries)
    return ids


def _put_passage(db: Connection, document: UUID, passage: Json) -> None:
    db.execute(
        """INSERT INTO passages AS p VALUES (%s, %s, %s, %s)
           ON CONFLICT (document_id, id) DO UPDATE SET regions = excluded.regions
           WHERE p.regions <> excluded.regions""",
        [document, passage["id"], passage["text"], Jsonb(passage["regions"])],
    )


def _put_child(db: Connection, document: UUID, child: Json) -> None:
    """An id stands for a text, so a known child keeps its row and terms, and can only move."""
    found = words(child["text"])
    values = child | {
        "document": document,
        "passage": child.get("table") or child["parent"],
        "regions": Jsonb(child["regions"]),
        "time_span": Jsonb(child.get("time_span")),
        "words": " ".join(found),
        "length": len(found),
    }
    db.execute(
        """UPDATE children
           SET (passage_id, regions, time_span) = (%(passage)s, %(regions)s, %(time_span)s)
           WHERE document_id = %(document)s AND id = %(id)s
             AND (passage_id, regions, time_span) <> (%(passage)s, %(regions)s, %(time_span)s)""",
        values,
    )
    db.execute(
        """WITH added AS (
               INSERT INTO children VALUES (
                   DEFAULT, %(document)s, %(id)s, %(passage)s, %(block_type)s, %(length)s,
                   %(headings)s, %(regions)s, %(time_span)s, %(text)s)
               ON CONFLICT (document_id, id) DO NOTHING RETURNING key)
           INSERT INTO terms SELECT lexeme, key, cardinality(positions)
           FROM added, unnest(to_tsvector('english', %(words)s))""",
        values,
    )


def _put_shapes(db: Connection, document: UUID, geometry: Json) -> None:
    db.cursor().executemany(
        "INSERT INTO shapes VALUES (%s, %s, ST_SetSRID(ST_GeomFromGeoJSON(%s), 0))",
        (
            [document, Jsonb(feature["properties"]), Jsonb(feature["geometry"])]
            for feature in geometry["features"]
        ),
    )
    if "crs" not in geometry:
        return
    srid = int(geometry["crs"]["properties"]["name"].rpartition(":")[2])
    try:
        with db.transaction():
            db.execute(
                """UPDATE shapes SET on_earth = ST_Transform(ST_SetSRID(drawn, %s), 4326)
                   WHERE document_id = %s""",
                [srid, document],
            )
    except psycopg.InternalError as error:  # it can still be found by its own coordinates
        log.warning("Document %s cannot be placed by EPSG:%s: %s", document, srid, error)
