"""Vectors from `/v1/embeddings`: the model that Doclane embeds the documents with, and no job."""

from typing import NamedTuple

import httpx

from .lane import Json, connect
from .models import Unavailable
from .settings import Settings

QUERY_SECONDS = 30


class Embedding(NamedTuple):
    """A vector, and the name of the model that it is from."""

    model: str
    vector: list[float]


class Queries:
    """Embeds text that someone waits for. It never stands in a queue behind uploads."""

    def __init__(self, settings: Settings) -> None:
        self._http = connect(settings)

    def embed(self, query: str, seconds: float | None = QUERY_SECONDS) -> Embedding:
        return self._ask({"input": query}, seconds)[0]

    def embed_passages(self, texts: list[str]) -> list[Embedding]:
        return self._ask({"input": texts, "input_type": "passage"}, None)

    def _ask(self, body: Json, seconds: float | None) -> list[Embedding]:
        try:
            response = self._http.post("/v1/embeddings", json=body, timeout=seconds)
            reply = response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise Unavailable(f"KB_DOCLANE_URL gave no usable answer ({error!r}).") from error
        if not response.is_success:
            raise Unavailable(f"Doclane could not embed the text: {reply.get('detail')}")
        return [Embedding(reply["model"], row["embedding"]) for row in reply["data"]]
