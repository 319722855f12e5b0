"""Convert a source, choose a strategy, and write the chunks."""

from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import orjson

from doclane.converters.common.collector import collector_paused
from doclane.document import Document, Notice
from doclane.document.box import box_as_list
from doclane.operations.base import Work
from doclane.operations.chunk.chunks import Chunk, TopicFinder, WholeTable, chunk_document
from doclane.operations.chunk.options import ChunkOptions, Strategy
from doclane.operations.chunk.sizes import Sizes
from doclane.operations.convert import converted
from doclane.settings import EngineSettings

SCHEMA = 1  # of every JSON file and line that is written here

_STRUCTURAL = ("title", "heading", "table", "image", "drawing", "code")
_UNBROKEN_CHILDREN = 3  # a paragraph that fills more children than this has lost its breaks


@dataclass(frozen=True, slots=True)
class Chunking:
    """A document's chunks and tables, with the strategy that made them."""

    chunks: list[Chunk]
    tables: list[WholeTable]
    strategy: Strategy
    reason: str
    warnings: list[Notice]

    @property
    def children(self) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk["kind"] == "child"]

    def write(self, folder: Path) -> None:
        _write_lines(folder / "chunks.jsonl", self.chunks)
        _write_lines(folder / "tables.jsonl", self.tables)
        write_json(folder / "chunking.json", {"strategy": self.strategy, "reason": self.reason})


def chunked(work: Work, options: ChunkOptions) -> Chunking:
    warnings: list[Notice] = []
    # Before the conversion, so that a missing engine is reported at once.
    find_topics = _topic_finder(options.strategy, work, warnings)
    sizes = _sizes(options, work)
    document = converted(work, options)
    strategy, reason = options.strategy, "It was asked for."
    if strategy == "auto":
        strategy, reason = _choose(document, options.max_chars)
        find_topics = _topic_finder(strategy, work, warnings)
    with nullcontext() if find_topics else collector_paused():
        chunks, tables = chunk_document(
            document,
            sizes,
            by_section=strategy != "recursive",
            find_topics=find_topics,
        )
    return Chunking(chunks, tables, strategy, reason, [*document.warnings, *warnings])


def write_json(path: Path, record: Mapping[str, object]) -> None:
    option = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    path.write_bytes(orjson.dumps({"schema": SCHEMA, **record}, box_as_list, option=option))


def _write_lines(path: Path, records: Iterable[Mapping[str, object]]) -> None:
    """Each line has the version, since lines are piped and stored without their file."""
    option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    with path.open("wb") as stream:
        for record in records:
            line = orjson.dumps({"schema": SCHEMA, **record}, box_as_list, option=option)
            # JSON allows these unescaped, but many readers of lines take them for line ends.
            for mark in "\x85\u2028\u2029":
                line = line.replace(mark.encode(), b"\\u%04x" % ord(mark))
            stream.write(line)


def _sizes(options: ChunkOptions, work: Work) -> Sizes:
    sizes = Sizes(options.max_chars, options.min_chars, options.overlap_chars, options.parent_chars)
    if options.max_tokens is None:
        return sizes
    from doclane.engines.embedding.counting import token_counter

    work.progress.expect_slow()
    count = cache(token_counter(EngineSettings.read()))
    return replace(sizes, max_tokens=options.max_tokens, count_tokens=count)


def _choose(document: Document, max_chars: int) -> tuple[Strategy, str]:
    """Never `llm`, and `semantic` only with a model that was set: both need a model to run."""
    elements = [element for element in document.elements if not element.metadata.get("hidden")]
    found = {element.type for element in elements}
    if kinds := [kind for kind in _STRUCTURAL if kind in found]:
        return "structure", f"The document has structure to follow: {', '.join(kinds)}."
    unbroken = sum(
        len(element.text)
        for element in elements
        if len(element.text) > _UNBROKEN_CHILDREN * max_chars or "time_span" in element.metadata
    )
    if 2 * unbroken <= sum(len(element.text) for element in elements):
        return "recursive", "The document has no headings, so its paragraphs are the best guide."
    settings = EngineSettings.read()
    reason = "The document has no headings, and most of it is speech or unbroken text"
    if settings.embed_url or settings.embed_model:
        return "semantic", f"{reason}."
    return "recursive", f"{reason}. With DOCLANE_EMBED_MODEL set, 'semantic' would be chosen."


def _topic_finder(strategy: Strategy, work: Work, warnings: list[Notice]) -> TopicFinder | None:
    if strategy in ("semantic", "llm"):
        work.progress.expect_slow()
    if strategy == "semantic":
        from doclane.engines.embedding import embedder
        from doclane.operations.chunk.topics import by_resemblance

        return partial(by_resemblance, embedder(EngineSettings.read()), work.progress)
    if strategy == "llm":
        from doclane.operations.asking import Asker
        from doclane.operations.chunk.topics import by_language_model

        return partial(by_language_model, Asker(work.progress), warnings)
    return None
