"""Keep the sign that opens a line where it says what was chosen, and is no mere bullet."""

import re
from collections.abc import Sequence

from doclane.pages.result import Block, PageResult

_ALWAYS = frozenset("□☐☑☒◉✗✘")
_TICKS = frozenset("✓✔")
_OTHER_STATE = {
    "■": re.compile("[□☐]"),
    "*": re.compile(r"[^\s*]\*(?:[\s,.)”号]|$)"),  # what it is a note on, or what it stands for
    **dict.fromkeys(_TICKS, re.compile(r"[□☐☒✗✘✕✖]|^×")),
}
_OTHER_RING = {"●": "○", "○": "●"}


def keep_choices(pages: Sequence[PageResult]) -> None:
    """Such a line is a paragraph, with its sign in its text. Choices may run over a page's end."""
    for index, page in enumerate(pages):
        items: dict[str, list[Block]] = {}
        for block in page.blocks:
            if block.kind == "list_item":
                items.setdefault(block.label.strip(), []).append(block)
        near = pages[max(index - 1, 0) : index + 2]
        for sign, blocks in items.items():
            if sign in _ALWAYS or _has_other_state(sign, near) or _is_picked(sign, blocks, items):
                for block in blocks:
                    block.kind, block.label = "text", ""


def _has_other_state(sign: str, pages: Sequence[PageResult]) -> bool:
    if not (other := _OTHER_STATE.get(sign)):
        return False
    return any(
        other.search(part.text)
        for page in pages
        for block in page.blocks
        for part in (block.grid.cells if block.grid else [block])
    )


def _is_picked(sign: str, blocks: Sequence[Block], items: dict[str, list[Block]]) -> bool:
    if sign in _TICKS:  # a list has several bullets, one under another
        return not all(any(_follows(a, b) or _follows(b, a) for b in blocks) for a in blocks)
    if not (other := _OTHER_RING.get(sign)):
        return False
    # As bullets, the two kinds of ring stand at different depths.
    return any(other in block.text for block in blocks) or any(
        (_follows(a, b) or _follows(b, a)) and abs(a.box.left - b.box.left) < 1
        for a in blocks
        for b in items.get(other, ())
    )


def _follows(upper: Block, lower: Block) -> bool:
    return upper is not lower and -upper.size < lower.box.top - upper.box.bottom < 1.5 * upper.size
