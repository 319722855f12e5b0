"""Geometry of the four-cornered boxes that hold lines of text."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from doclane.document.box import Box
from doclane.engines.ocr.base import LINE_HEIGHT, Pixels, Quads, resized

Floats = NDArray[Any]


def corners(box: Box) -> Floats:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def bounds(points: Floats) -> Box:
    flat = points.reshape(-1, 2)
    (left, top), (right, bottom) = flat.min(axis=0).tolist(), flat.max(axis=0).tolist()
    return Box(left, top, right, bottom)


def moved(points: Floats, matrix: Floats) -> Floats:
    if not points.size:
        return points
    flat = points.reshape(-1, 1, 2).astype(np.float32)
    return cv2.perspectiveTransform(flat, matrix).reshape(points.shape)


def from_top_left(quads: Quads) -> Quads:
    """Each begins with the side that runs most nearly from left to right."""
    sides = np.roll(quads, -1, axis=1) - quads
    first = np.abs(np.arctan2(sides[..., 1], sides[..., 0])).argmin(axis=1)
    order = (first[:, None] + np.arange(4)) % 4
    return np.take_along_axis(quads, order[..., None], axis=1)


def sizes(quads: Quads) -> tuple[Floats, Floats]:
    """The lengths of the first side and of the last: width and height, from the top left."""
    across, down = quads[..., 1, :] - quads[..., 0, :], quads[..., 3, :] - quads[..., 0, :]
    return np.hypot(across[..., 0], across[..., 1]), np.hypot(down[..., 0], down[..., 1])


def slants_of(quads: Quads) -> Floats:
    """Of the first sides, clockwise in radians."""
    run, rise = (quads[:, 1] - quads[:, 0]).T
    return np.asarray(np.arctan2(rise, run))


def padded(quad: Floats, along: float, across: float) -> Floats:
    """Grown on every side by shares of its height."""
    width, height = sizes(quad)
    right = (quad[1] - quad[0]) / width * height * along
    down = (quad[3] - quad[0]) * across
    grown: Floats = quad + np.array([-right - down, right - down, right + down, down - right])
    return grown


def cut_out(image: Pixels, quad: Floats) -> Pixels:
    """The inside of a box, with its first side on top, at the image's own scale."""
    width, height = (max(round(float(side)), 1) for side in sizes(quad))
    # Cut roughly first: OpenCV cannot warp from an image with a side over 32,767.
    left, top, right, bottom = (max(round(edge), 0) for edge in bounds(quad))
    left, top = min(left, image.shape[1] - 1), min(top, image.shape[0] - 1)
    around = image[top : bottom + 2, left : right + 2]
    source = (quad[[0, 1, 3]] - (left, top)).astype(np.float32)
    matrix = cv2.getAffineTransform(source, corners(Box(0, 0, width, height))[[0, 1, 3]])
    return cv2.warpAffine(around, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def as_line(crop: Pixels, squeeze: float = 1) -> Pixels:
    """As a recogniser takes it, at `squeeze` times its natural width."""
    width = LINE_HEIGHT * crop.shape[1] / crop.shape[0] * squeeze
    return resized(crop, max(width, LINE_HEIGHT / 3), LINE_HEIGHT)


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values, kind="stable")
    running = np.cumsum(weights[order])
    return float(values[order][np.searchsorted(running, running[-1] / 2)])
