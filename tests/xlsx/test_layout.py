import pytest

import doclane
from tests.support.documents import tables
from tests.xlsx.builders import outline, write_xlsx

HEADER, ANN, BO = ["Name", "Age"], ["Ann", "31"], ["Bo", "45"]


@pytest.fixture
def convert(tmp_path):
    return lambda fill: doclane.convert(write_xlsx(tmp_path / "a.xlsx", fill))


@pytest.mark.parametrize("gap", [[], [[]]])
def test_a_title_above_the_header_is_a_heading(convert, gap):
    document = convert([["Staff"], *gap, HEADER, ANN])
    _, title, table = document.elements
    assert (title.type, title.text, title.metadata["cell_range"]) == ("heading", "Staff", "A1")
    assert (table.metadata["rows"], table.parent) == ([HEADER, ANN], title.id)


def test_a_chinese_report_keeps_its_title_remarks_header_and_note_apart(convert):
    def fill(book, sheet):
        sheet.merge_range("A1:C1", "利润表", None)
        sheet.write_row("A2", ["编制单位：甲公司", None, "单位：元"])
        sheet.merge_range("A3:A4", "项目", None)
        sheet.merge_range("B3:C3", "金额", None)
        sheet.write_row("B4", ["本期", "上期"])
        sheet.write_row("A5", ["收入", 10, 8])
        sheet.merge_range("A6:C6", "注：未经审计", None)

    document = convert(fill)
    assert outline(document) == [
        ("heading", "A1:C1"),
        ("paragraph", "A2:C2"),
        ("table", "A3:C5"),
        ("paragraph", "A6:C6"),
    ]
    assert document.elements[3].metadata["header_rows"] == 2
    assert document.elements[3].metadata["spans"] == [
        {"row": 0, "column": 0, "rows": 2, "columns": 1},
        {"row": 0, "column": 1, "rows": 1, "columns": 2},
    ]


@pytest.mark.parametrize(
    ("rows", "ranges"),
    [
        ([HEADER, ANN, [], ["City", "Size"], ["Oslo", 7]], ["A1:B2", "A4:B5"]),
        ([HEADER, ANN, [], ["Item", 2024], ["Tea", 7]], ["A1:B2", "A4:B5"]),
        ([[*HEADER, None, "City", "Size"], [*ANN, None, "Oslo", 7]], ["A1:B2", "D1:E2"]),
        ([HEADER, ANN, [], [], [], BO, ANN], ["A1:B2", "A6:B7"]),
        ([HEADER, ANN, [], BO, ANN], ["A1:B5"]),
        ([HEADER, [], ANN, BO], ["A1:B4"]),
        ([HEADER, ANN, [], ["Retired"], BO], ["A1:B5"]),
        ([HEADER, ANN, [], ["Retired"], [], BO], ["A1:B6"]),
        ([["Item", None, "Q1", "Q2"], ["Tea", None, 1, 2]], ["A1:D2"]),
        ([["Item", "Q1", None, "Q2", "Q3"], ["Tea", 1, None, 2, 3]], ["A1:E2"]),
        ([[None, "Total"], ["Tea", 1], ["Milk", 2]], ["A1:B3"]),
        ([["Herb"], ["Mint"], [], ["Sage"]], ["A1:A4"]),
        ([["Staff"], [*HEADER, None, "City", "Size"], [*ANN, None, "Oslo", 7]], ["A2:B3", "D2:E3"]),
    ],
)
def test_gaps_part_tables_but_not_the_rows_or_columns_of_one(convert, rows, ranges):
    assert [name for kind, name in outline(convert(rows)) if kind == "table"] == ranges


def test_a_bold_header_tells_a_gap_from_a_new_table_of_words(convert):
    def fill(book, sheet):
        for y, row in {0: "ab", 1: "cd", 3: "ef", 4: "gh", 6: "ij", 7: "kl"}.items():
            sheet.write_row(y, 0, row, book.add_format({"bold": y in (0, 6)}))

    assert outline(convert(fill)) == [("table", "A1:B5"), ("table", "A7:B8")]


def test_a_far_stray_cell_does_not_widen_the_table(convert):
    def fill(book, sheet):
        sheet.write_row("A1", HEADER)
        sheet.write_row("A2", ANN)
        sheet.write("XFD1048576", "stray")

    assert outline(convert(fill)) == [("table", "A1:B2"), ("paragraph", "XFD1048576")]


def test_a_value_hidden_under_a_merge_is_not_shown(convert):
    def fill(book, sheet):
        sheet.write_row("A1", HEADER)
        sheet.merge_range("A2:A3", "Ann", None)
        sheet.write_column("B2", [1, 2])
        sheet.write("A3", "covered")

    assert tables(convert(fill)) == [[HEADER, ["Ann", "1"], ["", "2"]]]


@pytest.mark.parametrize(
    "line", [["编制单位：甲公司", None, "2024年3月"], ["Sales", None, None, "Printed 2024-03-05"]]
)
def test_remarks_around_a_table_are_not_its_rows(convert, line):
    table = [["Item", "Q1", "Q2", "Q3"], ["Tea", "1", "2", "3"], ["合计：", "1", "", ""]]
    document = convert([line, *table, ["注：未经审计"], ["制表：张", None, "审核：李"]])
    assert tables(document) == [table]
    assert [name for _, name in outline(document)[1:]] == ["A2:D4", "A5", "A6:C6"]


def test_the_labels_of_a_form_stay_in_its_table(convert):
    form = [["姓名：", "张"], ["电话：", "123"], ["地址：", ""]]
    assert tables(convert(form)) == [form]
