"""Phrases that a translator rightly renders with other digits, such as 八折 and "20% off"."""

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from doclane.operations.translate.numerals import CHINESE, DIGIT, chinese_number, spelt_numbers

_FIGURE = r"(?<![\d.])\d{1,12}(?:\.\d{1,6})?"
_ANY = f"(?:{_FIGURE}|{CHINESE})"
_SCALED = re.compile(rf"({_FIGURE}) ?([千百]?[亿万]|[千百]|$)")

Values = Iterable[Decimal | int]


class Phrase(NamedTuple):
    """Each number within it is accounted for by any of its values."""

    start: int
    end: int
    values: frozenset[Decimal]


def phrases(text: str) -> Iterator[Phrase]:
    for pattern, read in _PHRASES:
        for found in pattern.finditer(text):
            yield Phrase(*found.span(), frozenset(map(Decimal, read(*found.groups("")))))


def _value(written: str) -> Decimal:
    return Decimal(written if written[0].isdecimal() else chinese_number(written))


def _decades(century: str, tens: str) -> Values:
    start = (_value(century) - 1) * 100 if century else 1900
    if tens.isdecimal():
        return [start + int(tens)]
    return [start + 10 * chinese_number(digit) for digit in tens[:-1]]


def _discount(written: str) -> Values:
    paid = _value(written)
    paid *= 10 if paid < 10 else 1
    return paid, 100 - paid


def _sum(written: str) -> Values:
    parts = _SCALED.findall(written)
    return [sum(Decimal(figure) * chinese_number(unit or "一") for figure, unit in parts)]


def _share(whole: str, part: str) -> Values:
    """In per cent."""
    return [100 * value / _value(whole) for value in spelt_numbers(part) or [_value(part)]]


def _and_a_half(whole: str) -> Values:
    """Half an hour and half a year are often given in minutes and months."""
    count = _value(whole) if whole else Decimal(0)
    return count + Decimal("0.5"), 12 * count + 6, 60 * count + 30, 30, 50


_RULES: dict[str, Callable[..., Values]] = {
    rf"(?:({_ANY}) ?世[纪紀] ?)?(?<!\d)(\d0|{DIGIT}{{1,2}}十) ?年代": _decades,
    r"(?<=(\d\d)\d\d[-–—/~])(\d\d)(?![-/.]?\d)": lambda century, year: [int(century + year)],
    r"(?:\bFY ?|(?<!\w)['’])(\d\d)(?!\d)": lambda year: [2000 + int(year), 1900 + int(year)],
    r"(?<!\d)(\d{4})\.(\d\d?)(?![.\d])": lambda year, month: [int(year), int(month)],
    r"(?<![\d:])(1[3-9]|2[0-4])(?=:\d\d| ?[时時点點])": lambda hour: [int(hour) - 12],
    r"(?<![\w.)])\.(\d+)": lambda decimals: [Decimal(f"0.{decimals}")],
    rf"({_ANY}) ?折": _discount,
    rf"({_ANY})成": lambda tenths: [10 * _value(tenths)],
    rf"({_FIGURE}) ?‰": lambda part: [Decimal(part) / 10],
    rf"([百千万])分之({_ANY}(?:点{DIGIT}+)?)": _share,
    rf"({_FIGURE} ?(?:[千百]?[亿万]|千)(?:\d+(?:[千百]?万|[千百])?){{1,3}})": _sum,
    rf"(?:({_ANY})[个年天]?)?半": _and_a_half,
    r"(?i)\bhalf\b(?! a \w+ion)": lambda: _and_a_half(""),
    r"(?i)\bhalf a ([mb])illion": lambda unit: [5 * 10 ** (5 if unit in "mM" else 8)],
    r"\bH([12])\b|\b([12])H\b": lambda *_: [50],  # as 上半年 is read
    r"['’]000\b": lambda: [1000],
}
_PHRASES = [(re.compile(pattern), read) for pattern, read in _RULES.items()]
