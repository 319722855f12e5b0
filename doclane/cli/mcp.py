"""`doclane mcp`."""

import argparse
import signal
import threading
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

from doclane.errors import DoclaneError

EXAMPLES = """examples:
  doclane mcp ~/Documents                      an agent may read this folder, and no other
  doclane mcp ~/inbox ~/contracts -o ~/out     and its results are kept in ~/out
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+", help="what may be read")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="keep results here, not just until exit"
    )


def run(arguments: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise DoclaneError(
            "engine_unavailable", "MCP is an extra. In the checkout: pip install '.[mcp]'."
        )
    from doclane.mcp.folders import Folders
    from doclane.mcp.jobs import running_jobs
    from doclane.mcp.server import new_server

    folders = Folders(arguments.folders)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with running_jobs(folders, arguments.output) as jobs:
        server = new_server(folders, jobs)
        ended: Future[None] = Future()

        def serve() -> None:
            try:
                server.run("stdio")
                ended.set_result(None)
            except BaseException as error:
                ended.set_exception(error)

        # In the main thread, a signal would have to wait for the next line of input.
        threading.Thread(target=serve, daemon=True).start()
        ended.result()
    return 0
