"""Tables whose cells are drawn."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows, split_line
from doclane.pages.patterns import CAPTION, LONE_LABEL, NUMBER, SOURCE_NOTE, WIDE
from doclane.pages.rules import REACH, Rules, find_lattices
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.cell_order import fresh_starts, rows_going_on
from doclane.pages.tables.cells import DraftCell, DraftTable

NARROWEST_CELL = 4.5  # closer rules are one double rule
MAX_PLACES = 20_000
MAX_BANDS = 3  # of a table that rules only its header, its body and its total
MAX_FORM_COLUMNS = 10
MAX_MERGED_LINES = 20
LARGE_SHAPE = 400.0  # square points
MIN_FILLED = 0.15  # share of the cells that have text
MIN_FILLED_WITH_DRAWING = 0.55  # the grid of a chart is mostly empty
MAX_CUT_WORDS = 0.25  # share of the lines that may run across a rule


def take_ruled_tables(
    lines: list[Line], rules: Rules, drawings: Sequence[Box]
) -> tuple[list[DraftTable], list[Line]]:
    tables = []
    # The smallest first, so that a frame round the page does not swallow the tables in it.
    for lattice in sorted(find_lattices(rules), key=lambda lattice: lattice.box.area):
        box = lattice.box
        if len(lattice.across) + len(lattice.down) < 4:
            continue
        inside = [line for line in lines if box.holds_centre(line.box)]
        if len(inside) < 2:
            continue
        drawn = [s for s in drawings if box.encloses(s, REACH) and not s.encloses(box, 2 * REACH)]
        if found := _read_lattice(lattice, inside, drawn):
            table, outside = found
            tables.append(table)
            taken = set(inside)
            lines = [line for line in lines if line not in taken] + outside
    return tables, lines


def _read_lattice(
    lattice: Rules, lines: list[Line], drawn: Sequence[Box]
) -> tuple[DraftTable, list[Line]] | None:
    """The table, and the lines of a caption or a note that share its frame."""
    left, top, right, bottom = box = lattice.box
    xs = _places([left, *(rule.left for rule in lattice.down), right])
    ys = _places([top, *(rule.top for rule in lattice.across), bottom])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > MAX_PLACES:
        return None
    cells, owners, unclosed = _find_cells(lattice, xs, ys)
    large = [shape for shape in drawn[:200] if shape.area > LARGE_SHAPE]
    has_drawing = bool(large)
    crossing = sum(not any(c.box.encloses(shape, REACH) for c in cells) for shape in large)
    if crossing and sum(len(line.text) for line in lines) < 5 * len(lines):
        return None  # a plot, with its ticks
    cut = _fill_cells(lines, xs, ys, owners)
    filled = [cell for cell in cells if cell.lines]
    least = MIN_FILLED_WITH_DRAWING if has_drawing else MIN_FILLED
    if len(filled) < max(2, least * len(cells)) or (cut > MAX_CUT_WORDS * len(lines) + 2):
        return None
    if len(xs) > MAX_FORM_COLUMNS and unclosed and any(map(_is_crowded, filled)):
        return None  # the boxes and blanks of a form
    outside = _strip_captions(cells, len(xs) - 1)
    if len({cell.column for cell in cells if cell.lines}) < 2:
        return None
    box = Box(
        left, min(cell.box.top for cell in cells), right, max(cell.box.bottom for cell in cells)
    )
    cells = [part for cell in cells for part in _unmerged(cell, xs)]
    table = _compact(DraftTable(box, cells, xs, ruled=True))
    if _has_unruled_columns(table):
        aligned = build_aligned_table(table.lines, lattice.within(box), box)
        if aligned and len(aligned.edges) > len(table.edges):
            return aligned, outside
    return _split_unruled_rows(table), outside


def _is_crowded(cell: DraftCell) -> bool:
    """Whether it reaches over many rows and columns, and is full of separate lines."""
    return min(cell.rows, cell.columns) > 3 and len(cell.lines) > MAX_MERGED_LINES


def _places(values: Iterable[float]) -> list[float]:
    places: list[float] = []
    for value in sorted(values):
        if not places or value - places[-1] > NARROWEST_CELL:
            places.append(value)
    return places


def _walls(
    rules: Iterable[tuple[float, float, float]], places: list[float], others: list[float]
) -> set[tuple[int, int]]:
    """For rules given as place, start and end: each place's index with each step that it covers."""
    middles = [(a + b) / 2 for a, b in pairwise(others)]
    return {
        (bisect_right(places, place) - 1, step)
        for place, start, end in rules
        for step in range(bisect_left(middles, start), bisect_right(middles, end))
    }


