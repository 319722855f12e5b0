"""Grids as OCR finds them: with no fonts, and with rules that are broken or run on."""

from doclane.document.box import Box
from tests.pages.test_analysis import elements, run

ROWS = [["Berth", "Depth", "Dues"], *([f"No. {n}", f"{n}.25", f"{n}0.50"] for n in range(1, 6))]
XS, YS = range(100, 401, 100), range(100, 173, 12)
RUNS = [
    run(text, left + 38, top + 1)
    for row, top in zip(ROWS, YS, strict=False)
    for text, left in zip(row, XS, strict=False)
]
UPRIGHTS = [Box(x, YS[0], x, YS[-1]) for x in XS]


def test_rules_that_are_lost_where_text_touches_them_still_part_the_rows():
    rules = [Box(100, y, 400, y) for y in YS[::3]]
    rules += [Box(a, y, b, y) for y in YS for a, b in [(100, 236), (262, 336), (366, 400)]]

    (table,) = elements(RUNS, rules=rules + UPRIGHTS)

    assert (table.metadata["rows"], table.metadata["spans"]) == (ROWS, [])


def test_the_lines_of_the_paper_add_no_columns():
    (table,) = elements(RUNS, rules=[Box(30, y, 570, y) for y in YS] + UPRIGHTS)

    assert table.metadata["rows"] == ROWS
