"""A SmartArt diagram's text, as the nested list that its text pane shows."""

from collections import defaultdict

from doclane.converters.common.archive import Node
from doclane.converters.common.limits import MAX_NESTING
from doclane.converters.common.ooxml.markup import DIAGRAM, R, drawing_text, integer
from doclane.converters.common.ooxml.part import Part
from doclane.document.elements import Element, ListItem


def read_smartart(owner: Part, reference: Node) -> list[Element]:
    part = owner.follow(reference.get(R + "dm"), "SmartArt diagram")
    if part is None:
        return []
    points = {
        point.get("modelId", ""): point
        for point in part.root.iter(DIAGRAM + "pt")
        if point.get("type") != "pres"  # these only lay the others out
    }
    children = _children(part.root)
    has_parent = {id for ids in children.values() for id in ids}
    # Roots come first. The rest are there for points that no root leads to.
    waiting = [(id, 0) for id in sorted(points, key=has_parent.__contains__)][::-1]
    items: list[Element] = []
    while waiting:
        id, depth = waiting.pop()
        if (point := points.pop(id, None)) is None:
            continue
        if text := drawing_text(point):
            items.append(ListItem(text=text, metadata={"depth": depth, "role": "smartart"}))
            depth = min(depth + 1, MAX_NESTING)
        waiting.extend((below, depth) for below in reversed(children[id]))
    return items


def _children(model: Node) -> defaultdict[str, list[str]]:
    """By parent: each child in order, between the labels of the arrows before and after it."""
    children: defaultdict[str, list[str]] = defaultdict(list)
    links = (link for link in model.iter(DIAGRAM + "cxn") if link.get("type", "parOf") == "parOf")
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        ids = (link.get(name, "") for name in ("parTransId", "destId", "sibTransId"))
        children[link.get("srcId", "")].extend(ids)
    return children
