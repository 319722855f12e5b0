"""What a page's content draws, with the way back to the operators that draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pikepdf

from doclane.document.box import Box
from doclane.engines.pdfium.frame import Matrix, PdfRect
from doclane.operations.translate.pdf.source_fonts import SourceFont

# How far ink reaches above and below the baseline, in ems.
LATIN_EXTENT = (0.73, 0.21)
CJK_EXTENT = (0.85, 0.11)
FIRST_CJK = "\u2e80"


class Link(NamedTuple):
    """Identifies an annotation that follows its words: a link, or a mark such as a highlight."""

    page: int
    position: int  # among the page's annotations


@dataclass(frozen=True, slots=True)
class Paint:
    """A fill colour, kept as the source gives it, so that it comes out the same."""

    operator: str = "g"
    values: tuple[float, ...] = (0.0,)
    space: Any = field(default=None, compare=False)  # the colour space of `scn`
    alpha: float = 1.0


class Formula(NamedTuple):
    """A formula as page analysis found it, in the frame of its glyphs."""

    ink: Box  # with its bars and drawn signs
    baseline: float
    size: float


@dataclass(slots=True, eq=False)
class Glyph:
    """Its place is in the frame where it stands upright: `turns` quarter turns of the page."""

    text: str
    code: bytes
    font: SourceFont
    paint: Paint
    matrix: Matrix  # from a font of size 1 to that frame
    skip: float  # the TJ number that moves on as far as it does
    turns: int | None  # None if it is slanted, mirrored or written downwards
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    after_space: bool
    visible: bool
    math: bool = False  # it is in a font of signs, or in a formula
    formula: Formula | None = None
    ink: Box | None = None  # measured, where the usual extent cannot be trusted
    links: tuple[Link, ...] = ()
    shade: Paint | None = None  # of a box behind it that ends with the words
    anchor: "Glyph | None" = None  # for a part of an inline formula, the letter beside it
    underlined: bool = False
    struck: bool = False
    is_cut_off: bool = False  # by a clip or a box over it, and so not visible
    erased: bool = False
    twins: tuple["Glyph", ...] = ()  # the same again, drawn for boldness

    @property
    def box(self) -> Box:
        if self.ink:
            return self.ink
        above, below = CJK_EXTENT if self.text >= FIRST_CJK else LATIN_EXTENT
        size, baseline = self.size, self.baseline
        return Box(self.left, baseline - above * size, self.right, baseline + below * size)

    @property
    def centre(self) -> tuple[float, float]:
        if self.ink:
            return self.ink.centre
        return (self.left + self.right) / 2, self.baseline - 0.3 * self.size


class Path(NamedTuple):
    """How to draw a path again."""

    steps: list[Any]
    operator: str
    matrix: Matrix
    line_width: float


@dataclass(slots=True, eq=False)
class Bar:
    """A thin straight stroke or a small path, which may be an underline or part of a formula."""

    box: PdfRect
    paint: Paint
    path: Path | None = None  # unless it is straight
    erased: bool = False


class Bitmap(NamedTuple):
    width: int
    height: int
    deflated: bytes


@dataclass(slots=True)
class Cover:
    """A patch of paper that hides the print of a scan."""

    box: Box
    paper: Bitmap  # RGB, and coarse
    mask: Bitmap  # grey; white where it covers
    layer: Sequence[Glyph] = ()  # the text that the file has for that print
    is_crossed: bool = False  # by much ink that stays, such as a watermark's or a neighbour's
    is_bent: bool = False
    hides_mark: bool = False  # what was taken for a watermark, and may be something else


@dataclass(slots=True, eq=False)
class Content:
    """A page's content, or one use of a form XObject. What it draws is listed by operation."""

    owner: pikepdf.Object
    resources: pikepdf.Object
    shown: dict[int, list[Glyph | float]] = field(default_factory=dict)
    bars: dict[int, Bar] = field(default_factory=dict)
    forms: dict[int, "Content"] = field(default_factory=dict)
    # Asking pikepdf for an operator is slow, and vector art has tens of thousands.
    operators: list[str] = field(default_factory=list)


class Drawn(NamedTuple):
    """The glyphs and bars of one page, and the content that draws them."""

    content: Content
    glyphs: list[Glyph]  # without spaces
    bars: list[Bar]
