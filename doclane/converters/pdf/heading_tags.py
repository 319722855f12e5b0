"""Read which of a page's marked content its author tagged as headings.

PDFium goes through the whole file's tags for each page, so its time grows with the square of a
file's length. Here each piece of content is followed up to its own tags.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import pypdfium2.raw as raw

from doclane.engines.pdfium.source import PdfSource

if TYPE_CHECKING:
    import pikepdf

MAX_DEPTH = 32  # the tags of a damaged file may go round in a circle

_LEVELS = {f"/H{level}": level for level in range(1, 7)}
_BLOCKS = frozenset({"/P", "/TD", "/TH", "/LBody"})  # no part of a heading, even inside one
_NEVER_HOLD_HEADINGS = frozenset({"/P", "/Table", "/TOC", "/Span", "/Figure", "/Link", "/Formula"})


class HeadingTags:
    """The tags of one file."""

    def __init__(self, source: PdfSource) -> None:
        self._source = source

    def of(self, number: int) -> dict[int, int]:
        """The heading level for each id of marked content that is tagged as a heading."""
        if not raw.FPDFCatalog_IsTagged(self._source.pdf) or not (objects := self._source.objects):
            return {}
        import pikepdf

        try:
            key = int(objects.pages[number - 1].obj.StructParents)
            elements = pikepdf.NumberTree(self._root().ParentTree, auto_repair=False)[key]
            found = {
                mark: self._level(element)
                for mark, element in enumerate(elements)
                if isinstance(element, pikepdf.Dictionary)
            }
        except (pikepdf.PdfError, LookupError, TypeError, ValueError, AttributeError, RuntimeError):
            return {}  # headings are then found as in a file with no tags
        return {mark: level for mark, level in found.items() if level}

    def _level(self, element: "pikepdf.Object") -> int:
        level = 0
        for _ in range(MAX_DEPTH):
            tag = str(element.get("/S"))
            tag = self._roles.get(tag, tag)
            if tag in (_NEVER_HOLD_HEADINGS if level else _BLOCKS):
                break
            level = level or _LEVELS.get(tag, 0)
            if element.objgen in self._outermost:
                return level
            if (parent := element.get("/P")) is None:
                break  # a file that was tagged anew may keep its old tags, cut off from the root
            element = parent
        return 0

    def _root(self) -> "pikepdf.Object":
        assert self._source.objects
        return self._source.objects.pdf.Root.StructTreeRoot

    @cached_property
    def _roles(self) -> dict[str, str]:
        return {name: str(role) for name, role in self._root().get("/RoleMap", {}).items()}

    @cached_property
    def _outermost(self) -> frozenset[tuple[int, int]]:
        import pikepdf

        children = self._root().K.wrap_in_array()
        return frozenset(x.objgen for x in children if isinstance(x, pikepdf.Dictionary))
