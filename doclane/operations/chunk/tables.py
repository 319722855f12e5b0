"""A table as lines of text, each of which can be read with the header alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from doclane.document.elements import Table
from doclane.operations.chunk.labels import Label

LONGEST_REPEATED_CELL = 100  # a merged cell that is longer is prose, not a label

_TOTAL = re.compile(
    r"\b(?:sub-?)?total\b|^net cash\b|[合小总]\s*计|[合小總]\s*計|净额", re.IGNORECASE
)
_ASIDE = re.compile(r"\W*(?:其中.*|加|减|of which|less|add|plus|including)\W*", re.IGNORECASE)
_MAIN_ITEM = re.compile("[一二三四五六七八九十]+、")


@dataclass(slots=True, eq=False)
class TableText:
    """A table's labels, header and rows as lines of text."""

    element: Table
    labels: Sequence[Label]
    header: str  # its lines and the rule beneath them; empty if the table has none
    rows: list[tuple[int, str]]  # each with its number in the table
    grid: str  # the header and all the rows


def table_text(table: Table, labels: Sequence[Label]) -> TableText:
    cells = _unmerged(table) or [line.split("\t") for line in table.text.splitlines()]
    rows = [(y, _line(row)) for y, row in enumerate(cells) if "".join(row).strip()]
    header_rows = table.metadata.get("header_rows", 0)
    heads = [line for y, line in rows[: max(header_rows, 0)] if y < header_rows]
    header = ""
    if heads and len(heads) < len(rows):
        header = "\n".join([*heads, "|" + "---|" * len(cells[0])])
        del rows[: len(heads)]
    lines = [line for _, line in rows]
    return TableText(table, labels, header, rows, "\n".join([header, *lines] if header else lines))


def group_names(table: Table) -> dict[int, str]:
    """For each row under one such as "Percent of sales:", that line. A total ends its group."""
    rows = table.metadata.get("rows", [])
    across = {
        span["row"]
        for span in table.metadata.get("spans", ())
        if rows and span["columns"] == len(rows[0])
    }
    names, name = {}, ""
    for y in range(max(table.metadata.get("header_rows", 0), 0), len(rows)):
        first = rows[y][0].strip() if rows[y] else ""
        is_named = y in across or first.endswith((":", "："))
        if is_named and len(rows[y]) > 1 and not "".join(rows[y][1:]).strip():
            if not _ASIDE.fullmatch(first):
                name = _line([first]) if 0 < len(first) <= LONGEST_REPEATED_CELL else ""
        elif _MAIN_ITEM.match(first):
            name = ""
        elif name:
            names[y] = name
            name = "" if _TOTAL.search(first) else name
    return names


def later_headers(table: TableText) -> Iterator[tuple[int, str]]:
    """Tables set one under another repeat the header's last row, under a title of their own."""
    *heads, rule = table.header.split("\n")
    count, lines = len(heads), [line for _, line in table.rows]
    for end in range(count, len(lines)) if count > 1 else ():
        if lines[end - 1] == heads[-1]:
            yield table.rows[end][0], "\n".join([*lines[end - count : end], rule])


def named_rows(table: Table, longest_name: int) -> list[tuple[int, str]]:
    """The rows with each value after its column's name, for a header too long to repeat whole."""
    rows, count = _unmerged(table), table.metadata.get("header_rows", 0)
    names = [
        " ".join(" / ".join(dict.fromkeys(filter(None, column))).split())[:longest_name]
        for column in zip(*rows[:count], strict=False)
    ]
    return [
        (y, _line([f"{a}: {b}" if a else b for a, b in zip_longest(names, row, fillvalue="") if b]))
        for y, row in enumerate(rows)
        if y >= count and "".join(row).strip()
    ]


def _unmerged(table: Table) -> list[list[str]]:
    """A merged label is written on each row, and each header column, that it covers."""
    rows = table.metadata.get("rows", [])
    if not table.metadata.get("spans"):
        return rows
    rows = [list(row) for row in rows]
    for span in table.metadata["spans"]:
        y, x = span["row"], span["column"]
        if not (0 <= y < len(rows) and 0 <= x < len(rows[y])):
            continue
        if len(label := rows[y][x]) > LONGEST_REPEATED_CELL:
            continue
        is_group = y < table.metadata.get("header_rows", 0) and span["columns"] < len(rows[y])
        for row in rows[y : y + span["rows"]]:
            for column in range(x, min(x + (span["columns"] if is_group else 1), len(row))):
                row[column] = row[column] or label
    return rows


def _line(row: list[str]) -> str:
    line = " | ".join(cell.replace("|", "\\|") for cell in row)
    return f"| {' '.join(line.splitlines())} |"
