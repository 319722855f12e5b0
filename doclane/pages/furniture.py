"""Tell running headers, footers and page numbers from text that only stands near an edge."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from difflib import get_close_matches

from doclane.pages.numbering import UNNUMBERED, scheme_of
from doclane.pages.patterns import PAGE_NUMBER
from doclane.pages.result import Block, PageResult

EDGE = 0.16  # of the page's height; repeats are looked for this far in
OUTER_EDGE = 0.08  # a page's own text seldom starts further out
RIM = 0.06  # nor does a numbered heading stand further out than this
SAME_PLACE = 6.0
ALIKE = 0.9
DISPLAY_SIZE = 1.2  # times the body's size
TITLE_SIZE = 1.5
HEADING_GAP = 1.8  # ems under a heading; a running header has more
NUMBER_GAP = 4  # ems between a running header and its page number
KICKER_RATIO = 1.3  # of a title's size to that of the line over it
_NUMBER_ALONE = re.compile(r"(?i)[-–—\s]*(?:page|第)?\s*(\d{1,6})[-–—\s页]*")
_END_NUMBER = re.compile(r"^\d{1,4}|\d{1,4}$")
_DIGITS = re.compile(r"\d+")


def find_furniture(pages: Sequence[PageResult], body_size: float) -> set[int]:
    """Settle which blocks are headers and footers. Returns the ids of those that are hidden."""
    hidden: set[int] = set()
    places: dict[tuple[bool, int, int], set[int]] = defaultdict(set)
    for repeats in _repeats(pages, body_size):
        # A title that comes back as the header of later pages is still the title.
        is_title = repeats[0][1].size > DISPLAY_SIZE * body_size and repeats[0][1].kind != "figure"
        is_title = is_title and repeats[0][1].text == repeats[1][1].text
        for page, block in repeats[is_title:]:
            hidden.add(id(block))
            places[_place(page, block)].add(page.page.number)
    known = {_squeezed(b) for page in pages for b in page.blocks if id(b) in hidden and b.text}
    hidden |= _page_numbers(pages)
    if len(pages) == 1:
        _mark_low_header(pages[0])
    for page in pages:
        for block in page.blocks:
            in_margin = block.kind in ("header", "footer")
            is_small = block.kind != "figure" and block.size < 1.05 * body_size
            if (
                is_small
                and _from_edge(page, block) < EDGE * page.height
                and _squeezed(block) in known
            ):
                hidden.add(id(block))  # on a cover or a turned page it stands elsewhere
            if in_margin and len(pages) > 1:
                # The name of a short chapter stands once where others stand often.
                usual = len(places.get(_place(page, block), ())) > max(len(pages) / 4, 2)
                if PAGE_NUMBER.fullmatch(block.text) or (
                    usual and block.size < DISPLAY_SIZE * body_size
                ):
                    hidden.add(id(block))
            if id(block) in hidden:
                if block.kind != "figure":
                    block.kind = "header" if _is_high(page, block) else "footer"
            elif in_margin and _is_body(block, page, body_size, len(pages)):
                block.kind = "list_item" if block.label else "text"
    return hidden


def _mark_low_header(page: PageResult) -> None:
    """A wide margin puts the header further in, with the page number at its far end."""
    pair = sorted(page.blocks, key=lambda block: block.box.top)[:2]
    if len(pair) < 2 or any(block.kind != "text" or block.lines > 1 for block in pair):
        return
    left, right = sorted(pair, key=lambda block: block.box.left)
    if (
        abs(left.box.bottom - right.box.bottom) < left.size / 4
        and left.box.bottom < EDGE * page.height
        and right.box.left - left.box.right > NUMBER_GAP * left.size
        and (left.text.isdecimal() or right.text.isdecimal())
    ):
        left.kind = right.kind = "header"


def _squeezed(block: Block) -> str:
    return "".join(block.text.split())


def _page_numbers(pages: Sequence[PageResult]) -> set[int]:
    """Numbers near an edge that go up with the pages, wherever they stand."""
    by_offset: dict[int, dict[int, Block]] = defaultdict(dict)
    for page in pages:
        for block in page.blocks:
            if len(block.text) > 20 or block.kind in ("figure", "formula"):
                continue
            number = _NUMBER_ALONE.fullmatch(block.text)
            if number and _from_edge(page, block) < EDGE * page.height:
                by_offset[int(number[1]) - page.page.number][page.page.number] = block
    least = max(2, min(len(pages) / 3, 5))
    return {id(b) for found in by_offset.values() if len(found) >= least for b in found.values()}


def _is_high(page: PageResult, block: Block) -> bool:
    return block.box.top + block.box.bottom < page.height


def _from_edge(page: PageResult, block: Block) -> float:
    return block.box.bottom if _is_high(page, block) else page.height - block.box.top


def _place(page: PageResult, block: Block) -> tuple[bool, int, int]:
    return _is_high(page, block), round(_from_edge(page, block) / SAME_PLACE), round(block.size)


def _repeats(pages: Sequence[PageResult], body_size: float) -> list[list[tuple[PageResult, Block]]]:
    groups: dict[tuple[bool, str], list[tuple[PageResult, Block]]] = defaultdict(list)
    recent: deque[str] = deque(maxlen=12)
    for page in pages:
        for block in page.blocks:
            if block.kind == "aside" or (
                block.kind not in ("table", "footnote", "formula", "caption", "comment")
                and block.lines <= 4
                and _from_edge(page, block) < EDGE * page.height
            ):
                wording = _wording(page, block, body_size)
                if page.engine and block.kind in ("header", "footer"):  # it may be misread
                    wording = next(iter(get_close_matches(wording, recent, 1, ALIKE)), wording)
                    recent.append(wording)
                groups[_is_high(page, block), wording].append((page, block))
    found = []
    for group in groups.values():
        group.sort(key=lambda entry: _from_edge(*entry))
        clusters = [[group[0]]]
        for entry in group[1:]:
            if _from_edge(*entry) - _from_edge(*clusters[-1][0]) > SAME_PLACE:
                clusters.append([])
            clusters[-1].append(entry)
        for cluster in clusters:
            count = len({page.page.number for page, _ in cluster})
            set_off = all(block.kind in ("header", "footer") for _, block in cluster)
            if count >= 2 and (count >= len(pages) / 2 or (set_off and _are_near(cluster))):
                found.append(sorted(cluster, key=lambda entry: entry[0].page.number))
    return found


def _are_near(cluster: Sequence[tuple[PageResult, Block]]) -> bool:
    numbers = {page.page.number for page, _ in cluster}
    return any(number + 1 in numbers or number + 2 in numbers for number in numbers)


def _wording(page: PageResult, block: Block, body_size: float) -> str:
    if block.kind == "figure":
        return f"{round(block.box.width)} {block.text}"
    text = _squeezed(block)
    is_plain = block.kind in ("header", "footer") and not block.label
    if is_plain and block.size < DISPLAY_SIZE * body_size:
        return _DIGITS.sub("0", text)
    if block.kind in ("header", "footer") and block.size < TITLE_SIZE * body_size:
        # In large type, only a number that goes up with the pages may differ.
        return _END_NUMBER.sub(lambda found: str(int(found[0]) - page.page.number), text)
    return text


def _is_body(block: Block, page: PageResult, body_size: float, page_count: int) -> bool:
    if PAGE_NUMBER.fullmatch(block.text) or block.size < 0.93 * body_size:
        return False
    if page_count > 1:
        return True
    return _is_body_of_lone_page(block, page, body_size)


def _is_half_of_pair(block: Block, beside: Sequence[Block], others: Sequence[Block]) -> bool:
    """Running headers often have one part on the left, and a short one far out on the right."""
    if len(beside) != 1 or beside[0].kind != block.kind or max(block.lines, beside[0].lines) > 1:
        return False
    left = min(other.box.left for other in (block, *others))
    right = max(other.box.right for other in (block, *others))
    return max(block.box.left, beside[0].box.left) > left + 0.7 * (right - left)


def _is_kicker(block: Block, others: Sequence[Block]) -> bool:
    """The name of a slide's section, in small type right over its title."""
    return scheme_of(block.text) == UNNUMBERED and any(
        other.size > KICKER_RATIO * block.size
        and 0 < other.box.top - block.box.bottom < 1.5 * block.size
        and abs(other.box.left - block.box.left) < block.size
        for other in others
    )


