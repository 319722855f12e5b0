"""A translation's numbers are held against its source's."""

import json

import pytest

from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.numbers import changed_numbers
from doclane.operations.translate.report import Report

# English and Chinese, as a translator writes them.
SAME = """\
HSPD-12 applies|适用行-12
Annex A-1|附件-1
COVID-19 cases rose|新冠肺炎病例增加
3D printing and CO2|三维打印和二氧化碳
3 to 5 million users|300万至500万用户
$3-5 million|300万-500万美元
between 10 and 20 thousand|1万到2万之间
30,000 to 50,000 yuan|3至5万元
the 1990s|20世纪90年代
the 1980s and 1990s|上世纪八九十年代
in the 1990s|二十世纪九十年代
FY2023/24|2023至2024财年
2019-20|2019—2020年
FY24 Q3|2024财年第三季度
H1 2024|2024年上半年
at 3:30 p.m.|15:30
at 3 p.m.|下午3:00
9:30 am|上午9点半
from 14:00 to 17:00|下午2点至5点
20% off|打八折
15% discount|8.5折
30% of them|其中三成
50% of them|其中一半
1.5 million|一百五十万
3.5 percent|百分之三点五
0.05% a day|每日万分之五
0.3%|3‰
25,000|两万五
RMB 12,000|1万2千元
120 million|1亿2000万
1.2 trillion|一万二千亿
RMB 1,234.56 million|12.3456亿元
Unit: RMB 10,000|单位：万元
Unit: RMB'000|单位：千元
half a million|50万
two million|200万
two hundred and fifty thousand|25万
1.5 years|一年半
six months|6个月
the 14th Five-Year Plan|“十四五”规划
Chapter XIV|第14章
World War II|第2次世界大战
03/05/2024|2024年3月5日
2024-03-05|2024年3月5日
5 March 2024|2024.3.5
March 2024|2024.03
Tel. 010-12345678|电话：010－12345678
24/7|全天候
5 km2|5平方公里
100 m3|100立方米
$5M|500万美元
US$2.5bn|25亿美元
1, 2, 3|1，2，3
100, 200 and 300|100，200，300
Sections 1.1, 1.2|第1.1，1.2节
3.2, 0.32, 0.032|3.2,0.32,0.032
p < .05|p<0.05
10 MB|10兆
100 MW|100兆瓦
5 kg|5千克
5 kilometres|5千米
220 kV|220千伏
1. Introduction|一、引言
(1) Scope|（一）范围
Level 3|Ⅲ级
Item 1|①项
1/3|三分之一
two thirds|2/3
more than 20,000|2万多
over 3,000|三千余
12 million tonnes|1200 万吨
-5 to 10|－5～10
a 5-year term|5年期
10°C-20°C|10℃~20℃
5 mm-10 mm|5毫米-10毫米
from 2019 to 2020|2019年-2020年
May 1 to May 5|5月1日-5月5日
Figure 3|图-3
RMB 1,000,000.00|人民币壹佰万元整
100 percent|百分之百
"""
DIFFERENT = """\
3 million|3万
3 to 5 million|30万至50万
the 1990s|20世纪80年代
at 3 p.m.|16:00
20% off|打七折
5 March 2024|2024年3月6日
5 March 2024|2024年4月5日
within 30 days|二十日内
3.5 percent|百分之三点六
It is -5 degrees|温度为5度
It is 5 degrees|温度为-5度
5 kg|50千克
1.5|1.05
Section 1.2.3|第1.2.4节
Section 1.2.3|第12.3节
a fee of 1,000 yuan|费用为100元
2019-20|2019—2021年
"""


def both_ways(pair):
    english, chinese = pair.split("|")
    there = changed_numbers(english, chinese, ("en", "zh"))
    return any(there), any(changed_numbers(chinese, english, ("zh", "en")))


def test_a_translator_s_wording_is_no_change():
    assert [pair for pair in SAME.splitlines() if any(both_ways(pair))] == []


def test_a_slip_is_found_in_any_wording():
    assert [pair for pair in DIFFERENT.splitlines() if not all(both_ways(pair))] == []


@pytest.mark.parametrize(
    ("source", "translation", "languages"),
    [
        ("Sales were 1,250.50 in [1] 2023", "[1]2023年销售额为１２５０.５", "en zh"),
        ("It costs 1,250.50 or 20,000", "Es kostet 1.250,50 oder 20 000", "en de"),
        ("收入为3.5亿元，利润120万元", "Revenue was 350 million, profit 1.2 million", "zh en"),
        ("2024年12月3日", "December 3, 2024", "zh en"),
        ("2024年12月3日", "3. Dezember 2024", "zh de"),
        ("am 3.5.2024", "2024年5月3日", "de zh"),
        ("第二十一条 二〇二三年", "Article 21, 2023", "zh en"),
        ("within twenty-five days", "25天内", "en zh"),
        ("a pipe of 5 m at -3 degrees", "零下3度时5米的管道", "en zh"),
        ("pages 3-5", "第3至5页", "en zh"),
        ("增长-2.5%", "Growth of -2.5%", "zh en"),
    ],
)
def test_the_same_number_may_be_written_in_another_way(source, translation, languages):
    assert changed_numbers(source, translation, languages.split()) == ([], [])


@pytest.mark.parametrize(
    ("source", "translation", "changed"),
    [
        ("付款1,250元", "Pay 1,520 yuan", (["1,250"], ["1,520"])),
        ("收入3.5亿元", "Revenue of 3.5 billion", (["3.5"], ["3.5"])),
        ("利率为1.5%", "The rate is 15%", (["1.5"], ["15"])),
        ("30天内付款", "Pay soon", (["30"], [])),
        ("尽快付款", "Pay in 30 days", ([], ["30"])),
        ("增长-2.5%", "Growth of 2.5%", (["-2.5"], [])),
    ],
)
def test_a_number_that_differs_is_named(source, translation, changed):
    assert changed_numbers(source, translation, ("zh", "en")) == changed


def test_the_report_names_the_block_and_warns():
    report = Report("scripted", "en", "zh")
    report.add("cell", "共45台", Outcome("54 units in all"), page=2)

    [finding] = json.loads(report.finish())["findings"]

    assert (finding["block"], finding["missing"], finding["added"]) == ("b1", ["45"], ["54"])
    [warning] = report.warnings
    assert (warning.code, warning.page) == ("number_changed", 2)
    assert "54 units" in warning.message
