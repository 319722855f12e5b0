"""Find tables that have no grid, but stand between rules of one length."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import dist
from operator import attrgetter
from statistics import median

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows
from doclane.pages.patterns import CAPTION, SOURCE_NOTE
from doclane.pages.rules import REACH, Rules
from doclane.pages.stacks import stack_lines
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.cell_order import (
    HEADING_SIZE,
    is_caption,
    with_cells_outside,
    with_rows_written_next,
)
from doclane.pages.tables.cells import DraftTable, lines_in, lines_outside
from doclane.pages.tables.channels import spaces_in, wide_spaces
from doclane.pages.tables.ends import SAME_END, with_open_ends, without_loose_ends
from doclane.pages.tables.likeness import Surroundings, is_table
from doclane.pages.tables.neighbours import blocks_beside_pairs, one_under_another
from doclane.pages.tables.sections import in_sections
from doclane.pages.tables.values import is_value

MIN_WIDTH = 60.0
MAX_EMPTY_BAND = 16.0
SAME_BLANK = 0.5
MAX_BLANK = 4  # ems with no text, between two rules
OPEN_END = 1.6  # ems more of blank at one end of a band than at the other
MAX_FAMILIES = 50
MAX_CELL_LINES = 5  # of running text, with no rule between
PARAGRAPH_WIDTH = 0.8  # of the table; the heading of a group of rows is shorter


class Band:
    """The space between two rules, and its text."""

    def __init__(self, box: Box, near: Sequence[Line]) -> None:
        top, bottom = 2 * box.top, 2 * box.bottom
        self.box = box
        self.lines = [line for line in near if top < line.top + line.bottom < bottom]
        self.rows = group_rows(self.lines)
        self.is_padded = False  # as the band next to it is

    @property
    def blanks(self) -> tuple[float, float]:
        """Over its text and under it."""
        return self.rows[0][0].top - self.box.top, self.box.bottom - self.rows[-1][0].bottom


def take_tables_between_rules(
    lines: list[Line], rules: Rules, prose: set[Line], ordered: bool, found: Sequence[DraftTable]
) -> tuple[list[DraftTable], list[Line]]:
    """The rules of the tables that were `found` already frame nothing else."""
    tables = []
    taken = [table.box for table in found]
    families = _families([r for r in rules.across if not any(t.encloses(r, REACH) for t in taken)])
    for index, family in enumerate(families):
        for stretch in list(_stretches(family, lines, prose, families[index + 1 :], taken)):
            for box in _parts(stretch, family, lines, prose, ordered):
                inside = lines_in(box, lines)
                table = build_aligned_table(inside, rules.within(box), box)
                if table and is_table(table, Surroundings("rules", lines, rules, prose)):
                    taken.append(box)
                    for section in in_sections(table, lines, rules):
                        tables.append(section)
                        lines = lines_outside(section.box, lines)
    return tables, lines


def _parts(
    stretch: Box, family: list[Box], lines: list[Line], prose: set[Line], ordered: bool
) -> list[Box]:
    """The stretch with the rows beyond its rules, cut where one thing ends and another starts."""
    box = with_open_ends(without_loose_ends(stretch, lines), lines, prose)
    box = with_rows_written_next(with_cells_outside(box, lines, prose), lines) if ordered else box
    parts = one_under_another(lines_in(box, lines))
    between = [(max(x.bottom for x in a) + min(x.top for x in b)) / 2 for a, b in pairwise(parts)]
    edges = pairwise([box.top, *between, box.bottom])
    boxes = [box._replace(top=top, bottom=bottom) for top, bottom in edges]
    # A part that only borders on the rules, as a letter's addresses do, is not framed by them.
    return [
        x
        for x in boxes
        if len(boxes) == 1 or any(x.top + REACH < r.top < x.bottom - REACH for r in family)
    ]


def _families(rules: Sequence[Box]) -> list[list[Box]]:
    """Rules with the same ends, the longest first."""
    families: list[list[Box]] = []
    for rule in rules:
        if rule.width < MIN_WIDTH:
            continue
        for family in families[-MAX_FAMILIES:]:
            if abs(family[0].left - rule.left) < SAME_END > abs(family[0].right - rule.right):
                family.append(rule)
                break
        else:
            families.append([rule])
    return sorted((f for f in families if len(f) > 1), key=lambda f: f[0].left - f[0].right)


def _stretches(
    family: list[Box],
    lines: list[Line],
    prose: set[Line],
    narrower: Sequence[list[Box]],
    taken: Sequence[Box],
) -> Iterator[Box]:
    """The runs of bands that may each be one table."""
    left, right = family[0].left, family[0].right
    near = [line for line in lines if line.left < right and line.right > left]
    stretch: list[Band] = []
    bands = [Band(Box(left, a.top, right, b.top), near) for a, b in pairwise(family)]
    for upper, lower in pairwise(bands):
        if upper.lines and lower.lines and dist(upper.blanks, lower.blanks) < SAME_BLANK:
            upper.is_padded = lower.is_padded = True
    for band in bands:
        is_free = not any(band.box.holds_centre(box) for box in taken)
        if is_free and _is_part(band, stretch, near, prose) and not _holds_table(band, narrower):
            stretch.append(band)
        elif stretch:
            yield from _closed(stretch)
            stretch = []
    yield from _closed(stretch)


def _closed(bands: list[Band]) -> Iterator[Box]:
    """A bold or well-spaced line by itself in the last band heads what comes after the table."""
    if sum(len(band.lines) for band in bands) < 2:
        return
    if len(bands) > 1 and len(bands[-1].lines) == 1:
        line = bands[-1].lines[0]
        bands = bands[:-1] if line.bold or bands[-1].box.height > 2.6 * line.size else bands
    if any(band.lines for band in bands):
        yield Box.around(band.box for band in bands)


def _has_digits(lines: Sequence[Line]) -> bool:
    return any(character.isdigit() for line in lines for character in line.text)


def _is_part(band: Band, stretch: list[Band], near: list[Line], prose: set[Line]) -> bool:
    """Whether the band may start a table, or go on with the one in the `stretch` over it."""
    if not band.lines:
        return bool(stretch) and band.box.height < MAX_EMPTY_BAND
    if len(stretch) == 1 and _is_first_column(stretch[0], band, prose):
        return True
    if _is_something_else(band, stretch):
        return False
    is_open = bool(stretch) or _has_header(band.box, near)
    if is_open and _has_column_of_cells(band.lines, prose):
        return True
    if stretch and _keeps_to_header(band, stretch[0]):
        return True
    if any(len(row) > 1 or _is_tight_row(row[0], band, not stretch) for row in band.rows):
        return not _is_running_text(band, prose)
    if is_open and len(stretch) < 2 and _is_rest_of_cell(band):
        return True
    return _stand_apart(band.lines) or (_is_name_of_rows(band) if is_open else _is_title(band))


def _is_something_else(band: Band, stretch: list[Band]) -> bool:
    if not _is_packed(band) or _is_open_ended(band, stretch) or _has_other_text(band, stretch):
        return True
    return len(band.rows) > 2 and bool(blocks_beside_pairs(band.lines))


def _is_tight_row(line: Line, band: Band, is_first: bool) -> bool:
    """Whether its cells are so close that they were taken for one line."""
    fills = line.box.width > PARAGRAPH_WIDTH * band.box.width
    if is_first and len(band.lines) == 1 and band.box.height < 2.2 * line.size:
        return bool(wide_spaces(line)) or (
            fills and not any(word.islower() for word in line.text.split())
        )
    return fills and band.box.height < MAX_BLANK * line.size and bool(wide_spaces(line))


def _is_title(band: Band) -> bool:
    """One line in the middle of a low band, which may open a table."""
    line, box = band.lines[0], band.box
    is_centred = abs(line.box.centre[0] - box.centre[0]) < 2
    is_low = len(band.lines) == 1 and box.height < 2.2 * line.size
    return is_low and is_centred and not _has_digits(band.lines)


def _keeps_to_header(band: Band, head: Band) -> bool:
    """Whether its text, however long, was written in turns in the columns of a row of headings."""
    if len(head.rows) != 1 or len(head.lines) < 2 or _has_digits(head.lines):
        return False
    first, second = head.rows[0][:2]
    written = sorted(band.lines, key=attrgetter("order"))
    gutter = min([x.left for x in written if x.left > first.right and x.right > second.left] or [0])
    sides = [line.left >= gutter for line in written]
    returns = sum(before and not after for before, after in pairwise(sides))
    return returns > max(1, 2 * sum(line.left < gutter < line.right for line in written))


def _is_first_column(head: Band, band: Band, prose: set[Line]) -> bool:
    """Whether the band has only the names of rows, under a header of three cells or more."""
    header, names = max(head.rows, key=len, default=[]), band.lines
    return (
        len(header) > 2
        and head.box.height < MAX_BLANK * header[0].size
        and len(names) > 1
        and prose.isdisjoint(names)
        and all(line.right < header[1].left and not CAPTION.match(line.text) for line in names)
        and band.box.bottom - max(line.bottom for line in names) < 2 * header[0].size
    )


def _is_packed(band: Band) -> bool:
    """Whether its text keeps within the rules, and leaves no large blank."""
    left, _, right, _ = band.box
    if any(x.left < left - 2 * x.size or x.right > right + 2 * x.size for x in band.lines):
        return False
    between = [below[0].top - above[0].bottom for above, below in pairwise(band.rows)]
    return max(*band.blanks, *between) <= MAX_BLANK * band.lines[0].size


def _is_open_ended(band: Band, stretch: list[Band]) -> bool:
    """Whether a blank at one end, or at both, shows that the rule there is another table's."""
    (over, under), size = band.blanks, band.lines[0].size
    if stretch and min(over, under) > max(stretch[0].blanks) + OPEN_END * size / 2:
        return True
    if band.is_padded or abs(over - under) < OPEN_END * size or min(over, under) > size:
        return False
    return len(band.rows) > 2 or len(stretch) < 2


