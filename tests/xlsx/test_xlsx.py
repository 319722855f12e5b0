import io

import pytest

import doclane
from doclane.converters.common import limits
from doclane.converters.xlsx import stream as xlsx_stream
from tests.support.documents import codes, tables
from tests.support.files import png
from tests.xlsx.builders import MAIN, RELATIONS, raw_xlsx, relate, rewrite, write_xlsx

ROWS = [["a & b", "n"], ["c", "1.5"]]
PLAIN = (
    '<row r="1"><c r="A1" t="inlineStr"><is><t>a &amp; b</t></is></c>'
    '<c r="B1" t="str"><f>"n"</f><v>n</v></c></row>'
    '<row r="2"><c r="A2" t="inlineStr"><is><t>c</t></is></c><c r="B2"><v>1.5</v></c></row>'
)
WHOLE = f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/><sheetData>{PLAIN}</sheetData></worksheet>'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xlsx"


@pytest.mark.parametrize("batch", [16, 1 << 18])
@pytest.mark.parametrize(
    "sheet",
    [
        WHOLE,
        WHOLE.replace('"A1"/>', '"A1:XFD1048576"/>'),
        WHOLE.replace("><", ">\n  <"),
        WHOLE.replace('"', "'"),
        WHOLE.replace(" r=", " q="),
        WHOLE.replace('r="A2" t="inlineStr"', 't="inlineStr" r="A2"'),
        WHOLE.replace("<t>c</t>", "<r><t><![CDATA[c]]></t></r>"),
        WHOLE.replace("</row>", '<!-- <c r="C1"><v>9</v></c> --></row>'),
        WHOLE.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x"),
    ],
)
def test_every_way_of_writing_cells_gives_one_table(path, sheet, batch, monkeypatch):
    monkeypatch.setattr(xlsx_stream, "BATCH_CHARS", batch)
    assert tables(doclane.convert(raw_xlsx(path, sheet))) == [ROWS]


def test_a_sheet_in_utf16_is_read(path):
    assert tables(doclane.convert(raw_xlsx(path, WHOLE, encoding="utf-16"))) == [ROWS]


def test_shared_strings_lose_phonetic_guides_and_escapes(path):
    cells = "".join(f'<c t="s"><v>{index}</v></c>' for index in range(3))
    strings = (
        "<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si><si><r><t>a</t></r><r><t>b</t></r></si>"
        "<si><t>one_x000D_\ntwo _x005F_x0041_</t></si>"
    )
    document = doclane.convert(raw_xlsx(path, f"<row>{cells}</row>", strings))
    assert tables(document) == [[["東京", "ab", "one\ntwo _x0041_"]]]


@pytest.mark.parametrize(
    "kind",
    [
        b"vnd.ms-excel.sheet.macroEnabled.main",
        b"vnd.ms-excel.template.macroEnabled.main",
        b"vnd.openxmlformats-officedocument.spreadsheetml.template.main",
    ],
)
def test_macro_and_template_forms_are_read(path, kind):
    usual = b"vnd.openxmlformats-officedocument.spreadsheetml.sheet.main"
    rewrite(write_xlsx(path, ROWS), lambda _, data: data.replace(usual, kind))
    assert tables(doclane.convert(path)) == [ROWS]


def test_a_strict_workbook_keeps_its_dates_and_links(path):
    def fill(book, sheet):
        sheet.write_url("A1", "https://example.com/", string="site")
        sheet.write("B1", 7, book.add_format({"num_format": "d mmm yyyy"}))

    def make_strict(_, data):
        data = data.replace(b"><v>7<", b' t="d"><v>2024-03-05T00:00:00<')
        data = data.replace(MAIN.encode(), b"http://purl.oclc.org/ooxml/spreadsheetml/main")
        return data.replace(
            RELATIONS.encode(), b"http://purl.oclc.org/ooxml/officeDocument/relationships"
        )

    markdown = doclane.convert(rewrite(write_xlsx(path, fill), make_strict)).to_markdown()
    assert "| [site](https://example.com/) | 5 Mar 2024 |" in markdown


@pytest.mark.parametrize("stored", ["", 0])
def test_a_formula_that_was_never_calculated_is_named(path, stored):
    write_xlsx(path, lambda _, sheet: sheet.write_formula("B2", "=1+1", None, stored))
    (warning,) = doclane.convert(path).warnings
    assert (warning.code, warning.page) == ("formula_not_calculated", 1)
    assert "B2" in warning.message


def test_a_hyperlink_formula_is_a_link_unless_it_runs_a_script(path):
    def fill(book, sheet):
        sheet.write_formula("A1", '=HYPERLINK("https://example.com/?a&b","go")', None, "go")
        sheet.write_formula("B1", '=HYPERLINK("javascript:alert(1)","no")', None, "no")

    markdown = doclane.convert(write_xlsx(path, fill)).to_markdown()
    assert "| [go](https://example.com/?a&b) | no |" in markdown


