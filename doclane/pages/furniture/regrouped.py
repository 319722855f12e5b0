"""Find the headers and footers whose lines one page groups in another way than the others do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.furniture.margins import is_high
from doclane.pages.result import Block, PageResult

SAME_PLACE = 2.0  # points
MIN_LETTERS = 4  # of a text that is only a part of a known one
MAX_KNOWN = 40


class _Known(NamedTuple):
    """A text that is hidden on several pages."""

    text: str  # without spaces
    top: int
    bottom: int
    size: float


def regrouped_furniture(
    pages: Sequence[PageResult], hidden: set[int]
) -> Iterator[tuple[Block, bool]]:
    """Each part of a hidden text, or block made of several, with whether it is a header."""
    known = _known([block for page in pages for block in page.blocks if id(block) in hidden])
    for page, block in ((each, b) for each in pages for b in each.blocks) if known else ():
        if block.lines > 4 or id(block) in hidden or block.kind not in ("text", "header", "footer"):
            continue
        _, top, _, bottom = block.box
        level = [k for k in known if k.top < bottom and top < k.bottom and k.size == block.size]
        if level and (_is_part(block, level) or _is_made_of(block, level)):
            yield block, is_high(block.box, page.height)


def _known(hidden: Sequence[Block]) -> list[_Known]:
    """The longest first."""
    counts = Counter(
        _Known(_squeezed(block), round(block.box.top), round(block.box.bottom), block.size)
        for block in hidden
        if block.text
    )
    known = [each for each, count in counts.most_common(MAX_KNOWN) if count > 1]
    return sorted(known, key=lambda each: -len(each.text))


def _squeezed(block: Block) -> str:
    return "".join(block.text.split())


def _is_part(block: Block, level: Sequence[_Known]) -> bool:
    text = _squeezed(block)
    return sum(map(str.isalpha, text)) >= MIN_LETTERS and any(
        text in each.text
        and text != each.text  # that one was kept for a reason
        and each.top - SAME_PLACE < block.box.top < block.box.bottom < each.bottom + SAME_PLACE
        for each in level
    )


def _is_made_of(block: Block, level: Sequence[_Known]) -> bool:
    whole = rest = _squeezed(block)
    for each in level:
        rest = rest.replace(each.text, "", 1) if each.text != whole else rest
    return not rest
