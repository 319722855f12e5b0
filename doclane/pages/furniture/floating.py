"""Find the page numbers that stand far from the page's edge, and what repeats beside them.

A web page that was printed has its footers wherever its text ends, and a small page may be set on
a large sheet. Their place says little, so they must count with the pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.furniture.margins import is_note
from doclane.pages.furniture.wording import Standing, Wording, wording_of
from doclane.pages.patterns import FIELD, ORNAMENTS, PAGE_NUMBER
from doclane.pages.result import Block, PageResult

MAX_LENGTH = 120  # characters
SET_OFF = 1.2  # ems from the page's own text
SMALL_SIZE, LARGEST_SIZE = 0.94, 1.3  # times the size of the body's type

_PAGE_OF_PAGES = re.compile(r"(?i)page \d+ of \d+|第 ?\d+ ?页[ ,，/]*共 ?\d+ ?页")


class Floating(NamedTuple):
    """A short block that may be a page's number, with the blocks that are level with it."""

    page: PageResult
    block: Block
    is_high: bool
    row: Sequence[Block]
    standing: Standing = Standing.NAMED  # of the number that counts

    @property
    def number(self) -> int:
        return self.page.page.number

    @property
    def is_on_right(self) -> bool:
        return self.block.box.left > self.page.width / 2


def floating_furniture(
    pages: Sequence[PageResult], hidden: set[int], numbered: set[int], body_size: float
) -> Iterator[tuple[Block, bool]]:
    """Each block with whether it is a header. Pages that are `numbered` have no second number."""
    counting: dict[tuple[object, ...], list[Floating]] = defaultdict(list)
    for page in pages:
        for each in () if page.page.number in numbered else _possible(page, hidden):
            wording = wording_of(each.block.text)
            for key, standing in _ways_to_count(each.number, wording):
                counting[each.is_high, wording.words, *key].append(each._replace(standing=standing))
    for group in counting.values():
        if not _counts_pages([each for each in group if _looks_like_number(each, body_size)]):
            continue
        beside = Counter(block.text for each in group for block in each.row)
        for each in group:
            yield each.block, each.is_high
            for block in each.row:
                if beside[block.text] > max(len(group) / 2, 1) and not FIELD.match(block.text):
                    yield block, each.is_high


def _possible(page: PageResult, hidden: set[int]) -> Iterator[Floating]:
    """The first and the last row of its text, and "Page 2 of 5" wherever that stands."""
    blocks = [
        block
        for block in page.blocks
        if id(block) not in hidden and block.kind not in ("figure", "aside", "comment")
    ]
    if len(blocks) < 2:
        return
    first = min(blocks, key=lambda block: block.box.top).box
    last = max(blocks, key=lambda block: block.box.bottom).box
    for is_high, end in ((True, first), (False, last)):
        row = [b for b in blocks if b.box.top < end.bottom and end.top < b.box.bottom]
        if all(map(_is_brief, row)) and _is_set_off(row, blocks):
            yield from (Floating(page, block, is_high, row) for block in row)
    for block in blocks:
        if _PAGE_OF_PAGES.fullmatch(block.text):
            yield Floating(page, block, block.box.top < page.height / 2, ())


def _is_brief(block: Block) -> bool:
    is_line = block.lines == 1 and 0 < len(block.text) <= MAX_LENGTH
    return is_line and not (block.grid or is_note(block))


def _is_set_off(row: Sequence[Block], blocks: Sequence[Block]) -> bool:
    box, reach = row[0].box, SET_OFF * row[0].size
    near = [b for b in blocks if b.box.top < box.bottom + reach and b.box.bottom > box.top - reach]
    is_number = any(PAGE_NUMBER.fullmatch(block.text) for block in row)
    return len(row) < len(blocks) and (is_number or len(near) == len(row))


def _ways_to_count(page: int, wording: Wording) -> Iterator[tuple[tuple[int, ...], Standing]]:
    """For each number that may be the page's: all the numbers, with the page's taken off it."""
    values = [number.value for number in wording.numbers]
    for index, (value, standing) in enumerate(wording.numbers):
        if standing >= Standing.AT_END:
            yield (index, *values[:index], value - page, *values[index + 1 :]), standing


def _looks_like_number(each: Floating, body_size: float) -> bool:
    """That of a ticket or of a step counts too, but it is larger, or part of the text."""
    block = each.block
    if block.size > LARGEST_SIZE * body_size:
        return _is_named(block)
    is_modest = not block.bold and (block.size < SMALL_SIZE * body_size or each.is_on_right)
    return each.standing == Standing.NAMED or (is_modest and not each.is_high)


def _counts_pages(group: Sequence[Floating]) -> bool:
    """Two are enough only if they are plainly page numbers."""
    numbers = {each.number for each in group}
    following = sum(number + 1 in numbers or number + 2 in numbers for number in numbers)
    return following > 1 or (following == 1 and _is_named(group[0].block))


def _is_named(block: Block) -> bool:
    """Whether it is called a page, or stands between dashes or dots as no other number does."""
    text = block.text.lower().replace(" ", "")
    return "page" in text or "页" in text or (text[0] == text[-1] and text[0] in ORNAMENTS)
