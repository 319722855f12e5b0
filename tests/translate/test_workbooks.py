import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Alignment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.table import Table

from doclane.engines.libreoffice import save_as
from doclane.operations.translate.office.sheets.syntax import rewritten
from tests.support.files import unzipped, zipped
from tests.translate.support import run

WORDS = {
    "销售": "Bob's sales: north/south and the rest of it",
    "汇总": "Totals",
    "总计": "Totals",
    "地区": "Region",
    "状态": "State, now",
    "金额": "Sum [net] #",
    "北方": "North",
    "南方": "South",
    "完成": "Done",
    "完毕": "done",
    "等待": 'On "hold", for now',
    "好": "Good",
    "差": "Poor",
    "元": "yuan",
    "公式": "=SUM(A:A)",
    "请核对": "Please check",
    "请选择": "Please choose",
    "北方仓库": "North store",
    "南方仓库": "Southern store",
    "仓库": "store",
    "[1]注意[/1]不要修改": "[1]Note[/1] do not change",
    "利润": "P&L",
}
ROWS = [("地区", "状态", "金额"), ("北方", "完成", 10), ("南方", "完毕", 20), ("北方", "等待", 40)]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.title = "销售"
    for row in ROWS:
        book.active.append(row)
    book.create_sheet("汇总")
    return book


@pytest.fixture
def translate(tmp_path, engine):
    def translate(book):
        engine.answer = WORDS.__getitem__
        book.save(file := tmp_path / "a.xlsx")
        result = run(file, to="en")
        result.file = result.folder / "translated.xlsx"
        result.book = openpyxl.load_workbook(result.file, rich_text=True)
        result.kept = {b["source"] for b in result.report["blocks"] if b["status"] == "kept"}
        return result

    return translate


def calculated(file):
    """The second sheet's first column. The files have no stored results."""
    saved = save_as(file, "xlsx", file.with_name("calculated.xlsx"))
    return [cell.value for cell in openpyxl.load_workbook(saved, data_only=True).worksheets[1]["A"]]


def test_formulas_give_their_values_in_the_new_words(libreoffice, book, translate):
    book.active.add_table(Table(displayName="Sales", ref="A1:C4"))
    book.defined_names["States"] = DefinedName("States", attr_text="销售!$B$2:$B$4")
    book.defined_names["Wanted"] = DefinedName("Wanted", attr_text='"等待"')
    book.create_sheet("总计")["A1"] = 5
    expected = {
        "=SUM(销售!C2:C4)": 70,
        "=SUM('销售'!C2:'销售'!C3)+总计!A1": 35,
        "=SUM(汇总:总计!B1)+1": 1,
        '=COUNTIF(销售!B:B,"完成")': 1,
        '=SUMIFS(销售!C2:C4,States,"<>完毕",销售!A2:A4,销售!A2)': 50,
        '=SUMIF(States,"<>"&销售!B2,销售!C2:C4)': 60,
        "=VLOOKUP(Wanted,销售!B2:C4,2,FALSE)": 40,
        '=SUMPRODUCT((Sales[状态]="完毕")*Sales[金额])': 20,
        "=COUNTA(Sales[[#Data],[地区]:[状态]])": 6,
        '=IF(销售!A3="南方","好","差")': "Good",
        '=INDEX(销售!A2:A4,MATCH("完毕",States,0))&" "&销售!C3&"元"': "South 20yuan",
        '=IF(LEN(TRIM(销售!A2))>0,TEXT(2,"0年"))': "2年",
    }
    for formula in expected:
        book["汇总"].append([formula])

    result = translate(book)

    assert calculated(result.file) == list(expected.values())
    assert result.book.sheetnames == ["Bob's sales north south and the", "Totals", "Totals_2"]
    sheet = result.book.worksheets[0]
    assert [cell.value for cell in sheet["B"]][1:3] == ["Done", "done (2)"]
    assert sheet.tables["Sales"].column_names == [cell.value for cell in sheet[1]]
    assert result.codes == []


