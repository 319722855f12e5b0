"""Join a heading that came in pieces, and cut one from the paragraph that it runs into."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from doclane.document.box import Box
from doclane.outline.numbering import number_of, without_number
from doclane.outline.siblings import is_sentence
from doclane.pages.patterns import length_in_letters
from doclane.pages.result import Block, PageResult
from doclane.pages.text import concatenate, shifted

LARGE_TYPE = 15  # points; its lines are broken by hand
MAX_NAME_LETTERS = 80
LABEL_GAP = 4  # ems between "Chapter 7" and the name under it
ABSTRACT_PAGES = 2

_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT|摘\s*要)(?:\s*([.:：—–]|- )|\s(?![a-z]))")
_STATUS = re.compile(r"[（(]\s*(?:(?:规范|资料)性(?:附录)?|(?:norm|inform)ative)\s*[）)]")
_BARE_NUMBER = re.compile(r"(?:\d{1,2}|[IVX]{1,5})\.?|\d{1,2}(?:\.\d{1,2})+")
_RUN_IN = re.compile(r"[^，,；;。：:]{2,}?(?:[。：]|[.:] )(?=\S)")


def join_parts(page: PageResult) -> None:
    """A chapter's number may stand over its name, and the lines of a title may stand far apart."""
    _join_appendices(page)
    joined = set()
    for upper, lower in pairwise(page.blocks):
        if lower.kind != "heading":
            continue
        gap = (lower.box.top - upper.box.bottom) / max(lower.size, 1)
        if is_label(upper) and -0.5 < gap < LABEL_GAP:
            upper.kind = "heading"
        elif _is_its_number(upper, lower) or _is_its_start(upper, lower):
            _prepend(upper, lower)
            joined.add(id(upper))
    if joined:
        page.blocks = [block for block in page.blocks if id(block) not in joined]


def _join_appendices(page: PageResult) -> None:
    """Standards head one with three lines: 附录A, （规范性）, and its name."""
    joined: set[int] = set()
    for label, status, name in zip(page.blocks, page.blocks[1:], page.blocks[2:], strict=False):
        if not (_STATUS.fullmatch(status.text) and is_label(label)):
            continue
        if name.kind in ("text", "heading") and _is_name(name.text):
            _prepend(status, name)
            _prepend(label, name)
            name.kind, name.level = "heading", label.level or name.level
            joined |= {id(label), id(status)}
    if joined:
        page.blocks = [block for block in page.blocks if id(block) not in joined]


def _prepend(upper: Block, lower: Block) -> None:
    lower.text, lower.marks = concatenate(upper.text, upper.marks, lower.text, lower.marks)
    lower.box = Box.around([upper.box, lower.box])
    lower.bbox = Box.around([upper.bbox, lower.bbox])


def is_label(block: Block) -> bool:
    """Whether it says no more than "Chapter 7" does."""
    number = number_of(block.text) if block.kind in ("text", "heading") else None
    return number is not None and number.is_division and number.end == len(block.text)


def _is_its_number(number: Block, name: Block) -> bool:
    if number.kind not in ("text", "heading", "list_item") or number_of(name.text):
        return False
    if is_label(number):
        return abs(name.box.bottom - number.box.bottom) < name.size / 2
    is_near = name.box.top - number.box.bottom < 2 * number.size
    return is_near and number.size > 0.95 * name.size and bool(_BARE_NUMBER.fullmatch(number.text))


def _is_its_start(upper: Block, lower: Block) -> bool:
    shift = (upper.box.left + upper.box.right - lower.box.left - lower.box.right) / 2
    return (
        upper.kind == "heading"
        and bool(upper.font)
        and (upper.size, upper.bold, upper.level) == (lower.size, lower.bold, lower.level)
        and upper.size > LARGE_TYPE
        and not number_of(lower.text)
        and 0 < lower.box.top - upper.box.bottom < 0.9 * upper.size
        and abs(shift) < upper.size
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


def split_subsections(placed: Sequence[tuple[PageResult, Block]]) -> None:
    """Mathematics journals run "2.1. Notation." into its paragraph, with only the name in bold."""
    section: tuple[int, ...] = ()
    for page, block in placed:
        if not (number := number_of(block.text)):
            continue
        if block.kind == "heading":
            section = number.path[:1]
        elif len(number.path) > 1 and number.path[:1] == section and not block.grid:
            end = _bold_name_end(block, number.end)
            if end and _is_name(block.text[number.end : end]):
                split_heading(page, block, end)


def split_run_ins(placed: Sequence[tuple[PageResult, Block]]) -> None:
    """The lowest headings of LaTeX. One alone may be set so by chance.

    With a full stop or a colon, a name reads as the start of its paragraph, and stays there.
    """
    found = [
        (page, block)
        for page, block in placed
        if block.run_in and block.kind == "text" and _is_name(block.text[: block.run_in])
        if block.text[block.run_in - 1] not in ".:"
    ]
    for page, block in found if len(found) > 1 else ():
        split_heading(page, block, block.run_in)


def _bold_name_end(block: Block, start: int) -> int:
    """After a light number: where a bold name ends, with its full stop or question mark; or 0."""
    end = start
    for mark in sorted(block.marks, key=lambda mark: mark["start"]):
        if mark["style"] in ("bold", "math") and mark["start"] >= start:
            if block.text[end : mark["start"]].strip():
                break
            end = mark["end"]
            end += block.text[end : end + 1] == "."
            if block.text[end - 1] in ".?":
                return end if opens_in_bold(block) else 0
    return 0


def heading_end(page: PageResult, block: Block) -> int:
    """How much of a numbered block can be a heading: all, its opening words, or none."""
    text = block.text
    start = len(text) - len(without_number(text))
    ends = [len(text)] if block.lines == 1 and not is_sentence(text) else []
    ends += [m["end"] for m in block.marks if m["style"] == "bold" and m["start"] <= start]
    if block.lines > 1 and _is_cut_short(page, block):
        ends.append(block.opening)
    if run_in := _RUN_IN.match(text, start):
        ends.append(run_in.end())
    names = ((end, text[start:end].strip()) for end in ends)
    return next((end for end, name in names if _is_name(name)), 0)


def _is_name(text: str) -> bool:
    is_short = length_in_letters(text) <= MAX_NAME_LETTERS
    return is_short and sum(map(str.isalpha, text)) > 1 and not is_sentence(text)


def _is_cut_short(page: PageResult, block: Block) -> bool:
    """Whether its first line ends well before the edge of the column."""
    edge = max(other.box.right for other in page.blocks if other.box.touches(block.box, 60))
    width = length_in_letters(block.text[: block.opening]) * block.size / 2
    return block.box.left + width < edge - 4 * block.size


def split_heading(page: PageResult, block: Block, end: int) -> None:
    """The block becomes the heading, and the text after `end` a paragraph of its own."""
    text, block.kind = block.text, "heading"
    if not (rest := text[end:].lstrip()):
        return
    paragraph = replace(block, kind="text", text=rest, label="", level=None, run_in=0)
    paragraph.marks = shifted(block.marks, len(rest) - len(text))
    block.text = text[:end].rstrip()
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
