"""The picture of a page, turned so that its print runs level."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import pypdfium2 as pdfium

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, resized
from doclane.engines.pdfium.frame import Frame
from doclane.engines.pdfium.rendering import bitmap_of
from doclane.operations.translate.pdf.geometry import inverse, placed, rotation
from doclane.operations.translate.pdf.space import Space
from doclane.operations.translate.pdf.survey import CELLS_PER_POINT
from doclane.scan.bend import Bend

LONGER_SIDE = 2100  # pixels; 180 dpi on A4
LEAST_SCALE = 2.0  # pixels for a point
MOST_PIXELS = 16_000_000
EDGE_CONTRAST = 45  # of 255
SPECK = 36  # cells, with their rim
SKEWS = np.arange(-30, 31) / 10  # degrees
SAMPLED_DOTS = 30_000


@dataclass(frozen=True)
class LevelPicture:
    """Its boxes are in points, in a frame that is also turned by the skew of the print."""

    pixels: Pixels  # RGB
    frame: Frame
    skew: float  # degrees clockwise
    bend: Bend | None = None  # that has been taken out of the pixels
    shade: Pixels | None = None  # likewise, of a watermark

    @property
    def scale(self) -> float:
        return float(self.pixels.shape[1] / self.frame.size[0])

    def turned(self, turns: int) -> "LevelPicture":
        pixels = np.rot90(self.pixels, self.frame.turns - turns)
        shade = None if self.shade is None else np.rot90(self.shade, self.frame.turns - turns)
        return LevelPicture(pixels, Frame(self.frame.crop, turns), self.skew, self.bend, shade)

    def box_of(self, box: Box, viewer: Frame) -> Box:
        box = self.level_box(box, viewer)
        return self.bend.flat_box(box) if self.bend else box

    def level_box(self, box: Box, viewer: Frame) -> Box:
        """A viewer's box stands round slanting print, so it is larger than the print's own."""
        box = viewer.turn_box(box, self.frame)
        sine, cosine = abs(math.sin(math.radians(self.skew))), math.cos(math.radians(self.skew))
        factor = max(cosine**2 - sine**2, 0.2)
        width = max((box.width * cosine - box.height * sine) / factor, box.width / 10)
        height = max((box.height * cosine - box.width * sine) / factor, min(box.height, 6))
        x, y = box.centre
        x, y = placed((x, y, x, y), inverse(rotation(self.skew, self.frame.size))).centre
        return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    def obstacles(self) -> Space:
        """Every edge of ink. The grain of paper and specks of dust are none."""
        width, height = self.frame.size
        scale = min(CELLS_PER_POINT, self.scale)
        grey = cv2.cvtColor(np.ascontiguousarray(self.pixels), cv2.COLOR_RGB2GRAY)
        grey = resized(grey, width * scale, height * scale)
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(
            (steps > EDGE_CONTRAST).view(np.uint8)
        )
        is_mark = stats[:, cv2.CC_STAT_AREA] > SPECK
        is_mark[0] = False
        return Space(is_mark[np.asarray(labels, np.int32)].view(np.int8), width, height)


def page_picture(page: pdfium.PdfPage, viewer: Frame) -> LevelPicture:
    """As a viewer shows the page, without its annotations."""
    width, height = viewer.size
    scale = max(LONGER_SIDE / max(width, height), LEAST_SCALE)
    scale = min(scale, math.sqrt(MOST_PIXELS / (width * height)))
    bitmap = bitmap_of(page, scale, draw_annots=False, may_draw_forms=False, rev_byteorder=True)
    try:
        return LevelPicture(bitmap.to_numpy()[..., :3].copy(), viewer, 0)
    finally:
        bitmap.close()


def levelled(picture: LevelPicture, skew: float | None) -> LevelPicture:
    """An unknown skew is measured."""
    pixels = np.ascontiguousarray(picture.pixels)
    skew = _measured_skew(pixels) if skew is None else skew
    if skew:
        height, width = pixels.shape[:2]
        matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), skew, 1)
        pixels = cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    return LevelPicture(pixels, picture.frame, skew)


def _measured_skew(pixels: Pixels) -> float:
    """The angle at which the ink falls into the sharpest rows."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    strokes = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 15), np.uint8))
    ys, xs = np.nonzero(strokes > EDGE_CONTRAST)
    if not len(ys):
        return 0
    ys, xs = (axis[:: len(axis) // SAMPLED_DOTS + 1] for axis in (ys, xs))

    def sharpness(skew: float) -> float:
        rows = ys - xs * math.tan(math.radians(skew))
        return float((np.bincount(((rows - rows.min()) / 3).astype(int)) ** 2).sum())

    best = max(SKEWS.tolist(), key=sharpness)
    return float(best) if sharpness(best) > 1.02 * sharpness(0) else 0
