"""What `doclane worker` and `doclane sweep` share: running until a signal, with optional probes."""

import argparse
import os
import signal
import threading
import time

from doclane.workers.node import Node

EXIT_SECONDS = 2


def add_probe_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="serve /healthz, /readyz and /metrics here")
    parser.add_argument("--host", default="127.0.0.1", help="for those; default: %(default)s")


def drain_on_signal(node: Node) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: node.drain())


def run_until_drained(node: Node, arguments: argparse.Namespace) -> None:
    if arguments.port is not None and not node.draining.is_set():
        from doclane.platform.app import probe_app
        from doclane.platform.server import listen, serve

        serve(probe_app(node), listen(arguments.host, arguments.port), node)
    # Not `draining.wait()`: the signal handler sets that event from within this thread.
    while not node.draining.is_set():
        time.sleep(0.1)


def exit_soon(status: int) -> int:
    """Python waits for its threads at exit, and a frozen store or broker holds some for minutes."""
    timer = threading.Timer(EXIT_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()
    return status
