"""What runs inside a pool child: the only place where the service opens a document.

The child has local files, and a pipe for the messages of `messages.py`.
"""

import fcntl
import logging
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from doclane import usage
from doclane.blame import bug_report, machine_fault, rightly_blamed
from doclane.converters.convert import convert_file
from doclane.errors import DoclaneError
from doclane.operations.base import Work
from doclane.operations.manifest import write_manifest
from doclane.operations.registry import operation_named
from doclane.pool.memory import resident_mb, trim_heap
from doclane.pool.messages import (
    AllowSlow,
    Call,
    Done,
    Embed,
    Load,
    News,
    Offer,
    Order,
    Question,
    Release,
    Report,
    Run,
    Save,
    Take,
    Used,
)
from doclane.progress import Step

WAIT_SECONDS = 0.2  # between looks at a step that another worker has taken
USAGE_SECONDS = 1  # between reports of it, since a child that is killed makes no last one
TRIM_AFTER_MB = 4  # of growth in one call


def serve(
    pipe: Connection, lifeline: Connection, scratch: str, niceness: int, inherited: list[int]
) -> None:
    for descriptor in inherited:  # a plain fork also copies the parent's end of the lifeline
        os.close(descriptor)
    # A group of its own lets one signal end its descendants too. Not a session of its own,
    # which Linux would give an equal share of the CPU, whatever its niceness.
    os.setpgid(0, 0)
    _die_with_parent(lifeline)
    os.nice(niceness)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # when to stop is the parent's decision
    os.dup2(2, 1)  # standard output may be the command's result
    logging.disable()  # what parsers say can quote the document; what matters is in warnings
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    with suppress(EOFError, ConnectionError):
        while True:
            call, before = pipe.recv(), resident_mb()
            progress = _PipedProgress(pipe, isinstance(call, Call) and call.helping)
            progress.finish(_perform(call, progress))
            if resident_mb() - before > TRIM_AFTER_MB:
                trim_heap()


def _die_with_parent(lifeline: Connection) -> None:
    """Linux kills the group when the pipe closes, even while native code holds the GIL."""
    if hasattr(fcntl, "F_SETSIG"):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, fcntl.fcntl(lifeline, fcntl.F_GETFL) | os.O_ASYNC)


def _perform(call: Order, progress: "_PipedProgress") -> DoclaneError | None:
    try:
        if isinstance(call, Embed):
            from doclane.pool.embedding import embed_texts

            progress.tell(embed_texts(call))
        elif isinstance(call, Run):
            call.function()
        else:
            _operate(call, progress)
    except _StopEarly:
        pass
    except DoclaneError as error:
        blamed = rightly_blamed(error, call.source, call.name) if isinstance(call, Call) else error
        return DoclaneError(blamed.code, blamed.detail, blamed.retryable)
    except Exception as error:
        return machine_fault(error, call.name) or bug_report(error, f"'{call.operation}'")
    return None


def _operate(call: Call, progress: "_PipedProgress") -> None:
    operation = operation_named(call.operation)
    options = operation.options.parse(call.options)
    if call.helping:
        convert_file(call.source, options, name=call.name, progress=progress)
    else:
        work = Work(call.source, call.name, call.output, call.inputs, progress)
        write_manifest(call.output, operation.run(work, options))


class _StopEarly(BaseException):
    """Another worker does the rest. Not an Exception, which a converter might catch."""


class _PipedProgress:
    """The `Progress` of an operation in a child, which forwards each call to the parent."""

    def __init__(self, pipe: Connection, helping: bool) -> None:
        self._pipe = pipe
        self._helping = helping
        self._lock = threading.Lock()
        self._cpu_seconds = _cpu_seconds()
        self._usage_sent_at = time.monotonic()

    def report(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._usage_sent_at > USAGE_SECONDS:
            self._send_usage()
        self.tell(Report(stage, done, total))

    def finish(self, error: DoclaneError | None) -> None:
        self._send_usage()
        self.tell(Done(error))

    def expect_slow(self) -> None:
        if not self._ask(AllowSlow()):
            raise _StopEarly

    def load(self, key: str) -> bytes | None:
        data: bytes | None = self._ask(Load(key))
        return data

    def save(self, key: str, data: bytes) -> None:
        self._save(key, data)

    def share(self, keys: Sequence[str], compute: Callable[[int], Step]) -> Iterator[bytes]:
        unsaved: dict[int, bytes] = {}

        def do(index: int) -> bytes:
            step = compute(index)
            if not (step.keep and len(keys) > 1 and self._save(keys[index], step.data)):
                unsaved[index] = step.data
            self.tell(Release())
            return step.data

        shared = len(keys) > 1 and self._ask(Offer(len(keys)))
        if shared:  # first all the work that nobody else has taken, then the waiting
            for index, key in enumerate(keys):
                if self._ask(Take(key)):
                    do(index)
        if self._helping:
            raise _StopEarly
        for index, key in enumerate(keys):
            while (data := unsaved.get(index) or self.load(key)) is None:
                if not shared or self._ask(Take(key)):
                    data = do(index)
                    break
                time.sleep(WAIT_SECONDS)
            unsaved.pop(index, None)
            yield data

    def _save(self, key: str, data: bytes) -> bool:
        self._send_usage()
        return bool(self._ask(Save(key, data)))

    def _send_usage(self) -> None:
        with self._lock:
            before, self._cpu_seconds = self._cpu_seconds, _cpu_seconds()
            self._usage_sent_at = time.monotonic()
            cpu = usage.Usage(cpu_seconds=self._cpu_seconds - before)
            self._pipe.send(Used(usage.take_count() + cpu))

    def tell(self, message: News | Done) -> None:
        with self._lock:
            self._pipe.send(message)

    def _ask(self, question: Question) -> Any:
        with self._lock:
            self._pipe.send(question)
            return self._pipe.recv()


def _cpu_seconds() -> float:
    """With that of the programs that this process has run and waited for."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
