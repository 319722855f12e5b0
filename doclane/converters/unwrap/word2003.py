"""Word 2003 XML as the parts of a docx. Report generators still save it under the name .doc.

It is the docx markup under earlier names, with notes, headers and pictures in the text itself.
"""

from base64 import b64decode
from collections.abc import Iterator

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.flow.pictures import picture_suffix
from doclane.converters.common.numerals import FORMATS_BY_CODE
from doclane.converters.common.ooxml.markup import R, W, integer

Parts = Iterator[tuple[str, Node | bytes]]

NAMESPACE = "http://schemas.microsoft.com/office/word/2003/wordml"
HINT = "{http://schemas.microsoft.com/office/word/2003/auxHint}"
ANNOTATION = "{http://schemas.microsoft.com/aml/2001/core}"
_PICTURE = "{urn:schemas-microsoft-com:vml}imagedata"
_TAGS = {
    "listPr": "numPr",
    "ilfo": "numId",
    "listDef": "abstractNum",
    "list": "num",
    "ilst": "abstractNumId",
    "listStyleLink": "numStyleLink",
    "nfc": "numFmt",
    "vmerge": "vMerge",
    "hmerge": "hMerge",
    "hlink": "hyperlink",
}
_ATTRIBUTES = {"listDefId": "abstractNumId", "ilfo": "numId", "bookmark": "anchor"}
_ANNOTATIONS = {
    "Word.Insertion": "ins",
    "Word.Deletion": "del",
    "Word.Comment": "comment",
    "Word.Comment.Start": "commentRangeStart",
    "Word.Comment.End": "commentRangeEnd",
}
_SIDE_PARTS = {"styles": "styles", "lists": "numbering", "docPr": "settings"}
_RUNNING = {W + "hdr": "header", W + "ftr": "footer"}


def with_current_namespace(text: str) -> str:
    return text.replace(NAMESPACE, W.strip("{}"))


def word_parts(root: Node) -> Parts:
    _rename(root)
    links = etree.Element("Relationships")
    yield from _take_pictures(root, links)
    for link in root.iter(W + "hyperlink"):
        if url := link.get(W + "dest"):
            link.set(R + "id", _relate(links, "hyperlink", url, TargetMode="External"))
    document = etree.Element(W + "document")
    document.extend(root.findall(W + "body"))
    parts = {"document": document, **_take_notes(document), **_take_running(document, links)}
    parts |= {kind: n for tag, kind in _SIDE_PARTS.items() for n in root.iterchildren(W + tag)}
    for kind in ("footnotes", "endnotes", "comments", *_SIDE_PARTS.values()):
        if kind in parts:
            _relate(links, kind, f"{kind}.xml")
    for name, part in parts.items():
        yield f"word/{name}.xml", part
        yield f"word/_rels/{name}.xml.rels", links
    start = etree.Element("Relationships")
    _relate(start, "officeDocument", "word/document.xml")
    yield "_rels/.rels", start


def _rename(root: Node) -> None:
    for node in root.iter(*(W + tag for tag in _TAGS)):
        node.tag = W + _TAGS[str(node.tag).removeprefix(W)]
        for old, new in _ATTRIBUTES.items():
            if (value := node.get(W + old)) is not None:
                node.set(W + new, value)
    for node in root.iter(W + "numFmt"):
        if (code := node.get(W + "val", "")).isdecimal():
            node.set(W + "val", FORMATS_BY_CODE.get(integer(code), "decimal"))
    for node in root.iter(ANNOTATION + "annotation"):
        if tag := _ANNOTATIONS.get(node.get(W + "type", "")):
            node.tag = W + tag
            node.set(W + "id", node.get(ANNOTATION + "id", ""))
            node.set(W + "author", node.get(ANNOTATION + "author", ""))
    etree.strip_elements(root, ANNOTATION + "annotation")  # bookmarks, and formats as they were
    etree.strip_tags(root, ANNOTATION + "content", HINT + "*")


def _relate(links: Node, kind: str, target: str, **more: str) -> str:
    id = f"r{len(links)}"
    etree.SubElement(links, "Relationship", {"Id": id, "Type": kind, "Target": target, **more})
    return id


def _take_pictures(root: Node, links: Node) -> Parts:
    """A picture is stored where it first appears, and named from then on."""
    ids = {}
    for stored in root.iterfind(f".//{W}pict/{W}binData"):
        data = b64decode((stored.text or "") + "==")
        name = f"picture{len(links)}.{picture_suffix(data)}"
        ids[stored.get(W + "name", "")] = _relate(links, "image", name)
        yield f"word/{name}", data
    etree.strip_elements(root, W + "binData")
    for picture in root.iter(_PICTURE):
        if source := picture.get("src", ""):
            id = ids.get(source) or _relate(links, "image", source, TargetMode="External")
            picture.set(R + "id", id)


def _take_notes(document: Node) -> dict[str, Node]:
    parts = {}
    for kind in ("footnote", "endnote", "comment"):
        parts[f"{kind}s"] = notes = etree.Element(f"{W}{kind}s")
        for number, note in enumerate(list(document.iter(W + kind))):
            id = note.get(W + "id") or str(number)
            note.set(W + "id", id)
            note.addprevious(etree.Element(f"{W}{kind}Reference", {W + "id": id}))
            notes.append(note)
    return parts


def _take_running(document: Node, links: Node) -> dict[str, Node]:
    parts = {}
    for number, story in enumerate(list(document.iter(*_RUNNING))):
        kind, pages = _RUNNING[str(story.tag)], story.get(W + "type", "odd")
        reference = etree.Element(f"{W}{kind}Reference")
        reference.set(W + "type", "default" if pages == "odd" else pages)
        reference.set(R + "id", _relate(links, kind, f"{kind}{number}.xml"))
        story.addprevious(reference)
        parts[f"{kind}{number}"] = etree.Element(story.tag)
        parts[f"{kind}{number}"].extend(story)
    return parts
