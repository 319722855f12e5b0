"""What forms, invoices, manuals and printed web pages do to their text."""

import numpy as np
import pytest
import reportlab
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from doclane.converters.pdf.radicals import mend_radicals
from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts

pdfmetrics.registerFont(TTFont("Embedded", f"{reportlab.__path__[0]}/fonts/Vera.ttf"))


def codes(document):
    return [warning.code for warning in document.warnings]


def tables(document):
    return [e.metadata["rows"] for e in document.elements if e.type == "table"]


def test_dots_set_wide_apart_keep_a_line_of_a_form_together(pdf):
    labels = ["Wages and tips", "Interest that is taxable", "Pensions", "Total of all your income"]
    for row, label in enumerate(labels):
        y = 200 + 12 * row
        pdf.text(100, y, label, 8)
        end = 100 + pdfmetrics.stringWidth(label, "Helvetica", 8)
        for x in range(int(end // 12 + 2) * 12, 480, 12):
            pdf.text(x, y, ".", 8)
        pdf.text(488, y, f"{row + 1}a", 8, BOLD)

    lines = "\n".join(texts(pdf.convert())).replace(" .", "").splitlines()

    assert [" ".join(line.split()) for line in lines] == [
        f"{label} {row + 1}a" for row, label in enumerate(labels)
    ]


def test_a_dot_for_a_missing_value_keeps_its_cell(pdf):
    rows = [["Berth", "May", "June"], *([f"North {n}", ".", "."] for n in range(4))]
    pdf.table(100, rows)

    assert tables(pdf.convert()) == [rows]


def test_a_heading_in_the_margin_is_not_spliced_into_its_text(pdf):
    for y in (150, 300):
        pdf.lines(72, y, ["Counting the", "moorings at", "the low tide"], font=BOLD)
        pdf.prose(143, y)

    assert texts(pdf.convert()) == ["Counting the moorings at the low tide", PROSE] * 2


def test_a_bullet_in_tiny_type_belongs_to_its_item(pdf):
    for y, item in ((200, "Count the moorings"), (216, "Clear the slipway")):
        pdf.text(66, y - 1, "•", 5)
        pdf.text(84, y, item, 11)

    assert texts(pdf.convert(), "list_item") == ["Count the moorings", "Clear the slipway"]


def test_a_web_address_that_a_cell_cuts_is_whole(pdf):
    pdf.table(
        100, [["Berth", "Plan"], ["North", "http://example.org/mo"], ["South", "None"]], height=30
    )
    pdf.text(174, 155, "orings.pdf")

    assert tables(pdf.convert())[0][1] == ["North", "http://example.org/moorings.pdf"]


def test_the_rules_of_a_letterhead_do_not_put_a_whole_invoice_in_its_table(pdf):
    address = ["Harbour Office", "4 Quay Street", "Port Ellen", "Islay", "Scotland", "Invoice 17"]
    notes = ["Pay within two weeks.", "Bank: Quay Savings", "Thank you."]
    rows = [["Item", "Count", "Price"], ["Rope", "2", "14.00"], ["Buoy", "1", "90.50"]]
    rows.append(["Total", "3", "104.50"])
    for index, line in enumerate(address):
        pdf.text(64, 70 + 20 * index, line)
    pdf.table(190, rows, ruled=False, width=170)
    for index, line in enumerate(notes):
        pdf.text(64, 295 + 24 * index, line)
    for y in (50, 190, 210, 230, 250, 370):
        pdf.rule(60, y, 540, y)

    assert tables(pdf.convert()) == [rows]


def letter_by_letter(pdf, y, text, font, squeeze=0.0):
    x = 60
    for letter in text:
        if letter != " ":
            pdf.text(x, y, letter, 10, font)
        x += pdfmetrics.stringWidth(letter, font, 10) - squeeze


def test_tight_type_keeps_its_spaces(pdf):
    text = "The warden walked along the north jetty before the morning tide and counted"
    letter_by_letter(pdf, 100, text, "Embedded", squeeze=0.9)

    assert texts(pdf.convert()) == [text]


def test_an_italic_double_f_keeps_both_letters(pdf):
    text = "Different boats are off the stiff buoy"
    letter_by_letter(pdf, 100, text, "Times-Italic", squeeze=0.3)

    assert texts(pdf.convert()) == [text]


@pytest.mark.parametrize(
    ("claimed", "printed"),
    [
        ("⻩浦区的美⻝和⻛貌", "黄浦区的美食和风貌"),
        ("这个用⼾", "这个用户"),
        ("這個用⼾", "這個用⼾"),
    ],
)
def test_radicals_become_the_characters_that_they_stand_for(claimed, printed):
    found = np.array(list(map(ord, claimed)))
    mend_radicals(found)

    assert "".join(map(chr, found)) == printed


def with_curves(pdf, text, font, alike=False):
    for row in range(10):
        y = 100 + 20 * row
        pdf.text(60, y, text, 10, font)
        x = 62 + pdfmetrics.stringWidth(text, font, 10)
        pdf.canvas.ellipse(x, HEIGHT - y, x + 4 + row * (not alike) / 2, HEIGHT - y + 7, 0, 1)
    return pdf.convert()


def test_chinese_whose_digits_and_stops_are_all_curves_needs_ocr(pdf):
    assert "no_text" in codes(with_curves(pdf, "本标准规定的修约间隔和有效位数为", CHINESE))


@pytest.mark.parametrize("alike", [False, True])
def test_print_that_is_curves_within_lines_is_warned_of_but_markers_are_not(pdf, alike):
    document = with_curves(pdf, "The depth at this berth is", "Helvetica", alike)

    assert ("doubtful_text" in codes(document)) is not alike


def test_a_drawn_sign_does_not_make_a_drawing_of_an_invoice(pdf):
    for y in (85, 147, 272, 295, 351):
        pdf.rule(12, y, 583, y)
    for x in (12, 583):
        pdf.rule(x, 85, x, 351)
    for x in (35, 339, 353):
        pdf.rule(x, 85, x, 147)
        pdf.rule(x, 295, x, 351)
    pdf.rule(160, 147, 160, 295)
    for x, head, value in ((234, "单价", "57"), (381, "金额", "57.00"), (497, "税额", "3.42")):
        pdf.rule(x, 147, x, 272)
        pdf.lines(x + 8, 160, [head, value], 9, CHINESE)
    for y, side in ((100, "购买方"), (310, "销售方")):
        pdf.lines(19, y, side, 9, CHINESE)
        pdf.lines(40, y, ["名称：海风船厂", "识别号：91310000X", "地址：", "开户行："], 9, CHINESE)
        pdf.lines(341, y, "备注", 9, CHINESE)
    pdf.lines(60, 160, ["项目名称", "油漆"], 9, CHINESE)
    pdf.text(50, 287, "价税合计（大写）", 9, CHINESE)
    pdf.canvas.circle(170, HEIGHT - 284, 5)
    pdf.text(180, 287, "陆拾圆肆角贰分", 9, CHINESE)
    document = pdf.convert()

    assert ([element.type for element in document.elements], codes(document)) == (["table"], [])


def test_what_is_entered_after_spaced_dots_follows_its_line(pdf):
    labels = ["Wages and tips", "Interest that is taxable", "Pensions", "Total of all your income"]
    for row, label in enumerate(labels):
        y = 200 + 12 * row
        pdf.text(100, y, label, 8)
        for x in range(int(pdfmetrics.stringWidth(label, "Helvetica", 8) // 12 + 10) * 12, 480, 12):
            pdf.text(x, y, ".", 8)
        pdf.text(488, y, f"{row + 1}a", 8, BOLD)
    for row in range(4):
        pdf.text(520, 200 + 12 * row, f"{row + 1},500.00", 9, "Courier")

    written = " ".join(" ".join(texts(pdf.convert())).replace(" .", "").split())

    assert written == " ".join(f"{x} {n}a {n},500.00" for n, x in enumerate(labels, 1))


def test_a_stop_that_hangs_in_the_gutter_does_not_join_the_columns(pdf):
    left = ["潮水退去以后港务员沿着北面的码头逐一清点缆绳和浮标"] * 6
    right = ["夜班的工人随后清理滑道上的海草并且记录各个泊位水深"] * 6
    left[2] += "，"
    pdf.lines(48, 100, left, 10, CHINESE)
    pdf.lines(310, 100, right, 10, CHINESE)

    assert "".join(texts(pdf.convert())) == "".join(left + right)


def test_a_rounded_frame_is_no_picture(pdf):
    pdf.canvas.roundRect(50, HEIGHT - 220, 480, 130, 8)
    for x, label, value in ((70, "PASSENGER", "LIND/MARA"), (300, "BOOKING", "X7K2QP")):
        pdf.text(x, 120, label, 8)
        pdf.text(x, 138, value, 14, BOLD)
    document = pdf.convert()

    assert not texts(document, "image")
    assert "X7K2QP" in document.to_markdown()


def test_a_ledger_is_one_table_and_its_summary_is_not_part_of_it(pdf):
    pdf.table(60, [["Opening", "1,204.10"], ["Closing", "2,558.75"]], False, 360, 100, 18)
    rows = [
        ["Date", "Details", "Paid out", "Paid in", "Balance"],
        ["01 Mar", "Brought forward", "", "", "1,204.10"],
        ["02 Mar", "Card payment", "312.00", "", ""],
        ["", "Direct debit", "33.35", "", "858.75"],
        ["15 Mar", "Salary", "", "2,100.00", "2,958.75"],
        ["28 Mar", "Rent", "400.00", "", "2,558.75"],
    ]
    for column, name in enumerate(rows[0]):
        pdf.text(64 + 100 * column, 122, name, font=BOLD)
    pdf.table(126, rows[1:], False, 60, 100, 18)

    assert tables(pdf.convert())[-1] == rows


@pytest.mark.parametrize("before", ["", "Test/", "Night-"])
def test_a_word_that_a_narrow_cell_cuts_is_whole(pdf, before):
    pdf.table(
        100, [[f"{before}Operati", "Alternate"], ["Press", "Wake"], ["Hold", "Stop"]], height=30
    )
    pdf.text(64, 125, "on")
    pdf.text(174, 125, "functions")

    assert tables(pdf.convert())[0][0] == [f"{before}Operation", "Alternate functions"]


def test_an_initial_that_opens_a_line_is_no_item(pdf):
    lines = [
        "Marfaing, P. and Laffort, P. 1989 The effect of tides on ropes at a mooring.",
        "J. Harbour Studies 35, 949-955.",
    ]
    pdf.lines(60, 100, lines)

    assert texts(pdf.convert()) == [" ".join(lines)]


def test_a_sentence_that_names_a_table_is_no_caption(pdf):
    pdf.prose(60, 100, f"Table A4-13 sums up the depths. {PROSE}")

    assert not texts(pdf.convert(), "caption")


def test_a_name_centred_beside_a_paragraph_in_one_cell_comes_before_it(pdf):
    pdf.text(64, 139, "Lead", font=BOLD)
    pdf.lines(100, 127, ["The product has lead,", "but it keeps to the", "limits of the law."])
    pdf.table(
        110, [["", "Yes"], ["Free of halogens", "No"], ["Packed", "Yes"]], width=160, height=50
    )

    assert tables(pdf.convert())[0][0][0] == (
        "Lead The product has lead, but it keeps to the limits of the law."
    )


def test_the_blanks_of_a_chinese_date_keep_it_on_one_line(pdf):
    pdf.text(60, 200, "邮政编码：", 10.5, CHINESE)
    for left, unit in [(405, "年"), (447, "月"), (489, "日")]:
        pdf.rule(left - 31.5, 391, left, 391)
        pdf.text(left, 390, unit, 10.5, CHINESE)

    assert texts(pdf.convert())[-1] == "年 月 日"


def test_a_compound_that_breaks_after_its_link_keeps_the_hyphen(pdf):
    lines = ["The harbour office has arranged for every skipper a quay-to-", "warehouse transfer."]
    pdf.lines(60, 100, lines)

    assert "a quay-to-warehouse transfer" in texts(pdf.convert())[0]


def test_an_accent_over_a_letter_in_mid_word_brings_no_space(pdf):
    pdf.canvas.setFont("Helvetica", 20)
    pdf.canvas.addLiteral(r"BT 60 700 Td [(Eine Einf) -145 (\250) 478 (uhrung)] TJ ET")

    assert texts(pdf.convert()) == ["Eine Einführung"]


@pytest.mark.parametrize("tracking", [0.06, 0.09, 0.11, 0.13, 0.2])
def test_letter_spaced_words_with_kerning_are_whole(pdf, tracking):
    line, left = "HARBOUR PILOT MANUAL", 60
    for index, letter in enumerate(line):
        pdf.text(left, 100, letter.strip(), 12)
        kerning = 0.055 if index == len(line) - 2 else 0
        left += pdf.canvas.stringWidth(letter, "Helvetica", 12) + 12 * (tracking + kerning)

    assert texts(pdf.convert()) == [line]


@pytest.mark.parametrize("caption", ["表 C. 2 泊位一览", "Tab 2.2 Berths"])
def test_a_caption_may_be_numbered_loosely(pdf, caption):
    pdf.text(200, 190, caption, 10, CHINESE)
    pdf.table(200, [["Berth", "Depth"], ["North", "12"], ["South", "9"]])

    assert texts(pdf.convert(), "caption") == [caption]


def test_short_words_and_amounts_among_letter_spaced_ones_are_whole(pdf):
    lines = ["TOTAL AMOUNT", "DUE", "9.90"]
    for index, line in enumerate(lines):
        letters = " -260 ".join(f"({letter})" for letter in line).replace(
            "(T) -260 (A)", "(T) -180 (A)"
        )
        pdf.canvas.addLiteral(f"BT 60 {700 - 60 * index} Td [{letters}] TJ ET")

    assert texts(pdf.convert()) == lines
