"""An element that is being put together from its blocks."""

from dataclasses import dataclass, field

from doclane.pages.result import Block, GridCell, PageResult


@dataclass(slots=True)
class Whole:
    """An element's blocks, each with its page."""

    parts: list[tuple[PageResult, Block]]
    hidden: bool = False
    cells: list[tuple[int, GridCell]] = field(default_factory=list)  # of a table, with their pages
    row_count: int = 0

    @property
    def first(self) -> Block:
        return self.parts[0][1]
