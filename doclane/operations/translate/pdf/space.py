"""Which parts of a page are taken, as a grid of counts."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box


class Space:
    """Tracks which parts of a page are taken and which are free."""

    def __init__(self, grid: NDArray[np.int8], width: float, height: float) -> None:
        self._grid = grid
        self.width, self.height = width, height
        self._across, self._down = grid.shape[1] / width, grid.shape[0] / height

    def turned(self, turns: int) -> Self:
        """The same grid, not a copy, as seen with the page turned clockwise."""
        if not turns % 4:
            return self
        size = (self.height, self.width) if turns % 2 else (self.width, self.height)
        return type(self)(np.rot90(self._grid, -turns), *size)

    def copy(self) -> Self:
        return type(self)(self._grid.copy(), self.width, self.height)

    def blank(self) -> Self:
        return type(self)(np.zeros_like(self._grid), self.width, self.height)

    def take_all(self, other: Self) -> None:
        self._grid += other._grid != 0

    def take(self, box: Box) -> None:
        self._cells(box)[...] += 1

    def release(self, box: Box) -> None:
        """Undoes one `take` of the same box."""
        self._cells(box)[...] -= 1

    def clear(self, box: Box) -> None:
        self._cells(box)[...] = 0

    def clear_where(self, box: Box, mask: NDArray[np.bool_]) -> None:
        """The mask is stretched over the box."""
        cells = self._cells(box)
        ys, xs = (
            ((np.arange(count) + 0.5) * size / count).astype(int)
            for count, size in zip(cells.shape, mask.shape, strict=True)
        )
        cells[mask[ys][:, xs]] = 0

    def free_bands(self, box: Box) -> list[tuple[float, float]]:
        """The top and bottom of each, from the top."""
        is_free = ~self._cells(box).any(axis=1)
        edges = np.flatnonzero(np.diff(is_free, prepend=False, append=False))
        edges = ((edges + _index(box.top, self._down)) / self._down).tolist()
        return list(zip(edges[::2], edges[1::2], strict=True))

    def is_free(self, box: Box) -> bool:
        return not np.count_nonzero(self._cells(box))

    def are_free(self, boxes: Iterable[Box]) -> bool:
        return all(map(self.is_free, boxes))

    def taken_share(self, box: Box) -> float:
        """How much of the box's width has something in it."""
        columns = self._cells(box).any(axis=0)
        return float(columns.mean()) if columns.size else 0.0

    def extent(self) -> Box:
        """The box round all that is taken."""
        xs, ys = (np.flatnonzero(self._grid.any(axis=axis)) for axis in (0, 1))
        if not xs.size:
            return Box(0, 0, self.width, self.height)
        left, right = xs[0] / self._across, (xs[-1] + 1) / self._across
        return Box(
            float(left),
            float(ys[0] / self._down),
            float(right),
            float((ys[-1] + 1) / self._down),
        )

    def reach_across(self, start: float, limit: float, top: float, bottom: float) -> float:
        """How far a band is free from `start` towards `limit`, which may lie on either side."""
        low, high = sorted((start, limit))
        taken = self._cells(Box(low, top, high, bottom)).any(axis=0)
        return _reach(taken, start, limit, self._across)

    def reach_along(self, start: float, limit: float, left: float, right: float) -> float:
        """Likewise, up or down."""
        low, high = sorted((start, limit))
        taken = self._cells(Box(left, low, right, high)).any(axis=1)
        return _reach(taken, start, limit, self._down)

    def widest_gap(self, box: Box) -> tuple[float, float]:
        taken = np.flatnonzero(np.concatenate(([True], self._cells(box).any(axis=0), [True])))
        if len(taken) == 2:
            return box.left, box.right
        at = int(np.argmax(np.diff(taken)))
        first = _index(box.left, self._across)
        left, right = (first + taken[at]) / self._across, (first + taken[at + 1] - 1) / self._across
        return max(float(left), box.left), min(float(right), box.right)

    def _cells(self, box: Box) -> NDArray[np.int8]:
        left, top, right, bottom = box
        across, down = self._across, self._down
        return self._grid[
            round(top * down) if top > 0 else 0 : round(bottom * down) if bottom > 0 else 0,
            round(left * across) if left > 0 else 0 : round(right * across) if right > 0 else 0,
        ]


def _index(position: float, scale: float) -> int:
    return max(round(position * scale), 0)


def _reach(taken: NDArray[np.bool_] | np.bool_, start: float, limit: float, scale: float) -> float:
    found = np.flatnonzero(taken)
    if not found.size:
        return limit
    if limit > start:
        return (_index(start, scale) + int(found[0])) / scale
    return (_index(limit, scale) + int(found[-1]) + 1) / scale
