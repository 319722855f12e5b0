"""Find the headings of flowing text, whose author may have used styles, or not, or badly."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from doclane.document.elements import Element, Heading, ListItem
from doclane.outline.contents import contents_among, levels_by_name, mark_listed, mark_repeats
from doclane.outline.entries import Entry, Look, sequences_of
from doclane.outline.levels import APART, MAX_DEPTH, levels_of
from doclane.outline.numbering import Number, Scheme, has_number, number_of
from doclane.outline.retyping import as_heading, as_paragraph, close_list, is_all, with_label
from doclane.outline.siblings import is_sentence, verdict_of

MAX_NAME = 120  # bytes: 40 Chinese characters, or a long line of letters
MAX_PLAIN_NAME = 60  # of one that has neither a telling number nor a type of its own
LARGER = 1.12  # times the body's size
BODY_SAMPLES = 12
TITLE_REACH = 8  # paragraphs from the start
MAX_LINES = 3  # paragraphs that one heading is typed in
MIN_STYLED = 3  # headings that show that the author knows styles

_NOT_A_NAME = re.compile(
    r"[:：]\s*\S|[,，;；、]$|\t\S.*\t|_{3}|@|https?:|^[^\w《【]|[\d年月]\s*[年月日]$|[一-十〇]\s*[月日]$"
    r"|^(?i:figure|fig\.|table|[附续]?[图表])\s*[A-Z]?[\d一-十]|\b(?:19|20)\d\d$"
)
_FIELD = re.compile(r"[:：]\s*\S.{5}|[:：]\s*\d")
_WORDING = re.compile(r"[^\W\d_].*?[^\W\d_]")


class Setting(NamedTuple):
    """What a file says of a paragraph's type, beyond its marks."""

    size: float = 0  # 0 if it is not known
    centred: bool = False
    set_apart: bool = False  # by its colour, font or underlining, which count as bold


class Settings:
    """The settings of a document's paragraphs, as its reader notes them."""

    def __init__(self) -> None:
        self._by_id: dict[int, tuple[Element, Setting]] = {}  # keeps each element, and so its id

    def add(self, element: Element, setting: Setting) -> None:
        self._by_id[id(element)] = element, setting

    def of(self, element: Element) -> Setting:
        return self._by_id.get(id(element), (element, Setting()))[1]


def find_headings(
    elements: list[Element], setting_of: Callable[[Element], Setting] = lambda _: Setting()
) -> list[Element]:
    """The same text with its outline. `setting_of` is asked about few paragraphs."""
    flow = _Flow(_with_styles_mended(elements), setting_of)
    flow.choose()
    return flow.finish()


def _with_styles_mended(elements: list[Element]) -> list[Element]:
    """Authors give heading styles to prose, and the title's style to chapters."""
    elements = [
        as_paragraph(e) if e.type in ("heading", "title") and is_sentence(e.text) else e
        for e in elements
    ]
    titles = [place for place, element in enumerate(elements) if element.type == "title"]
    if any(number_of(elements[place].text) for place in titles[1:]):
        for place in titles:
            if place >= TITLE_REACH or number_of(elements[place].text):
                elements[place] = as_heading([elements[place]], 1)
    return elements


def _text_of(element: Element) -> str:
    """With its number. Empty for what can never be a heading."""
    metadata = element.metadata
    if element.type == "paragraph":
        return "" if metadata.get("role") or "quote" in metadata else element.text
    return with_label(element) if element.type == "heading" or _has_label(element) else ""


def _has_label(element: Element) -> bool:
    return isinstance(element, ListItem) and "label" in element.metadata


def _is_name(text: str) -> bool:
    is_short = len(text) <= MAX_NAME and len(text.encode()) <= MAX_NAME
    return is_short and "\n" not in text and not is_sentence(text) and bool(_WORDING.search(text))


