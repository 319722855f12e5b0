"""An operation's options as flags: `max_chars` is `--max-chars`."""

import argparse
import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from doclane.converters.options import ConvertOptions

_SHARED = ConvertOptions.model_fields


def add_option_flags(parser: argparse.ArgumentParser, options: type[BaseModel]) -> None:
    group = parser.add_argument_group("options of the operation")
    # List the operation's own options before the shared ones.
    own_first = sorted(options.model_fields.items(), key=lambda item: item[0] in _SHARED)
    for name, field in own_first:
        kinds = {
            get_origin(kind) or kind for kind in (field.annotation, *get_args(field.annotation))
        }
        help = (field.description or "").replace("%", "%%")
        settings: dict[str, Any] = {"default": argparse.SUPPRESS, "required": field.is_required()}
        if bool in kinds:
            settings["action"] = argparse.BooleanOptionalAction
        elif get_origin(field.annotation) is Literal:
            settings["choices"] = get_args(field.annotation)
        elif dict in kinds:
            settings |= {"type": _json_or_file, "metavar": "JSON|FILE"}
        elif kinds & {list, tuple}:
            settings |= {"type": json.loads, "metavar": "JSON"}
        if field.is_required():
            help += " Required."
        elif field.default is not None:
            help += f" Default: {field.default}."
        flag = "--" + (field.alias or name).replace("_", "-")
        group.add_argument(flag, dest=field.alias or name, help=help, **settings)


def option_values(arguments: argparse.Namespace, options: type[BaseModel]) -> dict[str, Any]:
    names = {field.alias or name for name, field in options.model_fields.items()}
    return {name: value for name, value in vars(arguments).items() if name in names}


def _json_or_file(text: str) -> Any:
    try:
        is_inline = text.lstrip().startswith(("{", "["))
        return json.loads(text if is_inline else Path(text.removeprefix("@")).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"give JSON, or a file of it ({error})") from None


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)
