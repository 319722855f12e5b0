import csv
import io

import pytest

import doclane
from doclane.converters.common.delimited.separator import looks_delimited
from doclane.converters.csv import reader as delimited
from doclane.converters.csv.reader import parse_rows

ROWS = [["id", "note", "price"], ["007", 'a, "b"; c|d\n\ne', "1,50"], ["008", "", "=1+1"]]


@pytest.fixture
def convert(tmp_path):
    def convert(text, **options):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return doclane.convert(tmp_path / "a.csv", **options)

    return convert


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_any_usual_dialect_gives_the_values_as_typed(separator, end, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\r\n", quoting=quoting).writerows(ROWS)
    assert parse_rows(text.getvalue().replace("\r\n", end)) == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Herb\nLemon balm\n", [["Herb"], ["Lemon balm"]]),
        ("Name\nLee, Ann\nWu, Bo\n", [["Name"], ["Lee, Ann"], ["Wu, Bo"]]),
        ('Name\n"Lee,Ann"\n', [["Name"], ["Lee,Ann"]]),
        ("Price\n1,5\n2,25\n", [["Price"], ["1,5"], ["2,25"]]),
        ("1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("Item;Price, net\nTea;1,5\n", [["Item", "Price, net"], ["Tea", "1,5"]]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", [["id", "tags"], ["1", "a;b;c"], ["2", "d;e;f"]]),
        ("sep=:\na:b\n1:2\n", [["a", "b"], ["1", "2"]]),
        ("a, b\n1, 2\n", [["a", "b"], ["1", "2"]]),
        ('a, b\n1, "x, y"\n', [["a", "b"], ["1", "x, y"]]),
        ('a,b\n5" nail,"Hi" he said\n', [["a", "b"], ['5" nail', '"Hi" he said']]),
        ('a,b\n1,"say \\"hi\\", ok"\n', [["a", "b"], ["1", 'say "hi", ok']]),
        ("a,b\n\n,\n1\n1,2,3\n\x1a", [["a", "b"], ["1"], ["1", "2", "3"]]),
        ("```csv\na,b\n1,2\n```\n", [["a", "b"], ["1", "2"]]),
    ],
)
def test_untidy_text_is_split_as_its_writer_meant(text, rows):
    assert parse_rows(text) == rows


def test_a_quote_that_never_closes_swallows_no_rows(convert):
    document = convert('a,b\n1,"open\n2,x\n')
    assert document.elements[0].metadata["rows"] == [["a", "b"], ["1", '"open'], ["2", "x"]]
    assert [warning.code for warning in document.warnings] == ["unbalanced_quotes"]


def test_a_long_value_is_kept_whole():
    assert parse_rows(f'a,b\n1,"{"x" * 200_000}"\n')[1][1] == "x" * 200_000


@pytest.mark.parametrize(
    ("above", "kinds"),
    [
        ("Sales\n", ["title"]),
        ("Sales;;\n;;\n", ["title"]),
        ("Sales, by region\nMarch\n\n", ["title", "paragraph"]),
        ("Statement\nAccount;1234\n", ["title", "paragraph"]),
        ("# exported today\n", ["paragraph"]),
    ],
)
def test_lines_above_the_header_are_not_rows(convert, above, kinds):
    *lines, table = convert(above + "a;b;c\n1;2;3\n").elements
    assert [line.type for line in lines] == kinds
    assert table.metadata["rows"] == [["a", "b", "c"], ["1", "2", "3"]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (",total\nx,1\n", [["", "total"], ["x", "1"]]),
        ("a,b\n1,2,3\n", [["a", "b", ""], ["1", "2", "3"]]),
        (",a,b,,\n,1,2,,\n", [["a", "b"], ["1", "2"]]),
    ],
)
def test_a_table_is_padded_and_loses_only_its_empty_edges(convert, text, rows):
    (table,) = convert(text).elements
    assert table.metadata["rows"] == rows


def test_the_delimiter_option_is_obeyed(convert):
    assert convert("a~b,c\n", delimiter="~").elements[0].metadata["rows"] == [["a", "b,c"]]


def test_a_file_of_separators_gets_a_warning(convert):
    assert [warning.code for warning in convert(",,\n,,\n").warnings] == ["no_content"]


def test_one_very_wide_row_cannot_pad_a_table_past_the_limit(convert, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_CELLS", 1000)
    with pytest.raises(doclane.DoclaneError, match="too_large"):
        convert("1,2\n" * 100 + "3," * 100)


@pytest.mark.parametrize(
    ("text", "is_table"),
    [
        ("id,name\n1,Ann\n2,Bo\n", True),
        ("报表\n编号\t名称\n1\t甲\n2\t乙\n3\t", True),
        ("Hello, world\nGoodbye, moon\nThanks, all\n", False),
        ("2024-01-01 10:00:00,123 start\n" * 5, False),
        ("\tindented\n" * 5, False),
        ("int a = 1;\n" * 5, False),
        ("| a | b |\n| - | - |\n| 1 | 2 |\n", False),
        ("one line", False),
        ("", False),
    ],
)
def test_a_table_is_told_from_other_text(text, is_table):
    assert looks_delimited(text.encode("gb18030")) is is_table
