"""Find the title. Authors, dates and the other lines of a cover are large, but not headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile, zip_longest

from doclane.outline.contents import key_of
from doclane.outline.levels import APART
from doclane.outline.numbering import number_of
from doclane.pages.headings.looks import Body
from doclane.pages.patterns import length_in_letters
from doclane.pages.result import Block, PageResult
from doclane.pages.stacks import same_size

TITLE_SIZE = 1.12  # times the body's, at least
MAX_LETTERS = 160  # of a block that is not yet the document's text
MAX_ADDRESS = 250  # characters
COVER_PAGES = 2  # a thesis has one in each language
FRONT_PAGES = 10
MIN_COVER_HEADINGS = 3
MASTHEAD_BLOCKS = 8

_ABSTRACT = re.compile(r"(?i)abstract\b|摘\s*要")
_PERSON = r"(?:[A-ZÀ-Þ][^\W\d]*+[.'’-]?+ ?+){2,5}+[\d*∗†‡]*+"
_PEOPLE = re.compile(rf"{_PERSON}(?:[\d, ]*+(?:and |& )?+{_PERSON})*+")
_DATE = re.compile(
    r"(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z.]{0,6} (?:\d\d?, )?\d{4}"
    r"|.{4,7}年.{1,4}月(?:.{1,5}日)?"
)
_REFERENCE = re.compile(r"\w{1,12}[〔\[［] ?\d{4} ?[〕\]］] ?\d+ ?号")
_INITIAL = re.compile(r"\b[A-Z]\. ?[A-Z]")
_WORKPLACE = re.compile(r"\w@\w|Universi|Institut|Department|Dept\.|Laborator|College|School of")


def find_title(pages: Sequence[PageResult], body: Body) -> Block | None:
    """The one largest heading, if it opens the document, or the one that a cover shares."""
    headings = [block for page in pages for block in page.blocks if block.kind == "heading"]
    if not headings or pages[0].page.number != 1:
        return None
    if repeated := _repeated_after_cover(pages, body):
        return repeated
    if subject := _subject_of_notice(pages[0]):
        return subject
    largest = max(headings, key=lambda block: block.size)
    rivals = [block for block in headings if block is not largest and _rivals(block, largest)]
    opening = [block for block in pages[0].blocks if block.kind == "heading"][:3]
    is_plain = not number_of(largest.text) and largest.size > TITLE_SIZE * body.size
    return largest if any(largest is b for b in opening) and is_plain and not rivals else None


def _subject_of_notice(page: PageResult) -> Block | None:
    """The issuer's name is larger in a Chinese notice. The title stands under the reference."""
    after = dropwhile(lambda block: not _REFERENCE.match(block.text), page.blocks[:MASTHEAD_BLOCKS])
    return next((b for b in after if b.kind == "heading" and b.centred and "关于" in b.text), None)


def _repeated_after_cover(pages: Sequence[PageResult], body: Body) -> Block | None:
    """The first page of text may name the document again, in type as large as its cover's."""
    later = (block for page in pages[1:FRONT_PAGES] for block in page.blocks)
    counts = Counter(key_of(block.text) for block in later if block.kind == "heading")
    cover = [block for block in pages[0].blocks if block.kind == "heading"]
    if not cover or any(_is_prose(block) and block.lines > 2 for block in pages[0].blocks):
        return None
    least = max(TITLE_SIZE * body.size, 0.7 * max(block.size for block in cover))
    large = (block for block in cover if block.size > least and not number_of(block.text))
    return next((block for block in large if counts[key_of(block.text)] == 1), None)


def _rivals(block: Block, largest: Block) -> bool:
    is_as_strong = block.centred >= largest.centred and (block.bold or not largest.bold)
    return is_as_strong and same_size(block.size, largest.size, block.font)


