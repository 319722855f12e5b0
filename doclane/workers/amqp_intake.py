"""Take tasks that a business API publishes to RabbitMQ as plain JSON.

Each tenant has an exchange of its own, so the broker's permissions decide who may push as whom.
"""

import logging
import threading
import time
from typing import Any

import pika

from doclane import tracing
from doclane.errors import DoclaneError
from doclane.jobs.task import parse_object
from doclane.jobs.tenants import DEFAULT, Tenant, Tenants
from doclane.service.task_intake import TaskIntake

log = logging.getLogger(__name__)

PAUSE_SECONDS = 1
PREFETCH = 4
HOLD_SECONDS = 300  # times PREFETCH, under the 30 minutes that RabbitMQ gives for an answer


class AmqpIntake:
    """Consumes the tasks that business APIs publish to RabbitMQ."""

    def __init__(
        self,
        parameters: pika.URLParameters,
        prefix: str,
        tenants: Tenants,
        intake: TaskIntake,
        draining: threading.Event,
    ) -> None:
        self._parameters = parameters
        self._intake = intake
        self._draining = draining
        self._queue = f"{prefix}.tasks"
        self._exchanges = {
            self._queue if tenant.name == DEFAULT else f"{self._queue}.{tenant.name}": tenant
            for tenant in tenants
        }

    def run(self) -> None:
        while not self._draining.is_set():
            try:
                with pika.BlockingConnection(self._parameters) as connection:
                    self._consume(connection.channel())
            except Exception as error:  # pika raises from several unrelated hierarchies
                log.warning("The intake lost the broker (%s)", type(error).__name__)
                self._draining.wait(PAUSE_SECONDS)

    def _consume(self, channel: Any) -> None:
        dead = f"{self._queue}.dead"
        channel.queue_declare(dead, durable=True)
        routing = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead}
        channel.queue_declare(self._queue, durable=True, arguments=routing)
        for exchange in self._exchanges:
            channel.exchange_declare(exchange, "topic", durable=True)
            channel.queue_bind(self._queue, exchange, "task.#")
        log.info("Taking tasks from %s", ", ".join(self._exchanges))
        channel.basic_qos(prefetch_count=PREFETCH)
        channel.confirm_delivery()
        for delivery, properties, body in channel.consume(self._queue, inactivity_timeout=0.2):
            if self._draining.is_set():
                return
            if delivery is None:
                continue
            with tracing.span("push", (properties.headers or {}).get("traceparent")):
                answered = self._handle_patiently(channel, delivery, body)
            if answered is None:
                channel.basic_publish(delivery.exchange, delivery.routing_key, body, properties)
            if answered is False:
                channel.basic_nack(delivery.delivery_tag, requeue=False)
            else:
                channel.basic_ack(delivery.delivery_tag)

    def _handle_patiently(self, channel: Any, delivery: Any, body: bytes) -> bool | None:
        """Like `_handle`. None if the task must still wait, and so must be published anew.

        It is never requeued, because a quorum queue dead-letters what is requeued 20 times.
        """
        until = time.monotonic() + HOLD_SECONDS
        while time.monotonic() < until and not self._draining.is_set():
            try:
                return self._handle(delivery.exchange, delivery.routing_key, body)
            except DoclaneError as error:
                log.warning("A pushed task must wait: %s", error)
            except Exception:  # it would come back for ever
                log.exception("A pushed task could not be handled")
                return False
            channel.connection.sleep(PAUSE_SECONDS)
        return None

    def _handle(self, exchange: str, routing_key: str, body: bytes) -> bool:
        """Whether the sender will hear of it. Raises if it should be tried again."""
        tenant: Tenant | None = self._exchanges.get(exchange)
        fields: dict[str, Any] = {}
        try:
            if tenant is None:
                raise DoclaneError("forbidden", f"The exchange '{exchange}' is no tenant's.")
            fields = {"operation": routing_key.removeprefix("task.")} | parse_object(body)
            self._intake.take(tenant, fields)
        except DoclaneError as error:
            # A lone tenant's flood can wait in the broker; among several it would block the rest.
            among_others = error.code == "overloaded" and len(self._exchanges) > 1
            if error.retryable and not among_others:
                raise
            job = {"job_id": str(fields.get("id"))[:128]}
            log.warning("A pushed task was refused: %s", error, extra=job)
            return tenant is not None and self._intake.reject(tenant, fields, error)
        return True
