"""The page at `/docs`: the specification as plain HTML, with no script and nothing to load."""

import json
from collections.abc import Iterator
from html import escape
from typing import Any

from markdown_it import MarkdownIt

Json = dict[str, Any]

_METHODS = ("get", "head", "post", "put", "delete")
_ALTERNATIVES = ("anyOf", "oneOf")
_LIMITS = {
    "default": "default",
    "minimum": "at least",
    "maximum": "at most",
    "minItems": "fewest items",
    "maxItems": "most items",
    "maxLength": "longest",
    "pattern": "matches",
    "format": "format",
}
_STYLE = """
:root { color-scheme: light dark; --line: #8884; --link: light-dark(#0b57d0, #8ab4f8) }
body { display: flex; margin: 0; font: 15px/1.5 system-ui, sans-serif }
nav { position: sticky; top: 0; flex: none; box-sizing: border-box; width: 21rem; height: 100vh;
      overflow: auto; padding: 0 1rem 1rem; border-right: 1px solid var(--line); font-size: 13px }
nav a { display: block }
main { flex: 1; min-width: 0; max-width: 60rem; padding: 0 2rem 4rem }
section { margin-top: 1.5rem; border-top: 1px solid var(--line) }
a { color: var(--link); text-decoration: none }
code, h3, nav a { font-family: ui-monospace, monospace; overflow-wrap: anywhere }
code { font-size: 13px }
h4 { margin: 1rem 0 .3rem }
table { width: 100%; margin: .3rem 0; border-collapse: collapse }
td { padding: .3rem .6rem; border: 1px solid var(--line); vertical-align: top }
td:first-child { width: 1%; white-space: nowrap }
small { opacity: .75 }
@media (max-width: 60rem) { nav { display: none } main { padding: 0 1rem } }
"""

_markdown = MarkdownIt("commonmark", {"html": False})


def reference_page(spec: Json) -> str:
    schemas = spec["components"]["schemas"]
    chapters = {
        "Routes": dict(_operations(spec, spec["paths"])),
        "What Doclane sends you": dict(_operations(spec, spec["webhooks"])),
        "Schemas": {name: _schema(spec, schema) for name, schema in schemas.items()},
    }
    links, sections = [], []
    for chapter, entries in chapters.items():
        links += [f"<h4>{chapter}</h4>", *map(_link, entries)]
        sections.append(f"<h2>{chapter}</h2>")
        for name, body in entries.items():
            sections.append(
                f'<section id="{_anchor(name)}"><h3>{escape(name)}</h3>{body}</section>'
            )
    title = escape(f"{spec['info']['title']} {spec['info']['version']} API")
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style>'
        f"<nav>{''.join(links)}</nav><main><h1>{title}</h1><p>{_prose(spec['info'])}</p>"
        "<p>If the service has keys, send <code>Authorization: Bearer KEY</code>. For tools, this"
        ' is also <a href="openapi.json">openapi.json</a> and'
        f' <a href="openapi.yaml">openapi.yaml</a>.</p>{"".join(sections)}</main></html>'
    )


def _operations(spec: Json, paths: Json) -> Iterator[tuple[str, str]]:
    for path, item in paths.items():
        for method in filter(_METHODS.__contains__, item):
            operation = item[method]
            parameters = [*item.get("parameters", ()), *operation.get("parameters", ())]
            replies = operation["responses"].items()
            parts = {
                "Parameters": _table([_parameter(spec, one) for one in parameters]),
                "Body": _content(spec, operation.get("requestBody", {})),
                "Replies": _table([_reply(spec, status, reply) for status, reply in replies]),
            }
            body = "".join(f"<h4>{name}</h4>{part}" for name, part in parts.items() if part)
            yield f"{method.upper()} {path}", f"<p>{_prose(operation)}</p>{body}"


def _parameter(spec: Json, parameter: Json) -> tuple[str, str]:
    parameter = _followed(spec, parameter)
    note = parameter["in"] + (", required" if parameter.get("required") else "")
    meaning = _schema(spec, parameter.get("schema", {})) + _line(_prose(parameter))
    return f"{_code(parameter['name'])} <small>{note}</small>", meaning


def _reply(spec: Json, status: str, reply: Json) -> tuple[str, str]:
    return "other" if status == "default" else _code(status), _content(spec, reply)


def _content(spec: Json, message: Json) -> str:
    message = _followed(spec, message)
    lines = [_prose(message)]
    lines += [f"Header {_code(name)}" for name in message.get("headers", ())]
    for media_type, content in message.get("content", {}).items():
        schema = _schema(spec, content["schema"]) if "schema" in content else ""
        lines.append(f"{_code(media_type)} {schema}")
    return "".join(map(_line, lines))


def _schema(spec: Json, schema: Json) -> str:
    """Its type, meaning and fields. A named schema is a link."""
    if schema.get("$ref", "").count("/") > 3:  # a part of one, which has no section of its own
        schema = _followed(spec, schema)
    limits = [f"{word} {_value(schema[key])}" for key, word in _LIMITS.items() if key in schema]
    required = schema.get("required", ())
    fields = [
        (_code(name) + (" <small>required</small>" if name in required else ""), _schema(spec, one))
        for name, one in schema.get("properties", {}).items()
    ]
    kind = _kind(spec, schema) + (f" <small>{', '.join(limits)}</small>" if limits else "")
    return kind + _line(_prose(schema)) + _table(fields)


def _kind(spec: Json, schema: Json) -> str:
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2])
    if "enum" in schema or "const" in schema:
        return " | ".join(map(_value, schema.get("enum") or [schema["const"]]))
    if "allOf" in schema:
        return " and ".join(f"all of {_schema(spec, part)}" for part in schema["allOf"])
    choices = [
        one for key in _ALTERNATIVES for one in schema.get(key, ()) if one.keys() - {"required"}
    ]
    if choices:
        return " or ".join(_schema(spec, choice) for choice in choices)
    types = schema.get("type", [] if "properties" in schema else "any")
    return " or ".join(
        _type(spec, schema, one) for one in ([types] if isinstance(types, str) else types)
    )


def _type(spec: Json, schema: Json, name: str) -> str:
    inner = schema.get({"array": "items", "object": "additionalProperties"}.get(name, ""))
    return f"{name} of {_schema(spec, inner)}" if isinstance(inner, dict) else name


def _followed(spec: Json, node: Json) -> Json:
    if "$ref" not in node:
        return node
    target = spec
    for key in node["$ref"].split("/")[1:]:
        target = target[key.replace("~1", "/")]
    return _followed(spec, target)


def _prose(node: Json) -> str:
    text = " ".join(node[key] for key in ("summary", "description") if key in node)
    return str(_markdown.renderInline(text))


def _table(rows: list[tuple[str, str]]) -> str:
    cells = "".join(f"<tr><td>{name}</td><td>{meaning}</td></tr>" for name, meaning in rows)
    return f"<table>{cells}</table>" if rows else ""


def _line(html: str) -> str:
    return f"<div>{html}</div>" if html else ""


def _link(name: str) -> str:
    return f'<a href="#{_anchor(name)}">{escape(name)}</a>'


def _anchor(name: str) -> str:
    return escape(name.replace(" ", "-").replace("{", "").replace("}", ""))


def _value(value: object) -> str:
    return _code(value if isinstance(value, str) else json.dumps(value))


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"
