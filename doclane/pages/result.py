"""What the analysis of one page gives. It passes through JSON unchanged."""

from dataclasses import dataclass, field
from typing import Literal

from doclane.document import Page
from doclane.document.box import Box
from doclane.document.metadata import Mark

_NOT_PLACED = Box(0, 0, 0, 0)

BlockKind = Literal[
    "text",
    "heading",
    "list_item",
    "table",
    "figure",
    "caption",
    "formula",
    "code",
    "footnote",
    "comment",
    "header",
    "footer",
    "contents",
    "aside",
]
OUTSIDE_THE_TEXT = frozenset({"header", "footer", "footnote", "comment", "aside"})
HiddenRole = Literal["unseen", "watermark", "line_number"]
"""Why text on a page is not the document's. It is kept in the JSON and out of the Markdown."""


@dataclass(slots=True)
class GridCell:
    """A cell of a finished table, with its place, span and text."""

    row: int
    column: int
    box: Box
    text: str = ""
    rows: int = 1
    columns: int = 1
    marks: list[Mark] = field(default_factory=list)
    blocks: list["Block"] = field(default_factory=list)  # its text and tables, if it holds a table
    room: float | None = None  # ems left on its last line, if that is at the foot of the table


@dataclass(slots=True)
class Grid:
    """A table's cells. Places that no cell covers are empty."""

    cells: list[GridCell]
    header_rows: int = 1
    edges: list[float] = field(default_factory=list)  # of the columns: one more than there are
    ruled: bool = False  # the edges are drawn, and not inferred from the text


@dataclass(slots=True)
class Block:
    """A paragraph, table or figure, with what the merge needs to know of its looks."""

    kind: BlockKind
    text: str
    box: Box  # in the coordinates of the content
    bbox: Box = _NOT_PLACED  # as a viewer shows it
    marks: list[Mark] = field(default_factory=list)
    size: float = 0
    font: str = ""
    bold: bool = False  # all of it, as with italic
    italic: bool = False
    underlined: bool = False
    math: bool = False  # much of it is in a font for mathematics
    latex: bool = False  # of a formula: its text is LaTeX
    color: int = 0
    lines: int = 1
    opening: int = 0  # characters in its first line
    run_in: int = 0  # characters of a bold name that is set off from the text after it
    indent: float = 0  # ems by which its first line starts further right than the others
    room: float = 0  # ems between the end of its last line and the column's edge
    full: bool = False  # its last line reaches the column's edge, so it may go on elsewhere
    centred: bool = False
    space_above: float = 0  # to the nearest text above it
    space_below: float = 0
    label: str = ""  # of a list item or a footnote; still at the start of the text
    level: int | None = None  # of a heading, where the file gives it
    grid: Grid | None = None
    asset: str | None = None
    alt: str = ""
    confidence: float | None = None
    engine: str | None = None  # the vision model that wrote it, whose word on its kind stands
    doubt: str = ""  # what may be wrong with its structure, as a clause for the page's warning


@dataclass(slots=True)
class PageResult:
    """One analysed page: the output of page analysis, and the input of the merge."""

    page: Page
    width: float  # in the coordinates of the content
    height: float
    blocks: list[Block] = field(default_factory=list)  # in reading order
    engine: str | None = None
    hidden: dict[HiddenRole, list[Block]] = field(default_factory=dict)
    angle: float = 0  # by which a scan's print is turned on the page, in degrees clockwise
    insets: list["PageResult"] = field(default_factory=list)  # print read in the page's pictures


@dataclass(slots=True, frozen=True)
class Bookmark:
    """An entry of the file's own outline."""

    title: str
    level: int  # from 1
    page: int
