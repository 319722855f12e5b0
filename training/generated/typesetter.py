"""Set text in columns and pages, and note the label of all that is drawn."""

import random
import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import CIDFontInfo, UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from training.labels import Label, Piece, Role

SONG, HEI = "STSong-Light", "SimHei"
NOTCHED_LINES = 6
_FACES = {
    "Times": ("Times-Roman", "Times-Bold", "Times-Italic", "Times-BoldItalic"),
    "Helvetica": ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Helvetica-BoldOblique"),
    "Courier": ("Courier", "Courier-Bold", "Courier-Oblique", "Courier-BoldOblique"),
}
_WORD = re.compile(r"[（《“]?(?:[!-~]+|\S)[，。、；：）》”]* *")  # a line may break after each


def _register_fonts() -> None:
    """ReportLab knows one face for simplified Chinese, so the other is a copy by another name."""
    song = UnicodeCIDFont(SONG)
    pdfmetrics.registerFont(song)
    face = CIDFontInfo[SONG]
    glyphs = {**face["DescendantFonts"][0], "BaseFont": f"/{HEI}"}
    CIDFontInfo[HEI] = {**face, "BaseFont": f"/{HEI}", "DescendantFonts": [glyphs]}
    hei = copy(song)
    hei.name = hei.fontName = HEI
    hei.face = copy(song.face)
    hei.face.name = HEI
    pdfmetrics.registerFont(hei)


class Type(NamedTuple):
    """How characters look."""

    family: str
    size: float
    bold: bool = False
    italic: bool = False
    color: int = 0

    @property
    def font(self) -> str:
        faces = _FACES.get(self.family)
        return faces[self.bold + 2 * self.italic] if faces else self.family

    def width(self, text: str) -> float:
        return float(pdfmetrics.stringWidth(text, self.font, self.size))


@dataclass(frozen=True)
class Look:
    """How a paragraph is set. Lengths are in ems."""

    type: Type
    pitch: float = 1.2
    align: Literal["left", "justified", "centre", "right"] = "left"
    first: float = 0  # the first line's indent; negative if it hangs
    left: float = 0
    right: float = 0
    above: float = 0
    below: float = 0
    notch: float = 0  # taken from the right of its first lines, as by a picture
    fills: bool = False  # its last line happens to reach the margin


Word = tuple[str, Type]


