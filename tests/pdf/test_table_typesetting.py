"""Tables as TeX sets them: tight, ruled here and there, and written a cell at a time."""

from itertools import accumulate

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import BOLD, CHINESE, HEIGHT, texts
from tests.support.documents import of_type

SCORES = [
    ["Method", "Recall", "Precision"],
    ["Baseline", "71.2", "64.0"],
    ["Forest", "75.9", "70.3"],
    ["Boosting", "80.4", "77.1"],
]


def only_table(pdf):
    (table,) = of_type(pdf.convert(), "table")
    return table.metadata


def spans_of(table):
    return {(s["row"], s["column"], s["rows"], s["columns"]) for s in table.get("spans", ())}


def write(pdf, xs, top, rows, pitch=14):
    for y, row in enumerate(rows):
        for x, text in zip(xs, row, strict=False):
            pdf.text(x, top + y * pitch, text)


def rules(pdf, left, right, *ys):
    for y in ys:
        pdf.rule(left, y, right, y)


def justify(pdf, left, right, y, line):
    words = line.split()
    widths = [stringWidth(word, "Helvetica", 10) for word in words]
    space = (right - left - sum(widths)) / (len(words) - 1)
    for word, x in zip(words, accumulate([left, *(w + space for w in widths)]), strict=False):
        pdf.text(x, y, word)


def test_the_words_of_a_narrow_justified_cell_are_no_columns(pdf):
    rules(pdf, 60, 260, 90, 106, 222)
    write(pdf, [64, 150], 101, [["Berth", "Work"]])
    cells = {
        "North": ["Clear the weed and the", "rope from", "the slipway"],
        "South": ["Paint the", "rails of", "the jetty"],
        "East": ["Count all the moorings", "that came", "loose"],
    }
    right = 150 + stringWidth("Clear the weed and the", "Helvetica", 10)
    for row, (name, lines) in enumerate(cells.items()):
        pdf.text(64, y := 119 + 36 * row, name)
        justify(pdf, 150, right, y, lines[0])
        justify(pdf, 150, right, y + 12, lines[1])
        pdf.text(150, y + 24, lines[2])

    assert only_table(pdf)["rows"][1:] == [[name, " ".join(x)] for name, x in cells.items()]


def test_cells_that_are_hardly_more_than_a_space_apart_are_parted(pdf):
    rows = [["Set", "Before", "After"], *([name, "12.5 ms", "10.1 ms"] for name in "ABC")]
    rules(pdf, 60, 200, 90, 105, 150)
    write(pdf, [64, 110, 110 + stringWidth("12.5 ms", "Helvetica", 10) + 4.2], 101, rows)

    assert only_table(pdf)["rows"] == rows


def test_two_rows_of_words_between_rules_are_two_rows(pdf):
    rows = [["Name", "Value"], ["Optimizer", "Adam"], ["Schedule", "Linear"]]
    rows += [["Sampler", "Random"], ["Loss", "Hinge"], ["Pooling", "Mean"], ["Norm", "Layer"]]
    rules(pdf, 60, 200, 90, 104, 132, 160, 188)
    write(pdf, [64, 150], 100, rows)

    assert only_table(pdf)["rows"] == rows


@pytest.mark.parametrize("has_heading", [True, False])
def test_a_name_of_two_lines_spans_the_rows_beside_it(pdf, has_heading):
    rules(pdf, 60, 330, 90, 105, 163, 221)
    write(pdf, [64, 140, 220, 280], 101, [["Set" * has_heading, *SCORES[0]]])
    for top, name in ((116, ["Open", "water"]), (174, ["Inner", "basin"])):
        pdf.lines(64, top + 15, name)
        write(pdf, [140, 220, 280], top, [*SCORES[1:], ["Ours", "85.0", "81.9"]])

    table = only_table(pdf)

    assert [row[0] for row in table["rows"][1::4]] == ["Open water", "Inner basin"]
    assert spans_of(table) == {(1, 0, 4, 1), (5, 0, 4, 1)}


def test_an_underlined_figure_makes_no_row_in_a_grid_of_columns(pdf):
    rows = [["Method", "F1"], ["Baseline", "71.25"], ["Forest", "75.90"], ["Ours", "80.45"]]
    rules(pdf, 60, 149, 90, 104, 148)
    for x in (60, 120, 149):
        pdf.rule(x, 90, x, 148)
    write(pdf, [64, 122], 100, rows)
    pdf.rule(122, 130, 147, 130)

    table = only_table(pdf)

    assert table["rows"] == rows
    assert not spans_of(table)


def test_an_upright_rule_with_breaks_does_not_cut_a_table_short(pdf):
    rules(pdf, 60, 270, 90, 105, 203)
    write(pdf, [64, 150, 210], 101, SCORES[:1])
    pdf.rule(140, 92, 140, 103)
    for top in (107, 157):
        pdf.rule(140, top, 140, top + 44)
        write(pdf, [64, 150, 210], top + 11, SCORES[1:])

    assert only_table(pdf)["rows"] == SCORES + SCORES[1:]


