"""Rewrite the parts of checked-in files that follow from the two registries.

Run `python -m scripts.generate` after changing an operation, an option or a picture format.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from pydantic.fields import FieldInfo

from doclane.converters.registry import FORMATS, PICTURES
from doclane.engines.libreoffice import OFFICE_FORMATS, WORD_FORMATS
from doclane.operations.registry import OPERATIONS, operation_named

ROOT = Path(__file__).parents[1]
CONSOLE_FORMATS = "doclane/platform/console/static/formats.js"
OPTIONS_BLOCK = r"Begin generated options[^\n]*\n(.*?)[^\n]*End generated options"


def generated_files() -> dict[Path, str]:
    """Each file, with the text that it should have."""
    parts = [
        ("openapi.yaml", r"operation: \{ enum: \[(.*?)\], description", ", ".join(OPERATIONS)),
        ("openapi.yaml", OPTIONS_BLOCK, _option_schemas()),
        ("docs/operations/README.md", OPTIONS_BLOCK, _option_tables()),
        (CONSOLE_FORMATS, r"const DRAWN = (.*?);", _names(["pdf", *PICTURES])),
        (CONSOLE_FORMATS, r"const WORD = (.*?);", _names(WORD_FORMATS)),
        (CONSOLE_FORMATS, r"const OFFICE = (.*?);", _names(OFFICE_FORMATS)),
    ]
    files: dict[Path, str] = {}
    for name, pattern, part in parts:
        path = ROOT / name
        text = files.get(path) or path.read_text(encoding="utf-8")
        found = re.search(pattern, text, re.DOTALL)
        if not found:
            raise SystemExit(f"{name} has lost its generated part, which matches {pattern}")
        files[path] = text[: found.start(1)] + part + text[found.end(1) :]
    return files


def _names(formats: Iterable[str]) -> str:
    """Each format's name and extensions."""
    names = (name for format in formats for name in (format, *FORMATS[format].extensions.split()))
    return _json(list(dict.fromkeys(names)))


def _option_schemas() -> str:
    """A schema for each operation. Options that all share are written once, under `convert`."""
    lines = []
    definitions = {}
    shared = {}
    for name in OPERATIONS:
        options = operation_named(name).options
        schema = options.model_json_schema(ref_template="#/components/schemas/{model}")
        definitions |= schema.get("$defs", {})
        lines.append(f"{name.title()}Options:")
        if shared:
            lines.append('  allOf: [{ $ref: "#/components/schemas/ConvertOptions" }]')
        if "required" in schema:
            lines.append(f"  required: {_json(schema['required'])}")
        own = {key: value for key, value in schema["properties"].items() if key not in shared}
        if own:
            lines += ["  type: object", "  properties:"]
            lines += [f"    {key}: {_json(_optional(value))}" for key, value in own.items()]
        shared = shared or own
    lines += [f"{name}: {_json(definition)}" for name, definition in definitions.items()]
    lines += ["OperationWithOptions:", "  description: Which options go with which operation."]
    lines += ["  anyOf:", *(f"    - {_json(_pairing(name))}" for name in OPERATIONS)]
    return "".join(f"    {line}\n" for line in lines)


def _optional(option: dict) -> dict:
    """Its default goes in its description: openapi-typescript requires whatever has a `default`."""
    schema = {key: value for key, value in option.items() if key not in ("default", "title")}
    if option.get("default") is not None:
        default = f"By default `{_json(option['default'])}`."
        schema["description"] = f"{option.get('description', '')} {default}".strip()
    return schema


def _pairing(name: str) -> dict:
    options = {"$ref": f"#/components/schemas/{name.title()}Options"}
    required = [] if name == "convert" else ["operation"]
    if any(field.is_required() for field in operation_named(name).options.model_fields.values()):
        required.append("options")
    else:
        options = {"anyOf": [options, {"type": "null"}]}
    return {"required": required, "properties": {"operation": {"const": name}, "options": options}}


def _option_tables() -> str:
    shared = operation_named("convert").options.model_fields
    users: dict[str, list[str]] = {}  # a row, and the operations that it is true of
    for name in OPERATIONS:
        for option, field in operation_named(name).options.model_fields.items():
            if option not in shared:
                users.setdefault(_row(option, field), []).append(f"`{name}`")
    lines = [
        "\n| Option | Default | Meaning |\n| --- | --- | --- |",
        *(_row(option, field) for option, field in shared.items()),
        "\nSome operations add their own.\n",
        "| Option | Default | Meaning | Of |\n| --- | --- | --- | --- |",
        *(f"{row} {', '.join(names)} |" for row, names in users.items()),
    ]
    return "\n".join(lines) + "\n\n"


def _row(option: str, field: FieldInfo) -> str:
    default = "required"
    if not field.is_required():
        value = field.get_default(call_default_factory=True)
        default = "none" if value is None else f"`{_json(value)}`"
    choices = getattr(field.annotation, "__args__", ())
    meaning = (field.description or "").replace("|", r"\|")
    if choices and all(isinstance(choice, str) for choice in choices):
        meaning += " One of " + ", ".join(f"`{choice}`" for choice in choices) + "."
    return f"| `{field.alias or option}` | {default} | {meaning} |"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8")
