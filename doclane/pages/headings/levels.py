"""Find headings, and give them levels that hold through the whole document."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.headings.front_matter import unmark_front_matter
from doclane.pages.headings.looks import LARGER, Body, headings_by_looks
from doclane.pages.numbering import (
    DECIMAL_SCHEMES,
    UNNUMBERED,
    scheme_of,
    without_number,
)
from doclane.pages.paragraphs import LARGE_TYPE
from doclane.pages.result import Block, Bookmark, PageResult
from doclane.pages.stacks import same_size
from doclane.pages.text import concatenate

MAX_LEVEL = 6

_BARE_NUMBER = re.compile(r"(?:\d{1,2}|[IVX]{1,5})\.?")


class _Looks(NamedTuple):
    """The type and numbering that the headings of one level share."""

    size: float
    scheme: int
    bold: bool
    capitals: bool
    italic: bool


def mark_headings(
    pages: Sequence[PageResult], body: Body, bookmarks: Sequence[Bookmark]
) -> Block | None:
    """Set the kind and level of each heading. Returns the one that is the document's title."""
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    headings = []
    for page in pages:
        _apply_bookmarks(page, by_page[page.page.number], body)
        for block in headings_by_looks(page, body):
            block.kind = "heading"
        _join_parts(page)
        headings += [block for block in page.blocks if block.kind == "heading"]
    if not headings:
        return None
    title = _title(headings, pages[0], body)
    unmark_front_matter(pages, title)
    headings = [block for block in headings if block.kind == "heading" and block is not title]
    if title and title.level and all(block.level != 1 for block in headings):
        for block in headings:  # the file counts its title as a level
            block.level = block.level and block.level - 1
    _set_levels(headings)
    return title


def _join_parts(page: PageResult) -> None:
    """A chapter's number may stand over its name, and the lines of a title may stand far apart."""
    for upper, lower in list(pairwise(page.blocks)):
        if lower.kind == "heading" and (
            _is_its_number(upper, lower) or _is_its_start(upper, lower)
        ):
            lower.text, lower.marks = concatenate(upper.text, upper.marks, lower.text, lower.marks)
            lower.box, lower.bbox = (
                Box.around([upper.box, lower.box]),
                Box.around([upper.bbox, lower.bbox]),
            )
            page.blocks = [block for block in page.blocks if block is not upper]


def _is_its_number(number: Block, name: Block) -> bool:
    return (
        number.kind in ("text", "heading")
        and bool(_BARE_NUMBER.fullmatch(number.text))
        and number.size >= name.size
        and name.box.top - number.box.bottom < 2 * number.size
    )


def _is_its_start(upper: Block, lower: Block) -> bool:
    shift = (upper.box.left + upper.box.right - lower.box.left - lower.box.right) / 2
    return (
        upper.kind == "heading"
        and bool(upper.font)
        and (upper.size, upper.bold, upper.level) == (lower.size, lower.bold, lower.level)
        and upper.size > LARGE_TYPE
        and scheme_of(lower.text) == UNNUMBERED
        and 0 < lower.box.top - upper.box.bottom < 0.9 * upper.size
        and abs(shift) < upper.size
    )


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _apply_bookmarks(page: PageResult, bookmarks: Sequence[Bookmark], body: Body) -> None:
    if not bookmarks:
        return
    blocks: dict[str, list[Block]] = defaultdict(list)
    for block in sorted(page.blocks, key=lambda block: -block.size):
        if block.kind in ("text", "list_item", "heading") and block.lines <= 4:
            for key in {_key(block.text), _key(without_number(block.text))}:
                blocks[key].append(block)
    for bookmark in bookmarks:
        found = blocks.get(_key(bookmark.title)) or blocks.get(_key(without_number(bookmark.title)))
        if found and _key(found[0].text) and found[0].size > 0.85 * body.size:
            block = found.pop(0)
            block.kind, block.level = "heading", bookmark.level


def _title(headings: Sequence[Block], first_page: PageResult, body: Body) -> Block | None:
    largest = max(headings, key=lambda block: block.size)
    rivals = [b for b in headings if b is not largest and same_size(b.size, largest.size, b.font)]
    opens = first_page.page.number == 1 and any(largest is block for block in headings[:3])
    on_first_page = any(largest is block for block in first_page.blocks)
    is_plain = scheme_of(largest.text) == UNNUMBERED and largest.size > LARGER * body.size
    return largest if opens and on_first_page and is_plain and not rivals else None


def _set_levels(headings: Sequence[Block]) -> None:
    """Rank the looks of headings. A level that the file states passes to headings like it."""
    sizes: dict[float, float] = {}
    for block in sorted(headings, key=lambda block: -block.size):
        top = min(sizes.values(), default=0)
        tolerance = 0.03 if block.font else 0.15
        sizes.setdefault(
            block.size, top if 0 <= top - block.size <= tolerance * top else block.size
        )
    looks = [
        _Looks(
            sizes[b.size],
            scheme_of(b.text),
            b.bold,
            b.text.isupper() and b.text.isascii(),
            b.italic,
        )
        for b in headings
    ]
    stated: dict[_Looks, Counter[int]] = defaultdict(Counter)
    for block, look in zip(headings, looks, strict=True):
        if block.level:
            stated[look][block.level] += 1
    levels: dict[_Looks, int] = {}
    level, previous = 0, None
    for look in sorted(set(looks), key=_rank):
        if look in stated:
            level = stated[look].most_common(1)[0][0]
        elif previous is None or not _are_peers(previous, look):
            level += 1
        levels[look], previous = level, look
    _close_up([(b, b.level or levels[look]) for b, look in zip(headings, looks, strict=True)])


def _rank(look: _Looks) -> tuple[float, bool, int, bool, bool, bool]:
    unnumbered = look.scheme == UNNUMBERED
    return -look.size, unnumbered, look.scheme, not look.bold, not look.capitals, look.italic


def _are_peers(upper: _Looks, lower: _Looks) -> bool:
    """An unnumbered "References" is a peer of "5 Results" if it looks the same."""
    if upper.size != lower.size:
        return False
    if lower.scheme == UNNUMBERED:
        return upper[2:] == lower[2:] and upper.scheme not in DECIMAL_SCHEMES[1:]
    return upper.scheme == lower.scheme


def _close_up(ranked: Sequence[tuple[Block, int]]) -> None:
    """A heading is one level deeper than the one over it, however many looks lie between."""
    open_ranks: list[tuple[int, int]] = []
    for block, rank in ranked:
        while open_ranks and open_ranks[-1][0] >= rank:
            open_ranks.pop()
        # Pages that start in the middle of a chapter lack the headings over their first ones.
        outermost = rank if scheme_of(block.text) in DECIMAL_SCHEMES else 1
        level = block.level or (open_ranks[-1][1] + 1 if open_ranks else outermost)
        open_ranks.append((rank, level))
        block.level = min(level, MAX_LEVEL)
