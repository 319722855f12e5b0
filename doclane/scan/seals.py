"""Lift red seals off a page, so that the names and dates under them can be read, and read them.

Red ink reflects red as paper does, so the red channel shows what lies beneath. Only the inside of
a closed red outline is treated so: red headings and red print stay as they are.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import OcrEngine, Pixels, Reading, resized
from doclane.scan.ink import HAN
from doclane.scan.pixels import crop, within
from doclane.scan.quads import Floats, as_line, bounds, cut_out, from_top_left, padded, sizes

SEARCH_SIDE = 700  # pixels
REDNESS = 30  # levels by which red exceeds green and blue
DARK = 0.55  # of the paper's level, in the red channel

SIZES = (0.05, 0.4)  # of the page's longer side
MOST_OBLONG = 2.6
OUTLINED = 0.8  # of the way round
FILLS = (0.03, 0.5)  # of its inside, by red ink: less is a bare frame, and more is a picture
ROUND = 0.86  # at most, of its box; a disc takes 0.79
OVER_PRINT = 0.01  # of its inside, by dark ink
MOST_UNDER = 0.3  # more is a photograph
LEAST_MARKS = 8
MOST_SEALS = 12

READING_SIDE = 320  # pixels
RING = (0.54, 0.93)  # of the radius: where the letters of a round seal stand
SURE = 0.9


class Seal(NamedTuple):
    """A red seal or stamp."""

    box: Box
    is_round: bool
    ink: Pixels  # its own ink alone, dark on white


def lift_seals(image: Pixels) -> tuple[Pixels, list[Seal]]:
    """The page without its seals, and the seals."""
    if image.ndim == 2:
        return image, []
    step = max(max(image.shape) // (2 * SEARCH_SIDE), 1)
    small = within(np.ascontiguousarray(image[::step, ::step]), SEARCH_SIDE)
    outlines = [(hull * len(image) / len(small), is_round) for hull, is_round in _outlines(small)]
    outlines = [each for each in outlines if _has_lettering(image, each[0])][:MOST_SEALS]
    lifted = image.copy() if outlines else image
    return lifted, [_lift(lifted, hull, is_round) for hull, is_round in outlines]


def _has_lettering(image: Pixels, hull: Floats) -> bool:
    """One large red letter, such as an O, has a closed outline too."""
    redness = _redness(crop(image, bounds(hull)))
    red = (redness > np.percentile(redness, 97) / 2).astype(np.uint8)
    return bool((cv2.connectedComponentsWithStats(red)[2][1:, 4] > 3).sum() >= LEAST_MARKS)


def _redness(image: Pixels) -> Pixels:
    blue, green, red = cv2.split(image)
    # Brown and orange have far more green than blue.
    return cv2.subtract(cv2.subtract(red, cv2.max(green, blue)), cv2.subtract(green, blue))


def _outlines(page: Pixels) -> Iterator[tuple[Floats, bool]]:
    red = (_redness(page) > REDNESS).astype(np.uint8)
    if not red.any():
        return
    joined = cv2.morphologyEx(red, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    near_red = cv2.dilate(red, np.ones((5, 5), np.uint8))
    dark = page[..., 2] < DARK * np.percentile(page[::4, ::4, 2], 75)
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour)
        short, long = sorted(cv2.minAreaRect(hull)[1])
        if not SIZES[0] < long / max(page.shape) < SIZES[1] or long > MOST_OBLONG * short:
            continue
        rim, inside = np.zeros_like(red), np.zeros_like(red)
        cv2.polylines(rim, [hull], True, 1)
        cv2.fillConvexPoly(inside, hull, 1)
        core = cv2.erode(inside, np.ones((9, 9), np.uint8)) > 0
        is_outlined = core.any() and near_red[rim > 0].mean() > OUTLINED
        if not is_outlined or not FILLS[0] < red[core].mean() < FILLS[1]:
            continue
        is_round = cv2.contourArea(hull) < ROUND * short * long
        under = dark[core].mean()
        # A square stamp on bare paper is read well enough where it is.
        if under < MOST_UNDER and (is_round or under > OVER_PRINT):
            yield hull.reshape(-1, 2) + 0.5, is_round


def _lift(image: Pixels, hull: Floats, is_round: bool) -> Seal:
    """Changes `image`."""
    margin = max(image.shape) / SEARCH_SIDE * 2
    box = bounds(hull)
    around = Box(*(max(edge, 0) for edge in box.padded(margin))).rounded(0)
    part = crop(image, around)
    inside = np.zeros(part.shape[:2], np.uint8)
    points = (hull - around[:2]).round().astype(np.int32)
    cv2.fillConvexPoly(inside, points, 1)
    cv2.polylines(inside, [points], True, 1, round(2 * margin))
    redness, channel = _redness(part) * inside, part[..., 2].astype(np.float32)
    strongest = max(float(np.percentile(redness, 97)), REDNESS)
    paper = np.percentile(part.reshape(-1, 3), 80, axis=0)
    seal_level = np.percentile(channel[redness >= min(0.7 * strongest, redness.max())], 25)
    lightness = np.clip(channel / max(0.9 * min(seal_level, paper[2]), 1), 0, 1)
    own = 255 - np.clip(redness * (255 / strongest), 0, 255).astype(np.uint8)
    part[inside > 0] = (lightness[..., None] * paper)[inside > 0]
    return Seal(box, is_round, own)


def read_seal(engine: OcrEngine, seal: Seal) -> Reading:
    """The words round its rim, and then its level lines. Only what is read surely."""
    height, width = seal.ink.shape
    tall = READING_SIDE if seal.is_round else max(round(READING_SIDE * height / width / 32), 1) * 32
    ink = resized(seal.ink, READING_SIDE, tall)
    readings = [_read_rim(engine, ink)] if seal.is_round else []
    readings += _read_level_lines(engine, ink, seal.is_round)
    sure = [each for each in readings if each.confidence > SURE and len(each.text.strip()) > 1]
    text = "\n".join(each.text.strip() for each in sure)
    return Reading(text, min((each.confidence for each in sure), default=0))


def _read_rim(engine: OcrEngine, ink: Pixels) -> Reading:
    radius = READING_SIDE / 2
    size = round(radius), round(2 * math.pi * radius * sum(RING) / 2)
    polar = cv2.warpPolar(ink, size, (radius, radius), radius, cv2.INTER_LINEAR)
    ring = np.rot90(polar[:, round(RING[0] * radius) : round(RING[1] * radius)])
    # The words run clockwise from the foot of the seal, which is a quarter of the way round.
    ring = np.roll(ring, -ring.shape[1] // 4, axis=1)
    reading = engine.recognise(as_line(np.ascontiguousarray(ring)))
    return reading if HAN.search(reading.text) or reading.text.isupper() else Reading("", 0)


def _read_level_lines(engine: OcrEngine, ink: Pixels, is_round: bool) -> Sequence[Reading]:
    quads = sorted(from_top_left(engine.detect(ink)), key=lambda quad: quad[0, 1])
    readings = []
    for quad in quads:
        width, height = sizes(quad)
        is_on_rim = is_round and np.hypot(*(quad.mean(axis=0) / READING_SIDE - 0.5)) > 0.31
        if width > 1.5 * height and not is_on_rim:
            readings.append(engine.recognise(as_line(cut_out(ink, padded(quad, 0.1, 0)))))
    return readings
