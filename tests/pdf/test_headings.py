import textwrap

import pytest

from tests.pdf.building import BOLD, CHINESE, PROSE, texts
from tests.pdf.test_outline import END, TEXT, centred, outline

ITALIC = "Helvetica-Oblique"


def bookmark(pdf, title, level=1):
    pdf.canvas.bookmarkPage(title)
    pdf.canvas.addOutlineEntry(title, title, level - 1)


def sections(pdf, names, top=130, size=14):
    for index, name in enumerate(names):
        pdf.text(60, top + 90 * index, name, size, BOLD)
        pdf.prose(60, top + 90 * index + 20)


def run_in(pdf, y, pieces, gap=3):
    """A paragraph that opens with these texts, each in its font."""
    x = 60
    for text, font in pieces:
        pdf.text(x, y, text, font=font)
        x += pdf.canvas.stringWidth(text, font, 10)
    pdf.text(x + gap, y, "They blow from the west for most of the year, and then")
    pdf.text(60, y + 12, "the boats stay in.")


def test_a_bookmark_makes_a_heading_of_a_line_of_code(pdf):
    sections(pdf, ["Functions"])
    bookmark(pdf, "Functions")
    pdf.text(60, 220, "tide.height(hour)", font="Courier")
    bookmark(pdf, "tide.height(hour)", 2)
    pdf.prose(60, 245)
    pdf.text(60, 300, "tide.height(6)", font="Courier")

    document = pdf.convert()

    assert "\n## `tide.height(hour)`\n" in document.to_markdown()
    assert texts(document, "code") == ["tide.height(6)"]


@pytest.mark.parametrize("font", [BOLD, ITALIC])
def test_a_bookmark_cuts_its_heading_from_the_paragraph(pdf, font):
    sections(pdf, ["1 Weather"])
    bookmark(pdf, "1 Weather")
    run_in(pdf, 220, [("Winds.", font)])
    bookmark(pdf, "Winds", 2)

    document = pdf.convert()

    assert outline(document)[-1] == (2, "Winds.")
    assert texts(document)[-1].startswith("They blow")


def test_a_bookmark_does_not_cut_a_sentence_that_opens_with_its_words(pdf):
    pdf.prose(60, 200)
    bookmark(pdf, "The warden")

    assert pdf.convert().to_markdown() == f"{PROSE}\n"


def test_a_bookmark_names_the_heading_and_not_the_item_that_lists_it(pdf):
    pdf.prose(60, 130)
    pdf.lines(70, 185, ["• Tides", "• Winds"])
    sections(pdf, ["Tides", "Winds"], top=240, size=9.8)
    bookmark(pdf, "Tides")
    bookmark(pdf, "Winds")

    document = pdf.convert()

    assert texts(document, "heading") == texts(document, "list_item") == ["Tides", "Winds"]


def test_chapters_that_the_contents_list_without_leaders_are_no_headings_there(pdf):
    names = ["1 Tides", "2 Winds", "3 Ropes"]
    for index, name in enumerate(names):
        pdf.text(60, 130 + 80 * index, name, 14, BOLD)
        pdf.lines(60, 150 + 80 * index, [f"{part} {'.' * 90} 2" for part in ("Rules", "Records")])
    pdf.next_page()
    sections(pdf, names)

    assert [(e.page, e.text) for e in pdf.convert().elements if e.type == "heading"] == [
        (2, name) for name in names
    ]


def test_headings_in_a_row_stay_when_other_sections_have_their_names(pdf):
    names = []
    for chapter in (1, 2):
        row = [f"{chapter} Moorings", f"{chapter}.1 Ropes", f"{chapter}.1.1 Knots"]
        for index, name in enumerate(row):
            pdf.text(60, 130 + 30 * index, name, 15 - 2 * index, BOLD)
        pdf.prose(60, 210)
        pdf.next_page()
        names += row

    assert texts(pdf.convert(), "heading") == names


