"""Read the pictures and curves that are words of a page's text.

Word exports a clause's number, or a heading with an effect, as a picture. A picture's place and its
ink keep logos and icons from being taken for print, so that they never load OCR.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps

from doclane.converters.pdf.drawn_print import drawn_lines
from doclane.converters.pdf.insets import without_own_text
from doclane.converters.pdf.strip_ink import lines_of_print
from doclane.document.box import Box
from doclane.pages.clusters import cluster_boxes
from doclane.pages.content import PageContent, Run
from doclane.pages.patterns import LONE_LABEL, SECTION_NUMBER, WIDE

if TYPE_CHECKING:
    from doclane.engines.ocr.base import OcrEngine

SCALE = 4.0  # pixels for a point

# In points.
HEIGHTS = (4.0, 60.0)  # a higher picture is screened as an inset
HIGHEST_TITLE = 160.0  # of several such pictures, one under another
LEAST_WIDTH = 50.0  # of a line
SEAM = 2.0  # between the pieces of one picture

# In ems of the text beside it.
HIGHEST_WORD = 1.4
WORD_REACH = 3.5
MARGIN_OF_WORD = 0.8
LINE_REACH = 4.0

# Times as wide as high.
NARROWEST_WORD = 1.15  # icons are square
NARROWEST_BLOCK = 2  # of a few lines
NARROWEST_LINE, NARROWEST_LONE_LINE = 11, 14  # a logo's words are fewer

MARGIN = 0.08  # of the page's height, where letterheads and stamps are
MAX_STRIPS = 80
TRUSTED = 0.9

_MATHEMATICS = re.compile("[=^<>≤≥∑∫√∞\u0370-\u03ff]")
_WORD = re.compile(rf"[^\W\d_]{{3}}|{WIDE.pattern}")
_WORDED = re.compile(rf"{_WORD.pattern}|\d\d")


class Strip(NamedTuple):
    """A picture of one line of print, or of a few."""

    box: Box
    lines: list[tuple[Box, Image.Image]]
    host: Run | None  # beside which it stands, if it is part of a line


def find_strips(page: pdfium.PdfPage, content: PageContent, turns: int) -> list[Strip]:
    """`turns` are the clockwise quarter turns from the page as it is shown to the content."""

    def strips_at(places: Iterator[tuple[Box, Run | None, float]]) -> Iterator[Strip]:
        for box, host, narrowest in places:
            area = box.padded(SEAM / 2)
            picture = without_own_text(page, content, area, SCALE, 0)
            grey = picture.convert("L").rotate(-90 * turns, expand=True)
            found = lines_of_print(np.asarray(grey), narrowest)
            if found and not (host and len(found) > 1):
                yield Strip(box, [(_on_page(line, area), grey.crop(line)) for line in found], host)

    strips = list(strips_at(_places(content)))
    return strips and [*strips, *strips_at(_places_next_to(strips, content))]


def _places(content: PageContent) -> Iterator[tuple[Box, Run | None, float]]:
    """Each box with its host, and with how many times as wide as high its print must be."""
    for box in _low_pictures(content):
        runs = [run for run in content.runs if not run.sideways]
        if any(_covers(run, box) for run in runs):
            continue
        if host := next((run for run in runs if _is_in_line(box, run)), None):
            yield box, host, 0
        elif _may_be_lines(box, content.height):
            is_among_text = any(_is_in_column(box, run) for run in runs)
            yield box, None, NARROWEST_LINE if is_among_text else NARROWEST_LONE_LINE
    for box in drawn_lines(content):
        if _may_be_lines(box, content.height) and not any(_covers(r, box) for r in content.runs):
            yield box, None, NARROWEST_LINE


def _places_next_to(
    strips: Sequence[Strip], content: PageContent
) -> Iterator[tuple[Box, None, float]]:
    """The short last line of a text, or a title over it, would pass for a logo on its own."""
    taken = {strip.box for strip in strips}
    lines = [strip.box for strip in strips if not strip.host]
    for box in _low_pictures(content):
        is_next = any(
            abs(line.left - box.left) < SEAM and line.touches(box, min(line.height, box.height))
            for line in lines
        )
        if is_next and box not in taken and not any(_covers(run, box) for run in content.runs):
            yield box, None, 0


def _low_pictures(content: PageContent) -> list[Box]:
    low, high = HEIGHTS
    pictures = [p.box for p in content.pictures if low < p.box.height < high]
    others = [p.box for p in content.pictures if p.box.height >= high]
    return [
        box
        for box in (cluster_boxes(pictures, SEAM) if len(pictures) <= MAX_STRIPS else ())
        if box.height < min(HIGHEST_TITLE, box.width / NARROWEST_WORD)
        and not any(map(box.touches, others))
    ]


def _may_be_lines(box: Box, page_height: float) -> bool:
    is_wide = box.width > max(LEAST_WIDTH, NARROWEST_BLOCK * box.height)
    return is_wide and MARGIN < box.centre[1] / page_height < 1 - MARGIN


def _covers(run: Run, box: Box) -> bool:
    """A picture's blank margin may reach under the first or last letter beside it."""
    overlap = min(box.right - run.left, run.right - box.left)
    if overlap < min(MARGIN_OF_WORD * run.size, box.width / 3):
        return False
    shared = box.shared_area(Box(run.left, run.top, run.right, run.bottom))
    return shared > min(box.area, (run.right - run.left) * run.size) / 4


