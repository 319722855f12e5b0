"""Tables of results as papers set them: tight columns, groups of headings, and names of groups."""

import json
import textwrap
from itertools import accumulate, product
from types import SimpleNamespace

import numpy as np
import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from doclane.pages.tables.values import is_quantity
from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts
from tests.pdf.test_table_typesetting import only_table, rules, spans_of, write
from tests.support.documents import of_type


def width_of(text):
    return stringWidth(text, "Helvetica", 10)


def centre(pdf, x, y, text):
    pdf.text(x - width_of(text) / 2, y, text)


def tabular(pdf, rows, gutter, top=100):
    """The first column is flush left and the others are centred, each as wide as its text."""
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)]
    lefts = list(accumulate([60, *(width + gutter for width in widths)]))
    rules(pdf, 58, lefts[-1], top - 11, top + 4, top + 14 * len(rows) - 9)
    for y, row in enumerate(rows):
        pdf.text(60, top + 14 * y, row[0])
        for left, width, text in list(zip(lefts, widths, row, strict=False))[1:]:
            centre(pdf, left + width / 2, top + 14 * y, text)


def test_columns_that_are_only_a_space_apart_are_parted_under_their_headings(pdf):
    rows = [
        ["Berth", "Ebb", "Flood"],
        ["North jetty", "10.3 (+0.4)", "20.3 (+0.4)"],
        ["South", "24.8 (+0.1)", "37.4 (+0.2)"],
        ["East", "34.7 (+0.9)", "45.4 (+0.4)"],
    ]
    tabular(pdf, rows, gutter=3.3)

    assert only_table(pdf)["rows"] == rows


def test_tight_headings_are_parted_where_each_is_centred_on_its_column(pdf):
    rows = [
        ["Berth", "Low water", "High water"],
        ["North jetty", "0.3", "4.1"],
        ["South", "0.9", "3.2"],
    ]
    rows.append(["Outer jetty and slipway", "0.5", "3.8"])
    tabular(pdf, rows, gutter=3.3)

    assert only_table(pdf)["rows"] == rows


@pytest.mark.parametrize("values", [["43.0%", "82.9%", "43.0%"], ["dredged", "flooded", "dredged"]])
def test_a_name_and_the_next_cell_are_no_justified_line(pdf, values):
    names = ["Berth", "Slip", "Quay", "Outer breakwater", "Pier", "Steps"]
    rows = [list(row) for row in zip(names, ["State", *values, *values], strict=False)]
    start = 60 + width_of("Outer breakwater") + 6
    rules(pdf, 58, start + 42, 89, 104, 175)
    write(pdf, [60, start], 100, rows)

    assert only_table(pdf)["rows"] == rows


def test_figures_with_arrows_start_rows_of_their_own(pdf):
    rows = [["Basin", "Berth", "Ebb", "Flood"], ["Inner", "North", "65.3 (↑4.8)", "45.5 (↓0.8)"]]
    rows += [["", name, "40.2 (↑4.6)", "13.0 (↑2.5)"] for name in ("south", "east", "west")]
    rules(pdf, 58, 320, 89, 104, 161)
    write(pdf, [60, 110, 170, 250], 100, rows)

    assert only_table(pdf)["rows"] == rows
    assert is_quantity(rows[1][2])


def test_groups_under_one_rule_share_the_columns_after_several_of_names(pdf):
    rules(pdf, 60, 420, 88, 120, 154)
    rules(pdf, 175, 420, 104)
    for x, text in ((235, "Ebb"), (355, "Flood")):
        centre(pdf, x, 100, text)
    write(pdf, [64, 120], 107, [["Basin", "Berth"]])
    for y, row in ((116, ["Min", "Mid", "Max"] * 2), (134, ["1.5"] * 6), (148, ["2.5"] * 6)):
        write(pdf, [64, 120], y, [["Inner", "North"]] * (y > 116))
        for at, text in enumerate(row):
            centre(pdf, 195 + 40 * at, y, text)

    assert spans_of(only_table(pdf)) == {(0, 0, 2, 1), (0, 1, 2, 1), (0, 2, 1, 3), (0, 5, 1, 3)}


def test_a_heading_halfway_between_two_lines_of_others_heads_no_group(pdf):
    rules(pdf, 60, 300, 88, 118, 152)
    pdf.rule(110, 88, 110, 152)
    pdf.text(64, 106, "Berth")
    for x, y, text in [
        *[(150, 100, "Low water"), (150, 112, "depth"), (205, 106, "Boats")],
        *[(260, 100, "High water"), (260, 112, "depth")],
    ]:
        centre(pdf, x, y, text)
    for y, name in ((132, "North"), (146, "South")):
        pdf.text(64, y, name)
        for x, text in ((150, "1.4"), (205, "83"), (260, "2.9")):
            centre(pdf, x, y, text)

    table = only_table(pdf)

    assert table["rows"][0] == ["Berth", "Low water depth", "Boats", "High water depth"]
    assert table["header_rows"] == 1


