"""Does this line start a paragraph, or go on from the line above it?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from doclane.pages.gaps import close_gaps
from doclane.pages.line_pairs import describe_pairs
from doclane.pages.lines import Line
from doclane.pages.paragraphs import text_stacks
from training.corpus import made_anew
from training.generated.outlines import generate_outlined
from training.labels import Label, LabelledDocument, LabelledPage
from training.text import running_text, teaches_paragraphs
from training.trainer import Examples

_RISING: tuple[str, ...] = (
    "step",
    "step_over_usual",
    "step_over_least",
    "step_over_before",
    "step_over_after",
)
_RISING += ("step_over_neighbours", "spare_room", "spare_room_nearby", "spare_room_in_column")
_RISING += ("room", "set_in", "size_change", "is_tabbed", "above_is_led")
SETTINGS = {"num_iterations": 160, "monotone_constraints": dict.fromkeys(_RISING, 1)}
OUTLINED = range(1000, 1100)  # the seeds of generated documents, beyond those that all models share


def documents(
    shared: Sequence[LabelledDocument], corpora: Path, cache: Path
) -> Iterator[LabelledDocument]:
    """The shared ones have few headings of several lines."""
    yield from shared
    yield from made_anew(generate_outlined, cache / "outlines", OUTLINED)


def examples(document: LabelledDocument) -> Iterator[Examples]:
    for page in document.pages() if teaches_paragraphs(document) else ():
        for stacks, in_cell in _stacks(page):
            if any(len(stack) > 1 for stack in stacks):
                yield _examples(page, stacks, in_cell)


def _stacks(page: LabelledPage) -> Iterator[tuple[list[list[Line]], bool]]:
    """The page's text, and then that of each cell, as translation meets it."""
    panes, cells = running_text(page)
    yield text_stacks([line for pane in panes for line in close_gaps(pane)]), False
    for lines in cells if page.content.ordered else ():
        if len(lines) > 1:
            yield text_stacks(close_gaps(lines)), True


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
