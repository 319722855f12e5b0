"""Send again the messages that a queue has lost, without reading every waiting record.

Queues are first in, first out, so a job whose message is lost becomes the oldest that waits. The
oldest few therefore get another message, with backoff. A larger loss shows as a queue that holds
fewer messages than there are markers, and is made up from the markers' names alone.
"""

import threading
import time
from concurrent.futures import Future

from doclane.jobs import transitions
from doclane.jobs.markers import Marker
from doclane.jobs.next_action import next_action
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.operations.base import QUEUES, Queue
from doclane.parallel import parallel_map
from doclane.service.admission import Admission
from doclane.service.dispatch import Dispatcher
from doclane.service.queues import Queues
from doclane.service.removal import Remover

HEAD = 16  # records that a sweep reads of each queue
SWEEPS_PER_COUNT = 10  # of all a queue's markers, unless the queue is empty
SEND_SECONDS = 5


class Resender:
    """Sees to it that each of one tenant's pending jobs has a message."""

    def __init__(
        self,
        tenant: str,
        records: Records,
        queues: Queues,
        admission: Admission,
        dispatcher: Dispatcher,
        remover: Remover,
        draining: threading.Event,
        sweep_seconds: float,
    ) -> None:
        self._tenant = tenant
        self._records = records
        self._queues = queues
        self._admission = admission
        self._dispatcher = dispatcher
        self._remover = remover
        self._draining = draining
        self._sweep_seconds = sweep_seconds
        self._next_count = dict.fromkeys(QUEUES, 0.0)

    def sweep(self) -> None:
        heads = {queue: self._records.markers.head(self._tenant, queue, HEAD) for queue in QUEUES}
        for queue, head in heads.items():
            oldest = [job for job in parallel_map(self._checked, head) if job]
            if oldest and not self._admission.limits_running:
                self._mend(queue, head, oldest)
        if self._admission.limits_running:
            self._mend_admitted()

    def _mend(self, queue: Queue, head: list[Marker], oldest: list[Record]) -> None:
        depth = self._queues.depth(queue)
        if depth is None:  # the broker is down, which must cost no backoff
            return
        rest = self._beyond_head(queue, depth) if len(head) == HEAD else []
        missing = len(oldest) + len(rest) - depth
        for number, record in enumerate(oldest):
            self._resend(record, is_missing=number < missing)
        for marker in rest[: max(missing - len(oldest), 0)]:
            if not self._was_sent(self._queues.send(queue, "run", self._tenant, marker.id)):
                break

    def _mend_admitted(self) -> None:
        """Of a tenant with a quota on running jobs, only the admitted have a message."""
        admitted = self._admission.admitted()
        self._dispatcher.admit_waiting(self._tenant)
        for record in parallel_map(lambda id: self._records.get(self._tenant, id), admitted):
            if record and record.state == "pending" and self._admission.may_run(record):
                depth = self._queues.depth(record.queue)
                if depth is not None:
                    self._resend(record, is_missing=depth == 0)

    def _beyond_head(self, queue: Queue, depth: int) -> list[Marker]:
        started = time.monotonic()
        if depth and started < self._next_count[queue]:
            return []
        markers = list(self._records.markers.on(self._tenant, queue))[HEAD:]
        took = time.monotonic() - started
        self._next_count[queue] = started + SWEEPS_PER_COUNT * max(self._sweep_seconds, took)
        return markers

    def _resend(self, record: Record, is_missing: bool) -> None:
        now = time.time()

        def note(current: Record) -> bool:
            is_same = current.rev == record.rev
            return is_same and transitions.note_resend(current, now, self._sweep_seconds)

        # The message of a job that backs off is not in the queue until then.
        is_due = (is_missing and record.not_before < now) or next_action(record, now) == "enqueue"
        if is_due and self._was_sent(self._queues.wake(record)):
            self._records.update(record.tenant, record.id, note)

    def _checked(self, marker: Marker) -> Record | None:
        return self._records.check_marker(marker, self._remover.undo_submission)

    def _was_sent(self, sending: Future[bool]) -> bool:
        try:
            return sending.result(SEND_SECONDS) and not self._draining.is_set()
        except TimeoutError:
            return False
