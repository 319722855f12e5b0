"""Warn of words that OCR read at one place on page after page, as it would a level watermark."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Element

ENOUGH_PAGES = 3  # or half of a short file's; on the others it may have run into the print
MOST_PHRASES = 3  # a form repeats many
LENGTHS = range(2, 41)
MARGIN = 0.15  # of the page's height; what repeats there is a header or a footer


def warn_of_repeated_words(document: Document) -> None:
    read: dict[int, list[Element]] = defaultdict(list)
    for element in document.elements:
        if element.page and "confidence" in element.metadata and not element.metadata.get("hidden"):
            read[element.page].append(element)
    if len(read) < 2:
        return
    copies: dict[str, list[tuple[int, Box]]] = defaultdict(list)
    for page in document.pages:
        for text, box in _loose_phrases(read.get(page.number, ()), page.height or 0):
            copies[text].append((page.number, box))
    fewest = max(2, min(ENOUGH_PAGES, len(read) / 2))
    found = {text: pages for text in copies if len(pages := _at_one_place(copies[text])) >= fewest}
    for text, pages in found.items() if len(found) <= MOST_PHRASES else ():
        message = (
            f"'{text}' stands at one place on {len(pages)} pages, and may be a watermark. It was"
            " read as text, and where it meets the print, words may be wrong or added."
        )
        document.warn("doubtful_text", message, min(pages))


def _loose_phrases(elements: Sequence[Element], height: float) -> Iterator[tuple[str, Box]]:
    """Those amid the page that begin where no other text does."""
    boxes = [element.bbox for element in elements if element.bbox]
    for element in elements:
        text, box = element.text.strip(), element.bbox
        is_phrase = len(text) in LENGTHS and any(map(str.isalpha, text))
        if box and is_phrase and element.type in ("paragraph", "heading", "title"):
            alike = sum(abs(other.left - box.left) < box.height / 2 for other in boxes)
            if alike == 1 and MARGIN * height < box.top < (1 - MARGIN) * height:
                yield text, box


def _at_one_place(copies: Sequence[tuple[int, Box]]) -> set[int]:
    """The pages that have it at its commonest place, give or take a line."""
    line = max(copies[0][1].height, 1)
    [((x, y), _)] = Counter((b.left // line, b.top // line) for _, b in copies).most_common(1)
    return {n for n, b in copies if abs(b.left // line - x) <= 1 and abs(b.top // line - y) <= 1}