def _find_cells(
    lattice: Rules, xs: list[float], ys: list[float]
) -> tuple[list[DraftCell], dict[tuple[int, int], DraftCell], int]:
    """The cells, the cell at each place, and how many cells are not closed all round."""
    sides = _walls(((r.left, r.top, r.bottom) for r in lattice.down), xs, ys)
    lids = _walls(((r.top, r.left, r.right) for r in lattice.across), ys, xs)
    width, height = len(xs) - 1, len(ys) - 1
    cells = []
    unclosed = 0
    owners: dict[tuple[int, int], DraftCell] = {}
    for row in range(height):
        for column in range(width):
            if (row, column) in owners:
                continue
            end, foot = column + 1, row + 1
            while end < width and (end, row) not in sides and (row, end) not in owners:
                end += 1
            while foot < height and not any(
                (foot, x) in lids or (x > column and (x, foot) in sides) for x in range(column, end)
            ):
                foot += 1
            box = Box(xs[column], ys[row], xs[end], ys[foot])
            cells.append(cell := DraftCell(row, column, box, foot - row, end - column))
            for y in range(row, foot):
                for x in range(column, end):
                    owners[y, x] = cell
            unclosed += (end < width and (end, foot - 1) not in sides) or (
                foot < height and not ((foot, column) in lids and (foot, end - 1) in lids)
            )
    return cells, owners, unclosed


def _fill_cells(
    lines: list[Line], xs: list[float], ys: list[float], owners: dict[tuple[int, int], DraftCell]
) -> int:
    """Returns how many lines a rule cuts in the middle of a word."""
    inner_xs, inner_ys = xs[1:-1], ys[1:-1]
    cut = 0
    for line in lines:
        row = bisect_left(inner_ys, (line.top + line.bottom) / 2)
        margin = min(line.size / 2, (line.right - line.left) / 2)
        first = bisect_left(inner_xs, line.left + margin)
        last = bisect_left(inner_xs, line.right - margin)
        walls = [
            xs[x] for x in range(first + 1, last + 1) if owners[row, x] is not owners[row, x - 1]
        ]
        pieces = split_line(line, walls)
        if walls:
            cut += any(after.left - before.right < 0.5 for before, after in pairwise(pieces))
        for piece in pieces:
            owners[row, bisect_left(inner_xs, (piece.left + piece.right) / 2)].lines.append(piece)
    return cut


def _strip_captions(cells: list[DraftCell], width: int) -> list[Line]:
    outside: list[Line] = []
    for index in (0, -1):
        cell = cells[index]
        if cell.columns == width and cell.lines and len(cells) > 1:
            text = min(cell.lines, key=lambda line: line.top).text
            if CAPTION.match(text) or SOURCE_NOTE.match(text):
                outside += cells.pop(index).lines
    return outside


def _unmerged(cell: DraftCell, xs: list[float]) -> list[DraftCell]:
    """A row may leave out its rules and still keep its text to the columns."""
    if cell.columns == 1 or len(cell.lines) < 2:
        return [cell]
    walls = xs[cell.column + 1 : cell.column + cell.columns]
    places = [bisect_left(walls, line.left + line.size) for line in cell.lines]
    if len(set(places)) < max(2, cell.columns / 2) or places != [
        bisect_left(walls, max(line.right - line.size, line.left + line.size))
        for line in cell.lines
    ]:
        return [cell]
    parts = [
        DraftCell(cell.row, x, Box(xs[x], cell.box.top, xs[x + 1], cell.box.bottom), cell.rows)
        for x in range(cell.column, cell.column + cell.columns)
    ]
    for place, line in zip(places, cell.lines, strict=True):
        parts[place].lines.append(line)
    return parts


def _compact(table: DraftTable) -> DraftTable:
    """Drop the rows and columns that are only slivers between rules which do not quite meet."""
    size = min(line.size for line in table.lines)
    real = [
        cell
        for cell in table.cells
        if cell.lines or min(cell.box.width, cell.box.height) > 0.9 * size
    ]
    rows = sorted({cell.row for cell in real})
    columns = sorted({cell.column for cell in real})
    for cell in real:
        row, column = bisect_left(rows, cell.row), bisect_left(columns, cell.column)
        cell.rows = bisect_left(rows, cell.row + cell.rows) - row
        cell.columns = bisect_left(columns, cell.column + cell.columns) - column
        cell.row, cell.column = row, column
    edges = [*(table.edges[column] for column in columns), table.edges[-1]]
    return DraftTable(table.box, real, edges, ruled=True)


