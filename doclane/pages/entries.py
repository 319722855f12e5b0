"""Find what was entered in a form, set it on its label's line, and make it follow that label.

A live form says which text is an entry. On a flattened one it is brief text that was drawn apart
from the words before it. So is the second of two columns, but there both sides are running text.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.pages.blanks import ABOVE, BELOW, BOXES, MAX_BLANK, on_line_of
from doclane.pages.leaders import is_line_of_form
from doclane.pages.lines import Line
from doclane.pages.patterns import NUMBER, WIDE, length_in_letters

# In ems.
RULE_REACH, COLON_REACH = 0.9, 14.0  # from a label to the rule that is its blank
LABEL_ABOVE = 1.6
BOX_REACH = 2.5  # from a check box to its words
TEXT_PITCH = 1.5

MAX_LABEL, TEXT_LETTERS = 60, 28  # letters
MIN_FORM_ROWS = 3
MAX_ON_BLANK = 3  # texts; more are a row of a table in the next column

_WORDS = re.compile("[a-zA-Z]{4}|[\u4e00-\u9fff]{2}")  # as a formula has none


def place_entries(lines: list[Line], rules: Sequence[Box]) -> list[Line]:
    """Lines get a new `order`, in which each entry follows its label."""
    page = _Form(lines, rules)
    places: dict[Line, tuple[float, ...]] = {line: (line.order,) for line in lines}
    moved: dict[Line, Line] = {}
    for entry in sorted(page.entries(), key=lambda line: line.left):
        if words := page.words_of_box(entry):
            moved[entry] = _set_beside(entry, words)
            places[entry] = (places[words][0] - 0.5, entry.left)
        elif label := page.label_before(entry):
            moved[entry] = _set_beside(entry, moved.get(label, label))
            places[entry] = (*places[label], 1)
        elif label := page.label_above(entry):
            moved[entry] = _set_beside(entry, entry)
            places[entry] = (*places[label], 2)
    if not moved:
        return lines
    placed = [moved.get(line, line) for line in sorted(lines, key=places.__getitem__)]
    for order, line in enumerate(placed):
        line.order = order
    return placed


def stacked_fields(lines: Sequence[Line]) -> set[Line]:
    """Labels with one entry under each. Side by side they look like a table, and are none."""
    found: set[Line] = set()
    for label, entry, following in zip(lines, lines[1:], [*lines[2:], None], strict=False):
        if entry.runs[0].added and not label.runs[-1].added and _is_under(entry, label):
            in_column = following and following.runs[0].added and _is_under(following, entry)
            if not in_column and entry.text[0] not in BOXES:
                found.update((label, entry))
    return found


def _is_under(line: Line, upper: Line) -> bool:
    return (
        -line.size / 3 < line.top - upper.bottom < LABEL_ABOVE * line.size
        and upper.left - upper.size < line.left < upper.right
    )


def _set_beside(entry: Line, label: Line) -> Line:
    if len(entry.runs) == 1:
        return Line([on_line_of(entry.runs[0], label)], entry.order)
    drop = label.bottom - entry.bottom
    runs = [replace(r, top=r.top + drop, bottom=r.bottom + drop, added=True) for r in entry.runs]
    return Line(runs, entry.order)


class _Form:
    """A page's lines and rules, asked which lines are entries and which are their labels."""

    def __init__(self, lines: Sequence[Line], rules: Sequence[Box]) -> None:
        self._drawn = [line for line in lines if not line.sideways]
        self._lines = sorted(self._drawn, key=lambda line: line.bottom)
        self._feet = [line.bottom for line in self._lines]
        self._rules = rules
        self._heights = [rule.top for rule in rules]

    def entries(self) -> list[Line]:
        entries, apart = [], []
        running = _running_text(self._drawn)
        for before, line in zip([None, *self._drawn], self._drawn, strict=False):
            if line.runs[0].added and all(run.added for run in line.runs):
                entries.append(line)
            elif line in running or not _may_be_entry(line):
                continue
            elif before and before.left < line.left and abs(before.bottom - line.bottom) < 0.1:
                if self._is_on_blank(line, before):
                    entries.append(line)
            elif label := self._nearest_before(line):
                if self._fills_in(line, label):
                    entries.append(line)
                elif label not in running and _may_label(label, line):
                    apart.append((label, line))
        return entries + self._flattened(apart, running, set(entries))

    def _fills_in(self, entry: Line, label: Line) -> bool:
        if is_line_of_form(label) and NUMBER.fullmatch(entry.text) and not entry.bold:
            return True
        return self._is_on_blank(entry, label) or self._is_inserted(entry, label)

    def _flattened(
        self, pairs: Sequence[tuple[Line, Line]], running: set[Line], known: set[Line]
    ) -> list[Line]:
        """Entries of a form that was flattened, which draws them after all that was printed."""
        beside = {entry: label for label, entry in pairs}
        last = self._drawn_last(beside, running, known)
        rows = Counter(_row_look(label, entry) for entry, label in last.items() if entry in beside)
        under = [entry for entry in last if entry not in beside]
        is_form = len(under) >= MIN_FORM_ROWS and len({round(x.bottom) for x in under}) > 1
        return [
            entry
            for entry, label in last.items()
            if (
                self._is_entry_of(label, entry, rows[_row_look(label, entry)])
                if entry in beside
                else is_form
            )
        ]

    def _drawn_last(
        self, beside: dict[Line, Line], running: set[Line], known: set[Line]
    ) -> dict[Line, Line]:
        """The lines that end the content and mostly have labels before it, each with its label."""
        labels: dict[Line, Line] = {}
        latest_label, misses = -1, 0
        for line in reversed(self._drawn):
            if line.order <= latest_label or misses > 1 + len(labels) / 2:
                break
            above = None if line in known else self.label_above(line)
            if (
                above
                and _heads(above, line)
                and not (line in beside and _differ_in_type(beside[line], line))
            ):
                beside.pop(line, None)
            else:
                above = None
            if label := beside.get(line) or above:
                labels[line], latest_label = label, max(latest_label, label.order)
            elif line not in known:
                misses += 1 + (line in running)
        return labels

    def _is_entry_of(self, label: Line, entry: Line, rows_alike: int) -> bool:
        """A colon, a rule to write on, or several rows that are alike, show it."""
        if label.text[-1] in ":：":
            is_side_bar = len(label.text) > MAX_LABEL and self._goes_on_below(entry)
            return entry.left - label.right < MAX_BLANK * label.size and not is_side_bar
        is_regular = rows_alike >= MIN_FORM_ROWS
        if _differ_in_type(label, entry):
            return is_regular or self._is_on_rule(entry)
        return is_regular and self._is_on_rule(entry, clear_of=label)

    def _goes_on_below(self, line: Line) -> bool:
        first = bisect_right(self._feet, line.bottom + line.size / 2)
        last = bisect_right(self._feet, line.bottom + TEXT_PITCH * line.size)
        below = [other for other in self._lines[first:last] if other.style == line.style]
        return any(other.box.overlaps_horizontally(line.box) for other in below)

    def words_of_box(self, entry: Line) -> Line | None:
        if entry.text not in BOXES:
            return None
        after = [line for line in self._level_with(entry) if line.left > entry.right - 1]
        words = min(after, key=lambda line: line.left, default=None)
        return words if words and words.left - entry.right < BOX_REACH * words.size else None

    def label_before(self, entry: Line) -> Line | None:
        """Of two fields side by side with their labels above, neither is the other's label."""
        row_has_label = any(
            line.left < entry.left and not line.runs[0].added for line in self._level_with(entry)
        )
        return self._nearest_before(entry) if row_has_label or not self.label_above(entry) else None

    def label_above(self, entry: Line) -> Line | None:
        first = bisect_left(self._feet, entry.top - LABEL_ABOVE * entry.size)
        near = self._lines[first : bisect_left(self._feet, entry.bottom)]
        above = [line for line in near if _is_under(entry, line)]
        return above[-1] if above else None

    def _level_with(self, entry: Line) -> list[Line]:
        first = bisect_left(self._feet, entry.bottom - BELOW * entry.size)
        last = bisect_right(self._feet, entry.bottom + ABOVE * entry.size)
        return self._lines[first:last] if last - first > 1 else []

    def _nearest_before(self, entry: Line) -> Line | None:
        nearest = None
        for line in self._level_with(entry):
            if line.right < entry.left + entry.size and line.left < entry.left:
                nearest = line if not nearest or line.right > nearest.right else nearest
        return nearest

    def _rules_between(self, top: float, bottom: float) -> Sequence[Box]:
        return self._rules[bisect_left(self._heights, top) : bisect_right(self._heights, bottom)]

    def _is_on_blank(self, entry: Line, label: Line) -> bool:
        """Whether a rule starts where the label ends, on its baseline, and the entry is on that."""
        size = label.size
        reach = (COLON_REACH if label.text[-1] in ":：" else RULE_REACH) * size
        return any(
            -size / 2 < rule.left - label.right < reach
            and _lies_on_rule(entry, rule)
            and not (rule.left - label.right > 2 * size and _underlines(rule, entry))
            and any(map(str.isalpha, label.text[-4:]))
            and sum(_lies_on_rule(line, rule) for line in self._level_with(entry)) <= MAX_ON_BLANK
            for rule in self._rules_between(label.bottom - 0.3 * size, label.bottom + 0.25 * size)
        )

    def _is_inserted(self, entry: Line, before: Line) -> bool:
        """Whether it stands in a gap between two parts of a line that were drawn in one go."""
        reach = MAX_BLANK * before.size
        if entry.order < before.order + 2 or entry.left - before.right > reach:
            return False
        return any(
            line.order == before.order + 1
            and line.style == before.style
            and abs(line.bottom - before.bottom) < 0.1
            and -1 < line.left - entry.right < reach
            and _WORDS.search(before.text + line.text)
            and not (self._is_in_column(entry) and self._is_in_column(line))
            for line in self._level_with(entry)
        )

    def _is_in_column(self, line: Line) -> bool:
        """Whether another line in its type starts right over or under it."""
        reach = TEXT_PITCH * line.size
        first = bisect_left(self._feet, line.bottom - reach)
        return any(
            other is not line and other.style == line.style and abs(other.left - line.left) < 0.1
            for other in self._lines[first : bisect_right(self._feet, line.bottom + reach)]
        )

    def _is_on_rule(self, entry: Line, clear_of: Line | None = None) -> bool:
        rules = self._rules_between(entry.bottom - entry.size / 3, entry.bottom + entry.size)
        start = clear_of.right if clear_of else 0
        return any(
            _lies_on_rule(entry, rule) and rule.left > max(entry.left - 2 * entry.size, start)
            for rule in rules
        )