def _is_in_line(box: Box, run: Run) -> bool:
    gap = max(run.left - box.right, box.left - run.right)
    is_level = run.top < box.centre[1] < run.bottom and box.height < HIGHEST_WORD * run.size
    return is_level and gap < WORD_REACH * run.size


def _is_in_column(box: Box, run: Run) -> bool:
    gap = max(run.top - box.bottom, box.top - run.bottom)
    return gap < LINE_REACH * run.size and run.left < box.right and box.left < run.right


def _on_page(line: tuple[int, int, int, int], area: Box) -> Box:
    left, top, right, bottom = Box(*line).scaled(1 / SCALE)
    return Box(area.left + left, area.top + top, area.left + right, area.top + bottom)


def read_strips(strips: Sequence[Strip], content: PageContent, engine: "OcrEngine") -> bool:
    """Put their words in place of the pictures. Returns whether all could be read."""
    from doclane.scan.quads import as_line  # loads OpenCV

    are_read = True
    for strip in strips:
        runs = []
        for box, ink in strip.lines:
            framed = ImageOps.expand(ink, max(ink.height // 4, 2), ink.getextrema()[1])  # type: ignore[arg-type]
            text, confidence, *_ = engine.recognise(as_line(np.asarray(framed)))
            runs.append(_run(text.strip(), round(confidence, 3), box, strip.host))
        text = " ".join([run.text for run in runs])
        if not strip.host and (_MATHEMATICS.search(text) or not _WORD.search(text)):
            continue  # a displayed formula or a scale, which only its picture can show
        if all(map(_is_trusted, runs)):
            place = _place_for(strip, content.runs)
            content.runs[place:place] = runs
            content.pictures = [p for p in content.pictures if not strip.box.encloses(p.box)]
            content.shapes = [box for box in content.shapes if not strip.box.encloses(box)]
            content.rules = [box for box in content.rules if not strip.box.encloses(box, SEAM)]
        else:
            are_read = False
    return are_read


def _run(text: str, confidence: float, ink: Box, host: Run | None) -> Run:
    if host:
        run = replace(host, text=text, left=ink.left, right=ink.right, confidence=confidence)
        return replace(run, starts=None, link=None, typeset=None, struck=False)
    descends = bool(WIDE.search(text)) or any(letter in text for letter in "gjpqy")
    size = round(ink.height / (0.93 if descends else 0.72), 1)
    top = ink.top - 0.12 * size
    return Run(text, ink.left, top, ink.right, top + 1.07 * size, size, confidence=confidence)


def _is_trusted(run: Run) -> bool:
    """OCR flattens a formula's scripts and fractions, and is sure of what it made of them."""
    is_label = LONE_LABEL.fullmatch(run.text) or SECTION_NUMBER.fullmatch(run.text)
    is_text = (is_label or _WORDED.search(run.text)) and not _MATHEMATICS.search(run.text)
    return bool(is_text) and (run.confidence or 0) > TRUSTED


def _place_for(strip: Strip, runs: Sequence[Run]) -> int:
    """Where it would have been drawn, had it been text."""
    box, host = strip.box, strip.host
    if host:
        index = next(index for index, run in enumerate(runs) if run is host)
        return index + (host.left < box.left)
    under = [
        (round(run.top), run.left, index)
        for index, run in enumerate(runs)
        if run.top > box.top and run.left < box.right and box.left < run.right
    ]
    return min(under)[2] if under else len(runs)
