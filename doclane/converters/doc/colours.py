"""The colours of a doc file's text, and of its shading."""

from doclane.converters.common.ole.binary import number
from doclane.converters.common.unseen import BLACK, UNKNOWN, WHITE, Colour

Sprms = dict[int, bytes]

CHARACTER_SHADING, _PARAGRAPH_SHADING = (0xCA71, 0x4866), (0xC64D, 0x442D)  # as now, and as in 97
_COLOUR, _NUMBERED_COLOUR, _HIGHLIGHT = 0x6870, 0x2A42, 0x2A0C
_EFFECTS = (0x0838, 0x0839, 0x0854, 0x0858)  # outline, shadow, engraving and relief
_FRAME_PLACE = (0x8418, 0x8419, 0x841A)  # across, down and width
_NUMBERED = {1: BLACK, 6: 0xFF0000, 7: 0xFFFF00, 8: WHITE}
_AUTOMATIC, _NO_PATTERN = 0xFF, 0xFFFF


def ink_of(styled: Sprms, own: Sprms) -> Colour:
    if any(any((styled | own).get(effect, b"")) for effect in _EFFECTS):
        return UNKNOWN
    for sprms in (own, styled):
        if _COLOUR in sprms:
            return _rgb(sprms[_COLOUR])
        if _NUMBERED_COLOUR in sprms:
            return _NUMBERED.get(number(sprms[_NUMBERED_COLOUR], 0, 1), UNKNOWN)
    return UNKNOWN


def ground_of(sprms: Sprms, codes: tuple[int, int]) -> Colour | None:
    """None if what is under it shows."""
    if highlight := number(sprms.get(_HIGHLIGHT, b""), 0, 1):
        return _NUMBERED.get(highlight, UNKNOWN)
    if shading := sprms.get(codes[0]):
        pattern, fill = number(shading, 8, 2), _rgb(shading[4:8])
        if pattern == _NO_PATTERN or (not pattern and fill == UNKNOWN):
            return None
        return UNKNOWN if pattern else fill
    old = number(sprms.get(codes[1], b""), 0, 2)
    if old == _NO_PATTERN or not old >> 5:
        return None
    return _NUMBERED.get(old >> 5, UNKNOWN)  # with a pattern in its high bits, it is none of these


def paragraph_ground(sprms: Sprms) -> Colour | None:
    """A frame may lie over anything."""
    is_framed = any(any(sprms.get(code, b"")) for code in _FRAME_PLACE)
    return UNKNOWN if is_framed else ground_of(sprms, _PARAGRAPH_SHADING)


def _rgb(stored: bytes) -> Colour:
    return UNKNOWN if number(stored, 3, 1) == _AUTOMATIC else int.from_bytes(stored[:3], "big")
