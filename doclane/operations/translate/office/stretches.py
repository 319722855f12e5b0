"""What the paragraphs of documents, slides and cells have in common."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.operations.translate.markup import Marked, Text

MONOSPACE = re.compile(r"courier|consol|mono\b|menlo|monaco|\bcode\b|verbatim|^source ?code", re.I)
SYMBOL_FONT = re.compile(r"symbol$|dings", re.IGNORECASE)
_BREAK = re.compile(r"([\t\r\n]+)")


@dataclass(frozen=True, slots=True)
class RunStyle:
    """Runs that look the same are one style, however an editor happened to split them."""

    look: Hashable
    properties: Node | None = field(compare=False)
    wrappers: tuple[Node, ...] = ()  # the link or tracked insertion that it stands in
    origin: Node | None = field(default=None, compare=False)  # the node that held the text


@dataclass(slots=True, eq=False)
class Kept:
    """Nodes that move with their sentence: a picture, a formula, a field, a note's mark."""

    nodes: list[Node]
    wrappers: tuple[Node, ...] = ()
    unseen: bool = False  # such as the ends of a bookmark, which must stay in their order


Piece = Text[RunStyle] | Kept


@dataclass(slots=True, eq=False)
class Stretch:
    """A paragraph's text between tabs and line breaks."""

    pieces: list[Piece]
    marked: Marked[RunStyle, Kept] | None = None
    changed: bool = False
    _head: list[Piece] = field(default_factory=list)
    _tail: list[Piece] = field(default_factory=list)

    def __post_init__(self) -> None:
        body = _grouped(self.pieces)
        if not any(isinstance(piece, Text) and piece.text.strip() for piece in body):
            return
        # The fewer markers an engine is given, the fewer it can lose.
        while _is_margin(body[0]):
            self._head.append(body.pop(0))
        while _is_margin(body[-1]):
            self._tail.insert(0, body.pop())
        if isinstance(first := body[0], Text) and (lead := _leading_space(first.text)):
            self._head.append(Text(lead, first.style))
        if isinstance(last := body[-1], Text) and (trail := _leading_space(last.text[::-1])):
            self._tail.insert(0, Text(trail[::-1], last.style))
        self.pieces = body
        self.marked = Marked(body)

    def replace(self, translation: str) -> None:
        assert self.marked
        in_order = iter([p for p in self.pieces if isinstance(p, Kept) and p.unseen])
        restored = self.marked.restore(translation)
        self.pieces = [next(in_order) if isinstance(p, Kept) and p.unseen else p for p in restored]
        self.changed = True

    def settle(self) -> None:
        """It is in the target language as it stands."""
        self.pieces, self._head, self._tail = self.whole, [], []
        self.marked, self.changed = None, True

    @property
    def whole(self) -> list[Piece]:
        pieces = list(self.pieces)
        if self.marked and not self.changed:  # its outer spaces are in the head and the tail
            if isinstance(first := pieces[0], Text):
                pieces[0] = Text(first.text.lstrip(), first.style)
            if isinstance(last := pieces[-1], Text):
                pieces[-1] = Text(last.text.rstrip(), last.style)
        return [*self._head, *pieces, *self._tail]


@dataclass(slots=True)
class OfficeParagraph:
    """A paragraph whose text can be read and replaced."""

    stretches: list[Stretch]
    write: Callable[[Sequence[Piece], str], None]  # takes the new pieces and their language

    @property
    def changed(self) -> bool:
        return any(stretch.changed for stretch in self.stretches)

    @property
    def pieces(self) -> list[Piece]:
        return [piece for stretch in self.stretches for piece in stretch.whole]

    @property
    def text(self) -> str:
        return _text_of(self.pieces)


PLAIN = RunStyle((), None)


def plain_paragraph(text: str, write: Callable[[str], object] = len) -> OfficeParagraph:
    """Text without styles, such as an attribute's. `write` takes its translation."""
    return OfficeParagraph(by_lines([Text(text, PLAIN)]), lambda made, _: _give(made, write))


def node_paragraph(node: Node) -> OfficeParagraph:
    return plain_paragraph(node.text or "", partial(setattr, node, "text"))


def by_lines(texts: Iterable[Text[RunStyle]]) -> list[Stretch]:
    """For text whose line breaks and tabs are characters."""
    stretches: list[list[Piece]] = [[]]
    for text in texts:
        for at, part in enumerate(_BREAK.split(text.text)):
            if at % 2:
                stretches += [[Text(part, text.style)], []]
            elif part:
                stretches[-1].append(Text(part, text.style))
    return [Stretch(pieces) for pieces in stretches]


def _give(pieces: Sequence[Piece], write: Callable[[str], object]) -> None:
    write(_text_of(pieces))


def _text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces if isinstance(piece, Text))


def _leading_space(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _is_margin(piece: Piece) -> bool:
    return piece.unseen if isinstance(piece, Kept) else not piece.text.strip()


def _grouped(pieces: Iterable[Piece]) -> list[Piece]:
    grouped: list[Piece] = []
    for piece in pieces:
        last = grouped[-1] if grouped else None
        if (
            isinstance(piece, Kept)
            and isinstance(last, Kept)
            and (last.wrappers, last.unseen) == (piece.wrappers, piece.unseen)
        ):
            grouped[-1] = Kept(last.nodes + piece.nodes, piece.wrappers, piece.unseen)
        else:
            grouped.append(piece)
    return grouped


def sibling_tag(node: Node, name: str) -> str:
    """In the node's own namespace, which differs in Strict files."""
    return f"{{{etree.QName(node).namespace}}}{name}"


def described(node: Node) -> Hashable:
    return str(node.tag), tuple(sorted(node.attrib.items())), tuple(map(described, node))
