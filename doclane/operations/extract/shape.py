"""A caller's JSON Schema as a plain tree of objects, arrays and single values.

References are followed here, inside the schema alone. No validator ever sees one.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

MAX_FIELDS = 1000
MAX_DEPTH = 32  # with each reference and choice as a level

_RULES = (
    *("type", "enum", "const", "format", "pattern", "minLength", "maxLength"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
)


@dataclass(frozen=True, slots=True)
class Scalar:
    """A string, number or boolean, which must meet one of `choices`."""

    description: str
    choices: list[Schema]


@dataclass(frozen=True, slots=True)
class Array:
    """Any number of items of one shape."""

    description: str
    item: "Shape"


@dataclass(frozen=True, slots=True)
class Object:
    """Named fields."""

    description: str
    fields: dict[str, "Shape"]


Shape = Scalar | Array | Object


def shape_of(schema: Schema) -> Object:
    """Raises a ValueError that says what to change."""
    shape = _Reader(schema).read(schema, "fields", 0)
    if not isinstance(shape, Object):
        raise ValueError('give a JSON Schema such as {"properties": {"total": {"type": "number"}}}')
    return shape


class _Reader:
    """Reads one schema, within limits that a recursive or self-multiplying one passes."""

    def __init__(self, root: Schema) -> None:
        self._root = root
        self._fields = self._steps = 0

    def read(self, given: object, name: str, depth: int) -> Shape:
        self._fields += 1
        if self._fields > MAX_FIELDS:
            raise ValueError(f"the schema has over {MAX_FIELDS} fields; ask for fewer")
        choices = self._choices(given, name, depth)
        choices = [choice for choice in choices if choice.get("type") != "null"] or choices
        schema = choices[0]
        description = " ".join(str(schema.get("description") or "").split())
        kinds = {_kind(choice) for choice in choices}
        if kinds == {"scalar"}:
            return Scalar(description, [_rules(choice, name) for choice in choices])
        if len(choices) > 1:
            raise ValueError(f"'{name}' is a choice of objects or arrays; give it one shape")
        if kinds == {"array"}:
            if "prefixItems" in schema:
                raise ValueError(f"'{name}' is a tuple; make it an object")
            return Array(description, self.read(schema.get("items", {}), name, depth + 1))
        fields = schema.get("properties")
        if not (fields and isinstance(fields, dict)):
            raise ValueError(f"'{name}' is an object, so name its 'properties'")
        return Object(description, {k: self.read(v, k[:60], depth + 1) for k, v in fields.items()})

    def _choices(self, given: object, name: str, depth: int) -> list[Schema]:
        """What the schema allows, without $ref, allOf, anyOf or oneOf."""
        self._steps += 1
        if depth > MAX_DEPTH or self._steps > 10 * MAX_FIELDS:
            raise ValueError(f"'{name}' refers to itself or nests too deep; write out its levels")
        given = {} if given is True else given
        if not isinstance(given, dict):
            raise ValueError(f"'{name}' must be a schema, such as " + '{"type": "string"}')
        parts = [[part] for part in _listed(given, "allOf", name)]
        parts += [[self._target(given[key])] for key in ("$ref", "$dynamicRef") if key in given]
        parts += [_listed(given, key, name) for key in ("anyOf", "oneOf") if given.get(key)]
        choices = [given]
        for part in parts:
            others = [c for one in part for c in self._choices(one, name, depth + 1)]
            if len(choices) * len(others) > MAX_FIELDS:
                raise ValueError(f"'{name}' has too many choices; simplify it")
            choices = [_merged(other, choice) for choice in choices for other in others]
        # Choices that only say which properties are required are one shape.
        one_shape = all(c.get("properties") == given.get("properties", False) for c in choices)
        return choices[:1] if one_shape else choices

    def _target(self, reference: object) -> object:
        if not (isinstance(reference, str) and reference.partition("/")[0] == "#"):
            raise ValueError("a $ref must point into the schema, as #/$defs/NAME; none is fetched")
        node: Any = self._root
        try:
            for step in unquote(reference).split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                node = node[int(key) if isinstance(node, list) else key]
        except (LookupError, TypeError, ValueError):
            raise ValueError(f"the $ref '{reference[:80]}' points at nothing") from None
        return node


def _listed(schema: Schema, key: str, name: str) -> list[object]:
    parts = schema.get(key, [])
    if not isinstance(parts, list):
        raise ValueError(f"'{key}' of '{name}' must be a list")
    return parts


def _merged(base: Schema, over: Schema) -> Schema:
    both = base.get("properties"), over.get("properties")
    if isinstance(both[0], dict) and isinstance(both[1], dict):
        return base | over | {"properties": both[0] | both[1]}
    return base | over


def types_of(schema: Schema) -> list[Any]:
    named = schema.get("type", [])
    return [kind for kind in (named if isinstance(named, list) else [named]) if kind != "null"]


def _kind(schema: Schema) -> str:
    if "properties" in schema or "object" in types_of(schema):
        return "object"
    return "array" if "items" in schema or "array" in types_of(schema) else "scalar"


def _rules(schema: Schema, name: str) -> Schema:
    from jsonschema import Draft202012Validator, SchemaError

    rules = {key: schema[key] for key in _RULES if key in schema}
    try:
        Draft202012Validator.check_schema(rules)
    except SchemaError as error:
        raise ValueError(f"'{error.path[0]}' of '{name}' is not valid JSON Schema") from None
    return rules
