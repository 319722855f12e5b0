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
_SOURCE = re.compile(r"[*†‡]|\W*(?:(?:资料|数据)?来源|(?:data )?sources?)\s*[:：]", re.IGNORECASE)
_FIGURE = re.compile(r"\W*\d[\d\W]*")
_OF_WHAT_IS_BELOW = re.compile(r"下表|如下|以下|\b(?:below|follow(?:s|ing))\b", re.IGNORECASE)
_CONTINUED = re.compile(r"[续續]上?表|[（(][续續][)）]|\(?\bcont(?:inued|'?d)\b", re.IGNORECASE)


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
    headings: list[Element] = []  # those that are open, innermost last
    last: Subject | None = None  # the table right before `waiting`
    for index, element in enumerate(shown):
        caption = [captions[element.id]] if element.id in captions else []
        if isinstance(element, Table):
            notes = _take_notes(waiting) if last else []
            lead_in = [*caption, *_take_lines_above(waiting)]
            yield from map(Subject, [*notes, *waiting])
            near = [*waiting[-1:], *_note_in(shown[index + 1 : index + 2]), *headings[-1:]]
            far = [*reversed(headings[:-1]), page_units.get(element.page)]
            labels = _labels(lead_in, near if _states_unit(element) else [*near, *far])
            if last and not waiting:
                labels = _with_inherited(labels, _handed_on(last, element, lead_in))
            last, waiting = Subject(element, lead_in, labels), []
            yield last
        elif caption:
            yield from map(Subject, waiting)
            yield Subject(element, caption, [Label(caption[0].text.strip(), caption[0])])
            last, waiting = None, []
        else:
            waiting.append(element)
            headings = _open_after(element, headings)
    yield from map(Subject, waiting)


def _open_after(element: Element, headings: list[Element]) -> list[Element]:
    if (level := heading_level(element)) is None:
        return headings
    return [*(h for h in headings if (heading_level(h) or 0) < level), element]


def _take_notes(waiting: list[Element]) -> list[Element]:
    """The notes and sources under one table say nothing of the next."""
    notes = []
    while waiting and _is_note_on_what_is_above(waiting[0]):
        notes.append(waiting.pop(0))
    return notes


def _is_note_on_what_is_above(element: Element) -> bool:
    is_note = _note_in([element]) or _SOURCE.match(element.text)
    is_text = heading_level(element) is None and element.type != "caption"
    return bool(is_note) and is_text and not _OF_WHAT_IS_BELOW.search(element.text)


def _states_unit(table: Table) -> bool:
    rows = table.metadata.get("rows", [])[: table.metadata.get("header_rows", 0)]
    return any(UNIT.search(cell) for row in rows for cell in row)


def _handed_on(last: Subject, table: Table, lead_in: Sequence[Element]) -> Sequence[Label]:
    """A table marked as continued takes all of the last one's labels.

    One with no title and figures for the same rows takes its unit: it may be of another year.
    """
    if _states_unit(table) or not isinstance(last.element, Table):
        return ()
    if lead_in:
        return last.labels if any(_CONTINUED.search(line.text) for line in lead_in) else ()
    before, names = _rows_of_figures(last.element), _rows_of_figures(table)
    is_alike = len(names) > 1 and 2 * len(names & before) > len(names)
    return [label for label in last.labels if is_alike and UNIT.search(label.text)]


def _rows_of_figures(table: Table) -> set[str]:
    """Their names."""
    rows = table.metadata.get("rows", [])[table.metadata.get("header_rows", 0) :]
    return {
        row[0]
        for row in rows
        if any(map(_FIGURE.fullmatch, row[1:])) and any(map(str.isalpha, row[0]))
    }


def _with_inherited(own: list[Label], earlier: Sequence[Label]) -> list[Label]:
    has_unit = any(UNIT.search(label.text) for label in own)
    said = {label.text for label in own}
    kept = [e for e in earlier if e.text not in said and not (has_unit and UNIT.search(e.text))]
    return [*kept[:MOST_LINES], *own]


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
