"""Join a heading that came in pieces, and cut one from the paragraph that it runs into."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.document.metadata import MarkStyle
from doclane.outline.entries import Entry
from doclane.outline.numbering import LETTERED, number_of, without_number
from doclane.outline.siblings import is_sentence
from doclane.pages.headings.certain import MAX_LETTERS
from doclane.pages.headings.looks import Body
from doclane.pages.patterns import WIDE, length_in_letters
from doclane.pages.result import Block, PageResult
from doclane.pages.text import concatenate, shifted

LARGE_TYPE = 15  # points; its lines are broken by hand
LARGER = 1.15  # times the body's size
MAX_NAME_LETTERS = 80
MAX_PLAIN_RUN_IN = 48  # bytes, of which a Chinese character has three; more is a sentence
MAX_LABEL = 24  # characters
TIGHT = 0.3  # ems between the boxes of two lines with no space between them
LABEL_GAP = 4  # ems between "Chapter 7" and the name under it
ABSTRACT_PAGES = 2

_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT|摘\s*要)(?:\s*([.:：—–]|- )|\s(?![a-z]))")
_STATUS = re.compile(r"[（(]\s*(?:(?:规范|资料)性(?:附录)?|(?:norm|inform)ative)\s*[）)]")
_BARE_NUMBER = re.compile(r"(?:\d{1,2}|[IVX]{1,5})\.?|\d{1,2}(?:\.\d{1,2})+")
_DIVISION = re.compile(r"(?i)chapter|appendix|part")
_COUNT = re.compile(
    r"(?i)one|t(?:wo|hree|en|welve)|f(?:our|ive)|six|seven|eight|nine|eleven|\w+teen"
)
_UNFINISHED = re.compile(r"(?i)(?:[:,，：、&（(–—-]|\b(?:and|or|of|for|the|an?|in|on|to|with))$")
_RUN_IN = re.compile(r"[^，,；;。：:]{2,}?(?:[。：]|[.:] )(?=\S)")


def join_parts(page: PageResult, body: Body) -> None:
    """A chapter's number may stand over its name, and the lines of a title may stand far apart."""
    joined = set()
    for upper, lower in pairwise(page.blocks):
        is_appendix = _is_appendix_start(upper, lower)
        if not is_appendix and "heading" not in (upper.kind, lower.kind):
            continue
        gap = (lower.box.top - upper.box.bottom) / max(lower.size, 1)
        if (
            not is_appendix
            and lower.kind == "heading"
            and is_label(upper)
            and -0.5 < gap < LABEL_GAP
        ):
            upper.kind = "heading"
        elif is_appendix or _is_its_number(upper, lower) or _is_its_start(page, upper, lower, body):
            _prepend(upper, lower)
            lower.kind, lower.level = "heading", lower.level or upper.level
            joined.add(id(upper))
    if joined:
        page.blocks = [block for block in page.blocks if id(block) not in joined]


def _is_appendix_start(upper: Block, lower: Block) -> bool:
    """Standards head one with three lines: 附录A, （规范性）, and its name."""
    if len(upper.text) > 2 * MAX_LABEL or not {upper.kind, lower.kind} <= {"text", "heading"}:
        return False
    if _STATUS.fullmatch(lower.text):
        return is_label(upper)
    status = _STATUS.search(upper.text)
    return bool(
        status and without_number(upper.text) == status[0] != upper.text and is_name(lower.text)
    )


def _prepend(upper: Block, lower: Block) -> None:
    lower.text, lower.marks = concatenate(upper.text, upper.marks, lower.text, lower.marks)
    lower.box = Box.around([upper.box, lower.box])
    lower.bbox = Box.around([upper.bbox, lower.bbox])


def is_label(block: Block) -> bool:
    """Whether it says no more than "Chapter 7" does."""
    number = number_of(block.text) if block.kind in ("text", "heading") else None
    return number is not None and number.is_division and number.end == len(block.text)


def _is_its_number(number: Block, name: Block) -> bool:
    if name.kind != "heading" or len(number.text) > MAX_LABEL or number_of(name.text):
        return False
    if _DIVISION.fullmatch(number.text):  # "CHAPTER" over "ONE"
        return bool(_COUNT.fullmatch(name.text))
    if number.kind not in ("text", "heading", "list_item"):
        return False
    if is_label(number):
        return abs(name.box.bottom - number.box.bottom) < name.size / 2
    is_near = name.box.top - number.box.bottom < 2 * number.size
    return is_near and number.size > 0.95 * name.size and bool(_BARE_NUMBER.fullmatch(number.text))


