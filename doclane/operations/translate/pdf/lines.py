"""A region's glyphs as lines, cut wherever something other than a space parts them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median, mode

from doclane.document.box import Box
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.pdf.glyphs import LATIN_EXTENT, Glyph
from doclane.operations.translate.pdf.space import Space

# In ems.
SAME_BASELINE = 0.55
OWN_LINE = 0.8  # a formula or small type this far from any prose is a line of its own
PHRASE_BASELINE = 0.25
TWIN_DISTANCE = 0.09
WORD_GAP = 0.14
WIDE_GAP = 1.6
LEADER_GAP = 0.45
SCRIPT_SIZE = 0.87
SMALL_CAPITALS = 0.7
INITIAL_SIZE = 2.0

PHRASE_LETTERS = 16  # so many on one baseline are no subscript

_HALF_BLANK = frozenset("，。、；：）】》」』")  # and so may hang over a margin or a rule
_DOTS = re.compile(r"[.·…‥⋯．]{4,}|[_＿]{3,}")
_SPACED_DOTS = re.compile(r"[.·]{2,}")


@dataclass(eq=False)
class SourceLine:
    """Its glyphs never change, so what follows from them is worked out once."""

    glyphs: list[Glyph]
    baseline: float
    size: float
    leader: list[Glyph] = field(default_factory=list)  # the dots that follow it

    @cached_property
    def left(self) -> float:
        return self.glyphs[0].left

    @cached_property
    def right(self) -> float:
        *others, last = self.glyphs[-4:]
        end = min(last.right, last.left + last.size / 2) if last.text in _HALF_BLANK else last.right
        return max([end, *(glyph.right for glyph in others)])

    @cached_property
    def text(self) -> str:
        return "".join(
            " " * spaced + glyph.text
            for glyph, spaced in zip(self.glyphs, self.spaces, strict=True)
        )

    @cached_property
    def box(self) -> Box:
        left, top, right, bottom = Box.around(glyph.box for glyph in self.glyphs)
        return Box(left, top, self.right if self.glyphs[-1].text in _HALF_BLANK else right, bottom)

    @property
    def boxes(self) -> list[Box]:
        """Closer than `box`, where a tall formula stands in the line."""
        left, top, right, bottom = self.box
        high, low = self.baseline - 0.9 * self.size, self.baseline + 0.25 * self.size
        if top >= high and bottom <= low:
            return [self.box]
        tall = [
            glyph.box for glyph in self.glyphs if glyph.box.top < high or glyph.box.bottom > low
        ]
        above, below = LATIN_EXTENT
        return [
            Box(left, self.baseline - above * self.size, right, self.baseline + below * self.size),
            *tall,
        ]

    @cached_property
    def core(self) -> Box:
        """The band that no rule or neighbour enters."""
        return Box(
            self.left,
            self.baseline - 0.55 * self.size,
            self.right,
            self.baseline - 0.1 * self.size,
        )

    @cached_property
    def first_word(self) -> int:
        """How many glyphs it has."""
        return [*self.spaces, True].index(True)

    @cached_property
    def spaces(self) -> list[bool]:
        """Whether a space stands before each glyph."""
        gaps = _gaps(self.glyphs)
        pairs = list(pairwise(self.glyphs))
        between_letters = [
            gap
            for gap, (a, b) in zip(gaps, pairs, strict=True)
            if _letters(a, b) and not b.after_space
        ]
        tracking = max(median(between_letters), 0) if len(between_letters) > 3 else 0
        least = tracking + WORD_GAP * self.size
        return [False] + [
            (gap > least or (b.after_space and (gap > least / 3 or b.left == b.right)))
            and not (is_cjk(a.text) and is_cjk(b.text))
            for gap, (a, b) in zip(gaps, pairs, strict=True)
        ]


def _letters(a: Glyph, b: Glyph) -> bool:
    return (a.text + b.text).isalpha() and not (a.math or b.math)


def _gaps(glyphs: Sequence[Glyph]) -> list[float]:
    gaps, right = [], glyphs[0].right
    for glyph in glyphs[1:]:
        gaps.append(glyph.left - right)
        right = max(right, glyph.right)
    return gaps


def usual_size(glyphs: Sequence[Glyph]) -> float:
    letters = [g for g in glyphs if g.text.isalpha() and not g.math] or glyphs
    sizes = [glyph.size for glyph in letters]
    return round(sizes[0] if min(sizes) == max(sizes) else mode(sizes), 2) or 1.0


def find_lines(glyphs: Sequence[Glyph], graphics: Space) -> list[SourceLine]:
    """From the top, and from the left within a row."""
    if all(glyph.baseline == glyphs[0].baseline for glyph in glyphs):
        return list(_cut(_without_twins(sorted(glyphs, key=_order)), glyphs[0].baseline, graphics))
    baselines = _baselines([glyph.anchor or glyph for glyph in glyphs])
    rows: dict[float, list[Glyph]] = {baseline: [] for baseline in sorted(baselines)}
    nearest: dict[float, float] = {}
    for glyph in glyphs:
        guide = glyph.anchor or glyph
        if not guide.math and (own := round(guide.baseline, 1)) in rows:
            rows[own].append(glyph)
            continue
        if (y := guide.centre[1]) not in nearest:
            nearest[y] = min(rows, key=lambda at: abs(at - 0.33 * baselines[at] - y))
        rows[nearest[y]].append(glyph)
    return [
        line
        for baseline, row in rows.items()
        if row
        for line in _cut(_without_twins(sorted(row, key=_order)), baseline, graphics)
    ]


def _order(glyph: Glyph) -> float:
    return glyph.left


def _baselines(glyphs: Sequence[Glyph]) -> dict[float, float]:
    """Each with its size. Those that carry most prose claim the ones near them."""
    full = SCRIPT_SIZE * usual_size(glyphs)
    groups: dict[float, list[Glyph]] = {}
    for glyph in glyphs:
        hanging = glyph.ink is not None and glyph.centre[1] > glyph.baseline and glyph.math
        y = glyph.centre[1] + 0.25 * glyph.size if hanging else glyph.baseline
        groups.setdefault(round(y, 1), []).append(glyph)

    def weight(y: float) -> tuple[int, int]:
        large = [glyph for glyph in groups[y] if glyph.size >= full]
        return sum(g.text.isalnum() and not g.math for g in large), len(large)

    found: dict[float, float] = {}
    weights = {y: weight(y) for y in groups}
    for y in sorted(groups, key=weights.__getitem__, reverse=True):
        apart = SAME_BASELINE if weights[y][0] > 2 else OWN_LINE
        if sum(g.text.isalpha() and not g.math for g in groups[y]) >= PHRASE_LETTERS:
            apart = PHRASE_BASELINE
        if all(abs(y - other) > apart * size for other, size in found.items()):
            found[y] = usual_size(groups[y])
    return found


def _without_twins(row: list[Glyph]) -> list[Glyph]:
    kept: list[Glyph] = []
    for glyph in row:
        last = kept[-1] if kept else None
        if (
            last
            and last.text == glyph.text
            and glyph.right > glyph.left
            and abs(last.left - glyph.left) + abs(last.baseline - glyph.baseline)
            < TWIN_DISTANCE * glyph.size
        ):
            last.twins, last.bold = (*last.twins, glyph), True
        else:
            kept.append(glyph)
    return kept


def _cut(row: list[Glyph], baseline: float, graphics: Space) -> Iterator[SourceLine]:
    start = 0
    if len(row) > 1 and row[0].text.isupper() and row[0].size > INITIAL_SIZE * usual_size(row[1:]):
        yield SourceLine(row[:1], row[0].baseline, row[0].size)  # a drop capital
        start = 1
    for first, end in [*_leaders(row), (len(row), len(row))]:
        parts = _parts(row[start:first], baseline, graphics) if first > start else []
        lines = [_line(part, baseline) for part in parts]
        if lines:
            lines[-1].leader = row[first:end]
        yield from lines
        start = end


def _line(glyphs: list[Glyph], baseline: float) -> SourceLine:
    size = usual_size(glyphs)
    letters = [glyph for glyph in glyphs if glyph.text.isalpha() and not glyph.math]
    if letters and all(glyph.text.isupper() for glyph in letters):  # small capitals
        size = min(max(glyph.size for glyph in letters), size / SMALL_CAPITALS)
    guides = (glyph.anchor or glyph for glyph in glyphs)
    own = [g.baseline for g in guides if g.size >= SCRIPT_SIZE * size and not g.math]
    return SourceLine(glyphs, median(own) if own else baseline, size)


def _leaders(row: list[Glyph]) -> list[tuple[int, int]]:
    """Dots that lead to a number, and underscores to write on."""
    letters = "".join("x" if glyph.math else glyph.text[0] for glyph in row)
    found = {match.span() for match in _DOTS.finditer(letters)}
    for match in _SPACED_DOTS.finditer(letters):
        last, before = row[match.end() - 1], row[match.end() - 2]
        if len(match[0]) < 4 and last.left - before.right > LEADER_GAP * last.size:
            found.add(match.span())
    return sorted(found)


def _parts(row: list[Glyph], baseline: float, graphics: Space) -> list[list[Glyph]]:
    size, gaps = usual_size(row), _gaps(row)
    spaces = [gap for gap in gaps if gap > WORD_GAP * size]
    # Justified lines have wide spaces, but all alike.
    usual = min(median(spaces), 0.9 * size) if len(spaces) > 2 else 0
    wide = max(WIDE_GAP * size, 2.5 * usual)
    top, bottom = baseline - 0.55 * size, baseline - 0.1 * size
    plain = graphics.taken_share(Box(row[0].left, top, row[-1].right, bottom)) < 0.5
    parts = [[row[0]]]
    in_root = False
    for at, (gap, glyph) in enumerate(zip(gaps, row[1:], strict=True), 1):
        if in_root and not _is_overlined(glyph, graphics):
            parts.append([glyph])
            in_root = False
            continue
        if gap <= WORD_GAP * size or (glyph.anchor and glyph.anchor is row[at - 1].anchor):
            parts[-1].append(glyph)
            continue
        parted = gap > wide and not _is_spread_word(row, gaps, at)
        parted |= _is_jump_in_size(row[at - 1], glyph) or _starts_other_line(row, at, baseline)
        if not parted and plain and gap > 2 * WORD_GAP * size:
            is_drawn = graphics.taken_share(Box(glyph.left - gap, top, glyph.left, bottom)) > 0
            parted = is_drawn and not (glyph.math or row[at - 1].math)
            in_root = parted and glyph.text.isdigit() and _is_overlined(glyph, graphics)
        if parted:
            parts.append([])
        parts[-1].append(glyph)
    return parts


def _is_overlined(glyph: Glyph, graphics: Space) -> bool:
    """A root that page analysis missed stays where it is drawn, so its digits must stay too."""
    top, bottom = glyph.baseline - 1.1 * glyph.size, glyph.baseline - 0.6 * glyph.size
    return (
        glyph.text.isascii()
        and graphics.taken_share(Box(glyph.left, top, glyph.right, bottom)) > 0.9
    )


def _starts_other_line(row: list[Glyph], at: int, baseline: float) -> bool:
    """A whole phrase a little off the baseline is a note that stands beside the line."""
    y = row[at].baseline
    if min(abs(y - baseline), abs(y - row[at - 1].baseline)) < 0.5:
        return False
    return sum(g.baseline == y and g.text.isalpha() and not g.math for g in row) >= PHRASE_LETTERS


def _is_jump_in_size(a: Glyph, b: Glyph) -> bool:
    plain = (a.text + b.text).isalnum() and not (a.math or b.math)
    return (
        plain and abs(a.baseline - b.baseline) < 1 and max(a.size, b.size) > 2 * min(a.size, b.size)
    )


def _is_spread_word(row: list[Glyph], gaps: list[float], at: int) -> bool:
    """A short Chinese label is spread to the width of longer ones: "项    目"."""
    a, b = row[at - 1], row[at]
    alone_before = at == 1 or gaps[at - 2] > a.size / 2
    alone_after = at == len(gaps) or gaps[at] > b.size / 2 or row[at + 1].text in ":："
    near = gaps[at - 1] < 5 * b.size
    return is_cjk(a.text) and is_cjk(b.text) and alone_before and alone_after and near
