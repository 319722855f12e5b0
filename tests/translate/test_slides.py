import io

import openpyxl
import pptx
import pypdfium2 as pdfium
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from doclane.engines.libreoffice import save_as
from tests.support.files import unzipped, zipped
from tests.translate.support import run

CHINESE = "各部门应当按期提交本年度的工作报告"
ENGLISH = (
    "Every department must hand in its report on the work of this year by the date that is set"
)


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    return deck


def translated(deck, tmp_path, format="pptx"):
    deck.save(file := tmp_path / "a.pptx")
    if format != "pptx":
        file = save_as(file, "pptx", tmp_path / f"a.{format}")
    result = run(file, to="en")
    result.file = result.folder / "translated.pptx"
    result.shapes = pptx.Presentation(result.file).slides[0].shapes
    return result


def add_text(deck, words, top):
    frame = deck.slides[0].shapes.add_textbox(Inches(1), Inches(top), Inches(5), Inches(0.4))
    frame.text_frame.text, frame.text_frame.word_wrap = words, True


def test_a_table_that_grew_stays_on_its_slide(libreoffice, deck, tmp_path, engine):
    table = deck.slides[0].shapes.add_table(8, 1, 0, Inches(3.5), Inches(5), Inches(3.6)).table
    for row in range(8):
        table.cell(row, 0).text = CHINESE
    engine.answer = lambda _: ENGLISH

    result = translated(deck, tmp_path)

    with pdfium.PdfDocument(save_as(result.file, "pptx", tmp_path / "a.pdf")) as pdf:
        assert pdf[0].get_textpage().get_text_bounded().count("is set") == 8
    assert result.report["findings"] == []


def test_text_takes_free_space_and_shrinks_where_there_is_none(deck, tmp_path, engine):
    add_text(deck, CHINESE, 1)
    add_text(deck, CHINESE, 1.5)
    engine.answer = lambda _: ENGLISH
    upper, lower = (s.text_frame.paragraphs[0].runs[0] for s in translated(deck, tmp_path).shapes)
    assert (upper.font.size.pt < 16, lower.font.size) == (True, None)


def test_text_on_a_layout_is_fitted_too(deck, tmp_path, engine):
    add_text(deck, CHINESE, 7)
    slide = deck.slides[0]
    slide.slide_layout.shapes._spTree.append(slide.shapes[0].element)
    engine.answer = lambda _: ENGLISH
    layout = pptx.Presentation(translated(deck, tmp_path).file).slides[0].slide_layout
    assert layout.shapes[-1].text_frame.paragraphs[0].runs[0].font.size.pt < 16


def test_text_that_cannot_be_kept_on_its_slide_is_named(deck, tmp_path, engine):
    add_text(deck, CHINESE, 7.1)
    deck.slides[0].shapes[0].width = Inches(0.6)
    deck.slides[0].shapes[0].text_frame.text = "报告"
    engine.answer = lambda _: "The yearly report on all the work of the whole firm"
    result = translated(deck, tmp_path)
    assert [(f["code"], f["page"]) for f in result.report["findings"]] == [("text_off_page", 1)]
    assert "text_off_page" in result.codes


@pytest.mark.parametrize("holder", ["ppt/diagrams/data1.xml", "ppt/slides/slide1.xml"])
@pytest.mark.parametrize(("answer", "has_grown"), [(ENGLISH, True), ("Hand in the report", False)])
def test_grown_text_in_smartart_or_a_strict_slide_is_named(
    deck, tmp_path, engine, holder, answer, has_grown
):
    add_text(deck, CHINESE, 1)
    deck.save(file := tmp_path / "a.pptx")
    parts = unzipped(file)
    if "diagrams" in holder:
        space = "http://schemas.openxmlformats.org/drawingml/2006"
        parts[holder] = (
            f'<dataModel xmlns="{space}/diagram" xmlns:a="{space}/main"><ptLst><pt><t>'
            f"<a:p><a:r><a:t>{CHINESE}</a:t></a:r></a:p></t></pt></ptLst></dataModel>"
        ).encode()
    else:
        for kind in (b"presentationml", b"drawingml"):
            usual = b"schemas.openxmlformats.org/%s/2006" % kind
            parts[holder] = parts[holder].replace(usual, b"purl.oclc.org/ooxml/" + kind)
    file.write_bytes(zipped(parts))
    engine.answer = lambda _: answer

    found = [(each["code"], each["part"]) for each in run(file, to="en").report["findings"]]

    assert found == [("text_unfitted", holder)] * has_grown


def test_a_chart_and_its_workbook_get_the_same_names(deck, tmp_path, engine):
    data = CategoryChartData()
    data.categories = ["北方", "南方"]
    data.add_series("收入", [1.5, 2])
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Inches(4), Inches(3), data)
    engine.answer = {"北方": "North", "南方": "South", "收入": "Income"}.__getitem__

    result = translated(deck, tmp_path)

    chart = result.shapes[0].chart
    series = chart.plots[0].series[0]
    assert list(chart.plots[0].categories) == ["North", "South"]
    assert (series.name, series.values, result.codes) == ("Income", (1.5, 2), [])
    book = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))
    assert list(book["Sheet1"].values) == [(None, "Income"), ("North", 1.5), ("South", 2)]


def test_a_chart_whose_workbook_is_damaged_is_still_translated(deck, tmp_path, engine):
    data = CategoryChartData()
    data.categories = ["北方"]
    data.add_series("北方", [1])
    frame = deck.slides[0].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Inches(4), Inches(3), data)
    frame.chart.part.chart_workbook.update_from_xlsx_blob(b"PK cut")
    engine.answer = lambda _: "North"
    result = translated(deck, tmp_path)
    assert list(result.shapes[0].chart.plots[0].categories) == ["North"]
    assert result.codes == ["unreadable_part"]


@pytest.mark.parametrize("format", ["ppt", "odp"])
def test_other_formats_go_through_libreoffice(libreoffice, deck, tmp_path, engine, format):
    add_text(deck, CHINESE, 1)
    engine.answer = lambda _: ENGLISH
    assert translated(deck, tmp_path, format).shapes[0].text_frame.text == ENGLISH
