"""Warn of words that OCR read at one place on page after page, as it would a level watermark."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Element
from doclane.document.metadata import Region

ENOUGH_PAGES = 3  # or half of a short file's; on the others it may have run into the print
MOST_PHRASES = 3  # a form repeats many
LENGTHS = range(2, 41)
MARGIN = 0.15  # of the page's height; what repeats there is a header or a footer
LABEL_ENDS = tuple(",，:：)）")  # of a form's labels and a letter's greetings, and of no watermark
BODY, BODY_LENGTH = ("paragraph", "list_item", "table"), 20  # characters


def warn_of_repeated_words(document: Document) -> None:
    read: dict[int, list[Element]] = defaultdict(list)
    for element in document.elements:
        if element.page and "confidence" in element.metadata and not element.metadata.get("hidden"):
            read[element.page].append(element)
    if len(read) < 2:
        return
    copies: dict[str, list[tuple[int, Box]]] = defaultdict(list)
    body = _body_by_page(document)
    for page in document.pages:
        for text, box in _loose_phrases(read.get(page.number, ()), page.height or 0):
            if not _frames(box, body[page.number], page.width or 0):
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
        if not (box and is_phrase and element.type in ("paragraph", "heading", "title")):
            continue
        alike = sum(abs(other.left - box.left) < box.height / 2 for other in boxes)
        is_loose = alike == 1 and MARGIN * height < box.top < (1 - MARGIN) * height
        if is_loose and not text.endswith(LABEL_ENDS):
            yield text, box


def _body_by_page(document: Document) -> dict[int, list[Box]]:
    body: dict[int, list[Box]] = defaultdict(list)
    for element in document.elements:
        is_body = element.type in BODY and len(element.text) >= BODY_LENGTH
        if is_body and element.page and element.bbox:
            whole = Region(page=element.page, bbox=element.bbox)
            for region in element.metadata.get("regions") or [whole]:
                body[region["page"]].append(region["bbox"])
    return body


def _frames(box: Box, body: Sequence[Box], page_width: float) -> bool:
    """Each copy of a form or a letter has its title over the text, and is signed at the right."""
    others = [other for other in body if other != box]
    is_title = all(box.bottom <= other.top for other in others)
    is_signature = box.left > page_width / 2 and all(other.bottom <= box.top for other in others)
    return bool(others) and (is_title or is_signature)


def _at_one_place(copies: Sequence[tuple[int, Box]]) -> set[int]:
    """The pages that have it at its commonest place, give or take a line."""
    line = max(copies[0][1].height, 1)
    [((x, y), _)] = Counter((b.left // line, b.top // line) for _, b in copies).most_common(1)
    return {n for n, b in copies if abs(b.left // line - x) <= 1 and abs(b.top // line - y) <= 1}
