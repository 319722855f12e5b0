"""Lines that only repeat a heading: the entries of a table of contents, and running headers."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from doclane.outline.contents import key_of
from doclane.outline.levels import APART
from doclane.outline.numbering import number_of
from doclane.pages.headings.certain import LARGEST_PLAIN, MAX_LETTERS
from doclane.pages.headings.looks import Body
from doclane.pages.result import Block, PageResult

HEAD_OF_PAGE = 0.15  # of its height
LARGER = 1.1  # a heading, than the running header that repeats it
MIN_ENTRIES = 3

_PAGE_NUMBER = re.compile(r" \d{1,4}$")

Placed = Sequence[tuple[PageResult, Block]]
Places = Mapping[Hashable, list[int]]
"""Of the headings that have each name."""


def unmark_echoes(placed: Placed, body: Body) -> None:
    """`placed` are the blocks of the text, in reading order."""
    places: dict[Hashable, list[int]] = defaultdict(list)
    for place, (page, block) in enumerate(placed):
        if block.kind == "heading":
            places[_name_of(page, block)].append(place)
    for same in places.values():
        if len(same) > 1:
            for block in _running_headers([placed[place] for place in same], body):
                block.kind = "header"
            for place in same[:-1]:
                if _is_guessed(placed[place][1]) and _is_in_contents(place, placed, places):
                    placed[place][1].kind = "contents"


def _name_of(page: PageResult, block: Block) -> Hashable:
    """The same for "2 Tides", "Chapter 2: Tides" and "2. Tides 14"; not for "3 Tides"."""
    text = block.text.removeprefix(f"{page.page.number} ") if _heads(page, block) else block.text
    number = number_of(text)
    name = _PAGE_NUMBER.sub("", text[number.end if number else 0 :])
    return number and number.path, key_of(name)


def _is_guessed(block: Block) -> bool:
    return block.kind == "heading" and not (block.level or block.engine)


def _heads(page: PageResult, block: Block) -> bool:
    """Whether it is light type at the head of the page, with no text over it."""
    if block.bold or block.box.top > HEAD_OF_PAGE * page.height:
        return False
    return not any(b.kind == "text" and b.box.bottom < block.box.top for b in page.blocks)


def _running_headers(same: Placed, body: Body) -> list[Block]:
    """Smaller than the heading that they repeat, or on every other page with that page's number."""
    heads = [(page, block) for page, block in same if _is_guessed(block) and _heads(page, block)]
    numbers = {p.page.number for p, block in heads if str(p.page.number) in block.text.split()}
    if len(numbers) > 1 and len({number % 2 for number in numbers}) == 1:
        return [block for _, block in heads]
    most = min(LARGEST_PLAIN * body.size, max(block.size for _, block in same) / LARGER)
    small = [(page, block) for page, block in heads if block.size < most]
    return [block for page, block in small if len(small) > 1 or _is_beside_header(page, block)]


def _is_beside_header(page: PageResult, block: Block) -> bool:
    middle = block.box.centre[1]
    return any(b.kind == "header" and b.box.top < middle < b.box.bottom for b in page.blocks)


def _is_in_contents(place: int, placed: Placed, places: Places) -> bool:
    """It stands in a row of entries, whose headings come later and further apart."""
    if APART.fullmatch(placed[place][1].text):
        return False
    later = [
        *_entries(range(place - 1, max(place - 2 * MIN_ENTRIES, -1), -1), placed, places),
        *_entries(range(place, min(place + 2 * MIN_ENTRIES, len(placed))), placed, places),
    ]
    if len(later) < MIN_ENTRIES:
        return False
    return None in later or max(filter(None, later)) - min(filter(None, later)) > len(later)


def _entries(way: range, placed: Placed, places: Places) -> Iterator[int | None]:
    """While the blocks are entries: the place of each one's heading, or None for a known one."""
    for place in way:
        page, block = placed[place]
        if block.kind == "contents":
            yield None
        elif not block.text.isdecimal():
            same = places.get(_name_of(page, block), ()) if len(block.text) < MAX_LETTERS else ()
            if (following := bisect_right(same, place)) == len(same):
                return
            yield same[following]
