"""An OpenAI-compatible chat endpoint, for language and vision models."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from doclane.engines.endpoint import Endpoint, RequestRefused
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

Message = dict[str, Any]

_REASONING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)
_REASONING_END = "</think>"


class Reply(NamedTuple):
    """A model's answer, and whether the token limit cut it short."""

    text: str  # empty if the server sent no usable message
    truncated: bool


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

    def complete(
        self, messages: list[Message], max_tokens: int, schema: dict[str, Any] | None = None
    ) -> Reply:
        body: dict[str, Any] = {"messages": messages, "max_tokens": max_tokens, "temperature": 0}
        if self.model:
            body["model"] = self.model
        if schema:
            json_schema = {"name": "reply", "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        answer = self._post(body)
        try:
            choice = answer["choices"][0]
            ending = choice.get("finish_reason")
            text = _REASONING.sub("", choice["message"]["content"] or "")
        except (LookupError, TypeError, AttributeError):
            return Reply("", truncated=False)
        if _REASONING_END in text and _REASONING_END not in str(messages):
            text = text.partition(_REASONING_END)[2]  # some templates put <think> in the prompt
        return Reply("" if ending == "content_filter" else text.strip(), ending == "length")

    def _post(self, body: dict[str, Any]) -> Any:
        """Servers differ in the parameters that they take, and name the one that they refuse."""
        try:
            return self.endpoint.post("/chat/completions", body)
        except RequestRefused as refusal:
            said = refusal.detail
            if "max_tokens" in body and "max_completion_tokens" in said:
                body["max_completion_tokens"] = body.pop("max_tokens")
            elif "response_format" in body and re.search("response_format|json_schema", said):
                del body["response_format"]
            elif "temperature" in body and "temperature" in said:
                del body["temperature"]
            else:
                raise
        return self._post(body)


def language_model(settings: EngineSettings) -> Chat:
    if not settings.llm_url:
        raise DoclaneError(
            "engine_unavailable",
            "This needs a language model. Set DOCLANE_LLM_URL to an OpenAI-compatible endpoint,"
            " with DOCLANE_LLM_MODEL and DOCLANE_LLM_KEY if it asks for them.",
        )
    endpoint = Endpoint("LLM", settings.llm_url, settings.llm_key, settings.engine_seconds)
    return OpenAIChat(endpoint, settings.llm_model)
