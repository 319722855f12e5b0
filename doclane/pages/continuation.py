"""Join the paragraphs and tables that a column or a page broke."""

from collections.abc import Iterator, Sequence

from doclane.pages.patterns import ends_sentence
from doclane.pages.result import Block, PageResult
from doclane.pages.stacks import same_size
from doclane.pages.tables.continuation import add_rows, extend_table, is_continuation_note
from doclane.pages.whole import Whole

TOP_OF_PAGE = 0.16

_FLOATS = frozenset(
    {"figure", "caption", "table", "footnote", "comment", "aside", "header", "footer"}
)
_MARGINAL = frozenset({"footnote", "comment", "aside", "header", "footer"})


def join_blocks(pages: Sequence[PageResult], hidden: set[int]) -> Iterator[Whole]:
    wholes: list[Whole] = []
    paragraph: Whole | None = None
    table: Whole | None = None
    interrupted = False
    for page in pages:
        for block in page.blocks:
            if (
                block.kind == "text"
                and paragraph
                and _text_goes_on(paragraph, page, block, interrupted)
            ):
                paragraph.parts.append((page, block))
                table, interrupted = None, False
                continue
            if block.grid and table and extend_table(table, page, block, block.grid):
                continue
            whole = Whole([(page, block)], id(block) in hidden)
            wholes.append(whole)
            if block.grid:
                add_rows(table := whole, page, block.grid.cells)
            elif not (whole.hidden or block.kind in _MARGINAL or is_continuation_note(block)):
                table = None
            if block.kind in ("text", "list_item"):
                if paragraph and _is_passed_over(paragraph, page, block, interrupted):
                    interrupted = True
                else:
                    paragraph, interrupted = whole, False
            elif block.kind in _FLOATS:
                interrupted = True
            else:
                paragraph = None
    return iter(wholes)


def _is_passed_over(paragraph: Whole, page: PageResult, block: Block, interrupted: bool) -> bool:
    """A figure's note or a dateline may stand between the halves of a sentence."""
    last_page, last = paragraph.parts[-1]
    if not last.full or last.lines < 2 or ends_sentence(last.text) or block.kind != "text":
        return False
    if block.size < 0.95 * last.size:
        return interrupted or _has_moved(last_page, last, page, block)
    return block.lines == 1 and not block.full and block.box.bottom < TOP_OF_PAGE * page.height


def _has_moved(last_page: PageResult, last: Block, page: PageResult, block: Block) -> bool:
    """Whether the block is on another page, or higher up in another column."""
    beside = (
        block.box.left > last.box.right - last.size or block.box.right < last.box.left + last.size
    )
    return page is not last_page or (beside and block.box.top < last.box.top + last.size)


def _text_goes_on(paragraph: Whole, page: PageResult, block: Block, interrupted: bool) -> bool:
    last_page, last = paragraph.parts[-1]
    if page.page.number - last_page.page.number > 1:
        return False
    if not same_size(last.size, block.size, block.font) or last.bold != block.bold:
        return False
    moved = _has_moved(last_page, last, page, block)
    if ends_sentence(last.text) or not (moved or interrupted):
        return False
    if block.text[0].islower():
        return last.full or last.lines > 1 or len(last.text) > 40
    widths = last.box.width, block.box.width
    fits = widths[1] < 1.25 * widths[0] and (block.lines == 1 or widths[1] > 0.8 * widths[0])
    is_prose = last.lines > 1 or block.lines > 1
    return moved and last.full and not block.indented and fits and is_prose
