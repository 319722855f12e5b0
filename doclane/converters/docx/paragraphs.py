"""Decide what kind of element a paragraph is."""

from itertools import groupby

from doclane.converters.common.flow.fitting import prefixed, with_marks, without_look
from doclane.converters.docx.formats import BODY_LEVEL, ParagraphFormat
from doclane.converters.docx.lists import OpenLists
from doclane.converters.docx.numbering import Label
from doclane.converters.docx.styles import DocxStyle
from doclane.document.elements import (
    Caption,
    Code,
    Element,
    Formula,
    Heading,
    ListItem,
    Paragraph,
    Title,
)
from doclane.document.metadata import ListItemMetadata, Mark


def heading_level(format: ParagraphFormat, style: DocxStyle) -> int | None:
    """From 1. Word does not let a paragraph change the level of a built-in heading style."""
    level = format.outline_level
    if level is None or style.kind == "heading":
        level = style.outline_level
    return level + 1 if 0 <= level < BODY_LEVEL and style.kind != "toc" else None


def paragraph_element(
    text: str,
    marks: list[Mark],
    kind: str,
    level: int | None,
    label: Label | None,
    lists: OpenLists,
) -> Element:
    if label and level is None and kind not in ("title", "caption", "toc"):
        item = ListItemMetadata(depth=lists.add(label))
        if label.text:
            item["label"] = label.text
        if marks:
            item["marks"] = marks
        return ListItem(text=text, metadata=item)
    if label and label.text:
        text = prefixed(label.text + label.gap, text, marks).rstrip()
    if kind or level:
        return _styled(text, marks, kind, level)
    if len(marks) == 1 and marks[0] == {"start": 0, "end": len(text), "style": "math"}:
        return Formula(text=text, metadata={"latex": True})
    return Paragraph(text=text, metadata=with_marks(marks))


def _styled(text: str, marks: list[Mark], kind: str, level: int | None) -> Element:
    if kind == "code":
        return Code(text=text)
    if level or kind in ("title", "subtitle", "caption", "quote"):
        marks = without_look(text, marks)
    element: Element
    if kind == "title":
        element = Title(text=text)
    elif kind == "caption":
        element = Caption(text=text)
    elif level and kind != "subtitle":
        element = Heading(text=text, metadata={"level": level})
    elif kind == "quote":
        element = Paragraph(text=text, metadata={"quote": 1})
    else:
        element = Paragraph(text=text, metadata={"role": kind})
    if marks:
        element.metadata["marks"] = marks
    return element


def join_code(blocks: list[Element]) -> list[Element]:
    """Word has a paragraph for each line of a listing."""
    joined: list[Element] = []
    for is_code, group in groupby(blocks, key=lambda block: isinstance(block, Code)):
        first, *rest = group
        if not is_code:
            joined.extend([first, *rest])
        elif text := "\n".join(line.text for line in (first, *rest)).strip("\n").rstrip():
            first.text = text
            joined.append(first)
    return joined
