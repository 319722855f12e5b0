"""Tell a heading from other text by its type, and by what stands round it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from doclane.pages.numbering import (
    DECIMAL_SCHEMES,
    HAN_SCHEMES,
    UNNUMBERED,
    scheme_of,
    without_number,
)
from doclane.pages.patterns import SOURCE_NOTE, WIDE, ends_sentence, length_in_letters
from doclane.pages.result import Block, PageResult
from doclane.pages.stacks import same_size

LARGER = 1.12  # times the body's size
ESTIMATED_LARGER = 1.25
DISPLAY = 1.35
MAX_LETTERS = 160
MAX_PLAIN_LETTERS = 90  # of a heading in the body's size
MAX_FAINT_LETTERS = 60  # of one that is neither bold nor large
SMALL_CAPITALS = 0.78  # times the size of the text; capitals look as large as that
TABLE_WEIGHT = 0.15  # of a letter in a table, when the body's looks are counted

_NOT_A_HEADING = re.compile(r"@|https?:|www\.|[,;，；。、]$")
_RELATION = re.compile("[=≤≥∈⊂⊆]")
_CHAPTER_LABEL = re.compile(r"(?i)(?:chapter|part|appendix|unit|module) (?:\d+|[ivx]+|[a-z])[.:]?")
_NOT_A_NAME = re.compile(r"[\d,:(\[“\"]|\b[A-Z]\.")


class Body(NamedTuple):
    """The looks of the document's running text."""

    size: float
    font: str
    bold: bool
    color: int


class _Place(NamedTuple):
    """The surroundings of a block that may be a heading."""

    before: Block | None
    following: Block | None
    edge: float  # on the right, of the column round it


def body_looks(pages: Sequence[PageResult]) -> Body:
    sizes: Counter[float] = Counter()
    looks: Counter[Body] = Counter()
    for page in pages:
        for block in page.blocks:
            if block.kind in ("text", "list_item", "contents", "table") and not block.engine:
                weight = _weight(block)
                size = round(block.size * 2) / 2
                sizes[size] += weight
                looks[Body(size, block.font, block.bold and not block.grid, block.color)] += weight
    if not sizes:
        return Body(10, "", False, 0)
    size = sizes.most_common(1)[0][0]
    return next(body for body, _ in looks.most_common() if body.size == size)


def _weight(block: Block) -> int:
    """A table counts for little, but on a slide it must outweigh the title."""
    if block.grid is None:
        return len(block.text)
    return sum(max(2, round(TABLE_WEIGHT * len(cell.text))) for cell in block.grid.cells)


def headings_by_looks(page: PageResult, body: Body) -> list[Block]:
    blocks = [block for block in page.blocks if block.kind not in ("header", "footer")]
    body = _page_body(page, body)
    found: list[Block] = []
    for index in reversed(range(len(blocks))):
        block = blocks[index]
        place = _place(blocks, index)
        following = place.following
        over_heading = following and (following.kind == "heading" or found[-1:] == [following])
        is_label = over_heading and block.kind == "text" and _CHAPTER_LABEL.fullmatch(block.text)
        if is_label or _is_heading(block, place, body):
            found.append(block)
    return found


def _place(blocks: Sequence[Block], index: int) -> _Place:
    left, _, right, _ = blocks[index].box
    near = blocks[max(index - 1, 0) : index + 3]
    return _Place(
        blocks[index - 1] if index else None,
        blocks[index + 1] if index + 1 < len(blocks) else None,
        max(
            (b.box.right for b in near if b.box.left < right and b.box.right > left), default=right
        ),
    )


def _page_body(page: PageResult, body: Body) -> Body:
    """A page of prose in larger type than the rest has a body of its own."""
    prose = [block for block in page.blocks if block.kind == "text" and block.lines > 3]
    if not prose:
        return body
    longest = max(prose, key=lambda block: len(block.text))
    if longest.size <= body.size or len(longest.text) < 200:
        return body
    return Body(longest.size, longest.font, longest.bold, longest.color)


