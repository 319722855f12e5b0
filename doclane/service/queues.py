"""Dramatiq queues, on RabbitMQ or in this process. A message only names a job to look at."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import dramatiq
from dramatiq.brokers.stub import StubBroker

from doclane.errors import DoclaneError
from doclane.jobs.record import Record
from doclane.operations.base import QUEUES, Queue
from doclane.settings import ServiceSettings

if TYPE_CHECKING:
    import pika

log = logging.getLogger(__name__)

REST_SECONDS = 1  # after a failed send, during which others fail at once and so cannot pile up
STUCK_SECONDS = 2  # of one send, after which the broker is taken for frozen
CLOSE_SECONDS = 3
TICK_MILLISECONDS = 200

Handler = Callable[[Queue, str, str, str], None]  # queue, "run" or "help", tenant, job id


def broker_parameters(url: str) -> "pika.URLParameters":
    import pika

    try:
        if not url.startswith(("amqp://", "amqps://")):
            raise ValueError
        parameters = pika.URLParameters(url)
    except (ValueError, TypeError):
        detail = "DOCLANE_BROKER_URL must look like amqp://user:password@host:5672/vhost."
        raise DoclaneError("invalid_settings", detail) from None
    parameters.blocked_connection_timeout = 1  # a memory alarm would block a send for good
    parameters.socket_timeout = 2
    parameters.stack_timeout = 5
    return parameters


class Queues:
    """Sends and consumes the messages that wake workers."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._prefix = settings.queue_prefix
        url = settings.broker_url.get_secret_value() if settings.broker_url else None
        self.parameters = broker_parameters(url) if url else None
        # One broker for each queue, so that each has its own worker threads.
        self._brokers = {queue: self._new_broker() for queue in QUEUES}
        self._workers: list[dramatiq.Worker] = []
        self._rest_until = 0.0
        self._stuck_at = float("inf")
        # One sender, since pika keeps a connection for every thread that has ever sent. It is a
        # daemon, since a frozen broker can hold it for minutes.
        self._outgoing: SimpleQueue[tuple[Callable[[], bool], Future[bool]] | None] = SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, name="sender", daemon=True)
        self._sender.start()

    def wake(self, record: Record) -> Future[bool]:
        return self.send(
            record.queue, "run", record.tenant, record.id, record.not_before - time.time()
        )

    def send(self, queue: Queue, kind: str, tenant: str, id: str, delay: float = 0) -> Future[bool]:
        """Never blocks. A failure needs no handling: the sweeper sends again."""
        message: dramatiq.Message[Any] = dramatiq.Message(
            f"{self._prefix}.{queue}", "look_at_job", (kind, tenant, id), {}, {}
        )
        sent: Future[bool] = Future()
        if time.monotonic() > self._stuck_at:
            sent.set_result(False)
        else:
            self._outgoing.put((partial(self._enqueue, queue, message, delay), sent))
        return sent

    def consume(self, queue: Queue, threads: int, handler: Handler) -> None:
        def look_at_job(kind: str, tenant: str, id: str) -> None:
            # Nothing may escape: the record counts attempts, and dead letters hold their memory.
            job = {"tenant": tenant, "job_id": id}
            try:
                handler(queue, kind, tenant, id)
            except DoclaneError as error:
                log.warning("The job is left to the sweeper: %s", error, extra=job)
            except Exception:
                log.exception("The job is left to the sweeper", extra=job)

        broker = self._brokers[queue]
        dramatiq.actor(queue_name=f"{self._prefix}.{queue}", broker=broker)(look_at_job)
        worker = dramatiq.Worker(broker, worker_threads=threads, worker_timeout=TICK_MILLISECONDS)
        worker.queue_prefetch = threads  # a job that waits here could be running elsewhere
        worker.start()
        self._workers.append(worker)

    def stop_taking(self) -> None:
        for worker in self._workers:
            for thread in worker.workers:
                thread.stop()

    def reachable(self) -> bool:
        return self.depth("light") is not None

    def depth(self, queue: Queue) -> int | None:
        """How many messages wait for a worker. None if the broker does not answer."""
        name, broker = f"{self._prefix}.{queue}", self._brokers[queue]
        if isinstance(broker, StubBroker):
            return broker.queues[name].qsize() if name in broker.queues else 0
        import pika

        parameters: Any = copy(self.parameters)
        parameters.heartbeat = STUCK_SECONDS  # or a broker that freezes now would hold us
        # pika raises from several unrelated hierarchies.
        with suppress(Exception), pika.BlockingConnection(parameters) as connection:
            try:
                declared = connection.channel().queue_declare(name, passive=True)
            except pika.exceptions.ChannelClosedByBroker:  # nobody has used the queue yet
                return 0
            return declared.method.message_count or 0
        return None

    def close(self) -> None:
        """Gives up on a broker that does not answer."""
        self._outgoing.put(None)
        _run_briefly([*(partial(w.stop, 2000) for w in self._workers), self._sender.join])
        if not self._sender.is_alive():
            _run_briefly([broker.close for broker in self._brokers.values()])

    def _send_all(self) -> None:
        for enqueue, sent in iter(self._outgoing.get, None):
            self._stuck_at = time.monotonic() + STUCK_SECONDS
            sent.set_result(enqueue())
            self._stuck_at = float("inf")

    def _enqueue(self, queue: Queue, message: "dramatiq.Message[Any]", delay: float) -> bool:
        if time.monotonic() < self._rest_until or not (self.parameters or self._workers):
            return False
        try:
            self._brokers[queue].enqueue(
                message, delay=int(delay * 1000) + 1 if delay > 0 else None
            )
        except Exception as error:
            log.warning("The broker took no message (%s)", type(error).__name__)
            self._rest_until = time.monotonic() + REST_SECONDS
            return False
        return True

    def _new_broker(self) -> dramatiq.Broker:
        if self.parameters is None:
            return StubBroker(middleware=[])
        from dramatiq.brokers.rabbitmq import RabbitmqBroker

        broker = RabbitmqBroker(confirm_delivery=True, middleware=[])
        broker.parameters = [self.parameters]
        return broker


def _run_briefly(calls: list[Callable[[], object]]) -> None:
    until = time.monotonic() + CLOSE_SECONDS
    threads = [threading.Thread(target=call, daemon=True) for call in calls]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(until - time.monotonic(), 0))
