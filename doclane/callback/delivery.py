"""Deliver callbacks: a few quick tries, then a schedule kept in the store."""

import logging
import random
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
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
from doclane.callback.allow import origin_of
from doclane.callback.events import job_event, message_id, without_warnings
from doclane.callback.outbox import Message, Outbox
from doclane.callback.posting import Poster
from doclane.callback.signing import signed_headers
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.jobs.stored import Callback, Tracked
from doclane.keyed_threads import KeyedThreadPool
from doclane.retry_after import retry_after_seconds

log = logging.getLogger(__name__)

GIVE_UP_SECONDS = 3 * 24 * 3600
LONGEST_PAUSE_SECONDS = 3600
QUICK_TRIES = 3
QUICK_SECONDS = 5
THREADS = 16  # for each origin of each tenant, so that one slow receiver delays no other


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
    """Signs and posts the callbacks of jobs and of the outbox, and records each outcome."""

    def __init__(
        self,
        records: Records,
        outbox: Outbox,
        poster: Poster,
        secrets: Mapping[str, str],
        hold_seconds: float,
    ) -> None:
        self.outbox = outbox
        self._records = records
        self._poster = poster
        self._secrets = secrets
        self._hold_seconds = hold_seconds
        self._threads: dict[object, KeyedThreadPool] = {}
        self._lock = threading.Lock()

    def send_soon(self, owing: Record | Message) -> None:
        """Try its callback in the background, if that is due."""
        deliver = self._deliver_job if isinstance(owing, Record) else self._deliver_message
        key = f"{type(owing).__name__} {owing.id}"
        receiver = (owing.tenant, origin_of(owing.callback_url or ""))
        with self._lock:
            if receiver not in self._threads:
                busy = {name: pool for name, pool in self._threads.items() if pool.is_busy()}
                self._threads = busy | {receiver: KeyedThreadPool(THREADS)}
            self._threads[receiver].add(key, partial(deliver, owing.tenant, owing.id))

    def post(self, message: Message) -> None:
        """From here on the message is delivered, through any crash."""
        self.outbox.create(message)
        self.send_soon(message)

    def freeze(self, record: Record) -> bool:
        """A change that fixes the body of a final job's callback. False if none is owed."""
        if not (record.is_final and record.callback and record.owes_callback):
            return False
        record.callback.body = record.callback.body or job_event(record)
        return True

    def move_to_outbox(self, record: Record) -> None:
        """Keep the frozen callback that a record owes, before the record is deleted or retried."""
        if record.owes_callback and record.callback and (body := record.callback.body):
            body = without_warnings(body) if record.erasing else body
            message = Message(
                **record.model_dump(include={"tenant", "callback_url", "traceparent"}),
                id=message_id(record),
                callback=record.callback.model_copy(update={"body": body}),
                created_at=time.time(),
            )
            self.post(message)
            if record.erasing:  # a plain deletion may have put it there first
                self.outbox.update(record.tenant, message.id, partial(_replace_body, body=body))

    def wait(self, until: float) -> None:
        """For the callbacks under way, until that time of the monotonic clock."""
        for threads in self._threads.values():
            threads.wait(until)

    def _deliver_job(self, tenant: str, id: str) -> None:
        def reserve(job: Record) -> bool:
            return job.phase == "calling_back" and self.freeze(job) and self._reserve(job)

        if (record := self._records.update(tenant, id, reserve)) is None:
            return
        name = message_id(record)
        note = self._try(record, name)
        noted = self._records.update(
            tenant, id, lambda job: job.deleted_at is None and message_id(job) == name and note(job)
        )
        if noted is None:  # the job was deleted or retried meanwhile
            self._remove_if_settled(self.outbox.update(tenant, name, note))

    def _deliver_message(self, tenant: str, id: str) -> None:
        if message := self.outbox.update(tenant, id, self._reserve):
            self._remove_if_settled(self.outbox.update(tenant, id, self._try(message, id)))
        else:  # a crash may have come between its last try and its removal
            self._remove_if_settled(self.outbox.read(tenant, id))

    def _remove_if_settled(self, message: Message | None) -> None:
        if message and not message.owes_callback:
            self.outbox.remove(message)

    def _reserve(self, owing: Tracked) -> bool:
        """Keep other senders off for a while."""
        callback, now = owing.callback, time.time()
        if not (callback and owing.owes_callback) or callback.due > now:
            return False
        callback.since = callback.since or now
        callback.due = now + self._hold_seconds
        return True

    def _try(self, owing: Tracked, name: str) -> Callable[[Tracked], bool]:
        """Returns the change that records the outcome."""
        callback = owing.callback or Callback()
        retrying = Retrying(
            retry=retry_if_result(lambda answer: answer.worth_a_quick_try),
            stop=stop_after_attempt(1 if callback.attempts else QUICK_TRIES)
            | stop_after_delay(QUICK_SECONDS),
            wait=wait_exponential(0.2),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        with tracing.span("callback", owing.traceparent, owing):
            answer = retrying(self._post, owing, name, callback.body or "")
        return partial(_record_answer, answer=answer, tries=retrying.statistics["attempt_number"])

    def _post(self, record: Tracked, name: str, body: str) -> _Answer:
        headers = signed_headers(name, body, self._secrets[record.tenant])
        headers |= tracing.outgoing_headers()
        try:
            reply = self._poster.post(record.callback_url or "", body, headers)
            delay = retry_after_seconds(reply.headers.get("Retry-After"))
            answer = _Answer(reply.status_code, delay)
        except httpx.HTTPError as error:
            log.warning("The callback got no answer (%s)", type(error).__name__)
            answer = _Answer(None)
        if answer.status and not answer.accepted:
            log.warning("The callback was answered %s", answer.status)
        metrics.CALLBACK_TRIES.labels("accepted" if answer.accepted else "refused").inc()
        return answer


def _replace_body(message: Message, body: str) -> bool:
    if not message.callback or message.callback.body == body:
        return False
    message.callback.body = body
    return True


def _record_answer(record: Tracked, answer: _Answer, tries: int) -> bool:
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
