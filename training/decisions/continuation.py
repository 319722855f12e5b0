"""Does this block go on from the text before a column's end, a page's end or a figure?"""

from collections.abc import Iterator

from doclane.pages.broken_paragraphs import Seam, describe_seams, find_seams
from doclane.pages.merge import settle_kinds
from doclane.pages.page import analyse_page
from training.labels import Label, LabelledDocument, LabelledPage
from training.text import teaches_paragraphs
from training.trainer import Examples

SETTINGS = {
    "num_iterations": 100,
    "num_leaves": 10,
    "min_data_in_leaf": 10,
    "monotone_constraints": {
        "room": -1,
        "spare_room": -1,
        "ending": 1,
        "in_full_flow": 1,
        "in_mid_sentence": 1,
        "last_lines": 1,
        "last_width": 1,
        "same_font": 1,
    },
}


def examples(document: LabelledDocument) -> Iterator[Examples]:
    if not teaches_paragraphs(document):
        return
    pages = {page.content.page.number: page for page in document.pages()}
    results = [analyse_page(page.content) for page in pages.values()]
    settle_kinds(results)
    found = [(seam, *_labels(seam, pages)) for seam in find_seams(results)]
    found = [(seam, a, b) for seam, a, b in found if a and b and "margin" not in (a.role, b.role)]
    if document.source == "pdf-wild":  # Word often ends a paragraph's tag with the page
        found = [(seam, a, b) for seam, a, b in found if seam.page is seam.last_page]
    seams = [seam for seam, _, _ in found]
    if seams:
        yield Examples(
            describe_seams(seams),
            [a == b for _, a, b in found],
            notes=[
                f"{x.page.page.number}\t{x.last.text[-40:]} ⏎ {x.block.text[:40]}" for x in seams
            ],
        )


def _labels(seam: Seam, pages: dict[int, LabelledPage]) -> tuple[Label | None, Label | None]:
    """Of the lines on either side of it."""
    above, below, size = seam.last.box, seam.block.box, seam.block.size
    return (
        pages[seam.last_page.page.number].label(above._replace(top=above.bottom - size)),
        pages[seam.page.page.number].label(below._replace(bottom=below.top + size)),
    )
