"""What the JSON objects in the state store have in common. Times are Unix seconds."""

from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from doclane.errors import DoclaneError, ErrorCode
from doclane.jobs.markers import Shelf
from doclane.storage.base import Blob

_KEPT_WRITE_IDS = 8


class Stored(BaseModel):
    """The base of everything that is kept in the state store as JSON."""

    # Fields of a newer release survive this one's writes during a rolling upgrade.
    model_config = ConfigDict(extra="allow", serialize_by_alias=True)


class Swapped(Stored):
    """An object that changes by compare-and-swap.

    An ETag follows the content, so every write must differ from all earlier ones.
    """

    rev: int = 0
    write_ids: list[str] = Field(default_factory=list)

    def next_revision(self, write_id: str) -> bytes:
        self.rev += 1
        self.write_ids = [write_id, *self.write_ids][:_KEPT_WRITE_IDS]
        return self.model_dump_json().encode()


class Failure(Stored):
    """An error as callers see it."""

    code: ErrorCode
    message: str
    retryable: bool

    @classmethod
    def of(cls, error: DoclaneError) -> Self:
        return cls(code=error.code, message=error.detail[:600], retryable=error.retryable)


class Callback(Stored):
    """The delivery state of one callback."""

    state: Literal["pending", "delivered", "failed"] = "pending"
    attempts: int = 0
    body: str | None = None  # frozen at the first try
    since: float | None = None  # when the present series of tries began
    due: float = 0


class Tracked(Swapped):
    """An object that a marker keeps in the sweeper's sight while it has something left to do."""

    tenant: str
    id: str
    marker: str = ""  # the key of that marker; any other with this id is left from a failed write
    callback_url: str | None = None
    callback: Callback | None = None
    traceparent: str | None = None
    created_at: float
    updated_at: float = 0
    blob: Blob | None = Field(default=None, exclude=True, repr=False)  # as last read or written

    @property
    def owes_callback(self) -> bool:
        return self.callback is not None and self.callback.state == "pending"

    def wanted_marker(self) -> tuple[Shelf, float] | None:
        """The shelf that it belongs on, and the time that orders it there."""
        raise NotImplementedError


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
