"""Build an element's text and marks from styled runs."""

from collections.abc import Iterable

from doclane.document.metadata import Mark, MarkStyle

BLANK = "____"  # for underlined white space: a gap to fill in


class RichText:
    """Neighbouring runs of one style become one mark, however the file happened to split them."""

    __slots__ = ("_last", "_length", "_marks", "_parts")

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._marks: list[Mark] = []
        self._last: dict[MarkStyle, Mark] = {}

    def add(self, text: str, styles: Iterable[MarkStyle] = (), link: str | None = None) -> None:
        if not text:
            return
        start = self._length
        self._parts.append(text)
        self._length += len(text)
        if not styles and not link:
            return
        if isinstance(styles, (set, frozenset)):
            styles = sorted(styles)  # a set's own order differs from process to process
        for style in styles:
            if not (link and style == "underline"):  # which is only how a link looks
                self._mark(style, start, None)
        if link:
            self._mark("link", start, link)

    def add_note(self, label: str) -> None:
        """Refer, at this point, to the footnote with this label."""
        self._marks.append(Mark(start=self._length, end=self._length, style="note", target=label))

    def finish(self) -> tuple[str, list[Mark]]:
        """The text without white space at its ends, and its marks."""
        whole = "".join(self._parts)
        if "underline" in self._last:
            whole = self._with_blanks(whole)
        text = whole.strip()
        if len(text) == len(whole) or not self._marks:
            return text, self._marks
        cut = len(whole) - len(whole.lstrip())
        for mark in self._marks:
            mark["start"] = min(max(mark["start"] - cut, 0), len(text))
            mark["end"] = min(max(mark["end"] - cut, 0), len(text))
        return text, [m for m in self._marks if m["end"] > m["start"] or m["style"] == "note"]

    def _with_blanks(self, whole: str) -> str:
        for line in [mark for mark in reversed(self._marks) if mark["style"] == "underline"]:
            start, end = line["start"], line["end"]
            gap = whole[start:end]
            if not gap.isspace():
                continue
            self._marks.remove(line)
            if gap.strip("\n") in ("", " "):  # a slip of the selection
                continue
            blank = BLANK + "\n" * gap.endswith("\n")
            whole = whole[:start] + blank + whole[end:]
            for mark in self._marks:
                mark["start"] = _moved(mark["start"], start, end, len(blank))
                mark["end"] = _moved(mark["end"], start, end, len(blank))
        self._marks = [m for m in self._marks if m["end"] > m["start"] or m["style"] == "note"]
        return whole

    def _mark(self, style: MarkStyle, start: int, target: str | None) -> None:
        last = self._last.get(style)
        if last is not None and last["end"] == start and last.get("target") == target:
            last["end"] = self._length
            return
        mark = Mark(start=start, end=self._length, style=style)
        if target:
            mark["target"] = target
        self._marks.append(mark)
        self._last[style] = mark


def _moved(place: int, start: int, end: int, length: int) -> int:
    """Where a place is, once the text from `start` to `end` has this other length."""
    return place if place <= start else max(place, end) - end + start + length
