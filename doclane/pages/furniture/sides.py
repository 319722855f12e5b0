"""Find the page numbers and running headers that stand in a side margin.

A heading, a clause's number or a form's label may stand there too, on page after page. But those
are level with the start of the text that they belong to.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.document.box import Box
from doclane.pages.patterns import PAGE_NUMBER
from doclane.pages.result import Block, PageResult

MARGIN = 0.25  # of the page's width
MAX_LINES, MAX_LENGTH = 4, 80
SAME_PLACE = 4.0  # points
NEAR_NUMBER = 100.0
LEAST_PAGES = 3
LEAST_SHARE = 0.3  # of all pages; left and right ones may differ

# In ems.
CLEARANCE = 1.0
LEVEL = 0.5


class _Aside(NamedTuple):
    """A short text beside all of its page's running text."""

    page: int
    block: Block
    is_label: bool  # a paragraph or a table starts level with it


def side_furniture(
    pages: Sequence[PageResult], hidden: set[int], numbered: set[int]
) -> list[Block]:
    """Pages that are `numbered` have no second number."""
    if len(pages) < LEAST_PAGES:
        return []
    numbers: dict[int, list[_Aside]] = defaultdict(list)
    texts: dict[str, list[_Aside]] = defaultdict(list)
    asides = [aside for page in pages for aside in _asides(page, hidden)]
    for aside in asides:
        text = aside.block.text
        digits = "".join(filter(str.isdecimal, text)) if PAGE_NUMBER.fullmatch(text) else ""
        if digits and (aside.page not in numbered or id(aside.block) in hidden):
            numbers[int(digits) - aside.page].append(aside)
        texts[text].append(aside)
    least = max(LEAST_PAGES, LEAST_SHARE * len(pages))
    counting = [a for group in _in_place(numbers, least) if not _are_labels(group) for a in group]
    with_number = {aside.page: aside.block.box for aside in counting}
    repeated = [a for group in _in_place(texts, least) if not _are_labels(group) for a in group]
    running = _with_numbers([aside for aside in asides if aside not in counting], with_number)
    return [
        aside.block for aside in (*counting, *repeated, *running) if id(aside.block) not in hidden
    ]


def _asides(page: PageResult, hidden: set[int]) -> Iterator[_Aside]:
    """Those that are hidden already show where the others stand."""
    shown = [b for b in page.blocks if b.kind not in ("aside", "comment")]
    near, far = MARGIN * page.width, (1 - MARGIN) * page.width
    inner = [b for b in shown if b.box.right > near and b.box.left < far]
    if len(inner) == len(shown):
        return
    inner = [block for block in inner if id(block) not in hidden]
    if not any(block.lines > 2 for block in inner):
        return
    body = Box.around(block.box for block in inner if block.lines > 2 or block.kind == "figure")
    for block in shown:
        clearance = max(body.left - block.box.right, block.box.left - body.right)
        if _is_brief_text(block, hidden) and clearance > CLEARANCE * block.size:
            is_label = any(abs(b.box.top - block.box.top) < LEVEL * block.size for b in inner)
            yield _Aside(page.page.number, block, is_label)


def _is_brief_text(block: Block, hidden: set[int]) -> bool:
    is_text = block.kind == "text" or (id(block) in hidden and block.kind != "figure")
    return is_text and block.lines <= MAX_LINES and 0 < len(block.text) <= MAX_LENGTH


def _in_place(
    alike: dict[int, list[_Aside]] | dict[str, list[_Aside]], least: float
) -> Iterator[list[_Aside]]:
    """Those that are as high up on enough pages."""
    for asides in alike.values():
        middle = sorted(aside.block.box.top for aside in asides)[len(asides) // 2]
        group = [aside for aside in asides if abs(aside.block.box.top - middle) < SAME_PLACE]
        if len({aside.page for aside in group}) >= least:
            yield group


def _are_labels(group: Sequence[_Aside]) -> bool:
    return sum(aside.is_label for aside in group) > len(group) / 2


def _with_numbers(asides: Sequence[_Aside], numbers: dict[int, Box]) -> Iterator[_Aside]:
    """A running header over the page's number starts level with the page's text.

    Of three pages only one faces the other way, so its header is known by its place alone.
    """
    heads: dict[int, list[_Aside]] = defaultdict(list)
    for aside in asides:
        number, box = numbers.get(aside.page), aside.block.box
        if number and number.overlaps_horizontally(box) and box.touches(number, NEAR_NUMBER):
            heads[aside.page].append(aside)
    wordings = {
        page: "".join("".join(aside.block.text for aside in head).split())
        for page, head in heads.items()
    }
    counts = Counter(wordings.values())
    tops = [head[0].block.box.top for page, head in heads.items() if counts[wordings[page]] > 1]
    for page, head in heads.items():
        is_level = any(abs(top - head[0].block.box.top) < SAME_PLACE for top in tops)
        faces_alone = sum(numbers[page].overlaps_horizontally(box) for box in numbers.values()) == 1
        if counts[wordings[page]] > 1 or (is_level and faces_alone):
            yield from head
