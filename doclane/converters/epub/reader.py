"""EPUB books: each chapter in the order of the spine."""

import posixpath
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node, parse_xml
from doclane.converters.common.encoding import decode
from doclane.converters.common.html.page import HtmlContext, read_page
from doclane.document import Document
from doclane.document.elements import Element, Heading, Paragraph, Title
from doclane.errors import DoclaneError

ENCRYPTION = "META-INF/encryption.xml"


def read(file: InputFile, document: Document) -> None:
    with Archive(file.path) as book:
        rootfiles = parse_xml(book.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        package_path = next(rootfiles).get("full-path", "")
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
            headings = (element.text for element in elements if isinstance(element, Heading))
            # Long chapters are split over files, and only the first has a name.
            chapter = names.get(path) or next(headings, "") or chapter
            for element in elements:
                element.metadata["chapter"] = chapter or posixpath.basename(path)
            document.elements.extend(elements)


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


def _chapter_names(book: Archive, package_path: str, items: list[Node]) -> dict[str, str]:
    """By path, from the navigation page of EPUB 3 or the NCX of EPUB 2."""
    names: dict[str, str] = {}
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
            names.setdefault(_resolve(path, link.get("href", "")), _text(link))
        for target in contents.iterfind(".//{*}navPoint/{*}content"):
            names.setdefault(_resolve(path, target.get("src", "")), _text(target.getprevious()))
    return names


def _text(node: Node | None) -> str:
    return "" if node is None else " ".join("".join(node.itertext()).split())
