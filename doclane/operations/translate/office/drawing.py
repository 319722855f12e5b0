"""Paragraphs of DrawingML: the text of slides, notes, charts and diagrams."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

from lxml import etree

from doclane.converters.common.archive import Node, local_name
from doclane.operations.translate.markup import Text
from doclane.operations.translate.office.stretches import (
    MONOSPACE,
    Kept,
    OfficeParagraph,
    Piece,
    RunStyle,
    Stretch,
    described,
    sibling_tag,
)

TEMPLATES = ("sldLayout", "sldMaster", "notesMaster", "handoutMaster")

_NOT_LOOK = frozenset({"lang", "altLang", "dirty", "err", "smtClean", "smtId", "noProof", "kern"})
_FONTS = frozenset({"latin", "ea", "cs", "sym"})
_LOCALES = {"zh": "zh-CN", "zh-Hant": "zh-TW", "ja": "ja-JP", "ko": "ko-KR", "en": "en-US"}


def paragraphs(root: Node) -> Iterator[OfficeParagraph]:
    is_template = local_name(root) in TEMPLATES
    for node in list(root.iter("{*}p")):
        if "drawingml" not in str(node.tag) or (is_template and is_prompt(node)):
            continue
        stretches: list[list[Piece]] = [[]]
        for child in node:
            if local_name(child) == "br":
                stretches += [[Kept([child])], []]
            elif local_name(child) not in ("pPr", "endParaRPr"):
                for piece in _pieces(child):
                    if isinstance(piece, Text) and piece.text == "\t":
                        stretches += [[piece], []]
                    else:
                        stretches[-1].append(piece)
        yield OfficeParagraph([Stretch(pieces) for pieces in stretches], partial(_write, node))


def is_prompt(paragraph: Node) -> bool:
    """A layout's "Click to add title" is never shown."""
    shape = next(paragraph.iterancestors("{*}sp"), None)
    return shape is not None and shape.find("{*}nvSpPr/{*}nvPr/{*}ph") is not None


def is_code(run: Node) -> bool:
    font = run.find("{*}rPr/{*}latin")
    is_monospace = font is not None and MONOSPACE.search(font.get("typeface", "")) is not None
    return is_monospace and (run.findtext("{*}t") or "").isascii()


def _pieces(node: Node) -> Iterator[Piece]:
    text = node.findtext("{*}t") or ""
    if local_name(node) != "r" or is_code(node):
        yield Kept([node])
        return
    properties = node.find("{*}rPr")
    look: tuple[object, ...] = ()
    if properties is not None:
        look = (
            *sorted(item for item in properties.attrib.items() if item[0] not in _NOT_LOOK),
            *(described(child) for child in properties if local_name(child) not in _FONTS),
        )
    for at, part in enumerate(text.split("\t")):
        yield from [Text("\t", RunStyle(look, properties))] * (at > 0)
        yield Text(part, RunStyle(look, properties))


def _write(paragraph: Node, pieces: Sequence[Piece], language: str) -> None:
    nodes = [
        node
        for piece in pieces
        for node in (piece.nodes if isinstance(piece, Kept) else [_run(piece, paragraph, language)])
    ]
    paragraph[:] = [*paragraph.findall("{*}pPr"), *nodes, *paragraph.findall("{*}endParaRPr")]


def _run(piece: Text[RunStyle], near: Node, language: str) -> Node:
    run = near.makeelement(sibling_tag(near, "r"))
    old = piece.style.properties
    properties = near.makeelement(sibling_tag(near, "rPr")) if old is None else deepcopy(old)
    properties.set("lang", _LOCALES.get(language, language))
    properties.attrib.pop("err", "")
    run.append(properties)
    etree.SubElement(run, sibling_tag(near, "t")).text = piece.text
    return run