def _is_heading(block: Block, place: _Place, body: Body) -> bool:
    if block.engine or block.kind not in ("text", "list_item") or block.lines > 4:
        return False
    text = block.text
    name = without_number(text) or text
    is_wording = sum(map(str.isalpha, name)) >= max(2, 0.4 * len(name))
    if length_in_letters(text) > MAX_LETTERS or not is_wording:
        return False
    if block.level:
        return True
    scheme = scheme_of(text)
    is_math = block.math or _RELATION.search(text)
    if (
        (block.label and scheme == UNNUMBERED)
        or (is_math and not (block.bold and scheme in DECIMAL_SCHEMES))
        or _NOT_A_HEADING.search(text)
        or SOURCE_NOTE.match(text)
    ):
        return False
    is_sentence = text[-1] in ".!" and text.count(" ") > 5
    if block.size >= (LARGER if block.font else ESTIMATED_LARGER) * body.size:
        if sum(mark["style"] == "sup" for mark in block.marks) > 1:  # authors, with their marks
            return False
        is_display = block.size > DISPLAY * body.size and block.lines <= 2
        return is_display or not (is_sentence or text[0].islower())
    if is_sentence or block.lines > 2 or text[0].islower():
        return False
    following = place.following
    if (
        following
        and _opens_paragraph(block, following)
        and _is_set_off(block, place.before)
        and (_is_bold_opening(block, following) or _is_faint_opening(block, following, body))
    ):
        return True
    is_long = length_in_letters(text) > MAX_PLAIN_LETTERS and scheme == UNNUMBERED
    if is_long or block.size < (0.88 if block.font else 0.8) * body.size:
        return False
    return _stands_out(block, place, scheme, body) and _heads(block, following)


def _opens_paragraph(block: Block, following: Block) -> bool:
    """Whether running text starts right under it, at its margin or round its middle."""
    left, _, right, bottom = block.box
    size = block.size
    is_flush = -size < following.box.left - left < 2 * size
    is_centred = abs(following.box.left + following.box.right - left - right) < size
    return (
        following.kind in ("text", "list_item")
        and (following.lines > 1 or len(following.text) > MAX_FAINT_LETTERS)
        and not (following.bold or following.italic or following.text[0].islower())
        and (ends_sentence(following.text) or following.lines > 2 or following.full)
        and -size < following.box.top - bottom < 2.5 * size
        and (is_flush or is_centred)
    )


def _is_set_off(block: Block, before: Block | None) -> bool:
    """Whether it cannot be the rest of what stands over it, or the legend of that."""
    if block.font and block.bold and before and before.kind == "figure":
        return True
    if not block.font or block.space_above < max(0.5 * block.size, block.space_below - 1):
        return False
    if before is None or before.box.bottom > block.box.bottom or before.kind == "code":
        return True
    if before.kind in ("figure", "table", "caption"):
        return block.space_above > block.space_below + 0.5 * block.size
    return ends_sentence(before.text) and before.text[-1] != ":"


def _is_bold_opening(block: Block, following: Block) -> bool:
    """It may be long or end in a full stop, and a sidebar has smaller text of its own."""
    if block.text[-1] == "." and following.box.right - block.box.right < 2 * block.size:
        return False  # it is run into its paragraph, and happens to fill a line
    least = SMALL_CAPITALS if block.text.isupper() else 0.88
    return block.bold and block.size >= least * following.size and not following.label


def _is_faint_opening(block: Block, following: Block, body: Body) -> bool:
    """Italics, a line under it or capitals are enough between one paragraph and the next."""
    text = block.text[len(block.label) :]
    if block.lines > 1 or len(text) > MAX_FAINT_LETTERS or text[-1] in '.:)”"':
        return False
    if not text[0].isupper() or any(mark["style"] == "link" for mark in block.marks):
        return False
    if block.label and following.label:
        return False
    if text.isupper() and not _NOT_A_NAME.search(text):
        return block.size >= SMALL_CAPITALS * body.size
    words = [word for word in text.split() if len(word) > 4]
    is_title_case = len(words) > 1 and all(word[0].isupper() for word in words)
    if is_title_case and not _NOT_A_NAME.search(text) and block.size >= 0.98 * body.size:
        return True
    return (block.italic or block.underlined) and block.size >= 0.88 * body.size


