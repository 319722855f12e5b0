"""Progress bars on a terminal, and nothing but messages in a pipe."""

import sys
import threading
from pathlib import Path
from typing import Any

DELAY_SECONDS = 0.5  # quick work shows no bar
COUNTED = "{desc} {n}/{total} |{bar}| {elapsed}<{remaining}"
UNCOUNTED = "{desc} {elapsed}"


class Bars:
    """Progress bars on standard error: one for the batch, and one for each file being read."""

    def __init__(self, files: int) -> None:
        self._shown = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._bars: dict[Path, Any] = {}
        self._files = _new_bar("files", files) if self._shown and files > 1 else None

    def report(self, name: Path, stage: str, done: int, total: int) -> None:
        if self._shown:
            with self._lock:
                bar = self._bar(name)
                bar.desc, bar.total = f"{name.name[:40]}: {stage}", total
                bar.bar_format = COUNTED if total else UNCOUNTED
                bar.update(done - bar.n)

    def tick(self, name: Path) -> None:
        """Keep the clock going through a long step, such as the only page of a scan."""
        if self._shown:
            with self._lock:
                if self._files is not None:
                    self._files.update(0)
                self._bar(name).update(0)

    def clear(self, name: Path) -> None:
        with self._lock:
            if name in self._bars:
                self._bars.pop(name).close()

    def finish(self, name: Path) -> None:
        self.clear(name)
        if self._files is not None:
            self._files.update()

    def say(self, message: str) -> None:
        with self._lock:
            if bars := [bar for bar in (self._files, *self._bars.values()) if bar is not None]:
                bars[0].write(message, file=sys.stderr)
            else:
                print(message, file=sys.stderr)

    def close(self) -> None:
        if self._files is not None:
            self._files.close()

    def _bar(self, name: Path) -> Any:
        if name not in self._bars:
            self._bars[name] = _new_bar(name.name[:40], 0)
        return self._bars[name]


def _new_bar(label: str, total: int) -> Any:
    from tqdm import tqdm

    return tqdm(
        desc=label,
        total=total,
        bar_format=COUNTED if total else UNCOUNTED,
        leave=False,
        delay=DELAY_SECONDS,
        miniters=0,  # so that an update by 0 draws too
        smoothing=0,  # such updates would upset a moving average
    )
