"""The options of `chunk`, and of the operations that start from chunks."""

from typing import Literal, Self

from pydantic import Field, model_validator

from doclane.operations.chunk.sizes import CHILD_CHARS, MIN_CHARS
from doclane.operations.convert import ReadingOptions

Strategy = Literal["auto", "structure", "recursive", "semantic", "llm"]


class ChunkOptions(ReadingOptions):
    strategy: Strategy = Field("auto", description="How to choose where chunks end.")
    max_chars: int = Field(
        CHILD_CHARS,
        description="The most characters in a child, with any repeated heading or table header.",
        ge=20,
        le=100_000,
    )
    min_chars: int = Field(
        MIN_CHARS,
        description="Text shorter than this joins a neighbour under the same parent heading.",
        ge=0,
        le=100_000,
    )
    overlap_chars: int | None = Field(
        None, description="The most characters that a child repeats of the one before.", ge=0
    )
    parent_chars: int | None = Field(
        None, description="The most characters in a parent.", ge=20, le=1_000_000
    )
    max_tokens: int | None = Field(
        None, description="The most tokens in a child, as the embedding model counts them.", ge=16
    )

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if 2 * (self.overlap_chars or 0) > self.max_chars:
            raise ValueError(
                f"'overlap_chars' may be at most half of 'max_chars' ({self.max_chars})"
            )
        if (self.parent_chars or self.max_chars) < self.max_chars:
            raise ValueError(f"'parent_chars' must be at least 'max_chars' ({self.max_chars})")
        return self
