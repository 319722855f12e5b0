"""JSON over HTTP to a model server, with retries for transient failures."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx
from pydantic import SecretStr
from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception_type,
    wait_exponential,
    wait_random,
)

from doclane import usage
from doclane.errors import DoclaneError
from doclane.retry_after import retry_after_seconds

TRIES = 5
LIMITED_TRIES = 12  # after a 429: their pauses outlast a limit of requests a minute
LONGEST_WAIT_SECONDS = 60
PASSING_STATUSES = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})
REFUSING_STATUSES = frozenset({400, 413, 422})

# As llama.cpp and Ollama say it with a 500, and OpenAI with a 429.
_TOO_LONG = re.compile(
    r"too large to process|larger than the max context|exceeds the (\w+ )?context"
    r"|request too large for",
    re.IGNORECASE,
)
# As DashScope, DeepSeek, Azure, OpenAI, Moonshot, Volcengine, OpenRouter and Zhipu say it.
_MODERATED = re.compile(
    r"data_?inspection_?failed|content exists risk|content_filter|content_policy_violation"
    r'|SensitiveContentDetected|requires moderation|"code": ?"1301"',
    re.IGNORECASE,
)

_backoff = wait_exponential(multiplier=0.25, max=15) + wait_random(0, 0.25)
_answers: Counter[str] = Counter()  # by URL


class RequestRefused(DoclaneError):
    """The server works but will not take this request, for instance because it is too long."""


class ContentRefused(RequestRefused):
    """The provider's moderation will not take this text, or the reply to it."""


class TransientError(Exception):
    """A failure that is worth a retry."""

    def __init__(self, reason: str, retry_after: float | None = None, tries: int = TRIES) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.tries = tries


class _Patience:
    """Says when to stop trying. A rate limit is waited out for as long as others get through."""

    def __init__(self, url: str) -> None:
        self._url, self._answers, self._failures = url, _answers[url], 0

    def __call__(self, state: RetryCallState) -> bool:
        tries = _fault(state).tries
        if tries == LIMITED_TRIES and _answers[self._url] > self._answers:
            self._answers, self._failures = _answers[self._url], 0
        self._failures += 1
        return self._failures >= tries


@dataclass(frozen=True)
class Endpoint:
    """Posts JSON to a model server, and retries transient failures."""

    setting: str  # the settings' stem, such as "LLM", for messages
    url: str
    key: SecretStr | None = field(default=None, repr=False)
    seconds: float = 120

    def post(
        self, path: str, body: dict[str, Any], read: Callable[[Any], Any] = lambda answer: answer
    ) -> Any:
        """What `read` makes of the decoded reply; it may raise `TransientError`.

        The URL may be the API's base or may already end in `path`.
        """
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=_Patience(self.url),
            wait=_wait,
            reraise=True,
        )
        try:
            result = retrying(lambda: read(self._post_once(path, body)))
        except TransientError as fault:
            detail = self._explain(str(fault))
            if fault.tries == LIMITED_TRIES:
                cure = "Check the account's quota, or lower DOCLANE_ENGINE_CONCURRENCY."
                detail = f"DOCLANE_{self.setting}_URL {fault}. {cure}"
            raise DoclaneError("engine_unavailable", detail, True) from None
        _answers[self.url] += 1
        return result

    def _post_once(self, path: str, body: dict[str, Any]) -> Any:
        base, mark, query = self.url.strip().partition("?")  # Azure names its version in a query
        url = base.rstrip("/").removesuffix(path) + path + mark + query
        key = self._plain_key()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            response = _client().post(url, json=body, headers=headers, timeout=self.seconds)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise DoclaneError("engine_unavailable", self._explain("is not a URL")) from None
        except httpx.ReadTimeout:
            raise TransientError(
                f"did not answer in {self.seconds:g} s. If it is only slow, raise"
                " DOCLANE_ENGINE_SECONDS or lower DOCLANE_ENGINE_CONCURRENCY"
            ) from None
        except httpx.HTTPError as error:
            raise TransientError(f"did not answer ({type(error).__name__})") from None
        if not response.is_success:
            raise self._failure(response, key)
        try:
            answer = response.json()
        except ValueError:
            raise TransientError("did not answer with JSON") from None
        _count_tokens(answer)
        return answer

    def _failure(self, response: httpx.Response, key: str) -> Exception:
        """With the server's own words, which often name the cure."""
        status = response.status_code
        said = " ".join((response.text.replace(key, "…") if key else response.text).split())[:300]
        fault = f"answered {status}: {said}" if said else f"answered {status}"
        if status < 500 and _MODERATED.search(response.text):
            detail = f"The moderation at DOCLANE_{self.setting}_URL refused the text. It {fault}."
            return ContentRefused("engine_unavailable", detail)
        if status in REFUSING_STATUSES or _TOO_LONG.search(response.text):
            return RequestRefused("engine_unavailable", self._explain(fault))
        if status in PASSING_STATUSES:
            asked = retry_after_seconds(response.headers.get("Retry-After"))
            return TransientError(
                fault, asked, LIMITED_TRIES if status == 429 and not asked else TRIES
            )
        return DoclaneError("engine_unavailable", self._explain(fault))

    def _plain_key(self) -> str:
        key = self.key.get_secret_value().strip() if self.key else ""  # files end in a newline
        if not (key.isascii() and key.isprintable()):
            detail = f"DOCLANE_{self.setting}_KEY must be one line of ASCII. Copy it again."
            raise DoclaneError("engine_unavailable", detail)
        return key

    def _explain(self, fault: str) -> str:
        stem = f"DOCLANE_{self.setting}"
        return f"{stem}_URL {fault}. Check the server, {stem}_URL, {stem}_KEY and {stem}_MODEL."


def _count_tokens(answer: Any) -> None:
    with suppress(LookupError, TypeError, ValueError, AttributeError):  # not all servers count
        counted = answer["usage"]
        read = counted.get("prompt_tokens") or counted.get("input_tokens") or 0
        written = counted.get("completion_tokens") or counted.get("output_tokens") or 0
        usage.count(usage.Usage(input_tokens=int(read), output_tokens=int(written)))


def _fault(state: RetryCallState) -> TransientError:
    fault = state.outcome.exception() if state.outcome else None
    assert isinstance(fault, TransientError)  # nothing else is tried again
    return fault


def _wait(state: RetryCallState) -> float:
    return min(max(_fault(state).retry_after or 0, _backoff(state)), LONGEST_WAIT_SECONDS)


@cache
def _client() -> httpx.Client:
    """It serves every engine and tenant, so it keeps no cookies."""
    return httpx.Client(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