class _Flow:
    """The elements of one document, with an entry for each that is short, numbered or styled."""

    def __init__(self, elements: list[Element], setting_of: Callable[[Element], Setting]) -> None:
        self._elements = elements
        self._setting_of = setting_of
        self._body = self._body_look()
        self._places: dict[Entry, int] = {}
        self._names: set[Entry] = set()  # those that could be headings
        for place, element in enumerate(elements):
            if text := _text_of(element):
                self._add(place, element, text)
        self._set_contents_aside()
        self._at = {place: entry for entry, place in self._places.items()}
        self._headings = {entry for entry in self._places if entry.stated}
        self._uses_styles = len(self._headings) >= MIN_STYLED
        self._styled_looks = {entry.look for entry in self._headings if self._is_larger(entry)}
        self._title = self._find_title()

    def _add(self, place: int, element: Element, text: str) -> None:
        stated = element.metadata.get("level", 1) if isinstance(element, Heading) else 0
        if stated or _is_name(text):
            entry = Entry(text, self._look(element), stated)
            self._names.add(entry)
        elif has_number(text):
            entry = Entry(text, self._body)
        else:
            return
        self._places[entry] = place

    def _look(self, element: Element) -> Look:
        size, centred, set_apart = self._setting_of(element)
        capitals = element.text.isupper() and element.text.isascii()
        bold = set_apart or element.type == "heading"
        if "marks" not in element.metadata:
            return Look(size, bold, False, capitals, centred)
        bold = bold or is_all(element, "bold")
        return Look(size, bold, is_all(element, "italic"), capitals, centred)

    def _body_look(self) -> Look:
        texts = [e for e in self._elements if e.type in ("paragraph", "list_item")]
        prose = [e for e in texts if len(e.text) > MAX_PLAIN_NAME] or texts
        looks: Counter[Look] = Counter()
        for element in prose[:: len(prose) // BODY_SAMPLES + 1]:
            looks[Look(self._setting_of(element).size, is_all(element, "bold"))] += len(
                element.text
            )
        return max(looks, key=looks.__getitem__, default=Look())

    def _set_contents_aside(self) -> None:
        lines = [e.text for e in self._elements if e.metadata.get("role") == "toc"]
        for entry in contents_among(self._places):
            place = self._places.pop(entry)
            self._names.discard(entry)
            lines.append(entry.text)
            if entry.stated:
                self._elements[place] = as_paragraph(self._elements[place])
            self._elements[place].metadata["role"] = "toc"
        mark_listed(self._names, levels_by_name((line, 1) for line in lines))

    def _find_title(self) -> Entry | None:
        """The first line in the largest type, if it comes before the text."""
        opening: list[Entry] = []
        for place, element in enumerate(self._elements[:TITLE_REACH]):
            if element.type == "title":
                return None
            if element.type == "heading" or len(element.text) > MAX_NAME:
                break
            if (entry := self._at.get(place)) and entry in self._names and not entry.number:
                opening.append(entry)
        first = max(opening, key=lambda entry: entry.look.size, default=None)
        if not first or APART.fullmatch(first.text):
            return None
        stands_out = self._is_larger(first) or (first.look.centred and first.look.bold)
        return first if stands_out and not self._has_rival(first) else None

    def _has_rival(self, title: Entry) -> bool:
        """Whether it is only the first of several headings in its type."""
        end = self._end_of(title)
        later = (entry for entry in self._names if self._places[entry] > end)
        alike = sum(entry.look == title.look and entry.text != title.text for entry in later)
        return alike > (MAX_LINES if title.look.centred else 0)

    def _end_of(self, entry: Entry) -> int:
        """The place of its last line. Long centred headings are broken into paragraphs."""
        first = last = self._places[entry]
        while not entry.stated and not entry.number and last - first + 1 < MAX_LINES:
            below = self._at.get(last + 1)
            if not (below and entry.look.centred and self._is_larger(entry)) or below.stated:
                break
            if below.number or below.look != entry.look or APART.fullmatch(below.text):
                break
            last += 1
        return last

    def _next(self, entry: Entry) -> Entry | None:
        return self._at.get(self._places[entry] + 1)

    def _is_larger(self, entry: Entry) -> bool:
        return entry.look.size > LARGER * self._body.size > 0

    def _stands_out(self, entry: Entry) -> bool:
        return self._is_larger(entry) or (entry.look.bold and not self._body.bold)

    def choose(self) -> None:
        if self._title:  # what stands over it is a letterhead or a file number
            end = self._end_of(self._title)
            self._names = {entry for entry in self._names if self._places[entry] > end}
        for sequence in sequences_of(self._places):
            self._choose_in(sequence)
        for entry in reversed(self._places):  # so that it is known what each stands over
            if entry in self._names and not entry.number and self._is_unnumbered_heading(entry):
                self._headings.add(entry)

    def _choose_in(self, sequence: list[Entry]) -> None:
        if not (able := self._names.intersection(sequence)):
            return
        alone = able - self._listed_in_a_row(sequence)
        found = {entry for entry in able if entry.stated or (entry.listed and entry in alone)}
        if not found and self._is_nested_list(sequence):
            return
        found |= {entry for entry in alone if self._is_numbered_heading(entry, len(sequence))}
        verdict = verdict_of(sequence, found, able)
        if verdict == "text":
            found = {entry for entry in found if self._stands_out(entry) or entry.is_division}
        self._headings |= able if verdict == "headings" else found

    def _listed_in_a_row(self, sequence: list[Entry]) -> set[Entry]:
        """Those that the next follows at once; and the last, if it follows at once."""
        found = {entry for entry, after in pairwise(sequence) if self._next(entry) is after}
        return found | {sequence[-1]} if found.intersection(sequence[-2:]) else found

    def _is_nested_list(self, sequence: list[Entry]) -> bool:
        """Whether it has plain numbers, plain type, and nothing but short lines under it."""
        if (number := sequence[0].number) and number.scheme <= Scheme.BRACKETED_HAN:
            return False
        return not any(self._stands_out(entry) or self._heads_text(entry) for entry in sequence)

    def _heads_text(self, entry: Entry) -> bool:
        place = self._places[entry] + 1
        for _ in range(MAX_DEPTH):
            if not (below := self._at.get(place)) or below not in self._names:
                return place < len(self._elements)
            if not (below.number and below.number.is_first):
                break
            place += 1
        return False

    def _is_numbered_heading(self, entry: Entry, siblings: int) -> bool:
        number, place = entry.number, self._places[entry]
        if not number or place + 1 == len(self._elements):
            return False
        if number.scheme == Scheme.APPENDIX and place < MAX_LINES:
            return False  # it names the whole file
        if siblings == 1 and not number.is_first and (self._uses_styles or not number.is_division):
            return not self._uses_styles and self._stands_out(entry)
        return number.is_division or self._stands_out(entry) or self._number_tells(entry, number)

    def _number_tells(self, entry: Entry, number: Number) -> bool:
        """For a line in the type of the text."""
        if _FIELD.search(entry.text, number.end):
            return False
        if number.scheme == Scheme.HAN:
            return True
        if "，" in entry.text or (
            entry.text[-1] in "。." and number.scheme != Scheme.BRACKETED_HAN
        ):
            return False
        below = self._next(entry)
        if below and below.number and below.number.path[:-1] == number.path:
            return True
        is_short = len(entry.text.encode()) <= MAX_PLAIN_NAME and entry.text[-1] not in "：:"
        is_telling = number.scheme in (Scheme.ARTICLE, Scheme.DECIMAL)
        return number.scheme == Scheme.BRACKETED_HAN or (is_short and is_telling)

    def _is_unnumbered_heading(self, entry: Entry) -> bool:
        if entry.listed and self._stands_out(entry):
            return True
        last = self._end_of(entry)
        if self._uses_styles and not self._imitates_a_style(entry):
            return False
        if not self._stands_out(entry) or last + 1 == len(self._elements):
            return False
        if _NOT_A_NAME.search(entry.text) or entry.text[0].islower() or entry.text[-1] in "。.":
            return False
        below = self._at.get(last + 1)
        if below and below in self._headings:
            is_on_cover = self._title and last < TITLE_REACH
            return entry.look[:2] >= below.look[:2] and not is_on_cover
        return not (below and below in self._names and self._stands_out(below))

    def _imitates_a_style(self, entry: Entry) -> bool:
        """Authors set a preface's heading by hand, to keep it out of the numbering."""
        is_like_one = entry.look in self._styled_looks or APART.fullmatch(entry.text)
        return bool(is_like_one) and entry.look.bold and self._is_larger(entry)

    def _name_under(self, label: Entry) -> Entry | None:
        """The rest of a heading whose first paragraph says no more than "第一章" does."""
        below = self._next(label)
        if label.stated or not label.number or label.number.end < len(label.text) or not below:
            return None
        is_name = below in self._headings or (below.look == label.look and label.look.centred)
        return below if is_name and not (below.number or below.stated) else None

    def finish(self) -> list[Element]:
        ends: dict[Entry, int] = {}
        last = -1
        for entry, place in self._places.items():
            if place > last and (entry in self._headings or entry is self._title):
                name = self._name_under(entry) or entry
                ends[entry] = last = self._end_of(name)
                entry.look = name.look
                entry.is_bare = self._at.get(last + 1) in self._headings
        headings = [entry for entry in ends if entry is not self._title]
        if self._title:
            mark_repeats(headings, self._title.text)
        levels = dict(zip(headings, levels_of(headings), strict=True))
        elements, joined = self._elements, set[int]()
        for entry, last in ends.items():
            place = self._places[entry]
            if isinstance(styled := elements[place], Heading):
                styled.metadata["level"] = max(levels[entry], entry.stated * (not entry.number))
                continue
            close_list(elements, place)
            elements[place] = as_heading(elements[place : last + 1], levels.get(entry, 0))
            joined.update(range(place + 1, last + 1))
        return [element for place, element in enumerate(elements) if place not in joined]
