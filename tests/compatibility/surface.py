"""Today's public surface, a line for each name. Run as a module, it records the new ones."""

import argparse
import dataclasses
import inspect
from importlib import import_module
from pathlib import Path
from typing import get_args

import yaml
from pydantic import BaseModel

from doclane import settings as settings_module
from doclane.cli.main import COMMANDS
from doclane.document.elements import Element
from doclane.errors import ErrorCode
from tests.support.deployment import ROOT

MODULES = ("doclane", "doclane.callback", "doclane.client")
INTERNAL = {"add_asset", "warn", "about"}  # methods of public classes that the manual leaves out

RECORD = Path(__file__).with_name("samples") / "surface.txt"


def settings():
    classes = (
        c for c in vars(settings_module).values() if hasattr(c, "settings_customise_sources")
    )
    return {name.upper() for c in classes for name in c.model_fields}


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from described(f"{module.__name__}.{name}", getattr(module, name))


def described(name, thing):
    yield name
    if inspect.isfunction(thing):
        arguments = inspect.signature(thing).parameters
        yield from (f"{name}({argument})" for argument in arguments if argument != "self")
    elif inspect.isclass(thing):
        if dataclasses.is_dataclass(thing):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing))
        elif issubclass(thing, BaseModel):
            yield from (f"{name}.{field}" for field in thing.model_fields)
        for owner in (c for c in thing.__mro__ if c.__module__.startswith("doclane")):
            for member, value in vars(owner).items():
                is_public = not member.startswith("_") and member not in INTERNAL
                is_public |= member == "__init__" and not dataclasses.is_dataclass(thing)
                if is_public and (inspect.isfunction(value) or isinstance(value, property)):
                    yield from described(f"{name}.{member}", value)


def flags(name, parser):
    yield name
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield from flags(f"{name} {word}", inner)
        elif action.dest != "help":
            yield from (f"{name} {flag}" for flag in action.option_strings)


def commands():
    for name, (module, _) in COMMANDS.items():
        parser = argparse.ArgumentParser()
        parser.set_defaults(command=name)
        import_module(f"doclane.cli.{module}").add_arguments(parser)
        yield from flags(f"doclane {name}", parser)


def http():
    spec = yaml.safe_load((ROOT / "openapi.yaml").read_text())
    for path, item in spec["paths"].items():
        yield from (f"{method.upper()} {path}" for method in item if method != "parameters")
    for name, schema in spec["components"]["schemas"].items():
        yield from (f"field {name}.{field}" for field in schema.get("properties", ()))


def surface():
    return {
        *python_names(),
        *commands(),
        *http(),
        *(f"DOCLANE_{name}" for name in settings()),
        *(f"error {code}" for code in get_args(ErrorCode)),
        *(f"element {element().type}" for element in get_args(Element)),
    }


if __name__ == "__main__":
    RECORD.write_text("\n".join(sorted(surface() | set(RECORD.read_text().splitlines()))) + "\n")
