"""What page analysis is given: positioned text, rules, shapes and pictures.

Coordinates have their origin at the top left of the page, turned so that most text is upright.
Lengths are points, or near enough (a page is some 600 to 850 long): a reader of pixels scales
them, and `PageContent.to_page` takes the boxes back.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doclane.document import Page
from doclane.document.box import Box
from doclane.pages.result import Grid, HiddenRole

Face = Literal["upright", "italic", "script", "fraktur", "double-struck", "sans-serif", "monospace"]


class Style(NamedTuple):
    """The font, weight, slant and colour of a run."""

    font: str = ""  # empty if unknown; sizes are then taken as estimates
    bold: bool = False
    italic: bool = False
    mono: bool = False
    math: bool = False
    color: int = 0  # 0xRRGGBB


class Typeset(NamedTuple):
    """What is known of a run that is a whole formula, read from its glyphs."""

    latex: str | None  # None if the reading is unsure
    ink: Box  # which may reach far over and under its line
    relation: tuple[float, int] | None = None  # the first: its left edge, and its index in `latex`
    plain: tuple[tuple[str, int], ...] = ()
    """Its text in pieces that are raised (-1), level (0) or lowered (1), if that says it all."""


@dataclass(slots=True)
class Run:
    """Text in one style on one baseline with no wide gap in it: a word, a phrase or a line.

    The text is in logical order. A space at its end says that a word ends there.
    """

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float  # of the type: a little under the height of a line's box
    style: Style = field(default=Style())
    starts: Sequence[float] | None = None  # each character's left edge; estimated if missing
    sideways: bool = False  # it does not run from left to right, like the label of an axis
    link: str | None = None
    heading_level: int | None = None  # if the file itself tags it as a heading
    confidence: float | None = None  # from 0 to 1, if a model read it
    typeset: Typeset | None = None
    struck: bool = False
    added: bool = False  # to the printed page: an entry in a form, or a drawn mark


SketchKind = Literal["tick", "cross", "box", "ring", "stroke"]
Ink = Literal["none", "dark", "coloured"]


class Sketch(NamedTuple):
    """A small path that may be a mark or a part of one. It is among the shapes or rules too."""

    kind: SketchKind
    box: Box
    ink: Ink = "none"  # that it is filled with


class Picture(NamedTuple):
    """A bitmap on the page, with the alternative text that the file gives it."""

    box: Box
    alt: str = ""


HintKind = Literal["title", "table", "figure", "formula", "caption", "footnote", "header", "footer"]


class Hint(NamedTuple):
    """A region that a layout model found. "title" stands for any heading."""

    kind: HintKind
    box: Box
    grid: Grid | None = None
    """A table as a table model read it. If no cell has text, cells are filled by their boxes."""


@dataclass(slots=True)
class PageContent:
    """All that a reader found on one page: the input of page analysis."""

    page: Page  # as the document will list it
    width: float  # in the coordinates of the content
    height: float
    runs: list[Run] = field(default_factory=list)
    hidden: dict[HiddenRole, list[Run]] = field(default_factory=dict)  # none of them is in `runs`
    rules: list[Box] = field(default_factory=list)  # horizontal or vertical, of no thickness
    fills: list[Box] = field(default_factory=list)  # shaded rectangles
    shapes: list[Box] = field(default_factory=list)  # curves and slanted lines
    sketches: list[Sketch] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    ordered: bool = False  # the runs come in the order in which the author's program wrote them
    engine: str | None = None  # the model that read the text
    to_page: Callable[[Box], Box] | None = None
    """Takes a box to the page as a viewer shows it, in the page's unit, if that differs."""
    save_picture: Callable[[Box], str | None] | None = None
    """Keeps a part of the page, given as a viewer shows it, as an asset. Returns its path."""
