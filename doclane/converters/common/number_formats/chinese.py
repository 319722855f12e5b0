"""Numerals for [DBNum1] (一百二十三), [DBNum2] (壹佰贰拾叁) and [DBNum3] (１２３)."""

import re
from typing import NamedTuple

from doclane.converters.common.number_formats.sections import Section

JAPANESE = 0x411
TRADITIONAL_LOCALES = (0x404, 0xC04, 0x1404)


class _Numerals(NamedTuple):
    """The characters of one way of writing numbers in Chinese."""

    digits: str
    places: str  # ten, hundred, thousand
    myriads: str


_SIMPLIFIED = (
    _Numerals("〇一二三四五六七八九", "十百千", "万亿兆"),
    _Numerals("零壹贰叁肆伍陆柒捌玖", "拾佰仟", "万亿兆"),
)
_TRADITIONAL = (
    _Numerals("〇一二三四五六七八九", "十百千", "萬億兆"),
    _Numerals("零壹貳參肆伍陸柒捌玖", "拾佰仟", "萬億兆"),
)
_JAPANESE = (
    _Numerals("〇一二三四五六七八九", "十百千", "万億兆"),
    _Numerals("〇壱弐参四伍六七八九", "拾百阡", "萬億兆"),
)
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def spell_numbers(text: str, section: Section, *, by_place: bool, in_date: bool = False) -> str:
    """Rewrite the digits in a text: one by one, or with the names of their places."""
    if section.numerals == 3:
        return text.translate(_FULL_WIDTH)
    japanese = section.locale == JAPANESE
    styles = _TRADITIONAL if section.locale in TRADITIONAL_LOCALES else _SIMPLIFIED
    numerals = (_JAPANESE if japanese else styles)[section.numerals - 1]

    def spell(found: re.Match[str]) -> str:
        spelled = _by_place(int(found[0]), numerals)
        one, ten = numerals.digits[1], numerals.places[0]
        if japanese:
            spelled = spelled[0] + spelled[1:].replace(numerals.digits[0], "")
            return re.sub("一(?=[十百千])", "", spelled)
        return spelled[1:] if in_date and spelled.startswith(one + ten) and one == "一" else spelled

    if by_place:
        text = re.sub(r"(?<![.0-9])[0-9]{1,16}(?![0-9])", spell, text)
    return text.translate(str.maketrans("0123456789", numerals.digits))


def _by_place(number: int, numerals: _Numerals) -> str:
    parts: list[str] = []
    skipped = False
    for place, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            unit = numerals.places[place % 4 - 1] if place % 4 else ""
            parts.append(numerals.digits[0] * skipped + numerals.digits[digit] + unit)
        skipped = not digit
        if place and place % 4 == 0 and number // 10**place % 10_000:
            parts.append(numerals.myriads[place // 4 - 1])
            skipped = False
    return "".join(parts) or numerals.digits[0]
