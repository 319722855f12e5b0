"""Check a model's reply against the passage that it was shown, and keep what that bears out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator

from doclane.document.box import Box
from doclane.document.elements import Table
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

    def citation(self) -> dict[str, Any]:
        page, box = _place(self.spans[0])
        return {
            "value": self.value,
            "quote": "\n".join(span.text for span in self.spans),
            "element": self.spans[0].element.id,
            "page": page,
            "bbox": box and [round(float(side), 2) for side in box],
            "support": self.support,
        }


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


def _place(span: Span) -> tuple[int | None, Box | None]:
    element = span.element
    if isinstance(element, Table) and (place := _place_of_rows(element, span)):
        return place
    regions = element.metadata.get("regions")
    if not regions:
        return element.page, element.bbox
    # An element does not say where in its text a page ends, but its boxes are evenly filled.
    middle = (span.start + span.end) / 2 / len(element.text)
    left = middle * sum(region["bbox"].area for region in regions)
    for region in regions:
        if (left := left - region["bbox"].area) <= 0:
            break
    return region["page"], region["bbox"]


def _place_of_rows(table: Table, span: Span) -> tuple[int, Box] | None:
    rows = {n for n, r in enumerate(row_spans(table)) if r.start < span.end and span.start < r.end}
    cells = [c for c in table.metadata.get("cells", ()) if c["row"] in rows and "bbox" in c]
    if not cells or (page := cells[0].get("page", table.page)) is None:
        return None
    return page, Box.around(cell["bbox"] for cell in cells if cell.get("page", page) == page)
