"""Find the groups of rules that may each be the grid of a table, and the cells that they draw."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, product

from doclane.document.box import Box
from doclane.pages.lines import Line, group_rows, join_lines, split_line
from doclane.pages.patterns import CAPTION
from doclane.pages.rules import CELL_PADDING, REACH, Rules, find_lattices
from doclane.pages.tables.cells import DraftCell

NARROWEST_CELL = 4.5  # closer rules are one double rule
MAX_TITLE_ROW = 3  # ems
MAX_NESTED = 30  # upright rules of one lattice that are tried as the side of a table inside it


def find_grids(rules: Rules, lines: Sequence[Line]) -> list[Rules]:
    """The smallest first, so that a frame round the page does not swallow the tables in it."""
    lattices: list[Rules] = []
    for group in find_lattices(rules):
        if upper := next((x for x in lattices[-3:] if _goes_on(x, group, lines)), None):
            upper.across += group.across
            upper.down = sorted(upper.down + group.down)
        else:
            lattices.append(group)
    lattices += [inner for outer in lattices for inner in _take_inner(outer, lines)]
    large = [x for x in lattices if x.down and len(x.across) + len(x.down) > 3]
    whole = (_with_open_header(_within_sides(x, lines), rules, lines) for x in large)
    return sorted(whole, key=lambda lattice: lattice.box.area)


def _within_sides(lattice: Rules, lines: Sequence[Line]) -> Rules:
    """Rules may run on past the sides with no text between them, as those of lined paper do."""
    left, top, right, bottom = lattice.box
    first, last = lattice.down[0].left, lattice.down[-1].left
    if len(lattice.down) < 3 or (first < left + REACH and last > right - REACH):
        return lattice
    level = [x for x in lines if top < x.top + x.size / 2 < bottom and left < x.right]
    if any(x.left < right and not first < (x.left + x.right) / 2 < last for x in level):
        return lattice
    across = [r._replace(left=max(r.left, first), right=min(r.right, last)) for r in lattice.across]
    return Rules(across, lattice.down)


def _with_open_header(lattice: Rules, rules: Rules, lines: Sequence[Line]) -> Rules:
    """The upright rules may start under the headings, each of which keeps to its columns."""
    left, top, right, _ = box = lattice.box
    walls = [rule for rule in lattice.down if rule.top < top + REACH]
    xs = _distinct([left, *(wall.left for wall in walls), right])
    start, over = _text_over(box, rules, lines) if len(xs) > 3 else (top, [])
    places = [_columns_under(line, xs) for line in over]
    if len(over) < 2 or not all(places) or len(set(chain(*places))) < max(len(xs) - 2, 3):
        return lattice
    spanned = {xs[x] for place in places for x in place[1:]}
    raised = {wall: wall._replace(top=start) for wall in walls if wall.left not in spanned}
    down = [raised.get(rule, rule) for rule in lattice.down]
    return Rules([Box(left, start, right, start), *lattice.across], down)


def _text_over(box: Box, rules: Rules, lines: Sequence[Line]) -> tuple[float, list[Line]]:
    """Where it starts, and its lines: those up to a rule as wide as the box, or else one row."""
    left, top, right, _ = box
    near = [x for x in lines if 0 < 2 * top - x.top - x.bottom < 2 * MAX_TITLE_ROW * x.size]
    near = [line for line in near if line.left < right and line.right > left]
    if not near or top - max(line.bottom for line in near) > 0.8 * near[0].size:
        return top, []
    lids = [r.top for r in rules.across if abs(r.left - left) < REACH > abs(r.right - right)]
    lids = [y for y in lids if REACH < top - y < MAX_TITLE_ROW * near[0].size]
    start = max(lids or [group_rows(near)[-1][0].top])
    return start, [line for line in near if line.box.centre[1] > start]


def _columns_under(line: Line, xs: list[float]) -> range:
    """Those that a heading is centred on, or the one that it is flush with. Else none."""
    first, end = bisect_left(xs, line.left) - 1, bisect_left(xs, line.right)
    if first < 0 or end == len(xs) or ":" in line.text or "：" in line.text:
        return range(0)
    before, after = line.left - xs[first], xs[end] - line.right
    is_flush = end == first + 1 and min(before, after) < CELL_PADDING
    return range(first, end) if is_flush or abs(before - after) < line.size / 2 else range(0)


def _goes_on(upper: Rules, lower: Rules, lines: Sequence[Line]) -> bool:
    """The upright rules of a table may stop at a double rule, or at the title of some rows."""
    over, under = upper.box, lower.box
    if not abs(over.left - under.left) < REACH > abs(over.right - under.right):
        return False
    gap = Box(over.left, over.bottom, over.right, under.top)
    if gap.height < NARROWEST_CELL:
        return gap.height >= 0
    has_sides = lower.down[0].left < under.left + REACH
    between = [] if has_sides else [line for line in lines if gap.holds_centre(line.box)]
    return (
        len(between) == 1
        and gap.height < MAX_TITLE_ROW * between[0].size
        and abs(lower.down[0].left - upper.down[0].left) < REACH
        and not CAPTION.match(between[0].text)
    )


def _take_inner(outer: Rules, lines: Sequence[Line]) -> Iterable[Rules]:
    """A table in a cell may share any side of it but the left, or it looks like merged cells."""
    left = outer.box.left
    inset = [rule for rule in outer.across if rule.left > left + REACH]
    walls = [w for w in outer.down if any(_starts_at(rule, w) for rule in inset)] if inset else []
    for wall in walls[:MAX_NESTED]:
        end = max(rule.right for rule in inset if _starts_at(rule, wall))
        box = wall._replace(right=end)
        if wall in outer.down and _stands_free(box, outer, lines):
            yield _cut_out(box, outer)


def _cut_out(box: Box, outer: Rules) -> Rules:
    across = [rule for rule in outer.across if box.encloses(rule, REACH)]
    down = [rule for rule in outer.down if box.encloses(rule, REACH)]
    outer.across = [rule for rule in outer.across if rule not in across]
    outer.down = [rule for rule in outer.down if rule not in down]
    ends = box._replace(bottom=box.top), box._replace(top=box.bottom)
    return Rules([ends[0], *across, ends[1]], [*down, box._replace(left=box.right)])


def _starts_at(rule: Box, wall: Box) -> bool:
    return abs(rule.left - wall.left) <= REACH and wall.top - REACH < rule.top < wall.bottom + REACH


def _stands_free(box: Box, outer: Rules, lines: Sequence[Line]) -> bool:
    """Whether there is neither a rule nor text between it and the sides of a cell round it."""
    top, bottom = box.top + REACH, box.bottom - REACH
    tall = [rule.left for rule in outer.down if rule.top < top and rule.bottom > bottom]
    left = max([x for x in tall if x < box.left - REACH], default=None)
    right = min([x for x in tall if x > box.right + REACH], default=None)
    if left is None:
        return False
    margins = [Box(left + 1, top, box.left - REACH, bottom)]
    if box.left - left < CELL_PADDING:  # which is too narrow for a column
        if not any(top < rule.top < bottom and box.encloses(rule, REACH) for rule in outer.across):
            return False
    elif right and any(box.encloses(r, REACH) and not top < r.top < bottom for r in outer.across):
        margins.append(Box(box.right + REACH, top, right - 1, bottom))
    else:
        return False
    others = [*outer.across, *(line.box for line in lines)]
    return not any(margin.touches(other) for margin in margins for other in others)


class Places:
    """The rectangles between a lattice's rules, and the cell that each belongs to."""

    def __init__(self, lattice: Rules) -> None:
        left, top, right, bottom = self.box = lattice.box
        self._lattice = lattice
        self.xs = _distinct([left, *(rule.left for rule in lattice.down), right])
        self.ys = _distinct([top, *(rule.top for rule in lattice.across), bottom])
        self.has_sides = lattice.down[-1].left - lattice.down[0].left > right - left - 2 * REACH
        self.owners: dict[tuple[int, int], DraftCell] = {}  # by row and column
        self.unclosed = 0  # cells that lack a part of their border

    def find_cells(self) -> list[DraftCell]:
        xs, ys, owners = self.xs, self.ys, self.owners
        sides = _walls(((r.left, r.top, r.bottom) for r in self._lattice.down), xs, ys)
        lids = _walls(((r.top, r.left, r.right) for r in self._lattice.across), ys, xs)
        width, height = len(xs) - 1, len(ys) - 1
        cells = []
        for row, column in product(range(height), range(width)):
            if (row, column) in owners:
                continue
            end, foot = column + 1, row + 1
            while end < width and (end, row) not in sides and (row, end) not in owners:
                end += 1
            while (
                foot < height
                and (foot, column) not in lids
                and not _ends_at(foot, range(column, end), lids, sides)
            ):
                foot += 1
            box = Box(xs[column], ys[row], xs[end], ys[foot])
            cells.append(cell := DraftCell(row, column, box, foot - row, end - column))
            owners[row, column] = cell
            if cell.rows > 1 or cell.columns > 1:
                owners |= dict.fromkeys(product(range(row, foot), range(column, end)), cell)
                self.unclosed += (end < width and (end, foot - 1) not in sides) or (
                    foot < height and not ((foot, column) in lids and (foot, end - 1) in lids)
                )
        return cells

    def fill(self, lines: Sequence[Line]) -> int:
        """Put the lines in their cells. Returns how many a rule cuts in the middle of a word."""
        xs, owners = self.xs, self.owners
        inner_xs, inner_ys = xs[1:-1], self.ys[1:-1]
        cut = 0
        for line in lines:
            row = bisect_left(inner_ys, (line.top + line.bottom) / 2)
            margin = min(line.size / 2, (line.right - line.left) / 2)
            first = bisect_left(inner_xs, line.left + margin)
            last = bisect_left(inner_xs, line.right - margin)
            if first >= last:
                owners[row, first].lines.append(line)
                continue
            crossed = range(first + 1, last + 1)
            walls = [xs[x] for x in crossed if owners[row, x] is not owners[row, x - 1]]
            pieces = split_line(line, walls)
            cut += any(after.left - before.right < 0.5 for before, after in pairwise(pieces))
            for piece in _with_whole_words(pieces):
                owners[row, bisect_left(inner_xs, piece.box.centre[0])].lines.append(piece)
        return cut


