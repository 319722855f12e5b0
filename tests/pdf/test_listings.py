import textwrap

import pytest

from doclane.pages.text import line_joint
from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts


def listing(pdf, top, lines, first=1):
    """In a frame, with a pale number beside each line."""
    pdf.canvas.rect(60, HEIGHT - top - 12 * len(lines) - 4, 460, 12 * len(lines) + 4)
    for index, line in enumerate(lines):
        y, number = top + 11 + 12 * index, str(first + index)
        pdf.canvas.setFillGray(0.7)
        pdf.text(80 - pdf.canvas.stringWidth(number, "Helvetica", 9), y, number, 9)
        pdf.canvas.setFillGray(0)
        pdf.text(88, y, line, font="Courier")


def test_the_numbers_of_blank_lines_do_not_make_a_table_of_a_listing(pdf):
    lines = ["import tides", "", "tides.rise()", "", "tides.fall()", "tides.stop()"]
    pdf.prose(60, 130)
    listing(pdf, 180, lines, first=9)

    assert pdf.convert().to_markdown() == "\n".join([PROSE, "", "```", *lines, "```", ""])


def test_the_last_line_of_a_listing_on_the_next_page_loses_its_number(pdf):
    listing(pdf, 150, ["tides.fall()"], first=14)
    pdf.prose(60, 200)

    document = pdf.convert()

    assert texts(document, "code") == ["tides.fall()"]
    assert "14" not in document.to_markdown()


def test_the_text_between_two_framed_listings_is_no_table(pdf):
    listing(pdf, 130, ["tides rise", "tides fall"])
    pdf.text(60, 190, "As a library", font=BOLD)
    pdf.text(60, 215, "The same can be done from a program, with these functions.")
    pdf.text(60, 250, "Rising", font=BOLD)
    pdf.text(100.56, 250, "Basic usage:")
    listing(pdf, 265, ["import tides", "tides.rise()"])

    document = pdf.convert()

    assert "table" not in [element.type for element in document.elements]
    assert texts(document, "heading") == ["As a library", "Rising"]


def test_a_word_that_is_broken_at_a_non_breaking_hyphen_gets_no_space():
    assert line_joint("a proof\u2011of\u2011", "concept") == (0, "")


def test_code_in_the_type_of_the_text_keeps_its_lines_and_comments(pdf):
    pdf.text(60, 100, "泊位信息的结构定义如下：", font=CHINESE)
    pdf.text(60, 115, "Berth ::= SEQUENCE {")
    fields = [
        ("name", "UTF8String,", "泊位名称"),
        ("depth", "INTEGER,", "水深"),
        ("fee", "REAL", "费用"),
    ]
    for row, (name, kind, comment) in enumerate(fields):
        pdf.text(80, 130 + 15 * row, name)
        pdf.text(150, 130 + 15 * row, kind)
        pdf.text(250, 130 + 15 * row, f"--{comment}", font=CHINESE)
    pdf.text(60, 175, "}")
    pdf.text(60, 190, "其中，水深以米为单位。", font=CHINESE)

    document = pdf.convert()

    assert [element.type for element in document.elements] == ["paragraph", "code", "paragraph"]
    assert [line.split() for line in texts(document, "code")[0].splitlines()] == [
        ["Berth", "::=", "SEQUENCE", "{"],
        *([name, kind, f"--{comment}"] for name, kind, comment in fields),
        ["}"],
    ]


def test_a_comment_in_another_font_stays_on_its_own_line_of_a_listing(pdf):
    pdf.prose(60, 100)
    pdf.lines(60, 160, ["void moor(int berth)", "{"], font="Courier")
    pdf.text(72, 184, "// 检查泊位是否空闲", font=CHINESE)
    pdf.lines(60, 196, ["  check(berth);", "}"], font="Courier")

    assert texts(pdf.convert(), "code") == [
        "void moor(int berth)\n{\n  // 检查泊位是否空闲\n  check(berth);\n}"
    ]


