"""Parts of a document that fit an agent's context: its outline, a section, a range of pages."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from doclane.converters.options import ConvertOptions
from doclane.document import Document
from doclane.document.elements import Element
from doclane.document.loading import load_document
from doclane.document.markdown import has_title, write_markdown
from doclane.document.outline import heading_level
from doclane.errors import DoclaneError


class Section(NamedTuple):
    """A heading, and the range of elements under it."""

    heading: Element
    level: int
    start: int
    end: int  # with its subsections


@lru_cache(maxsize=2)
def document_at(path: Path) -> Document:
    return load_document(path.read_bytes())


def outline(document: Document) -> str:
    """A line for each section, under one for the whole."""
    sizes = list(accumulate((len(e.text) for e in _shown(document)), initial=0))
    pages = f"{len(document.pages)} pages, " if document.pages else ""
    lines = [f"{document.source.name}: {document.source.format}, {pages}{sizes[-1]} characters"]
    sections = _sections(_shown(document))
    top = min((section.level for section in sections), default=0)
    for heading, level, start, end in sections:
        page = f"page {heading.page}, " if heading.page else ""
        size = f"{sizes[end] - sizes[start]} characters"
        lines.append(f"{'  ' * (level - top)}- [{heading.id}] {_title(heading)} ({page}{size})")
    return "\n".join(lines) + "\n"


def excerpt(document: Document, section: str | None, pages: str | None) -> str:
    """As Markdown, with a comment where each page begins."""
    elements = _shown(document)
    if section:
        found = _section_named(elements, section)
        elements = elements[found.start : found.end]
    if pages:
        chosen = _page_numbers(document, pages)
        elements = [element for element in elements if not chosen.isdisjoint(_pages_of(element))]
    under_title = has_title(document.elements)
    return "\n".join(
        (f"<!-- page {page} -->\n\n" if page else "") + write_markdown(list(group), under_title)
        for page, group in groupby(elements, lambda element: element.page)
    )


def window(text: str, offset: int, max_chars: int) -> tuple[str, int | None]:
    """Up to `max_chars` from `offset`, in whole lines if it can be, and where the rest begins."""
    end = offset + max_chars
    if end >= len(text):
        return text[offset:], None
    end = text.rfind("\n", offset + max_chars // 4, end) + 1 or end
    return text[offset:end], end


def _shown(document: Document) -> list[Element]:
    return [element for element in document.elements if not element.metadata.get("hidden")]


def _title(heading: Element) -> str:
    return " ".join(heading.text.split())


def _sections(elements: Sequence[Element]) -> list[Section]:
    sections: list[Section] = []
    unclosed: list[int] = []
    for index, element in enumerate(elements):
        if (level := heading_level(element)) is not None:
            while unclosed and sections[unclosed[-1]].level >= level:
                closed = unclosed.pop()
                sections[closed] = sections[closed]._replace(end=index)
            unclosed.append(len(sections))
            sections.append(Section(element, level, index, len(elements)))
    return sections


def _section_named(elements: Sequence[Element], name: str) -> Section:
    sections = _sections(elements)
    wanted = " ".join(name.split()).casefold()
    found = (
        [section for section in sections if section.heading.id == wanted.strip("[]")]
        or [section for section in sections if _title(section.heading).casefold() == wanted]
        or [section for section in sections if wanted in _title(section.heading).casefold()]
    )
    if not found:
        raise DoclaneError("not_found", f"No heading matches {name[:200]!r}. See the outline.")
    if found[1:]:
        choices = "; ".join(f"{s.heading.id} {_title(s.heading)[:60]}" for s in found[:10])
        raise DoclaneError("invalid_task", f"Several headings match. Give one's id: {choices}")
    return found[0]


def _page_numbers(document: Document, pages: str) -> set[int]:
    if not document.pages:
        detail = f"This {document.source.format} file has no pages. Read it by section or offset."
        raise DoclaneError("invalid_task", detail)
    last = max(page.number for page in document.pages)
    return set(ConvertOptions.parse({"pages": pages}).page_numbers(last))


def _pages_of(element: Element) -> Iterable[int | None]:
    return [element.page, *(region["page"] for region in element.metadata.get("regions", ()))]
