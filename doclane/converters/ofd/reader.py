"""Read an OFD file as a PDF that shows the same, so that both formats get one page analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pikepdf

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Archive, Node
from doclane.converters.common.members import Member, listed, shown_name
from doclane.converters.ofd.as_pdf import PdfCopy
from doclane.converters.ofd.package import POINTS, ROOT, Area, Body, Part, is_set, open_part
from doclane.converters.ofd.seals import Seal, seals_by_page
from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Image
from doclane.errors import DoclaneError, damaged

MOST_QUICK_PAGES, MOST_QUICK_BYTES = 50, 8 << 20


def read(file: InputFile, document: Document) -> None:
    package = file.resources.enter_context(Archive(file.path))
    bodies = list(_bodies(package, file.name, document))
    pages = [(body, entry) for body in bodies for entry in body.pages]
    if not pages:
        raise _unreadable(package, file.name)
    chosen = set(file.options.page_numbers(len(pages)))
    if len(chosen) > MOST_QUICK_PAGES or file.path.stat().st_size > MOST_QUICK_BYTES:
        file.progress.expect_slow()
    with TemporaryDirectory() as folder:
        path = Path(folder, "pages.pdf")
        with pikepdf.new() as pdf:
            copy = PdfCopy(pdf)
            seals = _copy_pages(file, pages, chosen, copy, document)
            for body in bodies:
                copy.add_outline(body)
            copy.save(path)
        file.read_other(replace(file, path=path, format="pdf"), document)
    for seal in seals:
        before = (i for i, e in enumerate(document.elements) if (e.page or 0) > (seal.page or 0))
        document.elements.insert(next(before, len(document.elements)), seal)
    for body in bodies:
        _enclose_attachments(file, body, document)


def _bodies(package: Archive, name: str, document: Document) -> Iterator[Body]:
    root = open_part(package, ROOT)
    for number, node in enumerate(root.all("DocBody"), 1):
        if main := root.open(node.findtext("{*}DocRoot")):
            yield Body(Part(package, node, ""), main)
        else:
            document.warn(
                "unreadable_part", f"Document {number} of '{name}' is missing or damaged."
            )


def _unreadable(package: Archive, name: str) -> DoclaneError:
    if "Encryptions.xml" not in package:
        return damaged(name)
    detail = f"'{name}' is an encrypted OFD file, which Doclane cannot open. Save a plain copy."
    return DoclaneError("unsupported_format", detail)


def _copy_pages(
    file: InputFile,
    pages: Sequence[tuple[Body, Node]],
    chosen: set[int],
    copy: PdfCopy,
    document: Document,
) -> list[Image]:
    """Returns the seals. Drawn on the page, one would take the text under it for its own."""
    stamped = {body: seals_by_page(body) for body in dict(pages)}
    seals, found = [], 0
    for number, (body, entry) in enumerate(pages, 1):
        file.progress.report("pages", 0, len(chosen))
        if number not in chosen:
            copy.skip_page()
            continue
        page = body.main.open(entry.get("BaseLoc"))
        found += page is not None
        if not copy.add_page(body, entry, page):
            message = f"Some of what page {number} shows is damaged, or missing from the file."
            document.warn("damaged_page", message, number)
        for box, seal in stamped[body].get(entry.get("ID"), ()):
            seals.append(image := _seal_element(seal, file.options.images, document))
            image.page, image.bbox = number, _on_page(box, body.page_area(page))
    if not found:
        raise _unreadable(pages[0][0].main.package, file.name)
    return seals


def _seal_element(seal: Seal, is_kept: bool, document: Document) -> Image:
    image = Image(text=seal.text, metadata={"role": "seal"})
    if seal.name and not seal.text:
        image.metadata["alt"] = seal.name
    if seal.picture and is_kept:
        image.metadata["asset"] = document.add_asset(seal.picture, seal.suffix)
    return image


def _on_page(box: Area, page: Area) -> Box:
    left, top = box[0] - page[0], box[1] - page[1]
    edges = zip((left, top, left + box[2], top + box[3]), page[2:] * 2, strict=True)
    return Box(*(min(max(edge, 0), most) for edge, most in edges)).scaled(POINTS).rounded(2)


def _enclose_attachments(file: InputFile, body: Body, document: Document) -> None:
    """Those that a viewer lists. An invoice also hides its own data as one."""
    for index in filter(None, map(body.main.open, body.main.texts("Attachments"))):
        for node in index.all("Attachment"):
            if not is_set(node, "Visible", True):
                continue
            place = (node.findtext("{*}FileLoc") or "").strip()
            name = node.get("Name", "").removesuffix(suffix := PurePosixPath(place).suffix) + suffix
            if file.options.attachments and not file.options.pages:
                file.members.append(Member(name, partial(_content, index, place)))
            else:
                document.elements.append(listed(shown_name(name)))


def _content(index: Part, place: str) -> Iterator[bytes]:
    if (data := index.data(place)) is None:
        raise DoclaneError("corrupt_file", "It is missing from the file.")
    yield data
