"""Find the tables of a sheet: title blocks, parts lists and table entities are all lines and texts.

Each text looks for the closed cell around it, and a table grows from there through the cells that
share its sides. Rooms and frames are told from cells by being far taller than their text.
The sheet is searched once for each direction in which its texts run.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from statistics import median

import numpy as np

from doclane.converters.common.cad.aligned import aligned_tables
from doclane.converters.common.cad.model import (
    Array,
    CadShape,
    CadSheet,
    CadTable,
    CadText,
    Extents,
    union,
)
from doclane.converters.common.cad.rules import Rules, segments_of
from doclane.converters.common.cad.symbols import Linework
from doclane.converters.common.cad.views import is_level, views_of
from doclane.document.elements import Span

# In text heights.
SAME_LINE = 0.1
SAME_EDGE = 0.4
MAX_CELL_HEIGHT = 7  # beyond the height of the text in it
MAX_ENTITY_CELL_HEIGHT = 60  # in a table entity, which is known to be a table
MIN_CELL_SIDE = 0.9  # less is the gap in a double line or a wall

MIN_FILLED_CELLS = 4
MIN_FILLED_SHARE = 0.15
MAX_PLACES = 200_000  # rows times columns
MIN_SHARED_COLUMNS = 0.3  # with fewer in common, what is above a line is a table of its own


def find_tables(sheet: CadSheet) -> list[CadTable]:
    texts = [
        text
        for text in sheet.texts
        if not text.origin.hidden and text.origin.role in (None, "attribute", "table")
        if text.height > 0
    ]
    if len(texts) < 2:
        return []
    segments = segments_of(filter(_may_be_a_rule, sheet.shapes))
    found: list[CadTable] = []
    for view in views_of(texts):
        taken = {id(text) for table in found for text in table.texts}
        level = view.level([text for text in texts if id(text) not in taken])
        lines = view.level_points(segments)
        linework = Linework(lines)
        ruled = [
            t for t in _ruled_tables(level, lines) if view.suits(t) and not _is_chip(t, linework)
        ]
        taken = {id(text) for table in ruled for text in table.texts}
        loose = [text for text in level if id(text) not in taken and is_level(text)]
        found += map(view.on_sheet, [*ruled, *aligned_tables(loose, linework)])
    return found


def _is_chip(table: CadTable, lines: Linework) -> bool:
    """Its pins look like the rules of rows, and its body like a cell that spans them."""
    return any(span["rows"] == len(table.rows) for span in table.spans) and lines.has_pins(table)


def _may_be_a_rule(shape: CadShape) -> bool:
    role = shape.origin.role
    is_seen = role == "table" or (role is None and not shape.origin.hidden)
    return is_seen and shape.kind in ("line", "outline")


def _ruled_tables(texts: list[CadText], segments: Array) -> list[CadTable]:
    if len(texts) < 2:
        return []
    small_text = float(np.quantile([text.height for text in texts], 0.1))
    rules = Rules(segments, SAME_LINE * small_text, MAX_CELL_HEIGHT * small_text)
    filled: dict[Extents, list[CadText]] = defaultdict(list)
    for text in texts:
        if cell := rules.cell(*_inside(text), text.height, _max_height(text)):
            filled[cell].append(text)
    grids = []
    seen: set[Extents] = set()
    for cell, (text, *_) in filled.items():
        if cell not in seen:
            for part in _split(_grow(cell, text, rules, seen), SAME_EDGE * text.height):
                grids += _grid(part, filled)
    return grids


def _inside(text: CadText) -> tuple[float, float]:
    """A point of the text near its anchor, since its far end is only estimated."""
    left, bottom, right, top = text.box
    return text.at(min(max((left + right) / 2, -0.5), 0.5), min(max((bottom + top) / 2, -0.5), 0.5))


def _max_height(text: CadText) -> float:
    _, bottom, _, top = text.extents()
    room = MAX_ENTITY_CELL_HEIGHT if text.origin.role == "table" else MAX_CELL_HEIGHT
    return top - bottom + room * text.height


def _grow(first: Extents, text: CadText, rules: Rules, seen: set[Extents]) -> list[Extents]:
    height = text.height
    step, tallest = SAME_EDGE * height, 3 * _max_height(text)  # merged cells are taller
    cells = [first]
    seen.add(first)
    for left, bottom, right, top in cells:
        probes = [
            *product((left - step, right + step), (bottom + step, top - step)),
            *product((left + step, right - step), (bottom - step, top + step)),
        ]
        for x, y in probes:
            cell = rules.cell(x, y, height, tallest)
            if not cell or cell in seen or len(cells) > MAX_PLACES:
                continue
            if min(cell[2] - cell[0], cell[3] - cell[1]) >= MIN_CELL_SIDE * height:
                seen.add(cell)
                cells.append(cell)
    return cells


def _split(cells: list[Extents], tolerance: float) -> Iterator[list[Extents]]:
    """Part a parts list from the title block that it stands on: their columns differ."""
    bands: list[list[Extents]] = []
    floor = np.inf
    for cell in sorted(cells, key=lambda cell: -cell[3]):
        if cell[3] <= floor + tolerance:
            bands.append([])
        bands[-1].append(cell)
        floor = min(floor, cell[1])
    columns = [set(sorted({cell[0] for cell in band})[1:]) for band in bands]
    start = 0
    for index in range(2, len(bands)):
        above, below = columns[index - 1], columns[index]
        is_list = index - start >= 2 and len(above) >= 2 and above == columns[index - 2]
        differs = len(below) >= 2 and len(above & below) < MIN_SHARED_COLUMNS * len(above | below)
        if is_list and differs and not below <= above:
            yield [cell for band in bands[start:index] for cell in band]
            start = index
    yield [cell for band in bands[start:] for cell in band]


def _grid(cells: list[Extents], filled: dict[Extents, list[CadText]]) -> list[CadTable]:
    texts = [text for cell in cells for text in filled.get(cell, ())]
    if len(texts) < 2:
        return []
    tolerance = SAME_EDGE * median(text.height for text in texts)
    xs = _edges((x for cell in cells for x in cell[::2]), tolerance)
    ys = _edges((-y for cell in cells for y in cell[1::2]), tolerance)
    if len(xs) * len(ys) > MAX_PLACES:
        return []
    grid = CadTable(union(np.array(cells)), [[""] * (len(xs) - 1) for _ in ys[1:]], [], {}, [])
    taken: set[tuple[int, int]] = set()
    for cell in sorted(cells, key=lambda cell: (cell not in filled, -cell[3], cell[0])):
        column, right = (bisect_right(xs, x) - 1 for x in cell[::2])
        bottom, row = (bisect_right(ys, -y) - 1 for y in cell[1::2])
        places = set(product(range(row, bottom), range(column, right)))
        if not places or places & taken:
            continue
        taken |= places
        if len(places) > 1:
            grid.spans.append(
                Span(row=row, column=column, rows=bottom - row, columns=right - column)
            )
        if cell in filled:
            grid.rows[row][column] = _cell_text(filled[cell])
            grid.cells[row, column] = cell
            grid.texts += filled[cell]
    grid.spans.sort(key=lambda span: (span["row"], span["column"]))
    return [grid] if _is_table(grid, len(cells)) else []


def _is_table(grid: CadTable, cell_count: int) -> bool:
    if grid.texts and all(text.origin.role == "table" for text in grid.texts):
        return True
    rows, columns = ({place[axis] for place in grid.cells} for axis in (0, 1))
    enough = len(grid.cells) >= max(MIN_FILLED_CELLS, MIN_FILLED_SHARE * cell_count)
    return enough and len(rows) > 1 and len(columns) > 1


def _edges(values: Iterable[float], tolerance: float) -> list[float]:
    edges: list[float] = []
    for value in sorted(values):
        if not edges or value - edges[-1] > tolerance:
            edges.append(value)
    return edges


def _cell_text(texts: list[CadText]) -> str:
    lines: list[list[CadText]] = []
    for text in sorted(texts, key=lambda text: -_inside(text)[1]):
        if not lines or _inside(lines[-1][0])[1] - _inside(text)[1] > text.height / 2:
            lines.append([])
        lines[-1].append(text)
    return "\n".join(" ".join(t.text for t in sorted(line, key=_inside)) for line in lines)
