"""Tracked deletions that stand in the text, as LibreOffice writes them in single-file documents.

Elsewhere deleted text is kept in the list of changes, which is never read.
"""

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.odf.names import DRAW, TEXT

_START, _END, _ID = TEXT + "change-start", TEXT + "change-end", TEXT + "change-id"
_INLINE = {DRAW + "frame", *(TEXT + name for name in ("note", "s", "tab", "line-break"))}


def accept_deletions(root: Node) -> None:
    regions = root.iterfind(f"*/*/{TEXT}tracked-changes/*/{TEXT}deletion/..")
    deletions = {region.get(TEXT + "id") for region in regions}
    deletions &= {end.get(_ID) for end in root.iter(_END)} if deletions else set()
    if not deletions:
        return
    inside: set[str | None] = set()
    for event, node in etree.iterwalk(root, events=("start", "end")):
        if node.tag == _START and node.get(_ID) in deletions:
            inside.add(node.get(_ID))
        elif node.tag == _END:
            inside.discard(node.get(_ID))
        if inside and event == "end":
            node.tail = None
        elif inside:
            node.text = None
            if node.tag in _INLINE:
                node.tag = TEXT + "hidden-text"
