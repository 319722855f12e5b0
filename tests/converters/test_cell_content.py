"""What a sheet's cells show beyond their values, alike in xlsx and in LibreOffice's copies."""

import io
import struct

import pytest

import doclane
from doclane.converters.common.ole.storage import compound_file
from tests.converters.support import convert
from tests.converters.test_xls_ods import saved_as
from tests.support.documents import of_type, tables
from tests.support.files import png
from tests.xlsx.builders import RELATIONS, raw_xlsx, relate, rewrite, write_xlsx

FORMS = "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"
CORNER = "<{0}><d:col>{1}</d:col><d:row>{2}</d:row></{0}>"
TYPE = '<v:shapetype id="_x0000_t201" o:spt="201"/>'
COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006"
BOX = (
    '<v:shape id="_x0000_s{id}" type="#_x0000_t201" style="position:absolute;height:15pt">'
    '<v:textbox><div><font size="160">{caption}</font></div></v:textbox>'
    '<x:ClientData ObjectType="Checkbox"><x:Anchor>{anchor}</x:Anchor>{state}</x:ClientData>'
    "</v:shape>"
)


def with_boxes(path, *boxes):
    shapes = "".join(
        BOX.format(id=id, caption=caption, anchor=anchor, state="<x:Checked>1</x:Checked>" * on)
        for id, (caption, anchor, on) in enumerate(boxes, 1025)
    )
    names = (
        'xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel"'
        ' xmlns:o="urn:schemas-microsoft-com:office:office"'
    )
    sheet, vml = "xl/worksheets/sheet1.xml", f"<xml {names}>{TYPE}{shapes}</xml>"
    relate(path, sheet, {("vmlDrawing", "xl/drawings/boxes.xml"): vml})
    controls = ""
    for id, (_, anchor, on) in enumerate(boxes, 1025):  # LibreOffice reads these in its place
        state = 'checked="Checked"' * on
        form = f'<formControlPr xmlns="{FORMS}" objectType="CheckBox" {state}/>'
        relate(path, sheet, {(f"form{id}", f"xl/form{id}.xml"): form})
        x, _, y = map(int, anchor.split(",")[:3])
        corners = CORNER.format("from", x, y) + CORNER.format("to", x + 1, y + 1)
        place = f"<controlPr><anchor>{corners}</anchor></controlPr>"
        controls += f'<control shapeId="{id}" r:id="form{id}" name="B{id}">{place}</control>'
    link = (
        f'<legacyDrawing xmlns:r="{RELATIONS}" r:id="vmlDrawing"/>'
        f'<mc:AlternateContent xmlns:mc="{COMPATIBILITY}" xmlns:x14="{FORMS}">'
        f'<mc:Choice Requires="x14"><controls xmlns:r="{RELATIONS}" xmlns:d="{DRAWING}">'
        f"{controls}</controls></mc:Choice></mc:AlternateContent></worksheet>"
    ).encode()
    return rewrite(path, lambda name, data: data.replace(b"</worksheet>", link))


def fill(book, sheet):
    struck, raised = book.add_format({"font_strikeout": 1}), book.add_format({"font_script": 1})
    dingbats = book.add_format({"font_name": "Wingdings"})
    sheet.write_row("A1", ["Item", "Price", "Done", "Photo", "Result"])
    sheet.write_column("A2", ["Rope", "Tar"])
    sheet.write_rich_string("B2", struck, "120", " 99")
    sheet.write("B3", 45, struck)
    sheet.write_column("C2", ["ü", "û"], dingbats)
    sheet.write_rich_string("A4", "10", raised, "6", " m ", dingbats, "þ")
    sheet.write("B4", 1)
    picture = {"image_data": io.BytesIO(png()), "x_offset": 3, "y_offset": 3, "object_position": 1}
    sheet.set_row(2, 60)
    sheet.insert_image("D3", "a.png", picture | {"description": "A tin"})


@pytest.fixture(scope="module", params=["xlsx", "xls", "ods"])
def document(request, tmp_path_factory):
    path = write_xlsx(tmp_path_factory.mktemp("cells") / "a.xlsx", fill)
    with_boxes(path, ("Inspected", "4,2,1,0,5,0,2,0", 1), ("Replaced", "4,2,3,0,5,0,4,0", 0))
    if request.param != "xlsx":
        path = saved_as(path, request.param, tmp_path_factory)
    return doclane.convert(path)


def test_fonts_strike_raise_and_tick(document):
    assert [row[:3] for row in tables(document)[0][1:]] == [
        ["Rope", "~~120~~ 99", "✓"],
        ["Tar", "~~45~~", "✗"],
        ["10^6 m ☑", "1", ""],
    ]
    assert "10<sup>6</sup>" in document.to_markdown()


