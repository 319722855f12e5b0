"""Hide the text near a page's edge that repeats exactly, or counts with the pages.

Whatever else differs from page to page is a record's own, such as its total, and is kept.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from doclane.pages.furniture.candidates import (
    BODY_SIZE,
    DISPLAY_SIZE,
    MARGINAL,
    SAME_PLACE,
    SMALL_SIZE,
    TITLE_SIZE,
    Candidate,
    candidates_of,
    is_outermost,
    offsets_of,
)
from doclane.pages.furniture.floating import floating_furniture
from doclane.pages.furniture.margins import EDGE
from doclane.pages.furniture.regrouped import regrouped_furniture
from doclane.pages.furniture.section_names import section_names
from doclane.pages.furniture.sides import side_furniture
from doclane.pages.furniture.sums import sums_among
from doclane.pages.furniture.wording import Standing, Wording, is_field, repeats, wording_of
from doclane.pages.patterns import FIELD
from doclane.pages.result import Block, PageResult

NEIGHBOURS = 4  # how many of the next texts with the same words may be its repeat
LEAST_REPEATED = 0.6  # of the texts with the same words in one place; else they are a form's field


def find_furniture(pages: Sequence[PageResult], body_size: float) -> set[int]:
    """Settle which blocks are headers and footers. Returns the ids of those that are hidden."""
    if len(pages) == 1:
        return set()
    candidates = list(candidates_of(pages))
    hidden = _running([c for c in candidates if c.is_page_number], len(pages), {}, body_size)
    numbered = {c.number: c.values for c in hidden if c.block.kind in MARGINAL}
    others = [c for c in candidates if not c.is_page_number]
    _note_numbers_beside(others, hidden)
    hidden |= _running(others, len(pages), numbered, body_size)
    hidden |= _stray_numbers(candidates, hidden)
    hidden |= _stray_repeats(others, hidden, body_size)
    hidden |= _joined_repeats(others, hidden)
    hidden |= section_names(others, hidden, pages, body_size)
    hidden -= _fields_among_text(hidden, body_size)
    for candidate in candidates:
        _settle_kind(candidate, candidate in hidden, body_size)
    found = {id(candidate.block) for candidate in hidden}
    with_number = {candidate.number for candidate in hidden if candidate.is_page_number}
    found |= _marked(floating_furniture(pages, found, with_number, body_size))
    found |= _marked((block, True) for block in side_furniture(pages, found, with_number))
    found |= _marked(regrouped_furniture(pages, found))
    for block in [block for page in pages for block in sums_among(page, found)]:
        block.kind = "text"
        found.discard(id(block))
    return found


def _marked(furniture: Iterable[tuple[Block, bool]]) -> set[int]:
    """Gives each block its kind, by whether it is a header. Returns their ids."""
    found = set()
    for block, is_header in list(furniture):
        block.kind = "header" if is_header else "footer"
        found.add(id(block))
    return found


def _note_numbers_beside(candidates: Sequence[Candidate], numbers: set[Candidate]) -> None:
    middles = {(each.number, each.is_high): each.block.box.centre[1] for each in numbers}
    for each in candidates:
        middle = middles.get((each.number, each.is_high), -1)
        each.is_beside_number = each.block.box.top < middle < each.block.box.bottom


def _running(
    candidates: Sequence[Candidate],
    page_count: int,
    numbered: dict[int, set[int]],
    body_size: float,
) -> set[Candidate]:
    """`numbered` are the pages that have a number of their own: no other number counts them."""
    found: set[Candidate] = set()
    for group in _in_one_place(candidates):
        if not group[0].is_page_number and is_field([member.wording for member in group]):
            continue
        is_large = group[0].is_placed_as_title and group[0].block.size > DISPLAY_SIZE * body_size
        own = [member for member in group if member.number in numbered]
        says_page = all(member.values & numbered[member.number] for member in own)
        least = _least_standing(group[0].block, len(own) > len(group) / 2, says_page, body_size)
        repeated = _with_repeat(group, least)
        if len(repeated) >= LEAST_REPEATED * len(group) and _is_regular(repeated, page_count):
            # A title that comes back as the header of later pages is still the title.
            is_title = is_large and repeated[0].block.text == repeated[1].block.text
            found.update(repeated[is_title and repeated[0].block.kind != "figure" :])
    return found


def _least_standing(block: Block, has_numbers: bool, says_page: bool, body_size: float) -> Standing:
    """The more a text stands out, the likelier that its number is a record's or a chapter's."""
    if block.size < SMALL_SIZE * body_size and (says_page or not has_numbers):
        return Standing.INSIDE
    stands_out = block.size > (BODY_SIZE if block.bold else TITLE_SIZE) * body_size
    return Standing.NAMED if stands_out or has_numbers else Standing.AT_END


def _in_one_place(candidates: Sequence[Candidate]) -> Iterator[list[Candidate]]:
    """Groups with the same words at the same distance from the edge, each in the pages' order."""
    by_words: dict[tuple[bool, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_words[candidate.is_high, candidate.wording.words].append(candidate)
    for same in by_words.values():
        groups: list[list[Candidate]] = []
        for member in sorted(same, key=lambda member: member.from_edge):
            if not groups or member.from_edge - groups[-1][0].from_edge > SAME_PLACE:
                groups.append([])
            groups[-1].append(member)
        yield from (sorted(group, key=lambda m: m.number) for group in groups if len(group) > 1)


def _with_repeat(group: list[Candidate], least: Standing) -> list[Candidate]:
    repeated: set[Candidate] = set()
    for index, first in enumerate(group):
        for second in group[index + 1 : index + 1 + NEIGHBOURS]:
            apart = second.number - first.number
            if apart and repeats(first.wording, second.wording, apart, least):
                repeated.update((first, second))
    return [member for member in group if member in repeated]


def _is_regular(repeated: list[Candidate], page_count: int) -> bool:
    """On half of the pages, or set off in the margin of pages that follow one another."""
    numbers = {member.number for member in repeated}
    if len(numbers) < 2:
        return False
    set_off = sum(member.is_set_off for member in repeated)
    if repeated[0].block.kind in ("footnote", "caption") and not repeated[0].is_page_number:
        return len(numbers) > max(0.75 * page_count, 2)  # a table's note may well come twice
    if len(numbers) >= page_count / 2 or (repeated[0].is_page_number and len(numbers) >= 5):
        return True
    takes_turns = len(numbers) >= (page_count - 1) // 2 and len({n % 2 for n in numbers}) == 1
    if takes_turns and all(member.is_high and is_outermost(member) for member in repeated):
        return True  # at the head of every left page, or every right one after the title's
    are_near = any(number + 1 in numbers or number + 2 in numbers for number in numbers)
    return are_near and set_off >= LEAST_REPEATED * len(repeated)


def _stray_numbers(candidates: Sequence[Candidate], hidden: set[Candidate]) -> set[Candidate]:
    """Page numbers that stand elsewhere, as on a chapter's first page, or that stand only once."""
    offsets = offsets_of(hidden)
    numbered = {candidate.number for candidate in hidden if candidate.is_page_number}
    found = set()
    for candidate in candidates:
        if candidate.is_page_number and candidate.wording.numbers:
            counts = candidate.wording.numbers[0].value - candidate.number in offsets
            is_no_amount = any(map(str.isalpha, candidate.block.text))  # "Page 2", or "iv"
            is_set_off = candidate.block.kind in MARGINAL or is_outermost(candidate)
            if is_set_off and (counts or is_no_amount) and candidate.number not in numbered:
                found.add(candidate)
    return {candidate for candidate in found if not _is_stacked(candidate)}


def _is_stacked(candidate: Candidate) -> bool:
    """Whether another number stands right over or under it, as in a fraction or a column."""
    block = candidate.block
    return block.text.isdecimal() and any(
        other is not block
        and other.text.isdecimal()
        and other.box.overlaps_horizontally(block.box)
        and other.box.touches(block.box, 0.8 * block.size)
        for other in candidate.page.blocks
    )


def _stray_repeats(
    candidates: Sequence[Candidate], hidden: set[Candidate], body_size: float
) -> set[Candidate]:
    """On a cover or a turned page, a running header stands elsewhere."""
    known = {c.wording.words: c for c in candidates if c in hidden and c.block.text}
    return {
        candidate
        for candidate in candidates
        if (twin := known.get(candidate.wording.words))
        and candidate.block.kind != "figure"
        and candidate.block.size < BODY_SIZE * body_size
        and candidate.from_edge < EDGE * candidate.page.height
        and repeats(twin.wording, candidate.wording, candidate.number - twin.number, Standing.NAMED)
    }


def _joined_repeats(candidates: Sequence[Candidate], hidden: set[Candidate]) -> set[Candidate]:
    """The lines of a footer may be one paragraph on some pages, and two on others."""
    texts = [candidate for candidate in candidates if candidate.block.kind != "figure"]
    found: set[Candidate] = set()
    whole: dict[str, list[tuple[Wording, tuple[Candidate, ...]]]] = defaultdict(list)
    for upper, lower in pairwise(texts):
        if upper.page is lower.page and upper.is_high == lower.is_high:
            wording = wording_of(f"{upper.block.text} {lower.block.text}")
            whole[wording.words].append((wording, (upper, lower)))
    for joined in texts:
        for wording, parts in whole.get(joined.wording.words, [])[:NEIGHBOURS]:
            apart = joined.number - parts[0].number
            is_known = joined in hidden or hidden.issuperset(parts)
            if is_known and repeats(wording, joined.wording, apart, Standing.NAMED):
                found.update((joined, *parts))
    return found


def _fields_among_text(hidden: set[Candidate], body_size: float) -> set[Candidate]:
    """A form's field or a line of the body is no header if the page's own text is above it."""
    blocks = {id(candidate.block) for candidate in hidden}
    return {
        field
        for field in hidden
        if field.is_high
        and (FIELD.match(field.block.text) or _looks_like_body(field, body_size))
        and any(
            other.text and id(other) not in blocks and other.box.bottom <= field.block.box.top
            for other in field.page.blocks
        )
    }


def _looks_like_body(candidate: Candidate, body_size: float) -> bool:
    is_text = candidate.block.kind in ("text", "list_item") and not candidate.is_page_number
    return is_text and not candidate.is_set_off and candidate.block.size >= SMALL_SIZE * body_size


def _settle_kind(candidate: Candidate, is_hidden: bool, body_size: float) -> None:
    block = candidate.block
    if is_hidden and block.kind != "figure":
        block.kind = "header" if candidate.is_high else "footer"
    elif _is_running_head(candidate, body_size):
        block.kind = "header"
    elif block.kind in MARGINAL and block.size >= SMALL_SIZE * body_size and "©" not in block.text:
        block.kind = "list_item" if block.label else "text"


def _is_running_head(candidate: Candidate, body_size: float) -> bool:
    """It stands only once, but no heading stands beside the page's number in so modest a type."""
    block = candidate.block
    is_modest = block.kind != "figure" and block.lines == 1 and block.size < BODY_SIZE * body_size
    return is_modest and candidate.is_high and candidate.is_beside_number and not block.bold
