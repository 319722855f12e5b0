"""JSON over HTTP to a model server, with retries for transient failures."""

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
    stop_after_attempt,
    wait_exponential,
    wait_random,
)

from doclane import usage
from doclane.errors import DoclaneError
from doclane.retry_after import retry_after_seconds

TRIES = 5
LONGEST_WAIT_SECONDS = 60
PASSING_STATUSES = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})
REFUSING_STATUSES = frozenset({400, 413, 422})

_backoff = wait_exponential(multiplier=0.25, max=8) + wait_random(0, 0.25)


class RequestRefused(DoclaneError):
    """The server works but will not take this request, for instance because it is too long."""


class _TransientError(Exception):
    """A failure that is worth a retry."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Endpoint:
    """Posts JSON to a model server, and retries transient failures."""

    setting: str  # the settings' stem, such as "LLM", for messages
    url: str
    key: SecretStr | None = field(default=None, repr=False)
    seconds: float = 120

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """The decoded reply. The URL may be the API's base or may already end in `path`."""
        retrying = Retrying(
            retry=retry_if_exception_type(_TransientError),
            stop=stop_after_attempt(TRIES),
            wait=_wait,
            reraise=True,
        )
        try:
            return retrying(self._post_once, path, body)
        except _TransientError as fault:
            raise DoclaneError("engine_unavailable", self._explain(str(fault)), True) from None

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
            raise _TransientError(
                f"did not answer in {self.seconds:g} s. If it is only slow, raise"
                " DOCLANE_ENGINE_SECONDS or lower DOCLANE_ENGINE_CONCURRENCY"
            ) from None
        except httpx.HTTPError as error:
            raise _TransientError(f"did not answer ({type(error).__name__})") from None
        if not response.is_success:
            raise self._failure(response, key)
        try:
            answer = response.json()
        except ValueError:
            raise _TransientError("did not answer with JSON") from None
        _count_tokens(answer)
        return answer

    def _failure(self, response: httpx.Response, key: str) -> Exception:
        """With the server's own words, which often name the cure."""
        status = response.status_code
        said = " ".join((response.text.replace(key, "…") if key else response.text).split())[:300]
        fault = f"answered {status}: {said}" if said else f"answered {status}"
        if status in PASSING_STATUSES:
            return _TransientError(fault, retry_after_seconds(response.headers.get("Retry-After")))
        kind = RequestRefused if status in REFUSING_STATUSES else DoclaneError
        return kind("engine_unavailable", self._explain(fault))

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


def _wait(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    asked = fault.retry_after if isinstance(fault, _TransientError) else None
    return min(max(asked or 0, _backoff(state)), LONGEST_WAIT_SECONDS)


@cache
def _client() -> httpx.Client:
    """It serves every engine and tenant, so it keeps no cookies."""
    return httpx.Client(cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])))
