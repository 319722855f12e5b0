"""The labels of chapters and list items, such as 第一章 and 一、, which follow rules.

An engine would leave them, or word them differently from one heading to the next.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from doclane.converters.common.numerals import numeral
from doclane.engines.translation.languages import CJK
from doclane.operations.translate.markup import Text
from doclane.operations.translate.numerals import chinese_number
from doclane.operations.translate.office.stretches import Kept, Piece, Stretch

CHINESE_FORMAT = "chineseCountingThousand"

_IN_ENGLISH = {
    "章": "Chapter",
    "节": "Section",
    "節": "Section",
    "条": "Article",
    "條": "Article",
    "部分": "Part",
    "编": "Part",
    "編": "Part",
    "篇": "Part",
    "卷": "Volume",
    "款": "Paragraph",
}
_IN_CHINESE = {"chapter": "章", "section": "节", "article": "条", "part": "部分", "volume": "卷"}
_TRADITIONAL = str.maketrans("节条", "節條")
_NARROW = str.maketrans("、．（）：，\u3000", "..():, ")
_ROMAN = {numeral(number, "upperRoman"): number for number in range(1, 40)}
_SPELT = {numeral(number, "cardinalText").upper(): number for number in range(1, 21)}

_HAN = "[一二三四五六七八九十][〇零一二三四五六七八九十百千]{0,6}"
_UNIT = "|".join(_IN_ENGLISH)
_WORD = "|".join(_IN_CHINESE)
_CHINESE_DIVISION = re.compile(rf"\s*第 *({_HAN}|\d{{1,4}}) *({_UNIT})(?:[\s、：:.．]+|$)")
_CHINESE_ITEM = re.compile(
    rf"\s*(?:[（(] *(?P<enclosed>{_HAN}|\d{{1,3}}) *[）)]、?"
    rf"|(?P<bare>{_HAN})(?:[、．.]|(?P<half>[）)]))"
    r"|(?P<digits>\d{1,3})[、．](?!\d))\s*"
)
_ENGLISH_DIVISION = re.compile(
    rf"\s*((?i:{_WORD}))\s+(\w+)(?:[.:]?\s*$|(?:[.:]|\s+[-–—])?\s+(?=[A-Z])(?!(?:OF|AND|TO)\b))"
)
_ENGLISH_ITEM = re.compile(r"\s*(?:([A-Z]+)\.|\(([A-Z]+)\))(?:\s+|$)")
_CHINESE_PATTERN = re.compile(rf"\s*第\s*(%\d)\s*({_UNIT})[\s、：:.．]*")
_ENGLISH_PATTERN = re.compile(rf"\s*({_WORD})\s+(%\d)[\s.:–—-]*", re.IGNORECASE)


def is_chinese(language: str) -> bool:
    return language.startswith("zh")


def leaves_han(source: str, target: str) -> bool:
    """Whether Chinese numerals and punctuation are the source's, and foreign to the target."""
    return source.startswith(("zh", "ja")) and not target.startswith(("zh", "ja"))


def with_narrow_punctuation(pattern: str) -> str:
    return pattern.translate(_NARROW)


def division_pattern(pattern: str, source: str, target: str) -> str | None:
    """An automatic label such as "第%1章" in the target language, if there is a rule for it."""
    if target == "en" and (found := _CHINESE_PATTERN.fullmatch(pattern)):
        return f"{_IN_ENGLISH[found[2]]} {found[1]}"
    if source == "en" and is_chinese(target) and (found := _ENGLISH_PATTERN.fullmatch(pattern)):
        return _in_chinese(found[1], found[2], target)
    return None


def _in_chinese(word: str, number: str, target: str) -> str:
    label = f"第{number}{_IN_CHINESE[word.lower()]}"
    return label.translate(_TRADITIONAL) if target == "zh-Hant" else label


