"""Find what separates a text's values, if anything does."""

import re
from collections import Counter
from typing import NamedTuple

from doclane.converters.common.delimited.records import split_records
from doclane.converters.common.encoding import decode

# The rarer a character is inside values, the sooner it wins a tie.
SEPARATORS = "\t;|,"
SAMPLE_CHARS = 32_768
MIN_SPLIT_SHARE = 0.5  # of the rows, for a file that is known to be a table
MIN_EVEN_SHARE = 0.9  # of the rows, for a file that might be prose
MIN_TABLE_ROWS = 3

_STATED = re.compile(r'"?sep=([^\n])"?[,;\t]*\n', re.IGNORECASE)
_NAME = re.compile(r" *[^\W\d][\w ]*")
_NUMBER_WITH_COMMA = re.compile(r"\W{0,3}\d[\d. ]*(,\d+)+(\.\d+)?\W{0,3}")


class _Fit(NamedTuple):
    """How well a separator cuts a text into rows of one width."""

    even: float  # the share of rows that have the commonest width, less those with broken quotes
    split: float  # the share of rows that it cuts at all
    rows: list[list[str]]


def stated_separator(text: str) -> tuple[str | None, str]:
    """The separator that a first line such as `sep=;` names for Excel, and the rest."""
    stated = _STATED.match(text)
    return (stated[1], text[stated.end() :]) if stated else (None, text)


def find_separator(text: str, usual: str = ",") -> str | None:
    """None for a single column."""
    sample = _sample(text)
    if len(marks := set(sample) - set(' "\n')) == 1 and marks < set(SEPARATORS):
        return marks.pop()  # only empty rows
    fits = {mark: _fit(sample, mark) for mark in SEPARATORS if mark in sample}
    fits = {mark: fit for mark, fit in fits.items() if _divides(fit, mark, usual)}
    return max(fits, key=lambda mark: _rank(fits[mark], mark == usual), default=None)


def is_table(text: str) -> bool:
    stated, text = stated_separator(text)
    separator = stated or find_separator(text)
    if stated or not separator:
        return bool(stated)
    rows = _fit(_sample(text), separator).rows
    if len(rows) < MIN_TABLE_ROWS:
        return False
    titles = next(index for index, row in enumerate(rows) if len(row) > 1)
    rows = rows[min(titles, 2) :]
    if len(rows) > MIN_TABLE_ROWS and not text.endswith("\n"):
        rows.pop()  # it may be cut short
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width < 2 or count < MIN_TABLE_ROWS or count < MIN_EVEN_SHARE * len(rows):
        return False
    if len(rows[0]) != width or not any(row[0] for row in rows) or not any(rows[0][1:]):
        return False  # indented text, a table drawn with bars, or statements that end in ";"
    if separator == "\t":
        return True
    # Sentences have a space after their commas, and log lines have no header above their times.
    header_has_names = not any(re.search(r"\d\d:\d\d", value) for value in rows[0])
    return header_has_names and not _reads_as_prose(rows)


def looks_delimited(head: bytes) -> bool:
    """Whether the start of a text file with no telling name is a table, and not prose."""
    return is_table(decode(head).replace("\r\n", "\n").replace("\r", "\n"))


def _sample(text: str) -> str:
    text = text.lstrip("\n")
    end = text.find("\n", SAMPLE_CHARS)
    return text[: end if 0 < end < 8 * SAMPLE_CHARS else 8 * SAMPLE_CHARS]


def _fit(sample: str, separator: str) -> _Fit:
    rows = split_records(sample, separator).rows
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Fit(0, 0, rows)
    broken = sum(any(v.startswith('"') or v.endswith('"') for v in row) for row in rows)
    even = (max(widths.values()) - broken / 2) / len(rows)
    return _Fit(even, widths.total() / len(rows), rows)


def _rank(fit: _Fit, is_usual: bool) -> tuple[float, int, bool]:
    # A comma in every row may be a decimal comma; one in the header too is a separator.
    header = next(row for row in fit.rows if len(row) > 1)
    names = sum(bool(_NAME.fullmatch(value)) for value in header)
    return round(fit.even + fit.split, 1), names, is_usual and not any(map(_has_mark, header))


def _has_mark(value: str) -> bool:
    return any(mark in value for mark in SEPARATORS)


def _divides(fit: _Fit, separator: str, usual: str) -> bool:
    """False where the character is only a part of some values in a single column."""
    if not fit.split:
        return False
    if len(fit.rows[0]) > 1:
        return separator in (usual, "\t") or fit.split >= MIN_SPLIT_SHARE
    cut = [row for row in fit.rows if len(row) > 1]
    if separator == "," and all(_NUMBER_WITH_COMMA.fullmatch(",".join(row)) for row in cut):
        return False
    start = fit.rows.index(cut[0])
    is_one_block = len(cut) > 1 and fit.rows[start : start + len(cut)] == cut
    is_even = len(cut) >= MIN_TABLE_ROWS and len(set(map(len, cut))) == 1
    under_titles = is_one_block and (is_even or start + len(cut) == len(fit.rows))
    return (fit.split >= MIN_SPLIT_SHARE or under_titles) and (
        separator == "\t" or not _reads_as_prose(cut) or (under_titles and len(cut[0]) > 2)
    )


def _reads_as_prose(rows: list[list[str]]) -> bool:
    return all(value[:1] in (" ", "") for row in rows for value in row[1:])
