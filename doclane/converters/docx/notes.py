"""Footnotes, endnotes and comments. Only those that the visible text refers to are read."""

from collections.abc import Callable, Iterator

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.fitting import joined
from doclane.converters.common.numerals import numeral
from doclane.converters.common.ooxml.markup import W, child, integer
from doclane.converters.common.ooxml.part import Part
from doclane.converters.docx.markup import value
from doclane.document.elements import Comment, Element, Footnote, Image
from doclane.document.metadata import NoteMetadata

ReadStory = Callable[[Part, Node], list[Element]]

MAX_ANCHOR = 500  # characters of the text that a comment is about
COMMENT_MARKS = (W + "commentRangeStart", W + "commentRangeEnd", W + "commentReference")
_DEFAULT_FORMATS = {"footnote": "decimal", "endnote": "lowerRoman"}


class Notes:
    """Numbers run on through the document, even where Word restarts them on each page."""

    def __init__(self, main: Part, settings: Node | None) -> None:
        self._main = main
        self._sources = (child(main.root, W + "body", W + "sectPr"), settings)
        self._labels: dict[str, dict[str, str]] = {kind: {} for kind in _DEFAULT_FORMATS}
        self._counts = dict.fromkeys(_DEFAULT_FORMATS, 0)
        self._taken: set[str] = set()

    def refer(self, kind: str, id: str, custom_mark: str = "") -> str:
        """The label of a note, which no other note has."""
        labels = self._labels[kind]
        if id not in labels:
            label = custom_mark or self._next_number(kind)
            while label in self._taken:
                label += f"{kind[0]}{len(self._taken)}"
            self._taken.add(label)
            labels[id] = label
        return labels[id]

    def read(self, read_story: ReadStory) -> Iterator[Element]:
        for kind, labels in self._labels.items():
            part = self._main.related(kind + "s") if labels else None
            nodes = {node.get(W + "id"): node for node in part.root} if part else {}
            for id, label in list(labels.items()):
                if part and id in nodes:
                    blocks = read_story(part, nodes[id])
                    text, metadata = _note(blocks, NoteMetadata(label=label))
                    if kind == "endnote":
                        metadata["role"] = kind
                    yield Footnote(text=text, metadata=metadata)
                    yield from (block for block in blocks if isinstance(block, Image))
                else:
                    message = f"The text of {kind} {label} is missing from the file."
                    self._main.conversion.warn("unreadable_part", message)

    def _next_number(self, kind: str) -> str:
        def setting(name: str) -> str | None:
            return next(filter(None, (value(s, kind + "Pr", name) for s in self._sources)), None)

        number = integer(setting("numStart"), 1) + self._counts[kind]
        self._counts[kind] += 1
        # Markdown's labels take letters and digits, so ① and † become digits.
        label = numeral(number, setting("numFmt") or _DEFAULT_FORMATS[kind])
        return label if label.isascii() and label.isalnum() else str(number)


class Comments:
    """Tracks the text that each comment is about, and gives the comment once that ends."""

    def __init__(self, main: Part) -> None:
        self._part = main.related("comments")
        self._nodes = {n.get(W + "id", ""): n for n in self._part.root} if self._part else {}
        self._anchors: dict[str, str] = {}
        self.open: set[str] = set()  # those whose range the reader is in
        self.due: list[str] = []

    def mark(self, node: Node) -> None:
        id = node.get(W + "id", "")
        if node.tag == W + "commentRangeStart":
            self.open.add(id)
        else:  # some programs write a range without a reference
            self.open.discard(id)
            self.due.append(id)

    def add_text(self, text: str) -> None:
        for id in list(self.open):
            self._anchors[id] = self._anchors.get(id, "") + text
            if len(self._anchors[id]) >= MAX_ANCHOR:
                self.open.remove(id)

    def read_due(self, read_story: ReadStory) -> Iterator[Element]:
        """Those referred to since the last call."""
        due, self.due = self.due, []
        for id in due:
            node = self._nodes.pop(id, None)
            if node is None or self._part is None:
                continue
            metadata = NoteMetadata()
            if author := node.get(W + "author"):
                metadata["author"] = author
            if anchor := self._anchors.get(id, "").strip():
                metadata["anchor"] = anchor[:MAX_ANCHOR]
            blocks = read_story(self._part, node)
            text, metadata = _note(blocks, metadata)
            if text:
                yield Comment(text=text, metadata=metadata)
            yield from (block for block in blocks if isinstance(block, Image))


def _note(blocks: list[Element], metadata: NoteMetadata) -> tuple[str, NoteMetadata]:
    text, marks = joined(blocks)
    if marks:
        metadata["marks"] = marks
    return text, metadata
