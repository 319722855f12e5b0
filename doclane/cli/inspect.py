"""Draw each page with its elements' boxes, types and order."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from doclane.cli.flags import add_option_flags, option_values
from doclane.cli.page_pictures import page_pictures
from doclane.converters.convert import convert_file
from doclane.converters.options import ConvertOptions
from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.document.elements import Heading, Table
from doclane.document.metadata import Region
from doclane.errors import DoclaneError

COLORS = {
    "title": "#c2185b",
    "heading": "#d32f2f",
    "paragraph": "#1565c0",
    "list_item": "#00838f",
    "table": "#2e7d32",
    "image": "#ef6c00",
    "caption": "#8d6e63",
    "formula": "#6a1b9a",
    "page_header": "#757575",
    "page_footer": "#757575",
}
OTHER_COLOR = "#827717"
LABEL_PIXELS = 12


class Outline(NamedTuple):
    """A labelled rectangle to draw over a page."""

    box: Box
    color: str
    label: str  # a cell has none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  doclane inspect report.pdf --pages 1-3 -o pictures/"
    parser.add_argument("file", metavar="FILE", type=Path, help="a file whose elements have boxes")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, help="where to write; NAME.ext.pages by default"
    )
    add_option_flags(parser, ConvertOptions)


def run(arguments: argparse.Namespace) -> int:
    path: Path = arguments.file
    options = ConvertOptions.parse({**option_values(arguments, ConvertOptions), "images": False})
    document = convert_file(path, options)
    for warning in document.warnings:
        print(f"{path}: warning: {warning.code}: {warning.message}", file=sys.stderr)
    if not any(page.width and page.height for page in document.pages):
        detail = f"'{path.name}' has no pages with boxes to draw. Give a PDF, a picture or slides."
        raise DoclaneError("unsupported_format", detail)
    outlines: dict[int, list[Outline]] = defaultdict(list)
    for number, outline in _outlines(document):
        outlines[number].append(outline)
    folder = arguments.output or Path(f"{path.name}.pages")
    for page, picture in page_pictures(path, document, options.password):
        _draw(picture, page, outlines[page.number])
        target = folder / f"page-{page.number:04}.png"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            picture.save(target, compress_level=2)
        except OSError as error:
            detail = f"'{target}' cannot be written ({error.strerror}). Choose a folder with -o."
            raise DoclaneError("invalid_task", detail) from None
        print(target)
    return 0


def _outlines(document: Document) -> Iterator[tuple[int, Outline]]:
    for order, element in enumerate(document.elements, 1):
        if element.page is None or element.bbox is None:
            continue
        color = COLORS.get(element.type, OTHER_COLOR)
        label = f"{order} {element.type}"
        if isinstance(element, Heading):
            label += f" {element.metadata.get('level', 1)}"
        whole = Region(page=element.page, bbox=element.bbox)
        for region in element.metadata.get("regions", [whole]):
            yield region["page"], Outline(region["bbox"], color, label)
        for cell in element.metadata.get("cells", ()) if isinstance(element, Table) else ():
            if "bbox" in cell:
                yield cell.get("page", element.page), Outline(cell["bbox"], color, "")


def _draw(picture: Image.Image, page: Page, outlines: list[Outline]) -> None:
    scale = picture.width / (page.width or 1)
    pen = ImageDraw.Draw(picture)
    font = ImageFont.load_default(LABEL_PIXELS)
    for box, color, label in outlines:
        left, top, right, bottom = (value * scale for value in box)
        corners = (left, top, max(left, right), max(top, bottom))
        pen.rectangle(corners, outline=color, width=2 if label else 1)
        if label:
            place = (left, max(top - LABEL_PIXELS - 1, 0))
            pen.rectangle(pen.textbbox(place, label, font), fill=color)
            pen.text(place, label, "white", font)
