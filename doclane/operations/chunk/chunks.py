"""From elements to the lines of `chunks.jsonl` and `tables.jsonl`."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NotRequired, TypedDict

from doclane.document.box import Box
from doclane.document.elements import Element
from doclane.operations.chunk.blocks import BlockType, ChunkBlock, Place, blocks_of, places_of
from doclane.operations.chunk.packing import Flow, Passage, Size
from doclane.operations.chunk.sentences import Joint, Piece
from doclane.operations.chunk.tables import TableText

PARENT = Size(limit=2200, overlap=180)
CHILD = Size(limit=800, overlap=120)

TopicFinder = Callable[[list[list[str]]], list[set[int]]]
"""For each run of sentences, the indexes of those that begin a new topic."""


class ChunkRegion(TypedDict):
    """A page and a box that a chunk's text comes from."""

    page: int
    bbox: Box | None


class Chunk(TypedDict):
    """One line of `chunks.jsonl`."""

    id: str
    kind: Literal["parent", "child"]
    parent: str | None
    block_type: BlockType
    text: str
    headings: Sequence[str]
    elements: list[str]
    regions: list[ChunkRegion]
    table: NotRequired[str]  # the id of the whole table
    time_span: NotRequired[tuple[float, float]]
    model: NotRequired[str]
    dimension: NotRequired[int]
    vector: NotRequired[Sequence[float]]


class WholeTable(TypedDict):
    """One line of `tables.jsonl`."""

    id: str
    text: str
    elements: list[str]
    regions: list[ChunkRegion]


def chunk_elements(
    elements: Sequence[Element],
    max_chars: int = CHILD.limit,
    *,
    by_section: bool = True,
    find_topics: TopicFinder | None = None,
) -> tuple[list[Chunk], list[WholeTable]]:
    """Chunks in reading order, each parent before its children, and the tables they come from."""
    flow = Flow(blocks_of(elements, max_chars, by_section))
    spare = flow.spare_chars
    small = Size(max_chars - spare, min(CHILD.overlap, max_chars * CHILD.overlap // CHILD.limit))
    large = Size(max(PARENT.limit, max_chars) - spare, PARENT.overlap)
    pieces = list(flow.pieces(small, by_sentence=find_topics is not None))
    if find_topics:
        _mark_topics(flow, pieces, find_topics)
    children = flow.children(pieces, small)
    records = _Records(elements)
    index, previous = 0, None
    for parent in flow.parents(children, large):
        parent_id = records.add(flow.passage(parent, large, previous), parent=None)
        while index < len(children) and children[index].end <= parent.end:
            records.add(flow.passage(children[index], small, previous), parent_id)
            index, previous = index + 1, children[index]
    return records.chunks, list(records.tables.values())


def _mark_topics(flow: Flow, pieces: list[Piece], find_topics: TopicFinder) -> None:
    runs: list[list[int]] = [[]]
    for index, piece in enumerate(pieces):
        block = flow.block_at(piece.start)
        if block.type == "text" and not block.is_heading:
            runs[-1].append(index)
        elif runs[-1]:
            runs.append([])
    sentences = [[flow.text[pieces[i].start : pieces[i].end] for i in run] for run in runs]
    for run, starts in zip(runs, find_topics(sentences), strict=True):
        for start in starts - {0}:
            pieces[run[start]] = pieces[run[start]]._replace(joint=Joint.TOPIC)


class _Records:
    """Collects the chunks and tables of one document."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.chunks: list[Chunk] = []
        self.tables: dict[TableText, WholeTable] = {}
        self._order = {element.id: index for index, element in enumerate(elements)}
        self._seen: Counter[str] = Counter()

    def add(self, passage: Passage, parent: str | None) -> str:
        blocks, lead = passage.blocks, passage.lead
        captions = [repeat.caption for repeat in passage.repeats if repeat.caption]
        elements = [*captions, *(element for block in blocks for element in block.elements)]
        places = [place for block in blocks for place in block.places]
        is_mixed = parent is None and not _is_one_subject(blocks, lead)
        block_type = "text" if is_mixed else lead.type
        chunk = Chunk(
            id=self._id("c" if parent else "p", block_type, *lead.headings, passage.text),
            kind="child" if parent else "parent",
            parent=parent,
            block_type=block_type,
            text=passage.text,
            headings=lead.headings,
            elements=self._ids(elements),
            regions=_regions(places),
        )
        if lead.table and not is_mixed:
            chunk["table"] = self._whole(lead.table)["id"]
        if spans := [e.metadata["time_span"] for e in elements if "time_span" in e.metadata]:
            chunk["time_span"] = (min(s[0] for s in spans), max(s[1] for s in spans))
        self.chunks.append(chunk)
        return chunk["id"]

    def _whole(self, table: TableText) -> WholeTable:
        if table not in self.tables:
            elements = [table.caption, table.element] if table.caption else [table.element]
            text = f"{table.caption.text.strip()}\n{table.grid}" if table.caption else table.grid
            self.tables[table] = WholeTable(
                id=self._id("t", text),
                text=text,
                elements=self._ids(elements),
                regions=_regions(place for element in elements for place in places_of(element)),
            )
        return self.tables[table]

    def _id(self, prefix: str, *content: str) -> str:
        """Made of the content alone: pages and element ids shift with any edit before them."""
        name = prefix + hashlib.sha256("\0".join(content).encode()).hexdigest()[:20]
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name}-{self._seen[name]}"

    def _ids(self, elements: Iterable[Element]) -> list[str]:
        return sorted({element.id for element in elements}, key=self._order.__getitem__)


def _is_one_subject(blocks: Sequence[ChunkBlock], lead: ChunkBlock) -> bool:
    return all(b.is_heading or (b.type == lead.type and b.table is lead.table) for b in blocks)


def _regions(places: Iterable[Place]) -> list[ChunkRegion]:
    return [ChunkRegion(page=page, bbox=bbox) for page, bbox in dict.fromkeys(places)]
