"""MathML as LaTeX. Symbols stay as Unicode, which LaTeX renderers accept."""

import re

from doclane.converters.common.archive import Node
from doclane.converters.common.limits import check_nesting

_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "msub": "{{{0}}}_{{{1}}}",
    "msubsup": "{{{0}}}_{{{1}}}^{{{2}}}",
    "munderover": "{{{0}}}_{{{1}}}^{{{2}}}",
    "munder": r"\underset{{{1}}}{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
}
_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom"})


def mathml_to_latex(math: Node) -> str:
    """The author's own LaTeX is taken where the markup carries it."""
    for node in math.iter():
        if _name(node) == "annotation" and "tex" in node.get("encoding", "").lower():
            return (node.text or "").strip()
    return _latex(math, 0) or math.get("alttext", "")


def _name(node: Node) -> str:
    return re.split("[}:]", str(node.tag))[-1]


def _latex(node: Node, depth: int) -> str:
    check_nesting(depth)
    name = _name(node)
    if name in _UNSEEN:
        return ""
    if not len(node):
        text = re.sub("[\u2061-\u2064]", "", node.text or "").strip()  # invisible operators
        text = re.sub(r"[{}%#&_$]", r"\\\g<0>", text.replace("\\", "∖"))
        return rf"\text{{{text}}}" if name == "mtext" and text else text
    parts = [_latex(child, depth + 1) for child in node]
    if name in _TEMPLATES:
        return _TEMPLATES[name].format(*parts, "", "")
    if name == "msqrt":
        return rf"\sqrt{{{''.join(parts)}}}"
    if name == "mfenced":
        return node.get("open", "(") + ",".join(parts) + node.get("close", ")")
    if name == "mtable":
        return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if name == "mtr" else "").join(parts)
