"""Tables whose cells are drawn."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import CAPTION, FIELD, LONE_LABEL, SOURCE_NOTE, WIDE
from doclane.pages.rules import REACH, Rules
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.bands import split_bands
from doclane.pages.tables.cells import DraftCell, DraftTable, lines_in, lines_outside
from doclane.pages.tables.channels import wide_spaces
from doclane.pages.tables.ends import with_open_ends
from doclane.pages.tables.forms import parts_of_form, without_masthead
from doclane.pages.tables.justified import with_justified_cells
from doclane.pages.tables.lattices import NARROWEST_CELL, Places, find_grids
from doclane.pages.tables.likeness import Surroundings, is_table
from doclane.pages.tables.own_rules import goes_on_unruled, grid_rules
from doclane.pages.tables.touched_rules import with_touched_rules
from doclane.pages.tables.values import is_amount

MAX_PLACES = 20_000
MIN_FORM_WIDTH = 450.0
MAX_PART_COLUMNS = 24  # more are a calendar or a chart
MIN_SINGLE_ROWS, MAX_SINGLE_LINES = 3, 3  # of a table of one column, and of its cells
FEW_BANDS = 7  # between level rules; with more, most rows are ruled
LARGE_SHAPE = 400.0  # square points
MAX_SIGNS = 2  # small shapes in a grid, that make no drawing of it
MIN_FILLED = 0.15  # share of the cells that have text
MIN_FILLED_WITH_DRAWING = 0.55  # the grid of a chart is mostly empty
MIN_REGULAR_WIDTH = 15  # ems
MAX_CUT_WORDS = 0.25  # share of the lines that may run across a rule

_FIGURES_MEET = re.compile(r"\d\S{0,3} [-−+(]?\d")


def take_ruled_tables(
    lines: list[Line], rules: Rules, drawings: Sequence[Box]
) -> tuple[list[DraftTable], list[Line]]:
    tables: list[DraftTable] = []
    if not (rules.down and rules.across):
        return tables, lines
    rules = grid_rules(with_touched_rules(rules, lines), lines)
    for lattice in find_grids(rules, lines):
        for table in _tables_in(lattice, lines, rules, drawings, tables):
            nested = {id(inner) for cell in table.cells for inner in cell.tables}
            tables = [*(other for other in tables if id(other) not in nested), table]
            lines = lines_outside(table.box, lines)
    return tables, lines


def _tables_in(
    lattice: Rules,
    lines: list[Line],
    rules: Rules,
    drawings: Sequence[Box],
    found: Sequence[DraftTable],
) -> list[DraftTable]:
    """The lattice as one table, or else those parts of it that are tables, if it is a form's."""
    if _is_frame(lattice):
        return _single_column(lattice, lines) if len(lattice.across) > MIN_SINGLE_ROWS else []
    if not (inside := lines_in(lattice.box, lines)):
        return []
    lattice = without_masthead(lattice, inside)
    if not (lattice.down and lattice.across):
        return []
    places = Places(lattice)
    if not places.has_sides and goes_on_unruled(lattice, rules, inside[0].size):
        return []
    if table := _table_in(places, inside, lines, rules, drawings, found):
        return [table]
    box = places.box
    is_form = places.unclosed or any(map(_holds_lines_of_form, places.owners.values()))
    if not is_form or box.width < MIN_FORM_WIDTH or _is_drawn_on(box, drawings):
        return []
    parts = (Places(part) for part in parts_of_form(lattice, lines))
    tables = (
        read_places(part, lines_in(part.box, lines), (), ())
        for part in parts
        if len(part.xs) < MAX_PART_COLUMNS and not any(part.box.holds_centre(x.box) for x in found)
    )
    return [table for table in tables if table]


def _is_frame(lattice: Rules) -> bool:
    """Whether it has no upright rule but its sides, as a box round a word has."""
    left, _, right, _ = lattice.box
    return not any(left + NARROWEST_CELL < r.left < right - NARROWEST_CELL for r in lattice.down)


