"""One round of claims: tell the business API how earlier offers fared, and take new ones."""

import json
import os
import socket
from collections.abc import Mapping
from typing import Any

from doclane.callback.claims import request_tasks
from doclane.callback.posting import Poster
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.records import Records
from doclane.jobs.stored import Failure
from doclane.jobs.tenants import Tenant
from doclane.operations.registry import OPERATIONS
from doclane.service.admission import Admission
from doclane.service.dispatch import Dispatcher
from doclane.service.task_intake import TaskIntake
from doclane.settings import ServiceSettings
from doclane.storage.base import Store

MAX_TASKS = 100
MAX_ACTIVE = 2000


class Claimer:
    """Claims pending tasks from a tenant's business API."""

    def __init__(
        self,
        settings: ServiceSettings,
        state: Store,
        records: Records,
        poster: Poster,
        secrets: Mapping[str, str],
        intake: TaskIntake,
        dispatcher: Dispatcher,
    ) -> None:
        self._after_seconds = settings.claim_after_seconds
        self._state = state
        self._records = records
        self._poster = poster
        self._secrets = secrets
        self._intake = intake
        self._dispatcher = dispatcher

    def claim(self, tenant: Tenant, admission: Admission) -> None:
        if not tenant.claim_url:
            return
        unfinished = admission.unfinished()
        limit = min(tenant.max_queued - len(unfinished), MAX_TASKS)
        if limit <= 0:
            return
        # Kept in the store, because the next round may be another process's.
        refusals = f"tenants/{tenant.name}/rejected-claims.json"
        kept, after = self._state.get(refusals), self._after_seconds
        claim = {
            "worker": f"{socket.gethostname()}:{os.getpid()}",
            "limit": limit,
            "older_than_seconds": int(after) if after.is_integer() else after,
            "operations": list(OPERATIONS),
            "active": [marker.id for marker in unfinished[:MAX_ACTIVE]],
            "rejected": json.loads(kept.data)["rejected"] if kept else [],
        }
        tasks = request_tasks(self._poster, tenant.claim_url, self._secrets[tenant.name], claim)
        rejected = [refusal for task in tasks if (refusal := self._take(tenant, task))]
        if rejected:
            self._state.put(refusals, json.dumps({"schema": 1, "rejected": rejected}).encode())
        elif kept:
            self._state.delete(refusals)

    def _take(self, tenant: Tenant, fields: Any) -> dict[str, Any] | None:
        """Returns the refusal, if the task is refused."""
        try:
            record, is_new = self._intake.take(tenant, fields)
        except DoclaneError as error:
            if is_outage(error):
                raise
            if error.retryable or not isinstance(fields, dict):  # it will be offered again
                return None
            self._intake.reject(tenant, fields, error)
            return {"id": fields.get("id"), "error": Failure.of(error).model_dump()}
        if not is_new and record.is_final:  # the business API has missed the callback
            owing = self._records.update(tenant.name, record.id, transitions.resend_callback)
            self._dispatcher.advance(owing or record)
        return None
