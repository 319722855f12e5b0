"""Write a serial number as a date, a time or a duration."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from doclane.converters.common.number_formats.chinese import JAPANESE, spell_numbers
from doclane.converters.common.number_formats.names import month_name, weekday_name
from doclane.converters.common.number_formats.sections import Section, Token

DAY_SECONDS = 86_400
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_CHINESE, _TAIWAN = 0x804, 0x404
_JAPANESE_ERAS = (
    ((2019, 5, 1), "R", "令和"),
    ((1989, 1, 8), "H", "平成"),
    ((1926, 12, 25), "S", "昭和"),
    ((1912, 7, 30), "T", "大正"),
    ((1868, 1, 1), "M", "明治"),
)


class _Moment(NamedTuple):
    """A serial number, split into its day and its time of day."""

    day: tuple[int, int, int]
    weekday: int  # from Monday
    seconds: int  # since the start of the calendar
    fraction: str  # the digits of a second's fraction


def date_writer(section: Section, date1904: bool) -> Callable[[float], str]:
    tokens = _mark_minutes(section.tokens)
    places = min(sum(token.kind == "digit" for token in tokens), 6)
    twelve_hours = section.has("noon")

    def write(value: float) -> str:
        moment = _moment(value, places, date1904)
        fraction = iter(moment.fraction)
        parts = []
        for kind, code in tokens:
            if kind == "date":
                text = _field(code, moment, section.locale, twelve_hours)
            elif kind == "elapsed":
                text = str(moment.seconds // _UNIT_SECONDS[code[0]]).zfill(len(code))
            elif kind == "noon":
                text = _noon(code, moment.seconds % DAY_SECONDS >= DAY_SECONDS / 2, section.locale)
            else:
                text = next(fraction, "0") if kind == "digit" else code
            if section.numerals and kind != "literal":
                text = spell_numbers(text, section, by_place=code[0] != "y", in_date=True)
            parts.append(text)
        return "".join(parts)

    return write


def _mark_minutes(tokens: list[Token]) -> list[Token]:
    """An "m" after hours or before seconds means minutes, and becomes "n"."""
    fields = [index for index, token in enumerate(tokens) if token.kind in ("date", "elapsed")]
    letters = " " + "".join(tokens[index].text[0] for index in fields) + " "
    marked = list(tokens)
    for order, index in enumerate(fields):
        in_time = letters[order] == "h" or letters[order + 2] == "s"
        if in_time and tokens[index] in (("date", "m"), ("date", "mm")):
            marked[index] = Token("date", "n" * len(tokens[index].text))
    return marked


def _moment(value: float, places: int, date1904: bool) -> _Moment:
    seconds, fraction = divmod(int(value * DAY_SECONDS * 10**places + 0.5), 10**places)
    days = seconds // DAY_SECONDS
    # Excel counts a 29 February 1900, which never was.
    epoch = date(1904, 1, 1) if date1904 else date(1899, 12, 30 if days > 60 else 31)
    day = epoch + timedelta(days)
    shown = (day.year, day.month, day.day)
    if not date1904 and days in (0, 60):
        shown = (1900, 2, 29) if days else (1900, 1, 0)
    return _Moment(shown, day.weekday(), seconds, str(fraction).zfill(places))


def _field(code: str, moment: _Moment, locale: int, twelve_hours: bool) -> str:
    letter, length = code[0], len(code)
    year, month, day = moment.day
    if letter == "y":
        return str(year) if length > 2 else f"{year % 100:02}"
    if letter in "eg":
        return _era(code, moment.day, locale)
    if letter == "m" and length > 2:
        return month_name(month, length, locale)
    if letter == "a":
        name = weekday_name(moment.weekday, length, locale or _CHINESE)
        return name[-1] if length == 3 and not name.isascii() else name
    if letter == "d" and length > 2:
        return weekday_name(moment.weekday, length, locale)
    hour = moment.seconds // 3600 % 24
    number = {
        "m": month,
        "d": day,
        "h": (hour % 12 or 12) if twelve_hours else hour,
        "n": moment.seconds // 60 % 60,
        "s": moment.seconds % 60,
    }[letter]
    return str(number).zfill(min(length, 2))


def _era(code: str, day: tuple[int, int, int], locale: int) -> str:
    first_year, names = 1, ("", "", "")
    if locale == JAPANESE:
        start, initial, name = next(era for era in _JAPANESE_ERAS if day >= era[0])
        first_year, names = start[0], (initial, name[0], name)
    elif locale == _TAIWAN and day[0] >= 1912:
        first_year, names = 1912, ("民國", "民國", "中華民國")
    if code[0] == "g":
        return names[min(len(code), 3) - 1]
    return str(day[0] - first_year + 1).zfill(min(len(code), 2))


def _noon(code: str, is_after: bool, locale: int) -> str:
    if code.upper() == "AM/PM":
        code = "上午/下午" if locale & 0xFF == 4 else "午前/午後" if locale == JAPANESE else "AM/PM"
    return code.split("/")[is_after]
