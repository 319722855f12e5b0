"""Find the paragraphs that go on in another column, on another page or after a figure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.pages.line_pairs import ending_of, opening_of
from doclane.pages.patterns import MID_SENTENCE, SOURCE_NOTE, WIDE, ends_sentence
from doclane.pages.result import OUTSIDE_THE_TEXT, Block, PageResult
from doclane.pages.stacks import same_size
from doclane.pages.trees import Features, by_name, trees

TOP_OF_PAGE, FOOT_OF_PAGE = 0.16, 0.7  # of its height
PULL_QUOTE = 0.6  # of the width of the text
MAX_INSET = 30  # blocks
MAX_SHIFT = 8  # ems; more is another column

_FLOATS = OUTSIDE_THE_TEXT | {"figure", "caption", "table"}


class Seam(NamedTuple):
    """A block, and the text before it from which something other than a new line parts it."""

    last_page: PageResult
    last: Block
    page: PageResult
    block: Block
    between: tuple[Block, ...]

    @property
    def has_moved(self) -> bool:
        """Whether the block is on another page, or higher up in another column."""
        ended, box, size = self.last.box, self.block.box, self.last.size
        beside = box.left > ended.right - size or box.right < ended.left + size
        return self.page is not self.last_page or (beside and box.top < ended.top + size)


def find_beginnings(pages: Sequence[PageResult]) -> dict[int, Block]:
    """For the `id` of each block that continues a paragraph, the block that it goes on from."""
    seams = list(find_seams(pages))
    chances = trees("continuation").chances(describe_seams(seams)) if seams else ()
    continued: dict[int, Seam] = {}
    for seam, chance in zip(seams, chances, strict=True):
        if chance > 0.5 and not _joins_a_label(seam):
            continued.setdefault(id(seam.last), seam)
    taken = {id(seam.block) for seam in continued.values()}
    for seam in _interrupted(pages):
        rival = continued.get(id(seam.last))
        # What starts in mid-sentence has a better claim than an inset that starts with a capital.
        is_free = not rival or (rival.block.text[0].isupper() and seam.block.text[0].islower())
        if is_free and id(seam.block) not in taken:
            continued[id(seam.last)] = seam
    return {id(seam.block): seam.last for seam in continued.values()}


def _joins_a_label(seam: Seam) -> bool:
    """A line that stands by itself fills its column, and so seems to have run out of room."""
    last, block = seam.last, seam.block
    if block.bold and not last.bold and ends_sentence(last.text):
        return True
    if block.text[0].islower() or not last.text[-1].isascii():
        return False
    is_word = block.lines == 1 and " " not in block.text and not ends_sentence(block.text)
    if is_word or _is_pull_quote(block, last):
        return True
    is_open = ending_of(last.text) > ending_of("word") or WIDE.search(last.text + block.text[0])
    return last.lines == 1 and seam.page is seam.last_page and not is_open


def _is_pull_quote(block: Block, text: Block) -> bool:
    is_narrow = block.lines > 2 and block.box.width < PULL_QUOTE * text.box.width
    return is_narrow and block.font != text.font and block.text[0].isupper()


def _interrupted(pages: Sequence[PageResult]) -> Iterator[Seam]:
    """Sentences that break off and go on after an inset, with its title, labels and source."""
    placed = [(page, block) for page in pages for block in page.blocks]
    for index, (page, block) in enumerate(placed):
        if block.kind != "text" or not (MID_SENTENCE.match(block.text) or WIDE.match(block.text)):
            continue
        before = placed[max(index - MAX_INSET, 0) : index][::-1]
        for count, (last_page, last) in enumerate(before):
            if last.kind in ("formula", "code") or page.page.number - last_page.page.number > 1:
                break
            if _is_same_prose(last, block):
                between = tuple(each for _, each in before[:count])
                seam = Seam(last_page, last, page, block, between)
                yield from [seam] if seam.has_moved and _breaks_off(seam) else []
                break


def _is_same_prose(last: Block, block: Block) -> bool:
    is_alike = last.font == block.font and same_size(last.size, block.size, block.font)
    return is_alike and last.kind in ("text", "list_item") and (last.lines > 1 or last.full)


def _breaks_off(seam: Seam) -> bool:
    last = seam.last
    if WIDE.match(seam.block.text):
        has_heading = any(each.kind == "heading" for each in seam.between)
        return not has_heading and _is_chinese_cut(last, seam.block)
    is_open = last.text[-1].isalnum() or last.text[-1] in ",-"
    return is_open and last.lines > 1 and not last.text.endswith(("; and", "; or"))


def find_seams(pages: Sequence[PageResult]) -> Iterator[Seam]:
    last: tuple[PageResult, Block] | None = None
    between: list[Block] = []
    for page, block in [(each, block) for each in pages for block in each.blocks]:
        is_source = _is_source_of(between, block)
        if is_source or block.kind not in ("text", "list_item"):
            last = last if is_source or block.kind in _FLOATS else None
            between.append(block)
            continue
        seam = Seam(*last, page, block, tuple(between)) if last else None
        if seam and block.kind == "text" and (between or seam.has_moved):
            if _might_go_on(seam):
                yield seam
            if _is_passed_over(seam):
                between.append(block)
                continue
        last, between = (page, block), []


def _is_source_of(floats: Sequence[Block], block: Block) -> bool:
    is_after_object = bool(floats) and floats[-1].kind in ("table", "figure", "caption")
    return is_after_object and block.lines == 1 and bool(SOURCE_NOTE.match(block.text))


def _might_go_on(seam: Seam) -> bool:
    if ends_sentence(seam.last.text) and not _has_run_out_of_room(seam):
        return False
    is_near = seam.page.page.number - seam.last_page.page.number <= 1
    return is_near and same_size(seam.last.size, seam.block.size, seam.block.font)


def _is_chinese_cut(last: Block, block: Block) -> bool:
    """A Chinese paragraph is indented, and does not end in a full line with no stop."""
    is_open = last.room < 1 and last.full and "，" in last.text and not ends_sentence(last.text)
    is_alike = (last.font, last.bold) == (block.font, block.bold)
    goes_on = block.lines > 1 and block.indent < 0.5 and bool(WIDE.match(block.text))
    return is_open and is_alike and goes_on


def _has_run_out_of_room(seam: Seam) -> bool:
    last = seam.last
    is_low = last.box.bottom > FOOT_OF_PAGE * seam.last_page.height
    return last.full and last.lines > 1 and is_low


def _is_passed_over(seam: Seam) -> bool:
    """A figure's note or a dateline may stand between the halves of a sentence."""
    last, block = seam.last, seam.block
    if not last.full or last.lines < 2 or ends_sentence(last.text):
        return False
    if block.size < 0.95 * last.size or _is_pull_quote(block, last):
        return True
    is_high = block.box.bottom < TOP_OF_PAGE * seam.page.height
    return block.lines == 1 and not block.full and is_high and not ends_sentence(block.text)


