"""See a sheet turned, so that the texts that run one way are level, and their tables with them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product
from statistics import median

import numpy as np

from doclane.converters.common.cad.model import Array, CadTable, CadText, Extents, turn, union

SAME_ANGLE = 0.1  # degrees
LEVEL_SLOPE = 0.002
FEWEST_TEXTS = 4
MOST_VIEWS = 12  # the labels of a map's contours run every way


class View:
    """The sheet as a reader of the texts at one angle sees it."""

    def __init__(self, radians: float) -> None:
        self._radians = radians
        self._matrix = turn(-radians)[:3, :3].round(15)
        self._originals: dict[int, CadText] = {}

    def level(self, texts: list[CadText]) -> list[CadText]:
        """A turned view has only the texts that are square to it."""
        if not self._radians:
            return texts
        steps = np.array([text.frame[1] for text in texts]).reshape(-1, 3) @ self._matrix
        lesser, greater = np.sort(abs(steps[:, :2]), axis=1).T
        texts = list(compress(texts, lesser < LEVEL_SLOPE * greater))
        turned = [replace(text, frame=text.frame @ self._matrix) for text in texts]
        self._originals = dict(zip(map(id, turned), texts, strict=True))
        return turned

    def level_points(self, points: Array) -> Array:
        return points @ self._matrix[:2, :2] if self._radians else points

    def suits(self, table: CadTable) -> bool:
        """Most of its texts are level. The level view comes last, and takes what is left."""
        return not self._radians or sum(map(is_level, table.texts)) > 0.75 * len(table.texts)

    def on_sheet(self, table: CadTable) -> CadTable:
        if not self._radians:
            return table
        cells = {place: self._box_on_sheet(box) for place, box in table.cells.items()}
        texts = [self._originals[id(text)] for text in table.texts]
        return replace(table, extents=self._box_on_sheet(table.extents), cells=cells, texts=texts)

    def _box_on_sheet(self, box: Extents) -> Extents:
        corners = np.array(list(product(box[::2], box[1::2]))) @ self._matrix[:2, :2].T
        return union(np.hstack([corners, corners]))


def views_of(texts: Sequence[CadText]) -> list[View]:
    """One for each of the commonest directions, and then the level one."""
    alike: dict[int, list[float]] = defaultdict(list)
    for text in texts:
        if not is_level(text):
            angle = math.atan2(text.frame[1, 1], text.frame[1, 0])
            step = round(math.degrees(angle) / SAME_ANGLE) % round(360 / SAME_ANGLE)
            # A table entity is a table however small.
            alike[step] += [angle % math.tau] * (FEWEST_TEXTS if text.origin.role == "table" else 1)
    common = sorted(alike.values(), key=len, reverse=True)[:MOST_VIEWS]
    return [*(View(median(each)) for each in common if len(each) >= FEWEST_TEXTS), View(0)]


def is_level(text: CadText) -> bool:
    across, up = text.frame[1, :2].tolist()
    return bool(abs(up) < LEVEL_SLOPE * across)
