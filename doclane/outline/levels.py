"""Give headings levels that hold through the whole document.

Each heading is placed under one of those that are still open. Numbers are believed first, since
authors are careless with styles and type; then what the file states; then the type.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from doclane.outline.entries import Entry, kind_of, sequences_of
from doclane.outline.numbering import LETTERED, Number, Scheme

MAX_DEPTH = 9
SIZE_TOLERANCE = 0.03

# These stand beside the chapters, and hold none of them.
APART = re.compile(
    r"(?i)(?:abstract|(?:table of )?contents|preface|foreword|references|bibliography|index"
    r"|acknowledge?ments?|目\s*[录次錄]|摘\s*要|前\s*言|引\s*言|致\s*谢|参\s*考\s*文\s*献"
    r"|填\s*[写表报]\s*说\s*明)[\s:：.]*"
)
_COUNTED = re.compile(
    r"([^\W\d]{0,12}? ?)(\d{1,2}(?:\.\d{1,2})*|[一二三四五六七八九十]+)\s*[:：.–-](?!\d)"
)


def levels_of(headings: Sequence[Entry], tolerance: float = SIZE_TOLERANCE) -> list[int]:
    """From 1. Sizes that differ by less than the share `tolerance` count as one."""
    nesting = _Nesting(headings, tolerance)
    depths = [nesting.place(heading) for heading in headings]
    usual: dict[Hashable, int] = {}
    for heading, depth in zip(headings, depths, strict=True):
        if depth:
            usual.setdefault(kind_of(heading), depth + 1)
    levels: list[int] = []
    path: list[int] = []  # the levels of the open headings
    for heading, depth in zip(headings, depths, strict=True):
        # Pages cut from the middle of a document lack the headings over their first ones.
        is_orphan = not depth and heading.number
        wanted = heading.stated or (usual.get(kind_of(heading), 1) if is_orphan else 1)
        level = max(min([wanted, *path[depth : depth + 1]]), path[depth - 1] + 1 if depth else 1)
        path[depth:] = [level]
        levels.append(min(level, MAX_DEPTH))
    return levels


class _Nesting:
    """The headings that are open at one point of the document, from the outermost."""

    def __init__(self, headings: Sequence[Entry], tolerance: float) -> None:
        self._tolerance = tolerance
        self._open: list[Entry] = []
        pairs = [pair for sequence in sequences_of(headings) for pair in pairwise(sequence)]
        self._previous = {later: earlier for earlier, later in pairs}
        self._awaited = set(self._previous.values())  # their next number is still to come
        self._counts = Counter(map(kind_of, headings))
        self._held: set[tuple[Hashable, Hashable]] = set()  # kinds seen one inside the other
        stated: dict[Hashable, Counter[int]] = defaultdict(Counter)
        for heading in headings:
            if heading.stated:
                stated[kind_of(heading)][heading.stated] += 1
        self._stated = {kind: max(found, key=found.__getitem__) for kind, found in stated.items()}

    def place(self, heading: Entry) -> int:
        """Returns how many headings are over it."""
        depth = self._depth_by_number(heading)
        if depth is None:
            depth = self._depth_by_rank(heading)
        depth = min(depth, MAX_DEPTH)
        if depth and heading.number and self._open[depth - 1] in self._awaited:
            self._held.add((kind_of(self._open[depth - 1]), kind_of(heading)))
        self._open[depth:] = [heading]
        return depth

    def _depth_by_number(self, heading: Entry) -> int | None:
        """2.2 stands beside 2.1, and that under 2, 二、 or 第二章."""
        if not (number := heading.number):
            return None
        previous = self._previous.get(heading)
        if previous in self._open:
            return self._open.index(previous)
        for depth, upper in reversed(list(enumerate(self._open))):
            if upper.number and _extends(number, upper.number):
                return depth + 1
            if upper.number and upper.number.scheme == Scheme.BRACKETED_HAN and number.is_first:
                break  # a count that starts under （二） is not that of 一、
        return None

    def _depth_by_rank(self, heading: Entry) -> int:
        depth = len(self._open)
        floor = next((d for d in range(depth, 0, -1) if self._goes_on(d - 1, heading)), 0)
        for kin in range(depth - 1, floor - 1, -1):
            if self._are_kin(self._open[kin], heading):
                return kin
        while depth > floor and not self._is_over(self._open[depth - 1], heading):
            depth -= 1
        return depth

    def _goes_on(self, depth: int, heading: Entry) -> bool:
        """What stands between 二、 and 三、 is part of 二、; but articles count across chapters."""
        upper = self._open[depth]
        if upper not in self._awaited or not upper.number:
            return False
        if upper.stated and heading.stated and not heading.number:
            return upper.stated < heading.stated
        if heading.number and heading.is_division and not upper.is_division:
            is_quoted = upper.stated == 1 and not heading.stated
            return is_quoted or heading.number.scheme == Scheme.APPENDIX
        is_major = self._is_larger(heading, upper) and self._counts[kind_of(heading)] > 1
        return not is_major or upper.number.scheme == Scheme.DECIMAL

    def _are_kin(self, upper: Entry, lower: Entry) -> bool:
        if upper.stated and lower.stated and upper.stated != lower.stated:
            return False
        if self._is_larger(upper, lower) or self._is_larger(lower, upper):
            return False
        if upper.number and lower.number:
            ours, theirs = upper.number, lower.number
            return (ours.scheme, len(ours.path)) == (theirs.scheme, len(theirs.path))
        is_plain = not (upper.number or lower.number)
        if is_plain and (series := _series_of(upper)) and (other := _series_of(lower)):
            return series == other
        return is_plain and upper.look[1:] == lower.look[1:] and upper.listed == lower.listed

    def _is_over(self, upper: Entry, lower: Entry) -> bool:
        if upper.repeats_title and not upper.stated:
            return False
        verdict = _by_numbers(upper.number, lower.number)
        if verdict is not None:
            return verdict
        ours, theirs = (h.stated or self._stated.get(kind_of(h)) for h in (upper, lower))
        if ours and theirs and (ours != theirs or not (upper.number and lower.number)):
            return ours < theirs
        if APART.fullmatch(upper.text):
            return False
        if (kind_of(upper), kind_of(lower)) in self._held:
            return True
        if upper.number and lower.number:
            return self._numbered_is_over(upper, upper.number, lower, lower.number)
        return self._by_type(upper, lower)

    def _numbered_is_over(self, upper: Entry, ours: Number, lower: Entry, theirs: Number) -> bool:
        is_usual = ours.scheme < theirs.scheme
        if self._is_larger(lower, upper):
            return is_usual and theirs.is_first
        starts_anew = theirs.is_first and ours.scheme != theirs.scheme
        return is_usual or starts_anew or self._is_larger(upper, lower)

    def _by_type(self, upper: Entry, lower: Entry) -> bool:
        """For two of which at most one has a number."""
        if self._is_larger(upper, lower) or self._is_larger(lower, upper):
            return upper.look.size > lower.look.size
        if APART.fullmatch(lower.text) or lower.is_division:
            return False
        if upper.listed and lower.listed:
            return upper.listed < lower.listed
        if _weight(upper) != _weight(lower):
            return _weight(upper) > _weight(lower)
        is_alike = upper.look[1:] == lower.look[1:]
        if upper.number:  # "Summary" is a peer of "5 Results", but not of "5.2 Costs"
            is_outermost = upper is next(other for other in self._open if other.number)
            is_peer = is_alike and is_outermost and not lower.text.endswith((":", "："))
            return not (is_peer and upper.number.scheme < Scheme.DECIMAL)
        if lower.number:
            return upper.is_bare or not is_alike or lower.number.scheme > Scheme.DECIMAL
        return upper.is_bare or self._counts[kind_of(upper)] < self._counts[kind_of(lower)]

    def _is_larger(self, one: Entry, other: Entry) -> bool:
        return one.look.size > (1 + self._tolerance) * other.look.size > 0


def _series_of(heading: Entry) -> tuple[str, int] | None:
    """What "Step 2:" and "Step 3:" have in common, or "02 -" and "03 -"."""
    found = _COUNTED.match(heading.text)
    return (found[1].strip().lower(), found[2].count(".")) if found else None


def _extends(number: Number, stem: Number) -> bool:
    if len(number.path) <= len(stem.path) or stem.scheme > Scheme.DECIMAL:
        return False
    if stem.scheme in (Scheme.APPENDIX, Scheme.CAPITAL):
        return number.path[0] % LETTERED == stem.path[0]
    return stem.scheme != Scheme.BRACKETED_HAN and number.path[: len(stem.path)] == stem.path


def _by_numbers(ours: Number | None, theirs: Number | None) -> bool | None:
    """Whether the first is over the second, where their numbers leave no doubt."""
    if not ours or not theirs:
        return None
    if ours.scheme == theirs.scheme == Scheme.DECIMAL:
        return len(ours.path) < len(theirs.path)
    if ours.scheme == Scheme.DECIMAL and theirs.scheme <= Scheme.ARABIC:
        is_next = theirs.path[0] == ours.path[0] + 1 and theirs.scheme != Scheme.BRACKETED_HAN
        return False if is_next or theirs.is_division else None
    if theirs.scheme == Scheme.APPENDIX:
        return False
    if ours.is_division != theirs.is_division and ours.scheme != Scheme.ARTICLE:
        return ours.is_division
    return None


def _weight(heading: Entry) -> tuple[bool, ...]:
    look = heading.look
    return look.centred, look.bold, look.capitals, not look.italic