def _stands_out(block: Block, place: _Place, scheme: int, body: Body) -> bool:
    """For text of about the body's size."""
    text = block.text
    if block.bold and not body.bold:
        return text[-1] != "." or scheme != UNNUMBERED
    if text[-1] in ".:：":
        return False
    is_chinese = bool(WIDE.search(text))
    # A line with no neighbour of its size is as wide as its own column, so the text round it tells.
    is_full = block.full and place.edge - block.box.right < 4 * block.size
    set_off = block.space_above > 0.5 * block.size and block.space_above >= block.space_below - 1
    is_larger = bool(block.font) and block.size > 1.06 * body.size and not block.centred
    other_face = block.font != body.font or block.color != body.color or is_larger
    is_marked = is_larger or (block.color != body.color and block.font != body.font)
    if is_chinese and scheme in HAN_SCHEMES:
        return block.lines == 1 and len(text) < 32
    if scheme in DECIMAL_SCHEMES:
        bold_number = any(mark["style"] == "bold" and not mark["start"] for mark in block.marks)
        is_apart = block.space_above > 0.3 * block.size  # unlike the entries of a list
        if is_marked and set_off:
            return True
        return (
            block.lines == 1
            and not is_full
            and (set_off or (is_apart and (other_face or bold_number)))
        )
    if text.isupper() and not is_chinese and len(text) > 5:
        return set_off
    if scheme != UNNUMBERED:
        return (
            set_off
            and other_face
            and block.lines == 1
            and (block.italic or is_marked or not block.label)
        )
    differs = block.color != body.color or is_larger or not block.italic
    is_link = any(mark["style"] == "link" for mark in block.marks)
    return (
        set_off
        and other_face
        and differs
        and not is_link
        and block.lines == 1
        and not is_full
        and block.size >= 0.98 * body.size
    )


def _heads(block: Block, following: Block | None) -> bool:
    """Whether something follows that it could be the heading of."""
    if following is None:
        return block.bold and scheme_of(block.text) != UNNUMBERED
    is_as_wide = abs(following.box.right - block.box.right) < block.size and block.full
    if is_as_wide and following.text[:1].islower() and block.space_below < 0.5 * block.size:
        return False  # the first line of a paragraph, with a heading run into it
    if block.label and following.label and not following.bold and _is_next(block, following):
        return False  # a bold item in a list
    is_faint = not block.bold and scheme_of(block.text) == UNNUMBERED
    if is_faint and following.kind == "text" and length_in_letters(following.text) < 12:
        return False  # labels, one after another
    is_under = (
        following.box.top > block.box.top and following.box.left < block.box.right + 12 * block.size
    )
    if not is_under and scheme_of(block.text) == UNNUMBERED:
        return False  # the label of a chart, or a line at the foot of a column
    if following.kind == "contents" and not block.centred:
        return block.space_below > block.size
    beside = (
        following.kind != "figure"
        and abs(following.box.top - block.box.top) < block.size / 2
        and following.box.left - block.box.right < 12 * block.size
    )
    alike = (
        following.kind in ("text", "list_item")
        and (following.bold, following.font, following.color)
        == (block.bold, block.font, block.color)
        and same_size(following.size, block.size, block.font)
        and scheme_of(following.text) == scheme_of(block.text)
        and following.text.isupper() == block.text.isupper()
    )
    return not beside and not (alike and following.lines < 3)


def _is_next(item: Block, following: Block) -> bool:
    numbers = [re.sub(r"\D", "", block.label) for block in (item, following)]
    level = abs(item.box.left - following.box.left) < item.size
    return level and all(numbers) and int(numbers[0]) + 1 == int(numbers[1])
