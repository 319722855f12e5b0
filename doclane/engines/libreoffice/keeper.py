"""Keep one LibreOffice for this process: start it when needed, and replace it when it fails."""

import atexit
import os
import shutil
import threading
import time
from pathlib import Path

from doclane import usage
from doclane.engines.libreoffice.process import Process
from doclane.engines.libreoffice.sealing import copy_sealed
from doclane.errors import DoclaneError

IDLE_SECONDS = 300  # after which its memory is given back
SPARE_BYTES = 1 << 20


class Keeper:
    """Converts one file at a time. Nothing of a file is left on disk for the next one to find."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: Process | None = None
        self._idle_timer: threading.Timer | None = None

    def convert(
        self, program: Path, source: Path, format: str, target: Path, options: str, seconds: float
    ) -> None:
        with self._lock:
            if self._process and self._process.program != program:
                self._stop()
            # A used process may have died of an earlier file, or while it was idle.
            for is_last_try in (False, True) if self._process else (True,):
                try:
                    return self._convert(program, source, format, target, options, seconds)
                except TimeoutError:
                    detail = f"LibreOffice took more than {seconds:g} s. Split the file."
                    raise DoclaneError("timeout", detail) from None
                except (ConnectionError, ChildProcessError) as error:
                    if is_last_try:
                        cause = error.strerror or error
                        detail = f"LibreOffice failed ({cause}). Run 'doclane doctor'."
                        raise DoclaneError("engine_unavailable", detail, retryable=True) from None

    def stop(self) -> None:
        with self._lock:
            self._stop()

    def forget(self) -> None:
        """After a fork, the process is still the parent's."""
        if self._process:
            self._process.disown()
        self._lock, self._process, self._idle_timer = threading.Lock(), None, None

    def _convert(
        self, program: Path, source: Path, format: str, target: Path, options: str, seconds: float
    ) -> None:
        process = self._process = self._process or Process(program)
        folder = process.folder / "file"
        copy, saved = folder / f"document.{format}", folder / "out" / f"document{target.suffix}"
        wanted = ":".join(filter(None, [target.suffix[1:], options]))
        used_before, may_stay = process.cpu_seconds(), False
        try:
            folder.mkdir()
            copy_sealed(source, copy)
            arguments = ["--convert-to", wanted, "--outdir", str(saved.parent), str(copy)]
            try:
                process.run(arguments, time.monotonic() + seconds)
            finally:
                # On a full disk it fails without a reason, or writes half a file. This raises it.
                (folder / "room").write_bytes(bytes(SPARE_BYTES))
            if not saved.is_file():
                raise DoclaneError(
                    "corrupt_file",
                    f"LibreOffice could not open this {format} file. Save it again in its own"
                    " program, and check that LibreOffice has its Writer, Impress and Calc.",
                )
            shutil.move(saved, target)
            may_stay = process.is_fit
        finally:
            usage.count(usage.Usage(cpu_seconds=max(process.cpu_seconds() - used_before, 0)))
            shutil.rmtree(folder, ignore_errors=True)
            if may_stay:
                self._stop_when_idle()
            else:
                self._stop()

    def _stop_when_idle(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(IDLE_SECONDS, self.stop)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _stop(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._process:
            self._process.kill()
        self._process = None


KEEPER = Keeper()
atexit.register(KEEPER.stop)
os.register_at_fork(after_in_child=KEEPER.forget)
