import textwrap

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import CHINESE, HEIGHT, PROSE

HAN = "港务人员应当在每日涨潮之前检查全部泊位并且记录缆绳的磨损情况随后向值班主管报告"


def texts(document):
    return [element.text for element in document.elements]


def justified(pdf, x, y, text, width):
    pen = pdf.canvas.beginText(x, HEIGHT - y)
    pen.setFont("Helvetica", 10)
    pen.setWordSpace((width - stringWidth(text, "Helvetica", 10)) / text.count(" "))
    pen.textOut(text)
    pdf.canvas.drawText(pen)


def test_an_indent_starts_a_paragraph_even_after_a_full_line(pdf):
    lines = textwrap.wrap(PROSE, 66)
    for row, line in enumerate(lines * 2):
        indent = 15 * (row % len(lines) == 0)
        justified(pdf, 60 + indent, 200 + 12 * row, line, 300 - indent)

    assert texts(pdf.convert()) == [PROSE, PROSE]


@pytest.mark.parametrize("pitch", [18, 36, 47])
def test_a_last_character_within_the_indent_ends_its_paragraph(pdf, pitch):
    rows = [(84, HAN[:28]), (60, HAN[:30]), (60, "完毕。"), (84, HAN[:28]), (60, "止。")]
    for row, (x, text) in enumerate(rows):
        pdf.text(x, 200 + pitch * row, text, 12, CHINESE)

    assert texts(pdf.convert()) == [HAN[:28] + HAN[:30] + "完毕。", HAN[:28] + "止。"]


def test_a_blank_to_write_in_does_not_cut_its_paragraph(pdf):
    pieces = [(84, 200, HAN[:28]), (60, 220, HAN[:10]), (264, 220, HAN[10:23]), (60, 240, HAN[:30])]
    for x, y, text in [*pieces, (60, 260, "完毕。")]:
        pdf.text(x, y, text, 12, CHINESE)

    (text,) = texts(pdf.convert())
    assert text.replace(" ", "") == HAN[:28] + HAN[:23] + HAN[:30] + "完毕。"


