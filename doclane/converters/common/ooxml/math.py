"""Office equations (OMML, ECMA-376 22.1) as LaTeX."""

import re
import unicodedata
from collections.abc import Callable

from doclane.converters.common.archive import Node, local_name
from doclane.converters.common.ooxml.markup import OFF, M, W, attribute, child
from doclane.document.latex import (
    ACCENTS,
    ALPHABETS,
    FUNCTIONS,
    as_math,
    as_text,
    environment,
    tidy,
)

_STYLED_LETTERS = re.compile("[\U0001d400-\U0001d7ff]+")  # PowerPoint stores x as 𝑥
_ONE_SIGN = re.compile(r"\w+|\\[A-Za-z]+ ?|\\left.*\\right\S+ ?|\\[a-z]+\{[^{}]*\}")
_REMOVED = (W + "del", W + "moveFrom")
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix"}


def to_latex(equation: Node) -> str:
    return tidy(_sequence(equation))


def _sequence(node: Node | None) -> str:
    parts = []
    for piece in () if node is None else node:
        name = local_name(piece)
        if not name.endswith("Pr") and piece.tag not in _REMOVED:
            parts.append(_STRUCTURES.get(name, _sequence)(piece))
    return "".join(parts)


def _argument(node: Node, name: str) -> str:
    return _sequence(child(node, M + name))


def _setting(node: Node, name: str, default: str = "") -> str:
    found = child(node, f"{node.tag!s}Pr", M + name)
    return default if found is None else found.get(M + "val", default)


def _is_on(node: Node, name: str) -> bool:
    found = child(node, f"{node.tag!s}Pr", M + name)
    return found is not None and attribute(found, M + "val") not in OFF


def _run(run: Node) -> str:
    if next(run.iter(*_REMOVED), None) is not None:
        return ""
    text = "".join(piece.text or "" for piece in run.iter(M + "t", W + "t"))
    text = _STYLED_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    style = _setting(run, "sty")
    if text.strip() and (_is_on(run, "nor") or run.tag == W + "r"):
        return as_text(text)
    if text in FUNCTIONS and style in ("p", "b"):
        return f"\\{text} "
    latex = as_math(text)
    if next(run.iterancestors(M + "eqArr"), None) is not None:
        latex = latex.replace("\\&", "&").replace("\\#", "\\quad ")  # alignment; a number follows
    if text.isascii() and text.isalpha():
        if alphabet := ALPHABETS.get(_setting(run, "scr")):
            return f"\\{alphabet}{{{latex}}}"
        if style == "b" or (style == "p" and len(text) > 1):
            return f"\\{'mathbf' if style == 'b' else 'mathrm'}{{{latex}}}"
    return latex


def _fraction(node: Node) -> str:
    above, below, kind = _argument(node, "num"), _argument(node, "den"), _setting(node, "type")
    if kind in ("lin", "skw"):
        return f"{_grouped(above)}/{_grouped(below)}"
    if kind == "noBar":
        return f"\\genfrac{{}}{{}}{{0pt}}{{}}{{{above}}}{{{below}}}"
    return f"\\frac{{{above}}}{{{below}}}"


def _grouped(latex: str) -> str:
    return latex if _ONE_SIGN.fullmatch(latex) else f"{{{latex}}}"


def _limits(node: Node) -> str:
    scripts = (("_", "sub"), ("^", "sup"))
    shown = ((sign, _argument(node, n)) for sign, n in scripts if not _is_on(node, n + "Hide"))
    return "".join(f"{sign}{{{latex}}}" for sign, latex in shown if latex)


def _scripts(node: Node) -> str:
    base = _argument(node, "e")
    return (f"{{{base}}}" if "_" in base or "^" in base else _grouped(base)) + _limits(node)


def _radical(node: Node) -> str:
    degree = "" if _is_on(node, "degHide") else _argument(node, "deg")
    return f"\\sqrt{f'[{degree}]' if degree else ''}{{{_argument(node, 'e')}}}"