def _single_column(lattice: Rules, lines: list[Line]) -> list[DraftTable]:
    """Boxes of a line or two. Those with more hold a form's sections, with their paragraphs."""
    places = Places(lattice)
    cells = places.find_cells()
    places.fill(lines := lines_in(places.box, lines))
    are_entries = all(
        0 < len(c.lines) == len(group_rows(c.lines)) <= MAX_SINGLE_LINES for c in cells
    )
    if len(cells) < MIN_SINGLE_ROWS or not (places.has_sides and are_entries):
        return []
    is_tight = any(wide_spaces(line) for line in lines) or _is_caption(cells[0], 1)
    return [] if is_tight else [DraftTable(places.box, cells, places.xs, ruled=True)]


def _is_drawn_on(box: Box, drawings: Sequence[Box]) -> bool:
    return any(shape.area > LARGE_SHAPE and box.encloses(shape, REACH) for shape in drawings)


def _table_in(
    places: Places,
    inside: list[Line],
    lines: list[Line],
    rules: Rules,
    drawings: Sequence[Box],
    found: Sequence[DraftTable],
) -> DraftTable | None:
    box = places.box
    if not (inside := lines_in(box, inside)):
        return None
    drawn = [s for s in drawings if box.encloses(s, REACH) and not s.encloses(box, 2 * REACH)]
    if len(drawn) <= MAX_SIGNS and all(shape.area < LARGE_SHAPE for shape in drawn):
        drawn = []  # such as the crossed ring before an invoice's sum in words
    inner = [table for table in found if box.encloses(table.box, REACH)]
    if not (table := read_places(places, inside, drawn, inner)):
        return None
    if _is_ruled_total(table, places):
        return None
    is_plain = not drawn and (is_plain_grid(table, places) or _is_regular(table, places))
    table = _with_unruled_parts(table, lines, rules)
    is_plain = is_plain or (not drawn and _is_boxed_list(table, places))
    around = Surroundings("grid", lines, rules, set(), drawn)
    return table if (is_plain and table.ruled) or is_table(table, around) else None


def _is_boxed_list(table: DraftTable, places: Places) -> bool:
    """A frame with only its columns ruled, which came apart into full rows of one line."""
    is_full = len(table.cells) == table.row_count * (len(table.edges) - 1)
    is_open = len(places.ys) == 2 and table.row_count >= MIN_SINGLE_ROWS
    return is_open and is_full and all(len(cell.lines) == 1 for cell in table.cells)


def _is_ruled_total(table: DraftTable, places: Places) -> bool:
    """A row of figures with rules of its own, which belongs to the table over it."""
    is_open_row = table.row_count == 1 and not places.has_sides
    return is_open_row and not any(line.text[0].isalpha() for line in table.lines)


def read_places(
    places: Places, lines: list[Line], drawn: Sequence[Box], inner: Sequence[DraftTable]
) -> DraftTable | None:
    """Without a caption or a note that shares its frame."""
    xs, ys = places.xs, places.ys
    if not lines or len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > MAX_PLACES:
        return None
    cells = places.find_cells()
    most_cut = min(MAX_CUT_WORDS * len(lines) + 2, len(lines) / 2)
    if places.fill(lines) > most_cut or _is_chart(cells, lines, drawn):
        return None
    if any(map(_holds_lines_of_form, cells)):
        return None
    for table in inner:
        if cell := next((cell for cell in cells if cell.box.encloses(table.box, REACH)), None):
            cell.tables.append(table)
    is_plain = not drawn and len(cells) == len(places.owners)
    box = _without_captions(places.box, cells, len(xs) - 1)
    if not _has_enough_text(cells, is_plain):
        return None
    cells = cells if places.has_sides else _without_overhang(cells, len(xs) - 1)
    cells = [part for cell in cells for part in _unmerged(cell, xs)]
    return _compact(DraftTable(box, cells, xs, ruled=True))


