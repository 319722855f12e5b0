"""The parts of a formula, and the sheet on which they are looked up by place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.content import Face

AXIS = 0.26  # ems from the baseline up to the middle of a minus sign
LEVEL = 0.125  # ems by which the axes of atoms on one line may differ
SMALLER = 0.9  # of the size of its base, for a script or a limit
_BAND = 6  # points


class Glyph(NamedTuple):
    """A sign, or a number, word or phrase in one font, as a reader gives it."""

    text: str
    box: Box  # as high as its ink, and as wide as it is set
    baseline: float
    size: float
    places: range  # of its characters, in the order in which they were drawn
    face: Face
    bold: bool
    math: bool  # its font is one for mathematics


class Kind(Enum):
    """The part that an atom plays."""

    VARIABLE = auto()
    NUMBER = auto()
    SYMBOL = auto()  # any other operand, such as ∞
    WORD = auto()
    FUNCTION = auto()
    OPERATOR = auto()
    RELATION = auto()
    LARGE = auto()  # an operator such as ∑
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()  # | or ‖, which may open or close
    PUNCTUATION = auto()
    ACCENT = auto()
    RADICAL = auto()
    PIECE = auto()  # of a tall sign
    GROUP = auto()  # a fraction, a root, or what tall brackets hold


@dataclass(slots=True, eq=False)
class Atom:
    """A glyph, or several that were built into one thing."""

    kind: Kind
    text: str  # its characters, in reading order
    latex: str
    left: float
    top: float
    right: float
    bottom: float
    axis: float  # compared in place of baselines, since large signs hang from theirs
    size: float
    places: list[int]
    face: Face = "upright"
    bold: bool = False
    math: bool = False  # some of it is in a font for mathematics
    has_variable: bool = False
    built: bool = False  # it has parts over one another, which plain text cannot show
    tall: bool = False  # a bracket that was stretched
    sure: bool = True  # `latex` says all that is printed
    drawn: Sequence[Box] = ()  # the rules and shapes that are part of it
    scripts: list["Atom"] = field(default_factory=list)  # until they are written into `latex`

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)

    def is_level_with(self, axis: float) -> bool:
        return abs(self.axis - axis) < LEVEL * self.size


def combine(parts: Sequence[Atom], like: Atom, text: str, latex: str) -> Atom:
    """One atom for all the parts, of the kind, axis and size of `like`."""
    return Atom(
        like.kind,
        text,
        latex,
        min([part.left for part in parts]),
        min([part.top for part in parts]),
        max([part.right for part in parts]),
        max([part.bottom for part in parts]),
        like.axis,
        like.size,
        [place for part in parts for place in part.places],
        like.face,
        like.bold,
        math=any(part.math for part in parts),
        has_variable=any(part.has_variable for part in parts),
        built=any(part.built for part in parts),
        sure=all(part.sure for part in parts),
        drawn=[box for part in parts for box in part.drawn],
    )


def group(parts: Sequence[Atom], like: Atom, text: str, latex: str) -> Atom:
    atom = combine(parts, like, text, latex)
    atom.kind, atom.built = Kind.GROUP, True
    return atom


def drawing(box: Box, size: float, kind: Kind = Kind.SYMBOL, text: str = "") -> Atom:
    """A rule or a shape as a part of a formula."""
    return Atom(kind, text, text, *box, box.centre[1], size, [], drawn=[box])


def middle_of(atoms: Sequence[Atom]) -> float:
    return (min([atom.left for atom in atoms]) + max([atom.right for atom in atoms])) / 2


class Sheet:
    """The atoms of a page that nothing has yet been built from."""

    def __init__(self, atoms: Iterable[Atom]) -> None:
        self._bands: dict[int, list[Atom]] = defaultdict(list)
        for atom in atoms:
            self.add(atom)

    def __contains__(self, atom: Atom) -> bool:
        return atom in self._bands[int(atom.axis // _BAND)]

    def atoms(self) -> list[Atom]:
        return [atom for band in self._bands.values() for atom in band]

    def add(self, atom: Atom) -> None:
        self._bands[int(atom.axis // _BAND)].append(atom)

    def replace(self, parts: Iterable[Atom], whole: Atom) -> None:
        for part in parts:
            self._bands[int(part.axis // _BAND)].remove(part)
        self.add(whole)

    def near(self, left: float, top: float, right: float, bottom: float) -> list[Atom]:
        """The atoms that reach between `left` and `right`, with their axes between the others."""
        return [
            atom
            for band in range(int(top // _BAND), int(bottom // _BAND) + 1)
            for atom in self._bands.get(band, ())
            if atom.right > left and atom.left < right and top <= atom.axis <= bottom
        ]

    def inside(self, left: float, top: float, right: float, bottom: float) -> list[Atom]:
        return [atom for atom in self.near(left, top, right, bottom) if left < atom.middle < right]

    def size_beside(self, atom: Atom) -> float:
        """The size of the type round a large sign, whose own font may have any size."""
        reach = 2 * atom.size
        beside = self.near(atom.left - reach, atom.top, atom.right + reach, atom.bottom)
        if atom.kind is Kind.LARGE:  # and not its limits, nor the parts of a fraction
            beside = [other for other in beside if abs(other.axis - atom.axis) < 0.2 * atom.size]
        sizes = [other.size for other in beside if other.kind in _PLAIN]
        return max(sizes, default=atom.size)


_PLAIN = (Kind.VARIABLE, Kind.NUMBER, Kind.WORD, Kind.FUNCTION, Kind.RELATION, Kind.OPERATOR)
