"""Fit elements into places that hold less than a page does: a cell, a note, a footer."""

import re
from collections.abc import Iterable

from doclane.document.elements import (
    Element,
    Formula,
    Heading,
    ListItem,
    PageFooter,
    PageHeader,
    Paragraph,
    Table,
    Title,
)
from doclane.document.metadata import Mark, Metadata

_PAGE_WORDING = re.compile(r"(page|slide|of|seite|von|[第页頁共码\d\W_])*", re.IGNORECASE)


def is_page_wording(text: str) -> bool:
    """Whether it says no more than "Page 2 of 9" does."""
    return bool(_PAGE_WORDING.fullmatch(text))


def with_marks(marks: list[Mark]) -> Metadata:
    return {"marks": marks} if marks else {}


def without_outline(blocks: Iterable[Element]) -> list[Element]:
    """Headings become paragraphs, and headers and footers go."""
    return [
        Paragraph(text=block.text, metadata=with_marks(block.metadata.get("marks", [])))
        if isinstance(block, Heading | Title)
        else block
        for block in blocks
        if not isinstance(block, PageHeader | PageFooter)
    ]


def joined(blocks: Iterable[Element], between: str = "\n") -> tuple[str, list[Mark]]:
    """The blocks as one text, a line for each, with their labels and marks."""
    lines: list[str] = []
    marks: list[Mark] = []
    start = 0
    for block in blocks:
        own = block.metadata.get("marks", ())
        label = block.metadata.get("label", "") if isinstance(block, ListItem) else ""
        if not (block.text or label or own):
            continue
        text = block.text.replace("\t", " ") if isinstance(block, Table) else block.text
        lines.append(f"{label} {text}" if label and text else label or text)
        end = start + len(lines[-1])
        shift = end - len(text)
        if isinstance(block, Formula):
            marks.append(Mark(start=shift, end=end, style="math"))
        marks.extend({**m, "start": m["start"] + shift, "end": m["end"] + shift} for m in own)
        start = end + len(between)
    return between.join(lines), marks


def prefixed(label: str, text: str, marks: list[Mark]) -> str:
    """Put a label before a text, moving its marks along."""
    for mark in marks:
        mark["start"] += len(label)
        mark["end"] += len(label)
    return label + text


def without_look(text: str, marks: list[Mark]) -> list[Mark]:
    """One style throughout is how a heading, caption or quote looks, and not emphasis."""
    whole = [
        {"start": 0, "end": len(text), "style": style} for style in ("bold", "italic", "underline")
    ]
    return [mark for mark in marks if mark not in whole]
