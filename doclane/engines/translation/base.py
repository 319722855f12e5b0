"""What every translation engine does."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from doclane.engines.chat import Reply

_SENTENCE_END = re.compile(
    r"(?<=[。！？；])(?![”’）」』。！？])\s*"
    r"|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b[ei]\.[ge]\.)(?<!\bFig\.)(?<!\b[DM]r\.)"
    r"\s+(?=[\"“(]?[^\W\d_a-z])"
)


class Request(NamedTuple):
    """In the texts, `[1]` stands for something to keep and `[2]…[/2]` marks a styled stretch."""

    texts: Sequence[str]
    source: str  # language tags, such as "en" and "zh-Hant"
    target: str
    terms: Mapping[str, str]  # translations to use, for an engine that `takes_terms`
    again: bool = False  # an earlier reply was no good


class Translator(Protocol):
    """What a translation engine must be able to do."""

    name: str  # for the report and for checkpoints
    takes_terms: bool
    concurrent: bool
    batch_texts: int  # the most in one request
    batch_width: int  # likewise, in the units of `text_width`

    def translate(self, request: Request) -> list[Reply]:
        """One reply for each text, empty where there was none. The caller validates them."""


def text_width(text: str) -> int:
    """Length in Latin letters. A Chinese character says as much as three, as in UTF-8."""
    return len(text.encode(errors="replace"))


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]