def test_a_running_header_that_names_the_chapter_is_no_heading(pdf):
    names = ["1 Tides", "2 Winds", "3 Ropes"]
    for number, name in enumerate(names, 1):
        pdf.text(60, 60, f"Chapter {number}: {name[2:]}")
        pdf.text(520, 60, str(number))
        pdf.prose(60, 95)
        sections(pdf, [name], top=200, size=16)
        pdf.next_page()

    assert texts(pdf.convert(), "heading") == names


@pytest.mark.parametrize(
    ("name", "under"),
    [("Ada B. Marsh", "North Jetty"), ("Ada Marsh and Bo Chen", "University of the North")],
)
def test_authors_are_not_headings(pdf, name, under):
    pdf.text(60, 120, "Tides of the north", 20, BOLD)
    pdf.text(60, 165, name, 14, BOLD)
    pdf.text(60, 182, under)
    sections(pdf, ["1 Tides", "2 Winds"], top=240)

    assert texts(pdf.convert(), "heading") == ["1 Tides", "2 Winds"]


def test_the_second_line_of_a_title_is_part_of_it(pdf):
    centred(pdf, 120, "Tides and Winds:", 14)
    centred(pdf, 145, "Data and Theory", 14)
    sections(pdf, ["1 Tides", "2 Winds"], top=220, size=11)

    assert texts(pdf.convert(), "title") == ["Tides and Winds: Data and Theory"]


def test_a_chapter_whose_number_is_spelt_under_the_word_is_one_heading(pdf):
    pdf.text(492, 160, "CHAPTER", font=BOLD)
    pdf.text(509, 190, "TWO", 14, BOLD)
    pdf.text(400, 240, "TIDES AND WINDS", 14, BOLD)
    pdf.prose(60, 290, letters=110)

    assert texts(pdf.convert())[:2] == ["CHAPTER TWO", "TIDES AND WINDS"]


def test_a_third_level_runs_in_with_its_name_in_italics(pdf):
    sections(pdf, ["2 Weather"])
    run_in(pdf, 220, [("2.1.1. ", "Helvetica"), ("Winds.", ITALIC)])

    assert texts(pdf.convert(), "heading") == ["2 Weather", "2.1.1. Winds."]


@pytest.mark.parametrize("font", [BOLD, "Courier"])
def test_one_name_an_em_before_its_text_is_a_heading_if_space_is_left_over_it(pdf, font):
    pdf.prose(60, 150)
    run_in(pdf, 210, [("Winds", font)], gap=10)

    assert texts(pdf.convert(), "heading") == ["Winds"]


def test_a_sentence_in_the_bold_of_its_siblings_is_a_heading(pdf):
    names = ["一、泊位", "二、航道", "三、对本次巡查提出询问，请按以下方式联系。"]
    for index, name in enumerate(names):
        pdf.canvas.saveState()
        pdf.canvas.addLiteral("0.3 w 2 Tr")  # as Word makes Chinese type bold
        pdf.text(60, 130 + 90 * index, name, font=CHINESE)
        pdf.canvas.restoreState()
        pdf.lines(60, 150 + 90 * index, [TEXT, TEXT, END], font=CHINESE)

    assert texts(pdf.convert(), "heading") == names


def test_a_clause_is_not_cut_at_the_end_of_a_full_line_beside_another_column(pdf):
    for y, name in ((130, "一、泊位"), (200, "二、航道")):
        pdf.text(60, y, name, font=CHINESE)
        pdf.lines(60, y + 18, [TEXT[:22], END], font=CHINESE)
    pdf.lines(60, 270, ["三、港口管理人员应当在每日早潮之前巡查北侧码头", END], font=CHINESE)
    pdf.lines(310, 130, [TEXT[:22]] * 15 + [END], font=CHINESE)

    assert texts(pdf.convert(), "heading") == ["一、泊位", "二、航道"]