def _is_chart(cells: list[DraftCell], lines: list[Line], drawn: Sequence[Box]) -> bool:
    if not (large := [shape for shape in drawn[:200] if shape.area > LARGE_SHAPE]):
        return False
    if sum(bool(cell.lines) for cell in cells) < MIN_FILLED_WITH_DRAWING * len(cells):
        return True
    crosses = not all(any(cell.box.encloses(shape, REACH) for cell in cells) for shape in large)
    return crosses and sum(len(line.text) for line in lines) < 5 * len(lines)  # only its ticks


def _has_enough_text(cells: list[DraftCell], is_plain: bool) -> bool:
    """A plain grid may have words in one column only: a blank form, or the end of a cut row."""
    filled = [cell for cell in cells if cell.lines or cell.tables]
    if len({cell.column for cell in filled}) > 1:
        has_header = all(cell.lines for cell in cells if not cell.row)
        return has_header or len(filled) >= MIN_FILLED * len(cells)
    if not (is_plain and filled):
        return False
    size = max(line.size for cell in filled for line in cell.lines) if filled[0].lines else 0
    is_roomy = all(cell.box.width > 1.5 * size for cell in cells)
    rows = cells[-1].row + 1
    return is_roomy and len(filled) > rows / 2 and len(cells) > 2


def _holds_lines_of_form(cell: DraftCell) -> bool:
    """Dots lead from each to its blanks, and only those are ruled."""
    return cell.rows > 2 and sum(". . ." in line.text for line in cell.lines) > 2


def _without_captions(box: Box, cells: list[DraftCell], width: int) -> Box:
    """Takes their cells out of the list, and returns what is left of the box."""
    if len(cells) > 1 and _is_caption(cells[0], width):
        box = box._replace(top=cells.pop(0).box.bottom)
    if len(cells) > 1 and _is_caption(cells[-1], width):
        box = box._replace(bottom=cells.pop().box.top)
    return box


def _is_caption(cell: DraftCell, width: int) -> bool:
    if cell.columns < width or not cell.lines or cell.tables:
        return False
    text = min(cell.lines, key=lambda line: line.top).text
    return bool(CAPTION.match(text) or SOURCE_NOTE.match(text))


def _without_overhang(cells: list[DraftCell], width: int) -> list[DraftCell]:
    """The lines of ruled paper run on past a table that is drawn on it, and make no columns."""
    used = [cell for cell in cells if cell.lines or cell.tables]
    has_first = any(cell.column == 0 for cell in used)
    has_last = any(cell.column + cell.columns == width for cell in used)
    if has_first or has_last:
        return cells
    return [cell for cell in cells if 0 < cell.column < width - 1]


def _unmerged(cell: DraftCell, xs: list[float]) -> list[DraftCell]:
    """A row may leave out its rules and still keep its text to the columns."""
    if cell.columns == 1 or not cell.lines or cell.tables or _are_names(cell.lines):
        return [cell]
    step = _columns_of_groups(cell, xs)
    walls = xs[cell.column + step : cell.column + cell.columns : step]
    places = [bisect_left(walls, line.left + line.size) for line in cell.lines]
    is_spread = len(set(places)) >= max(2, cell.columns / step / 2)
    if not (is_spread or _is_flush_with_wall(cell, walls)) or places != [
        bisect_left(walls, max(line.right - line.size, line.left + line.size))
        for line in cell.lines
    ]:
        return [cell]
    parts = [
        DraftCell(cell.row, x, cell.box._replace(left=xs[x], right=xs[x + step]), cell.rows, step)
        for x in range(cell.column, cell.column + cell.columns, step)
    ]
    for place, line in zip(places, cell.lines, strict=True):
        parts[place].lines.append(line)
    return parts


def _are_names(lines: list[Line]) -> bool:
    """Three or more, with one Chinese space after each, wherever that brings the next."""
    return len(lines) > 2 and all(
        WIDE.match(b.text) and abs(b.left - a.right - b.size) < 0.1 * b.size
        for a, b in pairwise(lines)
    )


