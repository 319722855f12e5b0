"""The strings of cells and comments, and a sheet's other texts."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

from lxml import etree

from doclane.converters.common.archive import Node, local_name
from doclane.converters.xlsx.strings import unescaped
from doclane.operations.translate.markup import Text
from doclane.operations.translate.office.stretches import (
    PLAIN,
    OfficeParagraph,
    Piece,
    RunStyle,
    by_lines,
    described,
    node_paragraph,
    plain_paragraph,
    sibling_tag,
)
from doclane.operations.translate.office.word.paragraphs import XML_SPACE

_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_NOT_LOOK = ("rFont", "charset", "family", "scheme")
_PRINT_CODE = re.compile(r'((?:&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+ ?|[A-Za-z+-]))+)|((?:&&|[^&])+)')
_PRINTED = [f"{{*}}{p}{line}" for p in ("odd", "even", "first") for line in ("Header", "Footer")]
# Excel refuses a file that has longer ones.
_MESSAGES = {"promptTitle": 32, "errorTitle": 32, "prompt": 255, "error": 225, "tooltip": 255}
LONGEST_HEADER = 255


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def escaped_name(text: str) -> str:
    """For an attribute."""
    return escaped(text).replace("\n", "_x000a_")


def set_plain(item: Node, text: str) -> None:
    """The text takes the look of the string's first run."""
    _write(item, [Text(text, RunStyle((), item.find("{*}r/{*}rPr")))], "")


def rich_paragraph(item: Node) -> OfficeParagraph:
    texts = []
    for run in (item, *item.findall("{*}r")):
        properties = run.find("{*}rPr")
        settings = () if properties is None else properties
        look = tuple(described(node) for node in settings if local_name(node) not in _NOT_LOOK)
        texts.append(Text(unescaped(run.findtext("{*}t") or ""), RunStyle(look, properties)))
    return OfficeParagraph(by_lines(texts), partial(_write, item))


def _write(item: Node, pieces: Sequence[Piece], language: str) -> None:
    texts = [piece for piece in pieces if isinstance(piece, Text)]
    if all(text.style.properties is None for text in texts):
        texts = [Text("".join(text.text for text in texts), PLAIN)]
    del item[:]  # with the readings of the source's characters
    for text in texts:
        run = item if texts[0].style is PLAIN else etree.SubElement(item, sibling_tag(item, "r"))
        run.extend([] if text.style.properties is None else [deepcopy(text.style.properties)])
        node = etree.SubElement(run, sibling_tag(item, "t"), {XML_SPACE: "preserve"})
        node.text = escaped(text.text)


def side_texts(root: Node) -> Iterator[OfficeParagraph]:
    """Comments, messages, headers and footers, which no formula can read."""
    yield from map(rich_paragraph, root.iterfind("{*}commentList/{*}comment/{*}text"))
    for comment in root.iterfind("{*}threadedComment"):
        for text in comment.findall("{*}text"):
            paragraph = node_paragraph(text)
            yield OfficeParagraph(paragraph.stretches, partial(_write_thread, comment, paragraph))
    for node in root.iter("{*}dataValidation", "{*}hyperlink"):
        for name in filter(node.get, _MESSAGES):
            yield plain_paragraph(unescaped(node.get(name, "")), partial(_set_message, node, name))
    for item in root.iterfind("{*}itemLst/{*}item[@val]"):  # of a list box
        yield plain_paragraph(item.get("val", ""), partial(item.set, "val"))
    for node in root.iter(*_PRINTED):
        parts = [found[0] for found in _PRINT_CODE.finditer(node.text or "")]
        for at, part in enumerate(parts):
            if part.startswith("&&") or not part.startswith("&"):
                yield plain_paragraph(part.replace("&&", "&"), partial(_print, node, parts, at))


def _write_thread(
    comment: Node, paragraph: OfficeParagraph, pieces: Sequence[Piece], language: str
) -> None:
    paragraph.write(pieces, language)
    etree.strip_elements(comment, "{*}mentions")  # they count the source's characters


def _set_message(node: Node, name: str, text: str) -> None:
    longest = _MESSAGES[name]
    node.set(name, escaped_name(text if len(text) <= longest else f"{text[: longest - 1]}…"))


def _print(node: Node, parts: list[str], at: int, text: str) -> None:
    follows_size = at > 0 and parts[at - 1][-1].isdigit() and text[:1].isdigit()
    room = LONGEST_HEADER - sum(map(len, parts)) + len(parts[at]) - text.count("&") - 1
    parts[at] = " " * follows_size + text[: max(room, 0)].replace("&", "&&")
    node.text = "".join(parts)
