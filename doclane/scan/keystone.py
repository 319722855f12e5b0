"""Find a photo's perspective from what is on the sheet, for when its corners do not show.

On a flat page, lines of text are level, and they begin, end or are centred one under another. In a
photo both kinds of straight line fan out from a point, so their slope changes evenly across the
page. Rules and the sheet's sides show this more exactly, but so would a picture of a street: they
count only where the text agrees.
"""

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, Quads, in_grey, resized
from doclane.scan.quads import Floats, bounds, corners, from_top_left, moved, sizes

STEEPEST = 0.24  # a slope in the middle of the photo, and its change from there to the edge
GENTLEST = 0.02  # less does no harm
STEPS = 41
MOST_BOXES = 160
MOST_STROKES = 800
EDGE_SIDE = 1000  # pixels of the image in which edges are looked for
SHORTEST_EDGE, EDGE_NOISE = 40, 1.0  # in those pixels

# In thicknesses of a line of text.
LONG_LINE = 6
FAR_APART = 4
LEVEL_NOISE, MARGIN_NOISE = 0.2, 0.3

# How many times as many strokes a fan explains as no fan does.
HINT, TEXT_PROOF, EDGE_PROOF = 1.08, 1.6, 2.2
ASSENT = 0.72  # the share of its own gain below which the other kind of stroke objects
# Added to both counts, so that a few strokes prove nothing.
CHANCE_LINES, CHANCE_PAIRS, CHANCE_EDGES = 4, 30, 1

_FLAT = np.zeros(2)


class _Strokes:
    """Straight lines, each as its two ends, which are out by about `noise`.

    Those that run roughly along the first axis are kept. A fan is a slope, and its change with the
    offset along the second axis.
    """

    def __init__(self, ends: Floats, noise: float, chance: float) -> None:
        run, rise = (ends[:, 1] - ends[:, 0]).T
        kept = np.flatnonzero(np.abs(rise) < STEEPEST * np.abs(run))
        kept = np.random.default_rng(0).permutation(kept)[:MOST_STROKES]
        lengths = np.abs(run[kept])
        self._slopes = rise[kept] / run[kept]
        self._offsets = ends[kept, 0, 1] - self._slopes * ends[kept, 0, 0]
        self._tolerances = noise / lengths
        self._weights = lengths / lengths.mean() if len(kept) else lengths
        self._chance = chance

    def gain(self, fan: Floats) -> float:
        fanned, flat = self._agreement(np.array([fan, _FLAT])).sum(axis=1) + self._chance
        return float(fanned / flat)

    def best_fan(self) -> Floats:
        steps = np.linspace(-STEEPEST, STEEPEST, STEPS, dtype=np.float32)
        step = float(steps[1] - steps[0])
        fans = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)
        # Of fans that do as well, as many do for a single margin, the gentlest is taken.
        scores = self._agreement(fans, step / 2).sum(axis=1) * (1 - np.hypot(*fans.T) / 2)
        fan: Floats = fans[scores.argmax()]
        terms = np.column_stack([np.ones(len(self._offsets)), self._offsets])
        damping = np.eye(2) / (2 * step) ** 2
        for slack in (step / 2, 0, 0):
            weighted = terms.T * self._agreement(fan, slack) / self._tolerances**2
            fan = np.linalg.solve(
                weighted @ terms + damping, weighted @ self._slopes + damping @ fan
            )
        return fan.clip(-STEEPEST, STEEPEST)

    def _agreement(self, fans: Floats, slack: float = 0) -> Floats:
        misses = fans[..., :1] + fans[..., 1:] * self._offsets - self._slopes
        misses /= 2 * np.maximum(self._tolerances, slack)
        shares: Floats = np.maximum(1 - misses**2, 0) ** 2 * self._weights  # Tukey's biweight
        return shares


def find_keystone(image: Pixels, quads: Quads, level: Floats) -> Floats | None:
    """A matrix that squares the page, if `level`, which only turns it, is not enough."""
    left, top, right, bottom = bounds(
        moved(corners(Box(0, 0, image.shape[1], image.shape[0])), level)
    )
    reach = max(right - left, bottom - top) / 2
    to_pixels = np.array(
        [[reach, 0, (left + right) / 2], [0, reach, (top + bottom) / 2], [0, 0, 1]]
    )
    to_unit = np.linalg.inv(to_pixels) @ level
    text = _text_strokes(from_top_left(moved(quads, to_unit)))
    fans = [strokes.best_fan() for strokes in text]
    if all(strokes.gain(fan) < HINT for strokes, fan in zip(text, fans, strict=True)):
        return None
    across, down = map(_chosen, text, fans, _edge_strokes(image, to_unit, reach))
    if np.linalg.norm([across, down]) < GENTLEST:
        return None
    # Its first two columns are the points from which the fans spread.
    seen = np.array([[1, down[0], 0], [across[0], 1, 0], [-across[1], -down[1], 1]])
    matrix: Floats = to_pixels @ np.linalg.inv(seen) @ to_unit
    return matrix


def _chosen(text: _Strokes, by_text: Floats, edges: _Strokes) -> Floats:
    by_edges = edges.best_fan()
    if edges.gain(by_edges) > EDGE_PROOF and text.gain(by_edges) > ASSENT * text.gain(by_text):
        return by_edges
    return by_text if text.gain(by_text) > TEXT_PROOF and edges.gain(by_text) > ASSENT else _FLAT


def _text_strokes(quads: Quads) -> tuple[_Strokes, _Strokes]:
    """Along the lines, and down from each line's start, end and middle to every other's."""
    quads = quads[np.argsort(-sizes(quads)[0], kind="stable")[:MOST_BOXES]]
    widths, heights = sizes(quads)
    thickness = float(np.median(heights))
    marks = np.stack([quads[:, side].mean(axis=1) for side in ([0, 3], [1, 2], [0, 1, 2, 3])], 1)
    lines = marks[widths > LONG_LINE * heights, :2]
    pairs = np.stack([marks[i].reshape(-1, 2) for i in np.triu_indices(len(quads), 1)], 1)
    pairs = pairs[np.abs(pairs[:, 1, 1] - pairs[:, 0, 1]) > FAR_APART * thickness]
    return (
        _Strokes(lines, LEVEL_NOISE * thickness, CHANCE_LINES),
        _Strokes(pairs[..., ::-1], MARGIN_NOISE * thickness, CHANCE_PAIRS),
    )


def _edge_strokes(image: Pixels, to_unit: Floats, reach: float) -> tuple[_Strokes, _Strokes]:
    scale = EDGE_SIDE / max(image.shape[:2])
    small = resized(in_grey(image), image.shape[1] * scale, image.shape[0] * scale)
    found = cv2.createLineSegmentDetector().detect(small)[0]
    ends = np.asarray([] if found is None else found, np.float32).reshape(-1, 2, 2)
    ends = ends[np.hypot(*(ends[:, 1] - ends[:, 0]).T) > SHORTEST_EDGE]
    ends, noise = moved(ends / scale, to_unit), EDGE_NOISE / scale / reach
    return _Strokes(ends, noise, CHANCE_EDGES), _Strokes(ends[..., ::-1], noise, CHANCE_EDGES)
