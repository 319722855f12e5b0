"""How much the API process grows while a very large file goes up in parallel parts."""

import argparse
import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.service.rig import rig
from doclane.uploads.record import PART_BYTES
from tests.support.processes import eventually

NOISE = random.Random(1).randbytes(PART_BYTES - 8)


def part(number):
    return number.to_bytes(8) + NOISE


def memory_mb(api, field):
    lines = Path(f"/proc/{api.popen.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def send(http, url, number):
    http.put(f"{url}/parts/{number}", content=part(number)).raise_for_status()


def measure(service, numbers, sha256):
    api = service.serve()
    before, started = memory_mb(api, "VmRSS"), time.perf_counter()
    declared = {"name": "big.bin", "size": len(numbers) * PART_BYTES, "sha256": sha256}
    url = api.http.post("/v1/uploads", json=declared).headers["location"]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(partial(send, api.http, url), numbers))
    api.http.post(f"{url}/complete").raise_for_status()
    eventually(lambda: time.sleep(1) or api.http.get(url).json()["source"], 900)
    return memory_mb(api, "VmHWM") - before, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2048)
    numbers = range(1, parser.parse_args().megabytes * 2**20 // PART_BYTES + 1)
    digest = hashlib.sha256()
    for number in numbers:
        digest.update(part(number))
    for store in ("folder", "s3"):
        with rig(s3=store == "s3") as service:
            growth, seconds = measure(service, numbers, digest.hexdigest())
        print(f"{store}: the API's peak was {growth:.0f} MB above its start; {seconds:.0f} s")


if __name__ == "__main__":
    main()
