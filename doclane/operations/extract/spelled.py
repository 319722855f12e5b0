"""The digits of numbers that are written in words, such as "twenty-one" and 壹拾贰万元."""

import re

_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen")
_TENS = ("ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_HAN = ("一二三四五六七八九", "壹贰叁肆伍陆柒捌玖", "壹貳參肆伍陸柒捌玖")
_DIGITS = {
    **{w: str(n) for words in (_UNITS, _TENS, _ORDINALS, *_HAN) for n, w in enumerate(words, 1)},
    **{word: str(n) for n, word in enumerate((*_TEENS, "eighteen", "nineteen"), 11)},
    **dict.fromkeys(("zero", "nil", "none", "零", "〇", "○"), ""),
    **dict.fromkeys("两兩廿", "2"),
    **dict.fromkeys(("half", "半"), "5"),
    "dozen": "12",
    "tenth": "1",
}
_SCALES = ("hundred", "thousand", "million", "billion", *"十拾百佰千仟万萬亿億")
_WITHIN = ("a", "point", "点")
_JOINS = (*_WITHIN, "and", *"元圆角分年月")  # a number may end at the others, or go on
_TOKEN = re.compile(r"[a-z]+|[^\s,-]")


def spelled_digits(text: str) -> set[str]:
    """For each number in casefolded text, its digits without the zeros, which words leave out."""
    numbers: set[str] = set()
    digits, last = "", ""  # of the number that is being read
    for token in [*_TOKEN.findall(text.replace("百分之", "%")), "."]:
        if token in _DIGITS:
            digits += _DIGITS[token]
        elif token in _SCALES:
            is_counted = _DIGITS.get(last) or (last in _SCALES and token not in "十拾")
            digits += "" if is_counted else "1"  # 十五, "a hundred"
        elif last and token in _JOINS:
            numbers |= set() if token in _WITHIN else {digits}
        else:
            numbers |= {digits} if last else set()
            digits = token = ""
        last = token
    return numbers
