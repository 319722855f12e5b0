"""Treat the members of a numbered sequence alike: all are headings, or none is."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from doclane.outline.entries import Entry

MAX_NAME_LETTERS = 60  # a Chinese character counts as three

_SENTENCE_END = re.compile(r"[。；;，,！]$|(?<!\S)(?:\S++ ){6}\S+[.!][\"”]?$")
_LAST_SIGNS = tuple('。；;，,！.!"”\n')  # it ends with one of them, which is quicker to see
_CLAUSES = re.compile(r"[。；].|，.*，.*，|[a-z]{3}\. [A-Z].*\.$")


def is_sentence(text: str) -> bool:
    """Whether it is plainly prose, however it is set. "（一）宣传教育。" is only a name."""
    if len(text.encode()) <= MAX_NAME_LETTERS and "，" not in text:
        return text.endswith(("；", ";", ","))
    if text.endswith(_LAST_SIGNS) and _SENTENCE_END.search(text[-120:]):
        return True
    return (not text.isascii() or ". " in text) and bool(_CLAUSES.search(text))


def verdict_of(
    sequence: Sequence[Entry], headings: Collection[Entry], able: Collection[Entry]
) -> Literal["headings", "text"] | None:
    """What the few should be that differ from the rest. The `able` could be made headings."""
    count = sum(entry in headings for entry in sequence)
    unable = sum(entry not in headings and entry not in able for entry in sequence)
    if count in (0, len(sequence)):
        return None
    if unable >= count or 3 * count <= len(sequence):
        return "text"
    return "headings"
