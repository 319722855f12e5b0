"""Read the written PDF as a viewer does, and report what is wrong with its pages."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

from doclane.converters.pdf.characters import Characters, read_characters
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, transform_boxes
from doclane.engines.pdfium.native import Flags, Floats, Ints, handle_of
from doclane.engines.pdfium.source import PdfSource
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.pdf.geometry import rounded
from doclane.operations.translate.report import Report

TOUCH = 0.3  # points by which two glyphs' boxes may meet
NEIGHBOURS = 2  # glyphs in a line, which may reach over one another
SLACK = 1.0  # points round a box that the report names
OVERHANG = 2.0  # points by which new ink may pass the box of the old
CHUNK = 200  # glyphs that are compared at once
_UNPAINTED = 3  # the rendering mode of a scan's text layer


@dataclass(slots=True)
class Written:
    """What was done to one page, in a viewer's boxes."""

    position: int = 0  # the page's number in the result
    skew: float = 0  # of the new text on a scan, in degrees
    new: list[tuple[str, Box]] = field(default_factory=list)  # by the id of its block
    accounted: list[Box] = field(default_factory=list)  # source text that is known to stay
    crossable: list[Box] = field(default_factory=list)  # watermarks and unseen text
    # Left alone, each with its reason, and not reported since it seemed to have no words.
    wordless: list[tuple[str, Box]] = field(default_factory=list)
    old: list[Box] = field(default_factory=list)  # where the translated text stood
    figures: list[Box] = field(default_factory=list)  # and displayed formulas


def read_back(
    path: Path,
    pages: Mapping[int, Written],
    new_fonts: set[str],
    wants: Callable[[str], bool],
    report: Report,
) -> None:
    """`pages` go by their numbers in the source."""
    with PdfSource(path, path.name, None) as result:
        for number, written in pages.items():
            try:
                with result.page(written.position) as page, closing(page.get_textpage()) as text:
                    if not (characters := read_characters(handle_of(text), {})):
                        continue
                    frame = Frame(page.get_bbox(), page.get_rotation() // 90)
                    seen = _Page(characters, frame, written, new_fonts)
            except pdfium.PdfiumError:
                continue  # it was reported when the source was read
            for code, rows in seen.faults(wants):
                box = Box.around(map(Box._make, seen.boxes[rows].tolist()))
                _report(code, seen.text(rows), box, number, written, report)


def _report(code: str, text: str, box: Box, page: int, written: Written, report: Report) -> None:
    place = {"page": page, "bbox": rounded(box)}
    reasons = [why for why, left in written.wordless if left.padded(SLACK).holds_centre(box)]
    if code == "text_left" and reasons:  # such as a tall brace that its font codes as Chinese
        report.add("other", text, Outcome(fault=reasons[0]), **place)
        return
    blocks = [block for block, new in written.new if new.holds_centre(box)]
    report.find(code, text, **({"block": blocks[0]} if blocks else {}), **place)


class _Page:
    """The characters of a written page."""

    def __init__(
        self, characters: Characters, frame: Frame, written: Written, new_fonts: set[str]
    ) -> None:
        self._characters, self._written, self._size = characters, written, frame.size
        inks = characters.ink_boxes(np.arange(len(characters)))
        self.boxes = transform_boxes(inks, frame.matrix)
        # The box round a slanting glyph is larger than the glyph.
        sides = self.boxes[:, 2:] - self.boxes[:, :2]
        excess = sides[:, ::-1] * abs(math.sin(math.radians(written.skew))) / 2
        self.boxes += np.hstack([excess, -excess])
        fonts = [style.font.rpartition("+")[2] in new_fonts for style in characters.styles]
        painted = [paint.mode != _UNPAINTED for paint in characters.paints]
        self._is_shown: Flags = np.array(painted)[characters.style_ids]
        self._is_new: Flags = np.array(fonts)[characters.style_ids]
        self._is_new &= self._inside([box for _, box in written.new])

    def text(self, rows: Ints) -> str:
        codes, spaced = self._characters.codes[rows].tolist(), self._characters.spaced[rows]
        letters = (" " * bool(space) + chr(code) for code, space in zip(codes, spaced, strict=True))
        return "".join(letters).encode(errors="replace").decode().strip()

    def faults(self, wants: Callable[[str], bool]) -> Iterator[tuple[str, Ints]]:
        is_off = ((self.boxes < -TOUCH) | (self.boxes > np.add(self._size * 2, TOUCH))).any(axis=1)
        old = self._is_shown & ~self._is_new & ~is_off & ~self._inside(self._written.accounted)
        places = np.zeros(len(old), np.intp)  # a run ends where a box of `wordless` does
        for at, (_, box) in enumerate(self._written.wordless if old.any() else (), 1):
            places[self._inside([box])] = at
        for run in _runs(old):
            parts = np.split(run, np.flatnonzero(np.diff(places[run])) + 1)
            yield from (("text_left", rows) for rows in parts if wants(self.text(rows)))
        overlapping = self._overlapping() | self._on_figures()
        yield from (("text_overlap", rows) for rows in _runs(overlapping))
        yield from (("text_off_page", rows) for rows in _runs(self._is_new & is_off))

    def _inside(self, boxes: Sequence[Box]) -> Flags:
        xs, ys = self.boxes[:, ::2].mean(axis=1), self.boxes[:, 1::2].mean(axis=1)
        found = np.zeros(len(xs), bool)
        for left, top, right, bottom in (box.padded(SLACK) for box in boxes):
            found |= (xs >= left) & (xs <= right) & (ys >= top) & (ys <= bottom)
        return found

    def _on_figures(self) -> Flags:
        """New glyphs that reach into a figure or a formula, where no text stood before."""
        figures = np.reshape(self._written.figures, (-1, 4))
        found: Flags = self._is_new & _meet(self.boxes, figures).any(axis=1)
        rows = np.flatnonzero(found)
        for figure in figures if len(rows) else ():
            corners = np.maximum(self.boxes[rows, :2], figure[:2])
            ends = np.minimum(self.boxes[rows, 2:], figure[2:])
            old = np.reshape([box.padded(OVERHANG) for box in self._written.old], (-1, 1, 4))
            is_held = ((old[..., :2] <= corners) & (ends <= old[..., 2:])).all(axis=2).any(axis=0)
            rows = rows[is_held | (ends <= corners).any(axis=1)]
        found[rows] = False
        return found

    def _overlapping(self) -> Flags:
        """New glyphs whose ink meets that of others."""
        solid = self._is_new | (self._is_shown & ~self._inside(self._written.crossable))
        others, new = np.flatnonzero(solid), np.flatnonzero(self._is_new)
        found = np.zeros(len(solid), bool)
        for rows in (new[start : start + CHUNK] for start in range(0, len(new), CHUNK)):
            own = self.boxes[rows] + (TOUCH, TOUCH, -TOUCH, -TOUCH)
            around = np.array([[*own[:, :2].min(axis=0), *own[:, 2:].max(axis=0)]])
            near = others[_meet(around, self.boxes[others])[0]]
            is_apart = abs(near - rows[:, None]) > NEIGHBOURS
            found[rows] = (_meet(own, self.boxes[near]) & is_apart).any(axis=1)
        return found


def _meet(boxes: Floats, others: Floats) -> Flags:
    left, top, right, bottom = boxes.T[:, :, None]
    met: Flags = (others[:, 0] < right) & (others[:, 2] > left)
    met &= (others[:, 1] < bottom) & (others[:, 3] > top)
    return met


def _runs(flags: Flags) -> list[Ints]:
    rows = np.flatnonzero(flags)
    return np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []
