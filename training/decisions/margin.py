"""Is a short text near the top or bottom of a page a header or footer, to judge by that page?

In a real document, the answer is whether the other pages repeat it.
"""

from collections import Counter
from collections.abc import Iterator
from math import inf
from unittest.mock import patch

from doclane.document.box import Box
from doclane.pages.furniture.candidates import DISPLAY_SIZE
from doclane.pages.furniture.margins import describe_margins, from_edge
from doclane.pages.furniture.repeats import find_furniture
from doclane.pages.headings.looks import body_looks
from doclane.pages.page import analyse_page
from doclane.pages.result import Block, PageResult
from doclane.pages.rules import mend_rules
from doclane.pages.trees import by_name
from training.labels import LabelledDocument, LabelledPage
from training.trainer import Examples

HEADING_WEIGHT = 4  # to take a heading for a header harms more than the reverse
USUAL_CASES = 16  # with either answer; a document with more does not count for more

_FOR = ("gap_inside", "is_page_number", "number_beside")
_AGAINST = (
    "from_edge",
    "size",
    "size_to_page",
    "size_to_inside",
    "lines",
    "lines_beside",
    "outside",
)
SETTINGS = {
    "num_iterations": 100,
    "num_leaves": 8,
    "feature_fraction": 0.3,
    "monotone_constraints": dict.fromkeys(_FOR, 1) | dict.fromkeys(_AGAINST, -1),
}


def examples(document: LabelledDocument) -> Iterator[Examples]:
    if "margins" not in document.trusted:
        return
    pages = [(page, _with_margins_unmarked(page)) for page in document.pages()]
    cases = [(page, result, *case) for page, result in pages for case in _described(page, result)]
    if document.labels:
        said: list[bool | None] = [_is_labelled_margin(block, page) for page, _, block, _ in cases]
    else:
        truth = _Repeats([result for _, result in pages])
        said = [truth.is_margin(*case[1:]) for case in cases]
    known = [
        (*case[1:], answer) for case, answer in zip(cases, said, strict=True) if answer is not None
    ]
    if not known:
        return
    results, blocks, features, answers = zip(*known, strict=True)
    shares = {answer: min(1, USUAL_CASES / count) for answer, count in Counter(answers).items()}
    yield Examples(
        by_name(features),
        answers,
        [shares[answer] * _weight(x, answer) for x, answer in zip(features, answers, strict=True)],
        [f"{x.page.number}\t{block.text[:60]}" for x, block in zip(results, blocks, strict=True)],
    )


def _with_margins_unmarked(page: LabelledPage) -> PageResult:
    """So that the model that is there teaches nothing."""
    with patch("doclane.pages.page.mark_margins"):
        result = analyse_page(page.content)
    for block in result.blocks:
        if block.kind == "footnote":
            block.kind = "list_item" if block.label else "text"
    return result


def _described(page: LabelledPage, result: PageResult) -> Iterator[tuple[Block, dict[str, float]]]:
    whole, rules = Box(0, 0, result.width, result.height), mend_rules(page.content.rules)
    return describe_margins(result.blocks, whole, rules, body_looks([result]).size)


class _Repeats:
    """What the pages of a real document show, taken together."""

    def __init__(self, pages: list[PageResult]) -> None:
        self._repeated = find_furniture(pages, body_looks(pages).size)
        self._reach = {True: inf, False: inf}  # of the text, towards the top and the bottom
        for page, block in [(each, block) for each in pages for block in each.blocks]:
            if id(block) not in self._repeated and (block.grid or block.lines > 2):
                self._reach[True] = min(self._reach[True], block.box.top)
                self._reach[False] = min(self._reach[False], page.height - block.box.bottom)

    def is_margin(self, page: PageResult, block: Block, features: dict[str, float]) -> bool | None:
        """None for small type outside the text: a first page or a short section has a header
        of its own, which nothing repeats."""
        if id(block) in self._repeated:
            return True
        is_outside = from_edge(block.box, page.height) < self._reach[bool(features["is_high"])]
        return None if is_outside and features["size"] <= DISPLAY_SIZE else False


def _is_labelled_margin(block: Block, page: LabelledPage) -> bool:
    label = page.label(block.box)
    return label is not None and label.role == "margin"


def _weight(features: dict[str, float], is_margin: bool) -> int:
    return HEADING_WEIGHT if not is_margin and features["is_high"] and features["bold"] else 1
