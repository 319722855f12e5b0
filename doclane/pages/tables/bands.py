"""Part the rows of a grid that rules its columns, and of its rows only the header or the totals."""

from bisect import bisect_left
from itertools import accumulate, pairwise, product

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import WIDE
from doclane.pages.tables.cell_order import fresh_starts
from doclane.pages.tables.cells import DraftCell, DraftTable
from doclane.pages.tables.columns import Piece, merge
from doclane.pages.tables.row_breaks import RowBreaks
from doclane.pages.tables.sketch import Sketch
from doclane.pages.tables.values import is_amount, is_broken_number, is_value

MAX_BANDS = 3  # of a table that rules only its header, its body and its total
MIN_HEADED_COLUMNS = 4
PADDING = 1.3  # ems, on both sides of a cell's text together
MAX_NAME_LINES = 3  # of a cell that stands beside several rows


def split_bands(table: DraftTable) -> None:
    bands: dict[int, list[DraftCell]] = {}
    for cell in table.cells:
        bands.setdefault(cell.row, []).append(cell)
    spanned = {y for c in table.cells if c.rows > 1 for y in range(c.row, c.row + c.rows)}
    tall = _tall_cells(bands)
    by_cells = any(_is_written_by_cells(cells) for row, cells in tall.items() if row)
    cuts: dict[int, list[float]] = {}
    whole = {id(cell) for cells in tall.values() for cell in _names_of_rows(cells)}
    for row, cells in tall.items():
        is_body = row > 0 or len(bands) == 1
        found = _cuts_by_turns(cells, whole, by_cells) if is_body else []
        if found := found or _cuts(cells, len(bands), is_body and row not in spanned):
            cuts[row] = found
    if cuts:
        _cut_cells(table, cuts, whole)


def _tall_cells(bands: dict[int, list[DraftCell]]) -> dict[int, list[DraftCell]]:
    own = {row: [cell for cell in cells if cell.rows == 1] for row, cells in bands.items()}
    return {row: cells for row, cells in own.items() if _may_hold_rows(cells)}


def _may_hold_rows(cells: list[DraftCell]) -> bool:
    return sum([len(cell.lines) > 1 for cell in cells]) > 1 and not any(c.tables for c in cells)


def _is_written_by_cells(cells: list[DraftCell]) -> bool:
    """Whether the last cell of some turn is written to its end before the next turn starts."""
    owner = {line: cell for cell in cells for line in cell.lines}
    return any(
        len(turn) > 2
        and owner[turn[0]] is not owner[turn[-1]] is owner[turn[-2]]
        and turn[-1].top > turn[-2].top + turn[-1].size / 2
        for turn in _turns(owner)[:-1]
    )


def _cut_cells(table: DraftTable, cuts: dict[int, list[float]], whole: set[int]) -> None:
    """A cell that spans bands, or whose id is in `whole`, spans the rows that are cut."""
    starts = [0, *accumulate(len(cuts.get(y, ())) + 1 for y in range(table.row_count))]
    cells = []
    for cell in table.cells:
        own = cuts.get(cell.row) if cell.rows == 1 else None
        cell.row, cell.rows = starts[cell.row], starts[cell.row + cell.rows] - starts[cell.row]
        cells += _parts(cell, own) if own and id(cell) not in whole else [cell]
    table.cells = sorted(cells, key=lambda cell: (cell.row, cell.column))


def _names_of_rows(cells: list[DraftCell]) -> list[DraftCell]:
    """Those that stand for all the rows of their band."""
    return cells[: _has_name_beside_rows(cells)] + list(filter(_is_centred, cells))


def _is_centred(cell: DraftCell) -> bool:
    """Whether it has one text, written in one go, in the middle of a tall band."""
    if not 0 < len(lines := cell.lines) <= MAX_NAME_LINES:
        return False
    top, bottom, size = min(x.top for x in lines), max(x.bottom for x in lines), lines[0].size
    over, under = top - cell.box.top, cell.box.bottom - bottom
    orders = [line.order for line in lines]
    is_one = max(orders) - min(orders) < len(lines)
    is_one = is_one and len(group_rows(lines)) == len(lines)
    return is_one and min(over, under) > 0.35 * size and abs(over - under) < 1.2 * size


def _has_name_beside_rows(cells: list[DraftCell]) -> bool:
    """Whether the first was written whole, and then the others a row at a time."""
    if not 0 < len((name := cells[0]).lines) <= MAX_NAME_LINES:
        return False
    turns = _turns({line: cell for cell in cells for line in cell.lines})
    if len(turns) < 2 or not set(name.lines) <= set(turns[0]) or len(turns[1]) < 2:
        return False
    return max(line.bottom for line in name.lines) > turns[1][0].box.centre[1]


