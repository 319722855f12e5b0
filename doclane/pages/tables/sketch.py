"""A table with no grid, once its columns are known and before its rows are."""

from collections import defaultdict
from dataclasses import dataclass, field

from doclane.document.box import Box
from doclane.pages.lines import Line
from doclane.pages.tables.columns import Interval, Piece, Row, under
from doclane.pages.tables.values import ERROR_SIGNS, is_broken_number, is_value

FULL_RULE = 0.85  # of the table's width
OVERLAPPING = 0.8  # ems; rows of text that are closer than this stand beside one another
LONG_NUMBER = 8  # characters


@dataclass(slots=True)
class Sketch:
    """Rows of text in their columns. A row of the table may take several of them."""

    box: Box
    columns: list[Interval]
    rows: list[Row]
    rules: list[Box]  # those that run across
    walls: list[Box] = field(default_factory=list)  # the upright ones

    def rules_between(self, upper: Row, lower: Row) -> list[Box]:
        top, bottom, shortest = middle(upper), middle(lower), 2 * upper[0].lines[0].size
        return [rule for rule in self.rules if top < rule.top < bottom and rule.width > shortest]

    def inner_walls(self, row: Row) -> list[float]:
        """The places of the upright rules that pass it between columns."""
        y, left, right = middle(row), self.columns[0][0], self.columns[-1][1]
        return [w.left for w in self.walls if w.top < y < w.bottom and left < w.left < right]

    def is_crossed_by(self, rules: list[Box]) -> bool:
        """Whether they cross the table, in one piece or in one for each group of columns."""
        lengths: defaultdict[int, float] = defaultdict(float)
        for rule in rules:
            lengths[round(rule.top)] += rule.width
        return max(lengths.values(), default=0) > FULL_RULE * self.box.width

    def off_centre(self, piece: Piece, first: int, last: int) -> float:
        """How far a piece is from the middle of these columns, in ems."""
        box = piece.box
        ends = self.columns[first][0] + self.columns[last][1]
        return abs(box.left + box.right - ends) / 2 / piece.lines[0].size


def middle(row: Row) -> float:
    line = row[0].lines[0]
    return (line.top + line.bottom) / 2


def is_ruled_off(piece: Piece, rules: list[Box]) -> bool:
    x = piece.lines[0].box.centre[0]
    return any(rule.left < x < rule.right for rule in rules)


def _is_error_of(line: Line, figure: Line) -> bool:
    """Whether it is a spread or a share, written in one cell with the figure over it."""
    is_next = line.order == figure.order + 1 and bool(line.style.font)
    return is_next and line.text[0] in ERROR_SIGNS and figure.text[0] not in ERROR_SIGNS


def is_rest_of(line: Line, upper: Line) -> bool:
    """Whether it is the time under a date, or the end of a long reference number, in one cell."""
    if line.order != upper.order + 1 or len(upper.text) < LONG_NUMBER or not line.style.font:
        return False
    is_time = ":" in line.text and ":" not in upper.text
    return is_time or (upper.text.isdecimal() and len(line.text) < len(upper.text))


def count_clashes(row: Row, above: Row) -> int:
    """In how many columns a number stands under another: no cell holds both."""
    count = 0
    for piece in row:
        if is_value(text := piece.lines[0].text) and (other := under(piece, above)):
            last = other.lines[-1]
            is_one = is_broken_number(last.text, text) or _is_error_of(piece.lines[0], last)
            count += is_value(last.text) and not (is_one or is_rest_of(piece.lines[0], last))
    return count
