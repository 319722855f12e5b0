"""The job's state machine. Each function changes a record in place and says whether it did.

pending ──start──▶ running ──succeed / fail──▶ succeeded, failed
   ▲                  │                              │
   └─ hand_back, fail, expire_lease    cancel ──▶ canceled
   └───────────────────── retry ─────────────────────┘
"""

from doclane.document import Notice
from doclane.errors import DoclaneError
from doclane.jobs.record import OPEN_STATES, Callback, Failure, Position, Record, State
from doclane.operations.base import Queue

MAX_FAULTS = 3
MAX_LOST_LEASES = 10
MAX_OUTAGES = 360  # about six hours
LONGEST_OUTAGE_PAUSE_SECONDS = 60
FIRST_BACKOFF_SECONDS = 1
MAX_WARNINGS = 200
CLOCK_SLACK_SECONDS = 0.5  # between the machine that set a time and the one that reads it


def holds(record: Record, holder: str) -> bool:
    return record.state == "running" and record.holder == holder


def start(record: Record, now: float, holder: str, lease_seconds: float) -> bool:
    if record.state != "pending" or record.not_before > now + CLOCK_SLACK_SECONDS:
        return False
    record.state, record.holder, record.lease_until = "running", holder, now + lease_seconds
    record.attempts += 1
    record.started_at = record.started_at or now
    record.progress = Position(stage="reading")
    return True


def succeed(
    record: Record, now: float, outputs: dict[str, str], warnings: list[Notice], cached: bool
) -> bool:
    if record.state != "running":
        return False
    record.outputs, record.cached, record.warnings = outputs, cached, warnings[:MAX_WARNINGS]
    if more := len(warnings[MAX_WARNINGS:]):
        record.warnings.append(Notice("more_warnings", f"manifest.json has {more} more."))
    total = max(record.progress.total, 1)
    record.progress = Position(stage="done", done=total, total=total)
    record.options.pop("password", None)  # no later run needs it
    return _end(record, now, "succeeded")


def fail(record: Record, now: float, error: DoclaneError) -> bool:
    """A transient fault is tried again with backoff; a bad file is not."""
    if record.state != "running":
        return False
    record.faults += 1
    if error.retryable and record.faults < MAX_FAULTS:
        return _requeue(record, now + FIRST_BACKOFF_SECONDS * 3 ** (record.faults - 1))
    return _end(record, now, "failed", Failure.of(error))


def hand_back(record: Record, not_before: float, queue: Queue | None = None) -> bool:
    """For a drain or a move to another queue, neither of which costs an attempt."""
    if record.state != "running":
        return False
    record.attempts -= 1
    record.queue = queue or record.queue
    return _requeue(record, not_before)


def requeue_after_outage(record: Record, now: float, outage: DoclaneError) -> bool:
    """An outage costs no attempt, but outages are capped: the fault may be a lasting one."""
    if record.state != "running":
        return False
    record.outages += 1
    if record.outages < MAX_OUTAGES:
        return hand_back(record, now + min(2 * record.outages, LONGEST_OUTAGE_PAUSE_SECONDS))
    return _end(record, now, "failed", Failure.of(outage))


def expire_lease(record: Record, now: float) -> bool:
    if record.state != "running" or record.lease_until > now:
        return False
    record.lost_leases += 1
    if record.lost_leases < MAX_LOST_LEASES:
        return hand_back(record, now)  # which may have been a store outage
    detail = f"{MAX_LOST_LEASES} workers vanished during this job. Check their memory, then retry."
    return _end(record, now, "failed", Failure.of(DoclaneError("worker_lost", detail, True)))


def fail_unpublished(record: Record, now: float, error: DoclaneError) -> bool:
    """Fail the job if its manifest cannot be published."""
    if record.state != "succeeded" or record.manifest_published:
        return False
    record.outputs = {}
    return _end(record, now, "failed", Failure.of(error))


def cancel(record: Record, now: float) -> bool:
    return record.state in OPEN_STATES and _end(record, now, "canceled")


def retry(record: Record, now: float) -> bool:
    if record.state not in ("failed", "canceled"):
        return False
    record.run += 1
    record.attempts = record.faults = record.lost_leases = record.outages = 0
    record.error = record.started_at = record.finished_at = None
    record.callback = Callback() if record.callback_url else None
    return _requeue(record, now)


def resend_callback(record: Record) -> bool:
    if not (record.is_final and record.callback):
        return False
    if record.callback.state != "pending":
        record.callback.state, record.callback.since = "pending", None
    record.callback.due = 0
    return True


def _requeue(record: Record, not_before: float) -> bool:
    record.state, record.holder, record.progress = "pending", None, Position()
    record.not_before, record.woken_at, record.wakes = not_before, not_before, 0
    return True


def _end(record: Record, now: float, state: State, error: Failure | None = None) -> bool:
    record.state, record.holder, record.finished_at, record.error = state, None, now, error
    return True
