"""An OpenAI-compatible chat endpoint, for language and vision models."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

from doclane.engines.dialect import Dialect
from doclane.engines.endpoint import ContentRefused, Endpoint, RequestRefused, TransientError
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

Message = dict[str, Any]

_REASONING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
_REASONING_END = "</think>"

# Any other finish_reason, such as vLLM's "abort", means that the server gave up half way.
_WHOLE = {
    "stop",
    "stop_sequence",
    "eos",
    "eos_token",
    "end_turn",
    "normal",
    "complete",
    "completed",
}
_OUT_OF_TOKENS = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_FILTERED = {"content_filter", "sensitive", "safety", "refusal", "recitation"}

_dialects: dict[tuple[str, str | None], Dialect] = {}  # by URL and model


class Reply(NamedTuple):
    """A model's answer, and whether the token limit cut it short."""

    text: str  # empty if the server sent no usable message
    truncated: bool
    filtered: bool = False  # by the provider's moderation


class Chat(Protocol):
    """What a chat model must be able to do."""

    def complete(
        self, messages: list[Message], max_tokens: int, schema: dict[str, Any] | None = None
    ) -> Reply:
        """`schema` asks for JSON of that shape; the caller still validates what comes back."""


@dataclass(frozen=True)
class OpenAIChat:
    """A chat model behind an OpenAI-compatible endpoint."""

    endpoint: Endpoint
    model: str | None
    extra: Mapping[str, Any] = field(default_factory=dict)  # None leaves a field out

    def complete(
        self, messages: list[Message], max_tokens: int, schema: dict[str, Any] | None = None
    ) -> Reply:
        """Servers differ in the parameters that they take, and name the one that they refuse."""
        server = (self.endpoint.url, self.model)
        dialect = known = _dialects.get(server, Dialect())
        while True:
            ours = self._unless_set(dialect.parameters(max_tokens, schema))
            fields = {"messages": messages, "model": self.model, **ours, **self.extra}
            body = {name: value for name, value in fields.items() if value is not None}
            try:
                reply: Reply = self.endpoint.post(
                    "/chat/completions", body, partial(_read, messages)
                )
            except RequestRefused as refusal:
                is_moderated = isinstance(refusal, ContentRefused)
                if is_moderated or not (other := dialect.after_refusal(refusal.detail, ours)):
                    raise
                dialect = other
            else:
                if dialect.lasting and dialect != known:
                    _dialects[server] = dialect
                return reply

    def _unless_set(self, parameters: dict[str, Any]) -> dict[str, Any]:
        taken = set(self.extra)
        if "max_completion_tokens" in taken:
            taken.add("max_tokens")
        return {name: value for name, value in parameters.items() if name not in taken}


def _read(messages: list[Message], answer: Any) -> Reply:
    try:
        choice = answer["choices"][0]
        ending = str(choice.get("finish_reason") or "stop").lower()
        if ending in _FILTERED:
            return Reply("", truncated=False, filtered=True)
        if ending not in _WHOLE and ending not in _OUT_OF_TOKENS:
            raise TransientError(f"broke off its reply ({ending[:40]})")
        text = _REASONING.sub("", choice["message"]["content"] or "")
    except (LookupError, TypeError, AttributeError):
        return Reply("", truncated=False)
    if _REASONING_END in text and _REASONING_END not in str(messages):
        text = text.partition(_REASONING_END)[2]  # some templates put <think> in the prompt
    return Reply(text.strip(), ending in _OUT_OF_TOKENS)


def language_model(settings: EngineSettings) -> Chat:
    if not settings.llm_url:
        raise DoclaneError(
            "engine_unavailable",
            "This needs a language model. Set DOCLANE_LLM_URL to an OpenAI-compatible endpoint,"
            " with DOCLANE_LLM_MODEL and DOCLANE_LLM_KEY if it asks for them.",
        )
    endpoint = Endpoint("LLM", settings.llm_url, settings.llm_key, settings.engine_seconds)
    return OpenAIChat(endpoint, settings.llm_model, settings.llm_extra)
