"""100,000 waiting jobs on MinIO or a folder: how soon the sweeper revives a stalled one.

The queue has no worker, and starts without the jobs' messages, so the sweeper must also send all
of those again. Meanwhile one job after another is left running under a lease that has just expired.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import patch

from benchmarks.service.rig import cpu_seconds, rig
from doclane.jobs.lease import start_job
from doclane.jobs.markers import Marker
from doclane.jobs.record import Record
from doclane.jobs.records import Records
from doclane.storage.opening import open_store
from tests.support.processes import eventually
from tests.support.store_proxy import StoreProxy

SWEEP_SECONDS = 5
STALLED = 8
TASK = {"tenant": "default", "operation": "convert", "source": "a.txt", "destination": "out/"}


def fill(state, count):
    """Each job's marker and record, written directly, which is quicker than submitting it."""
    records, began = Records(state), time.time() - count / 100

    def add(number):
        record = Record(**TASK, id=f"job-{number}", created_at=began + number / 100)
        record.marker = Marker.new("default", "light", record.created_at, record.id, 1).key
        state.put(record.marker, b"")
        state.put(records.key("default", record.id), record.next_revision("filled"))

    with patch.object(os, "fsync"), ThreadPoolExecutor(4) as threads:
        for start in range(0, count, 1000):
            list(threads.map(add, range(start, min(start + 1000, count))))


def seconds_to_revive(records, id):
    record = Record(**TASK, id=id, created_at=time.time())
    start_job(record, lease_seconds=0)
    records.create(record)
    while records.get("default", id).state == "running":
        time.sleep(0.2)
    return time.time() - record.lease_until


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--folder", action="store_true", help="instead of MinIO")
    arguments = parser.parse_args()
    with (
        rig(not arguments.folder, True, sweep_seconds=SWEEP_SECONDS) as service,
        ExitStack() as stack,
    ):
        proxy = service.s3 and stack.enter_context(StoreProxy(service.s3, delay=0.02))
        os.environ.update(service.s3.aws if service.s3 else {})
        state = open_store(f"{service.settings['store']}/.doclane")
        fill(state, arguments.jobs)
        sweeper = service.sweeper(**({"AWS_ENDPOINT_URL": proxy.url} if proxy else {}))
        started, records = time.monotonic(), Records(state)
        seconds_to_revive(records, "while-it-starts")
        waits = [seconds_to_revive(records, f"stalled-{number}") for number in range(STALLED)]
        print(f"revived after {max(waits):.1f} s at most, with a sweep every {SWEEP_SECONDS} s")

        def depth():
            with service.rabbitmq.connect() as connection:
                queue = connection.channel().queue_declare(f"{service.prefix}.light", passive=True)
                return queue.method.message_count

        eventually(lambda: time.sleep(2) or depth() >= arguments.jobs, 1800)
        print(f"{depth()} messages in the queue after {time.monotonic() - started:.0f} s")
        cpu = cpu_seconds(sweeper)
        proxy and proxy.reset()
        time.sleep(4 * SWEEP_SECONDS)
        print(f"a sweep then takes {(cpu_seconds(sweeper) - cpu) / 4:.2f} s of CPU")
        proxy and print(f"and {len(proxy.requests) / 4:.0f} requests")


if __name__ == "__main__":
    main()
