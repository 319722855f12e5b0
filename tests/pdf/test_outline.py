from tests.pdf.building import BOLD, CHINESE, PROSE, texts

TEXT = "港口管理人员应当在每日早潮之前巡查北侧码头，清点松脱的系泊设施，并作出记录，"
END = "夜班人员应当清除滑道上的水草。"


def outline(document):
    return [(e.metadata["level"], e.text) for e in document.elements if e.type == "heading"]


def test_a_section_holds_its_parts_even_if_their_type_is_larger(pdf):
    headings = [
        (1, "第一节 概况"),
        (2, "一、泊位"),
        (2, "二、航道"),
        (1, "第二节 财务"),
        (2, "一、收入"),
    ]
    for index, (level, text) in enumerate(headings):
        pdf.text(60, 130 + 100 * index, text, 12 + 2 * level, CHINESE)
        pdf.lines(60, 155 + 100 * index, [TEXT, TEXT, END], font=CHINESE)

    assert outline(pdf.convert()) == headings


def test_a_heading_that_runs_in_follows_its_siblings(pdf):
    for y, text in ((130, "1. Tides"), (330, "3. Moorings")):
        pdf.text(60, y, text, font=BOLD)
        pdf.prose(60, y + 18)
    pdf.text(60, 230, "2. Winds.", font=BOLD)
    pdf.text(108, 230, "They blow from the west for most of the year, and then")
    pdf.text(60, 242, "the boats stay in.")

    document = pdf.convert()

    assert outline(document) == [(1, "1. Tides"), (1, "2. Winds."), (1, "3. Moorings")]
    assert texts(document)[3].startswith("They blow")


def centred(pdf, y, text, size=10, font=BOLD):
    pdf.text(300 - pdf.canvas.stringWidth(text, font, size) / 2, y, text, size, font)


def test_the_word_abstract_is_cut_from_its_text(pdf):
    pdf.prose(60, 200, f"Abstract—{PROSE}")

    assert pdf.convert().to_markdown() == f"# Abstract\n\n{PROSE}\n"


def test_a_sentence_that_opens_with_that_word_is_whole(pdf):
    pdf.prose(60, 200, f"Abstract art hung there. {PROSE}")

    assert outline(pdf.convert()) == []


def test_a_heading_that_only_opens_in_bold_is_a_peer_of_bold_ones(pdf):
    for y, rest in ((130, ""), (230, "Harbour Warden"), (330, ""), (430, "Pilot")):
        pdf.text(60, y, "Ada Marsh" if rest else "Questions", 14, BOLD)
        pdf.text(138, y, rest, 14)
        pdf.prose(60, y + 20)

    assert [level for level, _ in outline(pdf.convert())] == [1, 1, 1, 1]


def test_a_centred_title_may_have_the_size_of_the_headings(pdf):
    centred(pdf, 130, "Harbour manual", 14)
    for y, text in ((180, "1 Tides"), (280, "2 Winds"), (380, "References")):
        pdf.text(60, y, text, 14, BOLD)
        pdf.prose(60, y + 20, letters=110)

    document = pdf.convert()

    assert texts(document, "title") == ["Harbour manual"]
    assert outline(document) == [(1, "1 Tides"), (1, "2 Winds"), (1, "References")]


def test_the_three_lines_over_an_appendix_are_one_heading(pdf):
    for y, text in ((130, "附录A"), (155, "（规范性）"), (180, "泊位的水深")):
        centred(pdf, y, text, font=CHINESE)
    pdf.lines(110, 220, [TEXT, TEXT, END], font=CHINESE)

    assert outline(pdf.convert()) == [(1, "附录A（规范性）泊位的水深")]


def test_a_first_page_of_short_lines_keeps_headings_whose_type_comes_again(pdf):
    pdf.text(60, 120, "Harbour meeting", 24, BOLD)
    for y, text in ((200, "Present"), (300, "Absent"), (400, "Guests")):
        pdf.text(60, y, text, 15, BOLD)
        pdf.text(60, y + 22, "the wardens of the north jetty")
    for number, text in enumerate(("Tides", "Winds", "Ropes", "Chains")):
        pdf.next_page()
        pdf.text(60, 200 + 30 * number, text, 15, BOLD)
        pdf.prose(60, 222 + 30 * number)

    assert texts(pdf.convert(), "heading")[:4] == ["Present", "Absent", "Guests", "Tides"]


def test_a_title_that_comes_again_after_the_cover_holds_no_chapters(pdf):
    centred(pdf, 180, "Port of the North", 20)
    centred(pdf, 300, "Harbour manual", 20)
    pdf.next_page()
    centred(pdf, 150, "Harbour manual", 20)
    for y, text in ((200, "1 Tides"), (300, "2 Winds")):
        pdf.text(60, y, text, 12, BOLD)
        pdf.prose(60, y + 20, letters=110)

    document = pdf.convert()

    assert texts(document, "title") == ["Harbour manual"]
    assert outline(document) == [(1, "Harbour manual"), (1, "1 Tides"), (1, "2 Winds")]


def test_a_bold_line_with_a_bullet_is_a_list_item(pdf):
    for y, text in ((130, "• Tides"), (230, "• Winds")):
        pdf.text(60, y, text, font=BOLD)
        pdf.prose(60, y + 18)

    assert texts(pdf.convert(), "list_item") == ["Tides", "Winds"]


def test_the_notes_on_filling_in_a_contract_do_not_hold_its_clauses(pdf):
    for index, text in enumerate(("填写说明", "一、标的", "二、报酬")):
        pdf.text(60, 130 + 100 * index, text, 13 if index else 16, CHINESE)
        pdf.lines(60, 155 + 100 * index, [TEXT, TEXT, END], font=CHINESE)

    assert outline(pdf.convert())[-2:] == [(1, "一、标的"), (1, "二、报酬")]
