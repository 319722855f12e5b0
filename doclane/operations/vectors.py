"""Embed many texts in batches that are kept for a resume."""

import hashlib
import io
from collections.abc import Sequence
from functools import partial

import numpy as np
import orjson

from doclane.engines.embedding import Embedded, Embedder
from doclane.errors import DoclaneError
from doclane.parallel import parallel_map
from doclane.progress import Progress

BATCH = 32


def embed_all(
    model: Embedder, texts: Sequence[str], progress: Progress, *, stage: str, query: bool = False
) -> Embedded:
    if not texts:
        return Embedded(np.zeros((0, 0), np.float32), np.zeros(0, np.bool_))
    batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]

    def embed(batch: Sequence[str]) -> Embedded:
        if len(batches) == 1:  # nothing to resume, and a search saves two requests to the store
            return model.embed(batch, query)
        key = f"vectors/{hashlib.sha256(orjson.dumps([model.name, query, batch])).hexdigest()}"
        if stored := progress.load(key):
            return Embedded(**np.load(io.BytesIO(stored)))
        embedded = model.embed(batch, query)
        np.savez(buffer := io.BytesIO(), vectors=embedded.vectors, divided=embedded.divided)
        progress.save(key, buffer.getvalue())
        return embedded

    done = parallel_map(embed, batches, model.concurrency, partial(progress.report, stage))
    if len({batch.vectors.shape[1] for batch in done}) > 1:
        raise DoclaneError(
            "engine_unavailable",
            "The embedding model changed its dimension during the job."
            " Set DOCLANE_EMBED_MODEL to the one model that should be used.",
        )
    vectors, divided = zip(*done, strict=True)
    return Embedded(np.concatenate(vectors), np.concatenate(divided))
