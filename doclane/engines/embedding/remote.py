"""An OpenAI-compatible embeddings endpoint, whose limit on length has to be found out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doclane.engines.embedding.base import Embedded, Vectors, halves, mean_of, normalized
from doclane.engines.endpoint import Endpoint, RequestRefused
from doclane.errors import DoclaneError

TRIES = 3
ALWAYS_FITS_CHARS = 64

# Some servers cut a long text and say nothing. Words added past the cut change no vector.
PROBE = "\nZebras juggle 47 purple volcanoes on Neptune."
UNCHANGED_DISTANCE = 2e-3


@dataclass
class RemoteEmbedder:
    """Embeds texts through an OpenAI-compatible endpoint."""

    endpoint: Endpoint
    model: str | None
    concurrency: int
    _dimension: int = field(default=0, init=False)  # of the first good reply

    @property
    def name(self) -> str:
        return self.model or "default"

    def embed(self, texts: Sequence[str], query: bool = False) -> Embedded:
        try:
            vectors = self._request(texts)
        except RequestRefused:
            if len(texts) > 1:
                return self._in_two_batches(texts)
            if len(texts[0]) <= ALWAYS_FITS_CHARS:
                raise  # then its length is not the cause
            return Embedded(self._in_parts(texts[0])[np.newaxis], np.ones(1, np.bool_))
        divided = np.zeros(len(texts), np.bool_)
        for index in self._cut_short(texts, vectors):
            vectors[index], divided[index] = self._in_parts(texts[index]), True
        return Embedded(vectors, divided)

    def _in_two_batches(self, texts: Sequence[str]) -> Embedded:
        middle = len(texts) // 2
        vectors, divided = zip(self.embed(texts[:middle]), self.embed(texts[middle:]), strict=True)
        return Embedded(np.concatenate(vectors), np.concatenate(divided))

    def _in_parts(self, text: str) -> Vectors:
        parts = halves(text)
        return mean_of(self.embed(parts).vectors, parts)

    def _cut_short(self, texts: Sequence[str], vectors: Vectors) -> list[int]:
        """The longest texts are tested, and the rest only if one of those was cut."""

        def unchanged(indexes: list[int]) -> list[int]:
            probed = self._request([texts[index] + PROBE for index in indexes])
            distances = np.linalg.norm(probed - vectors[indexes], axis=1)
            return [i for i, d in zip(indexes, distances, strict=True) if d < UNCHANGED_DISTANCE]

        long = [index for index, text in enumerate(texts) if len(text) > ALWAYS_FITS_CHARS]
        if not long:
            return []
        most_chars = max(long, key=lambda index: len(texts[index]))
        most_bytes = max(long, key=lambda index: len(texts[index].encode()))
        try:
            return unchanged(long) if unchanged(sorted({most_chars, most_bytes})) else []
        except RequestRefused:
            return []  # a server that refuses long texts does not cut them

    def _request(self, texts: Sequence[str]) -> Vectors:
        body: dict[str, Any] = {"input": list(texts), "encoding_format": "float"}
        if self.model:
            body["model"] = self.model
        for _ in range(TRIES):
            vectors = _read(self.endpoint.post("/embeddings", body), len(texts))
            if vectors is not None and self._dimension in (0, vectors.shape[1]):
                self._dimension = vectors.shape[1]
                return vectors
        raise DoclaneError(
            "engine_unavailable",
            "DOCLANE_EMBED_URL did not give a usable vector of one size for each text in"
            f" {TRIES} tries. Check that it is an OpenAI-compatible embeddings endpoint, and"
            " DOCLANE_EMBED_MODEL.",
        )


def _read(answer: Any, count: int) -> Vectors | None:
    try:
        rows = {row.get("index", at): row["embedding"] for at, row in enumerate(answer["data"])}
        vectors = np.array([rows[index] for index in range(count)], np.float32)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    is_whole = len(rows) == count and vectors.ndim == 2 and np.isfinite(vectors).all()
    return normalized(vectors) if is_whole and vectors.any(axis=1).all() else None
