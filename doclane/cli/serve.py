"""`doclane serve`."""

import argparse
import sys

from doclane.callback.allow import is_loopback
from doclane.cli.background import exit_soon
from doclane.errors import DoclaneError
from doclane.operations.base import QUEUES
from doclane.platform.app import api_app
from doclane.platform.server import listen, serve
from doclane.settings import ServiceSettings
from doclane.workers.node import running_node

EXAMPLES = """examples:
  doclane serve                        API, workers and sweeper in one process, on ./data
  DOCLANE_API_KEY=... doclane serve --host 0.0.0.0
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--no-sweep", action="store_true", help="leave that to `doclane sweep`")


def run(arguments: argparse.Namespace) -> int:
    settings = ServiceSettings.read()
    if not (settings.api_key or settings.tenants_file or is_loopback(arguments.host)):
        raise DoclaneError(
            "invalid_settings",
            f"Anyone who reaches {arguments.host} could use the store. Set DOCLANE_API_KEY or"
            " DOCLANE_TENANTS_FILE, or bind 127.0.0.1.",
        )
    if arguments.no_sweep and not settings.broker_url:
        detail = "--no-sweep needs DOCLANE_BROKER_URL: no other process reaches this one's queues."
        raise DoclaneError("invalid_settings", detail)
    with listen(arguments.host, arguments.port) as listener, running_node(settings) as node:
        app = api_app(node)
        if not settings.broker_url:
            node.work(QUEUES, settings.concurrency)
        if arguments.no_sweep:
            node.feed_batches()
        else:
            node.sweep()
        if sys.stderr.isatty():
            print(f"Open the console at {_url(*listener.getsockname()[:2])}", file=sys.stderr)
        serve(app, listener, node)
    return exit_soon(0)


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
