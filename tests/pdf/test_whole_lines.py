"""What is printed as one line, item or sentence comes out as one, and in its place."""

import textwrap

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, texts

FULL = "港务局于三月十八日发布通知，东侧码头将关闭检修一个月，在此期间所有船舶改在西侧"


def shown(document):
    return [e.text for e in document.elements if not e.metadata.get("hidden")]


def test_turned_labels_that_stand_close_are_not_glued(pdf):
    pdf.prose(60, 100)
    for place, pin in enumerate(["100", "99", "98", "97"]):
        pdf.canvas.saveState()
        pdf.canvas.translate(200 + 9 * place, 500)
        pdf.canvas.rotate(90)
        pdf.canvas.drawString(0, 0, pin)
        pdf.canvas.restoreState()

    assert sorted(" ".join(texts(pdf.convert())[1:]).split()) == ["100", "97", "98", "99"]


@pytest.mark.parametrize(("sign", "size", "raised"), [("•", 10, 4.6), (".", 5, 2.5)])
def test_a_bullet_that_stands_off_its_line_makes_an_item(pdf, sign, size, raised):
    items = ["Check every mooring before the tide.", "Clear the slipway of weed."]
    for row, item in enumerate(items):
        pdf.text(60, 100 + 16 * row - raised, sign, size, "Times-Roman")
        pdf.text(70, 100 + 16 * row, item)

    assert texts(pdf.convert(), "list_item") == items


def test_a_large_bullet_does_not_part_a_chinese_item_that_changes_its_font(pdf):
    pdf.text(60, 100, "•", 13)
    for place in range(0, len(FULL), 4):
        pdf.canvas.setFillGray(place % 8 / 100)
        pdf.text(74 + 10 * place, 100, FULL[place : place + 4], font=CHINESE)
    pdf.text(74, 116, "码头停靠；", font=CHINESE)

    assert texts(pdf.convert()) == [f"{FULL}码头停靠；"]


def test_the_last_word_of_a_numbered_clause_stays_with_it(pdf):
    pdf.text(84, 100, "4.15.3")
    pdf.text(124, 100, FULL, font=CHINESE)
    pdf.text(60, 118, "停。", font=CHINESE)

    assert texts(pdf.convert()) == [f"4.15.3 {FULL}停。"]


def test_a_sentence_goes_on_past_its_ruled_blanks(pdf):
    for y, before, after in (
        (100, "我单位", "（名称）已经知晓"),
        (118, "并报名", "（项目）的投标。"),
    ):
        pdf.text(60, y, before, font=CHINESE)
        pdf.rule(90, y + 1.5, 270, y + 1.5)
        pdf.text(270, y, after, font=CHINESE)

    assert "".join(texts(pdf.convert())).replace(" ", "") == (
        "我单位（名称）已经知晓并报名（项目）的投标。"
    )


def test_a_note_in_the_size_of_the_text_does_not_cut_the_last_sentence(pdf):
    lines = textwrap.wrap(f"{PROSE} {PROSE}", 70)
    pdf.lines(60, 660, lines[:4])
    pdf.rule(60, 715, 180, 715)
    pdf.text(60, 726, "1", 6)
    pdf.text(65, 730, "The jetty was rebuilt in stone after the storm of that year and is")
    pdf.next_page()
    pdf.lines(60, 100, lines[4:])

    document = pdf.convert()

    assert texts(document, "paragraph") == [f"{PROSE} {PROSE}"]
    assert len(texts(document, "footnote")) == 1


@pytest.mark.parametrize("label", ["［20］", "[ 5] ", "[10]"])
def test_the_number_of_a_reference_is_a_label_however_it_is_set(pdf, label):
    pdf.text(60, 100, f"{label}港口设计手册，第二版。", font=CHINESE)

    assert texts(pdf.convert(), "list_item") == ["港口设计手册，第二版。"]


def test_a_centred_title_is_read_before_the_short_lines_under_it(pdf):
    lines = ["二、财务报表", "合并资产负债表", "2020年12月31日", "编制单位：东港公司", "单位：元"]
    places = [(60, 100), (270, 116), (266, 132), (60, 148), (480, 148)]
    for (x, y), line in zip(places, lines, strict=True):
        pdf.text(x, y, line, font=CHINESE)

    assert "".join(texts(pdf.convert())).replace(" ", "") == "".join(lines)


def test_an_address_stays_whole_over_a_title_that_was_drawn_first(pdf):
    address = ["Harbour Stores, Accounts Office", "12 Quay St", "Eastport 18503", "New Zealand"]
    pdf.text(30, 225, "Invoice 2025/0008", 20)
    for row, line in enumerate(address):
        pdf.text(354, 155 + 15.4 * row, line)
    pdf.prose(30, 330, letters=110)
    for x, label in (30, "Date:"), (215, "Due:"), (400, "Reference:"):
        pdf.text(x, 256, label, font=BOLD)
        pdf.text(x, 272, "open")

    assert " ".join(texts(pdf.convert())).startswith(" ".join(address))