def test_a_thread_of_comments_is_given_once_with_its_authors(path):
    write_xlsx(path, lambda _, sheet: sheet.write_comment("A1", "[Threaded comment] Why?"))
    thread = '<t><threadedComment ref="A1" personId="p"><text>Why?</text></threadedComment></t>'
    relate(path, "xl/worksheets/sheet1.xml", {("threadedComment", "xl/t.xml"): thread})
    relate(path, "xl/workbook.xml", {("person", "xl/p.xml"): '<l><p id="p" displayName="QA"/></l>'})
    assert doclane.convert(path).to_markdown() == "# Data\n\n> Comment (QA): Why?\n"


def test_a_chart_gives_its_data_and_a_printed_header_stays_out_of_the_markdown(path):
    def fill(book, sheet):
        sheet.write_column("A1", [3, 4])
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"name": "Sales", "values": "=Data!$A$1:$A$2"})
        sheet.insert_chart("D1", chart)
        sheet.set_header('&L&"Arial,Bold"&12R&&D&R&P')

    document = doclane.convert(write_xlsx(path, fill))
    assert tables(document)[1] == [["Sales"], ["3"], ["4"]]
    assert document.elements[-1].text == "R&D"
    assert "R&D" not in document.to_markdown()


def test_a_picture_placed_in_a_cell_by_excel_is_kept(path):
    def fill(book, sheet):
        sheet.embed_image("B2", "a.png", {"image_data": io.BytesIO(png()), "description": "Logo"})

    document = doclane.convert(write_xlsx(path, fill))
    _, image = document.elements
    assert (image.metadata["cell_range"], image.metadata["alt"]) == ("B2", "Logo")
    assert document.assets[image.metadata["asset"]] == png()


def test_a_picture_placed_in_a_cell_by_wps_is_kept(path):
    formula = "DISPIMG(&quot;ID_1&quot;,1)"
    raw_xlsx(path, f'<row><c r="A1" t="str"><f>_xlfn.{formula}</f><v>={formula}</v></c></row>')
    pictures = (
        f'<l xmlns:r="{RELATIONS}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
        '<pic><nvPicPr><cNvPr name="ID_1"/></nvPicPr><a:blip r:embed="image"/></pic></l>'
    )
    relate(path, "xl/workbook.xml", {("cellImage", "xl/cellimages.xml"): pictures})
    relate(path, "xl/cellimages.xml", {("image", "xl/media/a.png"): png()})
    document = doclane.convert(path)
    assert [element.type for element in document.elements] == ["heading", "image"]
    assert list(document.assets.values()) == [png()]


def test_empty_styled_rows_do_not_count_as_cells(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 10)
    empty = "".join(f'<row r="{y}"><c r="A{y}" s="1"/></row>' for y in range(3, 30_000))
    assert tables(doclane.convert(raw_xlsx(path, PLAIN + empty))) == [ROWS]


def test_too_many_cells_are_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(doclane.DoclaneError, match=r"too_large.*1,000 cells"):
        doclane.convert(raw_xlsx(path, '<row><c r="XFD1"><v>1</v></c></row>'))


def test_a_sheet_that_is_cut_short_is_not_passed_off_as_whole(path):
    with pytest.raises(doclane.DoclaneError, match="corrupt_file"):
        doclane.convert(raw_xlsx(path, WHOLE[:-60]))


def test_a_missing_sheet_costs_a_warning_and_not_the_others(path):
    write_xlsx(path, lambda book, _: book.add_worksheet("Kept").write_row(0, 0, "ab"))
    rewrite(path, lambda name, data: None if name.endswith("sheet1.xml") else data)
    document = doclane.convert(path)
    assert (tables(document), codes(document)) == ([[["a", "b"]]], ["unreadable_part"])


@pytest.mark.parametrize("space", ["", " "])
def test_no_entity_is_expanded(path, space):
    sheet = WHOLE.replace("<t>c", f"<t{space}>c&e;")
    raw_xlsx(path, '<!DOCTYPE worksheet [<!ENTITY e "expanded">]>' + sheet)
    with pytest.raises(doclane.DoclaneError, match="declares XML entities"):
        doclane.convert(path)


def test_a_chart_with_a_date_axis_gives_dates(tmp_path):
    def fill(book, sheet):
        sheet.write_row("A1", [45356, 7])
        chart = book.add_chart({"type": "line"})
        chart.add_series(
            {"categories": [sheet.name, 0, 0, 0, 0], "values": [sheet.name, 0, 1, 0, 1]}
        )
        chart.set_x_axis({"date_axis": True, "num_format": "yyyy/m/d"})
        sheet.insert_chart("D4", chart)

    document = doclane.convert(write_xlsx(tmp_path / "a.xlsx", fill))
    assert tables(document)[-1][1] == ["2024/3/5", "7"]
