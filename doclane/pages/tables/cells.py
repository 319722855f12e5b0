"""A table while it is being found: its cells still hold their lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.metadata import Mark
from doclane.pages.hyphens import UNDECIDED, is_cut_word
from doclane.pages.lines import Line, group_rows, join_lines, split_line
from doclane.pages.patterns import BULLET, FIELD, NUMBERED, ends_sentence
from doclane.pages.result import Grid
from doclane.pages.tables.values import is_broken_number, is_wrapped_amount, is_wrapped_code
from doclane.pages.text import compose, concatenate, shifted

SPARE = 2.4  # ems beside a line that fills its cell: the padding, and less than a character

_LEADER = re.compile(r"(?: ?[.·…]){4,}$")
_CUT_NAME = re.compile(r"[A-Z\d]+_[A-Z\d_]{8,} [A-Z\d]{1,3}")  # of a constant
_UP_TO_LAST_PART = re.compile(r"^\S*[-/(]")  # of a compound
_ADDRESS = re.compile(r"https?://\S+$")
_REST_OF_ADDRESS = re.compile(r"(?a)(?!https?:|www\.)[\w%-]*[./=][\w%./=&?#-]*\w/?")


@dataclass(slots=True)
class DraftCell:
    """A cell of a table that is being found, with the lines that fall in it."""

    row: int
    column: int
    box: Box
    rows: int = 1
    columns: int = 1
    lines: list[Line] = field(default_factory=list)
    tables: list["DraftTable"] = field(default_factory=list)  # inside it, with their own lines


@dataclass(slots=True)
class DraftTable:
    """A table that is being found, before the text of its cells is written out."""

    box: Box
    cells: list[DraftCell]
    edges: list[float]
    ruled: bool
    header_rows: int = 0  # if its layout shows them
    chance: float = 1  # that it is a table at all
    unsure_rows: int = 0  # places where a row may as well start as not

    @property
    def lines(self) -> list[Line]:
        own = [line for cell in self.cells for line in cell.lines]
        return own + [line for cell in self.cells for inner in cell.tables for line in inner.lines]

    @property
    def row_count(self) -> int:
        return max([cell.row + cell.rows for cell in self.cells])


def cell_text(lines: Sequence[Line], width: float) -> tuple[str, list[Mark]]:
    """Without the dots that lead from a name to its figures. `width` is that of the cell."""
    if len(lines) == 1 and _is_plain(lines[0]):
        text: str = lines[0].text
        marks: list[Mark] = []
    else:
        text, marks = compose(lines) if len(lines) < 2 else _wrapped_text(lines, width)
    if text.endswith((".", "·", "…")) and (name := _LEADER.sub("", text)):
        text = name
        marks = [mark for mark in marks if mark["start"] < len(text)]
        for mark in marks:
            mark["end"] = min(mark["end"], len(text))
    return text, marks


def _is_plain(line: Line) -> bool:
    """As most cells are: one run of ASCII, with nothing to mark or to mend."""
    run = line.runs[0]
    is_marked = run.style.bold or run.style.italic or run.struck or run.link or run.typeset
    return len(line.runs) == 1 and not is_marked and line.text.isascii()


def _wrapped_text(lines: Sequence[Line], width: float) -> tuple[str, list[Mark]]:
    text = ""
    marks: list[Mark] = []
    last = ""
    rows = list(map(join_lines, _rows_of_cell(lines)))
    texts, is_full = [row.text for row in rows], width - rows[0].box.width < SPARE * rows[0].size
    if is_wrapped_amount(texts) or (is_full and len(rows) > 1 and is_wrapped_code(texts)):
        return "".join(texts), []
    for line in rows:
        more, more_marks = compose([line])
        if text and _starts_item(more, text):
            text, marks = f"{text}\n{more}", [*marks, *shifted(more_marks, len(text) + 1)]
        elif is_broken_number(text, more) or _is_broken_address(text, more) or _is_cut(last, more):
            text, marks = concatenate(text + UNDECIDED, marks, more, more_marks)  # with no space
        else:
            text, marks = concatenate(text, marks, more, more_marks)
        last = more
    return text, marks


def _rows_of_cell(lines: Sequence[Line]) -> list[list[Line]]:
    """A name that is centred beside a paragraph, with no rule between, comes before all of it."""
    name, *rest = sorted(lines, key=lambda line: line.order)
    is_beside = len(rest) > 1 and all(name.right < line.left for line in rest)
    if is_beside and rest[0].top + name.size / 3 < name.top < rest[-1].top - name.size / 3:
        return [[name], *group_rows(rest)]
    return group_rows(lines)


def _is_cut(before: str, line: str) -> bool:
    """Only a word that fills its line is cut."""
    if len(before) <= 4 or not before.isascii():
        return False
    rest = line.partition(" ")[0].rstrip(".,:;)")
    head = _UP_TO_LAST_PART.sub("", before)
    return is_cut_word(head, rest) or bool(_CUT_NAME.fullmatch(f"{before} {line}"))


def _is_broken_address(before: str, line: str) -> bool:
    """A narrow cell cuts a web address anywhere."""
    return "://" in before and bool(_ADDRESS.search(before) and _REST_OF_ADDRESS.fullmatch(line))


def _starts_item(line: str, before: str) -> bool:
    is_next_field = FIELD.match(line) and FIELD.match(before)
    return bool(
        BULLET.match(line) or is_next_field or (NUMBERED.match(line) and ends_sentence(before))
    )


def draft_of(grid: Grid, box: Box, lines: Sequence[Line]) -> DraftTable:
    """Fill the cells that a table model found with the lines that lie in them."""
    cells = [DraftCell(c.row, c.column, c.box, c.rows, c.columns) for c in grid.cells]
    for line in lines:
        middle = (line.top + line.bottom) / 2
        level = sorted(cell.box for cell in cells if cell.box.top <= middle <= cell.box.bottom)
        cuts = [(a.right + b.left) / 2 for a, b in pairwise(level)]
        cuts = [cut for cut in cuts if line.left + line.size < cut < line.right - line.size]
        for piece in split_line(line, sorted(cuts)):
            min(cells, key=lambda cell: _distance(cell.box, piece.box)).lines.append(piece)
    return DraftTable(
        box, cells, grid.edges or column_edges(grid, box), grid.ruled, grid.header_rows
    )


def column_edges(grid: Grid, box: Box) -> list[float]:
    edges = [box.left]
    for column in range(1, max(cell.column + cell.columns for cell in grid.cells)):
        lefts = sorted(cell.box.left for cell in grid.cells if cell.column == column)
        edges.append(max(lefts[len(lefts) // 2] if lefts else 0, edges[-1]))
    return [*edges, box.right]


def _distance(cell: Box, line: Box) -> float:
    x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
    if cell.holds_centre(line):
        return 0
    return max(cell.left - x, x - cell.right, 0) + max(cell.top - y, y - cell.bottom, 0)


def lines_in(box: Box, lines: Iterable[Line]) -> list[Line]:
    """Those whose centres it holds. Most are ruled out by their height, with no call made."""
    top, bottom = 2 * box.top, 2 * box.bottom
    return [x for x in lines if top <= x.top + x.bottom <= bottom and box.holds_centre(x.box)]


def lines_outside(box: Box, lines: Sequence[Line]) -> list[Line]:
    inside = set(lines_in(box, lines))
    return [line for line in lines if line not in inside]
