"""Each call is written once, as a plan: a generator that yields steps and is sent their results.

`Client` takes the steps by blocking, and `AsyncClient` by awaiting.
"""

import json
import random
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from doclane.client.models import ClientError, Job
from doclane.errors import ErrorCode

FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5
_BUSY_GATEWAY = (408, 429, 502, 503, 504)


@dataclass(frozen=True)
class Request:
    """An HTTP request that a plan asks the client to send."""

    method: str
    path: str
    arguments: Mapping[str, Any] = field(default_factory=dict)  # for httpx
    held_seconds: float = 0  # how long the service may keep it on purpose
    into: Path | None = None  # takes the body of a 200


class Reply(NamedTuple):
    """The service's response to a `Request`."""

    status: int  # 0 if none came; then the body says why
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError:
            detail = "The answer is not Doclane's. Check the URL, and any proxy on the way."
            raise ClientError("service_unavailable", detail) from None


class Pause(NamedTuple):
    """A wait that a plan asks of the client."""

    seconds: float


Result = TypeVar("Result")
Step = Request | Pause | Callable[[], object]  # the last is work that blocks, such as on a disk
Plan = Generator[Step, Any, Result]


def blocking(work: Callable[[], Result]) -> Plan[Result]:
    result: Result = yield work
    return result


@dataclass(frozen=True)
class Api:
    """Plans requests to one service, with retries, and turns its problems into errors."""

    url: str  # for messages, so without credentials
    retry_seconds: float

    def send(self, request: Request, done_if: ErrorCode | None = None) -> Plan[Reply]:
        """Repeats the request through transient faults.

        `done_if` is the error that a repeat meets if a try whose answer was lost had succeeded.
        """
        pause, give_up = FIRST_PAUSE_SECONDS, None
        while True:
            reply: Reply = yield request
            if 200 <= reply.status < 300:
                return reply
            error = self._error(reply)
            if give_up and error.code == done_if:
                return reply
            give_up = give_up or time.monotonic() + self.retry_seconds
            left = give_up - time.monotonic()
            if not error.retryable or left <= 0:
                raise error
            yield Pause(min(max(_retry_after(reply), pause) * random.uniform(1, 1.25), left))
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)

    def json(self, method: str, path: str, **arguments: Any) -> Plan[Any]:
        reply = yield from self.send(Request(method, path, arguments))
        return reply.json()

    def _error(self, reply: Reply) -> ClientError:
        if not reply.status:
            cause = reply.body.decode()
            detail = f"No answer from {self.url} ({cause}). Check the URL, and that Doclane runs."
            return ClientError("service_unavailable", detail, retryable=True)
        with suppress(ValueError, LookupError, TypeError):
            problem = json.loads(reply.body)
            if problem["code"] == "unauthorized":  # the service's message is about HTTP headers
                problem["detail"] = (
                    f"{self.url} needs a valid key. Give it, or set DOCLANE_API_KEY."
                )
            error = ClientError(problem["code"], problem["detail"], problem["retryable"])
            return error.about(Job.from_json(problem["job"])) if "job" in problem else error
        detail = (
            f"{self.url} answered {reply.status}, and not as Doclane does."
            " Check the URL, and any proxy on the way."
        )
        code: ErrorCode = "too_large" if reply.status == 413 else "service_unavailable"
        return ClientError(code, detail, retryable=reply.status in _BUSY_GATEWAY)


def _retry_after(reply: Reply) -> float:
    from doclane.retry_after import retry_after_seconds

    return retry_after_seconds(reply.headers.get("retry-after")) or 0
