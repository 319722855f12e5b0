"""Styled text as one string for an engine, and back.

`[1]` stands for something that is kept as it is, and `[2]…[/2]` marks a stretch in another style.
Digits in square brackets are what small translation models copy most faithfully.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Generic, TypeVar

from doclane.engines.translation.languages import CJK

Style = TypeVar("Style", bound=Hashable)
Thing = TypeVar("Thing")

MARKER = re.compile(r"\[(/?)(\d+)\]")
_LOOSE_MARKER = re.compile(r"[\[【［]\s*(/?)\s*(\d+)\s*[\]】］]")
_LITERAL = re.compile(
    rf"{_LOOSE_MARKER.pattern}(?:[,–-]? ?\[\d+\])*"
    r"|(?:https?://|www\.)[!-~]*[A-Za-z0-9/]"
    r"|(?<![A-Za-z0-9._+-])[A-Za-z0-9._+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
)
# A template is filled in by these names, so they must not change. One in an address goes with that.
_PLACEHOLDER = re.compile(
    _LITERAL.pattern + r"|(?P<name>\{\{[^{}]{1,80}\}\}|\$\{[^{}]{1,80}\})",
)
_BROKEN_ADDRESS = re.compile(r"(?:https?:/|www\.)[!-~]*[/=_&-]$")
_ADDRESS_END = re.compile(r"[!-~]*[A-Za-z0-9/]")
_PADDED_SPAN = re.compile(r"\[(?P<n>\d+)\](?P<words>.+?)\[/(?P=n)\]")
_CUT = re.compile(rf"(?<=[\s{CJK}])(?![，。、；：！？）”])|$")
_CLAUSE_END = re.compile(r"[.:;!?,](?:\s|$)|[。：；！？，]")


@dataclass(frozen=True, slots=True)
class Text(Generic[Style]):
    text: str
    style: Style


class Marked(Generic[Style, Thing]):
    """A passage of `Text` and of other things, such as formulas, which move with their sentence."""

    def __init__(self, pieces: Sequence[Text[Style] | Thing]) -> None:
        pieces = _merged(pieces)
        weights: Counter[Style] = Counter()
        for piece in pieces:
            if isinstance(piece, Text):
                weights[piece.style] += len(piece.text.strip())
        self._base = max(weights, key=weights.__getitem__)
        self._kept: dict[int, list[Text[Style] | Thing]] = {}
        self._styles: dict[int, Style] = {}
        self.placeholders: list[str] = []
        parts = []
        for worded, group in groupby(pieces, _is_worded):
            run = list(group)
            if worded:
                parts += self._mark_words([piece for piece in run if isinstance(piece, Text)])
                continue
            # Things with only spaces between them, such as a formula over two lines, are one.
            inner = [at for at, piece in enumerate(run) if not isinstance(piece, Text)]
            before, after = (inner[0] > 0, inner[-1] < len(run) - 1) if inner else (True, False)
            kept = self._keep(*run[inner[0] : inner[-1] + 1]) if inner else ""
            parts.append(" " * before + kept + " " * after)
        self.text = "".join(parts).strip()

    def _mark_words(self, run: Sequence[Text[Style]]) -> list[str]:
        """A placeholder is kept whole, though its style may change between its braces."""
        text, parts, start = "".join(piece.text for piece in run), [], 0
        for found in (found for found in _PLACEHOLDER.finditer(text) if found["name"]):
            parts += self._mark_run(_slice(run, start, found.start()))
            parts.append(self._keep(*_slice(run, *found.span())))
            self.placeholders.append(found[0])
            start = found.end()
        return parts + self._mark_run(_slice(run, start, len(text)))

    def _mark_run(self, run: Sequence[Text[Style]]) -> list[str]:
        """An address that wraps has a link, and so a style, for each of its lines."""
        parts = []
        for at, piece in enumerate(run):
            before = "".join(earlier.text for earlier in run[max(at - 3, 0) : at])
            rest = _ADDRESS_END.match(piece.text) if piece.style != self._base else None
            if rest and _BROKEN_ADDRESS.search(before):
                parts.append(self._keep(Text(rest[0], piece.style)))
                parts.append(self._mark(Text(piece.text[rest.end() :], piece.style)))
            else:
                parts.append(self._mark(piece))
        return parts

    def _mark(self, piece: Text[Style]) -> str:
        style = piece.style
        text = _LITERAL.sub(lambda found: self._keep(Text(found[0], style)), piece.text)
        text = text.replace("‘‘", "“").replace("’’", "”")  # as older typesetters make them
        words = text.strip()
        if style == self._base or not MARKER.sub("", words).strip(" \u200b\ufeff\xad"):
            return text
        number = self._next_number()
        self._styles[number] = style
        return text.replace(words, f"[{number}]{words}[/{number}]", 1)

    def _keep(self, *pieces: Text[Style] | Thing) -> str:
        number = self._next_number()
        self._kept[number] = list(pieces)
        return f"[{number}]"

    def _next_number(self) -> int:
        return len(self._kept) + len(self._styles) + 1

    def restore(self, translation: str) -> list[Text[Style] | Thing]:
        """The pieces of a translation whose markers have been validated."""
        translation = _PADDED_SPAN.sub(_unpadded, translation)
        pieces: list[Text[Style] | Thing] = []
        style, start = self._base, 0
        for marker in MARKER.finditer(translation):
            pieces.append(Text(translation[start : marker.start()], style))
            start, number = marker.end(), int(marker[2])
            if number in self._kept:
                pieces += self._kept[number]
            else:
                style = self._base if marker[1] else self._styles[number]
        return _merged([*pieces, Text(translation[start:], style)])


def _unpadded(span: re.Match[str]) -> str:
    """Engines put spaces inside a pair of markers, where they would be underlined or doubled."""
    words, following = span["words"], span.string[span.end() : span.end() + 1]
    before = span.start() > 0 and words[0] == " " and span.string[span.start() - 1] not in " ("
    after = words[-1] == " " and following not in " ,.;:!?)"
    return f"{' ' * before}[{span['n']}]{words.strip(' ')}[/{span['n']}]{' ' * after}"


def _slice(run: Sequence[Text[Style]], start: int, end: int) -> list[Text[Style]]:
    offsets = accumulate((len(piece.text) for piece in run), initial=0)
    cut = (
        Text(piece.text[max(start - at, 0) : max(end - at, 0)], piece.style)
        for piece, at in zip(run, offsets, strict=False)
    )
    return [piece for piece in cut if piece.text]


def _is_worded(piece: object) -> bool:
    return isinstance(piece, Text) and not piece.text.isspace()


def _merged(pieces: Sequence[Text[Style] | Thing]) -> list[Text[Style] | Thing]:
    merged: list[Text[Style] | Thing] = []
    for piece in pieces:
        last = merged[-1] if merged else None
        if not isinstance(piece, Text):
            merged.append(piece)
        elif isinstance(last, Text) and (last.style == piece.style or not piece.text.strip()):
            merged[-1] = Text(last.text + piece.text, last.style)
        elif piece.text:
            merged.append(piece)
    return merged


def tidy_markers(reply: str) -> str:
    """Undo what engines do to markers without losing them: spaces inside, Chinese brackets."""
    return _LOOSE_MARKER.sub(lambda found: f"[{found[1]}{int(found[2][:9])}]", reply)


def span_numbers(text: str) -> set[str]:
    return {number for closing, number in MARKER.findall(text) if closing}


def without_spans(text: str, numbers: set[str]) -> str:
    return MARKER.sub(lambda found: "" if found[2] in numbers else found[0], text)


def spans_are_whole(reply: str, numbers: set[str]) -> bool:
    """Each stretch is there once, opens before it closes, holds something and no other stretch."""
    found = [marker for marker in MARKER.finditer(reply) if marker[2] in numbers]
    pairs = list(zip(found[::2], found[1::2], strict=False))
    return (
        len(found) == 2 * len(numbers)
        and {opening[2] for opening, _ in pairs} == numbers
        and all(not a[1] and b[1] and a[2] == b[2] for a, b in pairs)
        and all(reply[a.end() : b.start()].strip() for a, b in pairs)
    )


def with_spans_guessed(source: str, translation: str) -> str:
    """Put the source's styled stretches at the same share of a translation that has none."""
    numbers = span_numbers(source)
    whole = max(len(without_spans(source, numbers)), 1)
    cuts = sorted({0, *(found.start() for found in _CUT.finditer(translation))})
    clauses = [found.end() for found in _CLAUSE_END.finditer(translation)]
    parts, start = [], 0
    for marker in MARKER.finditer(source):
        if marker[2] not in numbers:
            continue
        before = without_spans(source[: marker.start()], numbers)
        wanted = len(before) / whole * len(translation)
        choices = cuts
        if _CLAUSE_END.fullmatch(before.rstrip()[-1:]):
            near = [at for at in clauses if abs(at - wanted) < max(wanted, 12) / 2]
            choices = near or cuts
        later = [at for at in choices if at >= start + bool(marker[1])] or [len(translation)]
        cut = min((abs(at - wanted), at) for at in later)[1]
        parts += [translation[start:cut], marker[0]]
        start = cut
    return "".join(parts) + translation[start:]