@pytest.mark.parametrize(("indent", "count"), [(0, 1), (24, 2)])
def test_chinese_goes_on_over_the_page_unless_it_is_indented(pdf, indent, count):
    pdf.text(84, 680, HAN[:28], 12, CHINESE)
    pdf.text(60, 700, HAN[:30], 12, CHINESE)
    pdf.text(60, 720, HAN[:29] + "。", 12, CHINESE)
    pdf.next_page()
    pdf.text(60 + indent, 120, HAN[: 30 - indent // 12], 12, CHINESE)
    pdf.text(60, 140, HAN[5:35], 12, CHINESE)
    pdf.text(60, 160, "完毕。", 12, CHINESE)

    assert len(texts(pdf.convert())) == count


def test_typewritten_text_has_paragraphs(pdf):
    pdf.lines(60, 200, textwrap.wrap(PROSE, 60), font="Courier")
    pdf.lines(60, 260, textwrap.wrap(PROSE, 60), font="Courier")

    assert texts(pdf.convert()) == [PROSE, PROSE]


def test_the_numbers_beside_a_listing_are_hidden(pdf):
    code = ["for berth in berths:", "    check(berth)", "report(berths)"]
    pdf.prose(60, 200)
    for row, line in enumerate(code):
        pdf.text(60, 260 + 12 * row, str(row + 1), 8)
        pdf.text(76, 260 + 12 * row, line, font="Courier")

    document = pdf.convert()

    assert document.to_markdown().endswith("```\n" + "\n".join(code) + "\n```\n")
    assert [e.text for e in document.elements if e.metadata.get("hidden")] == ["1", "2", "3"]


@pytest.mark.parametrize("ruled", [True, False])
def test_the_numbers_of_a_table_of_names_in_code_stay(pdf, ruled):
    pdf.prose(60, 200)
    rows = [["1", "berth_id", "Its number"], ["2", "depth", "In metres"], ["3", "name", "Any"]]
    for y, row in enumerate(rows):
        for x, text, font in zip(
            (64, 84, 184), row, ("Helvetica", "Courier", "Helvetica"), strict=True
        ):
            pdf.text(x, 274 + 20 * y, text, font=font)
    if ruled:
        pdf.canvas.grid([60, 80, 180, 280], [HEIGHT - 260 - 20 * y for y in range(4)])

    assert "3" in pdf.convert().to_markdown()


@pytest.mark.parametrize("label", ["a）", "（b）", "10."])
def test_a_label_that_touches_its_text_makes_a_list_item(pdf, label):
    pdf.text(60, 300, label + "Check the moorings", font=CHINESE)

    (item,) = pdf.convert().elements
    assert (item.type, item.metadata["label"], item.text) == (
        "list_item",
        label,
        "Check the moorings",
    )


def test_the_spaces_of_a_squeezed_line_are_kept(pdf):
    # As TeX draws, with no space characters. PDFium sees only the wider gaps.
    kerned = "(we) -140 (moor) -128 (for) -128 (most) -140 (of) -128 (the) -140 (da) -30 (y)"
    pdf.text(60, 100, "Berths")
    pdf.canvas.addLiteral(f"BT /F1 10 Tf 60 500 Td [{kerned}] TJ ET")

    assert texts(pdf.convert())[-1] == "we moor for most of the day"


@pytest.mark.parametrize(("chance", "warnings"), [(0.45, ["doubtful_layout"]), (0.02, [])])
def test_a_page_of_uncertain_breaks_is_called_doubtful(pdf, monkeypatch, chance, warnings):
    monkeypatch.setattr(
        "doclane.pages.paragraphs.break_chances",
        lambda stacks: [chance for stack in stacks for _ in stack[1:]],
    )
    pdf.prose(60, 200, PROSE, letters=14)

    assert [warning.code for warning in pdf.convert().warnings] == warnings


def test_the_last_word_of_a_justified_line_does_not_join_the_next_column(pdf):
    left = [f"the warden of berth {n} wrote the tide in the harbour" for n in range(9)]
    right = [f"gulls number {n} followed the ferry out to the island" for n in range(9)]
    for x, lines in ((60, left), (294, right)):
        for row, line in enumerate(lines):
            if (x, row) == (60, 4):
                lines[row] = "and then he wrote it in the logbook. One"
                justified(pdf, x, 148, "and then he wrote it in the logbook.", 192)
                pdf.text(280 - stringWidth("One", "Helvetica", 10), 148, "One")
            else:
                justified(pdf, x, 100 + 12 * row, line, 220)

    assert " ".join(texts(pdf.convert())) == " ".join([*left, *right])


def test_a_chinese_sentence_that_ends_in_signs_is_no_formula(pdf):
    pdf.text(84, 200, HAN[:28], 12, CHINESE)
    pdf.text(60, 224, "率为100%且CV≤10%（n≥20）。", 12, CHINESE)

    assert [element.type for element in pdf.convert().elements] == ["paragraph"]


@pytest.mark.parametrize(
    ("left", "right", "is_one"),
    [
        ("Rounding adjustment:", "0.40", True),
        ("Figure 1 The north jetty", "Figure 2 The slipway", False),
    ],
)
def test_what_a_wide_gap_parts_is_one_line_by_what_it_says(pdf, left, right, is_one):
    pdf.prose(60, 200)
    pdf.text(60, 280, left)
    pdf.text(230, 280, right)
    pdf.prose(60, 340)

    assert len(pdf.convert().elements) == 4 - is_one


def test_a_date_between_signatures_is_not_joined_to_a_name(pdf):
    for y, office, name in ((80, "审判员", "钱小七"), (104, "人民陪审员", "孙小八")):
        pdf.text(372, y, office, 15, CHINESE)
        pdf.text(477, y, name, 15, CHINESE)
    pdf.text(387, 128, "二〇二四年三月五日", 15, CHINESE)
    pdf.text(372, 152, "书记员", 15, CHINESE)
    pdf.text(477, 152, "周小九", 15, CHINESE)

    assert "二〇二四年三月五日" in texts(pdf.convert())


def test_chinese_entries_far_apart_in_one_row_are_not_glued(pdf):
    pdf.text(57, 243, "2021.07-至今", 10, CHINESE)
    pdf.text(252, 243, "上海某某科技有限公司", 10, CHINESE)
    pdf.text(489, 243, "高级工程师", 10, CHINESE)
    pdf.text(57, 220, "工作经历", 12, CHINESE)
    work = "负责核心系统的设计与开发，日均处理订单两百万笔。"
    pdf.lines(80, 266, [work * 2, "大的价值。"], 9, CHINESE)

    assert "2021.07-至今 上海某某科技有限公司 高级工程师" in " ".join(texts(pdf.convert()))
