"""Boxes and matrices, one at a time."""

import math
from collections.abc import Iterable
from typing import Any

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Matrix, PdfRect


def as_matrix(numbers: Any) -> Matrix:
    a, b, c, d, e, f = map(float, numbers)
    return a, b, c, d, e, f


def as_rect(numbers: Any) -> PdfRect:
    a, b, c, d = map(float, numbers)
    return min(a, c), min(b, d), max(a, c), max(b, d)


def rect_around(rects: Iterable[PdfRect]) -> PdfRect:
    lefts, bottoms, rights, tops = zip(*rects, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def moved(rect: PdfRect, matrix: Matrix) -> PdfRect:
    """The rectangle round the transformed one."""
    a, b, c, d, e, f = matrix
    corners = [(x, y) for x in rect[::2] for y in rect[1::2]]
    xs, ys = [x * a + y * c + e for x, y in corners], [x * b + y * d + f for x, y in corners]
    return min(xs), min(ys), max(xs), max(ys)


def placed(rect: PdfRect, matrix: Matrix) -> Box:
    """As `moved`, by a matrix that ends in the coordinates of a frame."""
    return Box(*moved(rect, matrix))


def rounded(box: Box) -> list[float]:
    """For the report."""
    return [round(float(edge), 1) for edge in box]


def rotation(degrees: float, size: tuple[float, float]) -> Matrix:
    """Clockwise, about the middle of a frame of that size."""
    sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    x, y = size[0] / 2, size[1] / 2
    return cosine, sine, -sine, cosine, x - x * cosine + y * sine, y - x * sine - y * cosine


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
