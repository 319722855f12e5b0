"""Turn each line's chance of being a heading into a verdict, by what the whole document shows."""

import re
from collections.abc import Mapping
from itertools import pairwise, takewhile

from doclane.outline.entries import Entry, kind_of
from doclane.outline.levels import APART
from doclane.pages.headings.candidates import Candidates
from doclane.pages.headings.certain import LARGEST_PLAIN, has_body_type
from doclane.pages.headings.looks import Body

# Chances of being a heading.
POSSIBLE, LIKELY, CLEAR = 0.15, 0.4, 0.85
UNUSUAL = 0.7  # is needed by a line unlike the document's clear headings
UNSTATED = 0.8  # and by one that the file's own outline leaves out

MIN_CLEAR = 4  # headings, that show how a document sets them
OPENING = 6  # blocks, among which a form's or a standard's number stands
TINY_SIZE, DISPLAY_SIZE = 0.75, 1.3  # times the body's

_FORM_NUMBER = re.compile(r"\d{3,4}-?[A-Z]{1,3}|[A-Z]{2}\d{0,2}")  # often larger than the title

Chances = Mapping[Entry, float]


def likely_headings(candidates: Candidates, chances: Chances, body: Body) -> set[Entry]:
    likely = {entry for entry, chance in chances.items() if chance > LIKELY}
    likely |= _announced(candidates, chances)
    clear = [entry for entry in likely if chances[entry] > CLEAR]
    doubted = _labels(candidates, likely, body)
    doubted |= {e for e in candidates.entries[:OPENING] if _FORM_NUMBER.fullmatch(e.text)}
    if candidates.placed and has_body_type(candidates.placed[-1][1], body):
        doubted.add(candidates.entries[-1])  # it heads nothing
    if len(clear) >= MIN_CLEAR:
        doubted |= _unusual(candidates, likely, clear, chances, body)
    doubted = {entry for entry in doubted if entry not in candidates.known}
    return (likely | _light_title(candidates, chances, body)) - doubted


def _announced(candidates: Candidates, chances: Chances) -> set[Entry]:
    """The bold, centred title of a form or a letter that a sentence leads to."""
    return {
        entry
        for before, entry in pairwise(candidates.entries)
        if entry.look.bold and entry.look.centred and before.text.endswith((":", "："))
        if chances.get(entry, 0) > POSSIBLE
    }


def _unusual(
    candidates: Candidates, likely: set[Entry], clear: list[Entry], chances: Chances, body: Body
) -> set[Entry]:
    """Where a document shows how it sets its headings, other lines need more in their favour."""
    is_stated = sum(bool(entry.stated) for entry in clear) > len(clear) / 2
    least, usual = (UNSTATED, set()) if is_stated else (UNUSUAL, set(map(kind_of, clear)))
    large = [entry for entry in likely if entry.look.size > LARGEST_PLAIN * body.size]
    usual |= {kind_of(entry) for entry in large if chances[entry] > least}
    in_turn = {entry for found in candidates.sequences if len(found) > 1 for entry in found}
    return {
        entry
        for entry in likely - in_turn
        if chances[entry] <= least
        and entry.look.size <= DISPLAY_SIZE * body.size
        and kind_of(entry) not in usual
        and not (APART.fullmatch(entry.text) or (entry.look.bold and entry.look.centred))
    }


def _labels(candidates: Candidates, likely: set[Entry], body: Body) -> set[Entry]:
    """Tiny type names a part of a drawing, unless it heads small print."""
    if not (tiny := {e for e in likely if e.look.font and e.look.size < TINY_SIZE * body.size}):
        return tiny
    pairs = ((entry, after) for entry, after in pairwise(candidates.entries) if entry in tiny)
    return tiny - {
        e for e, after in pairs if after.text and after.look.size <= LARGEST_PLAIN * e.look.size
    }


def _light_title(candidates: Candidates, chances: Chances, body: Body) -> set[Entry]:
    """The largest line at the top of the first page, which the trees doubt if it is not bold."""
    first_page = list(takewhile(lambda placed: placed[0].page.number == 1, candidates.placed))
    opening = [
        entry
        for entry, (_, block) in zip(candidates.entries, first_page, strict=False)
        if block.box.top < first_page[0][0].height / 2
        if 3 * sum(map(str.isalpha, entry.text)) > len(entry.text)  # not a number or a year
    ]
    largest = max(opening, key=lambda entry: entry.look.size, default=None)
    if not largest or largest.look.size < DISPLAY_SIZE * body.size:
        return set()
    return {largest} if chances.get(largest, 0) > POSSIBLE else set()
