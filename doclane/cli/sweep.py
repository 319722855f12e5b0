"""`doclane sweep`."""

import argparse

from doclane.cli.background import (
    add_probe_arguments,
    drain_on_signal,
    exit_soon,
    run_until_drained,
)
from doclane.settings import ServiceSettings
from doclane.workers.node import running_node

LONGEST_WAIT_SECONDS = 240  # for the claims, uploads and callbacks of a single sweep
EXAMPLES = """examples:
  doclane sweep            every DOCLANE_SWEEP_SECONDS, until stopped
  doclane sweep --once     from cron; the exit status is 1 if something could not be swept
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("--once", action="store_true", help="sweep once and exit")
    add_probe_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    went_well = True
    with running_node(ServiceSettings.read()) as node:
        if arguments.once:
            went_well = node.sweep_once(LONGEST_WAIT_SECONDS) and node.queues.reachable()
        else:
            drain_on_signal(node)
            node.sweep()
            run_until_drained(node, arguments)
    return exit_soon(int(not went_well))
