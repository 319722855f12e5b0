"""Write a list's counter for formats that name a numbering by its first number."""

from doclane.converters.common.numerals import numeral

_FORMATS = {
    "01": "decimalZero",
    "１": "decimalFullWidth",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "一": "chineseCountingThousand",
    "壹": "chineseLegalSimplified",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "①": "decimalEnclosedCircle",
}


def format_number(number: int, first: str) -> str:
    return numeral(number, _FORMATS.get(first, "decimal"))
