"""Know code by its braces, semicolons, tags and comments, where its font does not tell.

Standards and manuals often set it in the type of their text, and its comments in another.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from doclane.pages.lines import Line
from doclane.pages.patterns import CJK

MAX_GAP = 3.2  # ems between rows: a blank line, in Word's wide spacing
LEAST_SIGNS = 3  # or two, of which one is a brace
MAX_PLAIN = 3  # rows with no sign, between statements that no brace holds together

_NARROW = str.maketrans("｛｝（）；，：＝", "{}();,:=")
_HINT = re.compile(r"[{}｛｝]|\);|</\w|/>")
_MARKUP = re.compile(r"""<[/?!]?[A-Za-z][^<>]*(?:>.*)?[>"]|(?:[\w:-]+="" ?)+/?>?""")
_STRING = re.compile(r"[\"“][^\"“”]*[\"”]")
_COMMENT = re.compile(rf"(?<!:)//.*|/\*.*?(?:\*/|$)|^\*(?: .*|/|$)|--(?= ?[A-Za-z{CJK}]).*")
_STATEMENT = re.compile(
    r"""\w\(.*\) ?;$ | \w\]?\ ?[-+|]?=\ ?\S.*;$ | :\ ?:\ ?= | ^\#\ ?(?:include|define|if|endif)
      | ^(?:return|break|const|static|unsigned|int|char|void|double|delete)\b.*;$
      | ^(?:if|for|while|switch)\ ?\(.*\)$ | ^(?:public|private|protected):$""",
    re.VERBOSE,
)
_BRACE = re.compile(r"\{ ?$|^\} ?[;,)]*$|^\} ?\w+;$|^[^{]*; ?\}$")
# A contract's clauses and definitions end in semicolons too.
_CLAUSE = re.compile(
    r"""^[•●▪■–-]\  | ^\(?\w{1,3}\)\ \w | [a-z]\(s\)\ [(a-z] | [a-z]\ \([A-Za-z][a-z ]+\);$
      | =.*(?: \b(?!new\b)[A-Za-z]+\ [a-z]{2,}[ ;] | \d\ [a-z]{2} | \d%(?!\ ?\w) | [×÷$€£¥]\ ?\d
             | \d,\d{3}\b | \b[A-Z]{3}\ \d )""",
    re.VERBOSE,
)
_SENTENCE = re.compile(
    r"[\u4e00-\u9fff].*[\u4e00-\u9fff]|(?:\b[A-Za-z][a-z]+,? ){5}|[a-z]{2} [a-z]+[.:]$"
)


class _Kind(Enum):
    PROSE = auto()
    PLAIN = auto()  # it could be code or not
    COMMENT = auto()
    STATEMENT = auto()
    BRACE = auto()


class _Row(NamedTuple):
    """Lines that are level, and were drawn one after the other."""

    lines: list[Line]
    kind: _Kind
    depth: int  # the braces that it opens, less those that it closes


def listings_by_syntax(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """`lines` are in the content's order."""
    if not _HINT.search("".join([line.text for line in lines])):
        return
    for streak in _streaks(_with_prose_by_font([_row(row) for row in _rows_as_drawn(lines)])):
        for rows in _stretches(streak):
            signs = [row.kind for row in rows if row.kind != _Kind.PLAIN]
            has_words = any(any(map(str.isalpha, row.lines[0].text)) for row in rows)
            is_enough = len(signs) + (_Kind.BRACE in signs) + (len(rows) > 3) >= LEAST_SIGNS
            if is_enough and has_words and len(signs) > signs.count(_Kind.COMMENT):
                yield [line for row in rows for line in row.lines]


def _rows_as_drawn(lines: Sequence[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        last = rows[-1][-1] if rows else None
        if last and abs(line.bottom - last.bottom) < line.size / 2 and line.left > last.left:
            rows[-1].append(line)
        elif not line.sideways:
            rows.append([line])
    return rows


def _row(lines: list[Line]) -> _Row:
    text = _STRING.sub('""', " ".join([line.text for line in lines]).translate(_NARROW))
    code = _COMMENT.sub("", text).strip()
    is_formula = any(run.typeset and run.style.math for line in lines for run in line.runs)
    if _MARKUP.fullmatch(text) and (" " not in text or '=""' in text or "</" in text):
        kind = _Kind.STATEMENT
    elif _SENTENCE.search(code) and not (code.isascii() and code.endswith((");", "{"))):
        kind = _Kind.PROSE
    elif _BRACE.search(code):
        kind = _Kind.PLAIN if is_formula and len(code) < 3 else _Kind.BRACE
    elif _STATEMENT.search(code) and not (is_formula or _CLAUSE.search(code)):
        kind = _Kind.STATEMENT
    else:
        kind = _Kind.COMMENT if code != text.strip() else _Kind.PLAIN
    return _Row(lines, kind, code.count("{") - code.count("}"))


def _with_prose_by_font(rows: list[_Row]) -> list[_Row]:
    """Where code has a font of fixed width, words in another are none."""
    if not any(row.kind in (_Kind.STATEMENT, _Kind.BRACE) and row.lines[0].mono for row in rows):
        return rows
    return [
        row._replace(kind=_Kind.PROSE)
        if row.kind == _Kind.PLAIN and not row.lines[0].runs[0].style.mono
        else row
        for row in rows
    ]


def _streaks(rows: Sequence[_Row]) -> Iterator[list[_Row]]:
    """Rows that follow one another down the page, with no prose between them."""
    for is_prose, group in groupby(rows, key=lambda row: row.kind == _Kind.PROSE):
        streak: list[_Row] = []
        for row in () if is_prose else group:
            first = row.lines[0]
            above = streak[-1].lines[0] if streak else first
            if not above.top <= first.top < above.bottom + MAX_GAP * first.size:
                yield streak
                streak = []
            streak.append(row)
        if streak:
            yield streak


def _stretches(streak: Sequence[_Row]) -> Iterator[Sequence[_Row]]:
    """From a sign to a sign. A brace whose partner is on another page holds all up to the edge."""
    signs = [place for place, row in enumerate(streak) if row.kind != _Kind.PLAIN]
    if not signs:
        return
    start, depth = _opening(streak, signs[0]), 0
    for place, following in zip(signs, [*signs[1:], None], strict=True):
        depth = max(depth + streak[place].depth, 0)
        if following is None:
            yield streak[start : _closing(streak, place) if depth else place + 1]
        elif not depth and following - place - 1 > MAX_PLAIN and streak[following].depth >= 0:
            yield streak[start : place + 1]
            start = _opening(streak, following)


def _opening(streak: Sequence[_Row], place: int) -> int:
    """A brace on a row of its own follows a name, and one that closes follows what it held."""
    row = streak[place]
    left, size = row.lines[0].left, row.lines[0].size
    if row.depth > 0 and len(row.lines[0].text) == 1:
        return max(place - 1, 0)
    while row.depth < 0 < place and streak[place - 1].lines[0].left > left + size / 2:
        if streak[place - 1].kind != _Kind.PLAIN:
            break
        place -= 1
    return place


def _closing(streak: Sequence[_Row], place: int) -> int:
    """The end of the indented rows that follow."""
    left = min(row.lines[0].left for row in streak[: place + 1])
    rest = enumerate(streak[place + 1 :], place + 1)
    return next((at for at, row in rest if not _is_set_in(row.lines[0], left)), len(streak))


def _is_set_in(line: Line, left: float) -> bool:
    return line.left > left + line.size / 2 and not line.text.isdecimal()
