"""EPUB books: each chapter in the order of the spine."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.converters.common.encoding import decode
from doclane.converters.common.flow.set_apart import with_headings
from doclane.converters.common.html.page import HtmlContext, read_page
from doclane.document import Document
from doclane.document.elements import Element, Heading, Paragraph, Title
from doclane.errors import DoclaneError
from doclane.outline.contents import key_of
from doclane.outline.numbering import without_number
from doclane.outline.retyping import as_heading

ENCRYPTION = "META-INF/encryption.xml"
MAX_NAME = 160  # characters


class _Name(NamedTuple):
    """An entry of the table of contents."""

    text: str
    level: int  # from 1


def read(file: InputFile, document: Document) -> None:
    with Archive(file.path) as book:
        rootfiles = parse_xml(book.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        package_path = next((rootfile.get("full-path", "") for rootfile in rootfiles), "")
        package = parse_xml(book.read(package_path))
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        spine = [items.get(ref.get("idref")) for ref in package.iterfind("{*}spine/{*}itemref")]
        chapters = [_resolve(package_path, i.get("href", "")) for i in spine if i is not None]
        if not any(path in book for path in chapters):
            raise DoclaneError("corrupt_file", f"'{file.name}' holds no chapter. Export it again.")
        _refuse_drm(book, chapters)
        names = _chapter_names(book, package_path, list(items.values()))
        document.elements.extend(_front_matter(package))
        context = HtmlContext(document, file.options.images, relative_links=False)
        chapter = ""
        for done, path in enumerate(dict.fromkeys(chapters)):
            file.progress.report("chapters", done, len(chapters))
            elements = _read_chapter(book, path, file, context)
            _mark_named(elements, names.get(path, []))
            if not any(isinstance(element, Heading) for element in elements):
                elements = with_headings(elements)
            headings = (element.text for element in elements if isinstance(element, Heading))
            # Long chapters are split over files, and only the first has a name.
            named = (name.text for name in names.get(path, ()))
            chapter = next(named, "") or next(headings, "") or chapter
            for element in elements:
                element.metadata["chapter"] = chapter or posixpath.basename(path)
            document.elements.extend(elements)


def _mark_named(elements: list[Element], names: list[_Name]) -> None:
    """A paragraph that the table of contents names is a heading, however it is marked up."""
    wanted = {key: name for name in names for key in _keys(name.text)}
    names = list(wanted.values())  # a book may list each chapter twice
    found = {
        wanted.get(key) for e in elements if isinstance(e, Heading) for key in _keys(e.text)
    } | {None}
    place = 0
    while place < len(elements) and not found.issuperset(names):
        for lines in (elements[place : place + 2], [elements[place]]):  # "Chapter 2", and its name
            if all(line.type == "paragraph" and len(line.text) < MAX_NAME for line in lines):
                named = (wanted.get(key) for key in _keys(" ".join(line.text for line in lines)))
                if name := next((name for name in named if name not in found), None):
                    elements[place : place + len(lines)] = [as_heading(lines, name.level)]
                    found.add(name)
                    break
        place += 1


def _keys(name: str) -> list[str]:
    """The contents and the chapter need not both give its number."""
    return [key for key in (key_of(name), key_of(without_number(name))) if key]


def _read_chapter(book: Archive, path: str, file: InputFile, context: HtmlContext) -> list[Element]:
    context = replace(context, embedded=partial(_member, book, path))
    if path not in book:
        context.document.warn("unreadable_part", f"The chapter '{path}' is not in the file.")
        return []
    if path.lower().endswith((".jpg", ".jpeg", ".png", ".gif", ".webp")):
        picture = context.picture(posixpath.basename(path), "")
        return [picture] if picture else []
    markup = decode(book.read(path), context.document, chosen=file.options.encoding)
    return read_page(markup, context)


def _resolve(origin: str, href: str) -> str:
    path = posixpath.join("/", posixpath.dirname(origin), unquote(href.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


def _member(book: Archive, origin: str, href: str) -> bytes | None:
    path = _resolve(origin, href)
    return book.read(path) if path in book else None


def _refuse_drm(book: Archive, chapters: list[str]) -> None:
    """Obfuscated fonts are listed in the same place, and do no harm."""
    locked = (
        parse_xml(book.read(ENCRYPTION)).iter("{*}CipherReference") if ENCRYPTION in book else ()
    )
    if {_resolve("", reference.get("URI", "")) for reference in locked} & set(chapters):
        raise DoclaneError(
            "unsupported_format", "The book is locked by DRM. Use a copy without it."
        )


def _front_matter(package: Node) -> list[Element]:
    title = _text(package.find("{*}metadata//{*}title"))
    authors = ", ".join(filter(None, map(_text, package.iterfind("{*}metadata//{*}creator"))))
    elements: list[Element] = [Title(text=title), Paragraph(text=authors)]
    return [element for element in elements if element.text]


def _chapter_names(book: Archive, package_path: str, items: list[Node]) -> dict[str, list[_Name]]:
    """By path, from the navigation page of EPUB 3 or the NCX of EPUB 2."""
    names: dict[str, list[_Name]] = {}

    def add(origin: str, href: str, text: str, holders: Iterator[Node]) -> None:
        if any(map(str.isalpha, text)) or "#" not in href:  # and not a page's number
            name = _Name(text, max(sum(1 for _ in holders), 1))
            names.setdefault(_resolve(origin, href), []).append(name)

    for item in items:
        if "nav" not in item.get("properties", "").split() and "ncx" not in item.get(
            "media-type", ""
        ):
            continue
        path = _resolve(package_path, item.get("href", ""))
        try:
            contents = parse_xml(book.read(path))
        except (KeyError, SyntaxError):
            continue  # the chapters' own headings name them instead
        for link in contents.iterfind(".//{*}nav//{*}a"):
            add(path, link.get("href", ""), _text(link), link.iterancestors("{*}li"))
        for target in contents.iterfind(".//{*}navPoint/{*}content"):
            label = _text(target.getprevious())
            add(path, target.get("src", ""), label, target.iterancestors("{*}navPoint"))
    return names


def _text(node: Node | None) -> str:
    return "" if node is None else " ".join("".join(node.itertext()).split())
