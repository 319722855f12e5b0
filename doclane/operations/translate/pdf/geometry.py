"""Boxes and matrices, one at a time."""

from typing import Any

from doclane.document.metadata import BBox
from doclane.engines.pdfium.frame import Matrix


def as_matrix(numbers: Any) -> Matrix:
    a, b, c, d, e, f = map(float, numbers)
    return a, b, c, d, e, f


def as_box(numbers: Any) -> BBox:
    a, b, c, d = map(float, numbers)
    return min(a, c), min(b, d), max(a, c), max(b, d)


def contains(box: BBox, x: float, y: float) -> bool:
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


def moved(box: BBox, matrix: Matrix) -> BBox:
    a, b, c, d, e, f = matrix
    corners = [(x, y) for x in box[::2] for y in box[1::2]]
    xs, ys = [x * a + y * c + e for x, y in corners], [x * b + y * d + f for x, y in corners]
    return min(xs), min(ys), max(xs), max(ys)


def inverse(matrix: Matrix) -> Matrix:
    a, b, c, d, e, f = matrix
    area = a * d - b * c
    return (
        d / area,
        -b / area,
        -c / area,
        a / area,
        (c * f - d * e) / area,
        (b * e - a * f) / area,
    )
