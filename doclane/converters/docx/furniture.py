"""Headers and footers, each written once."""

import re
from collections.abc import Iterator

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.fitting import is_page_wording, joined, with_marks
from doclane.converters.common.ooxml.markup import R, W
from doclane.converters.common.ooxml.part import Part
from doclane.converters.docx.markup import is_on
from doclane.converters.docx.notes import ReadStory
from doclane.document.elements import Element, Image, PageFooter, PageHeader

_PAGE_FIELD = re.compile(r"\b(PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
_NUMBERS = re.compile(r"\d+|\b[ivxlc]+\b|\b[IVXLC]+\b")


def read_furniture(
    main: Part, sections: list[Node], settings: Node | None, kind: str, read_story: ReadStory
) -> Iterator[Element]:
    """`kind` is "header" or "footer". Lines that only number the pages are marked hidden."""
    element_type = PageHeader if kind == "header" else PageFooter
    seen: set[str] = set()
    for id in dict.fromkeys(_shown(sections, settings, kind)):
        if (part := main.follow(id, kind)) is None:
            continue
        counts_pages = _counts_pages(part.root)
        for block in read_story(part, part.root):
            if isinstance(block, Image):
                if (picture := repr(block.metadata)) not in seen:
                    seen.add(picture)
                    block.metadata["role"] = f"page_{kind}"
                    yield block
                continue
            text, marks = joined([block])
            # Sections repeat a footer with only the stored page number changed.
            key = " ".join((_NUMBERS.sub("#", text) if counts_pages else text).split())
            if key and key not in seen:
                seen.add(key)
                metadata = with_marks(marks)
                if counts_pages and is_page_wording(key):
                    metadata["hidden"] = True
                yield element_type(text=text, metadata=metadata)


def _shown(sections: list[Node], settings: Node | None, kind: str) -> Iterator[str]:
    """Word keeps the first page's and the even pages' text when they are switched off."""
    has_even = is_on(settings, "evenAndOddHeaders")
    current: dict[str, str] = {}  # a section inherits those that it does not name
    for section in sections:
        for reference in section.iterchildren(f"{W}{kind}Reference"):
            current[reference.get(W + "type", "default")] = reference.get(R + "id", "")
        pages = {"first": is_on(section, "titlePg"), "default": True, "even": has_even}
        yield from (current[name] for name, shown in pages.items() if shown and name in current)


def _counts_pages(root: Node) -> bool:
    codes = (n.text or n.get(W + "instr", "") for n in root.iter(W + "instrText", W + "fldSimple"))
    return any(map(_PAGE_FIELD.search, codes))
