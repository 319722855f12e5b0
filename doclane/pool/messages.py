"""What passes through the pipe between a pool child and its parent.

The parent sends an `Order`. The child sends any `Message`, and ends with `Done`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doclane.errors import DoclaneError
from doclane.usage import Usage


@dataclass(frozen=True)
class Call:
    """One operation on local files, for a child to perform."""

    operation: str
    options: Mapping[str, Any]
    source: Path
    name: str
    output: Path
    inputs: Mapping[str, Path]
    helping: bool = False  # only do steps of the conversion that no other worker has taken


@dataclass(frozen=True)
class Embed:
    """Texts for a child to turn into vectors."""

    texts: list[str]
    query: bool
    operation, name = "embed", "input"  # for errors, like a call's


@dataclass(frozen=True)
class Run:
    """A function for a child to call, which leaves what it makes in files."""

    name: str  # of the file that it is about
    function: Callable[[], None]
    operation = "reply"  # for errors, like a call's


@dataclass(frozen=True)
class Embeddings:
    """The answer to an `Embed`."""

    model: str
    vectors: list[list[float]]
    divided: list[bool]  # which texts were too long, and have the mean of their parts
    tokens: int


@dataclass(frozen=True)
class Report:
    """The call's progress."""

    stage: str
    done: int
    total: int


@dataclass(frozen=True)
class Used:
    """What the call has cost since the last such message."""

    usage: Usage


@dataclass(frozen=True)
class Done:
    """The call is over."""

    error: DoclaneError | None


@dataclass(frozen=True)
class AllowSlow:
    """May slow work begin here?"""


@dataclass(frozen=True)
class Load:
    """Asks for a checkpoint's bytes."""

    key: str


@dataclass(frozen=True)
class Save:
    """Hands over a checkpoint. Was it kept?"""

    key: str
    data: bytes


@dataclass(frozen=True)
class Offer:
    """May other workers do some of this many steps?"""

    steps: int


@dataclass(frozen=True)
class Take:
    """Is this step neither done nor taken by another worker?"""

    key: str


@dataclass(frozen=True)
class Release:
    """The step last taken is done."""


Order = Call | Embed | Run
Question = AllowSlow | Load | Save | Offer | Take  # the child waits for an answer to these
News = Report | Used | Release | Embeddings  # and for none to these
Message = News | Done | Question
