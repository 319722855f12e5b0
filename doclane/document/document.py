"""A converted document: its source, pages, elements, warnings and assets."""

import hashlib
from collections.abc import Iterable, MutableMapping
from dataclasses import dataclass, field

from doclane.document.box import box_as_list
from doclane.document.elements import Element, Image
from doclane.document.markdown import write_markdown

SCHEMA = 1
LAID_OUT_PDF = "document.pdf"  # the output that the pages and boxes of `paginate` refer to

# Warnings that say that a later run may do better. A result with one of them is never cached.
DEGRADED_CODES = frozenset({"engine_unavailable", "engine_failed"})


@dataclass(slots=True)
class Source:
    name: str
    format: str
    size: int
    sha256: str
    engine: str | None = None  # the outside program or library that read it, if any


@dataclass(slots=True)
class Page:
    number: int
    width: float | None = None
    height: float | None = None
    unit: str | None = None
    name: str | None = None  # of a sheet or a layout
    part: str | None = None  # the member of an archive or a mail that it belongs to
    part_page: int | None = None  # its number there


@dataclass(slots=True, frozen=True)
class Notice:
    """A warning: content that could not be read, or was guessed."""

    code: str
    message: str
    page: int | None = None


def is_degraded(warnings: Iterable[Notice]) -> bool:
    return any(warning.code in DEGRADED_CODES for warning in warnings)


@dataclass(slots=True)
class Document:
    source: Source
    pages: list[Page] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    assets: MutableMapping[str, bytes] = field(default_factory=dict, repr=False)
    """Further output files by relative path: pictures, attachments, geometry."""
    unkept: list[tuple[Image, bytes]] = field(default_factory=list, repr=False, compare=False)
    """During a conversion: pictures of print that are not among the assets, until they are read."""
    small_pictures: list[Image] = field(default_factory=list, repr=False, compare=False)
    """During a conversion: those that are placed too small to be looked at for print."""

    def warn(self, code: str, message: str, page: int | None = None) -> None:
        self.warnings.append(Notice(code, message, page))

    def add_asset(self, data: bytes, suffix: str) -> str:
        """Keep a file under its hash, so that repeats are kept once. Returns its path."""
        extension = "".join(c for c in suffix.lower() if c.isascii() and c.isalnum())[:8] or "bin"
        path = f"assets/{hashlib.sha256(data).hexdigest()[:16]}.{extension}"
        self.assets[path] = data
        return path

    def to_markdown(self) -> str:
        return write_markdown(self.elements)

    def to_json(self) -> bytes:
        import orjson

        fields = {
            "schema": SCHEMA,
            "source": self.source,
            "pages": self.pages,
            "elements": self.elements,
            "warnings": self.warnings,
        }
        option = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
        return orjson.dumps(fields, default=box_as_list, option=option)
