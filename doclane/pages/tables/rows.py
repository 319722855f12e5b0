"""Find the rows in the body of a table that has no grid, and the cells that span several."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.tables.cell_order import CELL_PITCH
from doclane.pages.tables.cells import DraftCell
from doclane.pages.tables.columns import Piece, Row, merge, under
from doclane.pages.tables.row_breaks import RowBreaks
from doclane.pages.tables.sketch import OVERLAPPING, Sketch, count_clashes, is_ruled_off, middle
from doclane.pages.tables.turns import without_tall_cells
from doclane.pages.tables.values import is_value

UNSURE = 0.3  # a chance that is further than this from both yes and no
CENTRED = 0.7  # ems
SMALL = 0.92  # times the size of the cells
SHORT_NAME = 10  # ems


def body_cells(sketch: Sketch, header: int, first_row: int) -> tuple[list[DraftCell], int]:
    """The cells under the `header` rows of text, and how many of their breaks were a near thing."""
    whole, remarks = _with_whole_remarks(sketch.rows[header:])
    text_rows, floating = without_floating(whole, sketch)
    if not text_rows:
        return [], 0
    titles = {index for index in range(len(text_rows)) if _widen_title(index, text_rows, sketch)}
    titles |= {index for index, row in enumerate(text_rows) if row[0] in remarks}
    chances = RowBreaks(text_rows, sketch).chances()
    chances = [1 if {i - 1, i} & titles else chance for i, chance in enumerate(chances)]
    _part_floating(floating, text_rows, chances)
    starts = [index for index, chance in enumerate(chances) if chance > 0.5]
    rows = [merge(text_rows[start:end]) for start, end in pairwise([*starts, len(text_rows)])]
    cells = {
        (y, p.first): DraftCell(first_row + y, p.first, p.box, 1, p.last - p.first + 1, p.lines)
        for y, row in enumerate(rows)
        for p in row
    }
    _span_rows(rows, cells, floating, sketch, first_row)
    unsure = sum(UNSURE < chance < 1 - UNSURE for chance in chances)
    return sorted(cells.values(), key=lambda cell: (cell.row, cell.column)), unsure


def is_remark(line: Line, name: Line, above: Line) -> bool:
    """Small print that is indented under the `name` of a row, as a laboratory's comment is."""
    is_indented = name.left + name.size < line.left < name.right
    return is_indented and line.size < SMALL * name.size and line.top - above.bottom < line.size


def _with_whole_remarks(rows: list[Row]) -> tuple[list[Row], list[Piece]]:
    """One that runs across the columns is a row by itself, with all its lines."""
    kept, remarks = rows[:1], list[Piece]()
    for row in rows[1:]:
        piece, upper = row[0], kept[-1][0]
        line, name = piece.lines[0], upper.lines[-1]
        if len(row) == 1 and remarks and upper is remarks[-1] and line.size == name.size:
            upper.lines += piece.lines
            continue
        if len(row) == 1 and piece.last > piece.first + 1 and is_remark(line, name, name):
            remarks.append(piece := replace(piece, lines=[line]))
        kept.append([piece, *row[1:]])
    return kept, remarks


def without_floating(rows: list[Row], sketch: Sketch) -> tuple[list[Row], list[Piece]]:
    """Set apart the text that stands halfway between two rows, since it belongs to both."""
    rows, floating = without_tall_cells(rows)
    full = max(max(map(len, rows), default=0) - 1, 2)
    pitches = [b - a for a, b in pairwise(middle(row) for row in rows if len(row) >= full)]
    usual = median(pitches) if pitches else 0
    kept = rows[:1]
    for row, below in pairwise(rows[1:]):
        above = kept[-1]
        room = middle(below) - middle(above)
        nearest = min(middle(row) - middle(above), middle(below) - middle(row))
        is_between = room < 1.4 * usual or nearest < OVERLAPPING * row[0].lines[0].size
        if is_between and _is_beside(row, above, below, sketch):
            floating += row
        else:
            kept.append(row)
    return kept + rows[1:][-1:], floating


def _part_floating(floating: list[Piece], rows: list[Row], chances: list[float]) -> None:
    """Two figures of one column that are each centred on some lines are in different rows."""
    middles = list(map(middle, rows)) if floating else []
    figures = sorted((p.first, middle([p])) for p in floating if is_value(p.lines[0].text))
    for (column, upper), (other, lower) in pairwise(figures):
        between = range(bisect_left(middles, upper) + 1, bisect_left(middles, lower))
        if column == other and between:
            chances[max(between, key=chances.__getitem__)] = 1


def _is_beside(row: Row, above: Row, below: Row, sketch: Sketch) -> bool:
    """Whether it has its columns to itself, next to two rows and not two lines of one cell."""
    rules = sketch.rules_between(above, below)
    if any(under(piece, above) or under(piece, below) for piece in row):
        return False
    if any(is_ruled_off(piece, rules) for piece in row):
        return False
    up, down = middle(row) - middle(above), middle(below) - middle(row)
    if up > 1.7 * down and below[0].lines[0].order < row[0].lines[0].order:
        return False  # the first line of a cell, on which the others of its row are centred
    if rules or count_clashes(below, above):
        return True
    is_in_turn = above[-1].lines[-1].order < below[0].lines[0].order
    return is_in_turn and min(len(above), len(below)) > 1 and bool(row[0].lines[0].style.font)


