"""Signs of a wrong reading in a page's finished blocks, where no plainer reading would be safer."""

import re
from collections.abc import Sequence
from itertools import pairwise

from doclane.pages.order import Placed
from doclane.pages.patterns import FILLED_FIELD, MID_SENTENCE, ends_sentence, length_in_letters
from doclane.pages.result import Block
from doclane.pages.stacks import PROSE_LETTERS
from doclane.pages.tables.values import is_quantity

# How many on a page make it doubtful.
LOOSE_ROWS = 2
SCRAPS = 6
LEAPS = 2
TORN_SENTENCES = 4

_TELEPHONE = re.compile(r"(?i)\b(?:phone|tel|fax)\b|电话|传真|: \+\d")


def doubt_reading(items: Sequence[Placed]) -> None:
    """`items` are in reading order."""
    text = [item for item in items if item.block.kind in ("text", "list_item", "heading")]
    blocks = [item.block for item in text]
    scraps = _scraps([block for block in blocks if not block.label])  # choices stand in rows
    for found, least, doubt in (
        (_loose_rows(blocks, scraps), LOOSE_ROWS, "rows of numbers were not read as a table"),
        (
            _parted(scraps, blocks),
            SCRAPS,
            "short texts side by side may be parted from their labels",
        ),
        (_leaps(text), LEAPS, "the text was drawn in another order than it was read"),
        (_torn_sentences(items), TORN_SENTENCES, "some sentences are cut in two"),
    ):
        if len(found) >= least:
            found[0].doubt = found[0].doubt or doubt


def _scraps(blocks: Sequence[Block]) -> list[Block]:
    """Short texts that stand level with one another, as on a form or in a diagram."""
    short = [b for b in blocks if b.lines <= 2 and length_in_letters(b.text) < PROSE_LETTERS]
    short.sort(key=lambda block: block.box.bottom)
    pairs = [pair for pair in pairwise(short) if pair[1].box.bottom - pair[0].box.bottom < 2]
    return list({id(block): block for pair in pairs for block in pair}.values())


def _parted(scraps: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """Without those that are read along their row, or down from a label or an author's name."""
    paired = {
        id(block)
        for first, second in pairwise(blocks)
        if _is_beside(first, second) or _is_under(first, second) or first.text.endswith((":", "："))
        for block in (first, second)
    }
    return [b for b in scraps if id(b) not in paired and not FILLED_FIELD.match(b.text)]


def _is_beside(first: Block, second: Block) -> bool:
    return first.box.top < second.box.centre[1] < first.box.bottom


def _is_under(first: Block, second: Block) -> bool:
    """Centred, or in another size, as a key figure and its label are."""
    upper, lower = first.box, second.box
    is_centred = abs(upper.centre[0] - lower.centre[0]) < 1 < abs(upper.left - lower.left)
    is_label = abs(upper.left - lower.left) < 1 < abs(first.size - second.size)
    return (is_centred or is_label) and lower.top - upper.bottom < second.size


def _loose_rows(blocks: Sequence[Block], scraps: Sequence[Block]) -> list[Block]:
    """Lines that end in several numbers, and numbers that stand beside other short texts."""
    rows = [block for block in blocks if block.lines == 1 and _ends_in_numbers(block.text)]
    return rows + list({round(b.box.bottom): b for b in scraps if is_quantity(b.text)}.values())


def _ends_in_numbers(text: str) -> bool:
    """And not in a setting, a telephone number, a list or the volume and page of a reference."""
    words = text.rsplit(None, 2)
    if len(words) < 3 or "=" in words[0] or words[1].endswith(",") or words[2].endswith((".", ",")):
        return False
    return all(map(is_quantity, words[1:])) and not _TELEPHONE.search(text)


def _leaps(items: Sequence[Placed]) -> list[Block]:
    """Where the reading goes sideways or up, to a text that was drawn before the last."""
    return [
        after.block
        for before, after in pairwise(items)
        if before.order is not None
        and after.order is not None
        and after.order < before.order
        and after.block.box.top < before.block.box.bottom
    ]


def _torn_sentences(items: Sequence[Placed]) -> list[Block]:
    """Prose that starts in mid-sentence, and not at the head of a column or after a formula."""
    return [
        block
        for before, block in pairwise(item.block for item in items)
        if block.kind == before.kind == "text"
        and len(block.text) > PROSE_LETTERS
        and MID_SENTENCE.match(block.text)
        and not (block.marks and block.marks[0]["start"] == 0)  # a term that is being defined
        and (ends_sentence(before.text) or block.box.top > before.box.top)
    ]
