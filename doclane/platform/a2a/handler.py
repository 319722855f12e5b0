"""A2A's methods over Doclane's jobs. Nothing is held here, so any instance can serve any task."""

import threading
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.server.request_handlers.request_handler import validate_request_params
from a2a.utils import errors

from doclane.errors import DoclaneError
from doclane.jobs.record import Record, State
from doclane.jobs.tenants import Tenant
from doclane.platform.a2a.listing import TaskPage, page_of
from doclane.platform.a2a.messages import API, CONTEXT, id_prefix, task_in
from doclane.platform.a2a.tasks import INLINE_BYTES, STATES, artifacts_of, task_of
from doclane.platform.endpoints import in_thread, in_time
from doclane.platform.jobs import LONG_SECONDS
from doclane.platform.problems import STATUSES
from doclane.platform.waiting import JobWatcher
from doclane.service.jobs import JobService
from doclane.service.listing import JobFilter

PROGRESS_SECONDS = 1
MAX_PAGE_SIZE = 100


class JobHandler(RequestHandler):
    """Answers the SDK's calls for the tenant that each came from."""

    def __init__(self, jobs: JobService, watcher: JobWatcher, draining: threading.Event) -> None:
        self._jobs = jobs
        self._watcher = watcher
        self._draining = draining

    @validate_request_params
    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task:
        record = await self._submit(params, context)
        if not params.configuration.return_immediately:
            async for changed in self._changes(record, context):
                record = changed
        return await self._whole(record, context)

    @validate_request_params
    async def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        async for event in self._events(await self._submit(params, context), context):
            yield event

    async def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        record = await self._find(params.id, context)
        if record.is_final:
            raise errors.UnsupportedOperationError("The task has ended. Get it instead.")
        async for event in self._events(record, context):
            yield event

    async def on_get_task(
        self, params: types.GetTaskRequest, context: ServerCallContext
    ) -> types.Task:
        return await self._whole(await self._find(params.id, context), context)

    async def on_cancel_task(
        self, params: types.CancelTaskRequest, context: ServerCallContext
    ) -> types.Task:
        with _as_a2a(not_found=errors.TaskNotFoundError, conflict=errors.TaskNotCancelableError):
            return task_of(await in_time(self._jobs.cancel, _tenant(context), params.id))

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        if params.page_size < 0:
            raise errors.InvalidParamsError("invalid_task: 'pageSize' cannot be negative.")
        size = min(params.page_size or 50, MAX_PAGE_SIZE)
        state = {theirs: ours for ours, theirs in STATES.items()}.get(params.status)
        if params.status and not state:
            return types.ListTasksResponse(page_size=size)
        with _as_a2a():
            page = await in_time(
                self._page, _tenant(context), params, state, size, seconds=LONG_SECONDS
            )
        tasks = [
            await self._whole(record, context, INLINE_BYTES // len(page.records))
            if params.include_artifacts
            else task_of(record)
            for record in page.records
        ]
        return types.ListTasksResponse(
            tasks=tasks, next_page_token=page.next_token, page_size=size, total_size=page.total
        )

    def _page(
        self, tenant: Tenant, params: types.ListTasksRequest, state: State | None, size: int
    ) -> TaskPage:
        metadata = {API: "a2a"} | ({CONTEXT: params.context_id} if params.context_id else {})
        wanted = JobFilter(state, metadata=metadata)
        written = self._jobs.last_written(tenant, id_prefix(params.context_id), state)
        since = params.status_timestamp_after.ToMilliseconds() / 1000
        read = partial(self._jobs.get_if, tenant, wanted)
        return page_of(written, read, params.page_token, size, since)

    async def _refuse_push(self, params: object, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError("Give a data part with 'callback_url'.")

    on_create_task_push_notification_config = _refuse_push
    on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = _refuse_push
    on_delete_task_push_notification_config = _refuse_push

    async def on_get_extended_agent_card(
        self, params: object, context: ServerCallContext
    ) -> NoReturn:
        raise errors.UnsupportedOperationError("There is only the public card.")

    async def _submit(self, params: types.SendMessageRequest, context: ServerCallContext) -> Record:
        message = params.message
        if params.configuration.HasField("task_push_notification_config"):
            await self._refuse_push(params, context)
        if message.task_id:
            await self._find(message.task_id, context)
            raise errors.UnsupportedOperationError("A task takes one message. Start a new one.")
        with _as_a2a():
            task, file = await in_thread(task_in, message)
            return (await in_thread(self._jobs.submit, _tenant(context), task, file)).record

    async def _find(self, id: str, context: ServerCallContext) -> Record:
        with _as_a2a(not_found=errors.TaskNotFoundError):
            return await in_time(self._jobs.find, _tenant(context), id)

    async def _changes(self, record: Record, context: ServerCallContext) -> AsyncGenerator[Record]:
        """Until it is final. A drain ends the wait, and the caller asks another instance."""
        while not record.is_final and not self._draining.is_set():
            before = record.shown_state, record.progress
            with _as_a2a(not_found=errors.TaskNotFoundError):
                record = await self._watcher.until_final(_tenant(context), record, PROGRESS_SECONDS)
            if (record.shown_state, record.progress) != before:
                yield record

    async def _events(self, record: Record, context: ServerCallContext) -> AsyncGenerator[Event]:
        yield await self._whole(record, context)
        async for changed in self._changes(record, context):
            task = await self._whole(changed, context)
            for artifact in task.artifacts:
                yield types.TaskArtifactUpdateEvent(
                    task_id=task.id, context_id=task.context_id, artifact=artifact, last_chunk=True
                )
            yield types.TaskStatusUpdateEvent(
                task_id=task.id, context_id=task.context_id, status=task.status
            )

    async def _whole(
        self, record: Record, context: ServerCallContext, room: int = INLINE_BYTES
    ) -> types.Task:
        def read(name: str) -> bytes:
            return b"".join(self._jobs.read_output(_tenant(context), record, name))

        task = task_of(record)
        if record.shown_state == "succeeded":
            with _as_a2a(not_found=errors.TaskNotFoundError):
                base_url: str = context.state["base_url"]
                task.artifacts.extend(await in_thread(artifacts_of, record, read, base_url, room))
        return task


def _tenant(context: ServerCallContext) -> Tenant:
    tenant: Tenant = context.state["tenant"]
    return tenant


@contextmanager
def _as_a2a(**kinds: type[errors.A2AError]) -> Iterator[None]:
    """`kinds` gives the error for those of Doclane's codes that A2A has a name for."""
    try:
        yield
    except DoclaneError as error:
        is_ours = error.retryable or STATUSES[error.code] >= 500
        usual = errors.InternalError if is_ours else errors.InvalidParamsError
        raise kinds.get(error.code, usual)(f"{error.code}: {error.detail}") from None
