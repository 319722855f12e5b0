"""A document's blocks as the outline sees them, and those of them that may be headings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.outline.contents import mark_listed
from doclane.outline.entries import Entry, Look, sequences_of
from doclane.outline.numbering import without_number
from doclane.pages.headings.features import Columns, heading_features
from doclane.pages.headings.looks import Body
from doclane.pages.patterns import length_in_letters
from doclane.pages.result import Block, PageResult

MAX_LETTERS = 180
MAX_LINES = 4
MAX_CONTENTS_INDENT = 8  # ems; an entry further in is in another column

_OUTSIDE_THE_TEXT = frozenset({"header", "footer", "footnote", "comment", "aside"})
_WORDED = frozenset({"text", "list_item", "heading"})


class Candidates:
    """The blocks of the text in reading order, each with its page and its entry."""

    def __init__(self, pages: Sequence[PageResult]) -> None:
        self.placed = text_of(pages)
        self.entries = [entry_of(block) for _, block in self.placed]
        labels = {id(block) for page in pages for block in _labels_in_a_row(page)}
        self.chosen = [
            index
            for index, (_, block) in enumerate(self.placed)
            if may_be_heading(block) and id(block) not in labels
        ]
        self.sequences = sequences_of(self.entries)
        mark_listed([self.entries[index] for index in self.chosen], contents_of(pages))

    def features(self, body: Body) -> Columns:
        """Of the chosen, of which there must be one."""
        return heading_features(self.placed, self.entries, self.sequences, self.chosen, body)


def text_of(pages: Sequence[PageResult]) -> list[tuple[PageResult, Block]]:
    return [(page, b) for page in pages for b in page.blocks if b.kind not in _OUTSIDE_THE_TEXT]


def entry_of(block: Block) -> Entry:
    text = block.text if block.kind in _WORDED else ""
    capitals = text.isupper() and length_in_letters(text) == len(text)
    look = Look(
        block.size, block.bold, block.italic, capitals, block.centred, block.font, block.color
    )
    return Entry(text, look, block.level or 0)


def may_be_heading(block: Block) -> bool:
    if block.kind not in _WORDED or block.lines > MAX_LINES or len(block.text) > MAX_LETTERS:
        return False
    name = without_number(block.text) or block.text
    if block.math and name == block.text:
        return False
    is_wording = sum(map(str.isalpha, name)) >= max(2, 0.3 * len(name))
    return is_wording and length_in_letters(block.text) <= MAX_LETTERS


def _labels_in_a_row(page: PageResult) -> Iterator[Block]:
    """Three on one line, as under a chart. Each column's heading has its text after it."""
    texts = [block for block in page.blocks if block.kind != "figure"]
    for row in zip(texts, texts[1:], texts[2:], strict=False):
        if all(_is_beside(left, right) for left, right in pairwise(row)):
            yield from row


def _is_beside(left: Block, right: Block) -> bool:
    is_level = abs(left.box.bottom - right.box.bottom) < left.size / 4
    return is_level and left.kind == right.kind == "text" and left.size == right.size


def contents_of(pages: Sequence[PageResult]) -> list[tuple[str, int]]:
    return [line for page in pages for line in _contents(page)]


def _contents(page: PageResult) -> list[tuple[str, int]]:
    """The entries of a printed table of contents, with levels from their indents."""
    lines = [block for block in page.blocks if block.kind == "contents"]
    margin = min((line.box.left for line in lines), default=0)
    indents = [round((line.box.left - margin) / max(line.size, 1)) for line in lines]
    steps = sorted(set(indents))
    return [
        (line.text, steps.index(indent) + 1 if steps[-1] <= MAX_CONTENTS_INDENT else 1)
        for line, indent in zip(lines, indents, strict=True)
    ]
