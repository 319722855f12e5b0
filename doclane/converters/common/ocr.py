"""Ask for OCR on behalf of a file."""

from doclane.converters.base import InputFile
from doclane.document import Document, Source
from doclane.document.elements import Element, Image
from doclane.scan.request import ScanRequest


def scan_request(file: InputFile) -> ScanRequest:
    options = file.options
    return ScanRequest(
        engine=options.ocr_engine,
        fast=options.ocr_fast,
        threshold=options.ocr_threshold,
        keep_pictures=options.images,
        progress=file.progress,
        parse_markdown=_text_elements,
    )


def _text_elements(markdown: str) -> list[Element]:
    """Pictures are left out: a model can only have made up their addresses."""
    from doclane.converters.common.html.context import HtmlContext
    from doclane.converters.common.html.markdown import read_markdown

    scratch = Document(Source("", "md", 0, ""))
    elements = read_markdown(markdown, HtmlContext(scratch, keep_images=False))
    return [element for element in elements if element.text and not isinstance(element, Image)]