def _parts(cell: DraftCell, cuts: list[float]) -> list[DraftCell]:
    return [
        DraftCell(
            cell.row + step,
            cell.column,
            cell.box._replace(top=top, bottom=bottom),
            columns=cell.columns,
            lines=[line for line in cell.lines if bisect_left(cuts, line.box.centre[1]) == step],
        )
        for step, (top, bottom) in enumerate(pairwise([cell.box.top, *cuts, cell.box.bottom]))
    ]


def _cuts(cells: list[DraftCell], bands: int, is_plain: bool) -> list[float]:
    """`is_plain` says that the band is no header, and that no cell reaches out of it."""
    owner = {line: cell.column for cell in cells for line in cell.lines}
    rows = group_rows(owner)
    starts: list[int] = []
    if is_plain and _has_own_headings(cells, rows, owner):
        starts = [index for index in range(1, len(rows)) if index == 1 or _is_item(rows, index)]
    elif (
        _has_stacked_amounts(cells)
        or _has_rows_in_turn(rows, owner, is_plain and bands <= MAX_BANDS)
        or _has_many_rows(cells, rows, owner, bands)
    ):
        starts = _starts_by_looks(rows, cells)
    if not starts and bands <= MAX_BANDS and is_plain:
        starts = _starts_by_order(rows, owner, cells[0].column)
    return [(rows[index - 1][0].bottom + rows[index][0].top) / 2 for index in starts]


def _cuts_by_turns(cells: list[DraftCell], whole: set[int], by_cells: bool) -> list[float]:
    """Where the writing goes back to an earlier column, under all that it has written.

    That is a new row, unless the program writes wrapped cells a line at a time.
    """
    cells = [cell for cell in cells if id(cell) not in whole]
    owner = {line: cell for cell in cells for line in cell.lines}
    if len(cells) < 2 or not owner or not next(iter(owner)).style.font:
        return []
    turns = _turns(owner)
    ends = [(max(x.bottom for x in a), min(x.top for x in b)) for a, b in pairwise(turns)]
    if not ends or any(bottom - top > turns[0][0].size / 2 for bottom, top in ends):
        return []
    by_cells = by_cells or any(map(_steps_up, turns))
    signs = [_is_new_row(upper, lower, owner) for upper, lower in pairwise(turns)]
    if None in signs or not (by_cells or 2 * signs.count(True) >= len(signs)):
        return []
    return [(bottom + top) / 2 for bottom, top in ends]


def _turns(owner: dict[Line, DraftCell]) -> list[list[Line]]:
    written = sorted(owner, key=lambda line: (line.order, line.left))
    turns = [written[:1]]
    for before, line in pairwise(written):
        if owner[line].column < owner[before].column:
            turns.append([])
        turns[-1].append(line)
    return turns


def _steps_up(written: list[Line]) -> bool:
    return any(b.left > a.right and b.bottom < a.top + a.size / 2 for a, b in pairwise(written))


def _is_new_row(upper: list[Line], lower: list[Line], owner: dict[Line, DraftCell]) -> bool | None:
    """Whether some line cannot be the rest of the one over it. None if one must be."""
    last = {owner[line].column: line for line in upper}
    first = {owner[line].column: line for line in reversed(lower)}
    pairs = [(last[column], line) for column, line in first.items() if column in last]
    if any(is_broken_number(a.text, b.text) for a, b in pairs):
        return None
    if len(pairs) < 2 or all(b.text[0] in "(（[" or WIDE.match(b.text) for _, b in pairs[1:]):
        return False
    if _have_figures(pairs):
        return True
    if any(a.text.count("(") > a.text.count(")") for a, _ in pairs):
        return False
    roomy = sum(_has_room(a, b, owner[a].box) for a, b in pairs)
    return roomy > any(_goes_on(b) for _, b in pairs[1:])  # small letters take a second sign


def _have_figures(pairs: list[tuple[Line, Line]]) -> bool:
    """Whether a value stands under a value, or two measures under two others."""
    measures = sum(a.text[0].isdigit() and b.text[0].isdigit() for a, b in pairs)
    return measures > 1 or any(is_value(a.text) and is_value(b.text) for a, b in pairs)


def _has_room(line: Line, following: Line, cell: Box) -> bool:
    word = following.box.width * (len(following.text.split()[0]) + 1) / len(following.text)
    return cell.width - line.box.width - word > PADDING * line.size


