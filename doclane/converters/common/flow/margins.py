"""What stands outside the body: footnotes, comments, headers and footers."""

from collections.abc import Sequence
from typing import TypeVar

from doclane.converters.common.flow.fitting import is_page_wording, joined
from doclane.document.elements import Comment, Element, Footnote, PageFooter, PageHeader

Aside = TypeVar("Aside", Comment, Footnote, PageFooter, PageHeader)


class Margins:
    """Collects notes, headers and footers, to be set around the body."""

    def __init__(self) -> None:
        self._notes: list[Element] = []
        self._note_count = 0
        self._running: dict[tuple[bool, str], list[Element]] = {}

    def add_note(self, blocks: Sequence[Element], label: str = "") -> str:
        """Returns the label by which the text refers to it."""
        self._note_count += 1
        note = _as(Footnote, blocks)
        note.metadata["label"] = label = label or str(self._note_count)
        self._notes += [note, *_pictures(blocks)]
        return label

    def add_running(self, blocks: Sequence[Element], is_header: bool) -> None:
        """A header or footer that several sections share is kept once."""
        running = _as(PageHeader, blocks) if is_header else _as(PageFooter, blocks)
        kept: list[Element] = [running] if running.text else []
        if running.text and is_page_wording(running.text):
            running.metadata["hidden"] = True
        self._running.setdefault((is_header, running.text), kept + _pictures(blocks))

    def around(self, body: list[Element]) -> list[Element]:
        headers = [e for (top, _), kept in self._running.items() if top for e in kept]
        footers = [e for (top, _), kept in self._running.items() if not top for e in kept]
        return [*headers, *body, *self._notes, *footers]


def comment_of(blocks: Sequence[Element], author: str) -> Comment:
    comment = _as(Comment, blocks)
    if author:
        comment.metadata["author"] = author
    return comment


def _as(kind: type[Aside], blocks: Sequence[Element]) -> Aside:
    text, marks = joined(blocks)
    element = kind(text=text)
    if marks:
        element.metadata["marks"] = marks
    return element


def _pictures(blocks: Sequence[Element]) -> list[Element]:
    return [block for block in blocks if block.type == "image"]
