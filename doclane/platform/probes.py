"""`/healthz`, `/readyz` and `/metrics`. They need no key and name no tenant or job."""

import asyncio
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane import metrics
from doclane.errors import DoclaneError
from doclane.parallel import parallel_map
from doclane.platform.endpoints import in_thread
from doclane.service.components import Service
from doclane.service.queues import QUEUES

ANSWER_SECONDS = 2
SURVEY_REST_FACTOR = (
    10  # counting jobs takes a tenth of the time at most, however many jobs are open
)


class Probes:
    """The routes `/healthz`, `/readyz` and `/metrics`."""

    def __init__(self, service: Service, serves_api: bool) -> None:
        self._service = service
        self._serves_api = serves_api
        self._threads = ThreadPoolExecutor(3, "probe")
        self._under_way: dict[str, asyncio.Future[bool]] = {}
        self._next_survey = 0.0
        self._probe_key = f"probes/{secrets.token_hex(8)}"  # some stores limit writes to one key

    def routes(self) -> list[Route]:
        return [
            Route("/healthz", self.health),
            Route("/readyz", self.readiness),
            Route("/metrics", self.metrics),
        ]

    async def health(self, request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def readiness(self, request: Request) -> Response:
        store, broker = await asyncio.gather(
            self._in_time("store", self._store_answers),
            self._in_time("broker", self._service.queues.reachable),
        )
        checks = {
            "store": store,
            "broker": broker,
            "taking_work": not self._service.draining.is_set(),
        }
        # Without the broker the API still converts, and still accepts jobs durably.
        ready = store and checks["taking_work"] and (broker or self._serves_api)
        status = "unavailable" if not ready else "ok" if broker else "degraded"
        return JSONResponse({"status": status, "checks": checks}, 200 if ready else 503)

    async def metrics(self, request: Request) -> Response:
        if self._serves_api and time.monotonic() > self._next_survey:
            await self._in_time("survey", self._survey)
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    async def _in_time(self, name: str, check: Callable[[], bool]) -> bool:
        """Requests share a check that is under way, so a hung store costs one thread."""

        def checked() -> bool:
            with suppress(DoclaneError):
                return check()
            return False

        if name not in self._under_way or self._under_way[name].done():
            self._under_way[name] = in_thread(checked, threads=self._threads)
        done, _ = await asyncio.wait([self._under_way[name]], timeout=ANSWER_SECONDS)
        return bool(done) and done.pop().result()

    def _store_answers(self) -> bool:
        self._service.state.put(self._probe_key, b"")
        self._service.state.delete(self._probe_key)
        self._service.data.get("doclane-probe")  # no such key, but a missing bucket raises
        return True

    def _survey(self) -> bool:
        started, records = time.monotonic(), self._service.records
        jobs = [job for job in parallel_map(records.marked, records.markers()) if job]
        for queue in QUEUES:
            depth = sum(job.state == "pending" and job.queue == queue for job in jobs)
            metrics.QUEUE_DEPTH.labels(queue).set(depth)
        metrics.RUNNING.set(sum(job.state == "running" for job in jobs))
        ages = (time.time() - job.created_at for job in jobs if not job.is_final)
        metrics.OLDEST_OPEN.set(max(ages, default=0))
        metrics.CALLBACK_BACKLOG.set(sum(job.is_final and not job.is_settled for job in jobs))
        self._next_survey = started + SURVEY_REST_FACTOR * (time.monotonic() - started)
        return True
