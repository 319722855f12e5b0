"""The session's jobs. Each runs in a pool child, with the service's limits on time and memory."""

import hashlib
import json
import logging
import secrets
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from doclane.document.document import is_degraded
from doclane.errors import DoclaneError
from doclane.jobs.record import OPEN_STATES, State
from doclane.mcp.folders import Folders
from doclane.operations.manifest import MANIFEST, Manifest, read_manifest
from doclane.operations.registry import operation_named
from doclane.pool.messages import Call
from doclane.pool.parent import Child, Limits, Pool, Supervisor
from doclane.pool.scratch import own_temporary_folder
from doclane.settings import ServiceSettings

log = logging.getLogger(__name__)


class _Canceled(Exception):
    """Raised in a supervisor to kill the child of a canceled job."""


@dataclass
class Job(Supervisor):
    """One run of an operation for an agent. It also supervises the child that does the work."""

    id: str
    call: Call  # its `output` exists once the job has succeeded
    checkpoints: Path  # shared by the jobs of one file, so that it is read once
    state: State = "pending"
    progress: tuple[str, int, int] = ("queued", 0, 0)
    manifest: Manifest = field(default_factory=lambda: Manifest(files=[], warnings=[]))
    error: DoclaneError | None = None
    canceling: bool = False
    reported: bool = False  # the caller has seen how it ended

    @property
    def is_final(self) -> bool:
        return self.state not in OPEN_STATES

    def output(self, name: str) -> Path:
        names = [file.name for file in self.manifest.files]
        if name not in names:
            detail = f"The job has no output {name[:200]!r}. It has: {', '.join(names[:20])}."
            raise DoclaneError("not_found", detail)
        return self.call.output / name

    def tick(self, child: Child) -> None:
        if self.canceling:
            raise _Canceled

    def report(self, stage: str, done: int, total: int) -> None:
        self.progress = (stage, done, total)

    def load(self, key: str) -> bytes | None:
        path = self.checkpoints / _digest(key)
        return path.read_bytes() if path.exists() else None

    def save(self, key: str, data: bytes) -> bool:
        self.checkpoints.mkdir(exist_ok=True)
        staged = self.checkpoints / self.id
        staged.write_bytes(data)
        staged.replace(self.checkpoints / _digest(key))
        return True


class Jobs:
    """Starts, finds and cancels the MCP server's jobs, which last only as long as the process."""

    def __init__(self, folders: Folders, scratch: Path, results: Path) -> None:
        settings = ServiceSettings.read()
        self._folders = folders
        self._scratch = scratch
        self._results = results
        self._pool = Pool(
            settings.concurrency, Limits(settings.job_seconds, settings.job_memory_mb)
        )
        # Model operations run apart, so that a long translation does not block reading.
        self._threads = {
            uses_model: ThreadPoolExecutor(settings.concurrency) for uses_model in (False, True)
        }
        self._by_id: dict[str, Job] = {}
        self._by_request: dict[str, Job] = {}

    def start(
        self, operation: str, path: str, options: Mapping[str, Any], degraded_will_do: bool = False
    ) -> Job:
        """An equal request on an unchanged file joins the earlier job, unless it must be redone."""
        described = operation_named(operation)
        parsed = described.options.parse(options, "options.").model_dump(mode="json")
        source = self._folders.file(path)
        inputs = {n: self._folders.file(parsed[n]) for n in described.inputs if parsed[n]}
        versions = [_version(file) for file in (source, *inputs.values())]
        request = json.dumps([operation, parsed, versions], sort_keys=True)
        earlier = self._by_request.get(request)
        if earlier and _is_reusable(earlier, degraded_will_do):
            return earlier
        id = secrets.token_hex(4)
        name = source.name.encode(errors="replace").decode()
        folder = self._results / f"{Path(name).stem[:50]}-{operation}-{id}"
        call = Call(operation, dict(options), source, name, folder, inputs)
        job = Job(id, call, self._scratch / _digest(versions[0]))
        self._by_id[id] = self._by_request[request] = job
        self._threads[described.queue == "model"].submit(self._run, job)
        return job

    def find(self, id: str) -> Job:
        if id not in self._by_id:
            detail = f"There is no job {id[:128]!r}. Jobs end with the server: start it again."
            raise DoclaneError("not_found", detail)
        return self._by_id[id]

    def cancel(self, job: Job) -> None:
        job.canceling = True
        if job.state == "pending":
            job.state = "canceled"

    def close(self) -> None:
        for job in list(self._by_id.values()):
            self.cancel(job)
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)
        self._pool.close()

    def _run(self, job: Job) -> None:
        try:
            self._produce(job)
            job.state = "succeeded"
        except _Canceled:
            job.state = "canceled"
        except DoclaneError as error:
            job.error, job.state = error, "failed"
        except Exception as error:  # such as a full disk
            log.exception("Job %s failed", job.id)
            job.error, job.state = (
                DoclaneError("internal_error", f"The job failed: {error}"),
                "failed",
            )

    def _produce(self, job: Job) -> None:
        if job.canceling:
            raise _Canceled
        job.state = "running"
        for path in (job.call.source, *job.call.inputs.values()):
            self._folders.file(str(path))  # it may have become a link while the job waited
        with tempfile.TemporaryDirectory(prefix=".doclane-", dir=self._results) as scratch:
            staged = Path(scratch, "output")
            staged.mkdir()
            self._pool.run(replace(job.call, output=staged), job)
            job.manifest = read_manifest(staged)
            staged.rename(job.call.output)


@contextmanager
def running_jobs(folders: Folders, output: Path | None) -> Iterator[Jobs]:
    with own_temporary_folder():
        results = (output or Path(tempfile.mkdtemp())).expanduser().absolute()
        try:
            results.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            detail = f"Cannot make the folder '{results}' ({error.strerror}). Check -o."
            raise DoclaneError("invalid_settings", detail) from None
        jobs = Jobs(folders, Path(tempfile.mkdtemp()), results)
        try:
            yield jobs
        finally:
            jobs.close()


def _is_reusable(job: Job, degraded_will_do: bool) -> bool:
    if job.state != "succeeded":
        return not job.reported and not job.canceling
    is_stale = job.reported and is_degraded(job.manifest.warnings) and not degraded_will_do
    return (job.call.output / MANIFEST).exists() and not is_stale


def _version(path: Path) -> str:
    status = path.stat()
    return repr((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
