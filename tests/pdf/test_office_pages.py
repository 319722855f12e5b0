"""The text of dashboards, résumés, judgments and official notices."""

from tests.pdf.building import BOLD, CHINESE, HEIGHT, texts

SENTENCE = "各单位要高度重视安全生产工作，切实落实主体责任，全面排查风险隐患。"


def test_each_key_figure_stays_with_its_label(pdf):
    pdf.text(60, 70, "Monthly report on sales and refunds", 20, BOLD)
    cards = [("Revenue", "$1.24M"), ("Orders", "8,412"), ("Refunds", "214"), ("Visits", "61,000")]
    for number, (label, figure) in enumerate(cards):
        pdf.text(60 + 115 * number, 104, label, 8)
        pdf.text(60 + 115 * number, 126, figure, 20, BOLD)
        pdf.text(60 + 115 * number, 140, "Since March", 8)
    pdf.prose(60, 170)

    document = pdf.convert()
    assert texts(document)[1:13] == [text for card in cards for text in (*card, "Since March")]
    assert not document.warnings


def test_fields_that_are_spread_over_a_line_do_not_run_into_the_next(pdf):
    fields = ["采样时间：2024-03-05 08:12", "报告时间：2024-03-05 09:40", "审核者：王强"]
    for x, text in zip((60, 200, 340), fields, strict=True):
        pdf.text(x, 300, text, font=CHINESE)
    pdf.text(60, 315, "本报告仅对所检标本负责。", font=CHINESE)

    assert texts(pdf.convert())[-1] == "本报告仅对所检标本负责。"


def test_blocks_of_fields_side_by_side_give_no_warning(pdf):
    for x, name in ((60, "Ann Lee"), (320, "Bob Ray")):
        pdf.lines(x, 300, [f"Name: {name}", "Phone: 555 0100", "Office: Leeds", "Room: 12"])

    assert not pdf.convert().warnings


def test_an_item_is_not_nested_in_one_whose_second_line_goes_back_to_the_margin(pdf):
    for number, label in enumerate("一二"):
        pdf.text(84, 200 + 40 * number, f"{label}、{SENTENCE[:-1]}并", 12, CHINESE)
        pdf.text(60, 220 + 40 * number, "于十日内支付货款；", 12, CHINESE)
    pdf.text(84, 280, "三、驳回其他诉讼请求。", 12, CHINESE)

    assert [e.metadata["depth"] for e in pdf.convert().elements] == [0, 0, 0]


def test_the_title_of_an_official_notice_is_its_subject_and_not_its_masthead(pdf):
    title = "关于进一步加强安全生产工作的通知"
    for y, text, size in ((130, "某某市人民政府文件", 34), (190, "某政发〔2024〕12号", 14)):
        pdf.canvas.setFont(CHINESE, size)
        pdf.canvas.drawCentredString(300, HEIGHT - y, text)
    pdf.text(124, 260, title, 22, CHINESE)
    pdf.lines(69, 310, 6 * [SENTENCE], 14, CHINESE)

    assert texts(pdf.convert(), "title") == [title]
