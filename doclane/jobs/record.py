"""The job record as it is stored, and the job as callers see it. Times are Unix seconds."""

from dataclasses import asdict
from typing import Any, Literal

from pydantic import Field, model_validator

from doclane.document import Notice
from doclane.jobs.files import answer_folder, attachment_folder, default_destination
from doclane.jobs.markers import Shelf
from doclane.jobs.stored import Failure, Stored, Tracked, timestamp
from doclane.jobs.upgrade import from_schema_1
from doclane.jobs.urls import is_url
from doclane.operations.base import Queue
from doclane.operations.manifest import MANIFEST
from doclane.operations.registry import OPERATIONS, operation_named
from doclane.usage import Usage

State = Literal["pending", "running", "succeeded", "failed", "canceled"]
OPEN_STATES = ("pending", "running")
Phase = Literal[
    "pending",
    "running",
    "publishing",  # one attempt has won, and is writing its result
    "discarding",  # the run is over, but the destination may hold files of attempts that lost
    "calling_back",
    "settled",
    "deleting",
]


class Position(Stored):
    """How far a running job has got."""

    stage: str = "queued"
    done: int = 0
    total: int = 0


class EarlierError(Failure):
    """How a run that has since been retried failed."""

    run: int


class Membership(Stored):
    """A job's place in its batch."""

    id: str
    token: str
    number: int


class Record(Tracked):
    """All that is known of one job."""

    version: Literal[2] = Field(default=2, alias="schema")

    operation: str
    source: str  # of a URL, without its query
    source_query: str | None = Field("", repr=False)  # None once it is dropped unused
    fetched: str | None = None  # the key of what that URL gave
    destination: str
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    metadata: dict[str, Any] = Field(default_factory=dict)
    batch: Membership | None = None
    refused: bool = False  # it failed the checks of a submission, as only a batch's job can
    fingerprint: str = ""
    etags: dict[str, str] = Field(default_factory=dict)  # pins the source and further inputs
    sha256: str | None = None  # of the source; set before anything of it is cached

    state: State | Literal["publishing"] = "pending"
    queue: Queue = "light"
    run: int = 1
    attempts: int = 0
    faults: int = 0
    lost_leases: int = 0
    outages: int = 0
    holder: str | None = None
    lease_until: float = 0  # kept by a cancel, since the worker does not stop at once
    not_before: float = 0
    resends: int = 0  # of its message, by the sweeper
    resend_at: float = 0

    progress: Position = Field(default_factory=Position)
    outputs: dict[str, str] = Field(default_factory=dict)
    digests: list[str] = Field(default_factory=list)  # of all results that any attempt began
    digests_unknown: bool = False  # schema 1 did not note them
    discarding: bool = False
    warnings: list[Notice] = Field(default_factory=list)
    error: Failure | None = None
    earlier_errors: list[EarlierError] = Field(default_factory=list)
    cached: bool = False
    # The lease's holder sets its own total, so that a repeated write counts nothing twice.
    attempt_usage: Usage = Usage()
    other_usage: Usage = Usage()  # of earlier attempts, and of helpers

    started_at: float | None = None
    finished_at: float | None = None
    deleted_at: float | None = None  # when its present deleter last took or renewed its turn
    erasing: bool = False  # the deletion takes the results too
    purged: bool = False  # only the record is left to delete, so it is too late to ask for more

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, fields: Any) -> Any:
        is_old = isinstance(fields, dict) and fields.get("schema") == 1
        return from_schema_1(fields) if is_old else fields

    @property
    def phase(self) -> Phase:
        if self.deleted_at is not None:
            return "deleting"
        if self.state == "pending" or self.state == "running" or self.state == "publishing":
            return self.state
        if self.discarding:
            return "discarding"
        return "calling_back" if self.owes_callback else "settled"

    @property
    def shown_state(self) -> State:
        """Nobody hears how a run ended before its destination is in order."""
        return "running" if self.state == "publishing" or self.discarding else self.state

    @property
    def is_final(self) -> bool:
        return self.shown_state not in OPEN_STATES

    @property
    def digest(self) -> str | None:
        """Of the result that has won."""
        return self.outputs[MANIFEST].split("/")[-2] if self.outputs else None

    @property
    def is_preview(self) -> bool:
        """Pictures of pages that were made to be looked at, not written where a caller asked."""
        return self.operation == "preview" and self.destination == default_destination(self.id)

    @property
    def needs_fetching(self) -> bool:
        return is_url(self.source) and self.fetched is None

    @property
    def has_attachment(self) -> bool:
        """Whether Doclane keeps a copy of its source, which goes with it."""
        return is_url(self.source) or self.source.startswith(attachment_folder(self.id))

    @property
    def has_own_destination(self) -> bool:
        return self.destination in (default_destination(self.id), answer_folder(self.id))

    @property
    def has_temporary_result(self) -> bool:
        return self.is_preview or self.destination == answer_folder(self.id)

    def wanted_marker(self) -> tuple[Shelf, float] | None:
        if self.phase == "settled":
            return None
        if self.phase == "calling_back" and self.callback:
            return "callback", max(self.callback.due, self.finished_at or 0)
        return self.queue if self.phase == "pending" else "running", self.created_at

    def input_keys(self) -> dict[str, str]:
        """The source and any further files, such as a glossary, by the name of their field."""
        names = operation_named(self.operation).inputs if self.operation in OPERATIONS else ()
        further = {name: self.options[name] for name in names if self.options.get(name)}
        return {"source": self.source, **further}

    def as_job(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "operation": self.operation,
            "source": self.source,
            "destination": self.destination,
            "options": {name: value for name, value in self.options.items() if name != "password"},
            "callback_url": self.callback_url,
            "metadata": self.metadata,
            "batch": self.batch and self.batch.id,
            "state": self.shown_state,
            "run": self.run,
            "attempts": self.attempts,
            "progress": self.progress.model_dump(include={"stage", "done", "total"}),
            "outputs": self.outputs if self.is_final else {},
            "warnings": self.model_dump(include={"warnings"})["warnings"],
            "error": self.error.model_dump() if self.error and self.is_final else None,
            "earlier_errors": [error.model_dump() for error in self.earlier_errors],
            "cached": self.cached,
            "usage": asdict(self.attempt_usage + self.other_usage),
            "callback": self.callback and self.callback.model_dump(include={"state", "attempts"}),
            "created_at": timestamp(self.created_at),
            "updated_at": timestamp(self.updated_at),
            "started_at": self.started_at and timestamp(self.started_at),
            "finished_at": timestamp(self.finished_at or 0) if self.is_final else None,
        }
