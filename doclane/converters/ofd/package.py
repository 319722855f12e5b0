"""The parts of an OFD file: its documents, their pages and their resources."""

import math
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from doclane.converters.common.archive import Archive, Node, parse_xml, parse_xml_text
from doclane.converters.common.encoding import decode

ROOT = "OFD.xml"
POINTS = 72 / 25.4  # in a millimetre, OFD's unit
A4 = (0.0, 0.0, 210.0, 297.0)
MOST_REPEATS = 100_000

Area = tuple[float, float, float, float]
"""Left, top, width and height."""


def numbers(text: str | None) -> list[float]:
    """`g 3 1.5` stands for three of 1.5, and `#ff` is hexadecimal. Other words are passed over."""
    values: list[float] = []
    for times, word in re.findall(r"(?:g\s+(\d{1,9})\s+)?([^\s,]+)", text or ""):
        try:
            value = int(word[1:9], 16) if word.startswith("#") else float(word)
        except ValueError:
            continue
        if math.isfinite(value):
            values += [value] * min(int(times or 1), max(MOST_REPEATS - len(values), 1))
    return values


def number(node: Node, attribute: str, default: float) -> float:
    return next(iter(numbers(node.get(attribute))), default)


def area(text: str | None) -> Area | None:
    values = numbers(text)
    return (values[0], values[1], values[2], values[3]) if len(values) >= 4 else None


def is_set(node: Node, attribute: str, default: bool = False) -> bool:
    return node.get(attribute, str(default)).strip().lower() in ("true", "1")


class Part(NamedTuple):
    """An XML part, with the folder that its references start from."""

    package: Archive
    root: Node
    folder: str

    def all(self, path: str) -> list[Node]:
        """Programs disagree on the namespace, so none is asked for."""
        return self.root.findall(re.sub(r"\w+", r"{*}\g<0>", path))

    def texts(self, path: str) -> list[str]:
        return [node.text for node in self.all(path) if node.text and node.text.strip()]

    def locate(self, reference: str | None) -> str | None:
        """Some programs start from a folder further up than the standard says."""
        reference = (reference or "").strip().replace("\\", "/")
        steps = self.folder.split("/")
        for depth in range(len(steps), -1, -1):
            name = posixpath.normpath(posixpath.join(*steps[:depth], reference))
            if reference and name in self.package:
                return name
        return None

    def data(self, reference: str | None) -> bytes | None:
        return self.package.read(name) if (name := self.locate(reference)) else None

    def open(self, reference: str | None) -> "Part | None":
        """None if it is missing or is not XML."""
        try:
            return open_part(self.package, name) if (name := self.locate(reference)) else None
        except etree.XMLSyntaxError:
            return None


def open_part(package: Archive, name: str) -> Part:
    data = package.read(name)
    try:
        root = parse_xml(data)
    except etree.XMLSyntaxError:  # text copied from a PDF may hold control characters
        text = re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", decode(data))
        root = parse_xml_text(text)
    return Part(package, root, posixpath.dirname(name))


Resources = dict[tuple[str, str], Part]
"""Fonts, pictures and the like, by their tag and their id."""


def resources_in(owner: Part, *paths: str) -> Resources:
    found = {}
    for reference in (text for path in paths for text in owner.texts(path)):
        if part := owner.open(reference):
            folder = posixpath.join(part.folder, part.root.get("BaseLoc", "")).strip("/")
            for node in part.root.iterfind("*/*"):
                key = etree.QName(node).localname, node.get("ID", "")
                found[key] = Part(part.package, node, folder)
    return found


class Body:
    """One of the documents in the file."""

    def __init__(self, entry: Part, main: Part) -> None:
        self.entry, self.main = entry, main
        self.pages = main.all("Pages/Page")
        self.templates = {node.get("ID"): node for node in main.all("CommonData/TemplatePage")}

    @cached_property
    def resources(self) -> Resources:
        return resources_in(self.main, "CommonData/PublicRes", "CommonData/DocumentRes")

    def page_area(self, page: Part | None) -> Area:
        stated = page.texts("Area/PhysicalBox") if page else []
        boxes = map(area, stated + self.main.texts("CommonData/PageArea/PhysicalBox"))
        return next((box for box in boxes if box and min(box[2:]) > 1), A4)

    def annotations(self, page_id: str | None) -> Iterator[Node]:
        for index, reference in self._annotation_files.get(page_id, ()):
            if part := index.open(reference):
                yield from (node for node in part.all("Annot") if is_set(node, "Visible", True))

    @cached_property
    def _annotation_files(self) -> dict[str | None, list[tuple[Part, str | None]]]:
        files: dict[str | None, list[tuple[Part, str | None]]] = {}
        for index in filter(None, map(self.main.open, self.main.texts("Annotations"))):
            for page in index.all("Page"):
                files.setdefault(page.get("PageID"), []).append(
                    (index, page.findtext("{*}FileLoc"))
                )
        return files
