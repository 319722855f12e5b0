"""The tables of statements, reports and printed spreadsheets, which have few rules or none."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import BOLD, CHINESE, texts

PLAIN = "Helvetica"
HEADER = ["Date", "Details", "Paid out", "Balance"]
ENTRIES = [[f"0{n}/03/2024", "Card purchase", f"{n}1.50", f"9{n}0.25"] for n in range(1, 6)]
LEFTS = [60, 170, 330, 440]


def tables(document):
    return [e.metadata["rows"] for e in document.elements if e.type == "table"]


def row(pdf, y, cells, lefts=LEFTS, font=PLAIN, size=10):
    for x, text in zip(lefts, cells, strict=False):
        pdf.text(x, y, text, size, font)


def statement(pdf, top, font=BOLD):
    row(pdf, top, HEADER, font=font)
    for number, cells in enumerate(ENTRIES, 1):
        row(pdf, top + 16 * number, cells)


@pytest.mark.parametrize("middle", ["Period: March", "31 March 2024"])
def test_the_fields_over_a_table_are_not_its_header(pdf, middle):
    row(pdf, 200, ["Account: 4471", middle, "Unit: GBP"], [60, 250, 440])
    statement(pdf, 218, PLAIN)

    assert tables(pdf.convert()) == [[HEADER, *ENTRIES]]


def test_the_fields_under_a_table_are_not_its_last_row(pdf):
    statement(pdf, 200)
    row(pdf, 296, ["Packed by: Ann", "Signed: Bob", "Bay: 12"], [60, 250, 425])

    assert tables(pdf.convert()) == [[HEADER, *ENTRIES]]


def test_addresses_do_not_head_the_items_of_an_order_in_plain_type(pdf):
    for number, cells in enumerate([["Vendor", "Ship to"], ["Globex plc", "Acme Ltd"]]):
        row(pdf, 200 + 16 * number, cells, [60, 330])
    statement(pdf, 248, PLAIN)

    assert tables(pdf.convert())[-1] == [HEADER, *ENTRIES]


def test_a_guests_details_do_not_take_the_first_rows_of_the_bill(pdf):
    details = [["Mr A Jones", "Room No.", ": 412"], ["14 Mill Lane", "Arrival", ": 03/03/24"]]
    for number, cells in enumerate([*details, ["Leeds", "Departure", ": 05/03/24"]]):
        row(pdf, 200 + 16 * number, cells, [60, 240, 328])
    statement(pdf, 254)

    assert tables(pdf.convert())[-1] == [HEADER, *ENTRIES]


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "bottom"])
@pytest.mark.parametrize("ruled", [False, True])
def test_a_time_and_the_end_of_a_reference_stay_in_their_cells(pdf, drop, ruled):
    row(pdf, 200, ["Time", "Amount", "Balance", "Reference"], font=BOLD)
    expected = []
    for number in range(1, 6):
        y, amounts = 192 + 32 * number, [f"{number}1.50", f"9{number}0.25"]
        time = [f"2024-03-0{number}", f"10:2{number}:00"]
        reference = [f"6222021058{number}", f"4686838{number}"]
        pdf.lines(60, y, time)
        row(pdf, y + drop, amounts, LEFTS[1:])
        pdf.lines(440, y, reference)
        if ruled:
            pdf.rule(56, y - 14, 520, y - 14)
        expected.append([" ".join(time), *amounts, " ".join(reference)])

    assert tables(pdf.convert()) == [[["Time", "Amount", "Balance", "Reference"], *expected]]


def test_a_spreadsheets_figures_stand_under_their_headings_on_every_page(pdf):
    header, edges = ["No", "Article", "Quantity", "Unit", "Price"], [60, 110, 250, 340, 420, 510]
    names, units = ["Hex bolt", "10 mm washer", "Cable tie"], ["box", "each", "m"]
    items = [
        [str(n), names[n % 3], str(n * n % 700), units[n % 3], f"{n * 3}.50"] for n in range(1, 56)
    ]
    row(pdf, 80, header, [x + 1.5 for x in edges], BOLD)
    for number, cells in enumerate(items, 1):
        if number == 44:
            pdf.next_page()
        for text, left, right in zip(cells, edges, edges[1:], strict=False):
            x = right - 1.5 - stringWidth(text, PLAIN, 10) if text[-1].isdigit() else left + 1.5
            pdf.text(x, 80 + 15 * (number % 44), text)

    assert tables(pdf.convert()) == [[header, *items]]


def test_the_name_of_a_group_is_not_the_start_of_its_first_row(pdf):
    rows = [["", "2024", "2023"], ["Products", "91,200.00", "80,100.00"]]
    rows += [["Total revenue", "91,200.00", "80,100.00"], [], ["Expenses", "", ""]]
    rows += [["Wages", "40,000.00", "38,000.00"], ["Rent", "6,000.00", "6,000.00"]]
    for number, cells in enumerate(rows):
        row(pdf, 200 + 15 * number, cells, [66 if number in (1, 5, 6) else 60, 300, 400])

    assert tables(pdf.convert()) == [list(filter(None, rows))]


def test_the_last_entry_of_a_price_list_keeps_its_description(pdf):
    for top, heading in ((200, "Salads"), (345, "Soups")):
        pdf.text(60, top, heading, 12, BOLD)
        for number, name in enumerate(["Classic", "Garden", "Spicy", "Royal"]):
            y = top + 24 + 28 * number
            pdf.text(60, y, name, font=BOLD)
            pdf.text(260, y, f"1{number}.50")
            pdf.text(60, y + 11, f"Served with {name} dressing", 9)

    ends = [rows[-1] for rows in tables(pdf.convert())]
    assert ends == 2 * [["Royal Served with Royal dressing", "13.50"]]


def test_a_laboratorys_ranges_and_comments_stay_in_its_table(pdf):
    rows = [["Test", "In range", "Out of range", "Reference"]]
    rows += [["Cholesterol", "", "232", "<200 mg/dL"], ["Triglycerides", "140", "", "<150 mg/dL"]]
    rows += [["Glucose", "92", "", "65-99 mg/dL"], ["Potassium", "", "3.2", "3.5-5.3 mmol/L"]]
    for number, cells in enumerate(rows):
        row(pdf, 200 + 16 * number + 22 * (number > 2), cells, font=PLAIN if number else BOLD)
        if number == 2:
            comment = "The range is lower for patients who have heart disease or two risks, " * 2
            pdf.lines(80, 245, [comment[:120], "factors."], 8)

    (found,) = tables(pdf.convert())
    assert found[:3] + found[4:] == rows
    assert found[3][0].endswith("factors.")


def test_the_longer_of_two_lists_side_by_side_keeps_its_last_rows(pdf):
    for y in (188, 204, 308):
        pdf.rule(56, y, 540, y)
    for left, numbers in ((60, range(1, 8)), (310, range(8, 13))):
        lefts = [left, left + 40, left + 120, left + 180]
        row(pdf, 200, ["No", "Test", "Result", "Unit"], lefts, BOLD)
        for at, number in enumerate(numbers, 1):
            row(pdf, 202 + 14 * at, [str(number), "Sodium", f"{number}.5", "g/L"], lefts)

    found = [cells[:3] for rows in tables(pdf.convert()) for cells in rows]
    assert ["6", "Sodium", "6.5"] in found
    assert ["7", "Sodium", "7.5"] in found


def test_each_partys_account_stays_in_its_column(pdf):
    rows = [["甲方：上海某某有限公司", "乙方：杭州某某有限公司"], ["代表：张三", "代表：李四"]]
    rows += [["开户行：工商银行", "开户行：建设银行"], ["账号：10012233", "账号：33009988"]]
    for number, cells in enumerate(rows):
        row(pdf, 300 + 18 * number, cells, [60, 320], CHINESE)

    assert tables(pdf.convert()) == [rows]


def test_the_answers_of_an_examination_are_no_table(pdf):
    for number in range(4):
        y = 200 + 44 * number
        pdf.text(60, y, f"{number + 1}. Which is least?")
        row(pdf, y + 22, [f"{x}. {number}{at}" for at, x in enumerate("ABCD")], [80, 200, 320, 440])

    document = pdf.convert()
    assert not tables(document)
    assert texts(document, "list_item")[0] == "Which is least?"


def test_a_last_row_with_colons_stays_where_other_rows_have_them(pdf):
    rows = [["Details", "Rate", "Notes"], ["Fee: monthly", "Band: 4", "Late"]]
    rows += [["Rent", "Band: 1", "Paid"], ["Card", "Band: 2", "Paid"], ["Fee: yearly", "Band: 7"]]
    for number, cells in enumerate(rows):
        row(pdf, 200 + 16 * number, cells, font=PLAIN if number else BOLD)

    assert tables(pdf.convert())[0][-1] == ["Fee: yearly", "Band: 7", ""]


def test_the_names_in_a_merged_cell_are_not_shared_out_among_its_columns(pdf):
    for y in (200, 220, 240, 260):
        pdf.rule(60, y, 460, y)
    for x in (60, 160, 260, 360, 460):
        pdf.rule(x, 200, x, 240 if x in (260, 360) else 260)
    lefts, names = [64, 164, 264, 364], ["张伟", "刘小洋", "陈静", "杨小明", "赵磊"]
    row(pdf, 214, ["时间", "三月五日", "地点", "会议室"], lefts, CHINESE)
    row(pdf, 234, ["主持人", "王强", "记录人", "李娜"], lefts, CHINESE)
    row(pdf, 254, ["参会人员", *names], [64, 164, 194, 234, 264, 304], CHINESE)

    assert tables(pdf.convert())[0][-1][1] == " ".join(names)
