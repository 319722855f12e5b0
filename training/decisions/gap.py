"""Are two pieces of text, level with one another and a wide gap apart, one line?"""

from collections.abc import Iterator

from doclane.pages.gaps import describe_gaps
from doclane.pages.lines import group_rows
from doclane.pages.trees import by_name
from training.labels import Label, LabelledDocument, LabelledPage
from training.text import running_text, teaches_paragraphs
from training.trainer import Examples

_FOR = ("in_order", "crossing", "is_label")
_AGAINST = ("gap", "off_level")
SETTINGS = {
    "num_iterations": 80,
    "monotone_constraints": dict.fromkeys(_FOR, 1) | dict.fromkeys(_AGAINST, -1),
}


def examples(document: LabelledDocument) -> Iterator[Examples]:
    teaches = "gaps" in document.trusted or teaches_paragraphs(document)
    for page in document.pages() if teaches else ():
        yield from _examples(page)
        is_generated = document.source == "generated"
        if is_generated and page.content.ordered and page.content.page.number == 2:
            # Some programs draw their columns a row at a time.
            page.content.runs.sort(key=lambda run: (round(run.bottom / 4), run.left))
            yield from _examples(page)


def _examples(page: LabelledPage) -> Iterator[Examples]:
    """With the gutters that rules would find: they teach the trees those that rules miss."""
    cases, answers, notes = [], [], []
    rows = group_rows(line for pane in running_text(page)[0] for line in pane if not line.sideways)
    for (before, after), features in describe_gaps(rows, with_gutters=True):
        first, second = page.label(before.box), page.label(after.box)
        if first and second and _is_known(first, second, bool(features["is_label"])):
            cases.append(features)
            answers.append(first == second)
            notes.append(f"{page.content.page.number}\t{before.text[-40:]} | {after.text[:40]}")
    if cases:
        yield Examples(by_name(cases), answers, notes=notes)


def _is_known(first: Label, second: Label, after_label: bool) -> bool:
    """Authors' programs disagree on whether a bullet, or a part of a contents entry, is apart."""
    if "contents" in (first.role, second.role):
        return False
    return first.role not in ("margin", "figure") if first == second else not after_label