def _is_its_start(page: PageResult, upper: Block, lower: Block, body: Body) -> bool:
    if not _is_next_line(upper, lower) or number_of(lower.text):
        return False
    is_centred = abs(upper.box.centre[0] - lower.box.centre[0]) < upper.size / 2
    is_aligned = is_centred or -1 < (lower.box.left - upper.box.left) / upper.size < 6
    goes_on = _UNFINISHED.search(upper.text) or lower.text[0] in "(（" or lower.text[0].islower()
    are_tight = is_aligned and _are_tight_peers(upper, lower)
    if are_tight and (goes_on or _is_set_as_one(upper, lower) or _has_no_room(page, upper, lower)):
        return True
    if upper.kind != "heading":
        return False
    is_peer = lower.kind == "heading" and upper.level == lower.level
    if is_peer and is_centred and upper.size > LARGE_TYPE:
        return True
    if not _may_end_title(upper, lower, body):
        return False
    return is_aligned if goes_on else is_centred and lower.kind == "text"


def _may_end_title(upper: Block, lower: Block, body: Body) -> bool:
    return not lower.level and upper.size >= LARGER * body.size and not is_sentence(lower.text)


def _is_set_as_one(upper: Block, lower: Block) -> bool:
    """The second line hangs under a numbered name, or is centred and its case tells nothing."""
    if lower.box.left > upper.box.left + upper.size and number_of(upper.text):
        return True
    is_centred = upper.centred and abs(upper.box.centre[0] - lower.box.centre[0]) < upper.size / 2
    return is_centred and lower.text == lower.text.upper()


def _are_tight_peers(upper: Block, lower: Block) -> bool:
    """A heading, with no space between it and another or a few bold words over it."""
    is_peer = upper.kind == "heading" or (upper.kind == "text" and upper.bold and upper.lines == 1)
    is_tight = upper.full or lower.box.top - upper.box.bottom < TIGHT * upper.size
    return is_peer and is_tight and lower.kind == "heading" and upper.level == lower.level


def _has_no_room(page: PageResult, upper: Block, lower: Block) -> bool:
    """For the lower line's first word, before the text beside the two or the edge of the column."""
    box = Box.around([upper.box, lower.box])
    boxes = [block.box for block in page.blocks]
    beside = [
        x.left for x in boxes if x.left > box.right and x.top < box.bottom and x.bottom > box.top
    ]
    edge = min(beside, default=max(x.right for x in boxes if x.overlaps_horizontally(box)))
    word = 1 if WIDE.match(lower.text) else len(lower.text.split()[0])
    return edge - upper.box.right < (0.6 * word + 2) * upper.size


def _is_next_line(upper: Block, lower: Block) -> bool:
    """Right under it, in the same type. OCR's guesses of the type are too rough to tell."""
    return (
        lower.kind in ("text", "heading")
        and bool(upper.font)
        and (upper.size, upper.bold, upper.italic) == (lower.size, lower.bold, lower.italic)
        and len(upper.text) + len(lower.text) < MAX_LETTERS
        and -TIGHT < (lower.box.top - upper.box.bottom) / upper.size < 0.9
    )


def opens_in_bold(block: Block) -> bool:
    start = len(block.text) - len(without_number(block.text))
    return any(m["style"] == "bold" and m["start"] <= start < m["end"] for m in block.marks)


def split_abstract(pages: Sequence[PageResult]) -> None:
    """Many journals run the word "Abstract" into its text."""
    for page in pages[:ABSTRACT_PAGES]:
        for block in page.blocks:
            found = _ABSTRACT.match(block.text) if block.kind == "text" else None
            if found and block.lines > 1 and (found[1] or opens_in_bold(block)):
                split_heading(page, block, found.end())
                block.text = block.text.rstrip("—–- ")
                _clip_marks(block)
                return


def split_subsections(placed: Sequence[tuple[PageResult, Block]], entries: Sequence[Entry]) -> None:
    """Mathematics journals run "2.1. Notation." into its paragraph, with only the name in bold,
    and "2.1.1. Sets." with the name in italics."""
    section = 0
    for (page, block), entry in zip(placed, entries, strict=True):
        if not (number := entry.number):
            continue
        if block.kind == "heading":
            section = number.path[0] % LETTERED
        elif len(number.path) > 1 and number.path[0] % LETTERED == section:
            end = _name_end(block, number.end, "bold")
            end = end or (len(number.path) > 2 and _name_end(block, number.end, "italic"))
            if end and is_name(block.text[number.end : end]):
                split_heading(page, block, end)