def _is_body_of_lone_page(block: Block, page: PageResult, body_size: float) -> bool:
    """With no other page to compare, its place and the page number give a header away."""
    others = [other for other in page.blocks if other is not block and other.kind != "figure"]
    beside = [o for o in others if o.box.top < block.box.bottom and o.box.bottom > block.box.top]
    is_large = block.size > DISPLAY_SIZE * body_size
    is_title = block.size >= TITLE_SIZE * body_size
    if not is_title and any(PAGE_NUMBER.fullmatch(other.text) for other in beside):
        return False
    if not is_title and _is_half_of_pair(block, beside, others):
        return False
    words = block.text.split()
    is_second = any(other.kind == "header" and other.box.bottom < block.box.top for other in others)
    if block.kind == "header" and is_second and not beside and (block.bold or is_large):
        return True
    if block.kind == "header" and not block.bold and _is_kicker(block, others):
        return False
    place = _from_edge(page, block) / page.height
    is_marked = block.bold or scheme_of(block.text) != UNNUMBERED
    is_close = block.kind == "header" and block.space_below < HEADING_GAP * block.size
    if is_marked and is_close and place > RIM and not beside and not words[-1].isdigit():
        return True  # a heading at the top of a page with narrow margins
    if place < OUTER_EDGE and block.lines == 1:
        has_number = words[0].isdigit() or words[-1].isdigit()
        is_apart = block.space_below > 2 * block.size or (has_number and place < RIM)
        if beside or not is_large or (is_apart and not is_title):
            return False
    return is_large or (block.kind == "header" and not words[-1].isdigit())
