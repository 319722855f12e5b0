"""Decide which rows of text start a row of the table, and which go on in the cells over them."""

from collections import Counter
from itertools import pairwise
from statistics import fmean, median

from doclane.pages.lines import Line
from doclane.pages.patterns import BULLET, NUMBERED, WIDE, ends_sentence
from doclane.pages.tables.cell_order import fresh_starts
from doclane.pages.tables.columns import Piece, Row, under
from doclane.pages.tables.sketch import Sketch, count_clashes, middle
from doclane.pages.tables.turns import settled_by_turns
from doclane.pages.tables.values import is_amount, is_value
from doclane.pages.trees import by_name, trees

LOOK_BACK = 3  # rows of text, for the line over a piece
FAR = 5.0  # ems


class RowBreaks:
    """The places between rows of text. Each has the index of the row under it."""

    def __init__(self, rows: list[Row], sketch: Sketch) -> None:
        self._rows, self._sketch = rows, sketch
        self._rules = [[], *(sketch.rules_between(a, b) for a, b in pairwise(rows))]
        self._ruled = [
            i for i, rules in enumerate(self._rules) if rules and sketch.is_crossed_by(rules)
        ]
        ruled = set(self._ruled)
        self.open = [
            index
            for index in range(1, len(rows))
            if index not in ruled and not self._clash(index, index - 1)
        ]
        """Those where neither a rule nor numbers under numbers settle it."""

    def chances(self) -> list[float]:
        """For each row of text, the chance that it starts a row."""
        chances = [1.0] * len(self._rows)
        if not self.open:
            return chances
        known: dict[int, float] = {**settled_by_turns(self._rows, self._sketch.columns)}
        if asked := [index for index in self.open if index not in known]:
            found = trees("row_break").chances(by_name(self.features(asked))).tolist()
            known |= zip(asked, found, strict=True)
        for index in self.open:
            chances[index] = known[index]
        self._part_clashes(chances)
        return chances

    def _clash(self, index: int, upper: int) -> bool:
        """One number may wrap, but not one in a row that is full, nor an amount with its label."""
        row = self._rows[index]
        is_full = len(row) >= max(2, len(self._sketch.columns) - 1)
        is_full = is_full or (len(row) > 1 and _is_whole_number(row, self._rows[upper]))
        return count_clashes(row, self._rows[upper]) > (0 if is_full else 1)

    def _part_clashes(self, chances: list[float]) -> None:
        """Two rows of numbers are two rows, whatever text stands between them."""
        for index in self.open:
            if chances[index] <= 0.5:
                for upper in range(index - 1, max(index - LOOK_BACK, 0) - 1, -1):
                    if self._clash(index, upper):
                        chances[index] = 1
                    if chances[upper] > 0.5:
                        break

    def features(self, places: list[int]) -> list[dict[str, float]]:
        rows = self._rows
        size = median([row[0].lines[0].size for row in rows])
        pitches = [(middle(b) - middle(a)) / size for a, b in pairwise(rows)]
        plain = sorted(p for p, rules in zip(pitches, self._rules[1:], strict=True) if not rules)
        plain = [pitch for pitch in plain if pitch > 0.9] or sorted(pitches)
        fresh = set(fresh_starts([[x for piece in row for x in piece.lines] for row in rows]))
        table = self._of_table(len(fresh))
        bands: dict[int, dict[str, float]] = {}
        for start, end in pairwise([0, *self._ruled, len(rows)]):
            bands |= dict.fromkeys(range(start, end), _of_band(rows[start:end]))
        return [
            {
                "pitch": (pitch := pitches[index - 1]),
                "over_least_pitch": pitch - plain[0],
                "over_usual_pitch": pitch - plain[len(plain) // 2],
                "over_wide_pitch": pitch - plain[len(plain) * 4 // 5],
                "over_pitch_before": pitch - pitches[max(index - 2, 0)],
                "over_pitch_after": pitch - pitches[min(index, len(pitches) - 1)],
                "is_written_after_all_above": index in fresh,
                "has_short_rule": bool(self._rules[index]),
                **table,
                **bands[index],
                **self._of_rows(index),
                **self._of_columns(index),
            }
            for index in places
        ]

    def _of_table(self, fresh: int) -> dict[str, float]:
        rows, line = self._rows, self._rows[0][0].lines[0]
        named = [row[0].lines[0].text for row in rows if row[0].first == 0 and len(row) > 1]
        return {
            "columns": len(self._sketch.columns),
            "has_fonts": bool(line.style.font),
            "rules": min(len(self._ruled), 4),
            "rules_to_a_row": len(self._ruled) / len(rows),
            "written_a_line_at_a_time": fresh / (len(rows) - 1),
            "rows_with_names": len(named) / len(rows),
            "names_in_small_letters": sum(text[0].islower() for text in named) / (len(named) or 1),
            "settled_places": 1 - len(self.open) / (len(rows) - 1),
        }

    def _of_rows(self, index: int) -> dict[str, float]:
        above, row = self._rows[index - 1 : index + 1]
        below = self._rows[index + 1] if index + 1 < len(self._rows) else []
        width, first, name = len(self._sketch.columns), row[0].lines[0], above[0].lines[0]
        last_written = max(above, key=lambda piece: piece.lines[-1].order)
        first_written = min(row, key=lambda piece: piece.lines[0].order)
        return {
            "filled": len(row) / width,
            "filled_above": len(above) / width,
            "filled_below": len(below) / width,
            "is_alone": len(row) == 1,
            "is_alone_above": len(above) == 1,
            "has_name": row[0].first == 0,
            "has_name_above": above[0].first == 0,
            "has_name_below": bool(below) and below[0].first == 0,
            "values": _count_values(row),
            "values_above": _count_values(above),
            "values_below": _count_values(below),
            "clashes": count_clashes(row, above),
            "columns_stepped_back": last_written.first - first_written.first,
            "starts_small": first.text[0].islower(),
            "starts_small_above": name.text[0].islower(),
            "starts_with_label": bool(BULLET.match(first.text) or NUMBERED.match(first.text)),
            "is_chinese": bool(WIDE.search(first.text)),
        }

    def _of_columns(self, index: int) -> dict[str, float]:
        """How each piece stands to the line over it."""
        before = self._rows[max(index - LOOK_BACK, 0) : index][::-1]
        pairs = [
            (upper, piece)
            for piece in self._rows[index]
            if (upper := next(filter(None, (under(piece, row) for row in before)), None))
        ]
        lines = [(upper.lines[-1], piece.lines[0]) for upper, piece in pairs]
        pitches = [(b.top - a.top) / b.size for a, b in lines] or [FAR]
        rooms = [self._room(upper, piece) for upper, piece in pairs] or [FAR]
        count = len(self._rows[index])
        return {
            "has_line_above": len(pairs) / count,
            "changes_columns": any(not upper.lines_up_with(piece) for upper, piece in pairs),
            "least_pitch_in_column": min(pitches),
            "greatest_pitch_in_column": max(pitches),
            "room_above_first": rooms[0],
            "most_room_above": max(rooms),
            "room_with_gutter": rooms[0] + (self._gutter_after(pairs[0][0]) if pairs else 0),
            **{name: total / count for name, total in _signs_of_wrapping(lines).items()},
        }

    def _gutter_after(self, piece: Piece) -> float:
        """A column may be wider than its widest text, by as much as this many ems."""
        columns, after = self._sketch.columns, piece.last + 1
        end = columns[after][0] if after < len(columns) else self._sketch.box.right
        return min((end - columns[piece.last][1]) / piece.lines[0].size, FAR)

    def _room(self, upper: Piece, piece: Piece) -> float:
        """The ems that would be left on the line above, if it took the piece's first word."""
        line, last = piece.lines[0], upper.lines[-1]
        width = self._sketch.columns[upper.last][1] - self._sketch.columns[upper.first][0]
        letters = 1 if WIDE.match(line.text) else len(line.text.split()[0]) + 1
        word = (line.right - line.left) * letters / len(line.text)
        return min((width - (last.right - last.left) - word) / line.size, FAR)


def _is_whole_number(row: Row, above: Row) -> bool:
    """Whether it ends in an amount, or was written afresh and ends in a figure like that above."""
    line, other = row[-1].lines[0], under(row[-1], above)
    if is_amount(line.text):
        return True
    if not (other and line.style.font and len(other.lines[-1].text) == len(line.text)):
        return False
    return other.lines[-1].order < row[0].lines[0].order < line.order


def _count_values(row: Row) -> int:
    return sum(is_value(piece.lines[0].text) for piece in row)


def _of_band(rows: list[Row]) -> dict[str, float]:
    """Of the rows of text between two rules. In one row, no column has more than one value."""
    pieces = [piece for row in rows for piece in row]
    lines = Counter(piece.first for piece in pieces)
    values = Counter(piece.first for piece in pieces if is_value(piece.lines[0].text))
    return {
        "lines_in_band": min(len(rows), 12),
        "fewest_lines_in_a_column": min(*lines.values(), 6),
        "names_in_band": min(lines[0], 6),
        "most_values_in_a_column": min(max(values.values(), default=0), 4),
        "evenness_of_columns": fmean(lines.values()) / len(rows),
    }


def _signs_of_wrapping(pairs: list[tuple[Line, Line]]) -> dict[str, float]:
    return {
        "written_next": sum(b.order == a.order + 1 for a, b in pairs),
        "numbers": sum(b.text[0].isdigit() for _, b in pairs),
        "numbers_under_numbers": sum(a.text[0].isdigit() and b.text[0].isdigit() for a, b in pairs),
        "same_style": sum(a.style == b.style for a, b in pairs),
        "small_initials": sum(b.text[0].islower() for _, b in pairs),
        "opening_brackets": sum(b.text[0] in "(（[" for _, b in pairs),
        "open_ends_above": sum(a.text[-1] in ",，、-/&(（" for a, _ in pairs),
        "sentence_ends_above": sum(ends_sentence(a.text) for a, _ in pairs),
        "width_above": sum(min((a.right - a.left) / a.size, 20) for a, _ in pairs),
        "narrower": sum(min((b.right - b.left) / max(a.right - a.left, 1), 2) for a, b in pairs),
        "indent": sum(max(min((b.left - a.left) / b.size, 2), -2) for a, b in pairs),
    }