def test_a_group_that_starts_over_a_wide_column_is_not_that_columns_first_line(pdf):
    rules(pdf, 60, 250, 88, 118, 152)
    pdf.text(64, 106, "Berth")
    centre(pdf, 180, 100, "Tide")
    for y, row in ((112, ["Mean", "Max"]), (132, ["44.82 ± 0.59", "8"]), (146, ["6.37", "9"])):
        write(pdf, [64], y, [["North"]] * (y > 112))
        centre(pdf, 165, y, row[0])
        centre(pdf, 218, y, row[1])

    assert only_table(pdf)["rows"][:2] == [["Berth", "Tide", ""], ["", "Mean", "Max"]]


@pytest.mark.parametrize("has_grid", [True, False])
def test_a_name_of_two_lines_spans_the_two_rows_that_they_are_level_with(pdf, has_grid):
    rules(pdf, 60, 300, 89, 104, 132, 160)
    for x in (60, 120, 180, 240, 300) * has_grid:
        pdf.rule(x, 89, x, 160)
    write(pdf, [64, 124, 184, 244], 100, [["Basin", "Berth", "Boats", "Days"]])
    for top, name in ((114, "Inner"), (142, "Outer")):
        write(pdf, [64], top, [[name], ["(tidal)"]])
        write(pdf, [124, 184, 244], top, [["North", "12", "7"], ["South", "9", "31"]])

    table = only_table(pdf)

    assert table["rows"][1:3] == [["Inner (tidal)", "North", "12", "7"], ["", "South", "9", "31"]]
    assert spans_of(table) == {(1, 0, 2, 1), (3, 0, 2, 1)}


@pytest.mark.parametrize("name", ["MAPE", "mAP50", "Algorithm 1", "Scheme A"])
def test_a_cell_may_read_like_the_label_of_a_caption(pdf, name):
    rows = [["Name", "Ebb", "Flood"], ["Bias", "0.31", "0.22"], [name, "9.1", "7.0"]]
    tabular(pdf, [*rows, ["Spread", "0.44", "0.35"]], gutter=14)

    assert only_table(pdf)["rows"][:3] == rows


def test_a_frame_with_one_upright_rule_holds_rows_of_words(pdf):
    rows = [
        ["CPU", "Eight cores at 3.2 GHz"],
        ["GPU", "One card, 24 GB"],
        ["RAM", "64 GB"],
        ["OS", "Linux"],
    ]
    pdf.canvas.grid([60, 94, 209], [HEIGHT - 91.5, HEIGHT - 140])
    write(pdf, [66, 100], 100, rows, pitch=12)
    for top in (40, 166):
        pdf.prose(20, top, letters=52)
        pdf.prose(280, top + 50, letters=52)

    assert only_table(pdf)["rows"] == rows


def test_a_header_stays_one_when_a_second_starts_with_the_same_word(pdf):
    rows = [["Berth", "Depth"], ["North", "3.1"], ["South", "3.4"], ["Berth", "Fee"], ["East", "9"]]
    tabular(pdf, rows, gutter=14)

    assert only_table(pdf)["header_rows"] == 1


def test_a_table_with_a_plain_header_of_its_own_does_not_go_on_from_the_page_before(pdf):
    first = [["Berth", "Depth", "Boats"], ["North", "3.1", "12"], ["South", "3.4", "9"]]
    second = [["Month", "Rain", "Gales"], ["April", "51.0", "3"], ["June", "20.5", "1"]]
    tabular(pdf, first, gutter=14, top=700)
    pdf.next_page()
    tabular(pdf, second, gutter=14)

    assert [table.metadata["rows"] for table in of_type(pdf.convert(), "table")] == [first, second]


def test_rows_with_space_under_their_text_are_one_table(pdf):
    lines = textwrap.wrap(PROSE, 60)[:3]
    rules(pdf, 58, 500, *range(100, 101 + 4 * 60, 60))
    for row in range(4):
        pdf.text(60, 122 + 60 * row, f"{row + 1}")
        pdf.lines(100, 110 + 60 * row, lines)
        pdf.text(440, 122 + 60 * row, "2,466.00")

    body = [[f"{row + 1}", " ".join(lines), "2,466.00"] for row in range(4)]
    assert only_table(pdf)["rows"] == body


def test_rows_that_are_padded_far_apart_need_no_rules(pdf):
    rows = [["Free", "1", "Notice board"], ["Crew", "up to 20", "Mail"], ["Fleet", "any", "Phone"]]
    for x, text in ((60, "Plan"), (130, "Seats"), (200, "Support")):
        pdf.text(x, 100, text, font=BOLD)
    write(pdf, [60, 130, 200], 136, rows, pitch=36)

    assert only_table(pdf)["rows"] == [["Plan", "Seats", "Support"], *rows]


def test_letter_spaced_cells_keep_to_their_columns(pdf):
    rows = [["ITEM NAME", "TOTAL DUE"], ["Deck paint", "9.90"], ["Fender set", "8.00"]]
    rules(pdf, 56, 420, 106, 126, 146)
    for y, row in enumerate(rows):
        for x, text in zip((60, 260), row, strict=True):
            pdf.canvas.setFont("Helvetica" if y else BOLD, 10)
            pdf.canvas.drawString(x, HEIGHT - 100 - 20 * y, text, charSpace=4.5)

    def closed(rows):
        return [[cell.replace(" ", "") for cell in row] for row in rows]

    assert closed(only_table(pdf)["rows"]) == closed(rows)


