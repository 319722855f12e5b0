"""Namespaces, and the small habits of Office XML."""

from doclane.converters.common.archive import Node

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
CX = "{http://schemas.microsoft.com/office/drawing/2014/chartex}"  # waterfall, treemap and others
DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

ALTERNATE_CONTENT = MC + "AlternateContent"
EMU_PER_POINT = 12700
MAX_INTEGER = 2**53  # more than any attribute allows, and still exact in JSON
OFF = frozenset({"0", "false", "off", "none"})
ON = frozenset({"1", "true", "on"})

# How the namespaces end whose markup says more than its fallback, which is often only a picture.
_UNDERSTOOD = (
    "/wordprocessingShape",
    "/wordprocessingGroup",
    "/wordprocessingCanvas",
    "/word/2010/wordml",
    "/drawing/2010/main",
    "/chartex",
)


def integer(value: str | None, default: int = 0) -> int:
    """Some programs write "720.0" where a whole number belongs."""
    if value is None:
        return default
    try:
        number = int(value) if value.isdecimal() else int(float(value))
    except (ValueError, OverflowError):
        return default
    return number if abs(number) <= MAX_INTEGER else default


def child(node: Node | None, *tags: str) -> Node | None:
    """Follow a path of tags. Several times quicker than `find`."""
    for tag in tags:
        if node is None:
            break
        node = next(node.iterchildren(tag), None)
    return node


def attribute(node: Node | None, name: str, default: str = "") -> str:
    return default if node is None else node.get(name, default)


def chosen_branch(alternate: Node) -> Node:
    """The one branch of an mc:AlternateContent to read; the others say the same again."""
    for branch in alternate:
        needs = (branch.nsmap.get(prefix, "") for prefix in branch.get("Requires", "").split())
        if all(namespace.endswith(_UNDERSTOOD) for namespace in needs) and len(branch):
            return branch
    return alternate[0] if len(alternate) else alternate


def drawing_text(node: Node | None) -> str:
    """The plain text of the DrawingML paragraphs under a node, a line for each."""
    paragraphs = () if node is None else node.iter(A + "p")
    lines = (
        "".join(
            "\n" if piece.tag == A + "br" else piece.text or ""
            for piece in paragraph.iter(A + "t", A + "br", M + "t")
        ).strip()
        for paragraph in paragraphs
    )
    return "\n".join(filter(None, lines))
