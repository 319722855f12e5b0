"""Classify each paragraph, using only its own page."""

import re
from collections.abc import Sequence
from statistics import fmean

from doclane.document.box import Box
from doclane.pages.content import Hint, PageContent
from doclane.pages.line_pairs import is_labelled
from doclane.pages.lines import Line
from doclane.pages.listings import listing_text
from doclane.pages.paragraphs import TextGroup
from doclane.pages.patterns import BULLET, CAPTION, LEADER, NUMBERED
from doclane.pages.result import Block, BlockKind
from doclane.pages.rules import Rules
from doclane.pages.text import compose

FULL_LINE_ROOM = 4.5  # ems, in which a word might not have fitted
MATH_SHARE = 0.4  # of a line's characters
FOOTNOTE_SIZE = 0.94  # of the body's size

_NOTE_LABEL = re.compile(r"(?:\d{1,3}(?![\d.,]\d)|[*∗†‡§¶]+|[①-⑳]|\[\d{1,3}\])")
_HINTED: dict[str, BlockKind] = {
    "title": "heading",
    "caption": "caption",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
}


def block_of(kind: BlockKind, lines: Sequence[Line], text: str = "") -> Block:
    main = max(lines, key=lambda line: len(line.text))
    block = Block(kind, text, Box.around(line.box for line in lines), lines=len(lines))
    block.size, block.font, block.color = main.size, main.style.font, main.style.color
    block.confidence = confidence_of(lines)
    return block


def confidence_of(lines: Sequence[Line]) -> float | None:
    runs = [run for line in lines for run in line.runs if run.confidence is not None]
    if not runs:
        return None
    return round(fmean([run.confidence or 0 for run in runs], [len(run.text) for run in runs]), 3)


def describe(group: TextGroup, body_is_mono: bool) -> Block:
    lines = group.lines
    first, last = lines[0], lines[-1]
    block = block_of("text", lines)
    if not body_is_mono and all(line.mono for line in lines) and not first.runs[0].link:
        block.kind, block.text = "code", listing_text(lines)
        return block
    block.text, block.marks = compose(lines)
    block.bold = all(line.bold for line in lines)
    block.italic = all(line.italic for line in lines)
    signs = sum(len(run.text) for run in first.runs if run.style.math)
    block.math = signs > MATH_SHARE * len(first.text)
    block.indent = (first.left - (lines[1].left if len(lines) > 1 else group.left)) / first.size
    block.room = (group.right - last.right) / last.size
    block.full = block.room < FULL_LINE_ROOM and last.box.width > 10 * last.size
    block.level = first.runs[0].heading_level
    if first.sideways:
        block.kind = "aside"
    elif LEADER.search(block.text[-24:]):
        block.kind = "contents"
    elif CAPTION.match(block.text):
        block.kind = "caption"
    elif label := BULLET.match(block.text) or NUMBERED.match(block.text):
        block.kind, block.label = "list_item", label[0]
    elif block.text[:2] in ("o ", "\ufffd ") and (
        is_labelled(first) or (block.text[0] != "o" and re.match("[A-Z][a-z]", block.text[2:]))
    ):
        block.kind, block.label = "list_item", block.text[:2]
    return block


def apply_hints(blocks: Sequence[Block], hints: Sequence[Hint]) -> None:
    for hint in hints:
        for block in blocks if hint.kind in _HINTED else ():
            fits = block.kind in ("text", "list_item") and (
                hint.kind != "title" or block.lines <= 3
            )
            if fits and hint.box.holds_centre(block.box):
                block.kind = _HINTED[hint.kind]


def measure_spaces(blocks: Sequence[Block], content: PageContent) -> None:
    """Set the white space over and under each short block, and whether it is centred."""
    boxes = [block.box for block in blocks[:1000]]
    for block in blocks:
        if block.lines > 3:
            continue
        left, top, right, bottom = block.box
        middle = (top + bottom) / 2
        column = [box for box in boxes if box.left < right and box.right > left]
        block.space_above = top - max(
            [box.bottom for box in column if box.bottom < middle], default=0
        )
        below = [box.top for box in column if box.top > middle]
        block.space_below = min(below, default=content.height) - bottom
        block.centred = any(
            abs(box.left + box.right - left - right) < 2 * block.size
            and left - box.left > 2 * block.size
            for box in column
        )


def mark_underlined(blocks: Sequence[Block], rules: Rules) -> None:
    """Single lines with a rule of their own length at their foot."""
    for block in blocks:
        if block.lines == 1 and block.kind in ("text", "list_item"):
            left, top, right, bottom = block.box
            block.underlined = any(
                abs(rule.top - bottom) < 0.3 * block.size
                and abs(rule.left - left) + abs(rule.right - right) < block.size
                for rule in rules.within(Box(left, top, right, bottom)).across
            )


def mark_footnotes(blocks: Sequence[Block], rules: Rules, height: float, body_size: float) -> None:
    """Small text with nothing but more of it below, after a label or under a short rule."""
    body = [b for b in blocks if b.kind not in ("header", "footer", "aside", "comment")]
    small = [
        block
        for block in body
        if block.kind in ("text", "list_item")
        and block.size < FOOTNOTE_SIZE * body_size
        and block.box.bottom > height / 2
    ]
    notes: list[Block] = []
    for block in sorted(small, key=lambda block: block.box.top):
        left, top, right, _ = block.box
        column = [other for other in body if other.box.left < right and other.box.right > left]
        if any(other.box.top > top and other.size >= FOOTNOTE_SIZE * body_size for other in column):
            continue
        if any(other.box.top > top and other.kind in ("table", "figure") for other in column):
            continue
        ruled = any(
            0 < top - rule.top < 2 * block.size
            and abs(rule.left - left) < 4 * block.size
            and rule.width < 200
            for rule in rules.across
        )
        follows = any(note.box.left < right and note.box.right > left for note in notes)
        if ruled or follows or (block.kind == "text" and _NOTE_LABEL.match(block.text)):
            block.kind = "footnote"
            notes.append(block)
