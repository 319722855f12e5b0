"""Translate the parts of a package that hold paragraphs, and copy the rest byte for byte."""

import re
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from doclane.converters.common.archive import Archive, Node, local_name, parse_xml
from doclane.operations.translate.batches import Translation
from doclane.operations.translate.office import drawing, word
from doclane.operations.translate.office.stretches import OfficeParagraph, Stretch
from doclane.operations.translate.report import Report

_HAS_TEXT = re.compile(rb"<(\w+:)?t[ >]|^\xff\xfe|^\xfe\xff")
_NOT_SHOWN = re.compile(r"(^|/)(glossary|customXml|theme)/", re.IGNORECASE)


@dataclass(slots=True)
class TextPart:
    """An XML part of a package, with the paragraphs to translate."""

    name: str
    root: Node
    paragraphs: list[OfficeParagraph]

    def texts(self) -> Iterator[tuple[Stretch, str]]:
        for paragraph in self.paragraphs:
            yield from ((s, s.marked.text) for s in paragraph.stretches if s.marked)


def read_parts(path: Path) -> list[TextPart]:
    with Archive(path) as archive, zipfile.ZipFile(path) as listing:
        names = [n for n in listing.namelist() if n.lower().endswith(".xml")]
        parts = []
        for name in sorted(set(names), key=_in_reading_order):
            if not _NOT_SHOWN.search(name) and _HAS_TEXT.search(data := archive.read(name)):
                root = parse_xml(data)
                parts.append(
                    TextPart(name, root, [*word.paragraphs(root), *drawing.paragraphs(root)])
                )
        return parts


def _in_reading_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(8), name)


def translate_package(
    source: Path, parts: list[TextPart], target: Path, translation: Translation, report: Report
) -> None:
    wanted = [(p, s, text) for p in parts for s, text in p.texts() if translation.wants(text)]
    outcomes = translation.translate([text for _, _, text in wanted])
    for (part, stretch, text), outcome in zip(wanted, outcomes, strict=True):
        report.add("paragraph", text, outcome, part=part.name)
        if outcome.text is not None:
            stretch.replace(outcome.text)
    changed = {part.name: data for part in parts if (data := _rewritten(part, translation.target))}
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in {member.filename: member for member in old.infolist()}.values():
            entry = zipfile.ZipInfo(member.filename)  # with a fixed date
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, member.file_size
            if member.filename in changed:
                new.writestr(entry, changed[member.filename])
            else:
                with old.open(member) as reading, new.open(entry, "w") as writing:
                    shutil.copyfileobj(reading, writing)


def _rewritten(part: TextPart, language: str) -> bytes | None:
    changed = [p for p in part.paragraphs if any(stretch.changed for stretch in p.stretches)]
    if not changed:
        return None
    lengths = drawing.text_lengths(part.root)
    for paragraph in changed:
        paragraph.write([piece for s in paragraph.stretches for piece in s.whole], language)
    if local_name(part.root) == "sld":
        drawing.shrink_grown_text(lengths, drawing.text_lengths(part.root))
    for binding in list(part.root.iterfind(".//{*}sdtPr/{*}dataBinding")):
        control = binding.getparent()  # Word would fill it with the source's text again
        if control is not None:
            control.remove(binding)
    return etree.tostring(part.root, xml_declaration=True, encoding="UTF-8", standalone=True)