def test_the_table_of_an_appendix_has_a_caption(pdf):
    centred(pdf, 150, "表A.1 泊位的水深", font=CHINESE)
    pdf.table(165, [["Berth", "Depth"], ["North", "12"], ["South", "9"]], left=190)

    assert texts(pdf.convert(), "caption") == ["表A.1 泊位的水深"]


def test_a_salutation_is_no_heading(pdf):
    sections(pdf, ["Dear harbour warden:"], size=12)

    assert texts(pdf.convert(), "paragraph")[0] == "Dear harbour warden:"


def test_slides_with_few_words_have_their_titles(pdf):
    pdf.canvas.setPageSize((1100, 800))
    names = ["What do the tides do to the moorings of the north jetty?", "Step 1: count the ropes"]
    for name in names:
        pdf.text(60, 110, name, 34, BOLD)
        pdf.text(60, 300, "twice a day" if name == names[0] else "all of them", 24)
        pdf.next_page()

    assert texts(pdf.convert(), "heading") == names


def test_a_title_in_large_light_type_is_the_title(pdf):
    centred(pdf, 160, "Tides around the Northern Harbours:", 16, "Helvetica")
    centred(pdf, 188, "Data and Theory", 16, "Helvetica")
    centred(pdf, 222, "Ada Marsh and Bo Chen", 11, "Helvetica")
    sections(pdf, ["Abstract", "1 Tides", "2 Winds"], top=270, size=13)

    assert texts(pdf.convert(), "title") == ["Tides around the Northern Harbours: Data and Theory"]


def test_a_tiny_label_over_a_caption_is_no_heading(pdf):
    pdf.prose(60, 150)
    centred(pdf, 260, "Activity", 6.5, "Helvetica-BoldOblique")
    centred(pdf, 280, "Fig. 1. The parts of the tide gauge.", 8, "Helvetica")
    pdf.prose(60, 310)

    assert texts(pdf.convert(), "heading") == []


def test_the_lines_of_a_heading_in_the_margin_are_one(pdf):
    names = [("Harbour", "Dues"), ("Fuel", "Sold"), ("Sign", "Here")]
    for index, lines in enumerate(names):
        for number, line in enumerate(lines):
            pdf.text(60, 130 + 70 * index + 10 * number, line, font=BOLD)
            bookmark(pdf, line)
        pdf.prose(112, 130 + 70 * index)

    assert texts(pdf.convert(), "heading") == ["Harbour Dues", "Fuel Sold", "Sign Here"]


def test_two_short_headings_with_no_space_between_them_stay_two(pdf):
    for y, name in ((130, "Weather"), (142, "Winds")):
        pdf.text(60, y, name, font=BOLD)
        bookmark(pdf, name)
    pdf.prose(60, 160)

    assert texts(pdf.convert(), "heading") == ["Weather", "Winds"]


def test_the_lines_of_a_title_are_one_if_their_boxes_overlap(pdf):
    lines = ["关于印发《港口管理办法", "（修订版）》的通知"]
    for index, line in enumerate(lines):
        pdf.text(300 - 11 * len(line), 130 + 22 * index, line, 22, CHINESE)
    pdf.lines(60, 210, [TEXT, TEXT, END], 12, CHINESE)

    assert texts(pdf.convert(), "title") == ["".join(lines)]


def test_a_usual_name_in_another_font_is_a_heading_though_it_is_small_and_light(pdf):
    centred(pdf, 100, "Harbour rules", 22)
    pdf.text(60, 170, "Foreword", font="Times-Roman")
    pdf.text(60, 185, "See the chart")
    sections(pdf, ["Tides", "Winds", "Berths", "Fuel"], top=260)

    assert texts(pdf.convert(), "heading")[0] == "Foreword"


def test_the_title_of_an_enclosed_form_is_a_heading(pdf):
    sections(pdf, ["Tides", "Winds", "Berths", "Complaints"])
    pdf.text(60, 470, "A complaint is made in this form:")
    pdf.text(175, 490, "Letter of Complaint", font=BOLD)
    pdf.prose(60, 510)

    assert texts(pdf.convert(), "heading")[-1] == "Letter of Complaint"


