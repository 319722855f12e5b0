"""A sweep over 100,000 finished records against a sweep over none, on a folder store."""

import os
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

from doclane.jobs.record import Record
from doclane.jobs.records import position_of
from doclane.settings import ServiceSettings
from doclane.workers.node import running_node

RECORDS = 100_000
SPREAD_DAYS = 29.9


def sweep_seconds(node):
    seconds = []
    for _ in range(50):
        started = time.process_time()
        assert node.sweep_once(60)
        seconds.append(time.process_time() - started)
    return median(seconds)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        running_node(ServiceSettings(store=folder)) as node,
    ):
        empty = sweep_seconds(node)
        state = Path(folder, ".doclane/tenants/default")
        (state / "jobs").mkdir()
        task = {"tenant": "default", "operation": "convert", "source": "a", "destination": "b/"}
        with patch.object(os, "fsync"):  # only to make the history quickly
            for number in range(RECORDS):
                then = time.time() - SPREAD_DAYS * 86400 * number / RECORDS
                record = Record(
                    **task, id=str(number), state="failed", created_at=then, finished_at=then
                )
                (state / f"jobs/{number}.json").write_text(record.model_dump_json())
                node.records.by_age("default").add(position_of(record))
        full = sweep_seconds(node)
    print(f"none: {empty * 1000:.2f} ms; {RECORDS} records: {full * 1000:.2f} ms")


if __name__ == "__main__":
    main()
