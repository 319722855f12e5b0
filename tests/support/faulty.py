"""The `doclane` command, with a text reader that misbehaves when the file tells it to.

A file `!NAME ARGUMENT...` runs that function below inside the pool child. Anything on further
lines only makes the file different from others.
"""

import ctypes
import os
import signal
import subprocess
import time
from pathlib import Path

from doclane.cli.main import main
from doclane.converters.common.paged import read_pages
from doclane.converters.txt import reader as plain
from doclane.document.elements import Paragraph
from doclane.errors import DoclaneError


def note(log, *words):
    with Path(log).open("a") as file:
        print(*words, file=file)


def sleep(file, document, seconds, log=os.devnull):
    note(log, os.getpid())
    time.sleep(float(seconds))


def gate(file, document, log):
    """Until the test makes the file LOG.open."""
    note(log, os.getpid())
    while not Path(f"{log}.open").exists():
        time.sleep(0.02)


def hang(file, document, log=os.devnull):
    """In native code that holds the GIL, with a descendant."""
    note(log, os.getpid(), subprocess.Popen(["sleep", "600"]).pid)
    ctypes.PyDLL(None).sleep(600)


def segfault(file, document):
    ctypes.string_at(0)


def bus_error(file, document):
    os.kill(os.getpid(), signal.SIGBUS)


def eat(file, document):
    held = []
    for _ in range(100):
        held.append(os.urandom(1024) * 20_000)
        time.sleep(0.01)


def flaky(file, document, failures, log):
    note(log, os.getpid())
    if len(Path(log).read_text().splitlines()) <= int(failures):
        raise DoclaneError("engine_unavailable", "The engine is restarting.", retryable=True)


def fail_once(file, document, log):
    note(log, os.getpid())
    if len(Path(log).read_text().splitlines()) == 1:
        raise DoclaneError("engine_unavailable", "The engine is not set up.")


def degraded(file, document):
    document.warn("engine_failed", "The better engine failed.")


def many(file, document, count):
    for number in range(int(count)):
        document.add_asset(str(number).encode(), "bin")
        document.warn("guessed", f"第 {number} 项是猜测的。")


def paragraphs(file, document, count, length):
    document.elements.extend(Paragraph(text="字" * int(length)) for _ in range(int(count)))


def pages(file, document, count, seconds, log):
    def read_page(number, part):
        time.sleep(float(seconds))
        note(log, number, os.getppid())
        return part.add_asset(f"picture {number}".encode(), "bin")

    file.progress.expect_slow()
    results = read_pages(file, document, range(1, int(count) + 1), read_page, str, 1)
    document.elements.extend(Paragraph(text=result) for result in results)


def read(file, document, read_plain=plain.read):
    first_line = file.path.read_bytes().partition(b"\n")[0]
    if not first_line.startswith(b"!"):
        return read_plain(file, document)
    name, *arguments = first_line[1:].decode().split()
    globals()[name](file, document, *arguments)
    document.elements.append(Paragraph(text="done"))


plain.read = read  # pool children import this module too, as the main one

if __name__ == "__main__":
    if size := os.environ.get("TEST_PAGE_KEYS"):
        from doclane.batches import lists, steps

        lists.PAGE_KEYS = steps.PAGE_KEYS = int(size)
    main()
