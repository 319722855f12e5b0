"""List labels as Word shows them."""

import re
from typing import NamedTuple

from doclane.blame import Damage
from doclane.converters.common.flow.blocks import Role
from doclane.converters.common.numerals import FORMATS_BY_CODE, numeral
from doclane.converters.common.ole.binary import number
from doclane.converters.doc.binary import FibPart, WordFile

LEVELS = 9


class _Level(NamedTuple):
    """How one level of a list is numbered."""

    start: int
    format: str
    template: str  # characters 0 to 8 stand for the levels' numbers
    is_legal: bool  # all its numbers are written in digits
    restarts: bool


class _DocList(NamedTuple):
    """One list's levels, and how far each has counted."""

    levels: list[_Level]
    counters: dict[int, int]  # shared by all the lists of one definition
    restarts: dict[int, int]  # by level; each applies once


class Lists:
    """Counts list paragraphs, and gives each its label."""

    def __init__(self, word: WordFile) -> None:
        self._lists = _read_overrides(word.part(FibPart.LIST_OVERRIDES), _read_definitions(word))

    def next_item(self, list_number: int, depth: int) -> Role | None:
        if not (found := self._lists.get(list_number)):
            return None
        levels, counters, restarts = found
        depth = min(depth, len(levels) - 1)
        level = levels[depth]
        counters[depth] = restarts.pop(depth, counters.get(depth, level.start - 1) + 1)
        for other, its in enumerate(levels):
            if other < depth:
                counters.setdefault(other, its.start)
            elif other > depth and its.restarts:
                counters.pop(other, None)
        if level.format == "bullet":
            return Role("list_item", depth)

        def shown(place: re.Match[str]) -> str:
            index = min(ord(place[0]), len(levels) - 1)
            format = "decimal" if level.is_legal else levels[index].format
            return numeral(counters.get(index, levels[index].start), format)

        label = re.sub("[\0-\x08]", shown, level.template).strip()
        return Role("list_item", depth, label) if label else None


def _read_definitions(word: WordFile) -> dict[int, _DocList]:
    if not word.part(FibPart.LISTS):
        return {}
    start = word.offset_of(FibPart.LISTS) + 2
    offset = start + 28 * number(word.table, start - 2, 2)  # the levels follow all the lists
    if offset > len(word.table):
        raise Damage("its table of lists is cut short")
    definitions = {}
    for entry in range(start, offset, 28):
        levels = []
        for _ in range(1 if word.table[entry + 26] & 1 else LEVELS):
            level, offset = _read_level(word.table, offset)
            levels.append(level)
        definitions[number(word.table, entry)] = _DocList(levels, {}, {})
    return definitions


def _read_level(data: bytes, offset: int) -> tuple[_Level, int]:
    text = offset + 30 + number(data, offset + 24, 1) + number(data, offset + 25, 1)
    end = text + 2 * number(data, text - 2, 2)
    format, flags = (
        FORMATS_BY_CODE.get(number(data, offset + 4, 1), "decimal"),
        number(data, offset + 5, 1),
    )
    template = data[text:end].decode("utf-16-le", "replace")
    return _Level(number(data, offset, 2), format, template, bool(flags & 4), not flags & 8), end


def _read_overrides(data: bytes, definitions: dict[int, _DocList]) -> dict[int, _DocList]:
    count = min(number(data, 0), len(data) // 16)
    offset, lists = 4 + 16 * count, {}
    for index in range(count):
        definition = definitions.get(number(data, 4 + 16 * index))
        levels, restarts = dict(enumerate(definition.levels if definition else ())), {}
        offset += 4
        for _ in range(number(data, 16 + 16 * index, 1)):
            start, flags = number(data, offset, 2), number(data, offset + 4, 1)
            offset += 8
            if flags & 0x20:  # it has a format of its own
                levels[flags & 0xF], offset = _read_level(data, offset)
                start = levels[flags & 0xF].start
            if flags & 0x10:
                restarts[flags & 0xF] = start
        if definition:
            lists[index + 1] = _DocList(list(levels.values()), definition.counters, restarts)
    return lists
