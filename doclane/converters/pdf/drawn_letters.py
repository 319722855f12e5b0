"""Read the single letters and signs that are drawn as curves in a line of text.

A program draws them so where its font lacks them, or may not be embedded. They are filled with
the colour of their line, which tells them from most icons.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps

from doclane.converters.pdf.drawn_print import has_drawn_words, has_only_han
from doclane.converters.pdf.glyph import SURE
from doclane.converters.pdf.glyph_shapes import likeness_to_ideographs
from doclane.converters.pdf.graphics import SmallPath
from doclane.document.box import Box
from doclane.engines.glyphs.alphabet import ALPHABET, PRIORS, look_alikes
from doclane.engines.glyphs.shapes import likelihoods, shape_of
from doclane.engines.pdfium.paths import fill_of, mode_of
from doclane.engines.pdfium.rendering import render
from doclane.pages.content import PageContent, Run
from doclane.pages.lines import character_starts, split_run
from doclane.pages.patterns import WIDE

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

ALIKE = 0.7  # an ideograph and what OCR read, from -1 to 1
EM = 48  # pixels
SAME_COLOR = 24  # of 255, in any channel
MAX_LETTERS = 60

# In ems.
BASELINE = 0.22  # over the foot of a run
HEIGHTS = (0.2, 1.05)
WIDEST = 1.1
SPACE, REACH = 0.2, 0.6
LEAST_SQUARE = 0.7

_MARKS = "■□▲△▶▼◆◇○★☆☑☒✓✗➢•·.。\ufffd"  # which are bullets, or are read as drawn marks


class _Place(NamedTuple):
    """Where a path stands in a line, and how far the text on either side is, in ems."""

    host: Run
    before: str
    gap_before: float
    after: str
    gap_after: float

    @property
    def is_in_word(self) -> bool:
        is_latin = (self.before + self.after).isascii() and (self.before + self.after).isalnum()
        return is_latin and max(self.gap_before, self.gap_after) < SPACE


@dataclass(slots=True)
class Unnamed:
    """What stands in the lines, and the model of shapes could not name."""

    ideographs: list[tuple[Box, Run]] = field(default_factory=list)  # each with its line's text
    are_lost: bool = False  # some are part of a word, or are Chinese that was not read


def write_drawn_letters(
    page: pdfium.PdfPage, paths: Sequence[SmallPath], content: PageContent, turns: int
) -> Unnamed:
    """`turns` are the clockwise quarter turns from the page as it is shown to the content."""
    unnamed = Unnamed()
    _write_minus_signs(content)
    waiting = _in_lines(paths, content)
    if not 0 < len(waiting) <= MAX_LETTERS or has_drawn_words(content) or has_only_han(content):
        return unnamed
    # A letter that was read is text beside the next one, on either side.
    for path in [*waiting, *reversed(waiting)]:
        if path not in waiting or not (place := _place_of(path.box, content.runs)):
            continue
        waiting.remove(path)
        is_print = _is_filled_as(path, place.host) and _stands_free(path.box, content)
        if is_print and (letter := _named(page, path.box, place, content, turns)):
            _put_in_line(letter, path.box, place.host, content)
        elif is_print and _may_be_ideograph(path.box, place):
            unnamed.ideographs.append((path.box, place.host))
        elif place.is_in_word and path.box.height > 2 * HEIGHTS[0] * place.host.size:
            unnamed.are_lost = True
    return unnamed


def read_ideographs(
    page: pdfium.PdfPage, unnamed: Unnamed, content: PageContent, turns: int, engine: "OcrEngine"
) -> bool:
    """Returns whether all could be read. A rare character is often one that OCR does not know."""
    from doclane.scan.quads import as_line  # loads OpenCV

    are_read = True
    for box, host in unnamed.ideographs:
        ink = _ink_at(page, box, host, content, turns)
        framed = ImageOps.invert(ImageOps.expand(ink, EM // 5))
        text = engine.recognise(as_line(np.asarray(framed))).text.strip()
        shape = shape_of(ink, 0, 1, EM)
        if shape and WIDE.fullmatch(text) and likeness_to_ideographs([shape], [text])[0] > ALIKE:
            _put_in_line(text, box, host, content)
        else:
            are_read = False
    return are_read


def _write_minus_signs(content: PageContent) -> None:
    """So thin a path is taken for a rule."""
    short = [rule for rule in content.rules if rule.top == rule.bottom and 2 < rule.width < 16]
    for rule in short if len(short) <= MAX_LETTERS else ():
        place = _place_of(rule, content.runs)
        if not (place and place.after.isdecimal() and 0 < place.gap_after < SPACE):
            continue
        size = place.host.size
        is_on_axis = 0.4 < (place.host.bottom - rule.top) / size < 0.62
        is_free = sum(other.touches(rule, 1) for other in (*content.rules, *content.shapes)) == 1
        if is_on_axis and is_free and 0.25 < rule.width / size < 0.8 and place.gap_before > 0:
            _put_in_line("−", rule, place.host, content)


def _in_lines(paths: Sequence[SmallPath], content: PageContent) -> list[SmallPath]:
    """Those of the size of a letter that are level with some text, and not far from it."""
    runs = [run for run in content.runs if not run.sideways] if paths else []
    if not runs:
        return []
    left, top, right, bottom, size = np.array(
        [(run.left, run.top, run.right, run.bottom, run.size) for run in runs]
    ).T
    x0, y0, x1, y1 = np.array([path.box for path in paths]).T[:, :, None]
    fits = (y0 > top - size / 10) & (y1 < bottom + size / 10) & (x1 - x0 < WIDEST * size)
    fits &= (y1 - y0 > HEIGHTS[0] * size) & (np.maximum(x0 - right, left - x1) < 4 * size)
    return [paths[index] for index in np.flatnonzero(fits.any(axis=1)).tolist()]


def _place_of(box: Box, runs: Sequence[Run]) -> _Place | None:
    """None if it is far from the text, or lies on it."""
    x, y = box.centre
    level = [run for run in runs if run.top < y < run.bottom and not run.sideways]
    letters = [each for run in level if run.left - run.size < box.right for each in _letters(run)]
    sides = []
    for side in (
        [
            (box.left - right, text, run)
            for text, left, right, run in letters
            if left + right < 2 * x
        ],
        [
            (left - box.right, text, run)
            for text, left, right, run in letters
            if left + right >= 2 * x
        ],
    ):
        sides.append(min(side, key=lambda each: each[0], default=(999.0, "", None)))
    (gap_before, before, _), (gap_after, after, _) = sides
    gap, _, host = min(sides, key=lambda each: each[0])
    if not host or host.typeset or not -SPACE < gap / host.size < REACH:
        return None
    return _Place(host, before, gap_before / host.size, after, gap_after / host.size)


def _letters(run: Run) -> Iterator[tuple[str, float, float, Run]]:
    edges = [*character_starts(run), run.right]
    for index, letter in enumerate(run.text):
        if letter != " ":
            yield letter, edges[index], edges[index + 1], run


def _is_filled_as(path: SmallPath, host: Run) -> bool:
    own, wanted = fill_of(path.handle)[:3], host.style.color.to_bytes(3)
    is_alike = all(abs(a - b) < SAME_COLOR for a, b in zip(own, wanted, strict=True))
    return mode_of(path.handle).filled and is_alike


def _stands_free(box: Box, content: PageContent) -> bool:
    """A letter of straight strokes has its own sides among the rules."""
    own = box.padded(0.5)
    return not any(
        other.touches(box, -0.3) and not own.encloses(other) and not other.encloses(own.padded(2))
        for other in (*content.shapes, *content.rules)
    )


def _named(page: pdfium.PdfPage, box: Box, place: _Place, content: PageContent, turns: int) -> str:
    host = place.host
    ink = _ink_at(page, box, host, content, turns)
    top = (host.bottom - box.top) / host.size - BASELINE
    if not (shape := shape_of(ink, 0.05, top, ink.height * host.size / box.height)):
        return ""
    (chances,) = likelihoods([shape])
    best = ALPHABET[(chances * PRIORS).argmax()]
    is_sure = best not in _MARKS and chances[list(look_alikes(best))].sum() > SURE
    is_bar = shape.pixels.min() > 128  # a chart's key as soon as a letter
    return best if is_sure and (place.is_in_word or not is_bar) else ""


def _ink_at(
    page: pdfium.PdfPage, box: Box, host: Run, content: PageContent, turns: int
) -> Image.Image:
    """White on black."""
    area = content.to_page(box) if content.to_page else box
    grey = render(page, EM / host.size, area).convert("L").rotate(-90 * turns, expand=True)
    is_dark = max(host.style.color.to_bytes(3)) < 200 or min(host.style.color.to_bytes(3)) < 100
    return ImageOps.autocontrast(ImageOps.invert(grey) if is_dark else grey)


def _may_be_ideograph(box: Box, place: _Place) -> bool:
    is_square = min(box.width, box.height) > LEAST_SQUARE * place.host.size
    sides = (place.before, place.gap_before), (place.after, place.gap_after)
    return is_square and any(WIDE.match(text) and gap < SPACE for text, gap in sides)


def _put_in_line(letter: str, box: Box, host: Run, content: PageContent) -> None:
    """Its path leaves the page, and so does the space that was guessed in its place."""
    x, y = box.centre
    runs = []
    for run in content.runs:
        is_round = run.top < y < run.bottom and not run.sideways
        runs += split_run(run, [x]) if is_round else [run]
    level = [at for at, run in enumerate(runs) if run.top < y < run.bottom and not run.sideways]
    space = SPACE * host.size
    at = min(level, key=lambda at: max(runs[at].left - box.right, box.left - runs[at].right))
    for index in level:
        if abs(box.left - runs[index].right) < space and (text := runs[index].text.rstrip()):
            starts = character_starts(runs[index])[: len(text)]
            runs[index] = replace(runs[index], text=text, starts=starts)
    bearing = space / 5
    new = replace(
        host, text=letter, left=box.left - bearing, right=box.right + bearing, starts=None
    )
    runs.insert(at + (runs[at].left < box.left), new)
    own = box.padded(0.5)
    content.runs = runs
    content.shapes = [shape for shape in content.shapes if not own.encloses(shape)]
    content.rules = [rule for rule in content.rules if not own.encloses(rule)]
    content.fills = [fill for fill in content.fills if not own.encloses(fill)]
    content.sketches = [sketch for sketch in content.sketches if not own.encloses(sketch.box)]
