"""Check a model's reply against the passage that it was shown, and keep what that bears out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator

from doclane.document.elements import Table
from doclane.operations.chunk.places import Place, places_of, regions_of, row_places
from doclane.operations.extract.passages import Passage, Span, row_spans
from doclane.operations.extract.shape import Array, Object, Scalar, Schema, Shape, types_of
from doclane.operations.extract.support import Support, Value, support

_PLAIN_NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")
_PLAIN_DATES = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%Y年%m月%d日", "%Y/%m/%d")
_LARGEST_INTEGER = 2**63


class Found(NamedTuple):
    """A value, and the document's own words for it."""

    value: Value
    spans: list[Span]  # several only if the value runs over several elements
    support: Support


class Dropped(NamedTuple):
    """A value that the model gave, and that failed a check."""

    reason: str


Reading = Found | Dropped | dict[str, "Reading"] | list["Reading"] | None


def checked(shape: Shape, reply: object, passage: Passage, near: int | None = None) -> Reading:
    """Where a quote stands several times, the one nearest to its object's other quotes is meant."""
    if reply is None:
        return None
    if isinstance(shape, Scalar):
        return _checked_value(shape, reply, passage, near)
    if isinstance(shape, Array):
        items = reply if isinstance(reply, list) else [reply]
        return [checked(shape.item, item, passage, near) for item in items]
    if not isinstance(reply, dict):
        return Dropped("invalid")
    near = next(_sure_places(shape, reply, passage), near)
    return {name: checked(s, reply.get(name), passage, near) for name, s in shape.fields.items()}


def _sure_places(shape: Object, reply: dict[str, Any], passage: Passage) -> Iterator[int]:
    for name, field in shape.fields.items():
        given = reply.get(name)
        if isinstance(field, Scalar) and isinstance(given, dict):
            matches = passage.find(str(given.get("quote") or ""))
            if len(matches) == 1:
                yield matches[0][0]


def _checked_value(shape: Scalar, reply: object, passage: Passage, near: int | None) -> Reading:
    if not isinstance(reply, dict):
        return Dropped("no_quote")
    given = reply.get("value")
    if given is None or not str(given).strip():
        return None
    value = next((form for form in _forms(given) if _is_valid(form, shape)), None)
    if value is None:
        return Dropped("invalid")
    matches = passage.find(str(reply.get("quote") or ""))
    if not matches:
        return Dropped("no_quote")
    matches.sort(key=lambda match: _distance(passage.text, match[0], near))
    borne_out = (_borne_out(value, shape, passage, *match) for match in matches)
    return next(filter(None, borne_out), Dropped("not_in_quote"))


def _borne_out(value: Value, shape: Scalar, passage: Passage, start: int, end: int) -> Found | None:
    if passage.text[start - 1 : start] in ("-", "−", "(") and passage.text[start].isdigit():
        start -= 1  # a number's sign belongs to it
    spans = passage.spans_at(start, end)
    is_choice = any("enum" in choice or "const" in choice for choice in shape.choices)
    # A label is often in one element and its value in the next.
    quotes = [*([span] for span in reversed(spans)), spans]
    judged = [(support(value, "\n".join(s.text for s in q), is_choice), q) for q in quotes]
    for wanted in ("copied", "interpreted", "derived"):
        for found, quote in judged:
            if found and found == wanted:
                return Found(value, quote, found)
    return None


def _distance(text: str, at: int, near: int | None) -> tuple[int, int]:
    if near is None:
        return 0, at
    return text.count("\n", min(at, near), max(at, near)), abs(at - near)


def _forms(given: object) -> Iterator[Value]:
    """Models write numbers as strings and the reverse, and copy dates as they stand."""
    if isinstance(given, str):
        yield (text := given.strip())
        if _PLAIN_NUMBER.fullmatch(text) and len(text) < 19:
            yield float(text.replace(",", "")) if "." in text else int(text.replace(",", ""))
        for form in _PLAIN_DATES:
            with suppress(ValueError):
                yield datetime.strptime(text, form).date().isoformat()
    elif isinstance(given, bool):
        yield given
    elif isinstance(given, int | float):
        yield int(given) if given == int(given) and abs(given) < _LARGEST_INTEGER else given
        yield str(given)


def _is_valid(value: Value, shape: Scalar) -> bool:
    if isinstance(value, float) and abs(value) >= _LARGEST_INTEGER:  # its digits have been lost
        return not any("integer" in types_of(choice) for choice in shape.choices)
    return any(_meets(value, choice) for choice in shape.choices)


def _meets(value: Value, rules: Schema) -> bool:
    # Which other formats are known depends on what is installed.
    formats = Draft202012Validator.FORMAT_CHECKER if rules.get("format") == "date" else None
    return bool(Draft202012Validator(rules, format_checker=formats).is_valid(value))


class Citer:
    """Says where in the document values were found."""

    def __init__(self) -> None:
        self._tables: dict[str, tuple[list[int], dict[int, list[Place]]]] = {}  # by element id

    def citation(self, found: Found) -> dict[str, Any]:
        element, places = found.spans[0].element, self._places(found.spans[0])
        part = element.metadata.get("part")
        return {
            "value": found.value,
            "quote": "\n".join(span.text for span in found.spans),
            "element": element.id,
            **(regions_of(places)[0] if places else {"page": None, "bbox": None}),
            **({"part": part} if part else {}),
            "support": found.support,
        }

    def _places(self, span: Span) -> list[Place]:
        element, middle = span.element, (span.start + span.end) // 2
        if isinstance(element, Table):
            if element.id not in self._tables:
                starts = [row.start for row in row_spans(element)]
                self._tables[element.id] = starts, row_places(element)
            starts, rows = self._tables[element.id]
            return rows.get(bisect_right(starts, middle) - 1) or places_of(element)
        offsets = range(len(element.text))
        return [
            place for place in places_of(element) if middle in offsets[place.text or slice(None)]
        ]
