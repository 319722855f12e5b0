"""Warm children that can be killed, with their descendants, for time, memory or a cancel."""

import multiprocessing
import multiprocessing.util
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Literal, NamedTuple

import psutil

from doclane.defaults import JOB_MEMORY_MB, JOB_SECONDS
from doclane.errors import DoclaneError
from doclane.pool.child import serve
from doclane.pool.messages import (
    AllowSlow,
    Done,
    Embed,
    Embeddings,
    Load,
    Message,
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
from doclane.usage import Usage

WATCH_SECONDS = 0.05
DESCENDANTS_SECONDS = 1  # finding them reads every process's status
MAX_CALLS = 100  # after which a child is replaced, with whatever it has leaked
BACKGROUND_NICENESS = 10
_CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGFPE}
_MACHINE_FAULTS = {
    -signal.SIGBUS: "A disk failed or is full (SIGBUS)",
    -signal.SIGILL: "A library needs an instruction that this processor lacks (SIGILL)",
}

# Starting a process reaps the finished ones, which is not safe in two threads at once.
_process_table = threading.Lock()


StartMethod = Literal["fork", "forkserver"]
Tick = Callable[["Child"], None]  # like `Supervisor.tick`, for whoever lends the pool


class Limits(NamedTuple):
    """What a child may use before it is killed."""

    seconds: float = JOB_SECONDS  # without progress
    memory_mb: int = JOB_MEMORY_MB


class Supervisor:
    """The parent's side of a call. This one keeps nothing; an exception here kills the child."""

    def tick(self, child: "Child") -> None:
        """Called many times a second."""

    def report(self, stage: str, done: int, total: int) -> None:
        pass

    def used(self, usage: Usage) -> None:
        pass

    def embedded(self, embeddings: Embeddings) -> None:
        pass

    def allow_slow(self) -> bool:
        """If not, the call ends without outputs, and the child stays warm for the next."""
        return True

    def load(self, key: str) -> bytes | None:
        return None

    def save(self, key: str, data: bytes) -> bool:
        return False

    def offer(self, steps: int) -> bool:
        """Whether other workers may do some of these steps, so that each must be taken first."""
        return False

    def take(self, key: str) -> bool:
        return True

    def release(self) -> None:
        """The step last taken is done."""


