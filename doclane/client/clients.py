"""The two clients. Each takes the steps of the same plans, and imports httpx on first use."""

import os
import time
from collections.abc import Callable, Coroutine
from contextlib import closing
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self
from urllib.parse import urlsplit

from doclane.client import batches, outputs, tasks, uploads
from doclane.client import jobs as job_plans
from doclane.client.models import ClientError
from doclane.client.plans import Api, Pause, Plan, Reply, Request, Result, Step
from doclane.version import __version__

if TYPE_CHECKING:
    import httpx

DEFAULT_URL = "http://127.0.0.1:8000"

Arguments = ParamSpec("Arguments")


class _Base:
    """The connection settings that the blocking and the asyncio client share."""

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        request_seconds: float = 60,
        retry_seconds: float = 60,
    ) -> None:
        """`url` and `api_key` default to `DOCLANE_URL` and `DOCLANE_API_KEY`.

        A request fails after `request_seconds` of silence, and is repeated for `retry_seconds`.
        """
        url = (url or os.environ.get("DOCLANE_URL") or DEFAULT_URL).strip()
        key = (os.environ.get("DOCLANE_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise ClientError("invalid_settings", "The API key must be one line of ASCII.")
        headers = {"User-Agent": f"doclane/{__version__}"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._api = Api(_origin(url), retry_seconds)
        self._request_seconds = request_seconds
        self._connect(base_url=url, headers=headers)

    def _connect(self, **settings: Any) -> None:
        raise NotImplementedError

    def _arguments(self, request: Request) -> dict[str, Any]:
        timeout = self._request_seconds + request.held_seconds
        return {
            "method": request.method,
            "url": request.path,
            "timeout": timeout,
            **request.arguments,
        }


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    except ValueError:
        pass
    raise ClientError("invalid_settings", f"Give the service's URL in full, as in {DEFAULT_URL}.")


def _no_reply(error: "httpx.RequestError") -> Reply:
    return Reply(0, {}, (str(error) or type(error).__name__).encode())


def _blocking(
    write_plan: Callable[Concatenate[Api, Arguments], Plan[Result]],
) -> Callable[Concatenate["Client", Arguments], Result]:
    def method(self: "Client", /, *given: Arguments.args, **named: Arguments.kwargs) -> Result:
        with closing(write_plan(self._api, *given, **named)) as plan:
            outcome = None
            while True:
                try:
                    step = plan.send(outcome)
                except StopIteration as end:
                    result: Result = end.value
                    return result
                outcome = self._take(step)

    update_wrapper(method, write_plan)
    return method


def _awaited(
    write_plan: Callable[Concatenate[Api, Arguments], Plan[Result]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    async def method(
        self: "AsyncClient", /, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        with closing(write_plan(self._api, *given, **named)) as plan:
            outcome = None
            while True:
                try:
                    step = plan.send(outcome)
                except StopIteration as end:
                    result: Result = end.value
                    return result
                outcome = await self._take(step)

    update_wrapper(method, write_plan)
    return method


class Client(_Base):
    """Blocks until each call is done. Threads may share one."""

    convert = _blocking(tasks.convert)
    submit = _blocking(tasks.submit)
    embed = _blocking(tasks.embed)
    upload = _blocking(uploads.upload)
    delete_upload = _blocking(uploads.delete_upload)
    job = _blocking(job_plans.job)
    jobs = _blocking(job_plans.jobs)
    wait = _blocking(job_plans.wait)
    cancel = _blocking(job_plans.cancel)
    retry = _blocking(job_plans.retry)
    delete = _blocking(job_plans.delete)
    submit_batch = _blocking(batches.submit_batch)
    batch = _blocking(batches.batch)
    wait_for_batch = _blocking(batches.wait_for_batch)
    cancel_batch = _blocking(batches.cancel_batch)
    delete_batch = _blocking(batches.delete_batch)
    capabilities = _blocking(job_plans.capabilities)
    read = _blocking(outputs.read)
    document = _blocking(outputs.document)
    download = _blocking(outputs.download)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connect(self, **settings: Any) -> None:
        import httpx

        self._http = httpx.Client(**settings)

    def _take(self, step: Step) -> Any:
        import httpx

        if isinstance(step, Pause):
            return time.sleep(step.seconds)
        if not isinstance(step, Request):
            return step()
        try:
            with self._http.stream(**self._arguments(step)) as response:
                if not step.into or response.status_code != 200:
                    return Reply(response.status_code, response.headers, response.read())
                with step.into.open("wb") as file:
                    file.writelines(response.iter_bytes())
                return Reply(200, response.headers, b"")
        except httpx.RequestError as error:
            return _no_reply(error)


class AsyncClient(_Base):
    """The same calls for asyncio."""

    convert = _awaited(tasks.convert)
    submit = _awaited(tasks.submit)
    embed = _awaited(tasks.embed)
    upload = _awaited(uploads.upload)
    delete_upload = _awaited(uploads.delete_upload)
    job = _awaited(job_plans.job)
    jobs = _awaited(job_plans.jobs)
    wait = _awaited(job_plans.wait)
    cancel = _awaited(job_plans.cancel)
    retry = _awaited(job_plans.retry)
    delete = _awaited(job_plans.delete)
    submit_batch = _awaited(batches.submit_batch)
    batch = _awaited(batches.batch)
    wait_for_batch = _awaited(batches.wait_for_batch)
    cancel_batch = _awaited(batches.cancel_batch)
    delete_batch = _awaited(batches.delete_batch)
    capabilities = _awaited(job_plans.capabilities)
    read = _awaited(outputs.read)
    document = _awaited(outputs.document)
    download = _awaited(outputs.download)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def _connect(self, **settings: Any) -> None:
        import httpx

        self._http = httpx.AsyncClient(**settings)

    async def _take(self, step: Step) -> Any:
        import asyncio

        import httpx

        if isinstance(step, Pause):
            return await asyncio.sleep(step.seconds)
        if not isinstance(step, Request):
            return await asyncio.to_thread(step)
        try:
            async with self._http.stream(**self._arguments(step)) as response:
                if not step.into or response.status_code != 200:
                    return Reply(response.status_code, response.headers, await response.aread())
                with step.into.open("wb") as file:
                    async for chunk in response.aiter_bytes():
                        await asyncio.to_thread(file.write, chunk)
                return Reply(200, response.headers, b"")
        except httpx.RequestError as error:
            return _no_reply(error)
