"""Pictures of a converted file's pages, to draw boxes on."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from doclane.document import Document, Page
from doclane.engines.pdfium.rendering import render
from doclane.engines.pdfium.source import PdfSource

LONGER_SIDE = 1400  # pixels


def page_pictures(
    path: Path, document: Document, password: str | None
) -> Iterator[tuple[Page, Image.Image]]:
    """A format that cannot be drawn gives blank pages of the right shape."""
    pages = [page for page in document.pages if page.width and page.height]
    if document.source.format == "pdf":
        return _pdf_pages(path, pages, password)
    return ((page, _frame_or_blank(path, page)) for page in pages)


def _scale(page: Page) -> float:
    return LONGER_SIDE / max(page.width or 1, page.height or 1)


def _pdf_pages(
    path: Path, pages: list[Page], password: str | None
) -> Iterator[tuple[Page, Image.Image]]:
    with PdfSource(path, path.name, password) as source:
        for page in pages:
            if page.part:  # an attachment's
                continue
            with source.page(page.number) as opened:
                picture = render(opened, _scale(page))
            yield page, picture


def _frame_or_blank(path: Path, page: Page) -> Image.Image:
    width, height = (
        max(round((side or 1) * _scale(page)), 1) for side in (page.width, page.height)
    )
    try:
        with Image.open(path) as image:
            image.seek(page.number - 1)
            return ImageOps.exif_transpose(image).convert("RGB").resize((width, height))
    except (UnidentifiedImageError, EOFError):
        return Image.new("RGB", (width, height), "white")
