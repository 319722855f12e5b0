"""Write one HTML file that holds its pictures and needs no script or network."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from doclane.converters.options import ConvertOptions
from doclane.document import Document, Notice
from doclane.document.elements import (
    Caption,
    Code,
    Comment,
    Drawing,
    Element,
    Footnote,
    Formula,
    Image,
    ListItem,
    Table,
)
from doclane.document.escaping import safe_url
from doclane.document.inline import inline_html
from doclane.document.markdown import has_title
from doclane.document.outline import heading_level
from doclane.document.tables import table_html
from doclane.operations.base import Work
from doclane.operations.convert import converted_with_assets
from doclane.operations.export.content import picture_of, shown, xml_text

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.6 system-ui, sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
th, td { border: 1px solid #bbb; padding: .25em .6em; text-align: start; vertical-align: top }
th, pre { background: #f3f3f3 }
td p, th p { margin: 0 }
pre { padding: .6em; overflow-x: auto }
img { max-width: 100% }
figure { margin: 1em 0 }
blockquote { margin-inline: 0; padding-inline-start: 1em; border-inline-start: 3px solid #ccc }
.caption, .note { font-size: .9em; color: #444 }
"""


def export(work: Work, options: ConvertOptions, target: Path) -> list[Notice]:
    document = converted_with_assets(work, options)
    elements = shown(document)
    page = _Page(document, heading_shift=int(has_title(elements)))
    lines = [
        '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(document.source.name)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        *page.blocks(elements),
        "</body>\n</html>\n",
    ]
    target.write_bytes(xml_text("\n".join(lines)).encode())
    return document.warnings


class _Page:
    """Turns a document's elements into HTML."""

    def __init__(self, document: Document, heading_shift: int) -> None:
        self._document = document
        self._heading_shift = heading_shift

    def blocks(self, elements: Sequence[Element]) -> Iterator[str]:
        for depth, quoted in groupby(elements, key=lambda e: e.metadata.get("quote", 0)):
            parts: list[str] = []
            for _, alike in groupby(quoted, key=lambda element: element.type):
                run = list(alike)
                items = [element for element in run if isinstance(element, ListItem)]
                parts += [_list(items)] if items else map(self._block, run)
            yield "<blockquote>" * depth + "\n".join(parts) + "</blockquote>" * depth

    def _block(self, element: Element) -> str:
        if isinstance(element, Table):
            return table_html(element, self._picture)
        if isinstance(element, Image | Drawing):
            return f"<figure>{self._picture(element)}</figure>"
        if isinstance(element, Code):
            return f"<pre><code>{escape(element.text)}</code></pre>"
        if isinstance(element, Formula) and element.metadata.get("latex"):
            return f'<p class="formula">$${escape(element.text)}$$</p>'
        text = inline_html(element.text, element.metadata.get("marks"))
        if (level := heading_level(element)) is not None:
            tag = f"h{min(max(level + self._heading_shift, 1), 6)}"
            return f'<{tag} dir="auto">{text}</{tag}>'
        if isinstance(element, Footnote):
            return (
                f'<p class="note"><sup>{escape(element.metadata.get("label", ""))}</sup> {text}</p>'
            )
        if isinstance(element, Comment):
            return (
                f'<p class="note">{escape(element.metadata.get("author", "Comment"))}: {text}</p>'
            )
        kind = ' class="caption"' if isinstance(element, Caption) else ""
        return f'<p{kind} dir="auto">{text}</p>'

    def _picture(self, element: Image | Drawing) -> str:
        alt = escape(element.metadata.get("alt", ""))
        if picture := picture_of(element, self._document):
            data = base64.b64encode(picture.data).decode()
            drawn = f'<img src="data:image/{picture.format};base64,{data}" alt="{alt}">'
        elif url := safe_url(element.metadata.get("url", "")):
            drawn = f'<a href="{escape(url)}">{alt or escape(url)}</a>'
        else:
            drawn = alt
        texts = (element.metadata.get("description", ""), element.text)
        return drawn + "".join(f"<p>{inline_html(text, None)}</p>" for text in texts if text)


def _list(items: Sequence[ListItem]) -> str:
    parts: list[str] = []
    opened: list[tuple[int, str]] = []  # the depth and the tag of each open list
    for item in items:
        depth, label = item.metadata.get("depth", 0), item.metadata.get("label", "")
        tag = "ol" if label else "ul"
        while opened and opened[-1][0] >= depth and opened[-1] != (depth, tag):
            parts.append(f"</li></{opened.pop()[1]}>")
        if opened and opened[-1] == (depth, tag):
            parts.append("</li>\n")
        else:
            parts.append(f"<{tag}>")
            opened.append((depth, tag))
        box = {True: "☑ ", False: "☐ ", None: ""}[item.metadata.get("checked")]
        text = inline_html(item.text, item.metadata.get("marks"))
        parts.append(f"<li{_numbering(label)}>{box}{text}")
    return "".join(parts + [f"</li></{tag}>" for _, tag in reversed(opened)])


def _numbering(label: str) -> str:
    """The attribute that makes a browser show the document's own label."""
    if not label:
        return ""
    if label.isascii() and label[:-1].isdigit() and label.endswith("."):
        return f' value="{label[:-1]}"'
    quoted = "".join(c if c.isalnum() or not c.isascii() else f"\\{ord(c):06x}" for c in label)
    return f" style=\"list-style-type: '{quoted}\\0000a0'\""
