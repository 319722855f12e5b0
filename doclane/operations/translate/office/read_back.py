"""Read a written Office file for source text that stayed, wherever in it that may be."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from doclane.converters.common.archive import Archive, Node, local_name, parse_xml
from doclane.converters.common.ooxml.package import Package
from doclane.engines.translation.languages import alphabet_of, alphabets
from doclane.operations.translate.markup import Marked, Text
from doclane.operations.translate.office import drawing
from doclane.operations.translate.office.charts import chart_names
from doclane.operations.translate.office.parts import member_names, place_of, shown_roots
from doclane.operations.translate.office.pictures import (
    ShownPicture,
    sheet_pictures,
    shown_pictures,
    theme_backgrounds,
)
from doclane.operations.translate.office.translating import Translating
from doclane.operations.translate.office.word import paragraphs as word

# Latin and Greek letters stand in every language's text.
_SHARED_ALPHABETS = ("LATIN", "GREEK")
_EMBEDDED_DOCUMENT = re.compile(
    r"Word|Excel|PowerPoint|Visio|Acro|MSGraph|LibreOffice|WPS|ET\.", re.I
)
_ACTIVE_X = re.compile(r".*/activeX\d+\.xml", re.I)
_CELL_STYLES = re.compile(r"xl/styles\.xml", re.I)
_FORMAT_WORDS = re.compile(r'"([^"]+)"|[^\x00-\x7f]+(?![^\[]*\])')


def name_text_left(source: Path, written: Path, pages: dict[str, int], job: Translating) -> None:
    """What the report has as kept is not named a second time."""
    translation, blocks = job.translation, job.report.blocks
    alphabet = alphabet_of(translation.source)
    is_telling = alphabet not in (*_SHARED_ALPHABETS, alphabet_of(translation.target))
    roots = () if is_telling else shown_roots(source)
    given = {text for name, root in roots for text in _texts(name, root, only_prose=True)}
    # A name that the engine carried over into its translation is meant to be there.
    known = "\n".join(
        block["source"] if block["status"] == "kept" else block["translation"] * (not is_telling)
        for block in blocks
    )
    objects: dict[tuple[str, str], None] = {}
    texts: dict[tuple[str, str], None] = {}
    pictures: list[tuple[str, ShownPicture]] = []
    with Package(written) as package:
        for name, root in shown_roots(written):
            texts |= dict.fromkeys(_texts(name, root, only_prose=not is_telling))
            objects |= dict.fromkeys((name, kind) for kind in _embedded_documents(root))
            pictures += [(name, picture) for picture in shown_pictures(root)]
            pictures += theme_backgrounds(package, name, root)
        pictures += sheet_pictures(package, member_names(written))
        _name_pictures(package, pictures, pages, job)
    _name_fixed_words(written, job)
    for name, kind in objects:
        job.report.find("text_left", f"Embedded object: {kind}", **place_of(name, pages.get(name)))
    for name, text in texts:
        stayed = alphabets(text)[alphabet] if is_telling else (name, text) in given
        if stayed and any(part.strip() not in known for part in _prose(text, job)):
            job.report.find("text_left", text, **place_of(name, pages.get(name)))


def _name_pictures(
    package: Package,
    pictures: list[tuple[str, ShownPicture]],
    pages: dict[str, int],
    job: Translating,
) -> None:
    relationships = cache(package.relationships)
    fills = dict.fromkeys(placed for placed in pictures if placed[1].is_fill)
    others = (placed for placed in pictures if not placed[1].is_fill)
    for part, (name, id, is_content, is_fill) in (*fills, *others):
        link = relationships(part).get(id)
        if is_content or (link and job.picture_words.may_be_in(package, link.target, is_fill)):
            job.report.find("picture_unread", name, **place_of(part, pages.get(part)))


def _name_fixed_words(written: Path, job: Translating) -> None:
    """Those of number formats, and of controls that keep them in binary."""
    names = member_names(written)
    for name in filter(_ACTIVE_X.fullmatch, names):
        job.report.find("text_left", "ActiveX control", **place_of(name, None))
    for name in filter(_CELL_STYLES.fullmatch, names):
        with Archive(written) as archive:
            root = parse_xml(archive.read(name))
        used = {style.get("numFmtId") for style in root.iterfind("{*}cellXfs/{*}xf")}
        for node in root.iterfind("{*}numFmts/{*}numFmt"):
            code = node.get("formatCode", "")
            words = " ".join(found[1] or found[0] for found in _FORMAT_WORDS.finditer(code))
            if node.get("numFmtId") in used and job.translation.wants(words):
                job.report.find("text_left", f"Number format {code}", **place_of(name, None))


def _prose(text: str, job: Translating) -> Iterator[str]:
    """Its parts that have words to translate, apart from addresses and the like."""
    marked: Marked[None, None] = Marked([Text(text, None)])
    return filter(job.translation.wants, re.split(r"\[\d+\]|[\t\r\n]", marked.text))


def _embedded_documents(root: Node) -> Iterator[str]:
    """They are shown as stored pictures, which a translation of them would not change."""
    nodes = root.iter("{*}oleObj", "{*}oleObject", "{*}OLEObject")
    kinds = (node.get("progId") or node.get("ProgID") or "" for node in nodes)
    return filter(_EMBEDDED_DOCUMENT.match, kinds)


def _texts(name: str, root: Node, only_prose: bool) -> Iterator[tuple[str, str]]:
    return ((name, text.strip()) for text in _shown(root, only_prose) if text and text.strip())


def _shown(root: Node, only_prose: bool) -> Iterator[str | None]:
    is_template = local_name(root) in drawing.TEMPLATES
    for node in root.iter("{*}t"):
        is_hidden = is_template and drawing.is_prompt(node)
        if not is_hidden and not (only_prose and _is_no_prose(node)):
            yield node.text
    yield from (node.text for node in (*chart_names(root), *root.iter("{*}text")))
    yield from (node.get("string") for node in root.iter("{*}textpath"))
    yield from (word.value(node, "displayText") for node in root.iter("{*}listItem"))
    for level in root.iter("{*}lvl") if local_name(root) == "numbering" else ():
        if word.value(level.find("{*}numFmt")) != "bullet":
            yield word.value(level.find("{*}lvlText"))


def _is_no_prose(text: Node) -> bool:
    """Code, an equation, or a slide's number or date."""
    run = text.getparent()
    assert run is not None
    if "wordprocessingml" in str(text.tag):
        return word.is_code(text)
    return "/math" in str(text.tag) or local_name(run) == "fld" or drawing.is_code(run)
