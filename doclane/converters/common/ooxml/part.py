"""A part of a package that is being converted, and the ways out of it to other parts."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Node
from doclane.converters.common.limits import CellBudget
from doclane.converters.common.ooxml.package import Package, Relationship, Trim, nested_too_deeply
from doclane.converters.common.unseen import UnseenText
from doclane.document import Document

_DAMAGE = (KeyError, EOFError, zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError)


@dataclass(slots=True)
class Conversion:
    """What all the parts of one file share."""

    package: Package
    file: InputFile
    document: Document
    trim: Trim | None = None
    page: int | None = None  # the slide being read
    assets: dict[str, str] = field(default_factory=dict)  # their paths, by part name
    embedded: set[str] = field(default_factory=set)  # the parts already read as files
    budget: CellBudget = field(default_factory=CellBudget)
    unseen: UnseenText = field(default_factory=UnseenText)

    def warn(self, code: str, message: str) -> None:
        self.document.warn(code, message, self.page)


class Part:
    """A missing or damaged part that this one points to costs a warning, not the document."""

    def __init__(self, conversion: Conversion, name: str) -> None:
        self.conversion = conversion
        self.name = name
        self.root: Node = conversion.package.xml(name, conversion.trim)

    @cached_property
    def relationships(self) -> dict[str, Relationship]:
        try:
            return self.conversion.package.relationships(self.name)
        except _DAMAGE:
            self._warn(f"list of what '{self.name}' refers to")
            return {}

    def url(self, id: str | None) -> str | None:
        link = self.relationships.get(id) if id else None
        return link.target if link and link.external else None

    def target(self, id: str | None) -> str | None:
        link = self.relationships.get(id) if id else None
        return link.target if link and not link.external else None

    def id_of(self, kind: str) -> str | None:
        return next((id for id, link in self.relationships.items() if link.kind == kind), None)

    def related(self, kind: str) -> "Part | None":
        id = self.id_of(kind)
        return self.follow(id, f"{kind} part") if id else None

    def follow(self, id: str | None, what: str) -> "Part | None":
        try:
            return Part(self.conversion, self.target(id) or "")
        except _DAMAGE:
            self._warn(what, self.target(id))
            return None

    def data(self, id: str | None, what: str) -> bytes | None:
        try:
            return self.conversion.package.read(self.target(id) or "")
        except _DAMAGE:
            self._warn(what, self.target(id))
            return None

    def asset(self, id: str | None, what: str) -> str | None:
        """Keep the part among the outputs, and give its path there."""
        name, assets = self.target(id) or "", self.conversion.assets
        if name not in assets and (data := self.data(id, what)):
            assets[name] = self.conversion.document.add_asset(data, name.rpartition(".")[2])
        return assets.get(name)

    def _warn(self, what: str, name: str | None = None) -> None:
        subject = f"The {what} '{name}'" if name else f"A {what}"
        self.conversion.warn("unreadable_part", f"{subject} is missing or damaged, and left out.")


@contextmanager
def open_main_part(file: InputFile, document: Document, trim: Trim) -> Iterator[Part]:
    with Package(file.path) as package:
        try:
            yield Part(Conversion(package, file, document, trim), package.main_part())
        except RecursionError:
            raise nested_too_deeply() from None
