"""The XML parts of a package that hold text, and writing a package with some parts replaced."""

import re
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lxml import etree

from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.operations.translate.office.stretches import OfficeParagraph

_HAS_TEXT = re.compile(
    rb"<(\w+:)?(t|v|text|textpath|lvlText|pic|pict|blip|background|cNvPr|oleObj\w*|OLEObject)[ >]"
    rb"|^\xff\xfe|^\xfe\xff"
)
_NOT_SHOWN = re.compile(r"(^|/)(glossary|customXml|theme|externalLinks|revisions)/", re.IGNORECASE)

Source = Path | IO[bytes]


@dataclass(slots=True, eq=False)
class TextPart:
    """An XML part of a package, with the paragraphs to translate."""

    name: str
    root: Node
    paragraphs: list[OfficeParagraph] = field(default_factory=list)
    page: int | None = None  # a slide's number
    _as_read: int = 0

    def __post_init__(self) -> None:
        self._as_read = hash(serialized(self.root))

    @property
    def place(self) -> dict[str, object]:
        return place_of(self.name, self.page)

    def write_paragraphs(self, language: str) -> None:
        for paragraph in self.paragraphs:
            if paragraph.changed:
                paragraph.write(paragraph.pieces, language)

    def if_changed(self) -> dict[str, bytes]:
        data = serialized(self.root)
        return {} if hash(data) == self._as_read else {self.name: data}


def place_of(part: str, page: int | None) -> dict[str, object]:
    """Where the report says that a text is."""
    return {"part": part, "page": page} if page else {"part": part}


def member_names(source: Source) -> list[str]:
    """In reading order: slide 2 before slide 10."""
    with zipfile.ZipFile(source) as listing:
        names = set(listing.namelist())
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(8), name))


def shown_roots(source: Source, only_with_text: bool = True) -> Iterator[tuple[str, Node]]:
    with Archive(source) as archive:
        for name in member_names(source):
            if name.lower().endswith(".xml") and not _NOT_SHOWN.search(name):
                data = archive.read(name)
                if _HAS_TEXT.search(data) or (data and not only_with_text):
                    yield name, parse_xml(data)


def serialized(root: Node) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def write_package(source: Source, target: Source, changed: Mapping[str, bytes]) -> None:
    """Every other member is copied byte for byte."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in {member.filename: member for member in old.infolist()}.values():
            entry = zipfile.ZipInfo(member.filename)  # with a fixed date
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, member.file_size
            if member.filename in changed:
                new.writestr(entry, changed[member.filename])
            else:
                with old.open(member) as reading, new.open(entry, "w") as writing:
                    shutil.copyfileobj(reading, writing)
