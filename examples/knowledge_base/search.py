"""Rank children by keywords and by meaning, and return the passages that they stand in."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from .database import Connection, Pool, require_model
from .lane import Json
from .models import Models
from .queries import Queries
from .vectors import IN_SCOPE, Scope, Vectors
from .words import words

CANDIDATES = 50  # from each of the two rankings
RERANKED = 20
VECTOR_WEIGHTS = {"hybrid": 0.4, "keywords": 0.0, "vectors": 1.0}

Name = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]

# Beside white space, Python strips the separators from \x1c to \x1f.
Query = Annotated[str, Field(max_length=2000, pattern=r"[^\s\x1c-\x1f]")]


class Filters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    collection: Name | None = None
    document: UUID | None = None


class Search(Filters):
    query: Query
    block_type: Literal["text", "table", "image", "drawing", "code"] | None = None
    mode: Literal["hybrid", "keywords", "vectors"] = "hybrid"
    limit: int = Field(5, ge=1, le=CANDIDATES)
    rerank: bool = False


class Region(BaseModel):
    page: int
    bbox: tuple[float, float, float, float] | None
    sheet: str | None = None
    cell_range: str | None = None


class Match(BaseModel):
    text: str
    regions: list[Region]
    time_span: tuple[float, float] | None


class Result(BaseModel):
    document: UUID
    name: str
    block_type: str
    headings: list[str]
    text: str  # the parent, or the whole table
    regions: list[Region]
    match: Match  # its best child
    score: float
    similarity: float | None  # not known in a search by keywords
    coverage: float  # the share of the query's words that the child has, weighted by rarity


_CANDIDATES = f"""
WITH scope AS NOT MATERIALIZED ({IN_SCOPE}
), corpus AS MATERIALIZED (
    SELECT count(*)::float AS size, avg(length)::float AS mean_length FROM scope
), asked AS (
    SELECT tsvector_to_array(to_tsvector('english', %(words)s)) AS terms
), hits AS MATERIALIZED (
    SELECT term, key, count, length FROM terms JOIN scope ON key = child
    WHERE term = ANY((SELECT terms FROM asked)::text[])
), rarity AS MATERIALIZED (
    SELECT term, ln(1 + (size - count(key) + 0.5) / (count(key) + 0.5)) AS weight
    FROM corpus, unnest((SELECT terms FROM asked)) term LEFT JOIN hits USING (term)
    GROUP BY term, size
), by_words AS MATERIALIZED (  -- BM25, with k1 = 1.2 and b = 0.75
    SELECT key, sum(weight * count * 2.2 / (count + 0.3 + 0.9 * length / mean_length)) AS bm25,
           sum(weight) / (SELECT sum(weight) FROM rarity) AS coverage
    FROM hits JOIN rarity USING (term), corpus GROUP BY key
)
SELECT key, document_id, passage_id, coalesce(bm25, 0) AS bm25, coalesce(coverage, 0) AS coverage
FROM ((SELECT key FROM by_words ORDER BY bm25 DESC, key LIMIT %(candidates)s)
      UNION SELECT unnest(%(nearest)s::bigint[])) found
JOIN children USING (key) LEFT JOIN by_words USING (key) ORDER BY key
"""

_RESULTS = """
SELECT key, d.id AS document, d.name, c.block_type, c.headings, p.text, p.regions,
       jsonb_build_object('text', c.text, 'regions', c.regions, 'time_span', c.time_span) AS match
FROM children c JOIN documents d ON d.id = c.document_id
JOIN passages p ON (p.document_id, p.id) = (c.document_id, c.passage_id)
WHERE key = ANY(%s)
"""


def search(
    pool: Pool, vectors: Vectors, queries: Queries, models: Models, tenant: str, request: Search
) -> list[Result]:
    asked = None if request.mode == "keywords" else queries.embed(request.query)
    scope = Scope(tenant, request.collection, request.document, request.block_type)
    most = max(request.limit, RERANKED) if request.rerank else request.limit
    with pool.connection() as db:
        # One snapshot, which sees each document wholly before or wholly after a re-index.
        db.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off")
        if asked:
            require_model(db, asked.model)
        found = _candidates(db, vectors, scope, request.query, asked.vector if asked else None)
        best = _best_of_each_passage(found, VECTOR_WEIGHTS[request.mode])[:most]
        rows = {row["key"]: row for row in db.execute(_RESULTS, [[one["key"] for one in best]])}
    results = [Result(**one | rows[one["key"]]) for one in best]
    if request.rerank and results:
        scores = models.rerank(request.query, [result.match.text for result in results])
        for result, score in zip(results, scores, strict=True):
            result.score = score
        results.sort(key=lambda result: -result.score)
    return results[: request.limit]


def _candidates(
    db: Connection, vectors: Vectors, scope: Scope, query: str, vector: list[float] | None
) -> list[Json]:
    """The best children by either measure, each with both."""
    values = scope._asdict() | {
        "words": " ".join(words(query)),
        "nearest": vectors.nearest(db, scope, vector, CANDIDATES) if vector else [],
        "candidates": CANDIDATES,
    }
    found = db.execute(_CANDIDATES, values).fetchall()
    cosines = vectors.similarities(db, [one["key"] for one in found], vector) if vector else {}
    return [one | {"similarity": cosines.get(one["key"])} for one in found]


def _best_of_each_passage(found: list[Json], weight: float) -> list[Json]:
    """Scores are summed, since fusing ranks does worse in Chinese than keywords alone."""
    top_bm25 = max([1e-9, *(one["bm25"] for one in found)])
    cosines = [one["similarity"] for one in found if one["similarity"] is not None] or [0]
    least, spread = min(cosines), max(max(cosines) - min(cosines), 1e-9)
    for one in found:
        by_meaning = 0 if one["similarity"] is None else (one["similarity"] - least) / spread
        one["score"] = (1 - weight) * one["bm25"] / top_bm25 + weight * by_meaning
    best: dict[tuple[UUID, str], Json] = {}
    for one in sorted(found, key=lambda one: -one["score"]):
        best.setdefault((one["document_id"], one["passage_id"]), one)
    return list(best.values())
