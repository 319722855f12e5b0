import numpy as np
import pytest
from PIL import Image

from doclane.engines.ocr.rapid import small_engine
from doclane.progress import NoProgress
from doclane.scan.quads import corners
from doclane.scan.recognition import CAREFUL, read_lines
from doclane.scan.runs import with_wide_punctuation
from tests.scan.pages import NOTICE, NOTICE_TEXT, STOCK, Sheet, chinese_font, notice
from tests.support.documents import of_type, texts

LEFT = [
    "The pilot boards each ship at the",
    "outer buoy and brings her up the",
    "river on the tide.",
]
RIGHT = [
    "Tugs wait below the old bridge to",
    "turn the longer ships before they",
    "reach the quay.",
]


def test_columns_are_read_one_after_the_other_under_their_headings(convert):
    sheet = Sheet(960, 420)
    sheet.write(60, 70, "Port Guide", size=44)
    for left, heading, lines in ((60, "Pilots", LEFT), (520, "Towage", RIGHT)):
        sheet.write(left, 160, heading, bold=True)
        sheet.write(left, 205, *lines)
    document = convert(sheet.image)
    assert [(element.type, element.text) for element in document.elements] == [
        ("title", "Port Guide"),
        ("heading", "Pilots"),
        ("paragraph", " ".join(LEFT)),
        ("heading", "Towage"),
        ("paragraph", " ".join(RIGHT)),
    ]


def test_bullets_that_the_detector_skips_still_make_a_list(convert):
    sheet, items = Sheet(), ["Check the moorings", "Test the fog signal", "Lock the gate"]
    for index, item in enumerate(items):
        sheet.draw.ellipse((90, 80 + 40 * index, 98, 88 + 40 * index), "black")
        sheet.write(130, 68 + 40 * index, item)
    assert [element.text for element in of_type(convert(sheet.image), "list_item")] == items


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_cells(convert, ruled):
    rows = [*STOCK, ["Tar", "8", "7.25"]]
    (table,) = convert(Sheet(900, 300).table(90, 60, rows, ruled).image).elements
    assert table.metadata["rows"] == rows
    assert table.metadata["confidence"] > 0.9


def test_a_table_is_joined_across_pages(convert):
    more = [STOCK[0], ["Tar", "8", "7.25"], ["Oars", "12", "30.00"]]
    pages = Sheet(900, 300).table(90, 130, STOCK), Sheet(900, 300).table(90, 40, more)
    (table,) = convert(*(page.image for page in pages), name="stock.tif").elements
    assert table.metadata["rows"] == [*STOCK, *more[1:]]
    assert [region["page"] for region in table.metadata["regions"]] == [1, 2]


def test_a_figure_becomes_an_asset_bound_to_its_caption(convert):
    sheet = Sheet(900, 460)
    sheet.write(90, 60, *NOTICE)
    sheet.image.paste(
        Image.linear_gradient("L").resize((300, 170)).point(lambda v: v // 2), (90, 160)
    )
    sheet.write(90, 345, "Figure 1. The harbour at dusk")
    document = convert(sheet.image)
    _, figure, caption = document.elements
    assert figure.bbox == pytest.approx((90, 160, 390, 330), abs=6)
    assert figure.metadata["asset"] in document.assets
    assert (caption.type, caption.metadata["of"]) == ("caption", figure.id)


@pytest.mark.parametrize("fast", [False, True])
def test_chinese_lines_are_joined_without_spaces(convert, fast):
    lines = [
        "因管道检修本周六上午暂停供水请各位住户提前",
        "做好储水准备如有疑问请联系物业服务中心的值",
    ]
    lines += ["班人员检修结束之后将会立即恢复供水给大家带", "来的不便敬请谅解。"]
    sheet = Sheet(900, 320)
    sheet.write(250, 50, "停水通知", font=chinese_font(38))
    sheet.write(90, 130, *lines, font=chinese_font(24))
    assert texts(convert(sheet.image, ocr_fast=fast)) == ["停水通知", "".join(lines)]


def test_chinese_that_runs_downwards_is_read_from_the_right(convert):
    columns, sheet = ["春眠不觉晓处处闻啼鸟", "夜来风雨声花落知多少"], Sheet(300, 560)
    for index, column in enumerate(columns):
        sheet.write(170 - 55 * index, 70, *column, size=26, font=chinese_font(32))
    assert "".join(texts(convert(sheet.image))) == "".join(columns)


def test_doubled_digits_survive_among_lines_that_can_be_squeezed():
    lines = ["港口办公室每天上午九点开门"] * 4 + ["账号 6222001100998877665544"]
    sheet, font = Sheet(), chinese_font(24)
    boxes = [sheet.write(20, 10 + 45 * i, line, font=font) for i, line in enumerate(lines)]
    quads = np.array([corners(np.add(box, (-3, -3, 3, 3))) for box in boxes])
    read = read_lines(small_engine(), np.asarray(sheet.image), quads, CAREFUL, NoProgress())
    assert read[-1].reading.text.endswith("6222001100998877665544")


def test_the_same_bytes_give_the_same_document(convert):
    first, second = convert(notice()), convert(notice())
    assert (first.to_json(), texts(first)) == (second.to_json(), [NOTICE_TEXT])


def test_chinese_punctuation_is_widened_only_where_there_is_no_doubt():
    read = "会议(简称）结束,股本(万股)为1,200（含税)"
    assert with_wide_punctuation(read) == "会议（简称）结束，股本(万股)为1,200（含税）"