def _is_flush_with_wall(cell: DraftCell, walls: list[float]) -> bool:
    """Whether its lines all start as a later column's would, and not by being centred."""
    first, middle = cell.lines[0], cell.box.centre[0]
    return (
        any(0 < first.left - x < 0.7 * first.size for x in walls)
        and all(abs(line.left - first.left) < 1 for line in cell.lines)
        and all(abs(line.box.centre[0] - middle) > 1 for line in cell.lines[-1:])
        and len(cell.lines) > 1
    )


def _columns_of_groups(cell: DraftCell, xs: list[float]) -> int:
    """How many columns each of its lines heads, if each is centred over an equal share; else 1."""
    step, rest = divmod(cell.columns, len(cell.lines))
    if rest or any(len(line.text) == 1 for line in cell.lines):
        return 1
    shares = pairwise(xs[cell.column : cell.column + cell.columns + 1 : step])
    are_centred = all(
        abs(left + right - line.left - line.right) < 0.4 * (right - left)
        for line, (left, right) in zip(
            sorted(cell.lines, key=lambda x: x.left), shares, strict=True
        )
    )
    return step if are_centred else 1


def _compact(table: DraftTable) -> DraftTable:
    """Drop the rows and columns that are only slivers between rules which do not quite meet."""
    size = min([line.size for line in table.lines], default=0)
    real = [
        cell
        for cell in table.cells
        if cell.lines or cell.tables or min(cell.box.width, cell.box.height) > 0.9 * size
    ]
    if not any(cell.lines or cell.tables or cell.rows > 1 for cell in real if not cell.row):
        real = [cell for cell in real if cell.row]  # all that a page break left of a row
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
    """Whether most rows of text have a wide gap inside some cell, or figures side by side."""
    if any(cell.tables for cell in table.cells):
        return False
    gapped = {round(row[0].top) for cell in table.cells for row in _gapped_rows(cell)}
    lines = table.lines
    spaced = (line for line in lines if " " in line.text and _FIGURES_MEET.search(line.text))
    gapped.update(round(line.top) for line in spaced if wide_spaces(line))
    return len(gapped) > 1 and len(gapped) > 0.4 * len(group_rows(lines))


def _gapped_rows(cell: DraftCell) -> list[list[Line]]:
    lines = cell.lines
    if len(lines) < 2 or max([x.left for x in lines]) <= min([x.right for x in lines]):
        return []
    return [
        row
        for row, below in pairwise([*group_rows(with_justified_cells(lines)), []])
        if any(_is_gutter(before, after) for before, after in pairwise(row))
        and not (len(below) == 1 and below[0].text[0].islower() and row[-1].text[0].islower())
    ]


def _is_gutter(before: Line, after: Line) -> bool:
    """And not the space after a bullet or a sign, or between the characters of a short name."""
    is_sign = len(before.text) == 1 and not before.text.isalnum()
    is_spread = len(before.text) == 1 and WIDE.match(before.text)
    is_wide = after.left - before.right > (0.9 if WIDE.match(after.text) else 0.7) * after.size
    is_item = (is_sign or LONE_LABEL.fullmatch(before.text)) and not is_amount(after.text)
    return is_wide and not (is_spread or (is_item and len(after.text) > 1))


def _with_unruled_parts(table: DraftTable, lines: list[Line], rules: Rules) -> DraftTable:
    """With the columns or rows that its rules leave out."""
    _nest_unruled(table, rules)
    if _has_unruled_columns(table):
        box = with_open_ends(table.box, lines, set())  # a row of headings may have no such rules
        inside = lines_in(box, lines)
        aligned = build_aligned_table(inside, rules.within(box), box)
        if aligned and len(aligned.edges) > len(table.edges):
            return aligned
    bands = table.row_count
    split_bands(table)
    is_partial = table.row_count > bands or _is_cut_beyond_rules(table, lines, rules)
    return _read_by_alignment(table, lines, rules) if is_partial and bands <= FEW_BANDS else table


