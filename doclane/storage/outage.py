"""Repeat a call while the store is unavailable."""

from collections.abc import Callable
from threading import Event
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_delay, stop_when_event_set, wait_fixed

from doclane.errors import is_outage

Result = TypeVar("Result")


def retry_during_outage(
    call: Callable[[], Result], until: float | Event, pause_seconds: float = 1
) -> Result:
    """`until` is a number of seconds, or an event. After it, the outage is raised."""
    stop = stop_when_event_set(until) if isinstance(until, Event) else stop_after_delay(until)
    return Retrying(
        retry=retry_if_exception(is_outage),
        stop=stop,
        wait=wait_fixed(pause_seconds),
        reraise=True,
    )(call)
