"""What a job needs next. Whoever has just changed a job asks, and so does the sweeper."""

from typing import Literal

from doclane.jobs.record import Record
from doclane.jobs.transitions import is_being_deleted

Action = Literal["wait", "enqueue", "expire_lease", "publish", "discard", "call_back", "purge"]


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
        case "deleting" if not is_being_deleted(record, now):
            return "purge"
    return "wait"
