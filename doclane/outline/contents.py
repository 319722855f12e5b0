"""Match headings with the names that a table of contents or a bookmark gives them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from doclane.outline.entries import Entry
from doclane.outline.numbering import Scheme

MIN_LINES = 3
MAX_LINE = 80  # characters

_LED = re.compile(r"(?:\t|[.·…]{3}|……)\s*\d{1,4}$")
_NOT_ALNUM = re.compile(r"[\W_]+")
_PAGE = re.compile(r"(?<=[\s.·…_])(?:\d{1,4}|[ivxl]{1,6}|[IVX]{1,5})$")


def key_of(text: str) -> str:
    """What is left of a heading however it is spaced and punctuated."""
    return _NOT_ALNUM.sub("", text).casefold()


def levels_by_name(contents: Iterable[tuple[str, int]]) -> dict[str, int]:
    """`contents` has each printed line, with its page number, and its level."""
    return {key_of(line[:-8] + _PAGE.sub("", line[-8:])): level for line, level in contents}


def mark_listed(entries: Iterable[Entry], levels: Mapping[str, int]) -> None:
    for entry in entries if levels else ():
        entry.listed = levels.get(key_of(entry.text), 0)
        if not entry.listed and entry.number and (name := entry.text[entry.number.end :]):
            entry.listed = levels.get(key_of(name), 0)


def mark_repeats(entries: Iterable[Entry], title: str) -> None:
    key = key_of(title)
    for entry in entries:
        entry.repeats_title = key_of(entry.text) == key


def contents_among(places: Mapping[Entry, int]) -> list[Entry]:
    """The lines of a table of contents that was typed by hand, given each paragraph's place."""
    led = {place for entry, place in places.items() if _is_led(entry.text)}
    found = [e for e, place in places.items() if place in led and led & {place - 1, place + 1}]
    for run in _runs_that_come_again(places):
        schemes = [entry.number.scheme for entry in run if entry.number]
        if schemes and schemes[0] <= Scheme.HAN and schemes.count(schemes[0]) >= MIN_LINES:
            found += run
    return list(dict.fromkeys(found))


def _is_led(text: str) -> bool:
    return text[-1:].isdecimal() and bool(_LED.search(text[-12:]))


def _runs_that_come_again(places: Mapping[Entry, int]) -> Iterator[list[Entry]]:
    """Numbered lines that stand together. A chapter's name may be misspelt in one of its places."""
    keys = {e: key_of(e.text) for e in places if e.number and len(e.text) < MAX_LINE}
    last = {key: entry for entry, key in keys.items()}
    run: list[Entry] = []
    for entry, key in keys.items():
        comes_again = last[key] is not entry
        goes_on = run and places[entry] == places[run[-1]] + 1 and key != keys[run[0]]
        if goes_on and (comes_again or entry.is_division):
            run.append(entry)
        else:
            yield run
            run = [entry] * comes_again
    yield run
