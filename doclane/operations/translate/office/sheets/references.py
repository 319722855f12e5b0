"""Everything outside cells that names a sheet, a table's column or a cell's text."""

import re
from collections.abc import Callable, Iterator, Mapping
from html import escape, unescape
from urllib.parse import unquote

from doclane.converters.common.archive import Node, local_name
from doclane.converters.xlsx.strings import unescaped
from doclane.operations.translate.office.sheets.formulas import FORMULA_TAGS, listed_choices
from doclane.operations.translate.office.sheets.strings import escaped_name
from doclane.operations.translate.office.sheets.syntax import rewritten
from doclane.operations.translate.office.sheets.uses import CRITERION

# The attributes that repeat a cell's text, by their element.
_REPEATS = {
    "tableColumn": ("name", "totalsRowLabel"),
    **dict.fromkeys(("filter", "customFilter"), ("val",)),
    **dict.fromkeys(("cacheField", "dataField", "pivotField"), ("name",)),
    "s": ("v",),  # an item of a pivot table
    "item": ("n",),
    "slicerCacheDefinition": ("sourceName",),
    "pivotTableDefinition": ("rowHeaderCaption", "colHeaderCaption", "grandTotalCaption"),
}
_REFERS = {
    "hyperlink": ("location",),
    "cfvo": ("val",),
    "formControlPr": ("fmlaLink", "fmlaRange", "fmlaGroup", "fmlaTxbx"),
    "controlPr": ("linkedCell", "listFillRange"),
    "sp": ("textlink",),
    "cameraTool": ("cellRange",),
}
_NAMES_SHEET = {
    "sheet": "name",
    "worksheetSource": "sheet",
    "dataRef": "sheet",
    "rangeSet": "sheet",
}
_IN_RAW_PART = re.compile(r'(<\w+:Fmla\w+>|Target="#)([^<"]+)')


def repeated_texts(root: Node) -> Iterator[tuple[Node, str, str]]:
    """Each as an element, its attribute and the text."""
    for node in root.iter(*(f"{{*}}{tag}" for tag in _REPEATS)):
        for name in filter(node.get, _REPEATS[local_name(node)]):
            yield node, name, unescaped(node.get(name, ""))


class Renaming:
    """`sheets` and `columns` give the new names for old ones in lower case."""

    def __init__(
        self, wording: Callable[[str], str], sheets: Mapping[str, str], columns: Mapping[str, str]
    ) -> None:
        self._wording, self._sheets, self._columns = wording, sheets, columns

    def apply(self, root: Node) -> None:
        for node in root.iter(*FORMULA_TAGS):
            if node.text:
                text = self._choices if listed_choices(node) else self._literal
                node.text = rewritten(node.text, text, self._sheets, self._columns)
        for node, name, old in repeated_texts(root):
            if (new := self._wording(old)) != old:
                node.set(name, escaped_name(new))
        for node in root.iterfind(".//{*}cfRule[@text]"):
            node.set("text", self._wording(node.get("text", "")))
        self._rename_sheets(root)

    def in_raw_part(self, data: bytes) -> bytes:
        """For lists of relationships, and old drawings, which may not be well-formed XML."""

        def renamed(found: re.Match[str]) -> str:
            old = unquote(unescape(found[2])) if "#" in found[1] else unescape(found[2])
            return found[0] if (new := self._reference(old)) == old else found[1] + escape(new)

        text = data.decode(errors="surrogateescape")
        return _IN_RAW_PART.sub(renamed, text).encode(errors="surrogateescape")

    def _rename_sheets(self, root: Node) -> None:
        for node in root.iter(*(f"{{*}}{tag}" for tag in _REFERS)):
            for name in filter(node.get, _REFERS[local_name(node)]):
                if not _is_elsewhere(node):
                    node.set(name, self._reference(node.get(name, "")))
        for node in root.iter(*(f"{{*}}{tag}" for tag in _NAMES_SHEET)):
            name = _NAMES_SHEET[local_name(node)]
            new = self._sheets.get(node.get(name, "").lower())
            if new and (local_name(node) == "sheet" or not _is_elsewhere(node)):
                node.set(name, new)
        for node in root.iterfind("{*}pivotSource/{*}name"):
            if found := re.fullmatch(r"(\[.*?\])(.+)(!.+)", node.text or ""):
                node.text = found[1] + self._sheets.get(found[2].lower(), found[2]) + found[3]

    def _reference(self, text: str) -> str:
        return rewritten(text, str, self._sheets, self._columns)

    def _literal(self, text: str) -> str:
        found = CRITERION.fullmatch(text)
        if (new := self._wording(text)) != text or not found:
            return new
        return (found[1] or "") + self._wording(found[2])

    def _choices(self, text: str) -> str:
        return ",".join(c.replace(c.strip(), self._wording(c.strip())) for c in text.split(","))


def _is_elsewhere(node: Node) -> bool:
    """Whether it has a relationship, which leads to another file."""
    return any(name.endswith("}id") for name in node.keys())  # noqa: SIM118
