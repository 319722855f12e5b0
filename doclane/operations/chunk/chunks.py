"""From elements to the lines of `chunks.jsonl` and `tables.jsonl`."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NotRequired, TypedDict

from doclane.document import Document, Notice
from doclane.document.elements import Element
from doclane.operations.chunk.blocks import BlockType, ChunkBlock, blocks_of
from doclane.operations.chunk.packing import Flow, Passage
from doclane.operations.chunk.places import ChunkRegion, places_of, regions_of
from doclane.operations.chunk.scraps import merge_scraps
from doclane.operations.chunk.sentences import Joint, Piece
from doclane.operations.chunk.sizes import ChildLimits, Sizes
from doclane.operations.chunk.tables import TableText

TopicFinder = Callable[[list[list[str]]], list[set[int]]]
"""For each run of sentences, the indexes of those that begin a new topic."""


class Chunk(TypedDict):
    """One line of `chunks.jsonl`."""

    id: str
    kind: Literal["parent", "child"]
    parent: str | None
    block_type: BlockType
    text: str
    file: str
    headings: Sequence[str]
    elements: list[str]
    regions: list[ChunkRegion]
    warnings: list[Notice]
    part: NotRequired[str]  # the member of an archive or a mail
    confidence: NotRequired[float]
    table: NotRequired[str]  # the id of the whole table
    rows: NotRequired[tuple[int, int]]
    time_span: NotRequired[tuple[float, float]]
    model: NotRequired[str]
    dimension: NotRequired[int]
    vector: NotRequired[Sequence[float]]


class WholeTable(TypedDict):
    """One line of `tables.jsonl`."""

    id: str
    text: str
    file: str
    elements: list[str]
    regions: list[ChunkRegion]


def chunk_document(
    document: Document,
    sizes: Sizes,
    *,
    by_section: bool = True,
    find_topics: TopicFinder | None = None,
) -> tuple[list[Chunk], list[WholeTable]]:
    """Chunks in reading order, each parent before its children, and the tables they come from."""
    limits = ChildLimits(sizes)
    topics: set[tuple[str, int]] | None = None  # asked for once, however often the text is cut
    while True:
        flow = Flow(blocks_of(document.elements, limits, sizes.min_chars, by_section), sizes)
        pieces = list(flow.pieces(by_sentence=find_topics is not None))
        if find_topics and topics is None:
            topics = _find_topics(flow, pieces, find_topics)
        if topics:
            pieces = [
                piece._replace(joint=Joint.TOPIC) if flow.locate(piece.start) in topics else piece
                for piece in pieces
            ]
        children = merge_scraps(flow, flow.children(pieces), sizes.min_chars)
        passages = list(map(flow.passage, children, [None, *children]))
        lowered = [limits.lower_for(passage.text, _elements(passage)) for passage in passages]
        if not any(lowered):
            break
    records = _Records(document)
    index = 0
    for parent in flow.parents(children):
        previous = children[index - 1] if index else None
        parent_id = records.add(flow.passage(parent, previous, is_parent=True), parent=None)
        while index < len(children) and children[index].end <= parent.end:
            records.add(passages[index], parent_id)
            index += 1
    return records.chunks, list(records.tables.values())


def _elements(passage: Passage) -> list[Element]:
    return [element for block in passage.blocks for element in block.elements]


def _find_topics(flow: Flow, pieces: list[Piece], find_topics: TopicFinder) -> set[tuple[str, int]]:
    runs: list[list[int]] = [[]]
    for index, piece in enumerate(pieces):
        block = flow.block_at(piece.start)
        if block.type == "text" and not block.is_heading:
            runs[-1].append(index)
        elif runs[-1]:
            runs.append([])
    sentences = [[flow.text[pieces[i].start : pieces[i].end] for i in run] for run in runs]
    return {
        flow.locate(pieces[run[start]].start)
        for run, starts in zip(runs, find_topics(sentences), strict=True)
        for start in starts - {0}
    }


class _Records:
    """Collects the chunks and tables of one document."""

    def __init__(self, document: Document) -> None:
        self.chunks: list[Chunk] = []
        self.tables: dict[TableText, WholeTable] = {}
        self._file = document.source.name
        self._order = {element.id: index for index, element in enumerate(document.elements)}
        self._seen: Counter[str] = Counter()
        self._warnings: dict[int | None, list[Notice]] = {}
        for warning in document.warnings:
            self._warnings.setdefault(warning.page, []).append(warning)

    def add(self, passage: Passage, parent: str | None) -> str:
        lead, regions = passage.lead, regions_of(passage.places)
        repeats = list(passage.repeats)
        if parent is None:  # it lists all that its children do, such as a unit from further off
            repeats += (repeat for block in passage.blocks for repeat in block.repeats)
        sources = [repeat.source for repeat in repeats if repeat.source]
        elements = [*sources, *_elements(passage)]
        is_mixed = parent is None and not _is_one_subject(passage.blocks, lead)
        block_type = "text" if is_mixed else lead.type
        pages = dict.fromkeys(region["page"] for region in regions)
        chunk = Chunk(
            id=self._id("c" if parent else "p", block_type, *passage.headings, passage.text),
            kind="child" if parent else "parent",
            parent=parent,
            block_type=block_type,
            text=passage.text,
            file=self._file,
            headings=passage.headings,
            elements=self._ids(elements),
            regions=regions,
            warnings=[warning for page in pages for warning in self._warnings.get(page, ())],
        )
        if lead.table and not is_mixed:
            chunk["table"] = self._whole(lead.table)["id"]
            if rows := [block.rows for block in passage.blocks if block.rows]:
                chunk["rows"] = (rows[0][0], rows[-1][1])
        _add_metadata(chunk, lead, elements)
        self.chunks.append(chunk)
        return chunk["id"]

    def _whole(self, table: TableText) -> WholeTable:
        if table not in self.tables:
            elements = [*(label.element for label in table.labels), table.element]
            text = "\n".join([*(label.text for label in table.labels), table.grid])
            self.tables[table] = WholeTable(
                id=self._id("t", text),
                text=text,
                file=self._file,
                elements=self._ids(elements),
                regions=regions_of(place for element in elements for place in places_of(element)),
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


def _add_metadata(chunk: Chunk, lead: ChunkBlock, elements: Sequence[Element]) -> None:
    if part := lead.elements[0].metadata.get("part"):
        chunk["part"] = part
    if read := [e.metadata["confidence"] for e in elements if "confidence" in e.metadata]:
        chunk["confidence"] = min(read)
    if spans := [e.metadata["time_span"] for e in elements if "time_span" in e.metadata]:
        chunk["time_span"] = (min(s[0] for s in spans), max(s[1] for s in spans))
