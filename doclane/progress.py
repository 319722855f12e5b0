"""How long work reports its progress and keeps what it has finished."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol


class Step(NamedTuple):
    data: bytes
    keep: bool = True  # False for a degraded result, which a later run should make again


class Progress(Protocol):
    """Checkpoints belong to one tenant, one file's bytes and one set of engines.

    They outlive the job, so a key must name everything else that its data depends on, options
    above all. Methods may be called from several threads.
    """

    def report(self, stage: str, done: int, total: int) -> None:
        """Also restarts the time limit, which bounds time without progress."""

    def expect_slow(self) -> None:
        """Say, before starting on it, that slow work such as OCR lies ahead.

        A job in a quick lane then starts again on the heavy queue.
        """

    def load(self, key: str) -> bytes | None: ...

    def save(self, key: str, data: bytes) -> None: ...

    def share(self, keys: Sequence[str], compute: Callable[[int], Step]) -> Iterator[bytes]:
        """Yield the data of independent steps in order: kept, made elsewhere or `compute(i)`."""


class NoProgress:
    """For work that nobody watches or resumes."""

    def report(self, stage: str, done: int, total: int) -> None:
        pass

    def expect_slow(self) -> None:
        pass

    def load(self, key: str) -> bytes | None:
        return None

    def save(self, key: str, data: bytes) -> None:
        pass

    def share(self, keys: Sequence[str], compute: Callable[[int], Step]) -> Iterator[bytes]:
        return (compute(index).data for index in range(len(keys)))


class InnerProgress(NoProgress):
    """For a file inside another. It keeps nothing, since checkpoints belong to the outer one."""

    def __init__(self, outer: Progress) -> None:
        self._outer = outer

    def report(self, stage: str, done: int, total: int) -> None:
        self._outer.report(stage, done, total)

    def expect_slow(self) -> None:
        self._outer.expect_slow()
