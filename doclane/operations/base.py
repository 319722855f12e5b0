"""What an operation is, and what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Literal, TypeVar

from doclane.converters.options import ConvertOptions
from doclane.document import Notice
from doclane.progress import NoProgress, Progress

Options = TypeVar("Options", bound=ConvertOptions)
Queue = Literal["light", "heavy", "model"]
QUEUES: tuple[Queue, ...] = ("light", "heavy", "model")


@dataclass(frozen=True, slots=True)
class Work:
    """The files that one run of an operation reads and writes, and where it reports."""

    source: Path  # its own name means nothing
    name: str  # as the caller knows it
    output: Path  # an empty folder; every file left in it is an output
    inputs: Mapping[str, Path] = field(default_factory=dict)  # by option, with their suffixes
    progress: Progress = field(default_factory=NoProgress)


@dataclass(frozen=True, slots=True)
class Operation(Generic[Options]):
    """An operation's module exports one as `OPERATION`.

    The API imports that module to validate tasks, so it leaves heavy imports to `run`.
    """

    summary: str
    options: type[Options]
    run: Callable[[Work, Options], list[Notice]]  # writes the outputs and returns the warnings
    printed: str | None  # the output that the command prints when it is given no folder
    queue: Queue = "light"  # the least that it needs; a large or scanned source makes it heavy
    inputs: tuple[str, ...] = ()  # options that name a further file: a store key, or a path
    engines: tuple[str, ...] = ()  # those it cannot run without, as `engines_present` names them
