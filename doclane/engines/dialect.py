"""Which parameters a chat server takes, as learnt from its refusals."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

LEAST_REPLY_TOKENS = 256

_NAMES_THE_LIMIT = re.compile(
    r"max[_ ]?(completion|new|output)?[_ ]?tokens|(output|completion) tokens|the completion"
)
_NUMBER = re.compile(r"(?<![\w-])\d{3,7}(?![\w-])")  # not part of an id or a model's name
_STATUSES = (400, 413, 422)


@dataclass(frozen=True, slots=True)
class Dialect:
    """The form of request that one model at one server accepts."""

    limit_name: str = "max_tokens"
    most_tokens: int | None = None
    takes_temperature: bool = True
    takes_schema: bool = True
    lasting: bool = True  # False once it is fitted to one request's length or schema

    def parameters(self, max_tokens: int, schema: dict[str, Any] | None) -> dict[str, Any]:
        chosen: dict[str, Any] = {self.limit_name: min(max_tokens, self.most_tokens or max_tokens)}
        if self.takes_temperature:
            chosen["temperature"] = 0
        if schema and self.takes_schema:
            json_schema = {"name": "reply", "schema": schema}
            chosen["response_format"] = {"type": "json_schema", "json_schema": json_schema}
        return chosen

    def after_refusal(self, said: str, sent: dict[str, Any]) -> Self | None:
        """What to try next, if the refusal names one of the parameters that were sent."""
        said = said.lower()
        wants_new_name = "max_completion_tokens" in said and "too large" not in said
        if "max_tokens" in sent and wants_new_name:
            return replace(self, limit_name="max_completion_tokens")
        if "response_format" in sent and re.search("response_format|json_schema", said):
            lasting = self.lasting and "invalid schema" not in said
            return replace(self, takes_schema=False, lasting=lasting)
        if "temperature" in sent and "temperature" in said:
            return replace(self, takes_temperature=False)
        if self.limit_name in sent and _NAMES_THE_LIMIT.search(said):
            return self._with_fewer_tokens(said, sent[self.limit_name])
        return None

    def _with_fewer_tokens(self, said: str, asked: int) -> Self | None:
        if asked // 2 < LEAST_REPLY_TOKENS:
            return None
        if re.search("context|input", said):  # the prompt's length is part of the sum
            return replace(self, most_tokens=asked // 2, lasting=False)
        named = (int(number) for number in _NUMBER.findall(said))
        caps = [n for n in named if LEAST_REPLY_TOKENS <= n < asked and n not in _STATUSES]
        return replace(self, most_tokens=max(caps, default=asked // 2))
