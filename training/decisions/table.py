"""Whether text that lines up is a table.

Pages are analysed with the right answer in place of the model's, so that the cases are those that
a good model meets. Each page with a grid is analysed again with no rules, and with a few.
"""

import csv
import random
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

from doclane.document.box import Box
from doclane.pages.content import PageContent
from doclane.pages.page import analyse_page
from doclane.pages.tables import likeness
from doclane.pages.tables.cells import DraftTable
from doclane.pages.trees import by_name
from training.grids import RULINGS, plain_grids, without_grids
from training.labels import LabelledDocument, LabelledPage
from training.trainer import Examples

SETTINGS = {"num_iterations": 150, "min_data_in_leaf": 10, "feature_fraction": 0.3}
SEEN = Path(__file__).parents[1] / "tables_seen.tsv"
GENERATED_WEIGHT = 0.4

Verdict = Callable[[DraftTable], bool | None]


def examples(document: LabelledDocument) -> Iterator[Examples]:
    is_seen = document.source == "pdf-wild"
    if is_seen and document.form != "scan" and "table boxes" not in document.trusted:
        return
    if not is_seen and {"tables", "table boxes"}.isdisjoint(document.trusted):
        return
    chance = random.Random(document.name)
    weight = GENERATED_WEIGHT if document.source == "generated" else 1
    for page in document.pages():
        content, grids = page.content, plain_grids(page.content)
        if is_seen:
            seen = _seen().get((document.name, content.page.number), [])
            verdict = partial(_by_boxes, [*seen, *((table.box, "table") for table in grids)])
        else:
            verdict = partial(_by_labels, page)
        yield from _of_page(content, verdict, weight)
        for rulings in (RULINGS[:1], RULINGS[1:]) if grids else ():
            bare = without_grids(content, grids, rulings, chance)
            yield from _of_page(bare, verdict, weight, grids)


@cache
def _seen() -> dict[tuple[str, int], list[tuple[Box, str]]]:
    boxes: dict[tuple[str, int], list[tuple[Box, str]]] = {}
    with SEEN.open(encoding="utf-8") as file:
        for name, page, verdict, *sides in list(csv.reader(file, delimiter="\t"))[1:]:
            boxes.setdefault((name, int(page)), []).append((Box(*map(float, sides)), verdict))
    return boxes


def _by_boxes(seen: list[tuple[Box, str]], table: DraftTable) -> bool | None:
    """None for a part of a table, or a table with other text, which is neither right nor wrong."""
    for box, verdict in seen:
        shared = box.shared_area(table.box)
        if shared > 0.3 * min(table.box.area, 2 * box.area):
            is_whole = shared > 0.8 * table.box.area and table.box.height > 0.6 * box.height
            return True if is_whole and verdict == "table" else None
    return False


def _by_labels(page: LabelledPage, table: DraftTable) -> bool | None:
    tables = [label.table if (label := page.label(line.box)) else 0 for line in table.lines]
    share = max(map(tables.count, set(tables) - {0}), default=0) / len(tables)
    if share > 0.9:
        is_clear = table.row_count > 2 - bool(table.header_rows) or table.ruled
        return True if is_clear else None
    return False if share < 0.3 else None


def _of_page(
    content: PageContent, verdict: Verdict, weight: float, only: list[DraftTable] | None = None
) -> Iterator[Examples]:
    cases, answers, notes = [], [], []

    def teacher(table: DraftTable, around: likeness.Surroundings) -> float:
        answer = verdict(table)
        if answer is not None and (not only or any(x.box.touches(table.box) for x in only)):
            cases.append(likeness.table_features(table, around))
            answers.append(answer)
            texts = " | ".join(line.text[:20] for line in table.lines[:8])
            notes.append(f"page {content.page.number}, {around.frame}: {texts}")
        return float(answer is not False)

    # The plain tables are cases too, or the model would forget what most tables look like.
    with patch.multiple(likeness, table_chance=teacher, is_plainly_a_table=lambda *_: False):
        analyse_page(content)
    if cases:
        yield Examples(by_name(cases), answers, weight, notes)
