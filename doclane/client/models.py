"""What the service answers, as plain dataclasses. Fields that a later release adds are ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Literal, Self, TypeVar

from doclane.document import Notice
from doclane.errors import DoclaneError, ErrorCode
from doclane.usage import Usage

State = Literal["pending", "running", "succeeded", "failed", "canceled"]
Model = TypeVar("Model")


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a job has got in its current stage."""

    stage: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a job failed, or a task was rejected."""

    code: ErrorCode
    message: str
    retryable: bool


@dataclass(frozen=True, slots=True)
class EarlierError(Failure):
    """How a run that has since been retried failed."""

    run: int


@dataclass(frozen=True, slots=True)
class Delivery:
    """The state of a job's callback, and how often it was tried."""

    state: Literal["pending", "delivered", "failed"]
    attempts: int


@dataclass(frozen=True, slots=True)
class Job:
    """A job as the service last reported it."""

    id: str
    operation: str
    source: str
    destination: str
    options: dict[str, Any]
    callback_url: str | None
    metadata: dict[str, Any]
    state: State
    run: int
    attempts: int
    progress: Progress
    outputs: dict[str, str]  # file name to key in the store
    warnings: list[Notice]
    error: Failure | None
    cached: bool
    callback: Delivery | None
    created_at: datetime
    updated_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    truncated: bool = False  # only in a callback, whose `outputs` or `warnings` were cut
    markdown: str = field(default="", repr=False)  # only from `convert`
    usage: Usage = field(default_factory=Usage)
    earlier_errors: list[EarlierError] = field(default_factory=list)
    batch: str | None = None  # its id

    @property
    def is_final(self) -> bool:
        return self.state not in ("pending", "running")

    @classmethod
    def from_json(cls, job: Mapping[str, Any]) -> Self:
        times = ("created_at", "updated_at", "started_at", "finished_at")
        typed = {
            "progress": build(Progress, job["progress"]),
            "warnings": [build(Notice, warning) for warning in job["warnings"]],
            "error": job["error"] and build(Failure, job["error"]),
            "usage": build(Usage, job.get("usage", {})),
            "earlier_errors": [build(EarlierError, one) for one in job.get("earlier_errors", ())],
            "callback": job["callback"] and build(Delivery, job["callback"]),
            **{name: job[name] and datetime.fromisoformat(job[name]) for name in times},
        }
        return build(cls, {**job, **typed})


@dataclass(frozen=True, slots=True)
class Batch:
    """A batch as the service last reported it."""

    id: str
    operation: str
    prefix: str | None
    destination: str
    options: dict[str, Any]
    callback_url: str | None
    metadata: dict[str, Any]
    state: Literal["running", "finished", "failed", "canceled", "deleting"]
    total: int | None  # None while its prefix is being listed
    counts: dict[State, int]
    error: Failure | None  # why its prefix could not be listed
    created_at: datetime
    updated_at: datetime
    finished_at: datetime | None

    @property
    def is_final(self) -> bool:
        return self.state != "running"

    @classmethod
    def from_json(cls, batch: Mapping[str, Any]) -> Self:
        names = ("created_at", "updated_at", "finished_at")
        times = {name: batch[name] and datetime.fromisoformat(batch[name]) for name in names}
        error = batch["error"] and build(Failure, batch["error"])
        return build(cls, {**batch, **times, "error": error})


def build(model: type[Model], values: Mapping[str, Any]) -> Model:
    names = {one.name for one in fields(model)}  # type: ignore[arg-type]
    return model(**{name: value for name, value in values.items() if name in names})


class ClientError(DoclaneError):
    """A call or a job failed.

    `job_id` names the task concerned, and `job` is its last known state, if it has one.
    """

    job_id: str | None = None
    job: Job | None = None

    def about(self, job: Job) -> Self:
        self.job_id, self.job = job.id, job
        return self
