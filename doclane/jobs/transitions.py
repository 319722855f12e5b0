"""The job's state machine. Each function changes a record in place and says whether it did.

pending ──start──▶ running ──begin_publishing──▶ publishing ──succeed──▶ succeeded
pending, running ──cancel──▶ canceled
pending ──refuse──▶ failed
running, publishing ──fail, expire_lease, requeue_after_outage──▶ pending, or at last failed
running, publishing ──hand_back──▶ pending
failed, canceled ──retry──▶ pending

Nothing is written to the destination before `begin_publishing`, and nothing can cancel after it.
"""

from doclane.document import Notice
from doclane.errors import DoclaneError
from doclane.jobs.record import OPEN_STATES, EarlierError, Position, Record, State
from doclane.jobs.stored import Callback, Failure
from doclane.operations.base import Queue
from doclane.usage import Usage

MAX_FAULTS = 3
MAX_LOST_LEASES = 10
MAX_OUTAGES = 360  # about six hours
LONGEST_OUTAGE_PAUSE_SECONDS = 60
FIRST_BACKOFF_SECONDS = 1
MAX_RESEND_DOUBLINGS = 5
MAX_WARNINGS = 200
MAX_EARLIER_ERRORS = 5
CLOCK_SLACK_SECONDS = 0.5  # between the machine that set a time and the one that reads it
DELETER_SECONDS = 60  # for whoever has begun a deletion to finish it, or renew its turn
LEASED = ("running", "publishing")


def holds(record: Record, holder: str | None) -> bool:
    return record.state in LEASED and record.holder == holder


def start(record: Record, now: float, holder: str, lease_seconds: float) -> bool:
    if record.state != "pending" or record.not_before > now + CLOCK_SLACK_SECONDS:
        return False
    record.state, record.holder, record.lease_until = "running", holder, now + lease_seconds
    record.attempts += 1
    record.started_at = record.started_at or now
    record.progress = Position(stage="reading")
    record.other_usage, record.attempt_usage = record.other_usage + record.attempt_usage, Usage()
    return True


def note_fetched(record: Record, key: str) -> bool:
    """The source's URL is not needed again, so its secret goes."""
    record.fetched, record.source_query = key, ""
    return True


def refuse(record: Record, now: float, error: DoclaneError) -> bool:
    """For a job of a batch, whose submission has no reply to be refused in."""
    record.refused = True
    return _end(record, now, "failed", Failure.of(error))


def begin_publishing(
    record: Record, now: float, outputs: dict[str, str], warnings: list[Notice], cached: bool
) -> bool:
    """Pick this attempt's result, and note where it will lie before any of it is written."""
    if record.state not in LEASED:
        return False
    record.state, record.finished_at = "publishing", now
    record.outputs, record.cached, record.warnings = outputs, cached, warnings[:MAX_WARNINGS]
    if more := len(warnings[MAX_WARNINGS:]):
        record.warnings.append(Notice("more_warnings", f"manifest.json has {more} more."))
    if record.digest and record.digest not in record.digests:
        record.digests.append(record.digest)
    return True


def succeed(record: Record) -> bool:
    """Once DESTINATION/manifest.json is in place."""
    if record.state != "publishing":
        return False
    total = max(record.progress.total, 1)
    record.progress = Position(stage="done", done=total, total=total)
    return _end(record, record.finished_at or 0, "succeeded")


def fail(record: Record, now: float, error: DoclaneError) -> bool:
    """A transient fault is tried again with backoff; a bad file is not."""
    if record.state not in LEASED:
        return False
    record.faults += 1
    if error.retryable and record.faults < MAX_FAULTS:
        return _requeue(record, now + FIRST_BACKOFF_SECONDS * 3 ** (record.faults - 1))
    return _end(record, now, "failed", Failure.of(error))


def hand_back(record: Record, not_before: float, queue: Queue | None = None) -> bool:
    """For a drain or a move to another queue, neither of which costs an attempt."""
    if record.state not in LEASED:
        return False
    record.attempts -= 1
    record.queue = queue or record.queue
    return _requeue(record, not_before)


