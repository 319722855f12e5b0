"""One running LibreOffice, with a folder and a profile of its own.

It is spoken to over the socket by which a second `soffice` command hands its arguments to the
first. That needs no Python bindings, which are built for the system's Python alone. The processes
stay in the caller's process group, so whatever kills that group kills them too.
"""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from doclane.engines.libreoffice.profile import holds_document_fonts, write_profile

MAX_FILES = 200
MAX_MEMORY_MB = 700

_PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "FONTCONFIG_PATH", "FONTCONFIG_FILE")
_GREETING = b"InternalIPC::SendArguments\0"
_ARGUMENTS = "InternalIPC::Arguments1file:///"  # 1: a working directory follows
_DONE = b"InternalIPC::ProcessingDone\0"


class Process:
    """Its methods raise TimeoutError, or ConnectionError or ChildProcessError if it has ended."""

    def __init__(self, program: Path) -> None:
        self.program = program
        self.files = 0
        self._office: psutil.Process | None = None  # `program` only launches this one
        self._address = ""
        with ExitStack() as resources:
            self.folder = Path(tempfile.mkdtemp(prefix="doclane-office-")).resolve()
            resources.callback(shutil.rmtree, self.folder, ignore_errors=True)
            write_profile(self.folder / "profile")
            self._far_lifeline, self._lifeline = os.pipe()
            resources.callback(os.close, self._lifeline)
            resources.callback(os.close, self._far_lifeline)
            self._launcher = self._launch()
            self._resources = resources.pop_all()

    def run(self, arguments: list[str], deadline: float) -> None:
        """Returns when LibreOffice has done what the arguments ask, or has given up."""
        escaped = (text.replace("\\", "\\\\").replace(",", "\\,") for text in arguments)
        with self._connect(deadline) if self._office else self._await_start(deadline) as line:
            self.files += 1
            line.sendall(",".join([_ARGUMENTS, *escaped]).encode() + b"\0")
            _expect(line, _DONE, deadline)

    @property
    def is_fit(self) -> bool:
        """Whether it may take another file."""
        if self.files >= MAX_FILES or holds_document_fonts(self.folder / "profile"):
            return False
        with suppress(psutil.Error):
            return bool(self._office and self._office.memory_info().rss < MAX_MEMORY_MB << 20)
        return False

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(self._office.cpu_times()[:2])) if self._office else 0
        return 0

    def kill(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self._launcher.wait()
        self._resources.close()

    def disown(self) -> None:
        """For a forked copy of the caller, which must not keep the process alive."""
        os.close(self._lifeline)

    def _launch(self) -> "subprocess.Popen[bytes]":
        command = [
            str(self.program),
            f"-env:UserInstallation={(self.folder / 'profile').as_uri()}",
            *("--headless", "--norestore", "--nolockcheck", "--nodefault"),
            "private:factory/swriter",  # with no document left open, it would end after one file
        ]
        variables = {name: os.environ[name] for name in _PASSED_VARIABLES if name in os.environ}
        home = str(self.folder)
        variables |= {"HOME": home, "TMPDIR": home, "LC_ALL": "C.UTF-8", "TZ": "UTC"}
        quiet = subprocess.DEVNULL
        try:
            return subprocess.Popen(
                command, env=variables, stdin=self._far_lifeline, stdout=quiet, stderr=quiet
            )
        except OSError as error:
            raise ChildProcessError(f"it could not be started: {error.strerror}") from None

    def _family(self) -> list[psutil.Process]:
        if self._launcher.poll() is None:
            with suppress(psutil.Error):
                launcher = psutil.Process(self._launcher.pid)
                return [launcher, *launcher.children(recursive=True)]
        return [self._office] if self._office else []

    def _await_start(self, deadline: float) -> socket.socket:
        """With a new profile it starts twice, and only the second one answers."""
        while self._launcher.poll() is None:
            for process in self._family()[::-1]:
                with suppress(psutil.Error, ConnectionError, FileNotFoundError):
                    if address := _listening_address(process):
                        self._address = address
                        line = self._connect(deadline)
                        self._adopt(process)
                        return line
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.1)
        raise ChildProcessError(f"it ended with status {self._launcher.returncode}")

    def _adopt(self, office: psutil.Process) -> None:
        self._office = office
        path = Path(self._address)
        self._resources.callback(path.unlink, missing_ok=True)
        if not hasattr(fcntl, "F_SETSIG"):
            return
        # Linux kills it when the lifeline closes, however the caller ends.
        fcntl.fcntl(self._far_lifeline, fcntl.F_SETOWN, office.pid)
        fcntl.fcntl(self._far_lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(self._far_lifeline, fcntl.F_SETFL, os.O_ASYNC)
        # The socket is always made in /tmp. Without a name there, no other process can use it,
        # and a kill leaves nothing behind.
        handle = os.open(path, os.O_PATH)
        self._resources.callback(os.close, handle)
        self._address = f"/proc/self/fd/{handle}"
        path.unlink()

    def _connect(self, deadline: float) -> socket.socket:
        with ExitStack() as on_failure:
            line = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            line.connect(self._address)
            _expect(line, _GREETING, deadline)
            on_failure.pop_all()
        return line


def _listening_address(process: psutil.Process) -> str | None:
    addresses = (str(connection.laddr) for connection in process.net_connections("unix"))
    return next((address for address in addresses if "SingleOfficeIPC" in address), None)


def _expect(line: socket.socket, message: bytes, deadline: float) -> None:
    line.settimeout(max(deadline - time.monotonic(), 0.001))
    with line.makefile("rb") as stream:
        if stream.read(len(message)) != message:
            raise ConnectionResetError("it crashed")
