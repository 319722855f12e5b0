"""A document's blocks as the outline sees them, and those of them that may be headings."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.outline.contents import levels_by_name
from doclane.outline.entries import Entry, Look, sequences_of
from doclane.pages.headings.certain import certain, may_be_heading
from doclane.pages.headings.features import Columns, heading_features
from doclane.pages.headings.looks import Body
from doclane.pages.patterns import length_in_letters
from doclane.pages.result import OUTSIDE_THE_TEXT, Block, PageResult

MAX_CONTENTS_INDENT = 8  # ems; an entry further in is in another column

_WORDED = frozenset({"text", "list_item", "heading"})


class Candidates:
    """The blocks of the text in reading order, each with its page and its entry."""

    def __init__(self, pages: Sequence[PageResult], body: Body) -> None:
        self._body = body
        self.placed = text_of(pages)
        self.entries = [entry_of(block) for _, block in self.placed]
        self.sequences = sequences_of(self.entries)
        self.contents = contents_of(pages)
        self.known: dict[Entry, bool] = {}  # whether it is a heading, where that is certain
        self.chosen: list[int] = []  # the places of those that the trees must judge
        labels = {id(block) for page in pages for block in _labels_in_a_row(page)}
        for index, (entry, (page, block)) in enumerate(zip(self.entries, self.placed, strict=True)):
            if not may_be_heading(entry, block, body) or (id(block) in labels and not entry.stated):
                continue
            if (known := certain(entry, page, block, body)) is None:
                self.chosen.append(index)
            else:
                self.known[entry] = known

    def features(self, places: Sequence[int]) -> Columns:
        """Of the blocks at these places, of which there must be one."""
        return heading_features(self.placed, self.entries, self.sequences, places, self._body)


def text_of(pages: Sequence[PageResult]) -> list[tuple[PageResult, Block]]:
    return [(page, b) for page in pages for b in page.blocks if b.kind not in OUTSIDE_THE_TEXT]


def entry_of(block: Block) -> Entry:
    is_worded = block.kind in _WORDED or (block.kind == "code" and block.lines == 1)
    text = block.text if is_worded else ""
    capitals = text.isupper() and length_in_letters(text) == len(text)
    look = Look(
        block.size, block.bold, block.italic, capitals, block.centred, block.font, block.color
    )
    return Entry(text, look, block.level or 0)


def _labels_in_a_row(page: PageResult) -> Iterator[Block]:
    """Three on one line, as under a chart. Each column's heading has its text after it."""
    texts = [block for block in page.blocks if block.kind != "figure"]
    beside = [_is_beside(left, right) for left, right in pairwise(texts)]
    for index, (first, second) in enumerate(pairwise(beside)):
        if first and second:
            yield from texts[index : index + 3]


def _is_beside(left: Block, right: Block) -> bool:
    is_level = abs(left.box.bottom - right.box.bottom) < left.size / 4
    return is_level and left.kind == right.kind == "text" and left.size == right.size


def contents_of(pages: Sequence[PageResult]) -> dict[str, int]:
    return levels_by_name(line for page in pages for line in _contents(page))


def _contents(page: PageResult) -> list[tuple[str, int]]:
    """The entries of a printed table of contents, with levels from their indents."""
    if not (lines := [block for block in page.blocks if block.kind == "contents"]):
        return []
    margin = min(line.box.left for line in lines)
    indents = [round((line.box.left - margin) / max(line.size, 1)) for line in lines]
    steps = sorted(set(indents))
    return [
        (line.text, steps.index(indent) + 1 if steps[-1] <= MAX_CONTENTS_INDENT else 1)
        for line, indent in zip(lines, indents, strict=True)
    ]
