"""Find what a table or a figure cannot be read without: its caption, its title and its unit."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.document.elements import Element, Image, Table
from doclane.document.outline import heading_level
from doclane.document.units import LONGEST_UNIT_LINE, UNIT, is_unit_line
from doclane.operations.chunk.sentences import sentence_starts

MOST_LINES = 4  # above a table, that belong to it
LONGEST_LINE = 80  # characters

_TICK_BOX = re.compile("[□☐☑☒■√]")
_NOTE = re.compile(r"\W*(?:注|说明|备注|notes?\b)", re.IGNORECASE)


class Label(NamedTuple):
    """A line that each part of a table or a figure repeats."""

    text: str
    element: Element


class Subject(NamedTuple):
    """An element, with the elements that are set before it and the labels that it needs."""

    element: Element
    lead_in: Sequence[Element] = ()
    labels: Sequence[Label] = ()


def subjects_of(elements: Sequence[Element]) -> Iterator[Subject]:
    """Every element that is not hidden comes once: as a subject, or in the lead-in of one."""
    shown = [element for element in elements if not element.metadata.get("hidden")]
    captions = _bound_captions(shown)
    taken = {id(caption) for caption in captions.values()}
    shown = [element for element in shown if id(element) not in taken]
    page_units: dict[int | None, Element] = {
        element.page: element
        for element in elements
        if element.type == "page_header" and element.page and is_unit_line(element.text)
    }
    waiting: list[Element] = []  # what stands between the last table and here
    heading = None
    for index, element in enumerate(shown):
        caption = [captions[element.id]] if element.id in captions else []
        if isinstance(element, Table):
            lines = _take_lines_above(waiting)
            yield from map(Subject, waiting)
            around = [*waiting[-1:], *_note_in(shown[index + 1 : index + 2]), heading]
            lead_in = [*caption, *lines]
            yield Subject(
                element, lead_in, _labels(lead_in, [*around, page_units.get(element.page)])
            )
            waiting = []
        elif caption:
            yield from map(Subject, waiting)
            yield Subject(element, caption, [Label(caption[0].text.strip(), caption[0])])
            waiting = []
        else:
            waiting.append(element)
            heading = heading if heading_level(element) is None else element
    yield from map(Subject, waiting)


def _bound_captions(elements: Sequence[Element]) -> dict[str, Element]:
    captions = {e.id: e for e in elements if e.type == "caption" and e.text.strip()}
    return {
        element.id: captions.pop(element.metadata["caption"])
        for element in elements
        if isinstance(element, Table | Image) and element.metadata.get("caption") in captions
    }


def _take_lines_above(waiting: list[Element]) -> list[Element]:
    lines: list[Element] = []
    while waiting and len(lines) < MOST_LINES and _leads_in(waiting[-1]):
        lines.insert(0, waiting.pop())
        if lines[0].type == "list_item":  # a numbered title; what is above it is another item's
            break
    return lines


def _leads_in(element: Element) -> bool:
    text = element.text.strip()
    if not text or element.type not in ("paragraph", "caption", "list_item", "page_header"):
        return False
    if element.type == "caption" or is_unit_line(text):
        return True
    is_sentence = text.endswith((".", "。", ";", "；", "!", "！", "?", "？"))
    return len(text) <= LONGEST_LINE and not is_sentence and not _NOTE.match(text)


def _note_in(below: Sequence[Element]) -> list[Element]:
    return [e for e in below if e.type == "footnote" or _NOTE.match(e.text)]


def _labels(lead_in: Sequence[Element], around: Sequence[Element | None]) -> list[Label]:
    """If no line above the table gives its unit, the nearest text around it that does."""
    labels = [
        Label(" ".join(element.text.split()), element)
        for element in lead_in
        if UNIT.search(element.text) or not _TICK_BOX.search(element.text)
    ]
    if any(UNIT.search(label.text) for label in labels):
        return labels
    for element in filter(None, around):
        if unit := _unit_in(" ".join(element.text.split())):
            return [*labels, Label(unit, element)]
    return labels


def _unit_in(text: str) -> str:
    """A paragraph speaks of the table below it in its last sentence."""
    text = text[max(sentence_starts(text, 0, len(text)), default=0) :]
    if not (found := UNIT.search(text)):
        return ""
    start = max(min(found.start(), len(text) - LONGEST_UNIT_LINE), 0)
    return "…" * bool(start) + text[start : start + LONGEST_UNIT_LINE]