def _has_other_text(band: Band, stretch: list[Band]) -> bool:
    """Whether a caption, a note, a heading or a paragraph stands among the rows."""
    if any(is_caption(row[0], row) for row in band.rows):
        return True
    if not (lone := [row[0] for row in band.rows if len(row) == 1]):
        return False
    smallest = min(line.size for line in band.lines)
    before = [line.size for other in stretch[-3:] for line in other.lines]
    largest = (HEADING_SIZE + 0.1) * median(before) if before else float("inf")
    return any(
        SOURCE_NOTE.match(line.text)
        or (line.bold and line.size > HEADING_SIZE * smallest)
        or (line.size > largest and line.style.font)
        or _is_paragraph(line, band)
        for line in lone
    )


def _is_paragraph(line: Line, band: Band) -> bool:
    return (
        line.right - line.left > PARAGRAPH_WIDTH * band.box.width
        and not line.bold
        and not all(map(is_value, line.text.split()[-2:]))
        and not _has_start_of_cell(line, band)
        and any(
            line.left < row[0].right + line.size and row[1].left < line.right
            for row in band.rows
            if len(row) > 1
        )
    )


def _has_start_of_cell(line: Line, band: Band) -> bool:
    """Whether a word of it starts just where the second cells of other rows do."""
    starts = [row[1].left for row in band.rows if len(row) > 1]
    return any(sum(abs(start - end) < 0.2 for start in starts) > 1 for _, end in spaces_in(line))


