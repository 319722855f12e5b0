"""Give elements their ids, the heading they stand under, and their captions."""

import re
from collections.abc import Sequence

from doclane.document.elements import Caption, Element, Heading, Image, Table, Title
from doclane.document.units import is_unit_line

TABLE_CAPTION = re.compile(r"\s*(tab(le|\.)|[附续]?表)", re.IGNORECASE)


def link_elements(elements: Sequence[Element]) -> None:
    open_headings: list[tuple[int, str]] = []
    for number, element in enumerate(elements, 1):
        element.id = f"e{number}"
        level = heading_level(element)
        while level is not None and open_headings and open_headings[-1][0] >= level:
            open_headings.pop()
        element.parent = open_headings[-1][1] if open_headings else None
        if level is not None:
            open_headings.append((level, element.id))
    for index, element in enumerate(elements):
        if isinstance(element, Caption):
            below = elements[index + 1 : index + 3]
            if below and below[0].type == "paragraph" and is_unit_line(below[0].text):
                below = below[1:]
            _bind_caption(element, [*elements[max(index - 1, 0) : index], *below[:1]])


def heading_level(element: Element) -> int | None:
    """0 for a title, from 1 for a heading, and None for anything else."""
    if isinstance(element, Heading):
        return element.metadata.get("level", 1)
    return 0 if isinstance(element, Title) else None


def _bind_caption(caption: Caption, neighbours: Sequence[Element]) -> None:
    free = [e for e in neighbours if isinstance(e, Table | Image) and "caption" not in e.metadata]
    # Between two candidates: tables are usually captioned above, and pictures below.
    of_table = caption.metadata.get("role") == "chart" or TABLE_CAPTION.match(caption.text)
    wanted = Table if of_table else Image
    if wanted is Table:
        free.reverse()
    if free:
        subject = next((e for e in free if isinstance(e, wanted)), free[0])
        subject.metadata["caption"] = caption.id
        caption.metadata["of"] = subject.id