def _with_whole_words(pieces: list[Line]) -> list[Line]:
    """A rule may run on under a word, or behind a white patch. It parts no cells there."""
    whole = pieces[:1]
    for piece in pieces[1:]:
        before = whole[-1]
        end, start = before.runs[-1].text[-1], piece.text[0]
        is_known = piece.runs[0].starts is not None and abs(piece.left - before.right) < 0.01
        if is_known and end.islower() and start.islower():
            whole[-1] = join_lines([before, piece])
        else:
            whole.append(piece)
    return whole


def _ends_at(
    foot: int, columns: range, lids: set[tuple[int, int]], sides: set[tuple[int, int]]
) -> bool:
    """Whether a rule ends the cell there, though none runs under its first column."""
    return any((foot, x) in lids or (x, foot) in sides for x in columns[1:])


def _distinct(values: Iterable[float]) -> list[float]:
    places: list[float] = []
    for value in sorted(values):
        if not places or value - places[-1] > NARROWEST_CELL:
            places.append(value)
    return places


def _walls(
    rules: Iterable[tuple[float, float, float]], places: list[float], others: list[float]
) -> set[tuple[int, int]]:
    """For rules given as place, start and end: each place's index with each step that it covers."""
    middles = [(a + b) / 2 for a, b in pairwise(others)]
    walls: set[tuple[int, int]] = set()
    for place, start, end in rules:
        steps = range(bisect_left(middles, start), bisect_right(middles, end))
        walls.update(product([bisect_right(places, place) - 1], steps))
    return walls
