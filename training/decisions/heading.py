"""Whether a short block is a heading.

Authors leave many headings untagged, so the real documents have labels of their own, in
`headings.jsonl`: the page and box of each heading. They are model-labelled.
"""

import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from doclane.document.box import Box
from doclane.pages.furniture.repeats import find_furniture
from doclane.pages.headings.candidates import Candidates
from doclane.pages.headings.certain import MAX_LINES, is_wording
from doclane.pages.headings.looks import body_looks
from doclane.pages.page import analyse_page
from doclane.pages.result import PageResult
from training.corpus import made_anew
from training.generated.outlines import generate_outlined
from training.labels import LabelledDocument, LabelledPage
from training.trainer import Examples

_FOR = (
    "size size_on_page size_to_largest size_to_prose contrast next_contrast bold bold_share "
    "other_font above nearer_below extra_above title_case alphabetic usual_name like_over_prose "
    "like_above like_numbered sequence_over_prose sequence_reach sequence_bold sequence_size "
    "sequence_has_parts"
)
_AGAINST = (
    "letters words stop comma comma_end inner_stop field relation bullet bold_on_page next_alike "
    "next_lower to_prose like_prose like_ended like_crowded type_share sequence_prose "
    "sequence_ended sequence_crowded sequence_led"
)
SETTINGS = {
    "num_iterations": 200,
    "learning_rate": 0.1,
    "feature_fraction": 0.35,
    "min_data_in_leaf": 40,
    "monotone_constraints": dict.fromkeys(_FOR.split(), 1) | dict.fromkeys(_AGAINST.split(), -1),
}
OUTLINED = range(1000, 1220)  # the seeds of generated documents, beyond those that all models share
GENERATED_WEIGHT = 0.4
LONE_WEIGHT = 0.5  # of a page that is read as a document by itself
USUAL_CASES = 80  # a document with more does not count for more

_LINES = (Path(__file__).parents[1] / "headings.jsonl").read_text("utf-8").splitlines()
_REVIEWED = {(each["source"], each["name"]): each for each in map(json.loads, _LINES)}


def documents(
    shared: Sequence[LabelledDocument], corpora: Path, cache: Path
) -> Iterator[LabelledDocument]:
    """Those that all models share, and more."""
    for document in shared:
        if document.source == "generated" or document.form == "scan":
            yield document
    for (source, name), review in _REVIEWED.items():
        folder = corpora / source / "files" if source == "pdf-wild" else cache / source
        pages: dict[int, list] = {number: [] for number in range(1, review["pages"] + 1)}  # type: ignore[type-arg]
        document = LabelledDocument(source, name, folder / f"{name}.pdf", ["headings"], [], pages)
        if document.pdf.exists():
            yield from (document, replace(document, form="simulated scan"))
    yield from made_anew(generate_outlined, cache / "outlines", OUTLINED)


def examples(document: LabelledDocument) -> Iterator[Examples]:
    labelled = {page.content.page.number: page for page in document.pages()}
    pages = [analyse_page(page.content) for page in labelled.values()]
    yield from examples_in(document, pages, labelled)


def examples_in(
    document: LabelledDocument, pages: list[PageResult], labelled: dict[int, LabelledPage]
) -> Iterator[Examples]:
    is_real = document.source in ("pdf-wild", "office-wild")
    lone = [([deepcopy(page)], LONE_WEIGHT) for page in pages[:: 1 if is_real else 2]]
    for part, weight in [*lone, (pages, 1)]:
        body = body_looks(part)
        find_furniture(part, body.size)
        candidates = Candidates(part, body)
        places = _places_to_learn_from(candidates)
        chosen = [candidates.placed[place] for place in places]
        answers = [_answer(document, labelled[p.page.number], b.box) for p, b in chosen]
        if not (known := [at for at, answer in enumerate(answers) if answer is not None]):
            continue
        weight *= min(1, USUAL_CASES * len(part) / len(pages) / len(known)) ** 0.5
        yield Examples(
            {name: column[known] for name, column in candidates.features(places).items()},
            [bool(answers[at]) for at in known],
            weight * (1 if is_real else GENERATED_WEIGHT),
            [f"p{chosen[at][0].page.number}/{len(part)} {chosen[at][1].text}" for at in known],
        )


def _places_to_learn_from(candidates: Candidates) -> list[int]:
    """More than the trees are asked about: plain sentences teach them what a stressed one is."""
    return [
        place
        for place, (_, block) in enumerate(candidates.placed)
        if block.lines <= MAX_LINES and is_wording(candidates.entries[place])
    ]


def _answer(document: LabelledDocument, page: LabelledPage, box: Box) -> bool | None:
    """None where it is not known, or where the block is only partly a heading."""
    if document.source in ("generated", "outlines"):
        said = {label.role in ("heading", "title") for label in page.shares(box)}
        return said.pop() if len(said) == 1 else None
    review, number = _REVIEWED.get((document.source, document.name)), page.content.page.number
    if not review or number > review["pages"]:
        return None
    headings, unsure = (
        sum(box.shared_area(Box(*sides)) for at, *sides in review[kind] if at == number)
        / max(box.area, 1)
        for kind in ("headings", "unsure")
    )
    return None if unsure > 0.15 or 0.15 < headings < 0.6 else headings > 0.5