def requeue_after_outage(record: Record, now: float, outage: DoclaneError) -> bool:
    """An outage costs no attempt, but outages are capped: the fault may be a lasting one."""
    if record.state not in LEASED:
        return False
    record.outages += 1
    if record.outages < MAX_OUTAGES:
        return hand_back(record, now + min(2 * record.outages, LONGEST_OUTAGE_PAUSE_SECONDS))
    return _end(record, now, "failed", Failure.of(outage))


def expire_lease(record: Record, now: float) -> bool:
    if record.state not in LEASED or record.lease_until > now:
        return False
    record.lost_leases += 1
    if record.lost_leases < MAX_LOST_LEASES:
        return hand_back(record, now)  # which may have been a store outage
    detail = f"{MAX_LOST_LEASES} workers vanished during this job. Check their memory, then retry."
    return _end(record, now, "failed", Failure.of(DoclaneError("worker_lost", detail, True)))


def note_resend(record: Record, now: float, sweep_seconds: float) -> bool:
    """The pause doubles, so that a long wait does not multiply the job's messages."""
    if record.state != "pending":
        return False
    record.resends += 1
    record.resend_at = now + sweep_seconds * (2 ** min(record.resends, MAX_RESEND_DOUBLINGS) - 1)
    return True


def finish_discarding(record: Record) -> bool:
    was_discarding, record.discarding = record.discarding, False
    return was_discarding


def cancel(record: Record, now: float) -> bool:
    return record.state in OPEN_STATES and _end(record, now, "canceled")


def can_retry(record: Record) -> bool:
    return record.shown_state in ("failed", "canceled") and record.deleted_at is None


def retry(record: Record, now: float, password: str | None = None) -> bool:
    """A callback that the run before still owes must have been moved to the outbox."""
    if not can_retry(record):
        return False
    if record.error:
        earlier = EarlierError(**record.error.model_dump(), run=record.run)
        record.earlier_errors = [*record.earlier_errors, earlier][-MAX_EARLIER_ERRORS:]
    if password is not None:
        record.options["password"] = password
    record.run += 1
    record.attempts = record.faults = record.lost_leases = record.outages = 0
    record.error = record.started_at = None
    record.callback = Callback() if record.callback_url else None
    return _requeue(record, now)


def resend_callback(record: Record) -> bool:
    if not (record.is_final and record.callback and record.deleted_at is None):
        return False
    if record.callback.state != "pending":
        record.callback.state, record.callback.since = "pending", None
    record.callback.due = 0
    return True


def is_being_deleted(record: Record, now: float) -> bool:
    return record.deleted_at is not None and now < record.deleted_at + DELETER_SECONDS


def mark_deleted(record: Record, now: float, erase: bool) -> bool:
    """From here on nothing can retry the job, so its files may go.

    It has one deleter at a time: a second could still be at work when a new job has the id.
    That is the caller if `deleted_at` is now. Otherwise the other is told of the wish to erase.
    """
    if not record.is_final:
        return False
    if not is_being_deleted(record, now):
        record.deleted_at, record.purged = now, False
    record.erasing = record.erasing or (erase and not record.purged)
    return True


def _requeue(record: Record, not_before: float) -> bool:
    record.state, record.holder, record.progress = "pending", None, Position()
    record.not_before, record.resend_at, record.resends = not_before, 0, 0
    record.finished_at, record.lease_until = None, 0
    _drop_result(record)
    return True


def _end(record: Record, now: float, state: State, error: Failure | None = None) -> bool:
    record.state, record.holder, record.finished_at, record.error = state, None, now, error
    if state != "canceled":
        record.lease_until = 0
    if state != "succeeded":
        _drop_result(record)
    record.discarding = any(digest != record.digest for digest in record.digests)
    record.options.pop("password", None)
    if record.source_query:
        record.source_query = None
    return True


def _drop_result(record: Record) -> None:
    record.outputs, record.warnings, record.cached = {}, [], False