def test_a_typescript_sets_its_headings_off_by_their_place_alone(pdf):
    names = ["Status of this Note", "Copyright Notice", "Harbour Dues"]
    pdf.lines(90, 82, textwrap.wrap(PROSE, 68), font="Courier")
    for index, name in enumerate(names):
        pdf.text(72, 130 + 72 * index, name, font="Courier")
        pdf.lines(90, 154 + 72 * index, textwrap.wrap(PROSE, 68), font="Courier")

    assert texts(pdf.convert(), "heading") == names


@pytest.mark.parametrize(("others", "is_title"), [("Helvetica", True), (BOLD, False)])
def test_a_bold_bullet_over_all_the_others_is_the_title_of_its_slide(pdf, others, is_title):
    pdf.canvas.setPageSize((1100, 800))
    pdf.text(60, 100, "• Harbour dues", 36, BOLD)
    for index, item in enumerate(["are paid by length", "rise in summer", "include fresh water"]):
        pdf.text(110, 160 + 50 * index, f"• {item}", 36, others)

    first = pdf.convert().elements[0]

    assert (first.type == "heading", first.text) == (is_title, "Harbour dues")


def test_the_light_title_of_a_bill_stands_under_its_addresses(pdf):
    for x, y in ((60, 60), (360, 150)):
        for index, line in enumerate(["North Jetty Ltd", "4 Quay Street", "Portsea", "England"]):
            pdf.text(x, y + 20 * index, line)
    pdf.text(60, 270, "Invoice INV/2025/03/0008", 20)
    pdf.prose(60, 310)

    assert texts(pdf.convert(), "title") == ["Invoice INV/2025/03/0008"]


def test_the_sign_of_a_standards_body_is_not_its_title(pdf):
    pdf.text(400, 110, "HB32", 48, BOLD)
    centred(pdf, 300, "Marking of moorings", 26)
    pdf.prose(60, 400)

    assert texts(pdf.convert(), "title") == ["Marking of moorings"]


@pytest.mark.parametrize("place", ["hanging", "centred"])
def test_a_heading_that_was_broken_by_hand_is_one(pdf, place):
    pdf.prose(60, 100)
    if place == "hanging":
        pdf.text(60, 180, "3.1", 11, BOLD)
        pdf.lines(108, 180, ["MOORINGS LOST", "AT NORTH JETTY"], 11, BOLD)
    else:
        pdf.canvas.setFont(BOLD, 11)
        pdf.canvas.drawCentredString(215, 620, "3.1 MOORINGS LOST")
        pdf.canvas.drawCentredString(215, 607, "AT NORTH JETTY")
    pdf.prose(60, 215)

    assert [text for _, text in outline(pdf.convert())] == ["3.1 MOORINGS LOST AT NORTH JETTY"]


@pytest.mark.parametrize(
    "line", ["5.3.1 应有足够的水深。", "船舶应当依次进港。", "下表列出了北侧码头的全部泊位："]
)
def test_a_bookmark_makes_no_heading_of_a_chinese_sentence_in_the_type_of_the_text(pdf, line):
    pdf.text(60, 130, "5.3 泊位", 14, CHINESE)
    pdf.text(60, 155, line, 10, CHINESE)
    pdf.lines(60, 180, [TEXT, TEXT, END], 10, CHINESE)
    bookmark(pdf, "5.3 泊位")
    bookmark(pdf, line, 2)

    assert outline(pdf.convert()) == [(1, "5.3 泊位")]


def test_a_numbered_heading_may_be_one_chinese_character(pdf):
    names = ["一、图", "二、表", "三、计量单位"]
    for index, name in enumerate(names):
        pdf.text(60, 130 + 90 * index, name, 14, CHINESE)
        pdf.lines(60, 155 + 90 * index, [TEXT, TEXT, END], 10, CHINESE)

    assert outline(pdf.convert()) == [(1, name) for name in names]
