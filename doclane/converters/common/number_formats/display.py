"""Choose the section of a format that applies to a value, and show the value with it."""

import math
from collections.abc import Callable
from functools import lru_cache

from doclane.converters.common.number_formats.dates import date_writer
from doclane.converters.common.number_formats.numbers import general, number_writer
from doclane.converters.common.number_formats.sections import Section, parse_sections

MAX_CODE_CHARS = 1024  # Excel allows 255


class NumberFormat:
    """A spreadsheet's format code, which turns values into displayed text."""

    def __init__(self, code: str, date1904: bool) -> None:
        sections = parse_sections(code if 0 < len(code) <= MAX_CODE_CHARS else "General")
        has_text = len(sections) > 3 or sections[-1].has("text")
        self._text = sections.pop().tokens if has_text else None
        self._sections = sections[:3] or parse_sections("General")
        self._writers = [_writer(section, date1904) for section in self._sections]
        self._is_plain = not any(section.condition for section in self._sections)
        self.is_general = code.strip().lower() in ("general", "@", "")
        self.changes_text = self._text is not None and any(t.text.strip(" @") for t in self._text)

    def number(self, value: float) -> str:
        if self._is_plain and 0 < value < 1e6:  # the usual case, and no date can overflow
            return self._writers[0](value).strip()
        if not math.isfinite(value):
            return "#NUM!"
        index, signed = self._choose(value)
        if index is None:
            return general(value)
        try:
            shown = self._writers[index](abs(value)).strip()
        except OverflowError:  # a date past the year 9999, where Excel shows only ####
            return general(value)
        if value >= 0 or not signed or not shown:
            return shown
        section = self._sections[index]
        if section.has("date", "elapsed") and not section.has("general"):
            is_day = any(t.kind == "date" and t.text[0] in "yd" for t in section.tokens)
            return general(value) if is_day else "-" + shown
        return shown if shown == self._writers[index](0).strip() else "-" + shown

    def text(self, value: str) -> str:
        if not self._text or not self.changes_text:
            return value
        return "".join(value if t.kind == "text" else t.text for t in self._text).strip()

    def _choose(self, value: float) -> tuple[int | None, bool]:
        """The section's index, and whether a minus sign must be added to what it shows."""
        sections = self._sections
        first = sections[0].condition
        second = sections[1].condition if len(sections) > 1 else None
        if not first and not second:
            if value < 0 and len(sections) > 1:
                return 1, False
            return (2 if value == 0 and len(sections) > 2 else 0), True
        if first(value) if first else value > 0:
            return 0, not first or first(0)
        if second and second(value):
            return 1, second(0)
        if not second and len(sections) > 1 and (value < 0 or len(sections) == 2):
            return 1, len(sections) == 2
        return (2 if len(sections) > 2 else None), True


@lru_cache(maxsize=1024)
def number_format(code: str, date1904: bool = False) -> NumberFormat:
    return NumberFormat(code, date1904)


def _writer(section: Section, date1904: bool) -> Callable[[float], str]:
    # A bare unit after a number, as in 0.0 m, is no date; fractions of a second follow an "s".
    kinds = [token.kind for token in section.tokens if token.kind not in ("literal", "sign")]
    if kinds and kinds[0] in ("date", "elapsed", "noon") and not section.has("general"):
        return date_writer(section, date1904)
    return number_writer(section)
