"""Find the formulas that stand on lines of their own, with their numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.latex import FUNCTIONS, environment, tidy
from doclane.pages.formulas.printed import take_printed
from doclane.pages.formulas.writing import SCRIPT_SIZE, aligned_row_latex, ink_of, row_latex, tag_of
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import BULLET, CAPTION, CJK, NUMBERED, length_in_letters
from doclane.pages.result import Block
from doclane.pages.roles import block_of
from doclane.pages.text import as_printed

# In ems.
FLUSH = 0.3  # between edges that are aligned
SET_APART = 2.4  # an indent that no paragraph has
NUMBER_REACH = 1.3  # a number that has no room beside its formula is over or under it
NUMBER_GAP = 0.4
LEADING = 0.55  # between the ink of a formula and the line above it, in running text
ROW_SPACE = 1.0  # between the rows of one formula
PART_GAP = 4.5  # between the parts of one row
MAX_WORDS = 5
MAX_SCRAP = 12  # characters
MIN_PROSE = 24  # letters of a line that shows where its column is

_RELATION = re.compile("[=<>≤≥⩽⩾≈≠≡∼≃≅∝∈⊂⊆⊃⊇→⇒⇔↦⟶⟹⟺≪≫≜≔]")
_GOES_ON = re.compile("[-=<>≤≥⩽⩾≈≡∼≃≅∝+−±×·⋅⊂⊆⇒⇔⟹⟺≜]")
_WORD = re.compile(rf"[^\W\d_{CJK}]{{2,}}|[\u4e00-\u9fff]{{1,2}}")
_CONNECTIVES = re.compile(
    r"(?i)(?:(?:for|all|any|some|every|each|if|and|or|where|with|when|otherwise|else|in|on|as|at"
    r"|s\.?\s?t|subject|to|such|that|m(?:in|ax)(?:imi[sz]e)?|[当若或且和]|其[中他它]|否则)\b[\s.,:]*)+"
)
_NUMBER = re.compile(
    r"[.…·—–-]*式?[(（](?:(?:[A-Z]|[IVX]{1,4})[.\-]?)?\d{1,3}(?:[.\-–－]\d{1,3})*(?:[.\-]?[a-z]|[′'’])?[)）]"
)


@dataclass(slots=True, eq=False)
class _Row:
    """The lines of a formula that are level with one another."""

    lines: list[Line]
    number: Line | None = None
    scraps: list[Line] = field(default_factory=list)  # among its parts, but not understood

    @property
    def ink(self) -> Box:
        return Box.around(map(ink_of, self.lines))

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def relation(self) -> float | None:
        """Where its first relation stands."""
        found = (run.typeset.relation for x in self.lines for run in x.runs if run.typeset)
        return next((relation[0] for relation in found if relation), None)


def take_formulas(lines: list[Line]) -> tuple[list[tuple[Block, int]], list[Line]]:
    """Each formula with its place in the order of drawing, and the lines that are left."""
    groups: list[list[_Row]] = []
    if any(run.typeset for line in lines for run in line.runs):
        groups, lines = _take_typeset(lines)
    printed, rest = take_printed(lines)
    for members in printed:
        numbers = [line for line in members if _is_number(line)][:1]
        rows = [_Row(row) for row in group_rows(x for x in members if x not in numbers)]
        rows[-1].number = numbers[0] if numbers else None
        groups.append(rows)
    return [_formula(rows) for rows in groups], rest


def _take_typeset(lines: list[Line]) -> tuple[list[list[_Row]], list[Line]]:
    parts = {line: _without_number(line) for line in lines}
    groups = _Page([part for line in lines for part in parts[line]]).formulas()
    taken = {x for rows in groups for row in rows for x in (*row.lines, *row.scraps, row.number)}
    rest = []
    for line in lines:
        left_over = [part for part in parts[line] if part not in taken]
        rest += [line] if left_over == parts[line] else left_over
    return groups, rest


def _formula(rows: list[_Row]) -> tuple[Block, int]:
    numbers = [row.number for row in rows if row.number]
    lines = [*(line for row in rows for line in (*row.lines, *row.scraps)), *numbers]
    block = block_of("formula", lines, " ".join(map(as_printed, lines)))
    block.box = Box.around(map(ink_of, lines))
    if latex := _latex(rows):
        block.text, block.latex = tidy(latex + "".join(tag_of(x.text) for x in numbers)), True
    elif any(run.typeset for line in lines for run in line.runs):
        block.doubt = "a formula could not be read whole"
    return block, min(line.order for line in lines)


def _latex(rows: list[_Row]) -> str | None:
    runs = [run for row in rows for line in row.lines for run in line.runs]
    # Typed characters are read only if they make one line, whose type says what is a variable.
    is_typed = len(rows) == 1 and any(run.style.italic or run.style.math for run in runs)
    if any(row.scraps for row in rows) or not (is_typed or any(run.typeset for run in runs)):
        return None
    if len(rows) == 1:
        return row_latex(rows[0].lines)
    aligns = rows[0].relation is not None
    lines = [latex for row in rows if (latex := aligned_row_latex(row.lines, aligns))]
    return environment("aligned", lines) if len(lines) == len(rows) else None


def _is_number(line: Line) -> bool:
    return bool(_NUMBER.fullmatch(line.text.replace(" ", "")))


def _without_number(line: Line) -> list[Line]:
    """A formula and its number, where the two are so close that they were taken for one line."""
    runs = line.runs
    if line.text[-1] not in ")）" or runs[-1].typeset or not any(run.typeset for run in runs):
        return [line]
    last = max(at for at, run in enumerate(runs) if run.typeset)
    for at in range(last + 1, len(runs)):
        parts = [Line(runs[:at], line.order), Line(runs[at:], line.order)]
        is_apart = runs[at].left - runs[at - 1].right > NUMBER_GAP * line.size
        if _is_number(parts[1]) and (is_apart or parts[1].text[0] in "—…") and not _words(parts[0]):
            return parts
    return [line]


def _words(line: Line) -> list[str]:
    words = (word for run in line.runs if not run.typeset for word in _WORD.findall(run.text))
    return [word for word in words if word not in FUNCTIONS and word != "mod"]


def _is_mathematics(line: Line) -> bool:
    if line.sideways or line.style.mono:
        return False
    width = sum(run.right - run.left for run in line.runs if run.typeset)
    if not width:
        return bool(_RELATION.search(line.text)) and not _words(line)
    if not line.runs[0].typeset and (NUMBERED.match(line.text) or BULLET.match(line.text)):
        return line.text[0] in "-–"
    words = len(_words(line))
    return not words or (words <= MAX_WORDS and width > 0.3 * (line.right - line.left))


def _may_be_formula(line: Line) -> bool:
    """Words round a relation, or numbers in brackets, are one if they are set as a formula is."""
    if line.style.mono or line.style.bold or CAPTION.match(line.text):
        return False
    if _RELATION.search(line.text):
        return len(_words(line)) <= 2 * MAX_WORDS and any(run.style.math for run in line.runs)
    return len(line.text) > 4 and line.text[-1] in ")]" and "," in line.text and not _words(line)


class _Page:
    """The lines of a page, sorted into mathematics, equation numbers and text."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = [line for line in lines if not line.sideways]
        self.numbers = [line for line in self.lines if len(line.text) < 80 and _is_number(line)]
        self.long = [x for x in self.lines if length_in_letters(x.text) >= 2 * MIN_PROSE]
        self.centred = {x for x in self.lines if _may_be_formula(x) and self._is_centred(x)}
        self.math = {x for x in self.lines if _is_mathematics(x)} | self.centred
        self.math.difference_update(self.numbers)
        self.text = [x for x in self.lines if x not in self.math and x not in self.numbers]
        self.worded = [*self.text, *(line for line in self.math if len(_words(line)) > 1)]
        self.prose = [line for line in self.text if length_in_letters(line.text) >= MIN_PROSE]

    def formulas(self) -> list[list[_Row]]:
        rows = [row for level in group_rows(self.lines) for row in self._rows(level)]
        self._give_numbers(rows)
        groups: list[list[_Row]] = []
        for row in rows:
            group = next((g for g in reversed(groups[-8:]) if _continues(g, row)), None)
            if group and self._stands_apart(group):
                group.append(row)
            else:
                groups.append([row])
        groups = [group for group in groups if self._stands_apart(group)]
        self._give_scraps([row for group in groups for row in group])
        return groups

    def _give_scraps(self, rows: list[_Row]) -> None:
        taken = {line for row in rows for line in (*row.lines, row.number)}
        scraps = [line for line in self.lines if line not in taken and len(line.text) < MAX_SCRAP]
        for row in rows:
            ink = row.ink
            reach = ink._replace(top=ink.top - 0.8 * row.size, bottom=ink.bottom + 0.8 * row.size)
            row.scraps = [
                line
                for line in scraps
                if (reach if line.size < SCRIPT_SIZE * row.size else ink).holds_centre(line.box)
            ]
            scraps = [line for line in scraps if line not in row.scraps]

    def _is_centred(self, line: Line) -> bool:
        """Whether it is in the middle of a column of text, between two of its lines."""
        middle, size = line.box.centre[0], line.size
        near = [x for x in self.long if 0 < abs(x.top - line.top) < 8 * size]
        around = [x for x in near if x.left < line.left - SET_APART * size and x.right > line.left]
        is_centred = any(abs(x.box.centre[0] - middle) < FLUSH * size for x in around)
        return is_centred and len({x.top < line.top for x in around}) == 2

    def _rows(self, level: list[Line]) -> list[_Row]:
        """Mathematics that shares its row of the column with nothing else."""
        if self.math.isdisjoint(level):
            return []
        level = [line for line in level if line not in self.numbers]
        parts = [[level[0]]]
        for before, line in pairwise(level):
            if self._in_one_column(before, line):
                parts[-1].append(line)
            else:
                parts.append([line])
        return [_Row(lines) for lines in parts if self._is_one_formula(lines)]

    def _is_one_formula(self, lines: list[Line]) -> bool:
        """The cells of a table may also be formulas."""
        math = [line for line in lines if line in self.math]
        if not math or len(lines) == 1:
            return bool(math)
        if not all(x in math or _CONNECTIVES.fullmatch(x.text) or _is_remark(x) for x in lines):
            return False
        relations = sum(bool(_RELATION.search(line.text)) for line in lines)
        widest = max(b.left - a.right for a, b in pairwise(lines)) / lines[0].size
        if widest > PART_GAP:
            return relations >= len(math)
        return 3 * relations >= len(math) or len(math) < len(lines) == 2

    def _nearest_prose(self, box: Box, *skipped: Line) -> Line | None:
        over = [x for x in self.prose if x.box.overlaps_horizontally(box) and x not in skipped]
        return min(over, key=lambda line: abs(line.top - box.top), default=None)

    def _in_one_column(self, left: Line, right: Line) -> bool:
        over_left = self._nearest_prose(left.box, left, right)
        over_right = self._nearest_prose(right.box, left, right)
        if not (over_left and over_right):
            return True
        return over_left.right > right.left or over_right.left < left.right

    def _give_numbers(self, rows: list[_Row]) -> None:
        for number in self.numbers:
            middle = number.box.centre[1]
            beside = [
                row
                for row in rows
                if row.number is None
                and row.ink.top - NUMBER_REACH * row.size
                < middle
                < row.ink.bottom + NUMBER_REACH * row.size
                and self._may_number(number, row)
            ]
            if beside:
                min(beside, key=lambda row: _distance(number, row)).number = number

    def _may_number(self, number: Line, row: _Row) -> bool:
        ink = row.ink
        is_left = number.right < ink.left
        if is_left:
            between = Box(number.right, number.top, ink.left, number.bottom)
            if not self._in_one_column(number, row.lines[0]):
                return False
        else:
            between = Box(min(ink.right, number.left), number.top, number.left, number.bottom)
            if number.left < ink.centre[0] or not self._in_one_column(row.lines[-1], number):
                return False
        if any(between.touches(line.box, -2) for line in self.text if line not in row.lines):
            return False
        # The label of a list item has its text after it.
        after = Box(number.right, number.top, number.right + 1.4 * number.size, number.bottom)
        return not any(
            after.touches(line.box, -2) and self._in_one_column(number, line) for line in self.text
        )

    def _stands_apart(self, rows: list[_Row]) -> bool:
        first = rows[0]
        if not any(run.typeset for row in rows for line in row.lines for run in line.runs):
            return first.lines[0] in self.centred and not self._is_in_table(first)
        if any(row.number for row in rows):
            return True
        ink, size = first.ink, first.size
        prose = self._nearest_prose(ink)
        if len(first.text) < 3 or self._runs_on(first):
            return False
        if not any(map(_words, first.lines)) or first.lines[0] in self.centred:
            return bool(_RELATION.search(first.text)) or not self._is_in_table(first)
        if prose is None:
            return bool(first.lines[0].runs[0].typeset and _RELATION.search(first.text))
        return ink.left - prose.left > SET_APART * size and not self._is_in_table(first)

    def _runs_on(self, row: _Row) -> bool:
        """Whether it is a line of a paragraph."""
        ink, size = row.ink, row.size
        for line in self.worded:
            if line in row.lines or not line.box.overlaps_horizontally(ink):
                continue
            indent = (line.left - ink.left) / size
            is_above = line.top < ink.top and ink.top - line.bottom < LEADING * size
            if is_above and -FLUSH < indent < SET_APART and self._is_full(line):
                return True
            if is_above and abs(indent) < SET_APART and _hangs(line, ink.left):
                return True
            is_below = line.bottom > ink.bottom and line.top - ink.bottom < LEADING * size / 2
            if is_below and -SET_APART < indent < FLUSH and ink.right > line.right - FLUSH * size:
                return True
        return False

    def _is_full(self, line: Line) -> bool:
        other = self._nearest_prose(line.box, line)
        is_long = length_in_letters(line.text) >= MIN_PROSE
        return is_long and (other is None or line.right > other.right - 3 * line.size)

    def _is_in_table(self, row: _Row) -> bool:
        """Whether a short line is next over or under it, and is not the end of a paragraph."""
        ink, size = row.ink, row.size
        around = Box(ink.left, ink.top - size, ink.right, ink.bottom + size)
        short = [x for x in self.text if x not in self.prose and x.box.touches(around)]
        short = [line for line in short if not _CONNECTIVES.fullmatch(line.text)]
        prose = self._nearest_prose(ink)
        return any(prose is None or line.left > prose.left + SET_APART * size for line in short)


