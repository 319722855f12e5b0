from tests.pdf.building import BOLD, CHINESE, texts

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
