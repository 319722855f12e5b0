"""What one cell may hold, and tables that are hardly more than a list."""

import pytest

from tests.pdf.building import HEIGHT, PROSE, texts
from tests.pdf.test_table_typesetting import SCORES, only_table, rules, spans_of, write
from tests.support.documents import of_type

DUES = [["Season", "Day", "Week"], ["Summer", "12.50", "70.00"], ["Winter", "8.00", "45.00"]]


def grid(pdf, xs, ys):
    pdf.canvas.grid(xs, [HEIGHT - y for y in ys])


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_table_in_a_cell_stays_there_with_no_grid_or_against_its_side(pdf, is_ruled):
    grid(pdf, [60, 130, 346, 440], [100, 120, 200, 220])
    write(pdf, [64, 136, 350], 114, [["Berth", "Dues", "Note"], ["North", "", "Deep"]], 20)
    write(pdf, [64, 136, 350], 214, [["South", "None", "Dry"]])
    pdf.table(130, DUES, is_ruled, left=136, width=70)

    table = only_table(pdf)

    assert [len(row) for row in table["rows"]] == [3, 3, 3]
    ((inner,),) = [cell["blocks"] for cell in table["cells"] if "blocks" in cell]
    assert inner.metadata["rows"] == DUES


def test_a_grid_of_one_column_is_a_table(pdf):
    rows = [["Vessels"], ["Osprey of Port Ellen"], ["Heron of Tarbert"], ["Puffin of Oban"]]
    pdf.table(100, rows)

    assert only_table(pdf)["rows"] == rows


def test_boxes_round_paragraphs_are_no_table(pdf):
    grid(pdf, [56, 330], [88, 158, 228, 298])
    for y in (100, 170, 240):
        pdf.prose(60, y, letters=50)

    assert texts(pdf.convert(), "paragraph") == [PROSE] * 3


def test_an_error_written_under_its_figure_stays_in_its_cell(pdf):
    rules(pdf, 60, 260, 90, 106, 190)
    write(pdf, [64, 140, 200], 101, SCORES[:1])
    for row, (name, *figures) in enumerate(SCORES[1:]):
        pdf.text(64, 124 + 26 * row, name)
        for x, figure in zip([140, 200], figures, strict=True):
            pdf.lines(x, 118 + 26 * row, [figure, "(0.4)"])

    assert only_table(pdf)["rows"][1] == ["Baseline", "71.2 (0.4)", "64.0 (0.4)"]


def test_a_value_centred_on_two_columns_spans_them(pdf):
    rules(pdf, 60, 260, 90, 106, 190)
    write(pdf, [64, 140, 220], 101, [["Setting", "First", "Next"]])
    write(pdf, [64, 140, 220], 118, [["Batch", "2560", "1280"], ["Steps", "4000", "9000"]])
    write(pdf, [64, 181], 146, [["Decay", "0.03"], ["Warmup", "0.10"], ["Dropout", "0.25"]])

    table = only_table(pdf)

    assert table["rows"][3:] == [
        ["Decay", "0.03", ""],
        ["Warmup", "0.10", ""],
        ["Dropout", "0.25", ""],
    ]
    assert spans_of(table) == {(row, 1, 1, 2) for row in (3, 4, 5)}


def test_a_justified_list_in_a_cell_on_which_its_row_is_centred_is_one_cell(pdf):
    write(
        pdf,
        [64, 120, 300],
        100,
        [["Step", "Sent", "Way"], ["1", "HDR", "out"], ["2", "", "in"]],
        16,
    )
    pdf.text(64, 156, "3")
    write(pdf, [120, 160, 200], 148, [["KEY,", "SIG,", "VID,"], ["NAT"]], 16)
    pdf.text(300, 156, "out")
    write(pdf, [64, 120, 300], 180, [["4", "HASH", "in"], ["5", "ACK", "out"]], 16)
    rules(pdf, 60, 330, 88, 104, 202)

    assert only_table(pdf)["rows"][2:4] == [["2", "", "in"], ["3", "KEY, SIG, VID, NAT", "out"]]


def test_a_currency_sign_printed_over_the_figure_before_goes_with_its_own(pdf):
    rules(pdf, 60, 260, 90, 106, 152)
    write(pdf, [64, 150, 220], 101, [["Region", "Now", "Then"]])
    write(pdf, [64, 130, 150, 173, 220], 118, [["North", "$", "17,179", "$", "14,484"]])
    write(pdf, [64, 150, 220], 132, [["South", "11,456", "19,347"], ["East", "18,290", "16,679"]])

    assert only_table(pdf)["rows"][1] == ["North", "$ 17,179", "$ 14,484"]


def test_a_table_between_two_others_of_one_width_joins_neither(pdf):
    for top in (100, 260):
        rules(pdf, 60, 260, top, top + 16, top + 62)
        write(pdf, [64, 140, 200], top + 11, SCORES, 15)
    write(pdf, [110, 160, 200], 200, DUES)

    tables = [table.metadata["rows"] for table in of_type(pdf.convert(), "table")]

    assert tables == [SCORES, DUES, SCORES]


