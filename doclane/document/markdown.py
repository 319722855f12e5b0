"""Write elements as CommonMark with GitHub's tables and footnotes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from doclane.document.elements import (
    Code,
    Comment,
    Drawing,
    Element,
    Footnote,
    Formula,
    Image,
    ListItem,
    Table,
    Title,
)
from doclane.document.escaping import (
    escape_inline,
    escape_line_start,
    escape_math,
    fence_for,
    paired_syntax,
    safe_url,
)
from doclane.document.inline import inline_markdown, note_label
from doclane.document.outline import heading_level
from doclane.document.tables import table_markdown

_NUMBER = re.compile(r"([0-9]{1,9})([.)])")


class _OpenItem(NamedTuple):
    depth: int  # as the document has it, which may skip levels
    marker: str


def has_title(elements: Sequence[Element]) -> bool:
    return any(isinstance(e, Title) and not e.metadata.get("hidden") for e in elements)


def write_markdown(elements: Sequence[Element], under_title: bool = False) -> str:
    """`under_title` keeps the heading levels of an excerpt from a document that has a title."""
    shown = [element for element in elements if not element.metadata.get("hidden")]
    heading_shift = int(under_title or has_title(shown))
    parts: list[str] = []
    open_items: list[_OpenItem] = []
    previous: Element | None = None
    previous_quote = 0
    for element in shown:
        quote = element.metadata.get("quote", 0)
        if isinstance(element, ListItem):
            if quote != previous_quote:
                open_items.clear()
            block, tight = _list_item(element, open_items)
            tight = tight and isinstance(previous, ListItem) and quote == previous_quote
        elif block := block_markdown(element, heading_shift):
            tight = False
            if open_items:
                del open_items[element.metadata.get("indent", 0) :]
                block = _prefixed(block, _indentation(open_items))
        else:
            continue
        if parts:
            between = ">" * min(quote, previous_quote) if quote else ""
            parts.append("\n" if tight else f"\n{between}\n")
        parts.append(_prefixed(block, "> " * quote) if quote else block)
        previous, previous_quote = element, quote
    return "".join([*parts, "\n"]) if parts else ""


def block_markdown(element: Element, heading_shift: int = 0) -> str:
    """One element by itself, outside any list or quote."""
    if element.type == "paragraph":  # most are, so they are spared the other questions
        return _text(element) if element.text.strip() else ""
    if isinstance(element, Table):
        return table_markdown(element)
    if isinstance(element, Image | Drawing):
        return _picture(element)
    if not element.text.strip():
        return ""
    if (level := heading_level(element)) is not None:
        return _heading(element, level + heading_shift)
    if isinstance(element, Code):
        fence = fence_for(element.text, 3)
        language = re.sub(r"[^\w+#.-]", "", element.metadata.get("language", ""))
        return "\n".join([fence + language, *element.text.splitlines(), fence])
    if isinstance(element, Formula) and element.metadata.get("latex"):
        return f"$${escape_math(element.text)}$$"
    text = _text(element)
    if isinstance(element, Footnote) and (label := element.metadata.get("label")):
        return f"[^{note_label(label)}]: " + text.replace("\n", "\n    ")
    if isinstance(element, Comment):
        author = escape_inline(" ".join(element.metadata.get("author", "").split()), "[]~$")
        return _prefixed(f"Comment ({author}): {text}" if author else f"Comment: {text}", "> ")
    return text


def _text(element: Element) -> str:
    return _lines(inline_markdown(element.text, element.metadata.get("marks")))


def _heading(element: Element, level: int) -> str:
    marks = [mark for mark in element.metadata.get("marks", ()) if mark["style"] != "bold"]
    text = " ".join(inline_markdown(element.text, marks).split())
    if text.endswith("#"):  # it would close the heading
        text = text[:-1] + "\\#"
    return f"{'#' * min(max(level, 1), 6)} {text}"


def _picture(picture: Image | Drawing) -> str:
    alt = " ".join(picture.metadata.get("alt", "").split())
    source = safe_url(picture.metadata.get("asset") or picture.metadata.get("url", ""))
    image = f"![{escape_inline(alt, paired_syntax(alt, has_links=True))}]({source})"
    texts = ("" if source else alt, picture.metadata.get("description", ""), picture.text)
    blocks = [image if source else "", *(_lines(escape_inline(text)) for text in texts)]
    return "\n\n".join(filter(None, blocks))


def _list_item(item: ListItem, open_items: list[_OpenItem]) -> tuple[str, bool]:
    """The item's lines, and whether they may follow the item before with no blank line."""
    depth = item.metadata.get("depth", 0)
    sibling = None
    while open_items and open_items[-1].depth >= depth:
        sibling = open_items.pop()
    label = " ".join(item.metadata.get("label", "").split())
    text = inline_markdown(item.text, item.metadata.get("marks"))
    number = _NUMBER.fullmatch(label)
    if label and not number:  # Markdown numbers only with digits, so other labels stay text
        text = f"{escape_inline(label, '[]~$')} {text}"
    text = _lines(text)
    if "checked" in item.metadata:
        text = f"[{'x' if item.metadata['checked'] else ' '}] {text}"
    marker = f"{label} " if number else "- "
    indentation = _indentation(open_items)
    open_items.append(_OpenItem(depth, marker))
    block = indentation + marker + text.replace("\n", "\n" + _indentation(open_items))
    before = _NUMBER.match(sibling.marker) if sibling else None
    if number and before and before[2] == number[2]:
        if int(number[1]) == int(before[1]) + 1:
            return block, True
        # A renderer counts on from a list's first number, so a restart needs a list of its own.
        return f"{indentation}<!-- -->\n\n{block}", False
    return block, bool(text) and (not number or int(number[1]) == 1)


def _lines(text: str) -> str:
    if "\n" not in text and "\r" not in text:
        return escape_line_start(text)
    return "  \n".join(escape_line_start(line) for line in text.splitlines() if line.strip())


def _indentation(open_items: Sequence[_OpenItem]) -> str:
    return " " * sum(len(item.marker) for item in open_items)


def _prefixed(block: str, prefix: str) -> str:
    return prefix + block.replace("\n", "\n" + prefix) if prefix else block
