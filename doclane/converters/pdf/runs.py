"""Group characters into runs of one style on one baseline."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from doclane.converters.pdf.characters import FIRST_CJK, LINE_SHIFT, Characters
from doclane.converters.pdf.fonts import UNNAMED
from doclane.converters.pdf.word_gaps import mend_word_gaps
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, transform_boxes
from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.pages.bidi import RIGHT_TO_LEFT, logical_order
from doclane.pages.content import Run

MIN_SIZE = 2.0  # points
LEAST_TIGHT = 40  # pairs of letters

# In ems.
ASCENT, DESCENT = 0.85, 0.22  # fonts' own figures are too often wrong
RUN_GAP = 0.65
WORD_GAP = 0.25  # a gap that is a space even if PDFium saw none
LEAST_WORD_GAP, SAME_GAP = 0.11, 0.02
TIGHT, TIGHT_WORD_GAP, LEAST_TIGHT_GAP = 0.025, 0.15, 0.08
BACKSTEP = 0.9  # an accent is drawn over its letter; anything further back starts anew
BASELINE_SHIFT = 0.12
PLAUSIBLE_HEIGHT = (0.3, 4.0)  # of a character's box; Type 3 fonts state any size they like
RIGHT_TO_LEFT_GAP = 0.17
MAX_BEARING = 0.15  # between where a glyph is set and its ink
CHINESE_WORD_GAP = 0.19  # more than lies between the characters on either side
PUNCTUATION_GAP = 0.95
MAX_SLOPE = 0.1  # of text that counts as level


_CHINESE_PUNCTUATION = np.zeros(0x10000, bool)
_CHINESE_PUNCTUATION[list(map(ord, "。，、；！？"))] = True
_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)


def upright_turns(characters: Characters) -> int:
    """The clockwise quarter turns that make most of the text run from left to right."""
    across, up = characters.matrices[:, 0], characters.matrices[:, 1]
    angles = np.arctan2(up, across) / (np.pi / 2)
    turns = np.rint(angles)
    say = np.where(np.abs(angles - turns) < 0.1, 1, 1e-6)  # slanted text may be a watermark
    return int(np.bincount(turns.astype(np.int64) % 4, say).argmax())


def build_runs(characters: Characters, frame: Frame, links: Sequence[tuple[Box, str]]) -> list[Run]:
    boxes = transform_boxes(characters.boxes, frame.matrix)
    width, height = frame.size
    shown = (boxes[:, 2] > 0) & (boxes[:, 0] < width) & (boxes[:, 3] > 0) & (boxes[:, 1] < height)
    if not shown.all():
        characters, boxes = characters.take(shown), boxes[shown]
    if not len(characters):
        return []
    sizes, baselines, sideways = _set_on_baselines(characters, boxes, frame)
    right_to_left = bool(RIGHT_TO_LEFT.search(_decode(characters.codes)))
    if right_to_left:
        _start_at_origins(characters, boxes, sizes, frame)
        order, spaced = _visual_order(characters, boxes, sizes, baselines)
        characters, boxes = characters.take(order), boxes[order]
        sizes, baselines, sideways = sizes[order], baselines[order], sideways[order]
        characters.spaced = spaced
    link_ids = _link_ids(boxes, links)
    opens, spaced = _breaks(characters, boxes, sizes, baselines, sideways)
    levels = characters.heading_levels
    opens[1:] |= (link_ids[1:] != link_ids[:-1]) | (levels[1:] != levels[:-1])

    # Spaces go back in, each at the end of the word before it.
    places = np.arange(len(spaced)) + np.cumsum(spaced)
    codes = np.full(places[-1] + 1, 0x20)
    codes[places] = characters.codes
    starts = np.empty(len(codes))
    starts[places[:-1] + 1] = boxes[:-1, 2]
    starts[places] = boxes[:, 0]
    text = _decode(codes)

    firsts = np.flatnonzero(opens)
    styles = characters.styles
    urls = [None, *(url for _, url in links)]
    runs = [
        Run(text[a:b], x0, y0, x1, y1, size, styles[style], starts[a:b], turned, urls[link], level)  # type: ignore[arg-type]
        for (a, b), (x0, y0), (x1, y1), size, style, turned, link, level in zip(
            pairwise([*places[firsts].tolist(), len(text)]),
            np.minimum.reduceat(boxes[:, :2], firsts).tolist(),
            np.maximum.reduceat(boxes[:, 2:], firsts).tolist(),
            sizes[firsts].round(2).tolist(),
            characters.style_ids[firsts].tolist(),
            sideways[firsts].tolist(),
            link_ids[firsts].tolist(),
            [level or None for level in levels[firsts].tolist()],
            strict=True,
        )
    ]
    if right_to_left:
        for run in runs:
            if RIGHT_TO_LEFT.search(run.text):
                run.text, run.starts = logical_order(run.text.strip()), None
    return runs


def _decode(codes: Ints) -> str:
    return codes.astype("<u4").tobytes().decode("utf-32-le")


def _set_on_baselines(
    characters: Characters, boxes: Floats, frame: Frame
) -> tuple[Floats, Floats, Flags]:
    """Each character's size and baseline, and whether it is turned. Evens the boxes' heights."""
    a, b, _, _, e, f = characters.matrices.T
    p, q, r, s, _, u = frame.matrix
    across, down = a * p + b * r, a * q + b * s
    sideways = np.abs(down) > MAX_SLOPE * across
    sizes = characters.sizes.copy()
    baselines = e * q + f * s + u
    heights = boxes[:, 3] - boxes[:, 1]
    implausible = (heights < PLAUSIBLE_HEIGHT[0] * sizes) | (heights > PLAUSIBLE_HEIGHT[1] * sizes)
    stated = sizes.round(2)
    for style_id in set(characters.style_ids[implausible & ~sideways].tolist()):
        in_font = characters.style_ids == style_id
        style = characters.styles[style_id]
        # Fonts for mathematics state a height that has room for their tallest sign.
        is_off = style.font == UNNAMED or np.median(sizes[in_font]) < MIN_SIZE
        # A font may hold no more than a dash, so all text of the same stated size has a say.
        alike = np.isin(stated, stated[in_font])
        if is_off and implausible[in_font].mean() > 0.5 and implausible[alike].mean() > 0.5:
            beside = np.isin(baselines.round(), baselines[in_font].round()) & ~implausible & ~alike
            are_signs = beside.sum() > in_font.sum()  # in lines of other type, whose size is known
            size = np.median(sizes[beside]) if are_signs else np.percentile(heights[in_font], 90)
            sizes[in_font] = size or sizes[in_font]
    sizes = np.maximum(sizes, 0.5)
    # Vertical writing and slightly skewed lines leave the baseline of their text object.
    adrift = (baselines < boxes[:, 1] - sizes / 2) | (baselines > boxes[:, 3] + sizes / 2)
    # Big operators and brackets hang from their baseline.
    hanging = np.array([style.math and "ex" in style.font.lower() for style in characters.styles])
    adrift |= hanging[characters.style_ids]
    baselines = np.where(adrift, (boxes[:, 1] + boxes[:, 3]) / 2 + 0.3 * sizes, baselines)
    boxes[:, 1] = np.where(sideways, boxes[:, 1], baselines - ASCENT * sizes)
    boxes[:, 3] = np.where(sideways, boxes[:, 3], baselines + DESCENT * sizes)
    return sizes, baselines, sideways


def _breaks(
    characters: Characters, boxes: Floats, sizes: Floats, baselines: Floats, sideways: Flags
) -> tuple[Flags, Flags]:
    """Which characters open a run, and which have a space before them."""
    before, after = boxes[:-1], boxes[1:]
    size = sizes[1:]
    gap = after[:, 0] - before[:, 2]
    apart = (
        (gap > RUN_GAP * size)
        | (after[:, 0] < before[:, 0] - BACKSTEP * size)
        | (np.abs(baselines[1:] - baselines[:-1]) > BASELINE_SHIFT * size)
    )
    backwards = _digits_set_backwards(characters.codes, boxes) & ~sideways[1:] & ~apart
    apart |= backwards
    leaps = apart.copy()  # what is drawn later may yet fill the gap
    if sideways.any():
        distance = np.maximum(after[:, :2] - before[:, 2:], before[:, :2] - after[:, 2:]).max(1)
        apart = np.where(sideways[1:], distance > RUN_GAP * size, apart)
        apart |= sideways[1:] != sideways[:-1]
        apart |= sideways[1:] & _leave_their_line(characters)
        gap = np.where(sideways[1:], distance, gap)
    apart |= characters.style_ids[1:] != characters.style_ids[:-1]
    apart |= np.abs(size - sizes[:-1]) > 0.05 * size
    narrow = characters.codes < FIRST_CJK
    spaced = characters.spaced.copy()
    spaced[0] = False
    spaced[1:] &= ~backwards
    spaced[1:] |= (gap > WORD_GAP * size) & narrow[1:] & narrow[:-1] & apart
    _drop_spaces_under_ligatures(characters, spaced, boxes, sizes)
    in_line = narrow[1:] & narrow[:-1] & ~leaps
    _add_spaces_of_tight_text(characters, spaced[1:], gap / size, in_line & ~sideways[1:])
    _add_squeezed_spaces(spaced[1:], gap / size, in_line)
    mend_word_gaps(characters.codes, spaced[1:], gap / size, in_line & ~sideways[1:])
    han = (characters.codes >= 0x4E00) & (characters.codes <= 0x9FFF)
    usual = np.maximum(np.maximum(gap[:-2], gap[2:]), 0)
    is_spread = (gap[1:-1] - usual > CHINESE_WORD_GAP * size[1:-1]) & ~leaps[1:-1]
    spaced[2:-1] |= han[1:-2] & han[2:-1] & is_spread
    if not narrow.all():  # Chinese punctuation has its blank in it, however little ink it has
        is_padded = _CHINESE_PUNCTUATION.take(characters.codes, mode="clip")
        is_blank = (is_padded[1:] | is_padded[:-1]) & (np.abs(gap) < PUNCTUATION_GAP * size)
        spaced[1:] &= ~is_blank
        is_short = is_blank & is_padded[:-1] & (gap > 0) & ~sideways[1:]
        # After one that has its whole square, the gap may be for a quote that is drawn later.
        is_open = (before[:, 2] - before[:, 0] > PUNCTUATION_GAP * size) & (gap > WORD_GAP * size)
        apart |= is_short & is_open
        widened = np.flatnonzero(is_short)
        boxes[widened, 2] += np.minimum(gap[widened], size[widened] / 2)
    return np.concatenate([[True], apart]), spaced


def _leave_their_line(characters: Characters) -> Flags:
    """Turned labels may stand side by side, as near as the letters of a word."""
    a, b, _, _, x, y = characters.matrices[1:].T
    last_a, last_b, _, _, last_x, last_y = characters.matrices[:-1].T
    shifts = ((y - last_y) * a - (x - last_x) * b) / np.maximum(np.hypot(a, b), 1e-9)
    is_parallel = np.abs(a - last_a) + np.abs(b - last_b) < 0.01 * characters.sizes[1:]
    leaves: Flags = is_parallel & (np.abs(shifts) > LINE_SHIFT * characters.sizes[1:])
    # Upright characters in a column of Chinese are each turned against it.
    return leaves & (characters.codes[1:] < FIRST_CJK)


def _digits_set_backwards(codes: Ints, boxes: Floats) -> Flags:
    """Founder's systems set a page's number from its last digit. Lines put the pieces in order."""
    digits = (codes >= ord("0")) & (codes <= ord("9"))
    backwards: Flags = digits[1:] & digits[:-1] & (boxes[1:, 0] + boxes[1:, 2] < 2 * boxes[:-1, 0])
    return backwards


def _drop_spaces_under_ligatures(
    characters: Characters, spaced: Flags, boxes: Floats, sizes: Floats
) -> None:
    """InDesign draws a space under the second half of a ligature, in the middle of its word."""
    codes = characters.codes
    shares_box = (boxes[1:-1, 0] == boxes[:-2, 0]) & (codes[:-2] != codes[1:-1])
    is_ligature = shares_box | ((codes[1:-1] > 0xFB00) & (codes[1:-1] <= 0xFB04))
    rows = np.flatnonzero(is_ligature & spaced[2:]) + 2
    touches = np.abs(boxes[rows, 0] - boxes[rows - 1, 2]) < SAME_GAP * sizes[rows]
    spaced[rows[touches & (codes[rows] >= ord("a")) & (codes[rows] <= ord("z"))]] = False


def _add_spaces_of_tight_text(
    characters: Characters, spaced: Flags, gaps: Floats, possible: Flags
) -> None:
    """Type that was fitted to a screen's pixels overlaps, and its spaces shrink by as much."""
    within = gaps[possible & ~spaced]
    if len(within) > LEAST_TIGHT and np.count_nonzero(within < -TIGHT) > len(within) / 2:
        # The widths of a font that stands in for another say nothing.
        is_embedded = np.array([paint.embedded for paint in characters.paints])
        lower = characters.codes[1:] | 0x20
        possible = (
            possible
            & is_embedded[characters.style_ids[1:]]
            & (lower >= ord("a"))
            & (lower <= ord("z"))
        )
        spaced |= possible & (gaps > max(np.median(within) + TIGHT_WORD_GAP, LEAST_TIGHT_GAP))


