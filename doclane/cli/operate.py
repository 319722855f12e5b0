"""Run an operation on local files, in children that a bad file cannot take the batch down with."""

import argparse
import json
import os
import shlex
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pydantic.fields import FieldInfo

from doclane.blame import machine_fault
from doclane.cli.bars import Bars
from doclane.cli.batch import Item, list_items, move_result
from doclane.cli.flags import add_option_flags, option_values, positive
from doclane.errors import DoclaneError
from doclane.operations.manifest import read_manifest
from doclane.operations.registry import operation_named
from doclane.pool.messages import Call
from doclane.pool.parent import Child, Limits, Pool, StartMethod, Supervisor

DEFAULT_OUTPUT = "{}-output"  # for an operation that has nothing to print


def add_arguments(parser: argparse.ArgumentParser) -> None:
    name = parser.get_default("command")
    operation = operation_named(name)
    needed = "".join(
        f" --{option.replace('_', '-')} {_example(option, field)}"
        for option, field in operation.options.model_fields.items()
        if field.is_required()
    )
    folder = DEFAULT_OUTPUT.format(name)
    result = f"prints {operation.printed}" if operation.printed else f"goes to {folder}/report.pdf/"
    parser.usage = "%(prog)s PATH... [-o DIR] [-j N] [OPTION...]"
    parser.epilog = f"""examples:
  doclane {name} report.pdf{needed}             {result}
  doclane {name} inbox/{needed} -o out/ -j 4    each NAME.ext goes to out/NAME.ext/
"""
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a file or a folder")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="write to DIR/NAME.ext/")
    parser.add_argument("-j", "--jobs", metavar="N", type=positive, default=1, help="files at once")
    add_option_flags(parser, operation.options)


def _example(option: str, field: FieldInfo) -> str:
    value = field.examples[0] if field.examples else option.upper()
    return shlex.quote(value if isinstance(value, str) else json.dumps(value))


def run(arguments: argparse.Namespace) -> int:
    batch = _Batch(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ThreadPoolExecutor(arguments.jobs) as threads:
        try:
            batch.pool.warm()
            succeeded = sum(threads.map(batch.process, batch.items))
        finally:
            batch.stopped = True
            threads.shutdown(cancel_futures=True)
            batch.close()
    if batch.output and succeeded and sys.stderr.isatty():
        folder = batch.output if batch.items[1:] else batch.output / batch.items[0].name
        print(f"{succeeded} of {len(batch.items)} done, in {folder}/", file=sys.stderr)
    return int(succeeded < len(batch.items))


def _limits() -> Limits:
    """The service's job limits. Settings are slow to import, so are read only if one is set."""
    if not any(name.upper().startswith("DOCLANE_JOB_") for name in os.environ):
        return Limits()
    from doclane.settings import ServiceSettings

    settings = ServiceSettings.read()
    return Limits(settings.job_seconds, settings.job_memory_mb)


class _Stopped(Exception):
    """Raised in a supervisor to kill its child when the command is interrupted."""


class _Batch:
    """Runs one operation on each file of a command, and prints or stores the results."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._name = arguments.command
        self._operation = operation = operation_named(self._name)
        self._options = option_values(arguments, operation.options)
        operation.options.parse(self._options)
        self._inputs = {n: Path(self._options[n]) for n in operation.inputs if n in self._options}
        self.output: Path | None = arguments.output
        if self.output is None and not operation.printed:
            self.output = Path(DEFAULT_OUTPUT.format(self._name))
        self.items = list_items(arguments.paths, self.output)
        if self.output is None and len(self.items) > 1:
            raise DoclaneError("invalid_task", "Several files need a folder to go to: add -o DIR.")
        # A plain fork starts sooner, but is safe only while there are no other threads.
        method: StartMethod = "fork" if len(self.items) == 1 else "forkserver"
        self.pool = Pool(min(arguments.jobs, len(self.items)), _limits(), method=method)
        self._bars = Bars(len(self.items))
        self.stopped = False

    def process(self, item: Item) -> bool:
        try:
            self._process(item)
        except DoclaneError as error:
            self._bars.say(f"{item.path}: {error}")
            return False
        except BrokenPipeError:
            raise
        except OSError as error:
            fault: object = f"cannot write {error.filename} ({error.strerror}). Check -o."
            if not (self.output and Path(error.filename or "").is_relative_to(self.output)):
                fault = machine_fault(error, item.path.name) or fault
            self._bars.say(f"{item.path}: {fault}")
            return False
        finally:
            self._bars.finish(item.name)
        return True

    def close(self) -> None:
        self._bars.close()
        self.pool.close()

    def _process(self, item: Item) -> None:
        if self.output:
            self.output.mkdir(parents=True, exist_ok=True)
        # The result is written beside its target, so that moving it there is a rename.
        with tempfile.TemporaryDirectory(prefix=".doclane-", dir=self.output) as scratch:
            staged = Path(scratch, "output")
            staged.mkdir()
            name = item.path.name.encode(errors="replace").decode()
            call = Call(self._name, self._options, item.path, name, staged, self._inputs)
            self.pool.run(call, _ProgressSupervisor(self, self._bars, item))
            for warning in read_manifest(staged).warnings:
                page = f" (page {warning.page})" if warning.page else ""
                self._bars.say(f"{item.path}: warning{page}: {warning.code}: {warning.message}")
            if self.output:
                move_result(staged, self.output / item.name)
            elif self._operation.printed:
                self._bars.clear(item.name)
                sys.stdout.buffer.write((staged / self._operation.printed).read_bytes())
                sys.stdout.flush()


class _ProgressSupervisor(Supervisor):
    """Shows a child's progress, and stops it when the batch is interrupted."""

    def __init__(self, batch: _Batch, bars: Bars, item: Item) -> None:
        self._batch = batch
        self._bars = bars
        self._item = item

    def tick(self, child: Child) -> None:
        if self._batch.stopped:
            raise _Stopped
        self._bars.tick(self._item.name)

    def report(self, stage: str, done: int, total: int) -> None:
        self._bars.report(self._item.name, stage, done, total)
