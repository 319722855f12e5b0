"""Parse one HTML page."""

import re
from dataclasses import replace
from html import escape

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.collector import collector_paused
from doclane.converters.common.html.context import HtmlContext
from doclane.converters.common.html.rearranging import rearrange
from doclane.converters.common.html.tags import NOTE
from doclane.converters.common.html.walker import Walker
from doclane.document.elements import Element, Heading, Title
from doclane.errors import DoclaneError

__all__ = ["HtmlContext", "read_page"]

TITLE_REPEAT_ELEMENTS = 20  # how far into the page its title may be said again

_DOCTYPE_SUBSET = re.compile(r"<!DOCTYPE[^<>\[]*\[.*?\]\s*>", re.IGNORECASE | re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]|<(?!!\[)|\](?!\]>))*+)\]\]>")
# Browsers read on past these, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:body|html)\s*>|\x00", re.IGNORECASE)


@collector_paused()
def read_page(markup: str, context: HtmlContext, titled: bool = False) -> list[Element]:
    """With `titled`, a page that shows no title of its own is given the one in its head."""
    root = _parse(markup)
    if root is None:
        return []
    if (base := root.find("head/base[@href]")) is not None:
        context = replace(context, base_url=context.absolute(base.get("href", "")))
    _mark_notes(root, context)
    rearrange(root)
    elements = Walker(context).read(root)
    title = " ".join(root.findtext("head/title", "").split())
    # Some programs put the file's name there.
    if (
        titled
        and title
        and not re.fullmatch(r"\S+\.\w{3,5}", title)
        and not _shows_title(elements, title)
    ):
        elements.insert(0, Title(text=title))
    return elements


def _parse(markup: str) -> Node | None:
    if subset := _DOCTYPE_SUBSET.match(markup, max(markup.find("<!DOCTYPE", 0, 1024), 0)):
        markup = markup[subset.end() :]
    if markup.lstrip().startswith("<?xml"):  # only XHTML shows these sections
        markup = _CDATA.sub(lambda found: escape(found[1]), markup)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(_EARLY_END.sub("", markup).encode(errors="replace") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise DoclaneError(
            "too_large", "The page nests its tags more than 2,048 deep. Close its open tags."
        )
    return root


def _mark_notes(root: Node, context: HtmlContext) -> None:
    """Pair the footnotes of EPUB, ARIA and Word with the links to them in the same page."""
    links = [link for link in root.iterfind(".//a[@href]") if _is_note_link(link)]
    targets = {node.get("id"): node for node in root.iterfind(".//*[@id]")} if links else {}
    for link in links:
        note = targets.get(link.get("href", "").partition("#")[2].lstrip("_"))
        note = targets.get(link.get("href", "").partition("#")[2], note)
        if note is not None and note.tag in ("aside", "div", "li", "p"):
            label = note.get(NOTE) or str(next(context.note_numbers))
            note.set(NOTE, label)
            link.set(NOTE, label)


def _is_note_link(link: Node) -> bool:
    if "noteref" in link.get("epub:type", "") + link.get("role", ""):
        return True
    return bool(re.fullmatch(r"#_(ftn|edn)\d+", link.get("href", "")))


def _shows_title(elements: list[Element], title: str) -> bool:
    if any(isinstance(e, Heading) and e.metadata["level"] == 1 for e in elements):
        return True
    return any(title in element.text for element in elements[:TITLE_REPEAT_ELEMENTS])
