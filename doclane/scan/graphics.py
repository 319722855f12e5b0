"""Find the rules and pictures of a page, in the ink that is not text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import Pixels, in_colour, in_grey, resized
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import Run
from doclane.pages.patterns import length_in_letters
from doclane.scan.pixels import crop, patches_of

EM_PIXELS = 20  # the work is done at no finer scale than this
MOST_PIXELS = 12_000_000

# In grey levels.
RULE_CONTRAST = 10
FAINT_RULE_CONTRAST = 6
WHITE_RULE_CONTRAST = 2
ABOVE_GRAIN = 5  # times the paper's own
PICTURE_CONTRAST = 30
SAME_TONE = 12
PALE = 180

# In ems.
THICKEST_RULE = 0.4
SHORTEST_ACROSS, SHORTEST_DOWN = 2.5, 1.2
RULE_BREAK = 0.4  # that faint print leaves in a rule
UNBROKEN = 3
SHORTEST_FAINT = 7
SHORTEST_WHITE = 5
DOT_GAP = 0.25
LEAST_PICTURE = 3.5
LEAST_LABELLED_PICTURE = 5  # a lower one with text in it is a banner or a highlight

PROSE_LINE = 24  # letters
EDGE_BAND = 10  # times as long as thick: a coloured margin, or the shadow of a binding
LABEL = 12
CROSSING_RULES = 3
MOST_IN_TEXT = 0.8  # of a long rule; more is an underline, or print that runs together
PHOTO_FILL = 0.85  # of its box


class Graphics(NamedTuple):
    """What a scanned page shows besides text."""

    rules: list[Box]
    pictures: list[Box]
    drawings: list[Box]  # those of the pictures that may have labels around them


def find_graphics(image: Pixels, runs: Sequence[Run], em: float) -> Graphics:
    """`em` is the size of the usual print. All is in the image's pixels."""
    height, width = image.shape[:2]
    scale = min(EM_PIXELS / em, 2, (MOST_PIXELS / (height * width)) ** 0.5)
    small = resized(image, width * scale, height * scale)
    grey, em = in_grey(small), max(em * scale, 4)
    texts = [Box(run.left, run.top, run.right, run.bottom).scaled(scale) for run in runs]
    prose, worded = _longer_than(PROSE_LINE, texts, runs), _longer_than(LABEL, texts, runs)

    marks = _without_rules(_off_paper(small, em) * (1 - _painted(grey, texts, 0.25, 0.25)), em)
    patches = [box for box in _patches(marks, em) if not _is_tint(box, grey, marks, texts, em)]
    pictures = [box for box in cluster_boxes(patches, 0) if _is_picture(box, texts, prose, em)]
    pictures = [box for box in pictures if not _is_backdrop(box, grey, worded)]
    rules = list(_rules(grey, texts, em))
    pictures = [box for box in pictures if not _is_hatching(box, rules, em)]
    drawings = [box for box in pictures if marks[_area_of(box)].mean() < PHOTO_FILL]
    rules = [rule for rule in rules if not any(box.encloses(rule, em / 2) for box in pictures)]
    found = rules, pictures, drawings
    return Graphics(*([box.scaled(1 / scale) for box in boxes] for boxes in found))


def _longer_than(letters: int, boxes: Sequence[Box], runs: Sequence[Run]) -> list[Box]:
    return [b for b, run in zip(boxes, runs, strict=True) if length_in_letters(run.text) > letters]


def _painted(like: Pixels, boxes: Sequence[Box], across: float, down: float) -> Pixels:
    """The boxes as a mask, each grown by shares of its thickness."""
    mask = np.zeros(like.shape, np.uint8)
    for left, top, right, bottom in boxes:
        x, y = (share * min(bottom - top, right - left) for share in (across, down))
        start, end = (round(left - x), round(top - y)), (round(right + x), round(bottom + y))
        cv2.rectangle(mask, start, end, 1, cv2.FILLED)
    return mask


def _kernel(height: float, width: float) -> Pixels:
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def _area_of(box: Box) -> tuple[slice, slice]:
    return slice(int(box.top), int(box.bottom)), slice(int(box.left), int(box.right))


