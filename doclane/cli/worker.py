"""`doclane worker`."""

import argparse
import logging

from doclane.cli.background import (
    add_probe_arguments,
    drain_on_signal,
    exit_soon,
    run_until_drained,
)
from doclane.cli.flags import positive
from doclane.errors import DoclaneError
from doclane.jobs.tenants import words
from doclane.operations.base import QUEUES, Queue
from doclane.settings import ServiceSettings
from doclane.workers.node import running_node

log = logging.getLogger(__name__)

EXAMPLES = """examples:
  doclane worker                                    every queue
  doclane worker --queues heavy --concurrency 4     scans and long files only
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("--queues", type=_queues, default=QUEUES, help=f"of {','.join(QUEUES)}")
    parser.add_argument("--concurrency", type=positive, metavar="N", help="jobs at once, per queue")
    add_probe_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = ServiceSettings.read()
    if not settings.broker_url:
        detail = "A worker needs DOCLANE_BROKER_URL. Without one, `doclane serve` does the work."
        raise DoclaneError("invalid_settings", detail)
    with running_node(settings) as node:
        drain_on_signal(node)
        node.work(arguments.queues, arguments.concurrency or settings.concurrency)
        log.info("Working on %s", ", ".join(arguments.queues))
        run_until_drained(node, arguments)
    return exit_soon(0)


def _queues(text: str) -> list[Queue]:
    if not words(text) or set(words(text)) - set(QUEUES):
        raise argparse.ArgumentTypeError(f"choose among {', '.join(QUEUES)}")
    return [queue for queue in QUEUES if queue in words(text)]
