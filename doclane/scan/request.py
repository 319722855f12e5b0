"""What a reader asks of OCR."""

from collections.abc import Callable
from dataclasses import dataclass

from doclane.document.elements import Element
from doclane.progress import Progress


@dataclass(frozen=True, slots=True)
class ScanRequest:
    """The conversion's options that bear on OCR, and what OCR needs from the converters."""

    engine: str
    fast: bool
    threshold: float  # a page or table read with less confidence goes to the vision model
    keep_pictures: bool
    progress: Progress
    parse_markdown: Callable[[str], list[Element]]  # a vision model answers in Markdown