def test_a_check_box_is_read_in_its_cell(document):
    assert [row[4] for row in tables(document)[0]] == ["Result", "☒ Inspected", "", "☐ Replaced"]


def test_a_picture_within_a_row_is_in_its_cell(document):
    (cell,) = (c for c in document.elements[1].metadata["cells"] if "blocks" in c)
    assert (cell["row"], cell["column"], cell["blocks"][0].type) == (2, 3, "image")
    assert not of_type(document, "image")


def test_a_box_that_starts_in_the_row_above_replaces_its_linked_value(tmp_path):
    path = write_xlsx(tmp_path / "a.xlsx", [["Task", "Done"], ["Dig", ""], ["Pour", True]])
    with_boxes(path, ("Yes,<br>all", "1,0,1,17,2,0,2,17", 1))
    assert tables(doclane.convert(path))[0][1:] == [["Dig", ""], ["Pour", "☒ Yes, all"]]


def test_an_inline_string_keeps_its_fonts(tmp_path):
    runs = "<r><rPr><strike/></rPr><t>old</t></r><r><rPr><strike val='0'/></rPr><t>new</t></r>"
    path = raw_xlsx(tmp_path / "a.xlsx", f'<row><c t="inlineStr"><is>{runs}</is></c></row>')
    assert doclane.convert(path).elements[1].text == "~~old~~new"


def test_an_xml_workbook_keeps_its_fonts(tmp_path):
    cells = '<Cell ss:StyleID="t"><Data>ü</Data></Cell><Cell><Data>m<Sup>2</Sup></Data></Cell>'
    name = "urn:schemas-microsoft-com:office:spreadsheet"
    book = (
        f'<?xml version="1.0"?><Workbook xmlns="{name}" xmlns:ss="{name}"><Styles><Style ss:ID="t">'
        f'<Font ss:FontName="Wingdings"/></Style></Styles><Worksheet><Table><Row>{cells}</Row>'
        "</Table></Worksheet></Workbook>"
    )
    assert tables(convert(tmp_path, "a.xls", book)) == [[["✓", "m^2"]]]


HEADER, SALES, STORES = ["Name", "Role"], [["Orla", "Lead"], ["Tom", "Agent"]], [["Ines", "Picker"]]


@pytest.mark.parametrize("first_gap, gap", [(1, 0), (0, 0), (1, 1)])
def test_groups_of_rows_stay_under_their_header(tmp_path, first_gap, gap):
    rows = [HEADER, *[[]] * first_gap, ["Sales"], *[[]] * gap, *SALES, [], ["Stores"]]
    path = write_xlsx(tmp_path / "a.xlsx", [*rows, *[[]] * gap, *STORES])
    assert tables(doclane.convert(path)) == [
        [HEADER, ["Sales", ""], *SALES, ["Stores", ""], *STORES]
    ]


def test_a_titled_table_with_its_own_header_is_no_group(tmp_path):
    rows = [HEADER, ["Sales"], *SALES, [], ["Stock"], ["Item", "Count"], ["Rope", 4]]
    assert len(tables(doclane.convert(write_xlsx(tmp_path / "a.xlsx", rows)))) == 2


@pytest.mark.parametrize("total", [["Total", 30], ["", 30]])
def test_a_total_under_one_half_does_not_cut_a_table_at_its_spacer(tmp_path, total):
    rows = [["Item", "Unit", "", "Count", "Sum"], ["Rope", "m", "", 4, 18], ["Tar", "l", "", 2, 12]]
    path = write_xlsx(tmp_path / "a.xlsx", [*rows, ["", "", "", *total]])
    (table,) = tables(doclane.convert(path))
    assert (table[1], table[3]) == (["Rope", "m", "4", "18"], ["", "", total[0], "30"])


def test_a_defined_name_with_a_strange_formula_does_not_stop_an_xls_file(tmp_path):
    def record(kind, body):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<4H8x", 0x600, kind, 0, 0))

    name = record(0x18, struct.pack("<3xBH9x", 1, 1) + b"N\x03")  # a sum of nothing
    head = start(5) + record(0xE0, bytes(20)) * 16 + name
    listing = record(0x85, struct.pack("<I2xBx", len(head) + 17, 1) + b"S") + record(0x0A, b"")
    sheet = start(0x10) + record(0x203, struct.pack("<3Hd", 0, 0, 0, 47)) + record(0x0A, b"")
    book = compound_file({"Workbook": head + listing + sheet})
    assert convert(tmp_path, "a.xls", book).elements[1].text == "47"
