"""Whether a quote bears a value out. A model can set a true quote beside an invented value."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal

from doclane.operations.extract.passages import stands_in
from doclane.operations.extract.spelled import spelled_digits

Value = str | int | float | bool
Support = Literal["copied", "interpreted", "derived"]
"""The value stands in the quote; is a choice, truth or date read from it; or may follow from it."""

_Day = tuple[int, int, int]

_NUMBER = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_DIGITS = re.compile(r"\d+")
_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ][\d:.+Z-]+)?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")
_LETTERS = re.compile(r"[^\W\d_]")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)")
_NAMED_DAY = re.compile(
    rf"(?:(?<!\d)(\d\d?)(?:st|nd|rd|th)?[ .-]*(?:(?:day )?of )?)?\b({'|'.join(_MONTHS)})[a-z]*"
    r"[ .,-]*(?:(\d\d?)(?:st|nd|rd|th)?[ ,]+)?(\d{4})"
)

LONGEST_NAME = 40  # characters; with one word changed, a text so short names something else


def support(value: Value, quote: str, is_choice: bool) -> Support | None:
    quote = unicodedata.normalize("NFKC", quote).casefold()
    if isinstance(value, bool):
        return "interpreted"
    found = _of_text(value, quote) if isinstance(value, str) else _of_number(value, quote)
    return "interpreted" if is_choice and found != "copied" else found


def _of_number(value: float, quote: str) -> Support | None:
    size = abs(Decimal(str(value)))
    written = [(n, found.start()) for found in _NUMBER.finditer(quote) for n in _readings(found[0])]
    befores = [quote[:at] for number, at in written if number == size]
    if any(_has_sign(before, value < 0) for before in befores):
        return "copied"
    # 1.2 million, 821.03 万元 and 15% keep their digits.
    if any(_digits(number) == _digits(size) for number, _ in written):
        return "derived"
    return "derived" if _digits(size).replace("0", "") in spelled_digits(quote) else None


def _readings(text: str) -> Iterator[Decimal]:
    """With a decimal point and with a decimal comma, and as several numbers if it is spaced."""
    for part in {text, *text.split()}:
        for point, group in (".,", ",."):
            grouped = rf"\d+(?:[{group}'’\s](?:\d{{3}}|\d\d(?=\D\d\d)))*"  # pairs, as in India
            if re.fullmatch(rf"{grouped}(?:[{point}]\d+)?", part):
                yield Decimal(re.sub(rf"[^\d{point}]", "", part).replace(",", "."))
    if text.count(".") > 1 and not re.search(r"\.\d{3}\b", text):  # a date, or a clause's number
        yield from map(Decimal, _DIGITS.findall(text))


def _has_sign(before: str, negative: bool) -> bool:
    before = before[-6:].rstrip("$€£¥")
    has_minus = before.endswith(("-", "−", "–")) and not re.match(r"[0-9a-z]", before[-2:-1])
    return (has_minus or before.endswith("(")) if negative else not has_minus


def _digits(number: Decimal) -> str:
    return "".join(map(str, number.as_tuple().digits)).strip("0")


def _of_text(value: str, quote: str) -> Support | None:
    value = unicodedata.normalize("NFKC", value)
    numbers = {run.lstrip("0") for run in _DIGITS.findall(quote)}
    has_numbers = {run.lstrip("0") for run in _DIGITS.findall(value)} <= numbers
    if stands_in(value, quote):
        return "copied"
    if date := _DATE.fullmatch(value):
        return _of_date(date, quote, numbers)
    if re.fullmatch(r"-?\d{1,30}(\.\d{1,30})?", value):
        return "derived" if _of_number(float(value), quote) else None
    words, quoted = _WORD.findall(value.casefold()), set(_WORD.findall(quote))
    shared = sum(word in quoted for word in words)
    is_near = 2 * shared > len(words) and (shared == len(words) or len(value) > LONGEST_NAME)
    return "derived" if has_numbers and is_near else None


def _of_date(date: re.Match[str], quote: str, numbers: set[str]) -> Support | None:
    year, month, day = date[1], date[2].lstrip("0"), (date[3] or date[2]).lstrip("0")
    if "".join(filter(None, date.groups())) in numbers:
        return "interpreted"
    if not numbers:
        digits = "".join(filter(None, date.groups())).replace("0", "")
        return "derived" if digits in spelled_digits(quote) else None
    plain_dates = set(_plain_dates(quote))
    if date[3] and plain_dates:
        return _of_day((int(year), int(date[2]), int(date[3])), plain_dates, quote)
    named = _named_months(quote)
    if not ({year, year[2:].lstrip("0")} & numbers) or (date[3] and day not in numbers):
        return None
    if month in (named or numbers):
        # 5/3/2024 is either of two days, but not 3 March.
        runs = [run.lstrip("0") for run in _DIGITS.findall(quote)]
        is_used_twice = date[3] and not named and month == day and runs.count(day) < 2
        return None if is_used_twice else "interpreted"
    may_be_named = not named and len(numbers) < 3 and _LETTERS.search(quote)  # in another language
    return "derived" if may_be_named else None


def _of_day(day: _Day, plain_dates: set[_Day], quote: str) -> Support | None:
    """A period names its year or month once: "3 to 5 March 2024", 2024年3月5日至4月6日."""
    if day in plain_dates:
        return "interpreted"
    rest = _NAMED_DAY.sub(" ", _YEAR_FIRST.sub(" ", quote))
    numbers = {int(run) for run in _DIGITS.findall(rest) if len(run) < 5}
    years = numbers | {date[0] for date in plain_dates}
    months = numbers | {date[1] for date in plain_dates} | set(map(int, _named_months(rest)))
    return "derived" if day[0] in years and day[1] in months and day[2] in numbers else None


def _named_months(text: str) -> set[str]:
    return {str(n) for n, name in enumerate(_MONTHS, 1) if re.search(rf"\b{name}", text)}


def _plain_dates(quote: str) -> Iterator[_Day]:
    """Those that can be read in one way only, as year, month and day."""
    for year, month, day in _YEAR_FIRST.findall(quote):
        yield int(year), int(month), int(day)
    for day_before, name, day_after, year in _NAMED_DAY.findall(quote):
        if day := day_after or day_before:
            yield int(year), _MONTHS.index(name) + 1, int(day)
