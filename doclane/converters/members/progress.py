"""The progress and the checkpoints of a member, as part of those of the file that holds it."""

from collections.abc import Callable, Iterator, Sequence

from doclane.converters.common.members import Allowance
from doclane.progress import Progress, Step


class MemberProgress:
    """The job counts members, so a member's own pages only show that it is alive.

    Its steps are not offered to other workers, which would have to unpack all that lies before it.
    They are kept once the source has proved slow: quick ones cost less to repeat than to store.
    """

    def __init__(self, outer: Progress, allowance: Allowance, done: int, total: int) -> None:
        self._outer, self._allowance = outer, allowance
        self._done, self._total = done, total
        self.digest = ""  # of the member's bytes, which keeps its checkpoints apart

    def beat(self) -> None:
        self._outer.report("members", self._done, self._total)

    def report(self, stage: str, done: int, total: int) -> None:
        self.beat()

    def expect_slow(self) -> None:
        self._outer.expect_slow()
        self._allowance.is_slow = True

    def load(self, key: str) -> bytes | None:
        return self._outer.load(f"{self.digest}/{key}") if self._allowance.is_slow else None

    def save(self, key: str, data: bytes) -> None:
        if self._allowance.is_slow:
            self._outer.save(f"{self.digest}/{key}", data)

    def share(self, keys: Sequence[str], compute: Callable[[int], Step]) -> Iterator[bytes]:
        for index, key in enumerate(keys):
            if (data := self.load(key)) is None:
                data, keep = compute(index)
                if keep:
                    self.save(key, data)
            yield data
