"""Which way up text is: by single lines, and by the whole page if that model is present."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from doclane.engines.ocr import published
from doclane.engines.ocr.base import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    LINE_HEIGHT,
    Pixels,
    as_tensor,
    in_colour,
)
from doclane.engines.ocr.rapid import bundled_model

_LINE_WIDTH = 192
_PAGE_SHORT_SIDE = 256
_PAGE_CROP = 224


def lines_upside_down(lines: Sequence[Pixels]) -> float:
    """The likelihood that these lines, each `LINE_HEIGHT` high, are upside down."""
    batch = np.zeros((len(lines), 3, LINE_HEIGHT, _LINE_WIDTH), np.float32)
    for index, line in enumerate(lines):
        start = max(line.shape[1] - _LINE_WIDTH, 0) // 2
        middle = as_tensor(line[:, start : start + _LINE_WIDTH])[0]
        batch[index, :, :, : middle.shape[2]] = middle
    return float(_line_classifier().run(batch)[0][:, 1].mean())


def page_turns(page: Pixels) -> list[float] | None:
    """How likely it is that 0, 1, 2 or 3 quarter turns anticlockwise set the page upright."""
    model = published.optional_model(published.ORIENTATION)
    if model is None:
        return None
    # The publisher scales the short side to 256 and takes the middle 224 pixels.
    side = max(round(min(page.shape[:2]) * _PAGE_CROP / _PAGE_SHORT_SIDE), 1)
    top, left = ((length - side) // 2 for length in page.shape[:2])
    square = cv2.resize(page[top : top + side, left : left + side], (_PAGE_CROP, _PAGE_CROP))
    centre = in_colour(square)[..., ::-1]
    return [float(p) for p in model.run(as_tensor(centre, IMAGENET_MEAN, IMAGENET_STD))[0][0]]


@cache
def _line_classifier() -> published.Model:
    return bundled_model("ch_ppocr_mobile_v2.0_cls_mobile.onnx")
