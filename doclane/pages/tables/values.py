"""What the text of a cell looks like when it is a number, a year or a stand-in for a number."""

import re

ERROR_SIGNS = "([±"  # that open a figure's error or its share
SHORTEST_PHONE, LONGEST_PHONE = 7, 12  # digits

_NUMBER = re.compile(
    r"[-−–－+(（\[<>≤≥~≈$€£¥￥*↑↓\s]*[.．]?\d"
    r"(?:[\d\s.,:/%‰()（）\[\]．，％±×x~～*∗†‡↑↓–−－+-]|[eE](?=[-−+]?\d))*[kKMB€£]?"
)
_STAND_IN = re.compile(r"[$€£¥]? ?[-–—－]+ ?%?|[nN][/.]?[aA]\.?|\.{2,3}|[…/†‡#✓✔✗✘×√]")
_YEAR = re.compile(
    r"(?:\d\d?[/.]){0,2}(?:19|20)\d\d(?:(?: ?[-–/] ?(?:19|20)?\d\d?){0,2}|\.\d\d?\.\d\d?)[*†]?"
)
_AMOUNT = re.compile(
    r"[-−–+($€£¥]*(?:(?<=[$€£¥]) )?"
    r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d*\.\d+(?:[eE][-−+]?\d+)?)[%)*]*"
)
_CODE = re.compile(r"(?=(?:[A-Z]*[0-9]){6})[A-Z0-9]{9,}")


def is_number(text: str) -> bool:
    """A range, a date or a mean with its error counts as one."""
    return bool(_NUMBER.fullmatch(text))


def is_value(text: str) -> bool:
    """A number, or what is written where there is none, such as a dash."""
    return bool(_NUMBER.fullmatch(text) or _STAND_IN.fullmatch(text))


def is_quantity(text: str) -> bool:
    """A number that is no year or date, since those may head a column."""
    return is_number(text) and not _YEAR.fullmatch(text)


def is_amount(text: str) -> bool:
    """One number that its decimals or its commas show to be whole, unlike the 12 of 12 500."""
    return bool(_AMOUNT.fullmatch(text))


def is_broken_number(head: str, tail: str) -> bool:
    """A narrow cell wraps 1,234,567.89 wherever it must."""
    if "," not in head or not re.fullmatch(r"[\d.,]+[%)]?", tail):
        return False
    whole = head + tail
    return is_amount(whole) and len(whole.rstrip("%)").partition(".")[2]) <= 2


def is_wrapped_code(lines: list[str]) -> bool:
    """An account's number fills each line but its last. Two telephone numbers are each whole."""
    head, tail = lines[0], lines[-1]
    if not (_CODE.fullmatch(head) and _CODE.fullmatch("".join(lines))):
        return False
    if len(tail) > 1 and (tail.isalpha() or (head[0].isalpha() and tail[0] == head[0])):
        return False  # a currency, or the next number of a list
    whole_length = SHORTEST_PHONE if len(head) <= LONGEST_PHONE else len(head)
    if head.isdecimal() and len(tail) >= whole_length:
        return False
    return len(tail) <= len(head) + 1 and all(abs(len(x) - len(head)) <= 1 for x in lines[:-1])


def is_wrapped_amount(lines: list[str]) -> bool:
    """Over three lines, or after its point, no two of its pieces need make a number."""
    if len(lines) < 3 and not (lines[0].endswith(".") and len(lines[-1]) == 2):
        return False
    whole = "".join(lines)
    is_marked = "," in whole or any(line.endswith(".") for line in lines[:-1])
    return is_marked and is_amount(whole) and len(whole.rstrip("%)").partition(".")[2]) <= 2
