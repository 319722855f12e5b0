"""A small network that names a glyph by the directions of its edges, its size and its height.

`training/glyph_shapes.py` makes its weights from fonts.
"""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from threadpoolctl import ThreadpoolController

WEIGHTS = Path(__file__).with_name("shapes.npz")
SIDE = 22  # pixels, to which ink is stretched both ways
ZONES = 6  # across and down
INK = 64  # of 255; fainter pixels do not count towards a glyph's box

Singles = NDArray[np.float32]

_thread_pools = cache(ThreadpoolController)
_INKED = bytes(INK) + b"\xff" * (256 - INK)


class Shape(NamedTuple):
    """A glyph's ink, stretched to a square, and the box that it had: in ems, from its origin."""

    pixels: NDArray[np.uint8]
    left: float
    bottom: float
    width: float
    height: float

    def scaled(self, by: float) -> "Shape":
        _, left, bottom, width, height = self
        return Shape(self.pixels, left * by, bottom * by, width * by, height * by)


def shape_of(picture: Image.Image, left: float, top: float, em: float) -> Shape | None:
    """`picture` is white on black, with its corner at `left` and `top` and `em` pixels to an em."""
    box = Image.frombytes("L", picture.size, picture.tobytes().translate(_INKED)).getbbox()
    if not box:
        return None
    pixels = np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box))
    width, height = (box[2] - box[0]) / em, (box[3] - box[1]) / em
    return Shape(pixels, left + box[0] / em, top - box[3] / em, width, height)


def likelihoods(shapes: Sequence[Shape]) -> Singles:
    """For each shape, how likely each character of the alphabet is."""
    weights = _weights()
    # BLAS would wake its threads for so little, and they then spin for a tenth of a second.
    with _thread_pools().limit(limits=1, user_api="blas"):
        hidden = np.maximum(features(shapes) @ weights["first"] + weights["first_bias"], 0)
        return softmax(hidden @ weights["second"] + weights["second_bias"])


def softmax(scores: Singles) -> Singles:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Singles = powers / powers.sum(axis=1, keepdims=True)
    return shares


def features(shapes: Sequence[Shape]) -> Singles:
    ink = _framed(shapes)
    zones = _zones()
    ink_by_zone = (zones @ ink[:, 1:-1, 1:-1] @ zones.T).reshape(len(shapes), -1)
    placing = list(map(_placing, shapes))
    return np.concatenate([_edges(ink), ink_by_zone, placing], axis=1, dtype=np.float32)


def _placing(shape: Shape) -> list[float]:
    _, _, bottom, width, height = shape
    sizes = bottom, bottom + height, bottom + height / 2, width, height
    return [*(4 * min(max(size, -1), 1.5) for size in sizes), 2 * math.log(width / height)]


def likeness(shapes: Sequence[Shape], others: Sequence[Shape]) -> Singles:
    """For each pair, from -1 to 1, how alike their strokes run."""
    edges = _edges(_framed([*shapes, *others])).reshape(2, len(shapes), 8, -1)
    first, second = edges - edges.mean(axis=3, keepdims=True)
    lengths = np.sqrt((first**2).sum(axis=(1, 2)) * (second**2).sum(axis=(1, 2)))
    result: Singles = (first * second).sum(axis=(1, 2)) / (lengths + 1e-6)
    return result


def _framed(shapes: Sequence[Shape]) -> Singles:
    ink = np.zeros((len(shapes), SIDE + 4, SIDE + 4), np.float32)
    ink[:, 2:-2, 2:-2] = [shape.pixels for shape in shapes]
    ink /= np.maximum(ink.max(axis=(1, 2), keepdims=True), 1)
    return ink


def _edges(ink: Singles) -> Singles:
    """How much edge faces each of eight ways, in each zone."""
    across = ink[:, 1:-1, 2:] - ink[:, 1:-1, :-2]
    down = ink[:, 2:, 1:-1] - ink[:, :-2, 1:-1]
    wide, high = np.abs(across), np.abs(down)
    slanted = np.minimum(wide, high)
    ways = np.stack(
        [
            np.copysign(wide - slanted, across),
            np.copysign(high - slanted, down),
            np.copysign(slanted, across) * (across * down > 0),
            np.copysign(slanted, across) * (across * down < 0),
        ],
        axis=1,
    )
    zones = _zones()
    forward = np.maximum(ways, 0)
    pooled = zones @ np.concatenate([forward, forward - ways], axis=1) @ zones.T
    edges: Singles = 2 * np.sqrt(pooled).reshape(len(ink), -1)
    return edges


@cache
def _zones() -> Singles:
    """The weight of each row of pixels in each zone. Zones overlap, so a small shift is smooth."""
    step = (SIDE + 2) / ZONES
    distances = np.arange(SIDE + 2) + 0.5 - step * (np.arange(ZONES)[:, None] + 0.5)
    weights = np.exp(-((distances / (0.65 * step)) ** 2))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@cache
def _weights() -> dict[str, Singles]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
