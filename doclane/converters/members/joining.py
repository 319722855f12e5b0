"""Join a member's document to the one around it, so that nothing of the two can be confused."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from doclane.document import Document, Notice
from doclane.document.elements import Drawing, Element, Footnote, Heading, Image, Table, Title
from doclane.document.markdown import has_title
from doclane.document.metadata import Mark


class Joiner:
    """Appends members, each under a heading with its name. Pages are numbered on through them."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._names: dict[str, int] = {}  # with how often each was asked for
        self._labels = set(_note_labels(document.elements))

    def open(self, name: str) -> str:
        """Write the heading. Returns the name, with a number if an earlier member has it."""
        stem, extension = posixpath.splitext(name)
        unique = name
        while unique in self._names:
            self._names[name] += 1
            unique = f"{stem} ({self._names[name]}){extension}"
        self._names[unique] = 1
        heading = Heading(text=unique, metadata={"level": 1, "role": "part_name", "part": unique})
        self._document.elements.append(heading)
        return unique

    def warn(self, name: str, code: str, message: str, page: int | None = None) -> None:
        self._document.warnings.append(Notice(code, f"'{name}': {message}", page))

    def add(self, name: str, member: Document) -> None:
        pages = self._add_pages(name, member)
        moved = self._add_assets(member)
        labels = self._free_labels(member.elements)
        elements = _under_heading(member.elements, member.source.name)
        for element in elements:
            element.metadata["part"] = _within(name, element.metadata.get("part"))
        for element in _with_nested(elements):
            _move_to_pages(element, pages)
            _relabel(element, labels)
            if isinstance(element, Image | Drawing) and element.metadata.get("asset") in moved:
                element.metadata["asset"] = moved[element.metadata["asset"]]
        self._document.elements += elements
        for warning in member.warnings:
            self.warn(name, warning.code, warning.message, pages.get(warning.page or 0))

    def _add_pages(self, name: str, member: Document) -> dict[int, int]:
        own = self._document.pages
        numbers = {}
        for number, page in enumerate(member.pages, own[-1].number + 1 if own else 1):
            numbers[page.number] = number
            part, part_page = _within(name, page.part), page.part_page or page.number
            own.append(replace(page, number=number, part=part, part_page=part_page))
        return numbers

    def _add_assets(self, member: Document) -> dict[str, str]:
        """Files with fixed names, such as a drawing's preview, get names by their hash too."""
        moved = {}
        for path, data in member.assets.items():
            if path.startswith("assets/"):
                self._document.assets[path] = data
            else:
                moved[path] = self._document.add_asset(data, posixpath.splitext(path)[1])
        return moved

    def _free_labels(self, elements: list[Element]) -> dict[str, str]:
        """Markdown has one set of footnotes, so those whose labels are taken are numbered on."""
        own = dict.fromkeys(_note_labels(elements))
        clashing = [label for label in own if label in self._labels]
        self._labels.update(own)
        free = (str(number) for number in count(1) if str(number) not in self._labels)
        labels = dict(zip(clashing, free, strict=False))
        self._labels.update(labels.values())
        return labels


def _within(outer: str, inner: str | None) -> str:
    return f"{outer}/{inner}" if inner else outer


def _under_heading(elements: list[Element], name: str) -> list[Element]:
    if elements and isinstance(elements[0], Title) and name == f"{elements[0].text}.eml":
        elements = elements[1:]  # a mail that is named after its subject
    shift = 1 + has_title(elements)
    lowered: list[Element] = []
    for element in elements:
        if isinstance(element, Heading):
            element.metadata["level"] = element.metadata.get("level", 1) + shift
        elif isinstance(element, Title):
            heading = Heading(text=element.text, page=element.page, bbox=element.bbox)
            heading.metadata.update({**element.metadata, "level": 2})
            element = heading
        lowered.append(element)
    return lowered


def _with_nested(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        if isinstance(element, Table):
            for cell in element.metadata.get("cells", ()):
                yield from _with_nested(cell.get("blocks", ()))


def _move_to_pages(element: Element, pages: dict[int, int]) -> None:
    element.page = pages.get(element.page or 0)
    for region in element.metadata.get("regions", ()):
        region["page"] = pages[region["page"]]
    if isinstance(element, Table):
        for cell in element.metadata.get("cells", ()):
            if "page" in cell:
                cell["page"] = pages[cell["page"]]


def _note_labels(elements: Iterable[Element]) -> Iterator[str]:
    for element in elements:
        if isinstance(element, Footnote) and (label := element.metadata.get("label")):
            yield label


def _relabel(element: Element, labels: dict[str, str]) -> None:
    def relabelled(marks: list[Mark]) -> list[Mark]:
        return [
            {**mark, "target": labels[mark["target"]]}
            if mark["style"] == "note" and mark.get("target") in labels
            else mark
            for mark in marks
        ]

    if not labels:
        return
    if "marks" in element.metadata:
        element.metadata["marks"] = relabelled(element.metadata["marks"])
    if isinstance(element, Footnote) and element.metadata.get("label") in labels:
        element.metadata["label"] = labels[element.metadata["label"]]
    elif isinstance(element, Table):
        for cell in element.metadata.get("cells", ()):
            if "marks" in cell:
                cell["marks"] = relabelled(cell["marks"])
