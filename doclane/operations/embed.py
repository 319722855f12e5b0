"""The `embed` operation: chunks, with a vector on each child."""

from pydantic import Field

from doclane.document import Notice
from doclane.operations.base import Operation, Work
from doclane.operations.chunk.options import ChunkOptions

DECIMALS = 6


class EmbedOptions(ChunkOptions):
    query: bool = Field(False, description="Embed the text as a search query, not as a passage.")


def run(work: Work, options: EmbedOptions) -> list[Notice]:
    from doclane.engines.embedding import embedder
    from doclane.operations.chunk.chunking import chunked
    from doclane.operations.vectors import embed_all
    from doclane.settings import EngineSettings

    model = embedder(EngineSettings.read())
    chunking = chunked(work, options)
    children = chunking.children
    texts = [child["text"] for child in children]
    embedded = embed_all(model, texts, work.progress, stage="embed", query=options.query)
    for child, vector in zip(children, embedded.vectors.round(DECIMALS), strict=True):
        child.update({"model": model.name, "dimension": len(vector), "vector": vector})
    chunking.write(work.output)
    if not (count := int(embedded.divided.sum())):
        return chunking.warnings
    message = (
        f"{count} of {len(children)} children are longer than '{model.name}' reads at once, so"
        " each has the mean vector of its parts. Set 'max_tokens' for sharper vectors."
    )
    return [*chunking.warnings, Notice("embedded_in_parts", message)]


OPERATION = Operation(
    summary="Split into chunks and add a vector to each child.",
    options=EmbedOptions,
    run=run,
    printed="chunks.jsonl",
    queue="model",
    engines=("embed",),
)