def _has_own_headings(
    cells: list[DraftCell], rows: list[list[Line]], owner: dict[Line, int]
) -> bool:
    """The items of an invoice: a line of words heads every column, and amounts stand under it."""
    headed = {owner[line] for line in rows[0] if not any(map(str.isdigit, line.text))}
    if len(cells) < MIN_HEADED_COLUMNS or len(headed) < len(cells):
        return False
    values = [line for row in rows[1:] for line in row if is_value(line.text)]
    return len({owner[line] for line in values}) > 1 and any(is_amount(x.text) for x in values)


def _is_item(rows: list[list[Line]], index: int) -> bool:
    """And not the second line of a long name."""
    above, line = rows[index - 1][0], rows[index][0]
    return _has_values(rows[index]) or line.top - above.bottom > line.size


def _has_stacked_amounts(cells: list[DraftCell]) -> bool:
    """Whether each of several names has its own amounts level with it."""
    names, *others = (cell.lines for cell in cells)
    stacked = [
        lines
        for lines in others
        if len(lines) == len(names) > 1
        and all(is_amount(line.text.partition("±")[0].strip()) for line in lines)
        and not any(is_broken_number(a.text, b.text) for a, b in pairwise(lines))
    ]
    return len(stacked) > 1 and not any(map(_goes_on, names))


def _has_rows_in_turn(rows: list[list[Line]], owner: dict[Line, int], is_body: bool) -> bool:
    """Whether rows were written one after the other, and not a cell at a time.

    Some programs write wrapped cells so too. It takes values in each row, or several rows in a
    band that `is_body`: all there is of a table but its header and total.
    """
    full = [row for row in rows if owner[row[0]] != owner[row[-1]]]
    if len(full) < 2 or not full[0][0].style.font or len(fresh_starts(full)) < len(full) - 1:
        return False
    pairs = (pair for upper, lower in pairwise(full) for pair in product(upper, lower))
    if any(is_broken_number(a.text, b.text) for a, b in pairs if owner[a] == owner[b]):
        return False
    first = min(owner.values())
    if is_body and sum(owner[row[0]] == first for row in full) > 2:
        return True
    return all(
        not is_value(row[0].text)
        and any(is_value(line.text) and line.text[0] not in "(（[" for line in row[1:])
        for row in full
    )


def _has_many_rows(
    cells: list[DraftCell], rows: list[list[Line]], owner: dict[Line, int], bands: int
) -> bool:
    if sum(len(cell.lines) > 2 for cell in cells) < 2:
        return False
    wide = [row for row in rows if owner[row[0]] != owner[row[-1]]]
    if sum(map(_has_values, wide)) > 2:
        return not any(
            is_broken_number(a.text, b.text) for cell in cells for a, b in pairwise(cell.lines)
        )
    return (
        len(wide) > max(2 * bands, 0.85 * len(rows))
        and not any(line.text[0].islower() for row in wide for line in row)
        and all(line.text.isascii() for line in wide[0])
    )


def _has_values(row: list[Line]) -> bool:
    return any(is_value(line.text) for line in row[1:])


def _starts_by_looks(rows: list[list[Line]], cells: list[DraftCell]) -> list[int]:
    place = {line: index for index, cell in enumerate(cells) for line in cell.lines}
    columns = [
        [min(x.left for x in cell.lines), max(x.right for x in cell.lines)]
        if cell.lines
        else [0.0, 0.0]
        for cell in cells
    ]
    pieces = [merge([[Piece(place[x], place[x], [x]) for x in row]]) for row in rows]
    sketch = Sketch(Box.around(cell.box for cell in cells), columns, pieces, [])
    chances = RowBreaks(pieces, sketch).chances()
    return [index for index, chance in enumerate(chances) if index and chance > 0.5]


def _starts_by_order(rows: list[list[Line]], owner: dict[Line, int], first: int) -> list[int]:
    """One row is written a cell at a time, so a return to the first column starts another."""
    if not rows[0][0].style.font:  # OCR reads a line at a time
        return []
    starts = []
    for start, end in pairwise([*fresh_starts(rows), len(rows)]):
        earliest = min((line for row in rows[start:end] for line in row), key=lambda x: x.order)
        latest = max((line for row in rows[:start] for line in row), key=lambda x: x.order)
        if any(_goes_on(line) or WIDE.match(line.text) for line in rows[start]):
            continue
        if owner[earliest] == first < owner[latest]:
            starts.append(start)
    return starts


def _goes_on(line: Line) -> bool:
    """Whether it starts in the middle of a sentence. A symbol may be a small letter too."""
    return line.text[0].islower() and not line.runs[0].style.math and len(line.text) > 1
