"""Text that nobody sees, since it has the colour of what it stands on, or next to no size."""

from functools import lru_cache

from doclane.document import Document
from doclane.document.elements import Element, Paragraph

Colour = int  # as 0xRRGGBB
WHITE, BLACK = 0xFFFFFF, 0
UNKNOWN = -1  # such as a pattern or a picture; it hides nothing
SAME_TONE = 6  # levels of 255, in each of red, green and blue
MAX_UNSEEN_SIZE = 1  # points


def hex_colour(written: str | None) -> Colour:
    try:
        return int(written, 16) if written and len(written) == 6 else UNKNOWN
    except ValueError:
        return UNKNOWN


@lru_cache(256)
def is_lost_in(ink: Colour, ground: Colour) -> bool:
    if ink < 0 or ground < 0 or abs(ink - ground) >> 16 > SAME_TONE:
        return False
    return all(abs((ink >> bit & 255) - (ground >> bit & 255)) <= SAME_TONE for bit in (0, 8, 16))


def gap_for(text: str) -> str:
    """What stands in for unseen text, so that the words on either side do not run together."""
    return " " if text.isascii() or " " in text else ""


class UnseenText:
    """Gathers that of a file, a slide or a sheet, to follow the text that is seen."""

    def __init__(self) -> None:
        self._paragraphs: list[list[str]] = []
        self._place: object = None

    def add(self, text: str, place: object) -> None:
        """Pieces with the same `place`, one after another, make one paragraph."""
        if not self._paragraphs or place != self._place:
            self._paragraphs.append([])
        self._paragraphs[-1].append(text)
        self._place = place

    def goes_on_at(self, place: object) -> bool:
        return bool(self._paragraphs) and place == self._place

    def take(self, document: Document, page: int | None = None) -> list[Element]:
        texts = ["".join(pieces).strip() for pieces in self._paragraphs]
        self._paragraphs = []
        if any(character.isalnum() for text in texts for character in text):
            warn_of_unseen(document, page, f"Slide {page}" if page else "The file")
        return [unseen_paragraph(text, page) for text in texts if text]


def unseen_paragraph(text: str, page: int | None) -> Paragraph:
    return Paragraph(text=text, page=page, metadata={"role": "unseen", "hidden": True})


def warn_of_unseen(document: Document, page: int | None, where: str) -> None:
    message = f"{where} has text that cannot be seen. It is in the JSON only, as hidden."
    document.warn("unseen_text", message, page)
