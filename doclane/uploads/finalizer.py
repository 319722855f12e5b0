"""Complete an upload: join its parts, verify them, and start the tasks that wait for it.

Any process can take over when the one at work dies, and doing it twice gives the same file.
"""

import hashlib
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from doclane.callback.allow import require_allowed
from doclane.errors import DoclaneError, is_outage
from doclane.jobs.ledger import ORPHAN_SECONDS
from doclane.jobs.stored import Failure
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.keyed_threads import KeyedThreadPool
from doclane.service.jobs import JobService
from doclane.service.task_intake import TaskIntake
from doclane.uploads.record import Upload
from doclane.uploads.service import UploadService

THREADS = 2  # each needs the file's size in temporary disk
MAX_WAITING_TASKS = 16


class UploadFinalizer:
    """Joins and verifies one tenant's uploads, and starts their tasks."""

    def __init__(
        self,
        tenant: Tenant,
        uploads: UploadService,
        jobs: JobService,
        intake: TaskIntake,
        lease_seconds: float,
    ) -> None:
        self.threads = KeyedThreadPool(THREADS)
        self._tenant = tenant
        self._uploads = uploads
        self._records = uploads.records
        self._jobs = jobs
        self._intake = intake
        self._lease_seconds = lease_seconds

    def begin(self, id: str, fields: dict[str, Any] | None) -> tuple[Upload, Task | None]:
        """From here on, the upload gets verified and the task started, through any crash."""
        upload = self._uploads.find(id)
        task = None if fields is None else self._checked_task(upload, fields)
        missing = sorted(set(upload.part_numbers) - set(self._uploads.received(upload)))
        if missing and self._uploads.find(id).state != "complete":  # which removes the parts
            raise _parts_missing(upload, missing)
        self._uploads.use(upload)
        self._records.mark_verifying(id)

        def start(current: Upload) -> None:
            if current.state == "open":
                current.state = "verifying"
            if task and task.model_dump() not in current.tasks:
                if len(current.tasks) >= MAX_WAITING_TASKS:
                    raise DoclaneError("overloaded", "Too many tasks wait for this upload.")
                current.tasks.append(task.model_dump())
            current.error, current.job_id = None, task.id if task else current.job_id
            self._extend(current)

        upload = self._records.update(id, start)
        self.threads.add(id, partial(self._finalize, id))
        return upload, task

    def resume_stalled(self) -> None:
        now = time.time()
        for id, marked_at in self._records.marked().items():
            upload = self._records.get(id)
            if upload and upload.is_busy:
                if upload.lease_until < now:
                    self.threads.add(id, partial(self._finalize, id))
            elif now - marked_at > ORPHAN_SECONDS:  # a younger mark may precede its change
                self._records.unmark(id)

    def _checked_task(self, upload: Upload, fields: dict[str, Any]) -> Task:
        if fields.get("source") not in (None, upload.source):
            raise DoclaneError("invalid_task", "Leave 'source' out of the task: it is the upload.")
        task = Task.parse(fields | {"source": upload.source}, "task.").completed()
        task.parsed_options()
        if task.callback_url is not None:
            require_allowed(self._tenant, task.callback_url)
        return task

    def _finalize(self, id: str) -> None:
        upload = self._records.update(id, self._extend)
        refusal = None
        if upload.state == "verifying":
            try:
                upload = self._uploads.mark_complete(upload, self._join(upload))
            except DoclaneError as error:
                if is_outage(error) or self._uploads.find(id).state == "complete":
                    raise
                refusal = error
        refused = {fields["id"]: self._start(fields, refusal) for fields in upload.tasks}

        def finish(current: Upload) -> None:
            current.tasks = [fields for fields in current.tasks if fields not in upload.tasks]
            if failure := refusal or refused.get(current.job_id):
                current.error, current.job_id = Failure.of(failure), None
            if refusal and current.state == "verifying":
                current.state = "open"

        self._records.update(id, finish)
        if upload.state == "complete":
            self._uploads.drop_parts(upload)

    def _join(self, upload: Upload) -> dict[str, str]:
        """Hashed on the way, because a presigned URL could change a part after a check."""
        digests = {kind: hashlib.new(kind, usedforsecurity=False) for kind in ("sha256", "md5")}
        with tempfile.NamedTemporaryFile() as joined:
            for number in upload.part_numbers:
                for chunk in self._uploads.store.stream(self._uploads.key(upload.part_key(number))):
                    joined.write(chunk)
                    for digest in digests.values():
                        digest.update(chunk)
                if upload.lease_until - time.time() < self._lease_seconds / 2:
                    upload = self._records.update(upload.id, self._extend)
            joined.flush()
            hashes = {kind: digest.hexdigest() for kind, digest in digests.items()}
            for kind, declared in upload.hashes.items():
                if hashes[kind] != declared:
                    raise DoclaneError(
                        "hash_mismatch",
                        f"The parts have the {kind} hash {hashes[kind]}, not {declared}. They are"
                        " kept: send any damaged part again, or declare the file anew.",
                    )
            self._uploads.store.upload(self._uploads.key(upload.source), Path(joined.name))
        return hashes

    def _start(self, fields: dict[str, Any], refusal: DoclaneError | None) -> DoclaneError | None:
        """Returns why the task was not started. Its sender may have had only a 202, so is told."""
        if refusal is None:
            try:
                self._jobs.submit(self._tenant, Task.parse(fields))
                return None
            except DoclaneError as error:
                if error.retryable:
                    raise
                refusal = error
        self._intake.reject(self._tenant, fields, refusal)
        return refusal

    def _extend(self, upload: Upload) -> None:
        upload.lease_until = time.time() + self._lease_seconds


def _parts_missing(upload: Upload, missing: list[int]) -> DoclaneError:
    listed = ", ".join(map(str, missing[:50])) + (", ..." if len(missing) > 50 else "")
    return DoclaneError(
        "conflict",
        f"Parts are missing or of the wrong size: {listed}. The declared size, {upload.size} bytes,"
        f" makes {len(upload.part_numbers)} of {upload.part_size}. Send those, and complete again.",
    )
