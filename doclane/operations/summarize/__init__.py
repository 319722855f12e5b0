"""The `summarize` operation: summaries of chunks, sections and the document, as a tree."""

from dataclasses import asdict
from typing import Annotated

from doclane.document import Notice
from doclane.operations.base import Operation, Work
from doclane.operations.chunk.options import ChunkOptions


class SummarizeOptions(ChunkOptions):
    # A section that is merged with its neighbour would have no summary of its own.
    min_chars: Annotated[int, ChunkOptions.model_fields["min_chars"]] = 0


def run(work: Work, options: SummarizeOptions) -> list[Notice]:
    from doclane.operations.asking import Asker
    from doclane.operations.chunk.chunking import chunked, write_json
    from doclane.operations.summarize.tree import summary_tree

    asker = Asker(work.progress)
    chunking = chunked(work, options)
    root, warnings = summary_tree(chunking.chunks, asker)
    write_json(work.output / "summary.json", asdict(root))
    chunking.write(work.output)
    return [*chunking.warnings, *warnings]


OPERATION = Operation(
    summary="Summarize each chunk, each section and the whole document.",
    options=SummarizeOptions,
    run=run,
    printed="summary.json",
    queue="model",
    engines=("llm",),
)
