"""Read a Word paragraph as stretches of styled text, and write it back."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial

from lxml import etree

from doclane.converters.common.archive import Node, local_name
from doclane.operations.translate.markup import Text
from doclane.operations.translate.office.stretches import (
    MONOSPACE,
    SYMBOL_FONT,
    Kept,
    OfficeParagraph,
    Piece,
    RunStyle,
    Stretch,
    described,
    plain_paragraph,
    sibling_tag,
)

XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

_WRAPPERS = frozenset({"hyperlink", "ins", "moveTo", "smartTag", "dir", "bdo"})
_DROPPED = frozenset({"proofErr", "lastRenderedPageBreak", "softHyphen", "rPr"})
_BREAKS = frozenset({"tab", "ptab", "br", "cr"})
_SEEN = frozenset(
    {
        "drawing",
        "pict",
        "object",
        "sym",
        "footnoteReference",
        "endnoteReference",
        "AlternateContent",
    }
    | {"oMath", "oMathPara", "fldSimple", "sdt", "ruby", "customXml", "t"}
)
_NOT_LOOK = frozenset(
    {"lang", "noProof", "rFonts", "kern", "spacing", "szCs", "bCs", "iCs", "webHidden"}
)
# What follows w:lang in a run's properties. Word refuses a file that has them out of order.
_AFTER_LANGUAGE = frozenset({"eastAsianLayout", "specVanish", "oMath", "rPrChange"})
_FIELDS_OF_PROSE = ("HYPERLINK", "TOC", "FORMTEXT")
_QUOTING_FIELD = re.compile(
    r"\s*(STYLE)?REF\b", re.IGNORECASE
)  # it repeats text that is translated
_EAST_ASIAN = {"zh": "zh-CN", "zh-Hant": "zh-TW", "ja": "ja-JP", "ko": "ko-KR"}


def paragraphs(root: Node) -> Iterator[OfficeParagraph]:
    """A content control or a text box within a paragraph is one of its own."""
    for node in list(root.iter("{*}p", "{*}sdtContent")):
        if "wordprocessingml" not in str(node.tag) or _has_code_style(node):
            continue
        if local_name(node) == "p" or node.find("{*}r") is not None:
            stretches: list[list[Piece]] = [[]]
            pieces = _with_fields_whole(list(_pieces(node, ())))
            yield from _quotations(pieces)
            for piece in pieces:
                if isinstance(piece, Kept) and _is_break(piece):
                    stretches += [[piece], []]
                else:
                    stretches[-1].append(piece)
            yield OfficeParagraph([Stretch(pieces) for pieces in stretches], partial(_write, node))


def value(node: Node | None, name: str = "val") -> str:
    return "" if node is None else node.get(sibling_tag(node, name), "")


def _has_code_style(paragraph: Node) -> bool:
    style = value(paragraph.find("{*}pPr/{*}pStyle"))
    return bool(MONOSPACE.search(style)) or style == "HTMLPreformatted"


def is_code(text: Node) -> bool:
    """Whether a w:t holds code or symbols, and no prose."""
    run, paragraph = text.getparent(), next(text.iterancestors("{*}p"), None)
    assert run is not None
    return _is_fixed(run, text.text or "") or (paragraph is not None and _has_code_style(paragraph))


def _is_fixed(run: Node, text: str) -> bool:
    font, style = value(run.find("{*}rPr/{*}rFonts"), "ascii"), value(run.find("{*}rPr/{*}rStyle"))
    is_monospace = MONOSPACE.search(font) and text.isascii()
    return bool(is_monospace or SYMBOL_FONT.search(font) or MONOSPACE.search(style))


def _quotations(pieces: list[Piece]) -> Iterator[OfficeParagraph]:
    """The stored results of cross-references, which show until the fields are updated."""
    for nodes in (piece.nodes for piece in pieces if isinstance(piece, Kept)):
        if local_name(nodes[0]) == "fldSimple":
            code, texts = value(nodes[0], "instr"), list(nodes[0].iter("{*}t"))
        else:
            code, texts = _instruction(nodes), [n for n in nodes if local_name(n) == "t"]
        if texts and _QUOTING_FIELD.match(code):
            yield plain_paragraph("".join(t.text or "" for t in texts), partial(_fill, texts))


def _fill(nodes: list[Node], text: str) -> None:
    for node in nodes:
        node.text = ""
    nodes[0].text = text
    nodes[0].set(XML_SPACE, "preserve")


def _instruction(nodes: list[Node]) -> str:
    return "".join(node.text or "" for node in nodes if local_name(node) == "instrText")


def _pieces(parent: Node, wrappers: tuple[Node, ...]) -> Iterator[Piece]:
    for node in parent:
        name = local_name(node)
        if name == "r":
            yield from _run_pieces(node, wrappers)
        elif name in _WRAPPERS and node.find(".//{*}t") is not None:
            yield from _pieces(node, (*wrappers, node))
        elif name != "pPr" and name not in _DROPPED:
            yield Kept([node], wrappers, unseen=name not in _SEEN)


def _run_pieces(run: Node, wrappers: tuple[Node, ...]) -> Iterator[Piece]:
    properties = run.find("{*}rPr")
    settings = list(properties) if properties is not None else []
    look = tuple(described(node) for node in settings if local_name(node) not in _NOT_LOOK)
    for node in run:
        name = local_name(node)
        if name == "noBreakHyphen" or (name == "t" and not _is_fixed(run, node.text or "")):
            text = (node.text or "") if name == "t" else "‑"
            yield Text(text, RunStyle(look, properties, wrappers, node))
        elif name not in _DROPPED:
            yield Kept([node], wrappers, unseen=name not in _SEEN)


def _field_mark(piece: Piece) -> str:
    is_mark = isinstance(piece, Kept) and local_name(piece.nodes[0]) == "fldChar"
    return value(piece.nodes[0], "fldCharType") if isinstance(piece, Kept) and is_mark else ""


def _is_break(piece: Kept) -> bool:
    return len(piece.nodes) == 1 and local_name(piece.nodes[0]) in _BREAKS


def _with_fields_whole(pieces: list[Piece]) -> list[Piece]:
    """Word writes a page number or a reference anew, so such a field is kept as one thing."""
    whole: list[Piece] = []
    starts: list[int] = []
    for piece in pieces:
        whole.append(piece)
        if (mark := _field_mark(piece)) == "begin":
            starts.append(len(whole) - 1)
        elif mark == "end" and starts:
            start = starts.pop()
            nodes = [node for part in whole[start:] for node in _nodes(part)]
            is_prose = _instruction(nodes).strip().upper().startswith(_FIELDS_OF_PROSE)
            if isinstance(piece, Kept) and not is_prose:
                whole[start:] = [Kept(nodes, piece.wrappers)]
    return whole


def _nodes(piece: Piece) -> list[Node]:
    if isinstance(piece, Kept):
        return piece.nodes
    return [] if piece.style.origin is None else [piece.style.origin]


def _write(paragraph: Node, pieces: Sequence[Piece], language: str) -> None:
    made = [
        (piece.wrappers, [_in_its_run(node) for node in piece.nodes])
        if isinstance(piece, Kept)
        else (piece.style.wrappers, [_run(piece, paragraph, language)])
        for piece in pieces
    ]
    for node in list(paragraph):
        if local_name(node) != "pPr":
            paragraph.remove(node)
    opened: list[tuple[Node, Node]] = []  # each wrapper and its new, empty copy
    for wrappers, nodes in made:
        while tuple(old for old, _ in opened) != wrappers[: len(opened)]:
            opened.pop()
        for wrapper in wrappers[len(opened) :]:
            parent = opened[-1][1] if opened else paragraph
            opened.append((wrapper, etree.SubElement(parent, wrapper.tag, dict(wrapper.attrib))))
        (opened[-1][1] if opened else paragraph).extend(nodes)


def _in_its_run(node: Node) -> Node:
    """A run's child gets a run of its own. It is moved, since it may hold paragraphs."""
    run = node.getparent()
    if run is None or local_name(run) != "r":
        return node
    alone = run.makeelement(run.tag)
    alone.extend([*map(deepcopy, run.findall("{*}rPr")), node])
    return alone


