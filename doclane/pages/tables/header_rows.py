"""Count the rows that head a table, with a grid or without. It takes a sign to have any."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from doclane.document.box import Box
from doclane.pages.patterns import length_in_letters
from doclane.pages.tables.cells import DraftCell, DraftTable
from doclane.pages.tables.values import is_amount, is_number, is_quantity, is_value

MAX_HEADER_ROWS = 5
SAMPLED_ROWS = 12
LONGEST_HEADING = 70  # letters
LONGEST_PLAIN_HEADING = 20  # in a table of two columns, with no type of its own
LONGER = 1.6  # times their heading, for the cells of a column

_CODE = re.compile(r"[A-Z]-?\d{3}|\d-\d{3}|^\d\d? \w+ \d{4}$|^\w+ \d\d?, \d{4}$")  # or a date
_ADDRESS = re.compile(r"\w@\w+\.|://|www\.")
_MONEY = re.compile(r"[-−]?(?:[$€£¥￥] ?[\d,]+\.\d\d|[\d,. ]+[.,]\d\d ?[$€£元])")
_DIGITS = re.compile(r"\d+")

Cells = Sequence[DraftCell]


def count_header_rows(table: DraftTable, fills: Sequence[Box]) -> int:
    rows: list[list[DraftCell]] = [[] for _ in range(table.row_count)]
    for cell in table.cells:
        if cell.lines:
            rows[cell.row].append(cell)
    first, body = rows[0], [cell for row in rows[1 : SAMPLED_ROWS + 1] for cell in row]
    if table.header_rows > 1:
        return table.header_rows
    if len(first) == 2 == len(table.edges) - 1 and _MONEY.fullmatch(_text(first[1])):
        return 0  # an invoice's totals, of which any may be stressed
    is_marked = not first or _is_set_apart(first, body) or _is_shaded(first, body, fills)
    if table.header_rows:
        is_marked = is_marked or any(_heads_figures(cell, body) for cell in first)
        return int(not _is_plainly_data(first) and (is_marked or not _is_like_body(first, body)))
    if not is_marked and _is_data(first, body):
        return 0
    count = _rows_of_groups(rows, table)
    return (
        count if count > 1 else int(is_marked or _names_columns(first, body, len(table.edges) - 1))
    )


def _rows_of_groups(rows: Sequence[Cells], table: DraftTable) -> int:
    """As far down as the first row's cells reach, or the headings that divide them."""
    count = 1
    for index in range(min(MAX_HEADER_ROWS + 1, len(rows))):
        if index < count:
            count = max([count, *(index + cell.rows for cell in rows[index])])
            if index + 1 == count < len(rows) and _has_subheadings(rows[: count + 1], table):
                count += 1
    return count if count <= min(MAX_HEADER_ROWS, len(rows) - 1) else 1


def _text(cell: DraftCell) -> str:
    return " ".join([line.text for line in cell.lines])


def _texts_under(cell: DraftCell, body: Cells) -> list[str]:
    return [_text(other) for other in body if other.column == cell.column]


def _is_bold(cells: Cells) -> bool:
    return all(line.bold for cell in cells for line in cell.lines)


def _has_subheadings(rows: Sequence[Cells], table: DraftTable) -> bool:
    """Whether the last of these rows divides the groups, or the title, of the row over it."""
    *_, upper, lower = rows
    groups = [cell for cell in upper if cell.columns > 1]
    if not groups or len(lower) < 2:
        return False
    grouped = {x for cell in groups for x in range(cell.column, cell.column + cell.columns)}
    single = {cell.column for cell in upper if cell.columns == 1}
    if sum(cell.column in grouped for cell in lower) <= len(groups):
        return False
    if any(cell.column in single for cell in lower):
        return _is_bold(lower) and not _is_bold(table.cells)
    return _is_bold(lower) or not _is_data(lower, [])


def _is_set_apart(row: Cells, body: Cells) -> bool:
    """It is bold, coloured, centred or in other type, unlike the cells under it."""
    if not body:
        return _is_bold(row)
    looks = {(line.style, round(line.size)) for cell in body for line in cell.lines}
    colours = {style.color for style, _ in looks}
    lines = [cell.lines[0] for cell in row]
    return (
        (_is_bold(row) and not _is_bold(body))
        or all(line.style.color not in colours for line in lines)
        or all(x.style.font and (x.style, round(x.size)) not in looks for x in lines)
        or (all(map(_is_centred, row)) and not any(map(_is_centred, body[:6])))
    )


def _is_centred(cell: DraftCell) -> bool:
    """With room to spare on either side."""
    line = min(cell.lines, key=lambda line: line.right - line.left)
    before, after = line.left - cell.box.left, cell.box.right - line.right
    return before > line.size and abs(before - after) < line.size


