"""Count list paragraphs as Word does, and give each its label."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.numerals import is_known, numeral
from doclane.converters.common.ooxml.markup import W, child, integer
from doclane.converters.common.ooxml.part import Conversion
from doclane.converters.docx.formats import ParagraphFormat, paragraph_format
from doclane.converters.docx.markup import VAL, is_on, value
from doclane.converters.docx.styles import DocxStyle, DocxStyles

LEVELS = 9
MAX_PATTERN = 255  # characters in a label's pattern
_PLACE = re.compile(r"%([1-9])")
_SPACED_BY_ITSELF = tuple("、）】．，：")


class Label(NamedTuple):
    """A list paragraph's number or bullet, with its level and indent."""

    text: str  # empty for a bullet
    gap: str  # between the label and the paragraph's text
    list_id: int  # the same for all that count together
    level: int
    indent: int | None


@dataclass(slots=True)
class _Level:
    """How one level of a list is numbered."""

    start: int = 0
    format: str = "decimal"
    pattern: str = ""
    has_gap: bool = True
    is_legal: bool = False  # shows all its numbers as digits
    restart_after: int = LEVELS  # it restarts after a paragraph of a level above this one
    style: str | None = None
    indent: int | None = None


@dataclass(slots=True)
class _DocxList:
    """A w:num. Those of one abstract definition carry on each other's count."""

    definition: int
    levels: dict[int, _Level]
    restarts: dict[int, int] = field(default_factory=dict)  # each is used once


class DocxNumbering:
    """Counts list paragraphs, and gives each its label."""

    def __init__(
        self, load: Callable[[], Node | None], styles: DocxStyles, conversion: Conversion
    ) -> None:
        self._load = load  # only if a paragraph is numbered; many files define lists and use none
        self._styles = styles
        self._conversion = conversion
        self._lists: dict[int, _DocxList] = {}
        self._levels: dict[int, dict[int, _Level]] = {}
        self._counts: dict[int, dict[int, int]] = {}

    @cached_property
    def _listed(self) -> list[Node]:
        return [] if (root := self._load()) is None else list(root)

    @cached_property
    def _definitions(self) -> dict[int, Node]:
        return self._by_id("abstractNum")

    @cached_property
    def _nodes(self) -> dict[int, Node]:
        return self._by_id("num")

    def _by_id(self, name: str) -> dict[int, Node]:
        return {integer(n.get(f"{W}{name}Id")): n for n in self._listed if n.tag == W + name}

    def next_label(self, format: ParagraphFormat, style: DocxStyle) -> Label | None:
        """Count a paragraph. None if it shows neither a number nor a bullet."""
        id = style.list_id if format.list_id is None else format.list_id
        if not id or id not in self._nodes:
            return None
        if id not in self._lists:
            self._lists[id] = self._read_list(self._nodes[id])
        numbered = self._lists[id]
        depth = _depth(numbered, format, style)
        level = numbered.levels.get(depth)
        if level is None:
            return None
        counts = self._count(numbered, depth)
        text = "" if level.format == "bullet" else self._text(numbered, level, counts)
        if not text and level.format != "bullet":
            return None
        gap = " " if level.has_gap and not text.endswith(_SPACED_BY_ITSELF) else ""
        # Numbering that is applied directly brings its indent along; a style's own comes first.
        indents = (style.indent, level.indent) if format.list_id is None else (level.indent,)
        indent = next((i for i in (format.indent, *indents) if i is not None), style.indent)
        return Label(
            text.strip(), " " if text[-1:] == " " else gap, numbered.definition, depth, indent
        )

    def _count(self, numbered: _DocxList, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(numbered.definition, {})
        for other, level in numbered.levels.items():
            if other < depth:
                # A level that was skipped counts as begun: after 1.1 with no 1 comes 2.
                if other not in counts:
                    counts[other] = numbered.restarts.pop(other, level.start)
            elif other == depth:
                following = counts[depth] + 1 if depth in counts else level.start
                counts[depth] = numbered.restarts.pop(depth, following)
            elif depth < level.restart_after:
                counts.pop(other, None)
        return counts

    def _text(self, numbered: _DocxList, level: _Level, counts: dict[int, int]) -> str:
        def number(place: re.Match[str]) -> str:
            depth = int(place[1]) - 1
            shown = numbered.levels.get(depth, level)
            format = shown.format
            if level.is_legal and format != "decimalZero":
                format = "decimal"
            if not is_known(format):
                message = f"List numbers in the format '{format}' are given as digits."
                self._conversion.warn("unknown_numbering", message)
            return numeral(counts.get(depth, shown.start), format)

        return _PLACE.sub(number, level.pattern).lstrip()

    def _read_list(self, node: Node) -> _DocxList:
        definition = integer(value(node, "abstractNumId"), -1)
        # A definition may only name a list style, whose own list has the levels.
        if link := value(self._definitions.get(definition), "numStyleLink"):
            owners = (i for i, d in self._definitions.items() if value(d, "styleLink") == link)
            linked = self._nodes.get(self._styles.get(link).list_id or 0)
            definition = next(owners, integer(value(linked, "abstractNumId"), definition))
        numbered = _DocxList(definition, dict(self._levels_of(definition)))
        for override in node.iterchildren(W + "lvlOverride"):
            depth = integer(override.get(W + "ilvl"))
            if not 0 <= depth < LEVELS:
                continue
            if (level := child(override, W + "lvl")) is not None:
                numbered.levels[depth] = _read_level(level)
            if (start := value(override, "startOverride")) is not None:
                numbered.restarts[depth] = integer(start)
        return numbered

    def _levels_of(self, definition: int) -> dict[int, _Level]:
        if definition not in self._levels:
            node = self._definitions.get(definition)
            levels = [] if node is None else list(node.iterchildren(W + "lvl"))[:LEVELS]
            self._levels[definition] = {integer(n.get(W + "ilvl")): _read_level(n) for n in levels}
        return self._levels[definition]


def _depth(numbered: _DocxList, format: ParagraphFormat, style: DocxStyle) -> int:
    if format.list_level is not None:
        return format.list_level
    # A level names the style that it numbers, and the style need not name the level.
    linked = (
        d for id in style.lineage for d, level in numbered.levels.items() if level.style == id
    )
    return next(linked, 0) if style.list_level is None else style.list_level


def _read_level(node: Node) -> _Level:
    # A custom format stands first in an mc:AlternateContent, before its fallback.
    formats = (
        found.get(W + "format", "") if found.get(VAL) == "custom" else found.get(VAL, "decimal")
        for found in node.iter(W + "numFmt")
    )
    return _Level(
        start=integer(value(node, "start")),
        format=next(formats, "decimal"),
        pattern=(value(node, "lvlText") or "")[:MAX_PATTERN],
        has_gap=value(node, "suff") != "nothing",
        is_legal=is_on(node, "isLgl"),
        restart_after=integer(value(node, "lvlRestart"), LEVELS),
        style=value(node, "pStyle"),
        indent=paragraph_format(child(node, W + "pPr")).indent,
    )