def _widen_title(index: int, rows: list[Row], sketch: Sketch) -> bool:
    """The title of a group of rows is centred on the table, or on its columns of values."""
    piece, last = rows[index][0], len(sketch.columns) - 1
    if len(rows[index]) > 1 or is_value(piece.lines[0].text):
        return False
    if not piece.first and _is_title_on_left(index, rows, sketch):
        return True
    if not piece.last:
        return False
    if piece.first == piece.last and not _stands_apart(index, rows, sketch):
        return False
    first = min((0, 1), key=lambda first: sketch.off_centre(piece, first, last))
    width = (sketch.columns[last][1] - sketch.columns[first][0]) / piece.lines[0].size
    if first == last or sketch.off_centre(piece, first, last) > max(CENTRED, 0.06 * width):
        return False
    piece.first, piece.last = min(first, piece.first), last
    return True


def _is_title_on_left(index: int, rows: list[Row], sketch: Sketch) -> bool:
    """The upright rules stop at it, or it has a type of its own and a rule or room by it."""
    row = rows[index]
    if index + 1 == len(rows) or len(below := rows[index + 1]) < 2:
        return False
    if sketch.inner_walls(below) and not sketch.inner_walls(row):
        row[0].last = len(sketch.columns) - 1
        return True
    line, lower = row[0].lines[0], below[0].lines[0]
    if index and _opens_group(line, rows[index - 1][0].lines[0], lower):
        return True
    is_marked = (line.bold and not lower.bold) or (line.italic and not lower.italic)
    is_ruled = not index or sketch.is_crossed_by(sketch.rules_between(rows[index - 1], row))
    pitch = min(lower.top - line.top, line.top - rows[index - 1][0].lines[-1].top)
    is_apart = line.bold and not below[0].first and pitch > CELL_PITCH * line.size
    if not (is_marked and (is_ruled or is_apart)) or (is_value(lower.text) and below[0].first):
        return False
    if row[0].last or sketch.is_crossed_by(sketch.rules_between(row, below)):
        row[0].last = len(sketch.columns) - 1
    return True


def _opens_group(line: Line, upper: Line, lower: Line) -> bool:
    """After a blank, a name is followed by an indented one, which is not the rest of it."""
    is_after_blank = line.top - upper.top > lower.top - line.top + line.size
    is_indented = line.size / 3 < lower.left - line.left < 3 * line.size
    is_short = line.box.width < SHORT_NAME * line.size
    return is_after_blank and is_indented and is_short and not lower.text[0].islower()


def _stands_apart(index: int, rows: list[Row], sketch: Sketch) -> bool:
    """Whether a lone line has a rule over it, and under it something else than its next line."""
    row, below = rows[index], rows[min(index + 1, len(rows) - 1)]
    if len(below) < 2 or not (lower := under(row[0], below)):
        return False
    if index and not sketch.is_crossed_by(sketch.rules_between(rows[index - 1], row)):
        return False
    line, other = row[0].lines[0], lower.lines[0]
    return (
        is_value(other.text) or line.style != other.style or bool(sketch.rules_between(row, below))
    )


def _span_rows(
    rows: list[Row],
    cells: dict[tuple[int, int], DraftCell],
    floating: list[Piece],
    sketch: Sketch,
    first_row: int,
) -> None:
    """A name that is centred beside several rows, with nothing over or under it, spans them."""
    middles = [Box.around(piece.box for piece in row).centre[1] for row in rows]
    named = [(y, row[0], False) for y, row in enumerate(rows) if _may_span(y, rows)]
    for piece in floating:
        # It may be centred on the lines of a wrapped cell, which are one row by now.
        foot = piece.box.centre[1] + piece.lines[0].size / 4
        y = max(sum(other < foot for other in middles) - 1, 0)
        if other := under(piece, rows[y]):  # the rows beside it turned out to be one
            cell = cells[y, other.first]
            cell.lines += piece.lines
            cell.box = Box.around([cell.box, piece.box])
            continue
        rows[y].append(piece)
        width = piece.last - piece.first + 1
        cells[y, piece.first] = DraftCell(0, piece.first, piece.box, 1, width, piece.lines)
        named.append((y, piece, True))
    for y, piece, floats in sorted(named, key=lambda entry: entry[0]):
        start, end = _centred_rows(y, piece, floats, rows, middles, sketch)
        cell = cells[y, piece.first]
        cell.row, cell.rows = first_row + start, end - start + 1
        for row in rows[start:y] + rows[y + 1 : end + 1]:
            row.append(piece)


def _may_span(y: int, rows: list[Row]) -> bool:
    piece = rows[y][0]
    return (
        0 < y < len(rows) - 1
        and len(rows[y]) > 1
        and piece.last < min(rows[y - 1][0].first, rows[y + 1][0].first)
    )


def _centred_rows(
    y: int, piece: Piece, floats: bool, rows: list[Row], middles: Sequence[float], sketch: Sketch
) -> tuple[int, int]:
    """The first and last of the rows that a piece in row `y` stands for."""

    def is_ruled(upper: int) -> bool:
        rules = [rule for rule in sketch.rules if middles[upper] < rule.top < middles[upper + 1]]
        return is_ruled_off(piece, rules)

    start = last = y
    while start and not under(piece, rows[start - 1]) and not is_ruled(start - 1):
        start -= 1
    while last + 1 < len(rows) and not under(piece, rows[last + 1]) and not is_ruled(last):
        last += 1
    centre, size = piece.box.centre[1], piece.lines[0].size
    end = min(range(y, last + 1), key=lambda i: abs(middles[start] + middles[i] - 2 * centre))
    is_centred = abs(middles[start] + middles[end] - 2 * centre) < 2 * CENTRED * size
    is_first = piece.lines[0].order < rows[start][0].lines[0].order
    fills_band = (not start or is_ruled(start - 1)) and (end + 1 == len(rows) or is_ruled(end))
    if is_centred and end > y and (floats or is_first or fills_band):
        return start, end
    return y, min(y + floats, last)