def test_shaded_cells_in_the_middle_of_a_table_are_no_table_of_their_own(pdf):
    rows = [[*row, cost] for row, cost in zip(SCORES, ["Cost", "3.3", "1.0", "2.5"], strict=True)]
    pdf.canvas.setFillGray(0.85)
    for top in (104, 132):
        pdf.canvas.rect(136, HEIGHT - top - 14, 110, 14, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    write(pdf, [64, 140, 200, 260], 100, rows)

    assert only_table(pdf)["rows"] == rows


def test_a_column_that_counts_beside_the_next_column_of_prose_is_no_line_numbers(pdf):
    rows = [["m", "f", "n", "g"], *([f"{n}", f"{n}17", f"{n + 5}", f"{n}42"] for n in range(1, 6))]
    rules(pdf, 150, 290, 90, 104, 176)
    write(pdf, [154, 190, 230, 266], 100, rows)
    pdf.prose(310, 100, f"{PROSE} {PROSE}", 50)

    assert only_table(pdf)["rows"] == rows


@pytest.mark.parametrize("wraps", [False, True])
def test_rows_in_small_letters_are_parted_where_a_grid_rules_only_their_groups(pdf, wraps):
    groups = [[["draw", "line", "a stroke"], ["", "arc", "a bend"], ["", "dot", "a point"]]] * 3
    grid(pdf, [60, 110, 180, 280], [88, 104, 164, 224, 284])
    write(pdf, [64, 114, 184], 100, [["Group", "Name", "Meaning"]])
    for top, group in zip([116, 176, 236], groups, strict=True):
        write(pdf, [64, 114, 184], top, group[:1])
        if wraps:
            pdf.text(184, top + 12, "of the pen")
        write(pdf, [64, 114, 184], top + 24, group[1:], 12)

    assert [row[1] for row in only_table(pdf)["rows"][1:]] == ["line", "arc", "dot"] * 3


def test_a_caption_that_justifying_has_parted_is_no_row(pdf):
    rules(pdf, 60, 260, 90, 106, 152)
    write(pdf, [64, 140, 200], 101, SCORES, 15)
    write(pdf, [64, 100, 140, 200], 166, [["Table", "2:", "Scores", "compared"]])

    assert only_table(pdf)["rows"] == SCORES


def test_words_in_tight_columns_with_no_rule_or_header_are_a_table(pdf):
    rows = [
        ["Anchor", "Deck store", "Spare for the ferry"],
        ["Mooring rope", "North shed", "Frayed at one end"],
        ["Fender", "Slipway", "Lent to the pilot"],
        ["Signal lamp", "Office", "Needs a new lens"],
    ]
    pdf.prose(60, 60)
    write(pdf, [64, 136, 200], 110, rows, 15)

    table = only_table(pdf)

    assert (table["rows"], table["header_rows"]) == (rows, 0)


def test_one_row_of_figures_between_three_rules_is_a_table(pdf):
    rows = [["n", "0.1", "0.2", "0.3"], ["8", "0.669", "0.610", "0.965"]]
    rules(pdf, 60, 220, 90, 106, 124)
    write(pdf, [64, 100, 140, 180], 101, rows, 17)

    assert only_table(pdf)["rows"] == rows


def test_rows_that_are_each_centred_on_two_dates_stay_apart(pdf):
    rules(pdf, 60, 280, 90, 106, 206)
    write(pdf, [64, 120, 220], 101, [["Station", "Dates", "Hours"]])
    for row in range(4):
        pdf.text(64, 124 + 24 * row, f"{row + 11}")
        pdf.lines(120, 118 + 24 * row, ["2022-07-25", "2022-10-01"])
        pdf.text(220, 124 + 24 * row, f"14{row}0")

    named = [(row[0], row[2]) for row in only_table(pdf)["rows"][1:] if row[0]]

    assert named == [(f"{row + 11}", f"14{row}0") for row in range(4)]


def test_references_that_hang_from_their_numbers_are_no_table(pdf):
    for row in range(4):
        for left, number in [(60, 11 + row), (320, 21 + row)]:
            pdf.text(left, 100 + 26 * row, f"[{number}]")
            pdf.lines(left + 30, 100 + 26 * row, ["Ames A, Bell B. Tides", "Harbour Review, 2012"])

    assert not of_type(pdf.convert(), "table")


def test_a_total_with_rules_of_its_own_stays_in_its_table(pdf):
    rows = [*SCORES, ["Mean", "75.8", "70.5"]]
    rules(pdf, 60, 260, 90, 106)
    rules(pdf, 130, 260, 150, 165)
    pdf.rule(190, 150, 190, 165)
    write(pdf, [64, 140, 200], 101, rows, 15)

    assert only_table(pdf)["rows"] == rows
