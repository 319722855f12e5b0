"""Guess from one page which of its blocks are a header or a footer."""

from collections.abc import Sequence

from doclane.pages.numbering import UNNUMBERED, scheme_of
from doclane.pages.patterns import PAGE_NUMBER
from doclane.pages.result import Block, PageResult

MARGIN = 0.115  # of the page's height, at its top and bottom
NUMBER_MARGIN = 0.2  # a bare page number may stand further in
MARGIN_GAP = 0.7  # ems between a header or footer and the text
BODY_SIZE_MARGIN_GAP = 1.0  # if its type is no smaller than the text's
FOOTNOTE_SIZE = 0.94  # of the body's size
EDGE = 0.16  # of the page's height; nothing further in is a header or footer
OUTER_EDGE = 0.08  # a page's own text seldom starts further out
RIM = 0.06  # nor does a numbered heading stand further out than this
DISPLAY_SIZE = 1.2  # times the body's size
TITLE_SIZE = 1.5
HEADING_GAP = 1.8  # ems under a heading; a running header has more
NUMBER_GAP = 4  # ems between a running header and its page number
KICKER_RATIO = 1.3  # of a title's size to that of the line over it


def mark_margins(blocks: Sequence[Block], height: float, body_size: float) -> None:
    """Short text at the top or bottom, set off from the rest. The merge has the last word."""
    text = [block for block in blocks if block.kind not in ("figure", "aside")]
    for kind in ("header", "footer"):
        spans = sorted(
            (
                (b.box.top, b.box.bottom, i)
                if kind == "header"
                else (height - b.box.bottom, height - b.box.top, i)
                for i, b in enumerate(text)
            ),
        )
        band: list[Block] = []
        reach = 0.0
        for position, (_, end, index) in enumerate(spans):
            block = text[index]
            limit = NUMBER_MARGIN if PAGE_NUMBER.fullmatch(block.text) else MARGIN
            is_text = block.kind in ("text", "list_item", "code", "header", "footer")
            if end > limit * height or block.lines > 2 or not is_text or block.level:
                break
            if block.full and block.text[0].islower() and block.size >= FOOTNOTE_SIZE * body_size:
                break  # the end of a paragraph
            if any(mark["style"] == "sup" and not mark["start"] for mark in block.marks):
                break  # a footnote
            band.append(block)
            reach = max(reach, end)
            following = spans[position + 1][0] if position + 1 < len(spans) else height
            gap = MARGIN_GAP if block.size < FOOTNOTE_SIZE * body_size else BODY_SIZE_MARGIN_GAP
            if following - reach > gap * body_size:
                for member in band:
                    member.kind = "header" if kind == "header" else "footer"
                if kind == "footer" or any(
                    text[i].size >= body_size for *_, i in spans[position + 1 : position + 2]
                ):
                    break


def settle_lone_page(page: PageResult, body_size: float) -> None:
    _mark_low_header(page)
    for block in page.blocks:
        is_slight = PAGE_NUMBER.fullmatch(block.text) or block.size < 0.93 * body_size
        if (
            block.kind in ("header", "footer")
            and not is_slight
            and _is_body_of_lone_page(block, page, body_size)
        ):
            block.kind = "list_item" if block.label else "text"


def is_high(page: PageResult, block: Block) -> bool:
    return block.box.top + block.box.bottom < page.height


def from_edge(page: PageResult, block: Block) -> float:
    return block.box.bottom if is_high(page, block) else page.height - block.box.top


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
    place = from_edge(page, block) / page.height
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
