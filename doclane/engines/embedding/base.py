"""What every embedder gives, and how a text that is too long for one is read in parts."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_BREAKS = (re.compile(r"[\n。！？]|[.!?] "), re.compile(r"[\s，；]"))


class Embedded(NamedTuple):
    """The vectors of some texts, with a note of those too long to embed whole."""

    vectors: Vectors  # a row of length 1 for each text
    divided: NDArray[np.bool_]  # which texts were too long, and have the mean of their parts


class Embedder(Protocol):
    """What an embedding engine must be able to do."""

    @property
    def name(self) -> str: ...

    @property
    def concurrency(self) -> int:
        """How many calls of `embed` are worth making at once."""

    def embed(self, texts: Sequence[str], query: bool = False) -> Embedded: ...


def halves(text: str) -> list[str]:
    middle = len(text) // 2
    for pattern in _BREAKS:
        if cuts := [found.end() for found in pattern.finditer(text, middle // 2, middle * 3 // 2)]:
            middle = min(cuts, key=lambda cut: abs(2 * cut - len(text)))
            break
    return [text[:middle], text[middle:]]


def mean_of(vectors: Vectors, parts: Sequence[str]) -> Vectors:
    return normalized(np.average(vectors, axis=0, weights=[len(part) for part in parts]))


def normalized(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
