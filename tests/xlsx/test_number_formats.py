import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doclane.converters.common.number_formats import BUILTIN_FORMATS, number_format

ACCOUNTING = '_ "¥"* #,##0.00_ ;_ "¥"* \\-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ '
MARCH_5 = 45356.75  # a Tuesday in 2024, at six in the evening


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 13800138000, "13800138000"),
        ("General", -0.00001234, "-0.00001234"),
        ("General", 1.5e30, "1.5E+30"),
        ("0.00", 2.675, "2.68"),
        ("0", 2.5, "3"),
        ("0.00", -0.004, "0.00"),
        ("#,##0.00", -1234567.891, "-1,234,567.89"),
        ("#,##0", 1.23456789012345678e17, "123,456,789,012,346,000"),
        ("#.##", 0.5, ".5"),
        ("0.0%", 0.125, "12.5%"),
        ("000000", 17, "000017"),
        ("000-0000-0000", 13800138000, "138-0013-8000"),
        ('0.0,,"M"', 1_250_000, "1.3M"),
        ('0\\.0,"万"', 45356, "4.5万"),
        ('0!.0000"万元"', 45356, "4.5356万元"),
        ("0!", 5, "5!"),
        ("0.00E+00", 198_000_000, "1.98E+08"),
        ("0.0E+0", 9.99, "1.0E+1"),
        ("##0.0E+0", 45356, "45.4E+3"),
        ("# ?/?", 2.5, "2 1/2"),
        ("# ??/??", 3, "3"),
        ("?/8", 1.3, "10/8"),
        ("[$€-407] #,##0.00", 1999, "€ 1,999.00"),
        ("$#,##0.00;[Red]($#,##0.00)", -1599.99, "($1,599.99)"),
        (ACCOUNTING, -36000, "¥-36,000.00"),
        (ACCOUNTING, 0, "¥-"),
        (";;;", 7, ""),
        ('[=1]"是";[=0]"否";General', 0, "否"),
        ('[>=1000]0.0,"K";0', -12, "-12"),
        ("[<=9999999]###-####;(###) ###-####", 2125550123, "(212) 555-0123"),
        ("[DBNum1][$-804]General", 100200305, "一亿〇二十万〇三百〇五"),
        ('[DBNum2][$-804]General"元整"', 10500, "壹万零伍佰元整"),
        ('[DBNum1][$-804]yyyy"年"m"月"d"日"', 45641, "二〇二四年十二月十五日"),
        ('yyyy"年"m"月"d"日" aaaa', MARCH_5, "2024年3月5日 星期二"),
        ('上午/下午h"时"mm"分"', MARCH_5, "下午6时00分"),
        ('[$-411]ggge"年"m"月"', MARCH_5, "令和6年3月"),
        ("[$-404]e/m/d", MARCH_5, "113/3/5"),
        ("[$-407]d. mmmm yyyy", MARCH_5, "5. März 2024"),
        ("ddd d-mmm-yy h:mm AM/PM", MARCH_5, "Tue 5-Mar-24 6:00 PM"),
        ("[h]:mm:ss", 10.632060185, "255:10:10"),
        ("[h]:mm", -0.5, "-12:00"),
        ("mm:ss.0", 61.54 / 86400, "01:01.5"),
        ("yyyy-mm-dd", 59, "1900-02-28"),
        ("yyyy-mm-dd", 61, "1900-03-01"),
        ("yyyy-mm-dd", 20240305, "20240305"),
        ("yyyy-mm-dd", -3, "-3"),
    ],
)
def test_a_number_is_shown_as_excel_shows_it(code, value, shown):
    assert number_format(code).number(value) == shown


def test_the_1904_system_starts_four_years_later():
    assert number_format("yyyy-mm-dd", True).number(42735) == "2021-01-01"


def test_a_text_section_applies_to_text():
    assert number_format('@"省"').text("广东") == "广东省"
    assert number_format(ACCOUNTING).text("n/a") == "n/a"


PIECES = [
    *'0#?.,%/;@"\\_*ymdhseg 5-',
    "E+",
    "[h]",
    "[>1]",
    "[DBNum1]",
    "[$-411]",
    "AM/PM",
    "General",
]


@settings(max_examples=400, deadline=None, database=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
    | st.sampled_from(sorted(BUILTIN_FORMATS.values())),
    st.floats(),
)
def test_no_format_fails_on_any_number(code, value):
    assert isinstance(number_format(code).number(value), str)
