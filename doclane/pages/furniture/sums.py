"""Find the totals among what repeats: several records may well come to the same sum."""

import re
from collections.abc import Iterator

from doclane.pages.result import Block, PageResult

MAX_LENGTH = 50  # characters; in a longer text it is a firm's capital or the like

_NAME = r"""(?i: (?:grand\ |sub-?)?total(?:\ due)? | (?:amount|balance)(?:\ due)? | net\ pay
              | (?:balance\ )?(?:carried|brought)\ forward | (?:本页)?(?:[合总小]计|[金余]额) )"""
_LABEL = re.compile(rf"{_NAME} [:：]?", re.VERBOSE)
_FIGURE = re.compile(r"[-−(]?[$€£¥￥]? ?\d[\d,. ]*[)€元]?")
_SUM = re.compile(
    rf"""[$€£¥￥]\ ?\d | \d\ ?(?:[€£]|[万亿]?元) | \b(?:USD|EUR|GBP|CNY|RMB|HKD)\ ?\d
       | [壹贰叁肆伍陆柒捌玖拾佰仟][万亿]?[元圆] | \d,\d{{3}}\.\d\d\b
       | {_NAME} [:：]? \ ? [\d,.]+ $""",
    re.VERBOSE,
)


def sums_among(page: PageResult, hidden: set[int]) -> Iterator[Block]:
    """The hidden blocks that state a sum, or name one that stands to their right."""
    for block in page.blocks:
        if id(block) not in hidden or block.kind == "figure" or len(block.text) > MAX_LENGTH:
            continue
        if _SUM.search(block.text):
            yield block
        elif _LABEL.fullmatch(block.text) and (figure := _figure_after(block, page)):
            yield from (each for each in (block, figure) if id(each) in hidden)


def _figure_after(label: Block, page: PageResult) -> Block | None:
    x, y = label.box.centre
    level = [b for b in page.blocks if b.box.top < y < b.box.bottom and b.box.left > x]
    nearest = min(level, key=lambda block: block.box.left, default=None)
    return nearest if nearest and _FIGURE.fullmatch(nearest.text) else None
