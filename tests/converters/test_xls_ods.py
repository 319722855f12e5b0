"""One workbook, saved in each format by LibreOffice, reads alike in all of them."""

import io
import shutil
import subprocess
import zipfile

import pytest

import doclane
from tests.support.documents import codes, tables
from tests.support.files import png, unzipped, zipped
from tests.support.needs import missing
from tests.xlsx.builders import outline, write_xlsx

ROWS = [
    ["编号", "Date", "Share", "Price", "Site"],
    ["000017", "2024年3月5日", "12.5%", "¥1,999.00", "home"],
    ["both", "", "TRUE", "4", "#DIV/0!"],
]


def fill(book, sheet):
    sheet.write("A1", "Orders")
    sheet.write_row("A2", ROWS[0])
    shown = {"000000": 17, 'yyyy"年"m"月"d"日"': 45356, "0.0%": 0.125, '"¥"#,##0.00': 1999}
    for x, (code, value) in enumerate(shown.items()):
        sheet.write(2, x, value, book.add_format({"num_format": code}))
    sheet.write_url("E3", "https://example.com/a", string="home")
    sheet.merge_range("A4:B4", "both", None)
    sheet.write("C4", True)
    sheet.write_formula("D4", "=2+2", None, 4)
    sheet.write_formula("E4", "=1/0", None, "#DIV/0!")
    sheet.write_comment("C3", "Check this")
    sheet.insert_image(
        "B7", "a.png", {"image_data": io.BytesIO(png()), "x_offset": 5, "y_offset": 5}
    )
    sheet.insert_textbox("B12", "A box 文本", {"x_offset": 5, "y_offset": 5})
    hidden = book.add_worksheet("Secret")
    hidden.write("A1", "unseen")
    hidden.hide()


@pytest.fixture(scope="module", params=["xlsx", "xls", "ods"])
def workbook(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    path = write_xlsx(folder / "a.xlsx", fill)
    return path if request.param == "xlsx" else saved_as(path, request.param, tmp_path_factory)


def saved_as(path, format, tmp_path_factory):
    if not shutil.which("soffice"):
        missing("LibreOffice is needed to write xls and ods files")
    profile = (tmp_path_factory.getbasetemp() / "sheets-profile").as_uri()
    command = ["soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to"]
    subprocess.run([*command, format, path], cwd=path.parent, check=True, capture_output=True)
    return path.with_suffix(f".{format}")


def test_values_merges_and_links_are_as_displayed(workbook):
    document = doclane.convert(workbook)
    assert tables(document) == [ROWS]
    assert '<td colspan="2">both</td>' in document.to_markdown()
    assert '<a href="https://example.com/a">home</a>' in document.to_markdown()


def test_comments_pictures_and_text_boxes_follow_their_table(workbook):
    document = doclane.convert(workbook)
    assert outline(document)[:5] == [
        ("heading", "A1"),
        ("table", "A2:E4"),
        ("comment", "C3"),
        ("image", "B7"),
        ("paragraph", "B12"),
    ]
    comment, image, box = document.elements[3:6]
    assert (comment.text, comment.metadata["anchor"], box.text) == (
        "Check this",
        "12.5%",
        "A box 文本",
    )
    assert document.assets[image.metadata["asset"]] == png()
    assert not doclane.convert(workbook, images=False).assets


def test_a_hidden_sheet_is_left_out_with_a_warning_unless_asked_for(workbook):
    document = doclane.convert(workbook)
    assert codes(document) == ["hidden_sheet"]
    assert "unseen" not in document.to_markdown()
    document = doclane.convert(workbook, hidden_sheets=True, pages="2")
    assert (document.to_markdown(), codes(document)) == ("# Secret\n\nunseen\n", [])
    assert [(page.number, page.name) for page in document.pages] == [(2, "Secret")]


def test_a_sheet_that_is_not_there_is_refused(workbook):
    with pytest.raises(doclane.DoclaneError, match=r"invalid_task.*has 2"):
        doclane.convert(workbook, pages="3")


def test_a_truncated_file_is_refused(workbook, tmp_path):
    cut = tmp_path / workbook.name
    cut.write_bytes(workbook.read_bytes()[:2500])
    with pytest.raises(doclane.DoclaneError, match="corrupt_file"):
        doclane.convert(cut)


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet><table:table>"
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def repeated(rows, columns, content):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell'
        f' table:number-columns-repeated="{columns}">{content}</table:table-cell></table:table-row>'
    )


