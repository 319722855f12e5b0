"""Is a short text near the top or bottom of a page a header or footer, to judge by that page?

In a real document, the answer is whether the other pages repeat it.
"""

from collections.abc import Iterator

from doclane.document.box import Box
from doclane.pages.furniture.margins import describe_margins
from doclane.pages.furniture.repeats import DISPLAY_SIZE, find_furniture
from doclane.pages.headings.looks import body_looks
from doclane.pages.page import analyse_page
from doclane.pages.result import Block, PageResult
from doclane.pages.rules import mend_rules
from doclane.pages.trees import by_name
from training.labels import LabelledDocument, LabelledPage
from training.trainer import Examples

HEADING_WEIGHT = 4  # to take a heading for a header harms more than the reverse

_FOR = ("gap_inside", "is_page_number", "number_beside")
_AGAINST = ("from_edge", "size", "size_to_inside", "lines", "lines_beside")
SETTINGS = {
    "num_iterations": 100,
    "num_leaves": 8,
    "feature_fraction": 0.3,
    "monotone_constraints": dict.fromkeys(_FOR, 1)
    | dict.fromkeys((*_AGAINST, "outside", "number_outside"), -1),
}


def examples(document: LabelledDocument) -> Iterator[Examples]:
    if "margins" not in document.trusted:
        return
    results, described = [], []
    hidden: set[int] = set()
    for page in document.pages():
        result = _with_margins_unmarked(page)
        whole, rules = Box(0, 0, result.width, result.height), mend_rules(page.content.rules)
        found = describe_margins(result.blocks, whole, rules, body_looks([result]).size)
        described += [(result.page.number, block, features) for block, features in found]
        results.append(result)
        if document.source == "generated":
            hidden |= {id(block) for block in result.blocks if _is_labelled_margin(block, page)}
    if document.source != "generated":
        hidden = find_furniture(results, body_looks(results).size)
    known = [
        (features, id(block) in hidden, f"{number}\t{block.text[:60]}")
        for number, block, features in described
        if number > 1 or id(block) in hidden or not _may_be_masthead(features)
    ]
    if known:
        cases, answers, notes = zip(*known, strict=True)
        yield Examples(by_name(cases), answers, list(map(_weight, cases, answers)), notes)


def _with_margins_unmarked(page: LabelledPage) -> PageResult:
    """So that the model that is there teaches nothing."""
    result = analyse_page(page.content)
    for block in result.blocks:
        if block.kind in ("header", "footer", "footnote"):
            block.kind = "list_item" if block.label else "text"
    return result


def _is_labelled_margin(block: Block, page: LabelledPage) -> bool:
    label = page.label(block.box)
    return label is not None and label.role == "margin"


def _weight(features: dict[str, float], is_margin: bool) -> int:
    return HEADING_WEIGHT if not is_margin and features["is_high"] and features["bold"] else 1


def _may_be_masthead(features: dict[str, float]) -> bool:
    """A first page may have a header of its own, which nothing repeats."""
    return not features["outside"] and features["size"] <= DISPLAY_SIZE