def _is_remark(line: Line) -> bool:
    """A condition, such as "for all x > 0", or a lone mark of punctuation."""
    is_bracketed = line.text[0] == "(" and len(line.text) > 3 and not _words(line)
    return (
        is_bracketed
        or line.text in ",.;，。；"
        or bool(_CONNECTIVES.match(line.text) and any(run.typeset for run in line.runs))
    )


def _hangs(line: Line, left: float) -> bool:
    """Whether the text of a list item starts at `left`, after its label."""
    is_item = BULLET.match(line.text) or NUMBERED.match(line.text)
    return bool(is_item) and 0 < left - line.left < 2 * line.size and len(line.text) > MIN_PROSE


def _distance(number: Line, row: _Row) -> tuple[int, float]:
    """A formula to the left of the number comes before one to the right of it."""
    across = number.left - row.ink.right if number.right > row.ink.left else 1000
    return round(abs(number.bottom - row.lines[0].bottom) / row.size), across


def _continues(rows: Sequence[_Row], row: _Row) -> bool:
    """Whether the row is the next of one formula. Rows that have a number each stay apart."""
    last, size = rows[-1], row.size
    above, ink = last.ink, row.ink
    if not -size < ink.top - above.bottom < ROW_SPACE * size * 1.4:
        return False
    if not above.padded(size).overlaps_horizontally(ink):
        return False
    if row.number and any(other.number for other in rows):
        return False
    if _GOES_ON.match(row.text) or _GOES_ON.match(last.text[-1]):
        return True
    if ink.top - above.bottom > ROW_SPACE * size or _is_complete(rows):
        return False
    relations = [r.relation for r in rows if r.relation is not None]
    is_aligned = row.relation is not None and any(abs(row.relation - x) < 0.5 for x in relations)
    is_gathered = (
        abs(ink.centre[0] - above.centre[0]) < 0.5 and ink.top - above.bottom < LEADING * size
    )
    return (
        is_aligned
        or is_gathered
        or abs(ink.left - above.left) < 0.1 * size
        or _is_numbered_between(last)
    )


def _is_numbered_between(row: _Row) -> bool:
    return row.number is not None and row.number.bottom - row.lines[0].bottom > 0.3 * row.size


def _is_complete(rows: Sequence[_Row]) -> bool:
    """A number stands at the last row of its formula, or in the middle."""
    for at, row in enumerate(rows):
        if row.number:
            return len(rows) - at - 1 >= at + _is_numbered_between(row)
    return False
