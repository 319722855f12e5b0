"""A line that is or may be a heading, and the numbered sequences that such lines form."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from doclane.outline.numbering import Number, Scheme, number_of

MAX_STEP = 3  # from one number to the next, when some between them were lost

_ROMAN_AS_LETTER = {1: 9, 5: 22, 10: 24}  # I, V and X


class Look(NamedTuple):
    """How a line is set, as far as its format tells."""

    size: float = 0
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    centred: bool = False
    font: str = ""
    color: int = 0


@dataclass(slots=True, eq=False)
class Entry:
    """A paragraph, as the outline sees it."""

    text: str
    look: Look = field(default=Look())
    stated: int = 0  # the level that a style, a tag or a bookmark gives it
    listed: int = 0  # its level in the printed contents
    is_bare: bool = False  # the next heading follows at once, with no text between
    repeats_title: bool = False  # as the first page of text does after a cover
    number: Number | None = field(init=False)

    def __post_init__(self) -> None:
        self.number = number_of(self.text)

    @property
    def is_division(self) -> bool:
        return self.number is not None and self.number.is_division


def kind_of(entry: Entry) -> Hashable:
    """What the headings of one level have in common."""
    number, look = entry.number, entry.look
    numbering = number and (number.scheme, len(number.path))
    return numbering, round(look.size), look.bold, look.italic, look.capitals, look.color


def sequences_of(entries: Iterable[Entry]) -> list[list[Entry]]:
    """Chains such as 三、 四、 五、. Every numbered entry is in one, if only by itself.

    Headings and the lists under them may count in the same way, so a number goes on from the
    latest that looks like it, and only then from one that does not.
    """
    sequences: list[list[Entry]] = []
    ends: dict[Hashable, list[tuple[list[Entry], Entry]]] = defaultdict(list)

    def ending_in(*key: Hashable) -> list[Entry] | None:
        waiting = ends.get(key)
        while waiting:
            sequence, last = waiting.pop()
            if sequence[-1] is last:
                return sequence
        return None

    for entry in entries:
        if not (number := entry.number):
            continue
        look = (entry.stated, round(entry.look.size), entry.look.bold)
        scheme, stem, count = number.scheme, number.path[:-1], number.path[-1]
        sequence = None
        letter = _ROMAN_AS_LETTER.get(count) if scheme == Scheme.ROMAN else None
        if letter and (sequence := ending_in(Scheme.CAPITAL, stem, letter - 1, look)):
            scheme, count = Scheme.CAPITAL, letter
            entry.number = Number(scheme, (count,), number.end)
        sequence = sequence or ending_in(scheme, stem, count - 1, look)
        sequence = sequence or ending_in(scheme, stem, count - 1)
        for earlier in range(count - 2, max(count - MAX_STEP - 1, 0), -1):
            sequence = sequence or ending_in(scheme, stem, earlier, look)
        if sequence is None:
            sequences.append(sequence := [])
        sequence.append(entry)
        ends[scheme, stem, count, look].append((sequence, entry))
        ends[scheme, stem, count].append((sequence, entry))
    return sequences
