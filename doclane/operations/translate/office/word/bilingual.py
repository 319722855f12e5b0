"""`bilingual.docx`: the source, with each paragraph followed by its translation."""

import re
from copy import deepcopy

from lxml import etree

from doclane.converters.common.archive import Node, local_name
from doclane.operations.translate.office.parts import TextPart, serialized
from doclane.operations.translate.office.stretches import sibling_tag
from doclane.operations.translate.office.word.paragraphs import value
from doclane.operations.translate.office.word.room import FixedRooms
from doclane.operations.translate.office.word.twin_lists import TwinLists

# What a document may hold only once, or should show only once.
_NOT_REPEATED = """
    bookmarkStart bookmarkEnd commentRangeStart commentRangeEnd commentReference annotationRef
    footnoteReference endnoteReference footnoteRef endnoteRef permStart permEnd drawing pict object
    AlternateContent del moveFrom moveFromRangeStart moveFromRangeEnd moveToRangeStart
    moveToRangeEnd rPrChange pPrChange sdtPr sdtEndPr sectPr
"""
_UNWRAPPED = ("{*}sdt", "{*}sdtContent", "{*}ins", "{*}moveTo")
_REPEATABLE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES|PAGEREF|HYPERLINK)\b", re.I)
_FIRST_PROPERTIES = (
    "pStyle",
    "keepNext",
    "keepLines",
    "pageBreakBefore",
    "framePr",
    "widowControl",
)


class Bilingual:
    """Made before the parts change, of which it keeps copies."""

    def __init__(self, parts: list[TextPart]) -> None:
        words = (part for part in parts if "wordprocessingml" in str(part.root.tag))
        self._copies = {part: deepcopy(part.root) for part in words}
        self._pairs = {
            part: list(zip(copy.iter("{*}p"), part.root.iter("{*}p"), strict=True))
            for part, copy in self._copies.items()
        }

    def changed_parts(self, styles: Node | None) -> dict[str, bytes]:
        numbering = next((p for p in self._copies if local_name(p.root) == "numbering"), None)
        lists = TwinLists(self._copies[numbering], numbering.root, styles) if numbering else None
        changed = {numbering} if numbering else set()
        for part, pairs in self._pairs.items():
            rooms = FixedRooms(self._copies[part])
            for source, translated in pairs:
                twin = _add_twin(source, translated)
                changed |= set() if twin is None else {part}
                if lists and (numbers := lists.numbers_for(source, twin)) is not None:
                    assert twin is not None
                    _set_property(twin, numbers)
            rooms.make_room()
        if lists:
            lists.finish()
        return {part.name: serialized(self._copies[part]) for part in changed}


def _own_text(paragraph: Node) -> str:
    texts = (t for t in paragraph.iter("{*}t") if next(t.iterancestors("{*}p")) is paragraph)
    return "".join(text.text or "" for text in texts)


def _add_twin(source: Node, translated: Node) -> Node | None:
    if _own_text(source) == _own_text(translated):
        return None
    twin = deepcopy(translated)
    # A comment's replies name its last paragraph. Elsewhere the source keeps the ids.
    (twin if next(source.iterancestors("{*}comment"), None) is None else source).attrib.clear()
    etree.strip_elements(twin, *(f"{{*}}{name}" for name in _NOT_REPEATED.split()))
    etree.strip_tags(twin, *_UNWRAPPED)
    _flatten_fields(twin)
    off = {sibling_tag(twin, "val"): "0"}
    _set_property(twin, twin.makeelement(sibling_tag(twin, "pageBreakBefore"), off))
    _keep_on_one_page(source, twin)
    for control in source.iterancestors("{*}sdt"):  # these would allow it one paragraph
        for setting in control.findall("{*}sdtPr/*"):
            if local_name(setting) in ("dataBinding", "text"):
                _remove(setting)
    source.addnext(twin)
    return twin


def _flatten_fields(twin: Node) -> None:
    """A caption's number must not count twice, nor a table of contents begin twice."""
    marks = [value(mark, "fldCharType") for mark in twin.iter("{*}fldChar")]
    codes = [code for code in twin.iter("{*}instrText") if _REPEATABLE_FIELD.match(code.text or "")]
    if not marks.count("begin") == marks.count("end") == len(codes):
        etree.strip_elements(twin, "{*}fldChar", "{*}instrText")
    simple = (value(field, "instr") for field in twin.iter("{*}fldSimple"))
    if not all(map(_REPEATABLE_FIELD.match, simple)):
        etree.strip_tags(twin, "{*}fldSimple")


def _keep_on_one_page(source: Node, twin: Node) -> None:
    """A page or a section that ended after the source ends after its translation."""
    for mark in list(twin.iter("{*}br")):
        if value(mark, "type") in ("page", "column"):
            _remove(mark)
    for node in reversed(source.findall("{*}r/*")):
        if local_name(node) == "t" and (node.text or "").strip():
            break
        if local_name(node) == "br" and value(node, "type") in ("page", "column"):
            etree.SubElement(twin, sibling_tag(twin, "r")).append(node)
    twin[0].extend(source.findall("{*}pPr/{*}sectPr"))


def _set_property(paragraph: Node, setting: Node) -> None:
    """Word refuses a file that has a paragraph's properties out of order."""
    if (properties := paragraph.find("{*}pPr")) is None:
        paragraph.insert(0, properties := paragraph.makeelement(sibling_tag(paragraph, "pPr")))
    etree.strip_elements(properties, str(setting.tag))
    order = (*_FIRST_PROPERTIES, "numPr")
    before = order[: order.index(local_name(setting))]
    properties.insert(sum(local_name(node) in before for node in properties), setting)


def _remove(node: Node) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)
