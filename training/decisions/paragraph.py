"""Does this line start a paragraph, or go on from the line above it?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from doclane.pages.drawn_bullets import with_drawn_bullets
from doclane.pages.gutters import split_at_gutters
from doclane.pages.line_pairs import describe_pairs
from doclane.pages.lines import Line, build_lines
from doclane.pages.paragraphs import text_stacks
from doclane.pages.rules import mend_rules
from doclane.pages.stacks import close_gaps, close_justified, stack_lines
from doclane.pages.tables.ruled import take_ruled_tables
from training.labels import Label, LabelledDocument, LabelledPage
from training.trainer import Examples

SETTINGS = {"num_iterations": 160}


def examples(document: LabelledDocument) -> Iterator[Examples]:
    if "paragraphs" not in document.trusted or "-form-" in document.name:
        return  # a form's tags follow its fields
    for page in document.pages():
        for stacks, in_cell in _stacks(page):
            if any(len(stack) > 1 for stack in stacks):
                yield _examples(page, stacks, in_cell)


def _stacks(page: LabelledPage) -> Iterator[tuple[list[list[Line]], bool]]:
    """The page's text, and then that of each cell of its ruled tables, as translation meets it."""
    content = page.content
    tables, lines = take_ruled_tables(build_lines(content.runs), mend_rules(content.rules), [])
    lines = with_drawn_bullets(close_justified(lines), [*content.shapes, *content.fills])
    lines = [x for x in lines if not ((label := page.label(x.box)) and label.table)]
    panes = [lines] if content.ordered else split_at_gutters(lines)
    yield text_stacks([line for pane in panes for line in close_gaps(pane)]), False
    for cell in (cell for table in tables if content.ordered for cell in table.cells):
        if len(cell.lines) > 1:
            yield stack_lines(close_gaps(cell.lines)), True


def _examples(page: LabelledPage, stacks: Sequence[Sequence[Line]], in_cell: bool) -> Examples:
    pairs = [pair for stack in stacks for pair in pairwise(stack)]
    labels = {line: page.label(line.box) for stack in stacks for line in stack}
    known = [_is_known(labels[a], labels[b]) and not (a.mono and b.mono) for a, b in pairs]
    kept = [pair for pair, is_known in zip(pairs, known, strict=True) if is_known]
    return Examples(
        {name: np.asarray(x)[known] for name, x in describe_pairs(stacks, in_cell).items()},
        [labels[a] != labels[b] for a, b in kept],
        notes=[f"{page.content.page.number}\t{a.text[-40:]} ⏎ {b.text[:40]}" for a, b in kept],
    )


def _is_known(above: Label | None, below: Label | None) -> bool:
    if not (above and below):
        return False
    return above != below or above.role not in ("margin", "figure", "contents")
