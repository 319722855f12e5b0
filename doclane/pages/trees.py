"""Run small boosted trees, which `training/` makes, on all the cases of a page at once."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import ArrayLike, NDArray

MODELS = Path(__file__).parent / "models"
MAX_LEAVES = 16  # a tree's leaves are the bits of one small integer
MISSING = -1e9  # stands for NaN: less than any value
CASES_AT_ONCE = 256  # keeps the work in the processor's cache

Features = Mapping[str, ArrayLike]
"""For each feature's name, its value in each case."""
Chances = NDArray[np.float64]


class Trees:
    """A yes-or-no decision.

    No tree is walked. Every test of every tree is made, and each that goes right rules out the
    leaves on its left; the first leaf that remains is the one reached. This is QuickScorer
    (Lucchese and others, 2015), and takes a handful of array operations for any number of cases.
    """

    def __init__(self, model: Mapping[str, Any]) -> None:
        self.features: list[str] = model["features"]
        trees = model["trees"]
        shape = (MAX_LEAVES - 1, len(trees))
        self._tested = np.zeros(shape, np.intp)
        self._thresholds = np.zeros((*shape, 1), np.float32)
        self._ruled_out = np.zeros((*shape, 1), np.uint16)
        values = np.zeros((len(trees), MAX_LEAVES))
        for index, (tested, thresholds, ruled_out, leaves) in enumerate(trees):
            self._tested[: len(tested), index] = tested
            self._thresholds[: len(tested), index, 0] = thresholds
            self._ruled_out[: len(tested), index, 0] = ruled_out
            values[index, : len(leaves)] = leaves
        self._values = values.ravel()
        self._first_leaves = MAX_LEAVES * np.arange(len(trees))[:, None]

    def chances(self, features: Features) -> Chances:
        """For each case, the chance of a yes."""
        return self.chances_of(as_matrix(features, self.features))

    def chances_of(self, matrix: NDArray[np.float32]) -> Chances:
        scores = np.empty(matrix.shape[1])
        for start in range(0, len(scores), CASES_AT_ONCE):
            cases = slice(start, start + CASES_AT_ONCE)
            goes_right = matrix[:, cases][self._tested] > self._thresholds
            gone = np.bitwise_or.reduce(goes_right * self._ruled_out, axis=0)
            leaves = np.bitwise_count(gone & ~(gone + 1))  # the lowest bit that is clear
            scores[cases] = self._values[self._first_leaves + leaves].sum(axis=0)
        chances: Chances = 1 / (1 + np.exp(-scores))
        return chances


def as_matrix(features: Features, names: Sequence[str]) -> NDArray[np.float32]:
    """A row for each feature, and a column for each case."""
    return np.fmax(np.array([features[name] for name in names], np.float32), np.float32(MISSING))


def by_name(cases: Sequence[Mapping[str, float]]) -> Features:
    """Features that were worked out a case at a time. There must be at least one case."""
    return {name: [case[name] for case in cases] for name in cases[0]}


@cache
def trees(name: str) -> Trees:
    return Trees(orjson.loads((MODELS / f"{name}.json").read_bytes()))
