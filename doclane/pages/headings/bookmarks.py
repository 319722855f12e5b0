"""Find the text that each of a file's bookmarks names, and give it the bookmark's level."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from doclane.outline.contents import key_of
from doclane.outline.numbering import without_number
from doclane.pages.headings.certain import MAX_LETTERS, MAX_LINES, is_bulleted
from doclane.pages.headings.looks import Body
from doclane.pages.headings.parts import is_name, split_heading
from doclane.pages.result import Block, Bookmark, PageResult

SMALLEST = 0.85  # times the body's size

_STOP = re.compile(r"[。：]|[.:] ")


def apply_bookmarks(pages: Sequence[PageResult], bookmarks: Sequence[Bookmark], body: Body) -> None:
    by_page: dict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for page in pages:
        for block in [block for block in page.blocks if block.run_in and block.level]:
            if is_name(block.text[: block.run_in]):  # a tag names only that much of it
                split_heading(page, block, block.run_in)
        if page.page.number in by_page:
            _apply(page, by_page[page.page.number], body)


def _apply(page: PageResult, bookmarks: Sequence[Bookmark], body: Body) -> None:
    lines = _by_key(page, body)
    unmatched: dict[str, int] = {}
    for bookmark in bookmarks:
        name = key_of(without_number(bookmark.title))
        if found := lines.get(key_of(bookmark.title)) or lines.get(name):
            found.pop(0).level = bookmark.level
        elif name:
            unmatched[name] = bookmark.level
    for block in list(page.blocks):
        if unmatched and block.kind in ("text", "list_item") and not block.level:
            _cut_from_paragraph(page, block, unmatched)


def _by_key(page: PageResult, body: Body) -> dict[str, list[Block]]:
    """The short blocks by their words, with and without their numbers; the likeliest first."""
    blocks: dict[str, list[Block]] = defaultdict(list)
    short = [b for b in page.blocks if _is_short(b) and b.size > SMALLEST * body.size]
    for block in sorted(short, key=_unlikeliness):
        for text in {block.text, without_number(block.text)}:
            if key := key_of(text):
                blocks[key].append(block)
    return blocks


def _unlikeliness(block: Block) -> tuple[bool, int, bool, bool]:
    """A table of contents on the same page has the same words, with bullets or as links."""
    is_link = any(mark["style"] == "link" for mark in block.marks)
    return is_bulleted(block) or is_link, -round(block.size), not block.bold, block.kind == "code"


def _is_short(block: Block) -> bool:
    if block.kind == "code":
        return block.lines == 1
    is_text = block.kind in ("text", "list_item", "heading")
    return is_text and block.lines <= MAX_LINES and len(block.text) <= MAX_LETTERS


def _cut_from_paragraph(page: PageResult, block: Block, levels: dict[str, int]) -> None:
    """If it opens with one of the names, which is then used up."""
    start = len(block.text) - len(without_number(block.text))
    for end in _ends_of_opening(block, start):
        end += block.text[end : end + 1] in (".", ":")
        words = block.text[start:end].strip()
        if key_of(words) in levels and is_name(words):
            split_heading(page, block, end)
            block.level = levels.pop(key_of(words))
            return


def _ends_of_opening(block: Block, start: int) -> Iterator[int]:
    """Where words may end that their type, their number or a line of their own sets apart."""
    for mark in block.marks:
        if mark["start"] <= start < mark["end"] and mark["style"] in ("bold", "italic"):
            yield mark["end"]
    if block.run_in:
        yield block.run_in
    if start:
        yield block.opening
        if stop := _STOP.search(block.text, start):
            yield stop.end()
