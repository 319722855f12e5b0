"""A batch of small files beside as many single jobs: their rates, and the memory on the way.

Each runs on a fresh service. They take turns, so that they meet the same load on the machine.
"""

import argparse
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import mean, median

from benchmarks.service.rig import cpu_seconds, rig, total
from doclane.client import Client
from tests.support.processes import eventually

CALLERS = 4
QUARTERS = 4


def as_batch(service, http, keys):
    task = {"id": "all", "prefix": "in/", "callback_url": service.receiver.url}
    assert http.post("/v1/batches", json=task).status_code == 202
    eventually(lambda: service.receiver.requests, 3600)


def as_single_jobs(service, http, keys):
    """Without callbacks, which would slow them."""
    with ThreadPoolExecutor(CALLERS) as threads:
        ids = list(threads.map(http.submit, keys))
    for id in ids[-2 * CALLERS :]:
        while not http.get(f"/v1/jobs/{id}?wait=60").json()["finished_at"]:
            pass


def measure(way, files, cluster):
    with rig(cluster, cluster) as service:
        keys = [service.put(f"in/{n:05}.txt", f"Small file {n}") for n in range(files)]
        api = service.serve()
        processes = [api, service.worker()] if cluster else [api]
        api.http.finished(api.http.submit(service.put("warm.txt", "Warm")))
        megabytes, over = [], threading.Event()

        def weigh():
            while not over.wait(1):
                sizes = (total(p, lambda member: member.memory_full_info().pss) for p in processes)
                megabytes.append(sum(sizes) / 2**20)

        threading.Thread(target=weigh, daemon=True).start()
        started, cpu = time.perf_counter(), sum(map(cpu_seconds, processes))
        way(service, api.http, keys)
        rate = files / (time.perf_counter() - started)
        cpu = (sum(map(cpu_seconds, processes)) - cpu) / files
        over.set()
        with Client(api.url) as client:
            succeeded = len(client.jobs("succeeded", limit=None)) - 1  # less the warm one
    size = max(len(megabytes) // QUARTERS, 1)
    quarters = [round(mean(megabytes[n * size :][:size] or [0])) for n in range(QUARTERS)]
    print(
        f"{way.__name__:15} {succeeded} of {files} succeeded, {rate:.1f} a second,"
        f" {cpu * 1000:.1f} ms of CPU each; MB in each quarter: {quarters}",
        flush=True,
    )
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cluster", action="store_true")
    arguments = parser.parse_args()
    ratios = [
        measure(as_batch, arguments.files, arguments.cluster)
        / measure(as_single_jobs, arguments.files, arguments.cluster)
        for _ in range(arguments.rounds)
    ]
    print(f"a batch has {median(ratios):.2f} times the rate of single jobs")


if __name__ == "__main__":
    main()
