"""The `graph` operation: entities and relations, each with the chunks that state it."""

from doclane.document import Notice
from doclane.operations.base import Operation, Work
from doclane.operations.chunk.options import ChunkOptions


def run(work: Work, options: ChunkOptions) -> list[Notice]:
    from doclane.operations.asking import Asker
    from doclane.operations.chunk.chunking import chunked, write_json
    from doclane.operations.graph.extraction import extract

    asker = Asker(work.progress)
    chunking = chunked(work, options)
    graph, warnings = extract(chunking.children, asker)
    write_json(work.output / "graph.json", graph.to_json())
    chunking.write(work.output)
    return [*chunking.warnings, *warnings]


OPERATION = Operation(
    summary="Extract entities and relations, citing the chunk for each.",
    options=ChunkOptions,
    run=run,
    printed="graph.json",
    queue="model",
    engines=("llm",),
)
