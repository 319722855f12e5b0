"""Write text with its white space as a browser shows it."""

import re

from doclane.converters.common.flow.blocks import Blocks
from doclane.document.metadata import MarkStyle

_SPACE = re.compile(r"[ \t\r\n\f\xa0]+")
_WIDE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
# A line that is wrapped in the source gains no space in Chinese or Japanese (CSS Text, 4.1.3).
_WIDE_WRAP = re.compile(rf"(?<={_WIDE})[ \t]*\r?\n[ \t\r\n]*(?={_WIDE})")
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")


class HtmlBlocks(Blocks):
    """Collects text into blocks, collapsing white space as a browser does."""

    __slots__ = ("_ends_in_space", "breaks")

    def __init__(self) -> None:
        super().__init__()
        self._ends_in_space = False
        self.breaks = 0  # line breaks since the last text

    def write_collapsed(self, text: str, styles: frozenset[MarkStyle], link: str | None) -> None:
        if "underline" in styles and text.isspace() and text.count("\xa0") > 1:  # a blank
            self.write_exact(text.strip(" \t\r\n"), styles, link)
            return
        if not text.isascii():
            text = _INVISIBLE.sub("", _WIDE_WRAP.sub("", text) if "\n" in text else text)
        text = _SPACE.sub(" ", text)
        if self._ends_in_space or self.breaks or not self.has_text:
            text = text.lstrip(" ")
        if text:
            self.write_exact(text, styles, link)

    def write_exact(self, text: str, styles: frozenset[MarkStyle], link: str | None) -> None:
        if self.breaks and self.has_text:
            self.write("\n")
        self.breaks = 0
        self.write(text, styles, link)
        self._ends_in_space = text.endswith((" ", "\n"))
