"""Typeset the console's formulas: LaTeX to MathML, as a tree that the page builds node by node."""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from xml.etree.ElementTree import Element

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.jobs.tenants import Tenant
from doclane.platform.bodies import read_json
from doclane.platform.endpoints import api_route, in_thread
from doclane.validation import Input

MOST_CHARACTERS = 4000
MOST_SIDESETS = 3  # the library writes the operand of each twice, so nested ones double the work

# A macro can unfold without end, and this runs in the API's own process.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
# The library does not know these environments, but knows others that look the same.
_ALIKE = {"aligned": "align*", "gathered": "matrix"}
_ENVIRONMENT = re.compile(r"(\\(?:begin|end)\{)(aligned|gathered)\}")
_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,5});")
_NOT_UNDERSTOOD = re.compile(r"\\[A-Za-z]|^&$")  # the library passes these on as they are
# Only what shapes a formula: no link, class or style.
_ATTRIBUTE = re.compile(
    "accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space"
    "|mathvariant|(min|max)size|movablelimits|notation|scriptlevel|stretchy|width"
)

_thread = ThreadPoolExecutor(1, "formulas")  # its own, so that no request waits behind formulas


class _Formulas(Input):
    """The body of a request to typeset."""

    formulas: list[str] = Field(max_length=100)


def formulas_route() -> Route:
    async def answer(request: Request, tenant: Tenant) -> Response:
        formulas = _Formulas.parse(await read_json(request)).formulas
        return JSONResponse(await in_thread(lambda: list(map(typeset, formulas)), threads=_thread))

    route = api_route("POST", "/console/formulas", answer)
    route.include_in_schema = False
    return route


def typeset(latex: str) -> list[Any] | None:
    """`[tag, attributes, text, children]`, or None unless all of the formula is understood."""
    from latex2mathml.converter import convert_to_element

    if len(latex) > MOST_CHARACTERS or _DEFINITION.search(latex):
        return None
    if latex.count(r"\sideset") > MOST_SIDESETS:
        return None
    latex = _ENVIRONMENT.sub(lambda found: f"{found[1]}{_ALIKE[found[2]]}}}", latex)
    try:
        return _tree(convert_to_element(latex.replace(r"\tag{", r"\qquad\tag{")))
    except Exception:  # the library's errors have no common class
        return None


def _tree(node: Element) -> list[Any]:
    if _NOT_UNDERSTOOD.search(node.text or ""):
        raise ValueError(node.text)
    text = _REFERENCE.sub(lambda found: chr(int(found[1], 16)), node.text or "")
    if node.tag == "mtext":
        text = re.sub(r"\\([#$%&_{}])", r"\1", text)
    text.encode()  # a reference may name half of a surrogate pair, which JSON cannot carry
    attributes = {name: value for name, value in node.items() if _ATTRIBUTE.fullmatch(name)}
    return [node.tag, attributes, text, [_tree(child) for child in node]]
