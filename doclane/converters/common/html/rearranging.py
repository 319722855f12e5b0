"""Put into the tree what a browser shows differently from how it is written."""

import re

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.html import tags
from doclane.converters.common.symbols import SYMBOL_FONTS

LEAST_ARTICLE_BYTES = 200  # of hidden text that is taken for the page's content
_ROLE_TAGS = {
    "rowgroup": "tbody", "row": "tr", "cell": "td", "gridcell": "td", "columnheader": "th",
    "rowheader": "th",
}  # fmt: skip
# The tag that each acts as, and the one that it must stand in.
_DISPLAY_TAGS = {"table": ("table", ""), "table-row": ("tr", "table"), "table-cell": ("td", "tr")}
_DISPLAY = re.compile(r"display\s*:\s*([\w-]+)", re.IGNORECASE)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FONT = re.compile(r"""(?<![\w-])font-family\s*:\s*["']?([\w ]+)""", re.IGNORECASE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def rearrange(root: Node) -> None:
    styled = [
        node for node in root.iter("*") if node.get("style") or node.get("hidden") is not None
    ]
    _reveal(root, [node for node in styled if tags.is_hidden(node)])
    for node in styled:
        if display := _DISPLAY.search(node.get("style", "")):
            _follow_display(node, display[1].lower())
        if font := _FONT.search(node.get("style", "")):
            _show_symbols(node, font[1].strip())
    for node in root.iterfind(".//font[@face]"):
        _show_symbols(node, node.get("face", ""))
    for node in root.iterfind(".//*[@role]"):
        _follow_role(node)
    for foot in list(root.iter("tfoot")):  # HTML 4 wants it before the body
        if (table := foot.getparent()) is not None:
            table.append(foot)
    for quote in list(root.iter("q")):
        quote.text = "“" + _storable(quote.text)
        etree.SubElement(quote, "span").text = "”"


def _reveal(root: Node, hidden: list[Node]) -> None:
    """Many pages hide their content until a script has run. What a visitor never sees stays out."""
    for node in hidden:
        if node.tag in ("html", "body") or node.get("role") == "tabpanel":
            _show(node)
    if not (hidden := [node for node in hidden if tags.is_hidden(node)]):
        return
    scripts = [script.text or "" for script in root.iter("script")]
    named = set(re.findall(r"""["'#]([\w-]+)(?=["'])""", " ".join(scripts)))
    visible = _shown_bytes(root)
    for node in hidden:
        if _waits_for_script(node, node.get("id") in named, bool(scripts), visible):
            _show(node)


def _waits_for_script(node: Node, is_named: bool, has_scripts: bool, visible_bytes: int) -> bool:
    css = "".join(node.get("style", "").lower().split())
    keeps_room = "visibility:hidden" in css and "display:none" not in css
    fades_in = keeps_room and "opacity:0" in css
    if (keeps_room and is_named) or (fades_in and node.get("id")):
        return True
    # Scripts also name dialogs and error messages. Those are never the greater part of a page.
    if not (has_scripts or fades_in) or any(map(tags.is_hidden, node.iterancestors())):
        return False
    least = 0 if is_named or fades_in else LEAST_ARTICLE_BYTES
    return _shown_bytes(node) > max(visible_bytes, least)


def _show(node: Node) -> None:
    node.attrib.pop("hidden", None)
    node.set("style", _HIDING.sub("", _storable(node.get("style"))))


def _shown_bytes(top: Node) -> int:
    """Of the text in it, were it shown."""
    count, waiting = 0, [top]
    while waiting:
        node = waiting.pop()
        count += sum(
            len((text or "").strip().encode()) for text in (node.text, *(c.tail for c in node))
        )
        waiting += [c for c in node if c.tag not in tags.UNSEEN and not tags.is_hidden(c)]
    return count


def _follow_role(node: Node) -> None:
    role = node.get("role", "")
    if role in tags.TABLE_ROLES and node.find(".//*[@role='row']") is not None:
        if node.find(".//table") is None:  # else it frames real tables, which read well
            node.tag = "table"
    elif role in _ROLE_TAGS:
        table = next(node.iterancestors("table"), None)
        if table is not None and table.get("role") in tags.TABLE_ROLES:
            node.tag = _ROLE_TAGS[role]


def _follow_display(node: Node, display: str) -> None:
    parent = node.getparent()
    tag, within = _DISPLAY_TAGS.get(display, ("", ""))
    if tag and node.tag in ("div", "span") and parent is not None and within in ("", parent.tag):
        node.tag = tag
    if display.endswith(("flex", "grid")):  # each child has a box of its own
        for child in node:
            child.tail = " " + _storable(child.tail)


def _show_symbols(node: Node, font: str) -> None:
    """As in Word's pages and Outlook's mail. Inner tags may name other fonts, and are left."""
    if font in SYMBOL_FONTS and node.text:
        node.text = _storable(node.text).translate(SYMBOL_FONTS[font])


def _storable(text: str | None) -> str:
    """lxml reads control characters in a page, and refuses to be given them back."""
    return _NOT_XML.sub(" ", text or "")
