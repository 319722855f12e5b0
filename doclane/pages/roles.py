"""Classify each paragraph, using only its own page."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from operator import attrgetter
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
QUAD_TOLERANCE = 0.03  # ems
MAX_NOTE_MARK = 3  # characters
MATH_SHARE = 0.4  # of a line's characters
UNDERLINE = 0.15  # ems under the box of a text
FOOTNOTE_SIZE = 0.94  # of the body's size
LONGEST_FOOTNOTE_RULE = 200  # points

_NOTE_LABEL = re.compile(r"(?:\d{1,3}(?!\d|[.,]\d)|[*∗†‡§¶]+|[①-⑳]|\[\d{1,3}\])")
_NEGATIVE = re.compile(  # an amount or a rate alone, or an amount and words
    r"[-–]\s+(?:[$€£¥￥]?\s?\d[\d,. ]*(?:[%$€£元]|万元|[A-Z]{3})?|[$€£¥￥]?\d[\d,]*\.\d\d [a-z]+)"
)
_TELEPHONE = re.compile(r"[(（]\d{2,3}[)）][ -]?\d{3,4}[ .-]?\d{4}(?!\d)")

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
        block.level = first.runs[0].heading_level
        return block
    block.text, block.marks = compose(lines)
    block.bold = all(line.bold for line in lines)
    block.italic = all(line.italic for line in lines)
    signs = sum(len(run.text) for run in first.runs if run.style.math)
    block.math = signs > MATH_SHARE * len(first.text)
    block.indent = (first.left - (lines[1].left if len(lines) > 1 else group.left)) / first.size
    block.room = (group.right - last.right) / last.size
    block.full = block.room < FULL_LINE_ROOM and last.box.width > 10 * last.size
    block.level, block.opening = first.runs[0].heading_level, len(first.text)
    block.doubt, block.run_in = group.doubt, _tagged_name(first) or _run_in_name(block, first)
    if first.sideways:
        block.kind = "aside"
    elif LEADER.search(block.text[-24:]):
        block.kind = "contents"
    elif CAPTION.match(block.text) or _is_marked_caption(block.text):
        block.kind = "caption"
    elif label := _list_label(block.text, first):
        block.kind, block.label = "list_item", label
    return block


def _is_marked_caption(text: str) -> bool:
    """Magazines set a square before "Figure 4."; a list of figures has no stop there."""
    found = CAPTION.match(text, bullet.end()) if (bullet := BULLET.match(text)) else None
    return found is not None and text[found.end() :].startswith(". ")


def _tagged_name(line: Line) -> int:
    """The characters that are tagged as a heading, if other words follow them on their line."""
    count = sum(1 for _ in takewhile(attrgetter("heading_level"), line.runs))
    has_rest = count and any(len(run.text) > MAX_NOTE_MARK for run in line.runs[count:])
    return len(compose([Line(line.runs[:count], line.order)])[0]) if has_rest else 0


def _run_in_name(block: Block, line: Line) -> int:
    """LaTeX leaves just one em after a heading that runs in, however the line is justified."""
    for count, (name, text) in enumerate(pairwise(line.runs), 1):
        if block.bold or not (name.style.bold or name.style.mono):
            break
        em = max(run.size for run in line.runs)
        if not text.style.bold and abs((text.left - name.right) / em - 1) < QUAD_TOLERANCE:
            return len(compose([Line(line.runs[:count], line.order)])[0])
    return 0


def _list_label(text: str, line: Line) -> str:
    if _NEGATIVE.fullmatch(text):
        return ""
    # "B. Stone" in a form's field is a name.
    has_no_number = line.runs[0].added or _TELEPHONE.match(text)
    if found := BULLET.match(text) or (None if has_no_number else NUMBERED.match(text)):
        return found[0]
    if text[1:2] != " ":
        return ""
    if text[0] == "o":  # Word's second bullet
        return text[:2] * is_labelled(line)
    is_dingbat = "wingdings" in line.runs[0].style.font.lower()
    is_bullet = is_dingbat or is_labelled(line) or text[2:4].istitle()
    return text[:2] * (text[0] == "\ufffd" and is_bullet)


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
        middle, reach = (top + bottom) / 2, 2 * block.size
        above, below = [], []
        block.centred = False
        for x0, y0, x1, y1 in boxes:
            if x0 < right and x1 > left:
                if y1 < middle:
                    above.append(y1)
                elif y0 > middle:
                    below.append(y0)
                if left - x0 > reach and abs(x0 + x1 - left - right) < reach:
                    block.centred = True
        block.space_above = top - max(above, default=0)
        block.space_below = min(below, default=content.height) - bottom


def mark_underlined(blocks: Sequence[Block], rules: Rules) -> None:
    """Single lines with a rule of their own length at their foot."""
    for block in blocks:
        if rules.across and block.lines == 1 and block.kind in ("text", "list_item"):
            left, top, right, bottom = block.box
            block.underlined = any(
                abs(rule.top - bottom) < 0.3 * block.size
                and abs(rule.left - left) + abs(rule.right - right) < block.size
                for rule in rules.within(Box(left, top, right, bottom)).across
            )


def mark_footnotes(blocks: Sequence[Block], rules: Rules, height: float, body_size: float) -> None:
    """Small text with nothing but more of it below, after a label or under a short rule.

    With a raised label and a rule it need not be small.
    """
    body = [b for b in blocks if b.kind not in ("header", "footer", "aside", "comment")]
    small = [
        block
        for block in body
        if block.kind in ("text", "list_item")
        and (block.size < FOOTNOTE_SIZE * body_size or _has_raised_label(block))
        and block.box.bottom > height / 2
    ]
    notes: list[Block] = []
    for block in sorted(small, key=lambda block: block.box.top):
        if not _is_at_foot(block, body, body_size):
            continue
        follows = any(note.box.overlaps_horizontally(block.box) for note in notes)
        is_starred = block.label.strip() == "*"
        has_label = (block.kind == "text" or is_starred) and _NOTE_LABEL.match(_label_end(block))
        is_small = block.size < FOOTNOTE_SIZE * body_size
        if follows or (is_small and has_label) or _is_under_short_rule(block, body, rules):
            block.kind = "footnote"
            notes.append(block)


def _has_raised_label(block: Block) -> bool:
    return bool(block.marks) and block.marks[0]["style"] == "sup" and not block.marks[0]["start"]


def _label_end(block: Block) -> str:
    """Its text, up to the end of a raised label: a year may follow that with no space."""
    return block.text[: block.marks[0]["end"]] if _has_raised_label(block) else block.text


def _is_at_foot(block: Block, body: Sequence[Block], body_size: float) -> bool:
    return not any(
        (other.size >= FOOTNOTE_SIZE * body_size and not _has_raised_label(other))
        or other.kind in ("table", "figure")
        for other in body
        if other.box.top > block.box.top and other.box.overlaps_horizontally(block.box)
    )


def _is_under_short_rule(block: Block, body: Sequence[Block], rules: Rules) -> bool:
    return any(
        0 < block.box.top - rule.top < 2 * block.size
        and abs(rule.left - block.box.left) < 4 * block.size
        and rule.width < LONGEST_FOOTNOTE_RULE
        and not any(rule.touches(side, 1) for side in rules.down)  # as that of a box does
        and _parts_notes_from_text(rule, body)
        for rule in rules.across
    )


def _parts_notes_from_text(rule: Box, body: Sequence[Block]) -> bool:
    """It starts where text above it does, and is no underline and no blank to sign on."""
    above = [b for b in body if b.box.top < rule.top and b.box.overlaps_horizontally(rule)]
    is_written_on = any(rule.top - b.box.bottom < UNDERLINE * b.size for b in above)
    return not is_written_on and any(abs(b.box.left - rule.left) < 3 * b.size for b in above)
