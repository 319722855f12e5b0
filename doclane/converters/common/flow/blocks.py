"""Gather styled runs into paragraphs, headings and list items."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from doclane.converters.common.flow.fitting import prefixed, without_look
from doclane.document.elements import Caption, Code, Element, Heading, ListItem, Paragraph, Title
from doclane.document.metadata import MarkStyle
from doclane.document.richtext import RichText

Kind = Literal["paragraph", "title", "heading", "list_item", "caption", "code", "quote"]


class Role(NamedTuple):
    """What a block of text is."""

    kind: Kind = "paragraph"
    level: int = 0  # a heading's, from 1, or a list item's depth, from 0
    label: str = ""  # a number as shown, or the language of code


PARAGRAPH = Role()


class Blocks:
    """A body, a cell or a note: its finished elements, and the block that is being written."""

    __slots__ = ("_anchored", "_code", "_text", "elements", "has_text")

    def __init__(self) -> None:
        self.elements: list[Element] = []
        self.has_text = False
        self._text = RichText()
        self._code: list[str] = []  # code keeps the indentation that RichText would strip
        self._anchored: list[Element] = []

    def write(self, text: str, styles: Iterable[MarkStyle] = (), link: str | None = None) -> None:
        self._text.add(text, styles, link)
        self._code.append(text)
        self.has_text = self.has_text or bool(text.strip())

    def refer_to_note(self, label: str) -> None:
        self._text.add_note(label)

    def anchor(self, *elements: Element) -> None:
        """A picture or a box in mid-sentence follows its paragraph, and does not split it."""
        (self._anchored if self.has_text else self.elements).extend(elements)

    def add_object(self, elements: list[Element]) -> None:
        """An equation stands in its sentence, and a pasted document after it."""
        if [element.type for element in elements] == ["formula"]:
            self.write(elements[0].text, ("math",))
        else:
            self.anchor(*elements)

    def close(self, role: Role = PARAGRAPH) -> Element | None:
        """End the block. One without text makes no element."""
        element = self._element(role) if self.has_text else None
        if element:
            self.elements.append(element)
            self.elements.extend(self._anchored)
            self._anchored.clear()
        if self._code:
            self._text, self._code, self.has_text = RichText(), [], False
        return element

    def _element(self, role: Role) -> Element:
        if role.kind == "code":
            code = Code(text="".join(self._code).lstrip("\n").rstrip())
            if role.label:
                code.metadata["language"] = role.label
            return code
        text, marks = self._text.finish()
        if role.kind not in ("paragraph", "list_item"):
            marks = without_look(text, marks)
        element: Element
        if role.kind == "heading":
            if role.label:
                text = prefixed(f"{role.label} ", text, marks)
            element = Heading(text=text, metadata={"level": role.level})
        elif role.kind == "list_item":
            element = ListItem(text=text, metadata={"depth": role.level})
            if role.label:
                element.metadata["label"] = role.label
        elif role.kind == "title":
            element = Title(text=text)
        elif role.kind == "quote":
            element = Paragraph(text=text, metadata={"quote": 1})
        else:
            element = Caption(text=text) if role.kind == "caption" else Paragraph(text=text)
        if marks:
            element.metadata["marks"] = marks
        return element
