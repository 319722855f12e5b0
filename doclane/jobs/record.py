"""The job record as it is stored, and the job as callers see it. Times are Unix seconds."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from doclane.document import Notice
from doclane.errors import DoclaneError, ErrorCode
from doclane.operations.base import Queue

State = Literal["pending", "running", "succeeded", "failed", "canceled"]
OPEN_STATES = ("pending", "running")
REJECTION_PREFIX = "!"  # of a record that only carries a `task.rejected`; no job id starts so


class Stored(BaseModel):
    """The base of everything that is kept in the state store as JSON."""

    # Fields of a newer release survive this one's writes during a rolling upgrade.
    model_config = ConfigDict(extra="allow", serialize_by_alias=True)


class Failure(Stored):
    """An error as callers see it."""

    code: ErrorCode
    message: str
    retryable: bool

    @classmethod
    def of(cls, error: DoclaneError) -> Self:
        return cls(code=error.code, message=error.detail[:600], retryable=error.retryable)


class Position(Stored):
    """How far a running job has got."""

    stage: str = "queued"
    done: int = 0
    total: int = 0


class Callback(Stored):
    """The delivery state of one run's callback."""

    state: Literal["pending", "delivered", "failed"] = "pending"
    attempts: int = 0
    body: str | None = None  # frozen at the first try
    since: float | None = None  # when the present series of tries began
    due: float = 0


class Record(Stored):
    """All that is known of one job."""

    version: Literal[1] = Field(default=1, alias="schema")
    # An ETag follows the content, so every write differs by these two. They also let a writer
    # whose reply was lost recognise its own write.
    rev: int = 0
    write_ids: list[str] = Field(default_factory=list)

    tenant: str
    id: str
    operation: str
    source: str
    destination: str
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    callback_url: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    fingerprint: str = ""
    etags: dict[str, str] = Field(default_factory=dict)  # pins the source and further inputs
    sha256: str | None = None  # of the source, once it has been read
    traceparent: str | None = None

    state: State = "pending"
    queue: Queue = "light"
    run: int = 1
    attempts: int = 0
    faults: int = 0
    lost_leases: int = 0
    outages: int = 0
    holder: str | None = None
    lease_until: float = 0
    not_before: float = 0
    woken_at: float = 0  # when a message was last sent for it
    wakes: int = 0  # how many of those the sweeper sent
    marker: str = ""  # tells this run's open-job marker from any left by a failed write
    deleted_at: float | None = None

    progress: Position = Field(default_factory=Position)
    outputs: dict[str, str] = Field(default_factory=dict)
    # Whether DESTINATION/manifest.json names this result.
    manifest_published: bool = Field(default=False, alias="pointed")
    warnings: list[Notice] = Field(default_factory=list)
    error: Failure | None = None
    cached: bool = False
    callback: Callback | None = None

    created_at: float
    updated_at: float = 0
    started_at: float | None = None
    finished_at: float | None = None

    @property
    def shown_state(self) -> State:
        """Nobody hears of success before DESTINATION/manifest.json is in place."""
        return (
            "running" if self.state == "succeeded" and not self.manifest_published else self.state
        )

    @property
    def is_final(self) -> bool:
        return self.shown_state not in OPEN_STATES

    @property
    def is_settled(self) -> bool:
        return self.is_final and not (self.callback and self.callback.state == "pending")

    @property
    def is_rejection(self) -> bool:
        return self.id.startswith(REJECTION_PREFIX)

    def as_job(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "operation": self.operation,
            "source": self.source,
            "destination": self.destination,
            "options": {name: value for name, value in self.options.items() if name != "password"},
            "callback_url": self.callback_url,
            "metadata": self.metadata,
            "state": self.shown_state,
            "run": self.run,
            "attempts": self.attempts,
            "progress": self.progress.model_dump(include={"stage", "done", "total"}),
            "outputs": self.outputs if self.is_final else {},
            "warnings": self.model_dump(include={"warnings"})["warnings"],
            "error": self.error.model_dump() if self.error else None,
            "cached": self.cached,
            "callback": self.callback and self.callback.model_dump(include={"state", "attempts"}),
            "created_at": timestamp(self.created_at),
            "updated_at": timestamp(self.updated_at),
            "started_at": self.started_at and timestamp(self.started_at),
            "finished_at": timestamp(self.finished_at or 0) if self.is_final else None,
        }


def timestamp(seconds: float) -> str:
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
