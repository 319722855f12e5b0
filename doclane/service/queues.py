"""Dramatiq queues, on RabbitMQ or in this process. A message only names a job to look at."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, get_args

import dramatiq
from dramatiq.brokers.stub import StubBroker

from doclane.errors import DoclaneError
from doclane.operations.base import Queue
from doclane.settings import ServiceSettings

if TYPE_CHECKING:
    import pika

log = logging.getLogger(__name__)

QUEUES: tuple[Queue, ...] = get_args(Queue)
REST_SECONDS = 1  # after a failed send, during which others fail at once and so cannot pile up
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
        # pika keeps a connection for every thread that has ever sent.
        self._sender = ThreadPoolExecutor(1, "sender")
        self._rest_until = 0.0

    def send(self, queue: Queue, kind: str, tenant: str, id: str, delay: float = 0) -> Future[bool]:
        """Never blocks. A failure needs no handling: the sweeper sends again."""
        message: dramatiq.Message[Any] = dramatiq.Message(
            f"{self._prefix}.{queue}", "look_at_job", (kind, tenant, id), {}, {}
        )
        return self._sender.submit(self._enqueue, queue, message, delay)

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
        if self.parameters is None:
            return True
        import pika

        try:
            pika.BlockingConnection(self.parameters).close()
        except Exception:  # pika raises from several unrelated hierarchies
            return False
        return True

    def close(self) -> None:
        with ThreadPoolExecutor() as threads:
            for worker in self._workers:
                threads.submit(worker.stop, 2000)
        self._sender.shutdown()
        for broker in self._brokers.values():
            broker.close()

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
