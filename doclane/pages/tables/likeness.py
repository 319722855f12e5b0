"""Tell a table from other text that happens to line up: columns, lists, forms."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from doclane.pages.lines import Line
from doclane.pages.patterns import (
    LEADER,
    LONE_LABEL,
    NUMBER,
    SECTION_NUMBER,
    length_in_letters,
)
from doclane.pages.tables.cells import MAX_HEADER_ROWS, DraftTable

MIN_UNRULED_ROWS = 3
MAX_SPANS = 3  # different ones, in the body of a table that has no grid
MIN_PAIRS = 4
SHORT_CELL = 22  # letters
MAX_UNIT = 6  # letters
MIN_FILLED = 0.55  # share of an unruled table's places


def is_table(table: DraftTable, prose: set[Line], framed: bool) -> bool:
    width, height = len(table.edges) - 1, table.row_count
    columns: list[list[str]] = [[] for _ in range(width)]
    rows = [0] * height
    for cell in table.cells:
        columns[cell.column].append(" ".join(line.text for line in cell.lines))
        rows[cell.row] += 1
    lines = table.lines
    headed = all(line.bold for cell in table.cells if cell.row == 0 for line in cell.lines)
    headed = headed and not all(line.bold for line in lines)
    if framed and _is_left_blank(table, rows):
        return True
    least = 2 if framed or (headed and min(rows) > 2) else MIN_UNRULED_ROWS
    if sum(count > 1 for count in rows) < least:
        return False
    if sum(bool(LEADER.search(line.text)) for line in lines) > height / 2:
        return False
    if _are_labels(columns[0]) and width == 2 and not (framed and table.header_rows):
        return False
    wordy = [texts for texts in columns if _mean_length(texts) > SHORT_CELL]
    if _is_sparse(table, prose):
        return False
    if framed and _is_form(table):
        return False
    if framed:
        in_prose = sum(line in prose for line in lines) / len(lines)
        return bool(table.header_rows) or len(wordy) < width or (in_prose < 0.3 and height < 20)
    orders = [line.order for line in lines]
    if wordy and max(orders) - min(orders) > 4 * len(lines):
        return False  # the page's columns, each written in its turn
    if len(table.cells) < MIN_FILLED * width * height or (
        len(wordy) == width and not (headed and width > 2)
    ):
        return False
    if sum(cell.columns > 1 for cell in table.cells) > 0.25 * len(table.cells) or _is_interrupted(
        table
    ):
        return False
    # Numbers before long texts are those of notes or items.
    labelling = [
        _are_labels(texts) and _mean_length(following) > SHORT_CELL
        for texts, following in zip(columns, [*columns[1:], []], strict=True)
    ]
    if any(labelling) and sum(labelling) + len(wordy) >= width and not headed:
        return False
    for texts, is_label in zip(columns[1:], labelling[1:], strict=True):
        if not is_label and sum(map(_is_quantity, texts)) >= height / 2:
            return True
    labels = sum(map(_are_labels, columns))
    return width - labels > 2 or (not labels and (headed or _are_pairs(table, rows)))


def _is_left_blank(table: DraftTable, counts: Sequence[int]) -> bool:
    """A full header over rows that have only their names, as on a worksheet."""
    body = [cell for cell in table.cells if cell.row]
    return (
        table.header_rows == 1
        and counts[0] == len(table.edges) - 1 > 2
        and len(body) > 1
        and all(cell.column == 0 and cell.columns == 1 for cell in body)
    )


def _are_pairs(table: DraftTable, counts: Sequence[int]) -> bool:
    """Terms and their meanings, written a row at a time. `counts` are of each row's cells."""
    orders = [min(line.order for line in cell.lines) for cell in table.cells]
    terms = [line.text for cell in table.cells if cell.column == 0 for line in cell.lines]
    return (
        counts.count(2) >= max(MIN_PAIRS, 0.85 * len(counts))
        and _mean_length(terms) < SHORT_CELL
        and orders == sorted(orders)
    )


def _is_sparse(table: DraftTable, prose: set[Line]) -> bool:
    """Whether most of its rows are one piece of text, as on a form or in a box of prose."""
    counts = Counter(cell.row for cell in table.cells)
    lone = [cell for cell in table.cells if counts[cell.row] == 1]
    wide = sum(cell.columns > 1 or cell.lines[0] in prose for cell in lone)
    return wide > 0.4 * len(counts) or (
        len(table.edges) > 8 and len(table.cells) < 0.3 * len(counts) * len(table.edges)
    )


def _is_form(table: DraftTable) -> bool:
    """The boxes of a form reach over ever different columns."""
    counts = Counter(cell.row for cell in table.cells)
    body = [cell for cell in table.cells if cell.row >= MAX_HEADER_ROWS and counts[cell.row] > 1]
    return len({(cell.column, cell.columns) for cell in body if cell.columns > 1}) > MAX_SPANS


def _is_interrupted(table: DraftTable) -> bool:
    """Columns of separate text do not keep to the same baselines."""
    boxes = [cell.box for cell in table.cells if cell.column == 0]
    return sum(a.touches(b, -2) for a, b in pairwise(boxes)) > len(boxes) / 3


def _is_quantity(text: str) -> bool:
    """A number, perhaps with its unit."""
    number = NUMBER.match(text)
    return bool(number and length_in_letters(text[number.end() :]) <= MAX_UNIT)


def _are_labels(texts: Sequence[str]) -> bool:
    labels = sum(
        bool(
            LONE_LABEL.fullmatch(text)
            or SECTION_NUMBER.fullmatch(text)
            or (len(text) < 4 and text.isdigit())
        )
        for text in texts
    )
    return labels >= 0.6 * len(texts)


def _mean_length(texts: Sequence[str]) -> float:
    return sum(map(length_in_letters, texts)) / max(len(texts), 1)