class Child:
    """The parent's handle on one child process."""

    def __init__(self, method: StartMethod, limits: Limits, niceness: int) -> None:
        context = multiprocessing.get_context(method)
        self._limits = limits
        self._scratch = tempfile.mkdtemp()
        self._calls_left = MAX_CALLS
        self._busy = self._demoted = False
        self._reported_cpu_seconds = 0.0
        self._descendants: list[psutil.Process] = []
        with _process_table:
            self._pipe, far_pipe = context.Pipe()
            far_lifeline, self._lifeline = context.Pipe(duplex=False)
            inherited = [self._lifeline.fileno()] if method == "fork" else []
            arguments = (far_pipe, far_lifeline, self._scratch, niceness, inherited)
            self._process = context.Process(target=serve, args=arguments)  # type: ignore[attr-defined]
            self._process.start()
            far_pipe.close()
            far_lifeline.close()
        self._pid: int = self._process.pid
        self._handle = psutil.Process(self._pid)

    def run(self, call: Order, supervisor: Supervisor, on_tick: Tick | None = None) -> None:
        """Returns when the outputs and their manifest are in `call.output`."""
        self._busy = True  # for good, unless the call ends in order
        self._reported_cpu_seconds = self._cpu_seconds()
        try:
            self._pipe.send(call)
            error = self._watch(call, supervisor, on_tick)
        except (EOFError, ConnectionError):
            raise self._explain_death(call) from None
        except Exception:  # the child will be killed before it can say what it has used
            unreported = max(self._cpu_seconds() - self._reported_cpu_seconds, 0)
            supervisor.used(Usage(cpu_seconds=unreported))
            raise
        self._busy = False
        if not isinstance(call, Embed):  # which opens no document, and whose model is slow to load
            swollen = self._memory_mb() > self._limits.memory_mb / 2
            self._calls_left = 0 if swollen or self._demoted else self._calls_left - 1
        if error:
            raise error

    def demote(self) -> None:
        """Yield the CPU to quick work. That cannot be undone, so this call is its last."""
        if not self._demoted:
            self._demoted = True
            with suppress(OSError):
                os.setpriority(os.PRIO_PGRP, self._pid, BACKGROUND_NICENESS)

    @property
    def usable(self) -> bool:
        # An idle child speaks only by dying.
        return self._calls_left > 0 and not self._busy and not self._pipe.poll()

    def kill(self) -> None:
        # A descendant may have left the group, and a child that has just started is not yet in it.
        for process in [*self._descendants, self._handle]:
            with suppress(psutil.Error):
                process.kill()
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)
        self._exit_code()
        self._pipe.close()
        self._lifeline.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _watch(
        self, call: Order, supervisor: Supervisor, on_tick: Tick | None
    ) -> DoclaneError | None:
        progressed = weighed = searched = time.monotonic()
        while True:
            if self._pipe.poll(WATCH_SECONDS):
                message: Message = self._pipe.recv()
                if isinstance(message, Done):
                    return message.error
                self._pass_on(message, supervisor)
                progressed = time.monotonic()
            supervisor.tick(self)
            if on_tick:
                on_tick(self)
            now = time.monotonic()
            if now - searched > DESCENDANTS_SECONDS:
                searched = now
                with suppress(psutil.Error):
                    self._descendants = self._handle.children(recursive=True)
            if now - progressed > self._limits.seconds and not self._pipe.poll():
                raise DoclaneError(
                    "timeout",
                    f"'{call.name}' made no progress for {self._limits.seconds:g} s."
                    " Split the file, or raise DOCLANE_JOB_SECONDS.",
                )
            if now - weighed >= WATCH_SECONDS:
                weighed = now
                # Resident memory, not RLIMIT_AS, under which onnxruntime hangs.
                if self._memory_mb() > self._limits.memory_mb:
                    raise DoclaneError(
                        "out_of_memory",
                        f"'{call.name}' needs more than {self._limits.memory_mb} MB."
                        " Split the file, or raise DOCLANE_JOB_MEMORY_MB.",
                    )

    def _pass_on(self, message: News | Question, supervisor: Supervisor) -> None:
        match message:
            case Report(stage, done, total):
                supervisor.report(stage, done, total)
            case Used(usage):
                self._reported_cpu_seconds += usage.cpu_seconds
                supervisor.used(usage)
            case Release():
                supervisor.release()
            case Embeddings():
                supervisor.embedded(message)
            case AllowSlow():
                self._pipe.send(supervisor.allow_slow())
            case Load(key):
                self._pipe.send(supervisor.load(key))
            case Save(key, data):
                self._pipe.send(supervisor.save(key, data))
            case Offer(steps):
                self._pipe.send(supervisor.offer(steps))
            case Take(key):
                self._pipe.send(supervisor.take(key))

    def _cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(self._handle.cpu_times()[:4]))
        return 0

    def _memory_mb(self) -> float:
        total = 0
        for process in [self._handle, *self._descendants]:
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 2**20

    def _exit_code(self) -> int | None:
        for _ in range(500):
            with _process_table:
                code: int | None = self._process.exitcode
            if code is not None:
                return code
            time.sleep(0.002)
        return None

    def _explain_death(self, call: Order) -> DoclaneError:
        code = self._exit_code()
        if code is not None and code in _CRASHES and not isinstance(call, Run):
            return DoclaneError(
                "corrupt_file",
                f"'{call.name}' crashed its parser ({signal.Signals(-code).name})."
                " It may be damaged: open it in its own program and save it again.",
            )
        if code is not None and code in _MACHINE_FAULTS:
            detail = f"{_MACHINE_FAULTS[code]}, so '{call.name}' was not read. Check the machine."
            return DoclaneError("internal_error", detail, retryable=True)
        detail = f"The process reading '{call.name}' was killed. Check the machine's memory."
        return DoclaneError("worker_lost", detail, retryable=True)


@cache
def _prepare_fork_server() -> None:
    multiprocessing.set_forkserver_preload(["doclane.pool.preload"])
    # Its socket's path may have 107 bytes, which a long TMPDIR would pass.
    usual = tempfile.tempdir
    tempfile.tempdir = None
    if len(os.fsencode(tempfile.gettempdir())) > 60:
        tempfile.tempdir = "/tmp"
    multiprocessing.util.get_temp_dir()
    tempfile.tempdir = usual


class Pool:
    """Callers bound how many children work at once; the pool keeps up to `size` idle ones."""

    def __init__(
        self,
        size: int,
        limits: Limits,
        niceness: int = 0,
        method: StartMethod = "forkserver",
    ) -> None:
        # Children are the unit of parallelism, and a fork server must have no threads.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if method == "forkserver":
            _prepare_fork_server()
        self._size = size
        self._recipe = (method, limits, niceness)
        self._idle: list[Child] = []
        self._lock = threading.Lock()

    def warm(self) -> None:
        while len(self._idle) < self._size:
            self._keep(Child(*self._recipe))

    def run(self, call: Order, supervisor: Supervisor, on_tick: Tick | None = None) -> None:
        with self._child() as child:
            child.run(call, supervisor, on_tick)

    def close(self) -> None:
        with self._lock:
            self._size, idle, self._idle = 0, self._idle, []
        for child in idle:
            child.kill()

    @contextmanager
    def _child(self) -> Iterator[Child]:
        while True:
            with self._lock:
                child = self._idle.pop() if self._idle else None
            if child is None or child.usable:
                break
            child.kill()
        child = child or Child(*self._recipe)
        try:
            yield child
        finally:
            self._keep(child)

    def _keep(self, child: Child) -> None:
        with self._lock:
            if child.usable and len(self._idle) < self._size:
                self._idle.append(child)
                return
        child.kill()
