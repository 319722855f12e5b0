"""Tell the text of an RTF file that has the colour of its ground."""

import re
from functools import cached_property

from doclane.converters.common.unseen import MAX_UNSEEN_SIZE, UNKNOWN, WHITE, Colour, is_lost_in
from doclane.converters.rtf.state import State

_TABLE = re.compile(rb"\\colortbl([^}]*)")
_PART = re.compile(rb"\\(red|green|blue)(\d{1,3})")
_BITS = {b"red": 16, b"green": 8, b"blue": 0}
# A shape, which is also how a page gets its colour, an older drawing, or a frame.
_FLOATING = re.compile(rb"\\(?:shpinst|do|absw|pos[xy]|posneg[xy])(?![a-z])")
_SHADED_STYLE = re.compile(rb"\{\\s(\d{1,9})[^{};]*\\(?:ch)?cbpat[1-9]")


class Colours:
    """A file's table of colours, read when its first coloured text is met."""

    def __init__(self, data: bytes) -> None:
        self._data = data

    def ink_of(self, state: State) -> Colour:
        return self._table.get(state.ink, UNKNOWN) if state.ink else UNKNOWN

    def hide(self, state: State) -> bool:
        if 0 < state.half_points <= 2 * MAX_UNSEEN_SIZE:
            return True
        if not state.ink or state.effects:
            return False
        ink = self.ink_of(state)
        if own := state.highlight or state.shading:
            return not state.pattern and is_lost_in(ink, self._table.get(own, UNKNOWN))
        if state.pattern or state.paragraph_pattern:
            return False
        if state.paragraph_shading:
            ground = self._table.get(state.paragraph_shading, UNKNOWN)
        else:  # cells have fills of their own
            ground = UNKNOWN if state.depth else WHITE
        return (
            is_lost_in(ink, ground) and not self._has_floating and state.style not in self._shaded
        )

    @cached_property
    def _table(self) -> dict[int, Colour]:
        found = _TABLE.search(self._data)
        entries = map(_PART.findall, found[1].split(b";") if found else ())
        return {
            index: sum(int(level) << _BITS[name] for name, level in parts)
            for index, parts in enumerate(entries)
            if parts
        }

    @cached_property
    def _has_floating(self) -> bool:
        """Or cells whose paragraphs do not say that they are in one."""
        has_loose_cells = b"\\cellx" in self._data and b"\\intbl" not in self._data
        return has_loose_cells or _FLOATING.search(self._data) is not None

    @cached_property
    def _shaded(self) -> set[int]:
        """Not every writer repeats a style's shading in its paragraphs."""
        return set(map(int, _SHADED_STYLE.findall(self._data)))