def _add_squeezed_spaces(spaced: Flags, gaps: Floats, possible: Flags) -> None:
    """PDFium misses some spaces of a tight line. They are as wide as the nearest that it found."""
    is_narrow = possible & (gaps > LEAST_WORD_GAP) & (gaps < WORD_GAP)
    missed, found = np.flatnonzero(is_narrow & ~spaced), np.flatnonzero(spaced)
    if len(missed) and len(found):
        after = found.searchsorted(missed)
        nearest = found.take([after - 1, after], mode="clip")
        is_alike = (np.abs(gaps[nearest] - gaps[missed]) < SAME_GAP) & possible[nearest]
        spaced[missed] = is_alike.any(axis=0)


def _start_at_origins(characters: Characters, boxes: Floats, sizes: Floats, frame: Frame) -> None:
    """Browsers name each shaped glyph apart, and its box is then only that of its ink."""
    p, _, r, _, t, _ = frame.matrix
    origins = characters.matrices[:, 4] * p + characters.matrices[:, 5] * r + t
    bearings = boxes[:, 0] - origins
    boxes[:, 0] = np.where((bearings > 0) & (bearings < MAX_BEARING * sizes), origins, boxes[:, 0])


def _visual_order(
    characters: Characters, boxes: Floats, sizes: Floats, baselines: Floats
) -> tuple[Ints, Flags]:
    """Sort each line that has right-to-left text by position.

    Producers and PDFium's versions disagree about its order, but not about where it is drawn.
    """
    order = np.arange(len(characters))
    spaced = characters.spaced.copy()
    cuts = np.flatnonzero(np.abs(np.diff(baselines)) > sizes[1:] * 0.7) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(order)]):
        if RIGHT_TO_LEFT.search(_decode(characters.codes[start:end])):
            line = order[start:end][::-1]  # letters that share a glyph stay in step
            line = line[np.argsort(boxes[line, 0] + boxes[line, 2], kind="stable")]
            _lam_before_alef(line, characters.codes, boxes)
            order[start:end] = line
            gaps = boxes[line[1:], 0] - np.maximum.accumulate(boxes[line[:-1], 2])
            spaced[start + 1 : end] = gaps > RIGHT_TO_LEFT_GAP * sizes[line[1:]]
    return order, spaced


def _lam_before_alef(line: Ints, codes: Ints, boxes: Floats) -> None:
    """The two share one glyph, and come in either order. The alef belongs on the left."""
    for index in np.flatnonzero(codes[line[:-1]] == _LAM).tolist():
        lam, other = line[index : index + 2]
        if codes[other] in _ALEFS and abs(boxes[lam, 0] - boxes[other, 0]) < 0.01:
            line[index : index + 2] = other, lam


def _link_ids(boxes: Floats, links: Sequence[tuple[Box, str]]) -> Ints:
    ids = np.zeros(len(boxes), np.int64)
    if links:
        x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
        for number, ((left, top, right, bottom), _) in enumerate(links, 1):
            ids[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)] = number
    return ids
