"""Where each character of a text object stands, and which glyph draws it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from doclane.converters.common.archive import Node, local_name
from doclane.converters.ofd.package import number, numbers

_ESCAPE = re.compile(r"\\(00[0-7][0-9A-Fa-f])")
_STAND_INS = "¤\ufffd"


class Sign(NamedTuple):
    text: str  # several characters for a ligature, and none for a bare glyph
    glyph: int | None
    dx: float | None  # to the next one; None where the font decides
    dy: float


class Stretch(NamedTuple):
    x: float
    y: float
    signs: list[Sign]


class _Transform(NamedTuple):
    """Says that some characters are drawn by these glyphs of the font."""

    characters: int
    glyphs: list[int]


def stretches(text_object: Node) -> Iterator[Stretch]:
    transforms: dict[int, _Transform] = {}
    x = y = 0.0
    done = 0
    for node in text_object:
        if local_name(node) == "CGTransform":
            place = int(number(node, "CodePosition", 0))
            glyphs = [int(glyph) for glyph in numbers(node.findtext("{*}Glyphs"))]
            # Some programs count from the start of each stretch, and not of the object.
            place += done if place < done else 0
            transforms[place] = _Transform(max(int(number(node, "CodeCount", 1)), 1), glyphs)
        elif local_name(node) == "TextCode":
            text = re.sub(r"\A\s*\n\s*|\s*\n\s*\Z", "", node.text or "")
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
            x, y = number(node, "X", x), number(node, "Y", y)
            yield Stretch(x, y, _spaced(list(_drawn(text, done, transforms)), node))
            done += len(text)


def _drawn(
    text: str, offset: int, transforms: dict[int, _Transform]
) -> Iterator[tuple[str, int | None]]:
    index = 0
    while index < len(text) or (not index and offset in transforms):
        characters, glyphs = transforms.pop(offset + index, (1, []))
        covered = text[index : index + characters]
        for place, glyph in enumerate(glyphs):
            yield covered[place:] if place == len(glyphs) - 1 else covered[place : place + 1], glyph
        if not glyphs:
            yield from ((character, None) for character in covered)
        index += characters


def _spaced(drawn: Sequence[tuple[str, int | None]], code: Node) -> list[Sign]:
    """A list of steps that is too short goes on as it ends."""
    across, down = numbers(code.get("DeltaX")), numbers(code.get("DeltaY"))
    if not any(across) and not any(down):
        return [Sign(text, glyph, None, 0) for text, glyph in drawn]
    further_down = 0 if any(across) else down[-1]
    across += (across[-1:] or [0]) * (len(drawn) - len(across))
    down += [further_down] * (len(drawn) - len(down))
    return [Sign(*pair, dx, dy) for pair, dx, dy in zip(drawn, across, down, strict=False)]


def by_character(signs: Sequence[Sign]) -> list[Sign]:
    """The further glyphs of a character that has several only add to its width."""
    joined: list[Sign] = []
    for sign in signs:
        if sign.text or not joined:
            joined.append(sign)
        elif (last := joined[-1]).dx is not None:
            joined[-1] = last._replace(dx=last.dx + (sign.dx or 0), dy=last.dy + sign.dy)
    return joined


def says_nothing(signs: Sequence[Sign]) -> bool:
    """Whether the characters are only stand-ins, so that the glyphs alone tell the text."""
    if any(is_stand_in(sign.text) and (sign.text or not index) for index, sign in enumerate(signs)):
        return True
    glyphs = {sign.glyph for sign in signs if sign.glyph is not None}
    return len(glyphs) > len({sign.text for sign in signs}) == 1


def is_stand_in(text: str) -> bool:
    return text[:1] in _STAND_INS or (
        unicodedata.category(text[0]) in ("Co", "Cc") and not text.isspace()
    )
