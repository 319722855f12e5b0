"""Guess from one page which of its blocks are a header or a footer.

The guess gives a block its type. Only what repeats on other pages is hidden.
"""

import re
from collections.abc import Iterator, Sequence

from doclane.document.box import Box
from doclane.pages.line_pairs import ending_of, opening_of
from doclane.pages.patterns import PAGE_NUMBER, length_in_letters
from doclane.pages.result import Block
from doclane.pages.rules import Rules
from doclane.pages.trees import by_name, trees

EDGE = 0.16  # of the page's height; nothing further in is a header or footer
MAX_LINES = 4
OTHER_HALF = 0.2  # the chance that is enough for a text on the same line as a header
MAX_NEAR_EDGES = 40  # blocks; more are a chart's labels or a form's fields

_LABELLED = re.compile(r"\d{1,2} [^\W\d]|[*†‡①-⑳]")


def mark_margins(blocks: Sequence[Block], page: Box, rules: Rules, body_size: float) -> None:
    described = list(describe_margins(blocks, page, rules, body_size))
    if not described:
        return
    near, cases = zip(*described, strict=True)
    chances = trees("margin").chances(by_name(cases)).tolist()
    sure = [block.box for block, chance in zip(near, chances, strict=True) if chance > 0.5]
    for block, chance in zip(near, chances, strict=True):
        is_half = any(box.top < block.box.centre[1] < box.bottom for box in sure)
        if chance > (OTHER_HALF if is_half else 0.5):
            block.kind = "header" if is_high(block.box, page.height) else "footer"


def is_note(block: Block) -> bool:
    """A labelled sentence, or a text with a raised label, is a footnote even if it repeats."""
    if _LABELLED.match(block.text) and block.text.endswith((".", "。")) and len(block.text) > 25:
        return True
    return any(mark["style"] == "sup" and not mark["start"] for mark in block.marks)


def is_high(box: Box, page_height: float) -> bool:
    return box.top + box.bottom < page_height


def from_edge(box: Box, page_height: float) -> float:
    """To the box's far side, from the nearer of the page's top and bottom."""
    return box.bottom if is_high(box, page_height) else page_height - box.top


def describe_margins(
    blocks: Sequence[Block], page: Box, rules: Rules, body_size: float
) -> Iterator[tuple[Block, dict[str, float]]]:
    """The short texts near the top and bottom, each with its features. Lengths are in ems."""
    text = [block for block in blocks if block.kind not in ("figure", "aside")]
    near = [
        block
        for block in text
        if block.kind in ("text", "list_item", "code")
        and block.lines <= MAX_LINES
        and not (block.level or is_note(block))
        and from_edge(block.box, page.height) < EDGE * page.height
    ]
    near.sort(key=lambda block: from_edge(block.box, page.height))
    extent = Box.around([block.box for block in text] or [page])
    for block in near[:MAX_NEAR_EDGES]:
        high = is_high(block.box, page.height)
        place = {
            "is_high": high,
            "from_edge": from_edge(block.box, page.height) / page.height,
            "left": (block.box.left - extent.left) / (extent.width or 1),
            "right": (extent.right - block.box.right) / (extent.width or 1),
            "off_centre": abs(block.box.centre[0] - page.centre[0]) / (page.width or 1),
            "size_to_page": block.size / page.height,
            "rule_inside": _rule_inside(block, rules, high) / body_size,
        }
        yield block, place | _looks(block, body_size) | _among(block, text, high, body_size)


def _looks(block: Block, body_size: float) -> dict[str, float]:
    text = block.text
    return {
        "size": block.size / body_size,
        "bold": block.bold,
        "italic": block.italic,
        "capitals": text.isupper(),
        "lines": block.lines,
        "letters": length_in_letters(text),
        "digits": sum(map(str.isdigit, text)) / len(text),
        "opening": opening_of(text),
        "ending": ending_of(text),
        "is_page_number": bool(PAGE_NUMBER.fullmatch(text)),
    }


def _among(block: Block, text: Sequence[Block], high: bool, body_size: float) -> dict[str, float]:
    """What stands beside the block, further out, and further in."""
    box = block.box
    above = [other for other in text if other.box.bottom < box.top + block.size / 2]
    below = [other for other in text if other.box.top > box.bottom - block.size / 2]
    beside = [
        other
        for other in text
        if other is not block and other.box.top < box.centre[1] < other.box.bottom
    ]
    outside, inside = (above, below) if high else (below, above)

    def gap(other: Block) -> float:
        return max(other.box.top - box.bottom, box.top - other.box.bottom) / body_size

    next_in = min(inside, key=gap, default=None)
    return {
        "outside": len(outside),
        "gap_outside": min(map(gap, outside), default=99),
        "gap_inside": gap(next_in) if next_in else 99,
        "size_to_inside": block.size / (next_in.size or 1) if next_in else 1,
        "shift_to_inside": abs(next_in.box.left - box.left) / body_size if next_in else 99,
        "lines_inside": next_in.lines if next_in else 0,
        "beside": len(beside),
        "lines_beside": max([other.lines for other in beside], default=0),
        "number_beside": any(PAGE_NUMBER.fullmatch(other.text) for other in beside),
    }


def _rule_inside(block: Block, rules: Rules, high: bool) -> float:
    """The distance to the nearest rule that parts the block from the rest of the page."""
    box = block.box
    gaps = [
        rule.top - box.bottom if high else box.top - rule.top
        for rule in rules.across
        if rule.width > box.width and rule.overlaps_horizontally(box)
    ]
    return min([gap for gap in gaps if gap > -block.size / 2], default=999)
