"""Give list items Word's own numbering, set up so that it shows the document's labels."""

import re
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

from docx.document import Document as WordFile
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.text.paragraph import Paragraph

from doclane.converters.common.numerals import numeral
from doclane.document.elements import ListItem
from doclane.operations.export.content import xml_text

INDENT = 420  # twentieths of a point, for each level
DEEPEST = 8

_FORMATS = ("lowerRoman", "upperRoman", "lowerLetter", "upperLetter", "chineseCounting")
_NUMERALS = {
    numeral(number, format): (format, number)
    for format in (*reversed(_FORMATS), "decimalEnclosedCircle")
    for number in range(1, 21)
}
_LABEL = re.compile(r"(.*?)([1-9][0-9]{0,3}|[a-zA-Z]+|[一二三四五六七八九十]+|[①-⑳])([\W章节条]*)")


@dataclass(slots=True)
class _Count:
    """One numbering of Word's, and the number that it has reached."""

    id: int
    format: str
    pattern: str  # with {} for the number
    number: int

    def label(self, number: int) -> str:
        return self.pattern.replace("{}", numeral(number, self.format))


class Lists:
    """An item continues the list at its depth if that would give its label, or starts another."""

    def __init__(self, file: WordFile) -> None:
        self._numbering = file.part.numbering_part.element
        self._next_id = 100  # above those of the template
        self._bullets: dict[int, int] = {}
        self._counts: dict[int, _Count] = {}

    def number(self, paragraph: Paragraph, item: ListItem) -> None:
        depth = min(max(item.metadata.get("depth", 0), 0), DEEPEST)
        label = xml_text(item.metadata.get("label", ""))
        properties = paragraph._p.get_or_add_pPr().get_or_add_numPr()  # type: ignore[attr-defined]
        properties.get_or_add_ilvl().val = depth
        properties.get_or_add_numId().val = self._id(depth, label)

    def _id(self, depth: int, label: str) -> int:
        if not label:
            if depth not in self._bullets:
                self._bullets[depth] = self._define(depth, "bullet", "•◦▪"[depth % 3], 1)
            return self._bullets[depth]
        count = self._counts.get(depth)
        if count and count.label(count.number + 1) == label:
            count.number += 1
            return count.id
        format, pattern, number = _parsed(label)
        id = self._define(depth, format, pattern.replace("{}", f"%{depth + 1}"), number)
        self._counts[depth] = _Count(id, format, pattern, number)
        return id

    def _define(self, depth: int, format: str, text: str, start: int) -> int:
        self._next_id += 1
        levels = "".join(
            f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{format}"/>'
            f"<w:lvlText w:val={quoteattr(text)}/><w:pPr>"
            f'<w:ind w:left="{INDENT * (level + 1)}" w:hanging="{INDENT}"/></w:pPr></w:lvl>'
            for level in range(depth + 1)
        )
        opening = f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{self._next_id}">'
        self._numbering.insert(0, parse_xml(f"{opening}{levels}</w:abstractNum>"))
        self._numbering.append(
            parse_xml(
                f'<w:num {nsdecls("w")} w:numId="{self._next_id}">'
                f'<w:abstractNumId w:val="{self._next_id}"/></w:num>'
            )
        )
        return self._next_id


def _parsed(label: str) -> tuple[str, str, int]:
    """A label without a known numeral is shown as it is."""
    if found := _LABEL.fullmatch(label):
        before, written, after = found.groups()
        is_decimal = written.isascii() and written.isdigit()
        if known := ("decimal", int(written)) if is_decimal else _NUMERALS.get(written):
            return known[0], f"{before}{{}}{after}", known[1]
    return "decimal", label, 1
