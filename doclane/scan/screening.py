"""Tell a picture of print from a photograph, a logo or a chart, without OpenCV or a model.

A small copy is cut into narrow upright strips. In a strip, a line of print is a low band of rows
that each cross several strokes, and it goes on at the same height in another strip.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

WORKING_PIXELS = 700_000  # enough for the strokes of a whole page of small print

# In grey levels.
SAME_TONE = 28
LEAST_CONTRAST = 64

# In pixels of the working copy.
STRIP = 40
LINE_HEIGHTS = (4, 56)
LARGE_PRINT = 16  # a strip holds too few of its strokes, so it is looked at from further off
ALIGNED = 2  # how far the tops, and the bottoms, of one line may differ between strips

RULE_EDGES = 4  # that upright rules may add to every row of a strip
STROKES = 3.5  # edges that a line's rows cross in a strip, on average
PLOTTED_LINE = 2.4  # and that one curve comes to
NEIGHBOURS = 10  # strips to either side, in one of which a line must go on
LEAST_PAPER = 0.6  # of the picture
LOGO_PAPER = 0.84  # a few words with less paper round them are a logo

Grid = NDArray[Any]


class Lines(NamedTuple):
    """What looks like lines of print in a picture."""

    length: float = 0  # of all together, in times their height
    cover: float = 0  # of the box round them; a chart's labels leave its middle empty
    curve_share: float = 0  # of all slanted and curved edges, those in lines
    solid_ink: float = 0  # bars, wedges and emblems, in times the area of the lines
    height: float = 0

    def reach(self, least: "Lines") -> bool:
        return (
            self.length >= least.length
            and self.cover >= least.cover
            and self.curve_share >= least.curve_share
            and self.solid_ink <= least.solid_ink
        )


# The less print there is, the less else there may be.
A_PAGE = Lines(length=500, cover=0.1, curve_share=0.8, solid_ink=1.5)
A_PASSAGE = Lines(length=100, cover=0.06, curve_share=0.87, solid_ink=0.26)
A_TABLE = Lines(length=100, cover=0.075, curve_share=0.845, solid_ink=0.02)
A_FEW_WORDS = Lines(length=22, cover=0.07, curve_share=0.86, solid_ink=0.02)


def is_mostly_print(image: Image.Image) -> bool:
    """`image` is opaque. Its lines may run across or down."""
    grey = _shrunk(image.convert("L"))
    paper = _paper_share(grey)
    if min(grey.size) < STRIP or paper < LEAST_PAPER:
        return False
    enough = [A_PAGE, A_PASSAGE, A_TABLE, *([A_FEW_WORDS] if paper > LOGO_PAPER else [])]
    across = _find_lines(grey)
    views = [across]
    if across.height > LARGE_PRINT and grey.width > 2 * STRIP:
        views.append(_find_lines(grey.reduce(2)))
    if any(view.reach(least) for view in views for least in enough):
        return True
    down = _find_lines(grey.transpose(Image.Transpose.TRANSPOSE))
    return down.length > across.length and any(map(down.reach, (A_PAGE, A_PASSAGE)))


def _shrunk(grey: Image.Image) -> Image.Image:
    scale = (WORKING_PIXELS / (grey.width * grey.height)) ** 0.5
    if scale > 0.85:
        return grey
    size = max(round(grey.width * scale), 1), max(round(grey.height * scale), 1)
    return grey.resize(size, Image.Resampling.BOX, reducing_gap=2)


def _paper_share(grey: Image.Image) -> float:
    """The most that any narrow range of tones covers."""
    counts = np.array(grey.histogram())
    return float(np.convolve(counts, np.ones(2 * SAME_TONE)).max() / counts.sum())


def _find_lines(grey: Image.Image) -> Lines:
    levels = np.asarray(grey, np.int16)[:, : grey.width // STRIP * STRIP]
    step = np.zeros_like(levels)
    step[:, 1:-1] = levels[:, 2:] - levels[:, :-2]
    steep = int(max(np.percentile(np.abs(step[::5, ::5]), 99.5), LEAST_CONTRAST)) // 4
    crossed = _strokes_crossed(step, steep)
    bands, strokes = _bands(crossed)
    lines = bands[:, strokes >= STROKES]
    lines = lines[:, _goes_on(lines, crossed.shape)]
    strips, tops, bottoms = lines
    if not len(strips) or np.bincount(strips).max() < 2:
        return Lines()
    heights = bottoms - tops
    around = (np.ptp(strips) + 1) * (bottoms.max() - tops.min())
    found = Lines(
        length=float((STRIP / heights).sum()),
        cover=float(heights.sum() / around),
        height=float(np.median(heights)),
    )
    if found.length < A_FEW_WORDS.length or found.cover < A_PASSAGE.cover:
        return found  # too little for any kind of print, so the dearer measures are spared
    curves = _curves(levels, steep)
    # A cell of one digit is too short to be a line, but it stands level with one.
    level = _spread(_painted(lines, crossed.shape).T, NEIGHBOURS).T
    is_text = level[bands[0], (bands[1] + bands[2]) // 2] & (strokes > PLOTTED_LINE)
    near = _spread(_spread(_painted(bands[:, is_text], crossed.shape), 4).T, 1).T
    return found._replace(
        curve_share=float(curves[near].sum() / max(curves.sum(), 1)),
        solid_ink=float(_solid_ink(levels)[~near].sum() / heights.sum()),
    )


def _by_strip(mask: Grid, width: int = STRIP) -> Grid:
    """For each strip, how many pixels are set in each row."""
    counts: Grid = mask.reshape(len(mask), -1, width).sum(axis=2, dtype=np.int16)
    return np.ascontiguousarray(counts.T)


def _strokes_crossed(step: Grid, steep: int) -> Grid:
    """How often the tone starts to fall or rise steeply, other than at upright rules."""
    slope = (step > steep).astype(np.int8) - (step < -steep)
    edges = slope != 0
    edges[:, 1:] &= slope[:, 1:] != slope[:, :-1]
    crossed = _by_strip(edges)
    reach = LINE_HEIGHTS[1] // 2
    in_every_row = _spread(-_spread(-crossed, reach), reach)
    strokes: Grid = crossed - np.minimum(in_every_row, RULE_EDGES)
    return strokes


def _bands(crossed: Grid) -> tuple[Grid, Grid]:
    """The strips, tops and bottoms of those as high as a line, and the strokes in their rows."""
    busy = (crossed >= 2) & (4 * crossed > _spread(crossed, 6))
    change = np.diff(busy.astype(np.int8), prepend=0, append=0)
    (strips, tops), (_, bottoms) = np.nonzero(change > 0), np.nonzero(change < 0)
    running = np.pad(crossed.cumsum(axis=1), [(0, 0), (1, 0)])
    heights, edges = bottoms - tops, running[strips, bottoms] - running[strips, tops]
    fits = (heights >= LINE_HEIGHTS[0]) & (heights <= LINE_HEIGHTS[1])
    return np.array([strips, tops, bottoms])[:, fits], (edges / heights)[fits]


def _goes_on(bands: Grid, shape: tuple[int, ...]) -> Grid:
    """Whether strips nearby have bands with about the same top and the same bottom."""
    strips = bands[0]
    first, last = np.maximum(strips - NEIGHBOURS, 0), np.minimum(strips + NEIGHBOURS + 1, shape[0])
    goes_on = np.ones(len(strips), bool)
    for rows in bands[1:]:
        marked = np.zeros((shape[0] + 1, shape[1] + 1), bool)
        marked[strips + 1, rows] = True
        running = _spread(marked, ALIGNED).cumsum(axis=0, dtype=np.int16)
        goes_on &= running[last, rows] - running[first, rows] > 1
    return goes_on


def _painted(bands: Grid, shape: tuple[int, ...]) -> Grid:
    strips, tops, bottoms = bands
    marks = np.zeros((shape[0], shape[1] + 1), np.int8)
    marks[strips, tops], marks[strips, bottoms] = 1, -1
    return marks.cumsum(axis=1, dtype=np.int8)[:, :-1] > 0


def _curves(levels: Grid, steep: int) -> Grid:
    """Edges that are neither level nor upright. A table's rules have none, and a plot has many."""
    across, down = (np.abs(levels[1:, 1:] - other) for other in (levels[1:, :-1], levels[:-1, 1:]))
    return _by_strip(np.pad(np.minimum(across, down) > 0.75 * steep, [(1, 0), (1, 0)]))


def _solid_ink(levels: Grid) -> Grid:
    """Its share of each row of each strip. A row's usual tone is paper, for tables are shaded."""
    sample = levels[:, ::4]
    paper = np.median(sample[:, ::3], axis=1, keepdims=True).astype(np.int16)
    solid = ~_spread(_spread(np.abs(sample - paper) <= SAME_TONE, 1).T, 3).T
    return _by_strip(solid, STRIP // 4) / (STRIP // 4)


def _spread(values: Grid, reach: int) -> Grid:
    """The greatest within `reach`, along each row."""
    spread = values.copy()
    for shift in range(1, reach + 1):
        np.maximum(spread[:, shift:], values[:, :-shift], out=spread[:, shift:])
        np.maximum(spread[:, :-shift], values[:, shift:], out=spread[:, :-shift])
    return spread