def test_justified_references_in_two_columns_are_not_spliced(pdf):
    pieces = ["Warden A, Pilot B.", "Tides of the north [J].", "Quay Press,", "2009"]
    for x, first in (57, 1), (309, 9):
        for entry in range(8):
            y = 100 + 26 * entry + 13 * (first > 1)
            pdf.text(x, y, f"[{first + entry}]", 7.3)
            for row in 0, 1:
                left = x + 23
                turn = (entry + 2 * row + entry // 4) % 4
                for piece in pieces[turn:] + pieces[:turn]:
                    pdf.text(left, y + 13 * row, piece, 7.3)
                    left += pdf.canvas.stringWidth(piece, "Helvetica", 7.3) + 6.3

    assert all(element.bbox[2] - element.bbox[0] < 250 for element in pdf.convert().elements)


def test_headers_in_the_side_margins_of_three_pages_are_hidden(pdf):
    for page, (x, head) in enumerate([(20, "Tides 29"), (500, "Moorings"), (20, "Tides 29")]):
        pdf.prose(140, 90, f"{PROSE} {PROSE}")
        pdf.text(x, 90, head, 12)
        pdf.text(x, 155, str(166 + page), 12, BOLD)
        pdf.next_page()

    assert " ".join(shown(pdf.convert())) == " ".join([PROSE] * 6)


def test_a_roman_page_number_in_one_character_is_hidden(pdf):
    for number, word in zip("ⅠⅡⅢ", ["north", "south", "east"], strict=True):
        pdf.prose(60, 200, PROSE.replace("north", word))
        pdf.text(500, HEIGHT - 40, number, font=CHINESE)
        pdf.next_page()

    assert not set("ⅠⅡⅢ") & set("".join(shown(pdf.convert())))


def test_a_line_goes_on_past_a_chinese_space(pdf):
    pdf.text(80, 100, FULL[:19], font=CHINESE)
    pdf.text(280, 100, FULL[19:36], font=CHINESE)
    pdf.text(60, 115, "应满足要求。", font=CHINESE)

    (text,) = texts(pdf.convert())
    assert text.replace(" ", "") == f"{FULL[:36]}应满足要求。"


@pytest.mark.parametrize("pieces", [["644,25", "6,778.", "19"], ["100.", "00"]])
def test_an_amount_that_a_narrow_cell_wraps_anywhere_is_whole(pdf, pieces):
    pdf.table(100, [["Berth", "Sum"], ["North", ""], ["South", "12.50"]], width=40, height=44)
    pdf.lines(104, 158, pieces)

    assert pdf.convert().elements[0].metadata["rows"][1] == ["North", "".join(pieces)]


def cut_by_a_page(pdf, text, inset):
    lines = textwrap.wrap(text, 70)
    pdf.lines(200, 700, lines[:4])
    pdf.next_page()
    inset()
    pdf.lines(200, 300, lines[4:])
    return texts(pdf.convert(), "paragraph")


def label(pdf):
    pdf.canvas.drawImage(ImageReader(Image.new("L", (9, 9), 90)), 200, HEIGHT - 200, 300, 120)
    pdf.text(200, 235, "(a)")


def test_a_sentence_is_not_continued_by_the_label_of_a_figure(pdf):
    assert f"{PROSE} {PROSE}" in cut_by_a_page(pdf, f"{PROSE} {PROSE}", lambda: label(pdf))


def test_a_sentence_is_not_continued_by_a_pull_quote(pdf):
    quote = ["The slipway was", "cleared of weed", "by the night crew", "before the tide."]

    assert f"{PROSE} {PROSE}" in cut_by_a_page(
        pdf, f"{PROSE} {PROSE}", lambda: pdf.lines(60, 100, quote, font="Times-Italic")
    )


def test_a_byline_beside_a_drop_cap_stays_out_of_the_text(pdf):
    pdf.text(60, 100, "A. Warden", 9, BOLD)
    pdf.text(125, 124, "T", 46)
    pdf.prose(155, 100, PROSE[1:])

    assert PROSE in texts(pdf.convert())


def test_a_space_of_no_width_does_not_part_a_word(pdf):
    pdf.canvas.drawString(60, 700, "Abstr act", wordSpace=-2.9)
    pdf.canvas.drawString(60, 600, "in form", wordSpace=-2.9)

    assert texts(pdf.convert()) == ["Abstract", "in form"]


def test_a_caption_may_have_its_number_in_brackets(pdf):
    pdf.text(60, 100, "Figure (2): The north jetty")
    pdf.text(60, 200, "Figure (3) shows the south jetty.")

    assert texts(pdf.convert(), "caption") == ["Figure (2): The north jetty"]


def test_a_small_date_at_the_foot_of_a_cover_is_no_footnote(pdf):
    pdf.prose(60, 100)
    pdf.text(60, 640, "2014-02-13 issued", 8)

    assert not texts(pdf.convert(), "footnote")


def test_the_pieces_of_a_justified_reference_stay_in_their_order(pdf):
    rows = [
        ["Warden A, Pilot B. Moorings that came loose in the storms of a northern"],
        ["harbour [J].", "Journal of Tides and Quays Research, 2003,", "65"],
        ["(2): 101-107."],
    ]
    for row, pieces in enumerate(rows):
        left = 80
        for piece in pieces:
            pdf.text(left, 100 + 14 * row, piece, 8)
            left += pdf.canvas.stringWidth(piece, "Helvetica", 8) + 7

    assert " ".join(texts(pdf.convert())) == " ".join(piece for row in rows for piece in row)


def test_a_line_that_is_mostly_smaller_code_stays_in_its_paragraph(pdf):
    first = "The moorings of every berth are counted at dawn, either by hand or by using the"
    pdf.text(60, 100, first, 12)
    pdf.text(60, 114, "tidewatch-count", 10, "Courier")
    pdf.text(153, 114, "tool.", 12)

    assert pdf.convert().to_markdown() == f"{first} `tidewatch-count` tool.\n"