def _nest_unruled(table: DraftTable, rules: Rules) -> None:
    for cell in table.cells:
        rows = _gapped_rows(cell) if cell.row and len(cell.lines) > 3 and not cell.tables else []
        if len(rows) > 1 and _is_alone_in_columns(cell, len(rows), table):
            box = Box.around(line.box for row in rows for line in row)
            inner = build_aligned_table(lines_in(box, cell.lines), rules.within(box), box)
            if inner and is_table(inner, Surroundings("rules", cell.lines, rules, set())):
                cell.tables, cell.lines = [inner], lines_outside(box, cell.lines)


def _is_alone_in_columns(cell: DraftCell, rows: int, table: DraftTable) -> bool:
    """The cells round it have plain text, and no name for each of its rows."""
    column = [other for other in table.cells if other.column == cell.column and other.lines]
    beside = [other for other in table.cells if other.row == cell.row and other is not cell]
    return (
        2 * sum(bool(_gapped_rows(other)) for other in column) < len(column)
        and all(len(name.lines) < rows for name in beside[:1])
        and not any(map(_gapped_rows, beside))
    )


def _read_by_alignment(table: DraftTable, lines: list[Line], rules: Rules) -> DraftTable:
    """A grid that leaves out the rules between rows may hide the cells that span several."""
    has_title = table.cells[0].columns == len(table.edges) - 1
    if has_title or any(cell.tables or (cell.row and cell.rows > 1) for cell in table.cells):
        return table
    if any(sum(bool(FIELD.match(line.text)) for line in cell.lines) > 1 for cell in table.cells):
        return table  # a form, whose cell lists several fields
    inside = lines_in(table.box, lines)
    aligned = build_aligned_table(inside, rules.within(table.box), table.box)
    if aligned and len(aligned.edges) > len(table.edges) and _fills_columns(aligned):
        return aligned
    if not aligned or len(aligned.edges) != len(table.edges) or aligned.row_count < table.row_count:
        return table
    return replace(aligned, ruled=True, edges=table.edges)


def _fills_columns(table: DraftTable) -> bool:
    """Whether each has a heading or a name for most rows, unlike a gap in one cell's text."""
    filled = [0] * (len(table.edges) - 1)
    for cell in table.cells:
        if cell.columns == 1:
            is_heading = cell.row < table.header_rows and len(cell.lines[0].text) > 1
            filled[cell.column] += cell.rows + table.row_count * is_heading
    return 2 * min(filled) > table.row_count


def _is_cut_beyond_rules(table: DraftTable, lines: list[Line], rules: Rules) -> bool:
    """Whether a line was cut at an upright rule that stops short of it, as under a heading."""
    whole = set(table.lines)
    cut = [line for line in lines if line not in whole and table.box.holds_centre(line.box)]
    return any(
        line.left + line.size < x < line.right - line.size
        and not any(
            abs(rule.left - x) < REACH and rule.top < line.box.centre[1] < rule.bottom
            for rule in rules.down
        )
        for line in cut
        for x in table.edges
    )


def is_plain_grid(table: DraftTable, places: Places) -> bool:
    """Charts, diagrams and the frames of pages have open cells, or few with text."""
    filled = sum(cell.rows * cell.columns for cell in table.cells if cell.lines)
    is_filled = filled > table.row_count * (len(table.edges) - 1) / 2
    texts = [cell.lines[0].text for cell in table.cells if cell.lines]
    is_enough = len(texts) > 5 or (table.row_count > 1 and sum(len(text) > 2 for text in texts) > 3)
    return is_filled and is_enough and not places.unclosed


def _is_regular(table: DraftTable, places: Places) -> bool:
    """A wide grid with no merged cell is a table, however little of it a page has."""
    is_wide = table.box.width > MIN_REGULAR_WIDTH * table.lines[0].size
    headings = [cell for cell in table.cells if cell.column and not cell.row]
    is_headed = table.row_count > 1 and all(
        c.lines and c.lines[0].text[0].isalpha() for c in headings
    )
    return is_wide and (places.has_sides or is_headed) and len(table.cells) == len(places.owners)
