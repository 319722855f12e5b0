"""Where Chinese and English text may be cut, from the best places to the worst."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple


class Joint(IntEnum):
    """What lies between two stretches of text. The lower it is, the sooner they are joined."""

    CAPTION = 0  # between a caption and its subject
    HEADING = 1  # after a heading
    WINDOW = 2
    CLAUSE = 3
    SENTENCE = 4
    LINE = 5
    PARAGRAPH = 6
    NEXT_HEADING = 7  # before a heading that need not start a chunk
    TOPIC = 8  # no child reaches across this joint or a higher one
    BLOCK = 9  # around a table, a figure or code
    SECTION = 10  # no parent reaches across


class Piece(NamedTuple):
    """A stretch of text that is not cut further."""

    start: int
    end: int
    joint: Joint  # to the piece before


_CLOSERS = "\"'”’」』）)\\]】》"
_SENTENCE_END = re.compile(
    rf"[。！？]+[{_CLOSERS}]*\s*"
    rf"|(?<![.!?…])[.!?…]+[{_CLOSERS}]*(?:\s+(?![\sa-z])|(?<=[!?])(?=[\u3400-\u9fff]))"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Nos?|Figs?|Eqs?|Secs?|Vol|Art|Inc|Ltd|Co|Corp"
    r"|vs|cf|pp?|al|ca?|approx|e\.g|i\.e)|(?:^|\n)\d{1,3})\Z"
)
_LONGEST_ABBREVIATION = 8
_BREAKS = {
    Joint.LINE: re.compile(r"\n+"),
    Joint.CLAUSE: re.compile(r"[；，、：]\s*|[;,:]\s+| (?=\| )"),
}
_SPACE = re.compile(r"\s+")
_UNSPACED = re.compile("[\u2e80-\u9fff\uf900-\uffef]")  # Chinese and Japanese, with their marks


def sentence_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where each sentence after the first begins."""
    for found in _SENTENCE_END.finditer(text, start, end):
        stop = found.start()
        looked_at = max(stop - _LONGEST_ABBREVIATION, 0)
        abbreviated = text[stop] == "." and _ABBREVIATION.search(text, looked_at, stop)
        if not abbreviated and found.end() < end:
            yield found.end()


def split_at(text: str, piece: Piece, joint: Joint) -> Iterator[Piece]:
    """The lines, sentences or clauses of a piece."""
    if joint is Joint.SENTENCE:
        cuts = sentence_starts(text, piece.start, piece.end)
    else:
        cuts = (found.end() for found in _BREAKS[joint].finditer(text, piece.start, piece.end))
    return _between(text, piece, cuts, joint)


def split_to_fit(
    text: str, piece: Piece, room: int, window: int, joint: Joint = Joint.LINE
) -> Iterator[Piece]:
    """Pieces of at most `room` characters, cut no finer than they must be."""
    if piece.end - piece.start <= room:
        yield piece
    elif joint is Joint.WINDOW:
        yield from _between(text, piece, _window_starts(text, piece, window), joint)
    else:
        for part in split_at(text, piece, joint):
            yield from split_to_fit(text, part, room, window, Joint(joint - 1))


def overlap_start(text: str, earliest: int, start: int) -> int:
    """Where to begin so as to repeat what precedes `start`: at a sentence, a line or a word."""
    if earliest >= start:
        return start
    if text[earliest - 1 : earliest] in ("", "\n"):
        found = earliest
    elif sentence := next(sentence_starts(text, earliest, start), None):
        found = sentence
    elif line := text.find("\n", earliest, earliest + len(text[earliest:start].rstrip())) + 1:
        found = line
    elif not _UNSPACED.match(text, earliest - 1) and (
        space := _SPACE.search(text, earliest - 1, start)
    ):
        found = space.end()
    else:
        found = earliest
    return start - len(text[found:start].lstrip())


def _window_starts(text: str, piece: Piece, window: int) -> Iterator[int]:
    start = piece.start
    while piece.end - start > window:
        space = text.rfind(" ", start + window // 2, start + window)
        start = space + 1 if space >= 0 else start + window
        yield start


def _between(text: str, piece: Piece, cuts: Iterator[int], joint: Joint) -> Iterator[Piece]:
    start, before = piece.start, piece.joint
    for cut in (*cuts, piece.end):
        if length := len(text[start:cut].rstrip()):
            yield Piece(start, start + length, before)
            before = joint
        start = cut
