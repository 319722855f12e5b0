"""Choose a command and run it. Only that command's module is imported, to start quickly."""

import argparse
import atexit
import gc
import os
import sys
from importlib import import_module

from doclane.blame import machine_fault
from doclane.errors import DoclaneError
from doclane.operations.registry import OPERATIONS, operation_named
from doclane.version import __version__

# A command is a module with `add_arguments(parser)` and `run(arguments) -> exit status`.
COMMANDS: dict[str, tuple[str, str | None]] = {
    **dict.fromkeys(OPERATIONS, ("operate", None)),  # the summary is the operation's
    "serve": ("serve", "Serve the API and the console; without a broker, run jobs too."),
    "worker": ("worker", "Run jobs from RabbitMQ."),
    "sweep": ("sweep", "Revive stalled jobs, deliver due callbacks, and claim tasks."),
    "jobs": ("jobs", "List, show, cancel, retry and erase a running service's jobs."),
    "mcp": ("mcp", "Serve the Model Context Protocol on standard input and output."),
    "models": ("models", "Fetch models, for a site without a network."),
    "doctor": ("doctor", "Check the store, broker, models, fonts and LibreOffice."),
    "secret": ("secret", "Print the secret that signs callbacks and claims."),
    "inspect": ("inspect", "Draw each page with its elements' boxes, types and order."),
}
EXAMPLES = """examples:
  doclane convert report.pdf          print its Markdown
  doclane convert inbox/ -o out/      convert a folder
  doclane serve                       then open http://127.0.0.1:8000
  doclane COMMAND --help              a command's options and examples
"""


def main() -> None:
    atexit.register(gc.freeze)  # collecting everything at exit would take a tenth of a second
    # Pydantic's search for plugins would read every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    try:
        given = sys.argv[1:] or ["--help"]
        arguments = _parser(given[0]).parse_args(given)
        sys.exit(arguments.run(arguments))
    except DoclaneError as error:
        print(f"doclane: {error}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        if not (fault := machine_fault(error, f"doclane {given[0]}")):
            raise
        sys.exit(f"doclane: {fault}")


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="doclane",
        description="Convert, translate and chunk documents, here or as a service.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"doclane {__version__}")
    commands = parser.add_subparsers(
        title="commands", dest="command", required=True, metavar="COMMAND"
    )
    for name, (module_name, summary) in COMMANDS.items():
        if chosen in (name, "-h", "--help"):
            summary = summary or operation_named(name).summary
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=parser.formatter_class
        )
        if name == chosen:
            module = import_module(f"doclane.cli.{module_name}")
            command.set_defaults(command=name, run=module.run)
            module.add_arguments(command)
    return parser
