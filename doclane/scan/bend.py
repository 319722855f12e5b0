"""The way between a page that bends and its flattened copy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from doclane.document.box import Box

SAMPLES = 12  # along the edge of a box


@dataclass(frozen=True, eq=False)
class Bend:
    """How far below its place on the flat page each point lies on the bent one."""

    drops: NDArray[np.float32]  # at the cells of a grid over the flat page
    cell: float

    def scaled(self, factor: float) -> "Bend":
        return Bend(self.drops * np.float32(factor), self.cell * factor)

    def drop(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        (row, down), (column, across) = (
            _between(np.asarray(place) / self.cell - 0.5, count)
            for place, count in zip((y, x), self.drops.shape, strict=True)
        )
        upper, lower = (
            self.drops[at, column] * (1 - across) + self.drops[at, column + 1] * across
            for at in (row, row + 1)
        )
        return np.asarray(upper * (1 - down) + lower * down)

    def flat(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        """The height on the flat page of a point of the bent one."""
        found = np.asarray(y) - self.drop(x, y)
        for _ in range(2):
            found = np.asarray(y) - self.drop(x, found)
        return np.asarray(found)

    def bent_box(self, box: Box) -> Box:
        xs = np.linspace(box.left, box.right, SAMPLES)
        tops, bottoms = (y + self.drop(xs, y) for y in box.span(1))
        return box._replace(top=float(tops.min()), bottom=float(bottoms.max()))

    def flat_box(self, box: Box) -> Box:
        xs = np.linspace(box.left, box.right, SAMPLES)
        tops, bottoms = (self.flat(xs, y) for y in box.span(1))
        return box._replace(top=float(tops.min()), bottom=float(bottoms.max()))


def _between(
    place: NDArray[np.float64], count: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The cell before a place, and how far it is towards the next."""
    place = np.clip(place, 0, count - 1.001)
    return place.astype(np.intp), place % 1