def _run(piece: Text[RunStyle], near: Node, language: str) -> Node:
    run = near.makeelement(sibling_tag(near, "r"))
    if piece.style.properties is not None:
        run.append(deepcopy(piece.style.properties))
    _set_language(run, language)
    text = etree.SubElement(run, sibling_tag(near, "t"), {XML_SPACE: "preserve"})
    text.text = piece.text
    return run


def _set_language(run: Node, language: str) -> None:
    """Set the language, so that Word picks the right fonts and spelling dictionary."""
    properties = run.find("{*}rPr")
    if properties is None:
        properties = etree.SubElement(run, sibling_tag(run, "rPr"))
    for old in properties.findall("{*}lang"):
        properties.remove(old)
    kind = "eastAsia" if language in _EAST_ASIAN else "val"
    tag = {sibling_tag(run, kind): _EAST_ASIAN.get(language, language)}
    namespace = etree.QName(run).namespace
    later = (
        at
        for at, node in enumerate(properties)
        if local_name(node) in _AFTER_LANGUAGE or etree.QName(node).namespace != namespace
    )
    properties.insert(next(later, len(properties)), run.makeelement(sibling_tag(run, "lang"), tag))
    for fonts in properties.findall("{*}rFonts") if kind == "val" else ():
        fonts.attrib.pop(sibling_tag(run, "hint"), "")  # it would set quotes a whole em wide
