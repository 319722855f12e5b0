"""Embed a few texts in a pool child, which keeps the model loaded between calls."""

from functools import cache

from doclane.engines.embedding import Embedder, embedder
from doclane.engines.embedding.local import LocalEmbedder
from doclane.operations.embed import DECIMALS
from doclane.pool.messages import Embed, Embeddings
from doclane.settings import EngineSettings
from doclane.usage import peek_count


@cache
def _model() -> Embedder:
    return embedder(EngineSettings.read())


def embed_texts(call: Embed) -> Embeddings:
    model = _model()
    vectors, divided = model.embed(call.texts, call.query)
    rounded = vectors.astype(float).round(DECIMALS)
    tokens = peek_count().input_tokens  # as an endpoint has reported them
    if isinstance(model, LocalEmbedder):
        tokens = sum(map(model.count_tokens, call.texts))
    return Embeddings(model.name, rounded.tolist(), divided.tolist(), tokens)
