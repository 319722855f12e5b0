"""Join the paragraphs and tables that a column or a page broke."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doclane.pages.broken_paragraphs import find_beginnings
from doclane.pages.result import OUTSIDE_THE_TEXT, PageResult
from doclane.pages.tables.continuation import add_rows, extend_table, is_continuation_note
from doclane.pages.tables.cut_rows import join_loose_rest
from doclane.pages.whole import Whole


def join_blocks(pages: Sequence[PageResult], hidden: set[int]) -> Iterator[Whole]:
    wholes: list[Whole] = []
    beginnings = find_beginnings(pages)
    continued = set(map(id, beginnings.values()))
    whole_of: dict[int, Whole] = {}
    table: Whole | None = None
    for page in pages:
        notes = {id(a) for a, b in pairwise(page.blocks) if b.grid and is_continuation_note(a)}
        for block in page.blocks:
            if table and id(block) not in continued and join_loose_rest(table, page, block):
                continue
            if (beginning := beginnings.get(id(block))) and not (table and id(block) in notes):
                whole_of[id(block)] = paragraph = whole_of[id(beginning)]
                paragraph.parts.append((page, block))
                table = None
                continue
            if block.grid and table and extend_table(table, page, block, block.grid):
                continue
            whole_of[id(block)] = whole = Whole([(page, block)], id(block) in hidden)
            wholes.append(whole)
            if block.grid:
                add_rows(table := whole, page, block.grid.cells)
            elif not (
                whole.hidden or block.kind in OUTSIDE_THE_TEXT or is_continuation_note(block)
            ):
                table = None
    return iter(wholes)