def _has_unruled_columns(table: DraftTable) -> bool:
    """Whether most rows of text have a wide gap inside some cell."""
    gapped = set()
    for cell in table.cells:
        for row in group_rows(cell.lines) if len(cell.lines) > 1 else ():
            if any(
                after.left - before.right > 0.9 * after.size
                and not LONE_LABEL.fullmatch(before.text)
                and before.text not in "$€£¥"
                for before, after in pairwise(row)
            ):
                gapped.add(round(row[0].top))
    return len(gapped) >= 2 and len(gapped) > 0.5 * len(group_rows(table.lines))


def _split_unruled_rows(table: DraftTable) -> DraftTable:
    """Statements often rule their columns, and of their rows only the header and the total."""
    by_row: dict[int, list[DraftCell]] = {}
    for cell in table.cells:
        by_row.setdefault(cell.row, []).append(cell)
    crossed = {y for c in table.cells if c.rows > 1 for y in range(c.row, c.row + c.rows)}
    cells: list[DraftCell] = []
    added = 0
    for row, members in sorted(by_row.items()):
        cuts = [] if row in crossed else _row_cuts(members, len(by_row))
        if (
            not cuts
            and row not in crossed
            and len(by_row) <= MAX_BANDS
            and (row or len(by_row) == 1)
        ):
            cuts = _cuts_by_order(members)
        for cell in members:
            cell.row += added
        if not cuts:
            cells += members
            continue
        for step, (top, bottom) in enumerate(
            pairwise([members[0].box.top, *cuts, members[0].box.bottom])
        ):
            for cell in members:
                part = DraftCell(
                    cell.row + step, cell.column, Box(cell.box.left, top, cell.box.right, bottom)
                )
                part.columns = cell.columns
                part.lines = [
                    line
                    for line in cell.lines
                    if bisect_left(cuts, (line.top + line.bottom) / 2) == step
                ]
                cells.append(part)
        added += len(cuts)
    table.cells = cells
    return table


def _row_cuts(cells: list[DraftCell], ruled_rows: int) -> list[float]:
    if sum(len(cell.lines) > 2 for cell in cells) < 2:
        return []
    rows = group_rows(line for cell in cells for line in cell.lines)
    owner = {line: cell.column for cell in cells for line in cell.lines}
    wide = [row for row in rows if len({owner[line] for line in row}) > 1]
    numeric = [row for row in wide if any(NUMBER.fullmatch(line.text) for line in row[1:])]
    is_body = len(wide) > max(2 * ruled_rows, 0.85 * len(rows)) and not any(
        line.text[0].islower() for row in wide for line in row
    )
    if len(numeric) < 3 and not (is_body and all(line.text.isascii() for line in wide[0])):
        return []
    known = rows_going_on([[(owner[line], line) for line in row] for row in rows])
    cuts = []
    for index, (before, row) in enumerate(pairwise(rows), 1):
        opens = not _goes_on(row[0]) and (row in wide or owner[row[0]] == cells[0].column)
        if not known.get(index, not (opens or (before in numeric and row in numeric))):
            cuts.append((before[0].bottom + row[0].top) / 2)
    return cuts


def _cuts_by_order(cells: list[DraftCell]) -> list[float]:
    """One row is written a cell at a time, so a return to the first column starts another."""
    rows = group_rows(line for cell in cells for line in cell.lines)
    if len(rows) < 2 or not rows[0][0].style.font:  # OCR reads a line at a time
        return []
    owner = {line: cell.column for cell in cells for line in cell.lines}
    cuts = []
    for start, end in pairwise([*fresh_starts(rows), len(rows)]):
        lines = sorted((line for row in rows[start:end] for line in row), key=lambda x: x.order)
        latest = max((line for row in rows[:start] for line in row), key=lambda x: x.order)
        if any(_goes_on(line) or WIDE.match(line.text) for line in rows[start]):
            continue
        if owner[lines[0]] == cells[0].column < owner[latest]:
            cuts.append((rows[start - 1][0].bottom + rows[start][0].top) / 2)
    return cuts


def _goes_on(line: Line) -> bool:
    """Whether it starts in the middle of a sentence. A symbol may be a small letter too."""
    return line.text[0].islower() and not line.runs[0].style.math and len(line.text) > 1
