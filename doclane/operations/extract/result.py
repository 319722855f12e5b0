"""Merge what the passages state into one object, with its evidence by JSON Pointer."""

from collections.abc import Iterator, Sequence
from typing import Any

from doclane.document import Notice
from doclane.operations.extract.evidence import Citer, Dropped, Found, Reading
from doclane.operations.extract.passages import plain
from doclane.operations.extract.shape import Array, Object, Shape

NAMED_FIELDS = 20  # in one warning


class Result:
    """The values of a document, the evidence for each, and why the others are missing."""

    def __init__(self, shape: Object, readings: Sequence[Reading]) -> None:
        self.evidence: dict[str, dict[str, Any]] = {}
        self.missing: dict[str, str] = {}
        self._citer = Citer()
        self.values = self._merged(shape, readings, "")

    def warnings(self) -> list[Notice]:
        missing, evidence = self.missing.items(), self.evidence.items()
        kinds = {
            ("field_not_found", "The model found nothing for"): [
                field for field, reason in missing if reason == "not_found"
            ],
            ("unsupported_dropped", "The document does not bear out what the model gave for"): [
                field for field, reason in missing if reason != "not_found"
            ],
            ("derived_value", "The quote does not spell out the value, so check"): [
                field for field, cited in evidence if cited["support"] == "derived"
            ],
            ("conflicting_values", "Other passages give other values (see 'others') for"): [
                field for field, cited in evidence if "others" in cited
            ],
        }
        return [
            Notice(code, f"{words} {_listed(fields)}.")
            for (code, words), fields in kinds.items()
            if fields
        ]

    def _merged(self, shape: Shape, readings: Sequence[Reading], pointer: str) -> Any:
        if isinstance(shape, Object):
            return self._object(shape, readings, pointer)
        if isinstance(shape, Array):
            return self._array(shape, readings, pointer)
        alike: dict[object, list[Found]] = {}
        for found in readings:
            if isinstance(found, Found):
                alike.setdefault(_content(found), []).append(found)
        if not alike:
            self.missing[pointer] = _reason(readings) or "not_found"
            return None
        best, *others = (same[0] for same in sorted(alike.values(), key=len, reverse=True))
        self.evidence[pointer] = self._citer.citation(best)
        if others:
            self.evidence[pointer]["others"] = list(map(self._citer.citation, others))
        return best.value

    def _object(self, shape: Object, readings: Sequence[Reading], pointer: str) -> dict[str, Any]:
        values = {}
        for name, field in shape.fields.items():
            own = [r.get(name) if isinstance(r, dict) else r for r in readings]
            step = name.replace("~", "~0").replace("/", "~1")
            values[name] = self._merged(field, own, f"{pointer}/{step}")
        return values

    def _array(self, shape: Array, readings: Sequence[Reading], pointer: str) -> list[Any]:
        items: list[Reading] = []
        earlier: set[object] = set()
        for reading in readings:
            listed = reading if isinstance(reading, list) else [reading]
            empty = [item for item in listed if not any(_values(item))]
            if reason := _reason(empty):
                self.missing[pointer] = reason
            new = [i for i in listed if any(_values(i)) and _identity(i) not in earlier]
            items += new
            earlier.update(map(_identity, new))
        if not items:
            self.missing.setdefault(pointer, "not_found")
        return [self._merged(shape.item, [item], f"{pointer}/{n}") for n, item in enumerate(items)]


def _leaves(reading: Reading) -> Iterator[Reading]:
    if isinstance(reading, dict | list):
        for part in reading.values() if isinstance(reading, dict) else reading:
            yield from _leaves(part)
    else:
        yield reading


def _values(reading: Reading) -> Iterator[Found]:
    return (leaf for leaf in _leaves(reading) if isinstance(leaf, Found))


def _reason(readings: Sequence[Reading]) -> str | None:
    dropped = (leaf for leaf in _leaves(list(readings)) if isinstance(leaf, Dropped))
    return next((leaf.reason for leaf in dropped), None)


def _content(found: Found) -> object:
    return plain(found.value) if isinstance(found.value, str) else found.value


def _identity(item: Reading) -> object:
    """A party that two passages name is one item. Equal rows, or equal payments, are two."""
    values = list(_values(item))
    has_name = any(isinstance(found.value, str) for found in values)
    return tuple(
        (_content(found), None if has_name and element.type != "table" else (element.id, start))
        for found in values
        for element, start, _ in found.spans[:1]
    )


def _listed(fields: list[str]) -> str:
    more = len(fields) - NAMED_FIELDS
    return ", ".join(fields[:NAMED_FIELDS]) + (f" and {more} more" if more > 0 else "")