def test_names_that_are_spread_to_one_width_are_one_column(pdf):
    rules(pdf, 56, 330, 88, 104, 190)
    names = ["张三", "王小明", "李四", "赵五", "陈大文", "刘六"]
    for x, text in ((60, "姓名"), (130, "电话"), (230, "部门")):
        pdf.text(x, 100, text, font=CHINESE)
    for y, name in enumerate(names):
        for at, character in enumerate(name):
            pdf.text(60 + 20 * at / (len(name) - 1), 116 + 14 * y, character, font=CHINESE)
        pdf.text(130, 116 + 14 * y, f"5550-010{y}")
        pdf.text(230, 116 + 14 * y, "码头管理", font=CHINESE)

    rows = only_table(pdf)["rows"][1:]

    assert [[row[0].replace(" ", ""), *row[1:]] for row in rows] == [
        [name, f"5550-010{y}", "码头管理"] for y, name in enumerate(names)
    ]


def test_a_name_and_a_number_like_the_one_above_are_a_row_among_blank_cells(pdf, monkeypatch):
    never = SimpleNamespace(chances=lambda features: np.zeros(len(features["pitch"])))
    monkeypatch.setattr("doclane.pages.tables.row_breaks.trees", lambda name: never)
    rules(pdf, 56, 560, 88, 104, 216)
    names = ["王小明", "张小三", "李小四", "赵小五"]
    for x in (60, 230, 400):
        pdf.text(x, 100, "姓名", font=CHINESE)
        pdf.text(x + 50, 100, "电话", font=CHINESE)
    for top, (x, count) in product((116, 168), ((60, 4), (230, 1), (400, 1))):
        for y, name in enumerate(names[:count]):
            pdf.text(x, top + 13 * y, name, font=CHINESE)
            pdf.text(x + 50, top + 13 * y, f"5550-1000020{y}")

    people = [[name, f"5550-1000020{y}"] for y, name in enumerate(names)]
    assert [row[:2] for row in only_table(pdf)["rows"][1:]] == people * 2


def test_headings_in_the_margin_beside_ruled_blocks_of_text_are_no_table(pdf):
    names = ["Introduction", "Moorings", "Night work"]
    rules(pdf, 140, 500, *range(90, 91 + 3 * 56, 56))
    for row, name in enumerate(names):
        pdf.text(60, 108 + 56 * row, name, font=BOLD)
        pdf.prose(140, 108 + 56 * row)

    document = pdf.convert()

    assert not of_type(document, "table")
    assert " ".join(texts(document)) == " ".join(f"{name} {PROSE}" for name in names)


def test_columns_of_prose_that_are_drawn_a_line_of_each_at_a_time_are_no_table(pdf):
    articles = [
        PROSE,
        "Fees for the winter are due in October and may be paid at the office on any weekday.",
        "Children must wear a life jacket on every pontoon. Dogs are welcome on a lead, but not",
    ]
    for x, heading in zip((40, 210, 380), ("Moorings", "Fees", "Safety"), strict=True):
        pdf.text(x, 88, heading, font=BOLD)
    columns = [textwrap.wrap(article, 30)[:3] for article in articles]
    write(pdf, [40, 210, 380], 100, zip(*columns, strict=True), pitch=12)

    assert not of_type(pdf.convert(), "table")


def test_header_rows_is_a_number_when_a_running_header_has_left_the_table(pdf):
    for page in (1, 2):
        pdf.table(20, [["Annual return", "Draft", f"Page {page}"]], ruled=False)
        rows = [[f"Berth {n}", "Rope", f"{n}.50"] for n in range(9 * page, 9 * page + 9)]
        pdf.table(40, [["Berth", "Item", "Fee"], *rows], ruled=False)
        pdf.next_page()

    counts = [table.metadata["header_rows"] for table in of_type(pdf.convert(), "table")]

    assert json.dumps(counts[0]) == "1"


def test_the_heading_of_a_column_between_two_groups_heads_neither(pdf):
    rules(pdf, 60, 360, 88, 124, 158)
    rules(pdf, 116, 204, 104)
    rules(pdf, 266, 354, 104)
    pdf.rule(110, 88, 110, 158)
    for x, y, text in (
        (80, 107, "Berth"),
        (160, 100, "Ebb"),
        (235, 107, "Size"),
        (310, 100, "Flood"),
    ):
        centre(pdf, x, y, text)
    for y, row in (
        (119, ["", "Min", "Max", "", "Min", "Max"]),
        *((y, ["North", *["1.5"] * 5]) for y in (138, 152)),
    ):
        for x, text in zip((80, 135, 185, 235, 285, 335), row, strict=True):
            centre(pdf, x, y, text)

    assert only_table(pdf)["rows"][:2] == [
        ["Berth", "Ebb", "", "Size", "Flood", ""],
        ["", "Min", "Max", "", "Min", "Max"],
    ]
