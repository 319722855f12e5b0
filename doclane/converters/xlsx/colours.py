"""Find the cells whose font has the colour of their fill, or is white on none."""

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import Area, Place, parse_area
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.theme import Theme
from doclane.converters.common.unseen import BLACK, UNKNOWN, WHITE, Colour, hex_colour, is_lost_in

MAX_RULES = 200  # areas of conditional formats; with more, no cell is surely unseen

_THEME_NAMES = dict(
    zip("0123456789", ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in "123456")), strict=True)
)
_PALETTE = {"0": BLACK, "1": WHITE, "8": BLACK, "9": WHITE}


class Colours:
    """Compares the colours of a workbook's fonts and fills."""

    def __init__(self, styles: Node | None, theme: Theme) -> None:
        own = [] if styles is None else styles.findall("{*}colors/{*}indexedColors/*")
        listed = {
            str(index): hex_colour(node.get("rgb", "")[-6:]) for index, node in enumerate(own)
        }
        self._palette, self._theme = listed or _PALETTE, theme

    def hide(self, font: Node | None, fill: Node | None) -> bool:
        ink = None if font is None else font.find("{*}color")
        pattern = None if fill is None else next(iter(fill), None)
        kind = "none" if pattern is None else pattern.get("patternType", "none")
        if ink is None or (pattern is not None and not str(pattern.tag).endswith("patternFill")):
            return False
        if pattern is None or kind == "none":
            return ink.get("theme") != "1" and is_lost_in(self._of(ink), WHITE)
        if kind != "solid" or (ground := pattern.find("{*}fgColor")) is None:
            return False
        if ink.get("theme") and dict(ink.attrib) == dict(ground.attrib):
            return True
        return is_lost_in(self._of(ink), self._of(ground))

    def ground(self, fill: Node | None) -> Colour:
        if (pattern := None if fill is None else next(iter(fill), None)) is None:
            return WHITE
        kind, colour = pattern.get("patternType", "none"), pattern.find("{*}fgColor")
        if kind == "none" and str(pattern.tag).endswith("patternFill"):
            return WHITE
        return self._of(colour) if kind == "solid" and colour is not None else UNKNOWN

    def _of(self, colour: Node) -> Colour:
        if colour.get("tint", "0") not in ("0", "0.0"):
            return UNKNOWN
        if index := colour.get("theme"):
            return self._theme.colour(_THEME_NAMES.get(index, ""))
        if index := colour.get("indexed"):
            return self._palette.get(index, UNKNOWN)
        return hex_colour(colour.get("rgb", "")[-6:])


def ruled_areas(frame: Node) -> list[Area | None]:
    """Those of conditional formats. None stands for one that cannot be read."""
    rules = frame.iter("{*}conditionalFormatting")
    references = " ".join(rule.get("sqref") or rule.findtext("{*}sqref", "") for rule in rules)
    return [parse_area(reference) for reference in references.split()]


def surely_unseen(places: list[Place], sheet: Part) -> list[Place]:
    """Conditional formats, the styles of tables and a background picture colour cells too."""
    if not places or any(map(sheet.id_of, ("table", "pivotTable", "image"))):
        return []
    areas = ruled_areas(sheet.root)
    if len(areas) > MAX_RULES or None in areas:
        return []
    return [
        (y, x)
        for y, x in places
        if not any(a and a.top <= y <= a.bottom and a.left <= x <= a.right for a in areas)
    ]
