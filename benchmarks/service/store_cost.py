"""What the service asks of an object store that is 20 ms away, beside another release.

The two take turns, so that they meet the same load on the machine.
"""

import argparse
import secrets
import socket
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.service.rig import rig
from tests.support.deployment import ROOT, Deployment
from tests.support.store_proxy import StoreProxy

DELAY_SECONDS = 0.02
ROUNDS, FILES, CALLERS, POLLS = 5, 8, 6, 300


class Release:
    """One API process of a checkout, with a bucket and a proxy of its own, and no worker."""

    def __init__(self, stack, servers, checkout):
        folder = servers.folder / secrets.token_hex(4)
        folder.mkdir()
        self.proxy = stack.enter_context(StoreProxy(servers.s3, DELAY_SECONDS))
        settings = {"PYTHONPATH": checkout, "AWS_ENDPOINT_URL": self.proxy.url, "sweep_seconds": 30}
        self.service = Deployment(folder, servers.s3, servers.rabbitmq, **settings)
        self.service.command = [sys.executable, "-P", "-m", "doclane"]
        self.api = stack.enter_context(self.service).serve("--no-sweep")
        self.figures = defaultdict(list)

    def convert(self, _=None):
        """The seconds that one small, uncached file takes."""
        started = time.perf_counter()
        text = f"A small note: {secrets.token_hex(8)}"
        reply = self.api.http.post("/v1/convert", files={"file": ("note.txt", text)})
        assert reply.status_code in (200, 202), reply.text
        return time.perf_counter() - started if reply.status_code == 200 else None

    def one_caller(self, suffix=""):
        self.proxy.wait_until_quiet()
        self.proxy.reset()
        self.figures[f"seconds{suffix}"] += [self.convert() or 3 for _ in range(FILES)]
        self.proxy.wait_until_quiet()
        self.figures[f"requests{suffix}"].append(len(self.proxy.requests) / FILES)
        self.figures[f"kB read{suffix}"].append(sum(self.proxy.answers) / FILES / 1000)

    def many_callers(self):
        started = time.perf_counter()
        with ThreadPoolExecutor(CALLERS) as threads:
            done = sum(map(bool, threads.map(self.convert, range(5 * CALLERS))))
        rate = done / (time.perf_counter() - started)
        self.figures[f"jobs a second with {CALLERS} callers"].append(rate)

    def fill_queue(self, count):
        self.proxy.delay, source = 0, self.service.put("waiting.txt", "waiting")
        with ThreadPoolExecutor(4) as threads:
            self.waiting = list(threads.map(lambda _: self.api.http.submit(source), range(count)))
        self.proxy.delay = DELAY_SECONDS

    def count(self, name, action, per=1):
        self.proxy.reset()
        action()
        self.figures[name].append(len(self.proxy.requests) / per)

    def long_polls(self):
        request = f"GET /v1/jobs/{self.waiting[0]}?wait=30 HTTP/1.1\r\nHost: localhost\r\n\r\n"
        with ExitStack() as stack:
            for _ in range(POLLS):
                connection = socket.create_connection(("127.0.0.1", self.api.port))
                stack.enter_context(connection).sendall(request.encode())
            time.sleep(3)
            self.count(f"requests a second for {POLLS} long polls", lambda: time.sleep(5), 5)
        time.sleep(1)
        self.count("requests a second after they hang up", lambda: time.sleep(5), 5)
        self.api.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout of the release to compare with")
    parser.add_argument("--waiting", type=int, default=1500)
    arguments = parser.parse_args()
    with rig(s3=True, rabbitmq=True) as servers, ExitStack() as stack:
        releases = [Release(stack, servers, path) for path in (arguments.other.resolve(), ROOT)]
        for release in releases:
            release.convert(), release.convert()
        for release in releases * ROUNDS:
            release.one_caller()
            release.many_callers()
        for release in releases if arguments.waiting else ():
            release.fill_queue(arguments.waiting)
            for _ in range(2):
                release.one_caller(f", {arguments.waiting} waiting")
            listing = partial(release.api.http.get, "/v1/jobs?state=running")
            release.count("requests to list the running jobs", listing)
            release.long_polls()
            release.proxy.delay = 0
            release.count(
                "requests of `sweep --once`", partial(release.service.run, "sweep", "--once")
            )
    print(f"{'':45}{'other':>10}{'this':>10}{'ratio':>8}")
    for name in releases[0].figures:
        other, this = (median(release.figures[name]) for release in releases)
        print(f"{name:45}{other:10.3f}{this:10.3f}{this / other if other else 0:8.2f}")


if __name__ == "__main__":
    main()