def _operator(node: Node) -> str:
    return f"{as_math(_setting(node, 'chr', '∫'))}{_limits(node)} {_argument(node, 'e')}"


def _delimited(node: Node) -> str:
    left, right = _setting(node, "begChr", "("), _setting(node, "endChr", ")")
    arguments = list(node.iterchildren(M + "e"))
    content = [e for argument in arguments for e in argument if not local_name(e).endswith("Pr")]
    if len(content) == 1:
        only, kind = content[0], local_name(content[0])
        if kind == "m" and left + right in _MATRICES:
            return _matrix(only, _MATRICES[left + right])
        if kind in ("m", "eqArr") and (left, right) == ("{", ""):
            return _matrix(only, "cases") if kind == "m" else _array(only, "cases")
        if kind == "f" and left + right == "()" and _setting(only, "type") == "noBar":
            return f"\\binom{{{_argument(only, 'num')}}}{{{_argument(only, 'den')}}}"
    inside = as_math(_setting(node, "sepChr", "|")).join(map(_sequence, arguments))
    return f"\\left{as_math(left) or '.'}{inside}\\right{as_math(right) or '.'}"


def _matrix(node: Node, name: str = "matrix") -> str:
    rows = node.iterchildren(M + "mr")
    return environment(name, [" & ".join(map(_sequence, r.iterchildren(M + "e"))) for r in rows])


def _array(node: Node, name: str = "aligned") -> str:
    lines = list(map(_sequence, node.iterchildren(M + "e")))
    return lines[0] if len(lines) == 1 and "&" not in lines[0] else environment(name, lines)


def _function(node: Node) -> str:
    name = re.sub(r"^\\mathrm\{", r"\\operatorname{", _argument(node, "fName"))
    name = f"\\{name} " if name in FUNCTIONS else name
    return f"{name}{{{_argument(node, 'e')}}}"


def _limit(node: Node) -> str:
    base, limit, is_below = _argument(node, "e"), _argument(node, "lim"), node.tag == M + "limLow"
    if (name := base.strip("\\ ")) in FUNCTIONS:
        base = f"\\{name}"
    elif not base.startswith(("\\underbrace", "\\overbrace")):
        return f"\\{'underset' if is_below else 'overset'}{{{limit}}}{{{base}}}"
    return f"{base}{'_' if is_below else '^'}{{{limit}}}"


def _accent(node: Node) -> str:
    sign, base = _setting(node, "chr", "\u0302"), _argument(node, "e")
    command = ACCENTS.get(sign) or f"\\overset{{{as_math(sign)}}}"
    return f"{command}{{{base}}}"


def _brace(node: Node) -> str:
    sign, base = _setting(node, "chr", "⏟"), _argument(node, "e")
    if sign in ("⏞", "⏟"):
        return f"{ACCENTS[sign]}{{{base}}}"
    side = "overset" if _setting(node, "pos") == "top" else "underset"
    return f"\\{side}{{{as_math(sign)}}}{{{base}}}"


def _bar(node: Node) -> str:
    side = "overline" if _setting(node, "pos") == "top" else "underline"
    return f"\\{side}{{{_argument(node, 'e')}}}"


def _phantom(node: Node) -> str:
    base = _argument(node, "e")
    return f"\\phantom{{{base}}}" if _setting(node, "show") in OFF else base


_STRUCTURES: dict[str, Callable[[Node], str]] = {
    "r": _run,
    "f": _fraction,
    "sSub": _scripts,
    "sSup": _scripts,
    "sSubSup": _scripts,
    "sPre": lambda node: f"{{}}{_limits(node)}{_argument(node, 'e')}",
    "rad": _radical,
    "nary": _operator,
    "d": _delimited,
    "m": _matrix,
    "eqArr": _array,
    "func": _function,
    "limLow": _limit,
    "limUpp": _limit,
    "acc": _accent,
    "groupChr": _brace,
    "bar": _bar,
    "borderBox": lambda node: f"\\boxed{{{_argument(node, 'e')}}}",
    "phant": _phantom,
}