def describe_seams(seams: Sequence[Seam]) -> Features:
    return by_name([_describe(seam) for seam in seams])


def _describe(seam: Seam) -> dict[str, float]:
    """Lengths are in ems."""
    last, block, em = seam.last, seam.block, seam.block.size
    shift = (block.box.left - last.box.left) / em
    is_wide = bool(WIDE.match(block.text))
    word = 1 if is_wide else (len(block.text[:30].split(" ")[0]) + 1) / 2
    return {
        "ending": ending_of(last.text),
        "opening": opening_of(block.text),
        "last_opening": opening_of(last.text),
        "own_ending": ending_of(block.text),
        "is_wide": is_wide,
        "in_mid_sentence": block.text[0].islower() and not ends_sentence(last.text),
        "in_full_flow": last.full and last.lines > 1 and not ends_sentence(last.text),
        "room": last.room,
        "spare_room": last.room - word,
        "own_room": block.room,
        "indent": block.indent,
        "last_lines": last.lines,
        "lines": block.lines,
        "last_width": min(last.box.width / em, 15),
        "wider": (block.box.width - last.box.width) / em,
        "shift": shift if abs(shift) < MAX_SHIFT else 0,
        "same_font": last.font == block.font and last.italic == block.italic,
        "turns_page": seam.page is not seam.last_page,
        "has_moved": seam.has_moved,
        "objects_between": sum(each.kind not in OUTSIDE_THE_TEXT for each in seam.between),
    }
