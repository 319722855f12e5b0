"""The short texts near the edges of pages, of which some are headers and footers."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from doclane.pages.furniture.margins import EDGE, MAX_LINES, from_edge, is_high, is_note
from doclane.pages.furniture.sides import MARGIN
from doclane.pages.furniture.wording import Standing, Wording, wording_of
from doclane.pages.patterns import PAGE_NUMBER
from doclane.pages.result import Block, PageResult

SAME_PLACE = 6.0  # points
ALIKE = 0.9  # of two readings by OCR of one text
OUTER_EDGE = 0.08  # of the page's height; its own text seldom stands further out
# Times the size of the body's type.
SMALL_SIZE, BODY_SIZE, DISPLAY_SIZE, TITLE_SIZE = 0.94, 1.05, 1.2, 1.5

MARGINAL = ("header", "footer")


@dataclass(slots=True, eq=False)
class Candidate:
    """A short block near the top or bottom of its page."""

    page: PageResult
    block: Block
    wording: Wording
    is_high: bool
    from_edge: float
    is_beside_number: bool = False  # level with the page's number

    @property
    def number(self) -> int:
        return self.page.page.number

    @property
    def place(self) -> tuple[bool, int]:
        return self.is_high, round(self.from_edge / SAME_PLACE)

    @property
    def values(self) -> set[int]:
        return {number.value for number in self.wording.numbers}

    @property
    def is_set_off(self) -> bool:
        is_far_out = self.from_edge < OUTER_EDGE * self.page.height
        return self.block.kind in MARGINAL or is_far_out or self.is_beside_number

    @property
    def is_placed_as_title(self) -> bool:
        return self.is_high and self.block.box.left < (1 - MARGIN) * self.page.width

    @property
    def is_page_number(self) -> bool:
        return self.block.kind != "figure" and bool(PAGE_NUMBER.fullmatch(self.block.text))


def candidates_of(pages: Sequence[PageResult]) -> Iterator[Candidate]:
    recent: deque[str] = deque(maxlen=12)
    for page in pages:
        for block in page.blocks:
            distance = from_edge(block.box, page.height)
            is_near = block.lines <= MAX_LINES and distance < EDGE * page.height
            if is_note(block) or block.kind in ("table", "formula", "comment"):
                continue
            if not (is_near or block.kind in ("aside", *MARGINAL)):
                continue
            wording = wording_of(block.text)
            if block.kind == "figure":
                wording = wording._replace(words=f"{round(block.box.width)} {wording.words}")
            elif page.engine and block.kind in MARGINAL and not wording.numbers:
                alike = get_close_matches(wording.words, recent, 1, ALIKE)
                wording = wording._replace(words=alike[0]) if alike else wording
                recent.append(wording.words)
            yield Candidate(page, block, wording, is_high(block.box, page.height), distance)


def offsets_of(hidden: set[Candidate]) -> set[int]:
    """The differences between printed page numbers and the pages' places in the file."""
    found = Counter(
        number.value - candidate.number
        for candidate in hidden
        for number in candidate.wording.numbers
        if number.standing >= Standing.AT_END
    )
    return {0, *(offset for offset, count in found.items() if count > 1)}


def is_outermost(candidate: Candidate) -> bool:
    box = candidate.block.box
    others = [block.box for block in candidate.page.blocks if block.kind != "figure"]
    if candidate.is_high:
        return all(other.bottom > box.top for other in others)
    return all(other.top < box.bottom for other in others)