def unmark_front_matter(pages: Sequence[PageResult], title: Block | None) -> None:
    blocks = [*_letterhead(pages[0], title), *_byline(pages[0], title)] if title else []
    blocks += [block for block in _authors(pages[0]) if block is not title] if pages else []
    blocks += _on_covers(pages, title) if len(pages) > 2 * COVER_PAGES else []
    for block in blocks:
        is_stated = (
            block.level or block.engine or number_of(block.text) or APART.fullmatch(block.text)
        )
        if block.kind == "heading" and not is_stated:
            block.kind = "text"


def _on_covers(pages: Sequence[PageResult], title: Block | None) -> list[Block]:
    """But for those in a type that the headings of later pages have too."""
    covers = [page for page in pages[: 2 * COVER_PAGES] if page.blocks][:COVER_PAGES]
    lines = [block for page in covers for block in _cover_lines(page) if block is not title]
    later = pages[2 * COVER_PAGES :] if lines else []
    types = {_type_of(b) for page in later for b in page.blocks if b.kind == "heading"}
    return [line for line in lines if line.centred or _type_of(line) not in types]


def _authors(page: PageResult) -> Iterator[Block]:
    """Who wrote the document and when, as the lines over its first text say."""
    front = list(takewhile(lambda b: b.kind != "text" or not _is_prose(b), page.blocks))
    largest = max((block.size for block in page.blocks if block.kind == "heading"), default=0)
    for block, following in zip_longest(front, front[1:]) if page.page.number == 1 else ():
        if block.kind == "heading" and block.size < largest and _is_credit(block, following):
            yield block


def _is_credit(block: Block, following: Block | None) -> bool:
    """Names with an initial or a place of work, or a date in the middle of the page."""
    if _DATE.fullmatch(block.text):
        return block.centred
    if not _PEOPLE.fullmatch(block.text):
        return False
    address = following.text if following and len(following.text) < MAX_ADDRESS else ""
    return bool(_INITIAL.search(block.text) or _WORKPLACE.search(address))


def _type_of(block: Block) -> tuple[int, bool, str, int]:
    return round(block.size), block.bold, block.font, round(block.box.left)


def _letterhead(page: PageResult, title: Block) -> list[Block]:
    """What stands over the title, if none of it is text that a heading could head."""
    before = list(takewhile(lambda block: block is not title, page.blocks))
    return (
        before if all(_may_be_byline(b) or b.kind in ("header", "figure") for b in before) else []
    )


def _byline(page: PageResult, title: Block) -> list[Block]:
    """What stands between the title and the abstract, or off the margin before the first text."""
    after = list(dropwhile(lambda block: block is not title, page.blocks))[1:]
    front = list(takewhile(lambda block: not _ABSTRACT.match(block.text), after))
    if len(front) < len(after) and not any(b.kind == "text" and _is_prose(b) for b in front):
        return front
    front = list(takewhile(_may_be_byline, after))
    if len(front) < len(after) and after[len(front)].kind != "heading":
        front = front[:-1]  # it heads that text
    edge = 0 if title.centred else title.box.left
    margin = min((block.box.left for block in after if block.lines > 2), default=edge)
    return [block for block in front if block.box.left > margin + 2 * block.size]


def _may_be_byline(block: Block) -> bool:
    is_plain = not block.level and not number_of(block.text)
    is_short = length_in_letters(block.text) < MAX_LETTERS and not _is_prose(block)
    return block.kind in ("text", "heading", "code", "footer") and is_plain and is_short


def _is_prose(block: Block) -> bool:
    return block.text.endswith("。") or (block.text.endswith(".") and block.text.count(" ") > 8)


def _cover_lines(page: PageResult) -> list[Block]:
    headings = [block for block in page.blocks if block.kind == "heading"]
    has_text = any(b.kind in ("list_item", "contents") or _is_prose(b) for b in page.blocks)
    is_slide = page.width > page.height
    is_early = page.page.number < 2 * COVER_PAGES
    if has_text or is_slide or not is_early or len(headings) < MIN_COVER_HEADINGS:
        return []
    largest = max(block.size for block in headings)
    return [block for block in headings if block.size < largest or page.page.number > 1]
