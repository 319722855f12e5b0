"""New text as words, between which a line may break, and words as rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.inline import Atom, InlineStyle, Piece
from doclane.operations.translate.pdf.typefaces import Typeface, Typefaces

# The rules of GB/T 15834 and JIS X 4051, which agree on these.
NEVER_FIRST = frozenset(
    "，。、；：！？）】》〉」』〕］｝”’…—·％‰℃～ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.;:!?)]}%/"
)
NEVER_LAST = frozenset("（【《〈「『〔［｛“‘￥([{$£€¥")
BREAK_AFTER = frozenset("-–—/")
ATOM = "\ufffc"
ATOM_SPACE = 0.15  # ems between a formula and Chinese
SHORTEST_HALF = 3  # letters before a break at a hyphen or a slash


class Letter(NamedTuple):
    """A character of new text, with its font, style and size."""

    character: str
    face: Typeface
    style: InlineStyle
    width: float  # like every length here: in points, at full size
    above: float
    below: float
    squeeze: float = 1  # its width as a share of the font's own


@dataclass(slots=True)
class Word:
    """Letters and atoms that stay together on one row."""

    parts: list[Letter | Atom] = field(default_factory=list)
    width: float = 0
    above: float = 0
    below: float = 0
    space: Letter | None = None  # after it, unless the line ends there
    gap: float = 0  # the width of that space
    stretches: bool = True  # False where a line may break but no space may open, as at a hyphen

    def add(self, part: Letter | Atom) -> None:
        self.parts.append(part)
        if isinstance(part, Atom):
            left, top, right, bottom = part.box
            width, above, below = right - left, part.baseline - top, bottom - part.baseline
        else:
            width, above, below = part.width, part.above, part.below
        self.width += width
        self.above, self.below = max(self.above, above), max(self.below, below)


@dataclass(slots=True)
class Row:
    """Words on one line, between `left` and `right`, in the page's points."""

    words: Sequence[Word]
    left: float
    right: float
    width: float
    above: float
    below: float
    scale: float
    baseline: float = 0
    stretch: float = 0  # added between words, to justify

    @property
    def joints(self) -> int:
        return sum(word.stretches for word in self.words[:-1])

    @property
    def box(self) -> Box:
        right = self.left + self.width + self.stretch * self.joints
        return Box(self.left, self.baseline - self.above, right, self.baseline + self.below)

    @property
    def boxes(self) -> list[Box]:
        """Closer than `box`, where a tall formula stands in the row."""
        if not any(isinstance(part, Atom) for word in self.words for part in word.parts):
            return [self.box]
        boxes, x, y, scale = [], self.left, self.baseline, self.scale
        for word in self.words:
            boxes.append(
                Box(x, y - word.above * scale, x + word.width * scale, y + word.below * scale)
            )
            x += (word.width + word.gap) * scale + self.stretch * word.stretches
        return boxes


def words_of(pieces: Sequence[Piece], faces: Typefaces, size: float, serif: bool) -> list[Word]:
    words = [Word()]
    last = ""
    for piece in pieces:
        for character in ATOM if isinstance(piece, Atom) else piece.text:
            word = words[-1]
            part: Letter | Atom
            if isinstance(piece, Atom):
                part = piece
            else:
                style = piece.style
                face, advance, above, below = faces.choose(
                    character, serif, style.bold, style.italic
                )
                part = Letter(character, face, style, advance * size, above * size, below * size)
            if isinstance(part, Letter) and character == " ":
                word.space, word.gap = (part, part.width) if word.parts else (None, 0)
                continue
            if word.space or _may_break(last, character, len(word.parts), part):
                if (
                    not word.space
                    and ATOM in (last, character)
                    and (last + character).strip(ATOM).isalpha()
                ):
                    word.gap = ATOM_SPACE * size
                word.stretches = bool(word.space) or last not in BREAK_AFTER
                words.append(word := Word())
            word.add(part)
            last = character
    return [word for word in words if word.parts]


def _may_break(last: str, character: str, length: int, part: Letter | Atom) -> bool:
    if not length or character in NEVER_FIRST or last in NEVER_LAST:
        return False
    if isinstance(part, Atom) and part.box.bottom < part.baseline:
        return False  # a note's mark stays with its word
    if is_cjk(last) or is_cjk(character) or last == character == ATOM:
        return True
    return last in BREAK_AFTER and length > SHORTEST_HALF and not character.isdigit()


def total_width(words: Sequence[Word]) -> float:
    return sum(word.width + word.gap for word in words)


def break_rows(
    words: Sequence[Word], scale: float, span: Callable[[int], tuple[float, float]]
) -> list[Row] | None:
    """`span` gives each row's left and right. None if a word is wider than its row."""
    rows: list[Row] = []
    start = 0
    while start < len(words):
        left, right = span(len(rows))
        room = (right - left) / scale + 0.01
        end, width, gap = start, 0.0, 0.0
        while end < len(words) and width + gap + words[end].width <= room:
            width, gap, end = width + gap + words[end].width, words[end].gap, end + 1
        if end == start:
            return None
        taken = words[start:end]
        above, below = max(w.above for w in taken), max(w.below for w in taken)
        rows.append(Row(taken, left, right, width * scale, above * scale, below * scale, scale))
        start = end
    return rows


def condensed(words: Sequence[Word], squeeze: float) -> list[Word]:
    """In narrower letters. Atoms keep their shape."""

    def narrow(letter: Letter) -> Letter:
        return letter._replace(width=letter.width * squeeze, squeeze=squeeze)

    made = []
    for word in words:
        space = word.space and narrow(word.space)
        made.append(Word(space=space, gap=word.gap * squeeze, stretches=word.stretches))
        for part in word.parts:
            made[-1].add(narrow(part) if isinstance(part, Letter) else part)
    return made


def cut_long_words(words: Sequence[Word], widest: float) -> list[Word]:
    """The last resort for a word or an address that no line can hold."""
    cut: list[Word] = []
    for word in words:
        if word.width <= widest:
            cut.append(word)
            continue
        cut.append(Word())
        for part in word.parts:
            width = part.width if isinstance(part, Letter) else part.box.width
            if cut[-1].parts and cut[-1].width + width > widest:
                cut.append(Word())
            cut[-1].add(part)
        cut[-1].space, cut[-1].gap = word.space, word.gap
    return cut
