"""`/healthz`, `/readyz` and `/metrics`. They need no key and name no tenant or job."""

import asyncio
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane import metrics
from doclane.errors import DoclaneError
from doclane.jobs.markers import Markers
from doclane.jobs.tenants import Tenants
from doclane.operations.base import QUEUES
from doclane.parallel import parallel_map
from doclane.platform.endpoints import in_thread
from doclane.service.queues import Queues
from doclane.storage.base import PROBE_BYTES, Store
from doclane.storage.folder import FolderStore

ANSWER_SECONDS = 2
SURVEY_REST_FACTOR = 10  # counting jobs takes a tenth of the time at most


class Probes:
    """The routes `/healthz`, `/readyz` and `/metrics`."""

    def __init__(
        self,
        state: Store,
        data: Store,
        queues: Queues,
        tenants: Tenants,
        draining: threading.Event,
        serves_api: bool,
    ) -> None:
        self._state, self._data, self._markers = state, data, Markers(state)
        self._queues, self._tenants, self._draining = queues, tenants, draining
        self._serves_api = serves_api
        self._threads = ThreadPoolExecutor(4, "probe")
        self._under_way: dict[str, asyncio.Future[bool]] = {}
        self._next_survey = 0.0

    def routes(self) -> list[Route]:
        return [
            Route("/healthz", self.health),
            Route("/readyz", self.readiness),
            Route("/ready", self.readiness),  # where docling-serve has it
            Route("/metrics", self.metrics),
        ]

    async def health(self, request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def readiness(self, request: Request) -> Response:
        store, disk, broker = await asyncio.gather(
            self._in_time("store", self._store_takes_writes),
            self._in_time("disk", _disk_takes_writes),
            self._in_time("broker", self._queues.reachable),
        )
        checks = {
            "store": store,
            "disk": disk,
            "broker": broker,
            "taking_work": not self._draining.is_set(),
        }
        # Without the broker the API still converts, and still accepts jobs durably.
        ready = store and disk and checks["taking_work"] and (broker or self._serves_api)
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

    def _store_takes_writes(self) -> bool:
        self._state.probe()
        if isinstance(self._data, FolderStore):  # which may be on another disk
            self._data.probe()
        else:
            self._data.get("doclane-probe")  # no such key, but a missing bucket raises
        return True

    def _survey(self) -> bool:
        """From the names of markers alone."""
        started, names = time.monotonic(), [tenant.name for tenant in self._tenants]
        jobs = [
            marker for found in parallel_map(self._markers.unfinished, names) for marker in found
        ]
        shelves = Counter(marker.shelf for marker in jobs)
        for queue in QUEUES:
            metrics.QUEUE_DEPTH.labels(queue).set(shelves[queue])
        metrics.RUNNING.set(shelves["running"])
        metrics.OLDEST_OPEN.set(max((time.time() - job.moment for job in jobs), default=0))
        metrics.CALLBACK_BACKLOG.set(sum(parallel_map(self._callbacks_owed, names)))
        self._next_survey = started + SURVEY_REST_FACTOR * (time.monotonic() - started)
        return True

    def _callbacks_owed(self, tenant: str) -> int:
        markers = chain(self._markers.on(tenant, "callback"), self._markers.on(tenant, "outbox"))
        return len({marker.id for marker in markers})


def _disk_takes_writes() -> bool:
    """Every job needs temporary files."""
    with suppress(OSError):
        with tempfile.TemporaryFile() as file:
            file.write(bytes(PROBE_BYTES))
        return True
    return False
