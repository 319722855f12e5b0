"""Find a document's texts among the printed letters.

Long texts that occur just as often in print as in the document are placed first. The rest are
sought only between their placed neighbours. A text that stays in doubt is not placed.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from doclane.converters.common.pagination.printed import Printed

LONG = 10  # letters: enough to be sought in the whole document
LEAST_PIECE = 4
LEAST_SHARE = 0.92  # of a text's letters, if it is found in pieces
MOST_BETWEEN = 1500  # letters between two pieces: a footnote, or the rest of a table's row
ROUNDS = 4


@dataclass(slots=True, eq=False)
class Text:
    """A paragraph or a line of a cell, and the stretches of the print that show it."""

    letters: str
    label: str = ""  # the letters of its list number
    floats: bool = False  # it is not drawn between its neighbours, like a footnote
    spans: list[range] = field(default_factory=list)


class Aligner:
    """Gives each printed letter to one text at most."""

    def __init__(self, printed: Printed) -> None:
        self._printed = printed
        self._letters = printed.letters
        self._taken = bytearray(len(printed.letters))
        self._all = range(len(printed.letters))

    def place(self, texts: Sequence[Text]) -> None:
        texts = [text for text in texts if text.letters]
        self._place_whole([text for text in texts if len(text.letters) >= LONG], self._all)
        flowing = [text for text in texts if not text.floats]
        for _ in range(ROUNDS):
            gaps = list(self._gaps(flowing))
            for waiting, window in gaps:
                self._place_between(waiting, window)
            if not any(text.spans for waiting, _ in gaps for text in waiting):
                break
        self._place_whole(texts, self._all, whole_lines=True)
        for text in texts:
            if not text.spans and len(text.letters) >= 2 * LONG:
                self._place_pieces(text, self._all)

    def occurrences(self, letters: str, window: range | None = None) -> Iterator[range]:
        """Those that are free, and begin and end where words do."""
        window = self._all if window is None else window
        starts, at = self._printed.starts_word, window.start
        while (at := self._letters.find(letters, at, window.stop)) >= 0:
            end = at + len(letters)
            if starts[at] and starts[end] and self._taken.find(1, at, end) < 0:
                yield range(at, end)
                at = end
            else:
                at += 1

    def take(self, span: range) -> None:
        self._taken[span.start : span.stop] = b"\1" * len(span)

    def _give(self, text: Text, spans: list[range]) -> None:
        start = spans[0].start - len(text.label)
        if any(
            self.occurrences(text.label, range(max(start, 0), spans[0].start)) if text.label else ()
        ):
            spans[0] = range(start, spans[0].stop)
        text.spans = spans
        for span in spans:
            self.take(span)

    def _place_whole(self, texts: Sequence[Text], window: range, whole_lines: bool = False) -> None:
        alike = defaultdict(list)
        for text in texts:
            if not text.spans:
                alike[text.letters].append(text)
        lines = self._printed.starts_line
        for letters in sorted(alike, key=len, reverse=True):
            group = alike[letters]
            # A paragraph ends its line. One that seems not to is a part of another.
            found = [span for span in self.occurrences(letters, window) if lines[span.stop]]
            if len(found) != len(group) or (whole_lines and not group[0].label):
                found = [span for span in found if lines[span.start]]
            if len(found) == len(group):
                for text, span in zip(group, found, strict=True):
                    self._give(text, [span])

    def _place_between(self, waiting: list[Text], window: range) -> None:
        self._place_whole(waiting, window)
        if any(text.spans for text in waiting):
            return  # the next round has narrower windows
        at = window.start
        for text in waiting:
            rest = range(at, window.stop)
            if not (self._place_next(text, rest) or self._place_pieces(text, rest)):
                continue
            at = text.spans[-1].stop

    def _place_next(self, text: Text, window: range) -> bool:
        """The print straight after a text's neighbour is that text, however often it recurs."""
        start = self._taken.find(0, window.start, window.stop)
        near = range(start, min(start + len(text.label) + len(text.letters), window.stop))
        if start >= 0 and (span := next(self.occurrences(text.letters, near), None)):
            self._give(text, [span])
        return bool(text.spans)

    def _place_pieces(self, text: Text, window: range) -> bool:
        """For a text that a page break, a note mark, a formula or a deletion interrupts."""
        letters, done, missed = text.letters, 0, 0
        spans: list[range] = []
        if len(letters) < LEAST_PIECE:
            return False
        while done < len(letters):
            if spans:
                window = range(spans[-1].stop, min(spans[-1].stop + MOST_BETWEEN, len(self._all)))
            if span := self._piece(letters, done, window):
                spans.append(span)
                done += len(span)
            else:
                done, missed = done + 1, missed + 1
                if missed > (1 - LEAST_SHARE) * len(letters):
                    return False
        if len(spans) > 2 + len(letters) // 25 or not self._printed.starts_line[spans[-1].stop]:
            return False
        self._give(text, spans)
        return True

    def _piece(self, letters: str, done: int, window: range) -> range | None:
        """The longest free stretch that goes on as the text does."""
        seed, at = letters[done : done + LEAST_PIECE], window.start
        lines, best = self._printed.starts_line, range(0)
        while (at := self._letters.find(seed, at, window.stop)) >= 0:
            end, last = at, min(at + len(letters) - done, window.stop)
            while end < last and not self._taken[end]:
                if self._letters[end] != letters[done + end - at]:
                    break
                end += 1
            is_last_line = lines[at] and lines[end] and done + end - at == len(letters)
            if end - at > len(best) and (end - at >= LEAST_PIECE or is_last_line):
                best = range(at, end)
            at += 1
        return best or None

    def _gaps(self, texts: Sequence[Text]) -> Iterator[tuple[list[Text], range]]:
        """The texts that wait between each two placed ones, and the print between those."""
        anchors = _in_print_order([text for text in texts if text.spans])
        waiting: list[Text] = []
        start = 0
        for text in texts:
            if text in anchors:
                if waiting:
                    yield waiting, range(start, text.spans[0].start)
                waiting, start = [], text.spans[-1].stop
            elif not text.spans:
                waiting.append(text)
        if waiting:
            yield waiting, range(start, len(self._all))


def _in_print_order(texts: Sequence[Text]) -> set[Text]:
    """The most texts that follow one another in print too: a longest increasing subsequence."""
    starts: list[int] = []
    ends: list[Text] = []
    before: dict[Text, Text | None] = {}
    for text in texts:
        length = bisect_left(starts, text.spans[0].start)
        before[text] = ends[length - 1] if length else None
        starts[length : length + 1], ends[length : length + 1] = [text.spans[0].start], [text]
    chain, last = set(), ends[-1] if ends else None
    while last:
        chain.add(last)
        last = before[last]
    return chain
