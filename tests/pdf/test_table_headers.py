"""Which rows head a table, and which only come first."""

import pytest

from tests.pdf.building import HEIGHT
from tests.pdf.test_table_typesetting import SCORES, only_table, rules, spans_of, write

FRUIT = [["Apple", "Red", "Sweet"], ["Lemon", "Yellow", "Sour"], ["Olive", "Green", "Bitter"]]


@pytest.mark.parametrize(
    ("rows", "header_rows"),
    [
        (FRUIT, 0),
        ([["Name", "Ann Ames"], ["Role", "Warden"], ["Office", "North Quay"]], 0),
        ([["Ames", "ann@example.org"], ["Bell", "bob@example.org"], ["Cole", "Unknown"]], 0),
        ([["Rope", "2 kg", "Red"], ["Chain", "14 kg", "Grey"], ["Buoy", "9 kg", "Blue"]], 0),
        ([["Monday", "Open"], ["Tuesday", "Closed for repairs"], ["Friday", "Open"]], 0),
        ([["Item", "Weight"], ["Chain", "14 kg"], ["Buoy", "9 kg"]], 1),
        ([["Term", "Sense"], ["Berth", "A place to moor"], ["Buoy", "A floating mark"]], 1),
        ([["", "Colour", "Taste"], *FRUIT], 1),
    ],
)
def test_a_first_row_in_plain_type_is_a_header_only_if_unlike_the_rest(pdf, rows, header_rows):
    pdf.table(100, rows)

    table = only_table(pdf)

    assert (table["rows"], table["header_rows"]) == (rows, header_rows)


@pytest.mark.parametrize(("shaded", "header_rows"), [([0], 1), ([0, 2], 0)])
def test_shading_marks_a_header_unless_it_is_a_stripe(pdf, shaded, header_rows):
    pdf.canvas.setFillGray(0.85)
    for row in shaded:
        pdf.canvas.rect(60, HEIGHT - 120 - 20 * row, 330, 20, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    pdf.table(100, FRUIT)

    assert only_table(pdf)["header_rows"] == header_rows


@pytest.mark.parametrize("has_lid", [False, True])
def test_headings_over_a_grid_belong_to_it(pdf, has_lid):
    pdf.table(100, SCORES[:1], ruled=False)
    pdf.table(120, SCORES[1:])
    if has_lid:
        pdf.rule(60, 100, 390, 100)

    table = only_table(pdf)

    assert (table["rows"], table["header_rows"]) == (SCORES, 1)


def test_a_term_and_its_sentence_are_no_header_though_a_rule_is_under_them(pdf):
    rows = [
        [name, "The warden counts these before the morning tide."]
        for name in ("Ropes", "Buoys", "Lamps")
    ]
    rules(pdf, 60, 400, 90, 106, 122, 138)
    write(pdf, [64, 140], 101, rows, 16)

    assert only_table(pdf)["header_rows"] == 0


def test_a_header_with_only_spaces_between_its_cells_is_parted(pdf):
    rows = [["Model", "Cora", "Wiki", "Arxiv", "Mean"], *([n, *["71.2"] * 4] for n in "ABC")]
    rules(pdf, 60, 196, 90, 106, 152)
    pdf.text(64, 101, " ".join(rows[0]))
    write(pdf, [64, 96, 119, 142, 169], 118, rows[1:])

    assert only_table(pdf)["rows"] == rows


def test_the_numbers_of_columns_are_a_row_of_the_header(pdf):
    rows = [["", "(1)", "(2)"], ["", "Recall", "Precision"], *SCORES[1:]]
    rules(pdf, 60, 260, 90, 119, 165)
    write(pdf, [64, 140, 200], 101, rows)

    table = only_table(pdf)

    assert (table["rows"], table["header_rows"]) == (rows, 2)


def test_a_heading_over_the_middle_of_three_columns_heads_them_all(pdf):
    rules(pdf, 60, 300, 90, 119, 165)
    write(pdf, [64, 190], 101, [["Model", "Score"]])
    write(pdf, [144, 196, 248], 115, [["En", "De", "Zh"]])
    write(pdf, [64, 140, 192, 244], 131, [[name, "71.2", "64.0", "58.3"] for name in "ABC"])

    assert spans_of(only_table(pdf)) == {(0, 0, 2, 1), (0, 1, 1, 3)}