def _rules(grey: Pixels, texts: Sequence[Box], em: float) -> Iterator[Box]:
    core, whole = _painted(grey, texts, 0.1, -0.1), _painted(grey, texts, 0.15, 0.1)
    # Without its print, in which the space between two lines would be a white line too.
    bare = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _kernel(THICKEST_RULE * em, THICKEST_RULE * em))
    yield from _level_rules(
        grey, _white_lines(grey, bare, whole, em), core, whole, em, SHORTEST_ACROSS
    )
    core = _painted(grey, texts, -0.05, 0)
    grey, bare, core, whole = (cv2.transpose(pixels) for pixels in (grey, bare, core, whole))
    white = _white_lines(grey, bare, whole, em)
    for top, left, bottom, right in _level_rules(grey, white, core, whole, em, SHORTEST_DOWN):
        yield Box(left, top, right, bottom)


def _level_rules(
    grey: Pixels, white: Pixels, core: Pixels, text: Pixels, em: float, shortest: float
) -> Iterator[Box]:
    """Long straight edges: dark lines, light lines on a tint, and the borders of tints."""
    edge = cv2.morphologyEx(cv2.blur(grey, (5, 1)), cv2.MORPH_GRADIENT, _kernel(3, 1))
    above_grain = ABOVE_GRAIN * float(np.median(edge[::4, ::4]))
    least = max(RULE_CONTRAST, above_grain)
    # Beside a strong edge, weak ones are the ripples of JPEG.
    strongest = cv2.dilate(edge, _kernel(em / 2, em / 2))
    thin: Pixels = ((edge > least) & (edge > strongest // 5) & (core == 0)).astype(np.uint8)
    dotted = cv2.morphologyEx(thin * (1 - text), cv2.MORPH_CLOSE, _kernel(1, DOT_GAP * em))
    joined = cv2.morphologyEx(thin | dotted, cv2.MORPH_CLOSE, _kernel(3, 1))
    unbroken = _unbroken_lines(grey, text, em, max(FAINT_RULE_CONTRAST, above_grain))
    joined = cv2.bitwise_or(joined, cv2.bitwise_or(unbroken, white))
    long = cv2.morphologyEx(joined, cv2.MORPH_OPEN, _kernel(1, min(shortest, 1.5) * em))
    long = cv2.morphologyEx(long, cv2.MORPH_CLOSE, _kernel(3, RULE_BREAK * em))
    for box, own in patches_of(long, shortest * em):
        is_thin = own.sum() / box.width < THICKEST_RULE * em + 3
        allowed_in_text = MOST_IN_TEXT if box.width > 2 * shortest * em else 0.3
        if is_thin and crop(text, box)[own].mean() < allowed_in_text:
            level = box.top + float(np.nonzero(own)[0].mean()) + 0.5
            yield Box(box.left, level, box.right, level)


def _unbroken_lines(grey: Pixels, text: Pixels, em: float, contrast: float) -> Pixels:
    """Thin dark lines, also where they are faint or run through the boxes of a tight table's text.

    No row of letters is dark for so long without a break.
    """
    thickened = cv2.erode(grey, _kernel(3, 1))
    long = cv2.morphologyEx(thickened, cv2.MORPH_CLOSE, _kernel(1, UNBROKEN * em))
    depth = cv2.morphologyEx(long, cv2.MORPH_BLACKHAT, _kernel(THICKEST_RULE * em + 2, 1))
    # Closing also draws out the light halo of an upright rule, whose gaps then look dark.
    depth = cv2.min(depth, cv2.subtract(cv2.dilate(grey, _kernel(2 * em, 1)), thickened))
    is_ripple = depth <= cv2.dilate(depth, _kernel(em / 2, 1)) // 3
    lines = ((depth > contrast) & ~is_ripple).astype(np.uint8)
    rules = np.zeros_like(lines)
    # Short ones are the ripples of JPEG, or the ground between light letters.
    for box, own in patches_of(lines, SHORTEST_FAINT * em):
        if crop(text, box)[own].mean() <= MOST_IN_TEXT:
            crop(rules, box)[own] = 1
    return rules


def _white_lines(grey: Pixels, bare: Pixels, text: Pixels, em: float) -> Pixels:
    """Those that part the cells of a pale tint. They may be no lighter than its grain is."""
    smooth = cv2.blur(bare, (round(em), 1))
    height = cv2.morphologyEx(smooth, cv2.MORPH_TOPHAT, _kernel(THICKEST_RULE * em, 1))
    grain = ABOVE_GRAIN * float(height[::5, ::5].mean())
    lines = (height > max(WHITE_RULE_CONTRAST, grain)).view(np.uint8)
    rules = np.zeros_like(lines)
    for box, own in patches_of(lines, SHORTEST_WHITE * em) if lines.any() else ():
        if box.height > THICKEST_RULE * em + 2:
            continue
        # JPEG and sharpening put a light halo round dark rules and print.
        around = box.padded(THICKEST_RULE * em / 2)
        is_halo = (
            cv2.subtract(crop(bare, around), crop(grey, around)).max(axis=0) > PICTURE_CONTRAST
        )
        if is_halo.mean() < 0.3 and crop(text, box)[own].mean() <= MOST_IN_TEXT:
            crop(rules, box)[own] = 1
    return rules


def _off_paper(image: Pixels, em: float) -> Pixels:
    """Where the page differs from its paper, whose tone may change slowly, as under a shadow."""
    colour = in_colour(image)
    coarse = resized(colour, colour.shape[1] / em, colour.shape[0] / em)
    coarse = cv2.medianBlur(cv2.dilate(coarse, _kernel(3, 3)), 3)
    reach = _kernel(len(coarse) / 2, coarse.shape[1] / 2)
    paper = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, reach, borderType=cv2.BORDER_REPLICATE)
    darker = cv2.subtract(cv2.resize(paper, colour.shape[1::-1]), cv2.blur(colour, (3, 3)))
    blue, green, red = cv2.split(darker)
    return (cv2.max(blue, cv2.max(green, red)) > PICTURE_CONTRAST).astype(np.uint8)


def _without_rules(marks: Pixels, em: float) -> Pixels:
    kept, thick = marks.copy(), _kernel(THICKEST_RULE * em, THICKEST_RULE * em)
    for height, width in ((1, 2 * em), (1.2 * em, 1)):
        straight = cv2.morphologyEx(marks, cv2.MORPH_OPEN, _kernel(height, width))
        rules = straight - cv2.morphologyEx(straight, cv2.MORPH_OPEN, thick)
        kept[cv2.dilate(rules, _kernel(3, 3)) > 0] = 0
    return kept


def _patches(marks: Pixels, em: float) -> Iterator[Box]:
    joined = cv2.morphologyEx(marks, cv2.MORPH_CLOSE, _kernel(0.8 * em, 0.8 * em))
    for box, _ in patches_of(joined, LEAST_PICTURE * em):
        if box.height >= LEAST_PICTURE * em and marks[_area_of(box)].mean() > 0.04:
            yield box


def _is_tint(box: Box, grey: Pixels, marks: Pixels, texts: Sequence[Box], em: float) -> bool:
    """Mostly of one tone: a scanner's lid or a desk at the edge, or shading behind text."""
    own = marks[_area_of(box)] > 0
    tones = grey[_area_of(box)][own]
    plain_share = np.mean(np.abs(tones - np.median(tones)) < SAME_TONE)
    if _is_at_edge(box, grey):
        sides = sorted(own.shape)
        return bool(plain_share > 0.8 or sides[1] > EDGE_BAND * sides[0])
    beside = sum(box.touches(text, em / 2) for text in texts)
    is_pale = np.percentile(tones, 20) > PALE
    return bool((is_pale or plain_share > 0.55) and own.mean() > 0.4 and beside >= 3)


def _is_hatching(box: Box, rules: Sequence[Box], em: float) -> bool:
    """The rules of a table run right through it, and far beyond."""
    through = [
        rule
        for rule in rules
        if box.top + em < rule.top < box.bottom - em and rule.width > 3 * box.width
        if rule.left < box.left and rule.right > box.right
    ]
    return len(through) >= CROSSING_RULES


def _is_at_edge(box: Box, page: Pixels) -> bool:
    return not Box(1, 1, page.shape[1] - 1, len(page) - 1).encloses(box)


def _is_backdrop(box: Box, page: Pixels, worded: Sequence[Box]) -> bool:
    """The artwork of a slide or a letterhead, which runs off the page and around its text."""
    return _is_at_edge(box, page) and sum(box.holds_centre(line) for line in worded) > 1


def _is_picture(box: Box, texts: Sequence[Box], prose: Sequence[Box], em: float) -> bool:
    """And not the frame or the backdrop of a passage or a table."""
    covered = sum(box.shared_area(text) for text in texts)
    if box.height < LEAST_LABELLED_PICTURE * em and covered > 4 * em**2:
        return False
    return covered < 0.15 * box.area and sum(box.holds_centre(line) for line in prose) < 3
