"""Wait for a job to be final, wherever it runs, by looking at its record."""

import asyncio
import time

from doclane.jobs.record import Record
from doclane.platform.endpoints import in_thread
from doclane.workers.node import Node

SHORTEST_PAUSE_SECONDS = 0.02
LONGEST_PAUSE_SECONDS = 0.5


async def wait_until_final(node: Node, record: Record, seconds: float) -> Record:
    """The record when it is final, the time is up or the process drains."""
    started = time.monotonic()
    tenant = node.service.tenants[record.tenant]
    while not record.is_final and not node.service.draining.is_set():
        waited = time.monotonic() - started
        if waited >= seconds:
            break
        pause = min(SHORTEST_PAUSE_SECONDS + waited / 10, LONGEST_PAUSE_SECONDS)
        await asyncio.sleep(min(pause, seconds - waited))
        record = await in_thread(node.jobs.find, tenant, record.id)
    return record
