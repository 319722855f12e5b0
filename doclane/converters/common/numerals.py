"""Numbers as lists show them. Formats have Word's names (ECMA-376, 17.18.59)."""

from collections.abc import Callable
from functools import partial

MAX_SPELLED = 99_999  # past this, and wherever a format has no sign for a number, digits are used
MAX_REPEATS = 30  # of a letter, in "aa", "bbb" and so on

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L")),
    *((40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_HANZI = "〇一二三四五六七八九"
_KANA = (
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
)
_IROHA = (
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス"
)
_ONES = (
    *("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
    "y": "ieth",
    "": "th",
}

# As doc and Word 2003 XML files name them.
FORMATS_BY_CODE = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal",
    6: "cardinalText", 7: "ordinalText", 10: "ideographDigital", 11: "japaneseCounting",
    14: "decimalFullWidth", 18: "decimalEnclosedCircle", 22: "decimalZero", 23: "bullet",
    26: "decimalEnclosedFullstop", 27: "decimalEnclosedParen", 28: "decimalEnclosedCircleChinese",
    29: "ideographEnclosedCircle", 30: "ideographTraditional", 31: "ideographZodiac",
    33: "taiwaneseCounting", 34: "ideographLegalTraditional", 35: "taiwaneseCountingThousand",
    36: "taiwaneseDigital", 37: "chineseCounting", 38: "chineseLegalSimplified",
    39: "chineseCountingThousand", 255: "none",
}  # fmt: skip


def numeral(number: int, format: str) -> str:
    if format in ("none", "bullet"):
        return ""
    if format.startswith("0"):  # a custom format, given by example: "001, 002, 003, ..."
        return str(number).zfill(len(format.partition(",")[0][:9]))
    spell = _FORMATS.get(format)
    return (spell(number) if spell and 0 < number <= MAX_SPELLED else "") or str(number)


def is_known(format: str) -> bool:
    return format in _FORMATS or format in ("none", "bullet") or format.startswith("0")


def _roman(number: int) -> str:
    letters = ""
    for value, sign in _ROMAN:
        count, number = divmod(number, value)
        letters += sign * count
    return letters


def _repeating(signs: str, number: int) -> str:
    rounds, index = divmod(number - 1, len(signs))
    return signs[index] * (rounds + 1) if rounds < MAX_REPEATS else ""


def _listed(signs: str, number: int) -> str:
    return signs[number - 1 : number]


def _digits(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _counted(digits: str, units: str, number: int) -> str:
    """一百零五: a unit after each digit, and one zero for a run of them."""
    text, gap = "", False
    for power, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            text += digits[0] * gap + digits[digit] + (units[power - 1] if power else "")
        gap = not digit
    return text[1:] if text.startswith("一十") else text


def _japanese(number: int) -> str:
    text = _counted(_HANZI, "十百千万", number).replace("〇", "")
    return text.replace("一十", "十").replace("一百", "百").replace("一千", "千")


def _enclosed(first: str, count: int) -> Callable[[int], str]:
    return partial(_listed, "".join(chr(ord(first) + step) for step in range(count)))


def _ordinal(number: int) -> str:
    endings = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _words(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            return f"{_words(number // size)} {name} {_words(number % size)}".strip()
    return (
        _ONES[number] if number < 20 else f"{_TENS[number // 10]}-{_ONES[number % 10]}".strip("-")
    )


def _ordinal_words(number: int) -> str:
    words = _words(number)
    ending = next(ending for ending in _ORDINAL_ENDINGS if words.endswith(ending))
    return (words.removesuffix(ending) + _ORDINAL_ENDINGS[ending]).capitalize()


def _chinese(number: int) -> str:
    """Counted below a hundred, and digit by digit from there."""
    return _counted(_HANZI, "十", number) if number < 100 else _digits(_HANZI, number)


_FORMATS: dict[str, Callable[[int], str]] = {
    "decimal": str,
    "decimalHalfWidth": str,
    "decimalZero": "{:02}".format,
    "decimalFullWidth": partial(_digits, "０１２３４５６７８９"),
    "decimalFullWidth2": partial(_digits, "０１２３４５６７８９"),
    "decimalEnclosedCircle": _enclosed("①", 20),
    "decimalEnclosedCircleChinese": _enclosed("①", 10),
    "decimalEnclosedFullstop": _enclosed("⒈", 20),
    "decimalEnclosedParen": _enclosed("⑴", 20),
    "numberInDash": "- {} -".format,
    "hex": "{:X}".format,
    "upperRoman": _roman,
    "lowerRoman": lambda number: _roman(number).lower(),
    "upperLetter": partial(_repeating, _LATIN.upper()),
    "lowerLetter": partial(_repeating, _LATIN),
    "russianUpper": partial(_repeating, _RUSSIAN.upper()),
    "russianLower": partial(_repeating, _RUSSIAN),
    "chicago": partial(_repeating, "*†‡§"),
    "ordinal": _ordinal,
    "cardinalText": lambda number: _words(number).capitalize(),
    "ordinalText": _ordinal_words,
    "chineseCounting": _chinese,
    "taiwaneseCounting": _chinese,
    "chineseCountingThousand": partial(_counted, "零一二三四五六七八九", "十百千万"),
    "taiwaneseCountingThousand": partial(_counted, "零一二三四五六七八九", "十百千萬"),
    "chineseLegalSimplified": partial(_counted, "零壹贰叁肆伍陆柒捌玖", "拾佰仟万"),
    "ideographLegalTraditional": partial(_counted, "零壹貳參肆伍陸柒捌玖", "拾佰仟萬"),
    "ideographDigital": partial(_digits, _HANZI),
    "taiwaneseDigital": partial(_digits, _HANZI),
    "japaneseDigitalTenThousand": partial(_digits, _HANZI),
    "japaneseCounting": _japanese,
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographEnclosedCircle": _enclosed("㊀", 10),
    "aiueo": partial(_listed, _KANA),
    "aiueoFullWidth": partial(_listed, _KANA),
    "iroha": partial(_listed, _IROHA),
    "irohaFullWidth": partial(_listed, _IROHA),
    "ganada": partial(_listed, "가나다라마바사아자차카타파하"),
    "chosung": partial(_listed, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
}
