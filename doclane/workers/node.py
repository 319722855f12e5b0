"""One Doclane process. It takes on any of the roles, and drains them all when it ends."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from doclane import tracing
from doclane.batches.feeder import Feeder
from doclane.batches.lists import BatchLists
from doclane.batches.service import BatchService
from doclane.batches.steps import BatchSteps
from doclane.callback.allow import check_urls
from doclane.callback.delivery import CallbackSender
from doclane.callback.outbox import Outbox
from doclane.callback.posting import Poster
from doclane.callback.secret import signing_secret
from doclane.engines.inventory import Fingerprint
from doclane.jobs.batch import Batches
from doclane.jobs.cache import Cache
from doclane.jobs.files import Files, open_state
from doclane.jobs.lease import Lease
from doclane.jobs.records import Records
from doclane.jobs.results import Results
from doclane.jobs.tenants import Tenants
from doclane.keyed_threads import ran_without_error
from doclane.logs import log_as_json
from doclane.operations.base import Queue
from doclane.pool.memory import limit_arenas
from doclane.pool.parent import BACKGROUND_NICENESS, Limits, Pool
from doclane.pool.scratch import own_temporary_folder
from doclane.service.admission import Admission
from doclane.service.dispatch import Dispatcher
from doclane.service.jobs import JobService
from doclane.service.queues import Queues
from doclane.service.removal import Remover
from doclane.service.task_intake import TaskIntake
from doclane.settings import EngineSettings, ServiceSettings
from doclane.storage.opening import open_store, require_conditional_writes
from doclane.storage.outage import retry_during_outage
from doclane.uploads.finalizer import UploadFinalizer
from doclane.uploads.service import UploadService
from doclane.workers.claiming import Claimer
from doclane.workers.lost_messages import Resender
from doclane.workers.runner import Attempt, Runner
from doclane.workers.sharing import Shutdown
from doclane.workers.sweeper import JobSweep, Sweeper

NICENESS = {
    "sync": 0,
    "queries": 0,
    "replies": 0,
    "light": 5,
    "heavy": BACKGROUND_NICENESS,
    "model": BACKGROUND_NICENESS,
}
STORE_WAIT_SECONDS = 10  # at start-up, for a store that is starting too
LAST_WRITES_SECONDS = 3  # for handing jobs back, and then again for callbacks under way
ORPHAN_LEASES = 10  # a submission that has stored no record after this many leases has died
SHORTEST_ORPHAN_SECONDS = 60
FEEDER_SECONDS = 30  # between looks for stalled batches, in a process that does not sweep


class Node:
    """Builds the parts of one process, hands each what it uses, and starts and stops the roles."""

    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.tenants = tenants = Tenants(settings)
        self.draining = threading.Event()
        self._shutdown = Shutdown(self.draining, stopping=threading.Event())
        self.queues = Queues(settings)
        engines = Fingerprint(EngineSettings.read())
        tracing.tracer()
        self.data, self.state = open_store(settings.store), open_state(settings)
        retry_during_outage(lambda: require_conditional_writes(self.state), STORE_WAIT_SECONDS, 0.5)
        for tenant in tenants:
            check_urls(tenant)

        state, lease = self.state, settings.lease_seconds
        files = Files(self.data, state, tenants)
        results, cache = Results(files, tenants), Cache(state, engines)
        orphan_seconds = max(ORPHAN_LEASES * lease, SHORTEST_ORPHAN_SECONDS)
        self.records = records = Records(state, orphan_seconds)
        batches = Batches(state, orphan_seconds)
        self.admissions = admissions = {t.name: Admission(state, records, t) for t in tenants}
        self._secrets = {tenant.name: signing_secret(state, tenant) for tenant in tenants}
        self._poster = Poster()
        self._callbacks = callbacks = CallbackSender(
            records, Outbox(state), self._poster, self._secrets, lease
        )
        self._remover = remover = Remover(
            state, records, batches, files, results, tenants, callbacks
        )
        self.dispatcher = dispatcher = Dispatcher(
            records, batches, results, self.queues, admissions, callbacks, remover
        )
        self.jobs = JobService(
            settings, records, batches, files, admissions, dispatcher, callbacks, remover
        )
        self.runner = Runner(
            records,
            files,
            results,
            cache,
            tenants,
            self.queues,
            dispatcher,
            self._shutdown,
            settings,
        )
        lists = BatchLists(state, files, tenants)
        steps = BatchSteps(batches, lists, records, self.jobs, callbacks, tenants)
        self._feeder = Feeder(batches, lists, steps, tenants, self.draining, lease)
        self.batches = BatchService(batches, lists, files, self._feeder)
        self._intake = TaskIntake(self.jobs, callbacks)
        self.uploads = {
            tenant.name: UploadService(settings, tenant, state, files, records, cache, remover)
            for tenant in tenants
        }
        self.finalizers = {
            name: UploadFinalizer(tenants[name], uploads, self.jobs, self._intake, lease)
            for name, uploads in self.uploads.items()
        }
        self._sweeper = Sweeper(self._duties(), [tenant.name for tenant in tenants])
        self._pools: dict[str, Pool] = {}
        self._threads: list[threading.Thread] = []
        self._drain_ends = 0.0

    def new_pool(self, lane: str, size: int) -> Pool:
        limits = Limits(self.settings.job_seconds, self.settings.job_memory_mb)
        pool = self._pools[lane] = Pool(size, limits, NICENESS[lane])
        if lane in ("sync", "light"):
            pool.warm()
        return pool

    def work(self, queues: Iterable[Queue], concurrency: int) -> None:
        for queue in queues:
            self.new_pool(queue, concurrency)
            self.queues.consume(queue, concurrency, self._handle_message)
        if parameters := self.queues.parameters:
            from doclane.workers.amqp_intake import AmqpIntake  # pika is needed only with a broker

            prefix = self.settings.queue_prefix
            self._start(
                AmqpIntake(parameters, prefix, self.tenants, self._intake, self.draining).run
            )

    def sweep(self) -> None:
        self._start(partial(self._sweeper.run, self.settings.sweep_seconds, self.draining))
        self.feed_batches(self.settings.sweep_seconds)

    def feed_batches(self, seconds: float = FEEDER_SECONDS) -> None:
        """Not a duty of every sweep, since a batch needs a process that stays."""
        finder = Sweeper({"batches": self._feeder.resume}, [tenant.name for tenant in self.tenants])
        self._start(partial(finder.run, seconds, self.draining))

    def sweep_once(self, seconds: float) -> bool:
        """Also waits for what the sweep sets going. Returns whether the sweep went well."""
        until = time.monotonic() + seconds
        self._sweeper.sweep()
        went_well = self._sweeper.wait(until)
        for finalizer in self.finalizers.values():
            finalizer.threads.wait(until)
        self._wait_for_background(until)
        return went_well

    def drain(self) -> None:
        """Take nothing new. Safe to call from a signal handler."""
        if not self._drain_ends:
            self._drain_ends = time.monotonic() + self.settings.drain_seconds
            self.draining.set()
            self.queues.stop_taking()

    def close(self) -> None:
        """Takes a bounded time, whatever the store and the broker do."""
        self.drain()
        self.runner.wait_until_idle(self._drain_ends - time.monotonic())
        self._shutdown.stopping.set()
        self.runner.wait_until_idle(LAST_WRITES_SECONDS)
        for thread in self._threads:
            thread.join(1)
        until = time.monotonic() + LAST_WRITES_SECONDS
        self._sweeper.wait(until)
        self._wait_for_background(until)
        self.queues.close()
        for pool in self._pools.values():
            pool.close()

    def _duties(self) -> dict[str, Callable[[str], None]]:
        settings, records, dispatcher = self.settings, self.records, self.dispatcher
        jobs = JobSweep(records, dispatcher, self._callbacks, self._remover, self.draining)
        claimer = Claimer(
            settings, self.state, records, self._poster, self._secrets, self._intake, dispatcher
        )
        resenders = {
            name: Resender(
                name,
                records,
                self.queues,
                admission,
                dispatcher,
                self._remover,
                self.draining,
                settings.sweep_seconds,
            )
            for name, admission in self.admissions.items()
        }

        def upgrade_and_expire(tenant: str) -> None:
            cutoff = time.time() - settings.retention_days * 86400
            # Until the upgrade is through, it is not known which uploads the open jobs need.
            is_upgraded = ran_without_error("upgrade", partial(jobs.upgrade, tenant))
            jobs.expire(tenant, cutoff)
            self._feeder.expire(tenant, cutoff)
            if is_upgraded and not self.draining.is_set():
                self.uploads[tenant].expire(cutoff)

        return {
            "running jobs": jobs.revive,
            "waiting jobs": lambda tenant: resenders[tenant].sweep(),
            "callbacks": jobs.call_back,
            "uploads": lambda tenant: self.finalizers[tenant].resume_stalled(),
            "claims": lambda tenant: claimer.claim(self.tenants[tenant], self.admissions[tenant]),
            "retention": upgrade_and_expire,
        }

    def _handle_message(self, queue: Queue, kind: str, tenant: str, id: str) -> None:
        if self.draining.is_set():
            self.queues.send(queue, kind, tenant, id)
        elif tenant not in self.tenants:
            return  # a worker with a newer tenants file will get the sweeper's message
        elif kind == "help":
            self.runner.help(tenant, id, self._pools[queue])
        else:
            take = partial(Lease.take, self.records, tenant, id, queue, self.settings.lease_seconds)
            with self.runner.counted_as_busy():
                # The message is kept through an outage, or the queue would be used up in vain.
                if lease := retry_during_outage(take, until=self.draining):
                    self.runner.run(Attempt(lease, self._pools[queue].run))

    def _wait_for_background(self, until: float) -> None:
        self.dispatcher.admitting.wait(until)
        self._callbacks.wait(until)
        self.records.dropping.wait(until)

    def _start(self, run: Callable[[], None]) -> None:
        self._threads.append(thread := threading.Thread(target=run, daemon=True))
        thread.start()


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
