"""Pictures that were placed in cells, and not over them."""

from collections.abc import Iterator
from functools import cached_property

from doclane.converters.common.archive import Node
from doclane.converters.common.grid.cells import Place, SheetGrid
from doclane.converters.common.ooxml.markup import (
    R,
    integer,
)
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.ooxml.pictures import read_picture
from doclane.converters.common.ooxml.sheet_drawing import SHAPE_PROPERTIES, read_blips
from doclane.document.elements import Element


class CellPictures:
    """Pictures that are a cell's value. WPS names them in a formula, and Excel numbers them."""

    def __init__(self, book: Part) -> None:
        self._book = book

    def put(self, key: str, place: Place, grid: SheetGrid) -> None:
        """Replace the cell's stand-in value, which is an error or the formula's own text."""
        if pictures := list(self._read(key)):
            y, x = place
            grid.put_row(
                y, ["" if at == x else text for at, text in enumerate(grid.rows.get(y, ()))]
            )
            grid.attach(place, pictures, y)
        elif not key.isdecimal():
            self._book.conversion.warn("unreadable_part", "A cell's picture is not in the file.")

    def _read(self, key: str) -> Iterator[Element]:
        if not key.isdecimal():
            if key in self._named:
                yield from read_blips(*self._named[key])
        elif key in self._numbered:
            yield from read_picture(*self._numbered[key])

    @cached_property
    def _named(self) -> dict[str, tuple[Part, Node]]:
        part = self._book.related("cellImage")
        if part is None:
            return {}
        return {
            properties.get("name", ""): (part, picture)
            for picture in part.root.iter("{*}pic")
            for properties in picture.iterfind(SHAPE_PROPERTIES)
        }

    @cached_property
    def _numbered(self) -> dict[str, tuple[Part, str, str]]:
        """A cell's `vm` leads to a rich value, and that to a relationship, each by position."""
        kinds = ("sheetMetadata", "rdRichValue", "rdRichValueStructure", "richValueRel")
        metadata, values, structures, links = map(self._book.related, kinds)
        if not (metadata and values and structures and links):
            return {}
        ids = dict(enumerate(link.get(R + "id", "") for link in links.root))
        keys = dict(enumerate([key.get("n") for key in structure] for structure in structures.root))
        fields = {
            index: dict(
                zip(keys.get(integer(value.get("s")), ()), (v.text for v in value), strict=False)
            )
            for index, value in enumerate(values.root)
        }
        rich = dict(enumerate(integer(node.get("i")) for node in metadata.root.iter("{*}rvb")))
        found = {}
        for number, record in enumerate(metadata.root.iterfind("{*}valueMetadata/{*}bk/{*}rc"), 1):
            value = fields.get(rich.get(integer(record.get("v")), -1), {})
            if id := ids.get(integer(value.get("_rvRel:LocalImageIdentifier"), -1)):
                found[str(number)] = (links, id, value.get("Text") or "")
        return found
