"""Text runs on over empty cells beside it, and shows there if they have another colour."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from doclane.converters.common.unseen import WHITE, Colour, is_lost_in

USUAL_WIDTH = 8.0  # of a column, in digits
LETTER_WIDTH = 2  # in digits: wide, so that large type is allowed for
MAX_SPILL = 256  # columns

T = TypeVar("T")


class Stretches(Generic[T]):
    """Values of runs of columns, added from left to right."""

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._rest: list[tuple[int, T]] = []

    def add(self, first: int, last: int, value: T) -> None:
        self._firsts.append(first)
        self._rest.append((last, value))

    def get(self, x: int, default: T) -> T:
        index = bisect_right(self._firsts, x) - 1
        return self._rest[index][1] if index >= 0 and x <= self._rest[index][0] else default


class Columns:
    """The widths and the grounds of a sheet's columns."""

    def __init__(self, usual_width: float = USUAL_WIDTH) -> None:
        self._listed = Stretches[tuple[float, Colour]]()
        self._usual = usual_width, WHITE

    def add(self, first: int, last: int, width: float, ground: Colour) -> None:
        self._listed.add(first, last, (width, ground))

    def ground(self, x: int) -> Colour:
        return self._listed.get(x, self._usual)[1]

    def spilled_over(self, row: Sequence[str], x: int) -> list[int]:
        """The empty cells that the text at `x` may reach, on either side."""
        text = row[x] if x < len(row) else ""
        length = LETTER_WIDTH * (len(text) + sum(not letter.isascii() for letter in text))
        reached = []
        for step in (-1, 1):
            rest = length - self._listed.get(x, self._usual)[0]
            for beside in range(x + step, max(x + step * MAX_SPILL, -1), step):
                if rest <= 0 or (beside < len(row) and row[beside]):
                    break
                reached.append(beside)
                rest -= self._listed.get(beside, self._usual)[0]
        return reached

    def shows_beside(self, row: Sequence[str], x: int, ground: Callable[[int], Colour]) -> bool:
        """For a text in the colour of its own cell. Numbers do not run on."""
        return any(not is_lost_in(ground(x), ground(at)) for at in self.spilled_over(row, x))
