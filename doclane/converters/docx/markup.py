"""WordprocessingML's way with values, and the wrappers that may stand around anything."""

from collections.abc import Iterator

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import ALTERNATE_CONTENT, OFF, W, child, chosen_branch

VAL = W + "val"
REMOVED = frozenset({W + "del", W + "moveFrom"})  # tracked changes are read as accepted
WRAPPERS = frozenset(
    W + name
    for name in ("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "dir", "bdo")
)


def value(node: Node | None, *names: str) -> str | None:
    """The w:val at the end of a path of names."""
    found = child(node, *(W + name for name in names))
    return None if found is None else found.get(VAL)


def is_on(node: Node | None, *names: str) -> bool:
    found = child(node, *(W + name for name in names))
    return found is not None and found.get(VAL) not in OFF


def unwrapped(parent: Node) -> Iterator[Node]:
    """The children, seen through content controls, insertions and the like."""
    for node in parent:
        tag = node.tag
        if tag in WRAPPERS:
            yield from unwrapped(node)
        elif tag == ALTERNATE_CONTENT:
            yield from unwrapped(chosen_branch(node))
        else:
            yield node
