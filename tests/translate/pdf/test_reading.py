"""Which texts of a page go to the engine, and what is left alone."""

from types import SimpleNamespace

import pytest
from reportlab.lib.utils import simpleSplit

from doclane.document.box import Box
from doclane.operations.translate.pdf import document
from doclane.operations.translate.pdf.regions import SourceRegion
from tests.translate.pdf.pages import PROSE, assert_sound, characters, paragraph, picture, saved
from tests.translate.support import run


def test_a_paragraph_that_crosses_pages_is_translated_whole(page, engine):
    lines = simpleSplit(" ".join([PROSE] * 3), "Times-Roman", 10, 320)
    for at, line in enumerate(lines):
        if at == 4:
            page.showPage()
            page.setFont("Times-Roman", 10)
        page.drawString(40, 80 - 12 * at if at < 4 else 400 - 12 * at, line)
    result = run(saved(page))
    assert engine.texts == [" ".join(lines)]
    assert [box["page"] for box in result.boxes] == [1, 2]


def test_a_contents_page_keeps_each_entry_on_its_line(page, engine):
    for at, title in enumerate(["Safety rules", "Daily care", "Spare parts"]):
        page.drawString(40, 340 - 13 * at, f"{title} {'.' * 100}")
        page.drawRightString(360, 340 - 13 * at, str(at + 3))
    engine.answer = lambda title: f"Ausführliche {title}"
    result = run(source := saved(page), to="de")
    assert sorted(engine.texts) == ["Daily care", "Safety rules", "Spare parts"]
    assert all(b["bbox"][3] - b["bbox"][1] < 12 and b["scale"] == 1 for b in result.boxes)
    assert_sound(source, result)


@pytest.mark.parametrize("angle", [0, 30])
def test_a_watermark_stays_and_takes_no_room(page, engine, angle):
    page.saveState()
    page.translate(60, 260 if angle else 320)
    page.rotate(angle)
    page.setFillGray(0.8)
    page.setFont("Helvetica", 48)
    page.drawString(0, 0, "DRAFT COPY")
    page.restoreState()
    paragraph(page, PROSE)
    page.showPage()
    page.showPage()  # a blank one
    result = run(saved(page))
    assert " ".join(engine.texts) == PROSE
    assert {box["scale"] for box in result.boxes} == {1.0}
    assert result.report["added_pages"] == []
    assert result.report["blocks"][-1]["reason"] == "watermark"


def test_a_drop_capital_is_read_with_its_word(page, engine):
    paragraph(page, PROSE[1:], x=64, width=280)
    page.setFont("Times-Roman", 36)
    page.drawString(40, 321, "T")
    result = run(saved(page))
    assert engine.texts == [PROSE]
    assert "T" not in characters(result.pdf).text


def test_a_drop_capital_over_a_full_line_is_no_watermark(page, engine):
    paragraph(page, PROSE[1:100], x=78, width=130)
    page.drawString(40, 340 - 12 * 4, PROSE[100:])
    page.setFont("Times-Roman", 62)
    page.drawString(40, 303, "T")
    result = run(source := saved(page))
    assert "watermark" not in [block.get("reason") for block in result.report["blocks"]]
    assert_sound(source, result)


def test_hidden_text_is_not_brought_to_light(page, engine):
    paragraph(page, PROSE)
    page.setFillGray(1)
    page.drawString(40, 200, "White words on white paper")
    result = run(saved(page))
    assert engine.texts == [PROSE]
    assert picture(result.pdf)[2 * 150 :].min() == 255
    assert result.report["added_pages"] == []


def test_rows_without_rules_stay_rows_though_the_analysis_has_one(page, engine, monkeypatch):
    names = [
        "Size of the window",
        "Colour cut-off value",
        "Strength of grouping",
        "Number of passes",
    ]
    for at, name in enumerate(names):
        page.drawString(44, 313 - 12 * at, name)
        page.drawString(154, 313 - 12 * at, f"0.{at}")
    table = SimpleNamespace(type="table", metadata={})
    cells = [
        SourceRegion(table, "cell", Box(x, 76, x + 110, 130), "", 0, x // 100) for x in (40, 150)
    ]
    monkeypatch.setattr(document, "regions_by_page", lambda _: {1: cells})
    run(saved(page))
    assert engine.texts == names


def test_labelled_lines_are_not_run_together(page, engine):
    lines = ["甲方：某某设备有限公司", "乙方：某某贸易有限公司", "签订地点：上海"]
    page.setFont("STSong-Light", 10)
    for at, line in enumerate(lines):
        page.drawString(40, 340 - 14 * at, line)
    run(saved(page), to="en")
    assert engine.texts == lines


def test_a_space_in_a_font_of_signs_is_a_space(page, engine):
    page.drawString(40, 340, "Add the amounts in this column")
    page.setFont("ZapfDingbats", 7)
    page.drawString(100, 346, " ")
    result = run(saved(page))
    assert engine.texts == ["Add the amounts in this column"]
    assert result.boxes[0]["tier"] == "fit"


def test_an_address_that_breaks_over_lines_stays_whole(page, engine):
    page.drawString(40, 340, "All the spare parts are listed at https://example.org/?a=1&")
    page.drawString(40, 328, "b=2 and can be ordered there.")
    run(saved(page))
    assert engine.texts == ["All the spare parts are listed at [1] and can be ordered there."]


def test_a_last_character_under_an_indent_belongs_to_its_cell(page, engine):
    page.grid([40, 166, 300], [340, 305, 285])
    page.setFont("STSong-Light", 10)
    for x, y, text in ((63, 326, "销售商品劳务收到的现"), (43, 311, "金"), (43, 291, "合计")):
        page.drawString(x, y, text)
        page.drawString(200, y, "" if text == "金" else "12.00")
    run(saved(page), to="en")
    assert engine.texts == ["销售商品劳务收到的现金", "合计"]


def test_an_amount_that_ends_at_its_rule_is_not_joined_to_the_next_cell(page, engine):
    page.grid([40, 140, 240, 340], [360, 340, 320, 300])
    for y, label in ((346, "Assets"), (326, "Loans"), (306, "Taxes")):
        page.drawString(44, y, "Total")
        page.drawRightString(239.6, y, "691,577.29")
        page.drawString(240.4, y, label)
    run(saved(page))
    assert set(engine.texts) == {"Total", "Assets", "Loans", "Taxes"}
