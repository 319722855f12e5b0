import datetime

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from tests.docx.packages import xml
from tests.pptx.decks import frame, node, with_part
from tests.support.documents import codes, tables


def add_chart(slide, data, kind=XL_CHART_TYPE.COLUMN_CLUSTERED):
    return slide.shapes.add_chart(kind, Pt(50), Pt(200), Pt(400), Pt(200), data).chart


def test_a_chart_gives_its_title_and_its_values_as_displayed(slide, read):
    data = CategoryChartData()
    data.categories = [datetime.date(2030, 1, 31), datetime.date(2030, 2, 28)]
    data.add_series("Share", (0.125, None), "0.0%")
    data.add_series("Count", (0.1 + 0.2, 4))
    chart = add_chart(slide, data)
    chart.chart_title.text_frame.text = "Growth"
    chart.category_axis.axis_title.text_frame.text = "Month"
    document = read()
    assert (document.elements[1].type, document.elements[1].text) == ("caption", "Growth")
    assert tables(document) == [
        [["Month", "Share", "Count"], ["2030-01-31", "12.5%", "0.3"], ["2030-02-28", "", "4"]]
    ]


def test_each_level_of_categories_has_a_column(slide, read):
    data = CategoryChartData()
    region = data.add_category("华东")
    for city in ("上海", "杭州"):
        region.add_sub_category(city)
    data.add_series("销量", (1, 2))
    add_chart(slide, data)
    assert tables(read()) == [[["", "", "销量"], ["华东", "上海", "1"], ["", "杭州", "2"]]]


def test_series_with_their_own_x_values_have_their_own_tables(slide, read):
    data = XyChartData()
    data.add_series("A").add_data_point(1, 2)
    data.add_series("B").add_data_point(3, 4)
    add_chart(slide, data, XL_CHART_TYPE.XY_SCATTER)
    assert tables(read()) == [[["", "A"], ["1", "2"]], [["", "B"], ["3", "4"]]]


def test_the_newer_kinds_of_chart_are_read(slide, read):
    slide.shapes._spTree.append(node(frame('<cx:chart r:id="extra"/>')))
    chart = xml(
        "cx:chartSpace",
        '<cx:chartData><cx:data id="0"><cx:strDim><cx:lvl><cx:pt idx="0">Tax</cx:pt></cx:lvl>'
        '</cx:strDim><cx:numDim><cx:lvl formatCode="0.0"><cx:pt idx="0">-5</cx:pt></cx:lvl>'
        "</cx:numDim></cx:data></cx:chartData><cx:chart><cx:series><cx:tx><cx:v>Change</cx:v>"
        '</cx:tx><cx:dataId val="0"/></cx:series></cx:chart>',
    )
    assert tables(read(with_part("chartEx", chart))) == [[["", "Change"], ["Tax", "-5.0"]]]


def test_a_chart_without_values_and_an_unknown_graphic_are_named(slide, read):
    for graphic in ('<c:chart r:id="extra"/>', "<future:hologram/>"):
        slide.shapes._spTree.append(node(frame(graphic)))
    document = read(with_part("chart", xml("c:chartSpace", "")))
    assert codes(document) == ["unreadable_part", "embedded_object"]


def test_smartart_is_a_nested_list_in_the_order_of_its_links(slide, read):
    slide.shapes._spTree.append(node(frame('<dgm:relIds r:dm="extra"/>')))
    points = "".join(
        f'<dgm:pt modelId="{id}"><dgm:t><a:p><a:r><a:t>{id}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for id in ("second", "below", "first")
    )
    links = (
        ("root", "second", 1),
        ("root", "first", 0),
        ("first", "below", 0),
        ("below", "first", 0),
    )
    model = f'<dgm:pt modelId="root" type="doc"/>{points}' + "".join(
        f'<dgm:cxn srcId="{a}" destId="{b}" srcOrd="{order}"/>' for a, b, order in links
    )
    markdown = read(with_part("diagramData", xml("dgm:dataModel", model))).to_markdown()
    assert markdown == "# Title\n\n- first\n  - below\n- second\n"


def test_a_table_on_the_notes_page_is_read(slide, read):
    frame = slide.shapes.add_table(1, 2, 0, 0, Pt(100), Pt(50))
    frame.table.cell(0, 0).text, frame.table.cell(0, 1).text = "a", "b"
    slide.notes_slide.shapes.element.append(frame.element)
    table = read().elements[-1]
    assert (table.metadata["rows"], table.metadata["role"]) == ([["a", "b"]], "speaker_notes")
