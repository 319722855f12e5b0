"""Write a table: with pipes, or as HTML where spans or nested blocks need it."""

import html
import re
from collections.abc import Callable, Sequence
from itertools import groupby

from doclane.document.elements import Cell, Element, Formula, Image, ListItem, Table
from doclane.document.escaping import safe_url
from doclane.document.inline import inline_html, inline_markdown

Draw = Callable[[Image], str]  # writes a picture in a cell, in place of a link to its asset

_NEEDS_CARE = re.compile(r"[\\`*_<&~$\[|\n\r]")
_LINE_BREAK = re.compile(r"\r\n?|\n")


def table_markdown(table: Table) -> str:
    rows = table.metadata.get("rows")
    if not rows or not rows[0]:
        return ""
    cells = table.metadata.get("cells", ())
    if table.metadata.get("spans") or any("blocks" in cell for cell in cells):
        return table_html(table)
    marks = {(cell["row"], cell["column"]): cell["marks"] for cell in cells if "marks" in cell}
    marked_rows = {row for row, _ in marks}
    lines = []
    for y, row in enumerate(rows):
        # One search for a whole row keeps sheets of a million rows quick.
        if y in marked_rows or _NEEDS_CARE.search("".join(row)):
            written = (inline_markdown(text, marks.get((y, x))) for x, text in enumerate(row))
            row = [_LINE_BREAK.sub("<br>", text.replace("|", "\\|")) for text in written]
        lines.append(f"| {' | '.join(row)} |")
    if table.metadata.get("header_rows") == 0:  # a pipe table must have a header, so it is blank
        lines.insert(0, "|" + " |" * len(rows[0]))
    lines.insert(1, "|" + " --- |" * len(rows[0]))
    return "\n".join(lines)


def table_html(table: Table, draw: Draw | None = None) -> str:
    """Holds no blank line, which would end the HTML block in Markdown."""
    cells = {(cell["row"], cell["column"]): cell for cell in table.metadata.get("cells", ())}
    spans = {(span["row"], span["column"]): span for span in table.metadata.get("spans", ())}
    covered = {
        (y + down, x + across)
        for (y, x), span in spans.items()
        for down in range(span["rows"])
        for across in range(span["columns"])
        if down or across
    }
    lines = ["<table>"]
    for y, row in enumerate(table.metadata.get("rows", ())):
        tag = "th" if y < table.metadata.get("header_rows", 0) else "td"
        parts = []
        for x, text in enumerate(row):
            if (y, x) in covered:
                continue
            attributes = ""
            if span := spans.get((y, x)):
                sizes = (("rowspan", span["rows"]), ("colspan", span["columns"]))
                attributes = "".join(f' {name}="{size}"' for name, size in sizes if size > 1)
            content = _cell_html(text, cells.get((y, x)), draw)
            parts.append(f"<{tag}{attributes}>{content}</{tag}>")
        lines.append(f"<tr>{''.join(parts)}</tr>")
    return "\n".join([*lines, "</table>"])


def _cell_html(text: str, cell: Cell | None, draw: Draw | None) -> str:
    if cell is None:
        return _LINE_BREAK.sub("<br>", html.escape(text, quote=False))
    if "blocks" not in cell:
        return inline_html(text, cell.get("marks"))
    parts = []
    for _, group in groupby(cell["blocks"], key=lambda block: block.type):
        blocks = list(group)
        if items := [block for block in blocks if isinstance(block, ListItem)]:
            parts.append(_list_html(items))
        else:
            parts.extend(_block_html(block, draw) for block in blocks)
    return "".join(parts)


def _block_html(block: Element, draw: Draw | None) -> str:
    if isinstance(block, Table):
        return table_html(block, draw)
    if draw and isinstance(block, Image):
        return draw(block)
    text = inline_html(block.text, block.metadata.get("marks"))
    if isinstance(block, Formula) and block.metadata.get("latex"):
        return f"<p>${text}$</p>"
    if isinstance(block, Image):
        source = safe_url(block.metadata.get("asset") or block.metadata.get("url", "")) or ""
        alt = html.escape(" ".join(block.metadata.get("alt", "").split()))
        return f'<img src="{html.escape(source)}" alt="{alt}">{text}'
    return f"<p>{text}</p>"


def _list_html(items: Sequence[ListItem]) -> str:
    parts = []
    depth = -1
    for item in items:
        wanted = min(item.metadata.get("depth", 0), depth + 1)
        parts.append("<ul>" if wanted > depth else "</li>" + "</ul></li>" * (depth - wanted))
        label = html.escape(item.metadata.get("label", ""))
        text = inline_html(item.text, item.metadata.get("marks"))
        parts.append(f"<li>{label} {text}" if label else f"<li>{text}")
        depth = wanted
    return "".join(parts) + "</li></ul>" * (depth + 1)
