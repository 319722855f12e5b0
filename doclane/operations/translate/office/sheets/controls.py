"""The captions of form controls, which a workbook keeps in an old VML drawing.

Excel does not always write that as well-formed XML, so its text is changed where it stands.
"""

import html
import re
from functools import partial

from doclane.operations.translate.office.stretches import plain_paragraph

_CAPTION = re.compile(r"<(\w+:(?:textbox|ListItem))\b[^>]*(?<!/)>(.*?)</\1>", re.S)
_WORDS = re.compile(r"<[^>]*>|([^<]+)")


class Controls:
    """One VML drawing, with a paragraph for each line of a caption."""

    def __init__(self, data: bytes) -> None:
        self._text = data.decode(errors="surrogateescape")
        self._changes: dict[tuple[int, int], str] = {}
        lines: list[list[re.Match[str]]] = []
        for caption in _CAPTION.finditer(self._text):
            lines.append([])
            for part in _WORDS.finditer(self._text, *caption.span(2)):
                if part[1] and part[1].strip():
                    lines[-1].append(part)
                elif part[0].lower().startswith(("<br", "</div")):
                    lines.append([])
        self.paragraphs = [
            plain_paragraph(_spelt(parts), partial(self._set, parts)) for parts in lines if parts
        ]

    def _set(self, parts: list[re.Match[str]], text: str) -> None:
        """It takes the font of the line's first words."""
        self._changes |= {part.span(): "" for part in parts}
        escaped = html.escape(text, quote=False).encode("ascii", "xmlcharrefreplace")
        self._changes[parts[0].span()] = escaped.decode()

    def written(self) -> bytes:
        text = self._text
        for (start, end), new in sorted(self._changes.items(), reverse=True):
            text = text[:start] + new + text[end:]
        return text.encode(errors="surrogateescape")


def _spelt(parts: list[re.Match[str]]) -> str:
    text = "".join(part[0] for part in parts).encode(errors="surrogateescape")
    return " ".join(html.unescape(text.decode(errors="replace")).split())
