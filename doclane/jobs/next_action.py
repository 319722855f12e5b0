"""What a job needs next. Whoever has just changed a job asks, and so does the sweeper."""

from typing import Literal

from doclane.jobs.record import Record

Action = Literal["wait", "enqueue", "expire_lease", "publish", "discard", "call_back", "purge"]

DELETER_SECONDS = 60  # for the request that began a deletion to finish it


def next_action(record: Record, now: float) -> Action:
    match record.phase:
        case "pending" if now >= record.resend_at:
            return "enqueue"
        case "running" if now >= record.lease_until:
            return "expire_lease"
        case "publishing" if now >= record.lease_until:
            return "publish"
        case "discarding":
            return "discard"
        case "calling_back" if record.callback and now >= record.callback.due:
            return "call_back"
        case "deleting" if now >= (record.deleted_at or 0) + DELETER_SECONDS:
            return "purge"
    return "wait"