class Typesetter:
    """A cursor that moves down columns and over pages. Heights are measured from the top."""

    def __init__(
        self, path: Path, size: tuple[float, float], margin: float, chance: random.Random
    ) -> None:
        _register_fonts()
        self.canvas = Canvas(str(path), size, invariant=True)
        self.width, self.height = size
        self.margin = margin
        self.chance = chance
        self.hyphenates = False
        self.tall_lines = 0.0  # the share that a formula or a symbol pushes down
        self.labels: list[Label] = []
        self.pieces: dict[int, list[Piece]] = {1: []}
        self.finish_page: Callable[[], None] = lambda: None
        self.bottom = self.height - max(margin, 60)
        self.set_top(max(margin, 60))
        self.floats: list[Callable[[], None]] = []  # each waits to head a column
        self.set_columns(1)

    def set_top(self, top: float) -> None:
        """Where the text of every page starts."""
        self.y = self._top = self._page_top = top

    def set_columns(self, count: int, gutter: float = 18) -> None:
        """From here on down."""
        self.measure = (self.width - 2 * self.margin - (count - 1) * gutter) / count
        self._lefts = [self.margin + index * (self.measure + gutter) for index in range(count)]
        self.left, self._top = self._lefts[0], self.y

    def need(self, height: float) -> bool:
        """Go on to the next column unless there is this much room, and say whether it did."""
        if self.y + height <= self.bottom:
            return False
        if self.left == self._lefts[-1]:
            self.new_page()
        else:
            self.left, self.y = self._lefts[self._lefts.index(self.left) + 1], self._top
        return True

    def new_page(self) -> None:
        self.finish_page()
        self.canvas.showPage()
        self.pieces[len(self.pieces) + 1] = []
        self.left = self._lefts[0]
        self.y = self._top = self._page_top

    def save(self) -> None:
        self.finish_page()
        self.canvas.save()

    def label(self, role: Role, level: int = 0, table: int = 0) -> Label:
        self.labels.append(Label(len(self.labels), role, level, table))
        return self.labels[-1]

    def paragraph(
        self, text: str | Sequence[Word], look: Look, label: Label, marker: str = ""
    ) -> None:
        """A marker, such as a bullet, stands before a tab in the hanging indent."""
        size = look.type.size
        left, measure = look.left * size, self.measure - (look.left + look.right) * size
        first = 0 if marker else look.first * size
        spans = [(text, look.type)] if isinstance(text, str) else text
        notch = look.notch * size
        lines = self.wrap(spans, measure, first, notch)
        if fills := look.fills and len(lines) > 2:
            stop = lines.pop()[-1][0].rstrip()[-1]
            word, type = lines[-1][-1]
            lines[-1][-1] = ((word.rstrip()[:-1] or word) + stop, type)
        self.y += look.above * size * (self.y > self._top)
        for index, line in enumerate(lines):
            if self.need(look.pitch * size) and self.floats and label.role == "text":
                self.floats.pop()()
            self.y += look.pitch * size
            if self.chance.random() < self.tall_lines:
                self.y += self.chance.uniform(0.1, 0.5) * size
            x, indent = self.left + left, 0 if index else first
            if marker and not index:
                self.draw([(marker, look.type)], x + look.first * size, self.y, label)
            slack = measure - indent - width_of(line) - notch * (index < NOTCHED_LINES)
            x += indent + slack * {"centre": 0.5, "right": 1}.get(look.align, 0)
            is_spread = look.align == "justified" and (fills or index < len(lines) - 1)
            self.draw(line, x, self.y, label, slack if is_spread else 0)
        self.y += look.below * size

    def wrap(
        self, spans: Sequence[Word], measure: float, first: float = 0, notch: float = 0
    ) -> list[list[Word]]:
        lines: list[list[Word]] = [[]]
        room = measure - first - notch
        for word, type in ((word, type) for text, type in spans for word in _WORD.findall(text)):
            if lines[-1] and type.width(word.rstrip()) > room:
                cut = len(word) // 2
                if self.hyphenates and cut > 3 and type.width(word[:cut] + "-") < room:
                    lines[-1].append((word[:cut] + "-", type))
                    word = word[cut:]
                lines.append([])
                room = measure - notch * (len(lines) <= NOTCHED_LINES)
            lines[-1].append((word, type))
            room -= type.width(word)
        return lines

    def draw(
        self, words: Sequence[Word], x: float, baseline: float, label: Label, slack: float = 0
    ) -> None:
        """`slack` is shared out between the words, or between Chinese characters."""
        whole = "".join(word for word, _ in words).rstrip()
        by_word = words[0][1].family in _FACES
        extra = slack / max(whole.count(" ") if by_word else len(whole) - 1, 1)
        pen = self.canvas.beginText(x, self.height - baseline)
        (pen.setWordSpace if by_word else pen.setCharSpace)(extra)
        for type, group in groupby(words, key=lambda word: word[1]):
            pen.setFont(type.font, type.size)
            pen.setFillColor(f"#{type.color:06x}")
            pen.setTextRenderMode(2 if type.bold and not by_word else 0)
            pen.textOut("".join(word for word, _ in group))
        self.canvas.saveState()
        self.canvas.setLineWidth(0.3)
        self.canvas.drawText(pen)
        self.canvas.restoreState()
        top, right = baseline - 0.7 * words[0][1].size, x + width_of(words) + slack
        self.pieces[len(self.pieces)].append((x, top, right, baseline, label.paragraph))

    def picture(self, height: float) -> None:
        """With room for a caption under it."""
        self.need(height + 40)
        self.y += height + 8
        picture = ImageReader(Image.linear_gradient("L").resize((32, 32)))
        x, width = self.left + 0.1 * self.measure, 0.8 * self.measure
        self.canvas.drawImage(picture, x, self.height - self.y, width, height)

    def rule(self, left: float, top: float, right: float, bottom: float) -> None:
        self.canvas.setLineWidth(0.5)
        self.canvas.line(left, self.height - top, right, self.height - bottom)

    def shade(self, left: float, top: float, right: float, bottom: float, grey: float) -> None:
        self.canvas.setFillGray(grey)
        self.canvas.rect(left, self.height - bottom, right - left, bottom - top, stroke=0, fill=1)


def width_of(words: Sequence[Word]) -> float:
    last, type = words[-1]
    return sum(type.width(word) for word, type in words[:-1]) + type.width(last.rstrip())
