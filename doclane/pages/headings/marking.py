"""Decide which blocks of a document are its headings and its title, and give them levels."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from doclane.outline.contents import key_of, mark_listed
from doclane.outline.entries import Entry, kind_of
from doclane.outline.levels import SIZE_TOLERANCE, levels_of
from doclane.outline.numbering import number_of, without_number
from doclane.outline.siblings import is_sentence, verdict_of
from doclane.pages.headings.candidates import MAX_LINES, Candidates, contents_of, entry_of, text_of
from doclane.pages.headings.front_matter import find_title, unmark_front_matter
from doclane.pages.headings.looks import Body
from doclane.pages.headings.parts import heading_end, is_label, join_parts, split_heading
from doclane.pages.result import Block, Bookmark, PageResult
from doclane.pages.trees import trees

ESTIMATED_SIZE_TOLERANCE = 0.15
SMALLEST_BOOKMARKED = 0.85  # times the body's size
LIKELY, UNLIKELY, SURE = 0.4, 0.03, 0.97  # chances of being a heading
LEANING = 0.35  # no more, so that what is certain stays so


def mark_headings(
    pages: Sequence[PageResult], body: Body, bookmarks: Sequence[Bookmark]
) -> Block | None:
    """Set the kind and level of each heading. Returns the one that is the document's title."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for page in pages:
        _apply_bookmarks(page, by_page[page.page.number], body)
    _choose(Candidates(pages), body)
    for page in pages:
        join_parts(page)
    title = find_title(pages, body)
    unmark_front_matter(pages, title)
    _set_levels(pages, title)
    return title


def _apply_bookmarks(page: PageResult, bookmarks: Sequence[Bookmark], body: Body) -> None:
    if not bookmarks:
        return
    blocks: dict[str, list[Block]] = defaultdict(list)
    for block in sorted(page.blocks, key=lambda block: -block.size):
        if block.kind in ("text", "list_item", "heading") and block.lines <= MAX_LINES:
            for key in {key_of(block.text), key_of(without_number(block.text))}:
                blocks[key].append(block)
    for title, level in ((bookmark.title, bookmark.level) for bookmark in bookmarks):
        found = blocks.get(key_of(title)) or blocks.get(key_of(without_number(title)))
        if found and key_of(found[0].text) and found[0].size > SMALLEST_BOOKMARKED * body.size:
            found.pop(0).level = level


def _choose(candidates: Candidates, body: Body) -> None:
    if not candidates.chosen:
        return
    placed = dict(zip(candidates.entries, candidates.placed, strict=True))
    chosen = [candidates.entries[index] for index in candidates.chosen]
    chances = dict(zip(chosen, trees("heading").chances(candidates.features(body)), strict=True))
    for entry in chosen:
        block = placed[entry][1]
        if block.kind == "heading" or block.engine:  # a layout or vision model has seen the page
            chances[entry] = float(block.kind == "heading")
        elif entry.stated and not is_sentence(entry.text):
            chances[entry] = 1
    _level_out(chances)
    headings = {entry for entry in chosen if chances[entry] > LIKELY}
    following = dict(pairwise(candidates.entries))
    for sequence in candidates.sequences:
        if len(sequence) > 1 and all(following.get(a) is b for a, b in pairwise(sequence)):
            headings -= {e for e in sequence if not (e.stated or placed[e][1].engine)}  # a list
        else:
            _follow_siblings(sequence, headings, chances, placed)
    for entry in headings:
        placed[entry][1].kind = "heading"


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
    placed: dict[Entry, tuple[PageResult, Block]],
) -> None:
    looks = {_type_of(entry) for entry in sequence if entry in headings}
    others = [entry for entry in sequence if entry not in headings] if looks else []
    ends = {
        entry: heading_end(*placed[entry])
        for entry in others
        if _type_of(entry) in looks
        or chances.get(entry, 1) > UNLIKELY
        or _opens_in_bold(placed[entry][1])
    }
    verdict = verdict_of(sequence, headings, {entry for entry in ends if ends[entry]})
    if verdict == "headings":
        for entry in filter(ends.__getitem__, ends):
            split_heading(*placed[entry], ends[entry])
    elif verdict == "text":
        plain = {_type_of(entry) for entry in others}
        headings -= {e for e in sequence if _type_of(e) in plain and chances.get(e, 0) < SURE}


def _opens_in_bold(block: Block) -> bool:
    start = len(block.text) - len(without_number(block.text))
    return any(m["style"] == "bold" and m["start"] <= start < m["end"] for m in block.marks)


def _type_of(entry: Entry) -> tuple[int, bool, str]:
    return round(entry.look.size), entry.look.bold, entry.look.font


def _set_levels(pages: Sequence[PageResult], title: Block | None) -> None:
    headings = list(_entries(pages, title))
    entries = [entry for entry, _ in headings]
    if title and title.level and all(entry.stated != 1 for entry in entries):
        for entry in entries:  # the file counts its title as a level
            entry.stated = max(entry.stated - 1, 0)
    mark_listed(entries, contents_of(pages))
    is_estimated = 2 * sum(not entry.look.font for entry in entries) > len(entries)
    levels = levels_of(entries, ESTIMATED_SIZE_TOLERANCE if is_estimated else SIZE_TOLERANCE)
    for (_, blocks), level in zip(headings, levels, strict=True):
        for block in blocks:
            block.level = level


def _entries(
    pages: Sequence[PageResult], title: Block | None
) -> Iterator[tuple[Entry, list[Block]]]:
    """The headings. "Chapter 7" and the name under it have one place in the outline."""
    blocks: list[Block] = []
    for block, following in pairwise([*(block for _, block in text_of(pages)), None]):
        if not block or block.kind != "heading" or block is title:
            continue
        blocks.append(block)
        under = following if following and following.kind == "heading" else None
        if under and under is not title and is_label(block) and _is_name(under, block):
            continue
        entry = replace(entry_of(block), text=" ".join(part.text for part in blocks))
        entry.is_bare = under is not None
        yield entry, blocks
        blocks = []


def _is_name(heading: Block, label: Block) -> bool:
    return not number_of(heading.text) and heading.size > 0.95 * label.size
