"""Which module runs which operation. Modules are imported on first use."""

from importlib import import_module
from typing import Any

from doclane.errors import DoclaneError
from doclane.operations.base import Operation

OPERATIONS = {
    "convert": "convert",
    "export": "export",
    "translate": "translate",
    "chunk": "chunk",
    "embed": "embed",
    "summarize": "summarize",
    "graph": "graph",
    "extract": "extract",
    "preview": "preview",
}


def operation_named(name: str) -> Operation[Any]:
    if name not in OPERATIONS:
        detail = f"'operation' is unknown; use one of: {', '.join(OPERATIONS)}"
        raise DoclaneError("invalid_task", detail)
    operation: Operation[Any] = import_module(f"doclane.operations.{OPERATIONS[name]}").OPERATION
    return operation
