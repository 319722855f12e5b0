"""Translate a docx, pptx or xlsx file: its paragraphs, its charts and their workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

from lxml import etree

from doclane.converters.common.archive import Node, local_name, parse_xml
from doclane.converters.common.ooxml.package import Package
from doclane.errors import DoclaneError
from doclane.operations.translate.office import drawing
from doclane.operations.translate.office.charts import chart_names
from doclane.operations.translate.office.parts import TextPart, shown_roots, write_package
from doclane.operations.translate.office.pictures import alternative_texts
from doclane.operations.translate.office.read_back import name_text_left
from doclane.operations.translate.office.sheets.workbook import Workbook
from doclane.operations.translate.office.slides.deck import Deck
from doclane.operations.translate.office.stretches import (
    OfficeParagraph,
    node_paragraph,
    plain_paragraph,
)
from doclane.operations.translate.office.translating import Translating
from doclane.operations.translate.office.widths import ems
from doclane.operations.translate.office.word import paragraphs as word
from doclane.operations.translate.office.word.bilingual import Bilingual
from doclane.operations.translate.office.word.numbering import renumber
from doclane.operations.translate.office.word.room import FixedRooms

_STRICT_SLIDE = "{http://purl.oclc.org/ooxml/presentationml/main}sld"


class OfficeFile:
    """A package that has been read, and can be written once in another language."""

    def __init__(self, source: Path, format: str) -> None:
        self._source, self._format = source, format
        self._workbook = Workbook(source) if format == "xlsx" else None
        self._deck = Deck(source) if format == "pptx" else None
        self._pages = self._deck.numbers if self._deck else {}
        self._parts = [
            TextPart(name, root, list(_paragraphs(root)), self._pages.get(name))
            for name, root in (() if self._workbook else shown_roots(source))
        ]

    def texts(self) -> Iterator[str]:
        if self._workbook:
            yield from self._workbook.texts()
        for part in self._parts:
            yield from (paragraph.text for paragraph in part.paragraphs)
            yield from (node.text or "" for node in chart_names(part.root))

    def translate(self, target: Path, job: Translating) -> None:
        """A Word file's bilingual edition is written beside `target`."""
        if self._workbook:
            write_package(self._source, target, self._workbook.translate(job))
        else:
            self._translate_parts(target, job)
        name_text_left(self._source, target, self._pages, job)
        if self._deck:
            self._deck.check(target, job.report)

    def _translate_parts(self, target: Path, job: Translating) -> None:
        source, language = job.translation.source, job.translation.target
        bilingual = Bilingual(self._parts) if self._format == "docx" else None
        changed: dict[str, bytes] = {}
        with Package(self._source) as package:
            for part in self._parts:
                part.paragraphs += renumber(part.root, source, language) * (source != language)
                changed |= _translate_chart_data(package, part, job)
            styles = package.related(package.main_part(), "styles")
            styles_root = parse_xml(package.read(styles)) if styles else None
        job.translate((p, part.place) for part in self._parts for p in part.paragraphs)
        for part in self._parts:
            if any(paragraph.changed for paragraph in part.paragraphs):
                self._write(part, job)
            changed |= part.if_changed()
        write_package(self._source, target, changed)
        if bilingual:
            edition = target.with_stem("bilingual")
            write_package(self._source, edition, bilingual.changed_parts(styles_root))

    def _write(self, part: TextPart, job: Translating) -> None:
        rooms, before = FixedRooms(part.root), _unfitted_texts(part.root)
        part.write_paragraphs(job.translation.target)
        rooms.make_room()
        for old, new in zip(before, _unfitted_texts(part.root), strict=True):
            if ems(new) > ems(old):
                job.report.find("text_unfitted", new, **part.place)
        if self._deck:
            self._deck.fit(part.name, part.root)
        # Word would fill a bound control with the source's text again.
        etree.strip_elements(part.root, "{*}dataBinding")


def _paragraphs(root: Node) -> Iterator[OfficeParagraph]:
    yield from word.paragraphs(root)
    yield from drawing.paragraphs(root)
    yield from alternative_texts(root)
    if local_name(root) == "cmLst":  # comments on a slide
        yield from map(node_paragraph, root.iterfind("{*}cm/{*}text"))
    for art in root.iterfind(".//{*}textpath[@string]"):  # WordArt and watermarks
        yield plain_paragraph(art.get("string", ""), partial(art.set, "string"))


def _unfitted_texts(root: Node) -> list[str]:
    """Those of SmartArt and of a Strict slide, whose shapes are not measured."""
    if local_name(root) != "dataModel" and root.tag != _STRICT_SLIDE:
        return []
    return ["".join(run.text or "" for run in node.iter("{*}t")) for node in root.iter("{*}p")]


def _translate_chart_data(package: Package, chart: TextPart, job: Translating) -> dict[str, bytes]:
    """A chart shows its workbook's words again as soon as its data is opened."""
    names = chart_names(chart.root)
    member = package.related(chart.name, "package") if names else None
    if member and member.lower().endswith((".xlsx", ".xlsm")):
        source, target = BytesIO(package.read(member)), BytesIO()
        try:
            workbook = Workbook(source, chart)
        except (zipfile.BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError, DoclaneError):
            message = f"The chart's workbook '{member}' cannot be read, and stays as it was."
            job.report.warn("unreadable_part", message)
        else:
            write_package(source, target, workbook.translate(job))
            return {member: target.getvalue()}
    chart.paragraphs += map(node_paragraph, names)
    return {}
