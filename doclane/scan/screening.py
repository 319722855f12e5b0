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
LEAST_TURNED = 600  # print is turned on its side because it is long
LARGE_PRINT = 16  # a strip holds too few of its strokes, so it is looked at from further off
ALIGNED = 2  # how far the tops, and the bottoms, of one line may differ between strips

RULE_EDGES = 4  # that upright rules may add to every row of a strip
STROKES = 3.5  # edges that a line's rows cross in a strip, on average
PLOTTED_LINE = 2.4  # and that one curve comes to
NEIGHBOURS = 10  # strips to either side, in one of which a line must go on
LEAST_PAPER = 0.6  # of the picture
SAMPLE = (61, 67)  # pixels that give a first idea of that share
SAMPLING_ERROR = 0.12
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
    if _paper_share(_sample(image)) < LEAST_PAPER - SAMPLING_ERROR:
        return False  # most photographs end here
    grey = _shrunk(image if image.mode == "L" else image.convert("L"))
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
    if max(grey.size) < LEAST_TURNED:
        return False
    down = _find_lines(grey.transpose(Image.Transpose.TRANSPOSE))
    return down.length > across.length and any(map(down.reach, (A_PAGE, A_PASSAGE)))


def has_lines_of_print(image: Image.Image) -> bool:
    """Whether it holds a passage, whatever else it shows. On plain paper, a word is enough."""
    grey = _shrunk(image.convert("L"))
    views = (grey, grey.transpose(Image.Transpose.TRANSPOSE)) if min(grey.size) >= STRIP else ()
    if _paper_share(grey) >= LEAST_PAPER and any(map(_has_a_word, views)):
        return True
    return any(_find_lines(view).length >= A_PASSAGE.length for view in views)


def _has_a_word(grey: Image.Image) -> bool:
    """Large print is looked at from further off."""
    views = (grey, grey.reduce(3)) if grey.width >= 3 * STRIP else (grey,)
    strokes = (_bands(_strokes_crossed(*_steps(view)[1:]))[1] for view in views)
    return any(np.count_nonzero(each >= STROKES) > 1 for each in strokes)


def _sample(image: Image.Image) -> Image.Image:
    return image.resize(SAMPLE, Image.Resampling.NEAREST).convert("L")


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


def _steps(grey: Image.Image) -> tuple[Grid, Grid, int]:
    """The levels, how they change along each row, and the change that makes an edge."""
    levels = np.asarray(grey)[:, : grey.width // STRIP * STRIP].astype(np.int16)
    step = np.zeros_like(levels)
    np.subtract(levels[:, 2:], levels[:, :-2], out=step[:, 1:-1])
    return levels, step, max(_nearly_greatest(np.abs(step[::5, ::5])), LEAST_CONTRAST) // 4


def _find_lines(grey: Image.Image) -> Lines:
    levels, step, steep = _steps(grey)
    crossed = _strokes_crossed(step, steep)
    bands, strokes = _bands(crossed)
    lines = bands[:, strokes >= STROKES]
    if (STRIP / (lines[2] - lines[1])).sum() < A_FEW_WORDS.length:
        return Lines()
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


def _nearly_greatest(values: Grid) -> int:
    """The one that 99.5 % of these grey levels do not exceed."""
    return int(np.bincount(values.ravel()).cumsum().searchsorted(0.995 * values.size))


def _by_strip(mask: Grid) -> Grid:
    """For each strip, how many pixels are set in each row. Eight are counted at a time."""
    words = np.bitwise_count(mask.view(np.uint64)).T
    counts: Grid = words.reshape(-1, STRIP // 8, len(mask)).copy().sum(axis=1, dtype=np.int16)
    return counts


def _strokes_crossed(step: Grid, steep: int) -> Grid:
    """How often the tone starts to fall or rise steeply, other than at upright rules."""
    flat = step.ravel()  # each row starts and ends level, so they can be taken as one
    rising, falling = flat > steep, flat < -steep
    edges = np.zeros_like(rising)
    edges[1:] = (rising[1:] > rising[:-1]) | (falling[1:] > falling[:-1])
    crossed = _by_strip(edges.reshape(step.shape))
    reach = LINE_HEIGHTS[1] // 2
    in_every_row = _spread(-_spread(-crossed, reach), reach)
    strokes: Grid = crossed - np.minimum(in_every_row, RULE_EDGES)
    return strokes


def _bands(crossed: Grid) -> tuple[Grid, Grid]:
    """The strips, tops and bottoms of those as high as a line, and the strokes in their rows."""
    busy = (crossed >= 2) & (4 * crossed > _spread(crossed, 6))
    width = busy.shape[1] + 2
    padded = np.zeros((len(busy), width), bool)
    padded[:, 1:-1] = busy
    strips, rows = np.divmod(np.flatnonzero(np.diff(padded.ravel())), width)
    strips, tops, bottoms = strips[::2], rows[::2], rows[1::2]
    running = np.zeros((len(busy), width - 1), np.int32)
    np.cumsum(crossed, axis=1, out=running[:, 1:])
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
    curved = np.zeros(levels.shape, bool)
    curved[1:, 1:] = True
    for other in (levels[1:, :-1], levels[:-1, 1:]):
        change = levels[1:, 1:] - other
        curved[1:, 1:] &= np.abs(change, out=change) > 3 * steep // 4
    return _by_strip(curved)


def _solid_ink(levels: Grid) -> Grid:
    """Its share of each row of each strip. A row's usual tone is paper, for tables are shaded."""
    sample = levels[:, ::4]
    tones = np.sort(sample[:, ::3], axis=1)
    paper = (tones[:, (tones.shape[1] - 1) // 2] + tones[:, tones.shape[1] // 2]) // 2
    solid = ~_spread(_spread(np.abs(sample - paper[:, None]) <= SAME_TONE, 1).T, 3)
    counts: Grid = solid.reshape(-1, STRIP // 4, len(levels)).sum(axis=1, dtype=np.uint8)
    return counts / (STRIP // 4)


def _spread(values: Grid, reach: int) -> Grid:
    """The greatest within `reach`, along each row. The span doubles at each step."""
    rows, length = values.shape
    width = length + 2 * reach
    flat = np.full((rows + 1) * width, values.min(), values.dtype)
    flat.reshape(-1, width)[:rows, reach : reach + length] = values
    span = 1
    while shift := min(span, 2 * reach + 1 - span):
        flat = np.maximum(flat[:-shift], flat[shift:])
        span += shift
    return flat[: rows * width].reshape(rows, width)[:, :length]
