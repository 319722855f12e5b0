"""`POST /v1/embeddings`: OpenAI's request and reply, from the model that `embed` uses."""

import asyncio
import base64
import struct
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

from pydantic import Field, PositiveInt, field_validator
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane import metrics
from doclane.errors import DoclaneError
from doclane.jobs.task import parse_object
from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_bytes
from doclane.platform.endpoints import api_route, in_thread
from doclane.pool.messages import Embed, Embeddings
from doclane.pool.parent import Pool, Supervisor
from doclane.usage import Usage
from doclane.validation import Input

MAX_BODY_BYTES = 2 * 1024 * 1024
MAX_TEXTS = 2048  # as at OpenAI
MAX_TEXT_CHARS = 100_000  # the largest chunk
MAX_REQUESTS = 128  # of one tenant at once
TEXTS_PER_TURN = 16  # so that a long list holds up a query only briefly


class _Request(Input):
    """OpenAI's fields, and `input_type` for models that tell queries from passages."""

    input: list[str] = Field(min_length=1, max_length=MAX_TEXTS, repr=False)
    model: str | None = None  # OpenAI's clients insist on one; the reply names the real one
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: PositiveInt | None = None
    user: str | None = None
    input_type: Literal["query", "passage"] = "query"

    @field_validator("input", mode="before")
    @classmethod
    def _check_texts(cls, given: object) -> list[str]:
        texts: list[Any] = given if isinstance(given, list) else [given]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError(
                "send a string or a list of strings, not tokens"
                " (in LangChain, set check_embedding_ctx_length=False)"
            )
        if not all(text.strip() and len(text) <= MAX_TEXT_CHARS for text in texts):
            raise ValueError(f"no text may be blank, or have over {MAX_TEXT_CHARS} characters")
        return texts


class _Collector(Supervisor):
    """Keeps what a child has embedded for one request."""

    def __init__(self) -> None:
        self.parts: list[Embeddings] = []

    def embedded(self, embeddings: Embeddings) -> None:
        self.parts.append(embeddings)

    def used(self, usage: Usage) -> None:
        metrics.count_usage(usage)


class EmbeddingsRoute:
    """Embeds texts in children that keep the model loaded. Requests and tenants take turns."""

    def __init__(self, pool: Pool, children: int) -> None:
        self._pool = pool
        self._threads = ThreadPoolExecutor(children, "embeddings")
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(children))
        self._requests: Counter[str] = Counter()

    def routes(self) -> list[Route]:
        return [api_route("POST", "/v1/embeddings", self.embed)]

    async def embed(self, request: Request, tenant: Tenant) -> Response:
        if self._requests[tenant.name] >= MAX_REQUESTS:
            raise DoclaneError("overloaded", "Too many requests at once. Try again shortly.")
        self._requests[tenant.name] += 1
        try:
            body = await read_bytes(request, MAX_BODY_BYTES)
            asked = _Request.parse(parse_object(body, MAX_BODY_BYTES, '{"input": "TEXT"}'))
            parts = await self._in_turns(request, tenant, asked)
            return await in_thread(lambda: JSONResponse(_reply(asked, parts)))
        finally:
            self._requests[tenant.name] -= 1

    async def _in_turns(
        self, request: Request, tenant: Tenant, asked: _Request
    ) -> list[Embeddings]:
        collector = _Collector()
        for start in range(0, len(asked.input), TEXTS_PER_TURN):
            call = Embed(asked.input[start : start + TEXTS_PER_TURN], asked.input_type == "query")
            async with self._turns[tenant.name]:
                if await request.is_disconnected():
                    raise ClientDisconnect
                await in_thread(self._run, call, collector, threads=self._threads)
            if asked.dimensions not in (None, size := len(collector.parts[-1].vectors[0])):
                detail = f"'dimensions': this model's vectors have {size}. Leave the field out."
                raise DoclaneError("invalid_task", detail)
        return collector.parts

    def _run(self, call: Embed, collector: _Collector) -> None:
        try:
            self._pool.run(call, collector)
        except DoclaneError as error:
            if error.code not in ("corrupt_file", "timeout", "out_of_memory", "worker_lost"):
                raise
            detail = (
                f"The embedding model's process was lost ({error.code}). Check"
                " DOCLANE_EMBED_MODEL, and that DOCLANE_JOB_MEMORY_MB has room for it."
            )
            raise DoclaneError("engine_unavailable", detail, error.retryable) from None


def _reply(asked: _Request, parts: list[Embeddings]) -> dict[str, Any]:
    encode = _as_base64 if asked.encoding_format == "base64" else list
    rows = [row for part in parts for row in zip(part.vectors, part.divided, strict=True)]
    tokens = sum(part.tokens for part in parts)
    return {
        "object": "list",
        "data": [
            {"object": "embedding", "index": index, "embedding": encode(vector)}
            | ({"embedded_in_parts": True} if is_divided else {})
            for index, (vector, is_divided) in enumerate(rows)
        ],
        "model": parts[0].model,
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }


def _as_base64(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
