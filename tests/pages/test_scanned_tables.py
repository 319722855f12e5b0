"""Grids as OCR finds them: with no fonts, and with rules that are broken or run on."""

from doclane.document import Page
from doclane.document.box import Box
from doclane.pages.content import PageContent
from doclane.pages.page import analyse_page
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


def set_rows(rows, xs, top=100):
    return [
        run(text, x, top + 14 * y)
        for y, row in enumerate(rows)
        for text, x in zip(row, xs, strict=True)
        if text
    ]


def test_totals_with_a_space_after_their_sign_are_rows_of_their_own():
    rows = [
        ["Description", "Qty", "Rate", "Total"],
        *([f"Mooring rope {n}", f"{n}", "€ 40.00", f"€ {n}0.00"] for n in range(1, 4)),
        *(["", "", name, "€ 67.77"] for name in ("Subtotal", "VAT 20%", "Total due")),
    ]

    (table,) = elements(set_rows(rows, [60, 300, 380, 480]))

    assert table.metadata["rows"] == rows


def test_an_address_beside_an_invoices_number_and_date_is_warned_of():
    rows = [
        ["Quay Supplies Ltd", "Invoice no", "INV-2041"],
        ["4 Quay Street", "Date", "12.03.2025"],
        ["Port Ellen", "Due date", "11.04.2025"],
        ["Scotland", "PO number", "77120"],
    ]

    runs = set_rows(rows, [60, 400, 480])
    result = analyse_page(PageContent(Page(1, 600, 800, "pt"), 600, 800, runs))

    assert any("side by side" in block.doubt for block in result.blocks)
