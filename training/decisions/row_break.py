"""Whether a row of text starts a row of its table. Tables that have a grid show the answer."""

import random
from bisect import bisect_left
from collections.abc import Iterator

from doclane.pages.lines import Line, group_rows
from doclane.pages.rules import Rules
from doclane.pages.tables.aligned import sketch_table
from doclane.pages.tables.cells import DraftTable
from doclane.pages.tables.header import header_length
from doclane.pages.tables.row_breaks import RowBreaks
from doclane.pages.tables.rows import without_floating
from doclane.pages.tables.sketch import middle
from doclane.pages.trees import by_name
from training.grids import RULINGS, fewer_rules, plain_grids, row_tops
from training.labels import LabelledDocument
from training.trainer import Examples

SETTINGS = {"num_iterations": 160}
MAX_TABLES = 12  # of a document
ENOUGH = 25  # places in a table; those of a longer one weigh less


def examples(document: LabelledDocument) -> Iterator[Examples]:
    is_reviewed = "table boxes" in document.trusted
    if document.source == "pdf-wild" and document.form != "scan" and not is_reviewed:
        return
    chance = random.Random(document.name)
    tables = [table for page in document.pages() for table in plain_grids(page.content)]
    for table in filter(_rules_every_row, tables[:MAX_TABLES]):
        for ruling in chance.sample(RULINGS, 4):
            lines = table.lines if chance.random() < 0.8 else _line_by_line(table.lines)
            yield from _of_table(table, lines, Rules(fewer_rules(table, ruling, chance), []))


def _rules_every_row(table: DraftTable) -> bool:
    """A grid of few and tall rows may be a form, or rule only its groups of rows."""
    return table.row_count > 2 and len(table.lines) < 6 * len(table.cells)


def _line_by_line(lines: list[Line]) -> list[Line]:
    """As some programs write a table."""
    in_rows = [line for row in group_rows(lines) for line in row]
    return [Line(line.runs, order) for order, line in enumerate(in_rows)]


def _of_table(table: DraftTable, lines: list[Line], rules: Rules) -> Iterator[Examples]:
    if not (sketch := sketch_table(lines, rules, table.box)):
        return
    rows, _ = without_floating(sketch.rows[header_length(sketch) :], sketch)
    if (breaks := RowBreaks(rows, sketch)).open:
        tops = row_tops(table)
        numbers = [bisect_left(tops, middle(row)) for row in rows]
        yield Examples(
            by_name(breaks.features(breaks.open)),
            [numbers[index] != numbers[index - 1] for index in breaks.open],
            min(1, ENOUGH / len(breaks.open)),
            [" | ".join(piece.lines[0].text for piece in rows[index]) for index in breaks.open],
        )