@pytest.mark.parametrize(
    ("formulas", "value", "kept"),
    [
        (["=LEN(销售!A2)"], 2, {"北方"}),
        (['=IF(LEFT(A2,1)="南",1,0)', "=销售!A3"], 1, {"南方"}),
        (['=COUNTIF(销售!B2:B4,"完*")'], 2, {"完成", "完毕", "等待"}),
        (['=MATCH("北"&"方",销售!A2:A4,0)'], 1, {"北方", "南方"}),
        (['=INDIRECT("销售!C"&3)'], 20, {"销售"}),
        (['=1*ISNUMBER(SEARCH("仓库",A2))', "南方仓库"], 1, set()),
        (['=1*ISNUMBER(SEARCH("好",A2))', "公式"], 0, set()),
        (['=1*ISNUMBER(SEARCH("完成",销售!B3))'], 0, {"完成", "完毕"}),
        (['=SUM(COUNTIF(销售!B2:B3,{"<>完成","x"}))'], 1, {"完成", "完毕"}),
        (["=IFERROR(0*YEAR(A2),0)", "2024年1月5日"], 0, {"2024年1月5日"}),
        (["=COUNTIF(A2:A3,A2)", "公式", "好"], 1, {"公式"}),
    ],
)
def test_a_text_whose_letters_a_formula_reads_stays_and_is_named(
    libreoffice, book, translate, formulas, value, kept
):
    for formula in formulas:
        book["汇总"].append([formula])
    result = translate(book)
    assert (calculated(result.file)[0], result.kept) == (value, kept)
    assert result.codes == ["not_translated"] * bool(kept)


def test_rules_comments_links_and_charts_follow(book, translate):
    sheet = book.active
    sheet["C2"].number_format, sheet["C2"].comment = "0.00%", Comment("请核对", "Li")
    sheet["E1"], sheet.oddHeader.center.text = "公式", "利润 &P"
    sheet["E2"] = CellRichText(TextBlock(InlineFont(b=True), "注意"), "不要修改")
    choices = DataValidation(type="list", formula1='"完成,等待"', sqref="B2:B4", prompt="请选择")
    sheet.add_data_validation(choices)
    sheet.conditional_formatting.add("B2:B4", CellIsRule(operator="equal", formula=['"完毕"']))
    sheet.conditional_formatting.add("C2:C4", FormulaRule(formula=["LEN($A2)>2"]))
    sheet["E3"] = 1
    sheet["E3"].hyperlink = Hyperlink("E3", location="汇总!A1")
    chart = BarChart()
    chart.title = "地区"
    chart.add_data(Reference(sheet, 3, 1, 3, 4), titles_from_data=True)
    book["汇总"].add_chart(chart)

    result = translate(book)

    sheet = result.book.worksheets[0]
    assert (sheet["C2"].value, sheet["C2"].number_format) == (10, "0.00%")
    assert (sheet["E1"].value, sheet["E1"].data_type) == ("=SUM(A:A)", "s")
    assert (sheet["E2"].value[0].text, sheet["E2"].value[0].font.b) == ("Note", True)
    assert (sheet["C2"].comment.text, sheet.oddHeader.center.text) == ("Please check", "P&&L &P")
    rule = sheet.data_validations.dataValidation[0]
    assert (rule.formula1, rule.prompt) == ('"Done,On ""hold"" for now"', "Please choose")
    assert sheet["B4"].value == 'On "hold" for now'
    assert sheet.conditional_formatting["B2:B4"][0].formula == [f'"{sheet["B3"].value}"']
    assert result.kept == {"北方", "南方"}  # the rule reads each row of its range
    assert sheet["E3"].hyperlink.location == "'Totals'!A1"
    with zipfile.ZipFile(result.file) as package:
        drawn = package.read("xl/charts/chart1.xml").decode()
    assert "'Bob''s sales north south and the'!$C$2:$C$4" in drawn
    assert ">Region<" in drawn


def test_stored_results_are_translated_for_programs_that_do_not_calculate(
    libreoffice, book, tmp_path, engine
):
    for formula in ("=销售!A2", '=销售!A3&": 5"&"元"', "=LEFT(销售!B2,1)"):
        book["汇总"].append([formula])
    book.save(file := tmp_path / "a.xlsx")
    engine.answer = WORDS.__getitem__
    result = run(save_as(file, "xlsx", tmp_path / "b.xls"), to="en")
    made = openpyxl.load_workbook(result.folder / "translated.xlsx", data_only=True)
    assert [cell.value for cell in made["Totals"]["A"]] == ["North", "South: 5yuan", "完"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[1]Data!A1+'[2]Data'!A1+Data!#REF!", "[1]Data!A1+'[2]Data'!A1+'新 表'!#REF!"),
        ('MyData!A1&"Data!A1"&data!A:A', "MyData!A1&\"Data!A1\"&'新 表'!A:A"),
        ("SUM(A1:Data!B2,Data!A1:Data!B2)", "SUM(A1:'新 表'!B2,'新 表'!A1:'新 表'!B2)"),
        ("SUM(Data!A1:INDEX(Data!A:A,2))", "SUM('新 表'!A1:INDEX('新 表'!A:A,2))"),
        ("SUM(Jan:Data!A1)", "SUM('Jan:新 表'!A1)"),
        ("T[[#This Row],[No '#]]+T[#All]", "T[[#This Row],[编号]]+T[#All]"),
    ],
)
def test_only_the_renamed_sheet_and_column_change_in_a_formula(old, new):
    assert rewritten(old, str, {"data": "新 表"}, {"no #": "编号"}) == new


