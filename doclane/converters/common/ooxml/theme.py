"""The colours of a theme."""

from functools import cached_property

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import A, child
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.unseen import UNKNOWN, Colour, hex_colour


class Theme:
    """That of a workbook or a slide master. It is read when first asked about."""

    def __init__(self, owner: Part | None) -> None:
        self._owner = owner

    def colour(self, name: str) -> Colour:
        """By a name such as "lt1" or "accent2"."""
        return self._colours.get(name, UNKNOWN)

    def has_plain_background(self) -> bool:
        fill = child(self._elements, A + "fmtScheme", A + "bgFillStyleLst", "*")
        return fill is not None and [local_name(n) for n in fill.iter()][::2] == ["solidFill"]

    @cached_property
    def _elements(self) -> Node | None:
        if (owner := self._owner) is None:
            return None
        name = owner.target(owner.id_of("theme")) or ""
        part = owner.related("theme") if name in owner.conversion.package else None
        return child(part.root, A + "themeElements") if part else None

    @cached_property
    def _colours(self) -> dict[str, Colour]:
        scheme = child(self._elements, A + "clrScheme")
        return {
            local_name(entry): hex_colour(stated.get("lastClr") or stated.get("val"))
            for entry in (() if scheme is None else scheme)
            for stated in entry
        }