def test_ods_repeats_values_and_only_counts_empty_cells(tmp_path):
    rows = repeated(10**6, 16384, "") + repeated(2, 2, '<text:p>a<text:s text:c="2"/>b</text:p>')
    document = doclane.convert(write_ods(tmp_path / "a.ods", rows))
    assert tables(document) == [[["a  b"] * 2] * 2]
    assert outline(document) == [("table", "A1000001:B1000002")]


def test_an_ods_value_repeated_over_the_whole_sheet_is_refused(tmp_path):
    path = write_ods(tmp_path / "a.ods", repeated(10**6, 16384, "<text:p>a</text:p>"))
    with pytest.raises(doclane.DoclaneError, match="too_large"):
        doclane.convert(path)


def test_excel_2003_xml_is_a_workbook(tmp_path):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    path = tmp_path / "a.xls"
    path.write_text(
        f'<?xml version="1.0" encoding="GB2312"?><Workbook xmlns="{space}" xmlns:ss="{space}">'
        '<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>'
        '<Worksheet ss:Name="报表"><Table><Row><Cell ss:MergeAcross="1">'
        '<Data ss:Type="String">销售统计</Data></Cell></Row><Row ss:Index="3">'
        '<Cell><Data ss:Type="String">华东</Data></Cell>'
        '<Cell ss:StyleID="p"><Data ss:Type="Number">0.5</Data></Cell></Row></Table></Worksheet>'
        "</Workbook>",
        encoding="gb2312",
    )
    document = doclane.convert(path)
    assert (document.source.format, document.warnings) == ("xls", [])
    assert outline(document) == [("heading", "A1:B1"), ("table", "A3:B3")]
    assert tables(document) == [[["华东", "50.00%"]]]


@pytest.mark.parametrize("workbook", ["xls"], indirect=True)
def test_an_xls_chart_sheet_is_named_in_a_warning(workbook, tmp_path):
    # LibreOffice writes none, so a hidden sheet is declared to be one.
    data = workbook.read_bytes().replace(b"\x01\x00\x06\x00Secret", b"\x00\x02\x06\x00Secret")
    (path := tmp_path / "a.xls").write_bytes(data)
    (warning,) = doclane.convert(path).warnings
    assert (warning.code, "chart sheet 'Secret'" in warning.message) == ("embedded_object", True)


@pytest.mark.parametrize("workbook", ["xls"], indirect=True)
def test_an_xls_that_overstates_its_size_is_still_read(workbook, tmp_path):
    data = bytearray(workbook.read_bytes())
    size = data.index("Workbook".encode("utf-16-le")) + 120
    data[size + 1] += 4  # a kilobyte more
    (path := tmp_path / "a.xls").write_bytes(data)

    assert doclane.convert(path).to_markdown() == doclane.convert(workbook).to_markdown()


def test_an_xls_whose_chain_of_sectors_loops_is_still_read(tmp_path, tmp_path_factory):
    (tmp_path / "a.csv").write_text("Region,Sales\nEast,12\n")
    path = saved_as(tmp_path / "a.csv", "xls", tmp_path_factory)
    data = path.read_bytes()
    small_chains = 512 * (1 + int.from_bytes(data[60:64], "little"))  # the workbook's comes first
    end = data.index(b"\xfe\xff\xff\xff", small_chains)
    path.write_bytes(data[:end] + bytes(4) + data[end + 4 :])

    assert "| East | 12 |" in doclane.convert(path).to_markdown()


def test_an_ods_that_declares_entities_is_refused(tmp_path):
    parts = unzipped(write_ods(tmp_path / "a.ods", repeated(1, 1, "<text:p>a</text:p>")))
    parts["content.xml"] = b'<!DOCTYPE a [<!ENTITY b "c">]>' + parts["content.xml"]
    (tmp_path / "a.ods").write_bytes(zipped(parts))
    with pytest.raises(doclane.DoclaneError, match="declares XML entities"):
        doclane.convert(tmp_path / "a.ods")
