"""The rows and columns of a table that few or no rules divide, from how its text lines up."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.rules import Rules
from doclane.pages.tables.cells import DraftTable
from doclane.pages.tables.channels import cut_after_figures, cut_at_channels
from doclane.pages.tables.columns import Interval, cell_lines, find_columns, place
from doclane.pages.tables.header import header_cells, header_length
from doclane.pages.tables.justified import with_justified_cells
from doclane.pages.tables.rows import body_cells
from doclane.pages.tables.sketch import Sketch

TYPED_RULE = re.compile(r"[-=_─━]{10,}")


def build_aligned_table(lines: Sequence[Line], rules: Rules, box: Box) -> DraftTable | None:
    if not (sketch := sketch_table(lines, rules, box)):
        return None
    length = header_length(sketch)
    header = header_cells(sketch, length)
    header_rows = max([cell.row + cell.rows for cell in header], default=0)
    body, unsure = body_cells(sketch, length, header_rows)
    edges = _edges(sketch.columns, box)
    return DraftTable(box, header + body, edges, False, header_rows, unsure_rows=unsure)


def sketch_table(lines: Sequence[Line], rules: Rules, box: Box) -> Sketch | None:
    typed = [line for line in lines if _is_typed_rule(line, box)]
    words = with_justified_cells([line for line in lines if line not in typed])
    parted = cut_after_figures(cut_at_channels(group_rows(words)))
    text_rows = [cell_lines(row, rules.down) for row in parted]
    if len(text_rows) < 2 or len(columns := find_columns(text_rows)) < 2:
        return None
    edges = _edges(columns, box)
    across = rules.across + [Box(x.left, x.box.centre[1], x.right, x.box.centre[1]) for x in typed]
    rows = [place(row, columns, edges) for row in text_rows]
    return Sketch(box, columns, rows, across, rules.down)


def _edges(columns: Sequence[Interval], box: Box) -> list[float]:
    return [box.left, *((a[1] + b[0]) / 2 for a, b in pairwise(columns)), box.right]


def _is_typed_rule(line: Line, box: Box) -> bool:
    return line.right - line.left > box.width / 2 and bool(TYPED_RULE.fullmatch(line.text))
