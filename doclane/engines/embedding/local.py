"""A sentence encoder on onnxruntime."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from doclane.engines.embedding.base import Embedded, Vectors, halves, mean_of, normalized
from doclane.engines.embedding.counting import open_tokenizer
from doclane.engines.embedding.files import model_files
from doclane.engines.onnx import open_session
from doclane.errors import DoclaneError

BATCH_TOKENS = 1024
MOST_PADDING = 1.1  # a batch's longest text against its shortest


@lru_cache(maxsize=1)
def local_embedder(name: str) -> "LocalEmbedder":
    """Fetches the model if need be. `name` is a Hugging Face name or a folder."""
    try:
        return LocalEmbedder(name)
    except DoclaneError as error:
        cure = "DOCLANE_EMBED_MODEL chooses another model, and DOCLANE_EMBED_URL an endpoint."
        raise DoclaneError(error.code, f"{error.detail} {cure}", error.retryable) from error


class LocalEmbedder:
    """Embeds texts with a model on this machine."""

    concurrency = 1

    def __init__(self, name: str) -> None:
        self._files = model_files(name)
        self._tokenizer = open_tokenizer(self._files.folder)
        with self._files.graph() as graph:
            self._session = open_session(graph)
        self.name = Path(name).name if Path(name).expanduser().is_absolute() else name

    def embed(self, texts: Sequence[str], query: bool = False) -> Embedded:
        prefix = self._files.query_prefix if query else self._files.passage_prefix
        parts = [dict(self._fitting_parts(prefix, text)) for text in texts]
        vectors = self._encode({part: ids for some in parts for part, ids in some.items()})
        means = [mean_of(np.stack([vectors[part] for part in some]), list(some)) for some in parts]
        divided = [text not in some for text, some in zip(texts, parts, strict=True)]
        return Embedded(np.stack(means), np.array(divided))

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text).ids)

    def _fitting_parts(self, prefix: str, text: str) -> Iterator[tuple[str, list[int]]]:
        ids = self._tokenizer.encode(prefix + text).ids
        if len(ids) <= self._files.max_tokens or len(text) < 2:
            yield text, ids
        else:
            for half in halves(text):
                yield from self._fitting_parts(prefix, half)

    def _encode(self, ids: dict[str, list[int]]) -> dict[str, Vectors]:
        """Batch texts of similar length, since padding costs as much as text."""
        batches: list[list[str]] = []
        for text in sorted(ids, key=lambda text: len(ids[text])):
            length, last = len(ids[text]), batches[-1] if batches else []
            is_alike = last and length <= len(ids[last[0]]) * MOST_PADDING
            if is_alike and (len(last) + 1) * length <= BATCH_TOKENS:
                last.append(text)
            else:
                batches.append([text])
        return {
            text: vector
            for batch in batches
            for text, vector in zip(batch, self._run([ids[text] for text in batch]), strict=True)
        }

    def _run(self, batch: list[list[int]]) -> Vectors:
        lengths = np.array([len(ids) for ids in batch])
        mask = np.arange(lengths.max()) < lengths[:, np.newaxis]
        tokens = np.zeros(mask.shape, np.int64)
        tokens[mask] = np.concatenate(batch)
        inputs = {
            "input_ids": tokens,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(tokens),
        }
        wanted = {given.name for given in self._session.get_inputs()}
        if not wanted <= inputs.keys():
            raise DoclaneError(
                "engine_unavailable",
                f"'{self.name}' is not a sentence encoder. Change DOCLANE_EMBED_MODEL.",
            )
        states = self._session.run(None, {name: inputs[name] for name in wanted})[0]
        if states.ndim == 2:  # the graph has pooled them
            return normalized(states)
        if self._files.pooling == "mean":
            return normalized((states * mask[:, :, np.newaxis]).sum(axis=1))
        chosen = 0 if self._files.pooling == "first" else lengths - 1
        return normalized(states[np.arange(len(batch)), chosen])
