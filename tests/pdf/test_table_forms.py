"""Invoices and forms, whose blocks and boxes line up without being one table."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import BOLD, HEIGHT, texts
from tests.support.documents import of_type

ADDRESS = ["Bill to", "Quay Supplies Ltd", "4 Quay Street", "Port Ellen"]
FIELDS = [["Invoice no", "INV-2041"], ["Date", "12 March 2025"], ["PO number", "77120"]]
ITEMS = [
    ["Description", "Qty", "Unit price", "Amount"],
    ["Mooring rope", "2", "40.00", "80.00"],
    ["Fender set", "1", "180.00", "180.00"],
]
TOTALS = [["Subtotal", "260.00"], ["VAT 20%", "52.00"], ["Total due", "312.00"]]
ENDS = [340, 440, 540]


def flush_right(pdf, right, y, text, font="Helvetica"):
    pdf.text(right - stringWidth(text, font, 10), y, text, font=font)


def pairs(pdf, top, rows):
    for y, (label, value) in enumerate(rows):
        pdf.text(400, top + 13 * y, label)
        flush_right(pdf, 540, top + 13 * y, value)


def items(pdf, top, rows=ITEMS):
    for y, (name, *figures) in enumerate(rows):
        font = "Helvetica" if y else BOLD
        pdf.text(60, top + 18 * y, name, font=font)
        for right, text in zip(ENDS, figures, strict=True):
            flush_right(pdf, right, top + 18 * y, text, font)


def tables_of(document):
    return [table.metadata["rows"] for table in of_type(document, "table")]


@pytest.mark.parametrize("rules", [[], [148, 166], [82, 166]])
def test_the_blocks_of_an_invoice_stay_apart(pdf, rules):
    for y in rules:
        pdf.rule(56, y, 544, y)
    pdf.lines(60, 100, ADDRESS)
    pairs(pdf, 100, FIELDS)
    items(pdf, 160)
    pdf.lines(60, 216, ["Harbour Savings", "Account 6016 1331", "Sort code 20-11-04"])
    pairs(pdf, 216, TOTALS)

    document = pdf.convert()

    assert tables_of(document) == [FIELDS, ITEMS, TOTALS]
    assert [table.metadata["header_rows"] for table in of_type(document, "table")] == [0, 1, 0]
    assert " ".join(ADDRESS) in " ".join(" ".join(texts(document)).split())


def test_two_addresses_over_the_items_are_text(pdf):
    pdf.lines(60, 100, ADDRESS)
    pdf.lines(420, 100, ["Ship to", "Mara Lind", "18 Hill Road", "Oban"])
    items(pdf, 160)

    assert tables_of(pdf.convert()) == [ITEMS]


def test_an_invoice_of_one_item_has_a_table(pdf):
    items(pdf, 160, ITEMS[:2])

    assert tables_of(pdf.convert()) == [ITEMS[:2]]


def test_items_whose_figures_are_centred_on_two_lines_stay_in_the_table(pdf):
    rows = [["Qty", "Description", "Amount"]]
    pdf.rule(56, 88, 544, 88)
    pdf.rule(56, 106, 544, 106)
    for right, text in zip((90, 151.5, 540), rows[0], strict=True):
        flush_right(pdf, right, 100, text, BOLD)
    for top, name in ((122, "Mooring rope"), (156, "Fender set"), (190, "Anchor chain")):
        flush_right(pdf, 90, top + 6, "12")
        pdf.lines(96, top, [name, "Second quality"])
        flush_right(pdf, 540, top + 6, "80.00")
        rows.append(["12", f"{name} Second quality", "80.00"])

    assert tables_of(pdf.convert()) == [rows]


def test_a_footer_under_a_table_is_not_its_last_row(pdf):
    rows = [[str(line), f"{line}0-{line}9", "Transaction code"] for line in range(1, 9)]
    pdf.table(580, rows, ruled=False, height=18)
    pdf.rule(50, 727, 550, 727)
    for x, text in ((64, "Cat. No. 28171"), (174, "June 2022"), (284, "Harbour manual")):
        pdf.text(x, 738, text)

    assert tables_of(pdf.convert()) == [rows]


def test_the_first_figures_over_a_rule_are_not_part_of_the_header(pdf):
    rows = [["All ages", "59%", "47%"], ["Young", "74%", "65%"], ["Old", "37%", "21%"]]
    pdf.text(174, 100, "Online", font=BOLD)
    pdf.text(284, 100, "Broadband", font=BOLD)
    pdf.table(102, rows, ruled=False)
    for y in (88, 122, 164):
        pdf.rule(60, y, 390, y)

    assert tables_of(pdf.convert()) == [[["", "Online", "Broadband"], *rows]]


def test_the_masthead_of_a_form_is_text(pdf):
    for y in (90, 120, 150):
        pdf.rule(40, y, 560, y)
    for x, top, bottom in ((130, 40, 90), (470, 40, 90), (400, 90, 150)):
        pdf.rule(x, top, x, bottom)
    pdf.text(42, 60, "Form 88", 16, BOLD)
    pdf.lines(42, 75, ["Harbour Office", "Port Ellen"], 7)
    pdf.text(180, 62, "Return of Mooring Fees", 16, BOLD)
    pdf.lines(475, 60, ["Sequence No. 12", "Keep a copy"], 7)
    boxes = [["Name of the owner", "Licence number"], ["Name of the vessel", "Length in metres"]]
    for y, row in zip((100, 130), boxes, strict=True):
        pdf.text(42, y, row[0], 8)
        pdf.text(404, y, row[1], 8)

    document = pdf.convert()

    assert "Return of Mooring Fees" in texts(document)
    assert tables_of(document) == [boxes]


def test_the_lines_of_a_form_keep_the_headings_of_their_blanks(pdf):
    walls = [280, 305, 355, 370, 420, 435, 485, 500, 545]
    for y in (80, 110, 110 + 22 * 14):
        pdf.rule(40, y, 560, y)
    for x in walls:
        pdf.rule(x, 80 if x in (305, 370, 435, 500) else 110, x, 110 + 22 * 14)
    headings = ["Kind of fee", "(a) Paid", "(b) 10%", "(c) 15%", "(d) 30%"]
    for x, text in zip((100, 315, 380, 445, 510), headings, strict=True):
        pdf.text(x, 98, text, 8)
    for line in range(1, 23):
        pdf.text(42, y := 106 + 14 * line, f"Fees of berth {line} " + ". " * 12, 8)
        pdf.text(286, y, str(line), 8, BOLD)
        pdf.rule(280, y + 4, 560, y + 4)
    pdf.text(380, 106 + 14 * 3, "1,250", 8)

    (rows,) = tables_of(pdf.convert())

    assert [text for text in rows[0] if text] == headings
    assert rows[3][0] == "Fees of berth 3"
    assert rows[3].index("1,250") == rows[0].index("(b) 10%")


def test_text_is_not_joined_across_the_side_of_a_box(pdf):
    pdf.rule(206, 88, 206, 104)
    pdf.text(60, 100, "Give the address of the owner of")
    pdf.text(212, 100, "and the port where it is kept")

    assert len(texts(pdf.convert())) == 2


def test_a_heading_off_to_one_side_of_its_column_is_in_the_header(pdf):
    header = ["LINE", "POSITION", "DESCRIPTION"]
    rows = [[str(line), f"{line}0-{line}9", "Transaction code"] for line in range(1, 9)]
    for x, text in zip((52, 190, 314), header, strict=True):
        pdf.text(x, 100, text, font=BOLD)
    pdf.table(124, rows, ruled=False, left=90, height=18)

    assert tables_of(pdf.convert()) == [[header, *rows]]


def test_a_title_over_columns_of_short_lines_is_no_table(pdf):
    pdf.text(60, 70, "Harbour Rules", 24)
    pdf.text(420, 70, "Office of the Warden")
    for y in (96, 108, 120):
        for x in (60, 240, 420):
            pdf.text(x, y, "See the Notice on Fees")

    assert not tables_of(pdf.convert())


def test_the_name_of_a_form_is_its_title_and_its_larger_number_is_not(pdf):
    pdf.text(42, 60, "8840NR", 24, BOLD)
    pdf.text(200, 90, "Return of Mooring Fees", 14, BOLD)
    pdf.prose(42, 130)

    assert texts(pdf.convert(), "title") == ["Return of Mooring Fees"]


def comb(pdf, left, top, text):
    pdf.canvas.grid(
        [left + 14 * x for x in range(len(text) + 1)], [HEIGHT - top, HEIGHT - top - 18]
    )
    for x, character in enumerate(text):
        pdf.text(left + 14 * x + 3, top + 13, character, font="Courier")


def test_the_characters_in_a_comb_are_one_entry(pdf):
    pdf.text(60, 113, "Name")
    pdf.text(60, 153, "Amount")
    pdf.text(60, 193, "Refund")
    comb(pdf, 120, 100, "ANN AMES    ")
    for top, groups in [(140, ["   ", "  1", "250"]), (180, ["   "] * 3)]:
        for at, group in enumerate(groups):
            comb(pdf, 120 + 56 * at, top, group)
            pdf.text(166 + 56 * at, top + 13, "," * (at < 2), font="Courier")
        pdf.canvas.rect(280, HEIGHT - top - 14, 2, 2, stroke=0, fill=1)
        comb(pdf, 288, top, "00")

    assert " ".join(texts(pdf.convert())) == "Name ANN AMES Amount 1,250.00 Refund .00"


def test_a_scale_of_boxes_is_no_comb(pdf):
    comb(pdf, 120, 100, "1234567")

    assert "1234567" not in pdf.convert().to_markdown()


def test_the_figures_at_the_ticks_of_an_axis_are_no_comb(pdf):
    pdf.rule(120, 118, 260, 118)
    for at, figure in enumerate("24680246"):
        pdf.rule(120 + 20 * at, 112, 120 + 20 * at, 118)
        if 0 < at < 7:
            pdf.text(117 + 20 * at, 110, figure)

    assert "468" not in pdf.convert().to_markdown()


def test_a_grid_of_blanks_in_a_form_keeps_a_note_on_its_left_out_of_its_rows(pdf):
    for y in (100, 172, 260):
        pdf.rule(36, y, 576, y)
    for y in (124, 136, 148, 160):
        pdf.rule(94, y, 576, y)
    for x, top in [(266, 100), (352, 100), (418, 100), (496, 112)]:
        pdf.rule(x, top, x, 172)
    pdf.lines(36, 132, ["If more than", "four, see the", "next page"], 8)
    pdf.text(430, 109, "Tick if the person qualifies", 8)
    for x, text in [
        (96, "Name"),
        (270, "Number"),
        (356, "Relation"),
        (422, "Child"),
        (500, "Other"),
    ]:
        pdf.text(x, 120, text, 8)
    pdf.text(96, 133, "Ann Ames", 8)
    pdf.rule(504, 172, 504, 260)
    for y in range(184, 256, 12):
        pdf.text(96, y - 2, "Wages and tips . . . . . . . . . . . .", 8)
        pdf.rule(504, y, 576, y)

    (table,) = of_type(pdf.convert(), "table")

    assert table.metadata["rows"][:3] == [
        [
            "If more than four, see the next page",
            "Name",
            "Number",
            "Relation",
            "Tick if the person qualifies",
            "",
        ],
        ["", "", "", "", "Child", "Other"],
        ["", "Ann Ames", "", "", "", ""],
    ]


def test_a_note_in_the_margin_joins_none_of_the_numbered_lines_beside_it(pdf):
    for number in range(8, 12):
        y = 12 * number
        pdf.text(100, y, f"{number}", 8)
        pdf.text(120, y, "Add the lines above " + ". " * 30, 8)
        pdf.text(340, y, f"{number}", 8)
    pdf.lines(36, 96, ["Married filing", "jointly or a", "surviving spouse"], 7)

    assert "Married filing jointly or a surviving spouse" in texts(pdf.convert())