def test_a_sentence_between_two_listings_is_no_code(pdf):
    pdf.prose(60, 100)
    pdf.lines(60, 160, ["moor(1);", "moor(2);"], font="Courier")
    pdf.text(60, 188, "Or shorter")
    pdf.lines(60, 204, ["moor(1, 2);", "wait();"], font="Courier")

    assert texts(pdf.convert(), "code") == ["moor(1);\nmoor(2);", "moor(1, 2);\nwait();"]


def test_clauses_that_end_in_brackets_and_semicolons_are_no_code(pdf):
    pdf.lines(60, 100, ["the vessel(s);", "its owner (if known);", "berth(s);", "fees (net);"])

    assert not texts(pdf.convert(), "code")


def test_short_lines_on_a_typewritten_page_are_not_joined(pdf):
    lines = ["a=berth:7 north", "a=depth:12", "a=tide:low water"]
    pdf.lines(60, 100, [*textwrap.wrap(f"{PROSE} {PROSE}", 70), "", *lines], font="Courier")

    assert texts(pdf.convert())[-3:] == lines


def test_markup_in_the_type_of_the_text_is_code(pdf):
    lines = ['<berth name="north">', "<depth>12</depth>", "<fee>40</fee>", "</berth>"]
    pdf.prose(60, 100)
    pdf.lines(60, 160, lines)

    assert texts(pdf.convert(), "code") == ["\n".join(lines)]


@pytest.mark.parametrize(
    "lines",
    [
        ["(a) Fee = Base (net);", "(b) Usage = Units;", "(c) Rebate = Usage;", "(d) Tax = Fee;"],
        ["• Invoice(s) (original);", "• List(s) (2 copies);", "• Bill(s) of lading (Form A);"],
        ["P = the new price;", "L = labour index (monthly);", "M = steel index (quarterly);"],
        ["Fee = USD 40 (net);", "Rate = 7% (min);", "Cap = 1,200;", "* VAT excluded"],
    ],
)
def test_the_terms_of_a_price_are_no_code(pdf, lines):
    pdf.lines(60, 100, lines)

    assert not texts(pdf.convert(), "code")


STEPS = ["tides.rise()", "tides.fall()", "tides.stop()"]


def test_small_numbers_close_to_their_code_are_hidden(pdf):
    pdf.prose(60, 130)
    for index, line in enumerate(STEPS):
        pdf.text(60, 190 + 12 * index, str(198 + index), 6.5, "Times-Roman")
        pdf.text(73, 190 + 12 * index, line, 9, "Courier")

    assert texts(pdf.convert(), "code") == ["\n".join(STEPS)]


def test_numbers_that_are_drawn_before_all_of_the_code_are_hidden(pdf):
    pdf.prose(60, 130)
    pdf.lines(60, 190, ["1", "2", "3"], font="Courier")
    pdf.lines(80, 190, STEPS, font="Courier")

    assert texts(pdf.convert(), "code") == ["\n".join(STEPS)]


@pytest.mark.parametrize("sign", ["#", "//", "%"])
def test_a_chinese_comment_does_not_end_a_listing(pdf, sign):
    pdf.prose(60, 130)
    for index, line in enumerate(STEPS):
        pdf.text(60, 190 + 12 * index, f"{line} {sign}", font="Courier")
        pdf.text(156, 190 + 12 * index, "潮水每天涨落两次，请提前查看时刻表", font=CHINESE)

    (code,) = texts(pdf.convert(), "code")
    assert [line.split()[0] for line in code.splitlines()] == STEPS


def test_code_that_is_spread_to_even_columns_keeps_its_words(pdf):
    pdf.prose(60, 130)
    letters = " -175 ".join(f"({letter})" for letter in "setberthdepth")
    pdf.canvas.addLiteral(f"BT 60 600 Td [{letters}] TJ ET")

    assert texts(pdf.convert())[-1] == "setberthdepth"
