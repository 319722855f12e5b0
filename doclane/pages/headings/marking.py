"""Decide which blocks of a document are its headings and its title, and give them levels."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise
from statistics import fmean

from doclane.outline.contents import key_of
from doclane.outline.entries import Entry, kind_of
from doclane.outline.levels import APART
from doclane.outline.numbering import without_number
from doclane.outline.siblings import is_sentence, verdict_of
from doclane.pages.headings.candidates import MAX_LINES, Candidates
from doclane.pages.headings.front_matter import find_title, unmark_front_matter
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

SMALLEST_BOOKMARKED = 0.85  # times the body's size
LARGEST_ITEM = 1.2  # and a line with a bullet is a list item up to this size
LIKELY, UNLIKELY, SURE = 0.4, 0.03, 0.97  # chances of being a heading
LEANING = 0.35  # no more, so that what is certain stays so

Placed = dict[Entry, tuple[PageResult, Block]]

_STATEMENT = re.compile(
    r"(?i:theorem|lemma|proposition|corollary|definition|remark|claim|conjecture|assumption)"
    r" [A-Z]?\.?\d+(?:\.\d+)*\.?(?: ?[(\[].*)?"
    r"|Proof(?: of .{1,40})?\.|(?i:key ?words|index terms):?"
)
_FILLED_FIELD = re.compile(
    r"[一-鿿 ]{0,8}(?:名\s*称|姓\s*名|地\s*址|电\s*话"
    r"|日\s*期|[编账代]\s*[号码]|号\s*码|识别号)[：:]\s*\S"
)


def mark_headings(
    pages: Sequence[PageResult], body: Body, bookmarks: Sequence[Bookmark]
) -> Block | None:
    """Set the kind and level of each heading. Returns the one that is the document's title."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for page in pages:
        _apply_bookmarks(page, by_page[page.page.number], body)
    _choose(candidates := Candidates(pages), body)
    split_subsections(candidates.placed)
    split_run_ins(candidates.placed)
    for page in pages:
        join_parts(page)
    title = find_title(pages, body)
    unmark_front_matter(pages, title)
    split_abstract(pages)
    set_levels(pages, title)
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
    chances = _chances(candidates, placed, body)
    headings = {entry for entry, chance in chances.items() if chance > LIKELY}
    following = dict(pairwise(candidates.entries))
    for sequence in candidates.sequences:
        if _is_list(sequence, following):
            headings -= {e for e in sequence if not (e.stated or placed[e][1].engine)}
        else:
            _follow_siblings(sequence, headings, chances, placed)
    for entry in headings:
        placed[entry][1].kind = "heading"


def _chances(candidates: Candidates, placed: Placed, body: Body) -> dict[Entry, float]:
    """Of being a heading, for each entry that may be one."""
    chosen = [candidates.entries[index] for index in candidates.chosen]
    chances = dict(zip(chosen, trees("heading").chances(candidates.features(body)), strict=True))
    for entry in chosen:
        if (known := _known(entry, *placed[entry], body)) is not None:
            chances[entry] = float(known)
    _level_out(chances)
    return chances


def _is_list(sequence: Sequence[Entry], following: dict[Entry, Entry]) -> bool:
    """Nothing stands between its members."""
    return len(sequence) > 1 and all(following.get(a) is b for a, b in pairwise(sequence))


def _known(entry: Entry, page: PageResult, block: Block, body: Body) -> bool | None:
    """Whether it is a heading, where that is not for the trees to say."""
    if block.kind == "heading" or block.engine:  # a layout or vision model has seen the page
        return block.kind == "heading"
    if (entry.stated and not is_sentence(entry.text)) or _is_usual_name(page, block):
        return True
    is_prose = entry.text.endswith(("。", "；")) and is_sentence(entry.text)
    return False if is_prose or _is_part_of_text(block, body) else None


def _is_part_of_text(block: Block, body: Body) -> bool:
    """An item with a bullet, the name of a theorem, or a field of a form with its value."""
    is_bulleted = block.kind == "list_item" and not any(map(str.isalnum, block.label))
    if block.size >= LARGEST_ITEM * body.size:
        return False
    return is_bulleted or bool(_STATEMENT.fullmatch(block.text) or _FILLED_FIELD.match(block.text))


def _is_usual_name(page: PageResult, block: Block) -> bool:
    """A centred "References" is a heading in any type."""
    is_centred = block.centred or abs(block.box.centre[0] - page.width / 2) < 2 * block.size
    return is_centred and bool(APART.fullmatch(block.text))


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
    looks = {_type_of(entry) for entry in sequence if entry in headings}
    others = [entry for entry in sequence if entry not in headings] if looks else []
    ends = {
        entry: heading_end(*placed[entry])
        for entry in others
        if _type_of(entry) in looks
        or chances.get(entry, 1) > UNLIKELY
        or opens_in_bold(placed[entry][1])
    }
    verdict = verdict_of(sequence, headings, {entry for entry in ends if ends[entry]})
    if verdict == "headings":
        for entry in filter(ends.__getitem__, ends):
            split_heading(*placed[entry], ends[entry])
    elif verdict == "text":
        plain = {_type_of(entry) for entry in others}
        headings -= {e for e in sequence if _type_of(e) in plain and chances.get(e, 0) < SURE}


def _type_of(entry: Entry) -> tuple[int, bool, str]:
    return round(entry.look.size), entry.look.bold, entry.look.font
