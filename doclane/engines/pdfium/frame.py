"""From PDF's own coordinates to those of a viewer, and of a reader who has turned the page."""

from dataclasses import dataclass

import numpy as np

from doclane.document.box import Box
from doclane.engines.pdfium.native import Floats

Matrix = tuple[float, float, float, float, float, float]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
# Left, bottom, right, top. Not a `Box`, because in PDF's own coordinates y grows upwards.
PdfRect = tuple[float, float, float, float]
EVERYWHERE: PdfRect = (-1e6, -1e6, 1e6, 1e6)


def concatenate(first: Matrix, then: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    p, q, r, s, t, u = then
    return (
        a * p + b * r,
        a * q + b * s,
        c * p + d * r,
        c * q + d * s,
        e * p + f * r + t,
        e * q + f * s + u,
    )


def transform_boxes(boxes: Floats, matrix: Matrix) -> Floats:
    """The boxes round the transformed ones, as least x and y, then greatest."""
    a, b, c, d, e, f = matrix
    if not (b or c):  # as nearly always, so it is worth doing in fewer steps
        sides = boxes.T * [[a], [d], [a], [d]] + [[e], [f], [e], [f]]
        lows, highs = np.minimum(sides[:2], sides[2:]), np.maximum(sides[:2], sides[2:])
        return np.concatenate([lows, highs]).T
    return transform_each(boxes, np.array([matrix]))


def transform_each(boxes: Floats, matrices: Floats) -> Floats:
    """The same with a matrix for each box."""
    a, b, c, d, e, f = matrices.T
    xs, ys = boxes[:, [0, 2, 0, 2]].T, boxes[:, [1, 1, 3, 3]].T
    x, y = xs * a + ys * c + e, xs * b + ys * d + f
    return np.array([x.min(0), y.min(0), x.max(0), y.max(0)]).T


def cut_to(boxes: Floats, windows: Floats) -> Floats:
    """What a window for each, or one for all, leaves of the boxes. It may be inside out."""
    lows = np.maximum(boxes[:, :2], windows[:, :2])
    return np.concatenate([lows, np.minimum(boxes[:, 2:], windows[:, 2:])], axis=1)


@dataclass(frozen=True, slots=True)
class Frame:
    """The visible part of a page, turned clockwise, with its origin at the top left."""

    crop: PdfRect
    turns: int  # quarter turns

    @property
    def size(self) -> tuple[float, float]:
        left, bottom, right, top = self.crop
        width, height = right - left, top - bottom
        return (height, width) if self.turns % 2 else (width, height)

    @property
    def matrix(self) -> Matrix:
        left, bottom, right, top = self.crop
        matrices: tuple[Matrix, ...] = (
            (1, 0, 0, -1, -left, top),
            (0, 1, 1, 0, -bottom, -left),
            (-1, 0, 0, 1, right, -bottom),
            (0, -1, -1, 0, top, right),
        )
        return matrices[self.turns]

    def box(self, rect: PdfRect) -> Box:
        return Box(*transform_boxes(np.array([rect]), self.matrix)[0].tolist())

    def turn_box(self, box: Box, other: "Frame") -> Box:
        """Where a box of this frame lies in another frame of the same page."""
        width, height = self.size
        for _ in range((other.turns - self.turns) % 4):
            box = Box(height - box.bottom, box.left, height - box.top, box.right)
            width, height = height, width
        return box
