"""Passages: what is translated as a whole, though it may run over columns and pages."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.markup import Marked, Text
from doclane.operations.translate.pdf.blocks import SourceBlock
from doclane.operations.translate.pdf.inline import Atom, InlineStyle, Piece, style_of
from doclane.operations.translate.pdf.words import Word, break_rows, total_width

NARROWEST_COLUMN = 6  # ems

_RUNNING = ("paragraph", "list_item", "heading")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)[-‐]$")
_WORD = re.compile(r"[^\W\d_]+")


def passages_of(blocks: Iterable[SourceBlock]) -> list[list[SourceBlock]]:
    """An element's last block in one of its regions runs on into its first in the next."""
    passages: list[list[SourceBlock]] = []
    latest: dict[int, list[SourceBlock]] = {}
    body: list[SourceBlock] = []  # the latest passage of running text
    for block in blocks:
        key = id(block.region.element)
        passage = latest.get(key) or (body if body and _ends_sentence_of(block, body[-1]) else [])
        if passage and passage[-1].region is not block.region and _may_run_on(passage[-1], block):
            passage.append(block)
        else:
            passages.append(passage := [block])
        latest[key] = passage
        body = passage if block.region.kind in _RUNNING else body
    return passages


def _ends_sentence_of(block: SourceBlock, before: SourceBlock) -> bool:
    """A change of style at the head of a column can hide from the analysis that text runs on."""
    first, last = block.lines[0], before.lines[-1]
    return (
        block.region.kind in _RUNNING
        and (block.page, -first.baseline) > (before.page, -last.baseline)
        and block.page - before.page <= 1
        and len(before.lines) > 1
        and before.right - last.right < last.size
        and abs(first.size - last.size) < 0.05 * last.size
        and last.text[-1].isalpha()
        and first.text[0].islower()
    )


def _may_run_on(before: SourceBlock, block: SourceBlock) -> bool:
    last = before.lines[-1]
    if block.in_table or block.label or last.leader or before.turns != block.turns:
        return False
    elsewhere = (
        block.page > before.page or abs(block.lines[0].baseline - last.baseline) > 2 * last.size
    )
    return elsewhere and last.right - last.left > NARROWEST_COLUMN * last.size


def marked_text(passage: Sequence[SourceBlock]) -> Marked[InlineStyle, Atom]:
    pieces: list[Piece] = []
    for block in passage:
        for line, following in zip(block.lines, block.pieces, strict=False):
            last, first = pieces[-1] if pieces else None, following[0]
            before, after = (p.text if isinstance(p, Text) else "" for p in (last, first))
            hyphened = before.endswith(("-", "‐")) and after[:1].isalnum()
            joined = is_cjk(before[-1:]) or is_cjk(after) or _in_address(pieces)
            if isinstance(last, Text) and hyphened and not joined:
                tail = "".join(p.text if isinstance(p, Text) else " " for p in pieces[-3:])
                if _is_hyphenation(tail, after, block.region.text):
                    pieces[-1] = Text(before[:-1], last.style)
            elif last and not joined:
                pieces.append(Text(" ", style_of(line.glyphs[0])))
            pieces += following
    return Marked(pieces)


def _is_hyphenation(before: str, after: str, analysed: str) -> bool:
    """The analysis has seen the whole document, and knows which hyphens belong to their word."""
    head, tail = _BROKEN_WORD.search(before), _WORD.match(after)
    if not (head and tail) or f"{head[1]}-{tail[0]}" in analysed:
        return False
    return tail[0].islower() or head[1] + tail[0] in analysed


def _in_address(pieces: Sequence[Piece]) -> bool:
    """Or after a dash: places where a line breaks without a space."""
    tail = "".join(p.text if isinstance(p, Text) else " " for p in pieces[-40:])
    return re.search(r"(://|(://|www\.)\S*[/=_&-]|\S[@–—])$", tail) is not None


def share_out(words: list[Word], passage: Sequence[SourceBlock]) -> list[list[Word]]:
    """Each block gets the share of the translation that it had of the source."""
    shares = [sum(line.right - line.left for line in block.lines) for block in passage]
    parts = []
    for at, block in enumerate(passage[:-1]):
        wanted = total_width(words) * shares[at] / sum(shares[at:])
        ends = list(accumulate(word.width + word.gap for word in words))
        if total_width(words) < sum(shares[at:]):
            ends = _row_ends(words, block, ends)
        cut = min(range(len(words)), key=lambda index: abs(ends[index] - wanted), default=-1) + 1
        parts.append(words[:cut])
        words = words[cut:]
    return [*parts, words]


def _row_ends(words: list[Word], block: SourceBlock, ends: list[float]) -> list[float]:
    """Text that will keep its size is cut at the end of a line, so that it is seen to run on."""
    indent = block.lines[0].left
    rows = break_rows(words, 1, lambda index: (block.left if index else indent, block.right))
    if not rows:
        return ends
    last_words = {count - 1 for count in accumulate(len(r.words) for r in rows[: len(block.lines)])}
    return [end if at in last_words else float("inf") for at, end in enumerate(ends)]
