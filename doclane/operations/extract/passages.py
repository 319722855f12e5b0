"""The document as passages that fit a request, in which a quote can be traced to its element."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from doclane.document.elements import Element, Table
from doclane.engines.tokens import estimate_max_tokens

LEAD_SHARE = 1 / 4  # of a passage, for the headings and table headers that are said again
SHORT_CHARS = 120  # a line of this length above a table may be its title or unit
MOST_MATCHES = 200

_RUNNING = ("page_header", "page_footer")
_SENTENCE_END = re.compile(r"(?<=[。！？；\n])|(?<=[.!?;] )")
_SAME = str.maketrans("‘’“”–—−", "''\"\"---", "|\u00ad\u200b\ufeff")
_EDGES = " \n\"'“”‘’.,;:。，；…"
# A quote never begins or ends inside one of these: "100" is not in "2,100".
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]+")
_LONGEST_TOKEN = 40


class Span(NamedTuple):
    """A stretch of one element's text."""

    element: Element
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.element.text[self.start : self.end]


class Line(NamedTuple):
    """A paragraph, a part of a long one, or a table's row, with what a reader needs above it."""

    span: Span
    lead: tuple[Span, ...]


@dataclass(frozen=True)
class Passage:
    """Consecutive lines, under the lead of the first."""

    lines: Sequence[Line]

    @cached_property
    def spans(self) -> list[Span]:
        return [*self.lines[0].lead, *(line.span for line in self.lines)]

    @cached_property
    def text(self) -> str:
        return "\n".join(span.text for span in self.spans)

    def halves(self) -> list["Passage"]:
        middle = len(self.lines) // 2
        return [Passage(self.lines[:middle]), Passage(self.lines[middle:])]

    def find(self, quote: str) -> list[tuple[int, int]]:
        """Where it stands in `text`, whatever its case, spacing and kinds of dash or quote."""
        return self._searchable.find(quote.strip(_EDGES))

    def spans_at(self, start: int, end: int) -> list[Span]:
        """That stretch of `text`, as one span for each element."""
        found: list[Span] = []
        at = 0
        for span in self.spans:
            length = span.end - span.start
            if max(start, at) < min(end, at + length):
                first = span.start + max(start - at, 0)
                if found and found[-1].element is span.element and first - found[-1].end <= 1:
                    first = found.pop().start
                found.append(Span(span.element, first, span.start + min(end - at, length)))
            at += length + 1
        return found

    @cached_property
    def _searchable(self) -> "_Searchable":
        return _Searchable(self.text)


class _Searchable:
    """A text in which to find whole words and numbers, however they are spaced."""

    def __init__(self, text: str) -> None:
        folded = [plain(character) for character in text]
        self._text, self._plain = text, "".join(folded)
        self._places = [at for at, part in enumerate(folded) for _ in part]

    def find(self, words: str) -> list[tuple[int, int]]:
        wanted, places = plain(words), self._places
        matches = []
        for found in re.finditer(f"(?={re.escape(wanted)})", self._plain) if wanted else ():
            start, end = places[found.start()], places[found.start() + len(wanted) - 1] + 1
            if not (self._splits_token(start) or self._splits_token(end)):
                matches.append((start, end))
            if len(matches) == MOST_MATCHES:
                break
        return matches

    def _splits_token(self, at: int) -> bool:
        near = _TOKEN.finditer(self._text, max(at - _LONGEST_TOKEN, 0), at + _LONGEST_TOKEN)
        return any(token.start() < at < token.end() for token in near)


def stands_in(words: str, text: str) -> bool:
    return bool(_Searchable(text).find(words))


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(_SAME).split())


def passages_of(elements: Sequence[Element], room: int) -> list[Passage]:
    groups: list[list[Line]] = []
    used = room
    for line in _lines(elements, int(room * LEAD_SHARE)):
        if used + _size(line.span) > room:
            groups.append([])
            used = sum(map(_size, line.lead))
        groups[-1].append(line)
        used += _size(line.span)
    return [Passage(group) for group in groups]


def row_spans(table: Table) -> list[Span]:
    """Empty if the text is not laid out as the rows are."""
    spans, at = [], 0
    for row in table.metadata.get("rows", ()):
        # The text lacks the empty cells that short rows were padded with.
        filled = "\t".join(row).rstrip("\t")
        if not table.text.startswith(filled, at):
            return []
        end = table.text.find("\n", at + len(filled))
        end = len(table.text) if end < 0 else end
        spans.append(Span(table, at, end))
        at = end + 1
    return spans


def _lines(elements: Sequence[Element], longest: int) -> Iterator[Line]:
    headings: dict[str | None, tuple[Span, ...]] = {}
    above: tuple[Span, ...] = ()
    for element in _shown(elements):
        whole, lead = Span(element, 0, len(element.text)), headings.get(element.parent, ())
        rows = row_spans(element) if isinstance(element, Table) else []
        header = element.metadata.get("header_rows", 0) if isinstance(element, Table) else 0
        for number, row in enumerate(rows or [whole]):
            if number <= header:
                kept = _fitting((*lead, *(above if rows else ()), *rows[:number]), longest)
            yield from (Line(part, kept) for part in _parts(row, longest))
        if element.type in ("title", "heading"):
            headings[element.id] = (*lead, whole)
        is_label = element.type in ("paragraph", "caption") and whole.end <= SHORT_CHARS
        above = (*above[-1:], whole) if is_label else ()


def _shown(elements: Sequence[Element]) -> Iterator[Element]:
    """Hidden text is left out, but a running header may hold a field, and is shown once."""
    seen = set()
    for element in elements:
        if element.type in _RUNNING:
            if element.text in seen:
                continue
            seen.add(element.text)
        elif element.metadata.get("hidden"):
            continue
        if element.text.strip():
            yield element


def _fitting(lead: tuple[Span, ...], room: int) -> tuple[Span, ...]:
    """The nearest that fit."""
    kept: list[Span] = []
    for span in reversed(lead):
        if (size := _size(span)) <= room:
            kept.append(span)
            room -= size
    return tuple(reversed(kept))


def _parts(span: Span, longest: int) -> Iterator[Span]:
    """Halved until they fit: between sentences if it can be, or else between words."""
    if _size(span) <= longest:
        yield span
        return
    text, third = span.text, (span.end - span.start) // 3
    for joint in (_SENTENCE_END, re.compile(r"(?<=[\s，、])"), re.compile("")):
        if found := joint.search(text, third, 2 * third + 1):
            cut = span.start + found.start()
            yield from _parts(span._replace(end=cut), longest)
            yield from _parts(span._replace(start=cut), longest)
            return


def _size(span: Span) -> int:
    return estimate_max_tokens(span.text) + 1
