"""A translation's numbers are held against its source's."""

import json

import pytest

from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.numbers import changed_numbers
from doclane.operations.translate.report import Report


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
