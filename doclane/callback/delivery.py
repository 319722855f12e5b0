"""Deliver a job's callback: a few quick tries, then a schedule kept in the record."""

import logging
import random
import time
from collections.abc import Mapping
from typing import NamedTuple

import httpx
from tenacity import (
    Retrying,
    retry_if_result,
    stop_after_attempt,
    stop_after_delay,
    wait_exponential,
)

from doclane import metrics, tracing
from doclane.callback.events import job_event, message_id
from doclane.callback.signing import signed_headers
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.retry_after import retry_after_seconds

log = logging.getLogger(__name__)

GIVE_UP_SECONDS = 3 * 24 * 3600
LONGEST_PAUSE_SECONDS = 3600
QUICK_TRIES = 3
QUICK_SECONDS = 5
TIMEOUT = httpx.Timeout(15, connect=5)


class _Answer(NamedTuple):
    """What a receiver answered to one try."""

    status: int | None  # None if there was no answer
    retry_after: float | None = None

    @property
    def accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def worth_a_quick_try(self) -> bool:
        return not (self.accepted or self.retry_after or self.status in (410, 429))


class CallbackSender:
    """Signs and posts callbacks, and records the outcome."""

    def __init__(
        self,
        records: Records,
        client: httpx.Client,
        secrets: Mapping[str, str],
        hold_seconds: float,
    ) -> None:
        self._records = records
        self._client = client
        self._secrets = secrets
        self._hold_seconds = hold_seconds

    def deliver(self, tenant: str, id: str) -> Record | None:
        """Try the callback if it is due. Returns the record afterwards, or None if it was not."""
        record = self._records.update(tenant, id, self._reserve)
        if record is None or record.callback is None:
            return None
        retrying = Retrying(
            retry=retry_if_result(lambda answer: answer.worth_a_quick_try),
            stop=stop_after_attempt(1 if record.callback.attempts else QUICK_TRIES)
            | stop_after_delay(QUICK_SECONDS),
            wait=wait_exponential(0.2),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        with tracing.span("callback", record.traceparent, record):
            answer = retrying(self._post, record, record.callback.body or "")
        tries = retrying.statistics["attempt_number"]
        return self._records.update(
            tenant,
            id,
            lambda now: now.marker == record.marker and _record_answer(now, answer, tries),
        )

    def _reserve(self, record: Record) -> bool:
        """Keep other senders off for a while, and freeze the body."""
        callback, now = record.callback, time.time()
        if not (record.is_final and callback and callback.state == "pending") or callback.due > now:
            return False
        callback.body = callback.body or job_event(record)
        callback.since = callback.since or now
        callback.due = now + self._hold_seconds
        return True

    def _post(self, record: Record, body: str) -> _Answer:
        headers = signed_headers(message_id(record), body, self._secrets[record.tenant])
        headers |= tracing.outgoing_headers()
        try:
            # Streamed, so that an endless reply is never read.
            with self._client.stream(
                "POST", record.callback_url or "", content=body, headers=headers, timeout=TIMEOUT
            ) as reply:
                delay = retry_after_seconds(reply.headers.get("Retry-After"))
                answer = _Answer(reply.status_code, delay)
        except httpx.HTTPError as error:
            log.warning("The callback got no answer (%s)", type(error).__name__)
            answer = _Answer(None)
        if answer.status and not answer.accepted:
            log.warning("The callback was answered %s", answer.status)
        metrics.CALLBACK_TRIES.labels("accepted" if answer.accepted else "refused").inc()
        return answer


def _record_answer(record: Record, answer: _Answer, tries: int) -> bool:
    callback, now = record.callback, time.time()
    if not callback or callback.state != "pending":
        return False
    callback.attempts += tries
    waited = now - (callback.since or now)
    if answer.accepted:
        callback.state = "delivered"
    elif answer.status == 410 or waited > GIVE_UP_SECONDS:
        callback.state = "failed"
    else:
        # Pauses grow with the outage, so a short one is noticed soon and a long one costs little.
        pause = max(waited * random.uniform(0.3, 0.5), 1, answer.retry_after or 0)
        callback.due = now + min(pause, LONGEST_PAUSE_SECONDS)
    return True
