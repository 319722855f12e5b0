"""Find tables that have no cells drawn: level texts that stand in close rows and columns.

Two texts side by side, with two more side by side under them, are the seed of a table. The labels
of rooms and pins stand so too, but the lines around them tell, and columns of notes are prose.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
import shapely

from doclane.converters.common.cad.lettering import width_of
from doclane.converters.common.cad.model import Array, CadTable, CadText, union
from doclane.converters.common.cad.symbols import Linework

# In text heights.
SAME_ROW = 0.4
WIDEST_GAP, TALLEST_GAP = 24, 3.2
PROSE = 16
LETTER_PITCH = 2
TIDY = (0.25, 0.8)  # by which neighbours in a row, and in a column, may be out of line

LIKE_HEIGHT = 1.7
MIN_FILLED_SHARE = 0.5
TIDY_SHARE = 0.7
MOST_EMPTY = 2  # cells side by side
MAX_NEIGHBOURS = 200  # on average; more are texts piled on one another
_QUERIED_AT_ONCE = 256
_NOTE_NUMBER = re.compile(r"[(（]?\w{1,2}[.、)）]")
_COLONS = (":", "：", "=")


def aligned_tables(texts: Sequence[CadText], lines: Linework) -> Iterator[CadTable]:
    if len(texts) < 2:
        return
    boxes = np.array([text.extents() for text in texts])
    heights = np.array([text.height for text in texts])
    tree = shapely.STRtree(shapely.box(*boxes.T))
    taken: set[int] = set()
    for seed in sorted(_seeds(texts, boxes, heights, tree), key=len, reverse=True):
        height = float(np.median(heights[seed]))
        inside = tree.query(shapely.box(*union(boxes[seed]))).tolist()
        members = sorted(at for at in inside if heights[at] < LIKE_HEIGHT**2 * height)
        if not taken.isdisjoint(members):
            continue
        table = _table([texts[at] for at in members], height)
        if table and not lines.are_labels(table):
            taken.update(members)
            table.is_doubtful = not (_reads_as_table(table) or lines.has_rules(table))
            yield table


def _seeds(
    texts: Sequence[CadText], boxes: Array, heights: Array, tree: shapely.STRtree
) -> list[list[int]]:
    """Each is a group of texts that rows and columns hold together."""
    left, bottom, right, top = boxes.T
    reach = SAME_ROW * heights
    beside = (left, top - 2 * reach, right + WIDEST_GAP * heights, top - reach)
    to_right = _nearest(tree, beside, left, heights)
    to_right = {a: b for a, b in to_right.items() if abs(top[a] - top[b]) < 2 * reach[a]}
    below = _nearest(tree, (left, bottom - TALLEST_GAP * heights, right, bottom), -top, heights)
    links: dict[int, set[int]] = defaultdict(set)
    for one, other in to_right.items():
        group = [other] if _are_lists(texts[one], texts[other]) else []
        if one in below:
            row, next_row = _following(one, to_right), _following(below[one], to_right)
            # Empty cells may lie between the two, in either row.
            for at, text in enumerate(row):
                if below.get(text) in next_row:
                    group = [*row[: at + 1], below[one], below[text]]
                    break
        for member in group:
            links[one].add(member)
            links[member].add(one)
    return [_with_heading(group, to_right, top, reach) for group in _groups(links)]


def _following(text: int, to_right: dict[int, int]) -> list[int]:
    row = [text]
    while row[-1] in to_right and len(row) <= MOST_EMPTY + 1:
        row.append(to_right[row[-1]])
    return row[1:]


def _nearest(
    tree: shapely.STRtree, areas: tuple[Array, ...], order: Array, heights: Array
) -> dict[int, int]:
    """For each text, the next by `order` of those in its area that have about its height."""
    found: dict[int, int] = {}
    shapes, spent = shapely.box(*np.array(areas)), 0
    for start in range(0, len(shapes), _QUERIED_AT_ONCE):
        own, other = tree.query(shapes[start : start + _QUERIED_AT_ONCE])
        if (spent := spent + len(own)) > MAX_NEIGHBOURS * len(shapes):
            break
        own += start
        is_alike = abs(np.log(heights[own] / heights[other])) < np.log(LIKE_HEIGHT)
        pairs = np.column_stack([own, other])[is_alike & (order[other] > order[own])]
        found.update(pairs[np.argsort(-order[pairs[:, 1]], kind="stable")].tolist())
    return found


def _groups(links: dict[int, set[int]]) -> list[list[int]]:
    groups: list[list[int]] = []
    seen: set[int] = set()
    for first in sorted(links):
        if first not in seen:
            seen.add(first)
            groups.append(group := [first])
            for member in group:
                group.extend(new := sorted(links[member] - seen))
                seen.update(new)
    return groups


def _with_heading(
    group: list[int], to_right: dict[int, int], top: Array, reach: Array
) -> list[int]:
    """A last column of few values, such as remarks, has no seed. It has a heading and a value."""
    beyond = {to_right[at] for at in group if at in to_right} - set(group)
    highest = top[group].max()
    has_heading = any(abs(top[at] - highest) < reach[at] for at in beyond)
    return group + sorted(beyond) if has_heading and len(beyond) > 1 else group


def _are_lists(one: CadText, other: CadText) -> bool:
    """Labels as the lines of one text, and their values as those of another."""
    count = len(one.lines)
    return count > 1 and count == len(other.lines) == one.text.count("\n") + 1


def _table(texts: list[CadText], height: float) -> CadTable | None:
    boxes = np.array([text.extents() for text in texts])
    columns = _bands(boxes[:, 0], boxes[:, 2])
    rows = _bands(-boxes[:, 3] + 0.1 * height, -boxes[:, 3] + 0.9 * height)
    places: dict[tuple[int, int], list[int]] = defaultdict(list)
    for at in np.argsort(boxes[:, 0], kind="stable").tolist():
        places[rows[at], columns[at]].append(at)
    count, width = max(rows) + 1, max(columns) + 1
    if len(places) < MIN_FILLED_SHARE * count * width or len(places) < 0.8 * len(texts):
        return None
    if not _is_tidy(boxes, rows, columns, height) or _is_spelt_out(texts, height):
        return None
    grid = [[""] * width for _ in range(count)]
    for (row, column), own in places.items():
        grid[row][column] = " ".join(texts[at].text for at in own)
    cells = {place: union(boxes[own]) for place, own in places.items()}
    if count == 1 and len({cell.count("\n") for cell in grid[0]}) == 1:
        grid = [list(row) for row in zip(*(cell.split("\n") for cell in grid[0]), strict=True)]
        cells = {}
    if not _is_table(grid):
        return None
    return CadTable(union(boxes), grid, [], cells, texts, has_header=_has_header(grid))


def _is_table(grid: list[list[str]]) -> bool:
    """Two rows are as often the titles and scales of views, and bare numbers a grid of heights."""
    has_words = any(letter.isalpha() for row in grid for cell in row for letter in cell)
    has_rows = len(grid) > (1 if _has_labels(grid) else 2)
    return has_words and has_rows and len(grid[0]) > 1 and not _is_notes(grid)


def _is_spelt_out(texts: list[CadText], height: float) -> bool:
    """A drawing that was made from a PDF may have a text for each character."""
    if any(len(text.text) > 1 for text in texts):
        return False
    steps = np.diff(sorted(text.extents()[0] for text in texts))
    return bool(steps.max() < LETTER_PITCH * height)


def _has_header(grid: list[list[str]]) -> bool:
    return not _has_labels(grid) and not all(_NOTE_NUMBER.fullmatch(row[0]) for row in grid)


def _reads_as_table(table: CadTable) -> bool:
    """It has labels with their values, numbered notes, or a heading over a column of numbers."""
    columns = ([cell for cell in column if cell] for column in zip(*table.rows, strict=True))
    return not table.has_header or any(
        len(values) > 1 and not any(map(str.isdigit, name)) and all(v[0].isdigit() for v in values)
        for name, *values in filter(None, columns)
    )


def _has_labels(grid: list[list[str]]) -> bool:
    return all(row[0].endswith(_COLONS) for row in grid)


def _is_tidy(boxes: Array, rows: list[int], columns: list[int], height: float) -> bool:
    """Among the spot heights of a survey, some stand in rough rows and columns by chance."""
    left, _, right, top = boxes.T

    def strays(values: Array, bands: list[int]) -> Array:
        order = np.argsort(bands, kind="stable")
        is_pair = np.diff(np.array(bands)[order]) == 0
        return np.append(abs(np.diff(values[order]))[is_pair] / height, [0] * (not is_pair.any()))

    across = np.min([strays(x, columns) for x in (left, (left + right) / 2, right)], axis=0)
    down = strays(top, rows)
    return bool((down < TIDY[0]).mean() > TIDY_SHARE and (across < TIDY[1]).mean() > TIDY_SHARE)


def _bands(starts: Array, ends: Array) -> list[int]:
    """For each span, the number of the band that it and those that overlap it form."""
    order = np.argsort(starts, kind="stable")
    is_new = starts[order][1:] > np.maximum.accumulate(ends[order])[:-1]
    numbers = np.empty(len(order), int)
    numbers[order] = np.concatenate([[0], np.cumsum(is_new)])
    return list(numbers.tolist())


def _is_notes(grid: list[list[str]]) -> bool:
    """Columns of sentences or numbered items, each of which is read to its end."""
    columns = [[cell for cell in column if cell] for column in zip(*grid, strict=True)]
    worded = [c for c in columns if not all(map(_NOTE_NUMBER.fullmatch, c))]
    return len(worded) > 1 and all(
        median(map(width_of, column)) > PROSE
        or 2 * sum(bool(_NOTE_NUMBER.match(c)) and not c[-1].isdigit() for c in column)
        > len(column)
        for column in worded
    )
