"""Set a page upright: undo a camera's perspective, skew and quarter turns in one warp.

A page that bends is then flattened. From a flat one, a watermark is lifted.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import OcrEngine, Pixels, Quads, in_grey, resized
from doclane.engines.ocr.orientation import lines_upside_down
from doclane.progress import Progress
from doclane.scan import quads as geometry
from doclane.scan.bend import Bend
from doclane.scan.detection import detect_lines
from doclane.scan.flattening import flattened, measure_bend
from doclane.scan.keystone import find_keystone
from doclane.scan.quads import Floats, as_line, corners, cut_out, from_top_left, moved
from doclane.scan.tiles import tile_shade
from doclane.scan.watermarks import lifted, watermark_shade

LINE_SHAPE = 2.5  # a box this much longer than thick shows which way its text runs
LEAST_SKEW = math.radians(0.15)
LEAST_DRIFT = 0.12  # of a line's thickness, from one end to the other
DETECT_AGAIN_SKEW = math.radians(1.5)
SAMPLED_LINES = 16
READ_LINES = 4
SURE = 0.85
OUTLINE_SIDE = 400
SHEET_SHARES = (0.2, 0.97)  # of the photo
LEAST_KEYSTONE = 0.015  # by which a sheet's opposite sides differ
PAPER_CELLS, PAPER_REACH = 96, 15  # along a side, and of those
LONGEST_WARPED_SIDE = 32_000  # OpenCV's limit
BENT_SLOPE, BENT_SHARE = 0.012, 0.15
SLANTED = 0.35  # steeper text, such as the labels of a chart, was set so
LONGEST_BENT_SIDE = 6000  # pixels; a larger picture is a drawing
THICK = 1.4  # times the box of a short line
LINE_EMS = 1.3  # the height of a line's box
NEAR_TEXT, TALLEST_LINE = 3, 3.5  # ems


@dataclass(frozen=True)
class Upright:
    """A straightened page, with its lines and the way back to the original."""

    image: Pixels
    quads: Quads
    matrix: Floats  # from the original's pixels to these
    bend: Bend | None = None  # that was taken out after that
    shade: Pixels | None = None  # of a watermark that was lifted

    @property
    def is_turned(self) -> bool:
        """By one quarter, either way."""
        return bool(abs(self.matrix[0, 1]) > abs(self.matrix[0, 0]))

    @property
    def angle(self) -> float:
        """By which the print is turned in the original, at its middle, in degrees clockwise."""
        height, width = self.image.shape[:2]
        middle = corners(Box(width / 4, height / 2, 3 * width / 4, height / 2))
        start, end = moved(middle, np.linalg.inv(self.matrix)).reshape(-1, 2)[:2]
        return round(math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])), 2)

    def to_original(self, box: Box) -> Box:
        box = self.bend.bent_box(box) if self.bend else box
        return geometry.bounds(moved(corners(box), np.linalg.inv(self.matrix)))


def set_upright(
    engine: OcrEngine, image: Pixels, fast: bool, progress: Progress, by_page: Sequence[float] = ()
) -> Upright:
    """`by_page` is what the orientation model says, if there is one: see `page_turns`."""
    level = _levelled(engine, image, fast, progress, by_page)
    if len(level.quads) < READ_LINES or max(level.image.shape) > LONGEST_BENT_SIDE:
        return level
    # The detector's boxes are thick round lines that bend, and it misses some of those.
    em = float(np.percentile(np.minimum(*geometry.sizes(level.quads)), 25)) / LINE_EMS
    texts = [geometry.bounds(quad) for quad in level.quads]
    near = [box.padded(NEAR_TEXT * em) for box in texts]
    if not (_may_bend(level.quads) and (bend := measure_bend(level.image, near, em))):
        lines = [box for box in texts if box.height < TALLEST_LINE * em]  # not a watermark's own
        shade = watermark_shade(level.image, lines, em)
        if shade is None and (shade := tile_shade(level.image, level.quads, em)) is None:
            return level
        image = lifted(level.image, shade)
        quads = detect_lines(engine, image, fast, progress)
        return Upright(image, quads, level.matrix, shade=shade)
    cells = math.ceil(
        float(abs(bend.drops).max()) / bend.cell
    )  # so that no line leaves the picture
    margin = round(cells * bend.cell)
    bend = Bend(np.pad(bend.drops, ((cells, cells), (0, 0)), "edge"), bend.cell)
    image = flattened(
        cv2.copyMakeBorder(level.image, margin, margin, 0, 0, cv2.BORDER_REPLICATE), bend
    )
    matrix = _shift(0, margin) @ level.matrix
    return Upright(image, detect_lines(engine, image, fast, progress), matrix, bend)


def _may_bend(quads: Quads) -> bool:
    """Whether many of the long lines slope or have thick boxes, though the page is level."""
    widths, heights = geometry.sizes(quads)
    run, rise = (quads[:, 1] - quads[:, 0]).T
    is_long = (widths > 2 * LINE_SHAPE * heights) & (abs(rise) < SLANTED * abs(run))
    is_thick = heights > THICK * np.percentile(heights, 25)
    is_odd = is_long & (is_thick | (abs(rise) > BENT_SLOPE * abs(run)))
    return bool(is_odd.sum() > 1 and widths[is_odd].sum() > BENT_SHARE * widths[is_long].sum())


def _levelled(
    engine: OcrEngine, image: Pixels, fast: bool, progress: Progress, by_page: Sequence[float]
) -> Upright:
    quads = detect_lines(engine, image, fast, progress)
    if not len(quads) or max(image.shape) > LONGEST_WARPED_SIDE:
        return Upright(image, quads, np.eye(3))
    sheet = _sheet_outline(image, quads)
    flatten = np.eye(3) if sheet is None else _flattening(sheet)
    skew, turns = _direction(from_top_left(moved(quads, flatten)))
    matrix = _rotation(-skew - turns * math.pi / 2) @ flatten
    keystone = find_keystone(image, quads, matrix) if sheet is None else None
    matrix = matrix if keystone is None else keystone
    is_photo = sheet is not None or keystone is not None
    if _is_upside_down(engine, image, quads, matrix, turns, by_page):
        matrix, turns = _rotation(math.pi) @ matrix, turns + 2
    if not is_photo and not skew and not turns:
        return Upright(image, quads, np.eye(3))

    outline = corners(Box(0, 0, image.shape[1], image.shape[0])) if sheet is None else sheet
    image, matrix = _warped(image, matrix, np.concatenate([outline[None], quads]))
    if turns % 2 or is_photo or (not fast and (turns or abs(skew) > DETECT_AGAIN_SKEW)):
        return Upright(image, detect_lines(engine, image, fast, progress), matrix)
    return Upright(image, from_top_left(moved(quads, matrix)), matrix)


def _direction(quads: Quads) -> tuple[float, int]:
    """The skew, clockwise in radians, and 1 if the lines run down the page."""
    widths, heights = geometry.sizes(quads)
    lying, standing = widths > LINE_SHAPE * heights, heights > LINE_SHAPE * widths
    turns = int(heights[standing].sum() > widths[lying].sum())
    lines, lengths = (standing, heights) if turns else (lying, widths)
    if not lines.any():
        return 0, 0
    start, end = (3, 0) if turns else (0, 1)
    along = quads[lines, end] - quads[lines, start]
    angles = np.arctan2(along[:, 1], along[:, 0]) + turns * math.pi / 2
    weights = lengths[lines] ** 2
    # Boxes have whole pixels for corners, so the mean of the typical ones beats their median.
    typical = np.abs(angles - geometry.weighted_median(angles, weights)) < math.radians(1)
    skew = float(np.average(angles[typical], weights=weights[typical]))
    thickness = np.median((widths if turns else heights)[lines])
    drift = abs(skew) * lengths[lines].max() / thickness
    return (skew if abs(skew) > LEAST_SKEW and drift > LEAST_DRIFT else 0), turns


def _is_upside_down(
    engine: OcrEngine,
    image: Pixels,
    quads: Quads,
    matrix: Floats,
    turns: int,
    by_page: Sequence[float],
) -> bool:
    turned = from_top_left(moved(quads, matrix))
    widths, heights = geometry.sizes(turned)
    longest = np.argsort(-widths / heights, kind="stable")[:SAMPLED_LINES]
    lines = [as_line(cut_out(image, q)) for q in moved(turned[longest], np.linalg.inv(matrix))]
    votes = [lines_upside_down(lines)]
    if by_page:
        votes.append(by_page[turns + 2] + (1 - by_page[turns] - by_page[turns + 2]) / 2)
    if not turns and max(votes) < 1 - SURE:
        return False
    if not turns and min(votes) > SURE and len(lines) >= READ_LINES:
        return True
    # In doubt, and for columns of Chinese that really run downwards, reading decides.
    samples = [line[:, : 8 * line.shape[0]] for line in lines[:READ_LINES]]
    as_is = sum(_legibility(engine, line) for line in samples)
    inverted = sum(_legibility(engine, line[::-1, ::-1]) for line in samples)
    return inverted > as_is * (1 if turns else 1.05)


def _legibility(engine: OcrEngine, line: Pixels) -> float:
    reading = engine.recognise(np.ascontiguousarray(line))
    return math.sqrt(len(reading.text)) * reading.confidence**4


def _sheet_outline(image: Pixels, quads: Quads) -> Floats | None:
    """The corners of a light sheet that lies askew on something darker and holds the text."""
    scale = OUTLINE_SIDE / max(image.shape[:2])
    small = in_grey(resized(image, image.shape[1] * scale, image.shape[0] * scale))
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    _, light = cv2.threshold(paper, 0, 255, cv2.THRESH_OTSU)
    contours, _ = cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    hull = cv2.convexHull(max(contours, key=cv2.contourArea))
    points = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True).reshape(-1, 2)
    area = cv2.contourArea(points)
    if len(points) != 4 or not SHEET_SHARES[0] < area / light.size < SHEET_SHARES[1]:
        return None
    at_border = ((points < 2) | (points > np.array(light.shape[::-1]) - 3)).any()
    if at_border or area < 0.96 * cv2.contourArea(hull):
        return None
    sheet: Floats = from_top_left(((points[None] + 0.5) / scale).astype(np.float32))[0]
    top, right, bottom, left = np.linalg.norm(np.roll(sheet, -1, axis=0) - sheet, axis=1)
    if max(abs(top / bottom - 1), abs(left / right - 1)) < LEAST_KEYSTONE:
        return None
    inside = [cv2.pointPolygonTest(sheet, c, False) > 0 for c in quads.mean(axis=1).tolist()]
    depths = moved(quads, _flattening(sheet))
    return sheet if np.mean(inside) > 0.9 and np.abs(depths).max() < 2 * max(image.shape) else None


def _flattening(sheet: Floats) -> Floats:
    top, right, bottom, left = np.linalg.norm(np.roll(sheet, -1, axis=0) - sheet, axis=1)
    return cv2.getPerspectiveTransform(
        sheet, corners(Box(0, 0, max(top, bottom), max(left, right)))
    )


def _rotation(angle: float) -> Floats:
    cos, sin = round(math.cos(angle), 12), round(math.sin(angle), 12)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _warped(image: Pixels, matrix: Floats, keep: Quads) -> tuple[Pixels, Floats]:
    """The image on a canvas that holds all of `keep`, and the matrix that leads there."""
    left, top, right, bottom = map(round, geometry.bounds(moved(keep, matrix)))
    matrix = _shift(-left, -top) @ matrix
    # OpenCV counts from the middle of a pixel, and boxes count from its corner.
    on_centres = _shift(-0.5, -0.5) @ matrix @ _shift(0.5, 0.5)
    size = right - left, bottom - top
    canvas = _bare_paper(image, matrix, size)
    cv2.warpPerspective(image, on_centres, size, canvas, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
    return canvas, matrix


def _bare_paper(image: Pixels, matrix: Floats, size: tuple[int, int]) -> Pixels:
    """For beyond the image. Beside one even tone, a shadow would look like a picture."""
    cells = PAPER_CELLS, PAPER_CELLS
    tones = cv2.medianBlur(cv2.resize(image, cells, interpolation=cv2.INTER_NEAREST), PAPER_REACH)
    from_cells, to_canvas = (np.diag([*np.divide(s, cells), 1]) for s in (image.shape[1::-1], size))
    coarse = np.linalg.inv(to_canvas) @ matrix @ from_cells
    tones = cv2.warpPerspective(tones, coarse, cells, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(tones, size)


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