def split_run_ins(placed: Sequence[tuple[PageResult, Block]]) -> None:
    """The lowest headings of LaTeX. One alone, with no space over it, may be set so by chance.

    With a full stop or a colon, a name reads as the start of its paragraph, and stays there.
    """
    found = [
        (page, block)
        for page, block in placed
        if block.run_in and block.kind == "text" and is_name(block.text[: block.run_in])
        if block.text[block.run_in - 1] not in ".:"
    ]
    for page, block in found:
        if len(found) > 1 or _is_set_off(page, block):
            split_heading(page, block, block.run_in)


def _is_set_off(page: PageResult, block: Block) -> bool:
    over = [b.box.bottom for b in page.blocks if b.box.overlaps_horizontally(block.box)]
    bottom = max((y for y in over if y < block.box.top + block.size / 2), default=0)
    return block.box.top - bottom > block.size


def _name_end(block: Block, start: int, style: MarkStyle) -> int:
    """After a light number: where a name in that style ends, with its stop; or 0."""
    end, is_styled = start, False
    for mark in sorted(block.marks, key=lambda mark: mark["start"]):
        if mark["style"] in (style, "math") and mark["start"] >= start:
            if block.text[end : mark["start"]].strip():
                break
            is_styled = is_styled or mark["style"] == style
            end = mark["end"]
            end += block.text[end : end + 1] == "."
            if block.text[end - 1] in ".?":
                return end if is_styled else 0
    return 0


def heading_end(page: PageResult, block: Block) -> int:
    """How much of a numbered block can be a heading: all, its opening words, or none."""
    text = block.text
    start = len(text) - len(without_number(text))
    ends = [len(text)] if block.lines == 1 and not is_sentence(text) else []
    ends += [m["end"] for m in block.marks if m["style"] == "bold" and m["start"] <= start]
    if block.lines > 1 and _is_cut_short(page, block):
        ends.append(block.opening)
    if (run_in := _RUN_IN.match(text, start)) and len(run_in[0].encode()) <= MAX_PLAIN_RUN_IN:
        ends.append(run_in.end())
    names = ((end, text[start:end].strip()) for end in ends)
    return next((end for end, name in names if is_name(name)), 0)


def is_name(text: str) -> bool:
    is_short = length_in_letters(text) <= MAX_NAME_LETTERS
    return is_short and sum(map(str.isalpha, text)) > 1 and not is_sentence(text)


def _is_cut_short(page: PageResult, block: Block) -> bool:
    """Whether its first line ends well before the edge of the column."""
    column = (other.box for other in page.blocks if other.box.overlaps_horizontally(block.box))
    edge = max((box.right for box in column if box.touches(block.box, 60)), default=0)
    width = (max(block.indent, 0) + length_in_letters(block.text[: block.opening]) / 2) * block.size
    return block.box.left + width < edge - 4 * block.size


def split_heading(page: PageResult, block: Block, end: int) -> None:
    """The block becomes the heading, and the text after `end` a paragraph of its own."""
    text, block.kind = block.text, "heading"
    if not (rest := text[end:].lstrip()):
        return
    paragraph = replace(block, kind="text", text=rest, label="", level=None, run_in=0)
    paragraph.marks = shifted(block.marks, len(rest) - len(text))
    block.text, block.lines = text[:end].rstrip(), 1 + (0 < block.opening < end)
    _clip_marks(block)
    block.bold = any(m["style"] == "bold" and m["end"] == len(block.text) for m in block.marks)
    if block.box.rounded(2) == block.bbox:  # the page is not turned
        first_line = min(block.box.top + 1.2 * block.size, block.box.bottom)
        block.bbox = block.box = block.bbox._replace(bottom=round(first_line, 2))
    place = next(index for index, other in enumerate(page.blocks) if other is block)
    page.blocks.insert(place + 1, paragraph)


def _clip_marks(block: Block) -> None:
    end = len(block.text)
    block.marks = [{**m, "end": min(m["end"], end)} for m in block.marks if m["start"] < end]
