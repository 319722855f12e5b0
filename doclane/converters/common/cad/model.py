"""The small drawing model that DXF and DWG are both read into.

Points are rows of x, y and z, and a matrix is applied as `points @ m[:3, :3] + m[3, :3]`.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from doclane.document.elements import Span

Array = NDArray[np.float64]
Extents = tuple[float, float, float, float]  # least x and y, then greatest
Color = tuple[int, int, int]
BLACK: Color = (0, 0, 0)

# By the header's $INSUNITS. 0 says that the drawing has none.
UNITS = (
    *(None, "in", "ft", "mi", "mm", "cm", "m", "km", "µin", "mil", "yd", "Å", "nm", "µm", "dm"),
    *("dam", "hm", "Gm", "au", "ly", "pc", "us-ft", "us-in", "us-yd", "us-mi"),
)
DIMENSIONS = {"DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION"}
ROLES = {
    **dict.fromkeys(DIMENSIONS, "dimension"),
    **dict.fromkeys(("LEADER", "MLEADER", "MULTILEADER"), "leader"),
    **dict.fromkeys(("ATTRIB", "ATTDEF"), "attribute"),
    "ACAD_TABLE": "table",
    "TOLERANCE": "tolerance",
}
WITHOUT_CONTENT = {"VIEWPORT", "WIPEOUT", "LIGHT", "SUN", "SEQEND"}
PAPER_UNITS = {0: "in", 1: "mm"}


class Origin(NamedTuple):
    """The entity that an item comes from. Placing it fills in what it takes from its block."""

    entity: str
    handle: str
    layer: str
    color: Color | Literal["layer", "block"] = "layer"
    hidden: bool = False
    block: str | None = None
    role: str | None = None  # "attribute", "dimension", "leader", "table" or "tolerance"


@dataclass(slots=True)
class CadShape:
    """The parts of an outline, a fill or a solid are closed rings; inner rings are holes."""

    origin: Origin
    kind: Literal["point", "line", "outline", "fill", "solid"]
    parts: list[Array]


@dataclass(slots=True)
class CadText:
    """A text or an attribute of a drawing, with its place and direction."""

    origin: Origin
    text: str
    frame: Array  # its anchor, then a step of one text height along and one up
    lines: list[str]  # as wrapped on the sheet
    box: Extents  # in those steps from the anchor; estimated, as the fonts are not in the file
    tag: str | None = None

    @property
    def height(self) -> float:
        return float(np.hypot(*self.frame[2, :2]))

    def at(self, along: float, up: float) -> tuple[float, float]:
        (x, y, _), (ax, ay, _), (ux, uy, _) = self.frame.tolist()
        return x + along * ax + up * ux, y + along * ay + up * uy

    def extents(self) -> Extents:
        left, bottom, right, top = self.box
        xs, ys = zip(*(self.at(x, y) for x in (left, right) for y in (bottom, top)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)


class Boundary(NamedTuple):
    """What a block is clipped to, in its own coordinates."""

    ring: Array
    is_inverted: bool = False  # the block shows outside it


@dataclass(slots=True)
class Insert:
    """A block reference, or any other entity that is made of items."""

    origin: Origin
    content: "str | list[Item]"  # a key of `Cad.blocks`, or its own items
    matrix: Array = field(default_factory=lambda: np.eye(4))
    attributes: list[CadText] = field(default_factory=list)  # beside the insert, not inside it
    grid: tuple[int, int] = (1, 1)  # columns and rows of copies
    steps: Array = field(default_factory=lambda: np.zeros((2, 3)))  # to the next column and row
    boundary: Boundary | None = None


Item = CadShape | CadText | Insert


class Viewport(NamedTuple):
    """A window on a paper layout that shows part of the model."""

    window: Extents  # on the paper
    matrix: Array  # from the model to the paper
    frozen: frozenset[str]


@dataclass(slots=True)
class Layout:
    """The model space or a paper layout, with its blocks not yet unfolded."""

    name: str
    items: list[Item]
    units: str | None
    is_model: bool = False
    viewports: list[Viewport] = field(default_factory=list)


class Layer(NamedTuple):
    """A layer's colour, and whether it is shown."""

    color: Color = BLACK
    off: bool = False
    frozen: bool = False


class Ground(NamedTuple):
    """Where the model lies on a map."""

    matrix: Array  # from the model to the map
    epsg: int | None


@dataclass(slots=True)
class Cad:
    """A whole drawing, as the DXF and DWG readers give it."""

    layouts: list[Layout] = field(default_factory=list)
    blocks: dict[str, list[Item]] = field(default_factory=dict)
    layers: dict[str, Layer] = field(default_factory=dict)  # by lower-case name
    ground: Ground | None = None
    unread: Counter[str] = field(default_factory=Counter)  # entities by type
    rough: Counter[str] = field(default_factory=Counter)  # those whose shape is known in part
    external: set[str] = field(default_factory=set)  # other files that it refers to
    measured: int = 0  # dimensions that were saved without their text
    unclipped: int = 0  # inserts whose boundary could not be read


@dataclass(slots=True)
class CadSheet:
    """A layout with its blocks unfolded."""

    layout: Layout
    shapes: list[CadShape] = field(default_factory=list)
    texts: list[CadText] = field(default_factory=list)


@dataclass(slots=True)
class CadTable:
    """A table found among the lines and texts of a sheet."""

    extents: Extents
    rows: list[list[str]]
    spans: list[Span]
    cells: dict[tuple[int, int], Extents]  # of those with text
    texts: list[CadText]
    has_header: bool = True
    is_doubtful: bool = False  # its texts may be labels that only line up

    @property
    def text_height(self) -> float:
        return float(np.median([text.height for text in self.texts]))


def transform(points: Array, matrix: Array) -> Array:
    return points @ matrix[:3, :3] + matrix[3, :3]


def translation(offset: Array | tuple[float, float, float]) -> Array:
    matrix = np.eye(4)
    matrix[3, :3] = offset
    return matrix


def turn(radians: float, scale: float = 1.0) -> Array:
    cos, sin = scale * np.cos(radians), scale * np.sin(radians)
    matrix = np.eye(4)
    matrix[:2, :2] = [[cos, sin], [-sin, cos]]
    return matrix


def bounds(sheet: CadSheet) -> Array:
    """The extents of each visible shape and then of each visible text, one to a row."""
    shapes = [shape for shape in sheet.shapes if not shape.origin.hidden]
    texts = np.array([t.extents() for t in sheet.texts if not t.origin.hidden]).reshape(-1, 4)
    if not shapes:
        return texts
    points = np.concatenate([part for shape in shapes for part in shape.parts])[:, :2]
    starts = np.cumsum([0, *(sum(map(len, shape.parts)) for shape in shapes[:-1])])
    corners = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    return np.vstack([np.hstack(corners), texts])


def union(boxes: Array) -> Extents:
    left, bottom = boxes[:, :2].min(axis=0).tolist()
    right, top = boxes[:, 2:].max(axis=0).tolist()
    return left, bottom, right, top


def unit_name(code: int | None) -> str | None:
    return UNITS[code] if code and 0 < code < len(UNITS) else None