def test_a_slash_in_the_corner_makes_no_drawing_of_a_table(pdf):
    rules(pdf, 60, 270, 80, 108, 155)
    pdf.rule(60, 80, 135, 108)
    pdf.text(110, 90, "Test")
    pdf.text(62, 104, "Train")
    write(pdf, [150, 210], 97, [SCORES[0][1:]])
    write(pdf, [64, 150, 210], 120, SCORES[1:])

    document = pdf.convert()

    assert [element.type for element in document.elements] == ["table"]
    assert document.elements[0].metadata["rows"][-3:] == SCORES[1:]


def test_errors_over_and_under_a_figure_are_not_shuffled(pdf):
    pdf.text(60, 100, "The mass is 36.81")
    left = 60 + stringWidth("The mass is 36.81", "Helvetica", 10)
    for y, sign, digits in ((96, "+0.", "96"), (103, "-0.", "08")):
        pdf.text(left, y, sign, 7)
        pdf.text(left + stringWidth(sign, "Helvetica", 7), y, digits, 7, "Times-Roman")

    (text,) = texts(pdf.convert())

    assert "96" in text.partition("0.08")[0]
    assert "+0.96" in text or "⁺⁰" in text


def test_a_bold_title_between_rules_is_a_row_of_its_own(pdf):
    rules(pdf, 60, 270, 90, 105, 163, 221)
    write(pdf, [64, 150, 210], 101, SCORES[:1])
    for top, title in ((116, "Small"), (174, "Large")):
        pdf.text(64, top, title, font=BOLD)
        write(pdf, [64, 150, 210], top + 14, SCORES[1:])

    assert only_table(pdf)["rows"][1:6] == [["Small", "", ""], *SCORES[1:], ["Large", "", ""]]


def test_a_table_with_no_last_rule_does_not_run_into_the_next(pdf):
    rules(pdf, 60, 270, 90, 105, 175, 190, 236)
    write(pdf, [64, 150, 210], 101, SCORES)
    write(pdf, [64, 150, 210], 186, SCORES)

    assert [table.metadata["rows"] for table in of_type(pdf.convert(), "table")] == [SCORES] * 2


def test_a_word_that_runs_over_a_rule_stays_whole(pdf):
    rows = [["Cause", "Flights"], ["Returned to departure airport", ""], ["Weather", "4"]]
    pdf.table(80, [*rows, ["Repairs", "2"]], width=120)

    assert only_table(pdf)["rows"][1] == rows[1]


def test_a_row_may_start_with_the_name_of_a_file(pdf):
    rows = [["File", "Size"], ["main.tex", "12"], ["figure1.pdf", "340"], ["notes.txt", "2"]]
    rules(pdf, 60, 200, 90, 105, 150)
    write(pdf, [64, 160], 101, rows)

    assert only_table(pdf)["rows"] == rows


def test_the_numbered_steps_of_an_algorithm_are_no_table(pdf):
    steps = ["Read the tide", "Open the gate", "Wait an hour", "Close the gate", "Log the time"]
    rules(pdf, 60, 300, 88, 165)
    write(pdf, [64, 90], 101, [[f"{n}:", step] for n, step in enumerate(steps, 1)])

    assert not of_type(pdf.convert(), "table")


def test_a_table_on_a_drawn_panel_is_a_table(pdf):
    pdf.canvas.roundRect(40, 560, 300, 190, 12)
    pdf.canvas.circle(320, 580, 18)
    rules(pdf, 60, 270, 90, 105, 150)
    write(pdf, [64, 150, 210], 101, SCORES)

    assert only_table(pdf)["rows"] == SCORES


def test_short_chinese_rows_between_the_same_rules_stay_apart(pdf):
    rows = [
        ["文件", "说明"],
        ["主文档", "正文"],
        ["配置文件", "选项"],
        ["参考文献数据库", "全部引用的文献"],
    ]
    rules(pdf, 60, 260, 88, 105, 135, 152)
    for y, row in zip((101, 116, 130, 147), rows, strict=True):
        pdf.text(64, y, row[0], font=CHINESE)
        pdf.text(170, y, row[1], font=CHINESE)

    assert only_table(pdf)["rows"] == rows


def test_an_upright_rule_that_stops_at_a_title_does_not_part_the_header_from_its_rows(pdf):
    rules(pdf, 60, 270, 76, 90, 105, 168)
    for top, bottom in ((76, 105), (122, 168)):
        for x in (140, 204):
            pdf.rule(x, top, x, bottom)
    write(pdf, [150, 210], 86, [["Open", "Closed"]])
    write(pdf, [64, 150, 210], 101, SCORES[:1])
    pdf.text(135, 117, "Small models")
    write(pdf, [64, 150, 210], 133, SCORES[1:])

    assert only_table(pdf)["rows"][-3:] == SCORES[1:]


def test_a_cross_of_two_rules_makes_a_small_table(pdf):
    rows = [["Tide", "Gate"], ["Ebb", "Shut"]]
    write(pdf, [64, 110], 101, rows)
    pdf.rule(58, 105, 140, 105)
    pdf.rule(100, 91, 100, 119)

    assert only_table(pdf)["rows"] == rows


