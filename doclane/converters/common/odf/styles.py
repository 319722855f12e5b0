"""ODF's styles and list numbering."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.flow.blocks import PARAGRAPH, Role
from doclane.converters.common.flow.numbers import format_number
from doclane.converters.common.flow.set_apart import Face
from doclane.converters.common.limits import MAX_NESTING
from doclane.converters.common.odf.names import FO, OFFICE, STYLE, TEXT, count, points
from doclane.converters.common.symbols import SYMBOL_FONTS
from doclane.converters.common.unseen import hex_colour
from doclane.document.metadata import MarkStyle

_MARKS: dict[MarkStyle, tuple[str, str]] = {
    "bold": (FO + "font-weight", "bold|[6-9]00"),
    "italic": (FO + "font-style", "italic|oblique"),
    "underline": (STYLE + "text-underline-style", "(?!none)"),
    "strike": (STYLE + "text-line-through-style", "(?!none)"),
    "sup": (STYLE + "text-position", "super|[1-9]"),
    "sub": (STYLE + "text-position", "sub|-[1-9]"),
}
_PROPERTIES = tuple(
    f"{STYLE}{kind}-properties" for kind in ("text", "paragraph", "table-row", "table-column")
)
_ROLES = {
    "title": Role("title"),
    "caption": Role("caption"),
    **dict.fromkeys(("quotations", "quote", "intense_20_quote"), Role("quote")),
    "preformatted_20_text": Role("code"),
    **{f"heading_20_{level}": Role("heading", level) for level in range(1, 11)},
}


class OdfStyle(NamedTuple):
    """What an ODF style means for the text, with what it inherits."""

    marks_on: frozenset[MarkStyle]
    marks_off: frozenset[MarkStyle]
    hidden: bool
    role: Role
    list_style: str | None
    font: str
    size: float  # in points; 0 if it is not stated
    centred: bool
    extent: float  # a row's height or a column's width, in points
    face: Face  # as far as it is stated


class OdfStyles:
    """Looks up an ODF file's text and list styles by name."""

    def __init__(self, containers: Iterable[Node | None]) -> None:
        self._nodes: dict[tuple[str, str], Node] = {}
        self._resolved: dict[tuple[str, str], OdfStyle] = {}
        self._lists: dict[str, Node] = {}
        self.outline: Node | None = None
        for node in (node for parent in containers if parent is not None for node in parent):
            if node.tag == STYLE + "style":
                self._nodes[node.get(STYLE + "family", ""), node.get(STYLE + "name", "")] = node
            elif node.tag == TEXT + "list-style":
                self._lists[node.get(STYLE + "name", "")] = node
            elif node.tag == TEXT + "outline-style":
                self.outline = node

    def list_style(self, name: str | None) -> Node | None:
        return self._lists.get(name or "")

    def get(self, family: str, name: str) -> OdfStyle:
        if (family, name) not in self._resolved:
            self._resolved[family, name] = self._resolve(family, name)
        return self._resolved[family, name]

    def lineage(self, family: str, name: str) -> list[Node]:
        """A style, then those that it inherits from."""
        found: list[Node] = []
        while len(found) < MAX_NESTING and (node := self._nodes.get((family, name))) is not None:
            found.append(node)
            name = node.get(STYLE + "parent-style-name", "")
        return found

    def _resolve(self, family: str, name: str) -> OdfStyle:
        values: dict[str, str] = {}
        role = None
        for _ in range(MAX_NESTING):  # styles can inherit in a circle
            role = role or _ROLES.get(name.lower())
            if (node := self._nodes.get((family, name))) is None:
                break
            for holder in (node, *node.iterchildren(*_PROPERTIES)):
                values = _stated(holder) | values
            name = node.get(STYLE + "parent-style-name", "")
        stated = {mark: (values[key], on) for mark, (key, on) in _MARKS.items() if key in values}
        marks_on = frozenset(mark for mark, (value, on) in stated.items() if re.match(on, value))
        return OdfStyle(
            marks_on,
            frozenset(stated) - marks_on,
            values.get(TEXT + "display") == "none",
            role or PARAGRAPH,
            values.get(STYLE + "list-style-name"),
            _font(values),
            points(values.get(FO + "font-size")) or 0,
            values.get(FO + "text-align") == "center",
            points(values.get(STYLE + "row-height") or values.get(STYLE + "column-width")) or 0,
            Face(
                _font(values).rstrip("0123456789"),
                values.get(STYLE + "font-name-asian", "").rstrip("0123456789"),
                hex_colour(values.get(FO + "color", "").lstrip("#")),
            ),
        )


def _stated(holder: Node) -> dict[str, str]:
    values = dict(holder.items())
    if name := values.get(STYLE + "font-name"):  # so that it overrides an inherited family
        values.setdefault(FO + "font-family", name)
    # Calc gives the line through a part of a cell only its type.
    if line := values.get(STYLE + "text-line-through-type"):
        values.setdefault(STYLE + "text-line-through-style", line)
    return values


def _font(values: dict[str, str]) -> str:
    """A font that is declared twice gets a digit after its name."""
    name = values.get(FO + "font-family", "").strip("'")
    return name if name in SYMBOL_FONTS or name[:-1] not in SYMBOL_FONTS else name[:-1]


@dataclass(slots=True)
class OdfNumbering:
    """The counters of one list, by level from 1."""

    counters: dict[int, int] = field(default_factory=dict)

    def next_label(self, style: Node | None, level: int, restart: int | None = None) -> str:
        """Empty for a bullet."""
        levels = {} if style is None else {count(node, TEXT + "level"): node for node in style}
        self.counters = {at: value for at, value in self.counters.items() if at <= level}
        own = levels.get(level)
        if restart is None and level in self.counters:
            restart = self.counters[level] + 1
        for at in range(1, min(level, MAX_NESTING) + 1):  # a skipped level counts as begun
            start = count(levels[at], TEXT + "start-value") if at in levels else 1
            self.counters.setdefault(at, start)
        if restart is not None:
            self.counters[level] = restart
        if own is None or "bullet" in local_name(own) or not own.get(STYLE + "num-format"):
            return ""
        shown = range(max(level - count(own, TEXT + "display-levels"), 0) + 1, level + 1)
        numbers = (
            format_number(self.counters.get(at, 1), first.partition(",")[0])
            for at in shown
            if at in levels and (first := levels[at].get(STYLE + "num-format"))
        )
        prefix, suffix = own.get(STYLE + "num-prefix", ""), own.get(STYLE + "num-suffix", "")
        return (prefix + ".".join(numbers) + suffix).strip()


def is_unmarked(style: Node | None, level: int) -> bool:
    """Whether the level shows neither a bullet nor a number."""
    path = f"{TEXT}list-level-style-number[@{TEXT}level='{level}'][@{STYLE}num-format='']"
    return style is not None and style.find(path) is not None


def styles_of(part: Node, shared: Node) -> OdfStyles:
    """Each part has automatic styles of its own, and their names clash."""
    return OdfStyles([shared.find(OFFICE + "styles"), part.find(OFFICE + "automatic-styles")])
