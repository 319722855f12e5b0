"""What holds inside one pair of braces, and the control words that only change that."""

from collections.abc import Callable
from dataclasses import dataclass, field

from doclane.converters.common.archive import Node
from doclane.converters.common.word.story import CellShape, RowShape, Story
from doclane.document.metadata import MarkStyle

_TOGGLES: dict[str, MarkStyle] = {
    "b": "bold",
    "i": "italic",
    "strike": "strike",
    "striked": "strike",
    "ulnone": "underline",
    **{f"ul{kind}": "underline" for kind in ("", "d", "db", "w", "th", "dash", "dashd", "wave")},
}
_SCRIPTS: dict[str, set[MarkStyle]] = {"super": {"sup"}, "sub": {"sub"}, "nosupersub": set()}
_ALIGNMENTS = ("qc", "ql", "qr", "qj")
DEFAULT_HALF_POINTS = 24
_NUMBERS = {
    "f": "font",
    "fs": "half_points",
    "uc": "fallback_length",
    "s": "style",
    "ilvl": "list_level",
    "itap": "depth",
    "cf": "ink",
    "highlight": "highlight",
    "cb": "shading",
    "chcbpat": "shading",
    "chshdng": "pattern",
    "cbpat": "paragraph_shading",
    "shading": "paragraph_pattern",
}
_EFFECTS = ("outl", "shad", "embo", "impr")  # with one, letters show whatever their colour


@dataclass(slots=True)
class RowDefinition:
    """Collects the control words that define a table row."""

    shape: RowShape = field(default_factory=RowShape)
    cell: CellShape = field(default_factory=CellShape)

    def apply(self, word: str, argument: int) -> None:
        if word == "trowd":
            self.shape, self.cell = RowShape(), CellShape()
        elif word == "cellx":
            self.cell.right = argument
            self.shape.cells.append(self.cell)
            self.cell = CellShape()
        elif word == "trleft":
            self.shape.left = argument
        self.shape.is_header |= word == "trhdr"
        self.cell.merges_up |= word == "clvmrg"
        self.cell.merges_left |= word == "clmrg"


ROW_WORDS = frozenset({"trowd", "cellx", "trleft", "trhdr", "clvmrg", "clmrg"})
FORMAT_WORDS = {*_TOGGLES, *_SCRIPTS, *_NUMBERS, *_EFFECTS} | {
    *("plain", "pard", "v", "deleted", "intbl", "outlinelevel", "ab", "ai"),
    *("hich", "loch", "dbch", "rtlch", "ltrch", *_ALIGNMENTS),
}


@dataclass(slots=True)
class Field:
    """A field whose end has not been read yet."""

    code: list[str] = field(default_factory=list)
    choices: list[list[str]] = field(default_factory=list)  # of a drop-down list
    choice: int = 0
    has_result: bool = False


@dataclass(slots=True)
class State:
    """The formatting and the destination that apply inside one pair of braces."""

    story: Story
    row: RowDefinition
    destination: str = "text"
    collected: list[str] | None = None  # where text goes instead of the story
    on_close: Callable[[], None] | None = None  # not handed down
    field: Field | None = None
    math: Node | None = None
    link: str | None = None

    marks: frozenset[MarkStyle] = frozenset()
    hidden: bool = False
    deleted: bool = False
    font: int = -1
    half_points: int = DEFAULT_HALF_POINTS
    script: str = ""  # the last word to say what kind of characters follow, such as "dbch"
    fallback_length: int = 1  # how many characters after \u are for older readers
    ink: int = 0  # these three by their number in the table of colours
    highlight: int = 0
    shading: int = 0
    pattern: int = 0
    effects: bool = False

    paragraph_shading: int = 0
    paragraph_pattern: int = 0
    style: int = 0
    centred: bool = False
    outline_level: int = 0
    list_level: int = 0
    depth: int = 0

    def apply(self, word: str, argument: int | None) -> None:
        """For one of `FORMAT_WORDS`."""
        if word in _NUMBERS:
            setattr(self, _NUMBERS[word], max(argument or 0, 0))
        elif word in _TOGGLES:
            mark = {_TOGGLES[word]}
            self.marks = (
                self.marks - mark if argument == 0 or word == "ulnone" else self.marks | mark
            )
        elif word in _SCRIPTS:
            self.marks = frozenset((self.marks - {"sup", "sub"}) | _SCRIPTS[word])
        elif word == "plain":
            self.marks, self.hidden, self.deleted, self.font = frozenset(), False, False, -1
            self.half_points, self.effects = DEFAULT_HALF_POINTS, False
            self.ink = self.highlight = self.shading = self.pattern = 0
        elif word == "pard":
            self.style = self.outline_level = self.list_level = self.depth = 0
            self.paragraph_shading = self.paragraph_pattern = 0
            self.centred = False
        elif word in _EFFECTS:
            self.effects |= argument != 0
        elif word in _ALIGNMENTS:
            self.centred = word == "qc"
        elif word == "v":
            self.hidden = argument != 0
        elif word == "deleted":
            self.deleted = argument != 0
        elif word == "intbl":
            self.depth = max(self.depth, 1)
        elif word == "outlinelevel":
            self.outline_level = (min(max(argument or 0, 0), 9) + 1) % 10
        elif word in ("ab", "ai"):
            if self.script == "dbch":  # how LibreOffice marks Chinese and Japanese
                self.apply(word[1], argument)
        else:
            self.script = word
