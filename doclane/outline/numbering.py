"""Read the number that a heading or a clause starts with."""

import re
from enum import IntEnum, auto
from typing import NamedTuple


class Scheme(IntEnum):
    """The ways of numbering, in their usual order from the outermost."""

    PART = auto()  # 第一编, Part I
    APPENDIX = auto()  # 附录A, Annex 1
    SUBPART = auto()  # 第一分编, Subpart A
    CHAPTER = auto()  # 第一章, Chapter 1
    SECTION = auto()  # 第一节, Section 1, Item 1A
    ARTICLE = auto()  # 第一条, Article 1
    HAN = auto()  # 一、
    ROMAN = auto()  # I.
    BRACKETED_HAN = auto()  # （一）
    CAPITAL = auto()  # A.
    ARABIC = auto()  # 1.
    DECIMAL = auto()  # 1.2.3, A.1
    BRACKETED = auto()  # (1)
    CLOSED = auto()  # 1)
    LETTER = auto()  # a), (a)
    CIRCLED = auto()  # ①


class Number(NamedTuple):
    """Where a line stands in its numbering."""

    scheme: Scheme
    path: tuple[int, ...]  # (2, 1) for "2.1", and (3,) for "三、"
    end: int  # of the number in the text

    @property
    def is_division(self) -> bool:
        """Whether it names a large part of the document, as "Chapter 2" does."""
        return self.scheme <= Scheme.SECTION

    @property
    def is_first(self) -> bool:
        return self.path[-1] <= 1


LETTERED = 1000  # added to the A of "A.1", which does not belong to chapter 1

_HAN_DIGITS = dict(zip("一二三四五六七八九", range(1, 10), strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_HAN = "[一二三四五六七八九十]{1,3}"
_COUNT = r"\s*([一二三四五六七八九十百千零〇]{1,7}|\d{1,4})\s*"
_NAMED = rf"\s+(\d{{1,3}}(?:\.\d{{1,2}})*|[IVXL]{{1,6}}|[A-Z]|(?i:{'|'.join(_WORDS)}))[A-C]?\b"
_NAMED += r"(?![,)]|\s+[a-z])[.:]?"  # "Section 2 says" is a sentence
_MEASURE = r"[.．]?[\d%]|\s?(?:[ckm]?m|[km]?g|ml|kW|million|billion)\b(?!-)|\s?[万亿]元"  # "0.5 m"
# Each form has one group, which holds the number itself.
_FORMS = (
    (Scheme.PART, rf"第{_COUNT}(?:[编篇卷編]|部分|单元)"),
    (Scheme.PART, rf"(?i:part|book|title|volume|teil|partie){_NAMED}"),
    (Scheme.APPENDIX, rf"(?i:appendix|annexe?|attachment|schedule|anhang|anlage){_NAMED}"),
    (Scheme.APPENDIX, rf"附\s*[录件錄]\s*({_HAN}|\d{{1,2}}|[A-Z])(?![A-Za-z\d.])"),
    (Scheme.SUBPART, rf"第{_COUNT}分编"),
    (Scheme.SUBPART, rf"(?i:subpart){_NAMED}"),
    (Scheme.CHAPTER, rf"第{_COUNT}(?:章|[讲课回](?!\w))"),
    (Scheme.CHAPTER, rf"(?i:chapter|kapitel|chapitre|cap[ií]tulo|unit|module|lesson){_NAMED}"),
    (Scheme.SECTION, rf"第{_COUNT}[节節]"),
    (Scheme.SECTION, rf"(?i:section|item|abschnitt){_NAMED}"),
    (Scheme.ARTICLE, rf"第{_COUNT}[条條]"),
    (Scheme.ARTICLE, rf"(?i:article|artikel|clause|§){_NAMED}"),
    (Scheme.HAN, rf"({_HAN})(?:\s*[、．.，]|\s)"),
    (Scheme.ROMAN, r"([IVX]{1,5})(?:\.\s|[、．]|\.(?=[^\x00-\x7f]))"),
    (Scheme.BRACKETED_HAN, rf"[（(]\s*({_HAN})\s*[）)][、.]?"),
    (Scheme.CAPITAL, r"([A-Z])(?:[.)]\s(?![A-Z]\.)|[、．]|\.(?=[^\x00-\x7f]))"),
    (Scheme.DECIMAL, rf"§?\s?((?:\d{{1,2}}|[A-Z])(?:[.．]\d{{1,2}}){{1,6}})(?!{_MEASURE})[.．、]?"),
    (Scheme.ARABIC, r"(\d{1,3})(?:\s?[、．](?!\d{1,3}\b)|\.(?!\d{1,3}\b))"),
    (Scheme.ARABIC, r"(\d{1,2})\s+(?=[^\W\d年月日])"),
    (Scheme.BRACKETED, r"[（(]\s*(\d{1,2})\s*[）)][、.]?"),
    (Scheme.CLOSED, r"(\d{1,2})[）)]"),
    (Scheme.LETTER, r"[（(]?([a-z])(?:[）)]|\.\s)"),
    (Scheme.CIRCLED, r"([①-⑳])"),
)
# A word with no number after it, which spares prose all the forms.
_PROSE = rf"[A-Za-z][a-z]++ (?!(?i:{'|'.join(_WORDS)})|[IVXL]{{2}}|[A-Z][A-C]\b)[A-Za-z]{{2}}"
_NUMBER = re.compile(rf"(?!{_PROSE})(?:{'|'.join(form for _, form in _FORMS)})\s*")


def number_of(text: str) -> Number | None:
    found = _NUMBER.match(text)
    if not found or not found.lastindex:
        return None
    scheme, written = _FORMS[found.lastindex - 1][0], found[found.lastindex]
    first, *rest = written.replace("．", ".").split(".")
    if not rest:
        is_letter = scheme in (Scheme.CAPITAL, Scheme.LETTER)
        return Number(scheme, (_letter(first) if is_letter else _value(first),), found.end())
    path = [int(first) if first.isdecimal() else LETTERED + _letter(first), *map(int, rest)]
    if path[1:] == [0]:  # "2.0" is followed by "2.1"
        return Number(Scheme.ARABIC, (path[0],), found.end())
    return Number(Scheme.DECIMAL, tuple(path), found.end())


def has_number(text: str) -> bool:
    return bool(_NUMBER.match(text))


def without_number(text: str) -> str:
    found = _NUMBER.match(text)
    return text[found.end() :] if found else text


def _letter(letter: str) -> int:
    return ord(letter.upper()) - ord("A") + 1


def _value(written: str) -> int:
    if written.isdecimal():
        return int(written)
    if "①" <= written <= "⑳":
        return ord(written) - ord("①") + 1
    if written.lower() in _WORDS:
        return _WORDS.index(written.lower()) + 1
    if not written.isascii():
        return _han_value(written)
    if written == "L" or written[0] not in _ROMAN_DIGITS:
        return _letter(written[0])
    digits = [_ROMAN_DIGITS[digit] for digit in written]
    return sum(-a if a < b else a for a, b in zip(digits, [*digits[1:], 0], strict=True))


def _han_value(written: str) -> int:
    total = digit = 0
    for character in written:
        if character in _HAN_UNITS:
            total, digit = total + (digit or 1) * _HAN_UNITS[character], 0
        else:
            digit = 10 * digit + _HAN_DIGITS.get(character, 0)
    return total + digit
