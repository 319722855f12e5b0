"""Hide the text near a page's edge that repeats exactly, or counts with the pages.

Whatever else differs from page to page is a record's own, such as its total, and is kept.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from doclane.pages.furniture.floating import floating_furniture
from doclane.pages.furniture.margins import EDGE, MAX_LINES, from_edge, is_high, is_note
from doclane.pages.furniture.regrouped import regrouped_furniture
from doclane.pages.furniture.sides import MARGIN, side_furniture
from doclane.pages.furniture.sums import sums_among
from doclane.pages.furniture.wording import Standing, Wording, is_field, repeats, wording_of
from doclane.pages.patterns import FIELD, PAGE_NUMBER
from doclane.pages.result import Block, PageResult

SAME_PLACE = 6.0  # points
ALIKE = 0.9  # of two readings by OCR of one text
OUTER_EDGE = 0.08  # of the page's height; its own text seldom stands further out
NEIGHBOURS = 4  # how many of the next texts with the same words may be its repeat
LEAST_REPEATED = 0.6  # of the texts with the same words in one place; else they are a form's field
# Times the size of the body's type.
SMALL_SIZE, BODY_SIZE, DISPLAY_SIZE, TITLE_SIZE = 0.94, 1.05, 1.2, 1.5

_MARGINAL = ("header", "footer")


@dataclass(slots=True, eq=False)
class _Candidate:
    """A short block near the top or bottom of its page."""

    page: PageResult
    block: Block
    wording: Wording
    is_high: bool
    from_edge: float
    is_beside_number: bool = False  # level with the page's number

    @property
    def number(self) -> int:
        return self.page.page.number

    @property
    def place(self) -> tuple[bool, int]:
        return self.is_high, round(self.from_edge / SAME_PLACE)

    @property
    def values(self) -> set[int]:
        return {number.value for number in self.wording.numbers}

    @property
    def is_set_off(self) -> bool:
        is_far_out = self.from_edge < OUTER_EDGE * self.page.height
        return self.block.kind in _MARGINAL or is_far_out or self.is_beside_number

    @property
    def is_placed_as_title(self) -> bool:
        return self.is_high and self.block.box.left < (1 - MARGIN) * self.page.width

    @property
    def is_page_number(self) -> bool:
        return self.block.kind != "figure" and bool(PAGE_NUMBER.fullmatch(self.block.text))


def find_furniture(pages: Sequence[PageResult], body_size: float) -> set[int]:
    """Settle which blocks are headers and footers. Returns the ids of those that are hidden."""
    if len(pages) == 1:
        return set()
    candidates = list(_candidates(pages))
    hidden = _running([c for c in candidates if c.is_page_number], len(pages), {}, body_size)
    numbered = {c.number: c.values for c in hidden if c.block.kind in _MARGINAL}
    others = [c for c in candidates if not c.is_page_number]
    _note_numbers_beside(others, hidden)
    hidden |= _running(others, len(pages), numbered, body_size)
    hidden |= _stray_numbers(candidates, hidden)
    hidden |= _stray_repeats(others, hidden, body_size)
    hidden |= _joined_repeats(others, hidden)
    hidden |= _section_names(others, hidden, pages, body_size)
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


def _candidates(pages: Sequence[PageResult]) -> Iterator[_Candidate]:
    recent: deque[str] = deque(maxlen=12)
    for page in pages:
        for block in page.blocks:
            distance = from_edge(block.box, page.height)
            is_near = block.lines <= MAX_LINES and distance < EDGE * page.height
            if is_note(block) or block.kind in ("table", "formula", "comment"):
                continue
            if not (is_near or block.kind in ("aside", *_MARGINAL)):
                continue
            wording = wording_of(block.text)
            if block.kind == "figure":
                wording = wording._replace(words=f"{round(block.box.width)} {wording.words}")
            elif page.engine and block.kind in _MARGINAL and not wording.numbers:
                alike = get_close_matches(wording.words, recent, 1, ALIKE)
                wording = wording._replace(words=alike[0]) if alike else wording
                recent.append(wording.words)
            yield _Candidate(page, block, wording, is_high(block.box, page.height), distance)


def _note_numbers_beside(candidates: Sequence[_Candidate], numbers: set[_Candidate]) -> None:
    middles = {(each.number, each.is_high): each.block.box.centre[1] for each in numbers}
    for each in candidates:
        middle = middles.get((each.number, each.is_high), -1)
        each.is_beside_number = each.block.box.top < middle < each.block.box.bottom


def _running(
    candidates: Sequence[_Candidate],
    page_count: int,
    numbered: dict[int, set[int]],
    body_size: float,
) -> set[_Candidate]:
    """`numbered` are the pages that have a number of their own: no other number counts them."""
    found: set[_Candidate] = set()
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


def _in_one_place(candidates: Sequence[_Candidate]) -> Iterator[list[_Candidate]]:
    """Groups with the same words at the same distance from the edge, each in the pages' order."""
    by_words: dict[tuple[bool, str], list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        by_words[candidate.is_high, candidate.wording.words].append(candidate)
    for same in by_words.values():
        groups: list[list[_Candidate]] = []
        for member in sorted(same, key=lambda member: member.from_edge):
            if not groups or member.from_edge - groups[-1][0].from_edge > SAME_PLACE:
                groups.append([])
            groups[-1].append(member)
        yield from (sorted(group, key=lambda m: m.number) for group in groups if len(group) > 1)


def _with_repeat(group: list[_Candidate], least: Standing) -> list[_Candidate]:
    repeated: set[_Candidate] = set()
    for index, first in enumerate(group):
        for second in group[index + 1 : index + 1 + NEIGHBOURS]:
            apart = second.number - first.number
            if apart and repeats(first.wording, second.wording, apart, least):
                repeated.update((first, second))
    return [member for member in group if member in repeated]


def _is_regular(repeated: list[_Candidate], page_count: int) -> bool:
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
    if takes_turns and all(member.is_high and _is_outermost(member) for member in repeated):
        return True  # at the head of every left page, or every right one after the title's
    are_near = any(number + 1 in numbers or number + 2 in numbers for number in numbers)
    return are_near and set_off >= LEAST_REPEATED * len(repeated)


def _stray_numbers(candidates: Sequence[_Candidate], hidden: set[_Candidate]) -> set[_Candidate]:
    """Page numbers that stand elsewhere, as on a chapter's first page, or that stand only once."""
    offsets = _offsets(hidden)
    numbered = {candidate.number for candidate in hidden if candidate.is_page_number}
    found = set()
    for candidate in candidates:
        if candidate.is_page_number and candidate.wording.numbers:
            counts = candidate.wording.numbers[0].value - candidate.number in offsets
            is_no_amount = any(map(str.isalpha, candidate.block.text))  # "Page 2", or "iv"
            is_set_off = candidate.block.kind in _MARGINAL or _is_outermost(candidate)
            if is_set_off and (counts or is_no_amount) and candidate.number not in numbered:
                found.add(candidate)
    return {candidate for candidate in found if not _is_stacked(candidate)}


def _is_stacked(candidate: _Candidate) -> bool:
    """Whether another number stands right over or under it, as in a fraction or a column."""
    block = candidate.block
    return block.text.isdecimal() and any(
        other is not block
        and other.text.isdecimal()
        and other.box.overlaps_horizontally(block.box)
        and other.box.touches(block.box, 0.8 * block.size)
        for other in candidate.page.blocks
    )


def _offsets(hidden: set[_Candidate]) -> set[int]:
    """The differences between printed page numbers and the pages' places in the file."""
    found = Counter(
        number.value - candidate.number
        for candidate in hidden
        for number in candidate.wording.numbers
        if number.standing >= Standing.AT_END
    )
    return {0, *(offset for offset, count in found.items() if count > 1)}


def _is_outermost(candidate: _Candidate) -> bool:
    box = candidate.block.box
    others = [block.box for block in candidate.page.blocks if block.kind != "figure"]
    if candidate.is_high:
        return all(other.bottom > box.top for other in others)
    return all(other.top < box.bottom for other in others)


def _stray_repeats(
    candidates: Sequence[_Candidate], hidden: set[_Candidate], body_size: float
) -> set[_Candidate]:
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


def _joined_repeats(candidates: Sequence[_Candidate], hidden: set[_Candidate]) -> set[_Candidate]:
    """The lines of a footer may be one paragraph on some pages, and two on others."""
    texts = [candidate for candidate in candidates if candidate.block.kind != "figure"]
    found: set[_Candidate] = set()
    whole: dict[str, list[tuple[Wording, tuple[_Candidate, ...]]]] = defaultdict(list)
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


def _section_names(
    candidates: Sequence[_Candidate],
    hidden: set[_Candidate],
    pages: Sequence[PageResult],
    body_size: float,
) -> set[_Candidate]:
    """The header of a short section stands only once, but it repeats the section's heading."""
    places: dict[tuple[bool, int], set[int]] = defaultdict(set)
    for candidate in hidden:
        places[candidate.place].add(candidate.number)
    names = [
        candidate
        for candidate in candidates
        if candidate not in hidden
        and candidate.block.size < DISPLAY_SIZE * body_size
        and (candidate.block.kind in _MARGINAL or _is_in_head_row(candidate, places))
    ]
    if not names:
        return set()
    own = {id(name.block) for name in names}
    headings: dict[str, list[Block]] = defaultdict(list)
    for block in (block for page in pages for block in page.blocks):
        if block.lines <= 2 and block.kind not in _MARGINAL and id(block) not in own:
            headings[_letters(block.text)].append(block)
    offsets, usual = _offsets(hidden), max(len(pages) / 4, 2)
    return {
        name
        for name in names
        for heading in headings.get(_letters(name.block.text), ())
        if _echoes(name, heading, len(places[name.place]) > usual, offsets)
    }


def _echoes(name: _Candidate, heading: Block, is_in_usual_place: bool, offsets: set[int]) -> bool:
    """It has the heading's letters. Its numbers must be the heading's, or the page's."""
    numbers = [number.value for number in wording_of(heading.text).numbers]
    is_header = is_in_usual_place and name.block.kind in _MARGINAL
    return (is_header or (name.is_high and _outranks(heading, name.block))) and all(
        number.value - name.number in offsets or number.value in numbers
        for number in name.wording.numbers
    )


def _is_in_head_row(candidate: _Candidate, places: dict[tuple[bool, int], set[int]]) -> bool:
    """One line at the head of its page, as far from the edge as a running header."""
    is_line = candidate.block.lines == 1 and candidate.block.kind in ("text", "list_item")
    return is_line and candidate.is_high and candidate.place in places and _is_outermost(candidate)


def _outranks(heading: Block, name: Block) -> bool:
    is_stronger = heading.size > BODY_SIZE * name.size or heading.bold > name.bold
    return is_stronger and heading.kind != "contents" and len(_letters(name.text)) > 1


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()


def _fields_among_text(hidden: set[_Candidate], body_size: float) -> set[_Candidate]:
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


def _looks_like_body(candidate: _Candidate, body_size: float) -> bool:
    is_text = candidate.block.kind in ("text", "list_item") and not candidate.is_page_number
    return is_text and not candidate.is_set_off and candidate.block.size >= SMALL_SIZE * body_size


def _settle_kind(candidate: _Candidate, is_hidden: bool, body_size: float) -> None:
    block = candidate.block
    if is_hidden and block.kind != "figure":
        block.kind = "header" if candidate.is_high else "footer"
    elif _is_running_head(candidate, body_size):
        block.kind = "header"
    elif block.kind in _MARGINAL and block.size >= SMALL_SIZE * body_size and "©" not in block.text:
        block.kind = "list_item" if block.label else "text"


def _is_running_head(candidate: _Candidate, body_size: float) -> bool:
    """It stands only once, but no heading stands beside the page's number in so modest a type."""
    block = candidate.block
    is_modest = block.kind != "figure" and block.lines == 1 and block.size < BODY_SIZE * body_size
    return is_modest and candidate.is_high and candidate.is_beside_number and not block.bold
