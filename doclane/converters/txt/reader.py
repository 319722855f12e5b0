"""Plain text: paragraphs, with the line breaks that were typed."""

import re

from doclane.converters.base import InputFile
from doclane.converters.common.encoding import decode
from doclane.converters.txt.listing import as_listing
from doclane.document import Document
from doclane.document.elements import Code, Element, Paragraph

# Nobody wraps text this wide, so a longer line is a paragraph of its own.
UNWRAPPED_BYTES = 160
NESTED_INDENTS = 3  # a paragraph has two at most: that of its first line, and that of the rest
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f\ufeff]")
_CHINESE_INDENT = "\u3000"


def read(file: InputFile, document: Document) -> None:
    text = decode(file.path.read_bytes(), document, chosen=file.options.encoding)
    text = _TERMINAL_CODES.sub("", text).replace("\r\r\n", "\n").replace("\r\n", "\n")
    if listing := as_listing(text, file.name):
        document.elements.append(listing)
        return
    lines: list[str] = []

    def end_paragraph() -> None:
        if lines:
            document.elements.append(_block(lines))
            lines.clear()

    # Not splitlines: U+0085 is more often a mangled character than a line end.
    for line in re.split("[\n\r\v\u2028]", re.sub("[\f\u2029]", "\n\n", text)):
        line = line.rstrip()
        if not line or line.startswith(_CHINESE_INDENT):
            end_paragraph()
        if line:
            lines.append(line)
        if len(line.encode(errors="replace")) > UNWRAPPED_BYTES:
            end_paragraph()
    end_paragraph()
    if not document.elements:
        document.warn("no_content", "The file holds only white space.")


def _block(lines: list[str]) -> Element:
    """Lines that are nested by their indents keep them, which in Markdown only code does."""
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines]
    step = min((indent - indents[0] for indent in indents if indent > indents[0]), default=0)
    is_regular = step and all((indent - indents[0]) % step == 0 for indent in indents)
    if is_regular and indents[0] == min(indents) and len(set(indents)) >= NESTED_INDENTS:
        return Code(text="\n".join(lines))
    return Paragraph(text="\n".join(lines).strip())