def test_columns_and_rows_make_room_and_what_is_still_clipped_is_named(tmp_path, engine):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["名称", 1, "备注"], [None, "说明"], [None, None, None, "很长" * 8, 2]):
        sheet.append(row)
    first = sheet.column_dimensions["A"]
    first.width, first.min, first.max = 10, 1, 3
    sheet["B2"].alignment, sheet.row_dimensions[2].height = Alignment(wrap_text=True), 15
    book.save(file := tmp_path / "a.xlsx")
    long = "a very long sentence " * 4 + "and more of it"
    engine.answer = lambda text: long if text[0] == "很" else "name of the item on sale"

    result = run(file, to="en")

    sheet = openpyxl.load_workbook(result.folder / "translated.xlsx").active
    columns = {(c.min, c.max): c.width for c in sheet.column_dimensions.values()}
    assert 24 < columns.pop((1, 1)) < 30
    assert columns == {(2, 3): 10, (4, 4): 80}  # C1 runs over the empty cells beside it
    assert sheet.row_dimensions[2].height == 43  # three lines
    [finding] = [found for found in result.report["findings"] if found["code"] == "text_clipped"]
    assert finding["cell"] == "D3" and "text_clipped" in result.codes


def test_captions_of_form_controls_are_translated(book, engine, tmp_path):
    book.active["A1"].comment = Comment("", "")
    book.save(tmp_path / "plain.xlsx")
    caption = '<div><font face="宋体">请<b>核对</b></font><br>利润</div>'
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as old:
        members = {name: old.read(name) for name in old.namelist()}
    [name] = [name for name in members if name.endswith(".vml")]
    members[name] = f"<xml><v:shape><v:textbox>{caption}</v:textbox></v:shape></xml>".encode()
    members["xl/activeX/activeX1.xml"] = b"<ocx/>"
    (tmp_path / "a.xlsx").write_bytes(zipped(members))
    engine.answer = WORDS.__getitem__
    result = run(tmp_path / "a.xlsx", to="en")
    with zipfile.ZipFile(result.folder / "translated.xlsx") as new:
        assert '"宋体">Please check<b></b></font><br>P&amp;L</div>' in new.read(name).decode()
    assert [finding["text"] for finding in result.report["findings"]] == ["ActiveX control"]


def test_words_in_a_number_format_are_named(book, engine, tmp_path):
    formats = ['0"元"', "[$-804]yyyy/m/d", "[红色]0.00;[$¥-804]0"]
    for row, code in enumerate(formats, 2):
        book.active.cell(row, 3).number_format = code
    book.save(tmp_path / "a.xlsx")
    engine.answer = WORDS.__getitem__
    findings = run(tmp_path / "a.xlsx", to="en").report["findings"]
    assert [(f["code"], f["text"]) for f in findings] == [("text_left", 'Number format 0"元"')]


def test_a_workbook_with_macros_warns_that_they_keep_the_old_words(book, tmp_path, engine):
    engine.answer = WORDS.__getitem__
    book.save(file := tmp_path / "a.xlsx")
    assert "macros_unchanged" not in run(file, to="en").codes

    parts = unzipped(file)
    kind = b"http://schemas.microsoft.com/office/2006/relationships/vbaProject"
    link = b'<Relationship Id="m" Type="%s" Target="vbaProject.bin"/></Relationships>' % kind
    links = "xl/_rels/workbook.xml.rels"
    parts[links] = parts[links].replace(b"</Relationships>", link)
    file.write_bytes(zipped(parts | {"xl/vbaProject.bin": b"macros"}))

    assert "macros_unchanged" in run(file, to="en").codes
