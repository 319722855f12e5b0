"""Give the outline the headings that only their colour, font or underlining sets apart."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from doclane.converters.common.unseen import BLACK, UNKNOWN, Colour
from doclane.document.elements import Element
from doclane.outline.flow import Setting, find_headings
from doclane.outline.retyping import is_all
from doclane.outline.siblings import is_sentence

LONGEST_NAME = 60  # bytes
FEWEST_LINES = 3
GREY = 40  # the most by which its channels differ
HEADING_SHARE = 0.6  # of the lines of one look, that stand over text
BODY_SAMPLES = 24

_SPECIAL_FONT = re.compile("(?i)courier|consol|mono|script|hand")
_ASIAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Face(NamedTuple):
    """The fonts and the colour of a paragraph's first words."""

    latin: str = ""
    asian: str = ""
    ink: Colour = UNKNOWN

    def over(self, inherited: "Face") -> "Face":
        ink = inherited.ink if self.ink == UNKNOWN else self.ink
        return Face(self.latin or inherited.latin, self.asian or inherited.asian, ink)


_Look = tuple[str, Colour, bool]  # the font in use, the colour, and whether it is underlined
FaceOf = Callable[[Element], Face]


def with_headings(
    elements: list[Element],
    setting_of: Callable[[Element], Setting] = lambda _: Setting(),
    face_of: FaceOf = lambda _: Face(),
) -> list[Element]:
    lines = set(map(id, _set_apart(elements, face_of)))
    return find_headings(elements, lambda e: setting_of(e)._replace(set_apart=id(e) in lines))


def _set_apart(elements: list[Element], face_of: FaceOf) -> Iterator[Element]:
    """Short lines in a look that no prose has, and that again and again stands over prose."""

    def look_of(element: Element) -> _Look:
        latin, asian, ink = face_of(element)
        font = asian if _ASIAN.search(element.text) else latin
        return font, BLACK if _is_grey(ink) else ink, is_all(element, "underline")

    prose = list(filter(_is_prose, elements))
    usual = set(map(look_of, prose[:: len(prose) // BODY_SAMPLES + 1]))
    alike: dict[_Look, list[tuple[Element, Element]]] = defaultdict(list)
    for line, below in pairwise(elements) if usual else ():
        if _is_plain_name(line) and (look := look_of(line)) not in usual and _may_head(look):
            alike[look].append((line, below))
    for look, pairs in alike.items():
        heads = {line.text for line, below in pairs if _is_prose(below) and look_of(below) != look}
        if len(heads) >= max(FEWEST_LINES, HEADING_SHARE * len(pairs)):
            yield from (line for line, _ in pairs)


def _channels(ink: Colour) -> bytes:
    return max(ink, BLACK).to_bytes(3)


def _is_grey(ink: Colour) -> bool:
    """Pasted text and the credits of pictures are."""
    return max(_channels(ink)) - min(_channels(ink)) < GREY


def _may_head(look: _Look) -> bool:
    """Red is for warnings, a coloured underline for links, and some fonts for code or signing."""
    font, ink, is_underlined = look
    red, green, blue = _channels(ink)
    is_red = red > 2 * max(green, blue)
    return not (is_red or (is_underlined and ink != BLACK) or _SPECIAL_FONT.search(font))


def _is_prose(element: Element) -> bool:
    is_text = element.type in ("paragraph", "list_item")
    return is_text and (len(element.text.encode()) > LONGEST_NAME or is_sentence(element.text))


def _is_plain_name(element: Element) -> bool:
    if element.type != "paragraph" or "role" in element.metadata or _is_prose(element):
        return False
    if element.text.endswith(tuple("!！:：")):
        return False
    return not any(is_all(element, style) for style in ("bold", "link", "code", "math"))
