"""Decide which blocks of a document are its headings and its title, and give them levels."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import fmean

from doclane.document.metadata import Mark
from doclane.outline.entries import Entry, kind_of
from doclane.outline.numbering import Scheme
from doclane.outline.siblings import verdict_of
from doclane.pages.headings.bookmarks import apply_bookmarks
from doclane.pages.headings.candidates import Candidates
from doclane.pages.headings.certain import has_body_type, is_bulleted
from doclane.pages.headings.echoes import unmark_echoes
from doclane.pages.headings.front_matter import find_title, unmark_front_matter
from doclane.pages.headings.likely import LIKELY, likely_headings
from doclane.pages.headings.looks import Body
from doclane.pages.headings.parts import (
    heading_end,
    join_parts,
    opens_in_bold,
    split_abstract,
    split_heading,
    split_run_ins,
    split_subsections,
)
from doclane.pages.headings.ranking import set_levels
from doclane.pages.result import Block, Bookmark, PageResult
from doclane.pages.trees import trees

UNLIKELY, SURE = 0.03, 0.97  # chances of being a heading
CLOSE_CALL = 0.05  # from LIKELY
COVER_BLOCKS = 3  # so few have no outline to doubt
LEANING = 0.35  # no more, so that what is certain stays so

Placed = dict[Entry, tuple[PageResult, Block]]


def mark_headings(
    pages: Sequence[PageResult], body: Body, bookmarks: Sequence[Bookmark]
) -> Block | None:
    """Set the kind and level of each heading. Returns the one that is the document's title."""
    apply_bookmarks(pages, bookmarks, body)
    _choose(candidates := Candidates(pages, body), body)
    unmark_echoes(candidates.placed, body)
    split_subsections(candidates.placed, candidates.entries)
    split_run_ins(candidates.placed)
    for page in pages:
        join_parts(page, body)
    title = find_title(pages, body)
    unmark_front_matter(pages, title)
    split_abstract(pages)
    set_levels(pages, title, candidates.contents)
    return title


def _choose(candidates: Candidates, body: Body) -> None:
    placed = dict(zip(candidates.entries, candidates.placed, strict=True))
    chances = _chances(candidates)
    headings = likely_headings(candidates, chances, body)
    following = dict(pairwise(candidates.entries))
    for sequence in candidates.sequences:
        if _is_list(sequence, following, placed, body):
            headings -= {e for e in sequence if not (e.stated or placed[e][1].engine)}
        else:
            _follow_siblings(sequence, headings, chances, placed)
    for entry in headings:
        block = placed[entry][1]
        if block.kind == "code":
            block.marks = [Mark(start=0, end=len(block.text), style="code")]
        block.kind = "heading"
    _doubt_close_calls(candidates, chances, headings)


def _doubt_close_calls(
    candidates: Candidates, chances: dict[Entry, float], headings: set[Entry]
) -> None:
    """Not those that a sequence or a rule settled, nor a table's title, which it is either way."""
    if len(candidates.entries) <= COVER_BLOCKS:
        return
    settled = {entry for found in candidates.sequences if len(found) > 1 for entry in found}
    settled |= {entry for entry in headings if chances[entry] <= LIKELY}
    settled |= {
        e for e, (_, b) in zip(candidates.entries, candidates.placed[1:], strict=False) if b.grid
    }
    for entry, (_, block) in zip(candidates.entries, candidates.placed, strict=True):
        if abs(chances.get(entry, 0) - LIKELY) < CLOSE_CALL and entry not in settled:
            block.doubt = block.doubt or "a line may or may not be a heading"


def _chances(candidates: Candidates) -> dict[Entry, float]:
    """Of being a heading, for each entry that may be one."""
    chances = {entry: float(known) for entry, known in candidates.known.items()}
    if chosen := [candidates.entries[index] for index in candidates.chosen]:
        judged = trees("heading").chances(candidates.features(candidates.chosen)).tolist()
        chances.update(zip(chosen, judged, strict=True))
    _level_out(chances)
    return chances


def _is_list(
    sequence: Sequence[Entry], following: dict[Entry, Entry], placed: Placed, body: Body
) -> bool:
    """Nothing stands between its members, or only bullets if they are plain items with a number."""
    first, block = sequence[0], placed[sequence[0]][1]
    is_minor = first.number is not None and first.number.scheme >= Scheme.ARABIC
    is_plain = is_minor and block.label and block.font == body.font and has_body_type(block, body)
    for member, next_member in pairwise(sequence):
        after = following[member]
        while is_plain and after is not next_member and is_bulleted(placed[after][1]):
            after = following[after]
        if after is not next_member:
            return False
    return len(sequence) > 1


def _level_out(chances: dict[Entry, float]) -> None:
    """Lines in one type and numbering mostly have one purpose, so each leans to the others."""
    groups: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry, chance in chances.items():
        if chance > UNLIKELY:
            groups[kind_of(entry), entry.look.font].append(entry)
    for group in groups.values():
        mean = fmean(chances[entry] for entry in group)
        for entry in group:
            chances[entry] += LEANING * (mean - chances[entry])


def _follow_siblings(
    sequence: Sequence[Entry],
    headings: set[Entry],
    chances: dict[Entry, float],
    placed: Placed,
) -> None:
    members = [entry for entry in sequence if entry in headings]
    others = [entry for entry in sequence if entry not in headings]
    if not members or not others:
        return
    types = set(map(_type_of, members))
    ends = {
        entry: _end_as_sibling(*placed[entry], _type_of(entry) in types, chances.get(entry))
        for entry in others
    }
    verdict = verdict_of(sequence, headings, {entry for entry in ends if ends[entry]})
    if verdict == "headings":
        for entry in filter(ends.__getitem__, ends):
            split_heading(*placed[entry], ends[entry])
    elif verdict == "text":
        plain = {_type_of(entry) for entry in others}
        headings -= {e for e in members if _type_of(e) in plain and chances[e] < SURE}


def _end_as_sibling(page: PageResult, block: Block, is_alike: bool, chance: float | None) -> int:
    """How much of it can be a heading like its siblings. A long text has no `chance`."""
    if is_alike and block.bold and block.lines == 1 and chance is not None:
        return len(block.text)  # in their bold, even a sentence is one
    is_able = is_alike or chance is None or chance > UNLIKELY or opens_in_bold(block)
    return heading_end(page, block) if is_able and block.kind != "code" else 0


def _type_of(entry: Entry) -> tuple[int, bool, str]:
    return round(entry.look.size), entry.look.bold, entry.look.font