def _running_text(drawn: Sequence[Line]) -> set[Line]:
    """Lines that were drawn one right under the other, in one size, of which one is long."""
    running: set[Line] = set()
    for upper, lower in pairwise(drawn):
        if (
            0 < lower.bottom - upper.bottom < TEXT_PITCH * upper.size
            and abs(upper.size - lower.size) < 0.5
            and upper.left < lower.right
            and lower.left < upper.right
            and (length_in_letters(upper.text) >= TEXT_LETTERS or lower.text[0].islower())
        ):
            running.update((upper, lower))
    return running


def _may_be_entry(line: Line) -> bool:
    return (
        len(line.text) <= MAX_LABEL
        and len(line.runs) < 8
        and len(WIDE.findall(line.text)) <= MAX_LABEL / 3
        and not (line.style.math or (line.style.italic and len(line.text) < 3))
        and (line.text == "/" or any(map(str.isalnum, line.text)))
    )


def _underlines(rule: Box, line: Line) -> bool:
    return abs(rule.left - line.left) + abs(rule.right - line.right) < 2


def _lies_on_rule(entry: Line, rule: Box) -> bool:
    return (
        rule.left - entry.size / 2 < entry.left < rule.right
        and entry.right < rule.right + entry.size
    )


def _may_label(label: Line, entry: Line) -> bool:
    return (
        entry.order > label.order + 1
        and 1 < length_in_letters(label.text) <= MAX_LABEL
        and 0.6 < entry.size / label.size < 1.9
        and any(map(str.isalpha, label.text))
        and not label.text[0].islower()
        and "...." not in entry.text
        and label.text[-1] not in "。，；,;"
        and not any(colon in entry.text for colon in (": ", "："))
        and entry.text[-1] != ":"
    )


def _heads(label: Line, entry: Line) -> bool:
    return (
        abs(entry.left - label.left) < entry.size
        and label.size <= entry.size + 1
        and _differ_in_type(label, entry)
        and _may_be_entry(entry)
        and _may_label(label, entry)
    )


def _differ_in_type(label: Line, entry: Line) -> bool:
    return (label.style, label.size) != (entry.style, entry.size)


def _row_look(label: Line, entry: Line) -> tuple[object, ...]:
    return (
        label.style,
        entry.style,
        entry.size,
        round(label.left),
        round(entry.bottom - label.bottom),
    )