def test_a_figure_centred_on_a_wrapped_cell_does_not_join_the_row_above(pdf):
    rules(pdf, 60, 330, 90, 105, 185)
    write(pdf, [64, 100, 290], 101, [["Step", "Change", "Error"], ["A", "Longer rope", "6.01"]])
    write(pdf, [64, 100, 290], 129, [["B", "Heavier chain", "5.98"]])
    pdf.text(64, 149, "C")
    pdf.lines(100, 143, ["Longer rope, a heavier chain and", "a second anchor"])
    pdf.text(290, 149, "6.08")
    write(pdf, [64, 100, 290], 169, [["D", "New buoy", "5.95"]])

    assert [row[2] for row in only_table(pdf)["rows"]] == ["Error", "6.01", "5.98", "6.08", "5.95"]


def test_headings_that_are_centred_in_height_stay_in_their_own_groups(pdf):
    def centred(y, cells, font="Helvetica"):
        for x, text in cells:
            pdf.text(x - stringWidth(text, font, 8) / 2, y, text, 8, font)

    xs = [80, 165, 205, 255, 305, 355, 405, 455, 505]
    rules(pdf, 183, 530, 90, 124)
    rules(pdf, 52, 530, 80, 102, 136, 148, 160, 172, 184)
    centred(99, [(232, "Standard"), (355, "Winter"), (480, "Visitors")], BOLD)
    centred(111, [(x, "Mooring") for x in (255, 405, 505)])
    centred(116, [(205, "Toll"), (305, "Day toll"), (355, "Night toll"), (455, "Toll")])
    centred(121, [(x, "Charge") for x in (255, 405, 505)])
    centred(133, zip(xs, ["Berth", "Quay", *["EUR"] * 7], strict=True))
    for row, name in enumerate(["North", "South", "East", "West"]):
        figures = [f"{20 + row}.{10 + column}" for column in range(7)]
        centred(145 + 12 * row, zip(xs, [name, f"1{row}", *figures], strict=True))
    (table,) = of_type(pdf.convert(), "table")

    assert {(0, 2, 1, 2), (0, 4, 1, 3), (0, 7, 1, 2)} <= spans_of(table.metadata)
    assert table.text.count("Mooring Charge") == 3


COLUMNS = (60, 160, 320, 400)


def bold_header(pdf, y, names=("Date", "Description", "Debit", "Balance")):
    for x, name in zip(COLUMNS, names, strict=True):
        pdf.text(x, y, name, font=BOLD)


def entries(count):
    return [
        [f"0{n} Mar", f"Mooring fee {n}", f"{n}4.50", f"{n},210.00"] for n in range(2, count + 2)
    ]


def test_a_first_row_of_dashes_is_no_header(pdf):
    for x, name in zip(COLUMNS, ["科目", "期初余额", "借方", "贷方"], strict=True):
        pdf.text(x, 100, name, font=CHINESE)
    amounts = [["-", "-", "-"], *([f"{n},234.50", f"{n}7.25", "-"] for n in range(1, 6))]
    for row, values in enumerate(amounts, 1):
        pdf.text(60, 100 + 14 * row, f"银行存款{row}", font=CHINESE)
        for x, value in zip(COLUMNS[1:], values, strict=True):
            pdf.text(x + 2, 100 + 14 * row, "¥")
            pdf.text(x + 60 - stringWidth(value, "Helvetica", 10), 100 + 14 * row, value)

    table = only_table(pdf)
    assert (table["header_rows"], table["rows"][1]) == (1, ["银行存款1", "¥ -", "¥ -", "¥ -"])


def test_a_wrapped_cell_that_is_centred_on_the_first_row_is_no_header(pdf):
    bold_header(pdf, 100)
    pdf.lines(160, 116, ["Direct debit Harbour Gas", "Ref 99812"])
    write(pdf, (60, 320, 400), 122, [["01 Mar", "93.74", "820.00"]])
    write(pdf, COLUMNS, 144, entries(5), 16)

    assert only_table(pdf)["rows"][0] == ["Date", "Description", "Debit", "Balance"]


def test_the_edge_of_a_stripe_does_not_make_a_header_of_the_first_row(pdf):
    bold_header(pdf, 100)
    pdf.canvas.setFillGray(0.93)
    for top in (120, 152, 184):
        pdf.canvas.rect(56, HEIGHT - top - 16, 400, 16, stroke=0, fill=1)
    pdf.canvas.setFillGray(0)
    write(pdf, COLUMNS, 116, entries(7), 16)

    table = only_table(pdf)
    assert (table["header_rows"], table["rows"][1:]) == (1, entries(7))


def test_the_fields_of_a_form_stay_out_of_the_table_under_them(pdf):
    write(pdf, (60, 320), 100, [["Name: Quay Ltd", "Turnover: 1,250"]])
    write(pdf, (60,), 118, [["Country: France"], ["Net 30 days"]], 18)
    bold_header(pdf, 156)
    write(pdf, COLUMNS, 174, entries(5), 18)

    assert only_table(pdf)["rows"] == [["Date", "Description", "Debit", "Balance"], *entries(5)]
