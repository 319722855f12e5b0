"""Find the running header of a short section, which stands only once."""

from collections import defaultdict
from collections.abc import Sequence

from doclane.pages.furniture.candidates import (
    BODY_SIZE,
    DISPLAY_SIZE,
    MARGINAL,
    Candidate,
    is_outermost,
    offsets_of,
)
from doclane.pages.furniture.wording import wording_of
from doclane.pages.result import Block, PageResult


def section_names(
    candidates: Sequence[Candidate],
    hidden: set[Candidate],
    pages: Sequence[PageResult],
    body_size: float,
) -> set[Candidate]:
    """They repeat the section's heading."""
    places: dict[tuple[bool, int], set[int]] = defaultdict(set)
    for candidate in hidden:
        places[candidate.place].add(candidate.number)
    names = [
        candidate
        for candidate in candidates
        if candidate not in hidden
        and candidate.block.size < DISPLAY_SIZE * body_size
        and (candidate.block.kind in MARGINAL or _is_in_head_row(candidate, places))
    ]
    if not names:
        return set()
    own = {id(name.block) for name in names}
    headings: dict[str, list[Block]] = defaultdict(list)
    for block in (block for page in pages for block in page.blocks):
        if block.lines <= 2 and block.kind not in MARGINAL and id(block) not in own:
            headings[_letters(block.text)].append(block)
    offsets, usual = offsets_of(hidden), max(len(pages) / 4, 2)
    return {
        name
        for name in names
        for heading in headings.get(_letters(name.block.text), ())
        if _echoes(name, heading, len(places[name.place]) > usual, offsets)
    }


def _echoes(name: Candidate, heading: Block, is_in_usual_place: bool, offsets: set[int]) -> bool:
    """It has the heading's letters. Its numbers must be the heading's, or the page's."""
    numbers = [number.value for number in wording_of(heading.text).numbers]
    is_header = is_in_usual_place and name.block.kind in MARGINAL
    return (is_header or (name.is_high and _outranks(heading, name.block))) and all(
        number.value - name.number in offsets or number.value in numbers
        for number in name.wording.numbers
    )


def _is_in_head_row(candidate: Candidate, places: dict[tuple[bool, int], set[int]]) -> bool:
    """One line at the head of its page, as far from the edge as a running header."""
    is_line = candidate.block.lines == 1 and candidate.block.kind in ("text", "list_item")
    return is_line and candidate.is_high and candidate.place in places and is_outermost(candidate)


def _outranks(heading: Block, name: Block) -> bool:
    is_stronger = heading.size > BODY_SIZE * name.size or heading.bold > name.bold
    return is_stronger and heading.kind != "contents" and len(_letters(name.text)) > 1


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
