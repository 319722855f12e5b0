"""Lift coloured seals off a page, so that the names and dates under them can be read. Read them.

Red ink reflects red as paper does, so the red channel shows what lies beneath; so too for blue and
green. Only the inside of a closed outline is treated so: coloured headings and print stay.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import OcrEngine, Pixels, Reading, resized
from doclane.scan.ink import HAN
from doclane.scan.pixels import crop, within
from doclane.scan.quads import Floats, as_line, bounds, cut_out, from_top_left, padded, sizes

SEARCH_SIDE = 700  # pixels
BLUE, GREEN, RED = range(3)  # the channels; violet ink counts as blue
TINT = 30  # levels by which the channel of its colour exceeds the others
DARK = 0.55  # of the paper's level, in that channel

SIZES = (0.05, 0.4)  # of the page's longer side
MOST_OBLONG = 2.6
OUTLINED = 0.8  # of the way round
FILLS = (0.03, 0.5)  # of its inside, by its ink: less is a bare frame, and more is a picture
ROUND = 0.86  # at most, of its box; a disc takes 0.79
OVER_PRINT = 0.01  # of its inside, by dark ink
MOST_UNDER = 0.3  # more is a photograph
LEAST_MARKS = 8
MINGLED, ON_A_TINT = 0.05, 0.7  # of the dark ink inside it touches its own
STROKE = 0.05  # of its size; what is wider is a star or a tint
RULE, SPECK = 0.3, 0.012  # of its size
ON_WORDS = 0.01  # of the dark ink in a frame touches the frame's own words
MOST_SEALS = 12
COVERED = 0.9  # of its strongest tint, from which ink counts in full

READING_SIDE = 320  # pixels
RING = (0.54, 0.93)  # of the radius: where the letters of a round seal stand
SURE = 0.9
OWN_LINE = 0.8  # of a round seal's width; a longer line is print of its colour


class Seal(NamedTuple):
    """A seal or stamp."""

    box: Box
    is_round: bool
    ink: Pixels  # its own ink alone, dark on white


def lift_seals(image: Pixels) -> tuple[Pixels, list[Seal]]:
    """The page without its seals, and the seals."""
    if image.ndim == 2:
        return image, []
    step = max(max(image.shape) // (2 * SEARCH_SIDE), 1)
    small = within(np.ascontiguousarray(image[::step, ::step]), SEARCH_SIDE)
    lifted, seals = image, list[Seal]()
    has_colour = cv2.norm(small[..., GREEN], small[..., BLUE], cv2.NORM_INF) > TINT
    for colour in (RED, BLUE, GREEN) if has_colour else (RED,):
        for outline, is_round in _outlines(small, colour):
            hull = outline * len(image) / len(small)
            if len(seals) == MOST_SEALS or not _is_seal(crop(lifted, bounds(hull)), colour):
                continue
            if is_round or not _is_form(lifted, hull, colour):
                lifted = lifted if seals else image.copy()
                seals.append(_lift(lifted, hull, is_round, colour))
    return lifted, seals


def _is_seal(part: Pixels, colour: int) -> bool:
    """One large letter, such as an O, has a closed outline too.

    Frames, tables and logos are often blue or green, so of those colours it must lie on print.
    """
    ink, is_dark = _inks(part, colour)
    if (cv2.connectedComponentsWithStats(ink)[2][1:, 4] > 3).sum() < LEAST_MARKS:
        return False
    if colour == RED:
        return True
    wide = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _square(STROKE * max(part.shape)))
    if wide.sum() > ink.sum() / 3 or is_dark.mean() < OVER_PRINT / 4:
        return False
    return bool(MINGLED < cv2.dilate(ink, _square(3))[is_dark].mean() < ON_A_TINT)


def _is_form(image: Pixels, hull: Floats, colour: int) -> bool:
    """The entries of a ruled table or form may touch its rules, but keep clear of its words."""
    frame = from_top_left(cv2.boxPoints(cv2.minAreaRect(hull.astype(np.float32)))[None])[0]
    ink, is_dark = _inks(cut_out(image, frame), colour)
    length = round(RULE * max(ink.shape)) | 1
    # Dark print hides a rule where it crosses it.
    either = cv2.dilate(cv2.max(ink, is_dark.view(np.uint8)), _square(3))
    rules = [
        cv2.morphologyEx(either, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, length), (length, 1))
    ]
    words: Pixels = ink & (cv2.dilate(cv2.max(rules[0], rules[1]), _square(3)) == 0)
    # JPEG takes the colour from specks of its thin strokes.
    _, marks, stats, _ = cv2.connectedComponentsWithStats(is_dark.view(np.uint8))
    is_print = is_dark & (stats[:, 4] > (SPECK * max(ink.shape)) ** 2)[marks]
    return bool(is_print.any() and cv2.dilate(words, _square(3))[is_print].mean() < ON_WORDS)


def _inks(part: Pixels, colour: int) -> tuple[Pixels, Pixels]:
    """Where its own ink is, and where dark ink."""
    tint = _tint(part, colour)
    ink = (tint > max(np.percentile(tint, 97) / 2, TINT / 2)).astype(np.uint8)
    return ink, (part.max(axis=2) < DARK * np.percentile(part[::4, ::4, colour], 75)) & (ink == 0)


def _square(side: float) -> Pixels:
    return np.ones((max(round(side), 3),) * 2, np.uint8)


def _tint(image: Pixels, colour: int) -> Pixels:
    blue, green, red = cv2.split(image)
    if colour == GREEN:
        return cv2.subtract(green, cv2.max(red, blue))
    if colour == BLUE:
        return cv2.subtract(cv2.subtract(blue, green), cv2.subtract(red, blue))
    # Brown and orange have far more green than blue.
    return cv2.subtract(cv2.subtract(red, cv2.max(green, blue)), cv2.subtract(green, blue))


def _outlines(page: Pixels, colour: int) -> Iterator[tuple[Floats, bool]]:
    ink = (_tint(page, colour) > TINT).astype(np.uint8)
    if not ink.any():
        return
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    near_ink = cv2.dilate(ink, np.ones((5, 5), np.uint8))
    dark = page[..., colour] < DARK * np.percentile(page[::4, ::4, colour], 75)
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hull = cv2.convexHull(contour)
        short, long = sorted(cv2.minAreaRect(hull)[1])
        if not SIZES[0] < long / max(page.shape) < SIZES[1] or long > MOST_OBLONG * short:
            continue
        rim, inside = np.zeros_like(ink), np.zeros_like(ink)
        cv2.polylines(rim, [hull], True, 1)
        cv2.fillConvexPoly(inside, hull, 1)
        core = cv2.erode(inside, np.ones((9, 9), np.uint8)) > 0
        is_outlined = core.any() and near_ink[rim > 0].mean() > OUTLINED
        if not is_outlined or not FILLS[0] < ink[core].mean() < FILLS[1]:
            continue
        is_round = cv2.contourArea(hull) < ROUND * short * long
        under = dark[core].mean()
        # A square stamp on bare paper is read well enough where it is.
        if under < MOST_UNDER and (is_round or under > OVER_PRINT):
            yield hull.reshape(-1, 2) + 0.5, is_round


def _lift(image: Pixels, hull: Floats, is_round: bool, colour: int) -> Seal:
    """Changes `image`."""
    margin = max(image.shape) / SEARCH_SIDE * 2
    box = bounds(hull)
    around = Box(*(max(edge, 0) for edge in box.padded(margin))).rounded(0)
    part = crop(image, around)
    inside = np.zeros(part.shape[:2], np.uint8)
    points = (hull - around[:2]).round().astype(np.int32)
    cv2.fillConvexPoly(inside, points, 1)
    cv2.polylines(inside, [points], True, 1, round(2 * margin))
    tint, channel = _tint(part, colour) * inside, part[..., colour].astype(np.float32)
    strongest = max(float(np.percentile(tint, 97)), TINT)
    paper = np.percentile(part.reshape(-1, 3), 80, axis=0)
    seal_level = np.percentile(channel[tint >= min(0.7 * strongest, tint.max())], 25)
    # Only where its ink is, or thin print beside that would fade too.
    share = np.clip(cv2.dilate(tint, _square(3)) / (COVERED * strongest), 0, 1)
    ground = paper[colour] + share * (0.9 * min(seal_level, paper[colour]) - paper[colour])
    lightness = np.clip(channel / np.maximum(ground, 1), 0, 1)
    own = 255 - np.clip(tint * (255 / strongest), 0, 255).astype(np.uint8)
    part[inside > 0] = (lightness[..., None] * paper)[inside > 0]
    return Seal(box, is_round, own)


def read_seal(engine: OcrEngine, seal: Seal) -> tuple[Reading, str]:
    """The words round its rim and its level lines, as far as they are sure; and any doubt."""
    height, width = seal.ink.shape
    tall = READING_SIDE if seal.is_round else max(round(READING_SIDE * height / width / 32), 1) * 32
    ink = resized(seal.ink, READING_SIDE, tall)
    lines = _level_lines(engine, ink, seal.is_round)
    readings = [_read_rim(engine, ink)] if seal.is_round else []
    readings += [engine.recognise(as_line(cut_out(ink, padded(quad, 0.1, 0)))) for quad in lines]
    worded = [each for each in readings if len(each.text.strip()) > 1]
    sure = [each for each in worded if each.confidence > SURE]
    text = "\n".join(each.text.strip() for each in sure)
    words = Reading(text, min((each.confidence for each in sure), default=0))
    if seal.is_round and any(sizes(quad)[0] > OWN_LINE * READING_SIDE for quad in lines):
        return words, "A seal lies over print of its own colour, which may be wrong or missing."
    if not sure or len(sure) < len(worded):
        return words, "Words of a seal, or print of its colour under it, could not be read."
    return words, ""


def _read_rim(engine: OcrEngine, ink: Pixels) -> Reading:
    radius = READING_SIDE / 2
    size = round(radius), round(2 * math.pi * radius * sum(RING) / 2)
    polar = cv2.warpPolar(ink, size, (radius, radius), radius, cv2.INTER_LINEAR)
    ring = np.rot90(polar[:, round(RING[0] * radius) : round(RING[1] * radius)])
    # The words run clockwise from the foot of the seal, which is a quarter of the way round.
    ring = np.roll(ring, -ring.shape[1] // 4, axis=1)
    reading = engine.recognise(as_line(np.ascontiguousarray(ring)))
    return reading if HAN.search(reading.text) or reading.text.isupper() else Reading("", 0)


def _level_lines(engine: OcrEngine, ink: Pixels, is_round: bool) -> list[Floats]:
    lines = []
    for quad in sorted(from_top_left(engine.detect(ink)), key=lambda quad: quad[0, 1]):
        width, height = sizes(quad)
        is_on_rim = is_round and np.hypot(*(quad.mean(axis=0) / READING_SIDE - 0.5)) > 0.31
        if width > 1.5 * height and not is_on_rim:
            lines.append(quad)
    return lines
