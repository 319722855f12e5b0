"""Put the print that was read in pictures among a document's own elements."""

from collections.abc import Iterable, Sequence

from doclane.document.elements import Caption, Element, Heading, Image, Paragraph, Table, Title
from doclane.document.outline import TABLE_CAPTION, heading_level

PRINT_ROLE = "print"  # of a picture whose print follows it as elements

Inset = tuple[int, list[Element]]
"""The elements of one picture, and the index of the document's element that they go before."""


def with_insets(own: Sequence[Element], insets: Iterable[Inset]) -> list[Element]:
    added: dict[int, list[Element]] = {}
    for index, elements in insets:
        added.setdefault(index, []).extend(elements)
    result: list[Element] = []
    level = None  # of the last of the document's own headings
    for index in range(len(own) + 1):
        if added.get(index):
            elements = _fitted(added[index], level, _takes_up_again(own, index), result)
            # A caption is bound to its neighbour, and that of a table is the table's.
            place = len(result) - _is_captioned_table(result[-2:], elements)
            result[place:place] = elements
        if index < len(own):
            result.append(own[index])
            if (opened := heading_level(own[index])) is not None:
                level = opened
    return result


def has_own_text(element: Element) -> bool:
    is_aside = element.type in ("image", "caption", "page_header", "page_footer", "comment")
    return bool(element.text.strip()) and not is_aside and not element.metadata.get("hidden")


def _takes_up_again(own: Sequence[Element], index: int) -> bool:
    """Whether the section that the picture stands in goes on after it."""
    following = next((own[i] for i in range(index, len(own)) if has_own_text(own[i])), None)
    return following is not None and heading_level(following) is None


def _fitted(
    elements: list[Element], level: int | None, section_goes_on: bool, before: Sequence[Element]
) -> list[Element]:
    """A picture's headings go under the document's, and must not take in the document's text."""
    may_be_title = not section_goes_on and not any(map(has_own_text, before))
    fitted: list[Element] = []
    for element in elements:
        depth = heading_level(element)
        if depth is None or (isinstance(element, Title) and may_be_title):
            fitted.append(element)
            continue
        if isinstance(element, Heading):
            element.metadata.pop("level", None)
        heading = Heading(metadata={"level": (level or 0) + max(depth, 1)})
        other = Paragraph() if section_goes_on else heading
        other.text, other.page, other.bbox = element.text, element.page, element.bbox
        other.metadata.update(element.metadata)
        fitted.append(other)
    return fitted


def _is_captioned_table(before: Sequence[Element], elements: Sequence[Element]) -> bool:
    match before:
        case [Caption(text=text), Image()]:
            return isinstance(elements[0], Table) and bool(TABLE_CAPTION.match(text))
    return False
