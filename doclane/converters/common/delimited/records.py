"""Split delimited text into rows, so that one stray quote cannot swallow the lines after it."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_FIELD_CHARS = 2**31 - 1
# Each quote that never closes costs a pass to the end, so after a few only single lines are tried.
MAX_RUNAWAY_QUOTES = 5
RUNAWAY_LINES = 1000
MAX_SHARED_VALUES = 20_000  # few enough for the processor's cache
_UNUSED_SEPARATOR = "\x1f"


class Records(NamedTuple):
    """The rows of a delimited file, and the lines whose quotes were broken."""

    rows: list[list[str]]
    misquoted_lines: list[int]


def read_records(text: str, separator: str | None) -> Records:
    """`text` has only LF line ends. With no separator, each record is one value."""
    records = split_records(text, separator or _UNUSED_SEPARATOR)
    if _is_padded(records.rows):
        records.rows[:] = [[value.lstrip(" ") for value in row] for row in records.rows]
    return records


def split_records(text: str, separator: str) -> Records:
    """The rows that hold anything, with the spaces after their separators."""
    records = Records([], [])
    rows: Iterable[list[str]]
    if '"' not in text or separator == '"':
        rows = (line.split(separator) for line in text.split("\n"))
    else:
        rows = _read_quoted(text, separator, records.misquoted_lines)
    seen: dict[str, str] = {}  # columns repeat their values, and one copy of each is enough
    for row in rows:
        if "".join(row).strip():
            row[:] = map(seen.setdefault, row, row)
            records.rows.append(row)
            if len(seen) > MAX_SHARED_VALUES:
                seen.clear()
    return records


def _is_padded(rows: list[list[str]]) -> bool:
    """Whether a space follows every separator, and so belongs to it."""
    starts = (value[0] for row in rows for value in row[1:] if value)
    return next(starts, "") == " " and all(start == " " for start in starts)


def _read_quoted(text: str, separator: str, misquoted: list[int]) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_FIELD_CHARS)
    padded = bool(re.search(f'{re.escape(separator)} +"[^"\n]*"({re.escape(separator)}|\n)', text))
    lines = text.split("\n")
    done = runaways = 0
    while done < len(lines):
        start = done
        stop = len(lines) if runaways < MAX_RUNAWAY_QUOTES else start + 1
        rest = (lines[index] + "\n" for index in range(start, stop))
        reader = csv.reader(rest, delimiter=separator, strict=True, skipinitialspace=padded)
        try:
            for row in reader:
                yield row
                done = start + reader.line_num
        except csv.Error:
            runaways += start + reader.line_num - done > RUNAWAY_LINES
            yield _split_loosely(lines[done], separator)
            if lines[done].count('"') % 2:
                misquoted.append(done + 1)
            done += 1


def _split_loosely(line: str, separator: str) -> list[str]:
    """Quotes that enclose a whole value are syntax, and any others are text."""
    mark = re.escape(separator)
    value = f' *"((?:[^"]|""|(?<=\\\\)")*+)" *(?={mark}|$)|([^{mark}]*)'
    found = re.findall(f"{mark}(?:{value})", separator + line)
    return [re.sub(r'["\\]"', '"', quoted) or bare for quoted, bare in found]
