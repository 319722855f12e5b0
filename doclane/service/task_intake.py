"""Take a task that was pushed or claimed. There is no reply to refuse it in, so a callback does."""

import hashlib
import logging
import time
from typing import Any

from doclane import tracing
from doclane.callback.allow import require_allowed
from doclane.callback.delivery import CallbackSender
from doclane.callback.events import rejection_event
from doclane.callback.outbox import Message
from doclane.errors import DoclaneError
from doclane.jobs.stored import Callback
from doclane.jobs.task import Task
from doclane.jobs.tenants import Tenant
from doclane.service.jobs import Accepted, JobService

log = logging.getLogger(__name__)


class TaskIntake:
    """Accepts or rejects tasks that were pushed or claimed."""

    def __init__(self, jobs: JobService, callbacks: CallbackSender) -> None:
        self._jobs = jobs
        self._callbacks = callbacks

    def take(self, tenant: Tenant, fields: object) -> Accepted:
        task = Task.parse(fields)
        if not (task.id and task.callback_url):
            detail = "A pushed or claimed task needs both 'id' and 'callback_url'."
            raise DoclaneError("invalid_task", detail)
        return self._jobs.submit(tenant, task)

    def reject(self, tenant: Tenant, fields: dict[str, Any], error: DoclaneError) -> bool:
        """Send `task.rejected`, as durably as any callback. False if there is nobody to tell."""
        id, url = fields.get("id"), fields.get("callback_url")
        log.warning("The task %.128r is rejected: %s", id, error)
        if not (isinstance(id, str | int) and isinstance(url, str)):
            return False
        try:
            require_allowed(tenant, url)
        except DoclaneError:
            return False
        # One refusal keeps its id, however often the task is offered.
        digest = hashlib.sha256(repr((tenant.name, fields, error.code)).encode()).hexdigest()
        message = Message(
            tenant=tenant.name,
            id=f"msg_{digest[:32]}",
            callback_url=url,
            callback=Callback(body=rejection_event(str(id)[:512], fields.get("metadata"), error)),
            traceparent=tracing.traceparent(),
            created_at=time.time(),
        )
        self._callbacks.post(message)
        return True
