"""CSV and its kin: one table whose values stay as typed, under any title lines."""

import re

from doclane.converters.base import InputFile
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.delimited.records import read_records
from doclane.converters.common.delimited.separator import find_separator, stated_separator
from doclane.converters.common.encoding import decode
from doclane.converters.common.limits import MAX_CELLS
from doclane.document import Document
from doclane.document.elements import Paragraph, Table, Title
from doclane.errors import DoclaneError

MAX_TITLE_LINES = 30  # a bank's statement opens with two dozen
MAX_TITLE_CHARS = 120
ROWS_TO_JUDGE = 60
_FENCED = re.compile(r"```\w*\n(.*\n)```\s*", re.DOTALL)  # as pasted from a chat


@collector_paused()
def read(file: InputFile, document: Document) -> None:
    text = decode(file.path.read_bytes(), document, chosen=file.options.encoding)
    usual = "\t" if file.format == "tsv" else ","
    rows = parse_rows(text, file.options.delimiter, document, usual=usual)
    del text
    if not rows:
        document.warn("no_content", "The file holds no values.")
        return
    titles = _count_title_lines(rows)
    for index, row in enumerate(rows[:titles]):
        line = " ".join(filter(None, map(str.strip, row)))
        is_title = not index and not line.startswith("#") and len(line) <= MAX_TITLE_CHARS
        document.elements.append(Title(text=line) if is_title else Paragraph(text=line))
    del rows[:titles]
    closing = [rows.pop()[0].strip() for _ in range(_count_closing_lines(rows, bool(titles)))]
    _drop_empty_edges(rows)
    cells = len(rows) * max(map(len, rows))
    if cells > MAX_CELLS:
        detail = f"The table has {cells:,} cells; the limit is {MAX_CELLS:,}. Split the file."
        raise DoclaneError("too_large", detail)
    document.elements.append(Table.of(rows))
    document.elements += [Paragraph(text=line) for line in reversed(closing)]


def parse_rows(
    text: str, delimiter: str | None = None, document: Document | None = None, *, usual: str = ","
) -> list[list[str]]:
    """The rows that hold anything, as typed and perhaps ragged. `usual` wins a tie."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
    fenced = _FENCED.fullmatch(text)
    stated, text = stated_separator(fenced[1] if fenced else text)
    separator = delimiter or stated or find_separator(text, usual)
    if separator and text.count(separator) > 2 * MAX_CELLS:  # refused before it fills the memory
        detail = f"The table has more than the limit of {MAX_CELLS:,} cells. Split the file."
        raise DoclaneError("too_large", detail)
    records = read_records(text, separator)
    if document and records.misquoted_lines:
        document.warn(
            "unbalanced_quotes",
            f"Quotes do not pair up on {len(records.misquoted_lines)} line(s), first on line"
            f" {records.misquoted_lines[0]}. They were kept as text.",
        )
    return records.rows


def _count_title_lines(rows: list[list[str]]) -> int:
    """Lines above the header: those with one value, or a few where the table has many."""
    top = rows[:ROWS_TO_JUDGE]
    filled = [sum(1 for value in row if value.strip()) for row in top]
    widest = max(filled)
    for index, count in enumerate(filled[: MAX_TITLE_LINES + 1]):
        row = top[index]
        # The header of a value column beside unnamed row labels has one value too.
        lone = count == 1 < widest and (bool(row[0].strip()) or widest > 2)
        if not lone and not _is_remark(row, top[index + 1 :]):
            return index
    return 0


def _count_closing_lines(rows: list[list[str]], has_titles: bool) -> int:
    """Lines with no separator under a table whose rows are all whole, such as "End of report"."""
    last = rows[-MAX_TITLE_LINES:][::-1]
    count = next((index for index, row in enumerate(last) if len(row) > 1), 0)
    if not count or len(rows) - count < 2 or len(set(map(len, rows[:-count]))) > 1:
        return 0
    are_phrases = all(re.search(r"[\s:：#]", row[0].strip()) for row in last[:count])
    return count if has_titles or (are_phrases and len(rows[0]) > 2) else 0


def _is_remark(row: list[str], below: list[list[str]]) -> bool:
    """A pair such as "Account,1234" above a wider header, rather than a short header itself."""
    wider = [other for other in below if "".join(other[2:]).strip()]
    if "".join(row[2:]).strip() or not row[0].strip() or not wider or _has_figure(wider[0]):
        return False
    is_labelled = row[0].rstrip().endswith((":", "：")) or row[0].startswith("#")
    return is_labelled or _has_figure(row) or any(map(_has_figure, wider)) or len(wider[0]) > 4


def _has_figure(row: list[str]) -> bool:
    return any(value.strip(" -+$€£¥")[:1].isdigit() for value in row)


def _drop_empty_edges(rows: list[list[str]]) -> None:
    """Spreadsheets write separators for the empty columns on either side of a table."""
    if not any(row[-1] for row in rows):
        for row in rows:
            while not row[-1]:
                row.pop()
    if not any(row[0] for row in rows):
        margin = min(next(x for x, value in enumerate(row) if value) for row in rows)
        for row in rows:
            del row[:margin]