class TypedLabels:
    """Finds a label at the start of a stretch, and writes it in the target language."""

    def __init__(self, stretches: Iterable[Stretch], source: str, target: str) -> None:
        self._source, self._target = source, target
        items = (_ENGLISH_ITEM.match(s.marked.text) for s in stretches if s.marked)
        self._letters = {found[1] or found[2] for found in items if found}

    def split(self, stretch: Stretch) -> list[Stretch]:
        """The stretch, or its new label and the rest of it."""
        pieces = stretch.whole if stretch.marked else []
        opening = takewhile(lambda piece: isinstance(piece, Text) or piece.unseen, pieces)
        text = "".join(piece.text for piece in opening if isinstance(piece, Text))
        if not (found := self._label(text)):
            return [stretch]
        length, label = found
        head, rest = _cut(pieces, length)
        style = next(p.style for p in head if isinstance(p, Text) and p.text.strip())
        indent = text[: len(text) - len(text.lstrip())]
        goes_on = any(not isinstance(piece, Kept) or not piece.unseen for piece in rest)
        gap = " " * (goes_on and not label.endswith(("、", "）")))
        made = Stretch(
            [*(p for p in head if isinstance(p, Kept)), Text(indent + label + gap, style)]
        )
        made.settle()
        return [made, Stretch(rest)]

    def _label(self, text: str) -> tuple[int, str] | None:
        if leaves_han(self._source, self._target):
            return self._from_chinese_division(text) or _from_chinese_item(text)
        if self._source == "en" and is_chinese(self._target):
            return self._from_english_division(text) or self._from_english_item(text)
        return None

    def _from_chinese_division(self, text: str) -> tuple[int, str] | None:
        found = _CHINESE_DIVISION.match(text)
        if not found or self._target != "en" or text[found.end(2) :].startswith("、第"):
            return None
        number = int(found[1]) if found[1].isdecimal() else chinese_number(found[1])
        return found.end(), f"{_IN_ENGLISH[found[2]]} {number}"

    def _from_english_division(self, text: str) -> tuple[int, str] | None:
        if not (found := _ENGLISH_DIVISION.match(text)):
            return None
        written = found[2].upper()
        number = int(written[:9]) if written.isdecimal() else (_ROMAN | _SPELT).get(written)
        if not number or number > 999:
            return None
        return found.end(), _in_chinese(found[1], numeral(number, CHINESE_FORMAT), self._target)

    def _from_english_item(self, text: str) -> tuple[int, str] | None:
        """ "I." is a letter after "H.", and an initial in a document that has no "II."."""
        found = _ENGLISH_ITEM.match(text)
        if not found or (letters := found[1] or found[2]) not in _ROMAN:
            return None
        is_letter = len(letters) == 1 and chr(ord(letters) - 1) in self._letters
        if is_letter or "II" not in self._letters:
            return None
        number = numeral(_ROMAN[letters], CHINESE_FORMAT)
        return found.end(), f"{number}、" if found[1] else f"（{number}）"


def _from_chinese_item(text: str) -> tuple[int, str] | None:
    if not (found := _CHINESE_ITEM.match(text)):
        return None
    written, rest = found["enclosed"] or found["bare"] or found["digits"], text[found.end() :]
    if written.isdecimal():
        if not re.search(f"[{CJK}、]", found[0]):
            return None
        number = str(int(written))
    else:
        count = chinese_number(written)
        if found["bare"] and rest.startswith(numeral(count + 1, CHINESE_FORMAT)):
            return None  # "一、二级医院" counts hospitals
        number = numeral(count, "upperRoman")
    return found.end(), f"({number})" if found["enclosed"] else number + ".)"[bool(found["half"])]


def _cut(pieces: list[Piece], length: int) -> tuple[list[Piece], list[Piece]]:
    """The pieces that hold the first `length` characters, and the others."""
    for at, piece in enumerate(pieces):
        if isinstance(piece, Text):
            if length <= len(piece.text):
                first, second = piece.text[:length], piece.text[length:]
                rest = [Text(second, piece.style)] * bool(second)
                return [*pieces[:at], Text(first, piece.style)], [*rest, *pieces[at + 1 :]]
            length -= len(piece.text)
    return pieces, []
