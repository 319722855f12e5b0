"""What an OCR engine does. Preparation and page analysis are the same for all of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]
"""Bytes: rows, columns and, unless the image is grey, blue, green and red."""

Quads = NDArray[Any]
"""Floats of shape (n, 4, 2): the x and y of each box's corners, clockwise."""

LINE_HEIGHT = 48  # pixels, as every PP-OCR recogniser since version 3 takes its lines
FRAME_WIDTH = 8  # pixels of such a line for each character that the model can give
DETECTOR_STRIDE = 32

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Reading(NamedTuple):
    """The text recognised in one line, and where its characters are."""

    text: str
    confidence: float
    centres: Sequence[float] | None = None  # of each character, as a share of the line's width
    chances: Sequence[float] = ()  # that each character is right, if the engine tells


class OcrEngine(Protocol):
    """What an OCR engine must be able to do: find lines, and read them."""

    @property
    def name(self) -> str: ...

    def detect(self, image: Pixels) -> Quads:
        """The lines of text, at the image's own scale. Its sides are multiples of the stride."""

    def recognise(self, line: Pixels) -> Reading:
        """One upright line, `LINE_HEIGHT` high."""


def in_colour(image: Pixels) -> Pixels:
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image


def in_grey(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def resized(image: Pixels, width: float, height: float) -> Pixels:
    size = max(round(width), 1), max(round(height), 1)
    shrinks = size[0] <= image.shape[1] and size[1] <= image.shape[0]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def as_tensor(
    image: Pixels, mean: Sequence[float] = (0.5,) * 3, std: Sequence[float] = (0.5,) * 3
) -> NDArray[np.float32]:
    """A batch of one, channels first, scaled to 0..1 and then normalised."""
    tensor = in_colour(image).transpose(2, 0, 1)[None].astype(np.float32, order="C")
    tensor -= np.array(mean, np.float32)[:, None, None] * 255
    tensor /= np.array(std, np.float32)[:, None, None] * 255
    return tensor
