"""One Doclane process. It takes on any of the roles, and drains them all when it ends."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tenacity import Retrying, retry_if_exception, stop_when_event_set, wait_fixed

from doclane.errors import is_outage
from doclane.logs import log_as_json
from doclane.operations.base import Queue
from doclane.pool.memory import limit_arenas
from doclane.pool.pool import BACKGROUND_NICENESS, Pool
from doclane.pool.scratch import own_temporary_folder
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import Desk
from doclane.service.parts import Service
from doclane.service.task_intake import Offers
from doclane.settings import ServiceSettings
from doclane.uploads.finalizer import Assembly
from doclane.workers.claiming import Claimer
from doclane.workers.runner import Attempt, Runner
from doclane.workers.sweeper import Sweeper

NICENESS = {"sync": 0, "light": 5, "heavy": BACKGROUND_NICENESS, "model": BACKGROUND_NICENESS}
LAST_WRITES_SECONDS = 3  # for handing jobs back, and then again for callbacks under way


class Node:
    def __init__(self, settings: ServiceSettings) -> None:
        self.service = service = Service(settings)
        self.dispatcher = Dispatcher(service)
        self.desk = Desk(service, self.dispatcher)
        self.runner = Runner(service, self.dispatcher)
        self._offers = Offers(service, self.desk, self.dispatcher)
        claimer = Claimer(service, self._offers, self.dispatcher)
        self.assemblies = {
            tenant.name: Assembly(service, tenant, self.desk, self._offers)
            for tenant in service.tenants
        }
        self.sweeper = Sweeper(service, self.desk, self.dispatcher, claimer, self.assemblies)
        self._pools: dict[str, Pool] = {}
        self._threads: list[threading.Thread] = []
        self._drain_ends = 0.0

    def new_pool(self, lane: str, size: int) -> Pool:
        pool = self._pools[lane] = Pool(size, self.service.limits, NICENESS[lane])
        if lane in ("sync", "light"):
            pool.warm()
        return pool

    def work(self, queues: Iterable[Queue], concurrency: int) -> None:
        for queue in queues:
            self.new_pool(queue, concurrency)
            self.service.queues.consume(queue, concurrency, self._look_at_job)
        if self.service.queues.parameters:
            from doclane.workers.amqp_intake import Intake  # pika is needed only with a broker

            self._start(threading.Thread(target=Intake(self.service, self._offers).run))

    def sweep(self) -> None:
        self._start(threading.Thread(target=self.sweeper.run))

    def drain(self) -> None:
        """Take nothing new. Safe to call from a signal handler."""
        if not self._drain_ends:
            self._drain_ends = time.monotonic() + self.service.settings.drain_seconds
            self.service.draining.set()
            self.service.queues.stop_taking()

    def close(self) -> None:
        self.drain()
        self.runner.wait_until_idle(self._drain_ends - time.monotonic())
        self.service.stopping.set()
        self.runner.wait_until_idle(LAST_WRITES_SECONDS)
        for thread in self._threads:
            thread.join(1)
        self.dispatcher.wait(LAST_WRITES_SECONDS)
        self.service.queues.close()
        for pool in self._pools.values():
            pool.close()

    def _look_at_job(self, queue: Queue, kind: str, tenant: str, id: str) -> None:
        if self.service.draining.is_set():
            self.service.queues.send(queue, kind, tenant, id)
        elif tenant not in self.service.tenants:
            return  # a worker with a newer tenants file will get the sweeper's message
        elif kind == "help":
            self.runner.help(tenant, id, self._pools[queue])
        else:
            # Through an outage the message is kept, or the whole queue would be used up in vain.
            Retrying(
                retry=retry_if_exception(is_outage),
                stop=stop_when_event_set(self.service.draining),
                wait=wait_fixed(1),
                reraise=True,
            )(self.runner.run, tenant, id, self._pools[queue], Attempt(queue))

    def _start(self, thread: threading.Thread) -> None:
        thread.daemon = True
        thread.start()
        self._threads.append(thread)


@contextmanager
def running_node(settings: ServiceSettings) -> Iterator[Node]:
    log_as_json(settings.log_level)
    limit_arenas()
    with own_temporary_folder():
        node = Node(settings)
        try:
            yield node
        finally:
            node.close()