def _has_header(band: Box, lines: list[Line]) -> bool:
    """Whether a row of several cells stands right over it."""
    over = [line for line in lines if 0 < band.top - (line.top + line.bottom) / 2 < 2.5 * line.size]
    return any(len(row) > 2 for row in group_rows(over))


def _has_column_of_cells(lines: list[Line], prose: set[Line]) -> bool:
    """Whether short texts on the left were written in turns with the long ones beside them."""
    by_left = sorted(lines, key=attrgetter("left"))
    ends = accumulate((line.right for line in by_left[:-1]), max)
    count = next((i for i, end in enumerate(ends, 1) if end < by_left[i].left), 0)
    first, rest = by_left[:count], by_left[count:]
    if count < 2 or not prose.isdisjoint(first):
        return False
    return min(line.order for line in rest) < max(line.order for line in first)


def _is_running_text(band: Band, prose: set[Line]) -> bool:
    rows, running = band.rows, [line for line in band.lines if line in prose]
    is_mostly = len(rows) > 8 and len(running) > 0.4 * len(rows)
    if is_mostly and any(len(stack) > MAX_CELL_LINES for stack in stack_lines(running)):
        return True
    lone = [row[0] for row in rows if len(row) == 1]
    at_margin = sum(line in prose and line.left < band.box.left + 3 * line.size for line in lone)
    return at_margin > 2 or (len(lone) >= 0.75 * len(rows) and len(rows) > 11)


def _stand_apart(lines: list[Line]) -> bool:
    """Cells that are centred on their row's height are level with none of the others."""
    return len(lines) <= MAX_CELL_LINES and any(
        a.right < b.left and a.top < b.bottom and b.top < a.bottom for a in lines for b in lines
    )


def _is_name_of_rows(band: Band) -> bool:
    """The heading of a group of rows, or a row that is left to be filled in."""
    first, count = band.lines[0], len(band.rows)
    ems = band.box.height / first.size
    if count == 1 and ems < (3.4 if abs(first.box.centre[0] - band.box.centre[0]) < 2 else 2.6):
        return True
    is_on_left = max(line.right for line in band.lines) < band.box.centre[0]
    return is_on_left and count < 3 and ems < 2 + 1.2 * count and not first.bold


def _is_rest_of_cell(band: Band) -> bool:
    """Under a header that a page repeats, a row that the break cut may fill only one column."""
    text, size = Box.around(line.box for line in band.lines), band.lines[0].size
    is_narrow = text.width < band.box.width / 2 and text.left > band.box.left + 3 * size
    return is_narrow and max(band.blanks) < size and not band.lines[0].bold


def _holds_table(band: Band, narrower: Sequence[list[Box]]) -> bool:
    """Whether its rows of cells all lie between rules of their own."""
    cells = [line for row in band.rows if len(row) > 2 for line in row]
    for family in narrower[:MAX_FAMILIES] if len(cells) > 5 else ():
        rules = [rule for rule in family if band.box.encloses(rule, SAME_END)]
        if len(rules) < 3:
            continue
        frame = Box.around(rules)
        level = [line for line in band.lines if frame.top < line.box.centre[1] < frame.bottom]
        if 2 * len(level) > len(cells) and all(frame.holds_centre(line.box) for line in level):
            return True
    return False
