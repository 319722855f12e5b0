"""One Doclane process. It takes on any of the roles, and drains them all when it ends."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from doclane.logs import log_as_json
from doclane.operations.base import Queue
from doclane.pool.memory import limit_arenas
from doclane.pool.parent import BACKGROUND_NICENESS, Pool
from doclane.pool.scratch import own_temporary_folder
from doclane.service.components import Service
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import JobService
from doclane.service.task_intake import TaskIntake
from doclane.settings import ServiceSettings
from doclane.storage.outage import retry_during_outage
from doclane.uploads.finalizer import UploadFinalizer
from doclane.workers.claiming import Claimer
from doclane.workers.runner import Attempt, Runner
from doclane.workers.sweeper import Sweeper

NICENESS = {"sync": 0, "light": 5, "heavy": BACKGROUND_NICENESS, "model": BACKGROUND_NICENESS}
LAST_WRITES_SECONDS = 3  # for handing jobs back, and then again for callbacks under way


class Node:
    """Builds the parts of one process, and starts and stops its roles."""

    def __init__(self, settings: ServiceSettings) -> None:
        self.service = service = Service(settings)
        self.dispatcher = Dispatcher(service)
        self.jobs = JobService(service, self.dispatcher)
        self.runner = Runner(service, self.dispatcher)
        self._intake = TaskIntake(service, self.jobs, self.dispatcher)
        claimer = Claimer(service, self._intake, self.dispatcher)
        self.finalizers = {
            tenant.name: UploadFinalizer(service, tenant, self.jobs, self._intake)
            for tenant in service.tenants
        }
        self.sweeper = Sweeper(service, self.jobs, self.dispatcher, claimer, self.finalizers)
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
            self.service.queues.consume(queue, concurrency, self._handle_message)
        if self.service.queues.parameters:
            from doclane.workers.amqp_intake import AmqpIntake  # pika is needed only with a broker

            self._start(threading.Thread(target=AmqpIntake(self.service, self._intake).run))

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

    def _handle_message(self, queue: Queue, kind: str, tenant: str, id: str) -> None:
        if self.service.draining.is_set():
            self.service.queues.send(queue, kind, tenant, id)
        elif tenant not in self.service.tenants:
            return  # a worker with a newer tenants file will get the sweeper's message
        elif kind == "help":
            self.runner.help(tenant, id, self._pools[queue])
        else:
            # Through an outage the message is kept, or the whole queue would be used up in vain.
            run = partial(self.runner.run, tenant, id, self._pools[queue], Attempt(queue))
            retry_during_outage(run, until=self.service.draining)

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
