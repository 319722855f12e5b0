"""A picture file is translated as the scanned PDF that shows it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pikepdf

from doclane.converters.convert import opened
from doclane.document import Document
from doclane.document.box import Box
from doclane.operations.base import Work
from doclane.operations.export.picture_pages import add_picture_pages
from doclane.operations.translate.options import TranslateOptions
from doclane.operations.translate.pdf.regions import SourceRegion


def save_as_pdf(work: Work, options: TranslateOptions, target: Path) -> None:
    every_page = options.model_copy(update={"pages": None})
    with (
        opened(work.source, work.name, every_page, work.progress) as (file, document),
        pikepdf.new() as pdf,
    ):
        added = add_picture_pages(pdf, file, document)
        for number in sorted(set(range(1, max(added))) - set(added)):  # damaged ones keep a place
            pdf.pages.insert(number - 1, pdf.add_blank_page())
            del pdf.pages[-1]
        pdf.save(target, deterministic_id=True)


def in_points(
    regions: Mapping[int, list[SourceRegion]], document: Document, pdf: pikepdf.Pdf
) -> dict[int, list[SourceRegion]]:
    """The conversion of a picture measures in its pixels."""
    found = dict(regions)
    for page in document.pages:
        if page.unit == "px" and page.width and page.height and page.number in regions:
            _, _, width, height = map(float, pdf.pages[page.number - 1].mediabox.as_list())
            factors = (width / page.width, height / page.height) * 2
            found[page.number] = [
                replace(region, box=Box(*(e * f for e, f in zip(region.box, factors, strict=True))))
                for region in regions[page.number]
            ]
    return found
