"""WordprocessingML's way with values, and the wrappers that may stand around anything."""

from collections.abc import Iterator

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import ALTERNATE_CONTENT, OFF, W, child, chosen_branch

WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
VML = "{urn:schemas-microsoft-com:vml}"
VAL = W + "val"
REMOVED = frozenset({W + "del", W + "moveFrom"})  # tracked changes are read as accepted
WRAPPERS = frozenset(
    W + name
    for name in ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "dir", "bdo")
)
_SEEN_THROUGH = WRAPPERS | {ALTERNATE_CONTENT}


def value(node: Node | None, *names: str) -> str | None:
    """The w:val at the end of a path of names."""
    for name in names:
        node = None if node is None else next(node.iterchildren(W + name), None)
    return None if node is None else node.get(VAL)


def is_on(node: Node | None, *names: str) -> bool:
    found = child(node, *(W + name for name in names))
    return found is not None and found.get(VAL) not in OFF


def unwrapped(parent: Node) -> Iterator[tuple[object, Node]]:
    """The children and their tags, seen through content controls, insertions and the like."""
    for node in parent:
        tag = node.tag
        if tag not in _SEEN_THROUGH:
            yield tag, node
        else:
            yield from unwrapped(chosen_branch(node) if tag == ALTERNATE_CONTENT else node)
