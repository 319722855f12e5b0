"""Plans that follow and steer jobs."""

import json
import sys
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

from doclane.client.models import Batch, ClientError, Job, State
from doclane.client.plans import Api, Pause, Plan, Request

HOLD_SECONDS = 25  # under the idle limit of usual proxies
PROGRESS_SECONDS = 0.5
PAUSE_SECONDS = 0.05  # a service that is draining holds no request
MAX_PAGE = 1000


def job(api: Api, job: Job | str) -> Plan[Job]:
    """The job as it is now."""
    return Job.from_json((yield from api.json("GET", path_of(job))))


def jobs(
    api: Api,
    state: State | None = None,
    limit: int | None = 50,
    *,
    operation: str | None = None,
    error: str | None = None,
    since: datetime | None = None,
    metadata: Mapping[str, object] | None = None,
    batch: Batch | str | None = None,
) -> Plan[list[Job]]:
    """Up to `limit` jobs that match all that is given, newest first. None means all of them."""
    filters = {"state": state or "", "operation": operation or "", "error": error or ""}
    filters["since"] = since.astimezone().isoformat() if since else ""
    filters["batch"] = batch.id if isinstance(batch, Batch) else batch or ""
    for key, value in (metadata or {}).items():
        text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
        filters[f"metadata.{key}"] = text
    filters = {name: text for name, text in filters.items() if text or "." in name}
    found: list[Job] = []
    after, most = "", sys.maxsize if limit is None else limit
    while len(found) < most and after is not None:
        query = filters | {"limit": str(min(most - len(found), MAX_PAGE)), "after": after}
        page = yield from api.json("GET", "/v1/jobs", params=query)
        found += map(Job.from_json, page["jobs"])
        after = page["next"]
    return found


def wait(
    api: Api,
    job: Job | str,
    *,
    timeout: float | None = None,
    on_progress: Callable[[Job], object] | None = None,
) -> Plan[Job]:
    """The job once it has succeeded. Raises its error, or `timeout`, which leaves it running."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        longest = PROGRESS_SECONDS if on_progress else HOLD_SECONDS
        hold = round(max(min(longest, deadline - time.monotonic()), 0), 3)
        reply = yield from api.send(Request("GET", path_of(job), {"params": {"wait": hold}}, hold))
        job = Job.from_json(reply.json())
        if on_progress:
            on_progress(job)
        if job.state == "succeeded":
            return job
        if job.is_final or time.monotonic() >= deadline:
            raise _no_result(job).about(job)
        yield Pause(PAUSE_SECONDS)


def cancel(api: Api, job: Job | str) -> Plan[Job]:
    """Stop a pending or running job."""
    return Job.from_json((yield from api.json("POST", f"{path_of(job)}/cancel")))


def retry(
    api: Api, job: Job | str, *, password: str | None = None, source: str | None = None
) -> Plan[Job]:
    """Run a failed or canceled job again, or resend a callback that was given up."""
    path = path_of(job)
    before = Job.from_json((yield from api.json("GET", path)))
    gave_up = before.callback and before.callback.state == "failed"
    may_run = before.state in ("failed", "canceled") or gave_up
    given = {"password": password} | ({"source": source} if source else {})
    request = Request("POST", f"{path}/retry", {"json": given})
    reply = yield from api.send(request, "conflict" if may_run else None)
    return Job.from_json(reply.json() if reply.status < 300 else (yield from api.json("GET", path)))


def delete(api: Api, job: Job | str, *, erase: bool = False) -> Plan[None]:
    """Forget a final job. Its results stay in the store, unless they are to be erased."""
    request = Request("DELETE", path_of(job), {"params": {"erase": "true"}} if erase else {})
    yield from api.send(request, done_if="not_found")


def capabilities(api: Api) -> Plan[dict[str, Any]]:
    """The service's formats, operations with their options, engines and limits."""
    described: dict[str, Any] = yield from api.json("GET", "/v1/capabilities")
    return described


def path_of(job: Job | str, kind: str = "jobs") -> str:
    id = job if isinstance(job, str) else job.id
    if not id[:1].isalnum() or "/" in id:  # it would lead to another route
        raise ClientError("not_found", f"{id[:128]!r} is not an id. See the list of jobs.")
    return f"/v1/{kind}/{quote(id, safe=':', errors='replace')}"


def _no_result(job: Job) -> ClientError:
    if job.state == "failed" and job.error:
        return ClientError(job.error.code, job.error.message, job.error.retryable)
    if job.is_final:
        return ClientError("conflict", f"Job '{job.id}' was canceled. Retry it, or use a new id.")
    detail = f"Job '{job.id}' is still {job.state}. Wait for it again, or cancel it."
    return ClientError("timeout", detail, retryable=True)
