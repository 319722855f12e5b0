"""In the bilingual edition, translations count in lists of their own, beside the source's."""

from copy import deepcopy

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import integer
from doclane.operations.translate.office.stretches import sibling_tag
from doclane.operations.translate.office.word.numbering import set_value
from doclane.operations.translate.office.word.paragraphs import value

_OWN_TO_ONE_LIST = ("{*}nsid", "{*}tmpl", "{*}name", "{*}styleLink", "{*}pStyle")


class TwinLists:
    """Adds the `translated` lists to the source's `numbering`, under new ids."""

    def __init__(self, numbering: Node, translated: Node, styles: Node | None) -> None:
        self._numbering = numbering
        found = () if styles is None else styles.iter("{*}style")
        self._styles = {value(style, "styleId"): style for style in found}
        self._lists = {value(n, "numId"): n for n in translated.findall("{*}num")}
        definitions = translated.findall("{*}abstractNum")
        self._definitions = {value(n, "abstractNumId"): n for n in definitions}
        self._shift = 1 + max(map(integer, [*self._lists, *self._definitions]), default=0)
        self._used: set[str] = set()
        self._out_of_step: set[tuple[str, int]] = set()  # definitions and levels

    def numbers_for(self, source: Node, twin: Node | None) -> Node | None:
        """The w:numPr for the twin of a numbered paragraph."""
        id, level = self._list_of(source)
        if (definition := self._definition_of(id)) is None:
            return None
        if twin is None:
            self._out_of_step.add((value(definition, "abstractNumId"), level))
            return None
        self._used.add(id)
        numbers = twin.makeelement(sibling_tag(twin, "numPr"))
        for name, number in (("ilvl", level), ("numId", integer(id) + self._shift)):
            set_value(etree.SubElement(numbers, sibling_tag(twin, name)), str(number))
        return numbers

    def finish(self) -> None:
        copies: dict[str, Node] = {}
        for id in sorted(self._used):
            definition = self._definition_of(id)
            assert definition is not None
            old = value(definition, "abstractNumId")
            new = str(integer(old) + self._shift)
            if old not in copies:
                copies[old] = self._copy(definition, old)
                set_value(copies[old], new, "abstractNumId")
                self._numbering.findall("{*}abstractNum")[-1].addnext(copies[old])
            twin = self._copy(self._lists[id], old)
            twin.attrib.clear()
            set_value(twin, str(integer(id) + self._shift), "numId")
            for link in twin.findall("{*}abstractNumId"):
                set_value(link, new)
            self._numbering.findall("{*}num")[-1].addnext(twin)

    def _copy(self, node: Node, definition: str) -> Node:
        """Where an item has no translation the twins would miscount, so they show no number."""
        copy = deepcopy(node)
        etree.strip_elements(copy, *_OWN_TO_ONE_LIST)
        skipped = [level for id, level in self._out_of_step if id == definition]
        for level in copy.iter("{*}lvl") if skipped else ():
            if integer(value(level, "ilvl")) >= min(skipped):
                for label in level.findall("{*}lvlText"):
                    set_value(label, "")
        return copy

    def _definition_of(self, id: str) -> Node | None:
        if id not in self._lists:
            return None
        definition = self._definitions.get(value(self._lists[id].find("{*}abstractNumId")))
        if definition is None or not (style := value(definition.find("{*}numStyleLink"))):
            return definition
        owners = (d for d in self._definitions.values() if value(d.find("{*}styleLink")) == style)
        return next(owners, None)

    def _list_of(self, paragraph: Node) -> tuple[str, int]:
        """A paragraph may have its list and its level from its style, or from that one's base."""
        lineage: list[str] = []
        style = value(paragraph.find("{*}pPr/{*}pStyle"))
        while style in self._styles and style not in lineage:
            lineage.append(style)
            style = value(self._styles[style].find("{*}basedOn"))
        holders = [paragraph, *(self._styles[style] for style in lineage)]
        id, level = (
            next(filter(None, (value(n.find(f"{{*}}pPr/{{*}}numPr/{name}")) for n in holders)), "")
            for name in ("{*}numId", "{*}ilvl")
        )
        if not level and (definition := self._definition_of(id)) is not None:
            linked = (n for n in definition if value(n.find("{*}pStyle")) in lineage)
            level = value(next(linked, None), "ilvl")
        return id, integer(level)
