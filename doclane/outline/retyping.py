"""Turn a paragraph or a list item into a heading, and a heading into a paragraph."""

from collections.abc import Sequence

from doclane.document.elements import Element, Heading, ListItem, Paragraph, Title
from doclane.document.metadata import Mark
from doclane.outline.numbering import number_of

MOST = 0.85  # of a text; its number or its last sign is often left plain


def is_all(element: Element, style: str) -> bool:
    if not (marks := element.metadata.get("marks")):
        return False
    covered = sum(mark["end"] - mark["start"] for mark in marks if mark["style"] == style)
    return covered >= MOST * len(element.text)


def with_label(element: Element) -> str:
    label = element.metadata.get("label") if isinstance(element, ListItem) else ""
    return label + " " * label[-1].isascii() + element.text if label else element.text


def as_paragraph(element: Element) -> Paragraph:
    paragraph = Paragraph(text=element.text)
    if marks := element.metadata.get("marks"):
        paragraph.metadata["marks"] = marks
    return paragraph


def as_heading(lines: Sequence[Element], level: int) -> Heading | Title:
    """Level 0 is the title. The type that made it a heading is no emphasis."""
    heading = Heading(metadata={"level": level}) if level else Title()
    marks: list[Mark] = []
    for line in lines:
        text = with_label(line)
        is_spaced = heading.text and (
            heading.text[-1].isascii() or text[0].isascii() or number_of(heading.text)
        )
        heading.text += " " * bool(is_spaced) + text
        shift = len(heading.text) - len(line.text)
        usual = [style for style in ("bold", "italic", "underline") if is_all(line, style)]
        marks += [
            {**mark, "start": mark["start"] + shift, "end": mark["end"] + shift}
            for mark in line.metadata.get("marks", ())
            if mark["style"] not in usual
        ]
    if marks:
        heading.metadata["marks"] = marks
    return heading


def close_list(elements: Sequence[Element], place: int) -> None:
    """What was nested in a list item that becomes a heading is nested no more."""
    item = elements[place]
    if not isinstance(item, ListItem):
        return
    steps = item.metadata.get("depth", 0) + 1
    for index in range(place + 1, len(elements)):
        element = elements[index]
        if isinstance(element, ListItem) and element.metadata.get("depth", 0) >= steps:
            element.metadata["depth"] -= steps
        elif (indent := element.metadata.pop("indent", 0)) > steps:
            element.metadata["indent"] = indent - steps
        elif not indent:
            return