def _is_shaded(row: Cells, body: Cells, fills: Sequence[Box]) -> bool:
    """Unlike the two rows under it, of which stripes would shade one."""

    def lies_on_fill(cell: DraftCell) -> bool:
        line = cell.lines[0].box
        return any(x.holds_centre(line) and x.height < 4 * cell.box.height for x in fills)

    below = [cell for cell in body if cell.row < 3 and cell.column >= row[-1].column]
    return bool(below) and lies_on_fill(row[-1]) and not any(map(lies_on_fill, below))


def _heads_figures(cell: DraftCell, body: Cells) -> bool:
    texts = _texts_under(cell, body)
    return _text(cell).isalpha() and 2 * sum(map(is_quantity, texts)) > len(texts)


def _is_plainly_data(row: Cells) -> bool:
    """Even with a rule under it: it starts with the name of a field, or has only amounts."""
    texts = [_text(cell) for cell in row]
    if len(row) < 2 or row[0].column or _is_bold(row):
        return False
    is_field = texts[0][-1] in ":：" and texts[1][-1] not in ":："
    is_sentence = texts[-1].endswith(".") and len(texts[-1]) > 2 * LONGEST_PLAIN_HEADING
    is_field = is_field or (len(row) == 2 and (is_sentence or _is_code(texts[1])))
    return is_field or all(is_amount(text.replace(" ", "")) and "," in text for text in texts[1:])


def _is_code(text: str) -> bool:
    return bool(_CODE.search(text)) and not is_number(text)


def _is_like_body(row: Cells, body: Cells) -> bool:
    """Whether a cell comes again in its column, but for its digits. So may a whole header."""
    again = [
        _shape(_text(cell)) in map(_shape, _texts_under(cell, body))
        for cell in row
        if not is_value(_text(cell)) and any(map(str.isalnum, _text(cell))) and not _is_bold([cell])
    ]
    is_repeated = all(_text(cell) in _texts_under(cell, body) for cell in row)
    return any(again) and not is_repeated


def _shape(text: str) -> str:
    return "@" if _ADDRESS.search(text) else _DIGITS.sub("0", text.replace(" ", ""))


def _is_data(row: Cells, body: Cells) -> bool:
    """Whether a row holds values, as the first row of a form or of a table's second part does."""
    if len(row) < 2:
        return False
    texts = [_text(cell) for cell in row]
    if max(map(length_in_letters, texts)) > LONGEST_HEADING or _are_fields(row, texts, body):
        return True
    numbers = list(filter(is_quantity, texts))
    if _count_up(numbers):
        return False
    numeric = {cell.column for cell in body if is_value(_text(cell))}
    has_figures = bool(numbers) and 2 * len(numbers) >= min(len(numeric), len(row) - 2)
    return has_figures or _is_like_body(row, body)


def _are_fields(row: Cells, texts: list[str], body: Cells) -> bool:
    """Whether it is a name and its value, or several such pairs."""
    names, values = row[::2], row[1::2]
    if any(text[-1] in ":：" for text in texts[:2]) or (
        row[0].column == 0
        and len(row) in (2, 4)
        and _is_bold(names)
        and not any(_is_bold([cell]) for cell in values)
    ):
        return True
    is_pair = len(row) == 2 and all(cell.column < 2 for cell in [*row, *body])
    if is_pair and _is_code(texts[1]):
        return True
    is_plain = is_pair and not any(is_number(_text(cell)) for cell in body[1:4:2])
    return is_plain and length_in_letters(texts[1]) > LONGEST_PLAIN_HEADING


def _count_up(texts: Sequence[str]) -> bool:
    """Months, sizes or levels that head their columns."""
    numbers = [int(text.rstrip("%")) for text in texts if text.rstrip("%").isdecimal()]
    return len(numbers) == len(texts) > 2 and all(a < b for a, b in pairwise(numbers))


def _names_columns(row: Cells, body: Cells, width: int) -> bool:
    """Whether a row in plain type is a title, leaves the corner blank, or heads unlike cells."""
    if not body or row[0].column or row[0].columns == width > 1:
        return True
    return any(_is_unlike(_text(cell), _texts_under(cell, body)) for cell in row)


def _is_unlike(heading: str, texts: list[str]) -> bool:
    """They are blank, figures or codes under words, in another case or script, or far longer."""
    if not texts:
        return True
    kind = _kind(heading)
    is_other_kind = sum(_kind(text) != kind for text in texts) > 0.7 * len(texts)
    usual = median(map(length_in_letters, texts))
    return is_other_kind or usual > LONGER * length_in_letters(heading) + 2


def _kind(text: str) -> tuple[bool, ...]:
    has_digits = any(map(str.isdigit, text))
    return (
        has_digits,
        is_quantity(text),
        text.isascii(),
        text[0].islower(),
        text[0].isalpha(),
        text.isupper(),
    )
