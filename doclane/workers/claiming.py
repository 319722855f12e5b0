"""One round of claims: tell the business API how earlier offers fared, and take new ones."""

import json
import os
import socket
from typing import Any

from doclane.callback.claims import request_tasks
from doclane.errors import DoclaneError, is_outage
from doclane.jobs import transitions
from doclane.jobs.record import Failure
from doclane.jobs.tenants import Tenant
from doclane.operations.registry import OPERATIONS
from doclane.parallel import parallel_map
from doclane.service.components import Service
from doclane.service.dispatch import Dispatcher
from doclane.service.task_intake import TaskIntake

MAX_TASKS = 100
MAX_ACTIVE = 2000


class Claimer:
    """Claims pending tasks from a tenant's business API."""

    def __init__(self, service: Service, intake: TaskIntake, dispatcher: Dispatcher) -> None:
        self._service = service
        self._intake = intake
        self._dispatcher = dispatcher

    def claim(self, tenant: Tenant) -> None:
        service, backlog = self._service, self._service.backlogs[tenant.name]
        limit = min(backlog.room(), MAX_TASKS)
        if not tenant.claim_url or limit <= 0:
            return
        # Kept in the store, because the next round may be another process's.
        refusals = f"tenants/{tenant.name}/rejected-claims.json"
        kept = service.state.get(refusals)
        active = parallel_map(backlog.unfinished, backlog.markers()[:MAX_ACTIVE])
        after = service.settings.claim_after_seconds
        claim = {
            "worker": f"{socket.gethostname()}:{os.getpid()}",
            "limit": limit,
            "older_than_seconds": int(after) if after.is_integer() else after,
            "operations": list(OPERATIONS),
            "active": [record.id for record in active if record],
            "rejected": json.loads(kept.data)["rejected"] if kept else [],
        }
        tasks = request_tasks(service.http, tenant.claim_url, service.secrets[tenant.name], claim)
        rejected = [refusal for task in tasks if (refusal := self._take(tenant, task))]
        if rejected:
            service.state.put(refusals, json.dumps({"schema": 1, "rejected": rejected}).encode())
        elif kept:
            service.state.delete(refusals)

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
            self._service.records.reopen(record, transitions.resend_callback)
            self._dispatcher.settle_soon(record)
        return None
